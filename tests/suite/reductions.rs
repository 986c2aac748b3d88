//! Random protocols, on which every reduction of the solver engines must agree with explicit search.

use crate::helper::{input, run_with};
use crate::solving::{INDUCT, PLAIN, bmc, options, summary};
use fastrand::Rng;
use tla_smt::engine::explicit::Source;
use tla_smt::engine::symbolic::Reductions;
use tla_smt::model::Input;
use tla_smt::run::{Method, Options, Verdict};

const SEEDS: u64 = 40;
const DEPTH: usize = 9;
const NONE: Reductions = Reductions {
    ordering: false,
    counting: false,
    precedence: false,
    after_conflicts: 0,
    unrolling: false,
    prover: false,
    lemmas: false,
    induction: false,
    symmetry: false,
};

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Three processes walk through four labels. Some steps are private, some share `g` and `s`, and some single out one
/// process with CHOOSE, which only looks symmetric.
fn protocol(seed: u64) -> Input {
    let random = &mut Rng::with_seed(seed);
    let guards = [
        "TRUE",
        "TRUE",
        "TRUE",
        "g = 0",
        "g # 1",
        "s = {}",
        "p \\notin s",
        "s \\ {p} # {}",
        "p = First",
        "\\A q \\in P : pc[q] # 2",
    ];
    let effects = [
        "UNCHANGED <<g, s>>",
        "UNCHANGED <<g, s>>",
        "g' = (g + 1) % 3 /\\ s' = s",
        "g' = 0 /\\ s' = s",
        "s' = s \\cup {p} /\\ g' = g",
        "s' = s \\ {p} /\\ g' = g",
    ];
    let mut step = |from: usize, to: usize| {
        let (guard, effect) = (pick(random, &guards), pick(random, &effects));
        format!("\n    \\/ pc[p] = {from} /\\ ({guard}) /\\ pc' = [pc EXCEPT ![p] = {to}] /\\ {effect}")
    };
    let steps: String = [(0, 1), (1, 2), (2, 3), (3, 0), (1, 0)].map(|(from, to)| step(from, to)).concat();
    let invariants = [
        "\\A p, q \\in P : pc[p] = 3 /\\ pc[q] = 3 => p = q",
        "~(g = 2 /\\ \\E p \\in P : pc[p] = 3 /\\ p \\notin s)",
        "{pc[p] : p \\in P} # 1..3",
        "\\A p \\in P : pc[p] = 3 => p = First",
    ];
    let body = format!(
        r"CONSTANT P
VARIABLES pc, g, s
First == CHOOSE p \in P : TRUE
Init == pc = [p \in P |-> 0] /\ g = 0 /\ s = {{}}
Next == \E p \in P :{steps}
Inv == {}
InTurn == \A p \in P : pc[p] <= pc[First] + 1
NoOvertaking == [][~(pc[First] = 0 /\ pc'[First] = 1 /\ \E p \in P : pc[p] = 2)]_pc",
        pick(random, &invariants)
    );
    let quiet = "CHECK_DEADLOCK FALSE";
    let extra = pick(random, &[quiet, quiet, quiet, "", "CONSTRAINT InTurn", "PROPERTY NoOvertaking"]);
    input(&body, &format!("INIT Init NEXT Next CONSTANT P = {{a, b, c}} INVARIANT Inv {extra}"))
}

fn for_each_protocol(test: impl Fn(u64, &Input, (Verdict, Option<&str>, usize))) {
    let mut failing = 0;
    for seed in 0..SEEDS {
        let protocol = protocol(seed);
        let searched = run_with(&protocol, &options(Method::Explicit(Source::Evaluator)));
        failing += u64::from(searched.verdict() != Verdict::Ok);
        test(seed, &protocol, summary(&searched));
    }
    assert!((SEEDS / 5..=SEEDS * 4 / 5).contains(&failing), "{failing} protocols fail, which tests too little");
}

#[test]
fn bounded_checks_find_the_shortest_failure_under_each_reduction() {
    let variants = [
        NONE,
        Reductions { ordering: true, ..NONE },
        Reductions { counting: true, ..NONE },
        Reductions { precedence: true, ..NONE },
        Reductions { after_conflicts: 0, ..Reductions::default() },
    ];
    for_each_protocol(|seed, protocol, searched| {
        let expected = if (1..=DEPTH + 1).contains(&searched.2) { searched } else { (Verdict::Bounded, None, 0) };
        for reductions in variants {
            let run = run_with(protocol, &Options { reductions, ..options(bmc(DEPTH)) });
            assert_eq!(summary(&run), expected, "seed {seed}, {reductions:?}: {:?}", run.decisive());
        }
    });
}

#[test]
fn proofs_agree_with_the_search_under_each_reduction() {
    let variants = [
        NONE,
        Reductions { symmetry: true, ..NONE },
        Reductions { lemmas: true, ..NONE },
        Reductions { induction: true, ..NONE },
        Reductions::default(),
    ];
    for_each_protocol(|seed, protocol, searched| {
        for reductions in variants {
            let run = run_with(protocol, &Options { reductions, ..options(INDUCT) });
            let fails = !matches!(run.verdict(), Verdict::Ok | Verdict::Unknown);
            assert_eq!(
                (run.verdict() == Verdict::Ok, fails),
                (searched.0 == Verdict::Ok, searched.0 != Verdict::Ok),
                "seed {seed}, {reductions:?}: {:?}",
                run.decisive()
            );
        }
    });
}

#[test]
fn a_constraint_can_force_an_order_on_independent_actions() {
    let spec = r"VARIABLES x, y
Init == x = 0 /\ y = 0
Next == (x < 2 /\ x' = x + 1 /\ y' = y) \/ (y < 2 /\ y' = y + 1 /\ x' = x)
Behind == x <= y
Inv == x + y < 4";
    let protocol = input(spec, "INIT Init NEXT Next INVARIANT Inv CONSTRAINT Behind");
    let run = run_with(&protocol, &Options { reductions: Reductions { ordering: true, ..NONE }, ..options(bmc(6)) });
    assert_eq!(summary(&run), (Verdict::Invariant, Some("Inv"), 5));
}

#[test]
fn an_action_may_follow_a_later_one_whose_result_it_reads() {
    let spec = r"VARIABLES x, y
Init == x = 0 /\ y = 0
Next == (x = 1 /\ y' = 1 /\ x' = x) \/ (x' = 1 /\ y' = y)
Inv == y = 0";
    let options = Options { reductions: Reductions { ordering: true, ..NONE }, ..options(bmc(4)) };
    assert_eq!(summary(&run_with(&input(spec, PLAIN), &options)), (Verdict::Invariant, Some("Inv"), 3));
}
