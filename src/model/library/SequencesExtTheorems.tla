---- MODULE SequencesExtTheorems ----
EXTENDS Sequences, SequencesExt, Functions, WellFoundedInduction
====
