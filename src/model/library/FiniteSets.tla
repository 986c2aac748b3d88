---- MODULE FiniteSets ----
IsFiniteSet(S) == NATIVE("IsFiniteSet")
Cardinality(S) == NATIVE("Cardinality")
====
