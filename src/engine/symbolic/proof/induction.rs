//! k-induction (Sheeran, Singh and Stålmarck, 2000) relative to lemmas, and the recheck of every proof.

use super::super::Reductions;
use super::super::bounded::Bounded;
use super::super::cube::Cube;
use super::super::machine::{Check, Machine};
use super::super::unrolling::{Origin, Unrolling, Witness};
use crate::encode::Bit;
use crate::solver::{Halt, Stop, Workload};

/// The lemmas are inductive, and no check fails after `k` clean steps through states that satisfy them.
pub struct Proof {
    pub lemmas: Vec<Cube>,
    pub k: usize,
}

/// A path of `k` clean steps from anywhere, with the lemmas in all its states.
pub struct Hypothesis<'a> {
    pub unrolling: Unrolling<'a>,
    lemmas: &'a [Cube],
    k: usize,
}

impl<'a> Hypothesis<'a> {
    pub fn new(machine: &'a Machine, lemmas: &'a [Cube], stop: Stop<'a>) -> Self {
        let mut hypothesis =
            Hypothesis { unrolling: Unrolling::new(machine, Origin::Anywhere, Workload::FewHard, stop), lemmas, k: 0 };
        hypothesis.enter_state();
        hypothesis
    }

    fn enter_state(&mut self) {
        self.lemmas.iter().for_each(|lemma| self.unrolling.exclude(self.k, lemma, Bit::TRUE));
        self.unrolling.assert_at(self.k, self.unrolling.machine.next.legal);
    }

    pub fn lengthen(&mut self) {
        self.unrolling.machine.recurring_checks().for_each(|check| self.unrolling.assert_at(self.k, !check.bad));
        self.unrolling.assert_step(self.k);
        self.k += 1;
        self.enter_state();
    }

    /// Whether none of these checks can fail in the last state, or on a step from it.
    pub fn rules_out<'c>(&mut self, checks: impl Iterator<Item = &'c Check>) -> Result<bool, Halt> {
        for check in checks {
            let bad = self.unrolling.at(self.k, check.bad);
            if self.unrolling.solver.solve(&[bad])? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A failure among the first `k` steps.
pub fn base_case(machine: &Machine, k: usize, stop: Stop) -> Result<Option<Witness>, Halt> {
    let (plain, no_lemmas) = (Reductions { after_conflicts: u32::MAX, ..Reductions::default() }, Default::default());
    let mut bounded = Bounded::new(machine, plain, &no_lemmas, stop);
    (0..=k).find_map(|_| bounded.advance(false).transpose()).transpose()
}

/// The least `k` up to `limit` for which the step of the induction holds, if it is found within the effort.
pub fn least_k(
    machine: &Machine,
    lemmas: &[Cube],
    limit: usize,
    effort: u32,
    stop: Stop,
) -> Result<Option<usize>, Halt> {
    let mut hypothesis = Hypothesis::new(machine, lemmas, stop);
    hypothesis.unrolling.solver.effort = Some(effort);
    for k in 0..=limit {
        if k > 0 {
            hypothesis.lengthen();
        }
        match hypothesis.rules_out(machine.recurring_checks()) {
            Ok(true) => return Ok(Some(k)),
            Ok(false) => {}
            Err(Halt::OutOfEffort) => break,
            Err(halt) => return Err(halt),
        }
    }
    Ok(None)
}

impl Proof {
    /// Whether fresh solvers, which know nothing of how the proof was found, accept it.
    pub fn holds(&self, machine: &Machine, stop: Stop) -> Result<bool, Halt> {
        if base_case(machine, self.k, stop)?.is_some() || !are_inductive(machine, &self.lemmas, stop)? {
            return Ok(false);
        }
        let mut hypothesis = Hypothesis::new(machine, &self.lemmas, stop);
        (0..self.k).for_each(|_| hypothesis.lengthen());
        hypothesis.rules_out(machine.recurring_checks())
    }
}

pub fn are_inductive(machine: &Machine, lemmas: &[Cube], stop: Stop) -> Result<bool, Halt> {
    let initial = Unrolling::from_initial_state(machine, Workload::ManyEasy, stop);
    let mut step = Unrolling::new(machine, Origin::Anywhere, Workload::ManyEasy, stop);
    step.assert_step(0);
    lemmas.iter().for_each(|lemma| step.exclude(0, lemma, Bit::TRUE));
    for (mut unrolling, state) in [(initial, 0), (step, 1)] {
        for lemma in lemmas {
            let inside = unrolling.literals(state, lemma);
            if !inside.contains(&Bit::FALSE) && unrolling.solver.solve(&inside)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
