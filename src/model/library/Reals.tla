---- MODULE Reals ----
EXTENDS Integers
Real == UNSUPPORTED("the set Real")
a / b == UNSUPPORTED("division of real numbers")
Infinity == UNSUPPORTED("Infinity")
====
