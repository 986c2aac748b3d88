//! The expressions that open with a bracket. What comes first inside is parsed once, as an expression,
//! and the token after it decides the form.

use super::ast::*;
use super::expression::{access, bounds, bounds_over, field, located};
use super::input::*;
use super::token::{Token, text_at};
use crate::diagnostic::Diagnostic;
use chumsky::prelude::*;

pub fn bracketed<'a>(expr: &Rule<'a, Expr>, reference: &Rule<'a, ExprKind>) -> Rule<'a, ExprKind> {
    recursive(|bracketed| {
        let subscript = nested(located(bracketed.or(reference.clone()).boxed()));
        choice([
            expr.clone().delimited_by(given("("), token(")")).map(|inner| inner.kind).boxed(),
            given("[").ignore_then(record(expr).or(square(expr, &subscript))).boxed(),
            given("{").ignore_then(braces(expr)).then_ignore(token("}")).boxed(),
            given("<<").ignore_then(angles(expr, &subscript)).boxed(),
        ])
    })
    .boxed()
}

/// Keeps the message of a malformed expression, and stands something in so that parsing goes on.
fn or_report(result: Result<ExprKind, Diagnostic>, matched: &mut Matched) -> ExprKind {
    result.unwrap_or_else(|error| {
        matched.state().errors.push(error);
        ExprKind::Tuple(Vec::new())
    })
}

fn only(items: Vec<Expr>) -> Result<Box<Expr>, Diagnostic> {
    match <[Expr; 1]>::try_from(items) {
        Ok([item]) => Ok(Box::new(item)),
        Err(items) => {
            let error = Diagnostic::new("exactly one expression belongs here");
            Err(items.iter().skip(1).take(1).fold(error, |error, extra| error.label(extra.span, "this is a second")))
        }
    }
}

fn angles<'a>(expr: &Rule<'a, Expr>, subscript: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let ending = token(">>").map(|_| None).or(given(">>_").ignore_then(subscript.clone()).map(Some));
    let filled = list(expr.clone()).then(ending).map_with(|(items, subscript), matched| match subscript {
        None => ExprKind::Tuple(items),
        Some(subscript) => {
            let step = |action| ExprKind::Subscripted(Subscripted::MustChange, action, Box::new(subscript));
            or_report(only(items).map(step), matched)
        }
    });
    token(">>").map(|_| ExprKind::Tuple(Vec::new())).or(filled).boxed()
}

fn braces<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let (first, predicate, bounds) = (list(expr.clone()), expr.clone(), bounds(expr, true));
    let colon = given(":").or_not();
    let filled = custom(move |input: &mut Cursor<'a, '_>| {
        let items = input.parse(&first)?;
        if items.len() > 1 || input.parse(colon)?.is_none() {
            return Ok(ExprKind::Set(items));
        }
        let head = only(items).map_err(|_| EmptyErr::default())?;
        Ok(match into_bound(*head) {
            Ok(bound) => ExprKind::Bind(Binding::Filter, vec![bound], Box::new(input.parse(&predicate)?)),
            Err(body) => ExprKind::Bind(Binding::Map, input.parse(&bounds)?, Box::new(body)),
        })
    });
    token("}").rewind().map(|_| ExprKind::Set(Vec::new())).or(filled).boxed()
}

fn record<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let fields = |separator| list(field().then_ignore(token(separator)).then(expr.clone())).then_ignore(token("]"));
    let is_record = |rest: &[Token]| text_at(rest, 1) == "|->";
    let is_record_set = |rest: &[Token]| text_at(rest, 1) == ":";
    choice((
        ahead(is_record).ignore_then(fields("|->")).map(ExprKind::Record),
        ahead(is_record_set).ignore_then(fields(":")).map(ExprKind::RecordSet),
    ))
    .boxed()
}

enum SquareEnding {
    Function(Expr),
    FunctionSet(Expr),
    Except(Vec<Update>),
    Subscript(Expr),
}

fn square<'a>(expr: &Rule<'a, Expr>, subscript: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let path = access(expr).or(expected("`[` or `.`")).repeated().at_least(1).collect().boxed();
    let update = group((token("!"), path, token("="), expr.clone())).map(|(_, path, _, value)| Update { path, value });
    let closed = |opening| expr.clone().delimited_by(token(opening), token("]"));
    let ending = choice((
        closed("|->").map(SquareEnding::Function),
        closed("->").map(SquareEnding::FunctionSet),
        list(update).delimited_by(token("EXCEPT"), token("]")).map(SquareEnding::Except),
        token("]_").ignore_then(subscript.clone()).map(SquareEnding::Subscript),
    ));
    let is_record = |rest: &[Token]| matches!(text_at(rest, 1), "|->" | ":");
    ahead(is_record)
        .not()
        .ignore_then(list(expr.clone()))
        .then(ending.boxed())
        .map_with(|(items, ending), matched| or_report(square_form(items, ending, matched), matched))
        .boxed()
}

fn square_form(items: Vec<Expr>, ending: SquareEnding, matched: &mut Matched) -> Result<ExprKind, Diagnostic> {
    Ok(match ending {
        SquareEnding::Function(body) => ExprKind::Bind(Binding::Function, into_bounds(items, matched)?, Box::new(body)),
        SquareEnding::FunctionSet(range) => ExprKind::FunctionSet(only(items)?, Box::new(range)),
        SquareEnding::Except(updates) => ExprKind::Except(only(items)?, updates),
        SquareEnding::Subscript(state) => ExprKind::Subscripted(Subscripted::MayStutter, only(items)?, Box::new(state)),
    })
}

fn as_pattern(expr: &Expr) -> Option<Pattern> {
    let variable = |expr: &Expr| expr.as_identifier().filter(|name| name.span == expr.span).cloned();
    match &expr.kind {
        ExprKind::Tuple(items) if !items.is_empty() => {
            items.iter().map(variable).collect::<Option<_>>().map(Pattern::Tuple)
        }
        _ => variable(expr).map(Pattern::Single),
    }
}

/// Reads `x \in S`, without parentheses around it, as a bound. Gives anything else back.
fn into_bound(mut expr: Expr) -> Result<Bound, Expr> {
    if let ExprKind::Apply(operator, operands) = &mut expr.kind
        && let ("\\in", [left, _]) = (operator.text.as_str(), operands.as_slice())
        && left.span.start == expr.span.start
        && let Some(pattern) = as_pattern(left)
    {
        return Ok(Bound { pattern, domain: operands.pop() });
    }
    Err(expr)
}

fn into_bounds(items: Vec<Expr>, matched: &mut Matched) -> Result<Vec<Bound>, Diagnostic> {
    let (mut bounds, mut patterns, count) = (Vec::new(), Vec::new(), items.len());
    for (index, item) in items.into_iter().enumerate() {
        match into_bound(item) {
            Ok(Bound { pattern, domain }) => {
                patterns.push(pattern);
                bounds.extend(bounds_over(std::mem::take(&mut patterns), domain, matched));
            }
            Err(item) => patterns.push(as_pattern(&item).filter(|_| index + 1 < count).ok_or_else(|| {
                Diagnostic::new("a function is written `[x \\in S |-> ...]`").label(item.span, "expected `x \\in S`")
            })?),
        }
    }
    Ok(bounds)
}
