//! Which engines a method runs, and how their answers combine.

use super::portfolio::{Lead, Portfolio};
use super::{Method, Options};
use crate::engine::{explicit, simulate, symbolic, worker_count};
use crate::outcome::{Answer, Engine, Extent, Finding, Outcome, Question};
use crate::problem::Problem;

pub fn decide(problem: &Problem, options: &Options, observer: Option<&dyn explicit::Observer>) -> Outcome {
    let Options { solver, workers, keep_going, emit_invariant, reductions, max_memory, ref control, .. } = *options;
    let solving = symbolic::Options { solver, workers, keep_going, emit_invariant, reductions };
    let max_depth = match options.method {
        Method::Bmc { depth, .. } if problem.liveness.is_empty() => Some(depth),
        _ => None,
    };
    let source = explicit::Source::Fastest;
    let searching = explicit::Options { source, workers, keep_going, max_memory, max_depth, observer };
    let portfolio = Portfolio { problem, searching: &searching, solving: &solving };
    // These are about the search itself, so a proof cannot stand in for it.
    let needs_search = observer.is_some() || !problem.postconditions.is_empty();
    let (mut outcome, engine, fallback) = match options.method {
        Method::Auto if needs_search => return explicit::check(problem, &searching, control),
        Method::Auto => return portfolio.run(Lead::Search, control),
        Method::Induct { strict: false, fallback: true } if !emit_invariant => {
            return portfolio.run(Lead::Proof, control);
        }
        Method::Bmc { depth, fallback: true } => {
            // The solvers keep their cores busy, and are the likelier to finish unless liveness needs the whole graph.
            let workers = if max_depth.is_some() { worker_count(workers).div_ceil(2) } else { workers };
            let portfolio = Portfolio { searching: &explicit::Options { workers, ..searching }, ..portfolio };
            return within(max_depth, portfolio.run(Lead::Bound(depth), control));
        }
        Method::Explicit(source) => {
            return explicit::check(problem, &explicit::Options { source, ..searching }, control);
        }
        Method::Simulate(ref walks) => {
            (simulate::simulate(problem, walks, keep_going, control), Engine::Simulation, false)
        }
        Method::Bmc { depth, .. } => (symbolic::bmc(problem, depth, &solving, control), Engine::Bmc, false),
        Method::Induct { strict, fallback } => {
            let prove = if strict { symbolic::induct_strictly } else { symbolic::induct };
            (prove(problem, &solving, control), Engine::Induction, fallback)
        }
    };
    if !keep_going && outcome.findings.iter().any(Finding::is_failure) {
        return outcome;
    }
    let liveness = (0..problem.liveness.len()).map(Question::Liveness);
    outcome.leave_undecided(liveness, engine, "liveness needs explicit search: use `check`, or `--engine auto`");
    // A search cannot tell whether an invariant is inductive.
    let strict = matches!(options.method, Method::Induct { strict: true, .. });
    let searchable = |finding: &Finding| {
        matches!(finding.answer, Answer::Unknown(_)) && (!strict || matches!(finding.question, Question::Liveness(_)))
    };
    if fallback && !control.is_stopped() && outcome.findings.iter().any(searchable) {
        let searched = explicit::check(problem, &searching, control);
        outcome.findings.retain(|finding| !searchable(finding) || searched.answer(finding.question).is_some());
        merge(&mut outcome, searched, searchable);
    }
    outcome
}

/// A search may run out of states before the depth. Saying so would make the verdict depend on which engine was first.
fn within(depth: Option<usize>, mut outcome: Outcome) -> Outcome {
    for finding in &mut outcome.findings {
        if let (Answer::Holds(extent), Some(depth)) = (&mut finding.answer, depth) {
            *extent = Extent::ToDepth(depth);
        }
    }
    outcome
}

/// Takes from a search what the solvers left `open`, and any failure or exhaustive answer that goes beyond theirs.
pub(super) fn merge(outcome: &mut Outcome, searched: Outcome, open: impl Fn(&Finding) -> bool) {
    for new in searched.findings {
        let Some(old) = outcome.findings.iter_mut().find(|old| old.question == new.question) else {
            outcome.findings.push(new);
            continue;
        };
        let better = match (&old.answer, &new.answer) {
            (_, Answer::Unknown(_)) => open(old) && matches!(new.question, Question::Liveness(_)),
            (Answer::Holds(Extent::ToDepth(_)), _) => true,
            _ => open(old) || new.is_failure() && !old.is_failure(),
        };
        if better {
            *old = new;
        }
    }
    outcome.obstacle.take_if(|(question, _)| {
        !outcome
            .findings
            .iter()
            .any(|finding| finding.question == *question && matches!(finding.answer, Answer::Unknown(_)))
    });
    outcome.statistics = searched.statistics;
    outcome.notices.extend(searched.notices);
}
