---- MODULE Relation ----
\* A relation on S is a function from S \X S to BOOLEAN or, for the `Under` forms, an operator.
EXTENDS Naturals, FiniteSets
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")
LOCAL IsTotalUnder(op(_, _), S) == \A a, b \in S : a = b \/ op(a, b) \/ op(b, a)

IsReflexiveUnder(op(_, _), S) == \A a \in S : op(a, a)
IsIrreflexiveUnder(op(_, _), S) == ~ \E a \in S : op(a, a)
IsSymmetricUnder(op(_, _), S) == \A a, b \in S : op(a, b) => op(b, a)
IsAntiSymmetricUnder(op(_, _), S) == ~ \E a, b \in S : a # b /\ op(a, b) /\ op(b, a)
IsAsymmetricUnder(op(_, _), S) == ~ \E a, b \in S : op(a, b) /\ op(b, a)
IsTransitiveUnder(op(_, _), S) == \A a, b \in S : op(a, b) => \A c \in S : op(b, c) => op(a, c)
IsStrictlyPartiallyOrderedUnder(op(_, _), S) == IsIrreflexiveUnder(op, S) /\ IsTransitiveUnder(op, S)
IsPartiallyOrderedUnder(op(_, _), S) == IsReflexiveUnder(op, S) /\ IsAntiSymmetricUnder(op, S) /\ IsTransitiveUnder(op, S)
IsStrictlyTotallyOrderedUnder(op(_, _), S) == IsStrictlyPartiallyOrderedUnder(op, S) /\ IsTotalUnder(op, S)
IsTotallyOrderedUnder(op(_, _), S) == IsPartiallyOrderedUnder(op, S) /\ IsTotalUnder(op, S)

IsReflexive(R, S) == IsReflexiveUnder(LAMBDA a, b : R[a, b], S)
IsIrreflexive(R, S) == IsIrreflexiveUnder(LAMBDA a, b : R[a, b], S)
IsSymmetric(R, S) == IsSymmetricUnder(LAMBDA a, b : R[a, b], S)
IsAntiSymmetric(R, S) == IsAntiSymmetricUnder(LAMBDA a, b : R[a, b], S)
IsAsymmetric(R, S) == IsAsymmetricUnder(LAMBDA a, b : R[a, b], S)
IsTransitive(R, S) == IsTransitiveUnder(LAMBDA a, b : R[a, b], S)
IsStrictlyPartiallyOrdered(R, S) == IsStrictlyPartiallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsPartiallyOrdered(R, S) == IsPartiallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsStrictlyTotallyOrdered(R, S) == IsStrictlyTotallyOrderedUnder(LAMBDA a, b : R[a, b], S)
IsTotallyOrdered(R, S) == IsTotallyOrderedUnder(LAMBDA a, b : R[a, b], S)

\* Warshall's algorithm.
TransitiveClosure(R, S) ==
  Fold(LAMBDA via, C : [a, b \in S |-> C[a, b] \/ (C[a, via] /\ C[via, b])], [a, b \in S |-> R[a, b]], S)
ReflexiveTransitiveClosure(R, S) == TransitiveClosure([a, b \in S |-> a = b \/ R[a, b]], S)
IsConnected(R, S) == \A C \in {ReflexiveTransitiveClosure(R, S)} : \A a, b \in S : C[a, b]
====
