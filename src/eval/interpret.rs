//! The value of an expression, and the truth of a predicate.

use super::Evaluator;
use super::assign::Unassigned;
use super::code::{Binder, Binding, Code, Constant, Op};
use super::env::{Env, States, View};
use super::error::{EvalError, EvalResult, expected, invalid, unsupported};
use super::memo::Memo;
use super::paths::at_hand;
use super::sets::width;
use super::sizes::effort;
use crate::model::Builtin;
use crate::threshold::threshold;
use crate::value::{Func, Lazy, Set, Value};
use smallvec::SmallVec;
use std::borrow::Cow::{self, Borrowed, Owned};
use std::ops::ControlFlow;

/// A value, borrowed where it exists already.
pub(super) type Found<'a> = EvalResult<Cow<'a, Value>>;
/// Whether a loop goes on.
pub(super) type Flow = EvalResult<ControlFlow<()>>;
pub(super) const GO_ON: Flow = Ok(ControlFlow::Continue(()));

/// About how many values are copied or compared in the time of a loop's step.
const VALUES_PER_TICK: u64 = 8;
/// A constant domain up to this size is kept as a list. A larger one is generated anew each time.
const MAX_KEPT_DOMAIN: f64 = threshold(250_000.0, 3.0);

pub(super) fn stop_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

impl Evaluator<'_> {
    #[inline(always)]
    pub(super) fn eval<'a>(&'a self, code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Found<'a> {
        match at_hand(code, env, states) {
            Some(value) => Ok(Borrowed(value)),
            None => self.compute(code, env, states),
        }
    }

    pub(super) fn owned(&self, code: &Code, env: &Env, states: &States) -> EvalResult<Value> {
        self.eval(code, env, states).map(Cow::into_owned)
    }

    /// A value fit to go into a set or a function.
    #[inline]
    pub(super) fn settled(&self, code: &Code, env: &Env, states: &States) -> EvalResult<Value> {
        match self.eval(code, env, states)?.into_owned() {
            lazy @ Value::Lazy(_) => self.settle_lazy(lazy, code),
            value => Ok(value),
        }
    }

    #[cold]
    fn settle_lazy(&self, lazy: Value, code: &Code) -> EvalResult<Value> {
        match &code.op {
            Op::Once(constant) => self.settle(self.constant_domain(constant, &lazy)?.clone()),
            _ => self.settle(lazy),
        }
        .map_err(|error| self.blame(error, code))
    }

    #[inline(always)]
    fn compute<'a>(&'a self, code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Found<'a> {
        match &code.memo {
            Some(memo) if memo.is_awake() => self.recall_value(code, memo, env, states).map(Owned),
            _ => self.compute_anew(code, env, states),
        }
    }

    #[inline(never)]
    fn recall_value(&self, code: &Code, memo: &Memo, env: &Env, states: &States) -> EvalResult<Value> {
        self.recall(code, memo, env, states, &|| self.compute_anew(code, env, states).map(Cow::into_owned))
    }

    /// Dispatches only, so that its frame stays small.
    fn compute_anew<'a>(&'a self, code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Found<'a> {
        match &code.op {
            Op::Const(value) => Ok(Borrowed(value)),
            Op::Bound(place) => Ok(Borrowed(env.value(*place))),
            Op::Var(variable) => self.variable(*variable, &states.current, code),
            Op::Next(variable) => self.variable(*variable, &states.next, code),
            Op::Named(place) => self.named(*place, env, states),
            Op::Once(constant) => match constant.value.get() {
                Some(value) => Ok(Borrowed(value)),
                None => self.first_time(constant, env),
            },
            Op::Apply(parts) => self.application(code, parts, env, states),
            Op::Binary(builtin, sides) => self.binary(code, *builtin, sides, env, states),
            Op::If(_) | Op::Case(..) => self.conditional(code, env, states),
            Op::Mapped(variable, meaning) => match states.current.draft {
                Some(draft) if draft.own.contains(variable) => self.variable(variable.index(), &states.current, code),
                _ => self.eval(meaning, env, states),
            },
            Op::Call(..) | Op::CallNamed(..) | Op::Let(_) | Op::Deep(_) => self.call(code, env, states),
            _ => self.construct(code, env, states),
        }
    }

    #[inline(never)]
    fn call<'a>(&self, code: &Code, env: &Env, states: &States) -> Found<'a> {
        self.enter(code, env, states, false, |code: &Code, env: &Env| {
            Ok(Owned(self.eval(code, env, states)?.into_owned()))
        })
    }

    #[inline(never)]
    fn construct<'a>(&self, code: &Code, env: &Env, states: &States) -> Found<'a> {
        let value = match &code.op {
            Op::Builtin(builtin, arguments) => self.builtin_call(*builtin, arguments, env, states),
            Op::Except(function, updates) => self.except(function, updates, env, states),
            Op::Fields(domain, items) => self.fields(domain, items, env, states),
            Op::SetOf(_) | Op::Map(..) => self.set_of(code, env, states),
            Op::UnionOf(members) => self.union_of(members, env, states),
            Op::Filter(filter) => self.filter(code, &filter.binding, env, states),
            Op::Function(function) => self.function(code, function, env, states),
            Op::Choose(binding) => self.choose(binding, env, states),
            Op::RecordSet(names, sets) => self.record_set(names, sets, env, states),
            Op::Prime(inner) => self.primed(inner, env, states),
            Op::Lambda(..) => Err(invalid("an operator cannot be used as a value")),
            Op::Unsupported(message) => Err(unsupported(&**message)),
            _ => self.test_anew(code, env, states).map(Value::Bool),
        };
        value.map(Owned).map_err(|error| self.blame(error, code))
    }

    #[inline(always)]
    pub(super) fn test(&self, code: &Code, env: &Env, states: &States) -> EvalResult<bool> {
        match &code.memo {
            Some(memo) if memo.is_awake() => self.truth(&self.recall_value(code, memo, env, states)?, code),
            _ => self.test_anew(code, env, states),
        }
    }

    #[inline(always)]
    fn truth(&self, value: &Value, code: &Code) -> EvalResult<bool> {
        value.as_bool().ok_or_else(|| self.blame(expected("TRUE or FALSE", value), code))
    }

    fn test_anew(&self, code: &Code, env: &Env, states: &States) -> EvalResult<bool> {
        match &code.op {
            Op::And(items) => {
                for item in items {
                    if !self.test(item, env, states)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            Op::Or(items, _) => {
                for item in items {
                    if self.test(item, env, states)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Op::Not(inner) => Ok(!self.test(inner, env, states)?),
            Op::Implies(sides) => Ok(!self.test(&sides[0], env, states)? || self.test(&sides[1], env, states)?),
            Op::Eq(sides) => self.equation(code, sides, env, states),
            Op::Neq(sides) => Ok(!self.equation(code, sides, env, states)?),
            Op::In(sides) => self.membership(sides, env, states),
            Op::SubsetEq(sides) => self.inclusion(sides, env, states),
            Op::Exists(binding) => self.any(binding, true, env, states),
            Op::Forall(binding) => Ok(!self.any(binding, false, env, states)?),
            Op::If(_) | Op::Case(..) => self.test(self.branch(code, env, states)?, env, states),
            Op::Call(..) | Op::CallNamed(..) | Op::Let(_) | Op::Deep(_) => self.test_call(code, env, states),
            Op::Unchanged(_) | Op::MayStutter(_) | Op::MustChange(_) | Op::Enabled(..) | Op::Compose(_) => {
                self.test_step(code, env, states)
            }
            _ => self.truth(&*self.compute_anew(code, env, states)?, code),
        }
    }

    /// The next state is also one level deeper, for `TLCGet("level")'`.
    fn primed(&self, code: &Code, env: &Env, states: &States) -> EvalResult<Value> {
        let level = self.level.replace(self.level.get() + 1);
        let value = self.owned(code, env, &states.primed());
        self.level.set(level);
        value
    }

    #[inline(never)]
    fn test_call(&self, code: &Code, env: &Env, states: &States) -> EvalResult<bool> {
        self.enter(code, env, states, false, |code: &Code, env: &Env| self.test(code, env, states))
    }

    #[inline(never)]
    fn test_step(&self, code: &Code, env: &Env, states: &States) -> EvalResult<bool> {
        let keeps = |subscript| self.keeps(subscript, env, states, Unassigned::IsError);
        match &code.op {
            Op::Unchanged(inner) => keeps(inner),
            Op::MayStutter(parts) => Ok(keeps(&parts[1])? || self.test(&parts[0], env, states)?),
            Op::MustChange(parts) => Ok(!keeps(&parts[1])? && self.test(&parts[0], env, states)?),
            Op::Enabled(action, own) => self.enabled(action, own, env, states),
            Op::Compose(parts) => {
                let second = |middle: &States| self.test(&parts[1], env, middle).map(stop_if);
                Ok(self.through_middle(&parts[0], env, states, &second)?.is_break())
            }
            _ => unreachable!("`test` passes only these"),
        }
    }

    #[inline]
    pub(super) fn variable<'a>(&self, variable: usize, view: &View<'a>, code: &Code) -> Found<'a> {
        view.values.get(variable).map_or_else(|| self.drafted(variable, view, code), |value| Ok(Borrowed(value)))
    }

    #[inline(never)]
    fn drafted<'a>(&self, variable: usize, view: &View, code: &Code) -> Found<'a> {
        self.draft_reads.set(self.draft_reads.get().wrapping_add(1));
        view.draft.and_then(|draft| draft.get(variable)).map(Owned).ok_or_else(|| {
            let name = &self.program.variables[variable].text;
            let mut error = match view.draft {
                Some(_) => invalid(format!("`{name}` is read, but nothing gives it a value")),
                None => invalid(format!("`{name}` has no value here: there is no such state")),
            };
            error.too_early = view.draft.is_some();
            self.blame(error, code)
        })
    }

    #[cold]
    fn first_time<'a>(&self, constant: &'a Constant, env: &Env) -> Found<'a> {
        let (memory, id) = (&self.program.memory, constant.code.id);
        let value = match memory.constant(id) {
            Some(value) => value,
            None => memory
                .keep_constant(id, self.seeded(id.0.into(), || self.owned(&constant.code, env, &States::default()))?),
        };
        Ok(Borrowed(constant.value.get_or_init(|| value)))
    }

    fn constant_domain<'a>(&self, constant: &'a Constant, value: &Value) -> EvalResult<&'a Value> {
        if let Some(listed) = constant.listed.get() {
            return Ok(listed);
        }
        let listed = if effort(value) <= MAX_KEPT_DOMAIN { self.settle(value.clone())? } else { value.clone() };
        listed.freeze();
        Ok(constant.listed.get_or_init(|| listed))
    }

    /// A set that is about to be gone through.
    #[inline]
    pub(super) fn domain<'a>(&'a self, code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Found<'a> {
        let value = self.eval(code, env, states)?;
        match (&*value, &code.op) {
            (Value::Lazy(_), Op::Once(constant)) => {
                self.constant_domain(constant, &value).map(Borrowed).map_err(|error| self.blame(error, code))
            }
            _ => Ok(value),
        }
    }

    #[inline(never)]
    fn binary<'a>(&self, code: &Code, builtin: Builtin, sides: &[Code; 2], env: &Env, states: &States) -> Found<'a> {
        let (a, b) = (self.eval(&sides[0], env, states)?, self.eval(&sides[1], env, states)?);
        if let (&Value::Int(a), &Value::Int(b)) = (&*a, &*b)
            && let Some(value) = super::integers::small(builtin, a, b)
        {
            return Ok(Owned(value));
        }
        let operands = [&*a, &*b];
        self.spend((width(&a) + width(&b)) as u64 / VALUES_PER_TICK);
        self.builtin(builtin, &operands).map(Owned).map_err(|error| self.blame_operands(error, code, sides, &operands))
    }

    #[inline]
    fn equation(&self, code: &Code, sides: &[Code; 2], env: &Env, states: &States) -> EvalResult<bool> {
        if let Some(a) = at_hand(&sides[0], env, states)
            && let Some(b) = at_hand(&sides[1], env, states)
            && let Ok(equal) = self.equal(a, b)
        {
            return Ok(equal);
        }
        self.computed_equation(code, sides, env, states)
    }

    #[inline(never)]
    fn computed_equation(&self, code: &Code, sides: &[Code; 2], env: &Env, states: &States) -> EvalResult<bool> {
        let (a, b) = (self.eval(&sides[0], env, states)?, self.eval(&sides[1], env, states)?);
        self.equal(&a, &b).map_err(|error| self.blame_operands(error, code, sides, &[&a, &b]))
    }

    #[inline(never)]
    fn conditional<'a>(&'a self, code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Found<'a> {
        self.eval(self.branch(code, env, states)?, env, states)
    }

    /// The arm that an IF or a CASE takes.
    pub(super) fn branch<'a>(&self, code: &'a Code, env: &Env, states: &States) -> EvalResult<&'a Code> {
        match &code.op {
            Op::If(parts) => Ok(if self.test(&parts[0], env, states)? { &parts[1] } else { &parts[2] }),
            Op::Case(arms, other) => {
                for [condition, value] in arms {
                    if self.test(condition, env, states)? {
                        return Ok(value);
                    }
                }
                other.as_deref().ok_or_else(|| self.blame(invalid("no arm of this CASE applies"), code))
            }
            _ => Ok(code),
        }
    }

    /// Visits the elements of `domain`, the value of the binder's set, each with its frame.
    #[inline(always)]
    pub(super) fn each_bound(
        &self,
        binder: &Binder,
        domain: &Value,
        env: &Env,
        mut visit: impl FnMut(&Value, &Env) -> Flow,
    ) -> Flow {
        self.each(domain, |element| visit(element, &env.with_element(binder, element)?))
            .map_err(|error| self.blame(error, &binder.domain))
    }

    /// Whether the body has the truth value `wanted` for some element.
    #[inline(never)]
    fn any(&self, binding: &Binding, wanted: bool, env: &Env, states: &States) -> EvalResult<bool> {
        let domain = self.domain(&binding.binder.domain, env, states)?;
        let visit = |_: &Value, env: &Env| Ok(stop_if(self.test(&binding.body, env, states)? == wanted));
        Ok(self.each_bound(&binding.binder, &domain, env, visit)?.is_break())
    }

    #[inline(never)]
    fn choose(&self, binding: &Binding, env: &Env, states: &States) -> EvalResult<Value> {
        let domain = self.domain(&binding.binder.domain, env, states)?;
        let mut chosen = None;
        let _ = self.each_bound(&binding.binder, &domain, env, |element, env| {
            chosen = self.test(&binding.body, env, states)?.then(|| element.clone());
            Ok(stop_if(chosen.is_some()))
        })?;
        chosen.ok_or_else(|| {
            let error = invalid("no element satisfies the condition of this CHOOSE");
            self.with_operands(error, std::slice::from_ref(&binding.binder.domain), &[&domain])
        })
    }

    #[inline(never)]
    fn fields(&self, domain: &Set, items: &[Code], env: &Env, states: &States) -> EvalResult<Value> {
        let mut values = SmallVec::<[Value; 8]>::new();
        for item in items {
            values.push(self.settled(item, env, states)?);
        }
        Ok(Func::new(domain.clone(), values.drain(..)).into())
    }

    #[inline(never)]
    fn record_set(&self, names: &Set, sets: &[Code], env: &Env, states: &States) -> EvalResult<Value> {
        let set = |code| self.owned(code, env, states);
        Ok(Lazy::RecordSet(names.clone(), sets.iter().map(set).collect::<EvalResult<_>>()?).into())
    }

    /// Makes `code` the place of an error that has none yet.
    #[cold]
    pub(super) fn blame(&self, error: EvalError, code: &Code) -> EvalError {
        if code.library { error } else { error.at(self.program[code.id].span) }
    }

    #[cold]
    pub(super) fn blame_operands(
        &self,
        error: EvalError,
        code: &Code,
        operands: &[Code],
        values: &[&Value],
    ) -> EvalError {
        self.blame(self.with_operands(error, operands, values), code)
    }

    #[cold]
    pub(super) fn with_operands(&self, mut error: EvalError, operands: &[Code], values: &[&Value]) -> EvalError {
        if error.span.is_none() {
            let shown =
                operands.iter().zip(values).filter(|(code, _)| !code.library && !matches!(code.op, Op::Const(_)));
            error.operands = shown.map(|(code, &value)| (self.program[code.id].span, value.clone())).collect();
        }
        error
    }
}
