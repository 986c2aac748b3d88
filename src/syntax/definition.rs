//! The grammar of definitions and declarations, which modules, LET and proofs share.

use super::ast::*;
use super::expression::{argument, bounds};
use super::input::*;
use super::token::{Token, text_at};
use chumsky::prelude::*;

pub fn unit<'a>(kind: Rule<'a, UnitKind>) -> Rule<'a, Unit> {
    kind.map_with(|kind, matched| Unit { kind, local: false, span: span_of(matched) }).boxed()
}

/// An operator symbol with its operands, as in `a + b` or `_ + _`.
fn with_symbol<'a>(operand: Rule<'a, Name>) -> Rule<'a, (Name, Vec<Name>)> {
    let is_prefix = |token: &Token| token.is_prefix();
    let prefix = given_any(is_prefix).then(operand.clone()).map(|(symbol, only)| (symbol.name(), vec![only]));
    let is_suffixed = |rest: &[Token]| rest.get(1).is_some_and(|next| next.is_postfix() || next.is_infix());
    let rest = choice((
        given_any(|token| token.is_postfix()).map(|symbol| (symbol, None)),
        given_any(|token| token.is_infix()).then(operand.clone().map(Some)),
    ));
    let suffixed = ahead(is_suffixed).ignore_then(operand).then(rest);
    prefix
        .or(suffixed.map(|(left, (symbol, right))| (symbol.name(), [left].into_iter().chain(right).collect())))
        .boxed()
}

pub fn signature<'a>() -> Rule<'a, Signature> {
    let hole = token("_").map(Token::name).boxed();
    let named = identifier().then(optional_list(hole.clone()));
    named.or(with_symbol(hole)).map(|(name, holes)| Signature { name, arity: holes.len() }).boxed()
}

pub fn recursive_declaration<'a>() -> Rule<'a, UnitKind> {
    given("RECURSIVE").ignore_then(list(signature())).map(UnitKind::Recursive).boxed()
}

pub fn instance<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Instance> {
    let target = described("a name", |token| token.is_identifier() || token.operator.is_some()).map(Token::name);
    let substitutions = given("WITH").ignore_then(list(target.then_ignore(token("<-")).then(argument(expr))));
    group((given("INSTANCE"), identifier(), substitutions.or_not()))
        .map(|(_, module, substitutions)| {
            let substitutions = substitutions.unwrap_or_default();
            Instance { name: None, params: Vec::new(), module, substitutions }
        })
        .boxed()
}

/// An operator, a function or a named instance.
pub fn definition<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, UnitKind> {
    let name = given_any(|token| token.is_identifier()).map(Token::name);
    let function = ahead(|rest| text_at(rest, 1) == "[")
        .ignore_then(group((name, token("["), bounds(expr, true), token("]"), token("=="), expr.clone())))
        .map(|(name, _, bounds, _, _, body)| UnitKind::Function { name, bounds, body });
    // `Name = ...` is a mistyped definition far more often than a definition of `=`.
    let is_mistyped = |rest: &[Token]| text_at(rest, 1) == "=" && text_at(rest, 3) != "==";
    let symbolic = ahead(is_mistyped)
        .not()
        .ignore_then(with_symbol(name.boxed()))
        .map(|(name, operands)| (name, operands.into_iter().map(|name| Signature { name, arity: 0 }).collect()));
    let head = symbolic.or(name.then(optional_list(signature()))).boxed();
    let body = instance(expr).map(Err).or(expr.clone().map(Ok));
    let operator = group((head, token("=="), body)).map(|((name, params), _, body)| match body {
        Ok(body) => UnitKind::Operator { name, params, body },
        Err(instance) => UnitKind::Instance(Instance { name: Some(name), params, ..instance }),
    });
    choice([function.boxed(), operator.boxed(), expected("a definition").boxed()]).boxed()
}
