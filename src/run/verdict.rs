//! From the findings of a run to its one verdict.

use super::Run;
use crate::eval::ErrorKind;
use crate::model::Fault;
use crate::outcome::{Answer, Engine, Extent, Finding, Outcome, Question, Trace, Undecided};
use crate::problem::Problem;

/// What a run comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Everything asked holds in every reachable state: searched in full, or proved.
    Ok,
    /// No violation within the depth, or in the sampled behaviours.
    Bounded,
    Unknown,
    NotInductive,
    Assumption,
    Deadlock,
    Invariant,
    Property,
    Assertion,
    EvalError,
    SpecError,
    ConfigError,
}

impl Verdict {
    /// TLC's, where it has one.
    pub fn exit_code(self) -> u8 {
        match self {
            Verdict::Ok | Verdict::Bounded => 0,
            Verdict::Unknown => 3,
            Verdict::NotInductive => 4,
            Verdict::Assumption => 10,
            Verdict::Deadlock => 11,
            Verdict::Invariant => 12,
            Verdict::Property => 13,
            Verdict::Assertion => 14,
            Verdict::EvalError => 75,
            Verdict::SpecError => 150,
            Verdict::ConfigError => 151,
        }
    }
}

impl From<Fault> for Verdict {
    fn from(fault: Fault) -> Verdict {
        match fault {
            Fault::Spec => Verdict::SpecError,
            Fault::Config => Verdict::ConfigError,
            Fault::Evaluation => Verdict::EvalError,
            Fault::Unsupported => Verdict::Unknown,
        }
    }
}

impl Run {
    pub fn verdict(&self) -> Verdict {
        self.decisive().map_or(Verdict::Ok, Finding::verdict)
    }

    /// The finding that gives the verdict: the failure with the shortest trace, or else the weakest answer.
    pub fn decisive(&self) -> Option<&Finding> {
        self.outcome.findings.iter().min_by_key(|finding| finding.rank())
    }

    /// The behaviour that leads to the decisive failure.
    pub fn trace(&self) -> Option<&Trace> {
        self.decisive()?.trace().filter(|trace| !trace.states.is_empty())
    }

    /// The name of the property that fails.
    pub fn violated(&self) -> Option<&str> {
        let failed =
            self.decisive().filter(|found| matches!(found.answer, Answer::Violated(_) | Answer::NotInductive(_)));
        self.problem.name_of(failed?.question)
    }
}

impl Finding {
    pub fn verdict(&self) -> Verdict {
        match (&self.answer, self.question) {
            (Answer::Holds(Extent::Exhaustive | Extent::Proved), _) => Verdict::Ok,
            (Answer::Holds(_), _) => Verdict::Bounded,
            (Answer::Unknown(_), _) => Verdict::Unknown,
            (Answer::NotInductive(_), _) => Verdict::NotInductive,
            (Answer::Error(_, error), _) if error.is_undecided() => Verdict::Unknown,
            // As in TLC, an assumption without a value counts as a false one.
            (_, Question::Assumption(_)) => Verdict::Assumption,
            (Answer::Error(_, error), _) if error.kind == ErrorKind::Assertion => Verdict::Assertion,
            (Answer::Error(..), _) | (_, Question::Evaluation) => Verdict::EvalError,
            (_, Question::Postcondition(_)) => Verdict::Assumption,
            (_, Question::Invariant(_)) => Verdict::Invariant,
            (_, Question::Deadlock) => Verdict::Deadlock,
            (_, Question::InitialProperty(_) | Question::ActionProperty(_) | Question::Liveness(_)) => {
                Verdict::Property
            }
        }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self.verdict(), Verdict::Ok | Verdict::Bounded | Verdict::Unknown)
    }

    pub fn trace(&self) -> Option<&Trace> {
        if let Answer::Violated(trace) | Answer::Error(trace, _) = &self.answer { Some(trace) } else { None }
    }

    /// The least is reported first.
    pub fn rank(&self) -> impl Ord + use<> {
        let class = match (self.verdict(), self.question) {
            (Verdict::Ok, _) => 5,
            (Verdict::Bounded, _) => 4,
            (Verdict::Unknown, _) => 3,
            (Verdict::NotInductive, _) => 2,
            (_, Question::Liveness(_) | Question::Postcondition(_)) => 1,
            _ => 0,
        };
        let tie = if matches!(self.answer, Answer::Error(..)) { Question::Evaluation } else { self.question };
        (class, self.trace().filter(|_| class == 0).map(|trace| trace.states.len()), tie)
    }
}

impl Outcome {
    pub fn answer(&self, question: Question) -> Option<&Answer> {
        self.findings.iter().find(|finding| finding.question == question).map(|finding| &finding.answer)
    }

    /// Makes sure that none of `questions` passes for want of an answer.
    pub(super) fn leave_undecided(&mut self, questions: impl Iterator<Item = Question>, engine: Engine, reason: &str) {
        let answered: rustc_hash::FxHashSet<_> = self.findings.iter().map(|finding| finding.question).collect();
        let answer = Answer::Unknown(Undecided { reason: reason.into(), ..Undecided::default() });
        let open = questions.filter(|question| !answered.contains(question));
        self.findings.extend(open.map(|question| Finding { question, engine, answer: answer.clone() }));
    }
}

impl Problem {
    /// Everything that is asked, in order.
    pub fn questions(&self) -> impl Iterator<Item = Question> + use<> {
        let steps = usize::from(self.behavior.is_some());
        type Numbered = fn(usize) -> Question;
        let kinds: [(usize, Numbered); 8] = [
            (self.assumptions.len(), Question::Assumption),
            (self.invariants.len(), Question::Invariant),
            (self.initial_properties.len(), Question::InitialProperty),
            (self.action_properties.len(), Question::ActionProperty),
            (steps, |_| Question::Evaluation),
            (steps * usize::from(self.check_deadlock), |_| Question::Deadlock),
            (self.liveness.len(), Question::Liveness),
            (self.postconditions.len(), Question::Postcondition),
        ];
        kinds.into_iter().flat_map(|(count, question)| (0..count).map(question))
    }

    /// The name of the formula that a question is about.
    pub fn name_of(&self, question: Question) -> Option<&str> {
        match question {
            Question::Liveness(index) => Some(&self.liveness[index].name),
            _ => Some(&self.formula_of(question)?.name),
        }
    }

    /// The predicate that a question about safety concerns.
    pub fn formula_of(&self, question: Question) -> Option<&crate::problem::Formula> {
        match question {
            Question::Assumption(index) => self.assumptions.get(index),
            Question::Invariant(index) => self.invariants.get(index),
            Question::InitialProperty(index) => self.initial_properties.get(index),
            Question::ActionProperty(index) => self.action_properties.get(index),
            Question::Postcondition(index) => self.postconditions.get(index),
            Question::Evaluation | Question::Deadlock | Question::Liveness(_) => None,
        }
    }
}
