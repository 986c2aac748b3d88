//! Copies of the machine, one for each step, in a solver.
//!
//! A term is copied when it is first asked for. That propagates constants from Init, and leaves out the slots that no
//! guard, constraint or check depends on.

use super::machine::{Machine, Values};
use super::rewrite::Rewrite;
use crate::encode::{Bit, Int, Leaf, Terms};
use crate::solver::{Solver, Stop, Workload};
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// State 0 is what Init computes from its inputs.
    Init,
    /// State 0 is any well-formed state.
    Anywhere,
}

pub struct Unrolling<'a> {
    pub machine: &'a Machine,
    pub solver: Solver<'a>,
    origin: Origin,
    projection: Projection,
    /// Init's copy, then that of each state with the step from it.
    copies: Vec<Copy>,
}

/// Leaves out some actions, and lets some slots change freely at every step.
#[derive(Default)]
pub struct Projection {
    /// The nodes of their selectors.
    pub idle: FxHashSet<usize>,
    pub free_bits: FxHashSet<u32>,
    pub free_ints: FxHashSet<u32>,
}

#[derive(Default)]
struct Copy {
    bits: Vec<Bit>,
    ints: FxHashMap<Int, Int>,
    bool_inputs: Vec<(Leaf, Bit)>,
    int_inputs: Vec<(Leaf, Int)>,
}

/// The values of the inputs in one step. Those that it does not list are false or zero.
#[derive(Clone, Default)]
pub struct Inputs {
    pub set: FxHashSet<Leaf>,
    pub ints: FxHashMap<Leaf, BigInt>,
}

/// The inputs of Init and of the following steps, on the way to a failed check.
pub type Witness = Vec<Inputs>;

fn uncopied() -> Bit {
    Bit::of_node((u32::MAX >> 1) as usize)
}

/// Bytes that a node of an unrolling takes, with its share of the solver.
const NODE_BYTES: usize = 250;

impl<'a> Unrolling<'a> {
    pub fn new(machine: &'a Machine, origin: Origin, workload: Workload, stop: Stop<'a>) -> Self {
        let solver = Solver::new(machine.solver, workload, Terms::default(), stop);
        let mut unrolling =
            Unrolling { machine, solver, origin, projection: Projection::default(), copies: Vec::new() };
        if origin == Origin::Anywhere {
            unrolling.assert_at(0, machine.system.well_formed);
        }
        unrolling
    }

    /// An unrolling whose state 0 is an initial state.
    pub fn from_initial_state(machine: &'a Machine, workload: Workload, stop: Stop<'a>) -> Self {
        let mut unrolling = Unrolling::new(machine, Origin::Init, workload, stop);
        unrolling.assert_init();
        unrolling
    }

    pub fn projected(machine: &'a Machine, projection: Projection, stop: Stop<'a>) -> Self {
        Unrolling { projection, ..Unrolling::from_initial_state(machine, Workload::ManyEasy, stop) }
    }

    pub fn assert_init(&mut self) {
        let init = &self.machine.init;
        for bit in [init.legal, init.moves, !init.overflow] {
            let bit = self.in_init(bit);
            self.solver.assert(bit);
        }
    }

    /// Step `step` takes an action, which fits the layout and passes the constraints.
    pub fn assert_step(&mut self, step: usize) {
        let (next, passes) = (&self.machine.next, self.machine.passes);
        [next.legal, next.moves, !next.overflow, passes].into_iter().for_each(|bit| self.assert_at(step, bit));
    }

    pub fn assert_at(&mut self, step: usize, bit: Bit) {
        let bit = self.at(step, bit);
        self.solver.assert(bit);
    }

    pub fn in_init(&mut self, bit: Bit) -> Bit {
        self.view(0).bit(bit)
    }

    /// `bit` in state `step`, with the inputs of the step from it.
    pub fn at(&mut self, step: usize, bit: Bit) -> Bit {
        self.view(step + 1).bit(bit)
    }

    pub fn int_at(&mut self, step: usize, int: Int) -> Int {
        self.view(step + 1).int(int)
    }

    fn view(&mut self, index: usize) -> View<'_, 'a> {
        while self.copies.len() <= index {
            let mut bits = vec![uncopied(); self.machine.terms().nodes().len()];
            self.projection.idle.iter().for_each(|&selector| bits[selector] = Bit::FALSE);
            self.copies.push(Copy { bits, ..Copy::default() });
        }
        View { unrolling: self, index }
    }

    pub fn estimated_bytes(&self) -> usize {
        let copy = size_of::<Copy>() + self.machine.terms().nodes().len() * size_of::<Bit>();
        self.copies.len() * copy + self.solver.terms.nodes().len() * NODE_BYTES
    }

    /// After a satisfiable query, the inputs of Init and of the first `steps` steps.
    pub fn witness(&mut self, steps: usize) -> Witness {
        (0..=steps).map(|index| self.inputs_of_copy(index)).collect()
    }

    pub fn inputs(&mut self, step: usize) -> Inputs {
        self.inputs_of_copy(step + 1)
    }

    fn inputs_of_copy(&mut self, index: usize) -> Inputs {
        let Some(copy) = self.copies.get(index) else { return Inputs::default() };
        Inputs {
            set: copy.bool_inputs.iter().filter(|input| self.solver.value(input.1)).map(|input| input.0).collect(),
            ints: copy.int_inputs.iter().map(|&(leaf, int)| (leaf, self.solver.integer(int))).collect(),
        }
    }

    /// After a satisfiable query from [`Origin::Anywhere`], state 0.
    pub fn free_state(&mut self) -> Values {
        let state = &self.machine.state;
        let bits: Vec<Bit> = state.bits.iter().map(|&bit| self.at(0, bit)).collect();
        let ints: Vec<Int> = state.ints.iter().map(|&int| self.int_at(0, int)).collect();
        Values {
            bits: bits.into_iter().map(|bit| self.solver.value(bit)).collect(),
            ints: ints.into_iter().map(|int| self.solver.integer(int)).collect(),
        }
    }
}

struct View<'u, 'a> {
    unrolling: &'u mut Unrolling<'a>,
    index: usize,
}

impl<'a> View<'_, 'a> {
    fn copy(&mut self) -> &mut Copy {
        &mut self.unrolling.copies[self.index]
    }

    /// The copy that computes this one's state, and the terms that do so.
    fn previous(&mut self) -> Option<(View<'_, 'a>, &'a super::machine::Slots)> {
        let machine = self.unrolling.machine;
        let step = match (self.index, self.unrolling.origin) {
            (0, _) | (1, Origin::Anywhere) => return None,
            (1, Origin::Init) => &machine.init,
            _ => &machine.next,
        };
        Some((View { unrolling: self.unrolling, index: self.index - 1 }, &step.result))
    }
}

impl Rewrite for View<'_, '_> {
    fn target(&mut self) -> &mut Terms {
        &mut self.unrolling.solver.terms
    }

    fn bit(&mut self, bit: Bit) -> Bit {
        if self.copy().bits[bit.node()] == uncopied() {
            self.copy().bits[bit.node()] = self.rebuild_bit(self.unrolling.machine.terms().nodes()[bit.node()]);
        }
        self.copy().bits[bit.node()].negated_if(bit.is_negated())
    }

    fn int(&mut self, int: Int) -> Int {
        self.copy().ints.get(&int).copied().unwrap_or_else(|| {
            let copy = self.rebuild_int(self.unrolling.machine.terms().nodes()[int.node()]);
            self.copy().ints.insert(int, copy);
            copy
        })
    }

    fn bool_leaf(&mut self, leaf: Leaf) -> Bit {
        if let Leaf::Current(slot) = leaf {
            let is_free = self.unrolling.projection.free_bits.contains(&slot);
            return match self.previous().filter(|_| !is_free) {
                Some((mut previous, slots)) => previous.bit(slots.bits[slot as usize]),
                None => self.unrolling.solver.fresh_bit(),
            };
        }
        // An action that cannot be enabled yet gets no selector, so the slots that it writes stay constant.
        if self.unrolling.machine.guards.get(&leaf).is_some_and(|&guard| self.bit(guard) == Bit::FALSE) {
            return Bit::FALSE;
        }
        let input = self.unrolling.solver.fresh_bit();
        self.copy().bool_inputs.push((leaf, input));
        input
    }

    fn int_leaf(&mut self, leaf: Leaf) -> Int {
        if let Leaf::Current(slot) = leaf {
            let is_free = self.unrolling.projection.free_ints.contains(&slot);
            return match self.previous().filter(|_| !is_free) {
                Some((mut previous, slots)) => previous.int(slots.ints[slot as usize]),
                None => self.unrolling.solver.fresh_int(),
            };
        }
        let input = self.unrolling.solver.fresh_int();
        self.copy().int_inputs.push((leaf, input));
        input
    }
}
