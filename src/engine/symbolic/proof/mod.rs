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
use super::replay::our_bug;
use super::symmetry::Symmetry;
use super::unrolling::Witness;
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

/// Gates to evaluate for the samples: about a tenth of a second.
const WALK_BUDGET: usize = 40_000_000;
const MAX_SAMPLE_WORDS: usize = 2_000;
/// Conflicts for one query of k-induction.
const INDUCTION_EFFORT: u32 = 2_000;
/// k-induction unrolls at most this many nodes, and at most [`MAX_K`] steps.
const INDUCTION_NODES: usize = 60_000;
const MAX_K: usize = 4;
/// PDR spends at most one part in this many on finding out which lemmas to share.
const HARVEST_SHARE: u32 = 8;
const MAX_SEEDS: usize = 4_096;

pub enum Attempt {
    Proof(Proof),
    Failure(Witness),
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
    pub shared: &'a Shared,
    pub stop: Stop<'a>,
}

impl Prover<'_> {
    pub fn attempt(&self, seeds: &[State]) -> Result<Attempt, Halt> {
        let early = if self.variant == 0 { self.prepare(seeds)? } else { None };
        match early.map_or_else(|| self.pdr(), Ok)? {
            Attempt::Proof(proof) if !proof.holds(self.machine, self.stop)? => {
                Err(Halt::Failed(our_bug("a fresh solver rejects the proof").reason))
            }
            attempt => Ok(attempt),
        }
    }

    fn houdini(&self) -> Houdini<'_> {
        Houdini { machine: self.machine, walker: Walker::new(self.machine, 0), stop: self.stop }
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
        let (guide, candidates) = self.study(seeds, &mut houdini.walker);
        super::dbg(format!(
            "candidates {} in {}, {} generators",
            candidates.concat().len(),
            candidates.len(),
            guide.symmetry.generators.len()
        ));
        let lemmas = houdini.inductive_subset(&[], candidates)?.concat();
        super::dbg(format!("houdini {}", lemmas.len()));
        self.shared.lemmas.lock().clone_from(&lemmas);
        if let Some(attempt) = by_induction(machine, &lemmas, MAX_K, options, stop)? {
            return Ok(Some(attempt));
        }
        self.note_groundwork(&lemmas, &guide);
        super::dbg("groundwork done".into());
        self.shared.guide.get_or_init(|| guide);
        Ok(None)
    }

    /// Samples the machine, and guesses its symmetry and its lemmas.
    fn study(&self, seeds: &[State], walker: &mut Walker) -> (Guide, Vec<Family>) {
        let (machine, layout, reductions) = (self.machine, &self.machine.system.layout, self.options.reductions);
        let seeds = seeds.iter().step_by(seeds.len().div_ceil(MAX_SEEDS).max(1));
        let seeds: Vec<Values> =
            seeds.filter_map(|state| Some(Values::unpacked(layout.pack(state)?, layout.bit_count()))).collect();
        let (samples, cells) = (sample(machine, walker, &seeds, self.stop), Cells::new(machine));
        let guesses = mining::guess(machine, &samples, &cells, self.stop);
        let mut symmetry = Symmetry::default();
        if reductions.symmetry {
            symmetry = Symmetry::new(machine);

            if super::knob("NUM", 1) > 0 {
                symmetry.add_numbered_processes(machine, |rename| guesses.survive(&samples, rename));
            }
        }
        // Z3 takes much longer over each query.
        let limit = if machine.solver == Kind::Cadical { super::knob("LIM", 5_000) } else { 1_000 };
        let candidates = if reductions.lemmas { guesses.families(&samples, &symmetry, limit) } else { Vec::new() };
        (Guide { samples, cells, symmetry, typical: seeds.into_iter().next() }, candidates)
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
        let mut pdr = Pdr::new(self.machine, guide, self.shared.lemmas.lock().clone(), self.variant, self.stop);
        let (started, mut harvesting) = (Instant::now(), Duration::ZERO);
        loop {
            if let Some(attempt) = pdr.advance()? {
                return Ok(attempt);
            }
            if self.options.reductions.lemmas && harvesting * HARVEST_SHARE <= started.elapsed() {
                let began = Instant::now();
                self.harvest(&mut pdr, guide)?;
                harvesting += began.elapsed();
            }
        }
    }

    /// Shares those of PDR's newest lemmas that already hold for good.
    fn harvest(&self, pdr: &mut Pdr, guide: &Guide) -> Result<(), Halt> {
        let frames = &mut pdr.frames;
        let found = self.houdini().inductive_subset(&frames.invariants, frames.levels[frames.top()].clone())?;
        if !found.is_empty() {
            let top = frames.top();
            frames.levels[top].retain(|family| !found.contains(family));
            self.shared.lemmas.lock().extend(found.concat());
            found.into_iter().flatten().for_each(|cube| frames.add_invariant(cube));
            super::dbg(format!("harvested {}", frames.invariants.len()));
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

/// The seeds, and walks from them. The initial states come first among the seeds, and start most walks.
fn sample(machine: &Machine, walker: &mut Walker, seeds: &[Values], stop: Stop) -> Samples {
    let mut samples = Samples::new(machine);
    for chunk in seeds.chunks(64).take_while(|_| !stop()) {
        walker.load(|lane, _| &chunk[lane % chunk.len()]);
        walker.walk(1, &mut samples);
    }
    // A machine with few bits has few states.
    let useful = 8 * (machine.state.bits.len() + 2 * machine.state.ints.len());
    let words = samples.words() + (WALK_BUDGET / walker.cost()).min(useful).min(MAX_SAMPLE_WORDS);
    for steps in [16, 32, 64, 128].into_iter().cycle() {
        if seeds.is_empty() || samples.words() >= words || stop() {
            break;
        }
        walker.load(|_, random| &seeds[(random.f64().powi(6) * seeds.len() as f64) as usize]);
        walker.walk(steps.min(words - samples.words()), &mut samples);
    }
    samples.shuffle();
    samples
}
