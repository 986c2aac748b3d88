//! `bmc`.

use crate::helper::{input, run_with};
use crate::solving::{PLAIN, bmc, expect, options};
use tla_smt::outcome::{Answer, Extent, Question};
use tla_smt::run::{Method, Options, Verdict};

const COUNTER: &str = "VARIABLE x\nInit == x = 0\nNext == x' = x + 1\n";

/// Sampling cannot guess the key, so the shapes are too narrow for all that lies behind it.
pub const LOCKED: &str = r"VARIABLES open, x, q
Init == open = FALSE /\ x = 0 /\ q = <<>>
Next == \/ \E key \in 0..1000000000 : key * 3 = 370370367 /\ open' = TRUE /\ UNCHANGED <<x, q>>
        \/ open /\ x < 3 /\ x' = x + 1 /\ q' = Append(q, x) /\ UNCHANGED open
";

#[test]
fn the_depth_counts_steps() {
    let spec = format!("{COUNTER}Inv == x < 5");
    expect(bmc(4), &spec, PLAIN, Verdict::Bounded, 0);
    expect(bmc(5), &spec, PLAIN, Verdict::Invariant, 6);
    expect(bmc(0), &format!("{COUNTER}Inv == x > 0"), PLAIN, Verdict::Invariant, 1);
}

#[test]
fn an_overflow_widens_the_shapes() {
    let spec = format!("{LOCKED}Inv == q # <<0, 1, 2>>");
    expect(bmc(3), &spec, PLAIN, Verdict::Bounded, 0);
    expect(bmc(4), &spec, PLAIN, Verdict::Invariant, 5);
    expect(bmc(9), &spec, PLAIN, Verdict::Invariant, 5);
}

#[test]
fn an_overflow_in_init_widens_the_shapes() {
    let spec = r#"VARIABLE x
Init == \E key \in 0..1000000000 : x = IF key = 123456789 THEN {"rare"} ELSE {}
Next == UNCHANGED x
Inv == x = {}"#;
    expect(bmc(2), spec, PLAIN, Verdict::Invariant, 1);
}

#[test]
fn ties_go_to_invariants_then_action_properties_then_errors_then_deadlock() {
    let spec = r"VARIABLE x
Init == x = 0
Next == \/ x = 0 /\ x' \in 1..5
        \/ x \in 1..3 /\ x' = x
        \/ x = 4 /\ x' = 1 \div (x - 4)
Inv == x # 2
Later == x # 1
Step == [][x' # 3]_x";
    let first = |config: &str, verdict| expect(bmc(3), spec, &format!("INIT Init NEXT Next {config}"), verdict, 2);
    assert_eq!(first("INVARIANTS Inv Later PROPERTY Step", Verdict::Invariant).violated(), Some("Inv"));
    assert_eq!(first("INVARIANTS Later Inv", Verdict::Invariant).violated(), Some("Later"));
    first("PROPERTY Step", Verdict::Property);
    first("", Verdict::EvalError);
}

#[test]
fn a_state_beyond_a_constraint_is_checked_but_not_expanded() {
    let spec = format!("{COUNTER}Small == x < 3\nShort == x' < 3\nInv == x # 3\nFar == x # 4");
    for bound in ["CONSTRAINT Small", "ACTION_CONSTRAINT Short"] {
        expect(bmc(8), &spec, &format!("INIT Init NEXT Next {bound} INVARIANT Inv"), Verdict::Invariant, 4);
        expect(bmc(8), &spec, &format!("INIT Init NEXT Next {bound} INVARIANT Far"), Verdict::Bounded, 0);
    }
}

#[test]
fn deadlock_means_that_no_choice_works() {
    let spec = |choices: &str| {
        format!("VARIABLE x\nInit == x = 0\nNext == \\E n \\in {choices} : n > x * 400000 /\\ x' = x + 1")
    };
    expect(bmc(6), &spec("1..1000000"), "INIT Init NEXT Next", Verdict::Deadlock, 4);
    expect(bmc(2), &spec("1..1000000"), "INIT Init NEXT Next", Verdict::Bounded, 0);
    expect(bmc(6), &spec("Nat"), "INIT Init NEXT Next", Verdict::Bounded, 0);
}

#[test]
fn errors_and_assertions_are_found_wherever_they_occur() {
    expect(bmc(5), &format!("{COUNTER}Inv == 6 \\div (2 - x) > 0"), PLAIN, Verdict::EvalError, 3);
    let asserting = "VARIABLE x\nInit == x = 0\nNext == Assert(x < 2, \"big\") /\\ x' = x + 1\nInv == TRUE";
    expect(bmc(5), asserting, PLAIN, Verdict::Assertion, 3);
    let in_init = "VARIABLE x\nInit == \\E n \\in 0..2 : x = 4 \\div n\nNext == x' = x\nInv == TRUE";
    expect(bmc(5), in_init, PLAIN, Verdict::EvalError, 0);
}

#[test]
fn an_initial_property_concerns_the_first_state_only() {
    let spec = format!("{COUNTER}Zero == x = 0\nOne == x = 1");
    expect(bmc(3), &spec, "INIT Init NEXT Next PROPERTY Zero", Verdict::Bounded, 0);
    expect(bmc(3), &spec, "INIT Init NEXT Next PROPERTY One", Verdict::Property, 1);
}

#[test]
fn continuing_gives_each_property_its_own_shortest_trace() {
    let spec = input(&format!("{COUNTER}A == x < 4\nB == x < 2\nC == x < 9"), "INIT Init NEXT Next INVARIANTS A B C");
    let run = run_with(&spec, &Options { keep_going: true, ..options(bmc(6)) });
    let answer = |index| run.outcome.answer(Question::Invariant(index));
    assert!(matches!(answer(0), Some(Answer::Violated(trace)) if trace.states.len() == 5));
    assert!(matches!(answer(1), Some(Answer::Violated(trace)) if trace.states.len() == 3));
    assert!(matches!(answer(2), Some(Answer::Holds(Extent::ToDepth(6)))));
}

#[test]
fn a_proof_settles_any_depth() {
    let spec = "VARIABLE x\nInit == x = 0\nNext == x' = (x + 2) % 10\nInv == x # 7";
    expect(bmc(1_000_000_000), spec, PLAIN, Verdict::Bounded, 0);
}

#[test]
fn a_record_that_loses_a_field_widens_the_shapes() {
    let body = r#"VARIABLE r
Init == r = [a |-> 0, b |-> 0]
Next == \E k \in 1..3000 : r' = IF k = 123 THEN [a |-> 0] ELSE r
Inv == "b" \in DOMAIN r"#;
    expect(bmc(2), body, PLAIN, Verdict::Invariant, 2);
}

#[test]
fn a_search_that_stands_in_for_the_solver_keeps_to_the_depth() {
    let body = "VARIABLE x\nInit == x = 0\nNext == x' = (x + RandomElement({1})) % 4\n";
    let verdict = |invariant, depth| {
        let options = options(Method::Bmc { depth, fallback: true });
        run_with(&input(&format!("{body}Inv == {invariant}"), PLAIN), &options).verdict()
    };
    assert_eq!([verdict("x < 3", 2), verdict("x < 3", 3)], [Verdict::Bounded, Verdict::Invariant]);
    assert_eq!(verdict("x < 4", 10), Verdict::Bounded);
}

#[test]
fn a_postcondition_is_not_judged_on_the_states_within_a_depth() {
    let body = r#"VARIABLE x
Init == x = 0
Next == x' = (x + RandomElement({1})) % 9
Inv == TRUE
Nine == TLCGet("stats").distinct = 9"#;
    let spec = input(body, &format!("{PLAIN} POSTCONDITION Nine"));
    let verdict = |method| run_with(&spec, &options(method)).verdict();
    assert_eq!(verdict(Method::Auto), Verdict::Ok);
    assert_eq!(verdict(Method::Bmc { depth: 2, fallback: true }), Verdict::Unknown);
}
