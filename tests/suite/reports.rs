//! A snapshot of each kind of report.

use crate::helper::{example, input, rejection, run_with, snapshot};
use tla_smt::engine::explicit::Source;
use tla_smt::report::{plain, text};
use tla_smt::run::Record;
use tla_smt::{Input, Method, Options};

/// The report names the engine, so it must not be left to timing.
fn evaluator() -> Options {
    Options { method: Method::Explicit(Source::Evaluator), workers: 1, ..Options::default() }
}

fn report(name: &str, input: &Input) {
    snapshot(name, &run_with(input, &evaluator()).to_string());
}

#[test]
fn invariants() {
    report("lost_update", &example("counter/CounterRacy"));
    report("two_values_chosen", &example("paxos/Synod__thinquorum"));
    let invariants = vec![r#"\A s \in Seats : s > 0 => pc[s] # "Reach""#.into()];
    report("invariant_with_witness", &Input { invariants, ..example("philosophers/DinersNaive") });
}

#[test]
fn deadlocks() {
    report("circular_wait", &example("philosophers/DinersNaive"));
    report("normal_termination", &example("basics/PickThenBump__deadlock"));
}

#[test]
fn liveness() {
    report("starving_philosopher", &example("philosophers/DinersLefty__starves"));
    report("drawn_game", &example("tic-tac-toe/NoughtsHouse__fair"));
    report("stuttering_without_fairness", &example("tic-tac-toe/NoughtsHouse__unfair"));
    let spec =
        "VARIABLES x, ticks\nFlip == x' = 1 - x /\\ ticks' = ticks + 1\nIdle == UNCHANGED <<x, ticks>>\nSeen == x
Spec == x = 0 /\\ ticks = 0 /\\ [][Flip]_x /\\ WF_x(Flip) /\\ WF_x(Idle)\nSettles == <>[](x = 0)";
    report("loop_under_a_view", &input(spec, "PROPERTY Settles VIEW Seen"));
    report("unfair_process", &example("counter/CounterCas__unfair"));
}

#[test]
fn refinement() {
    report("refinement_step", &example("alternating-bit/BitNoisy__unfiltered"));
    report("hasty_commit", &example("commit/CoordinatedCommit__hasty"));
    report("refinement_fairness", &example("alternating-bit/BitLossy__weak"));
}

#[test]
fn evaluation_errors_and_assumptions() {
    let spec = "VARIABLES queue, i\nAt(s, k) == s[k]\nInit == queue = <<5, 6>> /\\ i = 1\n\
        Advance == i' = i + 1 /\\ UNCHANGED queue\nNext == At(queue, i) > 0 /\\ Advance";
    report("evaluation_error", &input(spec, ""));
    report(
        "failed_assertion",
        &input("VARIABLE x\nInit == x = 0\nNext == Assert(x < 1, \"too big\") /\\ x' = x + 1", ""),
    );
    report("false_assumption", &example("basics/SeqRemove__offbyone"));
}

#[test]
fn passes() {
    report("pass", &example("counter/CounterCas"));
    report("no_fair_behaviour", &example("alternating-bit/BitLossy__vacuous"));
    let spec = "VARIABLE x\nInit == x = 0\nNever == FALSE /\\ Init\nFlip == x' = 1 - x\nReset == x > 1 /\\ x' = 0\nNext == Flip \\/ Reset";
    report("nothing_asked", &input(spec, ""));
    report("no_initial_state", &input(spec, "INIT Never NEXT Next INVARIANT Init"));
    report("state_predicate_as_property", &input(spec, "PROPERTY Init"));
    let options = Options { record: Record { coverage: true, graph: false }, ..evaluator() };
    snapshot(
        "coverage",
        &run_with(&Input { invariants: vec!["x < 2".into()], ..input(spec, "") }, &options).to_string(),
    );
}

#[test]
fn questions_from_the_command_line() {
    report("reach", &Input { reach: Some("stored = 1".into()), ..example("counter/CounterRacy") });
    let spec =
        "VARIABLES x, y\nInit == x = 0 /\\ y = 0\nNext == x < 2 /\\ x' = x + 1 /\\ y' = y\nLow == x < 1\nFlat == y = 0";
    let run = run_with(&input(spec, "INVARIANTS Low Flat"), &Options { keep_going: true, ..evaluator() });
    snapshot(
        "every_failure_in_full",
        &plain(&text::findings(&run, text::Layout { full_trace: true, all_failures: true })),
    );
}

#[test]
fn an_alias_replaces_the_variables() {
    let spec = "VARIABLE x\nInit == x = 1\nNext == x' = x + 1\nLow == x < 3\nShown == [square |-> x * x]";
    report("alias", &input(spec, "INVARIANT Low ALIAS Shown"));
}

#[test]
fn induction() {
    let spec = "VARIABLE x\nInit == x = 0\nAdd == x' = (x + 2) % 6\nNext == Add\nInv == x \\in 0..5 /\\ x # 3";
    let options = Options { method: Method::Induct { strict: true, fallback: false }, ..evaluator() };
    snapshot("not_inductive", &run_with(&input(spec, "INVARIANT Inv"), &options).to_string());
}

#[test]
fn answers_short_of_a_pass() {
    let bmc = |fallback| Options { method: Method::Bmc { depth: 3, fallback }, ..evaluator() };
    snapshot("bounded", &run_with(&example("counter/CounterCas"), &bmc(true)).to_string());
    snapshot("liveness_left_undecided", &run_with(&example("counter/CounterEvict"), &bmc(false)).to_string());
    report("unlistable_choice", &input("VARIABLE x\nInit == x = 0\nNext == x' \\in Nat", ""));
}

#[test]
fn errors_in_the_input() {
    snapshot("unknown_names", &rejection("Limit == 3\nA == Limt + 1\nB == SumSet({Limit})\nC == A(1)", "").to_string());
    snapshot("incomplete_model", &rejection("CONSTANT N\nVARIABLE x\nInit == x = N", "").to_string());
}
