//! The report for a terminal. It always has colours, which the output strips where they are not wanted.

use super::story::{self, Block, Frame, Role, Story};
use super::summary::{self, Row, Summary};
use super::values::{self, Edit};
use super::{plain, snippet, words};
use crate::diagnostic::Diagnostic;
use crate::model::{Fault, Rejection};
use crate::outcome::{Answer, Ending};
use crate::run::{Run, Verdict};
use crate::source::Sources;
use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use std::fmt::Display;

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

/// Later errors are mostly consequences of these.
const MAX_ERRORS: usize = 20;
const MAX_STATE_LINES: usize = 500;
/// A state of more lines is not shown again after the trace.
const MAX_RECAP: usize = 40;
/// A smaller chance that fingerprints collided is not worth the reader's attention.
const NOTABLE_COLLISION_PROBABILITY: f64 = 1e-9;

#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// Show every variable in every state.
    pub full_trace: bool,
    /// Tell the story of every failure, not only of the decisive one.
    pub all_failures: bool,
}

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn rejection(rejection: &Rejection) -> String {
    let heading = if rejection.fault == Fault::Unsupported { "Not decided" } else { "Error" };
    let shown =
        rejection.diagnostics.iter().take(MAX_ERRORS).map(|error| snippet::render(&rejection.sources, heading, error));
    let rest = rejection.diagnostics.len().saturating_sub(MAX_ERRORS);
    shown.chain((rest > 0).then(|| format!("... and {}.\n", words::count(rest, "more error")))).collect()
}

/// The report without its last line, which differs from run to run.
pub fn findings(run: &Run, layout: Layout) -> String {
    let summary = Summary::of(run);
    let style = match run.verdict() {
        Verdict::Invariant if run.problem.goal.is_some() => GOOD,
        Verdict::Ok | Verdict::Bounded if !summary.caveats.is_empty() => DOUBTFUL,
        verdict => style_of(Some(verdict)),
    };
    let caveats = summary.caveats.iter().map(|caveat| paint(DOUBTFUL, caveat));
    let never_fired = (!summary.never_fired.is_empty()).then(|| summary::never_fired_sentence(&summary.never_fired));
    let notices =
        summary.notices.iter().chain(&never_fired).map(|notice| format!("{} {notice}", paint(DOUBTFUL, "Note:")));
    let mut sections = vec![
        [paint(style.bold(), &summary.headline)].into_iter().chain(caveats).join("\n"),
        notices.collect_vec().join("\n"),
        table(&summary.rows),
    ];
    if let Some(Answer::Unknown(undecided)) = run.decisive().map(|finding| &finding.answer)
        && let Some(span) = undecided.span
    {
        sections.push(snippet::render(
            &run.problem.sources,
            "Not decided",
            &Diagnostic::new("because of this").label(span, "here"),
        ));
    }
    let stories = story::stories(run, layout.all_failures);
    for story in &stories {
        sections.push(trace(&run.problem.sources, story, layout, stories.len() > 1));
        let is_needed = |block: &&Block| match block {
            Block::State(_, index) => {
                *index > 0
                    && !layout.full_trace
                    && assignments(&story.frames[*index]).join("\n").lines().count() <= MAX_RECAP
            }
            _ => true,
        };
        sections
            .extend(story.explanation.iter().filter(is_needed).map(|part| block(&run.problem.sources, story, part)));
    }
    sections.extend(coverage(run));
    sections.iter().map(|section| section.trim_end()).filter(|section| !section.is_empty()).join("\n\n") + "\n"
}

pub fn run(run: &Run, layout: Layout) -> String {
    let chance = run.outcome.statistics.as_ref().map(|size| size.collision_probability);
    let chance = chance.filter(|chance| run.verdict() == Verdict::Ok && *chance >= NOTABLE_COLLISION_PROBABILITY);
    let chance = chance.map(|chance| format!("chance of a fingerprint collision {chance:.1e}"));
    let mut figures =
        summary::size(run).into_iter().chain(chance).chain([format!("{:.2} s", run.elapsed.as_secs_f64())]);
    format!("{}\n{}\n", findings(run, layout), paint(FAINT, figures.join(", ")))
}

fn style_of(verdict: Option<Verdict>) -> Style {
    match verdict {
        None => FAINT,
        Some(Verdict::Ok | Verdict::Bounded) => GOOD,
        Some(Verdict::Unknown) => DOUBTFUL,
        Some(_) => BAD,
    }
}

fn table(rows: &[Row]) -> String {
    let rows: Vec<_> = rows.iter().filter(|row| row.verdict.is_some() || row.name != summary::EVALUATION).collect();
    let status_width = rows.iter().map(|row| row.status.len()).max().unwrap_or(0);
    let name_width = rows.iter().map(|row| row.name.chars().count().min(60)).max().unwrap_or(0);
    let line = |row: &&Row| {
        let style = if row.status == "reached" { GOOD } else { style_of(row.verdict) };
        let detail = row.engine.into_iter().chain([row.extent.as_str()]).filter(|part| !part.is_empty()).join(", ");
        format!(
            "  {}  {:name_width$}  {}",
            paint(style, format!("{:status_width$}", row.status)),
            row.name,
            paint(FAINT, detail)
        )
    };
    rows.iter().map(line).join("\n")
}

fn trace(sources: &Sources, story: &Story, layout: Layout, titled: bool) -> String {
    let width = story.frames.len().to_string().len() + 1;
    let loop_start = if let Ending::Loop(start) = story.ending { start } else { usize::MAX };
    let step = |role: &Role| match role.span {
        Some(span) => format!("{}  {}", paint(BOLD, &role.title), paint(FAINT, words::line(sources, span))),
        None => paint(BOLD, &role.title),
    };
    let mut lines = Vec::from_iter(titled.then(|| paint(BAD.bold(), format!("── {} ──", story.title))));
    for (index, frame) in story.frames.iter().enumerate() {
        let start = if story.reachable { "Initial state" } else { "A state that satisfies the invariants" };
        let title = frame.role.as_ref().map_or_else(|| paint(BOLD, start), step);
        let rail = if index > loop_start { paint(DOUBTFUL, "│") } else { " ".into() };
        lines.push(format!("{rail}{:width$}  {title}", index + 1));
        let before = index.checked_sub(1).filter(|_| !layout.full_trace).map(|before| &story.frames[before]);
        let body = before.map_or_else(|| assignments(frame), |before| differences(before, frame));
        lines.extend(abridged(&body, layout).map(|line| format!("{rail}{:width$}    {line}", "")));
        if index == loop_start {
            lines.push(paint(
                DOUBTFUL,
                format!("╭{:width$}  From state {}, these steps repeat for ever:", "", index + 1),
            ));
        }
    }
    match (story.ending, &story.closing) {
        (Ending::Loop(start), Some(role)) => {
            lines.push(format!(
                "{}{:width$}  {}  {}",
                paint(DOUBTFUL, "╰"),
                "",
                step(role),
                paint(DOUBTFUL, format!("(back to state {})", start + 1))
            ));
        }
        (Ending::Stutter, _) => {
            lines.push(format!(" {:width$}  {}", "", paint(DOUBTFUL, "Nothing changes any more (stuttering)")))
        }
        _ => {}
    }
    lines.join("\n")
}

fn abridged(items: &[String], layout: Layout) -> impl Iterator<Item = String> {
    let lines = items.iter().flat_map(|item| item.lines());
    let limit = if layout.full_trace { usize::MAX } else { MAX_STATE_LINES };
    let rest = lines.clone().count().saturating_sub(limit);
    let ellipsis = format!("... and {}, which --full-trace shows", words::count(rest, "more line"));
    lines.take(limit).map(String::from).chain((rest > 0).then(|| paint(FAINT, ellipsis)))
}

/// How far the lines of a state are indented at most.
const MARGIN: usize = 8;

fn assignments(frame: &Frame) -> Vec<String> {
    frame
        .shown
        .iter()
        .map(|(name, value)| format!("{name} = {}", values::tabular(value, MARGIN + name.len() + 3)))
        .collect()
}

fn differences(before: &Frame, after: &Frame) -> Vec<String> {
    if !before.shown.iter().map(|(name, _)| name).eq(after.shown.iter().map(|(name, _)| name)) {
        return assignments(after);
    }
    let lines = before.shown.iter().zip(&after.shown).flat_map(|((name, old), (_, new))| {
        let is_overwritten = old == new && after.role.as_ref().is_some_and(|role| role.assigns.contains(name));
        let overwritten = is_overwritten.then(|| {
            format!("{name}: {} {}", words::shorten(&new.to_string()), paint(FAINT, "(assigned the value that it had)"))
        });
        overwritten.into_iter().chain(values::changes(old, new).into_iter().map(|change| {
            let place = change.place(name);
            let show = |style, value| {
                values::pretty(value, MARGIN + place.len() + 4, 0).lines().map(|line| paint(style, line)).join("\n")
            };
            match &change.edit {
                Edit::Replaced(old, new) => format!("{place}: {} -> {}", show(FAINT, old), show(GOOD, new)),
                Edit::Added(new) => format!("{place}: + {}", show(GOOD, new)),
                Edit::Removed(old) => format!("{place}: - {}", show(BAD, old)),
                Edit::Pushed(new) => format!("{place}: + {} at the front", show(GOOD, new)),
                Edit::Popped(old) => format!("{place}: - {} at the front", show(BAD, old)),
                Edit::Defined(new) => format!("{place}: (none) -> {}", show(GOOD, new)),
                Edit::Undefined(old) => format!("{place}: {} -> (none)", show(FAINT, old)),
            }
        }))
    });
    lines.pad_using(1, |_| paint(FAINT, "(no change)")).collect()
}

/// The explanation without colours, for a reader who has the states anyway.
pub(super) fn paragraphs(sources: &Sources, story: &Story) -> Vec<String> {
    let told = story.explanation.iter().filter(|part| !matches!(part, Block::State(..)));
    told.map(|part| plain(&block(sources, story, part)).trim_end().to_owned()).collect()
}

fn block(sources: &Sources, story: &Story, block: &Block) -> String {
    let listed = |sentence: &str, items: &[String]| {
        let items = items.iter().flat_map(|item| item.lines()).map(|line| format!("  {line}"));
        [sentence.to_owned()].into_iter().chain(items).join("\n")
    };
    match block {
        Block::Snippet(heading, diagnostic) => snippet::render(sources, heading, diagnostic),
        Block::List(sentence, items) => listed(sentence, items),
        Block::State(sentence, index) => listed(sentence, &assignments(&story.frames[*index])),
    }
}

fn coverage(run: &Run) -> Option<String> {
    let rows = summary::coverage(run)?;
    let width = rows.iter().map(|row| row.action.chars().count()).chain(["Action".len()]).max()?;
    let lines = rows.iter().map(|row| {
        let (steps, states) = (words::number(row.steps), words::number(row.enabled_in));
        let line = format!("  {:width$}  {steps:>13}  {states:>13}  {}", row.action, row.location);
        if row.steps == 0 { paint(DOUBTFUL, line) } else { line }
    });
    let heading = paint(BOLD, format!("  {:width$}  {:>13}  {:>13}", "Action", "Steps", "From states"));
    Some([heading].into_iter().chain(lines).join("\n"))
}
