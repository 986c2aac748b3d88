//! Random behaviours.

use super::Control;
use crate::outcome::Outcome;
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    pub behaviors: u64,
    /// The most steps in one behaviour.
    pub depth: usize,
    /// Zero means all cores.
    pub workers: usize,
}

pub fn simulate(_problem: &Problem, _options: &Options, _control: &Control) -> Outcome {
    Outcome::default()
}
