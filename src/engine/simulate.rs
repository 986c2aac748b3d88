//! Random behaviours. Each has its own seed, so the result does not depend on the number of workers.

use super::checks::{Checker, Fault, safety_questions};
use super::{Control, on_threads, worker_count};
use crate::eval::Choices;
use crate::outcome::{Answer, Ending, Engine, Extent, Finding, Outcome, Question, Trace, Undecided};
use crate::problem::{Behavior, Problem};
use crate::value::{State, Value, mix};
use fastrand::Rng;
use parking_lot::Mutex;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

/// A choice among more values than this is made among this many random ones.
const WIDTH: usize = 64;

#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    pub behaviors: u64,
    /// The most steps in one behaviour.
    pub depth: usize,
    /// Zero means all cores.
    pub workers: usize,
}

type Failure = (Fault, Vec<State>);

/// Checks the safety questions on random behaviours, and reports the failure of the first one that has any. With
/// `keep_going`, it walks them again for the other questions.
pub fn simulate(problem: &Problem, options: &Options, keep_going: bool, control: &Control) -> Outcome {
    let Some(behavior) = &problem.behavior else { return Outcome::default() };
    let finding = |question, answer| Finding { question, engine: Engine::Simulation, answer };
    let because = |reason: &str| Undecided { reason: reason.to_owned(), ..Undecided::default() };
    let (mut outcome, mut answered) = (Outcome::default(), Vec::new());
    let answer = loop {
        let (failure, behaviors) = walk_all(problem, behavior, options, &answered, control);
        let Some((fault, states)) = failure else {
            if behaviors == 0 {
                break Answer::Unknown(because(control.stop_reason().unwrap_or("no initial state was found")));
            }
            let cut_short = control.stop_reason().filter(|_| behaviors < options.behaviors);
            outcome.notices.extend(cut_short.map(|reason| format!("not all behaviours were tried: {reason}")));
            break Answer::Holds(Extent::Sampled(behaviors));
        };
        if !fault.is_undecided() {
            answered.push(fault.question());
            outcome.findings.push(finding(fault.question(), fault.answer(Trace { states, ending: Ending::Finite })));
            if !keep_going {
                return outcome;
            }
        }
        if let Some(obstacle) = fault.obstacle() {
            break Answer::Unknown(obstacle);
        }
    };
    let open = safety_questions(problem).into_iter().filter(|question| !answered.contains(question));
    outcome.findings.extend(open.map(|question| finding(question, answer.clone())));
    let liveness =
        Answer::Unknown(because("random behaviours are finite, so they cannot decide liveness; use `check`"));
    outcome
        .findings
        .extend((0..problem.liveness.len()).map(|index| finding(Question::Liveness(index), liveness.clone())));
    outcome
}

/// The first failure, and the number of behaviours that had none.
fn walk_all(
    problem: &Problem,
    behavior: &Behavior,
    options: &Options,
    answered: &[Question],
    control: &Control,
) -> (Option<Failure>, u64) {
    let (started, finished) = (AtomicU64::new(0), AtomicU64::new(0));
    let limit = AtomicU64::new(options.behaviors);
    let failures = Mutex::new(Vec::new());
    on_threads(worker_count(options.workers), &|_| {
        let evaluator = control.evaluator(&problem.program);
        let walker =
            Walker { checker: Checker { problem, evaluator }, behavior, depth: options.depth, answered, control };
        while let number = started.fetch_add(1, Ordering::Relaxed)
            && number < limit.load(Ordering::Relaxed)
            && !control.is_stopped()
        {
            match walker.walk(&mut Rng::with_seed(mix(mix(options.seed) ^ number))) {
                Ok(length) => _ = finished.fetch_add(u64::from(length > 0), Ordering::Relaxed),
                Err((fault, _)) if fault.is_undecided() && control.is_stopped() => {}
                Err(failure) => {
                    limit.fetch_min(number, Ordering::Relaxed);
                    failures.lock().push((number, failure));
                }
            }
        }
    });
    let first = failures.into_inner().into_iter().min_by_key(|(number, _)| *number);
    (first.map(|(_, failure)| failure), finished.into_inner())
}

struct Walker<'a> {
    checker: Checker<'a>,
    behavior: &'a Behavior,
    depth: usize,
    /// The questions that have failed already.
    answered: &'a [Question],
    control: &'a Control,
}

impl Walker<'_> {
    /// The number of states in the behaviour.
    fn walk(&self, rng: &mut Rng) -> Result<usize, Failure> {
        let evaluator = &self.checker.evaluator;
        evaluator.set_level(1);
        let mut states = Vec::new();
        let mut choices = match evaluator.random_initial_state(self.behavior.init, rng.u64(..)) {
            Ok(state) => Vec::from_iter(state),
            Err(error) => return Err((Fault::Error(error), states)),
        };
        while let Some(next) = self.pick(&states, choices, rng)? {
            states.push(next);
            if states.len() > self.depth || self.control.is_stopped() {
                break;
            }
            choices = self.successors(&states, rng)?;
        }
        self.control.progress.distinct_states.fetch_add(states.len() as u64, Ordering::Relaxed);
        Ok(states.len())
    }

    /// A random one of the choices that the constraints allow. Those tried before it are checked too.
    fn pick(&self, states: &[State], mut choices: Vec<State>, rng: &mut Rng) -> Result<Option<State>, Failure> {
        let Walker { checker, .. } = self;
        rng.shuffle(&mut choices);
        for next in choices {
            let mut faults = Vec::new();
            let is_allowed = states.last().is_none_or(|state| {
                checker.evaluator.set_level(states.len());
                checker.check_step(state, &next, &mut faults);
                checker.allows_step(state, &next, &mut faults)
            });
            checker.evaluator.set_level(states.len() + 1);
            checker.check_state(&next, states.is_empty(), &mut faults);
            let is_allowed = is_allowed && checker.allows_state(&next, &mut faults);
            faults.retain(|fault| !self.answered.contains(&fault.question()));
            if let Some(fault) = faults.into_iter().min_by_key(Fault::question) {
                return Err((fault, [states, &[next]].concat()));
            }
            if is_allowed {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    /// The successors of the last state that differ from it. Stuttering would only use up the depth.
    fn successors(&self, states: &[State], rng: &mut Rng) -> Result<Vec<State>, Failure> {
        let state = &states[states.len() - 1];
        let (mut found, mut is_stuck) = (Vec::new(), true);
        let mut list = |choices| {
            let result =
                self.checker.evaluator.successors(self.behavior.next, state, choices, &mut |next: &[Value]| {
                    is_stuck = false;
                    found.extend((*next != **state).then(|| State::from(next)));
                    ControlFlow::Continue(())
                });
            result.map(|()| is_stuck)
        };
        let mut result = list(Choices::Sample { width: WIDTH, seed: rng.u64(..) });
        let check_deadlock = self.checker.problem.check_deadlock && !self.answered.contains(&Question::Deadlock);
        if matches!(result, Ok(true)) && check_deadlock {
            // Only a full listing shows a deadlock. Where there can be none, the behaviour just ends.
            result = list(Choices::All).or(Ok(false));
        }
        match result {
            Ok(true) if check_deadlock => Err((Fault::Violation(Question::Deadlock), states.to_vec())),
            Ok(_) => Ok(found),
            Err(error) => Err((Fault::Error(error), states.to_vec())),
        }
    }
}
