//! A failure, told for a person: the trace with its steps named, and then why it is one.

mod cast;
mod deadlock;
mod lasso;
mod safety;

pub use cast::{Role, TERMINATING};

use super::summary;
use crate::diagnostic::Diagnostic;
use crate::eval::Evaluator;
use crate::explain::Explainer;
use crate::outcome::{Answer, Ending, Finding, InductionFailure, Question, Trace};
use crate::problem::Problem;
use crate::run::Run;
use crate::value::{State, Value};
use itertools::Itertools;

pub struct Story {
    /// The property that it is about.
    pub title: String,
    pub frames: Vec<Frame>,
    pub ending: Ending,
    /// The step from the last state back into the loop.
    pub closing: Option<Role>,
    /// Whether the first state is an initial one, and not just any state that satisfies the invariants.
    pub reachable: bool,
    pub explanation: Vec<Block>,
}

pub struct Frame {
    /// The step that led here.
    pub role: Option<Role>,
    /// The variables, or the fields of the ALIAS.
    pub shown: Vec<(String, Value)>,
    /// The step that each PlusCal process is about to take.
    pub positions: Vec<Role>,
}

pub enum Block {
    /// With the word before its message.
    Snippet(&'static str, Diagnostic),
    /// A sentence, and the items that it introduces.
    List(String, Vec<String>),
    /// A sentence, and the index of the frame to show in full.
    State(String, usize),
}

impl Block {
    fn last_state(states: &[State]) -> Option<Block> {
        Some(Block::State(format!("State {} in full:", states.len()), states.len().checked_sub(1)?))
    }

    fn sentence(text: impl Into<String>) -> Block {
        Block::List(text.into(), Vec::new())
    }
}

pub struct Narrator<'p> {
    problem: &'p Problem,
    evaluator: Evaluator<'p>,
    explainer: Explainer<'p>,
}

/// One story for each property that fails, the decisive one first.
pub fn stories(run: &Run, all: bool) -> Vec<Story> {
    let narrator = Narrator::new(&run.problem);
    let failures =
        run.outcome.findings.iter().filter(|finding| finding.is_failure()).sorted_by_key(|found| found.rank());
    let distinct = failures.unique_by(|finding| match (finding.question, &finding.answer) {
        (_, Answer::Error(_, error)) => (error.message.clone(), error.span),
        (Question::Assumption(index), _) => (run.problem.assumptions[index].name.clone(), None),
        (question, _) => (summary::title(run, question), None),
    });
    let mut stories: Vec<_> =
        distinct.take(if all { usize::MAX } else { 1 }).map(|found| narrator.tell(run, found)).collect();
    if stories.is_empty() {
        let obstacle = run.outcome.obstacle.iter();
        stories.extend(
            obstacle.map(|(question, failure)| narrator.induction(summary::title(run, *question), *question, failure)),
        );
    }
    stories
}

impl<'p> Narrator<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        Narrator { problem, evaluator: Evaluator::new(&problem.program), explainer: Explainer::new(problem) }
    }

    fn tell(&self, run: &Run, finding: &Finding) -> Story {
        let title = summary::title(run, finding.question);
        if let Answer::NotInductive(failure) = &finding.answer {
            return self.induction(title, finding.question, failure);
        }
        let trace = finding.trace().cloned().unwrap_or_default();
        let mut story = self.story(title, &trace);
        story.explanation = match (&finding.answer, finding.question) {
            (Answer::Error(_, error), _) => {
                Block::last_state(&trace.states).into_iter().chain(self.error(error)).collect()
            }
            (_, Question::Deadlock) => self.deadlock(&trace.states, &story.frames),
            (_, Question::Liveness(index)) => self.lasso(&self.problem.liveness[index], &trace),
            (_, question) => self.violation(question, &trace.states),
        };
        story
    }

    fn induction(&self, title: String, question: Question, failure: &InductionFailure) -> Story {
        let story = self.story(title, &Trace { states: failure.states.clone(), ending: Ending::Finite });
        let mut explanation = match (question, &failure.states[..]) {
            (Question::Deadlock, _) => self.deadlock(&failure.states, &story.frames),
            (Question::Evaluation, [.., last]) => {
                self.error_in(last).map(|error| self.error(&error)).unwrap_or_default()
            }
            _ => self.violation(question, &failure.states),
        };
        explanation.push(Block::sentence(
            "State 1 satisfies the invariants, but need not be reachable. If it is not, add an invariant that rules it out.",
        ));
        Story { reachable: false, explanation, ..story }
    }

    fn story(&self, title: String, trace: &Trace) -> Story {
        let states = &trace.states;
        let after_last = self.after_last(trace);
        let after_last = after_last.as_ref();
        let frames = states.iter().enumerate().map(|(index, state)| Frame {
            role: index.checked_sub(1).map(|before| self.step(&states[before], state, &states[0])),
            shown: self.shown(state, states.get(index + 1).or(after_last).unwrap_or(state), index),
            positions: self.positions(state, &states[0]),
        });
        let looping = states.last().zip(after_last).filter(|_| matches!(trace.ending, Ending::Loop(_)));
        let closing = looping.map(|(last, start)| self.step(last, start, &states[0]));
        Story {
            title,
            frames: frames.collect(),
            ending: trace.ending,
            closing,
            reachable: true,
            explanation: Vec::new(),
        }
    }

    /// The state that follows the last one. Under a VIEW it may only look like the start of the loop.
    fn after_last(&self, trace: &Trace) -> Option<State> {
        let last = trace.states.last()?;
        let Ending::Loop(start) = trace.ending else { return Some(last.clone()) };
        let start = &trace.states[start];
        let alike = self.problem.view.and_then(|view| {
            let seen = |state: &State| self.evaluator.value(view, &[], state, &[]).ok();
            self.moves(last).into_iter().filter(|next| seen(next) == seen(start)).min_by_key(|next| next != start)
        });
        Some(alike.unwrap_or_else(|| start.clone()))
    }

    /// The fields of the ALIAS, or the variables where it is absent or has no value.
    pub fn shown(&self, state: &State, next: &State, index: usize) -> Vec<(String, Value)> {
        self.evaluator.set_level(index + 1);
        let aliased = self.problem.alias.and_then(|alias| {
            let record = self.evaluator.value(alias, &[], state, next).ok()?;
            record.as_func()?.iter().map(|(key, value)| Some((key.as_str()?.to_owned(), value.clone()))).collect()
        });
        let names = self.problem.program.state_variables().iter().map(|name| name.text.clone());
        aliased.unwrap_or_else(|| names.zip(state.iter().cloned()).collect())
    }
}
