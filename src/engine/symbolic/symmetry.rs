//! Values that look interchangeable, because swapping them maps the layout to itself.
//!
//! That is only a guess, since CHOOSE can tell them apart. Every image of a lemma is checked before it is used.

use super::cube::{Cube, Literal, sorted};
use super::machine::Machine;
use super::renumbering::Numbering;
use crate::encode::{Claim, Fact, Number};
use crate::value::Value;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeSet;

/// A lemma with more images than this is about a count, and copying it would swamp the solver.
const MAX_ORBIT: usize = 2_000;
const MAX_MODEL_VALUES: usize = 100;

#[derive(Default)]
pub struct Symmetry {
    /// The values within a class are interchangeable.
    pub classes: Vec<Vec<Value>>,
    generators: Vec<Renaming>,
}

struct Renaming {
    /// The image of each slot, and whether it is negated.
    slots: Vec<(u32, bool)>,
    /// The image of zero and of each integer slot.
    quantities: Vec<u32>,
}

pub fn collect_model_values(value: &Value, found: &mut BTreeSet<Value>) {
    match value {
        Value::Model(_) => drop(found.insert(value.clone())),
        Value::Set(set) => set.iter().for_each(|element| collect_model_values(element, found)),
        Value::Func(func) => func.keys().iter().chain(func.values()).for_each(|part| collect_model_values(part, found)),
        _ => {}
    }
}

pub fn transposition(a: &Value, b: &Value) -> Value {
    Value::function([(a.clone(), b.clone()), (b.clone(), a.clone())])
}

/// Renamings leave such a bit alone, so a lemma about it is copied wrongly, and the copy then fails its check.
pub fn is_opaque(fact: &Fact) -> bool {
    matches!(fact.claim, Claim::Opaque(_))
}

/// The values that a fact names.
pub fn mentioned(fact: &Fact) -> impl Iterator<Item = &Value> {
    let claimed = match &fact.claim {
        Claim::Equals(value) | Claim::Contains(value) => Some(value),
        _ => None,
    };
    fact.place.path.iter().chain(claimed)
}

struct Meanings<'a> {
    machine: &'a Machine,
    slots: FxHashMap<Fact, (u32, bool)>,
    integers: Vec<Option<Fact>>,
}

impl<'a> Meanings<'a> {
    fn new(machine: &'a Machine) -> Self {
        let layout = &machine.system.layout;
        let mut slots = FxHashMap::default();
        for (slot, fact) in (0..).zip(layout.facts()) {
            slots.insert(fact.clone(), (slot, false));
            slots.extend(layout.fact_when_clear(slot).map(|fact| (fact.clone(), (slot, true))));
        }
        let mut integers = vec![None; machine.state.ints.len()];
        for number in layout.integers() {
            if let Number::Unbounded { place, slot } = number {
                integers[*slot as usize] = Some(place.claim(Claim::IsInteger));
            }
        }
        Meanings { machine, slots, integers }
    }

    fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.slots.keys().chain(self.integers.iter().flatten())
    }

    /// `None` if the layout has no slot for some image.
    fn renaming(&self, rename: impl Fn(&Fact) -> Fact) -> Option<Renaming> {
        let image = |fact: &Fact| self.slots.get(&if is_opaque(fact) { fact.clone() } else { rename(fact) }).copied();
        let integer_image = |(slot, fact): (usize, &Option<Fact>)| {
            let Some(fact) = fact else { return Some(slot as u32 + 1) };
            let image = Some(rename(fact));
            Some(self.integers.iter().position(|other| *other == image)? as u32 + 1)
        };
        let quantities = [Some(0)].into_iter().chain(self.integers.iter().enumerate().map(integer_image));
        let slots = self.machine.system.layout.facts().iter().map(image);
        Some(Renaming { slots: slots.collect::<Option<_>>()?, quantities: quantities.collect::<Option<_>>()? })
    }

    fn swap(&self, a: &Value, b: &Value) -> Option<Renaming> {
        let (permutation, initial) = (transposition(a, b), &self.machine.init.result.bits);
        self.renaming(|fact| fact.permuted(&permutation)).filter(|renaming| {
            let mut images = initial.iter().zip(&renaming.slots);
            images.all(|(bit, &(image, negated))| {
                bit.constant() == initial[image as usize].negated_if(negated).constant()
            })
        })
    }
}

impl Symmetry {
    pub fn new(machine: &Machine) -> Self {
        let (meanings, mut symmetry, mut values) = (Meanings::new(machine), Symmetry::default(), BTreeSet::new());
        meanings.facts().flat_map(mentioned).for_each(|value| collect_model_values(value, &mut values));
        for value in values.into_iter().take(MAX_MODEL_VALUES) {
            let mut classes = symmetry.classes.iter_mut();
            match classes.find_map(|class| Some((meanings.swap(class.last()?, &value)?, class))) {
                Some((renaming, class)) => {
                    class.push(value);
                    symmetry.generators.push(renaming);
                }
                None => symmetry.classes.push(vec![value]),
            }
        }
        symmetry.classes.retain(|class| class.len() > 1);
        symmetry
    }

    /// Also swaps the integers that seem to number processes, if `is_plausible` accepts such a swap of the literals.
    pub fn add_numbered_processes(
        &mut self,
        machine: &Machine,
        is_plausible: impl Fn(&dyn Fn(&Cube) -> Option<Cube>) -> bool,
    ) {
        let meanings = Meanings::new(machine);
        let Some(numbering) = Numbering::guess(meanings.facts()) else { return };
        let swaps = numbering.numbers.windows(2).take(MAX_MODEL_VALUES);
        let swaps = swaps.filter_map(|pair| meanings.renaming(|fact| numbering.swapped(fact, pair[0], pair[1])));
        self.generators.extend(swaps.filter(|swap| is_plausible(&|cube| swap.apply(cube))));
    }

    /// The cube and then its images; the cube alone if they are too many, or cannot be named.
    pub fn orbit(&self, cube: &Cube) -> Vec<Cube> {
        self.whole_orbit(cube).unwrap_or_else(|| vec![cube.clone()])
    }

    pub fn whole_orbit(&self, cube: &Cube) -> Option<Vec<Cube>> {
        let mut orbit: IndexSet<Cube, FxBuildHasher> = IndexSet::from_iter([cube.clone()]);
        let mut done = 0;
        while done < orbit.len() {
            for generator in &self.generators {
                orbit.insert(generator.apply(&orbit[done])?);
            }
            if orbit.len() > MAX_ORBIT {
                return None;
            }
            done += 1;
        }
        Some(orbit.into_iter().collect())
    }
}

impl Renaming {
    fn apply(&self, cube: &Cube) -> Option<Cube> {
        let quantity = |index: u32| self.quantities.get(index as usize).copied();
        let image = |&literal: &Literal| match literal {
            Literal::Atom(atom, value) => Some(
                self.slots
                    .get(atom as usize)
                    .map_or(literal, |&(image, negated)| Literal::Atom(image, value != negated)),
            ),
            Literal::AtMost { left, right, bound } => {
                Some(Literal::AtMost { left: quantity(left)?, right: quantity(right)?, bound })
            }
        };
        cube.iter().map(image).collect::<Option<Vec<_>>>().map(sorted)
    }
}
