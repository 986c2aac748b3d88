//! What expressions and actions mean.

use crate::helper::{input, run_with};
use tla_smt::engine::explicit::Source;
use tla_smt::eval::{Choices, ErrorKind, EvalError, Evaluator};
use tla_smt::outcome::Answer;
use tla_smt::problem::Problem;
use tla_smt::run::{Method, Options, Run, Verdict};

fn evaluate(body: &str, config: &str) -> Run {
    run_with(&input(body, config), &Options { method: Method::Explicit(Source::Evaluator), ..Options::default() })
}

/// Each line of `facts` is true, given `definitions`.
pub fn assert_facts(definitions: &str, facts: &str) {
    let facts: Vec<_> = facts.lines().map(str::trim).filter(|fact| !fact.is_empty()).collect();
    let assumptions: String = facts.iter().map(|fact| format!("ASSUME {fact}\n")).collect();
    let end = if definitions.starts_with("----") { "====" } else { "" };
    let run = evaluate(&format!("{definitions}\n{assumptions}{end}"), "");
    for (finding, fact) in run.outcome.findings.iter().zip(&facts) {
        assert!(matches!(finding.answer, Answer::Holds(_)), "{fact}: {:?}", finding.answer);
    }
    assert_eq!(run.outcome.findings.len(), facts.len());
}

fn error_of(definitions: &str, expression: &str) -> (EvalError, Problem) {
    let problem = Problem::load(&input(&format!("{definitions}\nASSUME {expression}"), "")).ok().unwrap();
    let error = Evaluator::new(&problem.program).constant(problem.assumptions[0].expr).expect_err(expression);
    (error, problem)
}

/// The successors of `x = 0 /\ y = 0`, sorted.
fn successors(definitions: &str, action: &str) -> Result<String, EvalError> {
    let body = format!("VARIABLES x, y\n{definitions}\nInit == x = 0 /\\ y = 0\nNext == {action}");
    let problem = Problem::load(&input(&body, "INIT Init NEXT Next")).ok().unwrap();
    let mut found = Vec::new();
    Evaluator::new(&problem.program).successors(
        problem.behavior.as_ref().unwrap().next,
        &[0.into(), 0.into()],
        Choices::All,
        &mut |state| {
            found.push(format!("{},{}", state[0], state[1]));
            std::ops::ControlFlow::Continue(())
        },
    )?;
    found.sort();
    Ok(found.join(" "))
}

#[test]
fn integers_are_unbounded_and_round_down() {
    assert_facts(
        "",
        r"(-7) \div 2 = -4 /\ 7 \div (-2) = -4 /\ (-7) % 3 = 2
          2^64 - 2^63 = 9223372036854775807 + 1 /\ 2^64 - (2^64 - 1) = 1
          (-(2^63)) \div (-1) = 2^63 /\ -(-(2^63)) = 2^63
          (-1)^(2^70 + 1) = -1 /\ 0^(2^70) = 0
          (CHOOSE n \in {2^70, 5, -(2^70)} : TRUE) = -(2^70)
          2^70 \in Nat /\ -(2^70) \notin Nat /\ 2^70 \in 1..2^71",
    );
}

#[test]
fn choose_follows_the_order_of_tlc() {
    assert_facts(
        r#"First(S) == CHOOSE e \in S : TRUE  Order == <<"zebra", "ant", "late">>  Names == [late |-> 0]"#,
        r#"Order[1] = First({"ant", "zebra"}) /\ First(BOOLEAN) = FALSE
           First({"zebra", "late"}) = "late"
           First({{1, 2}, {3}}) = {3} /\ First({<<1, 1>>, <<2>>}) = <<2>>
           (CHOOSE S \in SUBSET (1..40) : Cardinality(S) = 2) = {1, 2}
           (CHOOSE f \in [1..2 -> 0..2] : f[1] + f[2] = 2) = <<0, 2>>"#,
    );
}

#[test]
fn large_sets_answer_without_being_listed() {
    assert_facts(
        r"Evens == {n \in Nat : n % 2 = 0}  Table == [n \in Int |-> 2 * n]",
        r#"{1, 99} \in SUBSET (1..100) /\ {0} \notin SUBSET (1..100)
           Cardinality([1..50 -> 1..4]) = 2^100 /\ Cardinality((1..10^9) \ {0, 5}) = 10^9 - 1
           <<4, 6>> \in Seq(Evens) /\ <<3>> \notin Seq(Evens) /\ Evens \subseteq Int
           [a |-> <<1, "s">>] \in [a : Nat \X STRING] /\ "a" \notin Nat
           [k \in {1} |-> 7] \in UNION {[D -> Nat] : D \in SUBSET (1..3)}
           [Table EXCEPT ![3] = @ + 1][3] = 7 /\ [Table EXCEPT ![3] = 0][4] = 8 /\ DOMAIN Table = Int
           ~IsFiniteSet(Nat \ {0}) /\ IsFiniteSet(SUBSET SUBSET (1..100)) /\ Seq({}) = {<<>>}
           [a : Nat \X Nat] \subseteq [a : Int \X Int] /\ Table \notin [{1} -> Int]
           LET S == {T \in SUBSET {1, 2} : (CHOOSE e \in T : TRUE) = 2} IN {{2}} \subseteq S /\ {1} \notin S
           [{} -> Nat] = {<<>>} /\ Nat \X {} = {} /\ 1..1000 = {n + 1 : n \in 0..999} /\ Nat # 1..3"#,
    );
}

#[test]
fn recursion_is_remembered_and_may_be_deep() {
    assert_facts(
        r"fib[n \in Nat] == IF n < 2 THEN n ELSE fib[n - 1] + fib[n - 2]
          pascal[n \in 0..40] == [k \in 0..n |-> IF k \in {0, n} THEN 1 ELSE pascal[n - 1][k - 1] + pascal[n - 1][k]]
          row[n \in {1}] == [k \in 0..3 |-> IF k = 0 THEN n ELSE 2 * row[n][k - 1]]
          RECURSIVE Double(_, _), Sum(_, _)
          Double(n, e) == IF n = 0 THEN e ELSE Double(n - 1, e + e)
          Sum(n, sum) == IF n = 0 THEN sum ELSE Sum(n - 1, sum + n)",
        r"fib[90] = 2880067194370816120 /\ pascal[40][20] = 137846528820 /\ row[1][3] = 8
          LET f[i \in 0..3] == IF i = 1 THEN 1 ELSE f[i - 1] IN DOMAIN f = 0..3 /\ [f EXCEPT ![3] = 7][2] = 1
          Double(80, 1) = 2^80 /\ Sum(5000, 0) = 12502500",
    );
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let definitions = r"RECURSIVE Loop(_), Grow(_)
                        Loop(n) == 1 + Loop(n + 1)
                        Grow(s) == IF s = <<>> THEN 0 ELSE Grow(s \o s)";
    for expression in [
        "Loop(0) = 0",
        "Grow(<<1>>) = 0",
        "2^(2^40) > 0",
        r"Cardinality({Nat, Nat \cup {1}}) = 1",
        r"{n : n \in 1..10^9} = {}",
        r"{Cardinality(S) : S \in SUBSET (1..100)} = {}",
        r"\A n \in Nat : n >= 0",
        r"<<Nat>> = <<Nat \cup {1}>>",
    ] {
        assert_eq!(error_of(definitions, expression).0.kind, ErrorKind::Unsupported, "{expression}");
    }
}

#[test]
fn an_error_has_its_expression_operands_and_calls() {
    let (error, problem) = error_of("Third(s) == s[1 + 2]\nOuter(s) == Third(Tail(s)) > 0", "Outer(<<5, 6>>)");
    let text = |span| problem.sources.text(span);
    assert_eq!((error.kind, error.span.map(text)), (ErrorKind::Evaluation, Some("s[1 + 2]")));
    let operands: Vec<_> = error.operands.iter().map(|(span, value)| format!("{} = {value}", text(*span))).collect();
    assert_eq!(operands, ["s = <<6>>", "1 + 2 = 3"]);
    assert_eq!(error.calls.iter().map(|call| &call.name).collect::<Vec<_>>(), ["Third", "Outer", "ASSUME"]);
}

#[test]
fn a_long_evaluation_can_be_stopped() {
    let problem = Problem::load(&input(r"ASSUME \A a, b \in 1..10^9 : a + b > 0", "")).ok().unwrap();
    let error = Evaluator::new(&problem.program).stop_when(|| true).constant(problem.assumptions[0].expr).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Stopped);
}

#[test]
fn actions_assign_in_any_order() {
    let definitions = r"Set(v, e) == v = e  Move[n \in 1..2] == x' = n /\ y' = y";
    for (action, expected) in [
        (r"y' = x' + 1 /\ 4 = x'", "4,5"),
        (r"LET twice == 2 * x' IN x' \in 1..2 /\ Set(y', twice)", "1,2 2,4"),
        (r"x' \subseteq {1} /\ ~y'", "{1},FALSE {},FALSE"),
        (r"(\A k \in 1..30 : x = 0 \/ y = 0) /\ UNCHANGED <<x, y>>", "0,0"),
        (r"Move[1] /\ (x = 0 \/ 1 \div x = 1)", "1,0"),
        (r#"x' = TLCGet("level")' - TLCGet("level") /\ y' = 0"#, "1,0"),
        (r"\E n \in 1..2 : Move[n]", "1,0 2,0"),
        (r"<<x' \in 0..1>>_<<x, y>> /\ y' = 0", "1,0"),
        (r"(Move[2] \cdot (x' = x + 1)) /\ y' = 7", "3,7"),
        (r"ENABLED <<x' = x>>_<<x, y>> /\ ~ENABLED <<x' = x>>_x /\ Move[1]", "1,0"),
    ] {
        assert_eq!(successors(definitions, action).unwrap(), expected, "{action}");
    }
    let unguarded = r"x' = 1 /\ (x = 0 \/ 1 \div x = 1) /\ y' = 0";
    assert_eq!(successors("", unguarded).unwrap_err().message, "division by zero");
    assert_eq!(successors("", "x' = 1").unwrap_err().message, "`Next` gives no value to `y'`");
    assert_eq!(successors("", r"x' = y' /\ y' = x'").unwrap_err().kind, ErrorKind::Evaluation);
}

#[test]
fn a_random_constant_is_drawn_once() {
    let body = r"VARIABLE x  R == RandomElement(1..10^6)  Init == x = R  Next == x' = R";
    let run = evaluate(body, "INIT Init NEXT Next");
    assert_eq!((run.verdict(), run.outcome.statistics.unwrap().distinct_states), (Verdict::Ok, 1));
}

#[test]
fn a_partial_function_fails_where_all_of_it_is_needed() {
    let definition = r"f[n \in 0..2] == IF n = 0 THEN 1 \div n ELSE f[0]";
    for expression in [r"(f @@ <<>>) = <<>>", r"f \in [0..2 -> Nat]"] {
        assert_eq!(error_of(definition, expression).0.message, "division by zero", "{expression}");
    }
}
