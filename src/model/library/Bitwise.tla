---- MODULE Bitwise ----
LOCAL INSTANCE Integers

x & y == NATIVE("BitAnd")
x | y == (x + y) - (x & y)
x ^^ y == (x + y) - 2 * (x & y)
\* Flips the digits up to the highest 1.
Not(a) == (2 ^ (CHOOSE digits \in 0..a : 2 ^ digits > a) - 1) - a
shiftR(n, pos) == n \div 2 ^ pos
====
