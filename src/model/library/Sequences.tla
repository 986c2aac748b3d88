---- MODULE Sequences ----
Seq(S) == NATIVE("Seq")
Len(s) == NATIVE("Len")
s \o t == NATIVE("Concat")
Append(s, e) == NATIVE("Append")
Head(s) == NATIVE("Head")
Tail(s) == NATIVE("Tail")
SubSeq(s, from, to) == NATIVE("SubSeq")
SelectSeq(s, Test(_)) == NATIVE("SelectSeq")
====
