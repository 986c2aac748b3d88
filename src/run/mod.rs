//! One run from start to end: loading, assumptions, the choice of engines, and the verdict.

mod engines;
mod portfolio;
mod recorder;
mod verdict;
mod versions;

pub use recorder::{MAX_GRAPH_STATES, Record, Recording, Tally, Vertex};
pub use verdict::Verdict;

use crate::engine::{Control, explicit, simulate, symbolic};
use crate::eval::EvalError;
use crate::model::{self, Input, Purpose, Rejection};
use crate::outcome::{Answer, Engine, Extent, Finding, Outcome, Question, Statistics, Trace, Undecided};
use crate::problem::{Formula, Problem};
use crate::solver::SolverChoice;
use crate::value::Value;
use recorder::Recorder;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Only the pages that are used cost memory.
const STACK_BYTES: usize = 512 << 20;

/// How to look for an answer.
#[derive(Clone, Debug, Default)]
pub enum Method {
    /// Every engine that can help.
    #[default]
    Auto,
    Explicit(explicit::Source),
    /// With `fallback`, explicit search takes what the solvers cannot.
    Bmc {
        depth: usize,
        fallback: bool,
    },
    Induct {
        strict: bool,
        fallback: bool,
    },
    Simulate(simulate::Options),
}

#[derive(Clone, Default)]
pub struct Options {
    pub method: Method,
    pub solver: SolverChoice,
    /// Zero means all cores.
    pub workers: usize,
    /// Decide every property, instead of stopping at the first failure.
    pub keep_going: bool,
    pub timeout: Option<Duration>,
    /// In bytes. By default, most of what is available.
    pub max_memory: Option<u64>,
    /// Ask a proof for its inductive invariant.
    pub emit_invariant: bool,
    pub reductions: symbolic::Reductions,
    /// Stops the run from another thread, and shows its progress.
    pub control: Control,
    /// Only [`Method::Auto`] and [`Method::Explicit`] record anything.
    pub record: Record,
}

/// A problem, and what was found out about it.
pub struct Run {
    pub problem: Problem,
    /// Its findings are in the order of their questions.
    pub outcome: Outcome,
    pub recording: Recording,
    pub elapsed: Duration,
}

/// Checks a spec.
pub fn check(input: &Input, options: &Options) -> Result<Run, Rejection> {
    let start = Instant::now();
    let check_once = |input: &Input, options: &Options| {
        let problem = Problem::load_until(input, &|| options.control.is_stopped())?;
        let recorder = Recorder::new(&problem, options.record);
        let outcome = solve(&problem, options, recorder.observer());
        let recording = recorder.finish();
        Ok(Run { problem, outcome, recording, elapsed: start.elapsed() })
    };
    with_large_stack(|| with_timeout(options, || versions::check_each(input, options, check_once)))
}

/// Finds the errors of syntax, names and levels in a spec.
pub fn parse(input: &Input) -> Result<(), Rejection> {
    with_large_stack(|| model::load(input, Purpose::Parse).map(drop))
}

/// The value of a constant expression in the scope of a spec.
pub fn evaluate(input: &Input, expression: &str, options: &Options) -> Result<Value, Rejection> {
    with_large_stack(|| {
        with_timeout(options, || {
            let model = model::load(input, Purpose::Evaluate(expression))?;
            let expr = model.entries.expression.expect("a model loaded to evaluate has an expression").expr;
            let value = options.control.evaluator(&model.program).constant(expr);
            value.map_err(|error| {
                let (fault, diagnostic) = crate::problem::failed_evaluation(&error);
                Rejection { fault, diagnostics: vec![diagnostic], sources: model.sources.clone() }
            })
        })
    })
}

/// Resolving, evaluating and explaining recurse as deeply as expressions nest.
pub fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}

fn with_timeout<T>(options: &Options, work: impl FnOnce() -> T) -> T {
    let Some(timeout) = options.timeout else { return work() };
    let control = &options.control;
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            if finished.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                control.stop(format!("the time limit of {timeout:?} was reached"));
            }
        });
        work()
    })
}

fn solve(problem: &Problem, options: &Options, observer: Option<&dyn explicit::Observer>) -> Outcome {
    publish_settings(problem, &options.method);
    let constants = |formulas, question| check_constants(problem, formulas, question, options);
    let assumptions = constants(&problem.assumptions, Question::Assumption);
    let proceed = problem.behavior.is_some() && !assumptions.iter().any(Finding::is_failure);
    let mut outcome = if proceed { engines::decide(problem, options, observer) } else { Outcome::default() };
    outcome.findings.extend(assumptions);
    if outcome.findings.iter().all(|finding| matches!(finding.answer, Answer::Holds(_))) {
        // The size of a search that stopped at a depth is not the model's.
        let is_whole = outcome.findings.iter().all(|finding| finding.verdict() == Verdict::Ok);
        outcome.statistics.iter().filter(|_| is_whole).for_each(|size| publish_size(size, &problem.program));
        outcome.findings.extend(constants(&problem.postconditions, Question::Postcondition));
    }
    if !outcome.findings.iter().any(Finding::is_failure) {
        let obstacle = outcome.findings.iter().find_map(|finding| match &finding.answer {
            Answer::Unknown(Undecided { reason, .. }) => Some((finding.engine, reason.clone())),
            Answer::Error(_, error) => Some((finding.engine, error.message.clone())),
            _ => None,
        });
        let (engine, reason) = obstacle.unwrap_or((Engine::Evaluator, "it was not checked".into()));
        outcome.leave_undecided(problem.questions(), engine, &reason);
    }
    outcome.findings.sort_by_key(|finding| finding.question);
    outcome
}

/// Sets `TLCGet("config")`. The engines give the results of one worker, however many there are.
fn publish_settings(problem: &Problem, method: &Method) {
    let text = |text| Value::Str(problem.program.symbols.computed(text));
    let (mode, depth) =
        if let Method::Simulate(walks) = method { ("simulate", walks.depth as i64) } else { ("bfs", -1) };
    let settings = [
        ("mode", text(mode)),
        ("worker", 1.into()),
        ("deadlock", problem.check_deadlock.into()),
        ("depth", depth.into()),
    ];
    problem
        .program
        .memory
        .set_register(text("config"), Value::function(settings.map(|(key, value)| (text(key), value))));
}

/// Lets a POSTCONDITION read the size of the search with `TLCGet`.
fn publish_size(statistics: &Statistics, program: &model::Program) {
    let Statistics { distinct_states, generated_states, levels, .. } = *statistics;
    let figures =
        [("distinct", distinct_states), ("generated", generated_states), ("diameter", levels as u64), ("queue", 0)];
    let key = |name| Value::Str(program.symbols.computed(name));
    let figures = figures.map(|(name, figure)| (key(name), Value::Int(figure as i64)));
    program.memory.set_register(key("stats"), Value::function(figures.clone()));
    figures.into_iter().for_each(|(key, figure)| program.memory.set_register(key, figure));
}

fn check_constants(
    problem: &Problem,
    formulas: &[Formula],
    question: fn(usize) -> Question,
    options: &Options,
) -> Vec<Finding> {
    let evaluator = options.control.evaluator(&problem.program);
    let mut findings: Vec<Finding> = Vec::new();
    for (index, formula) in formulas.iter().enumerate() {
        let answer = match evaluator.holds(formula.expr, &[], &[]) {
            Ok(true) => Answer::Holds(Extent::Exhaustive),
            Ok(false) => Answer::Violated(Trace::default()),
            Err(error) if error.is_undecided() => Answer::Unknown(undecided(&error, &options.control)),
            Err(error) => Answer::Error(Trace::default(), error),
        };
        findings.push(Finding { question: question(index), engine: Engine::Evaluator, answer });
        if !options.keep_going && findings[index].is_failure() {
            break;
        }
    }
    findings
}

fn undecided(error: &EvalError, control: &Control) -> Undecided {
    let reason = control.stop_reason().unwrap_or(&error.message).to_owned();
    Undecided { reason, span: error.span, ..Undecided::default() }
}
