//! Between a state and its bits.

use super::{Body, Cell, Field, Layout, Selector, Slot};
use crate::value::{Func, Set, State, Value};
use num_bigint::BigInt;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packed {
    /// Bit `i` is bit `i % 64` of word `i / 64`.
    pub words: Vec<u64>,
    pub ints: Vec<BigInt>,
}

impl Layout {
    /// `None` if the state does not fit.
    pub fn pack(&self, state: &[Value]) -> Option<Packed> {
        let mut packed =
            Packed { words: vec![0; self.bit_count().div_ceil(64)], ints: vec![BigInt::ZERO; self.int_count] };
        self.cells.iter().zip(state).try_for_each(|(cell, value)| packed.store(cell, value))?;
        Some(packed)
    }

    /// `packed` must be well formed.
    pub fn unpack(&self, packed: &Packed) -> State {
        self.cells.iter().map(|cell| packed.load(cell)).collect()
    }
}

impl Body {
    fn accepts(&self, value: &Value) -> bool {
        match (self, value) {
            (Body::Atom(atom), _) => atom == value,
            (Body::Slots(slots), Value::Set(_)) => slots[0].value.is_none(),
            (Body::Slots(slots), Value::Func(_)) => slots[0].value.is_some(),
            (Body::Word { .. } | Body::Integer(_), Value::Int(_))
            | (Body::Integer(_), Value::Big(_))
            | (Body::Set { .. }, Value::Set(_))
            | (Body::Function { .. }, Value::Func(_)) => true,
            _ => false,
        }
    }
}

impl Packed {
    pub fn bit(&self, bit: u32) -> bool {
        self.words[bit as usize / 64] >> (bit % 64) & 1 == 1
    }

    fn set(&mut self, bit: u32) {
        self.words[bit as usize / 64] |= 1 << (bit % 64);
    }

    pub(super) fn store(&mut self, cell: &Cell, value: &Value) -> Option<()> {
        let (selector, body) = cell.alternatives.iter().find(|(_, body)| body.accepts(value))?;
        if let Selector::Set(bit) = selector {
            self.set(*bit);
        }
        match (body, value) {
            (Body::Word { sign, digits }, &Value::Int(n)) => {
                let magnitude = n ^ (n >> 63);
                (magnitude >> digits.len() == 0).then_some(())?;
                if n < 0 {
                    self.set((*sign)?);
                }
                (0..digits.len())
                    .filter(|position| magnitude >> position & 1 == 1)
                    .for_each(|position| self.set(digits[position]));
            }
            (Body::Integer(slot), _) => self.ints[*slot as usize] = value.to_big()?,
            (Body::Set { elements, first }, Value::Set(set)) => {
                for element in set.iter() {
                    self.set(first + elements.get_index_of(element)? as u32);
                }
            }
            (Body::Function { fields, is_sequence }, Value::Func(function)) => {
                (function.is_sequence() || !is_sequence).then_some(())?;
                self.store_fields(fields, function)?;
            }
            (Body::Slots(slots), Value::Set(set)) => self.store_slots(slots, set, set)?,
            (Body::Slots(slots), Value::Func(function)) => {
                self.store_slots(slots, function.keys(), function.values())?
            }
            _ => {}
        }
        Some(())
    }

    fn store_fields(&mut self, fields: &[Field], function: &Func) -> Option<()> {
        let mut entries = function.iter().peekable();
        for field in fields {
            match entries.next_if(|&(key, _)| *key == field.key) {
                Some((_, value)) => {
                    field.present.into_iter().for_each(|bit| self.set(bit));
                    self.store(&field.cell, value)?;
                }
                None => _ = field.present?,
            }
        }
        entries.next().is_none().then_some(())
    }

    fn store_slots(&mut self, slots: &[Slot], keys: &[Value], values: &[Value]) -> Option<()> {
        for (slot, (key, value)) in slots.get(..keys.len())?.iter().zip(keys.iter().zip(values)) {
            self.set(slot.present);
            self.store(&slot.key, key)?;
            slot.value.iter().try_for_each(|cell| self.store(cell, value))?;
        }
        Some(())
    }

    fn load(&self, cell: &Cell) -> Value {
        let selected = cell.alternatives.iter().find(|(selector, _)| match *selector {
            Selector::Always => true,
            Selector::Set(bit) => self.bit(bit),
            Selector::Clear(bit) => !self.bit(bit),
        });
        match &selected.unwrap_or(&cell.alternatives[0]).1 {
            Body::Atom(value) => value.clone(),
            Body::Word { sign, digits } => {
                let magnitude = digits.iter().rev().fold(0, |high, &digit| high << 1 | i64::from(self.bit(digit)));
                Value::Int(if sign.is_some_and(|sign| self.bit(sign)) { !magnitude } else { magnitude })
            }
            Body::Integer(slot) => self.ints[*slot as usize].clone().into(),
            Body::Set { elements, first } => {
                let present = (*first..).zip(elements).filter(|&(bit, _)| self.bit(bit));
                Set::from_sorted(present.map(|(_, element)| element.clone()).collect()).into()
            }
            Body::Function { fields, .. } => {
                let present = fields.iter().filter(|field| field.present.is_none_or(|bit| self.bit(bit)));
                Value::function(present.map(|field| (field.key.clone(), self.load(&field.cell))))
            }
            Body::Slots(slots) => {
                let present = slots.iter().filter(|slot| self.bit(slot.present));
                match slots[0].value {
                    None => Value::set(present.map(|slot| self.load(&slot.key))),
                    Some(_) => Value::function(
                        present.filter_map(|slot| Some((self.load(&slot.key), self.load(slot.value.as_ref()?)))),
                    ),
                }
            }
        }
    }
}
