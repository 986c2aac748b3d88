//! Taking a value apart into cases, and the one merge that puts cases together.

use super::{Entry, Form, Guarded, Numeric, Sym, Table};
use crate::encode::encoder::Encoder;
use crate::encode::{Bit, Target};
use crate::value::{Kind, Value};
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

pub(in crate::encode) type Cases<T = Sym> = SmallVec<[(T, Bit); 4]>;

impl Encoder<'_> {
    /// Sorted, exclusive and exhaustive. None is a `Choice` or a `Bool`.
    pub fn cases(&self, sym: Sym) -> Cases {
        match self.syms.symbolic_form(sym) {
            Some(Form::Choice(alternatives)) => SmallVec::from_slice(alternatives),
            Some(&Form::Bool(bit)) => smallvec![(Sym::FALSE, !bit), (Sym::TRUE, bit)],
            _ => smallvec![(sym, Bit::TRUE)],
        }
    }

    pub fn map_cases(&mut self, cases: &[(Sym, Bit)], mut compute: impl FnMut(&mut Self, Sym) -> Sym) -> Sym {
        let results = self.for_cases(cases, |this, case| if this.is_halted() { case } else { compute(this, case) });
        self.merge(&results)
    }

    pub fn test_cases(&mut self, cases: &[(Sym, Bit)], test: impl FnMut(&mut Self, Sym) -> Bit) -> Bit {
        let results = self.for_cases(cases, test);
        self.pick(&results)
    }

    fn for_cases<T>(&mut self, cases: &[(Sym, Bit)], mut compute: impl FnMut(&mut Self, Sym) -> T) -> Cases<T> {
        let mut troubles = SmallVec::<[_; 4]>::new();
        let results = cases.iter().map(|&(case, guard)| {
            let (result, trouble) = self.isolated(|this| compute(this, case));
            troubles.push((trouble, guard));
            (result, guard)
        });
        let results = results.collect();
        let trouble = self.pick(&troubles);
        self.raise(trouble);
        results
    }

    /// The bit whose guard holds, given that one does.
    pub fn pick(&mut self, bits: &[(Bit, Bit)]) -> Bit {
        if let Ok(only) = bits.iter().map(|&(bit, _)| bit).all_equal_value() {
            return only;
        }
        let count = |constant: Bit| bits.iter().filter(|&&(bit, _)| bit == constant).count();
        let negate = count(Bit::TRUE) > count(Bit::FALSE);
        self.any_of_both(bits.iter().map(|&(bit, guard)| (bit.negated_if(negate), guard))).negated_if(negate)
    }

    pub fn any_of_both(&mut self, pairs: impl IntoIterator<Item = (Bit, Bit)>) -> Bit {
        pairs.into_iter().fold(Bit::FALSE, |any, (a, b)| {
            let both = self.terms.and(a, b);
            self.terms.or(any, both)
        })
    }

    pub fn select(&mut self, condition: Bit, then: Sym, otherwise: Sym) -> Sym {
        self.merge(&[(then, condition), (otherwise, !condition)])
    }

    /// Sorts, joins the guards of repeats, and drops what is never there.
    pub fn normalize(&mut self, guarded: &mut Cases) {
        guarded.retain(|&mut (sym, guard)| guard != Bit::FALSE && sym != Sym::UNDEFINED);
        guarded.sort_by_key(|&(sym, _)| sym);
        guarded.dedup_by(|repeat, first| {
            if repeat.0 == first.0 {
                first.1 = self.terms.or(first.1, repeat.1);
            }
            repeat.0 == first.0
        });
    }

    /// The value whose guard holds. It is live only where one does, and all that do must be equal.
    pub fn merge(&mut self, alternatives: &[(Sym, Bit)]) -> Sym {
        let mut outer = Cases::from_slice(alternatives);
        self.normalize(&mut outer);
        if let Some(&(only, _)) = outer.iter().find(|&&(_, guard)| guard == Bit::TRUE || outer.len() == 1) {
            return only;
        }
        let truths: Option<SmallVec<[_; 4]>> =
            outer.iter().map(|&(sym, guard)| Some((self.as_bit(sym)?, guard))).collect();
        if let Some(truths) = truths.filter(|truths| !truths.is_empty()) {
            let bit = self.pick(&truths);
            return self.syms.boolean(bit);
        }
        let mut flat = Cases::new();
        for (sym, guard) in outer {
            for (case, inner) in self.cases(sym) {
                flat.push((case, self.terms.and(guard, inner)));
            }
        }
        self.normalize(&mut flat);
        for kind in [Kind::Int, Kind::Set, Kind::Func] {
            self.merge_kind(&mut flat, kind);
        }
        match flat[..] {
            [(only, _)] => only,
            [(Sym::FALSE, _), (Sym::TRUE, bit)] => self.syms.boolean(bit),
            _ => self.syms.intern(Form::Choice(flat.as_slice().into())),
        }
    }

    fn as_bit(&self, sym: Sym) -> Option<Bit> {
        match self.syms.symbolic_form(sym) {
            Some(&Form::Bool(bit)) => Some(bit),
            _ => (sym <= Sym::TRUE).then(|| Bit::from(sym == Sym::TRUE)),
        }
    }

    /// Known alternatives stay apart, which keeps the fields of each together, unless one of their kind is symbolic.
    fn merge_kind(&mut self, flat: &mut Cases, kind: Kind) {
        let belongs = |sym: Sym| {
            self.syms.kind(sym) == Some(kind)
                // A circuit has no number that could hold it.
                && !(self.limits.target == Target::Circuit && matches!(self.syms.value(sym), Some(Value::Big(_))))
                && !matches!(self.syms.symbolic_form(sym), Some(Form::Lazy(..) | Form::Described(_)))
        };
        if !super::loose(flat).iter().any(|&(sym, _)| belongs(sym)) {
            return;
        }
        let (group, rest): (Cases, Cases) = flat.iter().copied().partition(|&(sym, _)| belongs(sym));
        if group.len() > 1 {
            let merged = match kind {
                Kind::Int => self.merge_numbers(&group).map_or(Sym::UNDEFINED, |number: Numeric| self.number(number)),
                Kind::Set => {
                    let members = self.merge_members(&group);
                    self.set_of_sorted(members)
                }
                _ => {
                    let table = self.merge_tables(&group);
                    self.function_of_table(table)
                }
            };
            let guard = self.terms.any(group.iter().map(|&(_, guard)| guard));
            *flat = rest;
            flat.push((merged, guard));
            self.normalize(flat);
        }
    }

    /// As [`Self::pick`] among `total` alternatives, of which those that are left out have a false bit.
    fn pick_among(&mut self, total: usize, bits: &[(Bit, Bit)]) -> Bit {
        if bits.len() == total { self.pick(bits) } else { self.any_of_both(bits.iter().copied()) }
    }

    pub(super) fn merge_members(&mut self, sets: &[(Sym, Bit)]) -> Guarded {
        let mut all = Vec::new();
        for &(set, guard) in sets {
            let members = self.guarded(guard, |this| this.members(set));
            all.extend(members.iter().map(|&(element, present)| (element, (present, guard))));
        }
        all.sort_by_key(|&(element, _)| element);
        let merged = all.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let bits: SmallVec<[_; 4]> = run.iter().map(|&(_, bits)| bits).collect();
            (run[0].0, self.pick_among(sets.len(), &bits))
        });
        merged.filter(|&(_, present)| present != Bit::FALSE).collect()
    }

    pub(super) fn merge_tables(&mut self, functions: &[(Sym, Bit)]) -> Table {
        let (mut all, mut is_sequence) = (Vec::new(), true);
        for &(function, guard) in functions {
            let table = self.guarded(guard, |this| this.table(function));
            is_sequence &= table.is_sequence;
            all.extend(table.entries.iter().map(|&entry| (entry, guard)));
        }
        all.sort_by_key(|(entry, _)| entry.key);
        let merged = all.chunk_by(|a, b| a.0.key == b.0.key).map(|run| {
            let bits: SmallVec<[_; 4]> = run.iter().map(|(entry, guard)| (entry.present, *guard)).collect();
            let values: Cases = run.iter().map(|(entry, guard)| (entry.value, *guard)).collect();
            Entry { key: run[0].0.key, present: self.pick_among(functions.len(), &bits), value: self.merge(&values) }
        });
        Table { entries: merged.filter(|entry| entry.present != Bit::FALSE).collect(), is_sequence }
    }

    /// The cases of one kind. Any other is an error.
    pub fn cases_of_kind(&mut self, sym: Sym, kind: Kind) -> Cases {
        let mut cases = self.cases(sym);
        let wrong = self.test_cases(&cases, |this, case| Bit::from(this.syms.kind(case) != Some(kind)));
        self.raise(wrong);
        cases.retain(|&mut (case, _)| self.syms.kind(case) == Some(kind));
        cases
    }

    pub fn truth(&mut self, sym: Sym) -> Bit {
        self.as_bit(sym).unwrap_or_else(|| super::guard_of(&self.cases_of_kind(sym, Kind::Bool), Sym::TRUE))
    }
}
