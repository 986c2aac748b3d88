//! Explicit search and the solvers side by side. The first sound answer to each question wins.

use super::engines::merge;
use super::with_large_stack;
use crate::engine::{Control, explicit, growth, safety_questions, symbolic};
use crate::outcome::{Answer, Finding, Outcome, Question};
use crate::problem::Problem;
use std::sync::mpsc::channel;
use std::time::Duration;

/// The engine that starts alone, so that it finishes its easy problems undisturbed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lead {
    Search,
    Proof,
    /// A bounded check, to this depth.
    Bound(usize),
}

impl Lead {
    fn head_start(self) -> Duration {
        match self {
            Lead::Search => Duration::from_millis(600),
            Lead::Proof => Duration::from_secs(5),
            Lead::Bound(_) => Duration::from_secs(1),
        }
    }
}

pub struct Portfolio<'a> {
    pub problem: &'a Problem,
    pub searching: &'a explicit::Options<'a>,
    pub solving: &'a symbolic::Options,
}

impl Portfolio<'_> {
    pub fn run(&self, lead: Lead, control: &Control) -> Outcome {
        let shared = control.child();
        // The progress line follows the engine that leads.
        let mut quiet = shared.clone();
        quiet.progress = Default::default();
        let growing = std::sync::OnceLock::new();
        let search =
            |control: &Control| self.concluding(explicit::check(self.problem, self.searching, control), control);
        let prove = |control: &Control| {
            if lead == Lead::Search {
                growing.get_or_init(|| growth::growing_variable(self.problem, control));
            }
            let outcome = match lead {
                Lead::Bound(depth) => symbolic::bmc(self.problem, depth, self.solving, control),
                Lead::Search | Lead::Proof => symbolic::induct(self.problem, self.solving, control),
            };
            self.concluding(outcome, control)
        };
        let (leading, finished) = channel::<()>();
        let (first, second) = std::thread::scope(|scope| {
            let (search, prove, quiet) = (&search, &prove, &quiet);
            let second = scope.spawn(move || {
                finished.recv_timeout(lead.head_start()).ok();
                let follow = || if lead == Lead::Search { prove(quiet) } else { search(quiet) };
                if quiet.is_stopped() { Outcome::default() } else { with_large_stack(follow) }
            });
            let first = if lead == Lead::Search { search(&shared) } else { prove(&shared) };
            drop(leading);
            (first, second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (searched, proved) = if lead == Lead::Search { (first, second) } else { (second, first) };
        let mut outcome = self.combine(searched, proved, lead);
        if let Some(&Some(variable)) = growing.get() {
            growth::blame(self.problem, variable, &mut outcome);
        }
        outcome
    }

    /// Stops the other engine if this outcome leaves nothing to do.
    fn concluding(&self, outcome: Outcome, control: &Control) -> Outcome {
        if self.is_conclusive(&outcome) {
            control.stop("another engine finished first");
        }
        outcome
    }

    fn is_conclusive(&self, outcome: &Outcome) -> bool {
        let liveness = (0..self.problem.liveness.len()).map(Question::Liveness);
        let decided = |question| outcome.answer(question).is_some_and(|answer| !matches!(answer, Answer::Unknown(_)));
        (!self.solving.keep_going && outcome.findings.iter().any(Finding::is_failure))
            || safety_questions(self.problem).into_iter().chain(liveness).all(decided)
    }

    fn combine(&self, searched: Outcome, mut proved: Outcome, lead: Lead) -> Outcome {
        if self.is_conclusive(&proved) && !(lead == Lead::Search && self.is_conclusive(&searched)) {
            return proved;
        }
        let is_open = |finding: &Finding| matches!(finding.answer, Answer::Unknown(_));
        if self.is_conclusive(&searched) {
            proved.findings.retain(|finding| lead != Lead::Search && !is_open(finding));
            proved.notices.clear();
            proved.obstacle = None;
        } else if lead == Lead::Search {
            proved.findings.retain(|finding| !is_open(finding));
        }
        merge(&mut proved, searched, is_open);
        proved
    }
}
