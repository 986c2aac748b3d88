---- MODULE Apalache ----
\* Hints to that checker have no effect here.
LOCAL INSTANCE Integers
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")

x := e == x = e
Gen(size) == UNSUPPORTED("Apalache's Gen")
Guess(S) == CHOOSE x \in S : TRUE
SetAsFun(S) == [key \in {pair[1] : pair \in S} |-> (CHOOSE pair \in S : pair[1] = key)[2]]
MkSeq(N, F(_)) == [i \in 1..N |-> F(i)]
FunAsSeq(fn, len, capacity) == [i \in 1..(IF len < capacity THEN len ELSE capacity) |-> fn[i]]
Skolem(e) == e
Expand(S) == S
ConstCardinality(e) == e
ApaFoldSet(Op(_, _), v, S) == Fold(LAMBDA x, folded : Op(folded, x), v, S)
ApaFoldSeqLeft(Op(_, _), v, seq) == NATIVE("FoldLeft")
Repeat(F(_, _), N, x) == ApaFoldSet(F, x, 1..N)
====
