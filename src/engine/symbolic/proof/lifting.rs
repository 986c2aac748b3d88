//! Widens one state of a solver's model to a cube of states that behave alike.
//!
//! The action, its other inputs and its guard stay fixed, and a bit is kept if some goal needs it to come out as it
//! does. So every state of the cube really takes that step.

use super::super::cube::{Cube, Literal, sorted};
use super::super::machine::small;
use super::super::rewrite::LeafFinder;
use super::super::unrolling::Unrolling;
use crate::encode::{Bit, Int, Term, Terms, Valuation};
use crate::solver::Halt;
use itertools::Itertools;

/// Beyond this many integers, a cube pins each one and leaves out their differences.
const MAX_RELATED_INTEGERS: usize = 10;

/// A cube around state 0 of the last model, all of whose states satisfy `goals` with the model's inputs.
pub fn lift(unrolling: &mut Unrolling, goals: &[Bit]) -> Result<Cube, Halt> {
    let machine = unrolling.machine;
    let slots: Vec<Bit> = machine.state.bits.iter().map(|&bit| unrolling.at(0, bit)).collect();
    let quantities: Vec<Int> = machine.quantities.iter().map(|&int| unrolling.int_at(0, int)).collect();
    let values = unrolling.solver.valuation();
    let terms = &unrolling.solver.terms;
    let state = slots.iter().map(|bit| bit.node()).chain(quantities.iter().map(|int| int.node()));
    let needed = justify(terms, &values, state, goals);

    let kept = (0..).zip(&slots).filter(|(_, bit)| needed[bit.node()]);
    let mut cube: Vec<Literal> = kept.map(|(atom, &bit)| Literal::Atom(atom, values.bit(bit))).collect();
    let mut finder = LeafFinder::default();
    let pinned: Vec<Term> =
        quantities.iter().filter(|int| needed[int.node()]).map(|int| terms.nodes()[int.node()]).collect();
    let related: Vec<usize> = (0..quantities.len())
        .filter(|&index| finder.leaves(terms, [quantities[index].node()]).iter().all(|leaf| pinned.contains(leaf)))
        .collect();
    for (&left, &right) in related.iter().cartesian_product(&related) {
        if left != right && (left == 0 || right == 0 || related.len() <= MAX_RELATED_INTEGERS) {
            let bound = small(&(values.int(quantities[left]) - values.int(quantities[right])))?;
            cube.push(Literal::AtMost { left: left as u32, right: right as u32, bound });
        }
    }
    Ok(sorted(cube))
}

/// The nodes whose values fix those of `goals`. Where there is a choice, it goes for fewer nodes of `state`.
fn justify(terms: &Terms, values: &Valuation, state: impl Iterator<Item = usize>, goals: &[Bit]) -> Vec<bool> {
    let nodes = terms.nodes();
    let mut costs = vec![0u32; nodes.len()];
    state.for_each(|node| costs[node] = 1);
    for (node, &term) in nodes.iter().enumerate() {
        costs[node] = match term {
            Term::Bool(_) | Term::Integer(_) => continue,
            Term::And(a, b) if !values.bit(a) && !values.bit(b) => costs[a.node()].min(costs[b.node()]),
            _ => reasons(term, values).fold(0, |sum: u32, reason| sum.saturating_add(costs[reason])),
        };
    }
    let mut needed = vec![false; nodes.len()];
    let mut open: Vec<usize> = goals.iter().map(|goal| goal.node()).collect();
    while let Some(node) = open.pop() {
        match nodes[node] {
            _ if std::mem::replace(&mut needed[node], true) => {}
            Term::And(a, b) if !values.bit(a) && !values.bit(b) => {
                open.extend([a.node(), b.node()].into_iter().min_by_key(|&operand| (!needed[operand], costs[operand])));
            }
            term => open.extend(reasons(term, values)),
        }
    }
    needed
}

/// The operands that matter for the value that `term` has.
fn reasons(term: Term, values: &Valuation) -> impl Iterator<Item = usize> {
    let irrelevant = match term {
        Term::And(a, _) if !values.bit(a) => Some(1),
        Term::And(_, b) if !values.bit(b) => Some(0),
        Term::Select(condition, ..) => Some(if values.bit(condition) { 2 } else { 1 }),
        _ => None,
    };
    term.operands().enumerate().filter(move |&(position, _)| Some(position) != irrelevant).map(|(_, operand)| operand)
}
