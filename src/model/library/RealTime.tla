---- MODULE RealTime ----
\* Real time cannot be searched. A configuration may replace these definitions with discrete ones.
EXTENDS Reals
VARIABLE now
LOCAL Unsearchable == UNSUPPORTED("real time")

RTBound(A, v, earliest, latest) == []Unsearchable
RTnow(v) == []Unsearchable
====
