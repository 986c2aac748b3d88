---- MODULE Folds ----
LOCAL INSTANCE Sequences
LOCAL OverSet(Op(_, _), base, S) == NATIVE("FoldSet")
LOCAL OverSequence(Op(_, _), base, s) == NATIVE("FoldLeft")

\* The element that `choose` picks first is combined last.
MapThenFoldSet(op(_, _), base, f(_), choose(_), S) ==
  LET Pick(unused, picks) == LET x == choose(picks[1]) IN <<picks[1] \ {x}, <<x>> \o picks[2]>>
  IN OverSequence(LAMBDA folded, x : op(f(x), folded), base, OverSet(Pick, <<S, <<>>>>, S)[2])
====
