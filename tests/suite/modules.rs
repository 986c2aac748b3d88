//! Modules, instances, overrides and levels.

use crate::helper::{check, rejection};
use tla_smt::run::Verdict;

#[test]
fn an_instance_takes_parameters() {
    let spec = "---- MODULE Inner ----\nCONSTANT C\nPlus(n) == n + C\n====\n\
                I(c) == INSTANCE Inner WITH C <- c\nASSUME I(1)!Plus(I(10)!Plus(100)) = 111";
    assert_eq!(check(&format!("\\* nested\n{spec}"), "").verdict(), Verdict::Ok);
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let errors = rejection("Limit == 3\nASSUME Limt = 3", "").diagnostics;
    assert_eq!(errors[0].help.as_deref(), Some("did you mean `Limit`?"));
}
