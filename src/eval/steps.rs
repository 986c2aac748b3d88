//! The questions that engines put to the enumerator.

use super::code::{Code, Op};
use super::draft::Draft;
use super::enumerate::{Goal, Run};
use super::env::{Env, Site, States, View};
use super::error::EvalResult;
use super::interpret::Flow;
use super::{Action, Choices, Evaluator, Visit};
use crate::model::{DefId, Expr, ExprId, Program};
use crate::value::{State, Value};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::ops::ControlFlow;

/// The widths with which `random_initial_state` samples, one attempt after the other.
const SAMPLING_WIDTHS: [usize; 12] = [1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 4, 8];

/// A successor, with the action that leads to it: the last operator called on the way down through
/// `\/` and `\E`.
pub struct Step<'a> {
    pub state: &'a [Value],
    evaluator: &'a Evaluator<'a>,
    action: Site<'a>,
}

impl Step<'_> {
    /// The call of the action, or the whole formula if it calls none.
    pub fn expr(&self) -> ExprId {
        self.action.code.id
    }

    pub fn def(&self) -> Option<DefId> {
        if let Op::Call(def, _) = self.action.code.op { Some(def) } else { None }
    }

    /// The action with its arguments.
    pub fn action(&self) -> Action {
        self.evaluator.action(self.action)
    }
}

/// The definitions that a [`Step`] of `next` can name, in the order written.
pub fn actions(program: &Program, next: ExprId) -> Vec<DefId> {
    let (mut found, mut seen, mut open) = (IndexSet::new(), FxHashSet::default(), vec![(next, None)]);
    while let Some((expr, named)) = open.pop() {
        match &program[expr].expr {
            _ if !seen.insert((expr, named)) => {}
            Expr::Or(items) => open.extend(items.iter().rev().map(|&item| (item, named))),
            Expr::Exists(_, body) | Expr::Let { body, .. } => open.push((*body, named)),
            Expr::Call(def, _) if !program[*def].library => open.push((program[*def].body, Some(*def))),
            _ => found.extend(named),
        }
    }
    found.into_iter().collect()
}

impl Evaluator<'_> {
    /// Visits the states that satisfy `init`.
    pub fn initial_states(&self, init: ExprId, choices: Choices, visit: Visit) -> EvalResult<()> {
        let visit = RefCell::new(visit);
        self.search(init, None, &[], choices, &|_, state| visit.borrow_mut()(state)).map(drop)
    }

    /// Visits the states to which `action` leads from `current`.
    pub fn successors(&self, action: ExprId, current: &[Value], choices: Choices, visit: Visit) -> EvalResult<()> {
        let visit = RefCell::new(visit);
        self.search(action, Some(current), &[], choices, &|_, state| visit.borrow_mut()(state)).map(drop)
    }

    /// As [`Self::successors`], with the action of each.
    pub fn steps(
        &self,
        action: ExprId,
        current: &[Value],
        choices: Choices,
        visit: &mut dyn FnMut(&Step) -> ControlFlow<()>,
    ) -> EvalResult<()> {
        let visit = RefCell::new(visit);
        let found = |action: Site, state: &[Value]| visit.borrow_mut()(&Step { state, evaluator: self, action });
        self.search(action, Some(current), &[], choices, &found).map(drop)
    }

    /// One initial state, drawn without listing them all. `None` if a fair number of draws found none.
    pub fn random_initial_state(&self, init: ExprId, seed: u64) -> EvalResult<Option<State>> {
        let mut chance = fastrand::Rng::with_seed(seed);
        for width in SAMPLING_WIDTHS {
            let mut states = Vec::new();
            self.initial_states(init, Choices::Sample { width, seed: chance.u64(..) }, &mut |state| {
                states.push(State::from(state));
                super::interpret::stop_if(states.len() == 64)
            })?;
            if !states.is_empty() {
                return Ok(chance.choice(states));
            }
        }
        Ok(None)
    }

    /// Whether `state` satisfies `init`. A branch without a value does not count, and is no error.
    /// See [`Choices::Witnesses`].
    pub fn is_initial(&self, init: ExprId, state: &[Value], witnesses: &[Value]) -> EvalResult<bool> {
        self.replays(init, None, state, witnesses)
    }

    /// Whether `action` leads from `current` to `next`, in the manner of [`Self::is_initial`].
    pub fn is_successor(
        &self,
        action: ExprId,
        current: &[Value],
        next: &[Value],
        witnesses: &[Value],
    ) -> EvalResult<bool> {
        self.replays(action, Some(current), next, witnesses)
    }

    /// The first action in `action` that leads from `current` to `next`.
    pub fn action_between(
        &self,
        action: ExprId,
        current: &[Value],
        next: &[Value],
        witnesses: &[Value],
    ) -> EvalResult<Option<Action>> {
        let first = RefCell::new(None);
        let found = |action: Site, _: &[Value]| {
            first.replace(Some(self.action(action)));
            ControlFlow::Break(())
        };
        self.search(action, Some(current), next, Choices::Witnesses(witnesses), &found).map(|_| first.take())
    }

    fn replays(
        &self,
        formula: ExprId,
        current: Option<&[Value]>,
        target: &[Value],
        witnesses: &[Value],
    ) -> EvalResult<bool> {
        Ok(self
            .search(formula, current, target, Choices::Witnesses(witnesses), &|_, _| ControlFlow::Break(()))?
            .is_break())
    }

    /// Enumerates Init, or an action from `current`. The variables of `given` are assigned beforehand.
    pub(super) fn search(
        &self,
        formula: ExprId,
        current: Option<&[Value]>,
        given: &[Value],
        choices: Choices,
        found: &dyn Fn(Site, &[Value]) -> ControlFlow<()>,
    ) -> Flow {
        self.with_search(formula, current, given, |formula, draft, goal| {
            let found = |action: Site| Ok(found(action, &draft.values()[..self.program.state_width]));
            self.enumerate(formula, &Run::new(draft, self.program.state_width, goal, choices, &found))
        })
    }

    pub(super) fn with_search(
        &self,
        formula: ExprId,
        current: Option<&[Value]>,
        given: &[Value],
        work: impl Fn(Site, &Draft, Goal) -> Flow,
    ) -> Flow {
        self.run(formula, current.unwrap_or_default(), |code: &Code| {
            self.with_draft(&[], |draft| {
                for (variable, value) in given.iter().enumerate() {
                    draft.assign_copy(variable, value);
                }
                let (goal, states) = match current {
                    Some(current) => {
                        (Goal::Successors, States { current: View::whole(current), next: View::of(draft) })
                    }
                    None => (Goal::Initial, States { current: View::of(draft), next: View::default() }),
                };
                work(Site { code, env: &Env::of_values(&[]), states: &states }, draft, goal)
            })
        })
    }
}
