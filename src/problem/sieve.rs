//! An initial predicate read as a sieve: a set for each variable, and conditions on the combinations.

use crate::model::{Builtin, Expr, ExprId, Level, Pattern, Program, VarId};

/// The initial states are the combinations of candidates that pass all `conditions`, in order.
pub struct Sieve {
    /// A constant set for each variable, by `VarId`.
    pub candidates: Vec<ExprId>,
    pub conditions: Vec<ExprId>,
}

impl Sieve {
    /// Recognises conjuncts `x \in S` and `x = e` for all variables, followed by any others. Had a condition come
    /// earlier, it could have spared the evaluator most of the combinations.
    pub fn of(program: &mut Program, init: ExprId) -> Option<Sieve> {
        let mut parts = Vec::new();
        conjuncts(program, init, &mut parts);
        let (choices, rest) = parts.split_at_checked(program.state_width).filter(|_| !program[init].impure)?;
        let mut candidates = vec![None; choices.len()];
        let mut conditions = Vec::new();
        for &choice in choices {
            let (variable, mut set) = choice_in(program, choice)?;
            // A comprehension is a sieve too.
            while let Expr::Filter(binder, body) = program[unfolded(program, set)].expr.clone()
                && let (Pattern::Single(local), Some(domain)) = (binder.pattern, binder.domain)
            {
                let span = program[set].span;
                let value = program.add(Expr::Var(variable), span);
                conditions.insert(0, program.add(Expr::Let { local, value, body }, span));
                set = domain;
            }
            *candidates.get_mut(variable.index())? = Some(set);
        }
        conditions.extend(rest);
        Some(Sieve { candidates: candidates.into_iter().collect::<Option<_>>()?, conditions })
    }
}

/// What is behind the names of definitions without parameters.
fn unfolded(program: &Program, expr: ExprId) -> ExprId {
    match program[expr].expr {
        Expr::Call(def, ref arguments) if arguments.is_empty() && !program[def].recursive => {
            unfolded(program, program[def].body)
        }
        Expr::Mapped(_, replacement) => unfolded(program, replacement),
        _ => expr,
    }
}

fn conjuncts(program: &Program, expr: ExprId, parts: &mut Vec<ExprId>) {
    match &program[unfolded(program, expr)].expr {
        Expr::And(inner) => inner.iter().for_each(|&part| conjuncts(program, part, parts)),
        _ => parts.push(expr),
    }
}

fn choice_in(program: &mut Program, expr: ExprId) -> Option<(VarId, ExprId)> {
    let Expr::Builtin(relation, ref operands) = program[unfolded(program, expr)].expr else { return None };
    let [left, right] = **operands else { return None };
    let Expr::Var(variable) = program[unfolded(program, left)].expr else { return None };
    match (relation, program[right].level) {
        (Builtin::In, Level::Constant) => Some((variable, right)),
        (Builtin::Eq, Level::Constant) => {
            Some((variable, program.add(Expr::SetOf([right].into()), program[right].span)))
        }
        _ => None,
    }
}
