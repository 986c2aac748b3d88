//! Asking TLC about a spec.

use super::engines::Summary;
use super::generator::Spec;
use std::process::Command;
use tla_smt::run::Verdict;

/// What the random specs use of the community modules, which TLC may come without.
const MODULES: [(&str, &str); 3] = [
    (
        "Bitwise",
        r"LOCAL INSTANCE Naturals
          RECURSIVE Both(_, _)
          Both(a, b) == IF a = 0 THEN 0 ELSE (a % 2) * (b % 2) + 2 * Both(a \div 2, b \div 2)
          a & b == Both(a, b)
          a ^^ b == (a + b) - 2 * (a & b)",
    ),
    (
        "FiniteSetsExt",
        r"FoldSet(op(_, _), base, set) ==
            LET RECURSIVE Go(_, _)
                Go(far, S) == IF S = {} THEN far ELSE LET e == CHOOSE e \in S : TRUE IN Go(op(e, far), S \ {e})
            IN Go(base, set)",
    ),
    (
        "SequencesExt",
        r"EXTENDS Naturals, Sequences, FiniteSetsExt
          FoldLeft(op(_, _), base, s) == FoldSet(LAMBDA i, far : op(far, s[i]), base, DOMAIN s)
          SetToSeq(S) == FoldSet(LAMBDA e, far : Append(far, e), <<>>, S)",
    ),
];

/// What TLC says of meaningful specs that it cannot check.
const REFUSALS: &[&str] = &[
    "Overflow when computing",
    "a number this big",
    "does not support action composition",
    // A filter over Nat whose condition overflows.
    "Cannot decide if element",
    // It takes a LAMBDA with a constant body for that constant.
    "should be an operator",
    // Formulas that are constant.
    "must be of forms",
    "No next state actions",
    "is equal to FALSE",
    "is a tautology",
];

/// `command` starts TLC. Its words are separated by spaces.
pub fn check(command: &str, spec: &Spec) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    write("Spec.tla", spec.module());
    // Older versions have a switch instead of CHECK_DEADLOCK.
    let config = spec.full_config();
    write("Spec.cfg", config.lines().filter(|line| !line.starts_with("CHECK_DEADLOCK")).collect::<Vec<_>>().join("\n"));
    let switch = config.contains("CHECK_DEADLOCK FALSE").then_some("-deadlock");
    for (name, body) in MODULES {
        write(&format!("{name}.tla"), format!("---- MODULE {name} ----\n{body}\n====\n"));
    }
    let mut words = command.split_whitespace();
    let output =
        Command::new(words.next().unwrap()).args(words).args(switch).arg("Spec").current_dir(&folder).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let error = text.lines().skip_while(|line| !line.starts_with("Error:")).take(6).collect::<Vec<_>>().join(" ");
    let verdict = match output.status.code() {
        Some(0) if error.is_empty() => Verdict::Ok,
        _ if REFUSALS.iter().any(|refusal| text.contains(refusal)) => Verdict::Unknown,
        Some(11) => Verdict::Deadlock,
        Some(12) => Verdict::Invariant,
        Some(13) => Verdict::Property,
        Some(14) => Verdict::Assertion,
        Some(150 | 151) => Verdict::SpecError,
        _ => Verdict::EvalError,
    };
    let number = |before: &str| text.rsplit_once(before)?.1.split([' ', '.']).next()?.parse::<usize>().ok();
    Summary {
        reply: (verdict, Some(text.lines().filter(|line| line.starts_with("State ")).count().max(1))),
        size: number("states generated, ")
            .zip(number("state graph search is "))
            .map(|(states, levels)| (states, levels.min(states))),
        ..Summary::plain(verdict, error)
    }
}
