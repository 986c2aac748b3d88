//! Guesses which integers in a layout are the numbers of processes, as in `process \in 1..N`.
//!
//! A site is a position in a variable with the keys on the way left out, such as "a key of `pc`" or "an element of a
//! value of `waiting`". The guess is the set of keys that most sites range over exactly.

use crate::encode::{Claim, Fact, Place};
use crate::value::Value;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeSet;
use std::hash::BuildHasher;

type Site = u64;
type Renumber<'f> = &'f mut dyn FnMut(Site, bool, i64) -> i64;

/// Two numbers are as likely to be a flag.
const MIN_PROCESSES: usize = 3;

pub struct Numbering {
    pub numbers: Vec<i64>,
    sites: Vec<Site>,
}

impl Numbering {
    pub fn guess<'f>(facts: impl Iterator<Item = &'f Fact>) -> Option<Numbering> {
        let mut ranges: FxHashMap<(Site, bool), BTreeSet<i64>> = FxHashMap::default();
        for fact in facts {
            renumbered(fact, &mut |site, is_key, number| {
                ranges.entry((site, is_key)).or_default().insert(number);
                number
            });
        }
        let keys = ranges.iter().filter(|((_, is_key), range)| *is_key && range.len() >= MIN_PROCESSES);
        let (numbers, _) =
            keys.map(|(_, range)| range).counts().into_iter().max_by_key(|&(range, count)| (count, range))?;
        let sites = ranges.iter().filter(|(_, range)| *range == numbers).map(|((site, _), _)| *site).collect();
        Some(Numbering { numbers: numbers.iter().copied().collect(), sites })
    }

    pub fn swapped(&self, fact: &Fact, a: i64, b: i64) -> Fact {
        renumbered(fact, &mut |site, _, number| match self.sites.contains(&site) {
            true if number == a => b,
            true if number == b => a,
            _ => number,
        })
    }
}

fn below(site: Site, step: impl std::hash::Hash) -> Site {
    FxBuildHasher.hash_one((site, step))
}

fn renumbered(fact: &Fact, renumber: Renumber) -> Fact {
    let mut site = below(0, fact.place.variable);
    let mut path = Vec::new();
    for key in &fact.place.path {
        path.push(key.as_int().map_or_else(|| key.clone(), |number| renumber(below(site, "key"), true, number).into()));
        site = below(site, key.as_str());
    }
    let claim = match &fact.claim {
        Claim::Equals(value) => Claim::Equals(renumbered_value(value, site, renumber)),
        Claim::Contains(value) => Claim::Contains(renumbered_value(value, below(site, "element"), renumber)),
        other => other.clone(),
    };
    Fact { place: Place { variable: fact.place.variable, path }, claim }
}

fn renumbered_value(value: &Value, site: Site, renumber: Renumber) -> Value {
    match value {
        Value::Int(number) => renumber(site, false, *number).into(),
        Value::Set(set) => {
            Value::set(set.iter().map(|element| renumbered_value(element, below(site, "element"), renumber)))
        }
        Value::Func(func) => Value::function(
            func.iter().map(|(key, part)| (key.clone(), renumbered_value(part, below(site, key), renumber))),
        ),
        _ => value.clone(),
    }
}
