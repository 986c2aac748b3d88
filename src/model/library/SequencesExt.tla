---- MODULE SequencesExt ----
\* What is written with SubSeq and \o alone works on strings too.
EXTENDS Sequences, Naturals, FiniteSets, FiniteSetsExt, Folds, Functions, Bags, TLC
LOCAL OverSet(Op(_, _), base, S) == NATIVE("FoldSet")
LOCAL From(s, i) == SubSeq(s, i, Len(s))
LOCAL Indices(s) == [i \in 1..Len(s) |-> i]

FoldLeft(op(_, _), base, seq) == NATIVE("FoldLeft")
Reverse(s) == [i \in 1..Len(s) |-> s[Len(s) + 1 - i]]
FoldRight(op(_, _), seq, base) == FoldLeft(LAMBDA folded, x : op(x, folded), base, Reverse(seq))
FoldSeq(op(_, _), base, seq) == OverSet(LAMBDA i, folded : op(seq[i], folded), base, DOMAIN seq)
FoldLeftDomain(op(_, _), base, seq) == FoldLeft(op, base, Indices(seq))
FoldRightDomain(op(_, _), seq, base) == FoldRight(op, Indices(seq), base)

Cons(elt, seq) == <<elt>> \o seq
Snoc(elt, seq) == Append(seq, elt)
Front(s) == SubSeq(s, 1, Len(s) - 1)
Last(s) == s[Len(s)]
InsertAt(s, i, e) == Append(SubSeq(s, 1, i - 1), e) \o From(s, i)
ReplaceAt(s, i, e) == [s EXCEPT ![i] = e]
RemoveAt(s, i) == SubSeq(s, 1, i - 1) \o From(s, i + 1)
Remove(s, e) == SelectSeq(s, LAMBDA x : x # e)
ReplaceAll(s, old, new) == [i \in DOMAIN s |-> IF s[i] = old THEN new ELSE s[i]]
Contains(s, e) == \E i \in DOMAIN s : s[i] = e
IsSorted(s, op(_, _)) == \A j \in 1..Len(s) : \A i \in 1..(j - 1) : s[i] = s[j] \/ op(s[i], s[j])
SeqMod(a, b) == ((a - 1) % b) + 1

ToSet(s) == {s[i] : i \in DOMAIN s}
ToBag(s) == [x \in ToSet(s) |-> Cardinality({i \in DOMAIN s : s[i] = x})]
SetToSeq(S) == NATIVE("SetToSeq")
SetToSeqs(S) == OverSet(LAMBDA x, orders : UNION {{InsertAt(s, i, x) : i \in 1..(Len(s) + 1)} : s \in orders}, {<<>>}, S)
SetToSortSeq(S, op(_, _)) == SortSeq(SetToSeq(S), op)
SetToAllKPermutations(S) == UNION {SetToSeqs(T) : T \in SUBSET S}
TupleOf(set, n) == [1..n -> set]
SeqOf(set, n) == UNION {TupleOf(set, len) : len \in 0..n}
BoundedSeq(S, n) == SeqOf(S, n)

\* The index of a match, or 0.
SelectInSubSeq(seq, from, to, Test(_)) == OverSet(LAMBDA i, at : IF at = 0 /\ Test(seq[i]) THEN i ELSE at, 0, from..to)
SelectLastInSubSeq(seq, from, to, Test(_)) == OverSet(LAMBDA i, at : IF Test(seq[i]) THEN i ELSE at, 0, from..to)
SelectInSeq(seq, Test(_)) == SelectInSubSeq(seq, 1, Len(seq), Test)
SelectLastInSeq(seq, Test(_)) == SelectLastInSubSeq(seq, 1, Len(seq), Test)
RemoveFirstMatch(s, Test(_)) == RemoveAt(s, SelectInSeq(s, Test))
RemoveFirst(s, e) == RemoveFirstMatch(s, LAMBDA x : x = e)

IsPrefix(s, t) == Len(s) <= Len(t) /\ s = SubSeq(t, 1, Len(s))
IsStrictPrefix(s, t) == Len(s) < Len(t) /\ IsPrefix(s, t)
IsSuffix(s, t) == Len(s) <= Len(t) /\ s = From(t, Len(t) - Len(s) + 1)
IsStrictSuffix(s, t) == Len(s) < Len(t) /\ IsSuffix(s, t)
Prefixes(s) == {SubSeq(s, 1, len) : len \in 0..Len(s)}
Suffixes(s) == {From(s, i) : i \in 1..(Len(s) + 1)}
CommonPrefixes(S) == IF S = {} THEN {} ELSE {p \in Prefixes(CHOOSE s \in S : TRUE) : \A s \in S : IsPrefix(p, s)}
LongestCommonPrefix(S) == LET common == CommonPrefixes(S) IN CHOOSE p \in common : Len(p) = Cardinality(common) - 1

FlattenSeq(seqs) == IF Len(seqs) = 0 THEN seqs ELSE FoldLeft(LAMBDA all, s : all \o s, Head(seqs), Tail(seqs))
Zip(s, t) == [i \in DOMAIN s \cap DOMAIN t |-> <<s[i], t[i]>>]
Interleave(s, t) ==
  CASE Len(s) = 0 /\ Len(t) = 0 -> <<s, t>>
    [] Len(s) = Len(t) -> [i \in 1..(2 * Len(s)) |-> IF i % 2 = 1 THEN <<s[(i + 1) \div 2]>> ELSE <<t[i \div 2]>>]
SubSeqs(s) == UNION {Prefixes(suffix) : suffix \in Suffixes(s)}
AllSubSeqs(s) == FoldLeft(LAMBDA all, x : all \cup {Append(t, x) : t \in all}, {<<>>}, s)

LOCAL Starts(s, t) == {i \in 1..(Len(t) + 1) : IsPrefix(s, From(t, i))}
IndexFirstSubSeq(s, t) == CHOOSE i \in Starts(s, t) : TRUE
ReplaceSubSeqAt(i, r, s, t) == SubSeq(t, 1, i - 1) \o r \o From(t, i + Len(s))
ReplaceFirstSubSeq(r, s, t) == IF Starts(s, t) = {} THEN t ELSE ReplaceSubSeqAt(IndexFirstSubSeq(s, t), r, s, t)
\* From the left, without overlaps. An empty `s` occurs before each item.
ReplaceAllSubSeqs(r, s, t) ==
  LET Replace(i, so) ==
        IF i < so.next \/ (i > Len(t) /\ i > 1) THEN so
        ELSE [far |-> so.far \o SubSeq(t, so.next, i - 1) \o r, next |-> i + Len(s)]
      result == OverSet(Replace, [far |-> SubSeq(t, 1, 0), next |-> 1], Starts(s, t))
  IN result.far \o From(t, result.next)
====
