---- MODULE Randomization ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE TLC

RandomSubset(count, S) == NATIVE("RandomSubset")
\* `count` draws of a subset that has `size` elements on average.
RandomSetOfSubsets(count, size, S) == {{x \in S : RandomElement(1..Cardinality(S)) <= size} : draw \in 1..count}
TestRandomSetOfSubsets(count, size, S) == [trial \in 1..5 |-> Cardinality(RandomSetOfSubsets(count, size, S))]
====
