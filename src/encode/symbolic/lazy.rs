//! Sets that are described by how they are formed, and listed only when they must be.

use super::{Closure, Form, Sym};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::eval::Size;
use crate::model::{ExprId, Level};
use crate::threshold::threshold;
use crate::value::{Kind, Lazy, Value};
use itertools::Itertools;
use num_traits::ToPrimitive;
use std::sync::Arc;

/// The most elements that are listed.
const LIST_LIMIT: usize = 1 << 16;
/// A set with more elements than this stays a description for as long as it can.
const WIDE: usize = threshold(1 << 10, 3);
/// The most candidates whose subsets are all listed.
const POWER_SET_LIMIT: usize = threshold(10, 2);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::encode) enum Former {
    Nat,
    Int,
    Strings,
    Range,
    PowerSet,
    FunctionSet,
    /// The functions on these keys, with one operand for each: a set of records, or a product.
    Fields(Arc<[Sym]>),
    Seq,
    Union,
    Intersection,
    Difference,
    /// The operands are the domain, the closure of the whole expression, and the current and the next frame.
    Filter,
}

impl Encoder<'_> {
    pub fn lazy(&mut self, former: Former, operands: &[Sym]) -> Sym {
        self.syms.intern(Form::Lazy(former, operands.into()))
    }

    pub fn product(&mut self, sets: &[Sym]) -> Sym {
        let indices = (1..=sets.len() as i64).map(|index| self.syms.int(index)).collect();
        self.lazy(Former::Fields(indices), sets)
    }

    /// How a set that is not listed is formed.
    pub fn description(&mut self, set: Sym) -> Option<(Former, Arc<[Sym]>)> {
        let described = match self.syms.symbolic_form(set)? {
            Form::Lazy(former, operands) => return Some((former.clone(), operands.clone())),
            Form::Described(value) => value.clone(),
            _ => return None,
        };
        let mut known = |values: &[&Value]| values.iter().map(|value| self.syms.known(value)).collect::<Arc<[Sym]>>();
        Some(match described.as_lazy()? {
            Lazy::Nat => (Former::Nat, known(&[])),
            Lazy::Int => (Former::Int, known(&[])),
            Lazy::Strings => (Former::Strings, known(&[])),
            Lazy::Range(low, high) => (Former::Range, known(&[&low.clone().into(), &high.clone().into()])),
            Lazy::PowerSet(base) => (Former::PowerSet, known(&[base])),
            Lazy::FunctionSet(domain, range) => (Former::FunctionSet, known(&[domain, range])),
            Lazy::RecordSet(names, sets) => {
                (Former::Fields(known(&names.iter().collect_vec())), known(&sets.iter().collect_vec()))
            }
            Lazy::Product(sets) => {
                let sets = known(&sets.iter().collect_vec());
                let product = self.product(&sets);
                return self.description(product);
            }
            Lazy::Seq(base) => (Former::Seq, known(&[base])),
            Lazy::Union(a, b) => (Former::Union, known(&[a, b])),
            Lazy::Intersection(a, b) => (Former::Intersection, known(&[a, b])),
            Lazy::Difference(a, b) => (Former::Difference, known(&[a, b])),
            Lazy::Filter(filter) => {
                let (domain, captured) = (known(&[&filter.domain])[0], known(&filter.locals.iter().collect_vec()));
                let closure = Closure { expr: ExprId(filter.node), captured, level: Level::Constant };
                let closure = self.syms.intern(Form::Closure(closure));
                (Former::Filter, [domain, closure, Sym::UNDEFINED, Sym::UNDEFINED].into())
            }
            Lazy::Function(..) | Lazy::Any => return None,
        })
    }

    /// An upper bound on the number of candidates that listing a set gives. `usize::MAX` if it cannot be listed.
    pub fn size(&mut self, set: Sym) -> usize {
        let power = |base: usize, exponent: usize| base.saturating_pow(exponent.min(64) as u32);
        match self.syms.form(set) {
            Form::Known(Value::Set(set)) => set.len(),
            Form::Set(members) => members.len(),
            Form::Choice(cases) => cases.iter().map(|&(case, _)| self.size(case)).max().unwrap_or(0),
            Form::Described(value) => match self.evaluator.size(&value) {
                Ok(Size::Finite(size)) => size.to_usize().unwrap_or(usize::MAX),
                _ => usize::MAX,
            },
            Form::Lazy(former, operands) => match former {
                Former::Nat | Former::Int | Former::Strings | Former::Seq => usize::MAX,
                Former::Range => self
                    .range_ends(&operands)
                    .map_or(usize::MAX, |(low, high)| usize::try_from((high - low + 1).max(0)).unwrap_or(usize::MAX)),
                Former::PowerSet => power(2, self.size(operands[0])),
                Former::FunctionSet => {
                    let optional = usize::from(self.syms.value(operands[0]).is_none());
                    power(self.size(operands[1]).saturating_add(optional), self.size(operands[0]))
                }
                Former::Fields(_) => operands.iter().map(|&set| self.size(set)).fold(1, usize::saturating_mul),
                Former::Union => self.size(operands[0]).saturating_add(self.size(operands[1])),
                Former::Intersection => self.size(operands[0]).min(self.size(operands[1])),
                Former::Difference | Former::Filter => self.size(operands[0]),
            },
            _ => 0,
        }
    }

    fn range_ends(&self, ends: &[Sym]) -> Option<(i128, i128)> {
        Some((self.bounds(ends[0])?.0, self.bounds(ends[1])?.1))
    }

    pub fn is_wide(&mut self, set: Sym) -> bool {
        self.cases(set).iter().any(|&(case, _)| self.description(case).is_some() && self.size(case) > WIDE)
    }

    /// Lists what is described, as a value must be before it is compared or stored.
    pub fn settle(&mut self, sym: Sym) -> Sym {
        let is_described = |sym: Sym| matches!(self.syms.symbolic_form(sym), Some(Form::Lazy(..) | Form::Described(_)));
        if sym.is_known() {
            return sym;
        }
        match self.syms.form(sym) {
            Form::Choice(cases) if super::loose(&cases).iter().any(|&(case, _)| is_described(case)) => {
                self.map_cases(&self.cases(sym), Self::settle)
            }
            // An infinite set in a record is harmless until it is compared. One that fails to be listed is an error.
            Form::Described(value) if self.size(sym) == usize::MAX => self.evaluated(self.evaluator.settle(value)),
            _ if self.description(sym).is_some() => {
                let members = self.members(sym);
                self.set_of_sorted(members)
            }
            _ => sym,
        }
    }

    pub(super) fn list(&mut self, set: Sym) -> Sym {
        let Some((former, operands)) = self.description(set) else { return self.fault() };
        let described = self.syms.value(set).cloned();
        let composed = matches!(former, Former::Union | Former::Intersection | Former::Difference | Former::Filter);
        if former == Former::Range && described.is_none() {
            return self.list_range(&operands);
        } else if former == Former::PowerSet && described.is_none() {
            return self.list_subsets(operands[0]);
        } else if self.size(set) > LIST_LIMIT && !(composed && described.is_none()) {
            return self.gap("this set is infinite, or too large to list");
        } else if let Some(described) = described {
            return self.evaluated(self.evaluator.list(&described).map(Value::Set));
        }
        match former {
            Former::FunctionSet => {
                let domain = self.settle(operands[0]);
                let Some(domains) = self.alternatives(domain, LIST_LIMIT) else {
                    return self.gap("the domain of this set of functions can take too many values");
                };
                self.map_cases(&domains, |this, domain| {
                    let keys = this.members(domain).iter().map(|&(key, _)| key).collect_vec();
                    this.list_functions(&keys, &vec![operands[1]; keys.len()])
                })
            }
            Former::Fields(keys) => self.list_functions(&keys, &operands),
            Former::Union => {
                let members = [self.members(operands[0]), self.members(operands[1])].concat();
                self.set(members)
            }
            _ => self.filter(operands[0], |this, element| this.contains(set, element)),
        }
    }

    /// Of many candidates, few are usually there at once: then the subsets are those of the first few that are.
    fn list_subsets(&mut self, set: Sym) -> Sym {
        let mut members = self.members(set).to_vec();
        if members.len() > POWER_SET_LIMIT {
            let certain = members.iter().filter(|&&(_, present)| present == Bit::TRUE).count();
            let capacity = (certain + self.limits.reach * 2 / 3).min(LIST_LIMIT.ilog2() as usize);
            members = self.compact(&members, capacity + 1);
            let too_many =
                members.drain(capacity.min(members.len())..).next().map_or(Bit::FALSE, |(_, present)| present);
            self.out_of_reach_if(
                too_many,
                format!("this set may have more than {capacity} elements, too many to list its subsets"),
            );
        }
        let subsets = members.iter().powerset().map(|subset| {
            let present = self.terms.all(subset.iter().map(|&&(_, present)| present));
            (
                if self.is_halted() {
                    Sym::UNDEFINED
                } else {
                    self.set(subset.iter().map(|&&(element, _)| (element, Bit::TRUE)))
                },
                present,
            )
        });
        let subsets = subsets.collect_vec();
        self.set(subsets)
    }

    fn list_functions(&mut self, keys: &[Sym], ranges: &[Sym]) -> Sym {
        let lists = ranges.iter().map(|&range| self.members(range)).collect_vec();
        let rows = self.combinations(&lists);
        let functions = rows.into_iter().map(|(values, present)| (self.record(keys, &values), present)).collect_vec();
        self.set(functions)
    }

    fn list_range(&mut self, ends: &[Sym]) -> Sym {
        let candidates = match self.range_ends(ends).filter(|(low, high)| high - low < 4 * WIDE as i128) {
            Some((low, high)) => (low..=high).map(|n| self.syms.int(n as i64)).collect_vec(),
            None => {
                let reach = self.limits.reach as i64;
                let beyond = self.offset(ends[0], reach);
                let too_long = self.less_eq(beyond, ends[1]);
                self.out_of_reach_if(too_long, format!("this range may have more than {reach} elements"));
                (0..reach).map(|step| self.offset(ends[0], step)).collect_vec()
            }
        };
        let members = candidates.into_iter().map(|n| (n, self.is_between(ends, n))).collect_vec();
        self.set(members)
    }

    fn is_between(&mut self, ends: &[Sym], number: Sym) -> Bit {
        let inside = [self.less_eq(ends[0], number), self.less_eq(number, ends[1])];
        self.terms.all(inside)
    }

    /// Membership of one case, which is never a choice.
    pub(super) fn lazy_contains(&mut self, former: &Former, operands: &[Sym], element: Sym) -> Bit {
        let kind = match former {
            Former::Nat | Former::Int | Former::Range => Kind::Int,
            Former::Strings => Kind::Str,
            Former::PowerSet => Kind::Set,
            Former::FunctionSet | Former::Fields(_) | Former::Seq => Kind::Func,
            Former::Union | Former::Intersection | Former::Difference | Former::Filter => {
                return self.composed_contains(former, operands, element);
            }
        };
        if self.syms.kind(element) != Some(kind) {
            return Bit::FALSE;
        }
        match former {
            Former::Nat => {
                let zero = self.syms.int(0);
                self.less_eq(zero, element)
            }
            Former::Range => self.is_between(operands, element),
            Former::PowerSet => self.is_subset(element, operands[0]),
            Former::FunctionSet | Former::Fields(_) | Former::Seq => self.functions_contain(former, operands, element),
            _ => Bit::TRUE,
        }
    }

    fn composed_contains(&mut self, former: &Former, operands: &[Sym], element: Sym) -> Bit {
        let negate = *former == Former::Union;
        let first = self.contains(operands[0], element).negated_if(negate);
        if first == Bit::FALSE {
            return Bit::from(negate);
        }
        let second = self.guarded(first, |this| match former {
            Former::Filter => this.passes_filter(operands[1], (operands[2], operands[3]), element),
            _ => this.contains(operands[1], element).negated_if(*former != Former::Intersection),
        });
        self.terms.and(first, second).negated_if(negate)
    }

    fn functions_contain(&mut self, former: &Former, operands: &[Sym], function: Sym) -> Bit {
        let table = self.table(function);
        let mut inside = if *former == Former::Seq {
            self.items_of_table(&table).1
        } else {
            let wanted = match former {
                Former::Fields(keys) => self.set(keys.iter().map(|&key| (key, Bit::TRUE))),
                _ => self.settle(operands[0]),
            };
            let domain = self.domain(function);
            self.same(domain, wanted)
        };
        let has_domain = inside;
        for entry in table.entries.iter() {
            let range = match former {
                Former::Fields(keys) if entry.key.is_known() => {
                    keys.iter().position(|&key| key == entry.key).map(|index| operands[index])
                }
                Former::Fields(keys) => {
                    let ranges = operands.iter().zip(keys.iter()).map(|(&set, &key)| (set, self.same(key, entry.key)));
                    let ranges = ranges.collect_vec();
                    Some(self.merge(&ranges))
                }
                _ => operands.last().copied(),
            };
            let reached = self.terms.and(has_domain, entry.present);
            if let Some(range) = range.filter(|_| reached != Bit::FALSE) {
                let fits = self.guarded(reached, |this| this.contains(range, entry.value));
                let fits = self.terms.implies(entry.present, fits);
                inside = self.terms.and(inside, fits);
            }
        }
        inside
    }
}
