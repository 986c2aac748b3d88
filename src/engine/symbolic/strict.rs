//! The textbook check: Init implies the invariants, and every step from a state that satisfies them keeps them.
//!
//! It uses no guessed shapes: the first state ranges over all that the invariants allow.

use super::enabledness::Enabledness;
use super::machine::{Concern, Values};
use super::questions::Questions;
use super::replay::{Path, Referee, gap};
use super::{Options, halted};
use crate::encode::{self, Bit, Obligation, Predicate, Start, Terms, conjunction};
use crate::engine::Control;
use crate::outcome::{Answer, Engine, Extent, InductionFailure, Outcome, Question, Undecided};
use crate::problem::Problem;
use crate::solver::{Halt, Kind, Solver, Stop, Workload};

/// How often a state may look stuck, and turn out not to be, before deadlock is given up on.
const DEADLOCK_REFINEMENTS: usize = 500;

struct Failure {
    question: Question,
    bad: Bit,
    /// How many states show it.
    states: usize,
}

struct Strict<'a> {
    problem: &'a Problem,
    options: &'a Options,
    control: &'a Control,
    questions: Questions,
}

pub fn run(problem: &Problem, options: &Options, control: &Control) -> Outcome {
    let mut strict = Strict { problem, options, control, questions: Questions::new(problem, Engine::Induction) };
    let stop = || control.is_stopped();
    let result =
        strict.discharge(Start::Init, &stop).and_then(|clean| Ok(clean && strict.discharge(Start::Invariants, &stop)?));
    match result {
        Ok(true) => strict.questions.answer_the_rest(|_| Answer::Holds(Extent::Proved)),
        Ok(false) if !options.keep_going => {}
        Ok(false) => {
            let reason = "its proof would assume invariants that are not inductive".to_string();
            strict
                .questions
                .answer_the_rest(|_| Answer::Unknown(Undecided { reason: reason.clone(), ..Undecided::default() }));
        }
        Err(undecided) => strict.questions.answer_the_rest(|_| Answer::Unknown(undecided.clone())),
    }
    Outcome { findings: strict.questions.into_findings(), ..Outcome::default() }
}

impl Strict<'_> {
    /// Answers the questions that fail, and says whether the proof of the others can go on.
    fn discharge(&mut self, start: Start, stop: Stop) -> Result<bool, Undecided> {
        let mut obligation = encode::obligation(self.problem, start, stop)
            .map_err(|declined| if stop() { halted(Halt::Stopped, self.control) } else { gap(&[declined]) })?;
        let mut terms = std::mem::take(&mut obligation.terms);
        let mut failures = match start {
            Start::Init => initial_failures(&mut terms, &obligation),
            Start::Invariants => step_failures(&mut terms, &obligation),
        };
        failures.sort_by_key(|failure| failure.question);
        let kind = Kind::for_terms(self.options.solver, &terms);
        kind.run(stop, || {
            let mut solver = Solver::new(kind, Workload::FewHard, terms, stop);
            let mut sound = true;
            for failure in failures.iter().filter(|failure| failure.bad != Bit::FALSE) {
                if self.questions.is_open(failure.question) && self.fails(&mut solver, &obligation, failure, start)? {
                    if !self.options.keep_going {
                        return Ok(false);
                    }
                    sound &= !matches!(failure.question, Question::Invariant(_) | Question::Evaluation);
                }
            }
            if matches!(start, Start::Invariants)
                && self.questions.is_open(Question::Deadlock)
                && self.may_deadlock(&mut solver, &obligation)?
            {
                sound &= self.options.keep_going;
            }
            Ok(sound)
        })
    }

    fn fails(
        &mut self,
        solver: &mut Solver,
        obligation: &Obligation,
        failure: &Failure,
        start: Start,
    ) -> Result<bool, Undecided> {
        if !solver.solve(&[failure.bad]).map_err(|halt| halted(halt, self.control))? {
            return Ok(false);
        }
        let values = solver.valuation();
        let states = (0..failure.states)
            .map(|index| if index == 0 { obligation.first(&values) } else { obligation.second(&values) });
        let path = Path {
            concern: Concern::Question(failure.question),
            states: states.collect(),
            choices: vec![obligation.witnesses(&values); failure.states + 1],
            last: Values::default(),
        };
        let referee = Referee::new(self.problem, self.control);
        let (question, answer) = match start {
            Start::Init => referee.replay(path, &self.questions, &obligation.gaps)?,
            Start::Invariants => {
                let question = referee.replay_induction(&path, &self.questions, &obligation.gaps)?;
                (question, Answer::NotInductive(InductionFailure { states: path.states }))
            }
        };
        self.questions.answer(question, answer);
        // The evaluator may have blamed another question, which leaves this one to be asked again.
        if self.options.keep_going && self.questions.is_open(failure.question) && question != Question::Evaluation {
            self.fails(solver, obligation, failure, start)?;
        }
        Ok(true)
    }

    fn may_deadlock(&mut self, solver: &mut Solver, obligation: &Obligation) -> Result<bool, Undecided> {
        let live = conjunction(&mut solver.terms, &obligation.before.constraints).holds;
        let mut enabledness =
            Enabledness::new(&mut solver.terms, &obligation.guards, |leaf| obligation.step_inputs.contains(&leaf));
        solver.assert(obligation.assumed);
        solver.assert(live);
        for _ in 0..DEADLOCK_REFINEMENTS {
            if !enabledness.refute(solver, &[!enabledness.enabled]).map_err(|halt| halted(halt, self.control))? {
                let failure = Failure { question: Question::Deadlock, bad: !enabledness.enabled, states: 1 };
                return self.fails(solver, obligation, &failure, Start::Invariants);
            }
        }
        Err(Undecided { reason: super::UNSETTLED_DEADLOCK.into(), ..Undecided::default() })
    }
}

fn predicate_failures(
    terms: &mut Terms,
    predicates: &[Predicate],
    question: fn(usize) -> Question,
    when: Bit,
    states: usize,
) -> Vec<Failure> {
    let both = |(index, predicate): (usize, &Predicate)| {
        [
            Failure { question: question(index), bad: terms.all([when, !predicate.trouble, !predicate.holds]), states },
            error(terms, when, predicate.trouble, states),
        ]
    };
    predicates.iter().enumerate().flat_map(both).collect()
}

fn error(terms: &mut Terms, when: Bit, trouble: Bit, states: usize) -> Failure {
    Failure { question: Question::Evaluation, bad: terms.and(when, trouble), states }
}

fn initial_failures(terms: &mut Terms, obligation: &Obligation) -> Vec<Failure> {
    let (initial, checks) = (terms.and(obligation.assumed, !obligation.start_trouble), &obligation.before);
    let mut failures = vec![error(terms, Bit::TRUE, obligation.start_trouble, 0)];
    failures.extend(predicate_failures(terms, &checks.invariants, Question::Invariant, initial, 1));
    failures.extend(predicate_failures(terms, &checks.initial_properties, Question::InitialProperty, initial, 1));
    failures
}

fn step_failures(terms: &mut Terms, obligation: &Obligation) -> Vec<Failure> {
    let assumed = terms.and(obligation.assumed, !obligation.start_trouble);
    let constraints = conjunction(terms, &obligation.before.constraints);
    let live = terms.all([assumed, !constraints.trouble, constraints.holds]);
    let step = terms.all([live, !obligation.step_trouble, obligation.step]);
    let action_constraints = conjunction(terms, &obligation.action_constraints);
    let mut failures = vec![
        error(terms, Bit::TRUE, obligation.start_trouble, 1),
        error(terms, assumed, constraints.trouble, 1),
        error(terms, live, obligation.step_trouble, 1),
        error(terms, step, action_constraints.trouble, 2),
    ];
    failures.extend(predicate_failures(terms, &obligation.after.invariants, Question::Invariant, step, 2));
    failures.extend(predicate_failures(terms, &obligation.action_properties, Question::ActionProperty, step, 2));
    failures
}
