//! Functions: building, applying and updating them.
//!
//! A constructor that is applied is evaluated at that point alone, and a recursive one remembers its
//! points. A constructor whose domain cannot be listed becomes a [`Closure`] when its value is needed.

use super::Evaluator;
use super::code::{Code, Constant, Constructor, Op, Update};
use super::draft::Draft;
use super::env::{Env, Site, Slot, States, Thunk, View};
use super::error::{ErrorKind, EvalError, EvalResult, brief, expected, invalid, unsupported};
use super::interpret::Found;
use super::limits::{Collected, MAX_ELEMENTS};
use super::sets::as_set;
use super::sizes::effort;
use crate::model::{Expr, ExprId, Level};
use crate::threshold::threshold;
use crate::value::{Closure, Func, Lazy, State, Value};
use rustc_hash::FxHashMap;
use std::borrow::Cow::{Borrowed, Owned};
use std::cell::RefCell;

/// The points of one function that are known so far.
pub(super) type Table = RefCell<FxHashMap<Point, Value>>;
/// `[a]`, or `[a][b]`.
type Point = (Value, Option<Value>);

/// A constant function up to this size is built before it is applied.
const MAX_TABULATED: f64 = threshold(4096.0, 2.0);

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn application<'a>(
        &'a self,
        code: &'a Code,
        parts: &'a [Code; 2],
        env: &'a Env<'a>,
        states: &'a States<'a>,
    ) -> Found<'a> {
        let [function, argument] = parts;
        if function.may_be_constructor && !is_built(function, env, states) {
            let argument = self.settled(argument, env, states)?;
            return self
                .point(function, &argument, None, env, states)
                .map(Owned)
                .map_err(|error| self.blame(error, code));
        }
        if let Some(value) = self.own_point_of_point(parts, env, states) {
            return value.map(Owned).map_err(|error| self.blame(error, code));
        }
        let (function, argument) = (self.eval(function, env, states)?, self.eval(argument, env, states)?);
        if let Borrowed(Value::Func(func)) = function
            && let Some(value) = func.get(&argument)
        {
            return Ok(Borrowed(value));
        }
        self.apply(&function, &argument)
            .map(Owned)
            .map_err(|error| self.blame_operands(error, code, parts, &[&function, &argument]))
    }

    /// `function[argument]`.
    pub fn apply(&self, function: &Value, argument: &Value) -> EvalResult<Value> {
        let settled;
        let argument = match argument {
            Value::Lazy(_) => {
                settled = self.settle(argument.clone())?;
                &settled
            }
            _ => argument,
        };
        match (function, function.as_lazy()) {
            (Value::Func(func), _) => func.get(argument).cloned().ok_or_else(|| outside_domain(argument, Some(func))),
            (_, Some(Lazy::Function(closure, overrides))) => match overrides.iter().find(|(key, _)| key == argument) {
                Some((_, value)) => Ok(value.clone()),
                None => self.open(closure, |code, env, states| self.point(code, argument, None, env, states)),
            },
            _ if argument.as_str().is_some() => Err(expected("a record", function)),
            _ => Err(expected("a function", function)),
        }
    }

    /// The value of the function `code` at one point. `known` has its points in these states.
    fn point(
        &self,
        code: &Code,
        argument: &Value,
        known: Option<&Table>,
        env: &Env,
        states: &States,
    ) -> EvalResult<Value> {
        match &code.op {
            Op::Function(function) => match known {
                None if !function.recursive => {
                    self.inside(Site { code, env, states }, function, argument, &Table::default(), |body, env| {
                        self.settled(body, env, states)
                    })
                }
                _ => self.remembered_image(
                    Site { code, env, states },
                    function,
                    argument,
                    known.unwrap_or(&Table::default()),
                ),
            },
            Op::Once(constant) => self.constant_point(code, constant, argument, env),
            Op::Call(..) | Op::Let(_) | Op::Deep(_) if code.may_be_constructor => {
                self.enter(code, env, states, false, |code: &Code, env: &Env| {
                    self.point(code, argument, known, env, states)
                })
            }
            Op::Named(place) if !is_built(code, env, states) => match env.slot(*place) {
                &Slot::Recursive(code, env, points, home) => {
                    self.point(code, argument, std::ptr::addr_eq(home, states).then_some(points), env, states)
                }
                slot => self.thunk_point(slot.thunk().expect("it is not built"), argument, states),
            },
            _ => self.apply(&*self.eval(code, env, states)?, argument),
        }
    }

    fn thunk_point(&self, thunk: &Thunk, argument: &Value, states: &States) -> EvalResult<Value> {
        let points = thunk.is_at_home(states).then(|| &**thunk.points.get_or_init(Box::default));
        let draft_reads = self.draft_reads.get();
        let value = self.deeper(|| self.point(thunk.code, argument, points, thunk.env, states));
        if let Some(points) = points.filter(|_| thunk.in_action && self.draft_reads.get() != draft_reads) {
            points.borrow_mut().clear();
        }
        value
    }

    fn constant_point(&self, code: &Code, constant: &Constant, argument: &Value, env: &Env) -> EvalResult<Value> {
        let states = States::default();
        if constant.whole.get().is_none() {
            // A function that fails at some other point can still be applied at this one.
            let is_small = self.is_small_function(&constant.code, env, &states).unwrap_or(false);
            let whole = is_small.then(|| self.owned(code, env, &states).ok()).flatten();
            constant.whole.get_or_init(|| whole);
        }
        if constant.points.borrow().len() > MAX_ELEMENTS {
            constant.points.borrow_mut().clear();
        }
        match constant.whole.get() {
            Some(Some(whole)) => self.apply(whole, argument),
            _ => self.point(&constant.code, argument, Some(&constant.points), env, &states),
        }
    }

    fn is_small_function(&self, code: &Code, env: &Env, states: &States) -> EvalResult<bool> {
        match &code.op {
            Op::Function(function) => Ok(effort(&*self.eval(&function.binding.binder.domain, env, states)?)
                <= MAX_TABULATED
                && !function.recursive),
            Op::Once(constant) => self.is_small_function(&constant.code, env, states),
            _ if Self::can_enter(code, env, states) => {
                self.enter(code, env, states, false, |code: &Code, env: &Env| self.is_small_function(code, env, states))
            }
            _ => Ok(false),
        }
    }

    fn remembered_image(
        &self,
        site: Site,
        function: &Constructor,
        argument: &Value,
        known: &Table,
    ) -> EvalResult<Value> {
        self.remembered(known, (argument.clone(), None), || {
            self.inside(site, function, argument, known, |body, env| self.settled(body, env, site.states))
        })
    }

    fn remembered(&self, known: &Table, point: Point, compute: impl FnMut() -> EvalResult<Value>) -> EvalResult<Value> {
        if let Some(value) = known.borrow().get(&point) {
            return Ok(value.clone());
        }
        let value = self.recursing(|| self.deeper(compute))?;
        known.borrow_mut().insert(point, value.clone());
        Ok(value)
    }

    /// Hands the body of a constructor to `then`, with its binder bound to `argument`.
    pub(super) fn inside<T>(
        &self,
        Site { code, env, states }: Site,
        function: &Constructor,
        argument: &Value,
        known: &Table,
        then: impl FnOnce(&Code, &Env) -> EvalResult<T>,
    ) -> EvalResult<T> {
        if !self.is_member(argument, &function.binding.binder.domain, env, states)? {
            return Err(outside_domain(argument, None));
        }
        let this = Slot::Recursive(code, env, known, states);
        let with_this = env.with_slot(&this);
        let outer = if function.recursive { &with_this } else { env };
        then(&function.binding.body, &outer.with_element(&function.binding.binder, argument)?)
    }

    /// `f[a][b]` inside the definition of `f`, which may well be in the middle of building `f[a]`.
    fn own_point_of_point(&self, parts: &[Code; 2], env: &Env, states: &States) -> Option<EvalResult<Value>> {
        let Op::Apply(inner) = &parts[0].op else { return None };
        let Op::Named(place) = inner[0].op else { return None };
        let &Slot::Recursive(code @ Code { op: Op::Function(function), .. }, origin, known, home) = env.slot(place)
        else {
            return None;
        };
        (function.binding.body.may_be_constructor && std::ptr::addr_eq(home, states)).then(|| {
            let (a, b) = (self.settled(&inner[1], env, states)?, self.settled(&parts[1], env, states)?);
            self.remembered(known, (a.clone(), Some(b.clone())), || {
                self.inside(Site { code, env: origin, states }, function, &a, known, |body, env| {
                    self.point(body, &b, None, env, states)
                })
            })
        })
    }

    #[inline(never)]
    pub(super) fn function(
        &self,
        code: &Code,
        function: &Constructor,
        env: &Env,
        states: &States,
    ) -> EvalResult<Value> {
        let binder = &function.binding.binder;
        let domain = self.domain(&binder.domain, env, states)?;
        if domain.as_lazy().is_some() && !super::sizes::can_list(&domain) {
            return self.closure(code, env, states);
        }
        let domain = self.list(&domain).map_err(|error| self.blame(error, &binder.domain))?;
        let known = Table::default();
        let mut values = Collected::expecting(domain.len());
        for key in domain.iter() {
            self.tick()?;
            values.push(match function.recursive {
                // As in TLC, a recursive function need have a value only at the points that are used.
                true => match self.remembered_image(Site { code, env, states }, function, key, &known) {
                    Err(error) if error.kind == ErrorKind::Evaluation => {
                        return self.closure(code, env, states).or(Err(error));
                    }
                    value => value?,
                },
                false => self.settled(&function.binding.body, &env.with_element(binder, key)?, states)?,
            })?;
        }
        Ok(Func::new(domain, values.values.drain(..)).into())
    }

    /// A filter or a function as a description, with all that it reads.
    pub(super) fn closure(&self, code: &Code, env: &Env, states: &States) -> EvalResult<Value> {
        let (Op::Filter(constructor) | Op::Function(constructor)) = &code.op else {
            unreachable!("only these are kept")
        };
        let level = self.program[code.id].level;
        let may_prime_a_name =
            level >= Level::Action && constructor.free.iter().any(|local| Self::can_enter(local, env, states));
        let snapshot = |view: &View, is_read: bool| match (is_read, view.draft) {
            (false, _) => Ok(State::default()),
            (true, None) if !may_prime_a_name => Ok(view.values.into()),
            (true, Some(draft)) if !may_prime_a_name && self.reads_only_assigned(code.id, draft) => {
                Ok(draft.values().clone())
            }
            _ => Err(unsupported("a set or function that is too large to list cannot depend on a step being taken")),
        };
        let closure = Closure {
            domain: as_set(&*self.eval(&constructor.binding.binder.domain, env, states)?)?.clone(),
            node: code.id.0,
            locals: constructor.free.iter().map(|local| self.owned(local, env, states)).collect::<EvalResult<_>>()?,
            current: snapshot(&states.current, level >= Level::State)?,
            next: snapshot(&states.next, level >= Level::Action)?,
        };
        Ok(if matches!(code.op, Op::Filter(_)) { Lazy::Filter(closure) } else { Lazy::Function(closure, Vec::new()) }
            .into())
    }

    fn reads_only_assigned(&self, expr: ExprId, draft: &Draft) -> bool {
        self.draft_reads.set(self.draft_reads.get().wrapping_add(1));
        self.program.reachable(expr).into_iter().all(|id| match self.program[id].expr {
            Expr::Var(variable) => draft.has(variable.index()),
            Expr::Mapped(variable, _) => !draft.own.contains(&variable),
            _ => true,
        })
    }

    /// Hands the constructor of a closure to `then`, with what it reads.
    pub(super) fn open<T>(
        &self,
        closure: &Closure,
        mut then: impl FnMut(&Code, &Env, &States) -> EvalResult<T>,
    ) -> EvalResult<T> {
        let code = match self.root(ExprId(closure.node)) {
            Code { op: Op::Once(constant), .. } => &constant.code,
            code => code,
        };
        self.entry(|| then(code, &Env::of_values(&closure.locals), &States::new(&closure.current, &closure.next)))
    }

    #[inline(never)]
    pub(super) fn except(&self, function: &Code, updates: &[Update], env: &Env, states: &States) -> EvalResult<Value> {
        let mut value = self.eval(function, env, states)?;
        for update in updates {
            if let Some(updated) = self.updated(&value, &update.path, &update.value, env, states)? {
                value = Owned(updated);
            }
        }
        Ok(value.into_owned())
    }

    /// `None` if nothing changes.
    fn updated(&self, old: &Value, path: &[Code], new: &Code, env: &Env, states: &States) -> EvalResult<Option<Value>> {
        let Some((key, rest)) = path.split_first() else {
            return Ok(Some(self.settled(new, &env.with_value(old), states)?).filter(|new| !new.is(old)));
        };
        let mut key = self.eval(key, env, states)?;
        if key.as_lazy().is_some() {
            key = Owned(self.settle(key.into_owned())?);
        }
        match (old, old.as_lazy()) {
            (Value::Func(func), _) => {
                let Some(index) = func.domain().position(&key) else { return Ok(None) };
                let inner = self.updated(&func.values()[index], rest, new, env, states)?;
                Ok(inner.map(|inner| func.with_value(index, inner).into()))
            }
            (_, Some(Lazy::Function(closure, _))) if !self.contains(&closure.domain, &key)? => Ok(None),
            (_, Some(Lazy::Function(closure, overrides))) => {
                let inner = self.updated(&self.apply(old, &key)?, rest, new, env, states)?;
                Ok(inner.map(|inner| {
                    let mut overrides = overrides.clone();
                    overrides.retain(|(other, _)| *other != *key);
                    overrides.push((key.into_owned(), inner));
                    overrides.sort();
                    Lazy::Function(closure.clone(), overrides).into()
                }))
            }
            _ => Err(expected("a function or a record", old)),
        }
    }
}

/// Whether a function that may be a constructor is in fact at hand as a value, or is no constructor.
#[inline]
fn is_built(function: &Code, env: &Env, states: &States) -> bool {
    match &function.op {
        Op::Once(constant) => matches!(constant.whole.get(), Some(Some(_))),
        Op::Named(place) => match env.slot(*place) {
            Slot::Recursive(..) => false,
            slot => slot.thunk().is_none_or(|thunk| {
                !thunk.code.may_be_constructor || thunk.known(states).is_some_and(|value| value.as_func().is_some())
            }),
        },
        _ => false,
    }
}

#[cold]
fn outside_domain(argument: &Value, function: Option<&Func>) -> EvalError {
    invalid(match (function, argument) {
        (Some(func), Value::Int(index)) if func.is_sequence() => {
            format!("the index {index} is outside a sequence of length {}", func.len())
        }
        (Some(func), Value::Str(field)) if func.is_record() => format!("the record has no field `{}`", field.text()),
        _ => format!("{} is not in the domain of the function", brief(argument)),
    })
}
