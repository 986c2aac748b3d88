//! Stored translations: writing them, and checking a file whose translation is stale.

use crate::helper::{check, json_report, snapshot};
use tla_smt::pluscal::{self, Prefer, Stored};
use tla_smt::run::Verdict;
use tla_smt::source::FileId;

const SPEC: &str = r"---- MODULE Spec ----
EXTENDS Integers, Sequences, TLC
(* --algorithm Count {
  variable count = 0;
  procedure Add(step) { add: count := count + step; return }
  fair process (Worker \in 1..2) { work: either call Add(1) or skip }
} *)
Small == count <= 2
====
";
const CONFIG: &str = "SPECIFICATION Spec INVARIANT Small";

fn translated(spec: &str) -> String {
    String::from_utf8(pluscal::rewrite(FileId(0), spec, spec.as_bytes()).unwrap()).unwrap()
}

fn without_checksum(spec: &str) -> String {
    spec.replace("chksum(tla)", "")
}

/// The verdict, and whether the report warns of the translation.
fn outcome(spec: &str) -> (Verdict, bool) {
    let run = check(spec, CONFIG);
    (run.verdict(), run.problem.notices.iter().any(|notice| notice.contains("translation")))
}

#[test]
fn the_translation_is_readable_and_stable() {
    let once = translated(SPEC);
    snapshot("translation", &once);
    assert_eq!(translated(&once), once);
    assert_eq!(outcome(&once), (Verdict::Ok, false));
    assert_eq!(outcome(&without_checksum(&once)), (Verdict::Ok, false));
}

#[test]
fn an_untouched_translation_gives_way_to_the_algorithm() {
    assert_eq!(outcome(&translated(SPEC).replace("call Add(1)", "call Add(2)")), (Verdict::Invariant, true));
    let repaired = translated(&SPEC.replace("call Add(1)", "call Add(2)")).replace("call Add(2)", "call Add(1)");
    assert_eq!(outcome(&repaired), (Verdict::Ok, true));
}

#[test]
fn a_failure_of_either_version_fails_the_run() {
    let bad_algorithm = without_checksum(&translated(SPEC)).replace("call Add(1)", "call Add(2)");
    assert_eq!(outcome(&bad_algorithm), (Verdict::Invariant, true));
    let bad_translation = translated(SPEC).replace("/\\ count = 0", "/\\ count = 1");
    assert_eq!(outcome(&bad_translation), (Verdict::Invariant, true));
}

#[test]
fn the_stored_translation_gives_the_counts() {
    let states = |spec: &str| {
        let run = check(spec, CONFIG);
        assert_eq!(run.verdict(), Verdict::Ok);
        run.outcome.statistics.unwrap().distinct_states
    };
    let edited = translated(SPEC).replace("/\\ count = 0", "/\\ count \\in {0, -10}");
    assert_eq!(states(&edited), 2 * states(SPEC));
}

#[test]
fn an_algorithm_that_cannot_be_translated_is_no_pass() {
    let broken = without_checksum(&translated(SPEC)).replace("call Add(1)", "call Add(");
    assert_eq!(outcome(&broken), (Verdict::Unknown, true));
    let unresolved = without_checksum(&translated(SPEC)).replace("call Add(1)", "call Add(Missing)");
    assert_eq!(outcome(&unresolved), (Verdict::Unknown, true));
    assert_eq!(outcome(&translated(SPEC).replace("\\* END TRANSLATION", "")), (Verdict::Unknown, true));
}

#[test]
fn text_that_continues_the_translation_past_its_marker_is_not_dropped() {
    let continued = translated(SPEC).replace("Small ==", "  /\\ TRUE\nSmall ==");
    assert_eq!(outcome(&continued), (Verdict::Unknown, true));
}

#[test]
fn older_habits_and_added_definitions_are_no_difference() {
    let spec = r#"---- MODULE Old ----
EXTENDS TLC
(* --algorithm Old { variables x = 0, y = 0; { a: while (TRUE) { assert x = 0; print y; skip } } } *)
\* BEGIN TRANSLATION
VARIABLES pc, y, x
vars == << pc, y, x >>
Init == pc = "a" /\ y = 0 /\ x = 0
a == /\ pc = "a"
     /\ IF TRUE THEN /\ Assert(x = 0, "elsewhere") /\ Print(y, TRUE) /\ TRUE /\ pc' = "a"
                ELSE /\ pc' = "Done"
     /\ x' = x /\ UNCHANGED << y >>
Next == a \/ (pc = "Done" /\ UNCHANGED vars)
Spec == Init /\ [][Next]_vars
Termination == <>(pc = "Done")
Added == x = 0
\* END TRANSLATION
===="#;
    let stored = |spec: &str| pluscal::parse_module(FileId(0), spec, Prefer::Stored).unwrap().stored;
    assert!(matches!(stored(spec), Stored::Current), "{:?}", stored(spec));
    assert!(matches!(stored(&spec.replace("x' = x", "x' = y")), Stored::Different(names) if names == ["a"]));
    assert_eq!(check(spec, "SPECIFICATION Spec INVARIANT Added").verdict(), Verdict::Ok);
}

#[test]
fn the_command_changes_only_what_is_between_the_markers() {
    let folder = tempfile::tempdir().unwrap();
    let (path, run) = (folder.path().join("Spec.tla"), |arguments: &[&str]| json_report(folder.path(), arguments).0);
    let (before, after) = SPEC.split_at(SPEC.find("Small").unwrap());
    let head = [b"caf\xe9\r\n", before.replace('\n', "\r\n").as_bytes(), b"\\* BEGIN TRANSLATION"].concat();
    let tail = [b"\\* END TRANSLATION\r\n", after.replace('\n', "\r\n").as_bytes(), b"\xff"].concat();
    let original = [&head[..], b"\r\n<<<<<<< a merge conflict\r\n", &tail].concat();
    std::fs::write(&path, &original).unwrap();

    assert_eq!(run(&["translate", "--check", "Spec.tla"]), 150);
    assert_eq!(std::fs::read(&path).unwrap(), original);
    assert_eq!(run(&["translate", "Spec.tla"]), 0);
    let written = std::fs::read(&path).unwrap();
    assert!(written.starts_with(&head) && written.ends_with(&tail));
    assert!(!String::from_utf8_lossy(&written).replace("\r\n", "").contains('\n'));
    assert_eq!(run(&["translate", "--check", "Spec.tla"]), 0);

    let broken = SPEC.replace("work:", "");
    std::fs::write(&path, &broken).unwrap();
    assert_eq!(run(&["translate", "Spec.tla"]), 150);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), broken);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
