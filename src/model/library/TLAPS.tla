---- MODULE TLAPS ----
\* Its names direct the proof system. They stand only in proofs, which are skipped.
====
