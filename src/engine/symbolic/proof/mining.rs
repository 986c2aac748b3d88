//! Guesses lemmas: the cubes of one or two literals in which no sampled state lies.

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
/// Two literals that would meet less often than this by chance are no evidence of anything.
const MIN_EXPECTED_MEETINGS: f64 = 8.0;
/// Differences are guessed among at most this many integers.
const MAX_QUANTITIES: usize = 40;
/// How many guesses judge a renaming.
const JURY: usize = 500;
const MAX_BOUND: u64 = 1 << 60;

struct Column {
    literal: Literal,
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
        10 * best.iter().filter_map(rename).filter(|image| samples.meet(image)).count() <= best.len()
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
    let columns = literals.map(|literal| {
        let words: Vec<u64> = (0..samples.words()).map(|word| samples.inside(&[literal], word)).collect();
        Column { literal, count: words.iter().map(|word| word.count_ones() as usize).sum(), words }
    });
    let total = samples.words() * 64;
    let (never, mut sometimes): (Vec<_>, Vec<_>) =
        columns.filter(|column| column.count < total).partition(|column| column.count == 0);
    singles.extend(never.iter().map(|column| vec![column.literal]).chain(bounds));
    sometimes.sort_by_key(|column| std::cmp::Reverse(column.count.min(total - column.count)));
    sometimes.truncate(MAX_LITERALS);
    Guesses { singles, pairs: disjoint_pairs(&sometimes, cells, total, stop).collect() }
}

fn disjoint_pairs(columns: &[Column], cells: &Cells, total: usize, stop: Stop) -> impl Iterator<Item = Cube> {
    let mut pairs = Vec::new();
    for (index, a) in columns.iter().enumerate().take_while(|_| !stop()) {
        for b in &columns[..index] {
            let expected = a.count as f64 * b.count as f64 / total as f64;
            let informative = match (a.literal, b.literal) {
                (Literal::Atom(a, _), Literal::Atom(b, _)) => a != b && !cells.exclude_each_other(a, b),
                (Literal::AtMost { .. }, Literal::AtMost { .. }) => false,
                _ => true,
            };
            if expected >= MIN_EXPECTED_MEETINGS && a.words.iter().zip(&b.words).all(|(a, b)| a & b == 0) && informative
            {
                pairs.push((expected, a.literal, b.literal));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.into_iter().map(|(_, a, b)| sorted([a, b]))
}
