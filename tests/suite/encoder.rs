//! The encoded system against the evaluator, state by state, under shapes from far too narrow to wide enough.

use crate::helper::input;
use crate::solving::{PLAIN, bmc, expect};
use crate::stepwise::{Comparison, Setting, system};
use tla_smt::encode::{Body, Shapes, System, Target, fingerprint, sample};
use tla_smt::model::VarId;
use tla_smt::problem::Problem;
use tla_smt::run::Verdict;
use tla_smt::value::{State, Value};

fn load(body: &str) -> Problem {
    let config = "INIT Init NEXT Next INVARIANT Inv CONSTANTS Nil = Nil P = {p, q, r}";
    Problem::load(&input(&format!("CONSTANTS Nil, P\n{body}"), config))
        .unwrap_or_else(|rejection| panic!("{rejection}"))
}

/// Returns the widest system for a solver.
fn agrees(body: &str) -> System {
    let problem = load(body);
    let states = sample(&problem, &mut Shapes::new(&problem), &[], 60, 12, &|| false);
    assert!(states.len() > 3, "too few states to show anything");
    let mut widest = None;
    for share in [1, 3, states.len() / 4, states.len()] {
        for setting in [Setting::Circuit, Setting::Integers, Setting::Words] {
            let system = setting.encode(&problem, &states[..share.max(1)]).expect("the spec should be encoded");
            assert!(share < states.len() || states.iter().all(|state| system.layout.pack(state).is_some()));
            let comparison = Comparison { problem: &problem, system: &system, setting, is_exact: true };
            states.iter().step_by(states.len().div_ceil(30)).for_each(|state| comparison.check(state));
            widest = Some(system);
        }
    }
    widest.unwrap()
}

#[test]
fn arithmetic() {
    agrees(
        r"VARIABLES a, b
          Init == a = 0 /\ b = 1
          Next == \/ a' = ((3 * a + b) % 1000) - 300 /\ b' = b
                  \/ b' = ((a \div 7) % 90) - 5 /\ a' = -a
                  \/ a' = a \div b /\ b' = b + 1
          Inv == a * b < 500 \/ a % b >= 2",
    );
}

#[test]
fn a_variable_of_many_kinds() {
    agrees(
        r#"VARIABLES x, stage
           Init == x = Nil /\ stage = 0
           Next == /\ stage' = (stage + 1) % 5
                   /\ CASE stage = 0 -> x' \in 1..3
                        [] stage = 1 -> x' = [v |-> x]
                        [] stage = 2 -> x' = {x.v, 5}
                        [] stage = 3 -> x' \in {"s", <<x>>, TRUE}
                        [] OTHER -> x' = Nil
           Inv == x # 2"#,
    );
}

#[test]
fn sequences() {
    agrees(
        r"VARIABLES s, t
          Init == s = <<>> /\ t = <<1>>
          Next == \/ \E v \in 1..2 : Len(s) < 4 /\ s' = Append(s, v) /\ t' = t
                  \/ s # <<>> /\ s' = Tail(s) /\ t' = <<Head(s)>> \o SubSeq(t, 1, Len(t) % 3)
                  \/ Len(s) > 2 /\ s' = SelectSeq(s, LAMBDA v : v # t[1]) /\ t' = SubSeq(s, t[1], 3)
                  \/ s' = [i \in 1..Len(t) |-> t[Len(t) + 1 - i]] /\ UNCHANGED t
          Inv == s[Len(t)] = 1 /\ s \in Seq({1})",
    );
}

#[test]
fn messages_move_to_slots() {
    let system = agrees(
        r#"VARIABLES msgs, clock
           Init == msgs = {} /\ clock = [n \in P |-> 0]
           Next == \E n \in P :
             \/ /\ Cardinality(msgs) < 3 /\ clock' = [clock EXCEPT ![n] = @ + 1]
                /\ msgs' = msgs \cup {[type |-> "ask", from |-> n, at |-> clock[n]]}
             \/ \E m \in msgs : /\ m.type = "ask" /\ m.from # n /\ UNCHANGED clock
                                /\ msgs' = (msgs \ {m}) \cup {[type |-> "tell", by |-> n, at |-> m.at]}
             \/ msgs # {} /\ msgs' = msgs \ {CHOOSE m \in msgs : TRUE} /\ UNCHANGED clock
           Inv == \A m \in msgs : m.at < 2 => Cardinality({k.at : k \in msgs}) = 1"#,
    );
    assert!(matches!(system.layout.cell(VarId(0)).alternatives[0].1, Body::Slots(_)));
}

#[test]
fn bags() {
    agrees(
        r"VARIABLES bag, n
          Init == bag = <<>> /\ n = 0
          Put(m) == IF m \in DOMAIN bag THEN [bag EXCEPT ![m] = @ + 1] ELSE bag @@ (m :> 1)
          Next == \/ \E to \in P : Cardinality(DOMAIN bag) < 2 /\ bag' = Put([to |-> to, n |-> n]) /\ n' \in {n, n + 1}
                  \/ \E m \in DOMAIN bag : bag' = [k \in DOMAIN bag \ {m} |-> bag[k]] /\ n' = n
          Inv == bag \in [DOMAIN bag -> 1..1]",
    );
}

#[test]
fn sets_of_sets_and_choose() {
    agrees(
        r"VARIABLES S, T
          Init == S = {} /\ T = {}
          Next == \/ \E x \in 1..3 : S' = (IF x \in S THEN S \ {x} ELSE S \cup {x}) /\ T' = T
                  \/ T' = T \cup {S} /\ S' = S
                  \/ T # {} /\ S' = (CHOOSE U \in T \cup {S} : U # {}) /\ T' = {U \cap S : U \in T}
          Inv == UNION T \subseteq S \/ \E U \in SUBSET S : U \in T /\ Cardinality(U) = 2",
    );
}

#[test]
fn recursion_and_folds() {
    agrees(
        r"VARIABLES up, S
          RECURSIVE Root(_), Sum(_)
          Root(n) == IF up[n] = n THEN n ELSE Root(up[n])
          Sum(U) == IF U = {} THEN 0 ELSE LET x == CHOOSE x \in U : TRUE IN x + 2 * Sum(U \ {x})
          fib[n \in Nat] == IF n < 2 THEN n ELSE fib[n - 1] + fib[n - 2]
          Init == up = [n \in 1..4 |-> n] /\ S = {}
          Next == \E a, b \in 1..4 : up' = [up EXCEPT ![Root(a)] = Root(b)] /\ S' = S \cup {a}
          pascal[n \in 0..4] == [k \in 0..n |-> IF k = 0 THEN up[1] ELSE pascal[n][k - 1] + pascal[n - 1][k - 1]]
          Inv == Sum(S) + fib[Root(1)] # pascal[2][2]",
    );
}

#[test]
fn action_shapes() {
    agrees(
        r"VARIABLES x, y, f
          Set(v, e) == v' = e
          Step == y < 3 /\ Set(y, y + 1)
          Init == x = 0 /\ y = 0 /\ f = FALSE
          Next == \/ y' > x /\ Step /\ x' \in {0, y'} /\ ~f'
                  \/ ~ENABLED Step /\ f' /\ 0 = y' /\ \A k \in {x} \cap 1..2 : x' = k - 1
                  \/ (x = 0 \/ 6 \div x > 2) /\ y = 2 /\ UNCHANGED <<x, y>> /\ f' = ~f
                  \/ UNCHANGED <<x, y, f>> /\ (y = 0 \/ 6 \div y > 2)
          Inv == ENABLED <<Step /\ UNCHANGED x>>_<<x, y>> => ~f",
    );
}

#[test]
fn a_permuted_layout_gives_the_permuted_fingerprint() {
    let problem = load(
        r"VARIABLES owner, seen
          Init == owner = Nil /\ seen = [n \in P |-> {}]
          Next == \E n \in P : owner' = n /\ seen' = [seen EXCEPT ![n] = @ \cup {owner}]
          Inv == TRUE",
    );
    let mut shapes = Shapes::new(&problem);
    let states = sample(&problem, &mut shapes, &[], 50, 5, &|| false);
    let layout = system(&problem, &shapes, Target::Circuit).unwrap().layout;
    let names = states[0][1].as_func().unwrap().keys();
    let rotation = Value::function(names.iter().cloned().zip(names.iter().cycle().skip(1).cloned()));
    let (base, keys) = layout.keys_under(Some(&rotation));
    for state in &states {
        let packed = layout.pack(state).unwrap();
        let image = (0..).zip(&keys).filter(|&(bit, _)| packed.bit(bit)).fold(base, |all, (_, key)| all ^ key);
        assert_eq!(image, fingerprint(&state.iter().map(|value| value.permuted(&rotation)).collect::<State>()));
    }
}

#[test]
fn functions_gain_and_lose_keys() {
    agrees(
        r"VARIABLES f, n
          Init == f = [k \in P |-> 0] /\ n = 0
          Next == \E k \in P : /\ n' \in {n, (n + 1) % 3}
                               /\ \/ f' = (k :> n) @@ f
                                  \/ f' = [j \in DOMAIN f \ {k} |-> f[j]]
          Inv == \A k \in DOMAIN f : f[k] < 2",
    );
}

#[test]
fn choose_follows_the_order_of_values_not_of_meeting_them() {
    agrees(
        r"VARIABLES last, S
          Init == last = 7 /\ S = {7}
          Next == \E x \in {2, 5} : S' = S \cup {x} /\ last' = 7 + (CHOOSE y \in S : TRUE)
          Inv == (CHOOSE y \in S : TRUE) = 7",
    );
}

#[test]
fn an_operator_sees_the_primed_values_of_its_own_branch() {
    agrees(
        r"VARIABLE x
          Rises == x' > x
          Init == x = 0
          Next == \E v \in 0..5 : x' = v /\ Rises
          Inv == TRUE",
    );
}

#[test]
fn a_recursion_is_followed_as_far_as_it_goes() {
    let spec = r"VARIABLES up, size
        RECURSIVE Height(_)
        Height(n) == IF up[n] = 0 THEN 0 ELSE 1 + Height(up[n])
        Init == up = [n \in 1..9 |-> IF n = 1 THEN 0 ELSE 1] /\ size = 2
        Next == \E n \in 2..9 : n = size + 1 /\ up' = [up EXCEPT ![n] = size] /\ size' = n
        Inv == Height(size) < 8";
    expect(bmc(10), spec, PLAIN, Verdict::Invariant, 8);
}

#[test]
fn bitwise_operators_on_wide_words() {
    let body = r"INSTANCE Bitwise
        VARIABLE a
        Init == a = 1
        Next == \E b \in 0..4000 : a' = (a * 16) ^^ b
        Inv == (a & 61680) # 61680";
    expect(bmc(4), body, PLAIN, Verdict::Invariant, 3);
}

#[test]
fn the_remainder_of_an_unbounded_integer_has_few_values() {
    let system = agrees(
        r#"VARIABLES n, label
           Init == n = 0 /\ label = "0"
           Next == n' = 3 * n + 2 ^ (n % 3) /\ label' = ToString(n % 5)
           Inv == label # "4""#,
    );
    assert!(system.gaps.is_empty());
}

#[test]
fn a_function_that_is_only_applied_need_not_have_a_value_elsewhere() {
    agrees(
        r"VARIABLES n, q
          Share == [parts \in 0..5 |-> (12 + q) \div parts]
          Init == n = 1 /\ q = 0
          Next == n' = (n + 1) % 6 /\ q' = Share[n] % 4
          Inv == [i \in 0..2 |-> [j \in 0..2 |-> q \div (i + j)]][n % 3][1] < 3",
    );
}

#[test]
fn a_range_from_one_of_a_few_integers_to_an_unbounded_one() {
    agrees(
        r"VARIABLES n, total
          Init == n = 0 /\ total = 0
          Window == (IF n = 0 THEN 1 ELSE 0)..(n + 1)
          Next == n' = (n + 1) % 4 /\ total' = Cardinality(Window)
          Inv == Window # 0..2",
    );
}
