---- MODULE TLCExt ----
LOCAL INSTANCE TLC
LOCAL Fails(expression) == NATIVE("Fails")
LOCAL Refuse(message) == NATIVE("Refuse")

AssertEq(a, b) == IF a = b THEN TRUE ELSE Print(<<a, b>>, FALSE)
\* The wording of an error is no part of the language, so any error counts. TLC has errors that are none here.
AssertError(message, expression) == IF Fails(expression) THEN TRUE ELSE Refuse("AssertError expects an error, but there is none")
TLCGetOrDefault(key, default) == NATIVE("TlcGetOrDefault")
TLCGetAndSet(key, Op(_, _), value, default) == CHOOSE old \in {TLCGetOrDefault(key, default)} : TLCSet(key, Op(old, value))
Trace == UNSUPPORTED("TLCExt's Trace")
CounterExample == UNSUPPORTED("TLCExt's CounterExample")
ToTrace(counterexample) == UNSUPPORTED("TLCExt's ToTrace")
TLCModelValue(name) == NATIVE("ModelValue")
TLCDefer(expression) == \A value \in {expression} : TRUE
TLCNoOp(value) == value
PickSuccessor(keep) == IF keep THEN TRUE ELSE Refuse("PickSuccessor cannot ask which successor to take")
TLCCache(expression, closure) == expression
TLCFP(value) == NATIVE("Fingerprint")
TLCEvalDefinition(name) == UNSUPPORTED("TLCExt's TLCEvalDefinition")
====
