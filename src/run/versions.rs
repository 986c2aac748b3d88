//! A stored PlusCal translation that differs from its algorithm makes two specs, and both must pass.

use super::{Options, Run};
use crate::diagnostic::Diagnostic;
use crate::model::{Input, Rejection};
use crate::outcome::{Answer, Finding, Question, Undecided};
use crate::pluscal::{Prefer, Stored};
use crate::source::Sources;

/// The run on the stored translation, unless the algorithm fares worse.
pub fn check_each(
    input: &Input,
    options: &Options,
    check: impl Fn(&Input, &Options) -> Result<Run, Rejection>,
) -> Result<Run, Rejection> {
    let mut run = check(input, options)?;
    let translations = &run.problem.translations;
    let mut unchecked = translations.iter().find_map(|stored| match stored {
        Stored::Unverifiable(error) => Some(not_checked(error, &run.problem.sources)),
        _ => None,
    });
    let differs = translations.iter().any(|stored| matches!(stored, Stored::Different(_)));
    if differs && run.decisive().is_some_and(Finding::is_failure) {
        run.outcome.notices.push("the failure is in the stored translation".into());
    } else if differs {
        match check(&Input { prefer: Prefer::Algorithm, ..input.clone() }, options) {
            Ok(algorithm) => run = worse(run, algorithm),
            Err(rejection) => {
                unchecked = rejection.diagnostics.first().map(|error| not_checked(error, &rejection.sources))
            }
        }
    }
    if let Some(reason) = unchecked {
        withhold_pass(&mut run, reason);
    }
    Ok(run)
}

fn not_checked(error: &Diagnostic, sources: &Sources) -> String {
    let place = error.labels.first().map(|&(span, _)| format!(" ({})", sources.locate(span))).unwrap_or_default();
    format!("only the stored translation was checked, as the algorithm has an error: {error}{place}")
}

fn worse(stored: Run, mut algorithm: Run) -> Run {
    let rank = |run: &Run| run.decisive().map(Finding::rank);
    if algorithm.verdict() == stored.verdict() || rank(&stored) < rank(&algorithm) {
        return Run { elapsed: algorithm.elapsed, ..stored };
    }
    algorithm.outcome.notices.push("this is the result for the algorithm, not for the stored translation".into());
    algorithm
}

fn withhold_pass(run: &mut Run, reason: String) {
    let mut passed = run.outcome.findings.iter_mut().filter(|finding| matches!(finding.answer, Answer::Holds(_)));
    if let Some(finding) = passed.find(|finding| finding.question == Question::Evaluation) {
        finding.answer = Answer::Unknown(Undecided { reason, ..Undecided::default() });
    }
}
