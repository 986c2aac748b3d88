//! The bits that store a symbolic value, and the condition under which it does not fit.

use super::{Body, Cell, Field, Layout, Selector, Slot, Wiring};
use crate::encode::encoder::Encoder;
use crate::encode::symbolic::{Cases, Entry, Numeric, Sym, Table, loose};
use crate::encode::{Bit, Int};
use crate::value::{Kind, Value};
use itertools::{EitherOrBoth, Itertools};

/// The slots that change. They mean nothing where `misfit` holds.
#[derive(Clone, Default)]
pub(in crate::encode) struct Writes {
    pub bits: Vec<(u32, Bit)>,
    pub ints: Vec<(u32, Int)>,
    pub misfit: Bit,
}

/// When a cell exists after the step.
#[derive(Clone, Copy)]
struct Live {
    holds: Bit,
    /// Whether that is exactly when it did before, so that what keeps its value needs no write.
    is_stable: bool,
}

struct Writer<'w, 'e> {
    encoder: &'w mut Encoder<'e>,
    old: &'w Wiring,
    writes: Writes,
}

impl Encoder<'_> {
    /// Stores `value` in a variable. Without `keep`, every slot is written.
    pub fn store(&mut self, layout: &Layout, old: &Wiring, variable: usize, value: Sym, keep: bool) -> Writes {
        let mut writer = Writer { encoder: self, old, writes: Writes::default() };
        writer.cell(&layout.cells[variable], value, Live { holds: Bit::TRUE, is_stable: keep });
        writer.writes.bits.sort_unstable();
        writer.writes
    }
}

impl Writer<'_, '_> {
    fn misfit(&mut self, live: Live, condition: Bit) {
        self.writes.misfit = self.encoder.any_of_both([(Bit::TRUE, self.writes.misfit), (live.holds, condition)]);
    }

    /// Returns when what the bit governs exists.
    fn bit(&mut self, slot: u32, value: Bit, live: Live) -> Live {
        if live.is_stable && value == self.old.bit(slot) {
            return Live { holds: value, is_stable: true };
        }
        let holds = self.encoder.terms.and(live.holds, value);
        self.writes.bits.push((slot, holds));
        Live { holds, is_stable: false }
    }

    fn cell(&mut self, cell: &Cell, value: Sym, live: Live) {
        if (live.is_stable && value == self.old.values[cell.id]) || self.encoder.is_halted() {
            return;
        }
        let cases = if live.holds == Bit::FALSE { Cases::new() } else { self.encoder.cases(value) };
        // By case: whether some alternative takes it.
        let mut taken = vec![Bit::FALSE; cases.len()];
        for (selector, body) in &cell.alternatives {
            let mut mine = Cases::new();
            for (&(case, guard), taken) in cases.iter().zip(&mut taken) {
                let takes = self.takes(body, case);
                *taken = self.encoder.terms.or(*taken, takes);
                mine.extend((takes != Bit::FALSE).then(|| (case, self.encoder.terms.and(guard, takes))));
            }
            let inner = match *selector {
                Selector::Set(bit) => {
                    let selected = self.encoder.terms.any(mine.iter().map(|&(_, guard)| guard));
                    self.bit(bit, selected, live)
                }
                _ => live,
            };
            if !matches!(body, Body::Atom(_)) {
                let value = self.encoder.merge(&mine);
                self.body(body, cell.id, value, inner);
            }
        }
        let fits = self.encoder.pick(&taken.into_iter().zip(cases.iter().map(|&(_, guard)| guard)).collect_vec());
        self.misfit(live, !fits);
    }

    fn takes(&mut self, body: &Body, case: Sym) -> Bit {
        let (known, kind) = (self.encoder.syms.value(case), self.encoder.syms.kind(case));
        Bit::from(match body {
            Body::Atom(atom @ (Value::Int(_) | Value::Big(_))) if known.is_none() && kind == Some(Kind::Int) => {
                let atom = self.encoder.syms.known(atom);
                return self.encoder.same(atom, case);
            }
            Body::Atom(atom) => known == Some(atom),
            _ if matches!(known, Some(Value::Lazy(_))) => false,
            Body::Word { .. } => kind == Some(Kind::Int) && self.encoder.bounds(case).is_some(),
            Body::Integer(_) => kind == Some(Kind::Int),
            Body::Set { .. } => kind == Some(Kind::Set),
            Body::Function { .. } => kind == Some(Kind::Func),
            Body::Slots(slots) => kind == Some(if slots[0].value.is_some() { Kind::Func } else { Kind::Set }),
        })
    }

    /// `value` is of the body's kind, or undefined.
    fn body(&mut self, body: &Body, cell: usize, value: Sym, live: Live) {
        match body {
            Body::Atom(_) => {}
            Body::Word { sign, digits } => self.word(*sign, digits, value, live),
            Body::Integer(slot) => {
                let zero = self.encoder.terms.constant(0);
                let term = self.encoder.term_of(value).unwrap_or(zero);
                if !live.is_stable || term != self.old.ints[*slot as usize] {
                    self.writes.ints.push((*slot, self.encoder.terms.select(live.holds, term, zero)));
                }
            }
            Body::Set { .. } => self.set(&self.old.candidates[cell], value, live),
            Body::Function { fields, is_sequence } => {
                self.fields(fields, *is_sequence, &self.old.keys[cell], value, live)
            }
            Body::Slots(slots) => self.slots(slots, value, live),
        }
    }

    fn word(&mut self, sign: Option<u32>, digits: &[u32], value: Sym, live: Live) {
        let word = match self.encoder.numeric(value) {
            Some(Numeric::Word(word)) => word,
            _ => crate::encode::word::Word::constant(0),
        };
        match sign {
            Some(slot) => _ = self.bit(slot, word.sign(), live),
            None => self.misfit(live, word.sign()),
        }
        for position in 0..digits.len().max(word.digit_count()) {
            let digit = if sign.is_some() { word.digit(&mut self.encoder.terms, position) } else { word.bit(position) };
            match digits.get(position) {
                Some(&slot) => _ = self.bit(slot, digit, live),
                None => self.misfit(live, digit),
            }
        }
    }

    /// The candidates that a loose element or key may be, by index. Being none of them is a misfit.
    fn locate(&mut self, candidates: &[(Sym, u32)], (element, present): (Sym, Bit), live: Live) -> Vec<(usize, Bit)> {
        let (found, fits) = self.encoder.find_among(candidates, element);
        let outside = self.encoder.terms.and(present, !fits);
        self.misfit(live, outside);
        found.into_iter().map(|(index, guard)| (index, self.encoder.terms.and(present, guard))).collect()
    }

    fn set(&mut self, candidates: &[(Sym, u32)], value: Sym, live: Live) {
        let members = self.encoder.members(value);
        let mut bits = Vec::with_capacity(candidates.len());
        let known = &members[..members.len() - loose(&members).len()];
        for pair in candidates.iter().merge_join_by(known, |candidate, member| candidate.0.cmp(&member.0)) {
            match pair {
                EitherOrBoth::Left(_) => bits.push(Bit::FALSE),
                EitherOrBoth::Both(_, &(_, present)) => bits.push(present),
                EitherOrBoth::Right(&(_, present)) => self.misfit(live, present),
            }
        }
        for &member in loose(&members) {
            for (index, is_it) in self.locate(candidates, member, live) {
                bits[index] = self.encoder.terms.or(bits[index], is_it);
            }
        }
        candidates.iter().zip(bits).for_each(|(&(_, slot), bit)| _ = self.bit(slot, bit, live));
    }

    fn fields(&mut self, fields: &[Field], is_sequence: bool, keys: &[(Sym, u32)], value: Sym, live: Live) {
        let table = self.encoder.table(value);
        if is_sequence && !table.is_sequence {
            let fits = self.encoder.items_of_table(&table).1;
            self.misfit(live, !fits);
        }
        let mut sources = vec![Cases::new(); fields.len()];
        for entry in table.entries.iter() {
            for (index, is_it) in self.locate(keys, (entry.key, entry.present), live) {
                sources[keys[index].1 as usize].push((entry.value, is_it));
            }
        }
        for (field, sources) in fields.iter().zip(sources) {
            let present = self.encoder.terms.any(sources.iter().map(|&(_, guard)| guard));
            if field.present.is_none() {
                self.misfit(live, !present);
            }
            let inner = field.present.map_or(live, |slot| self.bit(slot, present, live));
            let value = self.encoder.merge(&sources);
            self.cell(&field.cell, value, inner);
        }
    }

    /// What stays in the value keeps its slot, and what is new takes the first free one.
    fn slots(&mut self, slots: &[Slot], value: Sym, live: Live) {
        let Table { entries, .. } = match slots[0].value {
            Some(_) => self.encoder.table(value),
            None => Table::of_members(&self.encoder.members(value)),
        };
        let mut arriving = entries.to_vec();
        let kept = slots.iter().map(|slot| {
            let key = self.old.values[slot.key.id];
            let value = slot.value.as_ref().map_or(key, |cell| self.old.values[cell.id]);
            let position = arriving.iter().position(|entry| entry.key == key);
            position.map_or(Entry { key, present: Bit::FALSE, value }, |position| arriving.remove(position))
        });
        let mut held = kept.collect_vec();
        let (encoder, is_function) = (&mut *self.encoder, slots[0].value.is_some());
        let mut no_room = Bit::FALSE;
        for entry in arriving {
            let repeated =
                encoder.is_any_of(&held.iter().map(|slot| (slot.key, slot.present)).collect_vec(), entry.key);
            let mut waiting = encoder.terms.and(entry.present, !repeated);
            for slot in &mut held {
                let takes = encoder.terms.and(waiting, !slot.present);
                let present = encoder.terms.or(slot.present, waiting);
                waiting = encoder.terms.and(waiting, slot.present);
                let value = if is_function { encoder.select(takes, entry.value, slot.value) } else { slot.value };
                *slot = Entry { key: encoder.select(takes, entry.key, slot.key), present, value };
            }
            no_room = encoder.terms.or(no_room, waiting);
        }
        self.misfit(live, no_room);
        for (slot, entry) in slots.iter().zip(held) {
            let inner = self.bit(slot.present, entry.present, live);
            self.cell(&slot.key, entry.key, inner);
            slot.value.iter().for_each(|cell| self.cell(cell, entry.value, inner));
        }
    }
}

impl Encoder<'_> {
    /// The known `candidates` that `element` may be, by index, and whether it is one of them.
    fn find_among(&mut self, candidates: &[(Sym, u32)], element: Sym) -> (Cases<usize>, Bit) {
        let position = |sym: Sym| candidates.binary_search_by_key(&sym, |&(candidate, _)| candidate).ok();
        if let Some(cases) = self.alternatives(element, candidates.len().clamp(1, 16)) {
            let fits = self.test_cases(&cases, |_, case| Bit::from(position(case).is_some()));
            return (cases.iter().filter_map(|&(case, guard)| Some((position(case)?, guard))).collect(), fits);
        }
        let found =
            candidates.iter().enumerate().map(|(index, &(candidate, _))| (index, self.same(candidate, element)));
        let found: Cases<usize> = found.filter(|&(_, is_it)| is_it != Bit::FALSE).collect();
        let fits = self.terms.any(found.iter().map(|&(_, is_it)| is_it));
        (found, fits)
    }
}
