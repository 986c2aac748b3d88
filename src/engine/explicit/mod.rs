//! Explicit search: breadth-first, in parallel, over fingerprints.
//!
//! The queue is cut into jobs (`frontier`). A worker expands a job into a `harvest`, with the evaluator (`evaluated`)
//! or the circuit, and the harvests are entered into the `ledger` in order (`schedule`). A state is checked when it is
//! expanded, and the search ends with the level of the shortest failure, so that ties are broken by question.

mod circuit;
mod combinations;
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
use crate::model::{Builtin, Expr, Node};
use crate::outcome::{Answer, Engine, Finding, Outcome, Question, Undecided, our_bug};
use crate::problem::{Behavior, Problem};
use crate::source::Span;
use crate::value::State;
use conclusion::{Conclusion, Irreproducible};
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
    source: Source,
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
    let search = |source| {
        let (goals, workers) = (Goals::new(behavior, &problem.liveness), super::worker_count(options.workers));
        search(&Setting { problem, behavior, options, source, goals, workers, control: control.child() }, control)
    };
    let source = if options.observer.is_some() { Source::Evaluator } else { options.source };
    search(source).unwrap_or_else(|| {
        let bug = our_bug("the circuit and the evaluator disagree");
        let again = (source == Source::Fastest).then(|| search(Source::Evaluator)).flatten();
        match again {
            Some(outcome) => {
                Outcome { notices: vec![format!("{bug}; the evaluator searched again, alone")], ..outcome }
            }
            None => undecided(problem, Engine::Circuit, &bug, None),
        }
    })
}

/// `None` if the circuit turned out to be wrong.
fn search(setting: &Setting, control: &Control) -> Option<Outcome> {
    let Setting { problem, options, .. } = setting;
    let schedule = match Ledger::new(!problem.liveness.is_empty(), options) {
        Ok(ledger) => Schedule::new(setting, ledger),
        Err(error) => return Some(undecided(problem, Engine::Evaluator, &error.to_string(), None)),
    };
    let planner = Planner::new(setting);
    super::on_threads(setting.workers, &|index| {
        let mut worker = Worker::new(setting, &schedule, &planner);
        if index == 0 {
            worker.seed();
        }
        worker.run();
    });
    let ((ledger, is_complete), summary) = (schedule.into_ledger(), planner.summary());
    let engine = if summary.did_most { Engine::Circuit } else { Engine::Evaluator };
    if summary.is_distrusted {
        return None;
    }
    if let Some(Declined { reason, span, .. }) = summary.declined {
        return Some(undecided(problem, engine, &reason, span));
    }
    match (Conclusion { setting, planner: &planner, ledger: &ledger, is_complete, stop: &|| control.is_stopped() })
        .outcome(engine)
    {
        Ok(outcome) => Some(Outcome { notices: Vec::from_iter(printing_notice(setting)), ..outcome }),
        Err(Irreproducible) if summary.did_any => None,
        Err(Irreproducible) => {
            let reason =
                "a failure was found, but the steps to it cannot be repeated: they depend on more than the state";
            Some(undecided(problem, engine, reason, None))
        }
    }
}

fn printing_notice(setting: &Setting) -> Option<String> {
    let prints = |node: &Node| matches!(node.expr, Expr::Builtin(Builtin::Print | Builtin::PrintT, _));
    let (program, behavior) = (&setting.problem.program, setting.behavior);
    let checked = setting.problem.invariants.iter().map(|invariant| invariant.expr);
    let mut reachable = checked.chain([behavior.next]).flat_map(|root| program.reachable(root));
    (setting.source == Source::Circuit && reachable.any(|expr| prints(&program[expr])))
        .then(|| "the circuit does not print: use `--engine explicit` to see what Print and PrintT show".to_owned())
}

fn undecided(problem: &Problem, engine: Engine, reason: &str, span: Option<Span>) -> Outcome {
    let why = Undecided { reason: reason.to_owned(), span, clean_depth: None };
    let questions = safety_questions(problem).into_iter().chain((0..problem.liveness.len()).map(Question::Liveness));
    let finding = |question| Finding { question, engine, answer: Answer::Unknown(why.clone()) };
    Outcome { findings: questions.map(finding).collect(), ..Outcome::default() }
}
