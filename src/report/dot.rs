//! The state graph for Graphviz, with the trace highlighted.

use super::story::Narrator;
use super::values;
use crate::eval::Evaluator;
use crate::outcome::{Ending, Trace};
use crate::run::Run;
use crate::value::{State, Value};
use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

const HIGHLIGHT: &str = ", color=\"#c62828\", penwidth=2.5";

/// `None` if the graph was not recorded.
pub fn graph(run: &Run) -> Option<String> {
    let vertices = run.recording.graph.as_ref()?.iter().sorted_by_key(|vertex| (!vertex.initial, &vertex.state));
    let no_trace = Trace::default();
    let mut graph =
        Graph { run, evaluator: Evaluator::new(&run.problem.program), nodes: IndexMap::new(), edges: BTreeMap::new() };
    let (narrator, vertices) = (Narrator::new(&run.problem), vertices.collect_vec());
    let initial = vertices.iter().take_while(|vertex| vertex.initial).count();
    for vertex in &vertices {
        graph.node(&vertex.state);
    }

    let trace = run.trace().unwrap_or(&no_trace);
    let again = if let Ending::Loop(start) = trace.ending { trace.states.get(start) } else { None };
    let path = trace.states.iter().chain(again).collect_vec();
    let steps = vertices.iter().flat_map(|vertex| vertex.successors.iter().map(|(_, next)| (&vertex.state, next)));
    let first = path.first().copied().or(vertices.first().map(|vertex| &vertex.state));
    for (from, to) in steps.chain(path.iter().copied().tuple_windows()) {
        let edge = (graph.node(from), graph.node(to));
        graph.edges.entry(edge).or_default().insert(narrator.step(from, to, first.unwrap_or(from)).title);
    }
    let path = path.into_iter().map(|state| graph.node(state)).collect_vec();

    let nodes = graph.nodes.values().enumerate().map(|(id, state)| {
        let shown = narrator.shown(state, state, 0).into_iter();
        let label =
            shown.map(|(name, value)| format!("{name} = {}\n", values::pretty(&value, name.len() + 40, 0))).join("");
        let style = if id < initial { ", style=\"rounded,filled\", fillcolor=\"#e3f2fd\"" } else { "" };
        format!("  s{id} [label={}{style}{}];\n", quoted(&label), if path.contains(&id) { HIGHLIGHT } else { "" })
    });
    let edges = graph.edges.iter().map(|(&(from, to), names)| {
        let on_trace = path.windows(2).any(|step| step == [from, to]);
        format!(
            "  s{from} -> s{to} [label={}{}];\n",
            quoted(&names.iter().join(", ")),
            if on_trace { HIGHLIGHT } else { "" }
        )
    });
    let defaults =
        "  node [shape=box, style=rounded, fontname=monospace, fontsize=10];\n  edge [fontname=sans, fontsize=9];";
    Some(format!("digraph {} {{\n{defaults}\n{}}}\n", quoted(&run.problem.name), nodes.chain(edges).format("")))
}

struct Graph<'r> {
    run: &'r Run,
    evaluator: Evaluator<'r>,
    /// The first state seen of each class that VIEW and SYMMETRY make.
    nodes: IndexMap<Value, &'r State>,
    edges: BTreeMap<(usize, usize), BTreeSet<String>>,
}

impl<'r> Graph<'r> {
    fn node(&mut self, state: &'r State) -> usize {
        let problem = &self.run.problem;
        let viewed = problem.view.and_then(|view| self.evaluator.value(view, &[], state, &[]).ok());
        let viewed = viewed.unwrap_or_else(|| Value::tuple(state.iter().cloned()));
        let class =
            problem.symmetry.iter().map(|permutation| viewed.permuted(permutation)).fold(viewed.clone(), Value::min);
        let entry = self.nodes.entry(class);
        let index = entry.index();
        entry.or_insert(state);
        index
    }
}

/// A DOT string in which every character stands for itself, and lines are aligned left.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l"))
}
