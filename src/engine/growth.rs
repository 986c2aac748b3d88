//! Guesses why a state space does not end: on a long random walk, some variable keeps setting records.

use super::Control;
use crate::eval::Choices;
use crate::outcome::{Answer, Outcome};
use crate::problem::{Formula, Problem};
use crate::value::{State, Value};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

const STEPS: usize = 2_000;
const TIME: Duration = Duration::from_millis(100);
/// A variable of a finite model soon stops setting records, even if its range is wide.
const LATE_RECORDS: usize = 5;

fn size(value: &Value) -> u64 {
    let sum = |parts: &[Value]| parts.iter().map(size).fold(parts.len() as u64, u64::saturating_add);
    match value {
        Value::Int(int) => int.unsigned_abs(),
        Value::Big(_) => u64::MAX,
        Value::Str(text) => text.text().len() as u64,
        Value::Set(set) => sum(set),
        Value::Func(func) => sum(func.values()),
        _ => 0,
    }
}

/// The variable with the most records in the second half of the walk.
pub fn growing_variable(problem: &Problem, control: &Control) -> Option<usize> {
    let (behavior, evaluator, started) =
        (problem.behavior.as_ref()?, control.evaluator(&problem.program), Instant::now());
    let all_hold = |formulas: &[Formula], current: &[Value], next: &[Value]| {
        formulas.iter().all(|formula| evaluator.holds(formula.expr, current, next).unwrap_or(false))
    };
    let mut state = evaluator.random_initial_state(behavior.init, 0).ok()??;
    let mut random = fastrand::Rng::with_seed(0);
    let mut records: Vec<Vec<(usize, u64)>> = state.iter().map(|value| vec![(0, size(value))]).collect();
    let mut steps = 0;
    while steps < STEPS && started.elapsed() < TIME {
        let mut successors: Vec<State> = Vec::new();
        let choices = Choices::Sample { width: 8, seed: random.u64(..) };
        let mut keep = |next: &[Value]| {
            if next != &*state
                && all_hold(&problem.constraints, next, &[])
                && all_hold(&problem.action_constraints, &state, next)
            {
                successors.push(next.into());
            }
            ControlFlow::Continue(())
        };
        evaluator.successors(behavior.next, &state, choices, &mut keep).ok()?;
        state = random.choice(successors)?;
        steps += 1;
        for (records, size) in records.iter_mut().zip(state.iter().map(size)) {
            if records.last().is_some_and(|record| size > record.1) {
                records.push((steps, size));
            }
        }
    }
    let late = records.iter().map(|records| records.iter().filter(|record| record.0 > steps / 2).count());
    late.enumerate()
        .rev()
        .filter(|&(_, count)| count >= LATE_RECORDS)
        .max_by_key(|&(_, count)| count)
        .map(|(variable, _)| variable)
}

/// Names the variable in the reason of every undecided question.
pub fn blame(problem: &Problem, variable: usize, outcome: &mut Outcome) {
    let name = &problem.program.variables[variable];
    for finding in &mut outcome.findings {
        if let Answer::Unknown(undecided) = &mut finding.answer {
            undecided.reason += &format!("; the variable {} keeps growing, and a CONSTRAINT could bound it", name.text);
            undecided.span.get_or_insert(name.span);
        }
    }
}
