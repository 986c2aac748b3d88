//! The engines must agree with each other, and with TLC, on random specs. See docs/testing.md.

mod generator;
mod grammar;
mod tape;
mod tlc;

use generator::Spec;
use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Duration;
use tape::Tape;
use tla_smt::engine::explicit::Source;
use tla_smt::eval::{Choices, Evaluator};
use tla_smt::model::Input;
use tla_smt::outcome::{Answer, Question};
use tla_smt::problem::Problem;
use tla_smt::run::{self, Method, Options, Verdict};
use tla_smt::solver::SolverChoice;
use tla_smt::value::Value;

const BMC_DEPTH: usize = 5;
/// Specs with more states keep their random questions.
const MAX_LISTED_STATES: usize = 60;

#[derive(Clone, Debug)]
struct Summary {
    verdict: Verdict,
    /// The distinct states and the levels.
    size: Option<(usize, usize)>,
    /// The length of the trace. A liveness failure has none.
    trace: Option<usize>,
    remark: String,
}

fn setting(name: &str) -> Option<String> {
    std::env::var(format!("DIFFERENTIAL_{name}")).ok()
}

#[test]
fn the_engines_agree_on_random_specs() {
    let number = |name, default| setting(name).map_or(default, |text| text.parse().expect("a number"));
    let (first, count) = (number("SEED", 0), number("SPECS", 40));
    let rivals = setting("ENGINES").unwrap_or("circuit,cadical,z3,induct,strict".into());
    let (mut tally, mut disagreements) = (BTreeMap::<String, usize>::new(), 0);
    for seed in first..first + count {
        let mut tape = Tape::random(seed);
        let spec = sharpened(&mut tape);
        let expected = check("evaluator", &spec);
        *tally.entry(format!("evaluator {:?}", expected.verdict)).or_default() += 1;
        for rival in rivals.split(',').filter(|_| expected.verdict != Verdict::Unknown) {
            let found = check(rival, &spec);
            let is_wrong = disagree(rival, &spec, &expected, &found);
            let outcome = if is_wrong {
                "disagrees"
            } else if found.verdict == Verdict::Unknown {
                "declines"
            } else {
                "agrees"
            };
            *tally.entry(format!("{rival} {outcome}")).or_default() += 1;
            if is_wrong {
                disagreements += 1;
                report(seed, rival, tape.choices.clone(), number("SHRINKS", 500) as usize);
            }
        }
    }
    println!("{tally:#?}");
    assert_eq!(disagreements, 0);
    assert!(tally.get("evaluator Ok").is_some_and(|&ok| ok * 4 > count as usize) || count < 40);
}

fn report(seed: u64, rival: &str, choices: Vec<usize>, attempts: usize) {
    let compare = |choices: &[usize]| {
        let spec = sharpened(&mut Tape::replay(choices));
        (check("evaluator", &spec), check(rival, &spec), spec)
    };
    let smallest = tape::shrink(choices, attempts, |choices| {
        let (expected, found, spec) = compare(choices);
        disagree(rival, &spec, &expected, &found)
    });
    let (expected, found, spec) = compare(&smallest);
    println!("Seed {seed}\nevaluator: {expected:?}\n{rival}: {found:?}\n{}{}", spec.module(), spec.full_config());
}

/// A random spec. Random properties mostly fail at once or never, so half of the specs get an invariant that
/// only an exact engine decides: one that excludes the deepest state, or one that lists the reachable states.
fn sharpened(tape: &mut Tape) -> Spec {
    let question = tape.below(5);
    let mut spec = generator::spec(tape, question == 4);
    if let Some(states) = matches!(question, 2 | 3).then(|| reachable(&spec)).flatten() {
        spec.body += &match states.last() {
            Some(deepest) if question == 2 => format!("Exact == vars # {deepest}\n"),
            _ => format!("Exact == vars \\in {{{}}}\n", states.iter().join(", ")),
        };
        spec.questions = "INVARIANT Exact\nCHECK_DEADLOCK FALSE\n".into();
        // The invariant tells processes apart.
        spec.config = spec.config.replace("SYMMETRY Swaps\n", "");
    }
    spec
}

/// In breadth-first order, and without regard to constraints.
fn reachable(spec: &Spec) -> Option<Vec<Value>> {
    let problem = Problem::load(&Input::text(&spec.module(), &spec.config)).ok()?;
    let (behavior, evaluator) = (problem.behavior.as_ref()?, Evaluator::new(&problem.program));
    let mut states = IndexMap::<Value, Vec<Value>>::new();
    let mut current: Option<Vec<Value>> = None;
    for expanded in 0..MAX_LISTED_STATES {
        let mut add = |state: &[Value]| {
            states.insert(Value::tuple(state.to_vec()), state.to_vec());
            ControlFlow::Continue(())
        };
        match &current {
            None => evaluator.initial_states(behavior.init, Choices::All, &mut add).ok()?,
            Some(current) => evaluator.successors(behavior.next, current, Choices::All, &mut add).ok()?,
        }
        match states.get_index(expanded) {
            Some((_, state)) => current = Some(state.clone()),
            None => return Some(states.into_keys().collect()),
        }
    }
    None
}

fn check(engine: &str, spec: &Spec) -> Summary {
    let bmc = Method::Bmc { depth: BMC_DEPTH, fallback: false };
    let (method, solver) = match engine {
        "tlc" => return tlc::check(&setting("TLC").expect("DIFFERENTIAL_TLC starts TLC"), spec),
        "evaluator" => (Method::Explicit(Source::Evaluator), SolverChoice::Auto),
        "circuit" => (Method::Explicit(Source::Circuit), SolverChoice::Auto),
        "cadical" => (bmc, SolverChoice::Cadical),
        "z3" => (bmc, SolverChoice::Z3),
        "induct" => (Method::Induct { strict: false, fallback: false }, SolverChoice::Auto),
        "strict" => (Method::Induct { strict: true, fallback: false }, SolverChoice::Auto),
        "auto" => (Method::Auto, SolverChoice::Auto),
        _ => panic!("no engine is called {engine}"),
    };
    let options = Options { method, solver, workers: 1, timeout: Some(Duration::from_secs(2)), ..Options::default() };
    let input = Input::text(&spec.module(), &spec.full_config());
    let failure = |verdict, remark| Summary { verdict, size: None, trace: None, remark };
    let run = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run::check(&input, &options))) {
        Ok(Ok(run)) => run,
        Ok(Err(rejection)) => return failure(rejection.fault.into(), rejection.diagnostics[0].message.clone()),
        Err(_) => return failure(Verdict::Unknown, "a panic, which is a bug".into()),
    };
    let is_liveness = run.decisive().is_some_and(|finding| matches!(finding.question, Question::Liveness(_)));
    Summary {
        verdict: run.verdict(),
        size: run.outcome.statistics.as_ref().map(|size| (size.distinct_states as usize, size.levels)),
        trace: (!is_liveness).then(|| run.trace().map_or(0, |trace| trace.states.len())),
        remark: match run.decisive().map(|finding| &finding.answer) {
            Some(Answer::Unknown(undecided)) => undecided.reason.clone(),
            Some(Answer::Error(_, error)) => error.message.clone(),
            _ => String::new(),
        },
    }
}

fn disagree(rival: &str, spec: &Spec, expected: &Summary, found: &Summary) -> bool {
    let same_failure = found.verdict == expected.verdict && found.trace == expected.trace;
    let is_error = |verdict| matches!(verdict, Verdict::EvalError | Verdict::Assertion);
    match (expected.verdict, found.verdict) {
        (Verdict::SpecError | Verdict::ConfigError, _) | (_, Verdict::SpecError) => true,
        (Verdict::Unknown, _) | (_, Verdict::Unknown) => {
            expected.remark.contains("bug") || found.remark.contains("bug")
        }
        // An invariant that holds is inductive if it is Init itself, or lists the reachable states.
        (Verdict::Ok, _) if rival == "strict" => {
            found.verdict != Verdict::Ok
                && (spec.questions.contains("Init") || spec.body.contains(r"Exact == vars \in"))
        }
        (_, other) if rival == "strict" => other == Verdict::Ok,
        (Verdict::Ok, Verdict::Ok) => matches!(rival, "circuit" | "tlc") && found.size != expected.size,
        (Verdict::Ok, other) => other != Verdict::Bounded,
        (_, Verdict::Bounded) => expected.trace.is_none_or(|states| states <= BMC_DEPTH + 1),
        (_, Verdict::Ok) => true,
        // Of several failures TLC reports the first that it meets, and a proof attempt the first that it finds.
        (a, b) if rival == "tlc" => a == Verdict::Invariant && b == a && !same_failure,
        _ if matches!(rival, "induct" | "auto") => found.trace < expected.trace && found.trace.is_some(),
        (a, b) if is_error(a) && is_error(b) => found.trace != expected.trace,
        _ => !same_failure,
    }
}

/// The power cannot be encoded once `z` is widened to an unbounded integer, though the first levels were clean before.
#[test]
fn widening_does_not_assume_away_what_it_cannot_encode() {
    let body = r"EXTENDS Integers
VARIABLES y, z
Init == y = 0 /\ z = -1
Next == \/ y' = (2 ^ (z % 3)) % 2 /\ UNCHANGED z
        \/ \E k \in 1..9000 : k = 1234 /\ z' = (z % 4) - 1 /\ UNCHANGED y
Inv == <<y, z>> # <<1, 1>>
";
    let spec = Spec { body: body.into(), config: "INIT Init NEXT Next ".into(), questions: "INVARIANT Inv".into() };
    let found = check("induct", &spec);
    assert!(matches!(found.verdict, Verdict::Invariant | Verdict::Unknown), "{found:?}");
}
