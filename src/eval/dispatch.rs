//! Finding the disjuncts of an action that can hold, without trying each.
//!
//! Most begin by testing one place against a constant, as `pc[self] = "label"` does. Reading that place once makes a
//! step cost the same however many labels the algorithm has.

use super::code::Code;
use crate::model::{Builtin, Expr, ExprId, LocalId, Program, VarId};
use crate::threshold::threshold;
use crate::value::{Kind, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Fewer tests than this are quicker to make one by one.
const MIN_TESTS: usize = threshold(4, 1);

pub(super) struct Dispatch {
    /// The place that is tested.
    pub subject: Code,
    pub table: Table,
}

/// Disjuncts by their ascending indices.
pub(super) struct Table {
    kind: Kind,
    by_constant: FxHashMap<Value, Vec<usize>>,
    /// Those that begin in another way.
    others: Vec<usize>,
}

/// `variable = constant` or `variable[index] = constant`. Its expressions have a meaning where the disjunction stands.
pub(super) struct Test<'p> {
    pub variable: ExprId,
    pub index: Option<ExprId>,
    subject: (VarId, Option<Index<'p>>, Kind),
    constant: &'p Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index<'p> {
    Local(LocalId),
    Constant(&'p Value),
}

impl Table {
    /// With one of the tests that it stands for.
    pub fn of<'p>(program: &'p Program, disjunction: ExprId, disjuncts: &[ExprId]) -> Option<(Table, Test<'p>)> {
        let tests = disjuncts.iter().map(|&disjunct| first_test(program, disjunction, disjunct)).collect_vec();
        let counts = tests.iter().flatten().counts_by(|test| test.subject);
        let subject = tests.iter().flatten().map(|test| test.subject).max_by_key(|subject| counts[subject])?;
        let mut table = Table { kind: subject.2, by_constant: FxHashMap::default(), others: Vec::new() };
        let mut example = None;
        for (index, test) in tests.into_iter().enumerate() {
            match test.filter(|test| test.subject == subject) {
                Some(test) => table.by_constant.entry(example.insert(test).constant.clone()).or_default().push(index),
                None => table.others.push(index),
            }
        }
        example.filter(|_| counts[&subject] >= MIN_TESTS).map(|example| (table, example))
    }

    /// In their order. `None` if the tests would not simply be true or false of `value`.
    pub fn candidates(&self, value: &Value) -> Option<impl Iterator<Item = usize> + use<'_>> {
        let matching = (value.kind() == self.kind).then(|| self.by_constant.get(value))?;
        Some(matching.into_iter().flatten().merge(&self.others).copied())
    }
}

/// The test that is evaluated before anything else in `expr`.
fn first_test(program: &Program, disjunction: ExprId, mut expr: ExprId) -> Option<Test<'_>> {
    let mut arguments = FxHashMap::<LocalId, ExprId>::default();
    let meaning = |arguments: &FxHashMap<LocalId, ExprId>, mut expr: ExprId| loop {
        expr = match &program[expr].expr {
            Expr::Local(local) if let Some(&argument) = arguments.get(local) => argument,
            Expr::Call(def, none) if none.is_empty() && !program[*def].recursive => program[*def].body,
            _ => return expr,
        }
    };
    let [place, constant] = loop {
        expr = match &program[expr].expr {
            Expr::And(conjuncts) => *conjuncts.first()?,
            Expr::Let { body, .. } => *body,
            Expr::Call(def, given) if !program[*def].recursive => {
                let given = given.iter().map(|&argument| meaning(&arguments, argument)).collect_vec();
                arguments.extend(program[*def].params.iter().copied().zip(given));
                program[*def].body
            }
            Expr::Builtin(Builtin::Eq, sides) => break [sides[0], sides[1]].map(|side| meaning(&arguments, side)),
            _ => return None,
        }
    };
    let Expr::Const(constant) = &program[constant].expr else { return None };
    let (variable, index) = match program[place].expr {
        Expr::Apply(function, index) => (meaning(&arguments, function), Some(meaning(&arguments, index))),
        _ => (place, None),
    };
    let (Expr::Var(id) | Expr::Mapped(id, _)) = program[variable].expr else { return None };
    let key = match index.map(|index| &program[index].expr) {
        None => None,
        Some(Expr::Const(value)) => Some(Index::Constant(value)),
        Some(Expr::Local(local)) if program[disjunction].free.contains(local) => Some(Index::Local(*local)),
        Some(_) => return None,
    };
    let is_plain = matches!(constant, Value::Str(_) | Value::Int(_) | Value::Model(_))
        && program[variable].free.is_empty()
        && !program[variable].impure;
    is_plain.then_some(Test { variable, index, subject: (id, key, constant.kind()), constant })
}
