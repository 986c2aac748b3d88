//! Files as people save them, and output that cannot be written.

use crate::helper::{command, json_report};
use std::process::Stdio;
use tempfile::TempDir;

const SPEC: &str = r#"---- MODULE Spec ----
EXTENDS Naturals \* NOTE
CONSTANT Limit
(* NOTE
--algorithm Count {
  variables count = 0, word = "NOTE";
  { a: while (TRUE) { \* NOTE
         await  \/ count < 1
                \/ count > 0 => FALSE
                \/ count < 9;
         count := count + 1 } }
} *)
Small == (* NOTE *)
        /\ count > 100 => FALSE
        /\ count < Limit
====
"#;
const CONFIG: &str = "\\* NOTE\nSPECIFICATION Spec\nCONSTANT        Limit = 3\nINVARIANT Small \\* NOTE\n";

fn folder_with(spec: &[u8], config: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Spec.tla"), spec).unwrap();
    std::fs::write(folder.path().join("Spec.cfg"), config).unwrap();
    folder
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    type Saving = fn(&str) -> Vec<u8>;
    let savings: [(&str, Saving); 9] = [
        ("clean", |text| text.into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("BOM", |text| format!("\u{feff}{text}").into()),
        ("tabs", |text| text.replace("        ", "\t").into()),
        ("tabs on one line of a list", |text| text.replace("        /\\ count <", "\t/\\ count <").into()),
        ("accents", |text| text.replace("NOTE", "déjà 加").into()),
        ("Latin-1", |text| text.replace(" NOTE", " déjà").chars().map(|c| c as u8).collect()),
        ("no final newline", |text| text.trim_end().into()),
        ("text around the module", |text| {
            text.replace("---- MODULE", "It's \"ours (*\n---- MODULE").replace("====", "====\n\\* © 'x' \" (*").into()
        }),
    ];
    for (name, save) in savings {
        let folder = folder_with(&save(SPEC), &save(CONFIG));
        for arguments in [&["check"][..], &["translate"], &["translate", "--check"], &["check"]] {
            let (code, report) = json_report(folder.path(), arguments);
            let trace = report["trace"]["states"].as_array().map(Vec::len);
            let expected = if arguments == ["check"] { (12, Some(4)) } else { (0, None) };
            assert_eq!((code, trace), expected, "{name}, {arguments:?}: {report}");
            assert!(report["notices"].as_array().is_none_or(Vec::is_empty), "{name}: {report}");
        }
    }
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let save = |text: &str| text.replace('\n', "\r").into_bytes();
    let folder = folder_with(&save(SPEC), &save(CONFIG));
    assert_eq!(json_report(folder.path(), &["translate"]).0, 150);
    let (code, report) = json_report(folder.path(), &["check"]);
    assert_eq!((code, report["trace"]["states"].as_array().map(Vec::len)), (12, Some(4)), "{report}");
}

#[test]
fn latin_1_in_a_string_is_refused_rather_than_misread() {
    let folder = folder_with(b"---- MODULE Spec ----\nASSUME \"\xe9\" = \"\xe8\"\n====", b"");
    let (code, report) = json_report(folder.path(), &["check"]);
    assert!(code == 150 && report["reason"].as_str().unwrap().contains("UTF-8"), "{report}");
}

#[test]
fn an_unwritable_output_is_named_and_the_verdict_still_shown() {
    let folder = folder_with(SPEC.as_bytes(), CONFIG.as_bytes());
    let output = command(&["check", "--itf", "missing/trace.json"]).current_dir(&folder).output().unwrap();
    assert_eq!(output.status.code(), Some(74));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write missing/trace.json"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("Small"));
}

#[test]
fn a_closed_pipe_keeps_the_exit_code_and_is_silent() {
    let folder = folder_with(SPEC.as_bytes(), CONFIG.as_bytes());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["check"]).current_dir(&folder).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(12), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_the_report_is_an_error() {
    let folder = folder_with(SPEC.as_bytes(), CONFIG.as_bytes());
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command(&["check"]).current_dir(&folder).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(74));
    assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
}

/// A limit on the size of files makes a write fail halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let spec = format!("{SPEC}{}", "padding\n".repeat(1000));
    let folder = folder_with(spec.as_bytes(), CONFIG.as_bytes());
    let script = ["-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" translate", env!("CARGO_BIN_EXE_tla-smt")];
    let output = std::process::Command::new("sh").args(script).current_dir(&folder).output().unwrap();
    assert_eq!(output.status.code(), Some(74));
    assert!(String::from_utf8_lossy(&output.stdout).contains("cannot write Spec.tla"));
    assert_eq!(std::fs::read_to_string(folder.path().join("Spec.tla")).unwrap(), spec);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_an_endless_search_as_unknown() {
    use std::io::{BufRead, BufReader};
    let spec = "---- MODULE Spec ----\nEXTENDS Naturals, TLC\nVARIABLE x\nASSUME PrintT(\"started\")
        Init == x = 0\nNext == x' = x + 1\n====";
    let folder = folder_with(spec.as_bytes(), b"INIT Init NEXT Next");
    let mut search = command(&["check", "--engine", "explicit", "--format", "json"]);
    let mut child = search.current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let signal = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["verdict"]), (Some(3), &"unknown".into()));
    assert!(report["reason"].as_str().unwrap().contains("interrupted"), "{report}");
}
