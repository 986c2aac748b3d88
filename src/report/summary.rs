//! The top of a report: the verdict, a line for each property, and what makes a pass worth less than it seems.

use super::words::{self, count, list, number, sentence};
use crate::eval::{self, Choices, Evaluator};
use crate::model::DefId;
use crate::outcome::{Answer, Ending, Engine, Extent, Finding, Question};
use crate::run::{Run, Verdict};
use indexmap::IndexMap;
use itertools::Itertools;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// How long to look for an initial state when no search has counted them.
const INITIAL_STATE_BUDGET: Duration = Duration::from_millis(200);

pub const EVALUATION: &str = "no evaluation error";

pub struct Summary {
    pub headline: String,
    /// Why a pass means little or nothing.
    pub caveats: Vec<String>,
    pub rows: Vec<Row>,
    pub notices: Vec<String>,
    /// The actions that never took a step.
    pub never_fired: Vec<String>,
}

/// What is known about one property.
#[derive(serde::Serialize)]
pub struct Row {
    pub name: String,
    /// Absent when the run stopped before it was decided.
    pub verdict: Option<Verdict>,
    pub status: &'static str,
    pub engine: Option<&'static str>,
    pub extent: String,
}

impl Summary {
    pub fn of(run: &Run) -> Summary {
        let passed = matches!(run.verdict(), Verdict::Ok | Verdict::Bounded);
        let caveats = if passed { caveats(run) } else { Vec::new() };
        let never_fired =
            if run.verdict() == Verdict::Ok && caveats.is_empty() { never_fired(run) } else { Vec::new() };
        let mut notices: Vec<_> =
            run.problem.notices.iter().chain(&run.outcome.notices).unique().map(|text| sentence(text)).collect();
        let is_cut = !run.problem.constraints.is_empty() || !run.problem.action_constraints.is_empty();
        if passed && is_cut && caveats.is_empty() && !run.problem.liveness.is_empty() {
            notices.push("Liveness was checked on the behaviours that stay within the constraints.".into());
        }
        Summary { headline: headline(run, !caveats.is_empty()), caveats, rows: rows(run), notices, never_fired }
    }
}

fn headline(run: &Run, doubtful: bool) -> String {
    let Some(finding) = run.decisive() else { return "No error, but there was nothing to check.".into() };
    let name = words::name(run.problem.name_of(finding.question).unwrap_or_default());
    let when = match run.trace().map(|trace| trace.states.len() - 1) {
        None => String::new(),
        Some(0) => " in an initial state".into(),
        Some(steps) => format!(" after {}", count(steps, "step")),
    };
    let but = if doubtful { ", but that means little." } else { "." };
    match (finding.verdict(), &finding.answer, &run.problem.goal) {
        (Verdict::Invariant, _, Some(_)) => format!("Reached {name}{when}."),
        (Verdict::Ok, _, Some(goal)) => format!("No reachable state satisfies {}{but}", words::name(&goal.name)),
        (Verdict::Ok, ..) if run.problem.behavior.is_none() => "Every assumption holds.".into(),
        (Verdict::Ok, ..) if is_proof(run) && !doubtful => "Proved: there is no error, for these constants.".into(),
        (Verdict::Ok, ..) => format!("No error{but}"),
        (Verdict::Bounded, Answer::Holds(Extent::ToDepth(depth)), goal) => {
            let what = goal.as_ref().map_or("No error".into(), |goal| format!("No way to {}", words::name(&goal.name)));
            format!("{what} within {}{but}", count(*depth, "step"))
        }
        (_, Answer::Holds(extent), _) => format!("No error in {}{but}", describe(*extent)),
        (_, Answer::Unknown(undecided), _) => {
            let clean = clean_depth(run).map(|depth| format!(" No violation up to depth {depth}.")).unwrap_or_default();
            format!("Not decided: {}.{clean}", undecided.reason.trim_end_matches('.'))
        }
        (Verdict::Unknown, Answer::Error(_, error), _) => format!("Not decided: {}.", error.message),
        (Verdict::NotInductive, ..) if name.is_empty() => "The invariants allow a state that fails.".into(),
        (Verdict::NotInductive, ..) => format!("{name} is not inductive."),
        (Verdict::Assumption, ..) if matches!(finding.question, Question::Postcondition(_)) => {
            format!("Postcondition {name} is false.")
        }
        (Verdict::Assumption, Answer::Error(..), _) => "An assumption has no value.".into(),
        (Verdict::Assumption, ..) => "An assumption is false.".into(),
        (Verdict::Deadlock, ..) => format!("Deadlock{when}."),
        (Verdict::Invariant, ..) => format!("Invariant {name} is violated{when}."),
        (Verdict::Property, Answer::Violated(trace), _) => match trace.ending {
            Ending::Finite => format!("Property {name} is violated{when}."),
            Ending::Stutter => format!("Property {name} is violated by a behaviour that stops{when}."),
            Ending::Loop(_) => format!("Property {name} is violated by a behaviour that loops for ever."),
        },
        (Verdict::Assertion, ..) => format!("An assertion fails{when}."),
        _ => format!("An expression has no value{when}."),
    }
}

/// The number of steps within which nothing that is asked fails, unless that is known for every number.
pub fn clean_depth(run: &Run) -> Option<usize> {
    let depths = run.outcome.findings.iter().filter_map(|finding| match &finding.answer {
        Answer::Holds(Extent::ToDepth(depth)) => Some(Some(*depth)),
        Answer::Holds(Extent::Exhaustive | Extent::Proved) => None,
        Answer::Unknown(undecided) => Some(undecided.clean_depth),
        _ => Some(None),
    });
    depths.min().flatten()
}

fn is_proof(run: &Run) -> bool {
    run.outcome.findings.iter().any(|finding| matches!(finding.answer, Answer::Holds(Extent::Proved)))
}

fn describe(extent: Extent) -> String {
    match extent {
        Extent::Exhaustive => "exhaustive".into(),
        Extent::Proved => "proved".into(),
        Extent::ToDepth(depth) => format!("to depth {depth}"),
        Extent::Sampled(behaviors) => count(behaviors, "random behaviour"),
    }
}

/// What the summary calls a question. The parts of one property share a name.
pub fn title(run: &Run, question: Question) -> String {
    match question {
        Question::Assumption(_) => "assumptions".into(),
        Question::Evaluation => EVALUATION.into(),
        Question::Deadlock => "no deadlock".into(),
        _ => run.problem.name_of(question).unwrap_or_default().into(),
    }
}

fn rows(run: &Run) -> Vec<Row> {
    let mut groups: IndexMap<String, Vec<Option<&Finding>>> = IndexMap::new();
    for question in run.problem.questions() {
        let found = run.outcome.findings.binary_search_by_key(&question, |finding| finding.question);
        groups.entry(title(run, question)).or_default().push(found.ok().map(|index| &run.outcome.findings[index]));
    }
    let weakest = |(name, parts): (String, Vec<Option<&Finding>>)| {
        let finding = parts.iter().flatten().min_by_key(|finding| finding.rank());
        row(run, name, finding.copied().filter(|found| found.is_failure() || parts.iter().all(Option::is_some)))
    };
    groups.into_iter().map(weakest).collect()
}

fn row(run: &Run, name: String, finding: Option<&Finding>) -> Row {
    let Some(finding) = finding else {
        return Row {
            name,
            verdict: None,
            status: "not decided",
            engine: None,
            extent: "--continue goes on to it".into(),
        };
    };
    let is_goal = run.problem.goal.is_some() && matches!(finding.question, Question::Invariant(_));
    let length =
        |states: usize| if states == 0 { String::new() } else { format!("trace of {}", count(states, "state")) };
    let (status, extent) = match &finding.answer {
        Answer::Holds(extent) if is_goal => ("not reached", describe(*extent)),
        Answer::Holds(extent @ (Extent::Exhaustive | Extent::Proved)) => ("holds", describe(*extent)),
        Answer::Holds(extent) => ("not violated", describe(*extent)),
        Answer::Violated(trace) => (if is_goal { "reached" } else { "violated" }, length(trace.states.len())),
        Answer::Error(trace, _) => ("fails", length(trace.states.len())),
        Answer::NotInductive(_) => ("not inductive", String::new()),
        Answer::Unknown(undecided) => {
            let is_headline = matches!(run.decisive(), Some(Finding { answer: Answer::Unknown(first), .. }) if first.reason == undecided.reason);
            let clean = undecided.clean_depth.map(|depth| format!("no violation up to depth {depth}"));
            ("unknown", clean.into_iter().chain((!is_headline).then(|| undecided.reason.clone())).join("; "))
        }
    };
    let engine = match finding.engine {
        Engine::Evaluator => "evaluator",
        Engine::Circuit => "circuit",
        Engine::Simulation => "simulation",
        Engine::Bmc => "bmc",
        Engine::Induction => "induction",
    };
    Row { name, verdict: Some(finding.verdict()), status, engine: Some(engine), extent }
}

fn caveats(run: &Run) -> Vec<String> {
    let problem = &run.problem;
    if problem.behavior.is_none() {
        return Vec::new();
    }
    if has_no_initial_state(run) {
        return vec!["There is no initial state, so there is no behaviour and every property holds.".into()];
    }
    let mut caveats = Vec::new();
    if problem.questions().all(|q| matches!(q, Question::Assumption(_) | Question::Evaluation | Question::Deadlock)) {
        let checked = if problem.check_deadlock { "deadlock, assertions" } else { "assertions" };
        caveats.push(format!(
            "No invariant or property was given, so only {checked} and evaluation were checked. \
             Name one in the .cfg file, or with --invariant."
        ));
    }
    if run.outcome.statistics.as_ref().is_some_and(|size| size.no_fair_behavior) {
        let cause = if problem.constraints.is_empty() { "" } else { " within the constraints" };
        caveats
            .push(format!("No behaviour{cause} satisfies the fairness conditions, so every liveness property holds."));
    }
    caveats.extend(problem.properties_of_initial_states_only().into_iter().map(|name| {
        format!("The PROPERTY {name} is a state predicate, so it was checked in the initial states only. Did you mean an INVARIANT?")
    }));
    caveats
}

fn has_no_initial_state(run: &Run) -> bool {
    if let Some(statistics) = &run.outcome.statistics {
        return statistics.generated_states == 0 && statistics.distinct_states == 0;
    }
    let deadline = Instant::now() + INITIAL_STATE_BUDGET;
    let evaluator = Evaluator::new(&run.problem.program).stop_when(move || Instant::now() > deadline);
    run.problem.behavior.as_ref().is_some_and(|behavior| {
        let mut found = false;
        let finished = evaluator.initial_states(behavior.init, Choices::All, &mut |_| {
            found = true;
            ControlFlow::Break(())
        });
        finished.is_ok() && !found
    })
}

/// The named actions of the spec, without PlusCal's own.
pub fn actions(run: &Run) -> Vec<DefId> {
    let program = &run.problem.program;
    let all = run.problem.behavior.iter().flat_map(|behavior| eval::actions(program, behavior.next));
    all.unique().filter(|&def| program[def].name.text != super::story::TERMINATING).collect()
}

fn never_fired(run: &Run) -> Vec<String> {
    let Some(statistics) = run.outcome.statistics.as_ref().filter(|_| !is_proof(run)) else { return Vec::new() };
    let name = |def: DefId| run.problem.program[def].name.text.clone();
    let fired: Vec<_> = statistics.fired.iter().flatten().map(|&def| name(def)).collect();
    actions(run).into_iter().map(name).unique().filter(|name| !fired.contains(name)).collect()
}

pub fn never_fired_sentence(names: &[String]) -> String {
    format!(
        "{} never took a step: {}.",
        if names.len() == 1 { "This action" } else { "These actions" },
        list(names, 20)
    )
}

/// The size of the search, if there was one.
pub fn size(run: &Run) -> Option<String> {
    let size = run.outcome.statistics.as_ref().filter(|size| size.distinct_states > 0)?;
    let noun = if size.distinct_states == 1 { "state" } else { "states" };
    Some(format!("{} distinct {noun} on {}", number(size.distinct_states), count(size.levels, "level")))
}

#[derive(serde::Serialize)]
pub struct CoverageRow {
    pub action: String,
    pub location: String,
    pub steps: u64,
    /// The number of states in which it took a step.
    pub enabled_in: u64,
}

pub fn coverage(run: &Run) -> Option<Vec<CoverageRow>> {
    let (counts, problem) = (run.recording.coverage.as_ref()?, &run.problem);
    let declared = actions(run).into_iter().map(Some);
    let rows = declared.chain(counts.keys().copied().sorted()).unique().map(|def| {
        let name = def.map(|def| &problem.program[def].name);
        let tally = counts.get(&def).copied().unwrap_or_default();
        CoverageRow {
            action: name.map_or("(unnamed)".into(), |name| name.text.clone()),
            location: name.map(|name| words::line(&problem.sources, name.span)).unwrap_or_default(),
            steps: tally.steps,
            enabled_in: tally.enabled_in,
        }
    });
    Some(rows.collect())
}
