//! The grammar of modules. After an error, parsing resumes at the next line that starts a unit.

use super::ast::*;
use super::definition::{definition, instance, recursive_declaration, signature, unit};
use super::input::*;
use super::token::{Kind, Token, starts_definition, text_at};
use super::{MAX_ERRORS, expression, proof};
use chumsky::prelude::*;

pub fn module<'a>() -> Rule<'a, Module> {
    let expr = expression::expression();
    recursive(|module| {
        let submodule = ahead(|rest| text_at(rest, 1) == "MODULE").ignore_then(module).map(UnitKind::Module);
        let item = choice([
            unit(submodule.boxed()).map(Some).boxed(),
            given("----").map(|_| None).boxed(),
            proof::use_or_hide(&expr).map(|()| None).boxed(),
            module_unit(&expr).map(Some).boxed(),
        ]);
        let header = group((token("----"), token("MODULE"), identifier(), token("----"))).map(|(_, _, name, _)| name);
        let extends = given("EXTENDS").ignore_then(list(identifier())).or_not().map(Option::unwrap_or_default);
        let whole = group((header.boxed(), extends.boxed(), recovering(item.boxed()), token("====")));
        nested(whole.map(|(name, extends, units, _)| Module { name, extends, units }).boxed())
    })
    .boxed()
}

pub fn module_unit<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Unit> {
    let name =
        ahead(|rest| text_at(rest, 1) == "==").ignore_then(identifier()).then_ignore(token("==")).or_not().boxed();
    let named = |keyword| given(keyword).ignore_then(name.clone()).then(expr.clone());
    let theorem = group((given("THEOREM"), name.clone(), proof::statement(expr), proof::proof(expr)));
    let may_be_local = instance(expr).map(UnitKind::Instance).or(definition(expr)).boxed();
    let local = given("LOCAL").ignore_then(unit(may_be_local.clone())).map(|unit| Unit { local: true, ..unit });
    let kinds = choice([
        given("CONSTANT").ignore_then(list(signature())).map(UnitKind::Constants).boxed(),
        given("VARIABLE").ignore_then(list(identifier())).map(UnitKind::Variables).boxed(),
        recursive_declaration(),
        named("ASSUME").map(|(name, body)| UnitKind::Assume { name, body }).boxed(),
        named("AXIOM").map(|(name, body)| UnitKind::Axiom { name, body }).boxed(),
        theorem.map(|(_, name, body, ())| UnitKind::Theorem { name, body }).boxed(),
        may_be_local,
    ]);
    local.or(unit(kinds.boxed())).boxed()
}

/// The units up to the end of the module.
fn recovering<'a>(item: Rule<'a, Option<Unit>>) -> Rule<'a, Vec<Unit>> {
    custom(move |input: &mut Cursor<'a, '_>| {
        let (mut units, mut margin) = (Vec::new(), 0);
        while let [first, ..] = upcoming(input)
            && !ends_module(first)
        {
            let (start, checkpoint) = (position(input), input.save());
            let parsed = input.parse(&item);
            let end = position(input);
            let progress = input.state();
            match parsed {
                Ok(unit) if !progress.stuck && progress.failure.at <= end => {
                    margin = unit.as_ref().map_or(margin, |_| first.column);
                    units.extend(unit);
                }
                _ if progress.refused || progress.errors.len() >= MAX_ERRORS => return Err(EmptyErr::default()),
                _ => {
                    let resume = next_unit(progress.tokens, progress.failure.at.max(start + 1), margin);
                    progress.report_failure();
                    input.rewind(checkpoint);
                    (start..resume).for_each(|_| _ = input.next_ref());
                }
            }
        }
        Ok(units)
    })
    .boxed()
}

fn ends_module(token: &Token) -> bool {
    token.text == "====" || token.kind == Kind::End
}

/// Definitions to the right of `margin` are taken to belong to a LET.
fn next_unit(tokens: &[Token], from: usize, margin: u32) -> usize {
    let starts_unit = |at: usize| match tokens[at].text {
        "THEOREM" | "LOCAL" | "AXIOM" | "----" => true,
        _ if !tokens[at].starts_line || tokens[at].column > margin => false,
        "CONSTANT" | "VARIABLE" | "ASSUME" | "RECURSIVE" | "INSTANCE" => true,
        _ => starts_definition(&tokens[at..]),
    };
    (from..tokens.len()).find(|&at| ends_module(&tokens[at]) || starts_unit(at)).unwrap_or(tokens.len() - 1)
}
