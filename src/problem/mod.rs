//! What the engines are asked: a spec and its configuration, with the temporal formulas split up.

mod sieve;
mod split;
mod symmetry;
mod temporal;

pub use crate::model::Formula;
pub use sieve::Sieve;
pub use temporal::failed_evaluation;

use crate::model::{self, ExprId, Input, Program, Purpose, Rejection};
use crate::pluscal::{Outline, Stored};
use crate::source::{Sources, Span};
use crate::value::Value;

/// Every [`ExprId`] in it is closed: quantifiers around temporal formulas are already expanded.
pub struct Problem {
    /// The name of the root module.
    pub name: String,
    pub sources: Sources,
    pub program: Program,
    /// The constants without parameters, as far as their values can be listed.
    pub constants: Vec<(String, Value)>,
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
    /// The state predicate to find a way to. Its negation is then the only thing to check.
    pub goal: Option<Formula>,
    /// Things that the user should know about how the input was read.
    pub notices: Vec<String>,
    /// The PlusCal algorithm that the spec is translated from.
    pub algorithm: Option<Outline>,
    /// For each module, how its stored PlusCal translation relates to its algorithm.
    pub translations: Vec<Stored>,
}

type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

impl Problem {
    /// It recurses as deeply as expressions nest, so it needs a large stack.
    pub fn load(input: &Input) -> Result<Problem, Rejection> {
        Problem::load_until(input, &|| false)
    }

    /// Gives up on evaluating constants once `stop` holds.
    pub fn load_until(input: &Input, stop: Stop) -> Result<Problem, Rejection> {
        split::split(model::load(input, Purpose::Check)?, stop)
    }
}

pub struct Behavior {
    pub init: ExprId,
    /// `init` again, if it has that form.
    pub sieve: Option<Sieve>,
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
