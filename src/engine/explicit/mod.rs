//! Explicit search: breadth-first, in parallel, over fingerprints.
//!
//! The queue is cut into jobs (`frontier`). A worker expands a job into a `harvest`, with the evaluator (`evaluated`)
//! or the circuit, and the harvests are entered into the `ledger` in order (`schedule`). A state is checked when it is
//! expanded, and the search ends with the level of the shortest failure, so that ties are broken by question.

mod circuit;
mod conclusion;
mod evaluated;
mod frontier;
mod harvest;
mod identity;
mod ledger;
mod memory;
mod planner;
mod schedule;
mod seen;
mod worker;

pub use memory::resident_bytes;

use super::Control;
use super::checks::safety_questions;
use super::liveness::Goals;
use crate::encode::Declined;
use crate::outcome::{Answer, Engine, Finding, Outcome, Question, Undecided};
use crate::problem::{Behavior, Problem};
use crate::value::State;
use conclusion::Conclusion;
use ledger::Ledger;
use planner::Planner;
use schedule::Schedule;
use worker::Worker;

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
    /// Follow behaviours for this many steps only.
    pub max_depth: Option<usize>,
    /// Sees the graph as it is explored. The search then stays on the evaluator.
    pub observer: Option<&'a dyn Observer>,
}

/// Called from all workers, in no particular order.
pub trait Observer: Sync {
    /// Once for each distinct state, with the steps from it that the constraints allow. States are named by their
    /// fingerprints, which respect SYMMETRY and VIEW.
    fn expanded(&self, fingerprint: u64, state: &State, initial: bool, successors: &[(u64, State)]);
}

/// What stays the same throughout a search.
struct Setting<'a> {
    problem: &'a Problem,
    behavior: &'a Behavior,
    options: &'a Options<'a>,
    goals: Goals,
    workers: usize,
    /// Also stopped at the memory limit.
    control: Control,
}

impl Setting<'_> {
    /// Whether different states can count as one.
    fn is_reduced(&self) -> bool {
        self.problem.view.is_some() || !self.problem.symmetry.is_empty()
    }
}

/// Decides invariants, initial and action properties, evaluation, deadlock and liveness by exhaustive search.
pub fn check(problem: &Problem, options: &Options, control: &Control) -> Outcome {
    let Some(behavior) = &problem.behavior else { return Outcome::default() };
    let goals = Goals::new(behavior, &problem.liveness);
    let workers = super::worker_count(options.workers);
    let setting = Setting { problem, behavior, options, goals, workers, control: control.child() };
    let schedule = match Ledger::new(!problem.liveness.is_empty(), options) {
        Ok(ledger) => Schedule::new(&setting, ledger),
        Err(error) => {
            return undecided(
                problem,
                Engine::Evaluator,
                Undecided { reason: error.to_string(), ..Undecided::default() },
            );
        }
    };
    let planner = Planner::new(&setting);
    super::on_threads(workers, &|index| {
        let mut worker = Worker::new(&setting, &schedule, &planner);
        if index == 0 {
            worker.seed();
        }
        worker.run();
    });
    let ((ledger, is_complete), summary) = (schedule.into_ledger(), planner.summary());
    let engine = if summary.did_most { Engine::Circuit } else { Engine::Evaluator };
    match summary.declined {
        Some(Declined { reason, span }) => undecided(problem, engine, Undecided { reason, span, clean_depth: None }),
        None => Conclusion { setting: &setting, ledger: &ledger, is_complete, stop: &|| control.is_stopped() }
            .outcome(engine),
    }
}

fn undecided(problem: &Problem, engine: Engine, why: Undecided) -> Outcome {
    let questions = safety_questions(problem).into_iter().chain((0..problem.liveness.len()).map(Question::Liveness));
    let finding = |question| Finding { question, engine, answer: Answer::Unknown(why.clone()) };
    Outcome { findings: questions.map(finding).collect(), ..Outcome::default() }
}
