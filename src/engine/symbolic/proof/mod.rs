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
use super::cube::Cube;
use super::machine::{Machine, Values};
use super::replay::our_bug;
use super::symmetry::Symmetry;
use super::unrolling::Witness;
use crate::solver::{Halt, Kind, Stop};
use crate::value::State;
use cells::Cells;
use parking_lot::Mutex;
use samples::Samples;
use std::sync::OnceLock;
use walker::Walker;

/// Gates to evaluate for the samples: about a tenth of a second.
const WALK_BUDGET: usize = 40_000_000;
const MAX_SAMPLE_WORDS: usize = 2_000;
/// Conflicts for one query of k-induction.
const INDUCTION_EFFORT: u32 = 2_000;
/// k-induction unrolls at most this many nodes, and at most [`MAX_K`] steps.
const INDUCTION_NODES: usize = 60_000;
const MAX_K: usize = 4;
const MAX_SEEDS: usize = 4_096;

pub enum Attempt {
    Proof(Proof),
    Failure(Witness),
}

/// What the first prover leaves for the other threads.
#[derive(Default)]
pub struct Shared {
    /// They hold in every state that the machine reaches without an overflow, so they die with the machine.
    pub lemmas: OnceLock<Vec<Cube>>,
    pub groundwork: Mutex<Groundwork>,
    guide: OnceLock<Guide>,
}

/// What steers the search for lemmas. No verdict depends on it.
pub struct Guide {
    samples: Samples,
    cells: Cells,
    symmetry: Symmetry,
}

/// One prover. Variant 0 does the groundwork; the others wait for it, and run PDR with other heuristics.
pub fn attempt(
    machine: &Machine,
    seeds: &[State],
    options: &Options,
    variant: usize,
    shared: &Shared,
    stop: Stop,
) -> Result<Attempt, Halt> {
    let early = if variant == 0 { prepare(machine, seeds, options, shared, stop)? } else { None };
    let attempt = match early {
        Some(attempt) => attempt,
        None => {
            while shared.guide.get().is_none() && !stop() {
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            let (guide, lemmas) = shared.guide.get().zip(shared.lemmas.get()).ok_or(Halt::Stopped)?;
            pdr::Pdr::new(machine, guide, lemmas, variant, stop).run()?
        }
    };
    super::dbg("attempted".into());
    match attempt {
        Attempt::Proof(proof) if !proof.holds(machine, stop)? => {
            Err(Halt::Failed(our_bug("a fresh solver rejects the proof").reason))
        }
        attempt => Ok(attempt),
    }
}

fn prepare(
    machine: &Machine,
    seeds: &[State],
    options: &Options,
    shared: &Shared,
    stop: Stop,
) -> Result<Option<Attempt>, Halt> {
    if let Some(witness) = induction::base_case(machine, 0, stop)? {
        return Ok(Some(Attempt::Failure(witness)));
    }
    if let Some(attempt) = by_induction(machine, &[], 1, options, stop)? {
        return Ok(Some(attempt));
    }
    let layout = &machine.system.layout;
    let seeds: Vec<Values> = seeds
        .iter()
        .step_by(seeds.len().div_ceil(MAX_SEEDS).max(1))
        .filter_map(|state| Some(Values::unpacked(layout.pack(state)?, layout.bit_count())))
        .collect();
    let mut walker = Walker::new(machine, 0);
    let guide = Guide {
        samples: sample(machine, &mut walker, &seeds, stop),
        cells: Cells::new(machine),
        symmetry: if options.reductions.symmetry { Symmetry::new(machine) } else { Symmetry::default() },
    };
    super::dbg(format!("sampled {} classes {:?}", guide.samples.words(), guide.symmetry.classes));
    let lemmas = if options.reductions.lemmas { mine(machine, &guide, &mut walker, stop)? } else { Vec::new() };
    super::dbg(format!("houdini {}", lemmas.len()));
    let lemmas = shared.lemmas.get_or_init(|| lemmas);
    if let Some(attempt) = by_induction(machine, lemmas, MAX_K, options, stop)? {
        return Ok(Some(attempt));
    }
    super::dbg(format!("kind done"));
    *shared.groundwork.lock() = Groundwork::new(machine, lemmas, seeds.first(), stop);
    shared.guide.get_or_init(|| guide);
    super::dbg(format!("groundwork done"));
    Ok(None)
}

fn mine(machine: &Machine, guide: &Guide, walker: &mut Walker, stop: Stop) -> Result<Vec<Cube>, Halt> {
    // Z3 takes much longer over each query.
    let limit = if machine.solver == Kind::Cadical { 5_000 } else { 1_000 };
    let candidates = mining::candidates(machine, &guide.samples, &guide.cells, &guide.symmetry, limit, stop);
    super::dbg(format!("candidates {}", candidates.len()));
    match houdini::inductive_subset(machine, candidates, walker, stop) {
        Err(Halt::OutOfEffort) => Ok(Vec::new()),
        lemmas => lemmas,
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
