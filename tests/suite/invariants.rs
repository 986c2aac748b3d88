//! `induct --emit-invariant`: what it writes must pass `induct --strict`.

use crate::helper::json_report;
use crate::specs::{files, spec_of};
use std::fs;
use std::path::Path;

/// The module that a proof of `spec` writes, once it has been rechecked. `None` without a proof.
fn emit_and_recheck(folder: &Path, spec: &Path, config: &Path, seconds: &str) -> Option<String> {
    let run = |arguments: &[&str]| {
        json_report(
            folder,
            &[&["induct", "--engine", "symbolic", "--config", config.to_str().unwrap()], arguments].concat(),
        )
        .1
    };
    let proof = run(&["--timeout", seconds, "--emit-invariant", "Found.tla", spec.to_str().unwrap()]);
    let Ok(written) = fs::read_to_string(folder.join("Found.tla")) else {
        assert!(proof["verdict"] != "ok" || proof["notices"].to_string().contains("time limit"), "{config:?}: {proof}");
        return None;
    };
    let include = spec.parent().unwrap().to_str().unwrap();
    let recheck = run(&["--strict", "--include", include, "--invariant", "Inductive", "Found.tla"]);
    // Liveness leaves both runs undecided, for the same reason.
    let answer = |report: &serde_json::Value| (report["verdict"].clone(), report["reason"].clone());
    assert_eq!(answer(&recheck), answer(&proof), "{config:?}:\n{written}");
    Some(written)
}

fn emitted(body: &str, config: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [spec, config_path] = ["Test.tla", "Test.cfg"].map(|name| folder.path().join(name));
    fs::write(&spec, format!("---- MODULE Test ----\nEXTENDS Integers, Sequences\n{body}\n====\n")).unwrap();
    fs::write(&config_path, config).unwrap();
    emit_and_recheck(folder.path(), &spec, &config_path, "120").expect("a proof")
}

#[test]
fn every_safe_model_in_specs_that_is_proved_gives_an_inductive_invariant() {
    let is_safe = |config: &Path| {
        let text = fs::read_to_string(config).unwrap();
        (text.contains("SPECIFICATION") || text.contains("NEXT"))
            && text.lines().any(|line| line.starts_with("\\* expect ") && line.contains(": ok"))
    };
    let configs = files("cfg").into_iter().filter(|config| is_safe(config));
    let proved = configs
        .filter_map(|config| emit_and_recheck(tempfile::tempdir().unwrap().path(), &spec_of(&config), &config, "10"));
    assert!(proved.count() >= 3);
}

#[test]
fn lemmas_are_minimised_and_quantified() {
    let written = emitted(
        crate::proofs::MUTEX,
        "INIT Init NEXT Next CONSTANT Proc = {a, b, c, d} INVARIANT Inv CHECK_DEADLOCK FALSE",
    );
    assert!(written.contains("\\A p1, p2 \\in Proc :") && !written.contains("TLCModelValue"), "{written}");
    assert!(!written.contains("Lemma6"), "{written}");
}

#[test]
fn integers_sequences_and_optional_values_can_be_written() {
    assert!(emitted(crate::proofs::TICKETS, crate::solving::PLAIN).contains("next \\in Int"));
    let mailbox = r"CONSTANTS None, Name
VARIABLES q, held
Shapes == 0
Init == q = <<>> /\ held = None
Next == \/ Len(q) < 2 /\ q' = Append(q, Len(q)) /\ UNCHANGED held
        \/ Len(q) = 2 /\ q' = <<>> /\ \E n \in Name : held' = [by |-> n, last |-> q[2]]
Inv == held # None => held.last = 1 /\ held.by \in Name";
    emitted(mailbox, "INIT Init NEXT Next CONSTANTS None = None Name = {a, b} INVARIANT Inv");
}
