//! The engines must agree with each other, and with TLC, on random specs. See docs/testing.md.

mod agreement;
mod engines;
mod generator;
mod grammar;
mod regressions;
mod sharpen;
mod tape;
mod tlc;

use agreement::disagree;
use engines::{Summary, check, decides_liveness};
use generator::Spec;
use sharpen::sharpened;
use std::collections::BTreeMap;
use std::time::Instant;
use tape::Tape;
use tla_smt::run::Verdict;

fn setting(name: &str) -> Option<String> {
    std::env::var(format!("DIFFERENTIAL_{name}")).ok()
}

fn number(name: &str, default: u64) -> u64 {
    setting(name).map_or(default, |text| text.parse().expect("a number"))
}

#[test]
fn the_engines_agree_on_random_specs() {
    let (first, count) = (number("SEED", 0), number("SPECS", 40));
    let rivals = setting("ENGINES").unwrap_or("encoding,circuit,explicit,cadical,z3,induct,pdr,strict,simulate".into());
    let mut tally = BTreeMap::<String, u64>::new();
    for seed in first..first + count {
        let mut tape = Tape::random(seed);
        let whole = sharpened(&mut tape);
        if count == 1 {
            println!("{}{}", whole.module(), whole.full_config());
        }
        let searched = logged(seed, "evaluator", &whole);
        let safety = whole.without_liveness();
        let searched_safety = if whole.liveness.is_empty() { searched.clone() } else { check("evaluator", &safety) };
        *tally.entry(format!("evaluator {:?}", searched.reply.0)).or_default() += 1;
        for rival in rivals.split(',').filter(|_| searched.reply.0 != Verdict::Unknown) {
            let (spec, expected) =
                if decides_liveness(rival) { (&whole, &searched) } else { (&safety, &searched_safety) };
            let found = logged(seed, rival, spec);
            let outcome = if disagree(rival, spec, expected, &found) {
                report(seed, rival, tape.choices.clone());
                "disagrees"
            } else if found.reply.0 == Verdict::Unknown {
                "declines"
            } else {
                "agrees"
            };
            *tally.entry(format!("{rival} {outcome}")).or_default() += 1;
        }
    }
    println!("{tally:#?}");
    assert!(!tally.keys().any(|outcome| outcome.ends_with("disagrees")));
    assert!(tally.get("evaluator Ok").is_some_and(|&ok| ok * 4 > count) || count < 40);
}

fn logged(seed: u64, engine: &str, spec: &Spec) -> Summary {
    let started = Instant::now();
    let found = check(engine, spec);
    if setting("VERBOSE").is_some() {
        println!("{seed} {engine} {} ms {:?} {}", started.elapsed().as_millis(), found.reply.0, found.remark);
    }
    found
}

fn report(seed: u64, rival: &str, choices: Vec<usize>) {
    let compare = |choices: &[usize]| {
        let whole = sharpened(&mut Tape::replay(choices));
        let spec = if decides_liveness(rival) { whole } else { whole.without_liveness() };
        (check("evaluator", &spec), check(rival, &spec), spec)
    };
    let smallest = tape::shrink(choices, number("SHRINKS", 500) as usize, |choices| {
        let (expected, found, spec) = compare(choices);
        disagree(rival, &spec, &expected, &found)
    });
    let (expected, found, spec) = compare(&smallest);
    println!("Seed {seed}\nevaluator: {expected:?}\n{rival}: {found:?}\n{}{}", spec.module(), spec.full_config());
}
