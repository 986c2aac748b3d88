//! Runs the commands that the README and the manual show, and compares their output with what is shown.

use crate::helper::{Finished, execute, folder};
use std::path::Path;
use tla_smt::{Input, Options, Verdict};

fn files_under(root: &Path) -> Vec<(String, String)> {
    let paths = root.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = |path: &Path| vec![(path.display().to_string(), std::fs::read_to_string(path).unwrap())];
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { read(&path) }).collect()
}

/// A line without what depends on timing: the engine that won, and the seconds.
fn steady(line: &str) -> &str {
    let markers = ["  evaluator", "  circuit", "  bmc", "  induction", " distinct state"];
    markers.iter().filter_map(|marker| line.find(marker)).min().map_or(line, |end| &line[..end]).trim_end()
}

/// The output of a command, which must reach a verdict and write its files.
fn run(folder: &Path, arguments: &[&str]) -> String {
    let limit = if arguments[0] == "eval" { &[][..] } else { &["--timeout", "2m"] };
    let Finished { code, stdout, stderr } = execute(folder, &[arguments, limit].concat());
    assert!(code < 15 && code != 3 && !stderr.contains("not written"), "{arguments:?}: {stdout}{stderr}");
    stdout
}

/// In a `console` block, each line after a command must be in its output, in order. `...` stands for other lines.
fn replay(page: &str) {
    let specs = files_under(Path::new("specs"));
    let copy = folder(&specs.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    let text = std::fs::read_to_string(page).unwrap().replace("\\\n", " ");
    let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let sessions: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!sessions.is_empty(), "{page} shows no command");
    let mut here = copy.path().to_owned();
    for session in sessions {
        let (command, shown) = session.split_once('\n').unwrap_or((session, ""));
        let words = shlex::split(command).unwrap();
        let output = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["cd", place] => {
                here.push(place);
                continue;
            }
            // Which of the shortest traces is shown depends on the engine, and that on timing.
            ["tla-smt", arguments @ ..] if arguments[0] == "check" => {
                run(&here, arguments);
                run(&here, &[arguments, &["--engine", "evaluator"]].concat())
            }
            ["tla-smt", arguments @ ..] => run(&here, arguments),
            _ => panic!("{page} shows a command that this test cannot run: {command}"),
        };
        let mut lines = output.lines().map(steady);
        for expected in shown.lines().map(steady).filter(|line| !["", "..."].contains(&line.trim())) {
            assert!(
                lines.any(|line| line == expected),
                "{page}: `{command}` does not print\n{expected}\nbut\n{output}"
            );
        }
    }
}

#[test]
fn the_readme() {
    replay("README.md");
}

#[test]
fn the_tutorial() {
    replay("docs/tutorial.md");
}

#[test]
fn the_choice_of_commands() {
    replay("docs/commands.md");
}

#[test]
fn the_reference_names_every_option() {
    let reference = std::fs::read_to_string("docs/reference.md").unwrap();
    for command in ["check", "bmc", "induct", "simulate", "parse", "eval", "translate"] {
        let help = execute(".", &[command, "-h"]).stdout;
        for option in help.split([' ', '\n']).filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(reference.contains(&format!("`{option}")), "{command} {option}");
        }
    }
}

/// The example of `docs/reference.md`.
#[test]
fn no_update_is_lost() {
    let run = tla_smt::check(&Input::file("specs/counter/CounterCas.tla"), &Options::default()).unwrap();
    assert_eq!(run.verdict(), Verdict::Ok, "{run}");
}
