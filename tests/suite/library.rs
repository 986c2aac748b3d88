//! The built-in modules.

use crate::evaluation::assert_facts;
use crate::helper::{input, run_with};
use tla_smt::model::Input;
use tla_smt::run::{Options, Verdict};

fn header(modules: &str) -> String {
    format!("---- MODULE Test ----\nEXTENDS Integers, Sequences, FiniteSets, TLC, {modules}\n")
}

#[test]
fn standard_modules() {
    assert_facts(
        &header("Bags, TLCExt, Randomization, Json"),
        r#"SortSeq(<<3, 1, 2, 1>>, <) = <<1, 1, 2, 3>> /\ Cardinality(Permutations(1..4)) = 24
           ToString([a |-> <<1, "b">>]) = "[a |-> <<1, \"b\">>]" /\ SubSeq("hello", 2, 3) = "el"
           IsABag(<<2>>) /\ ~IsABag(<<0>>) /\ ~IsABag(TRUE)
           Append("a", "b") = "ab" /\ <<1, "a">> \in Seq(Any)
           SubBag(<<2>>) = {EmptyBag, <<1>>, <<2>>} /\ BagUnion({<<1>>, <<2, 1>>}) = <<3, 1>>
           BagOfAll(LAMBDA n : n % 2, <<1, 5, 2>>) = (0 :> 5 @@ 1 :> 3) /\ <<2, 1>> (-) <<1, 4>> = <<1>>
           AssertError("", Head(<<>>)) /\ ~AssertEq(1, 2)
           TLCGetOrDefault(7, 3) = 3 /\ TLCGetAndSet(7, +, 2, 10) = 10 /\ TLCGet(7) = 12
           LET S == RandomSubset(5, [1..30 -> 1..30]) IN Cardinality(S) = 5 /\ S \subseteq [1..30 -> 1..30]
           RandomSetOfSubsets(3, 2, 1..9) \subseteq SUBSET (1..9)
           ToJson([a |-> {1}, b |-> <<TRUE>>]) = "{\"a\":[1],\"b\":[true]}" /\ ToJsonObject(<<5>>) = "{\"0\":5}""#,
    );
}

#[test]
fn sequences_sets_and_functions() {
    assert_facts(
        &header("SequencesExt, BagsExt"),
        r#"FoldRight(-, <<9, 4>>, 1) = 6 /\ FoldLeft(-, 1, <<9, 4>>) = -12 /\ FoldSet(-, 0, {1, 5}) = 4
           MapThenFoldSet(LAMBDA a, b : <<a>> \o b, <<>>, LAMBDA n : 2 * n, Max, 1..3) = <<6, 4, 2>>
           InsertAt(<<1, 3>>, 2, 2) = <<1, 2, 3>> /\ RemoveAt(<<1, 2, 3>>, 2) = <<1, 3>> /\ RemoveFirst(<<1>>, 2) = <<1>>
           SetToSortSeq({1, 3, 2}, >) = <<3, 2, 1>> /\ Cardinality(SetToSeqs(1..4)) = 24 /\ IsSorted(<<1, 1, 2>>, <=)
           ReplaceAllSubSeqs("-", "ab", "abcabab") = "-c--" /\ LongestCommonPrefix({"stone", "stop"}) = "sto"
           SeqMod(6, 3) = 3 /\ SeqMod(7, 3) = 1 /\ Zip(<<1, 2>>, <<3>>) = <<<<1, 3>>>>
           Cardinality(kSubset(2, 1..30)) = 435 /\ Choices({{1, 2}, {3}}) = {{1, 3}, {2, 3}} /\ Min({4, -2}) = -2
           Cardinality(Injection(1..2, 1..3)) = 6 /\ Cardinality(Surjection(1..3, 1..2)) = 6 /\ AntiFunction(<<2, 3, 1>>) = <<3, 1, 2>>
           SumBag(<<2, 3>>) = 8 /\ ProductBag(<<2, 3>>) = 8 /\ BagRemove(BagAdd(<<1>>, 2), 1) = (2 :> 1)"#,
    );
}

#[test]
fn numbers_and_graphs() {
    assert_facts(
        &header("Bitwise, Combinatorics, DyadicRationals, Graphs"),
        r#"(12 & 10) = 8 /\ (12 | 10) = 14 /\ (12 ^^ 10) = 6 /\ Not(9) = 6 /\ shiftR(20, 2) = 5
           factorial[20] = 2432902008176640000 /\ choose(50, 25) = 126410606437752 /\ choose(2, 3) = 0
           Add(Half(One), Half(One)) = One /\ PrettyPrint(Add(Half(One), Half(Half(One)))) = "3/4"
           TransitiveClosure([a, b \in 1..4 |-> b = a + 1], 1..4) = [a, b \in 1..4 |-> a < b]
           LET G == [node |-> 1..3, edge |-> {<<1, 2>>, <<2, 3>>}] IN IsDag(G) /\ IsTreeWithRoot(G, 3) /\ ~IsTreeWithRoot(G, 1)
           LET G == [node |-> 1..2, edge |-> {<<1, 2>>}] IN <<1, 2>> \in Path(G) /\ Cardinality(DirectedSubgraph(G)) = 5"#,
    );
    assert_facts(
        &header("UndirectedGraphs, Apalache, Variants"),
        r#"ConnectedComponents([node |-> 1..3, edge |-> {{1, 3}}]) = {{1, 3}, {2}}
           SetAsFun({<<1, 5>>, <<2, 6>>}) = MkSeq(2, LAMBDA i : i + 4) /\ Repeat(LAMBDA n, i : n * i, 4, 1) = 24
           VariantFilter("a", {Variant("a", 1), Variant("b", UNIT)}) = {1}"#,
    );
}

#[test]
fn a_spec_writes_files_only_when_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.json");
    let body = format!("ASSUME JsonSerialize({path:?}, [a |-> <<1>>]) /\\ JsonDeserialize({path:?}).a = <<1>>\n====");
    let spec = input(&(header("Json") + &body), "");
    assert_eq!(run_with(&spec, &Options::default()).verdict(), Verdict::Unknown);
    assert!(!path.exists());
    assert_eq!(run_with(&Input { allow_writes: true, ..spec }, &Options::default()).verdict(), Verdict::Ok);
}
