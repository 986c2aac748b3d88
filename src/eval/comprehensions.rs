//! Set expressions: building them, and testing membership without building them.

use super::Evaluator;
use super::code::{Binder, Binding, Code, Op};
use super::env::{Env, States, Thunk};
use super::error::{ErrorKind, EvalResult};
use super::interpret::{GO_ON, stop_if};
use super::limits::{Collected, check_length};
use super::sets::as_set;
use super::sizes::effort;
use crate::model::Builtin;
use crate::threshold::threshold;
use crate::value::Value;

/// A filter over a described set with more elements than this stays a description.
const MAX_EAGER_FILTER: f64 = threshold(65_536.0, 3.0);

impl Evaluator<'_> {
    /// A `SetOf` or a `Map`.
    #[inline(never)]
    pub(super) fn set_of(&self, code: &Code, env: &Env, states: &States) -> EvalResult<Value> {
        let mut members = Collected::default();
        self.members(code, true, env, states, &mut members)?;
        members.make_canonical()?;
        Ok(members.take_set().into())
    }

    #[inline(never)]
    pub(super) fn union_of(&self, code: &Code, env: &Env, states: &States) -> EvalResult<Value> {
        let mut members = Collected::default();
        self.members(code, false, env, states, &mut members)?;
        super::sets::union_of(&members.values)
    }

    fn members(
        &self,
        code: &Code,
        settle: bool,
        env: &Env,
        states: &States,
        members: &mut Collected,
    ) -> EvalResult<()> {
        match &code.op {
            Op::SetOf(items) => items.iter().try_for_each(|item| self.images(&[], item, settle, env, states, members)),
            Op::Map(binders, body) => self.images(binders, body, settle, env, states, members),
            _ => unreachable!("only these two list their members"),
        }
    }

    fn images(
        &self,
        binders: &[Binder],
        body: &Code,
        settle: bool,
        env: &Env,
        states: &States,
        members: &mut Collected,
    ) -> EvalResult<()> {
        let Some((binder, rest)) = binders.split_first() else {
            members.push(if settle { self.settled(body, env, states)? } else { self.owned(body, env, states)? })?;
            if members.is_due_for_sorting() {
                members.make_canonical()?;
            }
            return Ok(());
        };
        let domain = self.domain(&binder.domain, env, states)?;
        self.each_bound(binder, &domain, env, |_, env| self.images(rest, body, settle, env, states, members).and(GO_ON))
            .map(drop)
    }

    #[inline(never)]
    pub(super) fn filter(&self, code: &Code, binding: &Binding, env: &Env, states: &States) -> EvalResult<Value> {
        let domain = self.domain(&binding.binder.domain, env, states)?;
        if let Value::Lazy(_) = *domain
            && effort(&domain) > MAX_EAGER_FILTER
            && let Ok(closure) = self.closure(code, env, states)
        {
            return Ok(closure);
        }
        self.select(binding, &domain, env, states).or_else(|error| {
            // As in TLC, a filter over a described set need have a value only for the elements that are asked about.
            let is_described = self.eval(&binding.binder.domain, env, states)?.as_lazy().is_some();
            if error.kind == ErrorKind::Evaluation && is_described {
                self.closure(code, env, states).or(Err(error))
            } else {
                Err(error)
            }
        })
    }

    fn select(&self, binding: &Binding, domain: &Value, env: &Env, states: &States) -> EvalResult<Value> {
        let mut kept = Collected::default();
        let _ = self.each_bound(&binding.binder, domain, env, |element, env| {
            if self.test(&binding.body, env, states)? {
                kept.push(element.clone())?;
                check_length(kept.values.len(), "the set")?;
            }
            GO_ON
        })?;
        Ok(match domain {
            Value::Set(all) if all.len() == kept.values.len() => all.clone(),
            _ => kept.take_set(),
        }
        .into())
    }

    #[inline(never)]
    pub(super) fn membership(&self, sides: &[Code; 2], env: &Env, states: &States) -> EvalResult<bool> {
        let element = self.eval(&sides[0], env, states)?;
        self.is_member(&element, &sides[1], env, states)
    }

    #[inline(never)]
    pub(super) fn inclusion(&self, sides: &[Code; 2], env: &Env, states: &States) -> EvalResult<bool> {
        let (small, large) = (self.eval(&sides[0], env, states)?, self.eval(&sides[1], env, states)?);
        as_set(&small).map_err(|error| self.blame(error, &sides[0]))?;
        self.is_subset(&small, &large).map_err(|error| self.blame(error, &sides[1]))
    }

    pub(super) fn is_member(&self, element: &Value, set: &Code, env: &Env, states: &States) -> EvalResult<bool> {
        let within = |set| self.is_member(element, set, env, states);
        let is_open_filter = |thunk: &Thunk| matches!(thunk.code.op, Op::Filter(_)) && thunk.known(states).is_none();
        match &set.op {
            Op::Binary(Builtin::Union, sides) => Ok(within(&sides[0])? || within(&sides[1])?),
            Op::Binary(Builtin::Intersect, sides) => Ok(within(&sides[0])? && within(&sides[1])?),
            Op::Binary(Builtin::Difference, sides) => Ok(within(&sides[0])? && !within(&sides[1])?),
            Op::Filter(filter) => {
                let Binding { binder, body } = &filter.binding;
                let satisfies = || self.test(body, &env.with_element(binder, &self.settle(element.clone())?)?, states);
                Ok(within(&binder.domain)? && satisfies().map_err(|error| self.blame(error, set))?)
            }
            Op::Call(..) | Op::Let(_) => self.is_member_of_call(element, set, env, states),
            Op::Named(place) if env.slot(*place).thunk().is_some_and(is_open_filter) => {
                self.is_member_of_call(element, set, env, states)
            }
            _ => self.contains(&*self.eval(set, env, states)?, element).map_err(|error| self.blame(error, set)),
        }
    }

    #[inline(never)]
    fn is_member_of_call(&self, element: &Value, set: &Code, env: &Env, states: &States) -> EvalResult<bool> {
        self.enter(set, env, states, false, |set: &Code, env: &Env| self.is_member(element, set, env, states))
    }

    pub(super) fn is_subset(&self, small: &Value, large: &Value) -> EvalResult<bool> {
        match (small, as_set(large)?) {
            (Value::Set(small), Value::Set(large)) => Ok(small.is_subset(large)),
            _ => match self.is_described_subset(small, large)? {
                Some(answer) => Ok(answer),
                None => Ok(self.each(small, |element| Ok(stop_if(!self.contains(large, element)?)))?.is_continue()),
            },
        }
    }
}
