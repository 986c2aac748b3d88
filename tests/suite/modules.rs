//! Modules, instances, subexpression names and levels.

use crate::helper::{check, folder, rejection, run_with};
use tla_smt::model::Fault;
use tla_smt::{Input, Options, Verdict};

#[track_caller]
fn holds(body: &str, config: &str) {
    let run = check(body, config);
    assert_eq!(run.verdict(), Verdict::Ok, "{run}");
}

#[track_caller]
fn refused(body: &str, message: &str) {
    let rejection = rejection(body, "");
    assert_eq!(rejection.fault, Fault::Spec, "{rejection}");
    assert!(rejection.to_string().contains(message), "{rejection}");
}

const ADDER: &str =
    "\\* A nested module.\n---- MODULE Adder ----\nCONSTANT C\nPlus(n) == n + C\nLOCAL Hidden == 1\n====\n";

#[test]
fn an_instance_takes_parameters() {
    holds(&format!("{ADDER}I(c) == INSTANCE Adder WITH C <- c\nASSUME I(1)!Plus(I(10)!Plus(100)) = 111"), "");
    holds(&format!("{ADDER}I(C) == INSTANCE Adder\nASSUME {{I(k)!Plus(1) : k \\in 1..2}} = {{2, 3}}"), "");
}

#[test]
fn the_parameter_of_an_instance_may_depend_on_the_state() {
    let spec = "VARIABLE x\n---- MODULE Cell ----\nCONSTANT Max\nVARIABLE v\nFits == v <= Max\n====
        I(m) == INSTANCE Cell WITH Max <- m, v <- x\nInit == x = 1\nNext == x' = x\nInv == I(2 * x)!Fits";
    holds(spec, "INVARIANT Inv");
}

#[test]
fn an_instance_in_a_let_sees_the_names_around_it() {
    holds(&format!("{ADDER}F(C) == LET I == INSTANCE Adder IN I!Plus(1)\nASSUME F(F(5)) = 7"), "");
}

#[test]
fn an_instance_exports_neither_local_definitions_nor_parameters() {
    refused(&format!("{ADDER}I == INSTANCE Adder WITH C <- 1\nX == I!Hidden"), "exports no definition of `Hidden`");
    refused(&format!("{ADDER}INSTANCE Adder WITH C <- 1\nX == C"), "`C` is not defined");
    refused(&format!("{ADDER}I == INSTANCE Adder"), "no value for `C`");
}

#[test]
fn enabled_ranges_over_the_variables_of_its_own_module() {
    let spec = "VARIABLE x
        ---- MODULE Pair ----
        VARIABLES u, v
        Step == u' = u /\\ v' = v + 1
        Can(A) == ENABLED A
        Own == Can(Step)
        ====
        I == INSTANCE Pair WITH u <- x, v <- x
        Init == x = 0
        Next == x' = x
        Inv == I!Own /\\ ~ENABLED I!Step /\\ ~I!Can(I!Step)";
    holds(spec, "INVARIANT Inv");
}

#[test]
fn operators_are_passed_with_the_names_that_they_capture() {
    let spec = "Twice(F(_), x) == F(F(x))
        Both(G(_, _), x) == Twice(LAMBDA y : G(y, x), x)
        ASSUME Both(+, 5) = 15 /\\ Both(\\cup, {1}) = {1}
        ASSUME \\A k \\in 1..3 : LET RECURSIVE Down(_) Down(n) == IF n = 0 THEN k ELSE Down(n - 1) IN Twice(Down, 2) = k
        ASSUME [<<a, b>> \\in {<<1, 2>>}, c \\in {3} |-> a + b * c][<<1, 2>>, 3] = 7";
    holds(spec, "");
}

#[test]
fn labels_and_positions_name_subexpressions() {
    let spec = "F(a) == \\A k \\in {1} : body(k) :: <<a + k, LET G(m) == m * a IN G(2)>>
        Apply(Op(_, _), x, y) == Op(x, y)
        ASSUME F(10)!1 = {1} /\\ F(10)!(5)!<< = 15 /\\ F(10)!body(7)!2!G(3) = 30 /\\ Apply(F!@!1, 1, 2) = 3";
    holds(spec, "");
}

#[test]
fn strings_are_ordered_by_first_appearance_starting_with_the_configuration() {
    let spec = "CONSTANT C\nUnused == \"zebra\"\nLeast(S) == CHOOSE s \\in S : TRUE\n\
        ASSUME Least({\"ant\", \"zebra\"}) = \"zebra\" /\\ Least({\"zebra\", \"yak\"}) = \"yak\"";
    holds(spec, "CONSTANT C = \"yak\"");
}

#[test]
fn a_module_is_found_beside_the_spec_before_the_included_folders_and_the_library() {
    let module = |name: &str, body: &str| format!("---- MODULE {name} ----\n{body}\n====\n");
    let files = folder(&[
        ("Main.tla", &module("Main", "EXTENDS Functions, Near, Far\nASSUME <<Range, N, F>> = <<1, 2, 3>>")),
        ("Functions.tla", &module("Functions", "Range == 1")),
        ("Near.tla", &module("Near", "N == 2")),
        ("lib/Near.tla", &module("Near", "N == 0")),
        ("lib/Far.tla", &module("Far", "F == 3")),
    ]);
    let input = Input { include: vec![files.path().join("lib")], ..Input::file(files.path().join("Main.tla")) };
    assert_eq!(run_with(&input, &Options::default()).verdict(), Verdict::Ok);
}

#[test]
fn a_missing_module_is_an_error_unless_other_tools_have_it() {
    refused("INSTANCE Sequence", "did you mean `Sequences`?");
    assert_eq!(rejection("INSTANCE IOUtils", "").fault, Fault::Unsupported);
}

#[test]
fn a_spec_may_define_a_name_that_the_library_also_has() {
    holds("Before == Len(<<1>>)\nLen(s) == 7\nASSUME Before = 1 /\\ Len(<<1>>) = 7", "");
}

#[test]
fn modules_that_need_themselves_are_refused() {
    refused("---- MODULE A ----\nEXTENDS B\n====\n---- MODULE B ----\nEXTENDS A\n====", "A -> B -> A");
    refused("---- MODULE A ----\nCONSTANT C\nX == LET I == INSTANCE A IN I!X\n====", "nested more than");
}

#[test]
fn names_must_be_defined_once_and_before_use() {
    refused("A == B\nB == 1", "defined later");
    refused("F(n) == F(n)", "RECURSIVE");
    refused("A == 1\nB == \\E A \\in {} : TRUE", "`A` is already defined");
    refused("RECURSIVE F(_)", "declared RECURSIVE but not defined");
    refused("F(a) == a\nB == F(1, 2)", "takes 1 argument");
    refused("A == [f |-> 1, f |-> 2]", "given twice");
    refused("A == SumSet({})", "add FiniteSetsExt to EXTENDS");
}

#[test]
fn levels_are_checked() {
    refused("VARIABLE x\nA == (x')'", "can be primed");
    refused("VARIABLE x\nP(a) == a'\nA == P(x')", "has a prime already");
    refused("VARIABLE x\nA == [](x' = x)", "must allow stuttering");
    refused("VARIABLE x\nA == x' = x /\\ <>(x = 1)", "cannot be combined");
    refused("VARIABLE x\nASSUME x = 1\nInit == x = 1\nNext == x' = x", "cannot be an ASSUME");
    refused(
        "VARIABLE x\n---- MODULE M ----\nCONSTANT C\nVARIABLE y\n====\nINSTANCE M WITH C <- x, y <- x",
        "by a constant",
    );
}
