//! Liveness on the explored graph.
//!
//! A property fails when some behaviour satisfies the specification's fairness and the property's negation. Such a
//! behaviour can be taken to end in a cycle, so we look for a reachable fair component in the product of the graph and
//! a tableau (Lichtenstein and Pnueli, 1985). Every node has a stuttering edge, so finite behaviours are cycles too.

mod bits;
mod formula;
mod graph;
mod lasso;
mod product;
mod tableau;
#[cfg(test)]
mod tests;

pub use bits::Bits;
pub use formula::Atom;
pub use graph::{Alphabet, Edge, Graph};

use crate::outcome::Ending;
use crate::problem::{Behavior, Liveness};
use formula::{Case, Ltl};
use indexmap::IndexSet;
use lasso::Lasso;
use product::Product;
use tableau::Automaton;

/// The liveness properties of a problem, over numbered atoms.
pub struct Goals {
    /// Bit `i` of a letter is the value of atom `i`. Empty when there is no property.
    pub atoms: Vec<Atom>,
    assumed: Ltl,
    properties: Vec<Ltl>,
}

/// The search was stopped, or its product has more nodes than can be numbered.
#[derive(Debug)]
pub struct GaveUp;

impl Goals {
    pub fn new(behavior: &Behavior, properties: &[Liveness]) -> Goals {
        let mut atoms = IndexSet::new();
        let mut assumed = Vec::new();
        if !properties.is_empty() {
            assumed.extend(behavior.fairness.iter().map(|fairness| Ltl::of_fairness(fairness, &mut atoms)));
            assumed.extend(behavior.assumed.iter().map(|formula| Ltl::of(formula, &mut atoms)));
        }
        let properties = properties.iter().map(|property| Ltl::of(&property.formula, &mut atoms)).collect();
        Goals { atoms: atoms.into_iter().collect(), assumed: Ltl::And(assumed), properties }
    }

    /// The nodes of a fair behaviour that violates the property.
    pub fn counterexample(
        &self,
        property: usize,
        graph: &Graph,
        stop: &dyn Fn() -> bool,
    ) -> Result<Option<(Vec<u32>, Ending)>, GaveUp> {
        let formula = Ltl::And(vec![self.assumed.clone(), self.properties[property].negated()]);
        let lassos = witnesses(&formula, graph, stop)?;
        Ok(lassos.iter().map(|lasso| lasso.nodes(graph)).min_by_key(|(nodes, _)| nodes.len()))
    }

    /// Without one, every property holds for no good reason.
    pub fn has_fair_behavior(&self, graph: &Graph, stop: &dyn Fn() -> bool) -> Result<bool, GaveUp> {
        let found = for_each_product(&self.assumed, graph, stop, |case, product| {
            // Without a tableau the product is the graph, all of which is reachable, so any component will do.
            let any_will_do = case.rest.is_empty();
            let components = product::fair_components(product, &|found| stop() || (any_will_do && !found.is_empty()));
            if any_will_do { !components.is_empty() } else { Lasso::find(product, &components, stop).is_some() }
        })?;
        Ok(found.contains(&true))
    }
}

/// A path that satisfies `formula`, for each of its cases that has one.
fn witnesses(formula: &Ltl, graph: &Graph, stop: &dyn Fn() -> bool) -> Result<Vec<Lasso>, GaveUp> {
    let lassos = for_each_product(formula, graph, stop, |_, product| {
        Lasso::find(product, &product::fair_components(product, &|_| stop()), stop)
    })?;
    Ok(lassos.into_iter().flatten().collect())
}

fn for_each_product<T>(
    formula: &Ltl,
    graph: &Graph,
    stop: &dyn Fn() -> bool,
    search: impl Fn(&Case, Product) -> T,
) -> Result<Vec<T>, GaveUp> {
    let search_case = |case: &Case| {
        let automaton = Automaton::new(case, &graph.alphabet, stop).ok_or(GaveUp)?;
        let product = Product { graph, automaton: &automaton };
        let found = (product.size() < u32::MAX as usize).then(|| search(case, product));
        found.filter(|_| !stop()).ok_or(GaveUp)
    };
    formula::cases(formula).iter().map(search_case).collect()
}
