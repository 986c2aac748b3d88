---- MODULE SequenceTheorems ----
EXTENDS Sequences, Functions, NaturalsInduction
====
