//! The engines that put the encoded transition system to a solver.

use super::Control;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::solver::SolverChoice;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub solver: SolverChoice,
    pub workers: usize,
    /// Decide every question instead of stopping at the first failure.
    pub keep_going: bool,
    /// Fill in `Outcome::invariant` after a proof.
    pub emit_invariant: bool,
}

pub fn bmc(_problem: &Problem, _depth: usize, _options: &Options, _control: &Control) -> Outcome {
    Outcome::default()
}

pub fn induct(_problem: &Problem, _options: &Options, _control: &Control) -> Outcome {
    Outcome::default()
}

pub fn induct_strictly(_problem: &Problem, _options: &Options, _control: &Control) -> Outcome {
    Outcome::default()
}
