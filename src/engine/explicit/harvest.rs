//! What expanding a job yields. Both sources of successors fill in the same [`Harvest`].

use super::frontier::{Store, Stored};
use super::seen::spread;
use crate::engine::checks::Fault;
use crate::engine::liveness::{Alphabet, Bits};
use crate::model::DefId;
use crate::threshold::threshold;
use crate::value::State;
use std::hint::select_unpredictable;

/// The states below this number order their successors as the spec does, so that small traces read naturally. Later
/// ones order them by fingerprint, which is the same for both sources. Under SYMMETRY or VIEW all keep the
/// spec's order, since it chooses the representatives, and a spec that can tell them apart should count as in TLC.
pub const NATURAL_PREFIX: u32 = threshold(64, 2);

/// How a state was reached. The least arrival makes it the representative of its key, and decides its place in line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The parent's place in the job.
    pub parent: u32,
    pub rank: u64,
}

impl Arrival {
    #[inline(always)]
    fn order(self) -> u128 {
        u128::from(self.parent) << 64 | u128::from(self.rank)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Fate {
    Unsettled,
    /// In the table, under this number.
    Seen(u32),
    /// Outside the constraints, and already checked against the invariants.
    Cut,
    Kept(Stored),
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The fingerprint that respects SYMMETRY and VIEW.
    pub key: u64,
    pub print: u64,
    pub arrival: Arrival,
    pub fate: Fate,
}

/// An edge for the liveness graph. One without a candidate is the stuttering step.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub parent: u32,
    pub candidate: Option<u32>,
    pub letter: u32,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub fault: Fault,
    /// The number of states in the trace.
    pub length: usize,
    /// The last state of the trace that has a number.
    pub state: Option<u32>,
    /// One more state after it, with its rank.
    pub beyond: Option<(u64, State)>,
}

#[derive(Default)]
pub struct Harvest {
    pub first: u32,
    pub parent_count: usize,
    /// The level of the parents. The initial states come from level zero.
    pub level: usize,
    /// One for each key.
    pub candidates: Vec<Candidate>,
    /// The kept candidates, by arrival. Set by [`Harvest::finish`].
    pub kept: Vec<u32>,
    pub store: Store,
    /// After [`Harvest::finish`], by parent, and the stuttering step first.
    pub steps: Vec<Step>,
    pub alphabet: Alphabet,
    pub failures: Vec<Failure>,
    pub generated: u64,
    pub fired: Vec<Option<DefId>>,
}

impl Harvest {
    pub fn add_step(&mut self, parent: u32, candidate: Option<u32>, letter: Bits) {
        let letter = self.alphabet.insert_full(letter).0 as u32;
        self.steps.push(Step { parent, candidate, letter });
    }

    pub fn note_fired(&mut self, action: Option<DefId>) {
        if !self.fired.iter().rev().any(|known| *known == action) {
            self.fired.push(action);
        }
    }

    /// Does the sorting here, so that the serial part of the search need not.
    pub fn finish(&mut self) {
        let mut kept = vec![(Arrival { parent: 0, rank: 0 }, 0); self.candidates.len() + 1];
        let mut count = 0;
        for (index, candidate) in (0..).zip(&self.candidates) {
            kept[count] = (candidate.arrival, index);
            count += usize::from(matches!(candidate.fate, Fate::Kept(_)));
        }
        let mut kept = grouped(&kept[..count], self.parent_count.max(1), |(arrival, _)| arrival.parent as usize);
        for siblings in kept.chunk_by_mut(|(a, _), (b, _)| a.parent == b.parent) {
            siblings.sort_unstable_by_key(|(arrival, _)| arrival.rank);
        }
        self.kept = kept.into_iter().map(|(_, index)| index).collect();
        if !self.steps.is_empty() {
            let group = |step: &Step| 2 * step.parent as usize + usize::from(step.candidate.is_some());
            self.steps = grouped(&self.steps, 2 * self.parent_count, group);
        }
    }
}

/// A counting sort.
fn grouped<T: Copy>(items: &[T], groups: usize, group: impl Fn(&T) -> usize) -> Vec<T> {
    let mut places = vec![0u32; groups];
    items.iter().for_each(|item| places[group(item)] += 1);
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    let mut sorted = items.to_vec();
    for item in items {
        let place = &mut places[group(item)];
        sorted[*place as usize] = *item;
        *place += 1;
    }
    sorted
}

/// Finds the candidates of one harvest by key. It is small enough to stay in cache, unlike the table of all states.
#[derive(Default)]
pub struct CandidateIndex {
    slots: Vec<u32>,
}

const VACANT: u32 = u32::MAX;

impl CandidateIndex {
    /// Starts a new harvest, with room for `expected` candidates.
    pub fn reset(&mut self, expected: usize) {
        self.slots.clear();
        self.slots.resize((4 * expected).next_power_of_two().max(16), VACANT);
    }

    /// The slot for `key`. The last candidate must have that key: a vacant slot stands for it.
    #[inline(always)]
    fn slot(&self, candidates: &[Candidate], key: u64) -> usize {
        let (mask, last) = (self.slots.len() - 1, candidates.len() - 1);
        let mut slot = (spread(key) >> 32) as usize & mask;
        while candidates[last.min(self.slots[slot] as usize)].key != key {
            slot = (slot + 1) & mask;
        }
        slot
    }

    /// The index of the candidate with this key, and whether this is its least arrival so far.
    /// Whether a key is new cannot be predicted, so nothing here branches on it.
    #[inline(always)]
    pub fn offer(&mut self, candidates: &mut Vec<Candidate>, key: u64, print: u64, arrival: Arrival) -> (u32, bool) {
        let count = candidates.len();
        if 2 * count >= self.slots.len() {
            self.grow(candidates);
        }
        candidates.push(Candidate { key, print, arrival, fate: Fate::Unsettled });
        let slot = self.slot(candidates, key);
        let index = self.slots[slot].min(count as u32);
        self.slots[slot] = index;
        let known = &mut candidates[index as usize];
        let is_least = arrival.order() <= known.arrival.order();
        if matches!(known.fate, Fate::Kept(_)) && is_least && known.print != print {
            known.fate = Fate::Unsettled;
        }
        known.print = select_unpredictable(is_least, print, known.print);
        known.arrival.parent = select_unpredictable(is_least, arrival.parent, known.arrival.parent);
        known.arrival.rank = select_unpredictable(is_least, arrival.rank, known.arrival.rank);
        candidates.truncate(count + usize::from(index as usize == count));
        (index, is_least)
    }

    #[cold]
    fn grow(&mut self, candidates: &[Candidate]) {
        self.reset(2 * candidates.len());
        for (index, candidate) in (0..).zip(candidates) {
            let slot = self.slot(&candidates[..=index as usize], candidate.key);
            self.slots[slot] = index;
        }
    }
}
