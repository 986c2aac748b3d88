//! One step from any state that satisfies Init, or the invariants. No shape is guessed, so nothing overflows.

use super::encoder::{Encoder, Lessons, Limits};
use super::symbolic::{Sym, Syms};
use super::translate::{Branch, Mode};
use super::{Bit, Declined, Leaf, Predicate, Stop, Target, Terms, Valuation};
use crate::model::VarId;
use crate::problem::{Behavior, Formula, Problem};
use crate::value::{State, Value};
use itertools::Itertools;

const GATE_BUDGET: usize = 30_000_000;
const REACH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Init,
    Invariants,
}

/// In the order of the problem's lists.
#[derive(Default)]
pub struct StateChecks {
    pub invariants: Vec<Predicate>,
    pub constraints: Vec<Predicate>,
    pub initial_properties: Vec<Predicate>,
}

/// Its terms read inputs only.
#[derive(Default)]
pub struct Obligation {
    pub terms: Terms,
    /// The first state satisfies Init, or each invariant that is not in trouble.
    pub assumed: Bit,
    pub start_trouble: Bit,
    pub before: StateChecks,
    /// The second state is a successor of the first. False when the start is Init.
    pub step: Bit,
    pub step_trouble: Bit,
    /// The first state is a deadlock if no guard holds for any value of `step_inputs`.
    pub guards: Vec<Bit>,
    pub step_inputs: Vec<Leaf>,
    pub after: StateChecks,
    pub action_properties: Vec<Predicate>,
    pub action_constraints: Vec<Predicate>,
    pub gaps: Vec<Declined>,
    first: Vec<Sym>,
    second: Vec<Sym>,
    chosen: Vec<Sym>,
    syms: Syms,
}

impl Obligation {
    pub fn first(&self, valuation: &Valuation) -> State {
        self.syms.decode_all(&self.first, valuation).into()
    }

    pub fn second(&self, valuation: &Valuation) -> State {
        self.syms.decode_all(&self.second, valuation).into()
    }

    /// What the inputs of Init, or of the step, chose.
    pub fn witnesses(&self, valuation: &Valuation) -> Vec<Value> {
        self.syms.decode_all(&self.chosen, valuation)
    }
}

pub fn obligation(problem: &Problem, start: Start, stop: Stop) -> Result<Obligation, Declined> {
    let behavior = problem.behavior.as_ref().ok_or_else(Declined::no_behavior)?;
    let limits = Limits {
        target: Target::Solver,
        skips_printing: true,
        reach: REACH,
        widest_word: super::shapes::HANDY_WORD,
        gate_budget: GATE_BUDGET,
        stop,
    };
    let (obligation, encoder) = Encoder::run(&problem.program, limits, Lessons::default(), |encoder| match start {
        Start::Init => Ok(encoder.base_case(problem, behavior)),
        Start::Invariants => encoder.inductive_case(problem, behavior),
    })?;
    Ok(Obligation { terms: encoder.terms, gaps: encoder.gaps, syms: encoder.syms, ..obligation? })
}

impl Encoder<'_> {
    /// The state that the inputs choose among `branches`, whether it is one of theirs, and what else they chose.
    fn one_of(&mut self, branches: &[Branch]) -> (Vec<Sym>, Bit, Vec<Sym>) {
        let width = self.program.state_width;
        match self.collapse(branches) {
            Some(branch) => (branch.values[..width].to_vec(), branch.guard, branch.chosen),
            None => (vec![Sym::UNDEFINED; width], Bit::FALSE, Vec::new()),
        }
    }

    fn formulas(&mut self, formulas: &[Formula], current: Sym, next: Sym) -> Vec<Predicate> {
        self.in_frames(current, next, |this| this.predicates(formulas.iter().map(|formula| formula.expr)))
    }

    fn state_checks(&mut self, problem: &Problem, state: Sym) -> StateChecks {
        let [invariants, constraints, initial_properties] =
            [&problem.invariants, &problem.constraints, &problem.initial_properties]
                .map(|formulas| self.formulas(formulas, state, Sym::UNDEFINED));
        StateChecks { invariants, constraints, initial_properties }
    }

    fn base_case(&mut self, problem: &Problem, behavior: &Behavior) -> Obligation {
        let (branches, start_trouble) = self.isolated(|this| this.branches(behavior.init, Mode::Init));
        let (first, assumed, chosen) = self.one_of(&branches);
        let state = self.frame(&first);
        Obligation {
            assumed,
            start_trouble,
            before: self.state_checks(problem, state),
            first,
            chosen,
            ..Obligation::default()
        }
    }

    fn inductive_case(&mut self, problem: &Problem, behavior: &Behavior) -> Result<Obligation, Declined> {
        let candidates = self.satisfying(&problem.invariants.iter().map(|invariant| invariant.expr).collect_vec());
        let candidates = candidates.map_err(|variable| {
            let name = &self.program[VarId(variable as u32)];
            let reason = format!(
                "the invariants do not give `{0}` a set of bounded values to range over, as in `{0} \\in S`",
                name.text
            );
            Declined { reason, span: Some(name.span), is_bound: false }
        })?;
        let (first, is_candidate, _) = self.one_of(&candidates);
        let current = self.frame(&first);
        let before = self.state_checks(problem, current);
        let satisfied = before.invariants.iter().map(|check| self.terms.or(check.holds, check.trouble)).collect_vec();
        let assumed = self.terms.all(satisfied.into_iter().chain([is_candidate]));
        let start_trouble = self.any_of_both(before.invariants.iter().map(|check| (assumed, check.trouble)));

        let first_input = self.terms.input_count();
        let (branches, step_trouble) = self
            .isolated(|this| this.in_frames(current, Sym::UNDEFINED, |this| this.branches(behavior.next, Mode::Next)));
        let step_inputs = (first_input..self.terms.input_count()).map(Leaf::Input).collect();
        let (second, step, chosen) = self.one_of(&branches);
        let next = self.frame(&second);
        Ok(Obligation {
            assumed,
            start_trouble,
            before,
            step,
            step_trouble,
            guards: branches.iter().map(|branch| branch.guard).collect(),
            step_inputs,
            after: self.state_checks(problem, next),
            action_properties: self.formulas(&problem.action_properties, current, next),
            action_constraints: self.formulas(&problem.action_constraints, current, next),
            first,
            second,
            chosen,
            ..Obligation::default()
        })
    }
}
