//! Houdini (Flanagan and Leino, 2001): drops candidate lemmas until the rest are inductive together.
//!
//! A state that satisfies all remaining candidates also satisfies the final ones, and so does whatever it leads to.
//! Walking on from each counterexample therefore drops many candidates for one query, and none that would survive.

use super::super::cube::Cube;
use super::super::machine::Machine;
use super::super::unrolling::{Origin, Unrolling};
use super::samples::Samples;
use super::walker::Walker;
use crate::encode::Bit;
use crate::solver::{Halt, Stop, Workload};

const WALK_STEPS: usize = 24;
/// Conflicts for one query. Candidates that are harder than this are left to PDR.
const EFFORT: u32 = 100_000;

pub fn inductive_subset(
    machine: &Machine,
    mut candidates: Vec<Cube>,
    walker: &mut Walker,
    stop: Stop,
) -> Result<Vec<Cube>, Halt> {
    drop_violated(Unrolling::from_initial_state(machine, Workload::ManyEasy, stop), 0, &mut candidates, None)?;
    loop {
        let mut unrolling = Unrolling::new(machine, Origin::Anywhere, Workload::ManyEasy, stop);
        unrolling.assert_step(0);
        candidates.iter().for_each(|cube| unrolling.exclude(0, cube, Bit::TRUE));
        let before = candidates.len();
        drop_violated(unrolling, 1, &mut candidates, Some(walker))?;
        if candidates.len() == before {
            return Ok(candidates);
        }
    }
}

/// Drops the candidates that `state` can violate.
fn drop_violated(
    mut unrolling: Unrolling,
    state: usize,
    candidates: &mut Vec<Cube>,
    mut walker: Option<&mut Walker>,
) -> Result<(), Halt> {
    let machine = unrolling.machine;
    unrolling.solver.effort = Some(EFFORT);
    let mut remaining = Vec::new();
    for cube in candidates.drain(..) {
        let (violated, blamed) = (unrolling.inside(state, &cube), unrolling.solver.fresh_bit());
        unrolling.solver.add_clause(&[!blamed, violated]);
        remaining.push((cube, violated, blamed));
    }
    unrolling.solver.add_clause(&remaining.iter().map(|candidate| candidate.2).collect::<Vec<_>>());
    while unrolling.solver.solve(&[])? {
        let values = unrolling.solver.valuation();
        let mut samples = Samples::new(machine);
        if let Some(walker) = &mut walker {
            let reached = machine.next.result.values(&machine.evaluate(&unrolling.free_state(), &unrolling.inputs(0)));
            walker.load(|_, _| &reached);
            walker.walk(WALK_STEPS, &mut samples);
        }
        for (_, _, blamed) in
            remaining.extract_if(.., |(cube, violated, _)| values.bit(*violated) || samples.meet(cube))
        {
            unrolling.solver.assert(!blamed);
        }
    }
    candidates.extend(remaining.into_iter().map(|candidate| candidate.0));
    Ok(())
}
