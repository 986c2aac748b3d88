---- MODULE NaturalsInduction ----
EXTENDS Integers, TLAPS
NatInductiveDefHypothesis(f, first, Step(_, _)) ==
    f = CHOOSE g : g = [n \in Nat |-> IF n = 0 THEN first ELSE Step(g[n - 1], n)]
NatInductiveDefConclusion(f, first, Step(_, _)) ==
    f = [n \in Nat |-> IF n = 0 THEN first ELSE Step(f[n - 1], n)]
====
