//! The symbolic values that a layout's bits denote, and when they are well formed.

use super::{Body, Cell, Layout, Selector, Slot};
use crate::encode::encoder::Encoder;
use crate::encode::symbolic::{Entry, Numeric, Sym};
use crate::encode::word::Word;
use crate::encode::{Bit, Int, Leaf};
use itertools::Itertools;

/// One state of a layout, as terms.
pub(in crate::encode) struct Wiring {
    pub(super) bits: Vec<Bit>,
    pub(super) ints: Vec<Int>,
    /// By cell: its value.
    pub(super) values: Vec<Sym>,
    /// By cell: its candidate elements, sorted, each with its bit.
    pub(super) candidates: Vec<Vec<(Sym, u32)>>,
    /// By cell: its keys, sorted, each with the index of its field.
    pub(super) keys: Vec<Vec<(Sym, u32)>>,
    pub variables: Vec<Sym>,
}

impl Wiring {
    pub(super) fn bit(&self, bit: u32) -> Bit {
        self.bits[bit as usize]
    }

    pub(super) fn selects(&self, selector: Selector) -> Bit {
        match selector {
            Selector::Always => Bit::TRUE,
            Selector::Set(bit) => self.bit(bit),
            Selector::Clear(bit) => !self.bit(bit),
        }
    }
}

impl Encoder<'_> {
    pub fn wire(&mut self, layout: &Layout, leaf: fn(u32) -> Leaf) -> Wiring {
        let mut wiring = Wiring {
            bits: (0..layout.bit_count() as u32).map(|bit| self.terms.bool_leaf(leaf(bit))).collect(),
            ints: (0..layout.int_count as u32).map(|slot| self.terms.int_leaf(leaf(slot))).collect(),
            values: vec![Sym::UNDEFINED; layout.cell_count],
            candidates: vec![Vec::new(); layout.cell_count],
            keys: vec![Vec::new(); layout.cell_count],
            variables: Vec::new(),
        };
        wiring.variables = layout.cells.iter().map(|cell| self.read_cell(cell, &mut wiring)).collect();
        wiring
    }

    fn read_cell(&mut self, cell: &Cell, wiring: &mut Wiring) -> Sym {
        let alternatives = cell
            .alternatives
            .iter()
            .map(|(selector, body)| (self.read_body(body, cell.id, wiring), wiring.selects(*selector)));
        let alternatives = alternatives.collect_vec();
        wiring.values[cell.id] = self.merge(&alternatives);
        wiring.values[cell.id]
    }

    fn read_body(&mut self, body: &Body, cell: usize, wiring: &mut Wiring) -> Sym {
        match body {
            Body::Atom(value) => self.syms.known(value),
            Body::Word { sign, digits } => {
                let digits = digits.iter().map(|&digit| wiring.bit(digit)).collect_vec();
                let word =
                    Word::from_digits(&mut self.terms, sign.map_or(Bit::FALSE, |sign| wiring.bit(sign)), &digits);
                self.number(Numeric::Word(word))
            }
            Body::Integer(slot) => self.number(Numeric::Term(wiring.ints[*slot as usize])),
            Body::Set { elements, first } => {
                wiring.candidates[cell] =
                    elements.iter().map(|element| self.syms.known(element)).zip(*first..).sorted().collect();
                self.set(wiring.candidates[cell].iter().map(|&(element, bit)| (element, wiring.bit(bit))))
            }
            Body::Function { fields, is_sequence } => {
                let entries = fields.iter().map(|field| Entry {
                    key: self.syms.known(&field.key),
                    present: field.present.map_or(Bit::TRUE, |bit| wiring.bit(bit)),
                    value: self.read_cell(&field.cell, wiring),
                });
                let entries = entries.collect_vec();
                wiring.keys[cell] = entries.iter().map(|entry| entry.key).zip(0..).sorted().collect();
                self.function(entries, *is_sequence)
            }
            Body::Slots(slots) => self.read_slots(slots, wiring),
        }
    }

    fn read_slots(&mut self, slots: &[Slot], wiring: &mut Wiring) -> Sym {
        let keys = slots.iter().map(|slot| (self.read_cell(&slot.key, wiring), wiring.bit(slot.present))).collect_vec();
        if slots[0].value.is_none() {
            return self.set(keys);
        }
        // Of two slots with one key the first counts, so that every pattern is a function.
        let entries = slots.iter().zip(&keys).enumerate().filter_map(|(index, (slot, &(key, present)))| {
            let repeated = self.is_any_of(&keys[..index], key);
            Some(Entry {
                key,
                present: self.terms.and(present, !repeated),
                value: self.read_cell(slot.value.as_ref()?, wiring),
            })
        });
        let entries = entries.collect_vec();
        self.function(entries, false)
    }

    /// Each cell that exists has one alternative, and all else is zero.
    pub fn well_formed(&mut self, layout: &Layout, wiring: &Wiring) -> Bit {
        let mut rules = Vec::new();
        layout.cells.iter().for_each(|cell| self.cell_rules(cell, Bit::TRUE, wiring, &mut rules));
        self.terms.all(rules)
    }

    fn cell_rules(&mut self, cell: &Cell, exists: Bit, wiring: &Wiring, rules: &mut Vec<Bit>) {
        let selectors = cell.alternatives.iter().map(|&(selector, _)| wiring.selects(selector)).collect_vec();
        if matches!(cell.alternatives[0].0, Selector::Set(_)) {
            let (any, single) = self.terms.any_and_at_most_one(&selectors);
            rules.extend([self.terms.implies(exists, any), single]);
        }
        for (selector, body) in &cell.alternatives {
            let mut within = |this: &mut Self, outer: Bit, bit: Option<u32>| {
                rules.extend(bit.map(|bit| this.terms.implies(wiring.bit(bit), outer)));
                bit.map_or(outer, |bit| wiring.bit(bit))
            };
            let live = within(self, exists, if let Selector::Set(bit) = selector { Some(*bit) } else { None });
            let mut inner = Vec::new();
            match body {
                Body::Atom(_) => {}
                Body::Word { sign, digits } => {
                    sign.iter().chain(digits).for_each(|&bit| _ = within(self, live, Some(bit)))
                }
                Body::Integer(slot) => {
                    let zero = self.terms.constant(0);
                    let is_zero = self.terms.equal(wiring.ints[*slot as usize], zero);
                    rules.push(self.terms.or(live, is_zero));
                }
                Body::Set { elements, first } => {
                    (*first..).take(elements.len()).for_each(|bit| _ = within(self, live, Some(bit)))
                }
                Body::Function { fields, is_sequence } => {
                    for field in fields {
                        let outer = inner.last().filter(|_| *is_sequence).map_or(live, |&(_, before)| before);
                        inner.push((&field.cell, within(self, outer, field.present)));
                    }
                }
                Body::Slots(slots) => {
                    for slot in slots {
                        let present = within(self, live, Some(slot.present));
                        inner.extend(slot.value.iter().chain([&slot.key]).map(|cell| (cell, present)));
                    }
                }
            }
            inner.into_iter().for_each(|(cell, exists)| self.cell_rules(cell, exists, wiring, rules));
        }
    }
}
