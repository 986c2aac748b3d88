//! Listing the known values that a symbolic one can take, so that the evaluator can answer for each.

use super::merge::Cases;
use super::{Form, Numeric, Sym};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::eval::{EvalResult, Evaluator};
use crate::value::Value;
use smallvec::smallvec;

/// The most combinations of operands that the evaluator is asked about.
const FALLBACK_LIMIT: usize = 1 << 14;

impl Encoder<'_> {
    /// An upper bound on the number of [`Self::alternatives`].
    pub fn alternative_count(&self, sym: Sym) -> usize {
        let optional = |count: usize, present: Bit| count.saturating_add(usize::from(present != Bit::TRUE));
        match self.syms.symbolic_form(sym) {
            None | Some(Form::Known(_) | Form::Described(_)) => 1,
            Some(Form::Bool(_)) => 2,
            Some(Form::Number(Numeric::Word(word))) => usize::try_from(word.high - word.low + 1).unwrap_or(usize::MAX),
            Some(Form::Choice(cases)) => {
                cases.iter().map(|&(case, _)| self.alternative_count(case)).fold(0, usize::saturating_add)
            }
            Some(Form::Set(members)) => members
                .iter()
                .map(|&(element, present)| optional(self.alternative_count(element), present))
                .fold(1, usize::saturating_mul),
            Some(Form::Function(table)) => table
                .entries
                .iter()
                .map(|entry| {
                    let pairs = self.alternative_count(entry.key).saturating_mul(self.alternative_count(entry.value));
                    optional(pairs, entry.present)
                })
                .fold(1, usize::saturating_mul),
            Some(Form::Lazy(..) | Form::Number(_) | Form::Closure(_) | Form::Frame(_)) => usize::MAX,
        }
    }

    /// The cases of `sym`, each known or described, if there are at most `limit`.
    pub fn alternatives(&mut self, sym: Sym, limit: usize) -> Option<Cases> {
        (self.alternative_count(sym) <= limit).then(|| self.expand(sym))
    }

    fn expand(&mut self, sym: Sym) -> Cases {
        let mut expanded = Cases::new();
        for (case, guard) in self.cases(sym) {
            let inner = match self.syms.form(case) {
                Form::Number(Numeric::Word(word)) => self.word_cases(&word),
                Form::Set(members) => {
                    let parts: Vec<_> = members.iter().map(|&(element, present)| (vec![element], present)).collect();
                    self.expand_parts(&parts, Value::set)
                }
                Form::Function(table) => {
                    let parts: Vec<_> =
                        table.entries.iter().map(|entry| (vec![entry.key, entry.value], entry.present)).collect();
                    self.expand_parts(&parts, |flat| Value::function(itertools::Itertools::tuples(flat.into_iter())))
                }
                _ => smallvec![(case, Bit::TRUE)],
            };
            expanded.extend(inner.into_iter().map(|(value, holds)| (value, self.terms.and(guard, holds))));
        }
        self.normalize(&mut expanded);
        expanded
    }

    /// Each part is some values that are there together or not at all.
    fn expand_parts(&mut self, parts: &[(Vec<Sym>, Bit)], build: impl Fn(Vec<Value>) -> Value) -> Cases {
        let mut rows = vec![(Vec::new(), Bit::TRUE)];
        for (values, present) in parts {
            let mut with = self.restricted(&rows, *present);
            for &value in values {
                let options = self.expand(value);
                with = self.extend_rows(&with, &options);
            }
            rows = self.restricted(&rows, !*present);
            rows.extend(with);
        }
        let built = rows.into_iter().map(|(row, guard)| (self.syms.known(&build(self.values_of(&row))), guard));
        built.collect()
    }

    fn restricted(&mut self, rows: &[(Vec<Sym>, Bit)], condition: Bit) -> Vec<(Vec<Sym>, Bit)> {
        let rows = rows.iter().map(|(row, guard)| (row, self.terms.and(*guard, condition)));
        rows.filter(|&(_, guard)| guard != Bit::FALSE).map(|(row, guard)| (row.clone(), guard)).collect()
    }

    fn extend_rows(&mut self, rows: &[(Vec<Sym>, Bit)], options: &[(Sym, Bit)]) -> Vec<(Vec<Sym>, Bit)> {
        let mut longer = Vec::new();
        for &(option, guard) in options {
            let first = longer.len();
            longer.extend(self.restricted(rows, guard));
            longer[first..].iter_mut().for_each(|(row, _)| row.push(option));
        }
        longer
    }

    /// One of each list, under the conjunction of their guards.
    pub fn combinations(&mut self, lists: &[impl AsRef<[(Sym, Bit)]>]) -> Vec<(Vec<Sym>, Bit)> {
        lists.iter().fold(vec![(Vec::new(), Bit::TRUE)], |rows, options| self.extend_rows(&rows, options.as_ref()))
    }

    pub fn values_of(&self, known: &[Sym]) -> Vec<Value> {
        known.iter().filter_map(|&sym| self.syms.value(sym).cloned()).collect()
    }

    /// The evaluator's answer for each combination of the operands' values.
    pub fn ask_evaluator(
        &mut self,
        operands: &[Sym],
        operation: impl Fn(&Evaluator, &[Value]) -> EvalResult<Value>,
    ) -> Sym {
        let operands: Vec<Sym> = operands.iter().map(|&operand| self.list_if_symbolic(operand)).collect();
        if operands.iter().map(|&operand| self.alternative_count(operand)).fold(1, usize::saturating_mul)
            > FALLBACK_LIMIT
        {
            return self.gap("the operands of this operator can take too many values");
        }
        let lists: Vec<Cases> = operands.iter().map(|&operand| self.expand(operand)).collect();
        let mut results = Vec::new();
        for (row, guard) in self.combinations(&lists) {
            if !self.is_halted() {
                let result = operation(&self.evaluator, &self.values_of(&row));
                results.push((self.guarded(guard, |this| this.evaluated(result)), guard));
            }
        }
        self.merge(&results)
    }

    fn list_if_symbolic(&mut self, sym: Sym) -> Sym {
        if self.syms.value(sym).is_some() { sym } else { self.settle(sym) }
    }
}
