//! What the variables are guessed to look like. Every guess is checked: see [`super::Action::overflow`].

mod generalize;
mod sample;

pub use sample::sample;

use crate::model::Expr;
use crate::problem::Problem;
use crate::threshold::threshold;
use crate::value::{Func, Value};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeSet;

/// Beyond this many integers in one place, only new extremes are noted.
const INTS_KEPT: usize = threshold(64, 5);
const FIRST_REACH: usize = 6;
const LONGEST_REACH: usize = 192;
/// A solver reasons about numbers with more binary digits better as integers than as bits.
pub(super) const HANDY_WORD: usize = 12;
/// Arithmetic on words needs their intervals to fit a machine word.
const WIDEST_WORD: usize = 61;

#[derive(Clone)]
pub struct Shapes {
    variables: Vec<Shape>,
    /// Permutations that generate all those of the model values that no constant set tells apart.
    generators: Vec<Value>,
    pub(super) unbounded: bool,
    /// In binary digits, for a solver.
    pub(super) widest_word: usize,
    pub(super) reach: usize,
}

/// The values seen in one place.
#[derive(Clone, Default)]
pub(super) struct Shape {
    pub atoms: BTreeSet<Value>,
    pub ints: BTreeSet<i64>,
    pub set: Option<SetShape>,
    pub function: Option<FunctionShape>,
    /// How often a solver has found an integer, or a set or function, that did not fit.
    pub int_misses: u32,
    pub misses: u32,
}

#[derive(Clone, Default)]
pub(super) struct SetShape {
    pub elements: IndexSet<Value, FxBuildHasher>,
    pub longest: usize,
}

#[derive(Clone)]
pub(super) struct FunctionShape {
    pub entries: IndexMap<Value, Shape, FxBuildHasher>,
    /// The keys that were always there.
    pub required: Vec<Value>,
    pub longest: usize,
    pub only_sequences: bool,
}

impl Shapes {
    pub fn new(problem: &Problem) -> Shapes {
        let variables = vec![Shape::default(); problem.program.state_width];
        Shapes {
            variables,
            generators: generators(problem),
            unbounded: false,
            widest_word: HANDY_WORD,
            reach: FIRST_REACH,
        }
    }

    /// Makes `state` fit. Returns whether anything grew.
    pub fn observe(&mut self, state: &[Value]) -> bool {
        self.note(state, None, 0)
    }

    /// As [`Self::observe`], but faster, for the successor of a state that has been observed.
    pub fn observe_step(&mut self, parent: &[Value], state: &[Value]) -> bool {
        self.note(state, Some(parent), 0)
    }

    /// Makes `state` fit, and leaves more room wherever it did not.
    pub fn widen(&mut self, state: &[Value]) {
        self.note(state, None, 1);
    }

    fn note(&mut self, state: &[Value], parent: Option<&[Value]>, miss: u32) -> bool {
        let variables = self.variables.iter_mut().zip(state).enumerate();
        variables
            .fold(false, |grew, (index, (shape, value))| shape.note(value, parent.map(|old| &old[index]), miss) | grew)
    }

    /// Lets the integers that grow be the solver's own.
    pub fn unbound_integers(&mut self) {
        self.unbounded = true;
    }

    /// Keeps integers as bits wherever they have a bound, however wide. Returns whether that is a change.
    pub fn bound_integers(&mut self) -> bool {
        self.unbounded = false;
        std::mem::replace(&mut self.widest_word, WIDEST_WORD) != WIDEST_WORD
    }

    /// Unfolds endless recursions, and lists unbounded ranges, twice as far. Returns false at the limit.
    pub fn reach_further(&mut self) -> bool {
        let further = LONGEST_REACH.min(2 * self.reach);
        std::mem::replace(&mut self.reach, further) < further
    }
}

fn generators(problem: &Problem) -> Vec<Value> {
    let constants = problem.program.nodes.iter().filter_map(|node| match &node.expr {
        Expr::Const(Value::Set(set)) if set.iter().all(|element| matches!(element, Value::Model(_))) => Some(set),
        _ => None,
    });
    let sets = constants.unique().collect_vec();
    let names = sets.iter().flat_map(|set| set.iter()).sorted().dedup();
    let classes = names.into_group_map_by(|name| sets.iter().map(|set| set.contains(name)).collect_vec());
    let rotation = |class: &[&Value]| Value::function(class.iter().map(|&name| name.clone()).circular_tuple_windows());
    let classes = classes.into_values().filter(|class| class.len() > 1).sorted();
    classes.flat_map(|class| [rotation(&class[..2]), rotation(&class)]).dedup().collect()
}

impl Shape {
    pub fn of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Shape {
        let mut shape = Shape::default();
        values.into_iter().for_each(|value| _ = shape.note(value, None, 0));
        shape
    }

    /// `old` is a value that has been noted here before.
    fn note(&mut self, value: &Value, old: Option<&Value>, miss: u32) -> bool {
        match value {
            _ if old.is_some_and(|old| old.is(value)) => false,
            Value::Int(n) => {
                let grew = self.note_int(*n);
                self.int_misses += miss * u32::from(grew);
                grew
            }
            Value::Set(elements) => {
                let is_new = self.set.is_none();
                let set = self.set.get_or_insert_default();
                let before = (set.elements.len(), set.longest);
                for element in elements.iter() {
                    if !set.elements.contains(element) {
                        set.elements.insert(element.clone());
                    }
                }
                set.longest = set.longest.max(elements.len());
                self.misses += miss * u32::from(before != (set.elements.len(), set.longest));
                is_new || before.0 != set.elements.len()
            }
            Value::Func(function) => self.note_function(function, old.and_then(Value::as_func), miss),
            atom => !self.atoms.contains(atom) && self.atoms.insert(atom.clone()),
        }
    }

    fn note_int(&mut self, n: i64) -> bool {
        let is_inside = || self.ints.first() <= Some(&n) && Some(&n) <= self.ints.last();
        !(self.ints.len() >= INTS_KEPT && is_inside()) && self.ints.insert(n)
    }

    fn note_function(&mut self, function: &Func, old: Option<&Func>, miss: u32) -> bool {
        let is_new = self.function.is_none();
        let shape = self.function.get_or_insert_with(|| FunctionShape {
            entries: IndexMap::default(),
            required: function.keys().to_vec(),
            longest: 0,
            only_sequences: true,
        });
        let summary = |shape: &FunctionShape| (shape.entries.len(), shape.required.len(), shape.only_sequences);
        let (before, longest) = (summary(shape), shape.longest);
        if old.is_none_or(|old| !old.domain().is(function.domain())) {
            shape.required.retain(|key| function.domain().contains(key));
            shape.longest = longest.max(function.len());
            shape.only_sequences &= function.is_sequence();
        }
        let mut grew = is_new;
        for (index, (key, value)) in function.iter().enumerate() {
            let old =
                old.and_then(
                    |old| if old.keys().get(index) == Some(key) { old.values().get(index) } else { old.get(key) },
                );
            if old.is_none_or(|old| !old.is(value)) {
                grew |= shape.entries.entry(key.clone()).or_default().note(value, old, miss);
            }
        }
        let reshaped = summary(shape) != before;
        self.misses += miss * u32::from(reshaped || shape.longest != longest);
        grew || reshaped
    }

    /// Makes all that fits `other` fit, after `permutation`.
    fn absorb(&mut self, other: &Shape, permutation: Option<&Value>) {
        let moved =
            |value: &Value| permutation.map_or_else(|| value.clone(), |permutation| value.permuted(permutation));
        self.atoms.extend(other.atoms.iter().map(moved));
        other.ints.iter().for_each(|&n| _ = self.note_int(n));
        self.int_misses = self.int_misses.max(other.int_misses);
        self.misses = self.misses.max(other.misses);
        if let Some(theirs) = &other.set {
            let mine = self.set.get_or_insert_default();
            mine.elements.extend(theirs.elements.iter().map(moved));
            mine.longest = mine.longest.max(theirs.longest);
        }
        if let Some(theirs) = &other.function {
            let required = theirs.required.iter().map(moved).sorted().collect_vec();
            let mine = self.function.get_or_insert_with(|| FunctionShape {
                entries: IndexMap::default(),
                required: required.clone(),
                ..*theirs
            });
            mine.required.retain(|key| required.binary_search(key).is_ok());
            mine.longest = mine.longest.max(theirs.longest);
            mine.only_sequences &= theirs.only_sequences;
            for (key, shape) in &theirs.entries {
                mine.entries.entry(moved(key)).or_default().absorb(shape, permutation);
            }
        }
    }

    /// Grows whenever a value that did not fit comes to.
    fn weight(&self) -> usize {
        let entries = self.function.iter().flat_map(|function| function.entries.values());
        let elements = self.set.as_ref().map_or(0, |set| 1 + set.elements.len());
        self.atoms.len() + self.ints.len() + elements + entries.map(|shape| 1 + shape.weight()).sum::<usize>()
    }
}
