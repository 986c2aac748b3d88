//! Houdini (Flanagan and Leino, 2001): drops candidate lemmas until the rest are inductive together.
//!
//! A state that satisfies all remaining candidates also satisfies the final ones, and so does whatever it leads to.
//! Walking on from each counterexample therefore drops many candidates for one query, and none that would survive.
//! A family falls as a whole, so only its first member is asked about until those all hold.

use super::super::cube::{Cube, Family};
use super::super::machine::Machine;
use super::super::unrolling::{Origin, Unrolling};
use super::samples::Samples;
use super::walker::Walker;
use crate::encode::Bit;
use crate::solver::{Halt, Stop, Workload};
use itertools::Itertools;

const WALK_STEPS: usize = 24;
/// Conflicts for one query. Candidates that are harder than this are left to PDR.
const EFFORT: u32 = 100_000;

pub struct Houdini<'a> {
    pub machine: &'a Machine,
    pub walker: Walker<'a>,
    pub stop: Stop<'a>,
}

impl Houdini<'_> {
    /// The candidates that are inductive together with `known`, which must be inductive.
    pub fn inductive_subset(&mut self, known: &[Cube], mut candidates: Vec<Family>) -> Result<Vec<Family>, Halt> {
        match self.narrow(known, &mut candidates) {
            Err(Halt::OutOfEffort) => Ok(Vec::new()),
            result => result.map(|()| candidates),
        }
    }

    fn narrow(&mut self, known: &[Cube], candidates: &mut Vec<Family>) -> Result<(), Halt> {
        let initial = Unrolling::from_initial_state(self.machine, Workload::ManyEasy, self.stop);
        self.drop_violated(initial, 0, usize::MAX, candidates)?;
        let mut members = 1;
        while !candidates.is_empty() {
            let mut unrolling = Unrolling::new(self.machine, Origin::Anywhere, Workload::ManyEasy, self.stop);
            unrolling.assert_step(0);
            candidates.iter().flatten().chain(known).for_each(|cube| unrolling.exclude(0, cube, Bit::TRUE));
            let before = candidates.len();
            self.drop_violated(unrolling, 1, members, candidates)?;
            if candidates.len() == before {
                if candidates.iter().all(|family| family.len() <= members) {
                    break;
                }
                members = usize::MAX;
            }
        }
        Ok(())
    }

    /// Drops the families of whose first `members` one can be violated in `state`.
    fn drop_violated(
        &mut self,
        mut unrolling: Unrolling,
        state: usize,
        members: usize,
        candidates: &mut Vec<Family>,
    ) -> Result<(), Halt> {
        unrolling.solver.effort = Some(EFFORT);
        let mut remaining = Vec::new();
        for family in candidates.drain(..) {
            let violated = family.iter().take(members).map(|cube| unrolling.inside(state, cube)).collect_vec();
            remaining.push((family, violated));
        }
        let mut queue = (0..remaining.len())
            .flat_map(|family| (0..remaining[family].1.len()).map(move |member| (family, member)))
            .collect_vec();
        let mut dropped = vec![false; remaining.len()];
        while let Some((family, member)) = queue.pop() {
            if dropped[family] || !unrolling.solver.solve(&[remaining[family].1[member]])? {
                continue;
            }
            let samples = self.walk_on(&mut unrolling, state);
            dropped[family] = true;
            for (dropped, (family, _)) in dropped.iter_mut().zip(&remaining) {
                *dropped = *dropped || family.iter().any(|cube| samples.meet(cube));
            }
        }
        candidates.extend(
            remaining.into_iter().zip(dropped).filter(|(_, dropped)| !dropped).map(|(candidate, _)| candidate.0),
        );
        Ok(())
    }

    /// States from `state` of the last model onwards.
    fn walk_on(&mut self, unrolling: &mut Unrolling, state: usize) -> Samples {
        let machine = self.machine;
        let reached = match state {
            0 => machine.init.result.values(&machine.evaluate(&Default::default(), &unrolling.witness(0)[0])),
            _ => machine.next.result.values(&machine.evaluate(&unrolling.free_state(), &unrolling.inputs(0))),
        };
        let mut samples = Samples::new(machine);
        self.walker.load(|_, _| &reached);
        self.walker.walk(WALK_STEPS, &mut samples);
        samples
    }
}
