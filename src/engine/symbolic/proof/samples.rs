//! Reachable states, stored by column so that a cube is tested on 64 of them at a time. They only guide guesses.

use super::super::cube::Literal;
use super::super::machine::Machine;

/// One integer in each of 64 states.
pub type Lanes = [i64; 64];

pub struct Samples {
    atoms: Vec<Vec<u64>>,
    quantities: Vec<Vec<Lanes>>,
    words: usize,
}

pub fn mask(mut holds: impl FnMut(usize) -> bool) -> u64 {
    (0..64).fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane)
}

pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl Samples {
    pub fn new(machine: &Machine) -> Self {
        Samples {
            atoms: vec![Vec::new(); machine.atom_count()],
            quantities: vec![Vec::new(); machine.quantities.len()],
            words: 0,
        }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn push(&mut self, atom: impl Fn(usize) -> u64, quantity: impl Fn(usize) -> Lanes) {
        self.atoms.iter_mut().enumerate().for_each(|(index, column)| column.push(atom(index)));
        self.quantities.iter_mut().enumerate().for_each(|(index, column)| column.push(quantity(index)));
        self.words += 1;
    }

    /// Neighbouring words are alike. In random order, a search finds a state in a cube sooner.
    pub fn shuffle(&mut self) {
        self.atoms.iter_mut().for_each(|column| fastrand::Rng::with_seed(0).shuffle(column));
        self.quantities.iter_mut().for_each(|column| fastrand::Rng::with_seed(0).shuffle(column));
    }

    fn difference(&self, left: u32, right: u32, word: usize, lane: usize) -> i64 {
        self.quantities[left as usize][word][lane].saturating_sub(self.quantities[right as usize][word][lane])
    }

    /// Those states of a word that lie in the cube.
    pub fn inside(&self, cube: &[Literal], word: usize) -> u64 {
        let mut inside = u64::MAX;
        for &literal in cube {
            inside &= match literal {
                _ if inside == 0 => break,
                Literal::Atom(atom, true) => self.atoms[atom as usize][word],
                Literal::Atom(atom, false) => !self.atoms[atom as usize][word],
                Literal::AtMost { left, right, bound } => {
                    let [left, right] = [left, right].map(|index| &self.quantities[index as usize][word]);
                    mask(|lane| left[lane].wrapping_sub(right[lane]) <= bound)
                }
            };
        }
        inside
    }

    pub fn meet(&self, cube: &[Literal]) -> bool {
        (0..self.words).any(|word| self.inside(cube, word) != 0)
    }

    /// The least `left - right` among the states in the cube.
    pub fn least_difference(&self, cube: &[Literal], left: u32, right: u32) -> Option<i64> {
        let in_word =
            |word| lanes_of(self.inside(cube, word)).map(move |lane| self.difference(left, right, word, lane));
        (0..self.words).flat_map(in_word).min()
    }
}
