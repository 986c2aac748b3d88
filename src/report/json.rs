//! The result as one JSON object.

use super::itf::ItfTrace;
use super::summary::{self, Summary};
use super::{story, text};
use crate::diagnostic::Diagnostic;
use crate::model::Rejection;
use crate::outcome::{Answer, Ending};
use crate::run::{Run, Verdict};
use crate::source::{Sources, Span};
use serde::Serialize;
use serde_json::{Value as Json, json};

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    findings: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<ItfTrace<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    induction_trace: Option<ItfTrace<'a>>,
}

impl<'a> Report<'a> {
    pub fn of(run: &'a Run) -> Self {
        Report { findings: findings(run), trace: ItfTrace::of(run), induction_trace: induction_failure(run) }
    }
}

/// The report as a tree, to look things up in.
pub fn run(run: &Run) -> Json {
    json!(Report::of(run))
}

fn findings(run: &Run) -> Json {
    let Run { problem, outcome, .. } = run;
    let statistics = outcome.statistics.as_ref();
    let (reason, span) = match run.decisive().map(|finding| &finding.answer) {
        Some(Answer::Unknown(undecided)) => (Some(&undecided.reason), undecided.span),
        Some(Answer::Error(_, error)) => (Some(&error.message), error.span),
        _ => (None, None),
    };
    let (summary, story) = (Summary::of(run), story::stories(run, false).pop());
    without_nulls(json!({
        "verdict": run.verdict(),
        "summary": summary.headline,
        "violated": run.violated(),
        "reached": problem.goal.as_ref().and(Some(run.verdict() == Verdict::Invariant)),
        "reason": reason,
        "location": span.map(|span| location(&problem.sources, span)),
        "distinct_states": statistics.map(|size| size.distinct_states).or(problem.behavior.is_none().then_some(0)),
        "generated_states": statistics.map(|size| size.generated_states),
        "levels": statistics.map(|size| size.levels).or(problem.behavior.is_none().then_some(0)),
        "collision_probability": statistics.map(|size| size.collision_probability),
        "depth": summary::clean_depth(run),
        "properties": summary.rows,
        "caveats": summary.caveats,
        "notices": summary.notices,
        "never_fired": summary.never_fired,
        "coverage": summary::coverage(run),
        "seconds": run.elapsed.as_secs_f64(),
        "steps": story.as_ref().map(|story| {
            story.frames.iter().flat_map(|frame| &frame.role).chain(&story.closing).map(|role| &role.title).collect::<Vec<_>>()
        }),
        "explanation": story.as_ref().map(|story| text::paragraphs(&problem.sources, story)),
    }))
}

fn induction_failure(run: &Run) -> Option<ItfTrace<'_>> {
    let failure = match &run.decisive()?.answer {
        Answer::NotInductive(failure) => failure,
        Answer::Unknown(_) => &run.outcome.obstacle.as_ref()?.1,
        _ => return None,
    };
    Some(ItfTrace { problem: &run.problem, states: &failure.states, ending: Ending::Finite })
}

pub fn rejection(rejection: &Rejection) -> Json {
    let Rejection { fault, diagnostics, sources } = rejection;
    let error = |error: &Diagnostic| {
        let place = error.labels.first().map(|(span, _)| location(sources, *span));
        without_nulls(json!({ "message": error.message, "location": place, "help": error.help }))
    };
    json!({
        "verdict": Verdict::from(*fault),
        "reason": diagnostics.first().map(|first| &first.message),
        "errors": diagnostics.iter().map(error).collect::<Json>(),
    })
}

fn location(sources: &Sources, span: Span) -> Json {
    let (line, column) = sources.position(span);
    json!({ "file": sources.file(span.file).name, "line": line, "column": column })
}

fn without_nulls(mut json: Json) -> Json {
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    json
}
