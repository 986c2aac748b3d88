//! The fair components of the product of the graph and an automaton, which is never built.
//!
//! Components come from Tarjan's algorithm, with one number a node as in Pearce's variant. One that holds a request
//! without its response is searched again without the requesting edges (Emerson and Lei, 1987). Only strong fairness
//! can cause that, once for each condition, so the time is linear in the graph.

use super::tableau::{Automaton, Move};
use super::{Bits, Graph};

/// The nodes are `automaton state * graph.node_count() + graph node`.
#[derive(Clone, Copy)]
pub struct Product<'a> {
    pub graph: &'a Graph,
    pub automaton: &'a Automaton,
}

#[derive(Clone, Copy)]
pub struct Arc<'a> {
    pub target: u32,
    /// Its place among the edges of the graph node. Zero is the stuttering step.
    pub edge: u32,
    pub step: &'a Move,
}

impl<'a> Product<'a> {
    pub fn size(self) -> usize {
        self.graph.node_count() * self.automaton.moves.len()
    }

    pub fn graph_node(self, node: u32) -> u32 {
        node % self.graph.node_count() as u32
    }

    #[inline]
    pub fn for_each_arc(self, node: u32, mut visit: impl FnMut(Arc<'a>)) {
        let count = self.graph.node_count() as u32;
        let moves = &self.automaton.moves[(node / count) as usize];
        for (index, edge) in self.graph.edges(node % count).iter().enumerate() {
            if edge.target < count {
                for step in &moves[edge.letter as usize] {
                    visit(Arc { target: step.to * count + edge.target, edge: index as u32, step });
                }
            }
        }
    }
}

/// Nodes that are strongly connected by the arcs that request nothing `forbidden`, among which every request has
/// a response.
pub struct Component {
    pub nodes: Vec<u32>,
    pub forbidden: Bits,
}

const UNSEEN: u32 = 0;
/// Finished, or outside the part being searched.
const CLOSED: u32 = u32::MAX;

struct Frame {
    node: u32,
    number: u32,
    /// Where its targets begin in `Search::targets`.
    targets: usize,
    /// Its place in `Search::open`.
    open: usize,
    /// Whether its arcs to itself respond to all that is demanded. Most components are single nodes that do not.
    may_be_fair_alone: bool,
}

struct Search<'a> {
    product: Product<'a>,
    low: Vec<u32>,
    open: Vec<u32>,
    frames: Vec<Frame>,
    targets: Vec<u32>,
    parts: Vec<Component>,
    fair: Vec<Component>,
}

/// The fair components, reachable or not; the search ends early once `enough` accepts those found so far.
pub fn fair_components(product: Product, enough: &dyn Fn(&[Component]) -> bool) -> Vec<Component> {
    let count = product.graph.node_count() as u32;
    let requested = product.automaton.moves.iter().flatten().flatten();
    let requested = requested.fold(Bits::default(), |all, step| all.union(&step.requests));
    let parts = product.automaton.recurrent_states().into_iter().map(|states| Component {
        // Late nodes first: most edges lead forwards, so the depth-first search stays shallow and in cache.
        nodes: states.iter().flat_map(|state| (state * count..(state + 1) * count).rev()).collect(),
        forbidden: requested.without(&product.automaton.answerable),
    });
    let mut search = Search {
        product,
        low: vec![CLOSED; product.size()],
        open: Vec::new(),
        frames: Vec::new(),
        targets: Vec::new(),
        parts: parts.collect(),
        fair: Vec::new(),
    };
    while let Some(part) = search.parts.pop() {
        if !search.decompose(&part, enough) {
            break;
        }
    }
    search.fair
}

impl Search<'_> {
    /// Returns whether to go on.
    fn decompose(&mut self, part: &Component, enough: &dyn Fn(&[Component]) -> bool) -> bool {
        part.nodes.iter().for_each(|&node| self.low[node as usize] = UNSEEN);
        let mut number = 0;
        for &root in &part.nodes {
            let mut next = Some(root).filter(|&root| self.low[root as usize] == UNSEEN);
            while let Some(node) = next {
                if number % 4096 == 0 && enough(&self.fair) {
                    return false;
                }
                number += 1;
                self.enter(node, number, &part.forbidden);
                next = self.advance(&part.forbidden);
            }
        }
        true
    }

    fn enter(&mut self, node: u32, number: u32, forbidden: &Bits) {
        self.low[node as usize] = number;
        let (targets, open) = (self.targets.len(), self.open.len());
        self.open.push(node);
        let mut responses = Bits::default();
        self.product.for_each_arc(node, |arc| {
            if arc.target == node {
                responses.add_all(&arc.step.responses);
            } else if self.low[arc.target as usize] != CLOSED && !arc.step.requests.intersects(forbidden) {
                self.targets.push(arc.target);
            }
        });
        let may_be_fair_alone = self.product.automaton.demanded.is_subset(&responses);
        self.frames.push(Frame { node, number, targets, open, may_be_fair_alone });
    }

    /// Finishes nodes until an unseen one turns up.
    fn advance(&mut self, forbidden: &Bits) -> Option<u32> {
        while let Some(frame) = self.frames.last() {
            let node = frame.node as usize;
            // A target stays on the stack while it is searched, so that its number is read afterwards.
            while let Some(&target) = self.targets[frame.targets..].last() {
                if self.low[target as usize] == UNSEEN {
                    return Some(target);
                }
                self.low[node] = self.low[node].min(self.low[target as usize]);
                self.targets.pop();
            }
            if self.low[node] == frame.number {
                let start = frame.open;
                if frame.may_be_fair_alone || self.open.len() > start + 1 {
                    self.judge(start, forbidden);
                }
                self.open.drain(start..).for_each(|node| self.low[node as usize] = CLOSED);
            }
            self.frames.pop();
        }
        None
    }

    /// Judges the component `open[start..]`. Its arcs lead into it or to closed nodes.
    fn judge(&mut self, start: usize, forbidden: &Bits) {
        let (mut requests, mut responses, mut cyclic) = (Bits::default(), Bits::default(), false);
        let nodes = &self.open[start..];
        for &node in nodes {
            self.product.for_each_arc(node, |arc| {
                if self.low[arc.target as usize] != CLOSED && !arc.step.requests.intersects(forbidden) {
                    requests.add_all(&arc.step.requests);
                    responses.add_all(&arc.step.responses);
                    cyclic = true;
                }
            });
        }
        if cyclic && self.product.automaton.demanded.is_subset(&responses) {
            let unanswered = requests.without(&responses);
            let list = if unanswered.is_empty() { &mut self.fair } else { &mut self.parts };
            list.push(Component { nodes: nodes.to_vec(), forbidden: forbidden.union(&unanswered) });
        }
    }
}
