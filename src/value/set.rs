//! Finite sets, as sorted slices.

use super::shared::Shared;
use super::{Value, hash_all};
use itertools::Itertools;
use std::cmp::Ordering;
use std::ops::Deref;
use std::sync::OnceLock;

/// Dereferences to its elements, which ascend strictly. None of them is a `Lazy` that could be listed.
#[derive(Clone)]
pub struct Set(Shared<()>);

impl Set {
    pub fn empty() -> Set {
        Set::indices(0)
    }

    /// `1..len`, the domain of a sequence.
    pub fn indices(len: usize) -> Set {
        static SHORT: [OnceLock<Set>; 256] = [const { OnceLock::new() }; 256];
        let build = || Set::from_sorted_iter(len, (1..).map(Value::Int));
        let build_frozen = || {
            let set = build();
            set.freeze();
            set
        };
        SHORT.get(len).map_or_else(build, |known| known.get_or_init(build_frozen).clone())
    }

    /// From elements in any order, with repeats.
    pub fn new(mut elements: Vec<Value>) -> Set {
        if !elements.is_sorted_by(|a, b| a < b) {
            elements.sort();
            elements.dedup();
        }
        Set::from_sorted(elements)
    }

    /// From strictly ascending elements.
    pub fn from_sorted(elements: Vec<Value>) -> Set {
        Set::from_sorted_iter(elements.len(), elements.into_iter())
    }

    /// From the first `len` of strictly ascending elements.
    #[inline]
    pub fn from_sorted_iter(len: usize, elements: impl Iterator<Item = Value>) -> Set {
        Set(Shared::new((), len, elements))
    }

    #[inline]
    pub fn elements(&self) -> &[Value] {
        self.0.values()
    }

    /// The index of `element`.
    #[inline]
    pub fn position(&self, element: &Value) -> Option<usize> {
        let elements = self.elements();
        match (element, elements.first()?) {
            (&Value::Int(n), &Value::Int(first)) => {
                let guess = n.wrapping_sub(first) as usize;
                if matches!(elements.get(guess), Some(&Value::Int(found)) if found == n) {
                    return Some(guess);
                }
            }
            (Value::Str(_) | Value::Model(_), _) if elements.len() <= 24 => {
                return elements.iter().position(|other| element.is(other));
            }
            _ => {}
        }
        self.search(element).ok()
    }

    /// The index of `element`, or the index where it would go.
    pub fn search(&self, element: &Value) -> Result<usize, usize> {
        let (mut low, mut high) = (0, self.len());
        // Unlike `binary_search`, this stops at a hit: comparisons of compound values are dear.
        while low < high {
            let middle = (low + high) / 2;
            match self[middle].cmp(element) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(middle),
                Ordering::Greater => high = middle,
            }
        }
        Err(low)
    }

    #[inline]
    pub fn contains(&self, element: &Value) -> bool {
        self.position(element).is_some()
    }

    /// Whether this is `1..n` for some `n`.
    #[inline]
    pub fn is_indices(&self) -> bool {
        match (self.first(), self.last()) {
            (Some(Value::Int(1)), Some(&Value::Int(last))) => last == self.len() as i64,
            (first, _) => first.is_none(),
        }
    }

    pub fn with(&self, element: &Value) -> Set {
        let Err(index) = self.search(element) else { return self.clone() };
        let (before, after) = self.split_at(index);
        Set::from_sorted_iter(self.len() + 1, before.iter().chain([element]).chain(after).cloned())
    }

    pub fn without(&self, element: &Value) -> Set {
        let Some(index) = self.position(element) else { return self.clone() };
        Set::from_sorted_iter(self.len() - 1, self[..index].iter().chain(&self[index + 1..]).cloned())
    }

    pub fn union(&self, other: &Set) -> Set {
        let (large, small) = if self.len() >= other.len() { (self, other) } else { (other, self) };
        match small.elements() {
            [] => large.clone(),
            [only] => large.with(only),
            _ => {
                let merged = large.iter().merge_join_by(small.iter(), |a, b| a.cmp(b));
                large.unless_resized(merged.map(|either| either.into_left()).collect())
            }
        }
    }

    pub fn intersection(&self, other: &Set) -> Set {
        let (large, small) = if self.len() >= other.len() { (self, other) } else { (other, self) };
        small.unless_resized(small.iter().filter(|element| large.contains(element)).collect())
    }

    pub fn difference(&self, other: &Set) -> Set {
        match other.elements() {
            [only] => self.without(only),
            _ => self.unless_resized(self.iter().filter(|element| !other.contains(element)).collect()),
        }
    }

    pub fn is_subset(&self, other: &Set) -> bool {
        self.is(other) || (self.len() <= other.len() && self.iter().all(|element| other.contains(element)))
    }

    /// A sorted subset or superset of `self`, which is shared if nothing changed.
    pub(crate) fn unless_resized(&self, elements: smallvec::SmallVec<[&Value; 16]>) -> Set {
        match elements.len() {
            len if len == self.len() => self.clone(),
            0 => Set::empty(),
            len => Set::from_sorted_iter(len, elements.iter().copied().cloned()),
        }
    }

    /// Whether both are one allocation, and so equal.
    #[inline]
    pub fn is(&self, other: &Set) -> bool {
        self.0.is(&other.0)
    }

    #[inline]
    pub fn hash64(&self) -> u64 {
        self.0.hash(|| hash_all(0x5e7, self))
    }

    pub(super) fn is_unique(&self) -> bool {
        self.0.is_unique()
    }

    pub(super) fn freeze(&self) {
        if self.0.freeze() {
            self.iter().for_each(Value::freeze);
        }
    }
}

impl Deref for Set {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.elements()
    }
}

impl FromIterator<Value> for Set {
    fn from_iter<I: IntoIterator<Item = Value>>(elements: I) -> Set {
        Set::new(elements.into_iter().collect())
    }
}

impl PartialEq for Set {
    #[inline]
    fn eq(&self, other: &Set) -> bool {
        self.is(other) || self.elements() == other.elements()
    }
}

impl Eq for Set {}

impl Ord for Set {
    #[inline]
    fn cmp(&self, other: &Set) -> Ordering {
        if self.is(other) {
            return Ordering::Equal;
        }
        self.len().cmp(&other.len()).then_with(|| self.elements().cmp(other.elements()))
    }
}

impl PartialOrd for Set {
    fn partial_cmp(&self, other: &Set) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::hash::Hash for Set {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash64());
    }
}
