//! Bounded integers as two's complement bits. Each result is as wide as its interval needs, so nothing wraps.

use super::{Bit, Terms};
use num_integer::Integer;
use std::sync::Arc;

/// An integer in `low..=high`, whatever the leaves are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// Least significant first. The last is the sign.
    bits: Arc<[Bit]>,
    pub low: i128,
    pub high: i128,
}

/// The number of binary digits in `value`, or in its complement if it is negative.
pub fn digit_count(value: i128) -> usize {
    (i128::BITS - (value ^ (value >> 127)).leading_zeros()) as usize
}

impl Word {
    /// Asks `bit` for each position in turn, from the least significant.
    pub fn from_fn(low: i128, high: i128, mut bit: impl FnMut(usize) -> Bit) -> Word {
        let digits = digit_count(low).max(digit_count(high));
        let bits = (0..=digits).map(|position| match position == digits && (low >= 0 || high < 0) {
            _ if low == high => Bit::from(low >> position & 1 == 1),
            true => Bit::from(high < 0),
            false => bit(position),
        });
        Word { bits: bits.collect(), low, high }
    }

    pub fn constant(value: i128) -> Word {
        Word::from_fn(value, value, |_| Bit::FALSE)
    }

    /// The number with these digits, complemented if `sign` holds.
    pub fn from_digits(terms: &mut Terms, sign: Bit, digits: &[Bit]) -> Word {
        let high = (1 << digits.len()) - 1;
        let low = if sign == Bit::FALSE { 0 } else { !high };
        Word::from_fn(low, high, |position| digits.get(position).map_or(sign, |&digit| terms.xor(digit, sign)))
    }

    /// The inverse of [`Word::from_digits`].
    pub fn digit(&self, terms: &mut Terms, position: usize) -> Bit {
        terms.xor(self.bit(position), self.sign())
    }

    pub fn bit(&self, position: usize) -> Bit {
        self.bits[position.min(self.bits.len() - 1)]
    }

    pub fn sign(&self) -> Bit {
        self.bit(usize::MAX)
    }

    /// Without the sign.
    pub fn digit_count(&self) -> usize {
        self.bits.len() - 1
    }

    /// Whether arithmetic on two such words cannot overflow their intervals.
    pub fn is_modest(&self) -> bool {
        self.digit_count() < 63
    }

    pub fn value(&self, bit: impl Fn(Bit) -> bool) -> i128 {
        self.bits.iter().rev().fold(-i128::from(bit(self.sign())), |value, &next| value << 1 | i128::from(bit(next)))
    }

    fn complement(&self) -> Word {
        Word::from_fn(!self.high, !self.low, |position| !self.bit(position))
    }

    /// The same number, where the caller knows a tighter interval.
    fn within(&self, low: i128, high: i128) -> Word {
        Word::from_fn(low, high, |position| self.bit(position))
    }
}

impl Terms {
    fn majority(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        let (both, either) = (self.and(a, b), self.or(a, b));
        let with_third = self.and(either, c);
        self.or(both, with_third)
    }

    fn add_with_carry(&mut self, a: &Word, b: &Word, carry_in: bool) -> Word {
        let (mut carry, extra) = (Bit::from(carry_in), i128::from(carry_in));
        Word::from_fn(a.low + b.low + extra, a.high + b.high + extra, |position| {
            let (x, y) = (a.bit(position), b.bit(position));
            let half = self.xor(x, y);
            let sum = self.xor(half, carry);
            carry = self.majority(x, y, carry);
            sum
        })
    }

    pub fn add_words(&mut self, a: &Word, b: &Word) -> Word {
        self.add_with_carry(a, b, false)
    }

    pub fn subtract_words(&mut self, a: &Word, b: &Word) -> Word {
        self.add_with_carry(a, &b.complement(), true)
    }

    pub fn and_words(&mut self, a: &Word, b: &Word) -> Word {
        let (low, high) = match [a, b].iter().filter(|word| word.low >= 0).map(|word| word.high).min() {
            Some(high) => (0, high),
            None => (-1 << a.digit_count().max(b.digit_count()), a.high.max(b.high)),
        };
        Word::from_fn(low, high, |position| self.and(a.bit(position), b.bit(position)))
    }

    pub fn select_word(&mut self, condition: Bit, then: &Word, otherwise: &Word) -> Word {
        match condition.constant() {
            Some(holds) => if holds { then } else { otherwise }.clone(),
            None => Word::from_fn(then.low.min(otherwise.low), then.high.max(otherwise.high), |position| {
                self.ite(condition, then.bit(position), otherwise.bit(position))
            }),
        }
    }

    pub fn multiply_words(&mut self, a: &Word, b: &Word) -> Word {
        let (a, b) = if a.low == a.high { (b, a) } else { (a, b) };
        let mut sum = Word::constant(0);
        for shift in 0..=b.digit_count() {
            let shifted = Word::from_fn(a.low << shift, a.high << shift, |position| {
                position.checked_sub(shift).map_or(Bit::FALSE, |position| a.bit(position))
            });
            let row = self.select_word(b.bit(shift), &shifted, &Word::constant(0));
            sum = if shift == b.digit_count() { self.subtract_words(&sum, &row) } else { self.add_words(&sum, &row) };
        }
        let corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
        sum.within(corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
    }

    /// The quotient, rounded down, and the remainder. They mean nothing unless `divisor` is positive.
    pub fn divide_words(&mut self, dividend: &Word, divisor: &Word) -> (Word, Word) {
        let divisor = divisor.within(divisor.low.max(1), divisor.high.max(1));
        let quotient_ends = [dividend.low, dividend.high]
            .map(|end| [divisor.low, divisor.high].map(|by| Integer::div_floor(&end, &by)));
        let (low, high) = (quotient_ends[0][0].min(quotient_ends[0][1]), quotient_ends[1][0].max(quotient_ends[1][1]));
        if divisor.low == divisor.high && divisor.low.count_ones() == 1 {
            let shift = divisor.low.trailing_zeros() as usize;
            let quotient = Word::from_fn(low, high, |position| dividend.bit(position + shift));
            return (quotient, dividend.within(0, divisor.low - 1));
        }
        // Long division of the digits: for negative a, floor(a / b) is the complement of (complement of a) / b.
        let mut remainder = Word::constant(0);
        let mut digits = vec![Bit::FALSE; dividend.digit_count()];
        for position in (0..digits.len()).rev() {
            let next = dividend.digit(self, position);
            let doubled =
                Word::from_fn(0, 2 * remainder.high + 1, |at| at.checked_sub(1).map_or(next, |at| remainder.bit(at)));
            let reduced = self.subtract_words(&doubled, &divisor);
            digits[position] = !reduced.sign();
            remainder =
                self.select_word(reduced.sign(), &doubled, &reduced).within(0, doubled.high.min(divisor.high - 1));
        }
        let quotient = Word::from_digits(self, dividend.sign(), &digits).within(low, high);
        let mirrored = self.add_words(&divisor, &remainder.complement());
        (quotient, self.select_word(dividend.sign(), &mirrored, &remainder).within(0, divisor.high - 1))
    }

    pub fn words_less_eq(&mut self, a: &Word, b: &Word) -> Bit {
        if a.high <= b.low || a.low > b.high {
            return Bit::from(a.high <= b.low);
        }
        let digits = a.digit_count().max(b.digit_count());
        let below =
            (0..digits).fold(Bit::TRUE, |below, position| self.majority(!a.bit(position), b.bit(position), below));
        self.majority(a.sign(), !b.sign(), below)
    }

    pub fn words_equal(&mut self, a: &Word, b: &Word) -> Bit {
        if a.high < b.low || a.low > b.high {
            return Bit::FALSE;
        }
        // From the top down, so that comparisons with neighbouring constants share their gates.
        (0..=a.digit_count().max(b.digit_count())).rev().fold(Bit::TRUE, |equal, position| {
            let agree = self.iff(a.bit(position), b.bit(position));
            self.and(equal, agree)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode::Leaf;
    use itertools::iproduct;

    #[test]
    fn agrees_with_machine_arithmetic() {
        let mut terms = Terms::default();
        let mut input = |first: u32| {
            let bits: Vec<Bit> = (first..first + 4).map(|index| terms.bool_leaf(Leaf::Input(index))).collect();
            Word::from_digits(&mut terms, bits[3], &bits[..3])
        };
        let operands = [input(0), input(4), Word::constant(4), Word::constant(3), Word::constant(-2)];
        for (a, b) in iproduct!(&operands, &operands) {
            let (sum, difference) = (terms.add_words(a, b), terms.subtract_words(a, b));
            let (product, (quotient, remainder)) = (terms.multiply_words(a, b), terms.divide_words(a, b));
            let shared = terms.and_words(a, b);
            let (at_most, equal) = (terms.words_less_eq(a, b), terms.words_equal(a, b));
            for inputs in 0..256 {
                let valuation =
                    terms.evaluate(|leaf| matches!(leaf, Leaf::Input(index) if inputs >> index & 1 == 1), |_| 0.into());
                let value = |word: &Word| word.value(|bit| valuation.bit(bit));
                let (x, y) = (value(a), value(b));
                assert_eq!([&sum, &difference, &product, &shared].map(value), [x + y, x - y, x * y, x & y]);
                assert_eq!([at_most, equal].map(|bit| valuation.bit(bit)), [x <= y, x == y]);
                if y > 0 {
                    assert_eq!((value(&quotient), value(&remainder)), x.div_mod_floor(&y));
                }
            }
        }
    }
}
