//! From the ledger to answers: cycles are looked for, and traces are rebuilt by running the evaluator again.

use super::Setting;
use super::harvest::Failure;
use super::identity::Identity;
use super::ledger::Ledger;
use super::planner::Planner;
use crate::encode::fingerprint;
use crate::engine::checks::safety_questions;
use crate::engine::liveness::{GaveUp, Graph};
use crate::engine::threads::STACK_BYTES;
use crate::eval::{Choices, Evaluator};
use crate::outcome::{Answer, Ending, Engine, Extent, Finding, Outcome, Question, Statistics, Trace, Undecided};
use crate::value::{State, Value};
use rayon::prelude::*;
use std::ops::ControlFlow;

/// The evaluator does not take the steps that the search recorded.
pub struct Irreproducible;

pub struct Conclusion<'a> {
    pub setting: &'a Setting<'a>,
    pub planner: &'a Planner<'a>,
    pub ledger: &'a Ledger,
    pub is_complete: bool,
    /// Whether the caller has asked to stop. Reaching the memory limit does not count.
    pub stop: &'a (dyn Fn() -> bool + Sync),
}

impl Conclusion<'_> {
    pub fn outcome(&self, engine: Engine) -> Result<Outcome, Irreproducible> {
        let Setting { problem, options, .. } = self.setting;
        let failure = self.ledger.first_failure().filter(|_| !options.keep_going);
        // How much of the next level was seen depends on timing.
        let mut statistics = self.statistics(failure.map_or(self.ledger.last_level, |failure| failure.length));
        let mut findings = Vec::new();
        for question in failure.map_or_else(|| safety_questions(problem), |failure| vec![failure.fault.question()]) {
            let failure = self.ledger.failures.get(&question);
            let answer = failure.map_or_else(|| Ok(self.unrefuted(question)), |failure| self.failed(failure))?;
            findings.push(Finding { question, engine, answer });
        }
        if let (None, Some(graph)) = (failure, &self.ledger.graph) {
            let answers;
            (answers, statistics.no_fair_behavior) = self.liveness(graph);
            for (property, answer) in answers.into_iter().enumerate() {
                let is_last = matches!(answer, Ok(Answer::Violated(_))) && !options.keep_going;
                findings.push(Finding { question: Question::Liveness(property), engine, answer: answer? });
                if is_last {
                    break;
                }
            }
        }
        Ok(Outcome { findings, statistics: Some(statistics), ..Outcome::default() })
    }

    fn statistics(&self, last_level: usize) -> Statistics {
        let (levels, count) = self.ledger.size_within(last_level);
        // The least of n fingerprints collides about n / 2 times as often as one.
        let images = self.setting.problem.symmetry.len() as f64 + 1.0;
        let pairs = f64::from(count) * f64::from(count.saturating_sub(1)) / 2.0;
        Statistics {
            distinct_states: count.into(),
            generated_states: self.ledger.generated,
            levels,
            collision_probability: (pairs * images * images / (2.0 * images - 1.0) / 2f64.powi(64)).min(1.0),
            fired: self.ledger.fired.iter().copied().collect(),
            no_fair_behavior: false,
        }
    }

    /// The answer to a question for which no counterexample was found.
    fn unrefuted(&self, question: Question) -> Answer {
        let ledger = self.ledger;
        let error = ledger.obstacle.as_ref().or(ledger.failures.get(&Question::Evaluation));
        let undecided = match error.and_then(|failure| failure.fault.obstacle()) {
            Some(undecided) => undecided,
            None if self.is_complete => return Answer::Holds(Extent::Exhaustive),
            None if let (Some(depth), false) =
                (self.setting.options.max_depth, matches!(question, Question::Liveness(_)))
                && !self.setting.control.is_stopped() =>
            {
                return Answer::Holds(Extent::ToDepth(depth));
            }
            None => {
                let reason = self.setting.control.stop_reason().unwrap_or("the search ended at another failure");
                Undecided { reason: reason.to_owned(), ..Undecided::default() }
            }
        };
        let clean_levels = ledger.finished_levels().min(error.map_or(usize::MAX, |failure| failure.length - 1));
        let clean_depth = clean_levels.checked_sub(1).filter(|_| !matches!(question, Question::Liveness(_)));
        Answer::Unknown(Undecided { clean_depth, ..undecided })
    }

    /// The answer for each property, and whether no behaviour is fair.
    fn liveness(&self, graph: &Graph) -> (Vec<Result<Answer, Irreproducible>>, bool) {
        let Setting { problem, goals, workers, .. } = self.setting;
        let each = |property| self.liveness_answer(property, graph);
        let is_vacuous = || self.is_complete && matches!(goals.has_fair_behavior(graph, self.stop), Ok(false));
        let properties = 0..problem.liveness.len();
        match rayon::ThreadPoolBuilder::new().num_threads(*workers).stack_size(STACK_BYTES).build() {
            Ok(pool) => pool.join(|| properties.into_par_iter().map(each).collect(), is_vacuous),
            Err(_) => (properties.map(each).collect(), is_vacuous()),
        }
    }

    fn liveness_answer(&self, property: usize, graph: &Graph) -> Result<Answer, Irreproducible> {
        let question = Question::Liveness(property);
        if self.ledger.obstacle.is_some() || self.ledger.failures.contains_key(&Question::Evaluation) {
            // An atom that has no value was recorded as false.
            return Ok(self.unrefuted(question));
        }
        Ok(match self.setting.goals.counterexample(property, graph, self.stop) {
            Ok(None) => self.unrefuted(question),
            Ok(Some((nodes, ending))) => {
                Answer::Violated(Trace { states: self.lasso(&nodes).ok_or(Irreproducible)?, ending })
            }
            Err(GaveUp) => {
                let reason =
                    self.setting.control.stop_reason().unwrap_or("the graph is too large to search for cycles");
                Answer::Unknown(Undecided { reason: reason.to_owned(), ..Undecided::default() })
            }
        })
    }

    fn failed(&self, failure: &Failure) -> Result<Answer, Irreproducible> {
        let evaluator = Evaluator::new(&self.setting.problem.program);
        let states = failure.state.map_or(Some(Vec::new()), |state| self.path_to(&evaluator, state));
        let mut states = states.ok_or(Irreproducible)?;
        states.extend(failure.beyond.iter().map(|(_, state)| state.clone()));
        Ok(failure.fault.answer(Trace { states, ending: Ending::Finite }))
    }

    fn path_to(&self, evaluator: &Evaluator, state: u32) -> Option<Vec<State>> {
        let prints = self.ledger.path_to(state);
        let sifted = self.planner.sifter().and_then(|sifter| sifter.find(prints[0]));
        let is_initial = |state: &State| evaluator.is_initial(self.setting.behavior.init, state, &[]).unwrap_or(false);
        let mut states = Vec::from_iter(sifted.filter(is_initial));
        for &print in &prints[states.len()..] {
            states.push(self.follow(evaluator, &states, &mut |next| fingerprint(next) == print)?);
        }
        Some(states)
    }

    fn lasso(&self, nodes: &[u32]) -> Option<Vec<State>> {
        let evaluator = Evaluator::new(&self.setting.problem.program);
        let mut identity = Identity::new(self.setting.problem);
        let mut states = self.path_to(&evaluator, *nodes.first()?)?;
        for &node in &nodes[1..] {
            let next = self.follow(&evaluator, &states, &mut |next| {
                let key = identity.key(&evaluator, next, fingerprint(next));
                key.is_ok_and(|key| self.ledger.seen.snapshot().find(key) == Some(node))
            });
            // With a VIEW, the step may be open only to the representative of the state that we came to.
            states.push(next.or_else(|| self.path_to(&evaluator, node)?.pop())?);
        }
        Some(states)
    }

    /// The first `wanted` state that can come after `states`.
    fn follow(
        &self,
        evaluator: &Evaluator,
        states: &[State],
        wanted: &mut dyn FnMut(&[Value]) -> bool,
    ) -> Option<State> {
        let mut found = None;
        let mut visit = |next: &[Value]| {
            found = wanted(next).then(|| next.into());
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        evaluator.set_level(states.len().max(1));
        let result = match states.last() {
            None => evaluator.initial_states(self.setting.behavior.init, Choices::All, &mut visit),
            Some(state) => evaluator.successors(self.setting.behavior.next, state, Choices::All, &mut visit),
        };
        result.ok().and(found)
    }
}
