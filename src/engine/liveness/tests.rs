//! The component search against the definition: trying every short lasso of a tiny random graph.

use super::*;
use fastrand::Rng;

const ATOMS: usize = 3;
const LONGEST: usize = 5;

fn random_graph(rng: &mut Rng) -> Graph {
    let count = rng.u32(1..=4);
    let mut graph = Graph::default();
    graph.initial = rng.usize(1..=count as usize);
    for node in 0..count {
        let targets: Vec<u32> = [node].into_iter().chain((0..rng.usize(0..=2)).map(|_| rng.u32(0..count))).collect();
        let edges: Vec<Edge> = (targets.into_iter())
            .map(|target| {
                let letter = Bits::from_words([rng.u64(0..1 << ATOMS)]);
                Edge { target, letter: graph.alphabet.insert_full(letter).0 as u32 }
            })
            .collect();
        graph.add_node(edges);
    }
    graph
}

/// Builds the variants directly, so that the definition is applied to what was drawn.
fn random_formula(rng: &mut Rng, depth: usize) -> Ltl {
    let always = |inner| Ltl::Always(Box::new(inner));
    let eventually = |inner| Ltl::Eventually(Box::new(inner));
    let choice = if depth == 0 { 0 } else { rng.usize(0..9) };
    let mut part = |depth| random_formula(rng, depth);
    match choice {
        1 | 2 => Ltl::And(vec![part(depth - 1), part(depth - 1)]),
        3 => Ltl::Or(vec![part(depth - 1), part(depth - 1)]),
        4 => always(part(depth - 1)),
        5 => eventually(part(depth - 1)),
        6 => always(eventually(part(0))),
        7 => eventually(always(part(0))),
        8 => Ltl::Or(vec![eventually(always(part(0))), always(eventually(part(0)))]),
        _ => Ltl::Literal(rng.usize(0..ATOMS), rng.bool()),
    }
}

fn simplified(formula: &Ltl) -> Ltl {
    match formula {
        Ltl::Literal(..) => formula.clone(),
        Ltl::And(parts) => Ltl::And(parts.iter().map(simplified).collect()),
        Ltl::Or(parts) => Ltl::Or(parts.iter().map(simplified).collect()),
        Ltl::Always(inner) => simplified(inner).always(),
        Ltl::Eventually(inner) => simplified(inner).eventually(),
    }
}

/// Whether `word`, whose part from `cycle` on repeats for ever, satisfies `formula` at position `at`.
fn satisfies(formula: &Ltl, word: &[&Bits], cycle: usize, at: usize) -> bool {
    let mut future = at.min(cycle)..word.len();
    match formula {
        Ltl::Literal(atom, value) => word[at].contains(*atom) == *value,
        Ltl::And(parts) => parts.iter().all(|part| satisfies(part, word, cycle, at)),
        Ltl::Or(parts) => parts.iter().any(|part| satisfies(part, word, cycle, at)),
        Ltl::Always(inner) => future.all(|later| satisfies(inner, word, cycle, later)),
        Ltl::Eventually(inner) => future.any(|later| satisfies(inner, word, cycle, later)),
    }
}

fn has_short_witness(formula: &Ltl, graph: &Graph, nodes: &[u32], word: &[&Bits]) -> bool {
    let at = nodes[word.len()];
    (0..word.len()).any(|cycle| nodes[cycle] == at && satisfies(formula, word, cycle, 0))
        || word.len() < LONGEST
            && graph.edges(at).iter().any(|edge| {
                let letter = &graph.alphabet[edge.letter as usize];
                has_short_witness(formula, graph, &[nodes, &[edge.target]].concat(), &[word, &[letter]].concat())
            })
}

fn is_witness(formula: &Ltl, graph: &Graph, lasso: &Lasso) -> bool {
    let (mut nodes, mut word) = (vec![lasso.start], Vec::new());
    for &edge in lasso.prefix.iter().chain(&lasso.cycle) {
        let edge = graph.edges(nodes[word.len()])[edge as usize];
        nodes.push(edge.target);
        word.push(&graph.alphabet[edge.letter as usize]);
    }
    (lasso.start as usize) < graph.initial
        && nodes[lasso.prefix.len()] == nodes[word.len()]
        && satisfies(formula, &word, lasso.prefix.len(), 0)
}

#[test]
fn agrees_with_trying_every_lasso() {
    let mut satisfiable = 0;
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let (graph, formula) = (random_graph(&mut rng), random_formula(&mut rng, 4));
        let lassos = witnesses(&simplified(&formula), &graph, &|| false).unwrap();
        assert!(lassos.iter().all(|lasso| is_witness(&formula, &graph, lasso)), "false alarm with seed {seed}");
        let missed = || (0..graph.initial as u32).any(|start| has_short_witness(&formula, &graph, &[start], &[]));
        assert!(!lassos.is_empty() || !missed(), "missed a behaviour with seed {seed}");
        satisfiable += usize::from(!lassos.is_empty());
    }
    assert!((500..2500).contains(&satisfiable), "{satisfiable} satisfiable: the formulas test one answer only");
}
