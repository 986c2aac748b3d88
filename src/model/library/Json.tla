---- MODULE Json ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL Fold(Op(_, _), base, s) == NATIVE("FoldLeft")
LOCAL Write(path, text) == NATIVE("WriteFile")
LOCAL Any == NATIVE("Any")
LOCAL Text(value) == NATIVE("ToString")

ToJson(value) == NATIVE("ToJson")
ToJsonArray(value) == ToJson(value)
\* The items of a sequence are numbered from 0.
ToJsonObject(value) ==
  LET Name(key) == IF key \in STRING THEN key ELSE Text(IF value \in Seq(Any) THEN key - 1 ELSE key)
  IN IF DOMAIN value = {} THEN "{}"
     ELSE ToJson([name \in {Name(key) : key \in DOMAIN value} |-> value[CHOOSE key \in DOMAIN value : Name(key) = name]])
ndJsonDeserialize(path) == NATIVE("ReadJson")
JsonDeserialize(path) == Head(ndJsonDeserialize(path))
JsonSerialize(path, value) == Write(path, ToJson(value))
ndJsonSerialize(path, values) == Write(path, Fold(LAMBDA text, value : text \o ToJson(value) \o "\n", "", values))
====
