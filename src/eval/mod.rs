//! The evaluator: the definition of what a spec means.
#![allow(unused_variables, dead_code)]

mod error;

pub use error::{CallSite, ErrorKind, EvalError, EvalResult, Failure};

use crate::model::{Builtin, ExprId, LocalId, Program};
use crate::value::{Set, State, Value};
use num_bigint::BigInt;
use std::ops::ControlFlow;

/// One for each thread. It is cheap to make, compiles expressions as it meets them, and may be
/// called again from inside its callbacks. A state that an expression does not read may be `&[]`.
pub struct Evaluator<'p> {
    program: &'p Program,
}

/// Receives each state that an enumeration finds, repeats included. `Break` ends the enumeration.
pub type Visit<'v> = &'v mut dyn FnMut(&[Value]) -> ControlFlow<()>;

/// How an enumeration treats `\E x \in S` and `x' \in S`.
#[derive(Clone, Copy, Debug)]
pub enum Choices<'a> {
    /// Tries every element. A set that cannot be listed is an error.
    All,
    /// Tries every element of a set with at most `width` of them, and `width` random ones of any other.
    Sample { width: usize, seed: u64 },
    /// As `All`, but where a set cannot be listed, tries those of these values that are in it.
    Witnesses(&'a [Value]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Size {
    Finite(BigInt),
    /// Finite, but too large to count.
    Huge,
    Infinite,
    Unknown,
}

/// A named part of a next-state action: the last operator called on the way down through `\/` and `\E`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionName {
    pub def: Option<crate::model::DefId>,
    /// The disjunct, or the body of `def`.
    pub expr: ExprId,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program) -> Self {
        Evaluator { program }
    }

    /// Long evaluations poll `stop`, and end with [`ErrorKind::Stopped`] once it holds.
    pub fn stop_when(self, stop: impl Fn() -> bool + Send + 'p) -> Self {
        self
    }

    /// Sends the lines of `Print` and `PrintT` to `print`. Without it they are dropped.
    pub fn print_to(self, print: impl Fn(&str) + Send + 'p) -> Self {
        self
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// Sets what `TLCGet("level")` gives: the level of the current state, from 1.
    pub fn set_level(&self, level: usize) {}

    /// The value of `expr`, whose free locals are all in `bindings`. It may be `Lazy`: see [`Self::settle`].
    pub fn value(
        &self,
        expr: ExprId,
        bindings: &[(LocalId, Value)],
        current: &[Value],
        next: &[Value],
    ) -> EvalResult<Value> {
        todo!()
    }

    /// The settled value of a closed constant expression.
    pub fn constant(&self, expr: ExprId) -> EvalResult<Value> {
        todo!()
    }

    /// Whether a closed predicate holds.
    pub fn holds(&self, expr: ExprId, current: &[Value], next: &[Value]) -> EvalResult<bool> {
        todo!()
    }

    /// Visits the states that satisfy `init`.
    pub fn initial_states(&self, init: ExprId, choices: Choices, visit: Visit) -> EvalResult<()> {
        todo!()
    }

    /// Visits the states to which `action` leads from `current`.
    pub fn successors(&self, action: ExprId, current: &[Value], choices: Choices, visit: Visit) -> EvalResult<()> {
        todo!()
    }

    /// One initial state, drawn without listing them all. `None` if a fair number of draws found none.
    pub fn random_initial_state(&self, init: ExprId, seed: u64) -> EvalResult<Option<State>> {
        todo!()
    }

    /// Whether `state` satisfies `init`. See [`Choices::Witnesses`].
    pub fn is_initial(&self, init: ExprId, state: &[Value], witnesses: &[Value]) -> EvalResult<bool> {
        todo!()
    }

    /// Whether `action` leads from `current` to `next`. See [`Choices::Witnesses`].
    pub fn is_successor(
        &self,
        action: ExprId,
        current: &[Value],
        next: &[Value],
        witnesses: &[Value],
    ) -> EvalResult<bool> {
        todo!()
    }

    /// Applies a builtin that takes no operator.
    pub fn apply_builtin(&self, builtin: Builtin, arguments: &[Value]) -> EvalResult<Value> {
        todo!()
    }

    /// `function[argument]`.
    pub fn apply(&self, function: &Value, argument: &Value) -> EvalResult<Value> {
        todo!()
    }

    /// `a = b`, which is an error for values of different kinds unless one is a model value.
    pub fn equal(&self, a: &Value, b: &Value) -> EvalResult<bool> {
        todo!()
    }

    /// `element \in set`.
    pub fn contains(&self, set: &Value, element: &Value) -> EvalResult<bool> {
        todo!()
    }

    /// The number of elements, found without listing a large set.
    pub fn size(&self, set: &Value) -> EvalResult<Size> {
        todo!()
    }

    /// The elements of a set.
    pub fn list(&self, set: &Value) -> EvalResult<Set> {
        todo!()
    }

    /// Lists a finite `Lazy`, as a value must be before it goes into a state, a set or a function.
    pub fn settle(&self, value: Value) -> EvalResult<Value> {
        todo!()
    }
}
