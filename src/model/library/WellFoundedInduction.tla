---- MODULE WellFoundedInduction ----
EXTENDS NaturalsInduction
OpToRel(Less(_, _), S) == {pair \in S \X S : Less(pair[1], pair[2])}
SetLessThan(x, R, S) == {y \in S : <<y, x>> \in R}
IsTransitivelyClosedOn(R, S) == \A a, b \in S : <<a, b>> \in R => SetLessThan(a, R, S) \subseteq SetLessThan(b, R, S)
IsWellFoundedOn(R, S) == \A T \in SUBSET S : T = {} \/ \E least \in T : SetLessThan(least, R, T) = {}
====
