//! The binary: finding the model, JSON, exit codes and limits.

use crate::helper::{execute, folder};

const COUNT: &str = "---- MODULE Count ----\nEXTENDS Naturals, TLC\nCONSTANT N\nVARIABLE x\n\
    Init == x = 0 /\\ PrintT(\"starting\")\nNext == x < N /\\ x' = x + 1\nDouble == 2 * N\n====\n";

#[test]
fn each_verdict_has_its_exit_code_and_one_json_object() {
    let files = folder(&[("Count.tla", COUNT), ("Count.cfg", "CONSTANT N = 3"), ("Broken.tla", "nothing")]);
    for (arguments, verdict, code) in [
        (&["check", "--no-deadlock"][..], "ok", 0),
        (&["simulate", "--depth", "2", "--behaviors", "3"], "bounded", 0),
        (&["check"], "deadlock", 11),
        (&["check", "Count.cfg", "--invariant", "x < 2"], "invariant", 12),
        (&["check", "Count", "--property", "[][x' < 2]_x"], "property", 13),
        (&["check", "--invariant", "Assert(x < 1, 0)"], "assertion", 14),
        (&["check", "--invariant", "1 \\div x = 1"], "eval-error", 75),
        (&["check", "Broken.tla"], "spec-error", 150),
        (&["check", "Absent.tla"], "spec-error", 150),
        (&["check", "--invariant", "y < 2"], "config-error", 151),
        (&["check", "--constant", "M=2"], "config-error", 151),
        (&["check", "--workers", "none"], "config-error", 151),
        (&["eval", "x", "Count.tla"], "config-error", 151),
    ] {
        let finished = execute(&files, &[arguments, &["--format", "json"]].concat());
        assert_eq!((finished.json()["verdict"].as_str(), finished.code), (Some(verdict), code), "{arguments:?}");
    }
}

#[test]
fn print_goes_to_standard_error_and_a_pipe_gets_no_colour() {
    let finished = execute(folder(&[("Count.tla", COUNT)]), &["check", "--constant", "N=1"]);
    assert!(finished.stderr.contains("starting") && !finished.stdout.contains(['\x1b', '"']), "{}", finished.stdout);
}

#[test]
fn several_models_are_listed() {
    let finished =
        execute(folder(&[("A.tla", ""), ("A.cfg", ""), ("B.tla", ""), ("B.cfg", ""), ("C.tla", "")]), &["bmc"]);
    assert!(finished.code == 151 && finished.stdout.contains("name one of A.tla, B.tla\n"), "{}", finished.stdout);
}

#[test]
fn a_timeout_reports_what_is_established() {
    let files = folder(&[("Count.tla", COUNT)]);
    let arguments = ["check", "--engine", "evaluator", "--constant", "N=10^18", "--timeout", "1s", "--format", "json"];
    let result = execute(&files, &arguments).json();
    assert_eq!(
        (result["verdict"].as_str(), result["reason"].as_str()),
        (Some("unknown"), Some("the time limit of 1s was reached"))
    );
    assert!(result["depth"].as_u64().is_some(), "{result}");
}

#[test]
fn eval_needs_only_the_constants_that_it_uses() {
    let files = folder(&[("Count.tla", COUNT)]);
    assert_eq!(execute(&files, &["eval", "-1 + SumSet(1..4)"]).stdout, "9\n");
    assert_eq!(execute(&files, &["eval", "2 + 2", "Count.tla"]).stdout, "4\n");
    assert_eq!(execute(&files, &["eval", "Double", "Count.tla", "--constant", "N=21"]).stdout, "42\n");
    assert!(execute(&files, &["eval", "Double", "Count.tla"]).stdout.contains("`N` has no value"));
}

#[test]
fn an_output_never_replaces_the_input() {
    let files = folder(&[("Count.tla", COUNT)]);
    assert_eq!(execute(&files, &["check", "--constant", "N=1", "--html", "./Count.tla"]).code, 151);
    assert_eq!(std::fs::read_to_string(files.path().join("Count.tla")).unwrap(), COUNT);
}

#[test]
fn every_command_has_an_example_and_completions() {
    let script = execute(".", &["completions", "bash"]).stdout;
    for name in ["check", "bmc", "induct", "simulate", "parse", "eval", "translate", "completions"] {
        assert!(execute(".", &[name, "--help"]).stdout.contains(&format!("\n  tla-smt {name} ")), "{name}");
        assert!(script.contains(name), "{name}");
    }
}
