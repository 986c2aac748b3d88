//! The encoder's circuit as a source of successors, evaluated for 512 states at a time (bit-slicing: Biham, 1997).
//!
//! It only ever vouches for a state: nothing fails here, and these are the successors. A state that does not fit, may
//! fail a check or may have no value somewhere is referred to the evaluator, so the circuit can be made from guesses.

mod firing;
mod images;
mod plane;
mod program;
mod runner;
mod sifting;

pub use plane::LANES;
pub use runner::{Referral, Runner};
pub use sifting::Sifter;

use super::Setting;
use super::frontier::row_width;
use crate::encode::{self, Bit, Declined, Layout, Leaf, Predicate, Request, Shapes, System, Target, Terms, View};
use crate::engine::liveness::Atom;
use crate::model::{DefId, ExprId};
use crate::problem::{Formula, Sieve};
use crate::value::Value;
use images::ImageKeys;
use itertools::Itertools;
use program::Program;
use std::sync::Arc;

struct Action {
    /// The slots that it may change. The outputs of its section are their new values, then their old ones.
    slots: Vec<u32>,
    def: Option<DefId>,
}

/// A list of outputs named `checks` holds, for each formula, where it is false and then where it is in trouble.
pub struct Circuit {
    layout: Arc<Layout>,
    /// Over the parents. Sections: `[doubt, state atoms.., guards..]`, the checks of the invariants, those of the
    /// initial properties, and one for each action.
    expansion: Program,
    actions: Vec<Action>,
    /// Over the edges: `[doubt, allowed, step atoms..]`, then the checks of the action properties.
    steps: Option<Program>,
    /// Over successors: `[doubt, allowed, view..]`, then the checks of the invariants.
    arrivals: Option<Program>,
    /// Over candidates for initial states: `[doubt, passes]`.
    sieve: Option<Program>,
    /// The numbers of the state atoms, and of the step atoms.
    atoms: [Vec<usize>; 2],
    /// What flipping each bit does to a fingerprint.
    keys: Vec<u64>,
    /// Present under SYMMETRY or VIEW.
    images: Option<ImageKeys>,
    has_view: bool,
    /// Whether an atom or an action constraint must be evaluated on a step that changes nothing.
    sees_stuttering: bool,
    pub gaps: Vec<Declined>,
}

const INVARIANTS: usize = 1;
const INITIAL_PROPERTIES: usize = 2;
const FIRST_ACTION: usize = 3;

impl Circuit {
    pub fn new(
        setting: &Setting,
        shapes: &Shapes,
        sieve: Option<&Sieve>,
        gate_budget: usize,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<Circuit, Declined> {
        let Setting { problem, goals, .. } = setting;
        let exprs = |formulas: &[Formula]| formulas.iter().map(|formula| formula.expr).collect_vec();
        let (state_numbers, state_atoms) = atoms_of_kind(&goals.atoms, false);
        let (step_numbers, step_atoms) = atoms_of_kind(&goals.atoms, true);
        let state_lists = [
            exprs(&problem.invariants),
            exprs(&problem.initial_properties),
            exprs(&problem.constraints),
            state_atoms,
            sieve.map_or(Vec::new(), |sieve| sieve.conditions.clone()),
        ];
        let step_lists = [exprs(&problem.action_properties), exprs(&problem.action_constraints), step_atoms];
        let (state_predicates, step_predicates) = (&state_lists.concat(), &step_lists.concat());
        let request = Request {
            target: Target::Circuit,
            state_predicates,
            step_predicates,
            view: problem.view,
            skips_printing: setting.source == super::Source::Circuit,
            gate_budget,
            stop,
        };
        let mut system = encode::encode(problem, shapes, &request)?;
        let [invariants, initial_properties, constraints, state_atoms, conditions] =
            split(&system.state_predicates, &state_lists);
        let [action_properties, action_constraints, step_atoms] = split(&system.step_predicates, &step_lists);

        let width = row_width(&system.layout);
        let (expansion, actions) = expansion(&mut system, &state_atoms, [&invariants, &initial_properties]);
        let System { mut terms, layout, view, gaps, .. } = system;
        let has_steps = step_lists.iter().any(|list| !list.is_empty());
        let steps = has_steps.then(|| steps(&mut terms, &action_constraints, &step_atoms, &action_properties));
        let has_arrivals = view.is_some() || !constraints.is_empty() || !action_constraints.is_empty();
        let arrivals = has_arrivals.then(|| arrivals(&mut terms, &constraints, view.as_ref(), &invariants));
        // A gap would leave every candidate in doubt, and the evaluator takes longer to judge one than to list it.
        let can_sift = gaps.is_empty() || conditions.iter().all(|condition| condition.trouble == Bit::FALSE);
        let sieve = (sieve.is_some() && can_sift).then(|| sifting(&mut terms, &conditions, &constraints));
        let [steps, arrivals, sieve] = [steps, arrivals, sieve]
            .map(|sections| sections.map(|sections| Program::compile(&terms, width, &sections)));
        Ok(Circuit {
            expansion,
            sieve,
            actions,
            steps,
            arrivals,
            atoms: [state_numbers, step_numbers],
            keys: layout.keys_under(None).1,
            images: ImageKeys::new(&layout, view.as_ref(), &problem.symmetry),
            has_view: view.is_some(),
            sees_stuttering: !goals.atoms.is_empty() || !problem.action_constraints.is_empty(),
            layout: Arc::new(layout),
            gaps,
        })
    }

    fn programs(&self) -> impl Iterator<Item = &Program> {
        [&self.expansion].into_iter().chain(&self.steps).chain(&self.arrivals)
    }

    pub fn fits(&self, state: &[Value]) -> bool {
        self.layout.pack(state).is_some()
    }

    pub fn instruction_count(&self) -> usize {
        self.programs().map(Program::len).sum()
    }
}

/// The numbers and the expressions of the step atoms, or of the state atoms.
fn atoms_of_kind(atoms: &[Atom], of_steps: bool) -> (Vec<usize>, Vec<ExprId>) {
    let chosen = atoms.iter().enumerate().filter(|(_, atom)| matches!(atom, Atom::Step(_)) == of_steps);
    chosen.map(|(number, &(Atom::State(expr) | Atom::Step(expr)))| (number, expr)).unzip()
}

fn split<const N: usize>(predicates: &[Predicate], lists: &[Vec<ExprId>; N]) -> [Vec<Predicate>; N] {
    let mut rest = predicates.iter().copied();
    lists.each_ref().map(|list| rest.by_ref().take(list.len()).collect())
}

fn checks(terms: &mut Terms, predicates: &[Predicate]) -> Vec<Bit> {
    predicates
        .iter()
        .flat_map(|predicate| [terms.and(!predicate.holds, !predicate.trouble), predicate.trouble])
        .collect()
}

/// `[doubt, allowed]`. A constraint is only evaluated if those before it hold.
fn filter(terms: &mut Terms, constraints: &[Predicate]) -> [Bit; 2] {
    let all = encode::conjunction(terms, constraints);
    [all.trouble, all.holds]
}

fn steps(terms: &mut Terms, constraints: &[Predicate], atoms: &[Predicate], properties: &[Predicate]) -> Vec<Vec<Bit>> {
    let [doubt, allowed] = filter(terms, constraints);
    let mut first = vec![terms.any(atoms.iter().map(|atom| atom.trouble).chain([doubt])), allowed];
    first.extend(atoms.iter().map(|atom| atom.holds));
    vec![first, checks(terms, properties)]
}

fn arrivals(
    terms: &mut Terms,
    constraints: &[Predicate],
    view: Option<&View>,
    invariants: &[Predicate],
) -> Vec<Vec<Bit>> {
    let [doubt, allowed] = filter(terms, constraints);
    let mut first = vec![terms.any(view.iter().map(|view| view.trouble).chain([doubt])), allowed];
    first.extend(view.iter().flat_map(|view| &view.facts).map(|(_, bit)| *bit));
    vec![first, checks(terms, invariants)]
}

/// An initial state outside the constraints is in doubt, because it must be checked all the same.
fn sifting(terms: &mut Terms, conditions: &[Predicate], constraints: &[Predicate]) -> Vec<Vec<Bit>> {
    let ([doubt, passes], [unsure, allowed]) = (filter(terms, conditions), filter(terms, constraints));
    let may_be_cut = terms.or(unsure, !allowed);
    let may_be_cut = terms.and(passes, may_be_cut);
    vec![vec![terms.or(doubt, may_be_cut), passes]]
}

fn expansion(system: &mut System, atoms: &[Predicate], checked: [&[Predicate]; 2]) -> (Program, Vec<Action>) {
    let System { terms, next, layout, .. } = system;
    let possible = || next.actions.iter().filter(|action| action.guard != Bit::FALSE);
    let doubts = possible().map(|action| action.overflow).chain(atoms.iter().map(|atom| atom.trouble));
    let doubt = terms.any(doubts.chain([next.trouble]));
    let first =
        [doubt].into_iter().chain(atoms.iter().map(|atom| atom.holds)).chain(possible().map(|action| action.guard));
    let mut sections = vec![first.collect_vec(), checks(terms, checked[0]), checks(terms, checked[1])];
    let mut actions = Vec::new();
    for action in possible() {
        let (slots, new): (Vec<u32>, Vec<Bit>) = action.writes.iter().copied().unzip();
        sections.push(new.into_iter().chain(slots.iter().map(|&slot| terms.bool_leaf(Leaf::Current(slot)))).collect());
        actions.push(Action { slots, def: action.def });
    }
    (Program::compile(terms, row_width(layout), &sections), actions)
}
