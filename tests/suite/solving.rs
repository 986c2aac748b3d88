//! Running the solver engines, for the tests of bounded checks, proofs and reductions.

use crate::helper::{input, run_with};
use tla_smt::run::{Method, Options, Run, Verdict};
use tla_smt::solver::SolverChoice;

pub const PLAIN: &str = "INIT Init NEXT Next INVARIANT Inv CHECK_DEADLOCK FALSE";
pub const INDUCT: Method = Method::Induct { strict: false, fallback: false };
pub const STRICT: Method = Method::Induct { strict: true, fallback: false };

pub fn bmc(depth: usize) -> Method {
    Method::Bmc { depth, fallback: false }
}

/// A run that never ends would hang the suite, so each has a generous limit.
pub fn options(method: Method) -> Options {
    Options { method, workers: 2, timeout: Some(std::time::Duration::from_secs(120)), ..Options::default() }
}

/// The verdict, the property and the number of states in the trace.
pub fn summary(run: &Run) -> (Verdict, Option<&str>, usize) {
    (run.verdict(), run.violated(), run.trace().map_or(0, |trace| trace.states.len()))
}

/// Both solvers must come to this verdict, with this many states in the trace.
#[track_caller]
pub fn expect(method: Method, body: &str, config: &str, verdict: Verdict, states: usize) -> Run {
    let run = |solver| run_with(&input(body, config), &Options { solver, ..options(method.clone()) });
    let [z3, auto] = [SolverChoice::Z3, SolverChoice::Auto].map(run);
    for run in [&z3, &auto] {
        assert_eq!((run.verdict(), summary(run).2), (verdict, states), "{:?}", run.decisive());
    }
    auto
}
