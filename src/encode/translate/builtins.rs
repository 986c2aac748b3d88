//! Built-in operators on symbolic operands. Those without a rule here go to the evaluator, case by case.

use super::Env;
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::encode::symbolic::{Former, Sym};
use crate::model::{Builtin, ExprId};
use crate::value::Kind;
use itertools::Itertools;

impl Encoder<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], env: &Env) -> Sym {
        match (builtin, arguments) {
            (Builtin::Assert, &[condition, _]) => {
                let holds = self.test(condition, env);
                self.raise(!holds);
                Sym::TRUE
            }
            (Builtin::Print | Builtin::PrintT, _) if self.limits.skips_printing => {
                self.values(arguments.iter().copied(), env).get(1).copied().unwrap_or(Sym::TRUE)
            }
            _ if !builtin.is_pure() => self.gap("this operator has an effect, or depends on more than the state"),
            (Builtin::SelectSeq, &[sequence, test]) => {
                let (sequence, test) = (self.value(sequence, env), self.by_name(test, env));
                let kept = self.items(sequence).into_iter().map(|(item, present)| {
                    let keep = self.guarded(present, |this| {
                        let keep = this.call_operator(test, &[item]);
                        this.truth(keep)
                    });
                    (item, self.terms.and(present, keep))
                });
                let kept = kept.collect_vec();
                let items = self.compact(&kept, usize::MAX);
                self.sequence(&items)
            }
            (Builtin::FoldSet | Builtin::FoldLeft, &[operator, base, over]) => {
                let (operator, base, over) =
                    (self.by_name(operator, env), self.value(base, env), self.value(over, env));
                let on_set = builtin == Builtin::FoldSet;
                let items = if on_set { self.ascending(over).to_vec() } else { self.items(over) };
                items.into_iter().fold(base, |so_far, (item, present)| {
                    let operands = if on_set { [item, so_far] } else { [so_far, item] };
                    let next = self.guarded(present, |this| this.call_operator(operator, &operands));
                    self.select(present, next, so_far)
                })
            }
            _ => {
                let operands = self.values(arguments.iter().copied(), env);
                let is_known = operands.iter().all(|&operand| self.syms.value(operand).is_some());
                let by_rule = if is_known { None } else { self.by_rule(builtin, &operands) };
                by_rule.unwrap_or_else(|| {
                    self.ask_evaluator(&operands, |evaluator, values| evaluator.apply_builtin(builtin, values))
                })
            }
        }
    }

    fn by_rule(&mut self, builtin: Builtin, operands: &[Sym]) -> Option<Sym> {
        match self.predicate_rule(builtin, operands) {
            Some(truth) => Some(self.syms.boolean(truth)),
            None => self.value_rule(builtin, operands).or_else(|| self.sequence_rule(builtin, operands)),
        }
    }

    fn predicate_rule(&mut self, builtin: Builtin, operands: &[Sym]) -> Option<Bit> {
        Some(match (builtin, operands) {
            (Builtin::Not, &[a]) => !self.truth(a),
            (Builtin::Equiv, &[a, b]) => {
                let (a, b) = (self.truth(a), self.truth(b));
                self.terms.iff(a, b)
            }
            (Builtin::Eq, &[a, b]) => self.equal(a, b),
            (Builtin::Neq, &[a, b]) => !self.equal(a, b),
            (Builtin::In, &[element, set]) => self.contains(set, element),
            (Builtin::NotIn, &[element, set]) => !self.contains(set, element),
            (Builtin::SubsetEq, &[part, whole]) => self.is_subset(part, whole),
            (Builtin::IsFunction, &[value]) => self.is_of_kind(value, crate::value::Kind::Func),
            (Builtin::IsFiniteSet, &[set]) => {
                self.members(set);
                Bit::TRUE
            }
            (Builtin::LessEq, &[a, b]) | (Builtin::GreaterEq, &[b, a]) => self.less_eq(a, b),
            (Builtin::Greater, &[a, b]) | (Builtin::Less, &[b, a]) => !self.less_eq(a, b),
            _ => return None,
        })
    }

    fn value_rule(&mut self, builtin: Builtin, operands: &[Sym]) -> Option<Sym> {
        Some(match (builtin, operands) {
            (Builtin::Union, &[a, b]) => self.union(a, b),
            (Builtin::Intersect, &[a, b]) => self.intersection(a, b),
            (Builtin::Difference, &[a, b]) => self.difference(a, b),
            (Builtin::BigUnion, &[sets]) => self.flatten(sets),
            (Builtin::Cardinality, &[set]) => self.cardinality(set),
            (Builtin::PowerSet, _) => self.lazy(Former::PowerSet, operands),
            (Builtin::FunctionSet, _) => self.lazy(Former::FunctionSet, operands),
            (Builtin::Seq, _) => self.lazy(Former::Seq, operands),
            (Builtin::Product, _) => self.product(operands),
            (Builtin::Range, _) => {
                operands.iter().for_each(|&end| drop(self.cases_of_kind(end, Kind::Int)));
                self.lazy(Former::Range, operands)
            }
            (Builtin::AsFunction, &[function]) => function,
            (Builtin::Domain, &[function]) => self.domain(function),
            (Builtin::Singleton, &[key, value]) => self.record(&[key], &[value]),
            (Builtin::Combine, &[left, right]) => self.combine(left, right),
            (Builtin::Add | Builtin::Sub | Builtin::Mul | Builtin::Div | Builtin::Mod, &[a, b]) => {
                self.arithmetic(builtin, a, b)
            }
            (Builtin::BitAnd, &[a, b]) => self.shared_digits(a, b)?,
            (Builtin::Neg, &[a]) => {
                let zero = self.syms.int(0);
                self.arithmetic(Builtin::Sub, zero, a)
            }
            (Builtin::Pow, &[base, exponent]) if self.bounds(base).is_none_or(|(low, high)| high - low > 255) => {
                let factors = self.syms.as_int(exponent).filter(|factors| (1..=8).contains(factors))?;
                (1..factors).fold(base, |power, _| self.arithmetic(Builtin::Mul, power, base))
            }
            _ => return None,
        })
    }

    fn sequence_rule(&mut self, builtin: Builtin, operands: &[Sym]) -> Option<Sym> {
        let &first = operands.first()?;
        if self.cases(first).iter().any(|&(case, _)| self.syms.kind(case) == Some(Kind::Str)) {
            return None;
        }
        let items = match (builtin, operands) {
            (Builtin::Len, _) => {
                let items = self.items(first);
                return Some(self.length(&items));
            }
            (Builtin::Head, _) => return Some(self.split_first(first).0),
            (Builtin::SubSeq, &[_, from, to]) => return Some(self.subsequence(first, from, to)),
            (Builtin::SetToSeq, _) => {
                let ascending = self.ascending(first);
                self.compact(&ascending, usize::MAX)
            }
            (Builtin::Tail, _) => self.split_first(first).1,
            (Builtin::Append, &[_, item]) => {
                let (front, item) = (self.items(first), self.settle(item));
                self.concatenate(&front, &[(item, Bit::TRUE)])
            }
            (Builtin::Concat, &[_, second]) => {
                let (front, back) = (self.items(first), self.items(second));
                self.concatenate(&front, &back)
            }
            _ => return None,
        };
        Some(self.sequence(&items))
    }
}
