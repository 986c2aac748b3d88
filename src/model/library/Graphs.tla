---- MODULE Graphs ----
\* A graph is a record: a set `node`, and a set `edge` of pairs of nodes.
EXTENDS Naturals, Sequences, FiniteSets, SequencesExt, Relation
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")

EmptyGraph == [node |-> {}, edge |-> {}]
Graphs(S) == [node : {S}, edge : SUBSET (S \X S)]
IsDirectedGraph(G) == DOMAIN G = {"node", "edge"} /\ G.edge \subseteq G.node \X G.node
Transpose(G) == [G EXCEPT !.edge = {<<e[2], e[1]>> : e \in @}]
IsUndirectedGraph(G) == IsDirectedGraph(G) /\ Transpose(G) = G
DirectedSubgraph(G) == UNION {[node : {N}, edge : SUBSET (G.edge \cap (N \X N))] : N \in SUBSET G.node}
UndirectedSubgraph(G) == {H \in DirectedSubgraph(G) : Transpose(H) = H}
GraphUnion(G, H) == [node |-> G.node \cup H.node, edge |-> G.edge \cup H.edge]

Successors(G, n) == {m \in G.node : <<n, m>> \in G.edge}
Predecessors(G, n) == {m \in G.node : <<m, n>> \in G.edge}
AllSuccessors(G, S) == UNION {Successors(G, n) : n \in S}
AllPredecessors(G, S) == UNION {Predecessors(G, n) : n \in S}
Descendants(G, n) == Fold(LAMBDA round, S : S \cup AllSuccessors(G, S), Successors(G, n), G.node)
Ancestors(G, n) == Fold(LAMBDA round, S : S \cup AllPredecessors(G, S), Predecessors(G, n), G.node)
InDegree(G, n) == Cardinality(Predecessors(G, n))
OutDegree(G, n) == Cardinality(Successors(G, n))
Roots(G) == {n \in G.node : InDegree(G, n) = 0}
Leaves(G) == {n \in G.node : OutDegree(G, n) = 0}

Path(G) == {p \in Seq(G.node) : Len(p) > 0 /\ \A i \in 2..Len(p) : <<p[i - 1], p[i]>> \in G.edge}
SimplePath(G) ==
  LET Longer(p) == {Append(p, n) : n \in Successors(G, p[Len(p)]) \ {p[i] : i \in DOMAIN p}}
  IN Fold(LAMBDA round, paths : paths \cup UNION {Longer(p) : p \in paths}, {<<n>> : n \in G.node}, G.node)
AreConnectedIn(m, n, G) == m \in G.node /\ n \in {m} \cup Descendants(G, m)
ConnectionsIn(G) == [m, n \in G.node |-> AreConnectedIn(m, n, G)]
IsStronglyConnected(G) == \A n \in G.node : {n} \cup Descendants(G, n) = G.node
HasCycle(G) == \E n \in G.node : n \in Descendants(G, n)
IsDag(G) == IsDirectedGraph(G) /\ ~HasCycle(G)
\* The edges point towards the root.
IsTreeWithRoot(G, r) ==
  IsDirectedGraph(G) /\ \A n \in G.node : OutDegree(G, n) = (IF n = r THEN 0 ELSE 1) /\ AreConnectedIn(n, r, G)
IsBipartiteWithPartitions(G, U, V) ==
  U \cap V = {} /\ G.node \subseteq U \cup V /\ G.edge \subseteq (U \X V) \cup (V \X U)
====
