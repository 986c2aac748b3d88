//! Every model in specs/ gives the answer on the `expect` line of its configuration.

use crate::helper::json_report;
use std::path::{Path, PathBuf};

/// The files under specs/ with this extension.
pub fn files(extension: &str) -> Vec<PathBuf> {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs").read_dir().unwrap();
    let files = folders.filter_map(|folder| folder.unwrap().path().read_dir().ok()).flatten();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    paths
}

/// `Spec.tla` for `Spec.cfg` and `Spec__variant.cfg`.
pub fn spec_of(config: &Path) -> PathBuf {
    let stem = config.file_stem().unwrap().to_str().unwrap();
    config.with_file_name(stem.split("__").next().unwrap()).with_extension("tla")
}

fn mismatches(config: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(config).unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix("\\* expect "));
    let (command, facts) = line.and_then(|line| line.split_once(": ")).expect("each model has an `expect` line");
    let spec = spec_of(config);
    let files = [spec.to_str().unwrap(), "--config", config.to_str().unwrap(), "--timeout", "120"];
    let (_, report) = json_report(config.parent().unwrap(), &command.split(' ').chain(files).collect::<Vec<_>>());
    let found = |fact: &str| match fact.split(' ').next().unwrap() {
        "states" => format!("states {}", report["distinct_states"]),
        "levels" => format!("levels {}", report["levels"]),
        "trace" => format!("trace {}", report["trace"]["states"].as_array().map_or(0, Vec::len)),
        // A bounded search may come across a proof.
        "bounded" if report["verdict"] == "ok" => fact.to_owned(),
        _ => report["verdict"].as_str().unwrap().to_owned(),
    };
    let wrong = facts.split(", ").filter(|fact| found(fact) != *fact);
    wrong.map(|fact| format!("{}: expected {fact}, found {}", config.display(), found(fact))).collect()
}

#[test]
fn every_model_gives_its_expected_answer() {
    let wrong: Vec<_> = files("cfg").iter().flat_map(|config| mismatches(config)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_spec_has_a_model() {
    let checked: Vec<_> = files("cfg").iter().map(|config| spec_of(config)).collect();
    let unchecked: Vec<_> = files("tla").into_iter().filter(|spec| !checked.contains(spec)).collect();
    assert!(!checked.is_empty() && unchecked.is_empty(), "{unchecked:?}");
}
