//! Questions that only an exact engine answers rightly.

use super::generator::{self, Spec};
use super::tape::Tape;
use indexmap::IndexMap;
use itertools::Itertools;
use std::ops::ControlFlow;
use tla_smt::eval::{Choices, Evaluator};
use tla_smt::model::Input;
use tla_smt::problem::Problem;
use tla_smt::value::Value;

/// Specs with more states keep their random questions.
const MAX_LISTED_STATES: usize = 60;

/// A random spec. Random properties mostly fail at once or never, so half of the specs get an invariant that
/// only an exact engine decides: one that excludes the deepest state, or one that lists the reachable states.
pub fn sharpened(tape: &mut Tape) -> Spec {
    let question = tape.below(5);
    let mut spec = generator::spec(tape, question == 4);
    spec.keep_going = question < 3 && tape.one_in(3);
    if let Some(states) = matches!(question, 2 | 3).then(|| reachable(&spec)).flatten() {
        spec.body += &match states.last() {
            Some(deepest) if question == 2 => format!("Exact == vars # {deepest}\n"),
            _ => format!("Exact == vars \\in {{{}}}\n", states.iter().join(", ")),
        };
        if !spec.keep_going {
            (spec.questions, spec.liveness) = ("CHECK_DEADLOCK FALSE\n".into(), String::new());
        }
        spec.questions += "INVARIANT Exact\n";
        // The invariant tells processes apart.
        spec.config = spec.config.replace("SYMMETRY Swaps\n", "");
    }
    spec
}

/// In breadth-first order, and without regard to constraints.
fn reachable(spec: &Spec) -> Option<Vec<Value>> {
    let problem = Problem::load(&Input::text(&spec.module(), &spec.config)).ok()?;
    let (behavior, evaluator) = (problem.behavior.as_ref()?, Evaluator::new(&problem.program));
    let mut states = IndexMap::<Value, Vec<Value>>::new();
    let mut current: Option<Vec<Value>> = None;
    for expanded in 0..MAX_LISTED_STATES {
        let mut add = |state: &[Value]| {
            states.insert(Value::tuple(state.to_vec()), state.to_vec());
            ControlFlow::Continue(())
        };
        match &current {
            None => evaluator.initial_states(behavior.init, Choices::All, &mut add).ok()?,
            Some(current) => evaluator.successors(behavior.next, current, Choices::All, &mut add).ok()?,
        }
        match states.get_index(expanded) {
            Some((_, state)) => current = Some(state.clone()),
            None => return Some(states.into_keys().collect()),
        }
    }
    None
}
