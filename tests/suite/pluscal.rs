//! What algorithms mean, and the messages about them. The counts are TLC's for the standard translation.

use crate::helper::{check, input, rejection, run_with, snapshot};
use tla_smt::engine::explicit::Source;
use tla_smt::model::Input;
use tla_smt::report::text;
use tla_smt::run::{Method, Options, Run, Verdict};

fn search(algorithm: &str, definitions: &str, config: &str) -> Run {
    let input = input(&format!("(* {algorithm} *)\n{definitions}"), &format!("SPECIFICATION Spec {config}"));
    run_with(&input, &Options { method: Method::Explicit(Source::Fastest), ..Options::default() })
}

/// The number of states of an algorithm that has no error.
#[track_caller]
fn states(algorithm: &str) -> u64 {
    let run = search(algorithm, "", "");
    assert_eq!(run.verdict(), Verdict::Ok, "{}", text::run(&run, Default::default()));
    run.outcome.statistics.unwrap().distinct_states
}

fn terminates(algorithm: &str) -> bool {
    let verdict = search(algorithm, "", "PROPERTY Termination").verdict();
    assert!(matches!(verdict, Verdict::Ok | Verdict::Property), "{verdict:?}");
    verdict == Verdict::Ok
}

#[test]
fn both_syntaxes_mean_the_same() {
    let c = r"--algorithm A { variables x \in 0..2, y;
        macro Add(v, n) { v := v + n }
        process (P \in 1..2) variable own = self; {
          a: while (x < 3) { if (x = 0) { Add(x, 2) } else if (x = 1) Add(x, own); else { x := 3; b: skip } };
          c: either with (i \in {1, 2}, j = i + 1) { y := j } or { await x > 3; goto Done } or y := 0;
          d: own := 0 } }";
    let p = r"--algorithm A variables x \in 0..2; y;
        macro Add(v, n) begin v := v + n end macro;
        process P \in 1..2 variable own = self; begin
          a: while x < 3 do if x = 0 then Add(x, 2) elsif x = 1 then Add(x, own) else x := 3; b: skip end if end while;
          c: either with i \in {1, 2}, j = i + 1 do y := j end with or when x > 3; goto Done or y := 0 end either;
          d: own := 0
        end process end algorithm";
    assert_eq!((states(c), states(p)), (59, 59));
}

#[test]
fn a_step_reads_what_it_has_assigned_but_definitions_do_not() {
    let algorithm = "--algorithm A { variables x = 1, y = 2, f = <<0, 0>>; define { Old == x }
        { a: x := y || y := x; assert x = 2 /\\ y = 1 /\\ Old = 1;
             f[x] := 5 || f[y] := f[x] + 1; assert f = <<1, 5>> } }";
    assert_eq!(states(algorithm), 2);
}

#[test]
fn macro_arguments_keep_their_grouping_and_may_be_parts_of_variables() {
    let algorithm = "--algorithm A { variable r = [f |-> <<0>>];
        macro Set(f, n) { f[1] := n * 2 } macro Outer(n) { Set(r.f, n + 1) }
        { a: Outer(2); assert r.f = <<6>> } }";
    assert_eq!(states(algorithm), 2);
}

#[test]
fn procedures_recurse_and_tail_calls_do_not_grow_the_stack() {
    let algorithm = "--algorithm A { variable result = 1;
        procedure Factorial(n) variable m = n; {
          f: if (n > 1) { call Factorial(n - 1); g: result := result * m }; h: return }
        procedure Even(e) { even: assert Len(stack) = 1; if (e > 0) { call Odd(e - 1); return } else return }
        procedure Odd(o) { odd: call Even(o - 1); return }
        { a: call Factorial(4); b: assert result = 24; call Even(4); c: assert stack = <<>> } }";
    assert_eq!(states(algorithm), 20);
}

#[test]
fn labels_are_added_to_an_unlabelled_sequential_algorithm() {
    assert_eq!(
        states("--algorithm A { variable x = 0; { x := 1; x := 2; while (x < 4) x := x + 1; assert x = 4 } }"),
        6
    );
    let asked = "PlusCal options (label, labelRoot L) --algorithm A { variable x = 0;
        procedure F() { return } process (P = 1) { x := 1; x := 2 } }";
    assert_eq!(search(asked, r#"Inv == x = 1 <=> pc[1] = "L2""#, "INVARIANT Inv").verdict(), Verdict::Ok);
}

#[test]
fn a_single_endless_step_has_no_pc() {
    let algorithm = r"--algorithm A { variable x = 0; process (P \in 1..2) { a: while (TRUE) x := (x + self) % 3 } }";
    let run = search(algorithm, "", "");
    assert_eq!(run.problem.program.state_variables().iter().map(|name| &name.text[..]).collect::<Vec<_>>(), ["x"]);
}

#[test]
fn equal_names_are_told_apart() {
    let algorithm = "--algorithm A {
        process (P = 1) variable v = 1; { a: v := v + 1 } process (Q = 2) variable v = 5; { a: v := v + self } }";
    let invariant = r#"Inv == (v_ = 1 <=> pc[1] = "a_") /\ (v = 7 <=> pc[2] = "Done")"#;
    let run = search(algorithm, invariant, "INVARIANT Inv");
    assert_eq!(run.verdict(), Verdict::Ok);
    let step = &run.problem.algorithm.unwrap().steps[0];
    assert_eq!((&step.action[..], &step.label.text[..], &step.owner[..]), ("a_", "a", "P"));
}

#[test]
fn self_and_stack_are_ordinary_names_where_the_algorithm_declares_them() {
    let algorithm = r"--algorithm A { variable stack = <<>>;
        process (P = 1) { a: stack := Append(stack, 5); assert stack = <<5>> /\ \E self \in {2} : self = 2 } }";
    assert_eq!(states(algorithm), 2);
}

#[test]
fn each_process_chooses_its_initial_value_from_its_own_set() {
    assert_eq!(states(r"--algorithm A { process (P \in 1..2) variable v \in 1..self; { a: assert v <= self } }"), 8);
}

#[test]
fn fairness_follows_the_processes_and_their_labels() {
    let waiter = |fairness: &str, mark: &str| {
        format!(
            "--algorithm A {{ variables on = FALSE, seen = FALSE;
              fair process (Blink = 1) {{ blink: while (~seen) on := ~on }}
              {fairness} process (Wait = 2) {{ wait:{mark} await on; seen := TRUE }} }}"
        )
    };
    let cases = [("", "", false), ("fair", "", false), ("fair+", "", true), ("fair", "+", true), ("fair+", "-", false)];
    for (fairness, mark, expected) in cases {
        assert_eq!(terminates(&waiter(fairness, mark)), expected, "{fairness} process, label:{mark}");
    }
    assert!(terminates(&format!("PlusCal options (sf) {}", waiter("", ""))));
    assert!(terminates("--fair algorithm A { { a: skip } }"));
    assert!(!terminates("--algorithm A { { a: skip } }"));
    assert!(terminates("--algorithm A { procedure F() { f: return } fair process (P = 1) { a: call F() } }"));
}

#[test]
fn the_termination_option_is_checked_when_there_is_no_configuration() {
    let spec = input("(* PlusCal options (termination) --algorithm A { { a: while (1 = 1) skip } } *)", "");
    assert_eq!(run_with(&Input { config: None, ..spec }, &Options::default()).violated(), Some("Termination"));
}

#[test]
fn a_failed_assertion_points_into_the_algorithm() {
    let run = search("--algorithm A { variable x = 0; {\n a: x := 1;\n b: assert x = 0 } }", "", "");
    assert_eq!(run.verdict(), Verdict::Assertion);
    assert_eq!(tla_smt::report::json::run(&run)["location"]["line"], 5);
}

#[test]
fn a_comment_that_only_mentions_an_algorithm_is_a_comment() {
    assert_eq!(check("(* The --algorithm keyword is not used here. *) ASSUME TRUE", "").verdict(), Verdict::Ok);
}

#[test]
fn missing_labels_say_where_and_why() {
    let body = "(* --algorithm A { variable x = 0;
  procedure F() { f: return }
  process (P = 1) {
    x := 1;
    x := 2;
    while (x < 3) { call F(); skip };
    a: if (x = 0) { goto a };
    skip;
    b: with (i \\in {1}) { x := i; x := i }
  } } *)";
    snapshot("pluscal_missing_labels", &text::rejection(&rejection(body, "")));
}

#[test]
fn mistakes_are_reported_in_the_algorithm() {
    let mistakes = [
        "{ a: count = 1 }",
        "{ a: count := 1 count := 2 }",
        "{ a: cuont := 1 }",
        "{ a: count := Missing }",
        "{ start: goto strat }",
        "{ a: skip; a: skip }",
        "{ a: return }",
        "{ a: with (count \\in {1}) skip }",
        "macro M(v) { v := 1 } { a: M(1 + 1) }",
        "macro M() { M() } { a: M() }",
        "procedure F(n) { f: return } { a: call F() }",
    ];
    let report = |code| rejection(&format!("(* --algorithm A {{ variable count = 0;\n{code} }} *)"), "");
    snapshot("pluscal_errors", &mistakes.map(|code| text::rejection(&report(code))).concat());
}
