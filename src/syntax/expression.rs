//! The grammar of expressions.

use super::ast::*;
use super::input::*;
use super::precedence::{self, Pending, Suffix, Term};
use super::token::{Kind, Token, starts_definition, starts_label, text_at};
use super::{MAX_NESTING, brackets, definition};
use chumsky::prelude::*;

/// How many subexpressions of a file may be copies of the `S` in `x, y \in S`. They double with each nesting.
const MAX_COPIED: usize = 1_000_000;

pub fn expression<'a>() -> Rule<'a, Expr> {
    recursive(|expr| {
        let expr = expr.boxed();
        let term = term(&expr);
        let infix = given_any(|token| token.is_infix()).filter_map(Pending::infix);
        let run = term.clone().then(infix.then(term).repeated().collect());
        nested(
            run.map_with(|(first, rest), matched: &mut Matched| precedence::build(first, rest, matched.state()))
                .filter_map(|expr| expr)
                .boxed(),
        )
    })
    .boxed()
}

pub fn located<'a>(kind: Rule<'a, ExprKind>) -> Rule<'a, Expr> {
    kind.map_with(|kind, matched| Expr { kind, span: span_of(matched) }).boxed()
}

fn term<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Term> {
    let label =
        ahead(starts_label).ignore_then(identifier()).then(optional_list(identifier())).then_ignore(token("::"));
    let is_prefix = |rest: &[Token]| rest[0].is_prefix() || rest[0].text == "-" && text_at(rest, 1) != "(";
    let prefix = choice((
        ahead(is_prefix).ignore_then(given_any(|_| true)).filter_map(Pending::prefix),
        label.map(|(name, params)| Pending::Label(name, params)),
    ));
    let suffix = choice((
        given_any(|token| token.is_postfix()).map(|token| Suffix::Operator(token.name())),
        access(expr).map(Suffix::Index),
    ));
    let suffixes = suffix.map_with(|suffix, matched| (suffix, span_of(matched))).repeated().collect().boxed();
    let operand = minus_with_parentheses(expr).or(operand(expr).map(|operand| (None, operand))).boxed();
    group((prefix.repeated().collect::<Vec<_>>().boxed(), operand, suffixes))
        .map(|(mut prefixes, (minus, operand), suffixes)| {
            prefixes.extend(minus);
            Term { prefixes, operand, suffixes }
        })
        .boxed()
}

/// `-(a)` negates, and `-(a, b)` subtracts.
fn minus_with_parentheses<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, (Option<Pending>, Expr)> {
    let second = given(",").ignore_then(expr.clone()).or_not();
    group((given("-"), token("("), expr.clone(), second, token(")")))
        .map(|(minus, open, first, second, close)| match second {
            None => (Pending::prefix(minus), Expr { span: open.span.to(close.span), ..first }),
            Some(second) => {
                let kind = ExprKind::Apply(minus.name(), vec![first, second]);
                (None, Expr { kind, span: minus.span.to(close.span) })
            }
        })
        .boxed()
}

pub fn field<'a>() -> impl Grammar<'a, Name> + Copy {
    described("a field name", |token| token.is_word()).map(Token::name)
}

/// `.field` or `[keys]`.
pub fn access<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Access> {
    let key = list(expr.clone()).delimited_by(given("["), token("]")).map_with(|keys, matched| {
        let key = match <[Expr; 1]>::try_from(keys) {
            Ok([only]) => only,
            Err(keys) => Expr { kind: ExprKind::Tuple(keys), span: span_of(matched) },
        };
        Access::Key(Box::new(key))
    });
    given(".").ignore_then(field()).map(Access::Field).or(key).boxed()
}

fn operand<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Expr> {
    let reference = reference(expr);
    let is_reference = |rest: &[Token]| {
        let is_nonfix = rest[0].operator.is_some() && !rest[0].is_bullet() && matches!(text_at(rest, 1), "(" | "!");
        let is_next_definition = rest[0].starts_line && starts_definition(rest);
        (matches!(rest[0].kind, Kind::Identifier | Kind::Step) || is_nonfix) && !is_next_definition
    };
    let bracketed = brackets::bracketed(expr, &reference);
    located(
        choice([
            ahead(is_reference).ignore_then(reference.clone()).boxed(),
            given_any(|_| true).filter_map(literal).boxed(),
            bracketed.clone(),
            bulleted_list(expr),
            conditional(expr),
            quantified(expr),
            case(expr),
            let_in(expr),
            fairness(expr, reference.or(bracketed).boxed()),
            lambda(expr),
            expected("an expression").boxed(),
        ])
        .boxed(),
    )
}

fn literal(token: &Token) -> Option<ExprKind> {
    Some(match token.kind {
        Kind::Number => ExprKind::Number(token.number_value()),
        Kind::Decimal => ExprKind::Decimal(token.text.to_owned()),
        Kind::String => ExprKind::String(token.string_value()),
        _ if token.text == "@" => ExprKind::Apply(token.name(), Vec::new()),
        _ => return None,
    })
}

/// An expression, or an operator symbol on its own.
pub fn argument<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, Expr> {
    fn is_lone_symbol(rest: &[Token]) -> bool {
        let [symbol, next, ..] = rest else { return false };
        let takes_operand = symbol.is_prefix() || symbol.is_bullet() || symbol.text == "-" || next.text == "(";
        let ends = || matches!(next.text, "," | ")" | "====" | "----") || starts_definition(&rest[1..]);
        symbol.operator.is_some() && (!takes_operand || ends())
    }
    let symbol =
        given_any(|_| true).map(|token| Expr { kind: ExprKind::Apply(token.name(), vec![]), span: token.span });
    ahead(is_lone_symbol).ignore_then(symbol).or(expr.clone()).boxed()
}

/// A name with its arguments and any `!` parts.
pub fn reference<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let arguments = optional_list(argument(expr));
    let is_name = |token: &Token| matches!(token.kind, Kind::Identifier | Kind::Step) || token.operator.is_some();
    let named = described("a name", is_name).map(Token::name).then(arguments.clone()).boxed();
    let is_position = |token: &Token| token.kind == Kind::Number || matches!(token.text, "<<" | ">>" | ":" | "@");
    let selector = choice((
        named.clone().map(|(name, arguments)| Selector::Name(name, arguments)),
        given_any(is_position).map(|token| Selector::Position(token.name())),
        given("(").rewind().ignore_then(arguments).filter(|given| !given.is_empty()).map(Selector::Arguments),
    ));
    named
        .then(given("!").ignore_then(selector.boxed()).repeated().collect::<Vec<_>>())
        .map(|((name, arguments), mut path)| {
            if path.is_empty() {
                return ExprKind::Apply(name, arguments);
            }
            path.insert(0, Selector::Name(name, arguments));
            ExprKind::Path(path)
        })
        .boxed()
}

fn bulleted_list<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let aligned_bullet = custom(|input: &mut Cursor<'a, '_>| {
        let first = *input.ctx();
        let is_aligned =
            |next: &&Token| first.is_some_and(|first| (first.text, first.column) == (next.text, next.column));
        input.next_ref().filter(is_aligned).ok_or_else(EmptyErr::default)
    });
    let items = aligned_bullet.ignore_then(expr.clone()).repeated().at_least(1).collect();
    given_any(|token| token.is_bullet())
        .rewind()
        .map(Some)
        .then_with_ctx(items)
        .map(|(bullet, items)| match bullet {
            Some(Token { text: "/\\", .. }) => ExprKind::And(items),
            _ => ExprKind::Or(items),
        })
        .boxed()
}

fn conditional<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let part = expr.clone().map(Box::new);
    group((given("IF"), part.clone(), token("THEN"), part.clone(), token("ELSE"), part))
        .map(|(_, condition, _, yes, _, no)| ExprKind::If(condition, yes, no))
        .boxed()
}

fn case<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let value = token("->").ignore_then(expr.clone());
    let arms = expr.clone().then(value.clone()).separated_by(given("[]")).at_least(1).collect().boxed();
    let other = given("[]").ignore_then(token("OTHER")).ignore_then(value).map(Box::new).or_not();
    given("CASE").ignore_then(arms).then(other).map(|(arms, other)| ExprKind::Case(arms, other)).boxed()
}

fn let_in<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let unit = definition::unit(definition::recursive_declaration().or(definition::definition(expr)).boxed());
    group((given("LET"), unit.repeated().at_least(1).collect(), token("IN"), expr.clone()))
        .map(|(_, units, _, body)| ExprKind::Let(units, Box::new(body)))
        .boxed()
}

fn lambda<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    group((given("LAMBDA"), list(identifier()), token(":"), expr.clone()))
        .map(|(_, params, _, body)| ExprKind::Lambda(params, Box::new(body)))
        .boxed()
}

fn pattern<'a>() -> Rule<'a, Pattern> {
    let tuple = list(identifier()).delimited_by(given("<<"), token(">>"));
    identifier().map(Pattern::Single).or(tuple.map(Pattern::Tuple)).boxed()
}

/// `x, y \in S, <<a, b>> \in T`. Unless `bounded`, the domains may be missing.
pub fn bounds<'a>(expr: &Rule<'a, Expr>, bounded: bool) -> Rule<'a, Vec<Bound>> {
    let domain = token("\\in").ignore_then(expr.clone());
    let domain = if bounded { domain.map(Some).boxed() } else { domain.or_not().boxed() };
    list(list(pattern()).then(domain))
        .map_with(|groups, matched: &mut Matched<'a, '_>| {
            let each = |(patterns, domain)| bounds_over(patterns, domain, matched);
            groups.into_iter().flat_map(each).collect()
        })
        .boxed()
}

/// A bound for each pattern, all over one domain. Each is a level of nesting, and has a copy of the domain.
pub fn bounds_over(patterns: Vec<Pattern>, mut domain: Option<Expr>, matched: &mut Matched) -> Vec<Bound> {
    let (span, progress) = (span_of(matched), matched.state());
    progress.height += patterns.len();
    if let Some(domain) = domain.as_mut().filter(|_| patterns.len() > 1) {
        progress.copied += domain.measure().0 * (patterns.len() - 1);
    }
    if progress.height > MAX_NESTING {
        progress.refuse_nesting(span);
    } else if progress.copied > MAX_COPIED {
        let message = format!("names that share a set expand to more than {MAX_COPIED} subexpressions");
        progress.refuse(message, span);
    }
    let domains = std::iter::repeat_n(domain, if progress.refused { 0 } else { patterns.len() });
    patterns.into_iter().zip(domains).map(|(pattern, domain)| Bound { pattern, domain }).collect()
}

fn quantified<'a>(expr: &Rule<'a, Expr>) -> Rule<'a, ExprKind> {
    let quantifier = given_any(|_| true).filter_map(|token| match token.text {
        "\\A" => Some(Binding::Forall),
        "\\E" => Some(Binding::Exists),
        "\\AA" => Some(Binding::TemporalForall),
        "\\EE" => Some(Binding::TemporalExists),
        _ => None,
    });
    let choose = given("CHOOSE")
        .ignore_then(pattern())
        .then(token("\\in").ignore_then(expr.clone()).or_not())
        .map(|(pattern, domain)| (Binding::Choose, vec![Bound { pattern, domain }]));
    group((quantifier.then(bounds(expr, false)).or(choose).boxed(), token(":"), expr.clone()))
        .map(|((binding, bounds), _, body)| ExprKind::Bind(binding, bounds, Box::new(body)))
        .boxed()
}

fn fairness<'a>(expr: &Rule<'a, Expr>, subscript: Rule<'a, ExprKind>) -> Rule<'a, ExprKind> {
    let form = given("WF_").to(Subscripted::WeakFairness).or(given("SF_").to(Subscripted::StrongFairness));
    let action = expr.clone().delimited_by(token("("), token(")"));
    group((form, located(subscript), action.or_not()))
        .filter_map(|(form, mut subscript, action)| {
            let action = action.or_else(|| take_last_argument(&mut subscript))?;
            Some(ExprKind::Subscripted(form, Box::new(action), Box::new(subscript)))
        })
        .boxed()
}

/// In `WF_v(A)`, the action is first read as an argument of `v`.
fn take_last_argument(subscript: &mut Expr) -> Option<Expr> {
    let (name, arguments) = match &mut subscript.kind {
        ExprKind::Apply(name, arguments) => (name, arguments),
        ExprKind::Path(path) => match path.last_mut()? {
            Selector::Name(name, arguments) => (name, arguments),
            _ => return None,
        },
        _ => return None,
    };
    subscript.span = subscript.span.to(name.span);
    arguments.pop().filter(|action| arguments.is_empty() && action.span.start > name.span.start)
}
