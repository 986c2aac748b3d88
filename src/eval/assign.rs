//! The conjuncts of an action that do not branch: assignments, UNCHANGED and tests.

use super::Evaluator;
use super::code::{Code, Op};
use super::draft::Draft;
use super::enumerate::{Goal, Run};
use super::env::{Env, Site, States, View};
use super::error::EvalResult;
use super::sets::{all, cannot_list};
use crate::value::Value;

/// What UNCHANGED makes of a variable whose next value is still open.
#[derive(Clone, Copy)]
pub(super) enum Unassigned<'a> {
    IsError,
    IsKept(&'a Draft<'a>),
    Changes(&'a Draft<'a>),
}

impl View<'_> {
    #[inline]
    fn is_open(&self, draft: &Draft, variable: usize) -> bool {
        self.draft.is_some_and(|own| std::ptr::addr_eq(own, draft)) && !draft.has(variable)
    }
}

impl Evaluator<'_> {
    /// Carries out a conjunct that does not branch, and tells whether it holds. `None` for any other.
    #[inline]
    pub(super) fn settles(&self, site: Site, run: &Run) -> EvalResult<Option<bool>> {
        let Site { code, env, states } = site;
        let open =
            |code: &Code| code.may_be_variable.then(|| self.open_variable(code, env, states, run.draft)).flatten();
        let assign = |variable, value| {
            run.draft.assign(variable, value);
            Ok(Some(true))
        };
        match &code.op {
            _ if code.is_guard && run.goal != Goal::Initial => {}
            // As in TLC, a name that was evaluated before is not gone through again.
            Op::Named(place) if env.slot(*place).at_hand(states).is_some() => {}
            Op::Eq(sides) => {
                let target = open(&sides[0]).map(|left| (left, &sides[1]));
                if let Some((variable, source)) = target.or_else(|| Some((open(&sides[1])?, &sides[0]))) {
                    return match self.settled(source, env, states)? {
                        lazy @ Value::Lazy(_) => Err(self.blame(cannot_list(&lazy), source)),
                        value => assign(variable, value),
                    };
                }
            }
            Op::Unchanged(inner) => return self.keeps(inner, env, states, Unassigned::IsKept(run.draft)).map(Some),
            Op::In(sides) | Op::SubsetEq(sides) if open(&sides[0]).is_some() => return Ok(None),
            Op::Not(inner) if let Some(variable) = open(inner) => return assign(variable, false.into()),
            Op::And(_) | Op::Or(..) | Op::Exists(_) | Op::Forall(_) | Op::Implies(_) | Op::If(_) | Op::Case(..) => {
                return Ok(None);
            }
            Op::MayStutter(_) | Op::MustChange(_) | Op::Compose(_) => return Ok(None),
            Op::Apply(_) if !code.is_guard => return Ok(None),
            _ if Self::can_enter(code, env, states) => return Ok(None),
            _ if let Some(variable) = open(code) => return assign(variable, true.into()),
            _ => {}
        }
        self.test(code, env, states).map(Some)
    }

    /// The variable that `code` stands for, if `draft` has no value for it yet.
    pub(super) fn open_variable(&self, code: &Code, env: &Env, states: &States, draft: &Draft) -> Option<usize> {
        match &code.op {
            Op::Next(variable) => states.next.is_open(draft, *variable).then_some(*variable),
            Op::Var(variable) => states.current.is_open(draft, *variable).then_some(*variable),
            _ if !code.may_be_variable => None,
            Op::Prime(inner) => self.open_variable(inner, env, &states.primed(), draft),
            _ if Self::can_enter(code, env, states) => self.open_variable_inside(code, env, states, draft),
            Op::Mapped(variable, _) => states.current.is_open(draft, variable.index()).then_some(variable.index()),
            _ => None,
        }
    }

    #[inline(never)]
    fn open_variable_inside(&self, code: &Code, env: &Env, states: &States, draft: &Draft) -> Option<usize> {
        self.enter(code, env, states, true, |code: &Code, env: &Env| Ok(self.open_variable(code, env, states, draft)))
            .ok()?
    }

    /// `UNCHANGED code`, which looks through tuples and definitions.
    pub(super) fn keeps(&self, code: &Code, env: &Env, states: &States, open: Unassigned) -> EvalResult<bool> {
        let primed = states.primed();
        let variable = match &code.op {
            Op::Var(variable) => Some(*variable),
            Op::Fields(_, items) => return all(items, |item| self.keeps(item, env, states, open)),
            _ if Self::can_enter(code, env, &primed)
                && !matches!(code.op, Op::Mapped(..) if !Self::can_enter(code, env, states)) =>
            {
                return self.keeps_inside(code, env, states, open);
            }
            Op::Mapped(variable, _) => Some(variable.index()),
            _ => None,
        };
        let before = self.eval(code, env, states)?;
        match (open, variable) {
            (Unassigned::IsKept(draft), Some(variable)) if states.next.is_open(draft, variable) => {
                draft.assign_copy(variable, &before);
                Ok(true)
            }
            (Unassigned::Changes(draft), Some(variable)) if states.next.is_open(draft, variable) => Ok(false),
            _ => {
                let after = self.eval(code, env, &primed)?;
                Ok(before.kind() == after.kind() && self.equal(&before, &after)?)
            }
        }
    }

    #[inline(never)]
    fn keeps_inside(&self, code: &Code, env: &Env, states: &States, open: Unassigned) -> EvalResult<bool> {
        self.enter(code, env, states, true, |code: &Code, env: &Env| self.keeps(code, env, states, open))
    }
}
