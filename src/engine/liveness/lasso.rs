//! A short path into a fair component, and a short fair cycle there.

use super::Bits;
use super::product::{Arc, Component, Product};
use crate::outcome::Ending;
use std::num::NonZeroU32;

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
        let mut owners = vec![None; product.size()];
        for (number, component) in (1..).zip(components) {
            component.nodes.iter().for_each(|&node| owners[node as usize] = NonZeroU32::new(number));
        }
        let owner = |node: u32| owners[node as usize];
        let initial = 0..product.graph.initial.min(product.graph.node_count()) as u32;
        let (start, prefix) = match initial.clone().find(|&node| owner(node).is_some()) {
            Some(start) => (start, Vec::new()),
            None => shortest_path(product, initial, |_| true, |arc| owner(arc.target).is_some(), stop)?,
        };
        let entry = prefix.last().map_or(start, |arc| arc.target);
        let forbidden = &components[owner(entry)?.get() as usize - 1].forbidden;
        let inside = |arc: &Arc| owner(arc.target) == owner(entry) && !arc.step.requests.intersects(forbidden);
        let cycle = fair_cycle(product, entry, inside, stop)?;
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
    allowed: impl Fn(&Arc) -> bool + Copy,
    stop: &dyn Fn() -> bool,
) -> Option<Vec<Arc<'a>>> {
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
    let best_arc = |node, wanted: &dyn Fn(&Arc) -> bool| {
        let mut arcs = Vec::new();
        product.for_each_arc(node, |arc| arcs.extend(Some(arc).filter(|arc| allowed(arc) && wanted(arc))));
        arcs.into_iter().min_by_key(|arc| (arc.edge != 0, arc.target, &arc.step.responses, &arc.step.requests))
    };
    let mut queue = Vec::from_iter(starts);
    // For each node, one more than the node that it was reached from. A start is reached from itself.
    let mut sources = vec![0; product.size()];
    queue.iter().for_each(|&start| sources[start as usize] = start + 1);
    for head in (0..).take_while(|head| head % 1024 != 0 || !stop()) {
        let (mut node, known, mut is_at_goal) = (*queue.get(head)?, queue.len(), false);
        product.for_each_arc(node, |arc| {
            if allowed(&arc) {
                is_at_goal |= is_goal(&arc);
                if sources[arc.target as usize] == 0 {
                    sources[arc.target as usize] = node + 1;
                    queue.push(arc.target);
                }
            }
        });
        queue[known..].sort_unstable();
        if is_at_goal {
            let mut path = vec![best_arc(node, &is_goal)?];
            while let source = sources[node as usize] - 1
                && source != node
            {
                path.push(best_arc(source, &|arc| arc.target == node)?);
                node = source;
            }
            path.reverse();
            return Some((node, path));
        }
    }
    None
}
