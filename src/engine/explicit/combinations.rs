//! The candidates of a [`Sieve`], as independent choices.
//!
//! `[S -> T]`, `[a : A, b : B]` and `SUBSET S` are products, and each factor of a product owns its own bits of a
//! packed state. So the circuit can count through millions of candidates by XOR, and none is ever built as a value.

use crate::eval::{Evaluator, Size};
use crate::problem::Sieve;
use crate::threshold::threshold;
use crate::value::{Func, Lazy, Set, State, Value};

/// With fewer candidates than this, the evaluator is done before the circuit is made.
const WORTHWHILE: u64 = threshold(10_000, 3);
/// The most values of one factor.
const MAX_FACTOR: u32 = 1 << 17;

/// A product. Each factor lists what `first` becomes when that factor alone takes each of its other values.
pub struct Combinations<T = State> {
    pub first: T,
    pub factors: Vec<Vec<T>>,
}

impl Combinations {
    /// `None` if there are few, or if anything is amiss: that is for the evaluator to find.
    pub fn of(sieve: &Sieve, evaluator: &Evaluator) -> Option<Combinations> {
        let sets = sieve.candidates.iter().map(|&set| evaluator.value(set, &[], &[], &[]).ok());
        let all = product(sets.collect::<Option<Vec<_>>>()?.iter(), evaluator)?;
        let count = all.factors.iter().fold(1, |count: u64, factor| count.saturating_mul(factor.len() as u64 + 1));
        (count >= WORTHWHILE).then_some(all)
    }

    /// Between them, these hold every value that any combination has in any place.
    pub fn specimens(&self) -> impl Iterator<Item = &State> {
        [&self.first].into_iter().chain(self.factors.iter().flatten())
    }
}

impl<T> Combinations<T> {
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Combinations<U> {
        let factors = self.factors.iter().map(|factor| factor.iter().map(&convert).collect()).collect();
        Combinations { first: convert(&self.first), factors }
    }
}

fn product<'v>(sets: impl Iterator<Item = &'v Value>, evaluator: &Evaluator) -> Option<Combinations> {
    let parts = sets.map(|set| members(set, evaluator)).collect::<Option<Vec<_>>>()?;
    let listed: usize = parts.iter().flat_map(|part| &part.factors).map(Vec::len).sum();
    (listed * parts.len() <= 16 * MAX_FACTOR as usize).then_some(())?;
    let first: State = parts.iter().map(|part| part.first.clone()).collect();
    let factors = parts.iter().enumerate().flat_map(|(place, part)| {
        let placed = |value: &Value| {
            let mut values = first.clone();
            values[place] = value.clone();
            values
        };
        part.map(placed).factors
    });
    Some(Combinations { factors: factors.collect(), first })
}

fn members(set: &Value, evaluator: &Evaluator) -> Option<Combinations<Value>> {
    let list = |set: &Value| match evaluator.size(set).ok()? {
        Size::Finite(size) if size <= MAX_FACTOR.into() => evaluator.list(set).ok(),
        _ => None,
    };
    let functions =
        |domain: &Set, values: Combinations| values.map(|values| Func::new(domain.clone(), values.to_vec()).into());
    match set.as_lazy() {
        Some(Lazy::FunctionSet(domain, range)) => {
            let domain = list(domain).filter(|domain| domain.len() <= 1024)?;
            Some(functions(&domain, product(domain.iter().map(|_| range), evaluator)?))
        }
        Some(Lazy::RecordSet(fields, sets)) => Some(functions(fields, product(sets.iter(), evaluator)?)),
        Some(Lazy::Product(sets)) => Some(product(sets.iter(), evaluator)?.map(|items| Value::tuple(items.to_vec()))),
        Some(Lazy::PowerSet(base)) => {
            let factors = list(base)?.iter().map(|element| vec![Value::set([element.clone()])]).collect();
            Some(Combinations { first: Value::set([]), factors })
        }
        _ => {
            let elements = list(set)?;
            let (first, others) = elements.split_first()?;
            Some(Combinations {
                first: first.clone(),
                factors: Vec::from_iter((!others.is_empty()).then(|| others.to_vec())),
            })
        }
    }
}
