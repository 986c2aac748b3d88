//! Random elements of sets, drawn without listing them.

use super::Evaluator;
use super::error::EvalResult;
use super::sets::as_set;
use super::sizes::{can_list, effort};
use crate::value::{Closure, Func, Lazy, Set, Value};
use fastrand::Rng;
use num_traits::ToPrimitive;
use std::collections::BTreeSet;

/// Infinite sets yield small elements: numbers below this, and collections shorter than half of it.
const SMALL: i64 = 8;
const ATTEMPTS: usize = 64;
/// A set this small is listed, which makes the draw uniform and never fail.
const MAX_LISTED: f64 = 512.0;

impl Evaluator<'_> {
    /// `count` different elements. Fewer if the set has no more, or if they are hard to find in a set too large to list.
    pub(super) fn sample(&self, set: &Value, count: usize, chance: &mut Rng) -> EvalResult<Set> {
        if effort(as_set(set)?) > MAX_LISTED.max(2.0 * count as f64) {
            let mut drawn = BTreeSet::new();
            for _ in 0..count.saturating_mul(4) {
                self.tick()?;
                drawn.extend(self.draw(set, chance)?);
                if drawn.len() == count {
                    break;
                }
            }
            return Ok(drawn.into_iter().collect());
        }
        let all = self.list(set)?;
        Ok(if all.len() <= count {
            all
        } else {
            chance.choose_multiple(all.iter(), count).into_iter().cloned().collect()
        })
    }

    /// `None` if the set is empty, or if no element turned up in a set too large to list.
    pub(super) fn draw(&self, set: &Value, chance: &mut Rng) -> EvalResult<Option<Value>> {
        let Some(lazy) = as_set(set)?.as_lazy().filter(|_| effort(set) > MAX_LISTED) else {
            return Ok(chance.choice(self.list(set)?.iter()).cloned());
        };
        let few = chance.usize(..SMALL as usize / 2);
        Ok(match lazy {
            Lazy::Nat => Some(Value::Int(chance.i64(0..SMALL))),
            Lazy::Int | Lazy::Any => Some(Value::Int(chance.i64(-SMALL / 2..SMALL))),
            Lazy::Strings => Some(self.string(&"abc"[..few])?),
            Lazy::Range(low, high) => Some((low + chance.u64(..=(high - low).to_u64().unwrap_or(u64::MAX))).into()),
            Lazy::PowerSet(base) if effort(base) <= MAX_LISTED => {
                Some(Value::set(self.list(base)?.iter().filter(|_| chance.bool()).cloned()))
            }
            Lazy::PowerSet(base) => Some(self.sample(base, few, chance)?.into()),
            Lazy::FunctionSet(domain, range) => self.draw_function(self.list(domain)?, &|_| range, chance)?,
            Lazy::RecordSet(names, sets) => self.draw_function(names.clone(), &|index| &sets[index], chance)?,
            Lazy::Product(sets) => self.draw_function(Set::indices(sets.len()), &|index| &sets[index], chance)?,
            Lazy::Seq(base) => self.draw_function(Set::indices(few), &|_| base, chance)?.or(Some(Value::tuple([]))),
            Lazy::Union(a, b) => {
                let (first, second) = if chance.bool() { (a, b) } else { (b, a) };
                self.draw(first, chance)?.map_or_else(|| self.draw(second, chance), |element| Ok(Some(element)))?
            }
            Lazy::Intersection(a, b) => self.draw_among(if effort(b) < effort(a) { b } else { a }, set, chance)?,
            Lazy::Difference(candidates, _) | Lazy::Filter(Closure { domain: candidates, .. }) => {
                self.draw_among(candidates, set, chance)?
            }
            Lazy::Function(..) => None,
        })
    }

    fn draw_function<'v>(
        &self,
        domain: Set,
        range: &dyn Fn(usize) -> &'v Value,
        chance: &mut Rng,
    ) -> EvalResult<Option<Value>> {
        let values = (0..domain.len()).map(|index| self.draw(range(index), chance));
        Ok(values.collect::<EvalResult<Option<Vec<_>>>>()?.map(|values| Func::new(domain, values).into()))
    }

    fn draw_among(&self, candidates: &Value, set: &Value, chance: &mut Rng) -> EvalResult<Option<Value>> {
        for _ in 0..ATTEMPTS {
            if let Some(candidate) = self.draw(candidates, chance)?
                && self.contains(set, &candidate)?
            {
                return Ok(Some(candidate));
            }
        }
        Ok(if can_list(candidates) { chance.choice(self.list(set)?.iter()).cloned() } else { None })
    }
}
