//! Calls: binding arguments, seeing through names, and unfolding recursion.

use super::{Env, Scope};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::encode::symbolic::{Cases, Sym};
use crate::model::{DefId, Expr, ExprId, Level};
use crate::threshold::threshold;
use crate::value::Kind;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// A recursion that is still going at this depth is taken never to end by itself.
const DEPTH_LIMIT: u16 = 200;
/// The most values of an argument for which a recursive call is made apart.
const SPLIT_LIMIT: usize = threshold(256, 4);

/// Whether the parts of this node are in an action when it is.
pub(super) fn passes_action_on(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::And(_)
            | Expr::Or(_)
            | Expr::Implies(..)
            | Expr::If(..)
            | Expr::Case(..)
            | Expr::Exists(..)
            | Expr::Forall(..)
            | Expr::Let { .. }
            | Expr::Call(..)
            | Expr::CallLocal(..)
    )
}

impl<'a> Encoder<'a> {
    /// The operator that a `Call` or `CallLocal` names, the bindings that it captured, and its arguments.
    pub(super) fn callee(&self, call: ExprId, env: &Env) -> Option<(DefId, Env, &'a [ExprId])> {
        match &self.program[call].expr {
            Expr::Call(def, arguments) => {
                let captures = self.program[*def].captures.iter().map(|&local| (local, env.get(local)));
                Some((*def, Env(captures.collect()), arguments))
            }
            Expr::CallLocal(local, arguments) => {
                self.operator(env.get(*local)).map(|(def, env)| (def, env, &**arguments))
            }
            _ => None,
        }
    }

    fn operator(&self, closure: Sym) -> Option<(DefId, Env)> {
        let (expr, env) = self.open(closure)?;
        if let Expr::Lambda(def) = self.program[expr].expr { Some((def, env)) } else { None }
    }

    /// Calls an operator that was passed as an argument.
    pub(super) fn call_operator(&mut self, closure: Sym, arguments: &[Sym]) -> Sym {
        let Some((def, mut env)) = self.operator(closure) else { return self.gap("this is not an operator") };
        env.0.extend(self.program[def].params.iter().copied().zip(arguments.iter().copied()));
        self.value(self.program[def].body, &env)
    }

    /// An argument, unevaluated unless it is a constant.
    pub(super) fn by_name(&mut self, argument: ExprId, env: &Env) -> Sym {
        match &self.program[argument].expr {
            Expr::Local(local) => env.get(*local),
            Expr::Lambda(_) => self.close(argument, env),
            _ if self.level(argument, &self.captured(argument, env)) == Level::Constant => self.by_value(argument, env),
            _ => self.close(argument, env),
        }
    }

    /// Values share cache entries where closures would not. An argument that can fail must wait until it is used.
    fn by_value(&mut self, argument: ExprId, env: &Env) -> Sym {
        if let Expr::Local(local) = self.program[argument].expr
            && self.operator(env.get(local)).is_some()
        {
            return env.get(local);
        }
        match self.isolated(|this| this.value(argument, env)) {
            (value, Bit::FALSE) => value,
            _ => self.close(argument, env),
        }
    }

    /// The body of a call, with the arguments passed by name.
    pub(super) fn enter(&mut self, def: DefId, mut inner: Env, arguments: &[ExprId], env: &Env) -> (ExprId, Env) {
        for (&param, &argument) in self.program[def].params.iter().zip(arguments) {
            inner.0.push((param, self.by_name(argument, env)));
        }
        (self.program[def].body, inner)
    }

    /// What an expression is, behind any names.
    pub(super) fn resolve(&mut self, mut expr: ExprId, env: &Env) -> (ExprId, Env) {
        let mut env = env.clone();
        loop {
            (expr, env) = match self.program[expr].expr {
                Expr::Local(local) if let Some(opened) = self.open(env.get(local)) => opened,
                Expr::Let { local, value, body } => (body, env.with(local, self.close(value, &env))),
                Expr::Call(..) | Expr::CallLocal(..)
                    if let Some((def, inner, arguments)) = self.callee(expr, &env)
                        && !self.program[def].recursive =>
                {
                    self.enter(def, inner, arguments, &env)
                }
                _ => return (expr, env),
            }
        }
    }

    pub(super) fn call(&mut self, call: ExprId, env: &Env) -> Sym {
        let Some((def, captured, arguments)) = self.callee(call, env) else {
            return self.gap("this is not an operator");
        };
        let (body, mut inner) = self.enter(def, captured, arguments, env);
        let (recursive, params) = (self.program[def].recursive, inner.0.len() - arguments.len()..inner.0.len());
        if !self.may_prime(def, &inner) {
            for index in params.clone() {
                let bound = inner.0[index].1;
                if let Some((argument, env)) = self.open(bound).filter(|_| self.operator(bound).is_none()) {
                    let (value, trouble) = self.isolated(|this| this.value(argument, &env));
                    // A recursion needs values, to see that it has met them before.
                    if trouble == Bit::FALSE || (recursive && trouble != Bit::TRUE) {
                        self.raise(trouble);
                        inner.0[index].1 = value;
                    }
                }
            }
        }
        let caller = self.span;
        let gaps = self.gaps.len();
        let result = if recursive { self.call_recursive(body, &inner, params) } else { self.tail_value(body, &inner) };
        if self.program[def].library {
            self.gaps[gaps..].iter_mut().for_each(|gap| gap.span = caller);
        }
        result
    }

    /// Makes a call for each value of the first argument that has few: a guard on a known value folds.
    fn call_recursive(&mut self, body: ExprId, env: &Env, params: std::ops::Range<usize>) -> Sym {
        let split = params.map(|index| (index, self.split_argument(env.0[index].1))).find(|(_, cases)| cases.len() > 1);
        self.recurse(body, |this| match split {
            None => this.tail_value(body, env),
            Some((index, cases)) => this.map_cases(&cases, |this, case| {
                let mut env = env.clone();
                env.0[index].1 = case;
                this.tail_value(body, &env)
            }),
        })
    }

    pub(super) fn split_argument(&mut self, argument: Sym) -> Cases {
        let is_scalar = matches!(self.syms.kind(argument), None | Some(Kind::Int));
        let cases = is_scalar.then(|| self.alternatives(argument, SPLIT_LIMIT));
        cases.flatten().unwrap_or_else(|| smallvec![(argument, Bit::TRUE)])
    }

    /// Unfolds one more level of `body`.
    pub(super) fn recurse<T: From<Unfinished>>(&mut self, body: ExprId, unfold: impl FnOnce(&mut Self) -> T) -> T {
        let mut scope = Scope { depth: self.scope.depth + 1, ..self.scope };
        if self.lessons.endless.contains(&body) {
            let reach = self.limits.reach;
            scope.endless_depth += 1;
            if usize::from(scope.endless_depth) > reach {
                self.out_of_reach_if(Bit::TRUE, format!("this recursion may go deeper than {reach} calls"));
                return Unfinished.into();
            }
        } else if scope.depth > DEPTH_LIMIT {
            self.lessons.endless.insert(body);
            self.halt("this recursion does not end");
        }
        self.in_scope(scope, unfold)
    }

    /// Whether a call may evaluate an argument in another state than its own.
    fn may_prime(&mut self, def: DefId, env: &Env) -> bool {
        let mut operators = env.0.iter().filter_map(|&(_, bound)| self.operator(bound)).collect::<SmallVec<[_; 1]>>();
        self.mentions_primes(def) || operators.drain(..).any(|(def, env)| self.may_prime(def, &env))
    }

    fn mentions_primes(&mut self, def: DefId) -> bool {
        let (program, known) = (self.program, &mut self.memos.primes);
        if let Some(&answer) = known.get(&def) {
            return answer;
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([def]), vec![program[def].body]);
        while let Some(expr) = pending.pop() {
            let node = &program[expr];
            let callee = node.expr.def();
            let answer = callee.and_then(|callee| known.get(&callee).copied());
            if node.level >= Level::Action || matches!(node.expr, Expr::Enabled { .. }) || answer == Some(true) {
                known.insert(def, true);
                return true;
            }
            pending.extend(
                callee.filter(|&callee| answer.is_none() && seen.insert(callee)).map(|callee| program[callee].body),
            );
            pending.extend(node.expr.children());
        }
        known.extend(seen.into_iter().map(|def| (def, false)));
        false
    }
}

/// The result of a recursion that is out of reach.
pub(super) struct Unfinished;

impl From<Unfinished> for Sym {
    fn from(_: Unfinished) -> Sym {
        Sym::UNDEFINED
    }
}

impl From<Unfinished> for () {
    fn from(_: Unfinished) {}
}
