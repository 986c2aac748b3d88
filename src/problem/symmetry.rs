//! SYMMETRY: the group that the given permutations generate, and whether it is safe to use.
//!
//! The reduction keeps one state of each orbit. It loses no violation of safety if the next-state action, the
//! constraints and the properties cannot tell the permuted values apart. We check that for the constants that they
//! use. Whether a CHOOSE over state-dependent values is harmless remains the user's claim, as in TLC.

use super::temporal::{Refusal, failed_evaluation};
use super::{Formula, Problem, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::Evaluator;
use crate::model::{Entries, Expr, ExprId, Fault, Level, Program};
use crate::value::Value;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The permutations of nine values, with room to spare. Each state is compared under all of them.
const MAX_GROUP: usize = 400_000;

impl Problem {
    pub(super) fn use_symmetry(&mut self, symmetry: &Formula, entries: &Entries, stop: Stop) -> Result<(), Refusal> {
        let evaluator = Evaluator::new(&self.program).stop_when(stop);
        let given = evaluator.constant(symmetry.expr).map_err(|error| failed_evaluation(&error))?;
        let Some(given) = given.as_set().map(|set| set.elements()).filter(|all| all.iter().all(permutes_model_values))
        else {
            let error = Diagnostic::new(format!("`{}` is not a set of permutations of model values", symmetry.name))
                .label(self.program[symmetry.expr].span, "given as SYMMETRY")
                .help("write `Permutations(S)`, where S is a set of model values");
            return Err((Fault::Config, error));
        };
        let obstacle = match generate(given) {
            _ if !self.liveness.is_empty() => "it can hide violations of liveness".into(),
            None => format!("it generates more than {MAX_GROUP} permutations"),
            Some((generators, group)) => {
                let mut judge = Judge { program: &self.program, evaluator, generators, known: FxHashMap::default() };
                // Whole properties, since the instances of a quantified one are symmetric only together.
                let lists =
                    [&entries.invariants, &entries.properties, &entries.constraints, &entries.action_constraints];
                let formulas = lists.into_iter().flatten().chain(&entries.goal).map(|formula| formula.expr);
                let mut checked = self.behavior.iter().map(|behavior| behavior.next).chain(formulas);
                let Some(culprit) = checked.find_map(|expr| judge.asymmetry(expr)) else {
                    self.symmetry = group;
                    return Ok(());
                };
                let span = self.program[culprit].span;
                let text = self.sources.text(span).split_whitespace().join(" ");
                format!("`{text}` at {} tells the values apart, so it could hide an error", self.sources.locate(span))
            }
        };
        self.notices.push(format!("SYMMETRY {} is set aside: {obstacle}.", symmetry.name));
        Ok(())
    }
}

fn permutes_model_values(value: &Value) -> bool {
    value.as_func().is_some_and(|func| {
        func.keys().iter().all(|key| matches!(key, Value::Model(_))) && func.values().iter().sorted().eq(func.keys())
    })
}

/// A few of the permutations that generate the same group, and that group without the identity.
fn generate(given: &[Value]) -> Option<(Vec<Value>, Vec<Value>)> {
    let points: Vec<Value> =
        given.iter().filter_map(Value::as_func).flat_map(|f| f.keys()).cloned().sorted().dedup().collect();
    let mut group = IndexSet::from([(0..points.len()).collect::<Vec<_>>()]);
    let mut generators: Vec<Vec<usize>> = Vec::new();
    for permutation in given {
        let images: Vec<_> =
            points.iter().filter_map(|point| points.binary_search(&point.permuted(permutation)).ok()).collect();
        if group.contains(&images) {
            continue;
        }
        generators.push(images);
        let mut next = 0;
        while let Some(member) = group.get_index(next).cloned() {
            group.extend(generators.iter().map(|generator| member.iter().map(|&point| generator[point]).collect()));
            next += 1;
            if group.len() > MAX_GROUP {
                return None;
            }
        }
    }
    let function =
        |images: &Vec<usize>| Value::function(points.iter().zip(images).map(|(p, &i)| (p.clone(), points[i].clone())));
    Some((generators.iter().map(function).collect(), group.iter().skip(1).map(function).collect()))
}

struct Judge<'p> {
    program: &'p Program,
    evaluator: Evaluator<'p>,
    generators: Vec<Value>,
    known: FxHashMap<ExprId, Option<ExprId>>,
}

impl Judge<'_> {
    /// A constant expression that `id` depends on, and whose value some permutation changes.
    fn asymmetry(&mut self, id: ExprId) -> Option<ExprId> {
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        self.known.insert(id, None);
        let node = &self.program[id];
        let body = node.expr.def().map(|def| self.program[def].body);
        let inner = node.expr.children().into_iter().chain(body).find_map(|part| self.asymmetry(part));
        let suspect = inner.is_some() || matches!(node.expr, Expr::Const(_) | Expr::Choose(..) | Expr::Builtin(..));
        let closed = node.level == Level::Constant && node.free.is_empty() && !node.impure;
        let value = (suspect && closed).then(|| self.evaluator.value(id, &[], &[], &[]).ok()).flatten();
        let found = match value.filter(|value| value.as_lazy().is_none()) {
            Some(value) => self.generators.iter().any(|generator| value.permuted(generator) != value).then_some(id),
            None => inner,
        };
        self.known.insert(id, found);
        found
    }
}
