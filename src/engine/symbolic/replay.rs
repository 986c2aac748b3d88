//! From a solver's witness to an answer. The machine says which states are meant; only the evaluator says what is true
//! of them.

use super::machine::{Concern, Machine, Slots, Timing, Values};
use super::questions::Questions;
use super::unrolling::Inputs;
use crate::encode::{Action, Declined, Leaf, Valuation};
use crate::engine::Control;
use crate::eval::{Choices, EvalError, EvalResult, Evaluator};
use crate::outcome::{Answer, Question, Trace, Undecided};
use crate::problem::{Behavior, Formula, Problem};
use crate::value::{State, Value};
use std::ops::ControlFlow;

/// States that lead to a failed check.
pub struct Path {
    pub concern: Concern,
    pub states: Vec<State>,
    /// What the inputs chose on the way to each state, and then on the way out of the last.
    pub choices: Vec<Vec<Value>>,
    /// The last state that fits the layout.
    pub last: Values,
}

impl Machine {
    pub fn evaluate(&self, state: &Values, inputs: &Inputs) -> Valuation {
        self.terms().evaluate(
            |leaf| match leaf {
                Leaf::Current(slot) => state.bits.get(slot as usize) == Some(&true),
                _ => inputs.set.contains(&leaf),
            },
            |leaf| match leaf {
                Leaf::Current(slot) => state.ints.get(slot as usize).cloned().unwrap_or_default(),
                _ => inputs.ints.get(&leaf).cloned().unwrap_or_default(),
            },
        )
    }

    /// Runs the machine on `witness`, up to the first check that fails.
    pub fn follow(&self, witness: &[Inputs]) -> Option<Path> {
        let mut path =
            Path { concern: Concern::Overflow, states: Vec::new(), choices: Vec::new(), last: Values::default() };
        for (index, inputs) in witness.iter().enumerate() {
            let values = self.evaluate(&path.last, inputs);
            let failed = |timings: &[Timing]| {
                let mut checks = self.checks.iter().filter(|check| timings.contains(&check.timing));
                checks.find(|check| values.bit(check.bad)).map(|check| check.concern)
            };
            let (step, actions, failure) = match index {
                0 => {
                    (&self.init, &self.system.init.actions, failed(&[Timing::Init]).filter(|&c| c != Concern::Overflow))
                }
                1 => (&self.next, &self.system.next.actions, failed(&[Timing::State, Timing::First])),
                _ => (&self.next, &self.system.next.actions, failed(&[Timing::State])),
            };
            if let Some(concern) = failure {
                path.choices.push(actions.iter().flat_map(|action| action.witnesses(&values)).collect());
                return Some(Path { concern, ..path });
            }
            let action: &Action = &actions[step.selectors.iter().position(|&selector| values.bit(selector))?];
            path.states.push(action.successor(&values));
            path.choices.push(action.witnesses(&values));
            if let Some(concern) = failed(&[if index == 0 { Timing::Init } else { Timing::Step }]) {
                path.choices.push(Vec::new());
                return Some(Path { concern, ..path });
            }
            path.last = step.result.values(&values);
        }
        None
    }
}

impl Slots {
    pub fn values(&self, values: &Valuation) -> Values {
        Values {
            bits: self.bits.iter().map(|&bit| values.bit(bit)).collect(),
            ints: self.ints.iter().map(|&int| values.int(int).clone()).collect(),
        }
    }
}

pub fn our_bug(what: &str) -> Undecided {
    Undecided { reason: crate::outcome::our_bug(what), ..Undecided::default() }
}

fn undecided(error: &EvalError) -> Undecided {
    Undecided { reason: error.message.clone(), span: error.span, clean_depth: None }
}

pub struct Referee<'p> {
    problem: &'p Problem,
    behavior: &'p Behavior,
    evaluator: Evaluator<'p>,
}

impl<'p> Referee<'p> {
    pub fn new(problem: &'p Problem, control: &'p Control) -> Self {
        let behavior = problem.behavior.as_ref().expect("the symbolic engines need a behaviour");
        Referee { problem, behavior, evaluator: control.evaluator(&problem.program) }
    }

    /// Replays a path from an initial state, and says which open question it answers.
    pub fn replay(
        &self,
        path: Path,
        questions: &Questions,
        gaps: &[Declined],
    ) -> Result<(Question, Answer), Undecided> {
        if let Some(first) = path.states.first() {
            self.confirm(
                self.evaluator.is_initial(self.behavior.init, first, &path.choices[0]),
                "the first state of a trace",
            )?;
        }
        self.confirm_steps(&path)?;
        let trace = || Trace { states: path.states.clone(), ..Trace::default() };
        match self.failure(&path, questions, gaps, true)? {
            Ok(question) => Ok((question, Answer::Violated(trace()))),
            Err(error) => Ok((Question::Evaluation, Answer::Error(trace(), error))),
        }
    }

    /// Replays a path from any state that satisfies the invariants, and says which question it fails.
    pub fn replay_induction(
        &self,
        path: &Path,
        questions: &Questions,
        gaps: &[Declined],
    ) -> Result<Question, Undecided> {
        for invariant in &self.problem.invariants {
            match self.evaluator.holds(invariant.expr, &path.states[0], &[]) {
                Ok(false) if path.concern == Concern::Question(Question::Evaluation) => return Err(gap(gaps)),
                Ok(false) => return Err(our_bug("the evaluator rejects the first state of a step")),
                Ok(true) => {}
                Err(_) => break,
            }
        }
        self.confirm_steps(path)?;
        Ok(self.failure(path, questions, gaps, false)?.unwrap_or(Question::Evaluation))
    }

    fn confirm(&self, answer: EvalResult<bool>, what: &str) -> Result<(), Undecided> {
        match answer {
            Ok(true) => Ok(()),
            Err(error) if error.is_undecided() => Err(undecided(&error)),
            Err(error) => Err(our_bug(&format!("the evaluator fails on {what}: {}", error.message))),
            Ok(false) => Err(our_bug(&format!("the evaluator rejects {what}"))),
        }
    }

    fn confirm_steps(&self, path: &Path) -> Result<(), Undecided> {
        for index in 1..path.states.len() {
            let (from, to) = (&path.states[index - 1], &path.states[index]);
            self.evaluator.set_level(index);
            self.confirm(self.is_expanded(&path.states[..index]), "the constraints of a trace")?;
            self.confirm(
                self.evaluator.is_successor(self.behavior.next, from, to, &path.choices[index]),
                "a step of a trace",
            )?;
        }
        self.evaluator.set_level(path.states.len());
        Ok(())
    }

    fn all_hold(&self, formulas: &[Formula], current: &[Value], next: &[Value]) -> EvalResult<bool> {
        formulas.iter().try_fold(true, |all, formula| Ok(all && self.evaluator.holds(formula.expr, current, next)?))
    }

    /// Whether the constraints let the search go on from the last of `states`.
    fn is_expanded(&self, states: &[State]) -> EvalResult<bool> {
        let passes = match states {
            [.., from, to] => self.all_hold(&self.problem.action_constraints, from, to)?,
            _ => true,
        };
        Ok(self.all_hold(&self.problem.constraints, &states[states.len() - 1], &[])? && passes)
    }

    /// The failure at the end of the path that wins the tie: a violation, or an error.
    fn failure(
        &self,
        path: &Path,
        questions: &Questions,
        gaps: &[Declined],
        from_init: bool,
    ) -> Result<EvalResult<Question>, Undecided> {
        let mut error = None;
        for &question in questions.open() {
            match self.violates(path, question, from_init) {
                Ok(true) if question < Question::Evaluation || error.is_none() => return Ok(Ok(question)),
                Ok(_) => {}
                Err(found) => error = error.or(Some(found)),
            }
        }
        match error {
            Some(error) if error.is_undecided() => Err(undecided(&error)),
            Some(error) => Ok(Err(error)),
            None if path.concern == Concern::Question(Question::Evaluation) => Err(gap(gaps)),
            None => Err(our_bug("the evaluator finds nothing wrong with a counterexample")),
        }
    }

    fn violates(&self, path: &Path, question: Question, from_init: bool) -> EvalResult<bool> {
        let problem = self.problem;
        let fails = |formula: &Formula, current, next| Ok(!self.evaluator.holds(formula.expr, current, next)?);
        let choices = Choices::Witnesses(&path.choices[path.states.len()]);
        match (question, path.states.as_slice()) {
            (Question::Invariant(index), [.., last]) => fails(&problem.invariants[index], last, &[]),
            (Question::InitialProperty(index), [only]) if from_init => {
                fails(&problem.initial_properties[index], only, &[])
            }
            (Question::ActionProperty(index), [.., from, to]) => fails(&problem.action_properties[index], from, to),
            (Question::Evaluation, []) => self
                .evaluator
                .initial_states(self.behavior.init, choices, &mut |_| ControlFlow::Continue(()))
                .map(|()| false),
            (Question::Evaluation, [.., last]) if self.is_expanded(&path.states)? => self
                .evaluator
                .successors(self.behavior.next, last, choices, &mut |_| ControlFlow::Continue(()))
                .map(|()| false),
            // Only the solver knows that no value of an unlistable choice helps.
            (Question::Deadlock, [.., last]) if path.concern == Concern::Question(question) => {
                let mut stuck = self.is_expanded(&path.states)?;
                self.evaluator.successors(self.behavior.next, last, choices, &mut |_| {
                    stuck = false;
                    ControlFlow::Break(())
                })?;
                Ok(stuck)
            }
            _ => Ok(false),
        }
    }
}

/// Why the encoding saw trouble where the evaluator sees none.
pub fn gap(gaps: &[Declined]) -> Undecided {
    match gaps.first() {
        Some(gap) => Undecided { reason: gap.reason.clone(), span: gap.span, clean_depth: None },
        None => Undecided {
            reason: "an expression may have no value, and the solver cannot tell whether it is evaluated".into(),
            ..Undecided::default()
        },
    }
}
