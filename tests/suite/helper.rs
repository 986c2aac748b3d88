//! Passing a small spec to the checker.

use tla_smt::model::{Input, Rejection};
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
