//! What described sets mean: membership, equality, and their elements in ascending order.

use super::code::Op;
use super::error::{EvalError, EvalResult, brief, expected, invalid, unsupported};
use super::interpret::{Flow, GO_ON};
use super::limits::{MAX_ELEMENTS, MAX_VISITED, check_length};
use super::sizes::{can_list, effort};
use super::{Evaluator, Size};
use crate::threshold::threshold;
use crate::value::{Closure, Func, Kind, Lazy, Set, Value};
use itertools::Itertools;
use num_bigint::Sign;
use num_traits::ToPrimitive;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

/// How far a set that cannot be gone through is tried, in case its first elements settle the question.
const PROBED_ELEMENTS: usize = 1024;
/// The most values directly inside the elements of a set that is listed.
const MAX_LISTED_PARTS: usize = 1 << 25;
/// A longer range stays a description.
const MAX_LISTED_RANGE: i64 = threshold(255, 1);

pub(super) fn as_set(value: &Value) -> EvalResult<&Value> {
    if value.kind() == Kind::Set { Ok(value) } else { Err(expected("a set", value)) }
}

/// The number of values directly inside.
#[inline]
pub(super) fn width(value: &Value) -> usize {
    match value {
        Value::Set(set) => set.len(),
        Value::Func(func) => func.len(),
        _ => 0,
    }
}

pub(super) fn range(low: &Value, high: &Value) -> EvalResult<Value> {
    Ok(match (low, high) {
        (&Value::Int(low), &Value::Int(high)) if high.saturating_sub(low) < MAX_LISTED_RANGE => {
            let len = high.saturating_sub(low).saturating_add(1).max(0) as usize;
            if low == 1 || len == 0 {
                Set::indices(len)
            } else {
                Set::from_sorted_iter(len, (low..=high).map(Value::Int))
            }
            .into()
        }
        _ => match (super::integers::as_big(low)?, super::integers::as_big(high)?) {
            (low, high) if low > high => Set::empty().into(),
            (low, high) => Lazy::Range(low, high).into(),
        },
    })
}

pub(super) fn union_of(sets: &[Value]) -> EvalResult<Value> {
    let (mut elements, mut described) = (Vec::new(), Vec::new());
    for set in sets {
        match as_set(set)? {
            Value::Set(set) => elements.extend_from_slice(set),
            lazy => described.push(lazy.clone()),
        }
    }
    if !elements.is_empty() || described.is_empty() {
        described.push(Set::new(elements).into());
    }
    Ok(described.into_iter().tree_reduce(|a, b| Lazy::Union(a, b).into()).expect("there is one"))
}

#[cold]
pub(super) fn cannot_list(set: &Value) -> EvalError {
    let why =
        if effort(set).is_finite() { "has too many elements to list" } else { "cannot be listed: it is not finite" };
    unsupported(format!("{} {why}", brief(set)))
}

impl Evaluator<'_> {
    /// `element \in set`.
    #[inline]
    pub fn contains(&self, set: &Value, element: &Value) -> EvalResult<bool> {
        match (set, element) {
            (Value::Lazy(lazy), _) if set.kind() == Kind::Set => self.describes(lazy, element),
            (Value::Set(set), Value::Lazy(_)) => {
                any(set.iter(), |other| Ok(other.kind() == element.kind() && self.equal(other, element)?))
            }
            (Value::Set(set), _) => Ok(set.contains(element)),
            _ => Err(expected("a set", set)),
        }
    }

    fn describes(&self, lazy: &Lazy, element: &Value) -> EvalResult<bool> {
        self.spend(width(element) as u64);
        let each_in =
            |func: &Func, sets: &[Value]| all(sets.iter().zip(func.values()), |(set, value)| self.contains(set, value));
        Ok(match (lazy, element) {
            (Lazy::Nat, Value::Int(n)) => *n >= 0,
            (Lazy::Nat, Value::Big(n)) => n.sign() == Sign::Plus,
            (Lazy::Int, Value::Int(_) | Value::Big(_)) | (Lazy::Strings, Value::Str(_)) | (Lazy::Any, _) => true,
            (Lazy::Range(low, high), _) => element.to_big().is_some_and(|n| *low <= n && n <= *high),
            (Lazy::PowerSet(base), _) => element.kind() == Kind::Set && self.is_subset(element, base)?,
            (Lazy::FunctionSet(domain, range), Value::Func(func)) => {
                let same_domain = match domain {
                    Value::Set(domain) => domain == func.domain(),
                    _ => self.equal(domain, &func.domain().clone().into())?,
                };
                same_domain && all(func.values(), |value| self.contains(range, value))?
            }
            (Lazy::RecordSet(names, sets), Value::Func(func)) => names == func.domain() && each_in(func, sets)?,
            (Lazy::Product(sets), Value::Func(func)) => {
                func.is_sequence() && func.len() == sets.len() && each_in(func, sets)?
            }
            (Lazy::Seq(base), Value::Func(func)) => {
                func.is_sequence() && all(func.values(), |item| self.contains(base, item))?
            }
            (Lazy::Union(a, b), _) => self.contains(a, element)? || self.contains(b, element)?,
            (Lazy::Intersection(a, b), _) => self.contains(a, element)? && self.contains(b, element)?,
            (Lazy::Difference(a, b), _) => self.contains(a, element)? && !self.contains(b, element)?,
            (Lazy::Filter(closure), _) => {
                self.open(closure, |code, env, states| self.is_member(element, code, env, states))?
            }
            (Lazy::FunctionSet(domain, _), Value::Lazy(_))
                if element.kind() == Kind::Func && !self.equal(domain, &function_domain(element)?)? =>
            {
                false
            }
            (Lazy::FunctionSet(..) | Lazy::RecordSet(..) | Lazy::Product(_) | Lazy::Seq(_), Value::Lazy(_))
                if element.kind() == Kind::Func =>
            {
                let listed = self.settle(element.clone())?;
                if listed.as_lazy().is_some() {
                    return Err(cannot_list(element));
                }
                self.describes(lazy, &listed)?
            }
            _ => false,
        })
    }

    /// Inclusion where the descriptions alone settle it.
    pub(super) fn is_described_subset(&self, small: &Value, large: &Value) -> EvalResult<Option<bool>> {
        let Some(described) = small.as_lazy() else { return Ok(None) };
        let each_within = |a: &[Value], b: &[Value]| all(a.iter().zip(b), |(a, b)| self.is_subset(a, b));
        Ok(match (described, large.as_lazy()) {
            _ if small == large => Some(true),
            (Lazy::Nat | Lazy::Range(..), Some(Lazy::Int)) => Some(true),
            (Lazy::Int, Some(Lazy::Nat)) => Some(false),
            (Lazy::Range(low, high), Some(Lazy::Nat | Lazy::Range(..))) => {
                Some(self.contains(large, &low.clone().into())? && self.contains(large, &high.clone().into())?)
            }
            (Lazy::PowerSet(a), Some(Lazy::PowerSet(b))) | (Lazy::Seq(a), Some(Lazy::Seq(b))) => {
                Some(self.is_subset(a, b)?)
            }
            (Lazy::FunctionSet(d, a), Some(Lazy::FunctionSet(e, b))) if d == e && self.is_subset(a, b)? => Some(true),
            (Lazy::RecordSet(d, a), Some(Lazy::RecordSet(e, b))) if d == e && each_within(a, b)? => Some(true),
            (Lazy::Product(a), Some(Lazy::Product(b))) if a.len() == b.len() && each_within(a, b)? => Some(true),
            (Lazy::Union(a, b), _) => Some(self.is_subset(a, large)? && self.is_subset(b, large)?),
            (Lazy::Difference(base, _) | Lazy::Filter(Closure { domain: base, .. }), _) => {
                self.is_described_subset(base, large)?.filter(|included| *included)
            }
            _ if effort(small).is_infinite() && effort(large).is_finite() && self.size(small)? == Size::Infinite => {
                Some(false)
            }
            _ => None,
        })
    }

    /// `a = b`, which is an error for values of different kinds unless one is a model value.
    #[inline]
    pub fn equal(&self, a: &Value, b: &Value) -> EvalResult<bool> {
        match (a, b) {
            (Value::Str(a), Value::Str(b)) | (Value::Model(a), Value::Model(b)) => Ok(a == b),
            (Value::Int(a), Value::Int(b)) => Ok(a == b),
            _ => self.equal_otherwise(a, b),
        }
    }

    fn equal_otherwise(&self, a: &Value, b: &Value) -> EvalResult<bool> {
        match (a.kind(), b.kind()) {
            (Kind::Model, _) | (_, Kind::Model) => Ok(false),
            (left, right) if left != right => Err(invalid(format!("cannot compare {} with {}", brief(a), brief(b)))),
            _ if a == b => Ok(true),
            _ if a.as_lazy().is_none() && b.as_lazy().is_none() => {
                Ok(self.program.memory.nests_descriptions.load(Relaxed) && self.equal_with_descriptions(a, b)?)
            }
            (Kind::Set, _) => {
                let (small, large) = if effort(a) <= effort(b) { (a, b) } else { (b, a) };
                Ok(self.is_subset(small, large)? && self.is_subset(large, small)?)
            }
            _ if !self.equal(&function_domain(a)?, &function_domain(b)?)? => Ok(false),
            _ if can_list(a) && can_list(b) => self.equal(&self.settle(a.clone())?, &self.settle(b.clone())?),
            _ => Err(unsupported("functions whose domain cannot be listed cannot be compared")),
        }
    }

    /// For listed values that `==` tells apart, but whose parts may be different descriptions of one set.
    #[cold]
    fn equal_with_descriptions(&self, a: &Value, b: &Value) -> EvalResult<bool> {
        match (a, b) {
            (Value::Func(a), Value::Func(b)) => Ok(self
                .equal(&a.domain().clone().into(), &b.domain().clone().into())?
                && all(a.values().iter().zip(b.values()), |(a, b)| Ok(a.kind() == b.kind() && self.equal(a, b)?))?),
            _ if width(a) == 0 || width(b) == 0 => Ok(false),
            _ => {
                nested_description(a).or_else(|| nested_description(b)).map_or(Ok(false), |part| Err(cannot_list(part)))
            }
        }
    }

    /// The size of a listed set, unless two of its elements may be descriptions of the same value.
    #[inline]
    pub(super) fn count(&self, set: &Set) -> EvalResult<usize> {
        let may_nest = self.program.memory.nests_descriptions.load(Relaxed);
        let second = may_nest.then(|| set.iter().filter_map(nested_description).nth(1)).flatten();
        second.map_or(Ok(set.len()), |description| Err(cannot_list(description)))
    }

    /// The elements of a set.
    #[inline]
    pub fn list(&self, set: &Value) -> EvalResult<Set> {
        if let Value::Set(set) = set { Ok(set.clone()) } else { self.list_described(set) }
    }

    fn list_described(&self, set: &Value) -> EvalResult<Set> {
        if !can_list(as_set(set)?) {
            return Err(cannot_list(set));
        }
        let (mut elements, mut held) = (Vec::new(), 0);
        let _ = self.each(set, |element| {
            held += width(element);
            elements.push(element.clone());
            if elements.len() > MAX_ELEMENTS || held > MAX_LISTED_PARTS { Err(cannot_list(set)) } else { GO_ON }
        })?;
        Ok(Set::from_sorted(elements))
    }

    /// Lists a `Lazy` if it can be listed, as a value must be before it goes into a set or a function.
    pub fn settle(&self, value: Value) -> EvalResult<Value> {
        match value {
            Value::Lazy(_) if value.kind() == Kind::Set && can_list(&value) => self.list(&value).map(Value::Set),
            Value::Lazy(_) if can_list(&value) => {
                let domain = self.list(&function_domain(&value)?)?;
                let values: Vec<_> = domain.iter().map(|key| self.apply(&value, key)).try_collect()?;
                Ok(Func::new(domain, values).into())
            }
            Value::Lazy(_) => {
                self.program.memory.nests_descriptions.store(true, Relaxed);
                Ok(value)
            }
            _ => Ok(value),
        }
    }

    /// Visits the elements of a set in ascending order.
    #[inline(always)]
    pub(super) fn each(&self, set: &Value, mut visit: impl FnMut(&Value) -> Flow) -> Flow {
        let Value::Set(set) = set else { return self.each_described(set, &mut visit) };
        for element in set.iter() {
            self.tick()?;
            if visit(element)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        GO_ON
    }

    fn each_described(&self, set: &Value, visit: &mut dyn FnMut(&Value) -> Flow) -> Flow {
        let lazy = as_set(set)?.as_lazy().expect("it is not listed");
        let allowed = if effort(set) <= MAX_VISITED { usize::MAX } else { PROBED_ELEMENTS };
        let mut select = |candidates: &Value, keep: &dyn Fn(&Value) -> EvalResult<bool>| {
            self.each(candidates, |element| if keep(element)? { visit(element) } else { GO_ON })
        };
        let elements = match lazy {
            Lazy::Intersection(a, b) if effort(b) < effort(a) => {
                return select(b, &|element| self.contains(a, element));
            }
            Lazy::Intersection(a, b) => return select(a, &|element| self.contains(b, element)),
            Lazy::Difference(a, b) => return select(a, &|element| Ok(!self.contains(b, element)?)),
            Lazy::Filter(closure) => return select(&closure.domain, &|element| self.satisfies(closure, element)),
            _ => self.generate(set, lazy)?,
        };
        for (count, element) in elements.enumerate() {
            self.tick()?;
            if count == allowed {
                return Err(cannot_list(set));
            }
            if visit(&element)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        GO_ON
    }

    /// Whether an element of a filter's domain passes it.
    fn satisfies(&self, filter: &Closure, element: &Value) -> EvalResult<bool> {
        self.open(filter, |code, env, states| {
            let Op::Filter(filter) = &code.op else { unreachable!("the closure is a filter") };
            self.test(&filter.binding.body, &env.with_element(&filter.binding.binder, element)?, states)
        })
    }

    fn generate(&self, set: &Value, lazy: &Lazy) -> EvalResult<Box<dyn Iterator<Item = Value>>> {
        let list_all = |sets: &[Value]| sets.iter().map(|set| self.list(set)).collect::<EvalResult<Vec<_>>>();
        Ok(match lazy {
            _ if effort(set) == 0.0 => Box::new(std::iter::empty()),
            Lazy::Nat => Box::new((0..).map(Value::Int)),
            Lazy::Range(low, high) => match (low.to_i64(), high.to_i64(), high.clone()) {
                (Some(low), Some(high), _) => Box::new((low..=high).map(Value::Int)),
                (.., high) => {
                    Box::new(itertools::iterate(low.clone(), |n| n + 1).take_while(move |n| *n <= high).map_into())
                }
            },
            Lazy::PowerSet(base) => {
                let subsets = self.list(base)?.to_vec().into_iter().powerset();
                Box::new(subsets.map(|elements| Set::from_sorted(elements).into()))
            }
            Lazy::FunctionSet(domain, range) => {
                let domain = self.list(domain)?;
                let ranges = if domain.is_empty() { Vec::new() } else { vec![self.list(range)?; domain.len()] };
                Box::new(functions(domain, ranges))
            }
            Lazy::RecordSet(names, sets) => Box::new(functions(names.clone(), list_all(sets)?)),
            Lazy::Product(sets) => Box::new(functions(Set::indices(sets.len()), list_all(sets)?)),
            Lazy::Seq(base) if effort(base) == 0.0 => Box::new(std::iter::once(Value::tuple([]))),
            Lazy::Union(a, b) => {
                let all = self.list(a)?.union(&self.list(b)?);
                check_length(all.len(), "the union")?;
                Box::new((0..all.len()).map(move |index| all[index].clone()))
            }
            _ => return Err(cannot_list(set)),
        })
    }
}

/// The first `Lazy` in a value, at any depth.
fn nested_description(value: &Value) -> Option<&Value> {
    match value {
        Value::Lazy(_) => Some(value),
        Value::Set(set) => set.iter().find_map(nested_description),
        Value::Func(func) => func.keys().iter().chain(func.values()).find_map(nested_description),
        _ => None,
    }
}

pub(super) fn function_domain(function: &Value) -> EvalResult<Value> {
    match (function, function.as_lazy()) {
        (Value::Func(func), _) => Ok(func.domain().clone().into()),
        (_, Some(Lazy::Function(closure, _))) => Ok(closure.domain.clone()),
        _ => Err(expected("a function", function)),
    }
}

/// The functions that map each key to an element of its range, in ascending order.
fn functions(domain: Set, ranges: Vec<Set>) -> impl Iterator<Item = Value> {
    let mut digits = ranges.iter().all(|range| !range.is_empty()).then(|| vec![0; ranges.len()]);
    std::iter::from_fn(move || {
        let current = digits.as_mut()?;
        let function =
            Func::new(domain.clone(), ranges.iter().zip(&*current).map(|(range, &digit)| range[digit].clone()));
        match (0..ranges.len()).rfind(|&index| current[index] + 1 < ranges[index].len()) {
            Some(index) => {
                current[index] += 1;
                current[index + 1..].fill(0);
            }
            None => digits = None,
        }
        Some(function.into())
    })
}

#[inline]
fn any<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> EvalResult<bool>) -> EvalResult<bool> {
    for item in items {
        if test(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

#[inline]
pub(super) fn all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> EvalResult<bool>,
) -> EvalResult<bool> {
    Ok(!any(items, |item| Ok(!test(item)?))?)
}
