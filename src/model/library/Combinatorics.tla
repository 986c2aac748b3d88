---- MODULE Combinatorics ----
EXTENDS Naturals
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")

factorial[n \in Nat] == Fold(LAMBDA i, product : i * product, 1, 1..n)
choose(n, k) == Fold(LAMBDA i, ways : (ways * ((n + 1) - i)) \div i, 1, 1..k)
====
