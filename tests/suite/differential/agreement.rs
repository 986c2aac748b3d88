//! What an engine may answer, given the answer of the evaluator's search.

use super::engines::{BMC_DEPTH, Reply, Summary};
use super::generator::Spec;
use tla_smt::outcome::Question;
use tla_smt::run::Verdict;

pub fn disagree(rival: &str, spec: &Spec, expected: &Summary, found: &Summary) -> bool {
    match (expected.reply.0, found.reply.0) {
        _ if expected.admits_a_bug() || found.admits_a_bug() => true,
        (Verdict::SpecError | Verdict::ConfigError, _) | (_, Verdict::SpecError) => true,
        (Verdict::Unknown, _) | (_, Verdict::Unknown) => false,
        _ if rival == "encoding" => false,
        // An invariant that holds is inductive if it is Init itself, or lists the reachable states.
        (Verdict::Ok, other) if rival == "strict" => {
            other != Verdict::Ok && (spec.questions.contains("Init") || spec.body.contains(r"Exact == vars \in"))
        }
        (Verdict::Ok, Verdict::Ok) => matches!(rival, "circuit" | "explicit" | "tlc") && found.size != expected.size,
        _ => conflict(rival, expected.reply, found.reply) || disagree_on_a_question(rival, expected, found),
    }
}

fn disagree_on_a_question(rival: &str, expected: &Summary, found: &Summary) -> bool {
    // What lies beyond an evaluation error is undefined.
    expected.replies.get(&Question::Evaluation).is_some_and(|reply| reply.0 == Verdict::Ok)
        && found.replies.iter().any(|(question, &reply)| conflict(rival, expected.replies[question], reply))
}

fn conflict(rival: &str, (expected, shortest): Reply, (found, length): Reply) -> bool {
    let is_error = |verdict| matches!(verdict, Verdict::EvalError | Verdict::Assertion);
    match (expected, found) {
        (Verdict::Unknown, _) | (_, Verdict::Unknown | Verdict::NotInductive) => false,
        (Verdict::Ok, _) => !matches!(found, Verdict::Ok | Verdict::Bounded),
        (_, Verdict::Bounded) => rival != "simulate" && shortest.is_none_or(|states| states <= BMC_DEPTH + 1),
        (_, Verdict::Ok) => true,
        // Of several failures TLC reports the first that it meets, and a proof or a walk the first that it finds.
        _ if rival == "tlc" => expected == Verdict::Invariant && found == expected && length != shortest,
        _ if matches!(rival, "induct" | "pdr" | "strict" | "auto" | "simulate") => {
            length < shortest && length.is_some()
        }
        _ => length != shortest || (found != expected && !(is_error(expected) && is_error(found))),
    }
}
