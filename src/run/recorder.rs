//! Watching an explicit search, to keep its graph and to count the steps of each action.

use crate::engine::explicit::Observer;
use crate::eval::{Choices, Evaluator};
use crate::model::DefId;
use crate::problem::Problem;
use crate::value::State;
use itertools::Itertools;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::ControlFlow;

/// A drawing of more states is of no use, and Graphviz would take minutes.
pub const MAX_GRAPH_STATES: usize = 5_000;

/// What to record. Either keeps the search on the evaluator.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    pub graph: bool,
    pub coverage: bool,
}

#[derive(Default)]
pub struct Recording {
    /// Absent if it was not asked for, or has more than [`MAX_GRAPH_STATES`] states.
    pub graph: Option<Vec<Vertex>>,
    pub coverage: Option<FxHashMap<Option<DefId>, Tally>>,
}

pub struct Vertex {
    pub fingerprint: u64,
    pub state: State,
    pub initial: bool,
    pub successors: Vec<(u64, State)>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub steps: u64,
    pub enabled_in: u64,
}

pub struct Recorder<'p> {
    problem: &'p Problem,
    record: Record,
    recording: Mutex<Recording>,
    /// Evaluators compile what they meet, so they are worth keeping.
    idle: Mutex<Vec<Evaluator<'p>>>,
}

impl<'p> Recorder<'p> {
    pub fn new(problem: &'p Problem, record: Record) -> Self {
        let recording =
            Recording { graph: record.graph.then(Vec::new), coverage: record.coverage.then(FxHashMap::default) };
        Recorder { problem, record, recording: Mutex::new(recording), idle: Mutex::default() }
    }

    pub fn observer(&self) -> Option<&dyn Observer> {
        (self.record.graph || self.record.coverage).then_some(self)
    }

    pub fn finish(self) -> Recording {
        self.recording.into_inner()
    }

    /// For each action, the number of different `successors` to which it leads.
    fn count_steps(
        &self,
        state: &State,
        successors: &[(u64, State)],
    ) -> impl Iterator<Item = (Option<DefId>, usize)> + use<> {
        let evaluator = self.idle.lock().pop().unwrap_or_else(|| Evaluator::new(&self.problem.program));
        let allowed: FxHashSet<_> = successors.iter().map(|(_, next)| &next[..]).collect();
        let mut steps = FxHashSet::default();
        if let Some(behavior) = &self.problem.behavior {
            // The search reports any error itself.
            let _ = evaluator.steps(behavior.next, state, Choices::All, &mut |step| {
                steps.extend(allowed.get(step.state).map(|next| (step.def(), *next)));
                ControlFlow::Continue(())
            });
        }
        self.idle.lock().push(evaluator);
        steps.into_iter().counts_by(|(def, _)| def).into_iter()
    }
}

impl Observer for Recorder<'_> {
    fn expanded(&self, fingerprint: u64, state: &State, initial: bool, successors: &[(u64, State)]) {
        let counts = self.record.coverage.then(|| self.count_steps(state, successors));
        let Recording { graph, coverage } = &mut *self.recording.lock();
        if let Some((coverage, counts)) = coverage.as_mut().zip(counts) {
            for (def, steps) in counts {
                let tally = coverage.entry(def).or_default();
                *tally = Tally { steps: tally.steps + steps as u64, enabled_in: tally.enabled_in + 1 };
            }
        }
        graph.take_if(|vertices| vertices.len() == MAX_GRAPH_STATES);
        if let Some(vertices) = graph {
            vertices.push(Vertex { fingerprint, state: state.clone(), initial, successors: successors.to_vec() });
        }
    }
}
