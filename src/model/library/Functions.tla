---- MODULE Functions ----
EXTENDS Integers, Folds
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")
LOCAL Size(S) == NATIVE("Cardinality")
LOCAL AsFunction(f) == NATIVE("AsFunction")

Restrict(f, S) == [x \in S |-> f[x]]
RestrictDomain(f, Test(_)) == Restrict(f, {x \in DOMAIN f : Test(x)})
RestrictValues(f, Test(_)) == Restrict(f, {x \in DOMAIN f : Test(f[x])})
IsRestriction(narrow, wide) == \A x \in DOMAIN narrow : x \in DOMAIN wide /\ narrow[x] = wide[x]
Range(f) == {f[x] : x \in DOMAIN f}
Pointwise(f, g, T(_, _)) == [x \in DOMAIN f |-> T(f[x], g[x])]
Inverse(f, S, T) == [y \in T |-> CHOOSE x \in S : y \notin Range(f) \/ f[x] = y]
AntiFunction(f) == Inverse(f, DOMAIN f, Range(f))

IsInjective(f) == LET g == AsFunction(f) IN Size(Range(g)) = Size(DOMAIN g)
Injection(S, T) == {f \in [S -> T] : Size(Range(f)) = Size(S)}
Surjection(S, T) == {f \in [S -> T] : Range(f) = T}
Bijection(S, T) == {f \in Injection(S, T) : Range(f) = T}
ExistsInjection(S, T) == Size(S) <= Size(T)
ExistsSurjection(S, T) == IF T = {} THEN S = {} ELSE Size(S) >= Size(T)
ExistsBijection(S, T) == Size(S) = Size(T)

FoldFunctionOnSet(op(_, _), base, fun, indices) == Fold(LAMBDA i, folded : op(fun[i], folded), base, indices)
FoldFunction(op(_, _), base, fun) == FoldFunctionOnSet(op, base, fun, DOMAIN fun)
SumFunctionOnSet(fun, indices) == FoldFunctionOnSet(+, 0, fun, indices)
SumFunction(fun) == SumFunctionOnSet(fun, DOMAIN fun)
====
