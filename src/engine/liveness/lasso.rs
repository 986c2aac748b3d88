//! A short path into a fair component, and a short fair cycle there.

use super::Bits;
use super::product::{Arc, Component, Product};
use crate::outcome::Ending;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

/// An infinite path in the graph. Each edge is given by its place among the edges of its source.
#[derive(Debug)]
pub struct Lasso {
    pub start: u32,
    pub prefix: Vec<u32>,
    pub cycle: Vec<u32>,
}

impl Lasso {
    /// Leads to the nearest of the components. `None` if none is reachable, or on `stop`.
    pub fn find(product: Product, components: &[Component], stop: &dyn Fn() -> bool) -> Option<Lasso> {
        if components.is_empty() {
            return None;
        }
        let owners: FxHashMap<u32, &Component> = components
            .iter()
            .flat_map(|component| component.nodes.iter().map(move |&node| (node, component)))
            .collect();
        let initial = 0..product.graph.initial.min(product.graph.node_count()) as u32;
        let (start, prefix) = match initial.clone().find(|node| owners.contains_key(node)) {
            Some(start) => (start, Vec::new()),
            None => shortest_path(product, initial, |_| true, |arc| owners.contains_key(&arc.target), stop)?,
        };
        let entry = prefix.last().map_or(start, |arc| arc.target);
        let cycle = fair_cycle(product, entry, owners[&entry], stop)?;
        let edges = |arcs: Vec<Arc>| arcs.iter().map(|arc| arc.edge).collect();
        Some(Lasso { start: product.graph_node(start), prefix: edges(prefix), cycle: edges(cycle) })
    }

    /// The same behaviour as graph nodes, without its stuttering steps, which no formula of TLA can see.
    pub fn nodes(&self, graph: &super::Graph) -> (Vec<u32>, Ending) {
        let mut nodes = vec![self.start];
        let mut at = self.start;
        let mut follow = |edges: &[u32], nodes: &mut Vec<u32>| {
            for &edge in edges.iter().filter(|&&edge| edge != 0) {
                at = graph.edges(at)[edge as usize].target;
                nodes.push(at);
            }
        };
        follow(&self.prefix, &mut nodes);
        let mut entry = nodes.len() - 1;
        follow(&self.cycle, &mut nodes);
        if entry == nodes.len() - 1 {
            return (nodes, Ending::Stutter);
        }
        nodes.pop();
        // The automaton may settle later than the graph does: start the loop as early as possible.
        while entry > 0 && nodes.last() == Some(&nodes[entry - 1]) {
            nodes.pop();
            entry -= 1;
        }
        (nodes, Ending::Loop(entry))
    }
}

/// Walks to the nearest response that is still owed, again and again, and then back to `entry`.
fn fair_cycle<'a>(
    product: Product<'a>,
    entry: u32,
    component: &Component,
    stop: &dyn Fn() -> bool,
) -> Option<Vec<Arc<'a>>> {
    let inside: FxHashSet<u32> = component.nodes.iter().copied().collect();
    let allowed = |arc: &Arc| inside.contains(&arc.target) && !arc.step.requests.intersects(&component.forbidden);
    let (mut requests, mut responses) = (product.automaton.demanded.clone(), Bits::default());
    let mut cycle: Vec<Arc> = Vec::new();
    loop {
        let at = cycle.last().map(|arc| arc.target);
        let owed = requests.without(&responses);
        if owed.is_empty() && at == Some(entry) {
            return Some(cycle);
        }
        let is_goal =
            |arc: &Arc| if owed.is_empty() { arc.target == entry } else { arc.step.responses.intersects(&owed) };
        for arc in shortest_path(product, [at.unwrap_or(entry)], allowed, is_goal, stop)?.1 {
            requests.add_all(&arc.step.requests);
            responses.add_all(&arc.step.responses);
            cycle.push(arc);
        }
    }
}

/// The start and the arcs of a path that ends with a goal arc. It does not depend on the order of the edges.
fn shortest_path<'a>(
    product: Product<'a>,
    starts: impl IntoIterator<Item = u32>,
    allowed: impl Fn(&Arc) -> bool,
    is_goal: impl Fn(&Arc) -> bool,
    stop: &dyn Fn() -> bool,
) -> Option<(u32, Vec<Arc<'a>>)> {
    let mut queue = VecDeque::from_iter(starts);
    let mut reached: FxHashMap<u32, Option<(u32, Arc)>> = queue.iter().map(|&start| (start, None)).collect();
    let mut arcs = Vec::new();
    while let Some(mut node) = queue.pop_front().filter(|_| !stop()) {
        product.for_each_arc(node, |arc| arcs.extend(Some(arc).filter(&allowed)));
        arcs.sort_by_key(|arc| (arc.edge != 0, arc.target, &arc.step.responses, &arc.step.requests));
        if let Some(&last) = arcs.iter().find(|arc| is_goal(arc)) {
            let mut path = vec![last];
            while let Some((source, arc)) = reached[&node] {
                path.push(arc);
                node = source;
            }
            path.reverse();
            return Some((node, path));
        }
        for arc in arcs.drain(..) {
            if let Entry::Vacant(entry) = reached.entry(arc.target) {
                entry.insert(Some((node, arc)));
                queue.push_back(arc.target);
            }
        }
    }
    None
}
