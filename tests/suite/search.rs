//! Explicit search: every source of successors and any number of workers give one result.

use crate::helper::{input, run_with};
use std::time::Duration;
use tla_smt::engine::explicit::{self, Source};
use tla_smt::engine::{Control, simulate};
use tla_smt::outcome::{Answer, Ending, Engine, Extent, Question};
use tla_smt::problem::Problem;
use tla_smt::run::{Method, Options, Run, Verdict};

fn options(source: Source, workers: usize) -> Options {
    Options { method: Method::Explicit(source), workers, ..Options::default() }
}

/// The number of distinct states, and of levels.
fn size(run: &Run) -> (u64, usize) {
    run.outcome.statistics.as_ref().map(|statistics| (statistics.distinct_states, statistics.levels)).unwrap()
}

fn states(run: &Run) -> Vec<String> {
    let text = |state: &[_]| state.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    run.trace().map_or(Vec::new(), |trace| trace.states.iter().map(|state| text(state)).collect())
}

/// Searches in every way, and returns the evaluator's run after checking that the others agree with it.
fn search_with(body: &str, config: &str, keep_going: bool) -> Run {
    let run = |source, workers| run_with(&input(body, config), &Options { keep_going, ..options(source, workers) });
    let summary = |run: &Run| {
        let findings = run.outcome.findings.iter();
        let answers =
            findings.map(|found| (found.question, found.verdict(), found.trace().map(|trace| trace.states.len())));
        (answers.collect::<Vec<_>>(), size(run))
    };
    let expected = run(Source::Evaluator, 1);
    for (source, workers) in [(Source::Evaluator, 3), (Source::Fastest, 2), (Source::Circuit, 1), (Source::Circuit, 3)]
    {
        let other = run(source, workers);
        assert_eq!(summary(&other), summary(&expected), "{source:?} on {workers} workers");
        if source != Source::Circuit {
            assert_eq!(states(&other), states(&expected), "{source:?} on {workers} workers");
        }
    }
    expected
}

fn search(body: &str, config: &str) -> Run {
    search_with(body, config, false)
}

const GRID: &str = r"
VARIABLES x, y
Init == x = 0 /\ y = 0
Right == x < 39 /\ x' = x + 1 /\ y' = y
Up == y < 39 /\ y' = y + 1 /\ x' = x
Never == x > 50 /\ UNCHANGED <<x, y>>
Next == Right \/ Up \/ Never
Spec == Init /\ [][Next]_<<x, y>>
Far == x + y < 60
NotHigh == y < 3
NotWide == x < 3
Small == x + y < 3
Level == [][y' < 3]_y
Divides == 6 \div (3 - x) > 0
OnlyUp == x' = x
";

#[test]
fn counts_states_and_levels() {
    let run = search(GRID, "SPECIFICATION Spec CHECK_DEADLOCK FALSE");
    assert_eq!((run.verdict(), size(&run)), (Verdict::Ok, (1600, 79)));
    let fired = &run.outcome.statistics.as_ref().unwrap().fired;
    let names: Vec<&str> = fired.iter().flatten().map(|&def| run.problem.program[def].name.text.as_str()).collect();
    assert_eq!(names, ["Right", "Up"]);
}

#[test]
fn a_deep_trace_is_shortest_and_the_same_for_any_number_of_workers() {
    let run = search(GRID, "SPECIFICATION Spec INVARIANT Far");
    assert_eq!((run.verdict(), states(&run).len()), (Verdict::Invariant, 61));
    let run = search(GRID, "SPECIFICATION Spec");
    assert_eq!((run.verdict(), states(&run).len()), (Verdict::Deadlock, 79));
}

#[test]
fn ties_go_to_invariants_in_order_then_action_properties_then_errors() {
    let failed = |config: &str| {
        let run = search(GRID, &format!("SPECIFICATION Spec {config}"));
        assert_eq!(states(&run).len(), 4);
        run.decisive().unwrap().question
    };
    assert_eq!(failed("INVARIANTS NotHigh NotWide"), Question::Invariant(0));
    assert_eq!(failed("INVARIANTS Divides NotHigh"), Question::Invariant(1));
    assert_eq!(failed("PROPERTY Level INVARIANT NotWide"), Question::Invariant(0));
    assert_eq!(failed("PROPERTY Level INVARIANT Divides"), Question::ActionProperty(0));
    assert_eq!(failed("INVARIANT Divides"), Question::Evaluation);
}

#[test]
fn cut_off_states_are_checked_but_not_counted() {
    let run = search(GRID, "SPECIFICATION Spec CONSTRAINT Small");
    assert_eq!((run.verdict(), size(&run)), (Verdict::Ok, (6, 3)));
    let run = search(GRID, "SPECIFICATION Spec CONSTRAINT Small INVARIANT NotHigh");
    assert_eq!(states(&run), ["0 0", "0 1", "0 2", "0 3"]);
    let run = search(GRID, "SPECIFICATION Spec ACTION_CONSTRAINT OnlyUp INVARIANT NotWide");
    assert_eq!((run.verdict(), size(&run)), (Verdict::Ok, (40, 40)));
}

#[test]
fn continuing_decides_every_question() {
    let run = search_with(GRID, "SPECIFICATION Spec INVARIANTS Far NotHigh PROPERTY Level", true);
    let lengths: Vec<_> =
        run.outcome.findings.iter().map(|found| found.trace().map(|trace| trace.states.len())).collect();
    assert_eq!((lengths, size(&run)), (vec![Some(61), Some(4), Some(4), None, Some(79)], (1600, 79)));
}

#[test]
fn nothing_holds_beyond_an_error() {
    let run = search_with(GRID, "SPECIFICATION Spec INVARIANT Divides CHECK_DEADLOCK FALSE", true);
    assert!(matches!(run.outcome.answer(Question::Invariant(0)), Some(Answer::Violated(_))));
    let body = r"VARIABLE x  Init == x = 0  Next == x' = 6 \div (2 - x) - 1  Low == x < 9";
    let run = search_with(body, "INIT Init NEXT Next INVARIANT Low", true);
    assert_eq!(run.verdict(), Verdict::EvalError);
    assert!(matches!(run.outcome.answer(Question::Invariant(0)), Some(Answer::Unknown(_))));
}

const COUNTERS: &str = r"
CONSTANT P
VARIABLES count, last
Init == count = [p \in P |-> 0] /\ last \in P
Next == \E p \in P : count' = [count EXCEPT ![p] = (@ + 1) % 5] /\ last' = p
Same == Permutations(P)
Counts == count
NotFull == \E p \in P : count[p] < 4
";

#[test]
fn symmetry_and_view_merge_states() {
    let count =
        |config: &str| size(&search(COUNTERS, &format!("CONSTANT P = {{a, b, c, d}} INIT Init NEXT Next {config}"))).0;
    assert_eq!(count(""), 625 * 4);
    assert_eq!(count("VIEW Counts"), 625);
    // The last one's count, and a bag of the three others.
    assert_eq!(count("SYMMETRY Same"), 5 * 35);
    assert_eq!(count("SYMMETRY Same VIEW Counts"), 70);
}

#[test]
fn a_trace_under_symmetry_is_a_real_behaviour() {
    let run = search(COUNTERS, "CONSTANT P = {a, b, c} INIT Init NEXT Next SYMMETRY Same INVARIANT NotFull");
    let (trace, next) = (run.trace().unwrap(), run.problem.behavior.as_ref().unwrap().next);
    let evaluator = tla_smt::eval::Evaluator::new(&run.problem.program);
    assert_eq!(trace.states.len(), 13);
    assert!(trace.states.windows(2).all(|step| evaluator.holds(next, &step[0], &step[1]).unwrap()));
}

const ENDLESS: &str = r"VARIABLES x, y  Init == x = 0 /\ y = 0  Next == \E d \in 0..9 : x' = x + 1 /\ y' = 10 * y + d";

#[test]
fn limits_end_in_unknown_with_what_was_covered() {
    let limits = [(Some(1 << 20), None, "memory limit"), (None, Some(Duration::from_millis(100)), "time limit")];
    for (max_memory, timeout, reason) in limits {
        let run = run_with(
            &input(ENDLESS, "INIT Init NEXT Next"),
            &Options { max_memory, timeout, ..options(Source::Fastest, 2) },
        );
        let Answer::Unknown(why) = &run.decisive().unwrap().answer else { panic!("decided an endless spec") };
        assert!(why.reason.contains(reason), "{}", why.reason);
        assert_eq!(why.clean_depth.is_some(), size(&run).0 > 1);
    }
}

#[test]
fn shapes_widen_while_the_circuit_runs() {
    // Random sampling does not find the way to the later phases, whose values are of new kinds.
    let body = r#"
        VARIABLES n, box
        Init == n = 0 /\ box = {}
        Next == \/ n < 3000 /\ n' = n + 1 /\ box' = IF n % 700 = 699 THEN box \cup {[at |-> n]} ELSE box
                \/ n' = 0 /\ box' = {}"#;
    let run = run_with(&input(body, "INIT Init NEXT Next"), &options(Source::Circuit, 2));
    assert_eq!((run.verdict(), size(&run)), (Verdict::Ok, (3001, 3001)));
    assert_eq!(run.decisive().unwrap().engine, Engine::Circuit);
}

const MUTEX: &str = r#"
VARIABLE pc
Init == pc = <<"idle", "idle">>
Go(p, from, to) == pc[p] = from /\ pc' = [pc EXCEPT ![p] = to]
Enter(p) == pc[3 - p] # "in" /\ Go(p, "wait", "in")
Other(p) == Go(p, "idle", "wait") \/ Go(p, "in", "idle")
Unfair == Init /\ [][\E p \in 1..2 : Enter(p) \/ Other(p)]_pc
Weak == Unfair /\ \A p \in 1..2 : WF_pc(Other(p)) /\ WF_pc(Enter(p))
Strong == Unfair /\ \A p \in 1..2 : WF_pc(Other(p)) /\ SF_pc(Enter(p))
Impossible == Strong /\ <>[](pc[1] = "idle")
Served == pc[1] = "wait" ~> pc[1] = "in"
Fair == SF_pc(Enter(1))
"#;

#[test]
fn fairness_decides_liveness() {
    let run = search(MUTEX, "SPECIFICATION Unfair PROPERTY Served");
    assert_eq!((states(&run).len(), run.trace().unwrap().ending), (2, Ending::Stutter));
    for property in ["Served", "Fair"] {
        let run = search(MUTEX, &format!("SPECIFICATION Weak PROPERTY {property}"));
        let expected =
            ["idle\", \"idle", "wait\", \"idle", "wait\", \"wait", "wait\", \"in"].map(|pc| format!("<<\"{pc}\">>"));
        assert_eq!((states(&run), run.trace().unwrap().ending), (expected.to_vec(), Ending::Loop(1)));
        let run = search(MUTEX, &format!("SPECIFICATION Strong PROPERTY {property}"));
        assert_eq!((run.verdict(), run.outcome.statistics.unwrap().no_fair_behavior), (Verdict::Ok, false));
    }
}

#[test]
fn a_pass_without_any_fair_behaviour_is_marked() {
    let run = search(MUTEX, "SPECIFICATION Impossible PROPERTY Served");
    assert_eq!((run.verdict(), run.outcome.statistics.unwrap().no_fair_behavior), (Verdict::Ok, true));
}

fn simulation(config: &str, seed: u64, workers: usize) -> Run {
    let method = Method::Simulate(simulate::Options { seed, behaviors: 50, depth: 70, workers });
    run_with(&input(GRID, config), &Options { method, ..Options::default() })
}

#[test]
fn simulation_depends_on_the_seed_alone() {
    let trace = |seed, workers| states(&simulation("SPECIFICATION Spec INVARIANT Far", seed, workers));
    assert_eq!(trace(1, 1).len(), 61);
    assert_eq!(trace(1, 1), trace(1, 3));
    assert_ne!(trace(1, 1), trace(2, 1));
    let clean = simulation("SPECIFICATION Spec", 1, 2);
    assert!(matches!(clean.decisive().unwrap().answer, Answer::Holds(Extent::Sampled(50))));
}

const SIEVE: &str = r"
CONSTANT P
VARIABLES f, s, r, mode
Init == /\ f \in [P -> 0..3] /\ s \in SUBSET P
        /\ r \in {q \in [a : 0..9, b : BOOLEAN \X BOOLEAN] : q.a # 4} /\ mode = 0
        /\ \A p \in s : f[p] > 0
Risky == Init /\ 1 \div (9 - r.a) >= 0
Next == UNCHANGED <<f, s, r, mode>>
Same == Permutations(P)
Low == r.a < 5
Whole == s # P \/ r.a < 9
";

#[test]
fn the_circuit_sifts_large_sets_of_initial_states() {
    let run = |config: &str| {
        run_with(&input(SIEVE, &format!("CONSTANT P = {{a, b, c}} NEXT Next {config}")), &options(Source::Fastest, 2))
    };
    // Each of P is outside s with one of four values, or in it with one of three.
    assert_eq!(size(&run("INIT Init")), (7 * 7 * 7 * 36, 1));
    assert_eq!(size(&run("INIT Init SYMMETRY Same")), (84 * 36, 1));
    assert_eq!(size(&run("INIT Init CONSTRAINT Low")), (7 * 7 * 7 * 16, 1));
    assert_eq!(run("INIT Init CONSTRAINT Low INVARIANT Whole").verdict(), Verdict::Invariant);
    assert_eq!(states(&run("INIT Init INVARIANT Whole")).len(), 1);
    assert_eq!(run("INIT Risky").verdict(), Verdict::EvalError);
}

#[test]
fn an_early_failure_does_not_wait_for_all_initial_states() {
    let body = r"VARIABLE f  Init == f \in [1..40 -> BOOLEAN]  Next == f' = f  Clear == \A i \in 1..40 : ~f[i]";
    let run = run_with(&input(body, "INIT Init NEXT Next INVARIANT Clear"), &options(Source::Fastest, 2));
    assert_eq!((run.verdict(), states(&run).len()), (Verdict::Invariant, 1));
}

#[test]
fn a_search_to_a_depth_ignores_what_fails_later() {
    let problem = Problem::load(&input(GRID, "SPECIFICATION Spec PROPERTY Level")).ok().unwrap();
    let answer = |depth| {
        let options = explicit::Options { max_depth: Some(depth), ..explicit::Options::default() };
        explicit::check(&problem, &options, &Control::default()).findings.remove(0).answer
    };
    assert!(matches!(answer(2), Answer::Holds(Extent::ToDepth(2))));
    assert!(matches!(answer(3), Answer::Violated(_)));
}

/// Queued states are converted at each widening: integers become words, keys become optional, and sets grow.
#[test]
fn queued_states_survive_widening() {
    let body = r#"
        VARIABLES n, wide, odd
        Init == n = 0 /\ wide \in 0..49 /\ odd = [kept |-> TRUE, lost |-> {}]
        Changed == CASE n = 100 -> [odd EXCEPT !.lost = {wide % 3}]
                     [] n = 200 -> [kept |-> -(wide % 2) - 1]
                     [] n = 300 -> [kept |-> odd.kept, new |-> <<"a", n>>]
                     [] OTHER -> odd
        Next == n < 400 /\ n' = n + 1 /\ odd' = Changed /\ wide' \in {wide, (wide + 1) % 50}"#;
    let run = search(body, "INIT Init NEXT Next CHECK_DEADLOCK FALSE");
    assert_eq!((run.verdict(), size(&run).1), (Verdict::Ok, 401));
}

#[test]
fn more_fairness_conditions_than_a_word_has_bits() {
    let body = r"
        VARIABLE x
        Step(n) == x = n /\ x' = n + 1
        Upto(last) == x = 0 /\ [][\E n \in 0..69 : Step(n)]_x /\ \A n \in 0..last : WF_x(Step(n))
        All == Upto(69)
        Most == Upto(68)
        Ends == <>(x = 70)";
    assert_eq!(search(body, "SPECIFICATION All PROPERTY Ends CHECK_DEADLOCK FALSE").verdict(), Verdict::Ok);
    let run = search(body, "SPECIFICATION Most PROPERTY Ends CHECK_DEADLOCK FALSE");
    assert_eq!((states(&run).len(), run.trace().unwrap().ending), (70, Ending::Stutter));
}

#[test]
fn an_action_constraint_is_evaluated_on_a_self_loop() {
    let spec = r"VARIABLE x
Init == x = 0
Next == x' = IF x < 200 THEN x + 1 ELSE x
Allowed == 1 \div (x' - x) = 1";
    for source in [Source::Evaluator, Source::Circuit] {
        let run = run_with(&input(spec, "INIT Init NEXT Next ACTION_CONSTRAINT Allowed"), &options(source, 1));
        assert_eq!(run.verdict(), Verdict::EvalError, "{run}");
    }
}

#[test]
fn simulation_goes_on_to_the_other_questions_if_asked() {
    let body = "VARIABLE x\nInit == x = 0\nNext == x < 5 /\\ x' = x + 1\nLow == x < 2\nNatural == x >= 0";
    let method = Method::Simulate(simulate::Options { seed: 0, behaviors: 3, depth: 9, workers: 1 });
    let options = Options { method, keep_going: true, ..Options::default() };
    let run = run_with(&input(body, "INIT Init NEXT Next INVARIANTS Low Natural"), &options);
    let verdicts: Vec<_> = run.outcome.findings.iter().map(|finding| finding.verdict()).collect();
    assert_eq!(verdicts, [Verdict::Invariant, Verdict::Bounded, Verdict::Bounded, Verdict::Deadlock]);
}

#[test]
fn disjuncts_that_test_one_place_are_all_found_and_still_fail() {
    let spec = |start: &str| {
        format!(
            r#"VARIABLES pc, n
Go(p, from, to) == pc[p] = from /\ pc' = [pc EXCEPT ![p] = to] /\ n' = n
Init == pc = <<"a", {start}>> /\ n = 0
Next == \E p \in 1..2 : \/ Go(p, "a", "b") \/ Go(p, "a", "c") \/ Go(p, "b", "d") \/ Go(p, "c", "a")
                        \/ Go(3 - p, "d", "e") \/ (n = 0 /\ n' = 1 /\ pc' = pc)"#
        )
    };
    let run = |start| {
        let options = Options { method: Method::Explicit(Source::Evaluator), ..Options::default() };
        run_with(&input(&spec(start), "INIT Init NEXT Next CHECK_DEADLOCK FALSE"), &options)
    };
    assert_eq!(run(r#""a""#).outcome.statistics.unwrap().distinct_states, 5 * 5 * 2);
    assert_eq!(run("7").verdict(), Verdict::EvalError);
}
