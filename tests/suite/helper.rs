//! Passing a small spec to the checker.

use std::path::Path;
use tempfile::TempDir;
use tla_smt::model::{Document, Input, Rejection};
use tla_smt::run::{self, Options, Run};

/// The module `Test`, which extends Integers, Sequences, FiniteSets and TLC, with this body and configuration.
/// A body that starts with `----` is taken as the whole file. Further modules may follow the first one's end.
pub fn input(body: &str, config: &str) -> Input {
    if body.trim_start().starts_with("----") {
        return Input::text(body, config);
    }
    Input::text(&format!("---- MODULE Test ----\nEXTENDS Integers, Sequences, FiniteSets, TLC\n{body}\n====\n"), config)
}

pub fn run_with(input: &Input, options: &Options) -> Run {
    run::check(input, options).unwrap_or_else(|rejection| panic!("{rejection}"))
}

/// Checks a spec with the default options.
pub fn check(body: &str, config: &str) -> Run {
    run_with(&input(body, config), &Options::default())
}

pub fn rejection(body: &str, config: &str) -> Rejection {
    run::check(&input(body, config), &Options::default()).err().expect("the input should be rejected")
}

/// The `tla-smt` binary with these arguments.
pub fn command(arguments: &[&str]) -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tla-smt"));
    command.args(arguments).env("NO_COLOR", "1");
    command
}

/// Runs the binary in `folder`, and gives its exit code and its JSON report.
pub fn json_report(folder: &std::path::Path, arguments: &[&str]) -> (i32, serde_json::Value) {
    let output = command(arguments).args(["--format", "json"]).current_dir(folder).output().unwrap();
    let report = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{arguments:?} gave {output:?}"));
    (output.status.code().unwrap(), report)
}

/// Compares a report with `snapshots/<name>.snap`, without its colours.
pub fn snapshot(name: &str, report: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, anstream::adapter::strip_str(report).to_string());
    });
}

/// A model under `specs/`, named as its configuration is: `counter/CounterRacy` or `counter/CounterRacy__overcount`.
pub fn example(name: &str) -> Input {
    let module = name.split("__").next().unwrap_or(name);
    let config = Some(Document::File(format!("specs/{name}.cfg").into()));
    Input { config, ..Input::file(format!("specs/{module}.tla")) }
}

/// What the binary did.
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn execute(folder: impl AsRef<Path>, arguments: &[&str]) -> Finished {
    let output = command(arguments).current_dir(&folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Finished {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {}{}", self.stdout, self.stderr))
    }
}

/// A temporary folder with these files.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
