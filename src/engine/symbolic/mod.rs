//! The engines that put the encoded transition system to a solver. They answer the safety questions only, and need a
//! problem with a behaviour.

mod bounded;
mod cube;
mod enabledness;
mod interleaving;
mod machine;
mod precedence;
mod processes;
mod proof;
mod questions;
mod race;
mod renumbering;
mod replay;
mod rewrite;
mod rounds;
mod strict;
mod symmetry;
mod unrolling;

use super::Control;
use crate::outcome::{Answer, Outcome, Undecided};
use crate::problem::Problem;
use crate::solver::{Halt, SolverChoice};
use rounds::Rounds;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub solver: SolverChoice,
    pub workers: usize,
    /// Decide every question instead of stopping at the first failure.
    pub keep_going: bool,
    /// Fill in `Outcome::invariant` after a proof.
    pub emit_invariant: bool,
    pub reductions: Reductions,
}

/// Shortcuts that change the time taken and never the answer. Tests switch them off to show that.
#[derive(Clone, Copy, Debug)]
pub struct Reductions {
    /// Keep one order of independent actions.
    pub ordering: bool,
    /// Tell the solver that `k` steps take at most `k` different actions.
    pub counting: bool,
    /// Keep one naming of interchangeable model values.
    pub precedence: bool,
    /// Those three start at the first level that takes more conflicts than this.
    pub after_conflicts: u32,
    /// Look for a failure by unrolling, beside a proof.
    pub unrolling: bool,
    /// Try for a proof beside a bounded check.
    pub prover: bool,
    /// Mine lemmas from sampled states, for the prover and the unrolling.
    pub lemmas: bool,
    /// Try k-induction before PDR.
    pub induction: bool,
    /// Copy PDR's lemmas across interchangeable model values.
    pub symmetry: bool,
}

impl Default for Reductions {
    fn default() -> Self {
        Reductions {
            ordering: true,
            counting: true,
            precedence: true,
            after_conflicts: 1_000,
            unrolling: true,
            prover: true,
            lemmas: true,
            induction: true,
            symmetry: true,
        }
    }
}

/// Looks for a shortest failure within `depth` steps.
pub fn bmc(problem: &Problem, depth: usize, options: &Options, control: &Control) -> Outcome {
    Rounds::new(problem, Some(depth), options, control).run()
}

/// Looks for a proof or a failure, at any depth.
pub fn induct(problem: &Problem, options: &Options, control: &Control) -> Outcome {
    Rounds::new(problem, None, options, control).run()
}

/// Checks that the invariants are inductive as they stand.
pub fn induct_strictly(problem: &Problem, options: &Options, control: &Control) -> Outcome {
    let mut outcome = strict::run(problem, options, control);
    if outcome.findings.iter().any(|finding| matches!(finding.answer, Answer::NotInductive(_))) {
        // A step that starts in an initial state is a real counterexample.
        let mut real = bmc(problem, 1, options, control).findings;
        real.retain(|finding| matches!(finding.answer, Answer::Violated(_) | Answer::Error(..)));
        outcome.findings.retain(|finding| {
            real.is_empty() || (options.keep_going && real.iter().all(|real| real.question != finding.question))
        });
        outcome.findings.extend(
            real.into_iter().map(|real| crate::outcome::Finding { engine: crate::outcome::Engine::Induction, ..real }),
        );
    }
    outcome
}

const UNSETTLED_DEADLOCK: &str =
    "deadlock depends on a choice among too many values; CHECK_DEADLOCK FALSE lets the other checks go on";

fn halted(halt: Halt, control: &Control) -> Undecided {
    let reason = match halt {
        Halt::Failed(reason) if !control.is_stopped() => reason,
        _ => control.stop_reason().unwrap_or("the solver gave up").into(),
    };
    Undecided { reason, ..Undecided::default() }
}
