//! The steps from a batch of states, each as the bits that it flips.
//!
//! Most steps lead to known states. The flips give their fingerprints, and the states themselves are never built.

use super::plane::{LANES, Plane, Rows, copy_row};
use super::program::Wire;
use multiversion::multiversion;

/// Several, so that the writes to them do not wait for each other.
const SPARE_ROWS: usize = 8;

#[derive(Clone, Copy)]
pub struct Flip {
    pub edge: u32,
    pub slot: u32,
}

#[derive(Default)]
pub struct Edges {
    /// The lane that each edge starts from.
    pub parents: Vec<u32>,
    pub flips: Vec<Flip>,
    changes: Vec<(u32, Plane)>,
    edge_of_lane: Vec<u32>,
    places: Vec<u32>,
}

impl Edges {
    pub fn clear(&mut self) {
        self.parents.clear();
        self.flips.clear();
        self.edge_of_lane.resize(LANES, 0);
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn add_stuttering(&mut self, lanes: Plane) {
        lanes.for_each_lane(|lane| self.parents.push(lane as u32));
    }

    /// Adds an edge for each enabled lane in which the action changes something. `wires` are the new values of the
    /// slots, then the old ones.
    pub fn fire(&mut self, enabled: &Plane, slots: &[u32], wires: &[Wire], registers: &[Plane]) {
        fire(self, enabled, slots, wires, registers);
    }

    /// The fingerprints of the successors.
    pub fn prints(&self, parent_prints: &[u64], keys: &[u64], prints: &mut Vec<u64>) {
        prints.clear();
        prints.extend(self.parents.iter().map(|&parent| parent_prints[parent as usize]));
        self.flips.iter().for_each(|flip| prints[flip.edge as usize] ^= keys[flip.slot as usize]);
    }

    /// The successors along the chosen edges.
    pub fn build(&mut self, parents: &Rows, chosen: &[u32], children: &mut Rows) {
        let width = parents.width;
        children.reset(width);
        children.words.resize((chosen.len() + SPARE_ROWS) * width, 0);
        // The other edges flip the bits of spare rows, which is cheaper than a branch that cannot be predicted.
        self.places.clear();
        self.places.extend((0..self.parents.len()).map(|edge| (chosen.len() + edge % SPARE_ROWS) as u32));
        for (place, &edge) in (0..).zip(chosen) {
            self.places[edge as usize] = place;
            copy_row(parents.row(self.parents[edge as usize] as usize), &mut children.words[place as usize * width..]);
        }
        for &Flip { edge, slot } in &self.flips {
            children.words[self.places[edge as usize] as usize * width + slot as usize / 64] ^= 1 << (slot % 64);
        }
        children.words.truncate(chosen.len() * width);
    }
}

#[multiversion(targets = "simd")]
fn fire(edges: &mut Edges, enabled: &Plane, slots: &[u32], wires: &[Wire], registers: &[Plane]) {
    let Edges { parents, flips, changes, edge_of_lane, .. } = edges;
    let (new, old) = wires.split_at(slots.len());
    let mut moved = Plane::EMPTY;
    changes.clear();
    for ((&slot, new), old) in slots.iter().zip(new).zip(old) {
        let changed = (new.read(registers) ^ old.read(registers)) & *enabled;
        if !changed.is_empty() {
            moved |= changed;
            changes.push((slot, changed));
        }
    }
    let first = parents.len();
    moved.for_each_lane(|lane| {
        edge_of_lane[lane] = parents.len() as u32;
        parents.push(lane as u32);
    });
    for &(slot, ref changed) in changes.iter() {
        if (*changed ^ moved).is_empty() {
            flips.extend((first as u32..parents.len() as u32).map(|edge| Flip { edge, slot }));
        } else {
            changed.for_each_lane(|lane| flips.push(Flip { edge: edge_of_lane[lane], slot }));
        }
    }
}
