//! The result as one JSON object.

use super::itf;
use crate::diagnostic::Diagnostic;
use crate::model::Rejection;
use crate::outcome::Answer;
use crate::run::{Run, Verdict};
use crate::source::{Sources, Span};
use serde_json::{Value as Json, json};

pub fn run(run: &Run) -> Json {
    let Run { problem, outcome, .. } = run;
    let statistics = outcome.statistics.as_ref();
    let (reason, span) = match run.decisive().map(|finding| &finding.answer) {
        Some(Answer::Unknown(undecided)) => (Some(&undecided.reason), undecided.span),
        Some(Answer::Error(_, error)) => (Some(&error.message), error.span),
        _ => (None, None),
    };
    without_nulls(json!({
        "verdict": run.verdict(),
        "violated": run.violated(),
        "reason": reason,
        "location": span.map(|span| location(&problem.sources, span)),
        "distinct_states": statistics.map(|size| size.distinct_states).or(problem.behavior.is_none().then_some(0)),
        "generated_states": statistics.map(|size| size.generated_states),
        "levels": statistics.map(|size| size.levels).or(problem.behavior.is_none().then_some(0)),
        "notices": problem.notices.iter().chain(&outcome.notices).collect::<Vec<_>>(),
        "seconds": run.elapsed.as_secs_f64(),
        "trace": run.trace().map(|trace| itf::trace(problem, trace)),
    }))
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
