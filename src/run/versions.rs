//! A stored PlusCal translation that differs from its algorithm makes two specs, and both must pass.

use super::{Options, Run};
use crate::model::{Input, Rejection};
use crate::outcome::{Answer, Finding, Question, Undecided};
use crate::pluscal::{Prefer, Stored};

/// The run on the stored translation, unless the algorithm fares worse.
pub fn check_each(
    input: &Input,
    options: &Options,
    check: impl Fn(&Input, &Options) -> Result<Run, Rejection>,
) -> Result<Run, Rejection> {
    let mut run = check(input, options)?;
    let differs = run.problem.translations.iter().any(|stored| matches!(stored, Stored::Different(_)));
    if differs && run.decisive().is_some_and(Finding::is_failure) {
        run.outcome.notices.push("the failure is in the stored translation".into());
    } else if differs {
        let mut other = check(&Input { prefer: Prefer::Algorithm, ..input.clone() }, options)?;
        run.elapsed = other.elapsed;
        if other.verdict() != run.verdict() && other.decisive().map(Finding::rank) < run.decisive().map(Finding::rank) {
            other
                .outcome
                .notices
                .push("this is the result for the algorithm; the stored translation has no violation".into());
            run = other;
        }
    }
    withhold_pass_if_unverifiable(&mut run);
    Ok(run)
}

fn withhold_pass_if_unverifiable(run: &mut Run) {
    let error = run.problem.translations.iter().find_map(|stored| match stored {
        Stored::Unverifiable(error) => Some(error),
        _ => None,
    });
    let mut passed = run.outcome.findings.iter_mut().filter(|finding| matches!(finding.answer, Answer::Holds(_)));
    if let Some((error, finding)) = error.zip(passed.find(|finding| finding.question == Question::Evaluation)) {
        let reason = format!("the algorithm was not checked: {error}");
        let span = error.labels.first().map(|&(span, _)| span);
        finding.answer = Answer::Unknown(Undecided { reason, span, ..Undecided::default() });
    }
}
