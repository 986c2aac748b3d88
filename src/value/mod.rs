//! TLA+ values: canonical, cheap to clone, and ordered as TLC's CHOOSE orders them.

mod display;
mod func;
mod lazy;
mod set;
mod shared;
mod symbol;

pub use func::Func;
pub use lazy::{Closure, Lazy};
pub use set::Set;
pub use symbol::{Symbol, Symbols};

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// Apart from `Lazy`, each TLA+ value has one representation, so `==` is mathematical equality.
#[derive(Clone)]
#[repr(u64)]
pub enum Value {
    Model(Symbol),
    Bool(bool),
    Int(i64),
    Str(Symbol),
    /// An integer outside the range of `Int`.
    Big(Arc<BigInt>),
    Set(Set),
    Func(Func),
    Lazy(Arc<Lazy>),
}

/// The value of each variable, by `VarId`.
pub type State = Box<[Value]>;

/// The kinds of value, in the order in which they sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Model,
    Bool,
    Int,
    Str,
    Set,
    Func,
}

impl Value {
    /// A set from elements in any order, with repeats.
    pub fn set(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Set(elements.into_iter().collect())
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Func(Func::tuple(items.into_iter().collect()))
    }

    /// A function or record from (key, value) pairs in any order. Of two with the same key, the first counts.
    pub fn function(pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
        Value::Func(Func::from_pairs(pairs.into_iter().collect()))
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        match self {
            Value::Model(_) => Kind::Model,
            Value::Bool(_) => Kind::Bool,
            Value::Int(_) | Value::Big(_) => Kind::Int,
            Value::Str(_) => Kind::Str,
            Value::Func(_) => Kind::Func,
            Value::Lazy(lazy) if matches!(**lazy, Lazy::Function(..)) => Kind::Func,
            Value::Set(_) | Value::Lazy(_) => Kind::Set,
        }
    }

    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(truth) = self { Some(*truth) } else { None }
    }

    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(n) = self { Some(*n) } else { None }
    }

    /// Any integer.
    pub fn to_big(&self) -> Option<BigInt> {
        match self {
            Value::Int(n) => Some(BigInt::from(*n)),
            Value::Big(n) => Some(BigInt::clone(n)),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&'static str> {
        if let Value::Str(text) = self { Some(text.text()) } else { None }
    }

    /// The text of a string that can follow a dot.
    pub fn as_field_name(&self) -> Option<&'static str> {
        self.as_str().filter(|text| {
            text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                && text.bytes().any(|byte| byte.is_ascii_alphabetic())
        })
    }

    #[inline]
    pub fn as_set(&self) -> Option<&Set> {
        if let Value::Set(set) = self { Some(set) } else { None }
    }

    #[inline]
    pub fn as_func(&self) -> Option<&Func> {
        if let Value::Func(func) = self { Some(func) } else { None }
    }

    /// The items of a function whose domain is `1..n`.
    #[inline]
    pub fn as_sequence(&self) -> Option<&[Value]> {
        self.as_func().filter(|func| func.is_sequence()).map(Func::values)
    }

    #[inline]
    pub fn as_lazy(&self) -> Option<&Lazy> {
        if let Value::Lazy(lazy) = self { Some(lazy) } else { None }
    }

    /// Equality in constant time, which misses equal values in different allocations.
    #[inline]
    pub fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Model(a), Value::Model(b)) | (Value::Str(a), Value::Str(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Big(a), Value::Big(b)) => Arc::ptr_eq(a, b),
            (Value::Set(a), Value::Set(b)) => a.is(b),
            (Value::Func(a), Value::Func(b)) => a.is(b),
            (Value::Lazy(a), Value::Lazy(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// A well-mixed hash that is the same in every run. Sets and functions remember theirs.
    #[inline]
    pub fn hash64(&self) -> u64 {
        match self {
            Value::Model(name) => !name.hash64(),
            Value::Bool(truth) => mix(0xb001 ^ (u64::from(*truth) << 63) ^ 0x2545_f491_4f6c_dd1d),
            Value::Int(n) => mix((*n as u64).wrapping_add(0x9e37_79b9_7f4a_7c15)),
            Value::Str(text) => text.hash64(),
            Value::Set(set) => set.hash64(),
            Value::Func(func) => func.hash64(),
            Value::Big(n) => rare_hash(n),
            Value::Lazy(lazy) => rare_hash(lazy),
        }
    }

    /// Replaces each model value in the domain of the function `permutation` by its image.
    pub fn permuted(&self, permutation: &Value) -> Value {
        permutation.as_func().and_then(|images| self.moved_by(images)).unwrap_or_else(|| self.clone())
    }

    /// `None` if nothing in it moves.
    fn moved_by(&self, images: &Func) -> Option<Value> {
        match self {
            Value::Model(_) => images.get(self).filter(|image| !image.is(self)).cloned(),
            Value::Set(set) => all_moved_by(set, images).map(Value::set),
            Value::Func(func) => match (all_moved_by(func.keys(), images), all_moved_by(func.values(), images)) {
                (None, values) => Some(Func::new(func.domain().clone(), values?).into()),
                (Some(keys), values) => {
                    Some(Value::function(keys.into_iter().zip(values.unwrap_or_else(|| func.values().to_vec()))))
                }
            },
            _ => None,
        }
    }

    /// About how many bytes the value does not share with any other, down to a few levels.
    pub fn own_bytes(&self) -> usize {
        self.own_bytes_within(4)
    }

    fn own_bytes_within(&self, levels: usize) -> usize {
        let parts = match self {
            Value::Set(set) if set.is_unique() => set.elements(),
            Value::Func(func) if func.is_unique() => func.values(),
            Value::Big(n) => return n.bits() as usize / 8,
            Value::Str(text) => return text.text().len(),
            _ => return 0,
        };
        let nested = || parts.iter().map(|part| part.own_bytes_within(levels - 1)).sum();
        size_of_val(parts) + if levels > 0 { nested() } else { 0 }
    }

    /// Makes the value live for ever, so that threads share it without counting references. For constants.
    pub fn freeze(&self) {
        match self {
            Value::Set(set) => set.freeze(),
            Value::Func(func) => func.freeze(),
            _ => {}
        }
    }

    fn compound_eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Set(a), Value::Set(b)) => a == b,
            (Value::Func(a), Value::Func(b)) => a == b,
            (Value::Big(a), Value::Big(b)) => a == b,
            (Value::Lazy(a), Value::Lazy(b)) => a == b,
            _ => false,
        }
    }

    fn compound_cmp(&self, other: &Value) -> Ordering {
        let side = |n: &BigInt| if n.sign() == Sign::Minus { Ordering::Less } else { Ordering::Greater };
        match (self, other) {
            (Value::Func(a), Value::Func(b)) => a.cmp(b),
            (Value::Set(a), Value::Set(b)) => a.cmp(b),
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Big(a), Value::Big(b)) => a.cmp(b),
            (Value::Big(a), Value::Int(_)) => side(a),
            (Value::Int(_), Value::Big(b)) => side(b).reverse(),
            _ => (self.kind(), self.as_lazy()).cmp(&(other.kind(), other.as_lazy())),
        }
    }
}

fn all_moved_by(values: &[Value], images: &Func) -> Option<Vec<Value>> {
    let (index, first) = values.iter().enumerate().find_map(|(i, value)| Some((i, value.moved_by(images)?)))?;
    let rest = values[index + 1..].iter().map(|value| value.moved_by(images).unwrap_or_else(|| value.clone()));
    Some(values[..index].iter().cloned().chain([first]).chain(rest).collect())
}

/// The finaliser of SplitMix64: a bijection in which each input bit affects each output bit.
#[inline]
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

fn hash_all(seed: u64, values: &[Value]) -> u64 {
    let step = |hash: u64, value: &Value| (hash.rotate_left(29) ^ value.hash64()).wrapping_mul(0xd6e8_feb8_6659_fd93);
    mix(values.iter().fold(seed, step).wrapping_add(values.len() as u64))
}

#[cold]
fn rare_hash(value: &impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(value)
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Model(a), Value::Model(b)) | (Value::Str(a), Value::Str(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            _ => self.compound_eq(other),
        }
    }
}

impl Eq for Value {}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Model(a), Value::Model(b)) | (Value::Str(a), Value::Str(b)) => a.cmp(b),
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            _ => self.compound_cmp(other),
        }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash64());
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Bool(truth)
    }
}

impl From<i64> for Value {
    fn from(n: i64) -> Value {
        Value::Int(n)
    }
}

impl From<BigInt> for Value {
    fn from(n: BigInt) -> Value {
        n.to_i64().map_or_else(|| Value::Big(Arc::new(n)), Value::Int)
    }
}

impl From<Set> for Value {
    fn from(set: Set) -> Value {
        Value::Set(set)
    }
}

impl From<Func> for Value {
    fn from(func: Func) -> Value {
        Value::Func(func)
    }
}

impl From<Lazy> for Value {
    fn from(lazy: Lazy) -> Value {
        Value::Lazy(Arc::new(lazy))
    }
}
