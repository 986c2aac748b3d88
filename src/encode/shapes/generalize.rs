//! From what was seen to what is likely, so that fewer encodings overflow. None of it affects a verdict.

use super::{FunctionShape, Shape, Shapes};
use crate::value::{Func, Value};
use itertools::Itertools;

/// Closing a shape under permutations stops once it weighs this much.
const CLOSURE_LIMIT: usize = 20_000;
/// The most records that are made up from the fields of those that were seen.
const PRODUCT_LIMIT: usize = 1500;

impl Shapes {
    pub(in crate::encode) fn generalized(&self) -> Vec<Shape> {
        let mut variables = self.variables.clone();
        for shape in &mut variables {
            shape.close_under(&self.generators);
            shape.generalize();
        }
        variables
    }
}

impl Shape {
    fn close_under(&mut self, generators: &[Value]) {
        let mut weight = 0;
        while weight != self.weight() && weight < CLOSURE_LIMIT {
            weight = self.weight();
            generators.iter().for_each(|permutation| self.absorb(&self.clone(), Some(permutation)));
        }
    }

    pub(in crate::encode) fn generalize(&mut self) {
        if let Some(function) = &mut self.function {
            if function.is_uniform() {
                let shared = function.all_values();
                let capacity = function.longest + self.misses.saturating_sub(1) as usize * function.longest.div_ceil(4);
                if function.only_sequences {
                    function.entries.extend((1..=capacity as i64).map(|index| (index.into(), Shape::default())));
                }
                function.entries.values_mut().for_each(|shape| *shape = shared.clone());
            }
            function.entries.values_mut().for_each(|shape| shape.generalize());
        }
        if let Some(set) = self.set.as_mut().filter(|_| self.misses > 1) {
            let guesses = likely_elements(&set.elements.iter().collect_vec(), self.misses);
            set.elements.extend(guesses);
        }
        if self.int_misses > 0
            && let Some((&low, &high)) = self.ints.first().zip(self.ints.last())
        {
            let (low, high) = with_room(low, high, self.int_misses);
            self.ints.extend((low..=high).take(super::INTS_KEPT).chain([high]));
        }
    }

    /// For the shape of a set's elements: any integer in them may be why the set did not fit.
    pub(in crate::encode) fn inherit_misses(&mut self, misses: u32) {
        self.int_misses = if self.ints.is_empty() { 0 } else { misses };
        let entries = self.function.iter_mut().flat_map(|function| function.entries.values_mut());
        entries.for_each(|shape| shape.inherit_misses(misses));
    }

    /// Whether the two look like the same kind of thing. `strictly` asks for evidence that they are.
    fn resembles(&self, other: &Shape, strictly: bool) -> bool {
        let overlap = |mine: usize, theirs: usize, shared: bool| shared || (!strictly && mine.min(theirs) == 0);
        match (&self.set, &other.set, &self.function, &other.function) {
            (Some(a), Some(b), ..) => overlap(a.elements.len(), b.elements.len(), !a.elements.is_disjoint(&b.elements)),
            (.., Some(a), Some(b)) => {
                overlap(a.entries.len(), b.entries.len(), a.entries.keys().any(|key| b.entries.contains_key(key)))
            }
            _ if self.atoms.is_empty() && other.atoms.is_empty() => {
                !strictly && self.ints.is_empty() == other.ints.is_empty()
            }
            _ => !self.atoms.is_disjoint(&other.atoms),
        }
    }
}

impl FunctionShape {
    /// Whether what one key holds is likely at the others too, as in an array and unlike a record.
    fn is_uniform(&self) -> bool {
        let has_fields = self.entries.keys().any(|key| matches!(key, Value::Str(_)));
        let varies = self.required.len() < self.entries.len();
        (varies && !has_fields) || self.entries.values().tuple_windows().all(|(a, b)| a.resembles(b, has_fields))
    }

    pub(in crate::encode) fn all_values(&self) -> Shape {
        let mut all = Shape::default();
        self.entries.values().for_each(|shape| all.absorb(shape, None));
        all
    }
}

/// Counters mostly grow away from zero, and by more each time that they have outgrown their room.
fn with_room(low: i64, high: i64, misses: u32) -> (i64, i64) {
    let room = (high.saturating_sub(low) / 4).saturating_add(1).saturating_mul(i64::from(misses) - 1);
    (if low < -1 { low.saturating_sub(room) } else { low }, high.saturating_add(room))
}

/// The integers between those seen, and the records whose fields were each seen in a record of the same sort.
fn likely_elements(seen: &[&Value], misses: u32) -> Vec<Value> {
    let mut likely = Vec::new();
    if let Some((low, high)) = seen.iter().filter_map(|element| element.as_int()).minmax().into_option() {
        let (low, high) = with_room(low, high, misses);
        likely.extend((low..=high).take(if high.saturating_sub(low) < 256 { 256 } else { 0 }).map(Value::Int));
    }
    let tag = |record: &Func| record.values().iter().find(|field| matches!(field, Value::Str(_))).cloned();
    let records = seen.iter().filter_map(|element| element.as_func());
    let sorts = records.into_group_map_by(|record| (Value::Set(record.domain().clone()), tag(record)));
    for (_, records) in sorts.into_iter().sorted() {
        let field = |index: usize| records.iter().map(|record| record.values()[index].clone()).unique().collect_vec();
        let fields = (0..records[0].len()).map(field).collect_vec();
        let product = fields.iter().map(Vec::len).fold(1, usize::saturating_mul);
        if product <= records.len().saturating_mul(2 * misses as usize) && product + likely.len() <= PRODUCT_LIMIT {
            let domain = records[0].domain();
            likely.extend(
                fields.into_iter().multi_cartesian_product().map(|values| Func::new(domain.clone(), values).into()),
            );
        }
    }
    likely
}
