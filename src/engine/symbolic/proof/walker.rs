//! Random walks on the machine, 64 at a time.

use super::super::machine::{Machine, Values};
use super::super::unrolling::Inputs;
use super::samples::{Lanes, Samples, lanes_of, mask};
use crate::encode::{Arithmetic, Bit, Int, Leaf, Term};
use crate::solver::Stop;
use crate::value::State;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

/// Gates to evaluate for the samples: about a tenth of a second.
const WALK_BUDGET: usize = 40_000_000;
const MAX_SAMPLE_WORDS: usize = 6_000;

pub struct Walker<'a> {
    machine: &'a Machine,
    /// The nodes to compute, in order. Leaves are set from outside.
    gates: Vec<usize>,
    inputs: Vec<usize>,
    constants: Vec<i64>,
    bits: Vec<u64>,
    ints: FxHashMap<usize, Lanes>,
    /// How much each action is favoured. Skewed odds reach corners that even ones miss (swarm testing, Groce 2012).
    weights: Vec<f32>,
    random: fastrand::Rng,
    /// An action, and where it overflows.
    overflow: Option<(usize, Values, Inputs)>,
}

impl<'a> Walker<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let (terms, next) = (machine.terms(), &machine.system.next);
        let action_roots = next.actions.iter().flat_map(|action| {
            let writes = action.writes.iter().map(|write| write.1).chain([action.guard, action.overflow]);
            writes.map(Bit::node).chain(action.int_writes.iter().map(|write| write.1.node()))
        });
        let roots = ((0..machine.atom_count()).map(|atom| machine.atom(atom)).chain([
            machine.live,
            machine.passes,
            next.trouble,
        ]))
        .map(Bit::node)
        .chain(machine.quantities.iter().map(|quantity| quantity.node()))
        .chain(action_roots);
        let (mut gates, mut inputs, mut constants) = (Vec::new(), Vec::new(), vec![0]);
        for (node, _) in terms.cone(roots).into_iter().enumerate().filter(|&(_, needed)| needed) {
            match terms.nodes()[node] {
                Term::Bool(leaf @ Leaf::Input(_)) | Term::Integer(leaf @ Leaf::Input(_))
                    if !machine.guards.contains_key(&leaf) =>
                {
                    inputs.push(node)
                }
                Term::False | Term::Bool(_) | Term::Integer(_) => {}
                Term::Constant(value) => {
                    constants.push(value);
                    gates.push(node);
                }
                _ => gates.push(node),
            }
        }
        let ints = machine.state.ints.iter().map(|int| (int.node(), [0; 64])).collect();
        let (bits, weights) = (vec![0; terms.nodes().len()], vec![1.0; next.actions.len()]);
        Walker {
            machine,
            gates,
            inputs,
            constants,
            bits,
            ints,
            weights,
            random: fastrand::Rng::with_seed(0),
            overflow: None,
        }
    }

    /// The seeds, and walks from them. The initial states come first among the seeds, and start most walks.
    pub fn sample(&mut self, seeds: &[Values], stop: Stop) -> Samples {
        let machine = self.machine;
        let mut samples = Samples::new(machine);
        for chunk in seeds.chunks(64).take_while(|_| !stop()) {
            self.load(|lane, _| &chunk[lane % chunk.len()]);
            self.walk(1, &mut samples);
        }
        // A machine with few bits has few states.
        let bits = machine.state.bits.len();
        let useful = bits * bits.max(16) / 2 + 16 * machine.state.ints.len();
        let words = samples.words() + (WALK_BUDGET / self.cost()).min(useful).min(MAX_SAMPLE_WORDS);
        let mut moving = false;
        // Many walks go on from where the last ones ended, with other odds.
        for (steps, restarts) in
            [(16, true), (32, true), (32, false), (32, false), (32, true)].into_iter().chain([(32, false); 8]).cycle()
        {
            if seeds.is_empty() || samples.words() >= words || stop() {
                break;
            }
            if restarts || !moving {
                self.load(|_, random| &seeds[(random.f64().powi(6) * seeds.len() as f64) as usize]);
            }
            let (before, steps) = (samples.words(), steps.min(words - samples.words()));
            self.walk(steps, &mut samples);
            moving = samples.words() == before + steps;
        }
        samples.shuffle();
        samples
    }

    /// The first step that overflowed, from a state that fits to one that does not.
    pub fn misfit(&self) -> Option<(State, State)> {
        let (action, state, inputs) = self.overflow.as_ref()?;
        let (system, values) = (&self.machine.system, self.machine.evaluate(state, inputs));
        let action = &system.next.actions[*action];
        // The lanes saturate where the machine does not.
        values.bit(action.overflow).then(|| (system.layout.unpack(&state.packed()), action.successor(&values)))
    }

    fn lane(&self, lane: usize) -> (Values, Inputs) {
        let state = &self.machine.state;
        let bits = state.bits.iter().map(|&bit| self.bit(bit) >> lane & 1 == 1).collect();
        let ints = state.ints.iter().map(|&int| self.int(int)[lane].into()).collect();
        let mut inputs = Inputs::default();
        for &node in &self.inputs {
            match self.machine.terms().nodes()[node] {
                Term::Bool(leaf) if self.bits[node] >> lane & 1 == 1 => inputs.set.extend([leaf]),
                Term::Integer(leaf) => inputs.ints.extend([(leaf, self.ints[&node][lane].into())]),
                _ => {}
            }
        }
        (Values { bits, ints }, inputs)
    }

    /// The work of one step.
    fn cost(&self) -> usize {
        self.gates.len() + 32 * self.ints.len() + 16 * self.weights.len() + 1_000
    }

    /// Puts each lane in a state.
    pub fn load<'v>(&mut self, mut state: impl FnMut(usize, &mut fastrand::Rng) -> &'v Values) {
        let states: [&Values; 64] = std::array::from_fn(|lane| state(lane, &mut self.random));
        for (slot, leaf) in self.machine.state.bits.iter().enumerate() {
            self.bits[leaf.node()] = mask(|lane| states[lane].bits[slot]);
        }
        for (slot, leaf) in self.machine.state.ints.iter().enumerate() {
            self.ints.insert(leaf.node(), states.map(|state| state.ints[slot].to_i64().unwrap_or(0)));
        }
    }

    /// Records the states of the lanes, and those of the following `steps - 1` steps.
    pub fn walk(&mut self, steps: usize, samples: &mut Samples) {
        let (skew, run) = (self.random.f32() * 12.0, 1 << self.random.u32(..6));
        for weights in self.weights.chunks_mut(run) {
            weights.fill((self.random.f32() * skew).exp2());
        }
        for _ in 0..steps {
            self.draw_inputs();
            self.evaluate();
            samples.push(|atom| self.bit(self.machine.atom(atom)), |index| *self.int(self.machine.quantities[index]));
            if !self.step() && self.inputs.is_empty() {
                break;
            }
        }
    }

    fn bit(&self, bit: Bit) -> u64 {
        self.bits[bit.node()] ^ u64::from(bit.is_negated()).wrapping_neg()
    }

    fn int(&self, int: Int) -> &Lanes {
        &self.ints[&int.node()]
    }

    fn draw_inputs(&mut self) {
        let sparse = self.random.bool();
        for index in 0..self.inputs.len() {
            let node = self.inputs[index];
            if let Term::Bool(_) = self.machine.terms().nodes()[node] {
                self.bits[node] = self.random.u64(..) & if sparse { self.random.u64(..) } else { u64::MAX };
            } else {
                let lanes = std::array::from_fn(|lane| self.draw_integer(lane));
                self.ints.insert(node, lanes);
            }
        }
    }

    /// Guards tend to turn at small numbers, at the spec's constants and at the state's integers.
    fn draw_integer(&mut self, lane: usize) -> i64 {
        let near = match (self.random.u8(..4), self.random.choice(&self.machine.state.ints)) {
            (0, _) => 1,
            (1, Some(&int)) => self.int(int)[lane],
            (2, _) => self.constants[self.random.usize(..self.constants.len())],
            _ => {
                let size = self.constants[self.random.usize(..self.constants.len())].saturating_abs();
                self.random.i64(-size..=size)
            }
        };
        near.saturating_add(self.random.i64(-1..=1))
    }

    fn evaluate(&mut self) {
        for index in 0..self.gates.len() {
            let node = self.gates[index];
            match self.machine.terms().nodes()[node] {
                Term::And(a, b) => self.bits[node] = self.bit(a) & self.bit(b),
                Term::Xor(a, b) => self.bits[node] = self.bit(a) ^ self.bit(b),
                term => self.evaluate_integers(node, term),
            }
        }
    }

    fn evaluate_integers(&mut self, node: usize, term: Term) {
        let lanes = match term {
            Term::LessEq(a, b) | Term::Equal(a, b) => {
                let (a, b, ordered) = (self.int(a), self.int(b), matches!(term, Term::LessEq(..)));
                self.bits[node] = mask(|lane| a[lane] == b[lane] || (ordered && a[lane] < b[lane]));
                return;
            }
            Term::Arithmetic(op, a, b) => {
                let (a, b) = (self.int(a), self.int(b));
                std::array::from_fn(|lane| saturating(op, a[lane], b[lane]))
            }
            Term::Select(condition, a, b) => {
                let (condition, a, b) = (self.bit(condition), self.int(a), self.int(b));
                std::array::from_fn(|lane| if condition >> lane & 1 == 1 { a[lane] } else { b[lane] })
            }
            Term::Constant(value) => [value; 64],
            _ => return,
        };
        self.ints.insert(node, lanes);
    }

    /// For each action, the lanes that take it. A lane draws among the actions that would change its state.
    fn choose(&mut self) -> Vec<u64> {
        let (state, next) = (&self.machine.state, &self.machine.system.next);
        let able = self.bit(self.machine.live) & !self.bit(next.trouble);
        let (mut chosen, mut total) = ([None; 64], [0.0; 64]);
        for (index, action) in next.actions.iter().enumerate() {
            if let Some(lane) = lanes_of(able & self.bit(action.overflow)).next().filter(|_| self.overflow.is_none()) {
                let (state, inputs) = self.lane(lane);
                self.overflow = Some((index, state, inputs));
            }
            let mut enabled = able & self.bit(action.guard) & !self.bit(action.overflow);
            if enabled != 0 && action.int_writes.is_empty() {
                let changed = |&(slot, bit): &(u32, Bit)| self.bit(bit) ^ self.bit(state.bits[slot as usize]);
                enabled &= action.writes.iter().map(changed).fold(0, |any, changed| any | changed);
            }
            for lane in lanes_of(enabled) {
                total[lane] += self.weights[index];
                if self.random.f32() * total[lane] <= self.weights[index] {
                    chosen[lane] = Some(index);
                }
            }
        }
        let mut taken = vec![0; next.actions.len()];
        (0..64).filter_map(|lane| Some((chosen[lane]?, lane))).for_each(|(action, lane)| taken[action] |= 1 << lane);
        taken
    }

    /// Whether any lane moved.
    fn step(&mut self) -> bool {
        let (machine, taken) = (self.machine, self.choose());
        if machine.passes != Bit::TRUE {
            machine.next.selectors.iter().zip(&taken).for_each(|(selector, &lanes)| self.bits[selector.node()] = lanes);
            self.evaluate();
        }
        let passes = self.bit(machine.passes);
        let mut bits: Vec<u64> = machine.state.bits.iter().map(|&bit| self.bit(bit)).collect();
        let mut ints: Vec<Lanes> = machine.state.ints.iter().map(|&int| *self.int(int)).collect();
        for (action, lanes) in machine.system.next.actions.iter().zip(&taken).filter(|(_, lanes)| **lanes != 0) {
            let lanes = lanes & passes;
            for &(slot, bit) in &action.writes {
                bits[slot as usize] = bits[slot as usize] & !lanes | self.bit(bit) & lanes;
            }
            for &(slot, int) in &action.int_writes {
                lanes_of(lanes).for_each(|lane| ints[slot as usize][lane] = self.int(int)[lane]);
            }
        }
        machine.state.bits.iter().zip(bits).for_each(|(leaf, lanes)| self.bits[leaf.node()] = lanes);
        self.ints.extend(machine.state.ints.iter().map(|leaf| leaf.node()).zip(ints));
        taken.iter().any(|&lanes| lanes != 0)
    }
}

fn saturating(op: Arithmetic, a: i64, b: i64) -> i64 {
    match op {
        Arithmetic::Add => a.saturating_add(b),
        Arithmetic::Sub => a.saturating_sub(b),
        Arithmetic::Mul => a.saturating_mul(b),
        Arithmetic::Div => a.checked_div_euclid(b).unwrap_or(0),
        Arithmetic::Mod => a.checked_rem_euclid(b).unwrap_or(0),
    }
}
