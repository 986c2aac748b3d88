//! Reachable states to learn shapes from: a short breadth-first search, then random walks.

use super::Shapes;
use crate::encode::{Stop, fingerprint};
use crate::eval::{Choices, Evaluator};
use crate::problem::{Behavior, Formula, Problem};
use crate::value::{State, Value};
use rustc_hash::FxHashSet;
use std::ops::ControlFlow;

/// How many elements of a wide choice are tried, and how many successors of one state are kept.
const WIDTH: usize = 16;
const FAN_OUT: usize = 256;
const RANDOM_INITIAL_STATES: u64 = 16;
const LONGEST_WALK: usize = 200;
const ROOM_TO_GROW: usize = 200;

struct Sampler<'a> {
    problem: &'a Problem,
    behavior: &'a Behavior,
    evaluator: Evaluator<'a>,
    shapes: &'a mut Shapes,
    random: fastrand::Rng,
    seen: FxHashSet<u64>,
    /// A value that doubles at each step would soon fill the memory.
    size_limit: usize,
    /// Each with the number of steps that led to it.
    states: Vec<(State, usize)>,
    /// The states that brought a shape something new, by index.
    novel: Vec<usize>,
}

/// Observes states within `max_steps` of `from`, or of the initial states if it is empty, expanding about
/// `effort` of them. Returns those that the constraints allow. Errors are left for the engines to find.
pub fn sample(
    problem: &Problem,
    shapes: &mut Shapes,
    from: &[State],
    effort: usize,
    max_steps: usize,
    stop: Stop,
) -> Vec<State> {
    let Some(behavior) = &problem.behavior else { return Vec::new() };
    let mut sampler = Sampler {
        problem,
        behavior,
        evaluator: Evaluator::new(&problem.program).stop_when(stop),
        shapes,
        random: fastrand::Rng::with_seed(fingerprint(from.first().map_or(&[], |state| state))),
        seen: FxHashSet::default(),
        size_limit: 0,
        states: Vec::new(),
        novel: Vec::new(),
    };
    let starts = if from.is_empty() { sampler.initial_states() } else { from.to_vec() };
    sampler.size_limit = ROOM_TO_GROW + 4 * starts.iter().map(|state| size(state)).max().unwrap_or(0);
    starts.into_iter().for_each(|state| _ = sampler.add(state, None));
    let starts = sampler.states.len();

    let mut expanded = 0;
    while expanded < sampler.states.len().min(effort.div_ceil(4)) && sampler.states[expanded].1 < max_steps && !stop() {
        sampler.expand(expanded);
        expanded += 1;
    }
    let mut left = if expanded < sampler.states.len() { effort.saturating_sub(expanded) } else { 0 };
    while left > 0 && !stop() {
        // What is new tends to lie just beyond what was new last.
        let pool = sampler.novel.len();
        let mut at = match sampler.random.u8(..3) {
            0 => Some(sampler.random.usize(..starts)),
            _ if pool == 0 => Some(sampler.random.usize(..sampler.states.len())),
            _ => Some(sampler.novel[sampler.random.usize(pool / 2..pool)]),
        };
        left -= 1;
        for _ in 0..LONGEST_WALK.min(left).min(effort.div_ceil(8)) {
            let Some(index) = at.filter(|&index| sampler.states[index].1 < max_steps && !stop()) else { break };
            let new = sampler.expand(index);
            at = sampler.random.choice(new);
            left -= 1;
        }
    }
    sampler.states.into_iter().map(|(state, _)| state).collect()
}

/// About the number of places in some values.
fn size(values: &[Value]) -> usize {
    let parts = |value: &Value| match value {
        Value::Func(function) => size(function.values()),
        Value::Set(set) => set.len(),
        Value::Big(n) => n.bits() as usize,
        _ => 0,
    };
    values.len() + values.iter().map(parts).sum::<usize>()
}

fn collect_into(states: &mut Vec<State>) -> impl FnMut(&[Value]) -> ControlFlow<()> {
    |state| {
        states.push(state.into());
        if states.len() < FAN_OUT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl Sampler<'_> {
    fn choices(&mut self) -> Choices<'static> {
        Choices::Sample { width: WIDTH, seed: self.random.u64(..) }
    }

    fn initial_states(&mut self) -> Vec<State> {
        let (mut states, choices) = (Vec::new(), self.choices());
        _ = self.evaluator.initial_states(self.behavior.init, choices, &mut collect_into(&mut states));
        if states.len() != 1 {
            let draw = |seed| self.evaluator.random_initial_state(self.behavior.init, seed).ok().flatten();
            states.splice(..0, (0..RANDOM_INITIAL_STATES).map_while(draw));
        }
        states
    }

    /// Returns the indices of the successors that are new.
    fn expand(&mut self, parent: usize) -> Vec<usize> {
        let (mut successors, choices) = (Vec::new(), self.choices());
        _ = self.evaluator.successors(
            self.behavior.next,
            &self.states[parent].0,
            choices,
            &mut collect_into(&mut successors),
        );
        successors.into_iter().filter_map(|state| self.add(state, Some(parent))).collect()
    }

    fn add(&mut self, state: State, parent: Option<usize>) -> Option<usize> {
        let parent = parent.map(|parent| &self.states[parent]);
        let all_hold = |formulas: &[Formula], current: &[Value], next: &[Value]| {
            formulas.iter().all(|formula| self.evaluator.holds(formula.expr, current, next).unwrap_or(false))
        };
        let view = self.problem.view.and_then(|view| self.evaluator.value(view, &[], &state, &[]).ok());
        let key = view.map_or_else(|| fingerprint(&state), |view| fingerprint(&[view]));
        if self.seen.contains(&key) || (parent.is_some() && size(&state) > self.size_limit) {
            return None;
        }
        let grew = match parent {
            Some((parent, _)) => self.shapes.observe_step(parent, &state),
            None => self.shapes.observe(&state),
        };
        if !parent.is_none_or(|(parent, _)| all_hold(&self.problem.action_constraints, parent, &state)) {
            return None;
        }
        self.seen.insert(key);
        all_hold(&self.problem.constraints, &state, &[]).then_some(())?;
        self.novel.extend(grew.then_some(self.states.len()));
        self.states.push((state, parent.map_or(0, |(_, steps)| steps + 1)));
        Some(self.states.len() - 1)
    }
}
