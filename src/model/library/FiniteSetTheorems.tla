---- MODULE FiniteSetTheorems ----
EXTENDS FiniteSets, Sequences, FunctionTheorems, WellFoundedInduction
FiniteSubsetsOf(S) == {T \in SUBSET S : IsFiniteSet(T)}
====
