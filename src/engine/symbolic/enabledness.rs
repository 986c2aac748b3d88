//! "Some action is enabled" as a term over the state alone.
//!
//! A guard that reads inputs is enabled if any values of them satisfy it. The quantifier is expanded on demand: each
//! state that looks stuck and is not yields one more instance of a guard. Every instance implies that the action is
//! enabled, so no deadlock is ever missed; one that is found has to pass [`Enabledness::refute`].

use super::rewrite::{LeafFinder, Rewrite, Substitution};
use crate::encode::{Arithmetic, Bit, Int, Leaf, Term, Terms, Valuation};
use crate::solver::{Halt, Solver};
use num_traits::ToPrimitive;

/// How many instances [`Enabledness::expand`] looks for. Most guards need one or two.
const EAGER_ROUNDS: usize = 64;
const EAGER_EFFORT: u32 = 2_000;
/// Instances relative to the state's integers are made for at most this many of them.
const ANCHORS: usize = 8;

pub struct Enabledness {
    /// Implies that an action is enabled.
    pub enabled: Bit,
    /// Whether the converse holds too.
    pub exact: bool,
    open: Vec<OpenGuard>,
}

struct OpenGuard {
    guard: Bit,
    inputs: Vec<Term>,
    /// The integers of the state that it reads.
    anchors: Vec<Int>,
}

impl Enabledness {
    pub fn new(terms: &mut Terms, guards: &[Bit], is_input: impl Fn(Leaf) -> bool) -> Self {
        let (mut finder, mut enabled, mut open) = (LeafFinder::default(), Bit::FALSE, Vec::new());
        for &guard in guards {
            let (inputs, state): (Vec<Term>, Vec<Term>) = (finder.leaves(terms, [guard.node()]).into_iter())
                .partition(|leaf| matches!(*leaf, Term::Bool(leaf) | Term::Integer(leaf) if is_input(leaf)));
            if inputs.is_empty() {
                enabled = terms.or(enabled, guard);
                continue;
            }
            let integers = state.into_iter().filter_map(|leaf| match leaf {
                Term::Integer(leaf) => Some(terms.int_leaf(leaf)),
                _ => None,
            });
            open.push(OpenGuard { guard, inputs, anchors: integers.take(ANCHORS).collect() });
        }
        Enabledness { enabled, exact: open.is_empty(), open }
    }

    /// Tries to become exact on the states that the solver's assertions allow.
    pub fn expand(&mut self, solver: &mut Solver) {
        solver.effort = Some(EAGER_EFFORT);
        for _ in 0..EAGER_ROUNDS {
            match self.refute(solver, &[!self.enabled]) {
                Ok(true) => continue,
                answer => self.exact = answer == Ok(false),
            }
            break;
        }
        solver.effort = None;
    }

    /// Whether a guard with inputs can hold under `assumptions`. If so, it adds that instance.
    pub fn refute(&mut self, solver: &mut Solver, assumptions: &[Bit]) -> Result<bool, Halt> {
        let guards: Vec<Bit> = self.open.iter().map(|open| open.guard).collect();
        if !solver.solve_with_clause(&guards, assumptions)? {
            return Ok(false);
        }
        let values = solver.valuation();
        for open in self.open.iter().filter(|open| values.bit(open.guard)) {
            let chooses_integers = open.inputs.iter().any(|input| matches!(input, Term::Integer(_)));
            let anchors = open.anchors.iter().copied().map(Some).filter(|_| chooses_integers);
            for anchor in anchors.chain([None]) {
                let instance = open.instance(&mut solver.terms, &values, anchor);
                self.enabled = solver.terms.or(self.enabled, instance);
            }
        }
        Ok(true)
    }
}

impl OpenGuard {
    /// The guard with the inputs of `values`. Integers keep their distance from `anchor`, which covers `\E n : n > x`.
    fn instance(&self, terms: &mut Terms, values: &Valuation, anchor: Option<Int>) -> Bit {
        let mut substitution = Substitution::new(terms);
        for &input in &self.inputs {
            if let Term::Bool(leaf) = input {
                let value = values.bit(substitution.target().bool_leaf(leaf));
                substitution.replace_bit(leaf, value.into());
            } else if let Term::Integer(leaf) = input {
                let terms = substitution.target();
                let value = values.int(terms.int_leaf(leaf));
                let distance = anchor.map_or(value.clone(), |anchor| value - values.int(anchor));
                let distance = terms.constant(distance.to_i64().unwrap_or(0));
                let term = anchor.map_or(distance, |anchor| terms.arithmetic(Arithmetic::Add, anchor, distance));
                substitution.replace_int(leaf, term);
            }
        }
        substitution.bit(self.guard)
    }
}
