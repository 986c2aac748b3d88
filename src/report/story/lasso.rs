//! Why an infinite behaviour violates a temporal property, and why the fairness conditions allow it.

use super::{Block, Narrator};
use crate::diagnostic::Diagnostic;
use crate::model::{Expr, ExprId, Level};
use crate::outcome::{Ending, Trace};
use crate::problem::{Fairness, Liveness, Temporal};
use crate::report::words::{self, for_whom, line, quote, shorten};
use crate::source::Span;
use crate::value::State;
use itertools::Itertools;
use std::ops::Range;

const MAX_LABELS: usize = 6;

/// A behaviour that repeats `states[start..]` for ever.
struct Lasso<'a> {
    narrator: &'a Narrator<'a>,
    states: &'a [State],
    start: usize,
    after_last: State,
}

/// When a subformula has the value that is being explained.
#[derive(Clone, Copy)]
enum When {
    At(usize),
    /// In this state of the loop, and so again and again.
    Recurring(usize),
    From(usize),
}

impl Narrator<'_> {
    pub(super) fn lasso(&self, property: &Liveness, trace: &Trace) -> Vec<Block> {
        let states = &trace.states[..];
        let Some(after_last) = self.after_last(trace) else { return Vec::new() };
        let last = states.len() - 1;
        let start = if let Ending::Loop(start) = trace.ending { start } else { last };
        let lasso = Lasso { narrator: self, states, start, after_last };
        let mut error =
            Diagnostic::new(format!("{} fails{}", words::name(&property.name), for_whom(&property.origin.bindings)));
        lasso.explain(&property.formula, When::At(0), false, &mut error.labels);
        error.labels = error.labels.into_iter().unique_by(|(span, _)| *span).take(MAX_LABELS).collect();
        if error.labels.is_empty() {
            error = error.label(property.origin.span, "FALSE in this behaviour");
        }
        let fairness = self.problem.behavior.iter().flat_map(|behavior| &behavior.fairness);
        let excuses: Vec<_> = fairness.map(|condition| lasso.excuse(condition)).collect();
        let heading = if start == last { "The behaviour stays in" } else { "The loop starts in" };
        let running = self.positions(&states[start], &states[0]).into_iter().filter(|role| role.span.is_some());
        let running = words::list(running.map(|role| role.lane), MAX_LABELS);
        // PlusCal's own property has no text to point at.
        let failure = match property.name == "Termination" && !running.is_empty() {
            true => Block::sentence(format!("Termination fails: {running} will never finish.")),
            false => Block::Snippet("Error", error),
        };
        let mut blocks = vec![Block::State(format!("{heading} state {}:", start + 1), start), failure];
        if excuses.is_empty() && start < last {
            blocks.push(Block::sentence("The specification has no fairness condition that could end the loop."));
        } else if !excuses.is_empty() {
            blocks.push(Block::List("The fairness conditions allow this:".into(), excuses));
        }
        if start == last {
            blocks.extend(self.stuttering(&states[last], &states[0]));
        }
        blocks
    }

    fn stuttering(&self, state: &State, first: &State) -> Option<Block> {
        let Some(steps) = self.possible_steps(state, first) else {
            let blocked = self.blocked(self.problem.behavior.as_ref()?.next, state, first);
            let end = if blocked.is_empty() { "." } else { ":" };
            return Some(Block::List(
                format!("No step can change this state, so more fairness would not help{end}"),
                blocked,
            ));
        };
        let remedy = match &self.problem.algorithm {
            Some(algorithm) if algorithm.processes.is_empty() => "write `--fair algorithm`".into(),
            Some(_) => "declare the process `fair`".into(),
            None => {
                let name = self.action_name(self.problem.behavior.as_ref()?.next);
                format!("add `WF_vars({name})` to the specification, or the same for that action alone")
            }
        };
        Some(Block::sentence(format!("A step is still possible: {steps}. No fairness condition demands it; {remedy}.")))
    }

    /// The action of a fairness condition, with the values of its arguments.
    fn action_name(&self, mut id: ExprId) -> String {
        let (program, mut bindings) = (&self.problem.program, Vec::new());
        loop {
            id = match &program[id].expr {
                Expr::Let { local, value, body } => {
                    if let Expr::Local(used) = program[*body].expr
                        && used == *local
                    {
                        return self.action_name(*value);
                    }
                    bindings.extend(self.evaluator.value(*value, &[], &[], &[]).ok().map(|value| (*local, value)));
                    *body
                }
                Expr::MustChange { action, .. } => *action,
                Expr::Call(def, arguments) if arguments.is_empty() => return program[*def].name.text.clone(),
                Expr::Call(def, arguments) => {
                    let shown = |&argument: &ExprId| {
                        let node = &program[argument];
                        let known = node.level == Level::Constant
                            && node.free.iter().all(|local| bindings.iter().any(|(bound, _)| bound == local));
                        let value = known.then(|| self.evaluator.value(argument, &bindings, &[], &[]).ok()).flatten();
                        value.map_or_else(
                            || quote(&self.problem.sources, node.span),
                            |value| shorten(&value.to_string()),
                        )
                    };
                    return format!("{}({})", program[*def].name.text, arguments.iter().map(shown).join(", "));
                }
                // PlusCal leaves the `:-` labels out of a process's fairness with a conjunct before the action.
                Expr::And(parts)
                    if self.problem.algorithm.is_some()
                        && let [_, action] = parts[..] =>
                {
                    action
                }
                _ => return quote(&self.problem.sources, program[id].span),
            }
        }
    }
}

impl Lasso<'_> {
    fn after(&self, index: usize) -> usize {
        if index + 1 < self.states.len() { index + 1 } else { self.start }
    }

    /// The positions that come at or after `index`.
    fn future(&self, index: usize) -> Range<usize> {
        index.min(self.start)..self.states.len()
    }

    fn repeating(&self) -> Range<usize> {
        self.future(self.start)
    }

    fn holds(&self, predicate: ExprId, index: usize) -> bool {
        let (state, next) = (&self.states[index], self.states.get(index + 1).unwrap_or(&self.after_last));
        self.narrator.evaluator.holds(predicate, state, next).unwrap_or(false)
    }

    /// The truth of a formula at each position.
    fn truth(&self, formula: &Temporal) -> Vec<bool> {
        let each = |at: &dyn Fn(usize) -> bool| (0..self.states.len()).map(at).collect();
        let of_all = |parts: &[Temporal]| parts.iter().map(|part| self.truth(part)).collect_vec();
        match formula {
            Temporal::State(predicate) | Temporal::Action(predicate) => each(&|index| self.holds(*predicate, index)),
            Temporal::Not(inner) => self.truth(inner).into_iter().map(|truth| !truth).collect(),
            Temporal::And(parts) | Temporal::Or(parts) => {
                let (parts, decisive) = (of_all(parts), matches!(formula, Temporal::Or(_)));
                each(&|index| parts.iter().any(|part| part[index] == decisive) == decisive)
            }
            Temporal::Always(inner) | Temporal::Eventually(inner) => {
                let (inner, decisive) = (self.truth(inner), matches!(formula, Temporal::Eventually(_)));
                let last = inner.iter().rposition(|truth| *truth == decisive);
                each(&|index| last.is_some_and(|last| self.future(index).contains(&last)) == decisive)
            }
            Temporal::Fair(Fairness { strong, step, enabled, .. }) => {
                let disabled = self.repeating().filter(|&index| !self.holds(*enabled, index)).count();
                let excused = if *strong { disabled == self.repeating().len() } else { disabled > 0 };
                vec![excused || self.repeating().any(|index| self.holds(*step, index)); self.states.len()]
            }
        }
    }

    /// Labels the predicates that make `formula` have `value`.
    fn explain(&self, formula: &Temporal, when: When, value: bool, labels: &mut Vec<(Span, String)>) {
        let (When::At(index) | When::Recurring(index) | When::From(index)) = when;
        match formula {
            Temporal::State(predicate) | Temporal::Action(predicate) => {
                let truth = if value { "TRUE" } else { "FALSE" };
                let time = self.describe(when, matches!(formula, Temporal::Action(_)));
                labels.push((self.narrator.problem.program[*predicate].span, format!("{truth} {time}")));
            }
            Temporal::Not(inner) => self.explain(inner, when, !value, labels),
            Temporal::And(parts) | Temporal::Or(parts) if value != matches!(formula, Temporal::Or(_)) => {
                parts.iter().for_each(|part| self.explain(part, when, value, labels));
            }
            Temporal::And(parts) | Temporal::Or(parts) => {
                // One part is enough, though not always the same one.
                let when = if let When::From(_) = when { When::Recurring(self.start) } else { when };
                let (When::At(index) | When::Recurring(index) | When::From(index)) = when;
                let culprit = parts.iter().find(|part| self.truth(part)[index] == value);
                culprit.into_iter().for_each(|part| self.explain(part, when, value, labels));
            }
            Temporal::Always(inner) | Temporal::Eventually(inner)
                if value == matches!(formula, Temporal::Always(_)) =>
            {
                self.explain(inner, When::From(index), value, labels);
            }
            Temporal::Always(inner) | Temporal::Eventually(inner) => {
                let truth = self.truth(inner);
                let witness = |among: Range<usize>| among.into_iter().find(|&at| truth[at] == value);
                let witness = match when {
                    When::At(_) => {
                        witness(index..self.states.len()).or_else(|| witness(self.repeating())).map(When::At)
                    }
                    _ => witness(self.repeating()).map(When::Recurring),
                };
                witness.into_iter().for_each(|when| self.explain(inner, when, value, labels));
            }
            Temporal::Fair(condition) if value => labels.push((condition.origin.span, self.excuse(condition))),
            Temporal::Fair(condition) => {
                let enabled = self.repeating().find(|&at| self.holds(condition.enabled, at)).unwrap_or(self.start);
                let time = self
                    .describe(if condition.strong { When::Recurring(enabled) } else { When::From(self.start) }, false);
                let name = self.narrator.action_name(condition.step);
                labels.push((condition.origin.span, format!("{name} is enabled {time}, but never takes a step")));
            }
        }
    }

    fn describe(&self, when: When, of_step: bool) -> String {
        let place = if of_step { "on the step from state" } else { "in state" };
        match when {
            When::At(index) => format!("{place} {}", index + 1),
            When::Recurring(index) if self.repeating().len() > 1 => {
                format!("{place} {}, each time round the loop", index + 1)
            }
            When::From(0) => if of_step { "on every step" } else { "in every state" }.into(),
            When::From(index) | When::Recurring(index) => format!("from state {} on, for ever", index + 1),
        }
    }

    /// Why the behaviour satisfies a fairness condition.
    fn excuse(&self, condition: &Fairness) -> String {
        let narrator = self.narrator;
        let (form, kind) = if condition.strong { ("SF", "strong") } else { ("WF", "weak") };
        let name = format!("{form}({})", narrator.action_name(condition.step));
        if let Some(index) = self.repeating().find(|&index| self.holds(condition.step, index)) {
            return format!(
                "{name} is met: it takes the step from state {} to state {}",
                index + 1,
                self.after(index) + 1
            );
        }
        let disabled: Vec<_> = self.repeating().filter(|&index| !self.holds(condition.enabled, index)).collect();
        let Some(&index) = disabled.first() else {
            return format!("{name}, at {}, is not met", line(&narrator.problem.sources, condition.origin.span));
        };
        let at_times = disabled.len() < self.repeating().len();
        let time = if at_times || disabled.len() == 1 {
            format!("in state {}", index + 1)
        } else {
            "throughout the loop".into()
        };
        let mut lines = vec![format!("{name} is disabled {time}, so {kind} fairness does not apply")];
        // For a behaviour that stops, the guards are listed further on.
        let blocked = narrator.explainer.blocked(condition.step, &self.states[index]);
        if self.repeating().len() > 1 || blocked.iter().any(|(_, reason)| narrator.is_subscript(reason.span)) {
            lines.extend(narrator.blocked(condition.step, &self.states[index], &self.states[0]).into_iter().take(3));
        }
        lines.extend(
            at_times.then(|| "It is enabled in other states of the loop, so strong fairness would apply.".into()),
        );
        lines.iter().flat_map(|item| item.lines()).join("\n  ")
    }
}
