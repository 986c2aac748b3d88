//! Constants, overrides, and the splitting of specifications and properties.

use crate::helper::{check, input, rejection, run_with};
use tla_smt::model::Fault;
use tla_smt::{Input, Options, Run, Verdict};

fn states(run: &Run) -> u64 {
    run.outcome.statistics.as_ref().unwrap().distinct_states
}

const ANY_NUMBER: &str = "VARIABLE x\nInit == x = 0\nNext == x' \\in Nat\n";

#[test]
fn a_built_in_operator_can_be_replaced_in_terms_of_itself() {
    let spec = format!("{ANY_NUMBER}Small == {{n \\in -5..2 : n \\in Nat}}");
    assert_eq!(states(&check(&spec, "CONSTANT Nat <- Small")), 3);
}

#[test]
fn an_override_for_a_module_reaches_its_instances_only() {
    let spec = "---- MODULE A ----\nEXTENDS Naturals\nI == INSTANCE B WITH C <- 1\nLimit == 5\nSmall == 0..1\nTwo == 2
        ASSUME I!Limit = 2 /\\ I!Sum = 3 /\\ Limit = 5 /\\ ~I!IsNat(9) /\\ 9 \\in Nat\n====
---- MODULE B ----\nEXTENDS Naturals\nCONSTANT C\nLimit == 100\nSum == Limit + C\nIsNat(n) == n \\in Nat\n====";
    assert_eq!(check(spec, "CONSTANTS Limit <- [B] Two  Nat <- [B] Small").verdict(), Verdict::Ok);
}

#[test]
fn an_operator_constant_can_be_listed() {
    assert_eq!(check("CONSTANT F(_)\nASSUME F(1) + F(2) = 30", "CONSTANTS F(1) = 10 F(2) = 20").verdict(), Verdict::Ok);
}

#[test]
fn the_command_line_adds_constants_and_questions_in_the_standard_operators() {
    let spec = "---- MODULE A ----\nCONSTANTS S, T\nVARIABLE x\nInit == x = {}\nNext == \\E s \\in S \\cup T : x' = x \\cup {s}\n====";
    let constants = vec!["S={a, b}".into(), "T = 1..2".into()];
    let asked = Input { constants, invariants: vec!["Cardinality(x) < 4".into()], ..input(spec, "CONSTANT T = {}") };
    let run = run_with(&asked, &Options::default());
    assert_eq!((run.violated(), run.trace().unwrap().states.len()), (Some("Cardinality(x) < 4"), 5));
}

#[test]
fn configuration_mistakes_are_named() {
    for (config, message) in [
        ("INIT Init", "has no NEXT"),
        ("INVARIANT Next", "cannot be an INVARIANT"),
        ("PROPERTY Next", "cannot be a PROPERTY"),
        ("INVARIANT Innit", "did you mean `Init`?"),
        ("SPECIFICATION Init", "has no next-state action"),
        ("CONSTANT Len <- Init", "parameters differ"),
        ("CONSTANT x = 1", "not a constant or a definition"),
        ("CONSTANT Nat <- [Nowhere] Init", "does not use a module"),
    ] {
        let rejection = rejection(ANY_NUMBER, config);
        assert!(rejection.fault == Fault::Config && rejection.to_string().contains(message), "{config}: {rejection}");
    }
}

#[test]
fn a_property_is_split_through_definitions_and_quantifiers() {
    let spec = "VARIABLE x\nSpec == x = 0 /\\ [][x' = (x + 1) % 3]_x /\\ WF_x(x' = (x + 1) % 3)
        Each(P(_)) == \\A n \\in 1..2 : P(n)
        Often(F) == []<>F
        Prop == x = 0 /\\ [][x' # x]_x /\\ Each(LAMBDA n : [](x # -n) /\\ Often(x = n))";
    let run = check(spec, "PROPERTY Prop");
    let problem = &run.problem;
    let parts = [problem.initial_properties.len(), problem.action_properties.len(), problem.invariants.len()];
    assert_eq!((run.verdict(), parts, problem.liveness.len()), (Verdict::Ok, [1, 1, 2], 2), "{run}");
}

#[test]
fn several_next_state_actions_are_conjoined() {
    let spec = "VARIABLES x, y\nSpec == x = 0 /\\ y = 0 /\\ [][x' = 1 - x]_x /\\ [][y' = (y + 1) % 3]_y";
    assert_eq!(states(&check(spec, "SPECIFICATION Spec")), 6);
}

#[test]
fn a_formula_that_no_engine_can_check_is_not_decided() {
    let spec = "VARIABLE x\nInit == x = 0\nNext == x' = x\nHidden == \\EE y : [](y = x)";
    assert_eq!(rejection(spec, "PROPERTY Hidden").fault, Fault::Unsupported);
}

#[test]
fn fairness_that_cannot_be_expanded_matters_to_liveness_only() {
    let spec = "VARIABLE x\nSet(n) == x' = n % 2\nSpec == x = 0 /\\ [][Set(x + 1)]_x /\\ \\A n \\in Nat : WF_x(Set(n))
        Moves == <>(x = 1)\nStill == Spec /\\ \\A n \\in Nat : [][x' # n]_x";
    assert_eq!(states(&check(spec, "SPECIFICATION Spec")), 2);
    assert_eq!(rejection(spec, "SPECIFICATION Spec PROPERTY Moves").fault, Fault::Unsupported);
    assert_eq!(rejection(spec, "SPECIFICATION Still").fault, Fault::Unsupported);
}

const PICKS: &str = "CONSTANTS P, Q, a\nVARIABLE x\nInit == x = {}\nNext == \\E p \\in P \\cup Q : x' = x \\cup {p}
    Swaps == Permutations(P) \\cup Permutations(Q)\nFirst == CHOOSE p \\in P : TRUE
    Named == x # {a}\nChosen == x # {First}\nFills == <>(x # {})";
const PICKS_CONFIG: &str = "CONSTANTS P = {b, a} Q = {c, d} a = a SYMMETRY Swaps";

#[test]
fn symmetry_is_closed_to_a_group() {
    let run = check(PICKS, PICKS_CONFIG);
    assert_eq!((run.problem.symmetry.len(), states(&run)), (3, 9));
}

#[test]
fn symmetry_is_set_aside_where_it_could_hide_an_error() {
    for (question, verdict) in [
        ("INVARIANT Named", Verdict::Invariant),
        ("INVARIANT Chosen", Verdict::Invariant),
        ("PROPERTY Fills", Verdict::Property),
    ] {
        let run = check(PICKS, &format!("{PICKS_CONFIG} {question}"));
        assert!(run.verdict() == verdict && run.to_string().contains("SYMMETRY Swaps is set aside"), "{run}");
    }
}

#[test]
fn a_postcondition_reads_the_size_of_the_search() {
    let spec = "VARIABLE x\nInit == x = 0\nNext == x' = 1 - x\nIs(n) == TLCGet(\"stats\").distinct = n\nTwo == Is(2)\nTen == Is(10)";
    assert_eq!(check(spec, "POSTCONDITION Two").verdict(), Verdict::Ok);
    assert_eq!(check(spec, "POSTCONDITION Ten").violated(), Some("Ten"));
}
