//! How large a described set is, and how much work it is to go through.

use super::Evaluator;
use super::error::EvalResult;
use super::limits::{MAX_ELEMENTS, MAX_INTEGER_BITS, MAX_VISITED};
use super::sets::{as_set, width};
use crate::value::{Closure, Lazy, Value};
use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::{One, ToPrimitive, Zero};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Size {
    Finite(BigInt),
    /// Finite, but too large to count.
    Huge,
    Infinite,
    Unknown,
}

/// How many candidates it takes to go through a set: at least its size, and infinite if it may be.
pub(super) fn effort(set: &Value) -> f64 {
    let finite_if = |is_finite: bool, effort: f64| if is_finite { effort.min(f64::MAX) } else { f64::INFINITY };
    let Some(lazy) = set.as_lazy() else { return set.as_set().map_or(1, |set| set.len()) as f64 };
    match lazy {
        Lazy::Nat | Lazy::Int | Lazy::Strings | Lazy::Any => f64::INFINITY,
        Lazy::Seq(base) => finite_if(effort(base) == 0.0, 1.0),
        Lazy::Range(low, high) => finite_if(true, (high - low).to_f64().unwrap_or(f64::MAX) + 1.0),
        Lazy::PowerSet(base) => {
            let base = effort(base);
            finite_if(base.is_finite(), base.exp2())
        }
        Lazy::FunctionSet(domain, range) => match (effort(domain), effort(range)) {
            (0.0, _) => 1.0,
            (domain, range) => finite_if(domain.is_finite() && range.is_finite(), range.max(1.0).powf(domain)),
        },
        Lazy::RecordSet(_, factors) | Lazy::Product(factors) => match factors.iter().map(effort).collect_vec() {
            efforts if efforts.contains(&0.0) => 0.0,
            efforts => finite_if(efforts.iter().all(|effort| effort.is_finite()), efforts.iter().product()),
        },
        Lazy::Union(a, b) => {
            let (a, b) = (effort(a), effort(b));
            finite_if(a.is_finite() && b.is_finite(), a + b)
        }
        Lazy::Intersection(a, b) => effort(a).min(effort(b)),
        Lazy::Difference(all, _) | Lazy::Filter(Closure { domain: all, .. }) => effort(all),
        Lazy::Function(closure, _) => effort(&closure.domain),
    }
}

/// Whether listing is worth trying: a selection may be small though its candidates are many.
pub(super) fn can_list(set: &Value) -> bool {
    match set.as_lazy() {
        None => true,
        Some(Lazy::Filter(_) | Lazy::Intersection(..)) => effort(set) <= MAX_VISITED,
        Some(Lazy::Union(a, b)) => can_list(a) && can_list(b),
        Some(Lazy::Difference(base, _) | Lazy::Function(Closure { domain: base, .. }, _)) => can_list(base),
        Some(_) => effort(set) <= MAX_ELEMENTS as f64,
    }
}

impl Evaluator<'_> {
    /// The number of elements, found without listing a large set.
    pub fn size(&self, set: &Value) -> EvalResult<Size> {
        let Some(lazy) = as_set(set)?.as_lazy() else { return Ok(Size::Finite(width(set).into())) };
        Ok(match lazy {
            Lazy::Nat | Lazy::Int | Lazy::Strings | Lazy::Any => Size::Infinite,
            Lazy::Range(low, high) => Size::Finite(high - low + 1),
            Lazy::PowerSet(base) => power(Size::Finite(2.into()), self.size(base)?),
            Lazy::FunctionSet(domain, range) => power(self.size(range)?, self.size(domain)?),
            Lazy::RecordSet(_, factors) | Lazy::Product(factors) => {
                factors.iter().map(|factor| self.size(factor)).fold_ok(Size::Finite(BigInt::one()), product)?
            }
            Lazy::Seq(base) => match self.size(base)? {
                Size::Finite(n) if n.is_zero() => Size::Finite(BigInt::one()),
                Size::Unknown => Size::Unknown,
                _ => Size::Infinite,
            },
            _ if can_list(set) => Size::Finite(self.list(set)?.len().into()),
            Lazy::Union(a, b) => match (self.size(a)?, self.size(b)?) {
                (Size::Infinite, _) | (_, Size::Infinite) => Size::Infinite,
                (Size::Unknown, _) | (_, Size::Unknown) => Size::Unknown,
                _ => Size::Huge,
            },
            Lazy::Difference(all, Value::Set(removed)) => match self.size(all)? {
                Size::Finite(n) => {
                    let present = removed.iter().map(|element| self.contains(all, element).map(usize::from));
                    Size::Finite(n - present.sum::<EvalResult<usize>>()?)
                }
                other => other,
            },
            Lazy::Difference(all, removed) if effort(removed).is_finite() && self.size(all)? == Size::Infinite => {
                Size::Infinite
            }
            _ => Size::Unknown,
        })
    }
}

fn power(base: Size, exponent: Size) -> Size {
    match (base, exponent) {
        (_, Size::Finite(exponent)) if exponent.is_zero() => Size::Finite(BigInt::one()),
        (Size::Unknown, _) | (_, Size::Unknown) => Size::Unknown,
        (Size::Finite(base), _) if base.bits() <= 1 => Size::Finite(base),
        (Size::Infinite, _) | (_, Size::Infinite) => Size::Infinite,
        (Size::Finite(base), Size::Finite(exponent)) if &exponent * base.bits() <= MAX_INTEGER_BITS.into() => {
            Size::Finite(base.pow(exponent.to_u32().expect("it is below the limit")))
        }
        _ => Size::Huge,
    }
}

fn product(a: Size, b: Size) -> Size {
    match (a, b) {
        (Size::Finite(a), Size::Finite(b)) => Size::Finite(a * b),
        (Size::Finite(zero), _) | (_, Size::Finite(zero)) if zero.is_zero() => Size::Finite(zero),
        (Size::Unknown, _) | (_, Size::Unknown) => Size::Unknown,
        (Size::Infinite, _) | (_, Size::Infinite) => Size::Infinite,
        _ => Size::Huge,
    }
}
