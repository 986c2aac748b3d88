//! Comparing an encoded system with the evaluator, in one state.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use tla_smt::encode::{
    Action, Bit, Declined, Leaf, Packed, Request, Shapes, System, Target, Valuation, encode, fingerprint,
    fingerprint_change,
};
use tla_smt::eval::{Choices, Evaluator};
use tla_smt::problem::Problem;
use tla_smt::value::{State, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Circuit,
    /// For a solver, with every integer that varies unbounded.
    Integers,
    Words,
}

impl Setting {
    /// With shapes that `states` fit.
    pub fn encode(self, problem: &Problem, states: &[State]) -> Result<System, Declined> {
        let mut shapes = Shapes::new(problem);
        for state in states {
            if self == Setting::Circuit { _ = shapes.observe(state) } else { shapes.widen(state) }
        }
        if self == Setting::Integers {
            shapes.unbound_integers();
        }
        system(problem, &shapes, if self == Setting::Circuit { Target::Circuit } else { Target::Solver })
    }
}

pub fn system(problem: &Problem, shapes: &Shapes, target: Target) -> Result<System, Declined> {
    let invariants: Vec<_> = problem.invariants.iter().map(|invariant| invariant.expr).collect();
    let request = Request {
        target,
        state_predicates: &invariants,
        step_predicates: &[],
        view: None,
        skips_printing: true,
        gate_budget: 1 << 19,
        stop: &|| false,
    };
    encode(problem, shapes, &request)
}

pub struct Comparison<'a> {
    pub problem: &'a Problem,
    pub system: &'a System,
    pub setting: Setting,
    /// Whether the spec stays within what the encoder expresses, so that there is trouble only where there is an error.
    pub is_exact: bool,
}

impl Comparison<'_> {
    pub fn check(&self, state: &[Value]) {
        let layout = &self.system.layout;
        let Some(packed) = layout.pack(state) else { return };
        let values = self.valuation(&packed);
        assert_eq!(&*layout.unpack(&packed), state);
        assert!(values.bit(self.system.well_formed), "{state:?}");
        if self.setting == Setting::Circuit {
            let (base, keys) = layout.keys_under(None);
            let set = (0..).zip(keys).filter(|&(bit, _)| packed.bit(bit));
            assert_eq!(set.fold(base, |all, (_, key)| all ^ key), fingerprint(state));
        }
        let evaluator = Evaluator::new(&self.problem.program);
        for (invariant, predicate) in self.problem.invariants.iter().zip(&self.system.state_predicates) {
            let encoded = (!values.bit(predicate.trouble)).then(|| values.bit(predicate.holds));
            if self.is_exact || encoded.is_some() {
                assert_eq!(encoded, evaluator.holds(invariant.expr, state, &[]).ok(), "the invariant in {state:?}");
            }
        }
        self.check_successors(&evaluator, state, &packed, &values);
    }

    /// Every input is false or zero.
    fn valuation(&self, packed: &Packed) -> Valuation {
        self.system.terms.evaluate(
            |leaf| matches!(leaf, Leaf::Current(slot) if packed.bit(slot)),
            |leaf| if let Leaf::Current(slot) = leaf { packed.ints[slot as usize].clone() } else { 0.into() },
        )
    }

    fn check_successors(&self, evaluator: &Evaluator, state: &[Value], packed: &Packed, values: &Valuation) {
        let (next, mut expected) = (&self.system.next, BTreeSet::new());
        let action = self.problem.behavior.as_ref().unwrap().next;
        let outcome = evaluator.successors(action, state, Choices::All, &mut |successor| {
            expected.insert(State::from(successor));
            ControlFlow::Continue(())
        });
        let is_whole = self.is_exact || next.actions.iter().all(|action| !action.has_inputs);
        let has_trouble = values.bit(next.trouble);
        // Trouble may wait for other inputs.
        let is_final = self.system.terms.input_count() == 0 || next.trouble == Bit::FALSE;
        if self.is_exact || (is_final && !has_trouble) {
            assert_eq!(has_trouble, outcome.is_err(), "trouble in {state:?}: {:?}", self.system.gaps);
        }
        if !has_trouble && outcome.is_ok() {
            let enabled = next.actions.iter().filter(|action| values.bit(action.guard));
            let found: BTreeSet<_> = enabled.map(|action| self.successor(action, state, packed, values)).collect();
            let agrees = if is_whole { found == expected } else { found.is_subset(&expected) };
            assert!(agrees, "from {state:?}: {found:?}, not {expected:?}");
        }
    }

    /// Also checks the bits that the action writes.
    fn successor(&self, action: &Action, state: &[Value], packed: &Packed, values: &Valuation) -> State {
        let (layout, successor) = (&self.system.layout, action.successor(values));
        let repacked = layout.pack(&successor);
        let overflows = values.bit(action.overflow);
        // A circuit gives up on comparing numbers that are too wide for it.
        let may_give_up = !self.is_exact && self.setting == Setting::Circuit;
        assert!(overflows == repacked.is_none() || (overflows && may_give_up), "{state:?} to {successor:?}");
        assert_eq!(fingerprint(state) ^ fingerprint_change(state, &successor), fingerprint(&successor));
        if let Some(repacked) = repacked.filter(|_| !overflows) {
            let mut written = packed.clone();
            for &(slot, bit) in &action.writes {
                written.words[slot as usize / 64] ^= u64::from(values.bit(bit) != packed.bit(slot)) << (slot % 64);
            }
            action.int_writes.iter().for_each(|&(slot, int)| written.ints[slot as usize] = values.int(int).clone());
            assert_eq!(layout.unpack(&written), successor);
            assert!(self.valuation(&written).bit(self.system.well_formed), "{successor:?}");
            assert!(self.setting != Setting::Circuit || written == repacked, "two patterns for {successor:?}");
        }
        successor
    }
}
