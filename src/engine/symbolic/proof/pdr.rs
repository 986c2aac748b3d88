//! Property-directed reachability (Bradley, 2011; Eén, Mishchenko and Brayton, 2011).
//!
//! States that fail a check are traced backwards through the frames. They either reach Init, or are blocked by a lemma.
//! When two neighbouring frames are equal, that frame is an inductive invariant. An overflow is a check like any
//! other, so a proof includes that the shapes were wide enough. Each lemma is tried under every renaming of
//! interchangeable model values (after IC3PO, Goel and Sakallah, 2021).

use super::super::cube::Cube;
use super::super::machine::{Check, Concern, Machine, Timing};
use super::super::symmetry::Symmetry;
use super::super::unrolling::{Inputs, Witness};
use super::frames::{Entry, Frames};
use super::induction::Proof;
use super::samples::Samples;
use super::{Attempt, Guide};
use crate::outcome::Question;
use crate::solver::{Halt, Stop};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// When this many images of a lemma fail, the model values are taken not to be interchangeable for it.
const MAX_FAILED_IMAGES: usize = 3;

pub struct Pdr<'a> {
    pub machine: &'a Machine,
    pub frames: Frames<'a>,
    pub guide: &'a Guide,
    /// How often each atom has been in a recent lemma.
    pub activity: Vec<f32>,
    pub variant: usize,
    patience: usize,
}

/// With `inputs`, every state of the cube steps into the cube of `successor`, or fails a check.
struct Obligation {
    cube: Cube,
    inputs: Inputs,
    successor: Option<usize>,
}

impl<'a> Pdr<'a> {
    pub fn new(machine: &'a Machine, guide: &'a Guide, invariants: Vec<Cube>, variant: usize, stop: Stop<'a>) -> Self {
        let mut random = fastrand::Rng::with_seed(variant as u64);
        let activity = (0..machine.atom_count()).map(|_| if variant == 0 { 0.0 } else { random.f32() }).collect();
        Pdr {
            machine,
            frames: Frames::new(machine, invariants, &guide.cells, stop),
            guide,
            activity,
            variant,
            patience: 0,
        }
    }

    pub fn samples(&self) -> &'a Samples {
        &self.guide.samples
    }

    fn symmetry(&self) -> &'a Symmetry {
        &self.guide.symmetry
    }

    /// Does the work of one more frame. Level 0 must be clean. It runs out of effort after `patience` lemmas.
    pub fn advance(&mut self, patience: usize) -> Result<Option<Attempt>, Halt> {
        self.patience = patience;
        // The invariants are blocked whole, as lemmas of their own. The other checks may read inputs.
        let is_invariant = |check: &Check| {
            check.timing == Timing::State && matches!(check.concern, Concern::Question(Question::Invariant(_)))
        };
        let hazards: Vec<&Check> = self.machine.recurring_checks().filter(|check| !is_invariant(check)).collect();
        if let Some(witness) = self.clear_new_frame(&hazards)? {
            return Ok(Some(Attempt::Failure(witness)));
        }
        Ok(self.propagate()?.map(|level| {
            let lemmas = self.frames.levels[level..].iter().flatten().flatten().chain(&self.frames.invariants);
            Attempt::Proof(Proof { lemmas: lemmas.cloned().collect(), k: 0 })
        }))
    }

    /// Makes the top frame imply that no check fails.
    fn clear_new_frame(&mut self, hazards: &[&Check]) -> Result<Option<Witness>, Halt> {
        if self.frames.top() == 0 {
            for check in hazards {
                if self.frames.may_fail(0, check)? {
                    return Ok(Some(self.frames.initial_step()));
                }
            }
            self.frames.open_level();
        }
        for cube in self.machine.violations() {
            if let Some(witness) = self.block(cube, Inputs::default())? {
                return Ok(Some(witness));
            }
        }
        for check in hazards {
            while self.frames.may_fail(self.frames.top(), check)? {
                let (cube, inputs) = self.frames.failing_states(check)?;
                if let Some(witness) = self.block(cube, inputs)? {
                    return Ok(Some(witness));
                }
            }
        }
        Ok(None)
    }

    /// Excludes a cube of failing states from the top frame, or finds a way into it.
    fn block(&mut self, cube: Cube, inputs: Inputs) -> Result<Option<Witness>, Halt> {
        let top = self.frames.top();
        let mut obligations = vec![Obligation { cube, inputs, successor: None }];
        let mut queue = BinaryHeap::from([(Reverse(top), 0)]);
        while let Some((Reverse(level), index)) = queue.pop() {
            self.frames.renew_if_due();
            let cube = &obligations[index].cube;
            let witness = |start: Vec<Inputs>| {
                let chain =
                    std::iter::successors(Some(&obligations[index]), |step| Some(&obligations[step.successor?]));
                Ok(Some(start.into_iter().chain(chain.map(|step| step.inputs.clone())).collect()))
            };
            if let Some(init) = self.frames.initial_state_in(cube)? {
                return witness(vec![init]);
            }
            let blocked_at = if self.frames.excludes(level, cube) {
                level
            } else {
                match self.frames.entry(level - 1, &self.by_usefulness(cube))? {
                    Entry::Blocked(core) => self.learn(level, cube, core, true)?,
                    Entry::Open if level == 1 => return witness(self.frames.initial_step()),
                    Entry::Open => {
                        let (cube, inputs) = self.frames.predecessor(cube)?;
                        queue.extend([(Reverse(level), index), (Reverse(level - 1), obligations.len())]);
                        obligations.push(Obligation { cube, inputs, successor: Some(index) });
                        continue;
                    }
                }
            };
            // It has to be blocked in the later frames too. Trying now finds failures deeper than the top frame.
            if blocked_at < top {
                queue.push((Reverse(blocked_at + 1), index));
            }
        }
        Ok(None)
    }

    /// Turns a cube that frame `level - 1` does not enter into a lemma, and gives the level at which it holds.
    pub fn learn(&mut self, mut level: usize, cube: &Cube, core: Cube, thorough: bool) -> Result<usize, Halt> {
        self.patience = self.patience.checked_sub(1).ok_or(Halt::OutOfEffort)?;
        let lemma = self.generalize(level, cube, core, thorough)?;
        while level < self.frames.top() && self.frames.blocks(level, &lemma)? {
            level += 1;
        }
        self.note_useful(&lemma);
        let mut orbit = self.symmetry().orbit(&lemma).into_iter();
        let (mut family, mut failures) = (Vec::from_iter(orbit.next()), 0);
        for image in orbit {
            if self.frames.initial_state_in(&image)?.is_none() && self.frames.blocks(level - 1, &image)? {
                family.push(image);
            } else {
                failures += 1;
                if failures == MAX_FAILED_IMAGES {
                    break;
                }
            }
        }
        self.frames.add(level, family);
        Ok(level)
    }

    /// Opens a frame and pushes lemmas forward. If that empties a level, its frame is inductive.
    fn propagate(&mut self) -> Result<Option<usize>, Halt> {
        self.frames.open_level();
        for level in 1..self.frames.top() {
            self.frames.renew_if_due();
            let mut families = std::mem::take(&mut self.frames.levels[level]);
            families.sort_by_key(|family| family[0].len());
            for mut family in families {
                if self.frames.excludes(level, &family[0]) {
                    family.retain(|cube| !self.frames.excludes(level, cube));
                }
                let mut pushed = 0;
                while pushed < family.len() && self.frames.blocks(level, &family[pushed])? {
                    pushed += 1;
                }
                let stuck = family.split_off(pushed);
                if !family.is_empty() {
                    self.frames.add(level + 1, family);
                }
                if !stuck.is_empty() {
                    self.frames.levels[level].push(stuck);
                }
            }
            if self.frames.levels[level].is_empty() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }
}
