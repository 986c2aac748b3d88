//! Splits an action into branches, each a guard and a value for every variable.
//!
//! The one walk serves Init, Next and ENABLED, and follows the evaluator's: the first `x' = e` assigns.

use super::{Env, Scope};
use crate::encode::encoder::Encoder;
use crate::encode::symbolic::Sym;
use crate::encode::{Bit, Target};
use crate::model::{Binder, Builtin, DefId, Expr, ExprId, Level, VarId};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::rc::Rc;

/// More branches than this are trouble.
const BRANCH_LIMIT: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::encode) enum Mode {
    /// Assigns the unprimed variables.
    Init,
    /// As `Init`, for an invariant, in which a true disjunct spares the others.
    Invariant,
    Next,
    /// As `Next`, but the result may be negated, so no choice can be left to the solver.
    Enabled,
}

#[derive(Clone)]
pub(in crate::encode) struct Branch {
    pub guard: Bit,
    /// By variable.
    pub values: Rc<[Sym]>,
    /// What the inputs choose.
    pub chosen: Vec<Sym>,
    pub has_inputs: bool,
    /// The last operator called on the way down through `\/` and `\E`.
    pub def: Option<DefId>,
    pub(super) mode: Mode,
    /// Whether the walk is still on that way down.
    pub(super) naming: bool,
}

impl Branch {
    pub(super) fn assigns_unprimed(&self) -> bool {
        matches!(self.mode, Mode::Init | Mode::Invariant)
    }

    fn is_complete(&self) -> bool {
        !self.values.contains(&Sym::UNASSIGNED)
    }

    /// Once every variable has a value, the rest of the action is a plain predicate, except under ENABLED.
    fn only_tests(&self) -> bool {
        self.mode != Mode::Enabled && self.is_complete()
    }

    /// Whether both have assigned the same variables.
    pub(super) fn is_level_with(&self, other: &Branch) -> bool {
        self.values.iter().zip(other.values.iter()).all(|(&a, &b)| (a == Sym::UNASSIGNED) == (b == Sym::UNASSIGNED))
    }
}

impl Encoder<'_> {
    /// A branch that has assigned nothing.
    pub fn start(&self, mode: Mode) -> Branch {
        let mark = |index| if index < self.program.state_width { Sym::UNASSIGNED } else { Sym::MAPPED };
        let values = (0..self.program.variables.len()).map(mark).collect();
        Branch {
            guard: Bit::TRUE,
            values,
            chosen: Vec::new(),
            has_inputs: false,
            def: None,
            mode,
            naming: mode == Mode::Next,
        }
    }

    /// The complete branches of a closed action. One that leaves a variable without a value is trouble.
    pub fn branches(&mut self, action: ExprId, mode: Mode) -> Vec<Branch> {
        let mut branches = Vec::new();
        self.walk(action, &Env::default(), self.start(mode), &mut branches);
        branches.retain(|branch| {
            if !branch.is_complete() {
                self.at(action, |this| this.gap_if(branch.guard, "a step may leave a variable without a value"));
            }
            branch.is_complete()
        });
        branches
    }

    pub(super) fn enabled(&mut self, action: ExprId, own: &[VarId], env: &Env) -> Bit {
        let mut start = self.start(Mode::Enabled);
        own.iter().for_each(|variable| Rc::make_mut(&mut start.values)[variable.index()] = Sym::UNASSIGNED);
        let mut branches = Vec::new();
        self.walk(action, env, start, &mut branches);
        self.terms.any(branches.iter().map(|branch| branch.guard))
    }

    /// Whether `before \cdot after` leads to the next state.
    pub(super) fn composes(&mut self, before: ExprId, after: ExprId, env: &Env) -> Bit {
        let values = (0..self.program.variables.len() as u32).map(|index| self.slot(self.scope.next, VarId(index)));
        let (end, mut branches) = (Branch { values: values.collect(), ..self.start(Mode::Enabled) }, Vec::new());
        self.walk_composition(before, after, env, end, &mut branches);
        self.terms.any(branches.iter().map(|branch| branch.guard))
    }

    pub(super) fn may_choose(&self, branch: &Branch) -> bool {
        self.limits.target == Target::Solver && branch.mode != Mode::Enabled
    }

    /// Whether `expr` can read or assign the variables that `branch` assigns.
    fn concerns(&self, branch: &Branch, expr: ExprId, env: &Env) -> bool {
        self.level(expr, &self.captured(expr, env))
            >= if branch.assigns_unprimed() { Level::State } else { Level::Action }
    }

    /// Evaluates `expr`, or parts of it, where `branch` has got to.
    pub(super) fn within<T>(
        &mut self,
        branch: &Branch,
        expr: ExprId,
        env: &Env,
        compute: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let frame = if self.concerns(branch, expr, env) { self.frame(&branch.values) } else { Sym::UNDEFINED };
        let (current, next) =
            if branch.assigns_unprimed() { (frame, Sym::UNDEFINED) } else { (self.scope.current, frame) };
        self.guarded(branch.guard, |this| this.in_frames(current, next, compute))
    }

    pub(super) fn restrict(&mut self, branch: &Branch, condition: Bit) -> Option<Branch> {
        let guard = self.terms.and(branch.guard, condition);
        (guard != Bit::FALSE).then(|| Branch { guard, ..branch.clone() })
    }

    /// Adds to `out` the ways in which `branch` can go on through `expr`.
    pub(super) fn walk(&mut self, expr: ExprId, env: &Env, branch: Branch, out: &mut Vec<Branch>) {
        if self.is_halted() {
            return;
        }
        if out.len() > BRANCH_LIMIT {
            return self.at(expr, |this| this.halt(format!("the action has more than {BRANCH_LIMIT} cases")));
        }
        if !self.concerns(&branch, expr, env) || branch.only_tests() {
            let gaps = self.gaps.len();
            let (holds, trouble) = self.isolated(|this| this.condition(expr, env, &branch));
            // A quantifier over a set that cannot be listed may still be a choice for the solver.
            if self.gaps.len() == gaps || !self.may_choose(&branch) || branch.mode == Mode::Invariant {
                self.raise(trouble);
                return out.extend(self.restrict(&branch, holds));
            }
        }
        self.at(expr, |this| this.walk_parts(expr, env, branch, out));
    }

    fn condition(&mut self, expr: ExprId, env: &Env, branch: &Branch) -> Bit {
        let exhaustive = branch.mode != Mode::Invariant && !branch.only_tests();
        self.within(branch, expr, env, |this| {
            this.in_scope(Scope { exhaustive, ..this.scope }, |this| this.tail_test(expr, env))
        })
    }

    fn walk_parts(&mut self, expr: ExprId, env: &Env, mut branch: Branch, out: &mut Vec<Branch>) {
        let node = &self.program[expr].expr;
        branch.naming &= matches!(node, Expr::Or(_) | Expr::Exists(..) | Expr::Let { .. } | Expr::Call(..));
        let first = out.len();
        match node {
            Expr::And(parts) => {
                self.in_turn(parts, branch, out, |this, part, branch, out| this.walk(part, env, branch, out))
            }
            Expr::Or(parts) => parts.iter().for_each(|&part| self.walk(part, env, branch.clone(), out)),
            Expr::Exists(binder, body) => {
                let Some(domain) = binder.domain else { return self.walk_test(expr, env, branch, out) };
                for (element, branch) in self.elements(domain, env, branch) {
                    let env = self.guarded(branch.guard, |this| this.bind(binder, element, env));
                    self.walk(*body, &env, branch, out);
                }
            }
            Expr::Forall(binder, body) => self.walk_forall(expr, binder, *body, env, branch, out),
            &Expr::Implies(premise, conclusion) => {
                let premise = self.within(&branch, premise, env, |this| this.test(premise, env));
                self.walk_arms(&[(Some(conclusion), premise), (None, !premise)], env, branch, out);
            }
            &Expr::If(condition, then, otherwise) => {
                self.walk_case(expr, &[(condition, then)], Some(otherwise), env, branch, out)
            }
            Expr::Case(arms, other) => self.walk_case(expr, arms, *other, env, branch, out),
            &Expr::Let { local, value, body } => {
                let env = env.with(local, self.close(value, env));
                self.walk(body, &env, branch, out);
            }
            &Expr::Local(local) if let Some((expr, env)) = self.open(env.get(local)) => {
                self.walk(expr, &env, branch, out)
            }
            Expr::Call(..) | Expr::CallLocal(..) if let Some((def, captured, arguments)) = self.callee(expr, env) => {
                let (body, env) = self.enter(def, captured, arguments, env);
                branch.def = if branch.naming { Some(def) } else { branch.def };
                match self.program[def].recursive {
                    true => self.recurse(body, |this| this.walk(body, &env, branch, out)),
                    false => self.walk(body, &env, branch, out),
                }
            }
            &Expr::Unchanged(operand) if !branch.assigns_unprimed() => {
                out.extend(self.walk_unchanged(operand, env, branch))
            }
            &Expr::MayStutter { action, subscript } => {
                self.walk(action, env, branch.clone(), out);
                out.extend(self.walk_unchanged(subscript, env, branch));
            }
            &Expr::MustChange { action, subscript } => {
                self.walk(action, env, branch, out);
                for branch in out.split_off(first) {
                    let changes = self.changes(subscript, env, &branch);
                    out.extend(self.restrict(&branch, changes));
                }
            }
            &Expr::Compose(before, after) => self.walk_composition(before, after, env, branch, out),
            _ => self.walk_assignment(expr, env, branch, out),
        }
        if matches!(node, Expr::Or(_) | Expr::Exists(..)) && out.len() > first + 1 {
            let branches = self.join_alike(out.split_off(first));
            out.extend(branches);
        }
    }

    fn walk_test(&mut self, expr: ExprId, env: &Env, branch: Branch, out: &mut Vec<Branch>) {
        let holds = self.condition(expr, env, &branch);
        out.extend(self.restrict(&branch, holds));
    }

    /// A conjunction: each part goes on from every branch that the one before it left.
    /// A part that reads a variable before it has a value is put off to the end.
    fn in_turn<T: Copy>(
        &mut self,
        parts: &[T],
        branch: Branch,
        out: &mut Vec<Branch>,
        mut walk: impl FnMut(&mut Self, T, Branch, &mut Vec<Branch>),
    ) {
        let (mut branches, mut next) = (vec![branch], Vec::new());
        let mut put_off = Vec::new();
        let mut turn = 0;
        while let Some(&part) =
            parts.get(turn).or_else(|| put_off.get(turn - parts.len())).filter(|_| !branches.is_empty())
        {
            let (early_reads, gaps) = (self.early_reads, self.gaps.len());
            let ((), trouble) =
                self.isolated(|this| branches.iter().for_each(|branch| walk(this, part, branch.clone(), &mut next)));
            turn += 1;
            if self.early_reads > early_reads && turn < parts.len() {
                self.early_reads = early_reads;
                self.gaps.truncate(gaps);
                put_off.push(part);
            } else {
                self.raise(trouble);
                self.collapse_if_many(&mut next);
                std::mem::swap(&mut branches, &mut next);
            }
            next.clear();
        }
        out.append(&mut branches);
    }

    fn walk_forall(
        &mut self,
        expr: ExprId,
        binder: &Binder,
        body: ExprId,
        env: &Env,
        branch: Branch,
        out: &mut Vec<Branch>,
    ) {
        let members = self.within(&branch, expr, env, |this| {
            let domain = this.binder_domain(binder, env);
            this.members_in_order(domain)
        });
        self.in_turn(&members, branch, out, |this, (element, present), branch, out| {
            let reached = this.terms.and(branch.guard, present);
            let env = this.guarded(reached, |this| this.bind(binder, element, env));
            this.walk_arms(&[(Some(body), present), (None, !present)], &env, branch, out);
        });
    }

    fn walk_case(
        &mut self,
        expr: ExprId,
        arms: &[(ExprId, ExprId)],
        other: Option<ExprId>,
        env: &Env,
        branch: Branch,
        out: &mut Vec<Branch>,
    ) {
        let arms = self.within(&branch, expr, env, |this| this.live_arms(arms, other, env));
        self.walk_arms(&arms.into_iter().map(|(arm, taken)| (Some(arm), taken)).collect_vec(), env, branch, out);
    }

    /// Arms that exclude each other. Those that leave one branch each become one, so that a run of IFs stays linear.
    fn walk_arms(&mut self, arms: &[(Option<ExprId>, Bit)], env: &Env, branch: Branch, out: &mut Vec<Branch>) {
        let mut single: Vec<(Branch, Bit)> = Vec::new();
        let mut falls_through = true;
        for &(arm, taken) in arms {
            let Some(inner) = self.restrict(&branch, taken) else { continue };
            let (first, entered) = (out.len(), inner.guard);
            match arm {
                Some(arm) => self.walk(arm, env, inner, out),
                None => out.push(inner),
            }
            let is_single = out.len() == first + 1 && single.iter().all(|(other, _)| other.is_level_with(&out[first]));
            falls_through &= is_single && out[first].guard == entered;
            single.extend(out.pop_if(|_| is_single).map(|only| (only, taken)));
        }
        if !single.is_empty() {
            let joined = self.join(&single);
            out.push(Branch { guard: if falls_through { branch.guard } else { joined.guard }, ..joined });
        }
    }

    /// One branch for several that are level with each other. Each guard implies its selector, and those exclude each other.
    pub(super) fn join(&mut self, branches: &[(Branch, Bit)]) -> Branch {
        let first = &branches[0].0;
        let values = first.values.iter().enumerate().map(|(index, &value)| {
            match branches.iter().all(|(branch, _)| branch.values[index] == value) {
                true => value,
                false => self
                    .merge(&branches.iter().map(|(branch, selector)| (branch.values[index], *selector)).collect_vec()),
            }
        });
        Branch {
            values: values.collect(),
            guard: self.terms.any(branches.iter().map(|(branch, _)| branch.guard)),
            chosen: branches.iter().flat_map(|(branch, _)| branch.chosen.iter().copied()).unique().collect(),
            has_inputs: branches.iter().any(|(branch, _)| branch.has_inputs),
            ..first.clone()
        }
    }

    /// Makes one of the branches that do the same.
    fn join_alike(&mut self, branches: Vec<Branch>) -> impl Iterator<Item = Branch> + use<> {
        let mut alike: IndexMap<_, Branch, FxBuildHasher> = IndexMap::default();
        for branch in branches {
            let (guard, has_inputs) = (branch.guard, branch.has_inputs);
            let kept = alike.entry((branch.values.clone(), branch.def, branch.chosen.clone())).or_insert(branch);
            kept.has_inputs |= has_inputs;
            kept.guard = self.terms.or(kept.guard, guard);
        }
        alike.into_values()
    }

    /// The variable that `expr` is, if `branch` has yet to assign it.
    fn unassigned(&mut self, expr: ExprId, env: &Env, branch: &Branch, primed: bool) -> Option<VarId> {
        if !primed && !self.concerns(branch, expr, env) {
            return None;
        }
        let (expr, env) = self.resolve(expr, env);
        match self.program[expr].expr {
            Expr::Prime(operand) if !primed && !branch.assigns_unprimed() => {
                self.unassigned(operand, &env, branch, true)
            }
            Expr::Mapped(variable, replacement) if branch.values[variable.index()] == Sym::MAPPED => {
                self.unassigned(replacement, &env, branch, primed)
            }
            Expr::Var(variable) | Expr::Mapped(variable, _) if primed || branch.assigns_unprimed() => {
                (branch.values[variable.index()] == Sym::UNASSIGNED).then_some(variable)
            }
            _ => None,
        }
    }

    fn assign(&mut self, mut branch: Branch, variable: VarId, value: Sym) -> Branch {
        Rc::make_mut(&mut branch.values)[variable.index()] = self.guarded(branch.guard, |this| this.settle(value));
        branch
    }

    /// Any other formula is a test.
    fn walk_assignment(&mut self, expr: ExprId, env: &Env, branch: Branch, out: &mut Vec<Branch>) {
        let (relation, sides) = match &self.program[expr].expr {
            Expr::Builtin(relation @ (Builtin::Eq | Builtin::In | Builtin::SubsetEq | Builtin::Not), sides) => {
                (Some(*relation), &**sides)
            }
            _ => (None, std::slice::from_ref(&expr)),
        };
        let targets = if relation == Some(Builtin::Eq) { 2 } else { 1 };
        let target = (0..targets).find_map(|side| Some((side, self.unassigned(sides[side], env, &branch, false)?)));
        let Some((side, variable)) = target else { return self.walk_test(expr, env, branch, out) };
        let values = match relation {
            Some(Builtin::Eq) => {
                vec![(self.within(&branch, sides[1 - side], env, |this| this.value(sides[1 - side], env)), branch)]
            }
            Some(Builtin::In) => self.elements(sides[1], env, branch),
            Some(Builtin::SubsetEq) => self.subsets(sides[1], env, branch),
            Some(_) => vec![(Sym::FALSE, branch)],
            None => vec![(Sym::TRUE, branch)],
        };
        for (value, branch) in values {
            out.push(self.assign(branch, variable, value));
        }
    }

    fn walk_unchanged(&mut self, expr: ExprId, env: &Env, branch: Branch) -> Option<Branch> {
        let (expr, env) = self.resolve(expr, env);
        if let Some(items) = self.tuple_items(expr, &branch) {
            return items.iter().try_fold(branch, |branch, &item| self.walk_unchanged(item, &env, branch));
        }
        if let Some(variable) = self.unassigned(expr, &env, &branch, true) {
            let value = self.guarded(branch.guard, |this| this.value(expr, &env));
            return Some(self.assign(branch, variable, value));
        }
        let unchanged = !self.changes(expr, &env, &branch);
        self.restrict(&branch, unchanged)
    }

    /// The parts of a tuple, or what an instance has put in the place of a variable.
    fn tuple_items(&self, expr: ExprId, branch: &Branch) -> Option<Vec<ExprId>> {
        match &self.program[expr].expr {
            Expr::Tuple(items) => Some(items.to_vec()),
            &Expr::Mapped(variable, replacement) if branch.values[variable.index()] == Sym::MAPPED => {
                Some(vec![replacement])
            }
            _ => None,
        }
    }

    /// `expr' # expr`. Under ENABLED, a variable that is left free can change.
    fn changes(&mut self, expr: ExprId, env: &Env, branch: &Branch) -> Bit {
        let (expr, env) = self.resolve(expr, env);
        if let Some(items) = self.tuple_items(expr, branch) {
            let changes = items.iter().map(|&item| self.changes(item, &env, branch)).collect_vec();
            return self.terms.any(changes);
        }
        if branch.mode == Mode::Enabled && self.unassigned(expr, &env, branch, true).is_some() {
            return Bit::TRUE;
        }
        let next = self.frame(&branch.values);
        !self.guarded(branch.guard, |this| {
            this.in_frames(this.scope.current, next, |this| this.is_unchanged(expr, &env))
        })
    }

    fn walk_composition(&mut self, before: ExprId, after: ExprId, env: &Env, branch: Branch, out: &mut Vec<Branch>) {
        let mut halves = Vec::new();
        self.walk(before, env, Branch { values: self.start(branch.mode).values, ..branch.clone() }, &mut halves);
        for half in halves {
            let between = self.frame(&half.values);
            let rest = Branch { values: branch.values.clone(), ..half };
            self.in_frames(between, Sym::UNDEFINED, |this| this.walk(after, env, rest, out));
        }
    }
}
