//! What is asked of each state and each step, put to the evaluator. The search and the simulator share it.

use crate::eval::{EvalError, EvalResult, Evaluator};
use crate::outcome::{Answer, Question, Trace, Undecided};
use crate::problem::Problem;
use crate::value::Value;

#[derive(Clone, Debug)]
pub enum Fault {
    Violation(Question),
    Error(EvalError),
}

impl Fault {
    pub fn question(&self) -> Question {
        match self {
            Fault::Violation(question) => *question,
            Fault::Error(_) => Question::Evaluation,
        }
    }

    /// Whether the evaluator gave up, which says nothing about the spec.
    pub fn is_undecided(&self) -> bool {
        matches!(self, Fault::Error(error) if error.is_undecided())
    }

    /// Why the other questions stay open after it, if they do.
    pub fn obstacle(&self) -> Option<Undecided> {
        let Fault::Error(error) = self else { return None };
        let reason = match error.is_undecided() {
            true => error.message.clone(),
            false => "some behaviours end in an error, so they were not followed further".to_owned(),
        };
        Some(Undecided { reason, span: error.span, clean_depth: None })
    }

    pub fn answer(&self, trace: Trace) -> Answer {
        match self {
            Fault::Violation(_) => Answer::Violated(trace),
            Fault::Error(error) => Answer::Error(trace, error.clone()),
        }
    }
}

/// The questions that a finite trace can answer with no, in order.
pub fn safety_questions(problem: &Problem) -> Vec<Question> {
    ((0..problem.invariants.len()).map(Question::Invariant))
        .chain((0..problem.initial_properties.len()).map(Question::InitialProperty))
        .chain((0..problem.action_properties.len()).map(Question::ActionProperty))
        .chain([Question::Evaluation])
        .chain(problem.check_deadlock.then_some(Question::Deadlock))
        .collect()
}

/// Each method adds what it finds to `faults`.
pub struct Checker<'p> {
    pub problem: &'p Problem,
    pub evaluator: Evaluator<'p>,
}

impl Checker<'_> {
    pub fn check_state(&self, state: &[Value], is_initial: bool, faults: &mut Vec<Fault>) {
        (0..self.problem.invariants.len()).for_each(|index| self.ask(Question::Invariant(index), state, &[], faults));
        if is_initial {
            (0..self.problem.initial_properties.len())
                .for_each(|index| self.ask(Question::InitialProperty(index), state, &[], faults));
        }
    }

    pub fn check_step(&self, state: &[Value], next: &[Value], faults: &mut Vec<Fault>) {
        (0..self.problem.action_properties.len())
            .for_each(|index| self.ask(Question::ActionProperty(index), state, next, faults));
    }

    pub fn allows_state(&self, state: &[Value], faults: &mut Vec<Fault>) -> bool {
        self.problem.constraints.iter().all(|each| truth(self.evaluator.holds(each.expr, state, &[]), faults))
    }

    pub fn allows_step(&self, state: &[Value], next: &[Value], faults: &mut Vec<Fault>) -> bool {
        self.problem.action_constraints.iter().all(|each| truth(self.evaluator.holds(each.expr, state, next), faults))
    }

    /// Checks one invariant, initial property or action property.
    pub fn ask(&self, question: Question, state: &[Value], next: &[Value], faults: &mut Vec<Fault>) {
        let formula = match question {
            Question::Invariant(index) => &self.problem.invariants[index],
            Question::InitialProperty(index) => &self.problem.initial_properties[index],
            Question::ActionProperty(index) => &self.problem.action_properties[index],
            _ => return,
        };
        match self.evaluator.holds(formula.expr, state, next) {
            Ok(true) => {}
            Ok(false) => faults.push(Fault::Violation(question)),
            Err(error) => faults.push(Fault::Error(error)),
        }
    }
}

/// An error is a fault, and counts as false.
pub fn truth(result: EvalResult<bool>, faults: &mut Vec<Fault>) -> bool {
    result.unwrap_or_else(|error| {
        faults.push(Fault::Error(error));
        false
    })
}
