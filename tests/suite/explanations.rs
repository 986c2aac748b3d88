//! The facts behind the reports.

use crate::helper::input;
use tla_smt::explain::{Action, Explainer, Reason};
use tla_smt::problem::Problem;
use tla_smt::value::Value;

const SPEC: &str = r"VARIABLES stock, open
Init == stock = <<0, 0>> /\ open = TRUE
Sell(shop) == \/ ~open /\ UNCHANGED <<stock, open>>
              \/ open /\ stock[shop] > 0 /\ stock' = [stock EXCEPT ![shop] = @ - 1] /\ UNCHANGED open
Buy(amount) == stock[1] < 0 /\ stock' = [stock EXCEPT ![1] = amount] /\ UNCHANGED open
Next == (\E shop \in 1..2 : Sell(shop)) \/ (\E amount \in Nat : Buy(amount))
Low(shop) == stock[shop] < 3
Inv == open \in BOOLEAN /\ \A shop \in 1..2 : open => Low(shop)
TypeOK == stock \in [1..2 -> 0..3]
Sales == [][\E shop \in 1..2 : Sell(shop)]_<<stock, open>>";

fn problem() -> Problem {
    Problem::load(&input(SPEC, "INIT Init NEXT Next INVARIANTS Inv TypeOK PROPERTY Sales")).ok().unwrap()
}

fn state(first: i64, second: i64) -> [Value; 2] {
    [Value::tuple([first.into(), second.into()]), true.into()]
}

fn guards(problem: &Problem, blocked: &[(Action, Reason)]) -> Vec<String> {
    let line = |(action, reason): &(Action, Reason)| {
        format!("{}({}): {}", action.name, action.arguments[0].1, problem.sources.text(reason.span))
    };
    blocked.iter().map(line).collect()
}

#[test]
fn a_false_invariant_has_its_conjunct_and_witnesses() {
    let problem = problem();
    let why =
        |index: usize| Explainer::new(&problem).why_false(problem.invariants[index].expr, &state(1, 5), &[]).unwrap();
    let reason = why(0);
    assert_eq!(problem.sources.text(reason.span), "stock[shop] < 3");
    assert_eq!(reason.witnesses, [("shop".to_owned(), 2.into())]);
    assert_eq!(reason.values[0].1, 5.into());
    assert_eq!(reason.within, ["Inv", "Low"]);
    assert_eq!(why(1).misfit.unwrap(), "at [2], 5 is not in {0, 1, 2, 3}");
}

#[test]
fn a_step_is_named_even_if_it_chooses_from_an_infinite_set() {
    let problem = problem();
    let action = Explainer::new(&problem).step(&state(-1, 0), &state(1000, 0)).unwrap();
    assert_eq!((action.name.as_str(), &action.arguments[0].1), ("Buy", &1000.into()));
}

#[test]
fn a_blocked_action_shows_the_branch_that_gets_furthest() {
    let problem = problem();
    let blocked = Explainer::new(&problem).blocked(problem.behavior.as_ref().unwrap().next, &state(1, 0));
    assert_eq!(guards(&problem, &blocked), ["Sell(2): stock[shop] > 0"]);
}

#[test]
fn a_step_that_fits_no_action_shows_why() {
    let problem = problem();
    let mismatch = Explainer::new(&problem).mismatch(problem.action_properties[0].expr, &state(2, 0), &state(0, 0));
    assert_eq!(mismatch.variables.iter().map(|(name, ..)| name).collect::<Vec<_>>(), ["stock", "open"]);
    let expected = ["Sell(1): stock' = [stock EXCEPT ![shop] = @ - 1]", "Sell(2): stock[shop] > 0"];
    assert_eq!(guards(&problem, &mismatch.actions), expected);
}
