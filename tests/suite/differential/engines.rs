//! Putting a spec to an engine, by its name in docs/testing.md.

use super::generator::Spec;
use crate::stepwise::{Comparison, Setting};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::time::Duration;
use tla_smt::encode::{Shapes, sample};
use tla_smt::engine::explicit::Source;
use tla_smt::engine::simulate;
use tla_smt::engine::symbolic::Reductions;
use tla_smt::model::{Input, Rejection};
use tla_smt::outcome::{Answer, Finding, Question, our_bug};
use tla_smt::problem::Problem;
use tla_smt::run::{self, Method, Options, Run, Verdict};
use tla_smt::solver::SolverChoice;

pub const BMC_DEPTH: usize = 5;

/// A verdict, and the length of its trace. A liveness failure has none.
pub type Reply = (Verdict, Option<usize>);

#[derive(Clone, Debug)]
pub struct Summary {
    pub reply: Reply,
    /// To each question, if the run goes on after a failure.
    pub replies: BTreeMap<Question, Reply>,
    /// The distinct states and the levels.
    pub size: Option<(usize, usize)>,
    pub remark: String,
}

impl Summary {
    pub fn plain(verdict: Verdict, remark: String) -> Summary {
        Summary { reply: (verdict, None), replies: BTreeMap::new(), size: None, remark }
    }

    fn of(run: &Run, keep_going: bool) -> Summary {
        let reply = |finding: &Finding| {
            let states = finding.trace().map_or(0, |trace| trace.states.len());
            (finding.verdict(), (!matches!(finding.question, Question::Liveness(_))).then_some(states))
        };
        let findings = &run.outcome.findings;
        let remarks = findings.iter().filter_map(|finding| match &finding.answer {
            Answer::Unknown(undecided) => Some(&undecided.reason),
            Answer::Error(_, error) => Some(&error.message),
            _ => None,
        });
        Summary {
            reply: run.decisive().map_or((Verdict::Ok, Some(0)), reply),
            replies: findings.iter().filter(|_| keep_going).map(|finding| (finding.question, reply(finding))).collect(),
            size: run.outcome.statistics.as_ref().map(|size| (size.distinct_states as usize, size.levels)),
            remark: remarks.chain(&run.outcome.notices).unique().join("; "),
        }
    }

    pub fn admits_a_bug(&self) -> bool {
        self.remark.contains(&our_bug(""))
    }
}

pub fn decides_liveness(engine: &str) -> bool {
    matches!(engine, "circuit" | "explicit" | "auto" | "tlc")
}

pub fn check(engine: &str, spec: &Spec) -> Summary {
    if engine == "tlc" {
        return super::tlc::check(&super::setting("TLC").expect("DIFFERENTIAL_TLC starts TLC"), spec);
    }
    let options = || Options { keep_going: spec.keep_going, timeout: Some(Duration::from_secs(2)), ..options(engine) };
    let input = Input::text(&spec.module(), &spec.full_config());
    let summary = || match engine {
        "encoding" => compare_encodings(spec),
        _ => run::check(&input, &options()).map(|run| Summary::of(&run, spec.keep_going)),
    };
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(summary)) {
        Ok(Ok(summary)) => summary,
        Ok(Err(rejection)) => Summary::plain(rejection.fault.into(), rejection.diagnostics[0].message.clone()),
        Err(_) => Summary::plain(Verdict::Unknown, our_bug("a panic")),
    }
}

/// Panics if an encoding differs from the evaluator in some reachable state. A verdict may well hide that.
fn compare_encodings(spec: &Spec) -> Result<Summary, Rejection> {
    let problem = Problem::load(&Input::text(&spec.module_without_needles(), &spec.full_config()))?;
    let states = sample(&problem, &mut Shapes::new(&problem), &[], 40, 6, &|| false);
    for (setting, share) in
        [(Setting::Integers, 1), (Setting::Words, 2), (Setting::Circuit, 3)].into_iter().filter(|_| !states.is_empty())
    {
        let system = match setting.encode(&problem, &states[..states.len().div_ceil(share)]) {
            Ok(system) => system,
            Err(declined) => return Ok(Summary::plain(Verdict::Unknown, declined.reason)),
        };
        let comparison = Comparison { problem: &problem, system: &system, setting, is_exact: false };
        states.iter().step_by(states.len().div_ceil(20)).for_each(|state| comparison.check(state));
    }
    Ok(Summary::plain(Verdict::Bounded, String::new()))
}

fn options(engine: &str) -> Options {
    let with = |method| Options { method, workers: 1, ..Options::default() };
    let bmc = || with(Method::Bmc { depth: BMC_DEPTH, fallback: false });
    let induct = |strict| with(Method::Induct { strict, fallback: false });
    // These specs are too easy to reach the reductions, or to get past k-induction, by themselves.
    let reduced = Reductions { after_conflicts: 0, ..Reductions::default() };
    let pdr_alone = Reductions { unrolling: false, lemmas: false, induction: false, ..Reductions::default() };
    match engine {
        "evaluator" => with(Method::Explicit(Source::Evaluator)),
        "circuit" => with(Method::Explicit(Source::Circuit)),
        "explicit" => Options { workers: 3, ..with(Method::Explicit(Source::Fastest)) },
        "cadical" => Options { solver: SolverChoice::Cadical, reductions: reduced, ..bmc() },
        "z3" => Options { solver: SolverChoice::Z3, ..bmc() },
        "induct" => induct(false),
        "pdr" => Options { reductions: pdr_alone, ..induct(false) },
        "strict" => induct(true),
        "bmc" => with(Method::Bmc { depth: BMC_DEPTH, fallback: true }),
        "auto" => with(Method::Auto),
        "simulate" => with(Method::Simulate(simulate::Options { seed: 0, behaviors: 20, depth: 10, workers: 1 })),
        _ => panic!("no engine is called {engine}"),
    }
}
