---- MODULE TLC ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL Fold(Op(_, _), base, s) == NATIVE("FoldLeft")

Print(shown, result) == NATIVE("Print")
PrintT(shown) == NATIVE("PrintT")
Assert(condition, message) == NATIVE("Assert")
JavaTime == NATIVE("Clock")
TLCGet(key) == NATIVE("TlcGet")
TLCSet(key, value) == NATIVE("TlcSet")
key :> value == NATIVE("Singleton")
f @@ g == NATIVE("Combine")
Permutations(S) == NATIVE("Permutations")
RandomElement(S) == NATIVE("RandomElement")
Any == NATIVE("Any")
ToString(value) == NATIVE("ToString")
TLCEval(value) == value

\* Insertion sort: an item goes after the last one that it does not come before.
SortSeq(s, Before(_, _)) ==
  LET Insert(sorted, item) ==
        LET at == Fold(LAMBDA last, i : IF Before(item, sorted[i]) THEN last ELSE i, 0, [i \in 1..Len(sorted) |-> i])
        IN Append(SubSeq(sorted, 1, at), item) \o SubSeq(sorted, at + 1, Len(sorted))
  IN Fold(Insert, <<>>, s)
====
