//! Guesses lemmas: small cubes in which no sampled state lies.

use super::super::cube::{Cube, Family, Literal, sorted};
use super::super::machine::Machine;
use super::super::symmetry::Symmetry;
use super::cells::Cells;
use super::samples::Samples;
use crate::solver::Stop;
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// Pairs are formed among at most this many literals.
const MAX_LITERALS: usize = 4_000;

const MAX_SITUATIONS: usize = 1_000;
/// Two literals that would meet less often than this by chance are no evidence of anything.
const MIN_EXPECTED_MEETINGS: f64 = 8.0;
/// Differences are guessed among at most this many integers.
const MAX_QUANTITIES: usize = 40;
/// How many guesses judge a renaming.
const JURY: usize = 100;
const MAX_BOUND: u64 = 1 << 60;

struct Column {
    cube: Cube,
    words: Vec<u64>,
    count: usize,
}

pub struct Guesses {
    /// The conjuncts of the invariants, and single literals.
    singles: Vec<Cube>,
    /// The most surprising first.
    pairs: Vec<Cube>,
}

impl Guesses {
    /// Whether a renaming mostly turns the best guesses into cubes without samples too.
    pub fn survive(&self, samples: &Samples, rename: &dyn Fn(&Cube) -> Option<Cube>) -> bool {
        let best = &self.pairs[..self.pairs.len().min(JURY)];
        5 * best.iter().filter_map(rename).filter(|image| samples.meet(image)).count() <= best.len()
    }

    /// The singles and about `limit` more cubes, with their images.
    pub fn families(&self, samples: &Samples, symmetry: &Symmetry, limit: usize) -> Vec<Family> {
        let (mut seen, mut families, mut size) = (FxHashSet::default(), Vec::new(), 0);
        for cube in self.singles.iter().chain(&self.pairs) {
            if size < self.singles.len() + limit && !seen.contains(cube) {
                let mut family = symmetry.orbit(cube);
                seen.extend(family.iter().cloned());
                family.retain(|image| !samples.meet(image));
                size += family.len();
                families.push(family);
            }
        }
        families
    }
}

pub fn guess(machine: &Machine, samples: &Samples, cells: &Cells, stop: Stop) -> Guesses {
    let mut singles: Vec<Cube> = machine.violations().filter(|cube| !samples.meet(cube)).collect();
    if samples.words() == 0 {
        return Guesses { singles, pairs: Vec::new() };
    }
    let pairs = (0..machine.quantities.len().min(MAX_QUANTITIES) as u32).permutations(2).map(|pair| (pair[0], pair[1]));
    let bounds = pairs.clone().filter_map(|(left, right)| {
        let least = samples.least_difference(&[], left, right)?;
        // A large difference between two variables mostly shows how far the walks went.
        let plausible =
            if left == 0 || right == 0 { least.unsigned_abs() < MAX_BOUND } else { least.unsigned_abs() < 3 };
        plausible.then(|| vec![Literal::AtMost { left, right, bound: least - 1 }])
    });
    let literals = (0..machine.state.bits.len() as u32)
        .flat_map(|atom| [Literal::Atom(atom, true), Literal::Atom(atom, false)])
        .chain(pairs.flat_map(|(left, right)| [-1, 0].map(|bound| Literal::AtMost { left, right, bound })));
    let total = samples.words() * 64;
    let columns = literals.map(|literal| Column::new(samples, vec![literal])).filter(|column| column.count < total);
    let (never, sometimes): (Vec<_>, Vec<_>) = columns.partition(|column| column.count == 0);
    singles.extend(never.into_iter().map(|column| column.cube).chain(bounds));
    let mut columns = most_informative(sometimes, total, MAX_LITERALS);
    // PDR finds longer lemmas about bits by itself, but needs help with those about integers.
    if !machine.quantities.is_empty() {
        let situations = situations(machine).take(MAX_SITUATIONS).map(|cube| Column::new(samples, cube));
        columns.extend(situations.filter(|column| column.count > 0));
    }
    Guesses { singles, pairs: disjoint_pairs(&columns, samples, cells, stop) }
}

impl Column {
    fn new(samples: &Samples, cube: Cube) -> Column {
        let words: Vec<u64> = (0..samples.words()).map(|word| samples.inside(&cube, word)).collect();
        Column { cube, count: words.iter().map(|word| word.count_ones() as usize).sum(), words }
    }
}

fn most_informative(mut columns: Vec<Column>, total: usize, limit: usize) -> Vec<Column> {
    columns.sort_by_key(|column| std::cmp::Reverse(column.count.min(total - column.count)));
    columns.truncate(limit);
    columns
}

/// Two facts about different places under one key, such as a process's label and its target.
fn situations(machine: &Machine) -> impl Iterator<Item = Cube> {
    let keyed = (0..).zip(machine.system.layout.facts()).filter(|(_, fact)| !fact.place.path.is_empty()).collect_vec();
    let related = keyed
        .into_iter()
        .array_combinations()
        .filter(|[(_, a), (_, b)]| a.place != b.place && a.place.path[0] == b.place.path[0]);
    related.map(|pair| pair.map(|(atom, _)| Literal::Atom(atom, true)).to_vec())
}

/// The most surprising first.
fn disjoint_pairs(columns: &[Column], samples: &Samples, cells: &Cells, stop: Stop) -> Vec<Cube> {
    let is_trivial = |[a, b]: [&Literal; 2]| match (*a, *b) {
        (Literal::Atom(a, _), Literal::Atom(b, _)) => a == b || cells.exclude_each_other(a, b),
        (Literal::AtMost { .. }, Literal::AtMost { .. }) => true,
        _ => false,
    };
    let is_minimal = |cube: &Cube| {
        cube.len() == 2 || cube.iter().copied().combinations(cube.len() - 1).all(|part| samples.meet(&part))
    };
    let mut pairs = Vec::new();
    for (index, a) in columns.iter().enumerate().take_while(|_| !stop()) {
        for b in &columns[..index] {
            let expected = a.count as f64 * b.count as f64 / (samples.words() * 64) as f64;
            if expected >= MIN_EXPECTED_MEETINGS && a.words.iter().zip(&b.words).all(|(a, b)| a & b == 0) {
                let cube = sorted(a.cube.iter().chain(&b.cube).copied());
                if !cube.iter().array_combinations().any(is_trivial) && is_minimal(&cube) {
                    pairs.push((expected, cube));
                }
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.into_iter().map(|(_, cube)| cube).collect()
}
