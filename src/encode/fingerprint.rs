//! A state is a set of facts, and its fingerprint is the XOR of their keys (Zobrist hashing).
//!
//! Facts are about values, not about any layout, so a fingerprint outlives widening. Each bit of a
//! layout stands for some facts, so a circuit gets a successor's fingerprint from the bits that change.

use crate::model::VarId;
use crate::value::{Value, mix};

/// `variable[path[0]][path[1]]...`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub variable: VarId,
    pub path: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub place: Place,
    pub claim: Claim,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Equals(Value),
    Contains(Value),
    /// The last key of the path is in its function's domain.
    Exists,
    IsSet,
    IsFunction,
    IsInteger,
    /// A binary digit of the integer, or of its complement if it is negative.
    Digit(u32),
    Sign,
    /// A bit of the slots that hold a set's elements or a function's entries.
    Opaque(u32),
}

impl Place {
    pub fn at(&self, key: &Value) -> Place {
        Place { variable: self.variable, path: self.path.iter().chain([key]).cloned().collect() }
    }

    pub fn claim(&self, claim: Claim) -> Fact {
        Fact { place: self.clone(), claim }
    }
}

impl Fact {
    pub fn permuted(&self, permutation: &Value) -> Fact {
        let path = self.place.path.iter().map(|key| key.permuted(permutation)).collect();
        let claim = match &self.claim {
            Claim::Equals(value) => Claim::Equals(value.permuted(permutation)),
            Claim::Contains(element) => Claim::Contains(element.permuted(permutation)),
            other => other.clone(),
        };
        Fact { place: Place { path, ..self.place }, claim }
    }

    pub fn key(&self) -> u64 {
        let site = self.place.path.iter().fold(Site::root(self.place.variable.index()), Site::at);
        match &self.claim {
            Claim::Equals(value) => site.of(value),
            Claim::Contains(element) => site.element(element),
            Claim::Exists | Claim::Opaque(_) => 0,
            Claim::IsSet => site.mark(IS_SET),
            Claim::IsFunction => site.mark(IS_FUNCTION),
            Claim::IsInteger => site.mark(IS_INTEGER),
            Claim::Digit(position) => site.mark(u64::from(*position)),
            Claim::Sign => site.mark(SIGN),
        }
    }
}

// The marks below these are for digits.
const SIGN: u64 = 64;
const IS_INTEGER: u64 = 65;
const IS_SET: u64 = 66;
const IS_FUNCTION: u64 = 67;
/// An odd number near 2^64 divided by the golden ratio, which spreads small numbers.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// The hash of a place.
#[derive(Clone, Copy)]
struct Site(u64);

impl Site {
    fn root(variable: usize) -> Site {
        Site(mix(!(variable as u64)))
    }

    fn at(self, key: &Value) -> Site {
        Site(mix(self.0.rotate_left(21) ^ key.hash64()))
    }

    fn mark(self, mark: u64) -> u64 {
        mix(self.0.wrapping_add((mark + 1).wrapping_mul(SPREAD)))
    }

    fn element(self, element: &Value) -> u64 {
        mix(self.0.rotate_left(43) ^ element.hash64())
    }

    /// The keys of the set bits of a number's sign and digits.
    fn digits(self, n: i64) -> u64 {
        let mut digits = (n ^ (n >> 63)) as u64;
        let mut key = if n < 0 { self.mark(SIGN) } else { 0 };
        while digits != 0 {
            key ^= self.mark(digits.trailing_zeros().into());
            digits &= digits - 1;
        }
        key
    }

    fn of(self, value: &Value) -> u64 {
        match value {
            Value::Int(n) => self.mark(IS_INTEGER) ^ self.digits(*n),
            Value::Set(set) => set.iter().fold(self.mark(IS_SET), |key, element| key ^ self.element(element)),
            Value::Func(function) => {
                function.iter().fold(self.mark(IS_FUNCTION), |all, (key, value)| all ^ self.at(key).of(value))
            }
            atom => mix(self.0 ^ atom.hash64()),
        }
    }

    fn change(self, old: &Value, new: &Value) -> u64 {
        match (old, new) {
            (Value::Int(old), Value::Int(new)) => self.digits(old ^ new),
            (Value::Set(old), Value::Set(new)) => {
                let (old, new) = without_shared_ends(old, new);
                old.iter().chain(new).fold(0, |key, element| key ^ self.element(element))
            }
            (Value::Func(old), Value::Func(new)) if old.domain() == new.domain() => {
                let changed = old.iter().zip(new.values()).filter(|((_, old), new)| !old.is(new));
                changed.fold(0, |all, ((key, old), new)| all ^ self.at(key).change(old, new))
            }
            _ => self.of(old) ^ self.of(new),
        }
    }
}

fn without_shared_ends<'v>(a: &'v [Value], b: &'v [Value]) -> (&'v [Value], &'v [Value]) {
    let start = a.iter().zip(b).take_while(|(x, y)| x.is(y)).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x.is(y)).count();
    (&a[..a.len() - end], &b[..b.len() - end])
}

/// The share of one variable in a [`fingerprint`].
pub fn fingerprint_part(variable: usize, value: &Value) -> u64 {
    Site::root(variable).of(value)
}

/// The value of a VIEW is fingerprinted as a state of one variable.
pub fn fingerprint(state: &[Value]) -> u64 {
    state.iter().enumerate().fold(0, |all, (variable, value)| all ^ fingerprint_part(variable, value))
}

/// `fingerprint(parent) ^ fingerprint(child)`, without visiting what they share.
pub fn fingerprint_change(parent: &[Value], child: &[Value]) -> u64 {
    let changed = parent.iter().zip(child).enumerate().filter(|(_, (old, new))| !old.is(new));
    changed.fold(0, |all, (variable, (old, new))| all ^ Site::root(variable).change(old, new))
}
