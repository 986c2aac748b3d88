//! Runs the unrolling beside the provers on one machine, until one of them settles the round.

use super::Options;
use super::bounded::Bounded;
use super::machine::Machine;
use super::proof::{Attempt, Groundwork, Proof, Prover, Shared};
use super::unrolling::Witness;
use crate::engine::Control;
use crate::solver::{Halt, Stop};
use crate::value::State;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

/// Most bounded checks end sooner than this, and need no prover.
const PROVER_DELAY: Duration = Duration::from_millis(50);
/// When a prover finds a failure, the unrolling gets at least this long to find a shortest one.
const GRACE: Duration = Duration::from_secs(1);
/// More provers than this mostly repeat one another's work.
const MAX_PROVERS: usize = 4;

pub enum Verdict {
    /// Up to the depth.
    Clean,
    Proof(Proof),
    Failure(Witness),
    /// A random walk has outgrown the shapes.
    Misfit {
        parent: State,
        misfit: State,
    },
    /// The shapes are so tight that it is hard to tell whether they overflow.
    Cramped,
}

enum Report {
    Unrolling(Result<Verdict, Halt>),
    Prover(Result<Attempt, Halt>),
}

/// What is known however the race ends.
pub struct Established {
    pub clean_levels: usize,
    pub no_initial_state: bool,
    pub groundwork: Groundwork,
}

pub struct Race<'a> {
    machine: &'a Machine,
    samples: &'a [State],
    depth: Option<usize>,
    options: &'a Options,
    pub asks_for_room: bool,
    control: Control,
    clean_levels: AtomicUsize,
    no_initial_state: AtomicBool,
    shared: Shared,
}

impl<'a> Race<'a> {
    pub fn new(
        machine: &'a Machine,
        samples: &'a [State],
        depth: Option<usize>,
        clean_levels: usize,
        options: &'a Options,
        control: &Control,
    ) -> Self {
        let (clean_levels, no_initial_state) = (clean_levels.into(), false.into());
        Race {
            machine,
            samples,
            depth,
            options,
            asks_for_room: false,
            control: control.child(),
            clean_levels,
            no_initial_state,
            shared: Shared::default(),
        }
    }

    pub fn into_established(self) -> Established {
        Established {
            clean_levels: self.clean_levels.into_inner(),
            no_initial_state: self.no_initial_state.into_inner(),
            groundwork: self.shared.groundwork.into_inner(),
        }
    }

    pub fn run(&self) -> Result<Verdict, Halt> {
        let stop: Stop = &|| self.control.is_stopped();
        let (sender, reports) = channel();
        std::thread::scope(|scope| {
            let start = |sender: &Sender<Report>, prover: Option<usize>| {
                let sender = sender.clone();
                let job = move || match prover {
                    None => Report::Unrolling(self.unroll(stop)),
                    Some(index) => Report::Prover(self.prove(index, stop)),
                };
                scope.spawn(move || sender.send(self.machine.solver.run(stop, job)).ok());
            };
            if self.depth.is_some() || self.options.reductions.unrolling {
                start(&sender, None);
            }
            if self.depth.is_some()
                && let Ok(Report::Unrolling(verdict)) = reports.recv_timeout(PROVER_DELAY)
            {
                return verdict;
            }
            (0..self.provers()).for_each(|index| start(&sender, Some(index)));
            drop(sender);
            let verdict = self.judge(&reports);
            self.control.stop("another engine finished first");
            verdict
        })
    }

    fn provers(&self) -> usize {
        let spare = crate::engine::worker_count(self.options.workers).saturating_sub(1).min(MAX_PROVERS);
        match self.depth {
            None => spare.max(1),
            Some(_) if self.options.reductions.prover => spare,
            Some(_) => 0,
        }
    }

    fn judge(&self, reports: &Receiver<Report>) -> Result<Verdict, Halt> {
        let started = Instant::now();
        let mut best = Err(Halt::Stopped);
        let mut deadline: Option<Instant> = None;
        loop {
            let report = match deadline {
                Some(deadline) => reports.recv_timeout(deadline.saturating_duration_since(Instant::now())),
                None => reports.recv().map_err(|_| RecvTimeoutError::Disconnected),
            };
            match report {
                Err(_) => return best,
                Ok(Report::Unrolling(verdict @ Ok(_))) => return verdict,
                Ok(Report::Prover(Ok(Attempt::Proof(proof)))) => return Ok(Verdict::Proof(proof)),
                Ok(Report::Prover(Ok(Attempt::Misfit { parent, misfit }))) => {
                    return Ok(Verdict::Misfit { parent, misfit });
                }
                // It need not be a shortest one, so a bounded check has no use for it.
                Ok(Report::Prover(Ok(Attempt::Failure(witness)))) if self.depth.is_none() && best.is_err() => {
                    best = Ok(Verdict::Failure(witness));
                    deadline = Some(Instant::now() + GRACE.max(started.elapsed() / 4));
                }
                Ok(Report::Unrolling(Err(halt))) if self.depth.is_some() => return Err(halt),
                Ok(Report::Prover(Err(halt))) if self.depth.is_none() && best.is_err() => {
                    best = Err(halt);
                    deadline = Some(Instant::now() + (5 * GRACE).max(started.elapsed()));
                }
                Ok(_) => {}
            }
        }
    }

    fn unroll(&self, stop: Stop) -> Result<Verdict, Halt> {
        let mut bounded = Bounded::new(self.machine, self.options.reductions, &self.shared.lemmas, stop);
        bounded.asks_for_room = self.asks_for_room;
        for level in 0..=self.depth.unwrap_or(usize::MAX) {
            if stop() {
                return Err(Halt::Stopped);
            }

            match bounded.advance(level < self.clean_levels.load(Relaxed)) {
                Ok(None) => {}
                Ok(Some(witness)) => return Ok(Verdict::Failure(witness)),
                Err(Halt::OutOfEffort) => return Ok(Verdict::Cramped),
                Err(halt) => return Err(halt),
            }
            if level == 0 && !bounded.has_initial_state()? {
                self.no_initial_state.store(true, Relaxed);
                return Ok(Verdict::Clean);
            }
            self.clean_levels.fetch_max(level + 1, Relaxed);
            self.control.progress.reach_depth(level);
        }
        Ok(Verdict::Clean)
    }

    fn prove(&self, index: usize, stop: Stop) -> Result<Attempt, Halt> {
        Prover {
            machine: self.machine,
            options: self.options,
            variant: index,
            reports_misfits: self.depth.is_none(),
            shared: &self.shared,
            stop,
        }
        .attempt(self.samples)
    }
}
