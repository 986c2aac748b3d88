---- MODULE Bags ----
\* A bag maps each of its elements to its number of copies, which is positive.
EXTENDS TLC
LOCAL INSTANCE Naturals
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")
LOCAL IsFunction(value) == NATIVE("IsFunction")
LOCAL Total(Count(_), S) == Fold(LAMBDA x, sum : sum + Count(x), 0, S)
LOCAL WithoutZeros(counts) == [x \in {y \in DOMAIN counts : counts[y] > 0} |-> counts[x]]

IsABag(B) == IsFunction(B) /\ \A x \in DOMAIN B : B[x] \in Nat \ {0}
BagToSet(B) == DOMAIN B
SetToBag(S) == [x \in S |-> 1]
BagIn(x, B) == x \in DOMAIN B
EmptyBag == <<>>
CopiesIn(x, B) == IF x \in DOMAIN B THEN B[x] ELSE 0
A (+) B == [x \in DOMAIN A \cup DOMAIN B |-> CopiesIn(x, A) + CopiesIn(x, B)]
A (-) B == [x \in {y \in DOMAIN A : A[y] > CopiesIn(y, B)} |-> A[x] - CopiesIn(x, B)]
BagUnion(bags) == Fold(LAMBDA B, sum : sum (+) B, EmptyBag, bags)
A \sqsubseteq B == \A x \in DOMAIN A : A[x] <= CopiesIn(x, B)
SubBag(B) == Fold(LAMBDA x, bags : {WithoutZeros(A @@ x :> n) : A \in bags, n \in 0..B[x]}, {EmptyBag}, DOMAIN B)
BagOfAll(F(_), B) == Fold(LAMBDA x, sum : sum (+) (F(x) :> B[x]), EmptyBag, DOMAIN B)
BagCardinality(B) == Total(LAMBDA x : B[x], DOMAIN B)
====
