//! What the engines found, as plain data. `report` turns it into text.

use crate::source::Span;
use crate::value::State;

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// At most one for each question. A question is missing only when the run stopped at a failure.
    pub findings: Vec<Finding>,
    pub statistics: Option<Statistics>,
    pub notices: Vec<String>,
    /// The inductive invariant of a proof, when it was asked for: the TLA+ definitions of a module that extends
    /// the spec, `Integers`, `FiniteSets`, `Sequences`, `TLC` and `TLCExt`. The last one is named `Inductive`.
    pub invariant: Option<String>,
    /// When a proof was not found: the step that the lemmas found so far do not rule out.
    pub obstacle: Option<(Question, InductionFailure)>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub question: Question,
    pub engine: Engine,
    pub answer: Answer,
}

/// An index is into the matching list of the `Problem`. Among failures with equally long traces,
/// the least question is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Question {
    Assumption(usize),
    Invariant(usize),
    InitialProperty(usize),
    ActionProperty(usize),
    /// Every reachable expression has a value, and every assertion holds.
    Evaluation,
    Deadlock,
    Liveness(usize),
    Postcondition(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Evaluator,
    Circuit,
    Simulation,
    Bmc,
    Induction,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Holds(Extent),
    Violated(Trace),
    /// An expression failed in the last state of the trace, or on a step from it.
    Error(Trace, crate::eval::EvalError),
    /// `induct --strict` only.
    NotInductive(InductionFailure),
    Unknown(Undecided),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Exhaustive,
    Proved,
    /// No violation within this many steps.
    ToDepth(usize),
    /// No violation in this many random behaviours.
    Sampled(u64),
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub states: Vec<State>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finite,
    /// The last state repeats for ever.
    Stutter,
    /// The last state steps back to the state with this index.
    Loop(usize),
}

/// A step from a state that satisfies the invariants, reachable or not, to one that does not.
#[derive(Clone, Debug)]
pub struct InductionFailure {
    /// One state only, when what fails is an evaluation error or a deadlock in it.
    pub states: Vec<State>,
}

#[derive(Clone, Debug, Default)]
pub struct Undecided {
    pub reason: String,
    pub span: Option<Span>,
    /// No violation within this many steps.
    pub clean_depth: Option<usize>,
}

/// The size of an explicit search.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    pub distinct_states: u64,
    /// Successors computed, repeats included. The evaluator and the circuit meet different numbers of repeats.
    pub generated_states: u64,
    /// The initial states are level 1.
    pub levels: usize,
    /// The chance that two distinct states had one fingerprint, so that one of them was missed.
    pub collision_probability: f64,
    /// The actions that took a step, by the last operator called on the way down through `\/` and `\E`.
    pub fired: Vec<Option<crate::model::DefId>>,
    /// Liveness was checked, and no behaviour satisfies the fairness conditions.
    pub no_fair_behavior: bool,
}

/// The words for a fault that the checker notices in itself.
pub fn our_bug(what: &str) -> String {
    format!("this is a bug in tla-smt, not in the spec: {what}")
}
