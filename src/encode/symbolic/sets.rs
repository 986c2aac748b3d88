//! Listed sets: guarded candidate elements.

use super::merge::Cases;
use super::{Form, Former, Guarded, Sym, guard_of, loose};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::threshold::threshold;
use crate::value::{Kind, Value};
use itertools::Itertools;

/// A word with no more values than this becomes one candidate for each.
const NARROW_WORD: usize = threshold(64, 2);

impl Encoder<'_> {
    pub fn set(&mut self, elements: impl IntoIterator<Item = (Sym, Bit)>) -> Sym {
        let mut members = Cases::new();
        for (element, present) in elements {
            if element.is_known() {
                members.push((element, present));
            } else if present != Bit::FALSE {
                let cases = self.guarded(present, |this| this.candidates(element));
                members.extend(cases.into_iter().map(|(case, guard)| (case, self.terms.and(present, guard))));
            }
        }
        self.normalize(&mut members);
        self.set_of_sorted(members.as_slice().into())
    }

    /// The cases of an element or a key. A record with symbolic fields stays whole, as its product may be huge.
    pub(super) fn candidates(&mut self, element: Sym) -> Cases {
        let element = self.settle(element);
        let narrow = (self.syms.kind(element) == Some(Kind::Int)).then(|| self.alternatives(element, NARROW_WORD));
        narrow.flatten().unwrap_or_else(|| self.cases(element))
    }

    pub(super) fn set_of_sorted(&mut self, members: Guarded) -> Sym {
        if members.iter().all(|&(element, present)| element.is_known() && present == Bit::TRUE) {
            let set = Value::set(members.iter().filter_map(|&(element, _)| self.syms.value(element).cloned()));
            return self.syms.known(&set);
        }
        self.syms.intern(Form::Set(members))
    }

    /// Lists a set. Anything else is an error.
    pub fn members(&mut self, set: Sym) -> Guarded {
        if let Some(Form::Set(members)) = self.syms.symbolic_form(set) {
            return members.clone();
        }
        self.remember(
            |memos| &mut memos.members,
            set,
            |this| match this.syms.form(set) {
                Form::Known(Value::Set(set)) => {
                    set.iter().map(|value| (this.syms.known(value), Bit::TRUE)).sorted().collect()
                }
                Form::Choice(_) => {
                    let sets = this.cases_of_kind(set, Kind::Set);
                    this.merge_members(&sets)
                }
                Form::Lazy(..) | Form::Described(_) => {
                    let listed = this.list(set);
                    this.members(listed)
                }
                _ => {
                    this.fault();
                    Guarded::default()
                }
            },
        )
    }

    /// The members, with the known ones in the evaluator's order, and the loose ones after them.
    pub fn members_in_order(&mut self, set: Sym) -> Guarded {
        self.remember(
            |memos| &mut memos.in_order,
            set,
            |this| {
                let mut members = this.members(set).to_vec();
                let known = members.len() - loose(&members).len();
                members[..known].sort_by_key(|&(element, _)| this.syms.value(element));
                members.into()
            },
        )
    }

    /// The members, such that those that are present ascend strictly.
    pub fn ascending(&mut self, set: Sym) -> Guarded {
        let mut members = self.members_in_order(set);
        if members.len() == 1 || loose(&members).is_empty() {
            return members;
        }
        let mut expanded = Vec::new();
        for &(element, present) in members.iter() {
            let cases = self.alternatives(element, NARROW_WORD).unwrap_or_else(|| self.cases(element));
            expanded.extend(cases.into_iter().map(|(case, guard)| (case, self.terms.and(present, guard))));
        }
        let expanded = self.set(expanded);
        members = self.members_in_order(expanded);
        if loose(&members).is_empty() {
            return members;
        }
        let mut left = self.distinct(&members);
        let rounds = (0..left.len()).map(|_| {
            let least = self.least(&left);
            let any = self.terms.any(left.iter().map(|&(_, present)| present));
            left.iter_mut()
                .zip(&least)
                .for_each(|((_, present), &(_, taken))| *present = self.terms.and(*present, !taken));
            (self.merge(&least), any)
        });
        rounds.collect()
    }

    /// Keeps only the least of the members that are present, which are as [`Self::members_in_order`] gives them.
    pub fn least(&mut self, members: &[(Sym, Bit)]) -> Vec<(Sym, Bit)> {
        let known = members.len() - loose(members).len();
        let mut earlier = Bit::FALSE;
        let mut least = members.to_vec();
        for (index, &(element, present)) in members.iter().enumerate() {
            let mut beaten = if index < known { earlier } else { Bit::FALSE };
            earlier = self.terms.or(earlier, present);
            for (position, &(rival, there)) in members.iter().enumerate().skip(if index < known { known } else { 0 }) {
                let both = self.terms.and(present, there);
                if position != index && both != Bit::FALSE {
                    let wins = self.guarded(both, |this| match position < index {
                        true => !this.precedes(element, rival),
                        false => this.precedes(rival, element),
                    });
                    let wins = self.terms.and(there, wins);
                    beaten = self.terms.or(beaten, wins);
                }
            }
            least[index].1 = self.terms.and(present, !beaten);
        }
        least
    }

    /// The same members in the same order, with no two that are present equal.
    pub fn distinct(&mut self, members: &[(Sym, Bit)]) -> Vec<(Sym, Bit)> {
        let mut distinct = members.to_vec();
        for index in members.len() - loose(members).len()..members.len() {
            let repeated = self.is_any_of(&members[..index], members[index].0);
            distinct[index].1 = self.terms.and(members[index].1, !repeated);
        }
        distinct
    }

    pub fn is_any_of(&mut self, members: &[(Sym, Bit)], element: Sym) -> Bit {
        let hits = members.iter().map(|&(member, present)| (self.same(member, element), present)).collect_vec();
        self.any_of_both(hits)
    }

    pub fn cardinality(&mut self, set: Sym) -> Sym {
        let members = self.members(set);
        let present = self.distinct(&members).into_iter().map(|(_, present)| present).collect_vec();
        self.count(&present)
    }

    /// `element \in set`.
    pub fn contains(&mut self, set: Sym, element: Sym) -> Bit {
        if let Some(Form::Set(members)) = self.syms.symbolic_form(set)
            && element.is_known()
            && loose(members).is_empty()
        {
            return guard_of(members, element);
        }
        self.remember(
            |memos| &mut memos.contains,
            (set, element),
            |this| {
                if this.syms.value(set).and(this.syms.value(element)).is_some() {
                    let answer = this.ask_evaluator(&[set, element], |evaluator, pair| {
                        Ok(evaluator.contains(&pair[0], &pair[1])?.into())
                    });
                    return this.truth(answer);
                }
                let element = this.settle(element);
                let (sets, cases) = (this.cases(set), this.cases(element));
                if cases.len() != 1 {
                    return this.test_cases(&cases, |this, case| this.contains(set, case));
                }
                if sets.len() > 1 && sets.iter().any(|&(set, _)| this.description(set).is_some()) {
                    return this.test_cases(&sets, |this, case| this.contains(case, element));
                }
                if let Some((former, operands)) = this.description(set) {
                    return this.lazy_contains(&former, &operands, element);
                }
                let members = this.members(set);
                this.listed_contains(&members, element)
            },
        )
    }

    fn listed_contains(&mut self, members: &[(Sym, Bit)], element: Sym) -> Bit {
        let symbolic = loose(members);
        let known = &members[..members.len() - symbolic.len()];
        let among_known = match self.alternatives(element, known.len().max(1)) {
            Some(cases) => self.test_cases(&cases, |_, case| guard_of(known, case)),
            None => self.is_any_of(known, element),
        };
        let among_loose = self.is_any_of(symbolic, element);
        self.terms.or(among_known, among_loose)
    }

    pub fn is_subset(&mut self, part: Sym, whole: Sym) -> Bit {
        let outside = self.keep_members(part, |this, element| !this.contains(whole, element));
        !self.terms.any(outside.iter().map(|&(_, present)| present))
    }

    fn keep_members(&mut self, set: Sym, mut keep: impl FnMut(&mut Self, Sym) -> Bit) -> Guarded {
        let members = self.members(set);
        let kept = members.iter().map(|&(element, present)| {
            let keep = if self.is_halted() { Bit::FALSE } else { self.guarded(present, |this| keep(this, element)) };
            (element, self.terms.and(present, keep))
        });
        kept.filter(|&(_, present)| present != Bit::FALSE).collect()
    }

    pub fn filter(&mut self, set: Sym, keep: impl FnMut(&mut Self, Sym) -> Bit) -> Sym {
        let members = self.keep_members(set, keep);
        self.set_of_sorted(members)
    }

    pub fn union(&mut self, a: Sym, b: Sym) -> Sym {
        if self.is_wide(a) || self.is_wide(b) {
            return self.lazy(Former::Union, &[a, b]);
        }
        let (left, right) = (self.members(a), self.members(b));
        let members = left.iter().merge_join_by(right.iter(), |x, y| x.0.cmp(&y.0));
        let members = members.map(|pair| pair.map_any(|x| *x, |y| *y).reduce(|x, y| (x.0, self.terms.or(x.1, y.1))));
        let members = members.collect();
        self.set_of_sorted(members)
    }

    pub fn intersection(&mut self, a: Sym, b: Sym) -> Sym {
        match (self.is_wide(a), self.is_wide(b)) {
            (true, true) => self.lazy(Former::Intersection, &[a, b]),
            (true, false) => self.intersection(b, a),
            _ => self.filter(a, |this, element| this.contains(b, element)),
        }
    }

    pub fn difference(&mut self, a: Sym, b: Sym) -> Sym {
        if self.is_wide(a) {
            return self.lazy(Former::Difference, &[a, b]);
        }
        self.filter(a, |this, element| !this.contains(b, element))
    }

    /// `UNION sets`.
    pub fn flatten(&mut self, sets: Sym) -> Sym {
        let mut all = Vec::new();
        for &(set, present) in self.members(sets).iter() {
            let members = self.guarded(present, |this| this.members(set));
            all.extend(members.iter().map(|&(element, inner)| (element, self.terms.and(present, inner))));
        }
        self.set(all)
    }
}
