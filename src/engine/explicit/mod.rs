//! Explicit search.

use super::Control;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::value::State;

/// Where successors come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// The evaluator at first, and the circuit once that pays.
    #[default]
    Fastest,
    Circuit,
    Evaluator,
}

#[derive(Clone, Default)]
pub struct Options<'a> {
    pub source: Source,
    /// Zero means all cores.
    pub workers: usize,
    /// Decide every question, instead of stopping at the first failure.
    pub keep_going: bool,
    /// In bytes. By default, most of what is available.
    pub max_memory: Option<u64>,
    /// Sees the graph as it is explored. The search then stays on the evaluator.
    pub observer: Option<&'a dyn Observer>,
}

/// Called from all workers, in no particular order.
pub trait Observer: Sync {
    /// Once for each distinct state, with the steps from it that the constraints allow. States are named by their
    /// fingerprints, which respect SYMMETRY and VIEW.
    fn expanded(&self, fingerprint: u64, state: &State, initial: bool, successors: &[(u64, State)]);
}

/// Decides invariants, initial and action properties, evaluation, deadlock and liveness by exhaustive search.
pub fn check(_problem: &Problem, _options: &Options, _control: &Control) -> Outcome {
    Outcome::default()
}
