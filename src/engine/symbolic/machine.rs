//! The encoded system as the solver engines see it: the next state as a function of the state and the inputs, and a
//! list of things that must not happen.

use super::enabledness::Enabledness;
use super::precedence::{self, Interchangeable};
use super::questions::{Conjunct, Questions};
use super::rewrite::{Rewrite, Substitution};
use crate::encode::{
    self, Bit, Declined, Int, Leaf, Packed, Predicate, Relation, Request, Shapes, System, Target, Terms, conjunction,
};
use crate::outcome::Question;
use crate::problem::{Formula, Problem};
use crate::solver::{Halt, Kind, Solver, SolverChoice, Stop, Workload};
use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

pub struct Machine {
    pub system: System,
    pub solver: Kind,
    /// The leaves of the current state.
    pub state: Slots,
    pub init: Step,
    pub next: Step,
    /// The guard of each selector.
    pub guards: FxHashMap<Leaf, Bit>,
    /// The step is not cut off by an action constraint.
    pub passes: Bit,
    pub has_constraints: bool,
    /// The open questions, in the order in which ties are broken.
    pub questions: Vec<Question>,
    /// In the order in which ties are broken.
    pub checks: Vec<Check>,
    /// Each conjunct of the open invariants, and when it is false.
    pub conjuncts: Vec<(Conjunct, Bit)>,
    /// The integers that lemmas compare: zero, those of the state, and some terms over those. Empty without any.
    pub quantities: Vec<Int>,
    pub interchangeable: Interchangeable,
    enabledness: Option<Enabledness>,
    /// The state satisfies the constraints.
    pub live: Bit,
}

#[derive(Clone)]
pub struct Slots {
    pub bits: Vec<Bit>,
    pub ints: Vec<Int>,
}

/// A relation with one input, its selector, for each action. With none selected the state stays as it is.
pub struct Step {
    pub selectors: Vec<Bit>,
    /// At most one action is selected, and it is enabled.
    pub legal: Bit,
    pub moves: Bit,
    pub overflow: Bit,
    pub result: Slots,
}

#[derive(Clone, Copy)]
pub struct Check {
    pub concern: Concern,
    pub timing: Timing,
    pub bad: Bit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    /// A state does not fit the layout. It comes first, as it could hide any other failure.
    Overflow,
    Question(Question),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// While Init is evaluated, for any inputs.
    Init,
    /// In an initial state.
    First,
    /// In any state, for any inputs.
    State,
    /// On a legal step.
    Step,
}

/// The values of a state's slots.
#[derive(Clone, Default)]
pub struct Values {
    pub bits: Vec<bool>,
    pub ints: Vec<BigInt>,
}

impl Values {
    pub fn packed(&self) -> Packed {
        let word = |bits: &[bool]| bits.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(bit));
        Packed { words: self.bits.chunks(64).map(word).collect(), ints: self.ints.clone() }
    }

    pub fn unpacked(packed: Packed, bit_count: usize) -> Values {
        let bits = (0..bit_count as u32).map(|slot| packed.bit(slot)).collect();
        Values { bits, ints: packed.ints }
    }
}

impl Step {
    /// `unwritten` gives the slots that an action leaves alone, and `allowed` guards every action.
    fn new(
        terms: &mut Terms,
        relation: &Relation,
        unwritten: &Slots,
        allowed: Bit,
        guards: &mut FxHashMap<Leaf, Bit>,
    ) -> Step {
        let mut writers: Vec<IndexMap<Bit, Vec<Bit>>> = vec![IndexMap::new(); unwritten.bits.len()];
        let mut int_writers: Vec<IndexMap<Int, Vec<Bit>>> = vec![IndexMap::new(); unwritten.ints.len()];
        let (mut selectors, mut legal, mut overflow) = (Vec::new(), Bit::TRUE, Bit::FALSE);
        for action in &relation.actions {
            let leaf = terms.fresh_input();
            let selector = terms.bool_leaf(leaf);
            guards.insert(leaf, action.guard);
            selectors.push(selector);
            let (enabled, overflows) = (terms.implies(selector, action.guard), terms.and(selector, action.overflow));
            (legal, overflow) = (terms.and(legal, enabled), terms.or(overflow, overflows));
            for &(slot, bit) in action.writes.iter().filter(|(slot, bit)| *bit != unwritten.bits[*slot as usize]) {
                writers[slot as usize].entry(bit).or_default().push(selector);
            }
            for &(slot, int) in &action.int_writes {
                int_writers[slot as usize].entry(int).or_default().push(selector);
            }
        }
        let (moves, single) = terms.any_and_at_most_one(&selectors);
        let permitted = terms.implies(moves, allowed);
        let legal = terms.all([legal, single, permitted]);
        let bits = unwritten.bits.iter().zip(writers).map(|(&old, writers)| written_bit(terms, old, writers)).collect();
        let written_int = |(&old, writers): (&Int, IndexMap<Int, Vec<Bit>>)| {
            writers.into_iter().fold(old, |otherwise, (value, selectors)| {
                let selected = terms.any(selectors);
                terms.select(selected, value, otherwise)
            })
        };
        let ints = unwritten.ints.iter().zip(int_writers).map(written_int).collect();
        Step { selectors, legal, moves, overflow, result: Slots { bits, ints } }
    }
}

fn written_bit(terms: &mut Terms, old: Bit, writers: IndexMap<Bit, Vec<Bit>>) -> Bit {
    let (mut set, mut replaced) = (Bit::FALSE, Bit::FALSE);
    for (value, selectors) in writers {
        let selected = terms.any(selectors);
        let sets = terms.and(selected, value);
        set = terms.or(set, sets);
        if value != Bit::TRUE {
            replaced = terms.or(replaced, selected);
        }
    }
    let kept = terms.and(old, !replaced);
    terms.or(set, kept)
}

/// The encoded formulas, by their role.
struct Predicates {
    conjuncts: Vec<Predicate>,
    initial_properties: Vec<Predicate>,
    constraints: Vec<Predicate>,
    action_properties: Vec<Predicate>,
    action_constraints: Vec<Predicate>,
}

fn encode_system(
    problem: &Problem,
    questions: &Questions,
    shapes: &Shapes,
    gate_budget: usize,
    stop: Stop,
) -> Result<(System, Predicates), Declined> {
    let exprs = |formulas: &[Formula]| formulas.iter().map(|formula| formula.expr).collect::<Vec<_>>();
    let conjuncts: Vec<_> = questions.conjuncts().map(|conjunct| conjunct.expr).collect();
    let conjunct_count = conjuncts.len();
    let state_predicates = &[conjuncts, exprs(&problem.initial_properties), exprs(&problem.constraints)].concat();
    let step_predicates = &[exprs(&problem.action_properties), exprs(&problem.action_constraints)].concat();
    let request = Request {
        target: Target::Solver,
        state_predicates,
        step_predicates,
        view: None,
        skips_printing: true,
        gate_budget,
        stop,
    };
    let mut system = encode::encode(problem, shapes, &request)?;
    let mut conjuncts = std::mem::take(&mut system.state_predicates);
    let mut initial_properties = conjuncts.split_off(conjunct_count);
    let constraints = initial_properties.split_off(problem.initial_properties.len());
    let mut action_properties = std::mem::take(&mut system.step_predicates);
    let action_constraints = action_properties.split_off(problem.action_properties.len());
    Ok((system, Predicates { conjuncts, initial_properties, constraints, action_properties, action_constraints }))
}

/// Puts the terms of the next state in the place of its leaves, which are made by `leaf`.
fn in_next_state<'t>(terms: &'t mut Terms, next: &Slots, leaf: fn(u32) -> Leaf) -> Substitution<'t> {
    let mut substitution = Substitution::new(terms);
    (0..).zip(&next.bits).for_each(|(slot, &bit)| substitution.replace_bit(leaf(slot), bit));
    (0..).zip(&next.ints).for_each(|(slot, &int)| substitution.replace_int(leaf(slot), int));
    substitution
}

impl Machine {
    pub fn new(
        problem: &Problem,
        questions: &Questions,
        shapes: &Shapes,
        gate_budget: usize,
        choice: SolverChoice,
        stop: Stop,
    ) -> Result<Machine, Declined> {
        let (mut system, mut predicates) = encode_system(problem, questions, shapes, gate_budget, stop)?;
        let terms = &mut system.terms;
        let state = Slots {
            bits: (0..system.layout.bit_count() as u32).map(|slot| terms.bool_leaf(Leaf::Current(slot))).collect(),
            ints: (0..system.layout.int_count() as u32).map(|slot| terms.int_leaf(Leaf::Current(slot))).collect(),
        };
        let constraints = conjunction(terms, &predicates.constraints);
        let mut guards = FxHashMap::default();
        let defaults = first_writes(terms, &system.init, &state);
        let init = Step::new(terms, &system.init, &defaults, Bit::TRUE, &mut guards);
        let next = Step::new(terms, &system.next, &state, constraints.holds, &mut guards);
        let mut primed = in_next_state(terms, &next.result, Leaf::Next);
        for predicate in predicates.action_properties.iter_mut().chain(&mut predicates.action_constraints) {
            *predicate = Predicate { holds: primed.bit(predicate.holds), trouble: primed.bit(predicate.trouble) };
        }
        let action_constraints = conjunction(terms, &predicates.action_constraints);
        let mut machine = Machine {
            solver: Kind::for_terms(choice, terms),
            passes: terms.implies(next.moves, action_constraints.holds),
            has_constraints: !problem.constraints.is_empty() || !problem.action_constraints.is_empty(),
            questions: questions.open().to_vec(),
            quantities: super::cube::quantities(terms, &state),
            checks: Vec::new(),
            conjuncts: Vec::new(),
            interchangeable: Vec::new(),
            enabledness: None,
            live: constraints.holds,
            system,
            state,
            init,
            next,
            guards,
        };
        machine.check_relations(constraints.trouble, action_constraints.trouble);
        machine.check_invariants(questions, &predicates.conjuncts);
        machine.check_properties(questions, &predicates);
        if questions.is_open(Question::Deadlock) {
            machine.check_deadlock(stop);
        }
        machine.checks.sort_by_key(|check| check.concern);
        machine.interchangeable = precedence::interchangeable(problem, &machine);
        Ok(machine)
    }

    pub fn terms(&self) -> &Terms {
        &self.system.terms
    }

    pub fn checks_at(&self, timing: Timing) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(move |check| check.timing == timing)
    }

    /// The checks that an induction has to cover.
    pub fn recurring_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| matches!(check.timing, Timing::State | Timing::Step))
    }

    fn add_check(&mut self, concern: Concern, timing: Timing, conditions: &[Bit]) {
        let mut bad = self.system.terms.all(conditions.iter().copied());
        if timing == Timing::Step && concern != Concern::Overflow {
            bad = self.system.terms.all([bad, self.next.moves, !self.next.overflow]);
        }
        if bad != Bit::FALSE {
            self.checks.push(Check { concern, timing, bad });
        }
    }

    fn check_relations(&mut self, constraint_trouble: Bit, action_constraint_trouble: Bit) {
        let evaluation = Concern::Question(Question::Evaluation);
        self.add_check(
            Concern::Overflow,
            Timing::Init,
            &[self.init.legal, self.init.overflow, !self.system.init.trouble],
        );
        self.add_check(Concern::Overflow, Timing::Step, &[self.next.overflow]);
        self.add_check(evaluation, Timing::Init, &[self.system.init.trouble]);
        self.add_check(evaluation, Timing::State, &[constraint_trouble]);
        self.add_check(evaluation, Timing::State, &[self.live, self.system.next.trouble]);
        self.add_check(evaluation, Timing::Step, &[action_constraint_trouble]);
    }

    fn check_predicate(&mut self, question: Question, timing: Timing, condition: Bit, predicate: &Predicate) {
        self.add_check(Concern::Question(question), timing, &[condition, !predicate.trouble, !predicate.holds]);
        self.add_check(Concern::Question(Question::Evaluation), timing, &[condition, predicate.trouble]);
    }

    fn check_invariants(&mut self, questions: &Questions, predicates: &[Predicate]) {
        let encoded: Vec<(&Conjunct, &Predicate)> = questions.conjuncts().zip(predicates).collect();
        for invariant in encoded.chunk_by(|a, b| a.0.question == b.0.question) {
            let terms = &mut self.system.terms;
            self.conjuncts.extend(invariant.iter().map(|&(conjunct, predicate)| (conjunct.clone(), !predicate.holds)));
            let parts: Vec<Predicate> =
                invariant.iter().map(|(_, part)| Predicate { holds: part.holds, trouble: part.trouble }).collect();
            let (question, whole) = (invariant[0].0.question, conjunction(terms, &parts));
            self.check_predicate(question, Timing::State, Bit::TRUE, &whole);
            if self.passes != Bit::TRUE {
                // The target of a step that is cut off never becomes a state, but is still checked.
                let mut primed = in_next_state(&mut self.system.terms, &self.next.result, Leaf::Current);
                let after = Predicate { holds: primed.bit(whole.holds), trouble: primed.bit(whole.trouble) };
                self.check_predicate(question, Timing::Step, !self.passes, &after);
            }
        }
    }

    fn check_properties(&mut self, questions: &Questions, predicates: &Predicates) {
        let initial = predicates.initial_properties.iter().enumerate();
        let initial = initial.map(|(index, predicate)| (Question::InitialProperty(index), Timing::First, predicate));
        let action = predicates.action_properties.iter().enumerate();
        let action = action.map(|(index, predicate)| (Question::ActionProperty(index), Timing::Step, predicate));
        for (question, timing, predicate) in initial.chain(action).filter(|check| questions.is_open(check.0)) {
            self.check_predicate(question, timing, Bit::TRUE, predicate);
        }
    }

    fn check_deadlock(&mut self, stop: Stop) {
        let guards: Vec<Bit> = self.system.next.actions.iter().map(|action| action.guard).collect();
        let mut enabledness = Enabledness::new(&mut self.system.terms, &guards, |leaf| matches!(leaf, Leaf::Input(_)));
        if !enabledness.exact {
            self.with_solver(stop, |solver| enabledness.expand(solver));
        }
        self.set_deadlock_check(enabledness);
    }

    fn set_deadlock_check(&mut self, enabledness: Enabledness) {
        let concern = Concern::Question(Question::Deadlock);
        self.checks.retain(|check| check.concern != concern);
        self.add_check(concern, Timing::State, &[self.live, !enabledness.enabled]);
        self.enabledness = Some(enabledness);
    }

    /// Whether a state that looks stuck can move after all. If so, the check learns why.
    pub fn refute_deadlock(&mut self, values: &Values, stop: Stop) -> Result<bool, Halt> {
        let Some(mut enabledness) = self.enabledness.take_if(|enabledness| !enabledness.exact) else {
            return Ok(false);
        };
        let mut state: Vec<Bit> =
            self.state.bits.iter().zip(&values.bits).map(|(bit, value)| bit.negated_if(!value)).collect();
        for (&int, value) in self.state.ints.iter().zip(&values.ints) {
            let value = self.system.terms.constant(small(value)?);
            state.push(self.system.terms.equal(int, value));
        }
        let refuted = self.with_solver(stop, |solver| enabledness.refute(solver, &state));
        self.set_deadlock_check(enabledness);
        refuted
    }

    /// Lends the terms to a solver over one well-formed state.
    fn with_solver<T: Send>(&mut self, stop: Stop, job: impl FnOnce(&mut Solver) -> T + Send) -> T {
        let (kind, system) = (self.solver, &mut self.system);
        kind.run(stop, || {
            let mut solver = Solver::new(kind, Workload::ManyEasy, std::mem::take(&mut system.terms), stop);
            solver.assert(system.well_formed);
            let result = job(&mut solver);
            system.terms = std::mem::take(&mut solver.terms);
            result
        })
    }
}

/// What the first action of Init writes. As the default, it makes a slot constant when all actions agree on it.
fn first_writes(terms: &mut Terms, init: &Relation, state: &Slots) -> Slots {
    let mut slots = Slots {
        bits: vec![Bit::FALSE; state.bits.len()],
        ints: state.ints.iter().map(|_| terms.constant(0)).collect(),
    };
    if let Some(action) = init.actions.first() {
        action.writes.iter().for_each(|&(slot, bit)| slots.bits[slot as usize] = bit);
        action.int_writes.iter().for_each(|&(slot, int)| slots.ints[slot as usize] = int);
    }
    slots
}

pub fn small(value: &BigInt) -> Result<i64, Halt> {
    let fitting = value.to_i64().filter(|value| value.unsigned_abs() < 1 << 62);
    fitting.ok_or_else(|| Halt::Failed("the search reached an integer of more than 62 bits".into()))
}
