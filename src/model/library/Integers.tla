---- MODULE Integers ----
EXTENDS Naturals
Int == NATIVE("Int")
-. a == NATIVE("Neg")
====
