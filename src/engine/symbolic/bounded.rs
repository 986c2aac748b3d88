//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, 1999), one level at a time in one solver.
//!
//! Level `k` holds the failures whose trace has `k` steps. A level is asked only when all earlier ones are clean, so
//! the first failure is a shortest one, and the earlier levels can be assumed clean.

use super::Reductions;
use super::cube::Cube;
use super::interleaving::Interleaving;
use super::machine::{Concern, Machine, Timing};
use super::unrolling::{Origin, Unrolling, Witness};
use crate::encode::Bit;
use crate::outcome::Question;
use crate::solver::{Halt, Stop, Workload};
use itertools::Itertools;
use parking_lot::Mutex;

/// Conflicts before a hard query first looks for new lemmas.
const SLICE: u32 = 10_000;
/// More lemmas than this in every state slow the solver down.
const MAX_LEMMAS: usize = 20_000;
const MEMORY_BUDGET: usize = 6 << 30;

pub struct Bounded<'a> {
    unrolling: Unrolling<'a>,
    /// The next level to check.
    level: usize,
    /// Give up, with [`Halt::OutOfEffort`], if it is hard to tell whether a level overflows.
    pub asks_for_room: bool,
    reductions: Reductions,
    interleaving: Option<Interleaving>,
    /// They hold in all the states that the machine reaches. More may come at any time.
    lemmas: &'a Mutex<Vec<Cube>>,
    /// For each state after the first: whether the step to it fits and passes the constraints, and how many lemmas it has been given.
    arrivals: Vec<(Bit, usize)>,
    stop: Stop<'a>,
}

impl<'a> Bounded<'a> {
    pub fn new(machine: &'a Machine, reductions: Reductions, lemmas: &'a Mutex<Vec<Cube>>, stop: Stop<'a>) -> Self {
        let unrolling = Unrolling::new(machine, Origin::Init, Workload::FewHard, stop);
        Bounded {
            unrolling,
            level: 0,
            asks_for_room: false,
            reductions,
            interleaving: None,
            lemmas,
            arrivals: Vec::new(),
            stop,
        }
    }

    fn assert_new_lemmas(&mut self) {
        let lemmas = self.lemmas.lock();
        let count = lemmas.len().min(MAX_LEMMAS);
        for (state, (arrives, given)) in (1..).zip(&mut self.arrivals) {
            lemmas[std::mem::replace(given, count)..count]
                .iter()
                .for_each(|lemma| self.unrolling.exclude(state, lemma, *arrives));
        }
    }

    /// Whether there is an initial state. Only for use after level 0.
    pub fn has_initial_state(&mut self) -> Result<bool, Halt> {
        self.unrolling.solver.solve(&[])
    }

    /// Checks the next level, unless it is already `known_clean`.
    pub fn advance(&mut self, known_clean: bool) -> Result<Option<Witness>, Halt> {
        if self.unrolling.estimated_bytes() > MEMORY_BUDGET {
            return Err(Halt::Failed(format!("{} steps of this spec take too much memory", self.level)));
        }
        let machine = self.unrolling.machine;
        let mut failures = match self.level.checked_sub(1) {
            None => {
                let failures =
                    machine.checks_at(Timing::Init).map(|check| (check.concern, self.unrolling.in_init(check.bad)));
                let failures: Vec<_> = failures.collect();
                if let Some(witness) = self.settle(&failures, known_clean)? {
                    return Ok(Some(witness));
                }
                self.unrolling.assert_init();
                self.failures(0, &[Timing::State, Timing::First], Bit::TRUE)
            }
            Some(step) => {
                self.unrolling.assert_at(step, machine.next.legal);
                self.unrolling.assert_at(step, machine.next.moves);
                let arrives = [!machine.next.overflow, machine.passes].map(|bit| self.unrolling.at(step, bit));
                let arrives = self.unrolling.solver.terms.all(arrives);
                self.arrivals.push((arrives, 0));
                let mut failures = self.failures(step, &[Timing::Step], Bit::TRUE);
                failures.extend(self.failures(self.level, &[Timing::State], arrives));
                failures
            }
        };
        // A state that only looks stuck to this machine must not be assumed away.
        failures.retain(|failure| !known_clean || failure.0 != Concern::Question(Question::Deadlock));
        if let Some(witness) = self.settle(&failures, known_clean)? {
            return Ok(Some(witness));
        }
        if let Some(step) = self.level.checked_sub(1) {
            self.unrolling.assert_step(step);
        }
        self.level += 1;
        Ok(None)
    }

    fn failures(&mut self, step: usize, timings: &[Timing], condition: Bit) -> Vec<(Concern, Bit)> {
        let checks = self.unrolling.machine.checks.iter().filter(|check| timings.contains(&check.timing));
        let mut failure = |bad| {
            let bad = self.unrolling.at(step, bad);
            self.unrolling.solver.terms.and(condition, bad)
        };
        checks.map(|check| (check.concern, failure(check.bad))).collect()
    }

    /// Finds the failure that wins the tie among these, or asserts that there is none.
    fn settle(&mut self, failures: &[(Concern, Bit)], known_clean: bool) -> Result<Option<Witness>, Halt> {
        let error = Concern::Question(Question::Evaluation);
        let possible = failures.iter().filter(|failure| failure.1 != Bit::FALSE);
        let mut concerns: Vec<Concern> = possible.map(|failure| failure.0).sorted().dedup().collect();
        // Symmetry can only be used where nothing overflows or fails to evaluate.
        concerns.sort_by_key(|&concern| ![Concern::Overflow, error].contains(&concern));
        let mut witness = None;
        for concern in concerns {
            if witness.is_some() && concern > error {
                break;
            }
            let bad = failures.iter().filter(|failure| failure.0 == concern).map(|failure| failure.1).collect_vec();
            let up_to_renaming = witness.is_none() && ![Concern::Overflow, error].contains(&concern);
            let patient = concern != Concern::Overflow || !self.asks_for_room;
            // That a level was clean under other shapes says nothing of what this encoding cannot hold or express.
            let is_ruled_out = known_clean && ![Concern::Overflow, error].contains(&concern);
            if is_ruled_out || !self.solve(&bad, up_to_renaming, patient)? {
                bad.iter().for_each(|&bad| self.unrolling.solver.assert(!bad));
                continue;
            }
            witness = Some(self.unrolling.witness(self.level + 1));
            if concern != error {
                break;
            }
        }
        Ok(witness)
    }

    /// A query is taken up again with ever more effort. The first attempt goes without the reductions, which cost more
    /// than they save until a level turns out to be hard. Between the others it takes in new lemmas.
    fn solve(&mut self, failures: &[Bit], up_to_renaming: bool, patient: bool) -> Result<bool, Halt> {
        let failure = self.unrolling.solver.terms.any(failures.iter().copied());
        let mut effort = if self.interleaving.is_none() { self.reductions.after_conflicts } else { SLICE };
        loop {
            self.assert_new_lemmas();
            let mut assumptions = vec![failure];
            if let Some(interleaving) = &mut self.interleaving {
                assumptions.extend(interleaving.restrict(&mut self.unrolling, self.level, up_to_renaming));
            }
            self.unrolling.solver.effort = Some(effort);
            let answer = if effort == 0 { Err(Halt::OutOfEffort) } else { self.unrolling.solver.solve(&assumptions) };
            self.unrolling.solver.effort = None;
            if answer != Err(Halt::OutOfEffort) || (!patient && effort == SLICE) {
                return answer;
            }
            self.interleaving.get_or_insert_with(|| Interleaving::new(&mut self.unrolling, self.reductions, self.stop));
            effort = effort.saturating_mul(2).max(SLICE);
        }
    }
}
