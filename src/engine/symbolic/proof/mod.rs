//! Finds inductive invariants: plain k-induction first, then with lemmas mined from sampled states, then PDR.

mod cells;
mod emit;
mod frames;
mod generalization;
mod groundwork;
mod houdini;
mod induction;
mod lifting;
mod mining;
mod pdr;
mod phrasing;
mod samples;
mod typing;
mod walker;

pub use emit::emit;
pub use groundwork::Groundwork;
pub use induction::Proof;

use super::Options;
use super::cube::{Cube, Family};
use super::machine::{Machine, Values};
use super::symmetry::Symmetry;
use super::unrolling::Witness;
use crate::outcome::our_bug;
use crate::solver::{Halt, Kind, Stop};
use crate::value::State;
use cells::Cells;
use houdini::Houdini;
use parking_lot::Mutex;
use pdr::Pdr;
use samples::Samples;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use walker::Walker;

/// Conflicts for one query of k-induction.
const INDUCTION_EFFORT: u32 = 2_000;
/// k-induction unrolls at most this many nodes, and at most [`MAX_K`] steps.
const INDUCTION_NODES: usize = 60_000;
const MAX_K: usize = 4;
/// PDR spends at most one part in this many on finding out which lemmas to share.
const HARVEST_SHARE: u32 = 8;
/// Lemmas about integers that one frame may take before PDR starts afresh.
const FIRST_PATIENCE: usize = 40;
/// Keeps the variants of the restarts apart from those of the other provers.
const RESTART_STRIDE: usize = 16;
const MAX_GUESSES: usize = 5_000;
const MAX_SEEDS: usize = 4_096;

pub enum Attempt {
    Proof(Proof),
    Failure(Witness),
    Misfit { parent: State, misfit: State },
}

/// What the provers leave for the other threads.
#[derive(Default)]
pub struct Shared {
    /// They are inductive together, and are only ever added to. They hold in every state that the machine reaches
    /// without an overflow, so they die with the machine.
    pub lemmas: Mutex<Vec<Cube>>,
    pub groundwork: Mutex<Groundwork>,
    guide: OnceLock<Guide>,
}

/// What steers the search for lemmas. No verdict depends on it.
pub struct Guide {
    samples: Samples,
    cells: Cells,
    symmetry: Symmetry,
    /// A reachable state.
    typical: Option<Values>,
}

/// Variant 0 does the groundwork. The others wait for it, and then run PDR with other heuristics.
pub struct Prover<'a> {
    pub machine: &'a Machine,
    pub options: &'a Options,
    pub variant: usize,
    /// Whether an overflow matters at any depth, so that one on a random walk ends the attempt.
    pub reports_misfits: bool,
    pub shared: &'a Shared,
    pub stop: Stop<'a>,
}

impl Prover<'_> {
    pub fn attempt(&self, seeds: &[State]) -> Result<Attempt, Halt> {
        let early = if self.variant == 0 { self.prepare(seeds)? } else { None };
        match early.map_or_else(|| self.pdr(), Ok)? {
            Attempt::Proof(proof) if !proof.holds(self.machine, self.stop)? => {
                Err(Halt::Failed(our_bug("a fresh solver rejects the proof")))
            }
            attempt => Ok(attempt),
        }
    }

    fn houdini(&self) -> Houdini<'_> {
        Houdini { machine: self.machine, walker: Walker::new(self.machine), stop: self.stop }
    }

    fn prepare(&self, seeds: &[State]) -> Result<Option<Attempt>, Halt> {
        let Prover { machine, options, stop, .. } = *self;
        if let Some(witness) = induction::base_case(machine, 0, stop)? {
            return Ok(Some(Attempt::Failure(witness)));
        }
        if let Some(attempt) = by_induction(machine, &[], 1, options, stop)? {
            return Ok(Some(attempt));
        }
        let mut houdini = self.houdini();
        let (samples, typical) = self.sample(seeds, &mut houdini.walker);
        if let Some((parent, misfit)) =
            houdini.walker.misfit().filter(|_| self.reports_misfits && options.reductions.unrolling)
        {
            return Ok(Some(Attempt::Misfit { parent, misfit }));
        }
        let (guide, candidates) = self.study(samples, typical);
        let lemmas = houdini.inductive_subset(&[], candidates)?.concat();
        self.shared.lemmas.lock().clone_from(&lemmas);
        self.note_groundwork(&lemmas, &guide);
        if let Some(attempt) = by_induction(machine, &lemmas, MAX_K, options, stop)? {
            return Ok(Some(attempt));
        }

        self.shared.guide.get_or_init(|| guide);
        Ok(None)
    }

    /// Samples, and one typical state.
    fn sample(&self, seeds: &[State], walker: &mut Walker) -> (Samples, Option<Values>) {
        let layout = &self.machine.system.layout;
        let seeds = seeds.iter().step_by(seeds.len().div_ceil(MAX_SEEDS).max(1));
        let seeds: Vec<Values> =
            seeds.filter_map(|state| Some(Values::unpacked(layout.pack(state)?, layout.bit_count()))).collect();
        (walker.sample(&seeds, self.stop), seeds.into_iter().next())
    }

    /// Guesses the symmetry and the lemmas.
    fn study(&self, samples: Samples, typical: Option<Values>) -> (Guide, Vec<Family>) {
        let (machine, reductions, cells) = (self.machine, self.options.reductions, Cells::new(self.machine));
        let guesses = mining::guess(machine, &samples, &cells, self.stop);
        let mut symmetry = Symmetry::default();
        if reductions.symmetry {
            symmetry = Symmetry::new(machine);

            symmetry.add_numbered_processes(machine, |rename| guesses.survive(&samples, rename));
        }
        // Z3 takes much longer over each query.
        let limit = if machine.solver == Kind::Cadical { MAX_GUESSES } else { MAX_GUESSES / 5 };
        let candidates = if reductions.lemmas { guesses.families(&samples, &symmetry, limit) } else { Vec::new() };
        (Guide { samples, cells, symmetry, typical }, candidates)
    }

    fn note_groundwork(&self, lemmas: &[Cube], guide: &Guide) {
        let groundwork = Groundwork::new(self.machine, lemmas, guide.typical.as_ref(), self.stop);
        self.shared.groundwork.lock().absorb(groundwork);
    }

    fn pdr(&self) -> Result<Attempt, Halt> {
        let guide = loop {
            match self.shared.guide.get() {
                Some(guide) => break guide,
                None if (self.stop)() => return Err(Halt::Stopped),
                None => std::thread::sleep(Duration::from_millis(5)),
            }
        };
        // Lemmas about integers can go on for ever. A fresh start keeps those that hold for good, and loses the rest.
        let mut patience = if self.machine.quantities.is_empty() { usize::MAX } else { FIRST_PATIENCE };
        for variant in (self.variant..).step_by(RESTART_STRIDE) {
            let mut pdr = Pdr::new(self.machine, guide, self.shared.lemmas.lock().clone(), variant, self.stop);
            match self.run_pdr(&mut pdr, patience, guide) {
                Err(Halt::OutOfEffort) => self.harvest(&mut pdr, 1, guide)?,
                result => return result,
            }
            patience += patience / 2;
        }
        unreachable!("the variants are endless")
    }

    fn run_pdr(&self, pdr: &mut Pdr, patience: usize, guide: &Guide) -> Result<Attempt, Halt> {
        let (started, mut harvesting) = (Instant::now(), Duration::ZERO);
        loop {
            if let Some(attempt) = pdr.advance(patience)? {
                return Ok(attempt);
            }
            if self.options.reductions.lemmas && harvesting * HARVEST_SHARE <= started.elapsed() {
                let began = Instant::now();
                self.harvest(pdr, pdr.frames.top(), guide)?;
                harvesting += began.elapsed();
            }
        }
    }

    /// Shares those of PDR's lemmas, from `level` on, that already hold for good.
    fn harvest(&self, pdr: &mut Pdr, level: usize, guide: &Guide) -> Result<(), Halt> {
        let frames = &mut pdr.frames;
        let found = self.houdini().inductive_subset(&frames.invariants, frames.levels[level..].concat())?;
        if !found.is_empty() {
            frames.levels[level..].iter_mut().for_each(|families| families.retain(|family| !found.contains(family)));
            self.shared.lemmas.lock().extend(found.concat());
            found.into_iter().flatten().for_each(|cube| frames.add_invariant(cube));
            self.note_groundwork(&frames.invariants, guide);
        }
        Ok(())
    }
}

fn by_induction(
    machine: &Machine,
    lemmas: &[Cube],
    max_k: usize,
    options: &Options,
    stop: Stop,
) -> Result<Option<Attempt>, Halt> {
    // An invariant that is written out has to be inductive in one step, with the invariants among its lemmas.
    let limit = match options.reductions.induction && !options.emit_invariant {
        true => (INDUCTION_NODES / machine.terms().nodes().len()).clamp(1, max_k),
        false => 0,
    };
    let Some(k) = induction::least_k(machine, lemmas, limit, INDUCTION_EFFORT, stop)? else { return Ok(None) };
    let failure = induction::base_case(machine, k, stop)?;
    Ok(Some(failure.map_or_else(|| Attempt::Proof(Proof { lemmas: lemmas.to_vec(), k }), Attempt::Failure)))
}
