---- MODULE BagsExt ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Bags
LOCAL INSTANCE Folds
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")
LOCAL Iterate(F(_), times, start) == Fold(LAMBDA i, value : F(value), start, 1..times)

BagAdd(B, x) == IF x \in DOMAIN B THEN [B EXCEPT ![x] = @ + 1] ELSE B @@ x :> 1
BagRemoveAll(B, x) == [y \in DOMAIN B \ {x} |-> B[y]]
BagRemove(B, x) == IF CopiesIn(x, B) > 1 THEN [B EXCEPT ![x] = @ - 1] ELSE BagRemoveAll(B, x)
MapThenFoldBag(op(_, _), base, f(_), choose(_), B) ==
  MapThenFoldSet(LAMBDA x, folded : Iterate(LAMBDA value : op(f(x), value), B[x], folded), base, LAMBDA x : x, choose, DOMAIN B)
FoldBag(op(_, _), base, B) == Fold(LAMBDA x, folded : Iterate(LAMBDA value : op(value, x), B[x], folded), base, DOMAIN B)
SumBag(B) == Fold(LAMBDA x, sum : sum + x * B[x], 0, DOMAIN B)
ProductBag(B) == Fold(LAMBDA x, product : product * x ^ B[x], 1, DOMAIN B)
====
