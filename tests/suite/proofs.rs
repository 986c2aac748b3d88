//! `induct`, with and without `--strict`, and the portfolio of `check`.

use crate::bounded::LOCKED;
use crate::helper::{input, run_with};
use crate::solving::{INDUCT, PLAIN, STRICT, expect, options};
use std::time::Duration;
use tla_smt::engine::symbolic::Reductions;
use tla_smt::outcome::{Answer, Engine, Extent, Question};
use tla_smt::run::{Method, Options, Run, Verdict};

pub const MUTEX: &str = r#"CONSTANT Proc
VARIABLES pc, free
Init == pc = [p \in Proc |-> "idle"] /\ free = TRUE
Go(p, from, to) == pc[p] = from /\ pc' = [pc EXCEPT ![p] = to]
Next == \E p \in Proc : \/ Go(p, "idle", "granted") /\ free /\ free' = FALSE
                        \/ Go(p, "granted", "busy") /\ UNCHANGED free
                        \/ Go(p, "busy", "idle") /\ free' = TRUE
TypeOK == pc \in [Proc -> {"idle", "granted", "busy"}] /\ free \in BOOLEAN
Inv == \A p, q \in Proc : pc[p] = "busy" /\ pc[q] = "busy" => p = q
Strong == \A p \in Proc : pc[p] # "idle" => ~free /\ \A q \in Proc \ {p} : pc[q] = "idle"
"#;
const PROCS: &str = "INIT Init NEXT Next CONSTANT Proc = {a, b, c}";

pub const TICKETS: &str = r#"VARIABLES next, serving, ticket, pc
Init == next = 0 /\ serving = 0 /\ ticket = [p \in 1..2 |-> 0] /\ pc = [p \in 1..2 |-> "idle"]
Go(p, from, to) == pc[p] = from /\ pc' = [pc EXCEPT ![p] = to]
Next == \E p \in 1..2 :
    \/ Go(p, "idle", "wait") /\ ticket' = [ticket EXCEPT ![p] = next] /\ next' = next + 1 /\ UNCHANGED serving
    \/ Go(p, "wait", "busy") /\ ticket[p] = serving /\ UNCHANGED <<next, serving, ticket>>
    \/ Go(p, "busy", "idle") /\ serving' = serving + 1 /\ UNCHANGED <<next, ticket>>
Inv == pc # <<"busy", "busy">>
"#;

fn pdr_alone() -> Options {
    Options {
        reductions: Reductions { unrolling: false, lemmas: false, induction: false, ..Reductions::default() },
        ..options(INDUCT)
    }
}

fn reason(run: &Run) -> &str {
    match run.decisive().map(|finding| &finding.answer) {
        Some(Answer::Unknown(undecided)) => &undecided.reason,
        other => panic!("expected no answer, got {other:?}"),
    }
}

#[test]
fn an_invariant_is_strengthened_unaided() {
    let config = format!("{PROCS} INVARIANT Inv");
    expect(INDUCT, MUTEX, &config, Verdict::Ok, 0);
    assert_eq!(run_with(&input(MUTEX, &config), &pdr_alone()).verdict(), Verdict::Ok);
}

#[test]
fn unbounded_counters_get_difference_lemmas() {
    expect(INDUCT, TICKETS, PLAIN, Verdict::Ok, 0);
    assert_eq!(run_with(&input(TICKETS, PLAIN), &pdr_alone()).verdict(), Verdict::Ok);
}

#[test]
fn k_induction_checks_its_base() {
    let spec =
        |first: i32| format!("VARIABLES a, b\nInit == a = {first} /\\ b = 0\nNext == a' = 0 /\\ b' = a\nInv == b = 0");
    expect(INDUCT, &spec(0), PLAIN, Verdict::Ok, 0);
    expect(INDUCT, &spec(1), PLAIN, Verdict::Invariant, 2);
    let alone = Options { reductions: Reductions { unrolling: false, ..Reductions::default() }, ..options(INDUCT) };
    assert_eq!(run_with(&input(&spec(1), PLAIN), &alone).verdict(), Verdict::Invariant);
}

#[test]
fn a_deep_violation_comes_back_as_a_trace() {
    expect(
        INDUCT,
        "VARIABLE x\nInit == x = 0\nNext == x' = (x + 1) % 70\nInv == x # 61",
        PLAIN,
        Verdict::Invariant,
        62,
    );
}

#[test]
fn nothing_is_proved_by_shapes_that_are_too_narrow() {
    expect(INDUCT, &format!("{LOCKED}Inv == Len(q) < 3"), PLAIN, Verdict::Invariant, 5);
    assert_eq!(
        run_with(&input(&format!("{LOCKED}Inv == Len(q) < 3"), PLAIN), &pdr_alone()).verdict(),
        Verdict::Invariant
    );
    expect(INDUCT, &format!("{LOCKED}Inv == Len(q) = x"), PLAIN, Verdict::Ok, 0);
}

#[test]
fn strict_tells_proved_from_violated_from_not_inductive() {
    expect(STRICT, MUTEX, &format!("{PROCS} INVARIANTS TypeOK Inv Strong CHECK_DEADLOCK FALSE"), Verdict::Ok, 0);
    let weak =
        expect(STRICT, MUTEX, &format!("{PROCS} INVARIANTS TypeOK Inv CHECK_DEADLOCK FALSE"), Verdict::NotInductive, 0);
    assert!(
        matches!(weak.outcome.answer(Question::Invariant(1)), Some(Answer::NotInductive(step)) if step.states.len() == 2)
    );
    let counter = |start: i32| format!("VARIABLE x\nInit == x = {start}\nNext == x' = x - 1\nInv == x \\in Nat");
    expect(STRICT, &counter(-1), PLAIN, Verdict::Invariant, 1);
    expect(STRICT, &counter(0), PLAIN, Verdict::Invariant, 2);
    expect(STRICT, &counter(9), PLAIN, Verdict::NotInductive, 0);
}

#[test]
fn strict_covers_deadlock_and_errors_in_unreachable_states() {
    let spec = |next: &str| format!("VARIABLE x\nInit == x = 1\nNext == {next}\nInv == x \\in 0..1");
    expect(STRICT, &spec("x = 1 /\\ x' = x"), PLAIN, Verdict::Ok, 0);
    expect(STRICT, &spec("x = 1 /\\ x' = x"), "INIT Init NEXT Next INVARIANT Inv", Verdict::NotInductive, 0);
    expect(STRICT, &spec("x' = 1 \\div x"), PLAIN, Verdict::NotInductive, 0);
    expect(STRICT, &spec("\\E n \\in Nat : n > x /\\ x' = x"), "INIT Init NEXT Next INVARIANT Inv", Verdict::Ok, 0);
}

#[test]
fn strict_never_guesses_a_capacity() {
    let spec = "VARIABLE q\nInit == q = <<>>\nNext == q' = Append(q, 1)\nInv == q \\in Seq({1}) /\\ Len(q) # 50";
    assert_ne!(run_with(&input(spec, PLAIN), &options(STRICT)).verdict(), Verdict::Ok);
}

#[test]
fn giving_up_says_what_was_established() {
    // `y` is the square of `x`, which no bound or difference can say.
    let spec = r"VARIABLES x, y
Init == x = 0 /\ y = 0
Next == x' = x + 1 /\ y' = y + 2 * x + 1
Positive == x >= 0
Residue == y % 97 # 5
Inv == Positive /\ Residue";
    let config = "INIT Init NEXT Next INVARIANTS Positive Inv";
    // However slow the machine, some limit leaves time for the groundwork.
    let limited = |seconds| {
        run_with(&input(spec, config), &Options { timeout: Some(Duration::from_secs(seconds)), ..options(INDUCT) })
    };
    let run = [1, 4, 16, 64].into_iter().map(limited).find(|run| run.outcome.obstacle.is_some()).expect("an obstacle");
    assert!(matches!(run.outcome.answer(Question::Invariant(0)), Some(Answer::Holds(Extent::Proved))));
    assert!(
        matches!(run.outcome.answer(Question::Invariant(1)), Some(Answer::Unknown(why)) if why.clean_depth > Some(0))
    );
    assert_eq!(run.outcome.notices, ["conjuncts of Inv that are proved: Positive; not proved: Residue"]);
}

#[test]
fn check_proves_an_infinite_model_and_searches_a_small_one() {
    let infinite = run_with(&input(TICKETS, PLAIN), &options(Method::Auto));
    assert_eq!((infinite.verdict(), infinite.outcome.findings[0].engine), (Verdict::Ok, Engine::Induction));
    let small = run_with(&input(MUTEX, &format!("{PROCS} INVARIANT Inv")), &options(Method::Auto));
    assert_eq!(small.outcome.statistics.map(|statistics| statistics.distinct_states), Some(7));
}

#[test]
fn check_names_the_variable_that_keeps_growing() {
    let spec = "VARIABLES on, log\nInit == on = TRUE /\\ log = <<>>\nNext == on' = ~on /\\ log' = Append(log, on)\nInv == log # <<FALSE>>";
    let limited = |seconds| {
        run_with(&input(spec, PLAIN), &Options { timeout: Some(Duration::from_secs(seconds)), ..options(Method::Auto) })
    };
    assert!([1, 4, 16].into_iter().map(limited).any(|run| reason(&run).contains("the variable log keeps growing")));
}

#[test]
fn a_lemma_that_needs_narrow_shapes_is_not_reported_as_proved() {
    // Until the shapes let `open` be true, `x = 0` is inductive. What follows that cannot be encoded.
    let spec = r#"VARIABLES open, x
Init == open = FALSE /\ x = 0
Next == \/ \E key \in 0..1000000000 : key * 3 = 370370367 /\ open' = TRUE /\ x' = x
        \/ open /\ x' = RandomElement({1, 2}) /\ open' = open
Inv == x = 0"#;
    let run = run_with(&input(spec, PLAIN), &pdr_alone());
    assert!(matches!(run.outcome.answer(Question::Invariant(0)), Some(Answer::Unknown(_))));
}

#[test]
fn a_guess_that_fails_in_a_rare_initial_state_is_dropped() {
    // Every sample has `a = b`, and every step keeps that.
    let spec = r"VARIABLES a, b, n
Init == a \in BOOLEAN /\ n = 0 /\ \E key \in 0..1000000000 : b = (a # (key = 123456789))
Next == a' = ~a /\ b' = ~b /\ n' = (n + 1) % 9
Inv == n = 8 => a = b";
    let options = Options { reductions: Reductions { unrolling: false, ..Reductions::default() }, ..options(INDUCT) };
    assert_eq!(run_with(&input(spec, PLAIN), &options).verdict(), Verdict::Invariant);
}

#[test]
fn a_guess_falls_with_the_guess_that_it_rested_on() {
    // No walk finds the keys, so only the solver can refute `a = b`, and after that `b = c`.
    let spec = r"VARIABLES a, b, c
Init == a = FALSE /\ b = FALSE /\ c = FALSE
Next == \/ a' = ~a /\ b' = ~b /\ c' = ~c
        \/ \E key \in 0..1000000000 : \/ key * 3 = 370370367 /\ a' = ~a /\ UNCHANGED <<b, c>>
                                      \/ key * 7 = 864197523 /\ a # b /\ c' = ~c /\ UNCHANGED <<a, b>>
Inv == b = c";
    let options = Options {
        reductions: Reductions { unrolling: false, induction: false, ..Reductions::default() },
        ..options(INDUCT)
    };
    assert_eq!(run_with(&input(spec, PLAIN), &options).verdict(), Verdict::Invariant);
}
