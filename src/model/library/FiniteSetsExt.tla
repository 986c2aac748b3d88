---- MODULE FiniteSetsExt ----
EXTENDS Integers, FiniteSets, Folds, Functions

FoldSet(op(_, _), base, set) == NATIVE("FoldSet")
SumSet(set) == FoldSet(+, 0, set)
ProductSet(set) == FoldSet(LAMBDA x, product : x * product, 1, set)
ReduceSet(op(_, _), set, base) == FoldSet(op, base, set)
MapThenSumSet(op(_), set) == FoldSet(LAMBDA x, sum : op(x) + sum, 0, set)
FlattenSet(S) == UNION S
SymDiff(A, B) == (A \cup B) \ (A \cap B)
Quantify(S, P(_)) == Cardinality({x \in S : P(x)})
Max(S) == FoldSet(LAMBDA x, most : IF x > most THEN x ELSE most, CHOOSE x \in S : TRUE, S)
Min(S) == FoldSet(LAMBDA x, least : IF x < least THEN x ELSE least, CHOOSE x \in S : TRUE, S)
Choices(Sets) == FoldSet(LAMBDA S, choices : {chosen \cup {x} : chosen \in choices, x \in S}, {{}}, Sets)
ChooseUnique(S, P(_)) == CHOOSE x \in S : {y \in S : P(y)} = {x}

\* Grows only the subsets that can still reach k elements.
kSubset(k, S) ==
  LET Consider(x, so) ==
        [left |-> so.left - 1,
         far |-> {T \in so.far : Cardinality(T) + so.left > k} \cup {T \cup {x} : T \in {U \in so.far : Cardinality(U) < k}}]
  IN {T \in FoldSet(Consider, [left |-> Cardinality(S), far |-> {{}}], S).far : Cardinality(T) = k}
====
