//! Equality, and the order in which CHOOSE and folds meet values.

use super::{Entry, Form, Sym, Table, guard_of, loose};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::value::Kind;
use itertools::{EitherOrBoth, Itertools};

impl Encoder<'_> {
    /// `a = b`, which is an error for values of different kinds unless one is a model value.
    pub fn equal(&mut self, a: Sym, b: Sym) -> Bit {
        let (a, b) = (self.settle(a), self.settle(b));
        if a.is_known() && b.is_known() {
            let answer = self.ask_evaluator(&[a, b], |evaluator, pair| Ok(evaluator.equal(&pair[0], &pair[1])?.into()));
            return self.truth(answer);
        }
        let (left, right) = (self.kinds(a), self.kinds(b));
        for (x, y) in left.into_iter().cartesian_product(right).filter(|(x, y)| x != y) {
            let (first, second) = (self.is_of_kind(a, x), self.is_of_kind(b, y));
            self.raise_if_both(first, second);
        }
        self.same(a, b)
    }

    /// The kinds that a value can have, but for model values, which compare with anything.
    fn kinds(&self, sym: Sym) -> smallvec::SmallVec<[Kind; 4]> {
        let mut kinds = smallvec::SmallVec::new();
        for kind in self.cases(sym).iter().filter_map(|&(case, _)| self.syms.kind(case)) {
            if kind != Kind::Model && !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        kinds
    }

    pub fn is_of_kind(&mut self, sym: Sym, kind: Kind) -> Bit {
        self.test_cases(&self.cases(sym), |this, case| Bit::from(this.syms.kind(case) == Some(kind)))
    }

    /// Whether two settled values are the same. Values of different kinds are not.
    pub fn same(&mut self, a: Sym, b: Sym) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        if a == b || b.is_known() {
            return Bit::from(a == b);
        }
        if let Some(Form::Choice(cases)) = self.syms.symbolic_form(b)
            && a.is_known()
            && loose(cases).is_empty()
        {
            return guard_of(cases, a);
        }
        self.remember(
            |memos| &mut memos.same,
            (a, b),
            |this| {
                let (left, right) = (this.cases(a), this.cases(b));
                if let (Some(Form::Bool(x)), Some(Form::Bool(y))) =
                    (this.syms.symbolic_form(a), this.syms.symbolic_form(b))
                {
                    return this.terms.iff(*x, *y);
                }
                let mut same = Bit::FALSE;
                for &(x, guard) in &left {
                    let candidates = if x.is_known() { loose(&right) } else { &right[..] };
                    let mut matches = if x.is_known() { guard_of(&right, x) } else { Bit::FALSE };
                    for &(y, inner) in candidates {
                        let alike = this.same_case(x, y);
                        let alike = this.terms.and(inner, alike);
                        matches = this.terms.or(matches, alike);
                    }
                    let here = this.terms.and(guard, matches);
                    same = this.terms.or(same, here);
                }
                same
            },
        )
    }

    fn same_case(&mut self, a: Sym, b: Sym) -> Bit {
        let kind = self.syms.kind(a);
        match kind {
            _ if a == b || kind != self.syms.kind(b) || self.is_halted() => Bit::from(a == b),
            Some(Kind::Int) => self.numbers_equal(a, b),
            Some(Kind::Set) => self.same_sets(a, b),
            Some(Kind::Func) => {
                let (a, b) = (self.table(a), self.table(b));
                self.same_tables(&a, &b)
            }
            _ => Bit::FALSE,
        }
    }

    fn same_sets(&mut self, a: Sym, b: Sym) -> Bit {
        let (left, right) = (self.members(a), self.members(b));
        if !loose(&left).is_empty() || !loose(&right).is_empty() {
            let (within, covers) = (self.is_subset(a, b), self.is_subset(b, a));
            return self.terms.and(within, covers);
        }
        let pairs = left.iter().merge_join_by(right.iter(), |x, y| x.0.cmp(&y.0));
        let pairs = pairs.map(|pair| pair.map_any(|x| x.1, |y| y.1).or(Bit::FALSE, Bit::FALSE)).collect_vec();
        if pairs.iter().any(|&(x, y)| x == !y) {
            return Bit::FALSE;
        }
        let agree = pairs.into_iter().map(|(x, y)| self.terms.iff(x, y)).collect_vec();
        self.terms.all(agree)
    }

    fn same_tables(&mut self, a: &Table, b: &Table) -> Bit {
        if a.has_loose_keys() || b.has_loose_keys() {
            let (within, covers) = (self.entries_within(a, b), self.entries_within(b, a));
            return self.terms.and(within, covers);
        }
        // No conjunction is built until every field may agree: most pairs of messages differ in one for certain.
        let mut conditions = smallvec::SmallVec::<[Bit; 16]>::new();
        for pair in a.entries.iter().merge_join_by(b.entries.iter(), |x, y| x.key.cmp(&y.key)) {
            let agree = match pair {
                EitherOrBoth::Left(only) | EitherOrBoth::Right(only) => !only.present,
                EitherOrBoth::Both(x, y) => {
                    let values = self.same(x.value, y.value);
                    let (domains, values) =
                        (self.terms.iff(x.present, y.present), self.terms.implies(x.present, values));
                    self.terms.and(domains, values)
                }
            };
            if agree == Bit::FALSE {
                return agree;
            }
            conditions.push(agree);
        }
        self.terms.all(conditions)
    }

    fn entries_within(&mut self, part: &Table, whole: &Table) -> Bit {
        let mut within = Bit::TRUE;
        for entry in part.entries.iter().filter(|entry| !whole.entries.contains(entry)) {
            let matches = self.entries_at(whole, entry.key);
            let found = matches.iter().map(|&(value, guard)| (self.same(value, entry.value), guard)).collect_vec();
            let found = self.any_of_both(found);
            let covered = self.terms.implies(entry.present, found);
            within = self.terms.and(within, covered);
        }
        within
    }

    /// Whether `a` comes strictly before `b` in the evaluator's order.
    pub(super) fn precedes(&mut self, a: Sym, b: Sym) -> Bit {
        if a == b {
            return Bit::FALSE;
        }
        self.test_cases(&self.cases(a), |this, x| this.test_cases(&this.cases(b), |this, y| this.case_precedes(x, y)))
    }

    fn case_precedes(&mut self, a: Sym, b: Sym) -> Bit {
        let kinds = (self.syms.kind(a), self.syms.kind(b));
        let (left, right) = match kinds.0 {
            _ if a.is_known() && b.is_known() => return Bit::from(self.syms.value(a) < self.syms.value(b)),
            _ if kinds.0 != kinds.1 => return Bit::from(kinds.0 < kinds.1),
            Some(Kind::Int) => return !self.less_eq(b, a),
            Some(Kind::Set) => (Table::of_members(&self.members(a)), Table::of_members(&self.members(b))),
            _ => (self.table(a), self.table(b)),
        };
        if !left.has_loose_keys() && !right.has_loose_keys() {
            return self.table_precedes(&left, &right);
        }
        let [left, right] = [left, right].map(|table| self.keys_then_values(&table));
        self.precedes(left, right)
    }

    /// A pair of tuples that sorts as the function does.
    fn keys_then_values(&mut self, table: &Table) -> Sym {
        let domain = self.set(table.entries.iter().map(|entry| (entry.key, entry.present)));
        let keys = self.ascending(domain);
        let values = keys.iter().map(|&(key, present)| {
            let values = self.entries_at(table, key);
            (self.merge(&values), present)
        });
        let values = values.collect_vec();
        let pair = [&keys[..], &values].map(|items| {
            let items = self.compact(items, usize::MAX);
            (self.sequence(&items), Bit::TRUE)
        });
        self.sequence(&pair)
    }

    /// By the size of the domain, then by its elements, then by the values.
    fn table_precedes(&mut self, a: &Table, b: &Table) -> Bit {
        let absent = Entry { key: Sym::UNDEFINED, present: Bit::FALSE, value: Sym::UNDEFINED };
        let pairs = a.entries.iter().copied().merge_join_by(b.entries.iter().copied(), |x, y| x.key.cmp(&y.key));
        let mut pairs = pairs.map(|pair| pair.or(absent, absent)).collect_vec();
        pairs.sort_by_key(|(x, y)| std::cmp::Reverse(self.syms.value(x.key.min(y.key))));
        let mut precedes = Bit::FALSE;
        for (x, y) in &pairs {
            let both = self.terms.and(x.present, y.present);
            if both != Bit::FALSE {
                let (same, less) =
                    (self.same(x.value, y.value), self.guarded(both, |this| this.precedes(x.value, y.value)));
                let decides = self.terms.and(both, !same);
                precedes = self.terms.ite(decides, less, precedes);
            }
        }
        for (x, y) in &pairs {
            let decides = self.terms.xor(x.present, y.present);
            precedes = self.terms.ite(decides, x.present, precedes);
        }
        let [left, right] =
            [a, b].map(|table| self.count(&table.entries.iter().map(|entry| entry.present).collect_vec()));
        let (same_size, smaller) = (self.same(left, right), self.less_eq(left, right));
        self.terms.ite(same_size, precedes, smaller)
    }
}
