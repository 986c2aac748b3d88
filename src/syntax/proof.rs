//! The grammar of proofs, which are checked for syntax and then dropped.

use super::ast::Expr;
use super::definition::{definition, instance, signature};
use super::expression::{bounds, reference};
use super::input::*;
use super::token::{Kind, Token, starts_definition, text_at};
use chumsky::prelude::*;

/// What a theorem or a step asserts: an expression, or nothing for `ASSUME ... PROVE`.
pub fn statement<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Option<Expr>> {
    recursive(|statement| {
        let is_level = |token: &Token| matches!(token.text, "CONSTANT" | "VARIABLE" | "STATE" | "ACTION" | "TEMPORAL");
        let level = given_any(is_level).ignored();
        let introduction = given("NEW").then(level.or_not()).ignored().or(level);
        let declaration = group((introduction, signature(), given("\\in").then(expr.clone()).or_not()));
        let is_labelled = |rest: &[Token]| text_at(rest, 1) == "::" && text_at(rest, 2) == "ASSUME";
        let label = group((ahead(is_labelled), identifier(), token("::")));
        let assumption = declaration.ignored().boxed().or(label.or_not().then(statement).ignored().boxed());
        let sequent = group((given("ASSUME"), list(assumption), token("PROVE"), expr.clone()));
        nested(sequent.map(|_| None).or(expr.clone().map(Some)).boxed())
    })
    .boxed()
}

/// What follows BY, USE or HIDE.
fn facts<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ()> {
    let or_module = |item: Rule<'a, ()>| list(given("MODULE").then(identifier()).ignored().or(item)).ignored();
    let definitions = token("DEF").ignore_then(or_module(reference(expr).ignored().boxed())).boxed();
    let facts = or_module(expr.clone().ignored().boxed()).then_ignore(definitions.clone().or_not());
    given("ONLY").or_not().ignore_then(definitions.or(facts)).boxed()
}

pub fn use_or_hide<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ()> {
    given("USE").or(given("HIDE")).ignore_then(facts(expr)).boxed()
}

/// A step other than QED, after its number.
fn step<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ()> {
    let definitions = ahead(starts_definition).ignore_then(definition(expr)).repeated().at_least(1);
    choice([
        use_or_hide(expr),
        given("DEFINE").or_not().ignore_then(definitions).boxed(),
        instance(expr).ignored().boxed(),
        given("HAVE").or(given("CASE")).or(given("WITNESS")).then(list(expr.clone())).ignored().boxed(),
        given("TAKE").then(bounds(expr, false)).ignored().boxed(),
        group((given("PICK"), bounds(expr, false), token(":"), expr.clone())).ignored().boxed(),
        given("SUFFICES").or_not().then(statement(expr)).ignored().boxed(),
    ])
    .boxed()
}

/// The level of the proof that `step` opens under a statement at level `parent`, if it opens one.
fn opened_level(step: &Token, parent: i64, after_keyword: bool) -> Option<i64> {
    match written_level(step)? {
        "+" => Some(parent + 1),
        "*" => (after_keyword || parent < 0).then_some(parent + 1),
        digits => digits.parse::<u32>().ok().map(i64::from).filter(|&level| level > parent),
    }
}

fn written_level<'a>(step: &Token<'a>) -> Option<&'a str> {
    step.text.split(['<', '>']).nth(1).filter(|_| step.kind == Kind::Step)
}

/// The proof of a theorem, if it has one.
pub fn proof<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ()> {
    let keyword = given("PROOF").or_not();
    let leaf =
        given("OBVIOUS").or(given("OMITTED")).ignored().or(given("BY").ignore_then(facts(expr))).or_not().boxed();
    let number = described("the next step of the proof", |token| token.kind == Kind::Step);
    let is_last = token("QED").map(|_| true).or(step(expr).map(|()| false)).boxed();
    custom(move |input: &mut Cursor<'a, '_>| {
        // The level of the statement just read, and those of the proofs that still lack their QED.
        let (mut level, mut open) = (-1, Vec::new());
        loop {
            let after_keyword = input.parse(keyword)?.is_some();
            let is_leaf = input.parse(&leaf)?.is_some();
            let next = &upcoming(input)[0];
            let opened = opened_level(next, level, after_keyword).filter(|_| !is_leaf);
            if after_keyword && !is_leaf && opened.is_none() {
                return input.parse(expected("a proof"));
            }
            open.extend(opened);
            let Some(&current) = open.last() else { return Ok(()) };
            let continues = written_level(next).is_none_or(|written| written == "*" || written.parse() == Ok(current));
            if opened.is_none() && !continues {
                return input.parse(expected("a step with the level of the proof that is still open"));
            }
            input.parse(number)?;
            level = current;
            if input.parse(&is_last)? {
                open.pop();
            }
        }
    })
    .boxed()
}
