//! Words a parse failure, recognising the usual mistakes.

use super::input::{Expected, Failure};
use super::token::{Kind, Token, starts_definition};
use crate::diagnostic::Diagnostic;
use itertools::Itertools;

pub fn explain(tokens: &[Token], failure: &Failure) -> Diagnostic {
    let (before, found) = (&tokens[..failure.at], &tokens[failure.at]);
    // Operators are not recorded as expected, as they could follow nearly anything.
    let continues_definition = !found.starts_line && failure.expected.contains(&Expected::Described("a definition"));
    let operator = continues_definition.then_some(&Expected::Described("an operator"));
    let wanted = alternatives(operator.into_iter().chain(&failure.expected));
    let shown = match found.kind {
        Kind::End => "the end of the input".to_owned(),
        Kind::String => "a string".to_owned(),
        _ => format!("`{}`", found.text),
    };
    if let Some(bullet) = failure.fence.filter(|_| is_merely_outdented(failure, found)) {
        return Diagnostic::new(format!("{shown} must stand to the right of the `{}` of its list", bullet.text))
            .label(found.span, "indent this further")
            .label(bullet.span, "the list starts here");
    }
    let mut error = Diagnostic::new(format!("expected {wanted}, found {shown}")).label(found.span, "unexpected here");
    let closes = |expected: &Expected| matches!(expected, Expected::Text(")" | "]" | "]_" | "}" | ">>"));
    if let Some(opener) = failure.expected.iter().any(closes).then(|| open_bracket(before)).flatten() {
        error = error.label(opener.span, format!("this `{}` is still open", opener.text));
    }
    Diagnostic { help: advice(tokens, failure).map(str::to_owned), ..error }
}

fn alternatives<'a>(expected: impl Iterator<Item = &'a Expected>) -> String {
    let words = expected.map(|expected| match expected {
        Expected::Text(text) => format!("`{text}`"),
        Expected::Described(what) => (*what).to_owned(),
    });
    match words.unique().collect_vec().as_slice() {
        [] => "something else".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

fn is_merely_outdented(failure: &Failure, found: &Token) -> bool {
    failure.expected.iter().any(|expected| matches!(expected, Expected::Text(text) if *text == found.text))
}

fn open_bracket<'a>(before: &'a [Token]) -> Option<&'a Token<'a>> {
    let mut depth = 0;
    before.iter().rev().find(|token| {
        depth += token.nesting();
        depth > 0
    })
}

fn advice(tokens: &[Token], failure: &Failure) -> Option<&'static str> {
    let (before, found) = (&tokens[..failure.at], &tokens[failure.at]);
    let expects = |text| failure.expected.contains(&Expected::Text(text));
    Some(match (before, found.text) {
        ([.., bang, equals], _) if bang.text == "!" && equals.text == "=" => "inequality is written `#` or `/=`",
        (_, "==") => "`==` defines a name; to compare two values, write `=`",
        (_, "=") if expects("==") => "a definition is written `Name == ...`",
        (_, "=") if expects(":=") => "an assignment is written `x := ...`",
        (_, "EXTENDS") => "EXTENDS must come first in the module, and only once",
        (_, "!") => "negation is written `~`",
        (_, "<-") => "to compare with a negative number, put a space after `<`",
        _ if found.kind == Kind::End && expects("====") => "a module ends with a line of four or more `=`",
        _ if expects("ELSE") => "every IF needs an ELSE",
        _ if found.starts_line && starts_definition(&tokens[failure.at..]) => {
            "the definition before this one is unfinished"
        }
        (_, "OTHER" | "->") => "the arms of a CASE are separated by `[]`",
        (_, ",") if expects("IN") => "the definitions of a LET follow each other without commas",
        (_, "<<" | "[") if failure.expected.contains(&Expected::Described(super::config::VALUE)) => {
            "define the value in the module, and write `Constant <- Definition` here"
        }
        _ if failure.fence.is_some() && !found.is_bullet() && found.column > 0 => {
            "an item of a `/\\` or `\\/` list ends at the first token that is not to the right of its bullet"
        }
        _ => return None,
    })
}
