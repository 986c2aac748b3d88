//! Why a predicate is false, why a step breaks an action property, and why an expression has no value.

use super::{Block, Narrator};
use crate::diagnostic::Diagnostic;
use crate::eval::{Choices, ErrorKind, EvalError};
use crate::explain::{Action, Reason};
use crate::model::{Expr, ExprId};
use crate::outcome::Question;
use crate::report::values::{self, Edit};
use crate::report::words::{self, for_whom, line, quote, shorten};
use crate::source::Span;
use crate::value::{State, Value};
use itertools::Itertools;
use std::ops::ControlFlow;

/// The most lines in a list of actions or calls.
const MAX_ITEMS: usize = 12;
/// A longer sentence about an action is broken in two.
const MAX_LINE: usize = 80;

impl Narrator<'_> {
    pub(super) fn violation(&self, question: Question, states: &[State]) -> Vec<Block> {
        let Some(formula) = self.problem.formula_of(question) else { return Vec::new() };
        let (name, last) = (&words::name(&formula.name), states.last().map_or(&[][..], |state| state));
        let message = match (question, states) {
            (Question::Invariant(_), [_, ..]) if self.problem.goal.is_some() => {
                return vec![Block::State(format!("State {} satisfies {name}:", states.len()), states.len() - 1)];
            }
            (Question::ActionProperty(_), [.., before, after]) => {
                return self.mismatch(name, formula.expr, before, after, states.len());
            }
            (Question::Assumption(_), _) if formula.name.starts_with("ASSUME ") => "this assumption is false".into(),
            (_, []) => format!("{name} is false"),
            _ => format!("{name} is false in state {}", states.len()),
        };
        self.evaluator.set_level(states.len());
        let error = match self.explainer.why_false(formula.expr, last, &[]) {
            Some(reason) => self.blame(Diagnostic::new(message), &reason),
            None => Diagnostic::new(message).label(self.problem.program[formula.expr].span, "FALSE"),
        };
        Block::last_state(states).into_iter().chain([Block::Snippet("Error", error)]).collect()
    }

    fn blame(&self, error: Diagnostic, reason: &Reason) -> Diagnostic {
        let error =
            error.label(reason.span, format!("{} is FALSE{}", self.subject(reason.span), for_whom(&reason.witnesses)));
        Diagnostic { help: reason.misfit.clone(), ..self.with_values(error, &reason.values) }
    }

    /// What to call an expression whose operands have labels of their own.
    fn subject(&self, span: Span) -> String {
        let text = self.problem.sources.text(span);
        if text.len() <= 40 && !text.contains('\n') { format!("`{text}`") } else { "the whole".into() }
    }

    fn with_values(&self, error: Diagnostic, values: &[(Span, Value)]) -> Diagnostic {
        self.informative(values)
            .fold(error, |error, (span, text, value)| error.label(span, format!("{text} = {value}")))
    }

    /// The operands whose values differ from how they are written.
    fn informative(&self, values: &[(Span, Value)]) -> impl Iterator<Item = (Span, String, String)> {
        let shown = values
            .iter()
            .map(|(span, value)| (*span, quote(&self.problem.sources, *span), shorten(&value.to_string())));
        shown.filter(|(_, text, value)| text != value).unique_by(|(_, text, _)| text.clone())
    }

    /// As in "needs `x > 0` (Spec.tla:3), but x = 0".
    fn needs(&self, action: &Action, reason: &Reason) -> String {
        let sources = &self.problem.sources;
        if self.is_subscript(reason.span) {
            return format!("is possible, but would not change `{}`", quote(sources, reason.span));
        }
        let is_news = |witness: &&(String, Value)| {
            let mut words = sources.text(reason.span).split(|c: char| !c.is_alphanumeric() && c != '_');
            !action.arguments.contains(witness) && words.contains(witness.0.as_str())
        };
        let whom = for_whom(&reason.witnesses.iter().filter(is_news).cloned().collect_vec());
        let values = self.informative(&reason.values).map(|(_, text, value)| format!("{text} = {value}"));
        let found =
            reason.misfit.clone().or_else(|| self.difference(reason)).unwrap_or_else(|| words::list(values, MAX_ITEMS));
        let needed = format!("needs `{}`{whom} ({})", quote(sources, reason.span), line(sources, reason.span));
        match found.len() {
            0 => needed,
            length if needed.len() + length > MAX_LINE => format!("{needed},\n  but {found}"),
            _ => format!("{needed}, but {found}"),
        }
    }

    /// Whether it is the `v` of some `<<A>>_v` or fairness condition.
    pub(super) fn is_subscript(&self, span: Span) -> bool {
        let program = &self.problem.program;
        program
            .nodes
            .iter()
            .any(|node| matches!(node.expr, Expr::MustChange { subscript, .. } if program[subscript].span == span))
    }

    /// Where the two sides of a comparison first differ, if they are functions with one domain.
    fn difference(&self, reason: &Reason) -> Option<String> {
        let [(span, left @ Value::Func(a)), (_, right @ Value::Func(b))] = &reason.values[..] else { return None };
        let change = values::changes(left, right).into_iter().next().filter(|_| a.keys() == b.keys())?;
        let Edit::Replaced(found, wanted) = &change.edit else { return None };
        let place = change.place(&quote(&self.problem.sources, *span));
        Some(format!("{place} = {} where the other has {}", shorten(&found.to_string()), shorten(&wanted.to_string())))
    }

    /// A line for each action, which says what it lacks.
    pub(super) fn shortfalls(&self, actions: &[(Action, Reason)], first: &[Value]) -> Vec<String> {
        let line = |(action, reason): &(Action, Reason)| {
            format!("{} {}", self.role(action, first).title, self.needs(action, reason))
        };
        if actions.len() <= MAX_ITEMS {
            return actions.iter().map(line).unique().collect();
        }
        let alike = actions.iter().chunk_by(|(action, _)| &action.name);
        let grouped = alike.into_iter().flat_map(|(_, group)| {
            let group: Vec<_> = group.collect();
            let counts = group.iter().counts_by(|(_, reason)| reason.span);
            let shown = group.into_iter().unique_by(|(_, reason)| reason.span);
            shown.map(move |pair| match counts[&pair.1.span] - 1 {
                0 => line(pair),
                others => format!("{} (and {} more like it)", line(pair), words::number(others as u64)),
            })
        });
        grouped.collect()
    }

    fn mismatch(&self, name: &str, property: ExprId, before: &State, after: &State, length: usize) -> Vec<Block> {
        let mismatch = self.explainer.mismatch(property, before, after);
        let message = format!("{name} does not allow the step from state {} to state {length}", length - 1);
        let error = match &mismatch.actions[..] {
            [(_, only)] => self.blame(Diagnostic::new(message), only),
            _ => Diagnostic::new(message).label(self.problem.program[property].span, "no such step, and no stuttering"),
        };
        let seen = mismatch.variables.iter().map(|(name, old, new)| match old == new {
            true => format!("{name}: {old} (unchanged)"),
            false => format!("{name}: {old} -> {new}"),
        });
        let mut blocks =
            vec![Block::Snippet("Error", error), Block::List(format!("The step as {name} sees it:"), seen.collect())];
        if mismatch.actions.len() > 1 {
            blocks.push(Block::List("None of its actions fits:".into(), self.shortfalls(&mismatch.actions, &[])));
        }
        blocks
    }

    pub(super) fn error(&self, error: &EvalError) -> Vec<Block> {
        let label = |span| match error.kind {
            ErrorKind::Assertion => "this assertion fails".into(),
            _ => format!("{} fails", self.subject(span)),
        };
        let diagnostic =
            error.span.iter().fold(Diagnostic::new(&error.message), |report, &span| report.label(span, label(span)));
        let mut blocks = vec![Block::Snippet("Error", self.with_values(diagnostic, &error.operands))];
        let calls =
            error.calls.iter().map(|call| format!("{}, at {}", call.name, line(&self.problem.sources, call.span)));
        let calls = calls.dedup_with_count().map(|(n, call)| if n == 1 { call } else { format!("{call} ({n} times)") });
        let calls: Vec<_> = calls.take(MAX_ITEMS).collect();
        if !calls.is_empty() {
            blocks.push(Block::List("It was evaluated for these calls, innermost first:".into(), calls));
        }
        blocks
    }

    /// The error that checking or leaving `state` meets.
    pub(super) fn error_in(&self, state: &State) -> Option<EvalError> {
        let mut predicates = self.problem.invariants.iter().chain(&self.problem.constraints);
        predicates.find_map(|formula| self.evaluator.holds(formula.expr, state, &[]).err()).or_else(|| {
            let next = self.problem.behavior.as_ref()?.next;
            self.evaluator.successors(next, state, Choices::All, &mut |_| ControlFlow::Continue(())).err()
        })
    }
}
