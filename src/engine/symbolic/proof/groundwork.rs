//! What the mined lemmas establish on their own. It is what the user gets if the proof is never finished.

use super::super::cube::Cube;
use super::super::machine::{Concern, Machine, Values};
use super::super::questions::Conjunct;
use super::induction::Hypothesis;
use crate::encode::Bit;
use crate::outcome::{InductionFailure, Question};
use crate::problem::Problem;
use crate::solver::{Halt, Stop};
use itertools::Itertools;

const EFFORT: u32 = 2_000;
/// Queries spent on making the counterexample small.
const SHRINK_ROUNDS: usize = 40;

#[derive(Default)]
pub struct Groundwork {
    pub proved: Vec<Question>,
    /// Each conjunct of the invariants, and whether it is proved. Empty while an overflow or an error is possible.
    conjuncts: Vec<(Conjunct, bool)>,
    pub obstacle: Option<(Question, InductionFailure)>,
}

impl Groundwork {
    /// `lemmas` must be inductive, and level 0 clean.
    pub fn new(machine: &Machine, lemmas: &[Cube], typical: Option<&Values>, stop: Stop) -> Self {
        let mut hypothesis = Hypothesis::new(machine, lemmas, stop);
        hypothesis.unrolling.solver.effort = Some(EFFORT);
        let mut is_ruled_out = |concern| {
            hypothesis.rules_out(machine.recurring_checks().filter(|check| check.concern == concern)) == Ok(true)
        };
        let mut groundwork = Groundwork::default();
        // Until these two are ruled out, a lemma may hold only because the machine leaves out some steps.
        if is_ruled_out(Concern::Overflow) && is_ruled_out(Concern::Question(Question::Evaluation)) {
            groundwork.proved =
                machine.questions.iter().copied().filter(|&open| is_ruled_out(Concern::Question(open))).collect();
            let conjuncts = machine.conjuncts.iter().zip(machine.violations());
            groundwork.conjuncts =
                conjuncts.map(|(conjunct, cube)| (conjunct.0.clone(), lemmas.contains(&cube))).collect();
        }
        groundwork.obstacle = obstacle(hypothesis, typical).ok().flatten();
        groundwork
    }

    /// Takes in what a later round established.
    pub fn absorb(&mut self, later: Groundwork) {
        self.proved.extend(later.proved);
        self.obstacle = later.obstacle.or(self.obstacle.take());
        if !later.conjuncts.is_empty() {
            self.conjuncts = later.conjuncts;
        }
    }

    /// A line for each invariant that is proved in part.
    pub fn describe_conjuncts(&self, problem: &Problem) -> Vec<String> {
        let describe = |invariant: &[(Conjunct, bool)]| {
            let Question::Invariant(index) = invariant[0].0.question else { return None };
            let list = |proved: bool| {
                let name = |conjunct: &Conjunct| {
                    conjunct.name.clone().unwrap_or_else(|| problem.sources.locate(problem.program[conjunct.expr].span))
                };
                Some(invariant.iter().filter(|part| part.1 == proved).map(|part| name(&part.0)).join(", "))
                    .filter(|list| !list.is_empty())
            };
            Some(format!(
                "conjuncts of {} that are proved: {}; not proved: {}",
                problem.invariants[index].name,
                list(true)?,
                list(false)?
            ))
        };
        self.conjuncts.chunk_by(|a, b| a.0.question == b.0.question).filter_map(describe).collect()
    }
}

/// A step that breaks an invariant although all lemmas and invariants hold before it, from a state close to `typical`.
fn obstacle(hypothesis: Hypothesis, typical: Option<&Values>) -> Result<Option<(Question, InductionFailure)>, Halt> {
    let mut unrolling = hypothesis.unrolling;
    let machine = unrolling.machine;
    unrolling.assert_step(0);
    machine.conjuncts.iter().for_each(|conjunct| unrolling.assert_at(0, !conjunct.1));
    machine.recurring_checks().for_each(|check| unrolling.assert_at(0, !check.bad));
    let broken: Vec<Bit> = machine.conjuncts.iter().map(|conjunct| unrolling.at(1, conjunct.1)).collect();
    unrolling.solver.add_clause(&broken);
    let wishes = typical.into_iter().flat_map(|typical| machine.state.bits.iter().zip(&typical.bits));
    let mut wishes: Vec<Bit> = wishes.map(|(&bit, value)| unrolling.at(0, bit).negated_if(!value)).collect();
    for round in 0.. {
        if unrolling.solver.solve(&wishes)? {
            break;
        }
        let before = wishes.len();
        wishes.retain(|&wish| round < SHRINK_ROUNDS && !unrolling.solver.in_core(wish));
        if wishes.len() == before {
            return Ok(None);
        }
    }
    let first = unrolling.free_state();
    let second = machine.next.result.values(&machine.evaluate(&first, &unrolling.inputs(0)));
    let values = machine.evaluate(&second, &Default::default());
    let states = [first, second].iter().map(|state| machine.system.layout.unpack(&state.packed())).collect();
    let broken = machine.conjuncts.iter().find(|conjunct| values.bit(conjunct.1));
    Ok(broken.map(|conjunct| (conjunct.0.question, InductionFailure { states })))
}
