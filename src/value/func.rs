//! Functions with a finite domain. Tuples, sequences and records are these too.

use super::shared::Shared;
use super::{Set, Value, hash_all};
use std::cmp::Ordering;

/// Maps `keys()[i]` to `values()[i]`. No value is a `Lazy` that could be listed.
#[derive(Clone)]
pub struct Func(Shared<Set>);

impl Func {
    /// `values` has one item for each element of `domain`, in its order.
    #[inline]
    pub fn new(domain: Set, values: impl IntoIterator<Item = Value>) -> Func {
        let len = domain.len();
        Func(Shared::new(domain, len, values.into_iter()))
    }

    pub fn tuple(items: Vec<Value>) -> Func {
        Func::new(Set::indices(items.len()), items)
    }

    /// From (key, value) pairs in any order. Of two with the same key, the first counts.
    pub fn from_pairs(mut pairs: Vec<(Value, Value)>) -> Func {
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|a, b| a.0 == b.0);
        let domain = Set::from_sorted_iter(pairs.len(), pairs.iter().map(|(key, _)| key.clone()));
        let domain = if domain.is_indices() { Set::indices(domain.len()) } else { domain };
        Func::new(domain, pairs.into_iter().map(|(_, value)| value))
    }

    #[inline]
    pub fn domain(&self) -> &Set {
        self.0.extra()
    }

    #[inline]
    pub fn keys(&self) -> &[Value] {
        self.domain()
    }

    #[inline]
    pub fn values(&self) -> &[Value] {
        self.0.values()
    }

    /// A copy with another value at the key with this index.
    pub fn with_value(&self, index: usize, value: Value) -> Func {
        let (before, after) = (&self.values()[..index], &self.values()[index + 1..]);
        Func::new(self.domain().clone(), before.iter().cloned().chain([value]).chain(after.iter().cloned()))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Value, &Value)> + Clone {
        self.keys().iter().zip(self.values())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.values().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.values().get(self.domain().position(key)?)
    }

    /// Whether the domain is `1..n`.
    #[inline]
    pub fn is_sequence(&self) -> bool {
        self.domain().is_indices()
    }

    /// Whether there are keys, and all are strings.
    pub fn is_record(&self) -> bool {
        matches!((self.keys().first(), self.keys().last()), (Some(Value::Str(_)), Some(Value::Str(_))))
    }

    /// Whether both are one allocation, and so equal.
    #[inline]
    pub fn is(&self, other: &Func) -> bool {
        self.0.is(&other.0)
    }

    #[inline]
    pub fn hash64(&self) -> u64 {
        self.0.hash(|| hash_all(self.domain().hash64(), self.values()))
    }

    pub(super) fn is_unique(&self) -> bool {
        self.0.is_unique()
    }

    pub(super) fn freeze(&self) {
        if self.0.freeze() {
            self.domain().freeze();
            self.values().iter().for_each(Value::freeze);
        }
    }
}

impl PartialEq for Func {
    #[inline]
    fn eq(&self, other: &Func) -> bool {
        self.is(other) || (self.domain() == other.domain() && self.values() == other.values())
    }
}

impl Eq for Func {}

impl Ord for Func {
    #[inline]
    fn cmp(&self, other: &Func) -> Ordering {
        if self.is(other) {
            return Ordering::Equal;
        }
        self.domain().cmp(other.domain()).then_with(|| self.values().cmp(other.values()))
    }
}

impl PartialOrd for Func {
    fn partial_cmp(&self, other: &Func) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
