//! What the grammars share: the parser types, the terminals, and the record of how parsing failed.
//!
//! The grammars look ahead rather than backtrack. So the furthest failure is the real one, and it is kept in
//! the parser's state, which is much cheaper than an error value for each alternative that does not match.
//! The context is the bullet of the innermost list: tokens that are not to its right are out of reach.

use super::ast::Name;
use super::token::{Kind, Token};
use super::{MAX_NESTING, Parsed, mistake};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

pub type Tokens<'a> = &'a [Token<'a>];
pub type Fence<'a> = Option<&'a Token<'a>>;
pub type Extra<'a> = extra::Full<EmptyErr, extra::SimpleState<Progress<'a>>, Fence<'a>>;
pub type Rule<'a, O> = Boxed<'a, 'a, Tokens<'a>, O, Extra<'a>>;
pub type Cursor<'a, 'b> = InputRef<'a, 'b, Tokens<'a>, Extra<'a>>;
pub type Matched<'a, 'b> = MapExtra<'a, 'b, Tokens<'a>, Extra<'a>>;

pub trait Grammar<'a, O>: Parser<'a, Tokens<'a>, O, Extra<'a>> + Clone + 'a {}
impl<'a, O, P: Parser<'a, Tokens<'a>, O, Extra<'a>> + Clone + 'a> Grammar<'a, O> for P {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Text(&'static str),
    Described(&'static str),
}

/// The furthest token at which parsing failed.
#[derive(Default)]
pub struct Failure<'a> {
    pub at: usize,
    pub expected: Vec<Expected>,
    /// The bullet that put the token out of reach.
    pub fence: Fence<'a>,
}

#[derive(Default)]
pub struct Progress<'a> {
    pub tokens: Tokens<'a>,
    pub failure: Failure<'a>,
    pub errors: Vec<Diagnostic>,
    /// While set, nothing matches. Otherwise each enclosing expression would try the broken part again.
    pub stuck: bool,
    /// Set when the input is past a limit, which ends the parse.
    pub refused: bool,
    depth: usize,
    /// The height of the tallest finished expression inside the current one.
    pub height: usize,
    /// How many subexpressions have been copied.
    pub copied: usize,
}

impl<'a> Progress<'a> {
    pub fn expect(&mut self, at: usize, expected: Expected, fence: Fence<'a>) {
        if self.stuck || at < self.failure.at {
            return;
        }
        if at > self.failure.at {
            self.failure.expected.clear();
            (self.failure.at, self.failure.fence) = (at, None);
        }
        self.failure.expected.push(expected);
        self.failure.fence = self.failure.fence.or(fence);
    }

    /// Turns the furthest failure into a message, after which parsing may go on.
    pub fn report_failure(&mut self) {
        if !self.refused {
            self.errors.push(mistake::explain(self.tokens, &self.failure));
            (self.failure, self.stuck) = (Failure::default(), false);
        }
    }

    pub fn refuse_nesting(&mut self, span: Span) {
        self.refuse(format!("this is nested more than {MAX_NESTING} levels deep"), span);
    }

    pub fn refuse(&mut self, message: String, span: Span) {
        if !self.refused {
            let start = self.tokens[self.tokens.partition_point(|token| token.span.start < span.start)].span;
            self.errors.push(
                Diagnostic::new(message).label(start, "the limit is reached here").help("split it into definitions"),
            );
        }
        (self.stuck, self.refused) = (true, true);
    }
}

/// Parses all of the tokens.
pub fn run<'a, O>(grammar: Rule<'a, O>, tokens: Tokens<'a>) -> Parsed<O> {
    let mut progress = extra::SimpleState(Progress { tokens, ..Progress::default() });
    let end = described("the end", |token| token.kind == Kind::End);
    let output = grammar.then_ignore(end).parse_with_state(tokens, &mut progress).into_output();
    if output.is_none() {
        progress.report_failure();
    }
    let mut errors = progress.0.errors;
    errors.truncate(super::MAX_ERRORS);
    output.filter(|_| errors.is_empty()).ok_or(errors)
}

pub fn position(input: &Cursor) -> usize {
    *input.cursor().inner()
}

/// The tokens not yet read.
pub fn upcoming<'a>(input: &mut Cursor<'a, '_>) -> Tokens<'a> {
    let at = position(input);
    &input.state().tokens[at..]
}

/// The source span of what a parser matched.
pub fn span_of(matched: &mut Matched) -> Span {
    let (range, tokens) = (matched.span().into_range(), matched.state().tokens);
    tokens[range.start].span.to(tokens[range.end.max(range.start + 1) - 1].span)
}

#[derive(Clone, Copy)]
enum Test {
    Text(&'static str),
    Predicate(fn(&Token) -> bool),
}

#[inline(never)]
fn take<'a>(input: &mut Cursor<'a, '_>, test: Test, expected: Option<Expected>) -> Result<&'a Token<'a>, EmptyErr> {
    let token = upcoming(input).first().ok_or_else(EmptyErr::default)?;
    let fits = match test {
        Test::Text(text) => token.text == text,
        Test::Predicate(accepts) => accepts(token),
    };
    let fence = input.ctx().filter(|bullet| token.column <= bullet.column);
    if fits && fence.is_none() && !input.state().stuck {
        input.next_ref();
        return Ok(token);
    }
    if let Some(expected) = expected {
        let at = position(input);
        input.state().expect(at, expected, fence);
    }
    Err(EmptyErr::default())
}

fn terminal<'a>(test: Test, expected: Option<Expected>) -> impl Grammar<'a, &'a Token<'a>> + Copy {
    custom(move |input| take(input, test, expected))
}

/// A token with this text, which a message lists as expected.
pub fn token<'a>(text: &'static str) -> impl Grammar<'a, &'a Token<'a>> + Copy {
    terminal(Test::Text(text), Some(Expected::Text(text)))
}

/// A token with this text, which only selects an alternative and is not worth listing in a message.
pub fn given<'a>(text: &'static str) -> impl Grammar<'a, &'a Token<'a>> + Copy {
    terminal(Test::Text(text), None)
}

/// Like [`token`], for a class of tokens.
pub fn described<'a>(what: &'static str, accepts: fn(&Token) -> bool) -> impl Grammar<'a, &'a Token<'a>> + Copy {
    terminal(Test::Predicate(accepts), Some(Expected::Described(what)))
}

/// Like [`given`], for a class of tokens.
pub fn given_any<'a>(accepts: fn(&Token) -> bool) -> impl Grammar<'a, &'a Token<'a>> + Copy {
    terminal(Test::Predicate(accepts), None)
}

/// Fails, saying what was expected. It is the last of the alternatives that start with [`given`].
pub fn expected<'a, O: 'a>(what: &'static str) -> impl Grammar<'a, O> {
    described(what, |_| false).filter_map(|_| None)
}

/// Succeeds, reading nothing, if the upcoming tokens pass the test. There is at least one.
pub fn ahead<'a>(test: fn(&[Token]) -> bool) -> impl Grammar<'a, ()> + Copy {
    custom(move |input| match upcoming(input) {
        rest @ [_, ..] if test(rest) => Ok(()),
        _ => Err(EmptyErr::default()),
    })
}

pub fn identifier<'a>() -> impl Grammar<'a, Name> + Copy {
    described("a name", |token| token.is_identifier()).map(Token::name)
}

/// One or more, separated by commas.
pub fn list<'a, O: 'a>(item: impl Grammar<'a, O>) -> Rule<'a, Vec<O>> {
    item.separated_by(token(",")).at_least(1).collect().boxed()
}

/// An optional list in parentheses.
pub fn optional_list<'a, O: 'a>(item: impl Grammar<'a, O>) -> Rule<'a, Vec<O>> {
    list(item).delimited_by(given("("), token(")")).or_not().map(Option::unwrap_or_default).boxed()
}

/// Marks a rule that may contain itself: limits the depth, and gets stuck if the rule broke off halfway.
pub fn nested<'a, O: 'a>(rule: Rule<'a, O>) -> Rule<'a, O> {
    custom(move |input: &mut Cursor<'a, '_>| {
        let start = position(input);
        let progress = input.state();
        if progress.depth >= MAX_NESTING {
            let span = progress.tokens[start].span;
            progress.refuse_nesting(span);
        }
        if progress.stuck {
            return Err(EmptyErr::default());
        }
        progress.depth += 1;
        let outer_height = std::mem::take(&mut progress.height);
        let result = input.parse(&rule);
        let reached = if result.is_ok() { position(input) } else { start };
        let progress = input.state();
        progress.depth -= 1;
        progress.height = progress.height.max(outer_height);
        progress.stuck |= progress.failure.at > reached;
        if progress.stuck { Err(EmptyErr::default()) } else { result }
    })
    .boxed()
}
