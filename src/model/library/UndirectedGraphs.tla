---- MODULE UndirectedGraphs ----
\* A graph is a record: a set `node`, and a set `edge` of sets of two nodes, or of one for a loop.
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE FiniteSets
LOCAL Fold(Op(_, _), base, S) == NATIVE("FoldSet")
LOCAL Edges(S) == {{m, n} : m, n \in S}
LOCAL Neighbours(G, n) == {m \in G.node : {m, n} \in G.edge}
LOCAL Component(G, n) == Fold(LAMBDA round, S : S \cup UNION {Neighbours(G, m) : m \in S}, {n}, G.node)

UndirectedGraphs(S) == [node : {S}, edge : SUBSET Edges(S)]
IsUndirectedGraph(G) == DOMAIN G = {"node", "edge"} /\ G.edge \subseteq Edges(G.node)
IsLoopFreeUndirectedGraph(G) == IsUndirectedGraph(G) /\ \A e \in G.edge : Cardinality(e) = 2
UndirectedSubgraph(G) == UNION {[node : {N}, edge : SUBSET (G.edge \cap Edges(N))] : N \in SUBSET G.node}

Path(G) == {p \in Seq(G.node) : Len(p) > 0 /\ \A i \in 2..Len(p) : {p[i - 1], p[i]} \in G.edge}
SimplePath(G) ==
  LET Longer(p) == {Append(p, n) : n \in Neighbours(G, p[Len(p)]) \ {p[i] : i \in DOMAIN p}}
  IN Fold(LAMBDA round, paths : paths \cup UNION {Longer(p) : p \in paths}, {<<n>> : n \in G.node}, G.node)
AreConnectedIn(m, n, G) == m \in G.node /\ n \in Component(G, m)
ConnectedComponents(G) == {Component(G, n) : n \in G.node}
IsStronglyConnected(G) == Cardinality(ConnectedComponents(G)) = 1
====
