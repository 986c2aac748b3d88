//! Why an expression has no value.

use crate::source::Span;
use crate::value::Value;
use std::fmt::Write;
use std::ops::{Deref, DerefMut};

pub type EvalResult<T> = Result<T, EvalError>;

/// One word wide, so that results stay small. It dereferences to its [`Failure`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct EvalError(Box<Failure>);

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: ErrorKind,
    pub message: String,
    /// The innermost expression of the user's that failed. Absent for an operation on bare values.
    pub span: Option<Span>,
    /// The operands of that expression, with their values.
    pub operands: Vec<(Span, Value)>,
    /// The operators that were being evaluated, innermost first. Long chains are cut.
    pub calls: Vec<CallSite>,
    /// Whether a variable was read before it was assigned, which another order of conjuncts may cure.
    pub(super) too_early: bool,
}

#[derive(Clone, Debug)]
pub struct CallSite {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// `Assert`, or PlusCal's `assert`, failed.
    Assertion,
    /// The spec is at fault: the expression has no value.
    Evaluation,
    /// The expression may have a value, but it is past a limit or not supported. The verdict is `unknown`.
    Unsupported,
    /// The run was stopped from outside. The verdict is `unknown`.
    Stopped,
}

impl EvalError {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> EvalError {
        let message = message.into();
        EvalError(Box::new(Failure {
            kind,
            message,
            span: None,
            operands: Vec::new(),
            calls: Vec::new(),
            too_early: false,
        }))
    }

    /// Whether it says nothing about the spec, so that the verdict is `unknown`.
    pub fn is_undecided(&self) -> bool {
        matches!(self.kind, ErrorKind::Unsupported | ErrorKind::Stopped)
    }

    /// Blames `span`, unless something inside it is blamed already.
    pub fn at(mut self, span: Span) -> EvalError {
        self.span.get_or_insert(span);
        self
    }
}

impl Deref for EvalError {
    type Target = Failure;

    fn deref(&self) -> &Failure {
        &self.0
    }
}

impl DerefMut for EvalError {
    fn deref_mut(&mut self) -> &mut Failure {
        &mut self.0
    }
}

#[cold]
pub(super) fn invalid(message: impl Into<String>) -> EvalError {
    EvalError::new(ErrorKind::Evaluation, message)
}

#[cold]
pub(super) fn unsupported(message: impl Into<String>) -> EvalError {
    EvalError::new(ErrorKind::Unsupported, message)
}

#[cold]
pub(super) fn expected(what: &str, found: &Value) -> EvalError {
    invalid(format!("expected {what}, but found {}", brief(found)))
}

/// A value for a message, cut short if it is long.
pub(super) fn brief(value: &Value) -> String {
    struct Capped(String);
    impl Write for Capped {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            let room = 160usize.saturating_sub(self.0.len());
            self.0.extend(text.chars().take(room));
            if text.len() > room { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let mut text = Capped(String::new());
    if write!(text, "{value}").is_err() {
        text.0.push_str(" ...");
    }
    text.0
}
