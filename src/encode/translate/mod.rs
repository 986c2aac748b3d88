//! A partial evaluator from the core IR to symbolic values. What is fully known goes to the evaluator.

mod actions;
mod binders;
mod builtins;
mod calls;
mod inputs;

pub(super) use actions::{Branch, Mode};

use super::Bit;
use super::encoder::Encoder;
use super::symbolic::{Closure, Form, Former, Sym};
use crate::model::{Expr, ExprId, Level, LocalId, Update, VarId};
use itertools::Itertools;
use smallvec::SmallVec;

/// The bindings of locals, innermost last.
#[derive(Clone, Default)]
pub(super) struct Env(SmallVec<[(LocalId, Sym); 7]>);

impl Env {
    fn get(&self, local: LocalId) -> Sym {
        self.0.iter().rev().find(|(bound, _)| *bound == local).map_or(Sym::UNDEFINED, |&(_, sym)| sym)
    }

    fn with(&self, local: LocalId, sym: Sym) -> Env {
        let mut env = self.clone();
        env.0.push((local, sym));
        env
    }
}

/// All that the value of an expression depends on, besides its free locals.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    /// The frames that unprimed and primed variables read, or `UNDEFINED`.
    pub current: Sym,
    pub next: Sym,
    /// In an action, a true disjunct does not spare the others from being evaluated.
    exhaustive: bool,
    /// The number of calls under way in recursions that do not end by themselves.
    endless_depth: u16,
    /// The number of all recursive calls under way. It is no part of any key.
    depth: u16,
}

impl Default for Scope {
    fn default() -> Self {
        Scope { current: Sym::UNDEFINED, next: Sym::UNDEFINED, exhaustive: false, endless_depth: 0, depth: 0 }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    expr: ExprId,
    scope: Scope,
    captured: SmallVec<[Sym; 4]>,
}

impl Encoder<'_> {
    /// A state whose variables have these values.
    pub fn frame(&mut self, values: &[Sym]) -> Sym {
        let mapped = std::iter::repeat_n(Sym::MAPPED, self.program.variables.len() - values.len());
        self.syms.intern(Form::Frame(values.iter().copied().chain(mapped).collect()))
    }

    pub fn in_frames<T>(&mut self, current: Sym, next: Sym, compute: impl FnOnce(&mut Self) -> T) -> T {
        self.in_scope(Scope { current, next, ..self.scope }, compute)
    }

    fn in_scope<T>(&mut self, scope: Scope, compute: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = compute(self);
        self.scope = outer;
        result
    }

    /// Blames `expr` for the gaps in `compute`, and keeps room on the stack for it.
    fn at<T>(&mut self, expr: ExprId, compute: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.span.replace(self.program[expr].span);
        let result = stacker::maybe_grow(128 << 10, 8 << 20, || compute(self));
        self.span = outer;
        result
    }

    fn closure_of(&self, sym: Sym) -> Option<&Closure> {
        match self.syms.symbolic_form(sym) {
            Some(Form::Closure(closure)) => Some(closure),
            _ => None,
        }
    }

    fn captured(&self, expr: ExprId, env: &Env) -> SmallVec<[Sym; 4]> {
        self.program[expr].free.iter().map(|&local| env.get(local)).collect()
    }

    /// The level of `expr`, counting what its locals stand for.
    fn level(&self, expr: ExprId, captured: &[Sym]) -> Level {
        captured.iter().filter_map(|&sym| Some(self.closure_of(sym)?.level)).fold(self.program[expr].level, Level::max)
    }

    fn close(&mut self, expr: ExprId, env: &Env) -> Sym {
        let captured = self.captured(expr, env);
        let level = self.level(expr, &captured);
        self.syms.intern(Form::Closure(Closure { expr, captured: captured.as_slice().into(), level }))
    }

    fn open(&self, sym: Sym) -> Option<(ExprId, Env)> {
        let closure = self.closure_of(sym)?;
        let free = self.program[closure.expr].free.iter().copied();
        Some((closure.expr, Env(free.zip(closure.captured.iter().copied()).collect())))
    }

    /// Whether a closed predicate holds.
    pub fn holds(&mut self, expr: ExprId) -> Bit {
        self.test(expr, &Env::default())
    }

    pub fn closed_value(&mut self, expr: ExprId) -> Sym {
        let value = self.value(expr, &Env::default());
        self.settle(value)
    }

    fn test(&mut self, expr: ExprId, env: &Env) -> Bit {
        let value = self.value(expr, env);
        self.truth(value)
    }

    fn value(&mut self, expr: ExprId, env: &Env) -> Sym {
        self.in_scope(Scope { exhaustive: false, ..self.scope }, |this| this.tail_value(expr, env))
    }

    /// For the parts of a formula that are in an action whenever the whole is.
    fn tail_test(&mut self, expr: ExprId, env: &Env) -> Bit {
        let value = self.tail_value(expr, env);
        self.truth(value)
    }

    fn tail_value(&mut self, expr: ExprId, env: &Env) -> Sym {
        let node = &self.program[expr];
        match &node.expr {
            Expr::Const(value) => return self.syms.known(value),
            Expr::Var(variable) => return self.read(*variable),
            Expr::Local(local) => {
                let bound = env.get(*local);
                return self.open(bound).map_or(bound, |(expr, env)| self.tail_value(expr, &env));
            }
            _ if self.is_halted() => return Sym::UNDEFINED,
            _ => {}
        }
        let captured = self.captured(expr, env);
        let level = self.level(expr, &captured);
        let scope = Scope {
            current: if level >= Level::State { self.scope.current } else { Sym::UNDEFINED },
            next: if level >= Level::Action { self.scope.next } else { Sym::UNDEFINED },
            exhaustive: self.scope.exhaustive && calls::passes_action_on(&node.expr),
            ..self.scope
        };
        let is_known =
            level == Level::Constant && !node.impure && captured.iter().all(|&sym| self.syms.value(sym).is_some());
        let explores = scope.exhaustive && !captured.is_empty() && matches!(node.expr, Expr::Or(_) | Expr::Exists(..));
        let compute = |this: &mut Self| {
            this.at(expr, |this| match is_known && !explores {
                true => this.evaluate(expr, env),
                false => this.in_scope(scope, |this| this.translate(expr, env)),
            })
        };
        // A small node that reads every local in scope is met again only if the node around it is.
        let is_small = matches!(node.expr, Expr::Builtin(..) | Expr::Apply(..) | Expr::And(_) | Expr::Implies(..));
        if is_small && captured.len() == env.0.len() && captured.len() > 1 {
            return compute(self);
        }
        let key = Key { expr, scope: Scope { depth: 0, ..scope }, captured };
        self.remember(|memos| &mut memos.values, key, compute)
    }

    fn evaluate(&mut self, expr: ExprId, env: &Env) -> Sym {
        let free = self.program[expr].free.iter();
        let bindings: SmallVec<[_; 4]> =
            free.filter_map(|&local| Some((local, self.syms.value(env.get(local))?.clone()))).collect();
        self.evaluated(self.evaluator.value(expr, &bindings, &[], &[]))
    }

    fn slot(&self, frame: Sym, variable: VarId) -> Sym {
        match self.syms.symbolic_form(frame) {
            Some(Form::Frame(values)) => values[variable.index()],
            _ => Sym::UNASSIGNED,
        }
    }

    fn read(&mut self, variable: VarId) -> Sym {
        match self.slot(self.scope.current, variable) {
            Sym::UNASSIGNED => {
                self.early_reads += 1;
                self.gap(format!("`{}` is read before it has a value", self.program[variable].text))
            }
            value => value,
        }
    }

    fn primed(&mut self, expr: ExprId, env: &Env) -> Sym {
        self.in_frames(self.scope.next, Sym::UNDEFINED, |this| this.value(expr, env))
    }

    fn is_unchanged(&mut self, expr: ExprId, env: &Env) -> Bit {
        let (after, before) = (self.primed(expr, env), self.value(expr, env));
        self.equal(after, before)
    }

    fn values(&mut self, exprs: impl IntoIterator<Item = ExprId>, env: &Env) -> SmallVec<[Sym; 4]> {
        exprs.into_iter().map(|expr| self.value(expr, env)).collect()
    }

    fn translate(&mut self, expr: ExprId, env: &Env) -> Sym {
        let program = self.program;
        let truth = match &program[expr].expr {
            Expr::And(conjuncts) => self.all_in_turn(conjuncts.iter(), false, |this, &part| this.tail_test(part, env)),
            Expr::Or(disjuncts) => {
                !self.all_in_turn(disjuncts.iter(), self.scope.exhaustive, |this, &part| !this.tail_test(part, env))
            }
            &Expr::Implies(premise, conclusion) => match self.test(premise, env) {
                Bit::FALSE => Bit::TRUE,
                premise => {
                    let conclusion = self.guarded(premise, |this| this.tail_test(conclusion, env));
                    self.terms.implies(premise, conclusion)
                }
            },
            Expr::Exists(binder, body) => self.quantify(binder, *body, env, true),
            Expr::Forall(binder, body) => self.quantify(binder, *body, env, false),
            &Expr::Unchanged(operand) => self.is_unchanged(operand, env),
            form @ (&Expr::MayStutter { action, subscript } | &Expr::MustChange { action, subscript }) => {
                let changes = !self.is_unchanged(subscript, env);
                let steps = self.guarded(changes, |this| this.test(action, env));
                match form {
                    Expr::MayStutter { .. } => self.terms.implies(changes, steps),
                    _ => self.terms.and(changes, steps),
                }
            }
            &Expr::Compose(before, after) => self.composes(before, after, env),
            Expr::Enabled { action, own } => self.enabled(*action, own, env),
            _ => return self.translate_value(expr, env),
        };
        self.syms.boolean(truth)
    }

    fn translate_value(&mut self, expr: ExprId, env: &Env) -> Sym {
        let program = self.program;
        match &program[expr].expr {
            &Expr::Mapped(variable, replacement) => match self.slot(self.scope.current, variable) {
                Sym::MAPPED => self.value(replacement, env),
                _ => self.read(variable),
            },
            &Expr::Let { local, value, body } => {
                let env = env.with(local, self.close(value, env));
                self.tail_value(body, &env)
            }
            Expr::Call(..) | Expr::CallLocal(..) => self.call(expr, env),
            Expr::Lambda(_) => self.close(expr, env),
            Expr::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, env),
            &Expr::If(condition, then, otherwise) => self.first_arm(&[(condition, then)], Some(otherwise), env),
            Expr::Case(arms, other) => self.first_arm(arms, *other, env),
            Expr::Choose(binder, body) => self.choose(binder, *body, env),
            Expr::SetOf(elements) => {
                let elements = self.values(elements.iter().copied(), env);
                self.set(elements.into_iter().map(|element| (element, Bit::TRUE)))
            }
            Expr::Filter(binder, body) => self.comprehension(expr, binder, *body, env),
            Expr::Map(binders, body) => self.image(binders, *body, env),
            Expr::Function { binder, .. } => self.tabulate(expr, binder, env),
            Expr::Apply(..) => self.applied_to(expr, env, &[], false),
            Expr::Except(function, updates) => {
                let function = self.value(*function, env);
                updates.iter().fold(function, |function, update| {
                    let path = self.values(update.path.iter().copied(), env);
                    self.update_at(function, &path, update, env)
                })
            }
            Expr::Tuple(items) => {
                let items = self.values(items.iter().copied(), env);
                self.sequence(&items.into_iter().map(|item| (item, Bit::TRUE)).collect_vec())
            }
            form @ (Expr::Record(fields) | Expr::RecordSet(fields)) => {
                let names = fields.iter().map(|(name, _)| self.syms.known(name)).collect_vec();
                let values = self.values(fields.iter().map(|&(_, value)| value), env);
                match form {
                    Expr::Record(_) => self.record(&names, &values),
                    _ => self.lazy(Former::Fields(names.into()), &values),
                }
            }
            &Expr::Prime(operand) => self.primed(operand, env),
            Expr::Unsupported(name) => self.gap(format!("{name} is not supported")),
            _ => self.gap("this operator has no meaning in one step"),
        }
    }

    /// A conjunction. Unless `exhaustive`, a part is only evaluated if those before it hold.
    fn all_in_turn<T>(
        &mut self,
        parts: impl Iterator<Item = T>,
        exhaustive: bool,
        mut test: impl FnMut(&mut Self, T) -> Bit,
    ) -> Bit {
        let mut all = Bit::TRUE;
        for part in parts {
            let reached = if exhaustive { Bit::TRUE } else { all };
            if reached == Bit::FALSE {
                break;
            }
            let holds = self.guarded(reached, |this| test(this, part));
            all = self.terms.and(all, holds);
        }
        all
    }

    /// Each arm that can be the first true one, with the condition under which it is.
    fn live_arms(
        &mut self,
        arms: &[(ExprId, ExprId)],
        other: Option<ExprId>,
        env: &Env,
    ) -> SmallVec<[(ExprId, Bit); 2]> {
        let mut live = SmallVec::new();
        let mut reached = Bit::TRUE;
        for &(condition, arm) in arms {
            if reached != Bit::FALSE {
                let holds = self.guarded(reached, |this| this.test(condition, env));
                live.push((arm, self.terms.and(reached, holds)));
                reached = self.terms.and(reached, !holds);
            }
        }
        match other {
            Some(arm) => live.push((arm, reached)),
            None => self.raise(reached),
        }
        live.retain(|&mut (_, taken)| taken != Bit::FALSE);
        live
    }

    fn first_arm(&mut self, arms: &[(ExprId, ExprId)], other: Option<ExprId>, env: &Env) -> Sym {
        let arms = self.live_arms(arms, other, env).into_iter();
        let values: SmallVec<[_; 2]> =
            arms.map(|(arm, taken)| (self.guarded(taken, |this| this.tail_value(arm, env)), taken)).collect();
        self.merge(&values)
    }

    fn update_at(&mut self, old: Sym, path: &[Sym], update: &Update, env: &Env) -> Sym {
        match path.split_first() {
            None => self.value(update.value, &env.with(update.old, old)),
            Some((&key, rest)) => self.except(old, key, |this, old| this.update_at(old, rest, update, env)),
        }
    }
}
