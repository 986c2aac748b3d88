//! Where each part of a state lives among the bits and integers of a transition system.
//!
//! Whatever is absent is zero, so a state has one bit pattern unless slots hold a part of it.

mod convert;
mod pack;
mod plan;
mod read;
mod write;

pub use convert::Conversion;
pub use pack::Packed;
pub(super) use read::Wiring;

use super::{Fact, Place};
use crate::model::VarId;
use crate::value::Value;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub struct Layout {
    cells: Vec<Cell>,
    cell_count: usize,
    /// By bit.
    facts: Vec<Fact>,
    when_clear: Vec<Option<Fact>>,
    /// The facts whose truth flips with a bit, or with none if they hold when all bits are clear.
    flips: Vec<(Option<u32>, Fact)>,
    integers: Vec<Number>,
    int_count: usize,
}

/// The value in one place: the alternative whose selector holds.
pub struct Cell {
    id: usize,
    pub alternatives: Vec<(Selector, Body)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selector {
    Always,
    Set(u32),
    /// Only for an atom, the first of two alternatives.
    Clear(u32),
}

pub enum Body {
    Atom(Value),
    Word {
        sign: Option<u32>,
        digits: Vec<u32>,
    },
    Integer(u32),
    /// One bit for each candidate element, from `first` on.
    Set {
        elements: IndexSet<Value, FxBuildHasher>,
        first: u32,
    },
    /// Ascending by key.
    Function {
        fields: Vec<Field>,
        is_sequence: bool,
    },
    /// The elements of a set, or the entries of a function, in any order.
    Slots(Vec<Slot>),
}

pub struct Field {
    pub key: Value,
    /// `None` if the key is always in the domain.
    pub present: Option<u32>,
    pub cell: Cell,
}

pub struct Slot {
    pub present: u32,
    pub key: Cell,
    /// `None` in a set.
    pub value: Option<Cell>,
}

/// An integer that is not one bit for each value.
#[derive(Clone, Debug)]
pub enum Number {
    /// The number with these digits, least significant first, complemented if `sign` is set.
    Word {
        place: Place,
        sign: Option<u32>,
        digits: Vec<u32>,
    },
    Unbounded {
        place: Place,
        slot: u32,
    },
}

impl Layout {
    pub fn bit_count(&self) -> usize {
        self.facts.len()
    }

    pub fn int_count(&self) -> usize {
        self.int_count
    }

    pub fn cell(&self, variable: VarId) -> &Cell {
        &self.cells[variable.index()]
    }

    /// What each bit says when it is set.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// What a bit says when it is clear and its place exists, if it decides between two alternatives.
    pub fn fact_when_clear(&self, bit: u32) -> Option<&Fact> {
        self.when_clear[bit as usize].as_ref()
    }

    /// Those outside slots.
    pub fn integers(&self) -> &[Number] {
        &self.integers
    }

    /// The fingerprint of a state after `permutation` is the first result, XORed with the key of each bit that is set.
    /// This holds for a circuit's layout.
    pub fn keys_under(&self, permutation: Option<&Value>) -> (u64, Vec<u64>) {
        let (mut base, mut keys) = (0, vec![0; self.bit_count()]);
        for (bit, fact) in &self.flips {
            let key = permutation.map_or_else(|| fact.key(), |permutation| fact.permuted(permutation).key());
            *bit.map_or(&mut base, |bit| &mut keys[bit as usize]) ^= key;
        }
        (base, keys)
    }
}
