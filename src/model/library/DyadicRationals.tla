---- MODULE DyadicRationals ----
\* Fractions whose denominator is a power of two, in lowest terms.
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL And(x, y) == NATIVE("BitAnd")
LOCAL Reduced(num, den) ==
  LET twos == And(num, -num)
      common == IF num = 0 \/ twos > den THEN den ELSE twos
  IN [num |-> num \div common, den |-> den \div common]

IsDyadicRational(r) == r.den > 0 /\ And(r.den, r.den - 1) = 0
Zero == [num |-> 0, den |-> 1]
One == [num |-> 1, den |-> 1]
Add(p, q) == Reduced(p.num * q.den + q.num * p.den, p.den * q.den)
Half(p) == Reduced(p.num, 2 * p.den)
PrettyPrint(p) == IF p \in {Zero, One} THEN ToString(p.num) ELSE ToString(p.num) \o "/" \o ToString(p.den)
====
