//! The explored graph, in eight bytes an edge.

use super::Bits;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A letter is the set of atoms that hold on a step and in its first state. Few distinct ones occur.
pub type Alphabet = IndexSet<Bits, FxBuildHasher>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: u32,
    pub letter: u32,
}

/// Nodes are numbered in the order in which they are added. While it grows, edges may lead to nodes not yet added.
pub struct Graph {
    /// The nodes below this number are the initial ones.
    pub initial: usize,
    pub alphabet: Alphabet,
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

impl Default for Graph {
    fn default() -> Graph {
        Graph { initial: 0, alphabet: Alphabet::default(), starts: vec![0], edges: Vec::new() }
    }
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The memory that adding this many edges would take for a moment, beyond their own.
    pub fn bytes_to_grow(&self, edges: usize) -> usize {
        if self.edges.len() + edges > self.edges.capacity() { size_of_val(&*self.edges) } else { 0 }
    }

    /// The first edge must be the stuttering step.
    pub fn add_node(&mut self, edges: impl IntoIterator<Item = Edge>) {
        self.edges.extend(edges);
        self.starts.push(self.edges.len());
    }

    #[inline]
    pub fn edges(&self, node: u32) -> &[Edge] {
        &self.edges[self.starts[node as usize]..self.starts[node as usize + 1]]
    }
}
