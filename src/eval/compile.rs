//! From the IR to [`Code`]: places for locals, and cells for constant subexpressions.

use super::code::{Binder, Binding, Code, Constant, Constructor, Op, Place, Update};
use super::dispatch::{Dispatch, Table};
use super::memo::Memo;
use crate::model::{self, Builtin, DefId, Expr, ExprId, Level, LocalId, Pattern, Program};
use crate::value::{Set, Value};

/// The levels of nesting between two checks of the stack.
const UNCHECKED_DEPTH: usize = 16;

/// Compiles an expression to run in one frame of values: those of its free locals.
pub(super) fn expression(program: &Program, expr: ExprId) -> Code {
    let frames = vec![Frame { locals: program[expr].free.to_vec(), by_name: false }];
    Compiler { program, frames, library: false, runs_once: false, depth: 0, drawn_once: None }.code(expr)
}

/// Compiles a body to run in one frame of slots: the parameters, then the captures.
pub(super) fn definition(program: &Program, def: DefId) -> Code {
    let drawn_once = program.is_drawn_once(def).then_some(program[def].body);
    let def = &program[def];
    let frames = vec![Frame { locals: [&def.params[..], &def.captures].concat(), by_name: true }];
    Compiler { program, frames, library: def.library, runs_once: false, depth: 0, drawn_once }.code(def.body)
}

struct Frame {
    locals: Vec<LocalId>,
    by_name: bool,
}

struct Compiler<'p> {
    program: &'p Program,
    frames: Vec<Frame>,
    library: bool,
    /// Inside a constant and under no binder, where remembering the parts would only waste memory.
    runs_once: bool,
    depth: usize,
    /// The body of a constant definition whose random value is fixed for the run.
    drawn_once: Option<ExprId>,
}

impl Compiler<'_> {
    fn code(&mut self, id: ExprId) -> Code {
        let node = &self.program[id];
        let constant =
            node.level == Level::Constant && node.free.is_empty() && (!node.impure || self.drawn_once == Some(id));
        let remember = constant && !self.runs_once && !matches!(node.expr, Expr::Const(_) | Expr::Lambda(_));
        let outer = self.runs_once;
        self.runs_once |= remember;
        self.depth += 1;
        let op = stacker::maybe_grow(256 << 10, 4 << 20, || self.op(id));
        let mut code = self.annotate(op, id);
        if node.level <= Level::State && !node.impure && !constant && may_be_costly(&code.op) {
            code.memo = Some(Box::new(Memo::new(self.locals(&node.free, id))));
        }
        let is_leaf = matches!(node.expr, Expr::Const(_) | Expr::Var(_) | Expr::Local(_) | Expr::Lambda(_));
        if self.depth.is_multiple_of(UNCHECKED_DEPTH) && !is_leaf {
            code = self.annotate(Op::Deep(Box::new(code)), id);
        }
        self.depth -= 1;
        self.runs_once = outer;
        if remember {
            let (value, listed, whole, points) = Default::default();
            code = self.annotate(Op::Once(Box::new(Constant { code, value, listed, whole, points })), id);
        }
        code
    }

    fn annotate(&self, op: Op, id: ExprId) -> Code {
        let head = &self.program[head(self.program, id)].expr;
        let may_be_variable = matches!(head, Expr::Var(_) | Expr::Mapped(..) | Expr::Local(_) | Expr::Prime(_))
            && !matches!(op, Op::Bound(_) | Op::Once(_));
        let may_be_constructor = matches!(head, Expr::Function { .. }) || matches!(op, Op::Named(_));
        let applies_action = matches!(&op, Op::Apply(parts) if self.is_function_of_actions(parts[0].id));
        Code {
            is_path: is_path(&op),
            is_guard: is_guard(&op) && !applies_action,
            op,
            id,
            memo: None,
            library: self.library,
            may_be_variable,
            may_be_constructor,
        }
    }

    fn is_function_of_actions(&self, id: ExprId) -> bool {
        let head = &self.program[head(self.program, id)];
        matches!(head.expr, Expr::Function { .. }) && head.level == Level::Action
    }

    fn op(&mut self, id: ExprId) -> Op {
        let program = self.program;
        match &program[id].expr {
            Expr::Const(value) => {
                value.freeze();
                Op::Const(value.clone())
            }
            Expr::Var(variable) => Op::Var(variable.index()),
            Expr::Mapped(variable, meaning) => Op::Mapped(*variable, self.boxed(*meaning)),
            Expr::Local(local) => self.local(*local),
            Expr::Let { local, value, body } => {
                let value = self.code(*value);
                Op::Let(Box::new([value, self.under(vec![*local], true, |inner| inner.code(*body))]))
            }
            Expr::Call(def, arguments) => {
                let mut slots = self.all(arguments).into_vec();
                slots.extend(self.locals(&program[*def].captures, id));
                Op::Call(*def, slots.into())
            }
            Expr::Lambda(def) => Op::Lambda(*def, self.locals(&program[*def].captures, id)),
            Expr::CallLocal(local, arguments) => match self.local(*local) {
                Op::Named(place) => Op::CallNamed(place, self.all(arguments)),
                _ => Op::Unsupported("an operator cannot be used as a value".into()),
            },
            Expr::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, id),
            Expr::And(items) => Op::And(self.all(items)),
            Expr::Or(items) => Op::Or(self.all(items), self.dispatch(id, items)),
            Expr::Implies(a, b) => Op::Implies(self.several([*a, *b])),
            Expr::If(condition, yes, no) => Op::If(self.several([*condition, *yes, *no])),
            Expr::Case(arms, other) => Op::Case(
                arms.iter().map(|&(condition, value)| [self.code(condition), self.code(value)]).collect(),
                other.map(|other| self.boxed(other)),
            ),
            Expr::Exists(binder, body) => Op::Exists(Box::new(self.binding(binder, None, *body, id))),
            Expr::Forall(binder, body) => Op::Forall(Box::new(self.binding(binder, None, *body, id))),
            Expr::Choose(binder, body) => Op::Choose(Box::new(self.binding(binder, None, *body, id))),
            Expr::SetOf(items) => Op::SetOf(self.all(items)),
            Expr::Filter(binder, body) => Op::Filter(self.constructor(binder, None, *body, id)),
            Expr::Map(binders, body) => {
                let mut compiled = Vec::new();
                let body = self.map(binders, *body, id, &mut compiled);
                Op::Map(compiled.into(), Box::new(body))
            }
            Expr::Function { this, binder, body } => Op::Function(self.constructor(binder, *this, *body, id)),
            Expr::Apply(function, argument) => Op::Apply(self.several([*function, *argument])),
            Expr::Except(function, updates) => {
                Op::Except(self.boxed(*function), updates.iter().map(|update| self.update(update)).collect())
            }
            Expr::Tuple(items) => Op::Fields(Set::indices(items.len()), self.all(items)),
            Expr::Record(fields) => Op::Fields(self.names(fields), self.field_values(fields)),
            Expr::RecordSet(fields) => Op::RecordSet(self.names(fields), self.field_values(fields)),
            Expr::Prime(inner) => match program[*inner].expr {
                Expr::Var(variable) => Op::Next(variable.index()),
                _ => Op::Prime(self.boxed(*inner)),
            },
            Expr::Unchanged(inner) => Op::Unchanged(self.boxed(*inner)),
            Expr::MayStutter { action, subscript } => Op::MayStutter(self.several([*action, *subscript])),
            Expr::MustChange { action, subscript } => Op::MustChange(self.several([*action, *subscript])),
            Expr::Enabled { action, own } => Op::Enabled(self.boxed(*action), own.clone()),
            Expr::Compose(first, second) => Op::Compose(self.several([*first, *second])),
            Expr::Always(_) | Expr::Eventually(_) | Expr::LeadsTo(..) | Expr::Fair { .. } => {
                Op::Unsupported("a temporal formula has no value in a state or a step".into())
            }
            Expr::Unsupported(name) => Op::Unsupported(format!("{name} is not supported").into()),
        }
    }

    fn dispatch(&mut self, id: ExprId, disjuncts: &[ExprId]) -> Option<Box<Dispatch>> {
        (self.program[id].level == Level::Action).then_some(())?;
        let (table, test) = Table::of(self.program, id, disjuncts)?;
        let subject = match test.index {
            None => self.code(test.variable),
            Some(index) => {
                let application = Op::Apply(self.several([test.variable, index]));
                self.annotate(application, id)
            }
        };
        Some(Box::new(Dispatch { subject, table }))
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], id: ExprId) -> Op {
        match (builtin, arguments) {
            (Builtin::Not, &[a]) => Op::Not(self.boxed(a)),
            (Builtin::Eq, &[a, b]) => Op::Eq(self.several([a, b])),
            (Builtin::Neq, &[a, b]) => Op::Neq(self.several([a, b])),
            (Builtin::In, &[a, b]) => Op::In(self.several([a, b])),
            (Builtin::NotIn, &[a, b]) => {
                let member = Op::In(self.several([a, b]));
                Op::Not(Box::new(self.annotate(member, id)))
            }
            (Builtin::SubsetEq, &[a, b]) => Op::SubsetEq(self.several([a, b])),
            (Builtin::BigUnion, &[sets]) if matches!(self.program[sets].expr, Expr::SetOf(_) | Expr::Map(..)) => {
                let members = self.op(sets);
                Op::UnionOf(Box::new(self.annotate(members, sets)))
            }
            (_, &[a, b]) if !super::builtins::takes_code(builtin) => Op::Binary(builtin, self.several([a, b])),
            _ => Op::Builtin(builtin, self.all(arguments)),
        }
    }

    fn boxed(&mut self, id: ExprId) -> Box<Code> {
        Box::new(self.code(id))
    }

    fn several<const N: usize>(&mut self, ids: [ExprId; N]) -> Box<[Code; N]> {
        Box::new(ids.map(|id| self.code(id)))
    }

    fn all(&mut self, ids: &[ExprId]) -> Box<[Code]> {
        ids.iter().map(|&id| self.code(id)).collect()
    }

    fn names(&self, fields: &[(Value, ExprId)]) -> Set {
        self.program.memory.field_names(Set::from_sorted(fields.iter().map(|(name, _)| name.clone()).collect()))
    }

    fn field_values(&mut self, fields: &[(Value, ExprId)]) -> Box<[Code]> {
        fields.iter().map(|&(_, value)| self.code(value)).collect()
    }

    fn local(&self, local: LocalId) -> Op {
        let place = self.frames.iter().rev().zip(0..).find_map(|(frame, up)| {
            let index = frame.locals.iter().position(|&other| other == local)? as u32;
            Some(Place { up, index, by_name: frame.by_name })
        });
        match place {
            Some(place) if place.by_name => Op::Named(place),
            Some(place) => Op::Bound(place),
            None => Op::Unsupported(format!("`{}` has no value here", self.program[local].text).into()),
        }
    }

    fn locals(&self, locals: &[LocalId], user: ExprId) -> Box<[Code]> {
        locals.iter().map(|&local| self.annotate(self.local(local), user)).collect()
    }

    fn under<T>(&mut self, locals: Vec<LocalId>, by_name: bool, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.runs_once;
        self.runs_once &= by_name;
        self.frames.push(Frame { locals, by_name });
        let compiled = compile(self);
        self.frames.pop();
        self.runs_once = outer;
        compiled
    }

    fn binder(&mut self, binder: &model::Binder, user: ExprId) -> (Binder, Vec<LocalId>) {
        let domain = match binder.domain {
            Some(domain) => self.code(domain),
            None => self.annotate(Op::Unsupported("a bound variable needs a set to range over".into()), user),
        };
        match &binder.pattern {
            Pattern::Single(local) => (Binder { arity: None, domain }, vec![*local]),
            Pattern::Tuple(locals) => (Binder { arity: Some(locals.len()), domain }, locals.to_vec()),
        }
    }

    fn binding(&mut self, binder: &model::Binder, this: Option<LocalId>, body: ExprId, user: ExprId) -> Binding {
        let (binder, locals) = self.binder(binder, user);
        let compile = |outer: &mut Self| outer.under(locals, false, |inner| inner.code(body));
        let body = match this {
            Some(this) => self.under(vec![this], true, compile),
            None => compile(self),
        };
        Binding { binder, body }
    }

    fn constructor(
        &mut self,
        binder: &model::Binder,
        this: Option<LocalId>,
        body: ExprId,
        id: ExprId,
    ) -> Box<Constructor> {
        let this = this.filter(|this| self.program[body].free.contains(this));
        let free = self.locals(&self.program[id].free, id);
        Box::new(Constructor { binding: self.binding(binder, this, body, id), recursive: this.is_some(), free })
    }

    /// Each binder has a frame of its own, in which the later ones are compiled.
    fn map(&mut self, binders: &[model::Binder], body: ExprId, user: ExprId, compiled: &mut Vec<Binder>) -> Code {
        let Some((first, rest)) = binders.split_first() else { return self.code(body) };
        let (binder, locals) = self.binder(first, user);
        compiled.push(binder);
        self.under(locals, false, |inner| inner.map(rest, body, user, compiled))
    }

    fn update(&mut self, update: &model::Update) -> Update {
        Update {
            path: self.all(&update.path),
            value: self.under(vec![update.old], false, |inner| inner.code(update.value)),
        }
    }
}

/// What remains of an expression past the LETs and calls at its head.
fn head(program: &Program, mut id: ExprId) -> ExprId {
    loop {
        id = match program[id].expr {
            Expr::Let { body, .. } => body,
            Expr::Call(def, _) if !program[def].recursive => program[def].body,
            _ => return id,
        };
    }
}

fn is_path(op: &Op) -> bool {
    match op {
        Op::Apply(parts) => parts.iter().all(|part| part.is_path),
        Op::Mapped(_, meaning) => meaning.is_path,
        _ => matches!(op, Op::Const(_) | Op::Once(_) | Op::Var(_) | Op::Next(_) | Op::Bound(_) | Op::Named(_)),
    }
}

fn may_be_costly(op: &Op) -> bool {
    match op {
        Op::Exists(_) | Op::Forall(_) | Op::Choose(_) | Op::Filter(_) | Op::Map(..) | Op::Function(_) => true,
        Op::UnionOf(_) | Op::Enabled(..) | Op::SubsetEq(_) | Op::Call(..) => true,
        Op::In(sides) => matches!(sides[0].op, Op::Var(_) | Op::Mapped(..)),
        Op::Builtin(builtin, _) => super::builtins::takes_code(*builtin),
        _ => false,
    }
}

fn is_guard(op: &Op) -> bool {
    let is_fixed = |code: &Code| !code.may_be_variable || matches!(code.op, Op::Var(_));
    match op {
        Op::Eq(sides) => sides.iter().all(is_fixed),
        Op::In(sides) | Op::SubsetEq(sides) => is_fixed(&sides[0]),
        Op::Not(inner) => is_fixed(inner),
        Op::And(items) => items.iter().all(|item| item.is_guard),
        Op::Implies(sides) => sides[1].is_guard,
        Op::If(parts) => parts[1].is_guard && parts[2].is_guard,
        Op::Forall(binding) => binding.body.is_guard,
        Op::Const(_) | Op::Once(_) | Op::Var(_) | Op::Bound(_) | Op::Neq(_) | Op::Binary(..) | Op::Builtin(..) => true,
        Op::Apply(_) | Op::Enabled(..) => true,
        _ => false,
    }
}
