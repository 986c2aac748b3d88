//! Symbolic values: each denotes one TLA+ value under every assignment to the leaves.
//!
//! A value is only meaningful where it is *live*: where the guard of the alternative, element or
//! entry that holds it is true, and no trouble was raised while computing it.

mod compare;
mod expand;
mod functions;
mod lazy;
mod merge;
mod numbers;
mod sequences;
mod sets;

pub(super) use lazy::Former;
pub(super) use merge::Cases;
pub(super) use numbers::Numeric;

use super::{Bit, Valuation};
use crate::model::{ExprId, Level};
use crate::value::{Kind, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// An interned [`Form`]. Known values sort before all others, and are equal only if they are the same `Sym`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Sym(u32);

const SYMBOLIC: u32 = 1 << 31;

impl Sym {
    pub const FALSE: Sym = Sym(0);
    pub const TRUE: Sym = Sym(1);
    /// The choice among no alternatives: never live.
    pub const UNDEFINED: Sym = Sym(SYMBOLIC);
    /// In a frame: a variable that has no value yet.
    pub const UNASSIGNED: Sym = Sym(u32::MAX);
    /// In a frame: a variable of an instance that stands for the expression put in its place.
    pub const MAPPED: Sym = Sym(u32::MAX - 1);

    pub fn is_known(self) -> bool {
        self.0 < SYMBOLIC
    }
}

/// Values with guards, sorted by value, none twice, and no guard false.
pub(super) type Guarded = Arc<[(Sym, Bit)]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub key: Sym,
    pub present: Bit,
    pub value: Sym,
}

/// The function whose domain is the present keys. Present entries with equal keys have equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Table {
    /// Sorted by key.
    pub entries: Arc<[Entry]>,
    /// Whether the domain is certainly `1..n`.
    pub is_sequence: bool,
}

/// An expression with the values of its free locals, in their order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Closure {
    pub expr: ExprId,
    pub captured: Arc<[Sym]>,
    pub level: Level,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Known(Value),
    /// A known value that the evaluator has not listed.
    Described(Value),
    Bool(Bit),
    Number(Numeric),
    /// The alternative whose guard holds: exactly one does. None is a `Choice` or a `Bool`.
    Choice(Guarded),
    /// The elements whose guard holds. Those that are not known are *loose*, and may equal others.
    Set(Guarded),
    Function(Table),
    /// A set that answers membership without being listed.
    Lazy(Former, Arc<[Sym]>),
    /// Not a value: what a local that is passed by name, or an operator, is bound to.
    Closure(Closure),
    /// Not a value: a state, by variable.
    Frame(Arc<[Sym]>),
}

pub(super) struct Syms {
    known: IndexSet<Value, FxBuildHasher>,
    symbolic: IndexSet<Form, FxBuildHasher>,
}

impl Default for Syms {
    fn default() -> Self {
        Syms {
            known: [false, true].into_iter().map(Value::Bool).collect(),
            symbolic: std::iter::once(Form::Choice(Arc::default())).collect(),
        }
    }
}

impl Syms {
    pub fn known(&mut self, value: &Value) -> Sym {
        if let Value::Lazy(_) = value {
            return self.intern(Form::Described(value.clone()));
        }
        Sym(self.known.get_index_of(value).unwrap_or_else(|| self.known.insert_full(value.clone()).0) as u32)
    }

    pub fn int(&mut self, value: i64) -> Sym {
        self.known(&Value::Int(value))
    }

    pub fn boolean(&mut self, bit: Bit) -> Sym {
        bit.constant().map_or_else(|| self.intern(Form::Bool(bit)), |truth| Sym(u32::from(truth)))
    }

    /// For any form but `Known`.
    pub fn intern(&mut self, form: Form) -> Sym {
        Sym(self.symbolic.insert_full(form).0 as u32 | SYMBOLIC)
    }

    pub fn form(&self, sym: Sym) -> Form {
        self.symbolic_form(sym).cloned().unwrap_or_else(|| Form::Known(self.known[sym.0 as usize].clone()))
    }

    /// `None` for a known value.
    pub fn symbolic_form(&self, sym: Sym) -> Option<&Form> {
        (!sym.is_known()).then(|| &self.symbolic[(sym.0 ^ SYMBOLIC) as usize])
    }

    /// The value, if it is known or described.
    pub fn value(&self, sym: Sym) -> Option<&Value> {
        match self.symbolic_form(sym) {
            None => Some(&self.known[sym.0 as usize]),
            Some(Form::Described(value)) => Some(value),
            Some(_) => None,
        }
    }

    pub fn as_int(&self, sym: Sym) -> Option<i64> {
        self.value(sym)?.as_int()
    }

    /// `None` for a choice, whose alternatives may differ in kind.
    pub fn kind(&self, sym: Sym) -> Option<Kind> {
        match self.symbolic_form(sym) {
            None | Some(Form::Described(_) | Form::Known(_)) => self.value(sym).map(Value::kind),
            Some(Form::Bool(_)) => Some(Kind::Bool),
            Some(Form::Number(_)) => Some(Kind::Int),
            Some(Form::Set(_) | Form::Lazy(..)) => Some(Kind::Set),
            Some(Form::Function(_)) => Some(Kind::Func),
            Some(Form::Choice(_) | Form::Closure(_) | Form::Frame(_)) => None,
        }
    }

    pub fn decode_all(&self, syms: &[Sym], valuation: &Valuation) -> Vec<Value> {
        syms.iter().map(|&sym| self.decode(sym, valuation)).collect()
    }

    /// The value that a settled `sym` denotes. It is arbitrary where `sym` is not live.
    pub fn decode(&self, sym: Sym, valuation: &Valuation) -> Value {
        let decode = |sym| self.decode(sym, valuation);
        let holding = |guarded: &Guarded| {
            guarded.iter().filter(|(_, guard)| valuation.bit(*guard)).map(|&(sym, _)| decode(sym)).collect::<Vec<_>>()
        };
        match self.form(sym) {
            Form::Known(value) | Form::Described(value) => value,
            Form::Bool(bit) => valuation.bit(bit).into(),
            Form::Number(number) => number.value(valuation).into(),
            Form::Choice(alternatives) => holding(&alternatives).pop().unwrap_or(Value::Bool(false)),
            Form::Set(members) => Value::set(holding(&members)),
            Form::Function(table) => {
                let present = table.entries.iter().filter(|entry| valuation.bit(entry.present));
                Value::function(present.map(|entry| (decode(entry.key), decode(entry.value))))
            }
            Form::Lazy(..) | Form::Closure(_) | Form::Frame(_) => Value::Bool(false),
        }
    }
}

/// The guard of `sym` itself in a sorted list.
pub(super) fn guard_of(guarded: &[(Sym, Bit)], sym: Sym) -> Bit {
    guarded.binary_search_by_key(&sym, |&(sym, _)| sym).map_or(Bit::FALSE, |index| guarded[index].1)
}

/// The part of a sorted list that is not known.
pub(super) fn loose(guarded: &[(Sym, Bit)]) -> &[(Sym, Bit)] {
    &guarded[guarded.partition_point(|(sym, _)| sym.is_known())..]
}
