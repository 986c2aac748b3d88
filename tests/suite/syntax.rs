//! The grammars of TLA+ and of configurations, and their messages.

use crate::helper::{rejection, snapshot};
use crate::printing::shape;
use tla_smt::model::Fault;
use tla_smt::report::text;
use tla_smt::source::FileId;
use tla_smt::syntax::{parse_config, parse_expression, parse_module};

#[track_caller]
fn same(written: &str, explicit: &str) {
    let tree = |text| shape(&parse_expression(FileId(0), text).unwrap_or_else(|errors| panic!("{text}: {errors:?}")).0);
    assert_eq!(tree(written), tree(explicit), "{written}");
}

fn parses(body: &str) -> bool {
    parse_module(FileId(0), &format!("---- MODULE Test ----\n{body}\n====")).is_ok()
}

#[test]
fn operators_group_by_their_precedence_ranges() {
    same("a + b * c - d", "a + ((b * c) - d)");
    same("a - b - c", "(a - b) - c");
    same(r"-x \div 2", r"-(x \div 2)");
    same("-x % 3", "(-x) % 3");
    same("-(f)[1]^2", "-((f[1])^2)");
    same(r"~ a = b /\ c => d", r"((~(a = b)) /\ c) => d");
    same(r"SUBSET S \ {{}}", r"(SUBSET S) \ {{}}");
    same("r.a[1]'", "((r.a)[1])'");
    same("1 + IF a THEN b ELSE c + d", "1 + (IF a THEN b ELSE (c + d))");
    same("k :> 1 @@ f", "(k :> 1) @@ f");
}

#[test]
fn overlapping_ranges_need_parentheses() {
    for text in [r"a /\ b \/ c", "a = b = c", r"A \cup B \cap C", "a + b % c", "a => b => c", "a * l :: b + c"] {
        assert!(parse_expression(FileId(0), text).is_err(), "{text}");
    }
}

#[test]
fn bullets_group_by_their_columns() {
    same("/\\ a\n/\\ \\/ b\n   \\/ c\n/\\ d", r"a /\ (b \/ c) /\ d");
    same("/\\ a\n/\\ b\n=> c", r"(a /\ b) => c");
    same("/\\ a\n/\\ b\n => c", r"a /\ (b => c)");
    same("\\/ \\E x \\in S : p\n\\/ q", r"(\E x \in S : p) \/ q");
    same("\t/\\ a\n        /\\ b = 1\n  \t/\\ c", r"a /\ (b = 1) /\ c");
    same("(* é *) /\\ a => b\n        /\\ c", r"(a => b) /\ c");
}

#[test]
fn synonyms_and_unicode_give_one_tree() {
    same("∀ x ∈ ℕ : ⟨x, 1⟩ ≠ [a ↦ x] ∧ ¬ x ≤ 1", r"\A x \in Nat : <<x, 1>> /= [a |-> x] \land \lnot x =< 1");
    same(r"A \union B", r"A \cup B");
    same(r"\hFF + \b101 + \o17", "255 + 5 + 15");
    same("+(a, -(b, c))", "a + (b - c)");
    same("x=<<1>>", "x = <<1>>");
}

#[test]
fn what_follows_a_bracket_decides_its_form() {
    same(r"[x, y \in S |-> f[x, y]]", r"[x \in S, y \in S |-> f[<<x, y>>]]");
    let form = |text| format!("{:?}", parse_expression(FileId(0), text).unwrap().0.kind);
    assert!(form(r"{x \in S : x \in T}").starts_with("Bind(Filter"));
    assert!(form(r"{(x \in S) : x \in T}").starts_with("Bind(Map"));
    assert!(form(r"{x \in S}").starts_with("Set"));
    assert!(form(r"[x \in S]_v").starts_with("Subscripted(MayStutter"));
    assert!(form(r"WF_I!vars(A)").starts_with("Subscripted(WeakFairness"));
}

#[test]
fn proofs_are_read_and_dropped() {
    let proof = "THEOREM T == ASSUME NEW x \\in S, P PROVE Q
        <1>1. SUFFICES ASSUME NEW CONSTANT F(_) PROVE R
          <2> DEFINE a == 1  f[i \\in S] == 2
          <2>a. PICK y \\in S : y = a BY DEF a, ++
          <2> QED PROOF OMITTED
        <1>2. CASE x = 1 OBVIOUS
        <1> QED BY <1>1, <1>2";
    let file = parse_module(FileId(0), &format!("---- MODULE T ----\n{proof}\nAfter == 1\n====")).unwrap();
    assert_eq!(file.module.units.len(), 2);
    assert!(!parses(&proof.replace("<2> QED PROOF OMITTED", "")));
    assert!(!parses("THEOREM TRUE PROOF"));
}

#[test]
fn words_are_listed_in_order_of_first_appearance() {
    let file =
        parse_module(FileId(0), "text ---- MODULE M ---- b == (* z *) [c |-> \"a\\n\", b |-> c] ==== more").unwrap();
    assert_eq!(file.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>(), ["M", "b", "c", "a\n"]);
}

#[test]
fn a_configuration_has_every_kind_of_entry() {
    let text = r#"CONSTANTS N = -3  S = {a, "b", {TRUE}}  F(1, NEW) = 2  Nat <- [M] Few  \o <- +
        SPECIFICATION Spec  INVARIANT A, I!B  INVARIANTS C  PROPERTY (* none *) CHECK_DEADLOCK FALSE"#;
    let config = parse_config(FileId(0), text).unwrap();
    let constants: Vec<_> = config.constants.iter().map(|constant| constant.name.text.as_str()).collect();
    assert_eq!(constants, ["N", "S", "F", "Nat", r"\o"]);
    assert_eq!(shape(&config.constants[0].setting), "Value(Number(-3))");
    assert_eq!((config.constants[2].arguments.len(), &config.constants[3].module.as_ref().unwrap().text[..]), (2, "M"));
    assert_eq!(config.invariants.iter().map(|name| name.text.as_str()).collect::<Vec<_>>(), ["A", "I!B", "C"]);
    assert_eq!(config.check_deadlock, Some(false));
}

#[test]
fn a_configuration_may_follow_the_modules_of_a_file() {
    let text = "---- MODULE M ----\nA == 1\n====\n---- CONFIG M ----\nINVARIANT A\n====\nmore ?";
    assert_eq!(parse_config(FileId(0), text).unwrap().invariants.len(), 1);
}

#[test]
fn a_section_that_only_tlc_knows_is_not_skipped() {
    assert_eq!(rejection("A == TRUE", "_POSSIBLE A").fault, Fault::Unsupported);
}

#[test]
fn one_run_reports_each_broken_definition() {
    let body = r"VARIABLE x
Unfinished == x +
Open == (1 + 2
Mistyped = 3
Unequal == x != 3
NoElse == IF x THEN 1
Mixed == x = 1 /\ x = 2 \/ x = 3
Outdented == /\ x = (1
             )
Compared == {y \in S : y == 2}
Arms == CASE x -> 1 OTHER -> 2";
    snapshot("syntax_errors", &text::rejection(&rejection(body, "")));
}

#[test]
fn stray_characters_and_open_strings_are_reported() {
    snapshot("lexical_errors", &text::rejection(&rejection("A == 'é'\nB == \"open\n(* never closed", "")));
}

#[test]
fn one_run_reports_each_broken_section_of_a_configuration() {
    let config = "SPECIFICATON Spec\nCONSTANT N = <<1>>\nINIT A\nINIT B\nCHECK_DEADLOCK no";
    snapshot("config_syntax_errors", &text::rejection(&rejection("", config)));
}
