//! Calls, LET and names: everything that stands for another expression.

use super::code::{Code, Op, Place};
use super::env::{Env, Slot, States, Thunk};
use super::error::{CallSite, EvalError, EvalResult, invalid, unsupported};
use super::interpret::Found;
use super::{Evaluator, compile};
use crate::model::DefId;
use crate::value::Value;
use smallvec::SmallVec;
use std::borrow::Cow;

const MAX_CALLS_SHOWN: usize = 24;

/// What to do with the expression that a call or a name stands for.
pub(super) trait Then<T>: FnMut(&Code, &Env) -> EvalResult<T> {}

impl<T, F: FnMut(&Code, &Env) -> EvalResult<T>> Then<T> for F {}

impl Evaluator<'_> {
    #[inline]
    fn body(&self, def: DefId) -> &Code {
        self.definitions[def.index()].get_or_init(|| Box::new(compile::definition(self.program, def)))
    }

    /// Whether [`Self::enter`] can go into `code`.
    #[inline]
    pub(super) fn can_enter(code: &Code, env: &Env, states: &States) -> bool {
        match code.op {
            Op::Call(..) | Op::CallNamed(..) | Op::Let(_) | Op::Deep(_) => true,
            Op::Named(place) => env.slot(place).thunk().is_some(),
            Op::Mapped(variable, _) => !states.current.draft.is_some_and(|draft| draft.own.contains(&variable)),
            _ => false,
        }
    }

    /// Hands the expression that `code` stands for to `then`. `in_action` is for [`Thunk::in_action`].
    #[inline(always)]
    pub(super) fn enter<T>(
        &self,
        code: &Code,
        env: &Env,
        states: &States,
        in_action: bool,
        mut then: impl Then<T>,
    ) -> EvalResult<T> {
        let mut slots = SmallVec::<[Slot; 3]>::new();
        let (mut frame, mut called) = (None, None);
        let (inner, inner_env) = match &code.op {
            Op::Call(def, arguments) => {
                for argument in arguments {
                    slots.push(env.pass(argument, states, in_action));
                }
                called = Some(*def);
                (self.body(*def), &*frame.insert(Env::of_slots(&slots)))
            }
            Op::CallNamed(place, arguments) => {
                let &Slot::Operator(def, captures, origin) = env.slot(*place) else { return Err(not_an_operator()) };
                slots.extend(arguments.iter().map(|argument| env.pass(argument, states, in_action)));
                slots.extend(captures.iter().map(|capture| origin.pass(capture, states, in_action)));
                called = Some(def);
                (self.body(def), &*frame.insert(Env::of_slots(&slots)))
            }
            Op::Let(parts) => {
                slots.push(env.pass(&parts[0], states, in_action));
                (&parts[1], &*frame.insert(env.with_slot(&slots[0])))
            }
            Op::Named(place) => {
                env.slot(*place).thunk().map(|thunk| (thunk.code, thunk.env)).expect("it can be entered")
            }
            Op::Deep(inner) | Op::Mapped(_, inner) => (&**inner, env),
            _ => unreachable!("it can be entered"),
        };
        let mut run = || self.deeper(|| then(inner, inner_env));
        let result = if called.is_some_and(|def| self.program[def].recursive) { self.recursing(run) } else { run() };
        result.map_err(|error| self.note_call(error, code, called))
    }

    /// Calls the operator that `operator` names with plain values.
    pub(super) fn call_with(
        &self,
        operator: &Code,
        arguments: &[&Value],
        env: &Env,
        states: &States,
    ) -> EvalResult<Value> {
        let Slot::Operator(def, captures, origin) = env.pass(operator, states, false) else {
            return Err(not_an_operator());
        };
        self.tick()?;
        let mut slots: SmallVec<[Slot; 4]> = arguments.iter().map(|argument| Slot::Value(argument)).collect();
        slots.extend(captures.iter().map(|capture| origin.pass(capture, states, false)));
        self.deeper(|| self.owned(self.body(def), &Env::of_slots(&slots), states))
    }

    #[inline(always)]
    pub(super) fn named<'a>(&'a self, place: Place, env: &'a Env<'a>, states: &'a States<'a>) -> Found<'a> {
        match env.slot(place) {
            Slot::Value(value) => Ok(Cow::Borrowed(value)),
            slot => self.force(slot, states),
        }
    }

    pub(super) fn force<'a>(&'a self, slot: &'a Slot<'a>, states: &'a States<'a>) -> Found<'a> {
        match slot {
            Slot::Value(value) => Ok(Cow::Borrowed(value)),
            Slot::Thunk(thunk) => self.force_thunk(thunk, states),
            Slot::Alias(thunk) => self.force_thunk(thunk, states),
            Slot::Recursive(function, env, ..) => self.closure(function, env, states).map(Cow::Owned),
            Slot::Operator(..) => {
                Err(unsupported("an operator cannot be kept in a set or function that is not listed"))
            }
        }
    }

    #[inline]
    fn force_thunk<'a>(&'a self, thunk: &'a Thunk<'a>, states: &'a States<'a>) -> Found<'a> {
        if let Some(value) = thunk.known(states) {
            return Ok(Cow::Borrowed(value));
        }
        let draft_reads = self.draft_reads.get();
        let found = self.deeper(|| self.eval(thunk.code, thunk.env, states))?;
        let is_stable = thunk.is_at_home(states) && !(thunk.in_action && self.draft_reads.get() != draft_reads);
        if !is_stable || matches!(thunk.code.op, Op::Var(_) | Op::Once(_)) {
            return Ok(found);
        }
        if let (Some(held), Cow::Owned(value)) = (self.held_bytes.get(), &found) {
            self.held_bytes.set(Some(held + value.own_bytes()));
        }
        Ok(Cow::Borrowed(thunk.value.get_or_init(|| found.into_owned())))
    }

    /// Adds a call to the chain of an error that arose in its body, rather than in an argument or,
    /// in an action, after it.
    #[cold]
    fn note_call(&self, error: EvalError, call: &Code, def: Option<DefId>) -> EvalError {
        let mut error = self.blame(error, call);
        let Some(def) = def.map(|def| &self.program[def]).filter(|_| !call.library) else { return error };
        let body = self.program[def.body].span;
        let innermost = error.calls.last().map(|call| call.span).or(error.span);
        let in_body =
            innermost.is_some_and(|span| span.file == body.file && body.range().contains(&span.range().start));
        if in_body && error.calls.len() < MAX_CALLS_SHOWN {
            error.calls.push(CallSite { name: def.name.text.clone(), span: self.program[call.id].span });
        }
        error
    }
}

fn not_an_operator() -> EvalError {
    invalid("expected an operator")
}
