//! What the engines are asked: a spec and its configuration, with the temporal formulas split up.

use crate::model::{ExprId, Program};
use crate::source::{Sources, Span};
use crate::value::Value;

/// Every [`ExprId`] in it is closed: quantifiers around temporal formulas are already expanded.
pub struct Problem {
    pub sources: Sources,
    pub program: Program,
    pub assumptions: Vec<Formula>,
    /// Absent when the configuration has only assumptions to check.
    pub behavior: Option<Behavior>,
    /// INVARIANT entries, then the `[]P` parts of properties.
    pub invariants: Vec<Formula>,
    /// The parts of properties that are state predicates.
    pub initial_properties: Vec<Formula>,
    /// The `[A]_v` of each `[][A]_v` in a property.
    pub action_properties: Vec<Formula>,
    pub liveness: Vec<Liveness>,
    pub constraints: Vec<Formula>,
    pub action_constraints: Vec<Formula>,
    pub check_deadlock: bool,
    /// The whole group without the identity, each as a function on model values. Empty when set aside.
    pub symmetry: Vec<Value>,
    pub view: Option<ExprId>,
    pub alias: Option<ExprId>,
    pub postconditions: Vec<Formula>,
    /// Things that the user should know about how the input was read.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// The name in the configuration, which the parts of one property share.
    pub name: String,
    pub expr: ExprId,
}

pub struct Behavior {
    pub init: ExprId,
    pub next: ExprId,
    pub fairness: Vec<Fairness>,
    /// The other temporal conjuncts of the specification.
    pub assumed: Vec<Temporal>,
}

#[derive(Clone, Debug)]
pub struct Fairness {
    pub strong: bool,
    /// `<<A>>_v`.
    pub step: ExprId,
    /// `ENABLED <<A>>_v`.
    pub enabled: ExprId,
    pub origin: Origin,
}

/// One conjunct of a property, with outer `\A` expanded.
#[derive(Clone, Debug)]
pub struct Liveness {
    pub name: String,
    pub formula: Temporal,
    pub origin: Origin,
}

/// Where a temporal formula is written, and the values of the quantified names around it.
#[derive(Clone, Debug)]
pub struct Origin {
    pub span: Span,
    pub bindings: Vec<(String, Value)>,
}

#[derive(Clone, Debug)]
pub enum Temporal {
    /// A predicate of the first state.
    State(ExprId),
    /// A predicate of the first step.
    Action(ExprId),
    Not(Box<Temporal>),
    And(Vec<Temporal>),
    Or(Vec<Temporal>),
    Always(Box<Temporal>),
    Eventually(Box<Temporal>),
    Fair(Fairness),
}
