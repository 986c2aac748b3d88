//! What makes interleavings hard for a solver, and two remedies.
//!
//! **Ordering.** Neighbouring steps whose actions touch different slots can be swapped. Of all traces that differ by
//! such swaps only the lexicographically least is kept: an action sleeps from the step at which a later one was
//! preferred to it until something it depends on happens (sleep sets, Godefroid 1996). The swaps keep the length and
//! the last state. The states in between change, but a failure, an overflow or an error in one of those would belong to
//! an earlier level, and those are clean. Constraints do look at them, so they switch this off; so does an action
//! property for the last step.
//!
//! **Counting.** That `k` steps cannot do `k + 1` things is the pigeonhole principle, which takes a solver exponential
//! time. So it is told outright that the steps of all processes add up to `k`, and what each process's share is at
//! least. This removes no trace.

use super::Reductions;
use super::machine::{Concern, Machine, Timing};
use super::precedence::Precedence;
use super::processes::{Process, processes};
use super::rewrite::LeafFinder;
use super::unrolling::Unrolling;
use crate::encode::{Bit, Leaf, Term};
use crate::solver::{Solver, Stop};
use indexmap::{IndexMap, IndexSet};

/// Counting takes about this many clauses at most, for each level.
const COUNTING_BUDGET: usize = 400_000;

const MAX_COUNTED_STEPS: usize = 100;

pub struct Interleaving {
    ordering: Option<Ordering>,
    counting: Option<Counting>,
    precedence: Option<Precedence>,
}

impl Interleaving {
    pub fn new(unrolling: &mut Unrolling, reductions: Reductions, stop: Stop) -> Self {
        let machine = unrolling.machine;
        let precedence =
            (reductions.precedence && !machine.interchangeable.is_empty()).then(|| Precedence::new(unrolling));

        Interleaving {
            ordering: (reductions.ordering && !machine.has_constraints)
                .then(|| Ordering::new(machine, precedence.is_some())),
            precedence,
            counting: reductions.counting.then(|| Counting::new(machine, stop)),
        }
    }

    /// Restricts the first `steps` steps, and gives the assumptions for a query about them.
    pub fn restrict(&mut self, unrolling: &mut Unrolling, steps: usize, up_to_renaming: bool) -> Vec<Bit> {
        if let Some(ordering) = &mut self.ordering {
            let watches_steps =
                unrolling.machine.checks_at(Timing::Step).any(|check| check.concern != Concern::Overflow);
            while ordering.steps + usize::from(watches_steps) < steps {
                ordering.extend(unrolling);
            }
        }
        let bound = self.counting.as_mut().and_then(|counting| counting.bound(unrolling, steps));
        let sorted = self.precedence.as_mut().map(|precedence| {
            precedence.extend_to(unrolling, steps);
            precedence.switch.negated_if(!up_to_renaming)
        });
        bound.into_iter().chain(sorted).collect()
    }
}

fn selectors(unrolling: &mut Unrolling, step: usize) -> Vec<Bit> {
    unrolling.machine.next.selectors.iter().map(|&selector| unrolling.at(step, selector)).collect()
}

struct Ordering {
    /// Sets of actions: those that write a slot, or those that read or write it.
    groups: Vec<Vec<usize>>,
    /// For each action, the groups that it does not commute with.
    conflicts: Vec<Vec<usize>>,
    /// The actions in ascending order. Those of one rank are not ordered among themselves.
    ranks: Vec<Vec<usize>>,
    asleep: Vec<Bit>,
    steps: usize,
}

impl Ordering {
    /// Beside symmetry breaking the order must not depend on names, so it goes by definitions alone.
    fn new(machine: &Machine, by_definition: bool) -> Self {
        let (actions, bit_count) = (&machine.system.next.actions, machine.state.bits.len());
        let slots = bit_count + machine.state.ints.len();
        let (mut writers, mut users) = (vec![Vec::new(); slots], vec![Vec::new(); slots]);
        let mut finder = LeafFinder::default();
        for (index, action) in actions.iter().enumerate() {
            let bits = action.writes.iter().filter(|(slot, bit)| *bit != machine.state.bits[*slot as usize]);
            let ints = action.int_writes.iter().filter(|(slot, int)| *int != machine.state.ints[*slot as usize]);
            let writes: Vec<(usize, usize)> = (bits.map(|&(slot, bit)| (slot as usize, bit.node())))
                .chain(ints.map(|&(slot, int)| (bit_count + slot as usize, int.node())))
                .collect();
            let roots = writes.iter().map(|write| write.1).chain([action.guard.node(), action.overflow.node()]);
            let reads = finder.leaves(machine.terms(), roots).into_iter().filter_map(|leaf| match leaf {
                Term::Bool(Leaf::Current(slot)) => Some(slot as usize),
                Term::Integer(Leaf::Current(slot)) => Some(bit_count + slot as usize),
                _ => None,
            });
            writes.iter().for_each(|write| writers[write.0].push(index));
            reads.chain(writes.iter().map(|write| write.0)).for_each(|slot| users[slot].push(index));
        }
        let (mut groups, mut conflicts) = (IndexSet::new(), vec![IndexSet::new(); actions.len()]);
        for (writers, mut users) in writers.into_iter().zip(users) {
            users.dedup();
            for (members, others) in [(&writers, &users), (&users, &writers)] {
                let group = groups.insert_full(members.clone()).0;
                others.iter().for_each(|&action| conflicts[action].extend([group]));
            }
        }
        let mut ranks: IndexMap<_, Vec<usize>> = IndexMap::new();
        for (index, action) in actions.iter().enumerate() {
            ranks.entry((action.def, (!by_definition).then_some(index))).or_default().push(index);
        }
        Ordering {
            ranks: ranks.into_values().collect(),
            groups: groups.into_iter().collect(),
            conflicts: conflicts.into_iter().map(Vec::from_iter).collect(),
            asleep: vec![Bit::FALSE; actions.len()],
            steps: 0,
        }
    }

    fn extend(&mut self, unrolling: &mut Unrolling) {
        let selected = selectors(unrolling, self.steps);
        let solver = &mut unrolling.solver;
        let groups = self.groups.iter().map(|group| solver.terms.any(group.iter().map(|&action| selected[action])));
        let groups: Vec<Bit> = groups.collect();
        let mut later = Bit::FALSE;
        for rank in self.ranks.iter().rev() {
            for &action in rank {
                let asleep = &mut self.asleep[action];
                solver.add_clause(&[!*asleep, !selected[action]]);
                let woken = solver.terms.any(self.conflicts[action].iter().map(|&group| groups[group]));
                let passed_over = solver.terms.or(*asleep, later);
                *asleep = solver.terms.and(passed_over, !woken);
            }
            later = solver.terms.any(rank.iter().map(|&action| selected[action]).chain([later]));
        }
        self.steps += 1;
    }
}

struct Counting {
    processes: Vec<Process>,
    /// For each action, whether it is among the first `steps`.
    taken: Vec<Bit>,
    steps: usize,
    switch: Option<Bit>,
}

/// A lower bound in unary: bit `i` is implied when the count exceeds `i`.
type Count = Vec<Bit>;

impl Counting {
    fn new(machine: &Machine, stop: Stop) -> Self {
        let taken = vec![Bit::FALSE; machine.next.selectors.len()];
        Counting { processes: processes(machine, stop), taken, steps: 0, switch: None }
    }

    fn bound(&mut self, unrolling: &mut Unrolling, steps: usize) -> Option<Bit> {
        if self.steps == steps {
            return self.switch;
        }
        for step in std::mem::replace(&mut self.steps, steps)..steps {
            let selected = selectors(unrolling, step);
            for (taken, selected) in self.taken.iter_mut().zip(selected) {
                *taken = unrolling.solver.terms.or(*taken, selected);
            }
        }
        if let Some(switch) = self.switch.take() {
            unrolling.solver.assert(!switch);
        }
        if steps <= MAX_COUNTED_STEPS && self.taken.len() * steps <= COUNTING_BUDGET {
            let counts: Vec<Count> = self.processes.iter().map(|process| self.steps_of(process, unrolling)).collect();
            let solver = &mut unrolling.solver;
            let too_many = *sum(solver, &counts, steps + 1).get(steps)?;
            let switch = *self.switch.insert(solver.fresh_bit());
            solver.add_clause(&[!switch, !too_many]);
        }
        self.switch
    }

    /// A process has taken a step for each of its actions that occurred, and as many as its slots now show.
    fn steps_of(&self, process: &Process, unrolling: &mut Unrolling) -> Count {
        let (machine, limit) = (unrolling.machine, self.steps + 1);
        let taken = process.actions.iter().map(|&action| self.taken[action]).filter(|&taken| taken != Bit::FALSE);
        let mut count = sum(&mut unrolling.solver, &taken.map(|taken| vec![taken]).collect::<Vec<_>>(), limit);
        let fits = unrolling.at(self.steps - 1, !machine.next.overflow);
        for &(slot, distance) in &process.distances {
            let is_set = unrolling.at(self.steps, machine.state.bits[slot]);
            let shows = unrolling.solver.terms.and(is_set, fits);
            count.resize(count.len().max(distance.min(limit)), Bit::FALSE);
            count.iter_mut().take(distance).for_each(|bit| *bit = unrolling.solver.terms.or(*bit, shows));
        }
        count
    }
}

/// A totalizer (Bailleux and Boufkhad, 2003) that counts up to `limit`.
fn sum(solver: &mut Solver, counts: &[Count], limit: usize) -> Count {
    if counts.len() < 2 {
        return counts.concat();
    }
    let (left, right) = counts.split_at(counts.len() / 2);
    let [left, right] = [left, right].map(|half| [vec![Bit::TRUE], sum(solver, half, limit)].concat());
    let sums: Count = (0..limit.min(left.len() + right.len() - 2)).map(|_| solver.fresh_bit()).collect();
    for (i, j) in itertools::iproduct!(0..left.len(), 0..right.len()) {
        if let Some(&sum) = sums.get((i + j).wrapping_sub(1)) {
            solver.add_clause(&[!left[i], !right[j], sum]);
        }
    }
    sums
}
