//! The report for a terminal.

use super::snippet;
use crate::model::Rejection;
use crate::outcome::Answer;
use crate::run::Run;

pub fn rejection(rejection: &Rejection) -> String {
    rejection.diagnostics.iter().map(|error| snippet::render(&rejection.sources, "Error", error)).collect()
}

pub fn run(run: &Run) -> String {
    let Run { problem, outcome, .. } = run;
    let mut lines = vec![format!("{:?} in {:?}", run.verdict(), run.elapsed)];
    lines.extend(problem.notices.iter().chain(&outcome.notices).cloned());
    for finding in &outcome.findings {
        let at = |span: Option<_>| span.map(|span| problem.sources.locate(span)).unwrap_or_default();
        let answer = match &finding.answer {
            Answer::Holds(extent) => format!("holds ({extent:?})"),
            Answer::Violated(trace) => format!("violated ({:?})", trace.ending),
            Answer::Error(_, error) => format!("{} {}", error.message, at(error.span)),
            Answer::NotInductive(failure) => format!("not inductive: {:?}", failure.states),
            Answer::Unknown(undecided) => format!("unknown: {} {}", undecided.reason, at(undecided.span)),
        };
        let name = problem.name_of(finding.question).unwrap_or_default();
        lines.push(format!("  {:?} {name} [{:?}]: {answer}", finding.question, finding.engine));
    }
    lines.extend(
        outcome.statistics.iter().map(|size| format!("{} states, {} levels", size.distinct_states, size.levels)),
    );
    for (index, state) in run.trace().iter().flat_map(|trace| &trace.states).enumerate() {
        lines.push(format!("State {}", index + 1));
        let names = problem.program.state_variables();
        lines.extend(names.iter().zip(state).map(|(name, value)| format!("  {} = {value}", name.text)));
    }
    lines.join("\n") + "\n"
}
