//! Shrunken specs on which two engines can be led to disagree.

use crate::helper::{input, run_with};
use crate::solving::{INDUCT, PLAIN, bmc, expect, options, summary};
use tla_smt::engine::explicit::Source;
use tla_smt::run::{Method, Verdict};

/// The power cannot be encoded once `z` is widened to an unbounded integer, though the first levels were clean before.
#[test]
fn widening_does_not_assume_away_what_it_cannot_encode() {
    let body = r"VARIABLES y, z
Init == y = 0 /\ z = -1
Next == \/ y' = (2 ^ (z + 3)) % 3 /\ UNCHANGED z
        \/ \E k \in 1..9000 : k = 1234 /\ z' = (z % 4) - 1 /\ UNCHANGED y
Inv == <<y, z>> # <<1, 1>>";
    let verdict = run_with(&input(body, PLAIN), &options(INDUCT)).verdict();
    assert!(matches!(verdict, Verdict::Invariant | Verdict::Unknown), "{verdict:?}");
}

/// Most states look stuck to the solver until it learns which choice works, and it forgets that when `z` is widened.
#[test]
fn states_that_only_look_stuck_are_still_expanded_after_widening() {
    let body = r"VARIABLES x, z
Init == x \in 0..80 \cup {777} /\ z = 0
Next == \E k \in 0..2000 : k = x /\ x' = x /\ z' = IF x = 777 THEN z + 1 ELSE z
Inv == z < 3";
    let run = run_with(&input(body, "INIT Init NEXT Next INVARIANT Inv"), &options(bmc(4)));
    assert_eq!(summary(&run), (Verdict::Invariant, Some("Inv"), 4));
}

/// The set is only described until it is assigned, which lists it.
#[test]
fn a_set_that_cannot_be_listed_fails_even_if_its_step_is_not_taken() {
    let body = r#"VARIABLE y
Init == y = {}
Next == y' = {s \in SUBSET {1} : "way" = 2} /\ FALSE
Inv == TRUE"#;
    expect(bmc(2), body, PLAIN, Verdict::EvalError, 1);
    expect(INDUCT, body, PLAIN, Verdict::EvalError, 1);
}

/// The wide choice makes `n` an unbounded integer, while the other end of the range is one of two.
#[test]
fn a_range_with_one_unbounded_end_has_its_elements() {
    let body = r"VARIABLE n
Init == n = 0
Next == \E k \in 1..6000 : k = 123 /\ n' = n + 1
Inv == n < 3 \/ (IF n = 0 THEN 1 ELSE 0)..(n + 1) = {}";
    expect(bmc(5), body, PLAIN, Verdict::Invariant, 4);
    expect(INDUCT, body, PLAIN, Verdict::Invariant, 4);
}

/// Once a step has all its values, the left of `\/` guards the right. That holds for the first half of a composition too.
#[test]
fn composing_an_action_does_not_make_it_fail() {
    let body = r"VARIABLE n
Init == n = 0
Step == n < 4 /\ n' = n + 1 /\ (n = 0 \/ 8 \div n > 0)
Next == Step \cdot Step
Inv == n # 4";
    expect(bmc(5), body, PLAIN, Verdict::Invariant, 3);
    expect(Method::Explicit(Source::Evaluator), body, PLAIN, Verdict::Invariant, 3);
}

/// The many small values of `cost` make it a word, which cannot also hold the big one.
#[test]
fn the_circuit_keeps_a_big_integer_apart_from_small_ones() {
    let body = r"VARIABLES cost, turn
Infinity == 2^70
Init == cost = 0 /\ turn = 0
Next == turn < 40 /\ turn' = turn + 1 /\ cost' \in {turn, Infinity}
Inv == turn < 40 \/ cost <= 40";
    let run = run_with(&input(body, PLAIN), &options(Method::Explicit(Source::Circuit)));
    assert_eq!(summary(&run), (Verdict::Invariant, Some("Inv"), 41), "{run}");
}
