//! The grammar of TLC's configuration files. After an error, parsing resumes at the next keyword.

use super::ast::{Config, ConfigValue, ConstantSetting, Name, Setting};
use super::input::*;
use super::token::{Kind, Token};
use crate::diagnostic::{Diagnostic, nearest};
use chumsky::prelude::*;
use itertools::Itertools;

pub const VALUE: &str = "a number, a string, a Boolean, a model value or a set";

/// Where the entries after a keyword go.
enum Section {
    Constants,
    Deadlock,
    Unsupported,
    One(fn(&mut Config) -> &mut Option<Name>),
    Many(fn(&mut Config) -> &mut Vec<Name>),
}

const SECTIONS: &[(&[&str], Section)] = &[
    (&["CONSTANT", "CONSTANTS"], Section::Constants),
    (&["CHECK_DEADLOCK"], Section::Deadlock),
    (&["TYPE", "TYPE_CONSTRAINT", "_PERIODIC", "_POSSIBLE", "_RL_REWARD"], Section::Unsupported),
    (&["SPECIFICATION"], Section::One(|config| &mut config.specification)),
    (&["INIT"], Section::One(|config| &mut config.init)),
    (&["NEXT"], Section::One(|config| &mut config.next)),
    (&["SYMMETRY"], Section::One(|config| &mut config.symmetry)),
    (&["VIEW"], Section::One(|config| &mut config.view)),
    (&["ALIAS"], Section::One(|config| &mut config.alias)),
    (&["INVARIANT", "INVARIANTS"], Section::Many(|config| &mut config.invariants)),
    (&["PROPERTY", "PROPERTIES"], Section::Many(|config| &mut config.properties)),
    (&["CONSTRAINT", "CONSTRAINTS"], Section::Many(|config| &mut config.constraints)),
    (&["ACTION_CONSTRAINT", "ACTION_CONSTRAINTS"], Section::Many(|config| &mut config.action_constraints)),
    (&["POSTCONDITION", "POSTCONDITIONS"], Section::Many(|config| &mut config.postconditions)),
];

fn section(token: &Token) -> Option<&'static Section> {
    SECTIONS.iter().find(|(keywords, _)| keywords.contains(&token.text)).map(|(_, section)| section)
}

fn ends_section(token: &Token) -> bool {
    token.kind == Kind::End || section(token).is_some()
}

/// A name, which may be qualified or an operator symbol.
fn name<'a>() -> Rule<'a, Name> {
    let is_part = |token: &Token| (token.is_identifier() || token.operator.is_some()) && !ends_section(token);
    described("a name", is_part)
        .separated_by(given("!"))
        .at_least(1)
        .collect::<Vec<_>>()
        .map_with(|parts, matched| Name { text: parts.iter().map(|part| part.text).join("!"), span: span_of(matched) })
        .boxed()
}

fn value<'a>() -> Rule<'a, ConfigValue> {
    recursive(|value| {
        let number = described("a number", |token| token.kind == Kind::Number);
        let simple = given_any(|token| !ends_section(token)).filter_map(|token| match (token.kind, token.text) {
            (Kind::Number, _) => Some(ConfigValue::Number(token.number_value())),
            (Kind::String, _) => Some(ConfigValue::String(token.string_value())),
            (_, "TRUE" | "FALSE") => Some(ConfigValue::Bool(token.text == "TRUE")),
            (Kind::Identifier, _) => Some(ConfigValue::Model(token.name())),
            _ => None,
        });
        let members = list(value).or_not().map(Option::unwrap_or_default);
        nested(
            choice((
                simple,
                given("-").ignore_then(number).map(|digits| ConfigValue::Number(-digits.number_value())),
                members.delimited_by(given("{"), token("}")).map(ConfigValue::Set),
                expected(VALUE),
            ))
            .boxed(),
        )
    })
    .boxed()
}

fn constant<'a>() -> Rule<'a, ConstantSetting> {
    let module = identifier().delimited_by(given("["), token("]")).or_not();
    let setting = choice((
        token("=").ignore_then(module).then(value().map(Setting::Value)),
        token("<-").ignore_then(module).then(name().map(Setting::Override)),
    ));
    group((name(), optional_list(value()), setting.boxed()))
        .map(|(name, arguments, (module, setting))| ConstantSetting { name, arguments, module, setting })
        .boxed()
}

struct Rules<'a> {
    name: Rule<'a, Name>,
    names: Rule<'a, Vec<Name>>,
    constants: Rule<'a, Vec<ConstantSetting>>,
}

impl<'a> Rules<'a> {
    fn read_section(&self, input: &mut Cursor<'a, '_>, config: &mut Config) -> Result<(), EmptyErr> {
        let any_keyword = described("a keyword such as SPECIFICATION or INVARIANT", |token| section(token).is_some());
        let keyword = input.parse(any_keyword)?;
        match section(keyword).ok_or_else(EmptyErr::default)? {
            Section::Constants => config.constants.extend(input.parse(&self.constants)?),
            Section::Deadlock => {
                config.check_deadlock = Some(input.parse(token("TRUE").or(token("FALSE")))?.text == "TRUE");
            }
            Section::Unsupported => {
                config.unsupported.extend(input.parse(&self.names)?.first().map(|_| keyword.name()))
            }
            Section::Many(names) => names(config).extend(input.parse(&self.names)?),
            Section::One(slot) => {
                if let Some(earlier) = slot(config).replace(input.parse(&self.name)?) {
                    let error = Diagnostic::new(format!("{} is given twice", keyword.text));
                    let error = error.label(keyword.span, "again here").label(earlier.span, "first given here");
                    input.state().errors.push(error);
                }
            }
        }
        Ok(())
    }
}

pub fn config<'a>() -> Rule<'a, Config> {
    let entry_end = given(",").or_not();
    let rules = std::rc::Rc::new(Rules {
        name: name(),
        names: name().then_ignore(entry_end).repeated().collect().boxed(),
        constants: constant().then_ignore(entry_end).repeated().collect().boxed(),
    });
    custom(move |input: &mut Cursor<'a, '_>| {
        let mut config = Config::default();
        while upcoming(input)[0].kind != Kind::End {
            let (start, checkpoint) = (position(input), input.save());
            let read = rules.read_section(input, &mut config);
            if read.is_ok() && input.state().failure.at <= position(input) && !input.state().stuck {
                continue;
            }
            if input.state().refused {
                return Err(EmptyErr::default());
            }
            input.rewind(checkpoint);
            let progress = input.state();
            let keywords = SECTIONS.iter().flat_map(|(keywords, _)| keywords.iter().copied());
            let keyword =
                nearest(progress.tokens[progress.failure.at].text, keywords).filter(|_| progress.failure.at == start);
            progress.report_failure();
            let error = progress.errors.pop();
            progress.errors.extend(error.map(|error| error.suggest(keyword)));
            while position(input) == start || !ends_section(&upcoming(input)[0]) {
                input.next_ref();
            }
        }
        Ok(config)
    })
    .boxed()
}
