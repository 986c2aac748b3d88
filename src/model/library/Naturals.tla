---- MODULE Naturals ----
Nat == NATIVE("Nat")
a + b == NATIVE("Add")
a - b == NATIVE("Sub")
a * b == NATIVE("Mul")
a \div b == NATIVE("Div")
a % b == NATIVE("Mod")
a ^ b == NATIVE("Pow")
a < b == NATIVE("Less")
a <= b == NATIVE("LessEq")
a > b == NATIVE("Greater")
a >= b == NATIVE("GreaterEq")
a .. b == NATIVE("Range")
====
