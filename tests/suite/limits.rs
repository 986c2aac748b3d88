//! Input past a limit is refused with a reason, and input below it is checked. docs/limits.md lists the limits.

use crate::helper::{check, rejection};
use tla_smt::report::json;
use tla_smt::run::Verdict;
use tla_smt::syntax::MAX_NESTING;

const FAR_TOO_DEEP: usize = 100_000;

#[track_caller]
fn assert_refused(body: &str, config: &str, reason: &str) {
    let errors = rejection(body, config).diagnostics;
    assert!(errors.len() == 1 && errors[0].message.contains(reason), "{errors:?}");
}

#[track_caller]
fn assert_undecided(body: &str, reason: &str) {
    let report = json::run(&check(body, ""));
    assert!(report["verdict"] == "unknown" && report["reason"].as_str().unwrap().contains(reason), "{report}");
}

/// What comes before and after `TRUE` at each level.
const NESTINGS: &[(&str, &str)] =
    &[("(", ")"), ("~ ~ ", ""), ("/\\ ", ""), ("<<", ">>[1]"), ("IF FALSE THEN FALSE ELSE ", "")];

fn nest((before, after): (&str, &str), depth: usize) -> String {
    format!("ASSUME {}TRUE{}", before.repeat(depth), after.repeat(depth))
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let chains = [("1 + ", ""), ("", "'"), ("(", ""), ("\\E a, b \\in {} : ", "")];
    for &nesting in NESTINGS.iter().chain(&chains) {
        assert_refused(&nest(nesting, FAR_TOO_DEEP), "", "levels deep");
    }
    assert_refused(&("---- MODULE M ----\n".repeat(FAR_TOO_DEEP)), "", "levels deep");
    assert_refused("CONSTANT C", &format!("CONSTANT C = {}", "{".repeat(FAR_TOO_DEEP)), "levels deep");
    assert_refused(
        &format!("(* --algorithm A {{ {{ {}skip }} }} *)", "if (TRUE) ".repeat(FAR_TOO_DEEP)),
        "",
        "levels deep",
    );
}

#[test]
fn nesting_below_the_limit_is_checked() {
    for &nesting in NESTINGS {
        assert_eq!(check(&nest(nesting, MAX_NESTING / 2 - 5), "").verdict(), Verdict::Ok);
    }
}

#[test]
fn long_lists_are_not_nesting() {
    let numbers: Vec<_> = (0..20_000).map(|number| number.to_string()).collect();
    let body = format!("ASSUME {}Cardinality({{{}}}) = 20000", "TRUE /\\ ".repeat(20_000), numbers.join(", "));
    assert_eq!(check(&body, "").verdict(), Verdict::Ok);
}

#[test]
fn an_error_deep_in_bulleted_lists_is_found_without_retrying() {
    let lines: String = (0..200).map(|depth| format!("{0}/\\ TRUE\n{0}/\\ (\n", " ".repeat(depth * 4))).collect();
    assert_refused(&format!("ASSUME\n{lines}{}1 +", " ".repeat(800)), "", "expected an expression");
}

#[test]
fn text_that_doubles_at_each_level_is_refused() {
    assert_refused(&nest(("\\E a, b \\in {", "} : TRUE"), 60), "", "expand to more than");
    let macros: String = (0..60).map(|index| format!("macro M{}(a) {{ M{index}(a + a) }}\n", index + 1)).collect();
    let algorithm = format!("(* --algorithm A {{ macro M0(a) {{ await a > 0 }} {macros} {{ a: M60(1) }} }} *)");
    assert_refused(&algorithm, "", "expands to more than");
}

#[test]
fn endless_recursion_is_undecided() {
    assert_undecided("RECURSIVE F(_) F(n) == 1 + F(n + 1) ASSUME F(0) > 0", "recursion");
    assert_undecided("f[n \\in Nat] == 1 + f[n + 1] ASSUME f[0] > 0", "recursion");
}

#[test]
fn values_too_large_to_build_are_undecided() {
    assert_undecided("ASSUME {Cardinality(s) : s \\in SUBSET (1..100)} # {}", "too many");
    assert_undecided("ASSUME 2^(2^40) > 0", "binary digits");
    assert_undecided("ASSUME [a \\in 1..10^5 |-> [b \\in 1..10^5 |-> a]] # <<>>", "512 MB");
    assert_refused(&format!("ASSUME 0 < {}", "9".repeat(1_000_000)), "", "digits");
    assert_eq!(check("ASSUME {1, 100} \\in SUBSET (1..100) /\\ 2^1000 > 0", "").verdict(), Verdict::Ok);
}

#[test]
fn modules_that_extend_each_other_are_refused() {
    let modules = "---- MODULE Spec ----\nEXTENDS Other\n====\n---- MODULE Other ----\nEXTENDS Spec\n====";
    assert_refused(modules, "", "Spec -> Other -> Spec");
}

#[test]
fn a_spec_of_twenty_thousand_lines_is_checked() {
    let definitions: String = (0..20_000).map(|index| format!("D{} == D{index} + 1\n", index + 1)).collect();
    let run = check(&format!("VARIABLE x\nD0 == x\n{definitions}Init == x = 0\nNext == x' = D20000 % 7"), "");
    assert_eq!((run.verdict(), run.outcome.statistics.unwrap().distinct_states), (Verdict::Ok, 7));
}
