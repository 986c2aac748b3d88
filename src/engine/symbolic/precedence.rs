//! Symmetry breaking over a whole trace.
//!
//! Each step either changes a fact about a model value or does not, which gives every value a history of bits. If the
//! values of a class are interchangeable, any trace can be renamed so that their histories are in descending order,
//! and only such traces need to be searched.
//!
//! That takes two things. The facts must be closed under the renamings, which [`Symmetry`] checks on the layout. And
//! the spec must be unable to tell the values apart: its constants are unchanged by them, and it has no CHOOSE or fold.
//! Even then, a quantifier that stops early can hide an error under one naming only. So this is never assumed when
//! looking for errors or overflows, and for other failures only once there are none of those.

use super::machine::Machine;
use super::symmetry::{Symmetry, collect_model_values, mentioned, transposition};
use super::unrolling::Unrolling;
use crate::encode::Bit;
use crate::eval::Evaluator;
use crate::model::{Builtin, Expr, ExprId, Level};
use crate::problem::Problem;
use crate::value::Value;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Classes of values that the spec provably treats alike. For each value, the slots that say something about it.
pub type Interchangeable = Vec<Vec<Vec<usize>>>;

pub fn interchangeable(problem: &Problem, machine: &Machine) -> Interchangeable {
    let Some(constants) = constants(problem) else { return Vec::new() };
    let layout = &machine.system.layout;
    let names = (0..).zip(layout.facts()).map(|(slot, fact)| {
        let mut names = BTreeSet::new();
        let facts =
            [fact].into_iter().chain(layout.fact_when_clear(slot)).filter(|fact| !super::symmetry::is_opaque(fact));
        facts.flat_map(mentioned).for_each(|value| collect_model_values(value, &mut names));
        names
    });
    let names = names.collect_vec();
    let is_unnoticed = |pair: &[Value]| {
        let swap = transposition(&pair[0], &pair[1]);
        constants.iter().all(|constant| constant.permuted(&swap) == *constant)
    };
    let classes = Symmetry::new(machine).classes.into_iter().filter(|class| class.windows(2).all(is_unnoticed));
    classes
        .map(|class| {
            class.iter().map(|value| names.iter().positions(|names| names.contains(value)).collect()).collect()
        })
        .collect()
}

/// The constants through which alone the checked formulas know of model values. `None` if they also depend on the
/// order of values.
fn constants(problem: &Problem) -> Option<Vec<Value>> {
    let (program, behavior) = (&problem.program, problem.behavior.as_ref()?);
    let lists = [
        &problem.invariants,
        &problem.initial_properties,
        &problem.action_properties,
        &problem.constraints,
        &problem.action_constraints,
    ];
    let mut open: Vec<ExprId> =
        lists.into_iter().flatten().map(|formula| formula.expr).chain([behavior.init, behavior.next]).collect();
    let (mut seen, mut constants) = (FxHashSet::default(), Vec::new());
    while let Some(id) = open.pop() {
        let node = &program[id];
        let value = match &node.expr {
            _ if !seen.insert(id) => continue,
            Expr::Const(value) => value.clone(),
            Expr::Choose(..) | Expr::Builtin(..) if sees_order(&node.expr) => {
                (node.level == Level::Constant && node.free.is_empty() && !node.impure).then_some(())?;
                Evaluator::new(program).constant(id).ok()?
            }
            expr => {
                open.extend(expr.children().into_iter().chain(expr.def().map(|def| program[def].body)));
                continue;
            }
        };
        value.as_lazy().is_none().then(|| constants.push(value))?;
    }
    Some(constants)
}

fn sees_order(expr: &Expr) -> bool {
    use Builtin::*;
    match expr {
        Expr::Builtin(Print | PrintT, _) => false,
        Expr::Builtin(builtin, _) => {
            !builtin.is_pure()
                || matches!(builtin, FoldSet | SetToSeq | ToString | ToJson | Fingerprint | ModelValue | Fails)
        }
        _ => true,
    }
}

pub struct Precedence {
    /// Assuming it restricts the traces.
    pub switch: Bit,
    /// For each class and each two neighbours in it, whether their histories are equal so far.
    tied: Vec<Vec<Bit>>,
    steps: usize,
}

impl Precedence {
    pub fn new(unrolling: &mut Unrolling) -> Self {
        let switch = unrolling.solver.fresh_bit();
        let tied = unrolling.machine.interchangeable.iter().map(|class| vec![switch; class.len() - 1]).collect();
        Precedence { switch, tied, steps: 0 }
    }

    pub fn extend_to(&mut self, unrolling: &mut Unrolling, steps: usize) {
        let machine = unrolling.machine;
        for step in std::mem::replace(&mut self.steps, steps)..steps {
            let changes = changes(unrolling, step);
            let solver = &mut unrolling.solver;
            for (class, tied) in machine.interchangeable.iter().zip(&mut self.tied) {
                let touched =
                    class.iter().map(|slots| solver.terms.any(slots.iter().map(|&slot| changes[slot]))).collect_vec();
                for (tied, (&first, &second)) in tied.iter_mut().zip(touched.iter().tuple_windows()) {
                    solver.add_clause(&[!*tied, first, !second]);
                    let not_ahead = solver.terms.implies(first, second);
                    *tied = solver.terms.and(*tied, not_ahead);
                }
            }
        }
    }
}

/// For each slot, whether the step changes it. Naming the actions that write it lets a solver see that sooner.
fn changes(unrolling: &mut Unrolling, step: usize) -> Vec<Bit> {
    let machine = unrolling.machine;
    let mut changes = vec![Bit::FALSE; machine.state.bits.len()];
    for (action, &selector) in machine.system.next.actions.iter().zip(&machine.next.selectors) {
        let selected = unrolling.at(step, selector);
        for &(slot, _) in &action.writes {
            changes[slot as usize] = unrolling.solver.terms.or(changes[slot as usize], selected);
        }
    }
    for (change, &bit) in changes.iter_mut().zip(&machine.state.bits) {
        let (before, after) = (unrolling.at(step, bit), unrolling.at(step + 1, bit));
        let differs = unrolling.solver.terms.xor(before, after);
        *change = unrolling.solver.terms.and(*change, differs);
    }
    changes
}
