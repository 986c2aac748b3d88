//! The language of lemmas. A lemma says that no reachable state lies in a cube.

use super::machine::{Machine, Slots};
use super::unrolling::Unrolling;
use crate::encode::{Arithmetic, Bit, Int, Leaf, Term, Terms};
use indexmap::IndexSet;

/// A conjunction, sorted.
pub type Cube = Vec<Literal>;

/// A lemma and its images under a symmetry. They tend to stand or fall together, so the first speaks for all.
pub type Family = Vec<Cube>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Literal {
    /// One of [`Machine::atom`] has this value.
    Atom(u32, bool),
    /// `left - right <= bound`, for two of [`Machine::quantities`].
    AtMost { left: u32, right: u32, bound: i64 },
}

impl std::ops::Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        match self {
            Literal::Atom(atom, value) => Literal::Atom(atom, !value),
            Literal::AtMost { left, right, bound } => Literal::AtMost { left: right, right: left, bound: -bound - 1 },
        }
    }
}

pub fn sorted(literals: impl IntoIterator<Item = Literal>) -> Cube {
    let mut cube = Cube::from_iter(literals);
    cube.sort_unstable();
    cube.dedup();
    cube
}

impl Machine {
    pub fn atom_count(&self) -> usize {
        self.state.bits.len() + self.conjuncts.len()
    }

    /// The bits of the state, then "this conjunct of the invariants is false".
    pub fn atom(&self, atom: usize) -> Bit {
        self.state.bits.get(atom).copied().unwrap_or_else(|| self.conjuncts[atom - self.state.bits.len()].1)
    }

    /// For each conjunct, the cube of the states that violate it.
    pub fn violations(&self) -> impl Iterator<Item = Cube> + use<> {
        (self.state.bits.len()..self.atom_count()).map(|atom| vec![Literal::Atom(atom as u32, true)])
    }
}

impl Unrolling<'_> {
    pub fn literal(&mut self, step: usize, literal: Literal) -> Bit {
        match literal {
            Literal::Atom(atom, value) => self.at(step, self.machine.atom(atom as usize)).negated_if(!value),
            // A literal and its negation share one comparison.
            Literal::AtMost { left, right, .. } if left < right => !self.literal(step, !literal),
            Literal::AtMost { left, right, bound } => {
                let [left, right] =
                    [left, right].map(|index| self.int_at(step, self.machine.quantities[index as usize]));
                let terms = &mut self.solver.terms;
                let bound = terms.constant(bound);
                let limit = terms.arithmetic(Arithmetic::Add, right, bound);
                terms.less_eq(left, limit)
            }
        }
    }

    pub fn literals(&mut self, step: usize, cube: &[Literal]) -> Vec<Bit> {
        cube.iter().map(|&literal| self.literal(step, literal)).collect()
    }

    /// Whether state `step` lies in the cube.
    pub fn inside(&mut self, step: usize, cube: &[Literal]) -> Bit {
        let literals = self.literals(step, cube);
        self.solver.terms.all(literals)
    }

    /// Asserts that, if `condition` holds, state `step` lies outside the cube.
    pub fn exclude(&mut self, step: usize, cube: &[Literal], condition: Bit) {
        let clause: Vec<Bit> = self.literals(step, cube).into_iter().chain([condition]).map(|bit| !bit).collect();
        self.solver.add_clause(&clause);
    }
}

/// Each further quantity is compared with all the others.
const MAX_DERIVED_QUANTITIES: usize = 8;

/// Beyond the state's integers, the quantities are the terms over several of them that the spec itself compares.
pub fn quantities(terms: &mut Terms, state: &Slots) -> Vec<Int> {
    if state.ints.is_empty() {
        return Vec::new();
    }
    let zero = terms.constant(0);
    // For each node that is plain arithmetic on the state, how often it reads the state.
    let mut reads: Vec<Option<u32>> = Vec::with_capacity(terms.nodes().len());
    let mut derived = IndexSet::new();
    for &term in terms.nodes() {
        reads.push(match term {
            Term::Constant(_) => Some(0),
            Term::Integer(Leaf::Current(_)) => Some(1),
            Term::Arithmetic(_, a, b) => reads[a.node()].zip(reads[b.node()]).map(|(a, b)| a.saturating_add(b)),
            Term::LessEq(a, b) | Term::Equal(a, b) => {
                derived.extend(
                    [a, b].into_iter().filter(|int| reads[int.node()].is_some_and(|reads| (2..=4).contains(&reads))),
                );
                None
            }
            _ => None,
        });
    }
    [zero]
        .into_iter()
        .chain(state.ints.iter().copied())
        .chain(derived.into_iter().take(MAX_DERIVED_QUANTITIES))
        .collect()
}
