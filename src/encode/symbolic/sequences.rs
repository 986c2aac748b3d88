//! Sequences: functions whose domain is `1..n`.

use super::{Entry, Sym, Table};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use itertools::Itertools;

/// The items from the first on, each with whether it is there. Each that is implies the one before it.
pub(in crate::encode) type Items = Vec<(Sym, Bit)>;

impl Encoder<'_> {
    pub fn sequence(&mut self, items: &[(Sym, Bit)]) -> Sym {
        let entries =
            (1..).zip(items).map(|(index, &(value, present))| Entry { key: self.syms.int(index), present, value });
        let entries = entries.collect_vec();
        self.function(entries, true)
    }

    /// The items of a sequence. Anything else is an error.
    pub fn items(&mut self, sequence: Sym) -> Items {
        let table = self.table(sequence);
        let (items, is_sequence) = self.items_of_table(&table);
        self.raise(!is_sequence);
        items
    }

    /// The items, and whether the function is a sequence at all.
    pub fn items_of_table(&mut self, table: &Table) -> (Items, Bit) {
        let mut items = Items::new();
        while items.len() < table.entries.len() {
            let index = self.syms.int(items.len() as i64 + 1);
            let values = self.entries_at(table, index);
            if values.is_empty() {
                break;
            }
            items.push((self.merge(&values), self.terms.any(values.iter().map(|&(_, guard)| guard))));
        }
        if table.is_sequence {
            return (items, Bit::TRUE);
        }
        let mut conditions = items.iter().tuple_windows().map(|(a, b)| self.terms.implies(b.1, a.1)).collect_vec();
        let indices = (1..=items.len() as i64).map(|index| (self.syms.int(index), Bit::TRUE)).collect_vec();
        let indices = self.set(indices);
        for entry in table.entries.iter() {
            let is_index = self.contains(indices, entry.key);
            conditions.push(self.terms.implies(entry.present, is_index));
        }
        (items, self.terms.all(conditions))
    }

    pub fn length(&mut self, items: &[(Sym, Bit)]) -> Sym {
        self.count_prefix(&items.iter().map(|&(_, present)| present).collect_vec())
    }

    /// `front \o back`.
    pub fn concatenate(&mut self, front: &[(Sym, Bit)], back: &[(Sym, Bit)]) -> Items {
        let at_least = |length: usize| match length.checked_sub(1) {
            None => Bit::TRUE,
            Some(last) => front.get(last).map_or(Bit::FALSE, |&(_, present)| present),
        };
        let item = |index: usize| {
            let mut values = Vec::from_iter(front.get(index).copied());
            let mut present = at_least(index + 1);
            for (offset, &(value, there)) in back.iter().enumerate().take(index + 1) {
                let length = index - offset;
                values.push((value, self.terms.and(at_least(length), !at_least(length + 1))));
                let reaches = self.terms.and(at_least(length), there);
                present = self.terms.or(present, reaches);
            }
            (self.merge(&values), present)
        };
        (0..front.len() + back.len()).map(item).collect()
    }

    /// The first `limit` of the items that are kept, closed up.
    pub fn compact(&mut self, kept: &[(Sym, Bit)], limit: usize) -> Items {
        let mut items = Items::new();
        for &item in kept.iter().filter(|(_, keep)| *keep != Bit::FALSE) {
            if !self.is_halted() {
                items = self.concatenate(&items, &[item]);
                items.truncate(limit);
            }
        }
        items
    }

    /// The first item and the rest. An empty sequence is an error.
    pub fn split_first(&mut self, sequence: Sym) -> (Sym, Items) {
        let mut items = self.items(sequence);
        let (first, present) = if items.is_empty() { (Sym::UNDEFINED, Bit::FALSE) } else { items.remove(0) };
        self.raise(!present);
        (first, items)
    }

    pub fn subsequence(&mut self, sequence: Sym, from: Sym, to: Sym) -> Sym {
        let items = self.items(sequence);
        let (one, length) = (self.syms.int(1), self.length(&items));
        let not_empty = self.less_eq(from, to);
        let inside = [self.less_eq(one, from), self.less_eq(to, length)];
        let inside = self.terms.all(inside);
        self.raise_if_both(not_empty, !inside);

        let mut slices = vec![(self.sequence(&[]), !not_empty)];
        for start in 0..items.len() {
            let first = self.syms.int(start as i64 + 1);
            let starts_here = self.same(from, first);
            if starts_here != Bit::FALSE {
                let slice = (start..items.len()).map(|index| {
                    let position = self.syms.int(index as i64 + 1);
                    (items[index].0, self.less_eq(position, to))
                });
                let slice = slice.collect_vec();
                if from.is_known() {
                    return self.sequence(&slice);
                }
                slices.push((self.sequence(&slice), self.terms.and(starts_here, not_empty)));
            }
        }
        self.merge(&slices)
    }
}
