//! What an expression reads: locals and states. It all lives on the call stack and is borrowed, so
//! that reading a variable or binding an element counts no references.

use super::code::{Binder, Code, Op, Place};
use super::draft::Draft;
use super::error::{EvalResult, invalid};
use super::functions::Table;
use crate::model::DefId;
use crate::value::Value;
use std::cell::OnceCell;

/// A frame of locals. The compiler knows which of its two lists is used.
pub(super) struct Env<'a> {
    pub values: &'a [Value],
    pub slots: &'a [Slot<'a>],
    parent: Option<&'a Env<'a>>,
}

pub(super) enum Slot<'a> {
    Value(&'a Value),
    Thunk(Thunk<'a>),
    Alias(&'a Thunk<'a>),
    /// An operator, with its captures and the place to look them up.
    Operator(DefId, &'a [Code], &'a Env<'a>),
    /// A recursive function, seen from inside its definition.
    Recursive(&'a Code, &'a Env<'a>, &'a Table, &'a States<'a>),
}

/// An expression passed by name.
pub(super) struct Thunk<'a> {
    pub code: &'a Code,
    pub env: &'a Env<'a>,
    /// What is remembered below holds in these states only: not under a prime, nor under ENABLED.
    pub home: &'a States<'a>,
    /// Whether variables may be assigned, and assigned again, while it lives.
    pub in_action: bool,
    pub value: OnceCell<Value>,
    pub points: OnceCell<Box<Table>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct States<'a> {
    pub current: View<'a>,
    pub next: View<'a>,
}

/// A whole state, one that is being built, or neither.
#[derive(Clone, Copy, Default)]
pub(super) struct View<'a> {
    pub values: &'a [Value],
    pub draft: Option<&'a Draft<'a>>,
}

impl<'a> States<'a> {
    pub fn new(current: &'a [Value], next: &'a [Value]) -> Self {
        States { current: View::whole(current), next: View::whole(next) }
    }

    pub fn primed(&self) -> Self {
        States { current: self.next, next: View::default() }
    }
}

impl<'a> View<'a> {
    pub fn whole(values: &'a [Value]) -> Self {
        View { values, draft: None }
    }

    pub fn of(draft: &'a Draft<'a>) -> Self {
        View { values: &[], draft: Some(draft) }
    }
}

impl<'a> Env<'a> {
    pub fn of_values(values: &'a [Value]) -> Self {
        Env { values, slots: &[], parent: None }
    }

    pub fn of_slots(slots: &'a [Slot<'a>]) -> Self {
        Env { values: &[], slots, parent: None }
    }

    pub fn with_value(&'a self, value: &'a Value) -> Self {
        Env { values: std::slice::from_ref(value), slots: &[], parent: Some(self) }
    }

    pub fn with_slot(&'a self, slot: &'a Slot<'a>) -> Self {
        Env { values: &[], slots: std::slice::from_ref(slot), parent: Some(self) }
    }

    /// Binds the pattern of `binder` to `element`.
    #[inline]
    pub fn with_element(&'a self, binder: &Binder, element: &'a Value) -> EvalResult<Self> {
        let Some(arity) = binder.arity else { return Ok(self.with_value(element)) };
        match element.as_sequence() {
            Some(values) if values.len() == arity => Ok(Env { values, slots: &[], parent: Some(self) }),
            _ => Err(invalid(format!("{} is not a tuple of {arity} items", super::error::brief(element)))),
        }
    }

    #[inline(always)]
    fn frame(&self, place: Place) -> &Env<'a> {
        let mut frame = self;
        for _ in 0..place.up {
            frame = frame.parent.expect("the compiler counted the frames");
        }
        frame
    }

    #[inline(always)]
    pub fn value(&self, place: Place) -> &'a Value {
        &self.frame(place).values[place.index as usize]
    }

    #[inline(always)]
    pub fn slot(&self, place: Place) -> &'a Slot<'a> {
        &self.frame(place).slots[place.index as usize]
    }

    /// Passes `code` by name.
    #[inline(always)]
    pub fn pass(&'a self, code: &'a Code, home: &'a States<'a>, in_action: bool) -> Slot<'a> {
        match &code.op {
            Op::Const(value) => Slot::Value(value),
            Op::Bound(place) => Slot::Value(self.value(*place)),
            Op::Named(place) => self.slot(*place).share(),
            Op::Lambda(def, captures) => Slot::Operator(*def, captures, self),
            _ => {
                Slot::Thunk(Thunk { code, env: self, home, in_action, value: OnceCell::new(), points: OnceCell::new() })
            }
        }
    }
}

impl<'a> Slot<'a> {
    #[inline(always)]
    fn share(&'a self) -> Slot<'a> {
        match *self {
            Slot::Value(value) => Slot::Value(value),
            Slot::Thunk(ref thunk) => Slot::Alias(thunk),
            Slot::Alias(thunk) => Slot::Alias(thunk),
            Slot::Operator(def, captures, env) => Slot::Operator(def, captures, env),
            Slot::Recursive(code, env, points, home) => Slot::Recursive(code, env, points, home),
        }
    }

    /// The value, if it takes no computing.
    #[inline(always)]
    pub fn at_hand(&'a self, states: &'a States<'a>) -> Option<&'a Value> {
        if let Slot::Value(value) = self {
            return Some(value);
        }
        let thunk = self.thunk()?;
        thunk.known(states).or_else(|| super::paths::at_hand_directly(thunk.code, states))
    }

    #[inline(always)]
    pub fn thunk(&'a self) -> Option<&'a Thunk<'a>> {
        match self {
            Slot::Thunk(thunk) => Some(thunk),
            Slot::Alias(thunk) => Some(thunk),
            _ => None,
        }
    }
}

impl Thunk<'_> {
    #[inline(always)]
    pub fn is_at_home(&self, states: &States) -> bool {
        std::ptr::addr_eq(self.home, states)
    }

    #[inline(always)]
    pub fn known(&self, states: &States) -> Option<&Value> {
        self.value.get().filter(|_| self.is_at_home(states))
    }
}

/// An expression, with what it reads.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub code: &'a Code,
    pub env: &'a Env<'a>,
    pub states: &'a States<'a>,
}
