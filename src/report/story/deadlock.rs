//! Why nothing can move: the guard that blocks each process, and who waits for whom.
//!
//! A process waits for another if undoing one of that other's writes would let it move.

use super::{Block, Frame, Narrator, TERMINATING};
use crate::eval::Choices;
use crate::model::ExprId;
use crate::report::values::{self, Change, Edit};
use crate::report::words::list;
use crate::value::{State, Value};
use indexmap::IndexMap;
use itertools::Itertools;
use std::ops::ControlFlow;

/// The most writes to undo, and the most successors to look at in one state.
const MAX_TRIALS: usize = 200;

struct Wait {
    holder: String,
    /// What the holder did.
    deed: String,
}

impl Narrator<'_> {
    pub(super) fn deadlock(&self, states: &[State], frames: &[Frame]) -> Vec<Block> {
        let (Some(behavior), Some(last), Some(frame)) = (&self.problem.behavior, states.last(), frames.last()) else {
            return Vec::new();
        };
        let finished = frame.positions.iter().filter(|role| role.span.is_none()).map(|role| role.title.clone());
        let blocked = self.blocked(behavior.next, last, &states[0]).into_iter().chain(finished).collect();
        let waits = if frame.positions.is_empty() && !self.has_processes(frames) {
            IndexMap::new()
        } else {
            self.waits(states, frames)
        };
        let lines = |names: &[&String]| {
            let line =
                |name: &&String| format!("{name} waits for {}, which {}", waits[*name].holder, waits[*name].deed);
            names.iter().map(line).collect()
        };
        let diagnosis = match cycle(&waits) {
            Some(names) => Block::List("This is a circular wait:".into(), lines(&names)),
            None if frame.positions.iter().any(|role| role.span.is_some()) => Block::List(
                format!(
                    "There is no circular wait, but not every process has finished{}",
                    if waits.is_empty() { "." } else { ":" }
                ),
                lines(&waits.keys().collect_vec()),
            ),
            None => Block::sentence(
                "There is no circular wait. If this is normal termination, add `CHECK_DEADLOCK FALSE` to the .cfg file \
                 or pass --no-deadlock.",
            ),
        };
        let state = Block::State(format!("No step is possible in state {}:", states.len()), states.len() - 1);
        vec![state, Block::List("What blocks each:".into(), blocked), diagnosis]
    }

    /// Whether the steps of a plain TLA+ spec are taken by several parties.
    fn has_processes(&self, frames: &[Frame]) -> bool {
        frames.iter().filter_map(|frame| frame.role.as_ref()).any(|role| role.lane != role.title)
    }

    /// A line for each part of `action` that is disabled. Of a PlusCal process, only the label that it is at counts.
    pub(super) fn blocked(&self, action: ExprId, state: &State, first: &State) -> Vec<String> {
        let positions = self.positions(state, first);
        let mut blocked = self.explainer.blocked(action, state);
        blocked.retain(|(action, _)| {
            let role = self.role(action, first);
            let is_elsewhere = positions.iter().any(|at| at.lane == role.lane && at.title != role.title);
            !is_elsewhere && (positions.is_empty() || action.def.is_some() && action.name != TERMINATING)
        });
        self.shortfalls(&blocked, first)
    }

    /// Some of the different states to which a step leads.
    pub(super) fn moves(&self, state: &[Value]) -> Vec<State> {
        let mut found: Vec<State> = Vec::new();
        let mut visit = |next: &[Value]| {
            found.extend((next != state).then(|| next.into()));
            if found.len() < MAX_TRIALS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if let Some(behavior) = &self.problem.behavior {
            // What was found before an error is still worth showing.
            let _ = self.evaluator.successors(behavior.next, state, Choices::All, &mut visit);
        }
        found
    }

    fn waits(&self, states: &[State], frames: &[Frame]) -> IndexMap<String, Wait> {
        let (first, last) = (&states[0], &states[states.len() - 1]);
        let variables = self.problem.program.state_variables();
        let writes = (1..states.len()).rev().cartesian_product(0..variables.len()).flat_map(|(step, variable)| {
            let changes = values::changes(&states[step - 1][variable], &states[step][variable]);
            changes.into_iter().map(move |change| (step, variable, change))
        });
        let mut waits = IndexMap::new();
        for (step, variable, change) in writes.take(MAX_TRIALS) {
            let (Some(writer), Some(old)) = (&frames[step].role, undo(&last[variable], &change.path, &change)) else {
                continue;
            };
            let mut trial = last.clone();
            trial[variable] = old;
            let movers = self.moves(&trial).into_iter().map(|next| self.step(&trial, &next, first).lane);
            for waiter in movers.filter(|lane| *lane != writer.lane) {
                let deed = format!("changed {} in state {}", change.place(&variables[variable].text), step + 1);
                waits.entry(waiter).or_insert(Wait { holder: writer.lane.clone(), deed });
            }
        }
        waits.sort_keys();
        waits
    }

    /// The steps that are possible in a state, by name.
    pub(super) fn possible_steps(&self, state: &State, first: &State) -> Option<String> {
        let names = self.moves(state).into_iter().map(|next| self.step(state, &next, first).title).unique();
        Some(list(names, 4)).filter(|names| !names.is_empty())
    }
}

/// `value` as it was before `change`, unless something has overwritten that since.
fn undo(value: &Value, path: &[Value], change: &Change) -> Option<Value> {
    let Some((key, rest)) = path.split_first() else {
        return match &change.edit {
            Edit::Replaced(old, new) if new == value => Some(old.clone()),
            Edit::Added(element) => Some(value.as_set()?.without(element).into()),
            Edit::Removed(element) => Some(value.as_set()?.with(element).into()),
            _ => None,
        };
    };
    let func = value.as_func()?;
    let restored = (key.clone(), undo(func.get(key)?, rest, change)?);
    Some(Value::function([restored].into_iter().chain(func.iter().map(|(key, part)| (key.clone(), part.clone())))))
}

fn cycle(waits: &IndexMap<String, Wait>) -> Option<Vec<&String>> {
    waits.keys().find_map(|start| {
        let chain = std::iter::successors(Some(start), |name| waits.get(*name).map(|wait| &wait.holder));
        let chain: Vec<_> = chain.take(waits.len() + 1).collect();
        let length = 1 + chain[1..].iter().position(|name| *name == start)?;
        Some(chain[..length].to_vec())
    })
}
