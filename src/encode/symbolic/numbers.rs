//! Integers: a choice of known ones while they are few, then words, then the solver's integers.

use super::merge::Cases;
use super::{Form, Sym};
use crate::encode::encoder::Encoder;
use crate::encode::word::Word;
use crate::encode::{Arithmetic, Bit, Int, Target, Valuation};
use crate::model::Builtin;
use crate::threshold::threshold;
use crate::value::{Kind, Value};
use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The most pairs of known operands that are computed one by one.
const PAIR_LIMIT: usize = threshold(400, 4);
/// The most bits that are counted in unary.
const UNARY_LIMIT: usize = threshold(40, 2);
/// A remainder by at most this much is bounded, for the operators that need that, even if its dividend is not.
const FEW_REMAINDERS: i64 = threshold(16, 3);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::encode) enum Numeric {
    Word(Word),
    Term(Int),
}

impl Numeric {
    pub fn value(&self, valuation: &Valuation) -> BigInt {
        match self {
            Numeric::Word(word) => word.value(|bit| valuation.bit(bit)).into(),
            Numeric::Term(term) => valuation.int(*term).clone(),
        }
    }
}

impl Encoder<'_> {
    pub fn number(&mut self, number: Numeric) -> Sym {
        match number {
            Numeric::Word(word) if word.low == word.high => self.syms.known(&BigInt::from(word.low).into()),
            number => self.syms.intern(Form::Number(number)),
        }
    }

    /// `None` if it is never an integer, which is an error.
    pub fn numeric(&mut self, sym: Sym) -> Option<Numeric> {
        let cases = self.cases_of_kind(sym, Kind::Int);
        self.merge_numbers(&cases)
    }

    pub(super) fn merge_numbers(&mut self, cases: &[(Sym, Bit)]) -> Option<Numeric> {
        let (mut small, mut others) = (Vec::new(), Vec::new());
        for &(case, guard) in cases {
            match self.syms.form(case) {
                Form::Known(Value::Int(n)) => small.push((i128::from(n), guard)),
                Form::Known(Value::Big(n)) => others.extend(self.big_constant(&n, guard).map(|term| (term, guard))),
                Form::Number(number) => others.push((number, guard)),
                _ => {}
            }
        }
        let base = if others.iter().any(|(number, _)| matches!(number, Numeric::Term(_))) {
            self.known_choice_as_term(&small).map(Numeric::Term)
        } else {
            small.iter().map(|&(n, _)| n).minmax().into_option().map(|(low, high)| {
                Numeric::Word(Word::from_fn(low, high, |position| {
                    self.pick(&small.iter().map(|&(n, guard)| (Bit::from(n >> position & 1 == 1), guard)).collect_vec())
                }))
            })
        };
        others.into_iter().fold(base, |rest, (number, guard)| match (rest, number) {
            (None, number) => Some(number),
            (Some(Numeric::Word(rest)), Numeric::Word(word)) => {
                Some(Numeric::Word(self.terms.select_word(guard, &word, &rest)))
            }
            (Some(rest), number) => {
                let (then, otherwise) = (self.term(&number), self.term(&rest));
                Some(Numeric::Term(self.terms.select(guard, then, otherwise)))
            }
        })
    }

    fn known_choice_as_term(&mut self, cases: &[(i128, Bit)]) -> Option<Int> {
        cases.iter().fold(None, |rest, &(n, guard)| {
            let term = self.constant_term(&n.into());
            Some(rest.map_or(term, |rest| self.terms.select(guard, term, rest)))
        })
    }

    fn big_constant(&mut self, value: &BigInt, guard: Bit) -> Option<Numeric> {
        self.guarded(guard, Self::allow_unbounded).then(|| Numeric::Term(self.constant_term(value)))
    }

    /// Moves all wide integers to the solver's own, if there is a solver.
    pub fn allow_unbounded(&mut self) -> bool {
        if self.limits.target == Target::Circuit {
            self.gap("this integer may need more than 62 bits");
            return false;
        }
        if !self.lessons.unbounded {
            self.lessons.unbounded = true;
            self.halt("the integers are unbounded");
        }
        true
    }

    fn constant_term(&mut self, value: &BigInt) -> Int {
        if let Some(small) = value.to_i64() {
            return self.terms.constant(small);
        }
        let (high, low) = (self.constant_term(&(value >> 32)), self.constant_term(&(value & BigInt::from(u32::MAX))));
        let scale = self.terms.constant(1 << 32);
        let scaled = self.terms.arithmetic(Arithmetic::Mul, high, scale);
        self.terms.arithmetic(Arithmetic::Add, scaled, low)
    }

    fn term(&mut self, number: &Numeric) -> Int {
        let word = match number {
            Numeric::Term(term) => return *term,
            Numeric::Word(word) if word.low == word.high => return self.constant_term(&word.low.into()),
            Numeric::Word(word) => word,
        };
        let zero = self.terms.constant(0);
        (0..=word.digit_count()).fold(zero, |sum, position| {
            let weight = BigInt::from(if position == word.digit_count() { -1 } else { 1 }) << position;
            let weight = self.constant_term(&weight);
            let addend = self.terms.select(word.bit(position), weight, zero);
            self.terms.arithmetic(Arithmetic::Add, sum, addend)
        })
    }

    /// An integer as a term, a choice of known ones directly rather than through its bits.
    pub fn term_of(&mut self, sym: Sym) -> Option<Int> {
        match self.known_ints(sym) {
            Some(cases) => self.known_choice_as_term(&cases.iter().map(|&(n, guard)| (n.into(), guard)).collect_vec()),
            None => self.numeric(sym).map(|number| self.term(&number)),
        }
    }

    /// Ascending, if every case is a known integer.
    fn known_ints(&self, sym: Sym) -> Option<Vec<(i64, Bit)>> {
        let cases: Option<Vec<_>> =
            self.cases(sym).into_iter().map(|(case, guard)| Some((self.syms.as_int(case)?, guard))).collect();
        cases.map(|cases| cases.into_iter().sorted().collect())
    }

    pub(super) fn word_cases(&mut self, word: &Word) -> Cases {
        let case =
            |n: i128| (self.syms.known(&BigInt::from(n).into()), self.terms.words_equal(word, &Word::constant(n)));
        (word.low..=word.high).map(case).collect()
    }

    /// The least and the greatest that an integer can be, if it is bounded.
    pub fn bounds(&self, sym: Sym) -> Option<(i128, i128)> {
        let mut bounds = (i128::MAX >> 1, i128::MIN >> 1);
        for (case, _) in self.cases(sym) {
            let (low, high) = match self.syms.form(case) {
                Form::Known(Value::Int(n)) => (n.into(), n.into()),
                Form::Number(Numeric::Word(word)) => (word.low, word.high),
                Form::Number(_) | Form::Known(Value::Big(_)) => return None,
                _ => continue,
            };
            bounds = (bounds.0.min(low), bounds.1.max(high));
        }
        Some(bounds)
    }

    /// Applies `on_words` if both are words that it cannot overflow, and otherwise `on_terms`.
    fn on_numbers<T>(
        &mut self,
        (a, b): (Sym, Sym),
        on_words: impl FnOnce(&mut Self, &Word, &Word) -> T,
        on_terms: impl FnOnce(&mut Self, Int, Int) -> T,
    ) -> Option<T> {
        if self.bounds(a).and(self.bounds(b)).is_some()
            && let (Numeric::Word(x), Numeric::Word(y)) = (self.numeric(a)?, self.numeric(b)?)
            && x.is_modest()
            && y.is_modest()
        {
            return Some(on_words(self, &x, &y));
        }
        self.allow_unbounded().then_some(())?;
        let (x, y) = (self.term_of(a)?, self.term_of(b)?);
        Some(on_terms(self, x, y))
    }

    pub fn less_eq(&mut self, a: Sym, b: Sym) -> Bit {
        if let (Some(left), Some(right)) = (self.known_ints(a), self.known_ints(b)) {
            // Compares each case of the narrower side with all of the other.
            let swap = right.len() < left.len();
            let (few, many) = if swap { (right, left) } else { (left, right) };
            let rows = few.iter().map(|&(x, guard)| {
                let row = many.iter().map(|&(y, inner)| (Bit::from(if swap { y <= x } else { x <= y }), inner));
                (self.pick(&row.collect_vec()), guard)
            });
            let rows = rows.collect_vec();
            return self.pick(&rows);
        }
        self.on_numbers((a, b), |this, x, y| this.terms.words_less_eq(x, y), |this, x, y| this.terms.less_eq(x, y))
            .unwrap_or(Bit::FALSE)
    }

    pub(super) fn numbers_equal(&mut self, a: Sym, b: Sym) -> Bit {
        self.on_numbers((a, b), |this, x, y| this.terms.words_equal(x, y), |this, x, y| this.terms.equal(x, y))
            .unwrap_or(Bit::FALSE)
    }

    /// `Add`, `Sub`, `Mul`, `Div` or `Mod`.
    pub fn arithmetic(&mut self, op: Builtin, a: Sym, b: Sym) -> Sym {
        self.remember(
            |memos| &mut memos.binary,
            (op, a, b),
            |this| {
                let counts = this.known_ints(a).zip(this.known_ints(b)).map(|(a, b)| (a.len(), b.len()));
                if counts.is_some_and(|(a, b)| a.min(b) <= 1 || a * b <= PAIR_LIMIT) {
                    return this.ask_evaluator(&[a, b], |evaluator, operands| evaluator.apply_builtin(op, operands));
                }
                let zero = this.syms.int(0);
                match op {
                    Builtin::Mod => {
                        let not_positive = this.less_eq(b, zero);
                        this.raise(not_positive);
                    }
                    Builtin::Div => {
                        let (is_zero, not_negative) = (this.same(b, zero), this.less_eq(zero, b));
                        this.raise(is_zero);
                        let [a, b] = [a, b].map(|operand| this.negated_if(!not_negative, operand));
                        return this.wide_arithmetic(op, a, b);
                    }
                    _ => {}
                }
                this.wide_arithmetic(op, a, b)
            },
        )
    }

    fn negated_if(&mut self, condition: Bit, operand: Sym) -> Sym {
        if condition == Bit::FALSE {
            return operand;
        }
        let zero = self.syms.int(0);
        let negated = self.arithmetic(Builtin::Sub, zero, operand);
        self.select(condition, negated, operand)
    }

    /// A divisor is positive.
    fn wide_arithmetic(&mut self, op: Builtin, a: Sym, b: Sym) -> Sym {
        // Keeps the solver's arithmetic linear where one factor has few values.
        if !matches!(op, Builtin::Add | Builtin::Sub) && self.bounds(a).and(self.bounds(b)).is_none() {
            if !b.is_known() && self.known_ints(b).is_some() {
                return self.map_cases(&self.cases(b), |this, b| this.wide_arithmetic(op, a, b));
            } else if !a.is_known() && self.known_ints(a).is_some() {
                return self.map_cases(&self.cases(a), |this, a| this.wide_arithmetic(op, a, b));
            }
        }
        let on_words = |this: &mut Self, x: &Word, y: &Word| {
            Numeric::Word(match op {
                Builtin::Add => this.terms.add_words(x, y),
                Builtin::Sub => this.terms.subtract_words(x, y),
                Builtin::Mul => this.terms.multiply_words(x, y),
                Builtin::Div => this.terms.divide_words(x, y).0,
                _ => this.terms.divide_words(x, y).1,
            })
        };
        let on_terms = |this: &mut Self, x, y| {
            let op = match op {
                Builtin::Add => Arithmetic::Add,
                Builtin::Sub => Arithmetic::Sub,
                Builtin::Mul => Arithmetic::Mul,
                Builtin::Div => Arithmetic::Div,
                _ => Arithmetic::Mod,
            };
            Numeric::Term(this.terms.arithmetic(op, x, y))
        };
        match (self.on_numbers((a, b), on_words, on_terms), op, self.syms.as_int(b)) {
            (Some(Numeric::Term(term)), Builtin::Mod, Some(divisor @ 1..=FEW_REMAINDERS)) => {
                self.one_below(term, divisor)
            }
            (number, ..) => number.map_or(Sym::UNDEFINED, |number| self.number(number)),
        }
    }

    /// A term that lies in `0..limit`, as a choice of known integers.
    fn one_below(&mut self, term: Int, limit: i64) -> Sym {
        let case = |n| {
            let constant = self.terms.constant(n);
            (self.syms.int(n), self.terms.equal(term, constant))
        };
        let cases: Cases = (0..limit).map(case).collect();
        self.merge(&cases)
    }

    /// `a & b`, if both are bounded, and too wide to go through their pairs.
    pub fn shared_digits(&mut self, a: Sym, b: Sym) -> Option<Sym> {
        let pairs = self.alternative_count(a).saturating_mul(self.alternative_count(b));
        (pairs > PAIR_LIMIT && self.bounds(a).and(self.bounds(b)).is_some()).then_some(())?;
        let (Numeric::Word(x), Numeric::Word(y)) = (self.numeric(a)?, self.numeric(b)?) else { return None };
        let shared = self.terms.and_words(&x, &y);
        Some(self.number(Numeric::Word(shared)))
    }

    pub fn offset(&mut self, number: Sym, by: i64) -> Sym {
        let by = self.syms.int(by);
        self.arithmetic(Builtin::Add, number, by)
    }

    /// How many of `bits` hold.
    pub fn count(&mut self, bits: &[Bit]) -> Sym {
        let certain = bits.iter().filter(|&&bit| bit == Bit::TRUE).count();
        let open = bits.iter().copied().filter(|bit| bit.constant().is_none()).collect_vec();
        if open.len() > UNARY_LIMIT {
            let ones = open.iter().map(|&bit| Word::from_fn(0, 1, |_| bit)).chain([Word::constant(certain as i128)]);
            let sum = ones.tree_reduce(|a, b| self.terms.add_words(&a, &b));
            return sum.map_or(Sym::UNDEFINED, |sum| self.number(Numeric::Word(sum)));
        }
        let mut at_least = vec![Bit::TRUE; certain];
        for bit in open {
            at_least.push(Bit::FALSE);
            for index in (certain..at_least.len()).rev() {
                let reached = self.terms.and(bit, index.checked_sub(1).map_or(Bit::TRUE, |less| at_least[less]));
                at_least[index] = self.terms.or(at_least[index], reached);
            }
        }
        self.count_prefix(&at_least)
    }

    /// How many of `bits` hold, given that each implies the one before it.
    pub fn count_prefix(&mut self, bits: &[Bit]) -> Sym {
        let edges = [Bit::TRUE].into_iter().chain(bits.iter().copied()).chain([Bit::FALSE]).tuple_windows();
        let cases = (0..).zip(edges).map(|(n, (this, next))| (self.syms.int(n), self.terms.and(this, !next)));
        let cases = cases.collect_vec();
        self.merge(&cases)
    }
}
