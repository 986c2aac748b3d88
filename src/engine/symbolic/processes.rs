//! Lower bounds on the steps that each process must have taken (additive projections, as in optimal planning).
//!
//! Actions are grouped by the place that their guards test, such as `pc[p]`. A slot that only one group writes cannot
//! be set sooner than the group could set it alone, with all other slots free to change at every step. That holds for
//! any grouping; a good one only makes the bounds larger.

use super::machine::Machine;
use super::unrolling::{Projection, Unrolling};
use crate::encode::{Bit, Leaf, Place, Term};
use crate::solver::{Halt, Stop};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

const MAX_DISTANCE: usize = 40;
const EFFORT: u32 = 1_000;
/// The projections copy the machine at most until they have visited this many nodes.
const NODE_BUDGET: usize = 20_000_000;

pub struct Process {
    pub actions: Vec<usize>,
    /// Slots, each with the steps of this process that it takes to set it.
    pub distances: Vec<(usize, usize)>,
}

/// Every action belongs to one of them.
pub fn processes(machine: &Machine, stop: Stop) -> Vec<Process> {
    let groups = groups(machine);
    let affordable =
        NODE_BUDGET / (machine.terms().nodes().len() * groups.iter().filter(|group| group.len() > 1).count().max(1));
    let limit = if groups.len() > 1 { affordable.min(MAX_DISTANCE) } else { 0 };
    let process = |actions: Vec<usize>| {
        let distances = if actions.len() > 1 { distances(machine, &actions, limit, stop) } else { Vec::new() };
        Process { actions, distances }
    };
    groups.into_iter().map(process).collect()
}

/// The places of which a guard demands something outright.
fn tested_places(machine: &Machine, guard: Bit) -> IndexSet<&Place> {
    let (mut conjuncts, mut places, mut done) = (IndexSet::from([guard]), IndexSet::new(), 0);
    while let Some(&bit) = conjuncts.get_index(done) {
        match machine.terms().nodes()[bit.node()] {
            Term::And(a, b) if !bit.is_negated() => conjuncts.extend([a, b]),
            Term::Bool(Leaf::Current(slot)) => places.extend([&machine.system.layout.facts()[slot as usize].place]),
            _ => {}
        }
        done += 1;
    }
    places
}

/// Each action goes with the part of a function that most actions test.
fn groups(machine: &Machine) -> Vec<Vec<usize>> {
    let tested = machine.system.next.actions.iter().map(|action| tested_places(machine, action.guard)).collect_vec();
    let popularity = tested.iter().flatten().counts();
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (action, places) in tested.iter().enumerate() {
        let place = places.iter().filter(|place| !place.path.is_empty()).max_by_key(|place| popularity[place]);
        groups.entry(place.ok_or(action)).or_default().push(action);
    }
    groups.into_values().collect()
}

fn distances(machine: &Machine, actions: &[usize], limit: usize, stop: Stop) -> Vec<(usize, usize)> {
    let mut projection = Projection::default();
    for (index, action) in machine.system.next.actions.iter().enumerate().filter(|(index, _)| !actions.contains(index))
    {
        projection.idle.insert(machine.next.selectors[index].node());
        projection.free_bits.extend(action.writes.iter().map(|write| write.0));
        projection.free_ints.extend(action.int_writes.iter().map(|write| write.0));
    }
    let written = actions.iter().flat_map(|&action| &machine.system.next.actions[action].writes).map(|write| write.0);
    let mut unreached =
        written.filter(|slot| !projection.free_bits.contains(slot)).map(|slot| slot as usize).unique().collect_vec();
    let mut unrolling = Unrolling::projected(machine, projection, stop);
    unrolling.solver.effort = Some(EFFORT);
    let (mut distances, mut steps) = (Vec::new(), 0);
    while !unreached.is_empty()
        && steps < limit
        && note_reached(&mut unrolling, steps, &mut unreached, &mut distances).is_ok()
    {
        unrolling.assert_at(steps, machine.next.legal);
        unrolling.assert_at(steps, !machine.next.overflow);
        steps += 1;
    }
    distances.extend(unreached.into_iter().map(|slot| (slot, steps)));
    distances.retain(|&(_, distance)| distance > 1);
    distances
}

/// Moves the slots that can be set after `steps` steps from `unreached` to `distances`.
fn note_reached(
    unrolling: &mut Unrolling,
    steps: usize,
    unreached: &mut Vec<usize>,
    distances: &mut Vec<(usize, usize)>,
) -> Result<(), Halt> {
    loop {
        let bits = unreached.iter().map(|&slot| unrolling.at(steps, unrolling.machine.state.bits[slot])).collect_vec();
        if !unrolling.solver.solve_with_clause(&bits, &[])? {
            return Ok(());
        }
        let (values, mut bits) = (unrolling.solver.valuation(), bits.into_iter());
        distances.extend(
            unreached.extract_if(.., |_| bits.next().is_some_and(|bit| values.bit(bit))).map(|slot| (slot, steps)),
        );
    }
}
