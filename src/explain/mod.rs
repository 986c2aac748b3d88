//! What a report says about a counterexample, as plain data. The evaluator supplies every fact.

pub use crate::eval::{Action, Reason};

use crate::eval::Evaluator;
use crate::model::ExprId;
use crate::problem::Problem;
use crate::source::Span;
use crate::value::Value;
use std::time::{Duration, Instant};

/// A report is not worth a long wait: past this, its remaining explanations are cut short.
const PATIENCE: Duration = Duration::from_secs(10);
/// Where an action chooses from an infinite set, these integers are tried besides the values in the next state.
const GUESSED_INTEGERS: std::ops::RangeInclusive<i64> = -64..=256;

pub struct Explainer<'p> {
    problem: &'p Problem,
    evaluator: Evaluator<'p>,
}

/// Why a step violates `[A]_v`.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The variables of the subscript, abstract or not, with their values before and after.
    pub variables: Vec<(String, Value, Value)>,
    /// Why each action of `A` does not fit.
    pub actions: Vec<(Action, Reason)>,
}

impl<'p> Explainer<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let deadline = Instant::now() + PATIENCE;
        Explainer { problem, evaluator: Evaluator::new(&problem.program).stop_when(move || Instant::now() > deadline) }
    }

    pub fn why_false(&self, predicate: ExprId, current: &[Value], next: &[Value]) -> Option<Reason> {
        self.evaluator.why_false(predicate, current, next)
    }

    /// The first action of the spec that takes this step.
    pub fn step(&self, current: &[Value], next: &[Value]) -> Option<Action> {
        let mut witnesses: Vec<Value> = GUESSED_INTEGERS.map(Value::Int).collect();
        next.iter().for_each(|value| add_parts(value, &mut witnesses));
        self.evaluator.action_between(self.problem.behavior.as_ref()?.next, current, next, &witnesses).ok()?
    }

    /// The disabled instances of the actions in `action`, with the guard that blocks each.
    pub fn blocked(&self, action: ExprId, state: &[Value]) -> Vec<(Action, Reason)> {
        self.evaluator.blocked(action, state, &[])
    }

    pub fn mismatch(&self, step_property: ExprId, current: &[Value], next: &[Value]) -> Mismatch {
        let text = |span: Span| self.problem.sources.text(span).to_owned();
        let parts = self.evaluator.subscript(step_property, current, next).into_iter();
        Mismatch {
            variables: parts.map(|(name, before, after)| (name.unwrap_or_else(text), before, after)).collect(),
            actions: self.evaluator.blocked(step_property, current, next),
        }
    }
}

fn add_parts(value: &Value, parts: &mut Vec<Value>) {
    parts.push(value.clone());
    match value {
        Value::Set(set) => set.iter().for_each(|element| add_parts(element, parts)),
        Value::Func(func) => func.keys().iter().chain(func.values()).for_each(|part| add_parts(part, parts)),
        _ => {}
    }
}
