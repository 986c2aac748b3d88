//! Which bits of the state are alternatives for one place.

use super::super::cube::{Cube, Literal, sorted};
use super::super::machine::Machine;
use crate::encode::Claim;
use indexmap::IndexMap;

/// In a well-formed state at most one bit of a cell is set.
pub struct Cells {
    cell_of: Vec<Option<usize>>,
    members: Vec<Vec<u32>>,
}

impl Cells {
    pub fn new(machine: &Machine) -> Self {
        let mut cells: IndexMap<_, Vec<u32>> = IndexMap::new();
        let mut cell_of = vec![None; machine.atom_count()];
        for (slot, fact) in machine.system.layout.facts().iter().enumerate() {
            if let Claim::Equals(_) = fact.claim {
                let cell = cells.entry(&fact.place);
                cell_of[slot] = Some(cell.index());
                cell.or_default().push(slot as u32);
            }
        }
        Cells { cell_of, members: cells.into_values().collect() }
    }

    pub fn exclude_each_other(&self, a: u32, b: u32) -> bool {
        a != b && self.cell_of[a as usize].is_some() && self.cell_of[a as usize] == self.cell_of[b as usize]
    }

    /// What `literal` implies about the other bits of its cell.
    pub fn implied(&self, literal: Literal) -> impl Iterator<Item = Literal> {
        let (atom, cell) = match literal {
            Literal::Atom(atom, true) => (atom, self.cell_of[atom as usize]),
            _ => (0, None),
        };
        let others = cell.into_iter().flat_map(|cell| &self.members[cell]).filter(move |&&other| other != atom);
        others.map(|&other| Literal::Atom(other, false))
    }

    /// The cube with what it implies.
    pub fn completed(&self, cube: &[Literal]) -> Cube {
        sorted(cube.iter().flat_map(|&literal| self.implied(literal).chain([literal])))
    }
}
