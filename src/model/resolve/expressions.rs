//! Translating each form of expression.

use super::*;
use ast::{Binding, ExprKind, Subscripted, UnitKind};

impl<'a> Resolver<'a> {
    pub(super) fn expr(&mut self, expr: &'a ast::Expr, scope: Scope) -> ExprId {
        let span = expr.span;
        let resolved = match &expr.kind {
            ExprKind::Number(number) => Expr::Const(number.clone().into()),
            ExprKind::Decimal(text) => Expr::Unsupported(format!("the real number {text}").into()),
            ExprKind::String(text) => Expr::Const(self.string(text)),
            ExprKind::Apply(name, given) if scope.open && given.is_empty() && self.is_unknown(name, scope) => {
                Expr::Const(Value::Model(self.loader.symbols.declare(&name.text)))
            }
            ExprKind::Apply(name, given) => {
                return match self.meaning(name, scope) {
                    Some(meaning) => self.call(meaning, name, given, span, scope),
                    None => BROKEN,
                };
            }
            ExprKind::Path(selectors) => return self.path(selectors, span, scope),
            ExprKind::Lambda(..) => {
                let error = Diagnostic::new("a LAMBDA is not a value");
                return self.fail(error.label(span, "it can only be passed for a parameter such as `Op(_)`"));
            }
            ExprKind::Label(_, _, body) => return self.expr(body, scope),
            ExprKind::And(items) => Expr::And(self.exprs(items, scope)),
            ExprKind::Or(items) => Expr::Or(self.exprs(items, scope)),
            ExprKind::If(test, then, other) => {
                Expr::If(self.expr(test, scope), self.expr(then, scope), self.expr(other, scope))
            }
            ExprKind::Case(arms, other) => Expr::Case(
                arms.iter().map(|(test, value)| (self.expr(test, scope), self.expr(value, scope))).collect(),
                other.as_ref().map(|other| self.expr(other, scope)),
            ),
            ExprKind::Let(units, body) => return self.let_in(units, body, span, scope),
            ExprKind::Bind(binding, bounds, body) => return self.binding(*binding, bounds, body, span, scope),
            ExprKind::Set(items) => Expr::SetOf(self.exprs(items, scope)),
            ExprKind::Tuple(items) => Expr::Tuple(self.exprs(items, scope)),
            ExprKind::Record(fields) => Expr::Record(self.fields(fields, scope)),
            ExprKind::RecordSet(fields) => Expr::RecordSet(self.fields(fields, scope)),
            ExprKind::FunctionSet(from, to) => {
                Expr::Builtin(Builtin::FunctionSet, [self.expr(from, scope), self.expr(to, scope)].into())
            }
            ExprKind::Index(function, access) => Expr::Apply(self.expr(function, scope), self.key(access, scope)),
            ExprKind::Except(function, updates) => Expr::Except(
                self.expr(function, scope),
                updates.iter().map(|update| self.update(update, scope)).collect(),
            ),
            ExprKind::Subscripted(form, action, subscript) => self.subscripted(*form, action, subscript, span, scope),
        };
        self.add(resolved, span)
    }

    fn exprs(&mut self, items: &'a [ast::Expr], scope: Scope) -> Box<[ExprId]> {
        items.iter().map(|item| self.expr(item, scope)).collect()
    }

    pub(super) fn string(&self, text: &str) -> Value {
        Value::Str(self.loader.symbols.declare(text))
    }

    fn fields(&mut self, fields: &'a [(ast::Name, ast::Expr)], scope: Scope) -> Box<[(Value, ExprId)]> {
        for (name, _) in fields.iter().duplicates_by(|(name, _)| &name.text) {
            let error = Diagnostic::new(format!("the field `{}` is given twice", name.text));
            self.errors.push(error.label(name.span, "again here"));
        }
        let resolved = fields.iter().map(|(name, value)| (self.string(&name.text), self.expr(value, scope)));
        resolved.sorted().collect()
    }

    pub(super) fn key(&mut self, access: &'a ast::Access, scope: Scope) -> ExprId {
        match access {
            ast::Access::Field(name) => self.add(Expr::Const(self.string(&name.text)), name.span),
            ast::Access::Key(key) => self.expr(key, scope),
        }
    }

    fn update(&mut self, update: &'a ast::Update, scope: Scope) -> Update {
        let path = update.path.iter().map(|access| self.key(access, scope)).collect();
        let old = self.program.add_local("@", update.value.span);
        let scope = self.extend(scope, "@", update.value.span, Meaning::Local(old, 0));
        Update { path, old, value: self.expr(&update.value, scope) }
    }

    fn subscripted(
        &mut self,
        form: Subscripted,
        action: &'a ast::Expr,
        subscript: &'a ast::Expr,
        span: Span,
        scope: Scope,
    ) -> Expr {
        let (action, subscript) = (self.expr(action, scope), self.expr(subscript, scope));
        match form {
            Subscripted::MayStutter => Expr::MayStutter { action, subscript },
            Subscripted::MustChange => Expr::MustChange { action, subscript },
            Subscripted::WeakFairness | Subscripted::StrongFairness => {
                let step = self.add(Expr::MustChange { action, subscript }, span);
                let own = self.own_variables(scope).into();
                let enabled = self.add(Expr::Enabled { action: step, own }, span);
                Expr::Fair { strong: form == Subscripted::StrongFairness, step, enabled }
            }
        }
    }

    fn let_in(&mut self, units: &'a [ast::Unit], body: &'a ast::Expr, span: Span, scope: Scope) -> ExprId {
        let mut locals = Vec::new();
        let scope = self.enter_let(units, scope, Some(&mut locals));
        let body = self.expr(body, scope);
        locals.into_iter().rev().fold(body, |body, (local, value)| self.add(Expr::Let { local, value, body }, span))
    }

    /// The scope after the definitions of a LET. With `locals`, those without parameters are bound to new locals.
    pub(super) fn enter_let(
        &mut self,
        units: &'a [ast::Unit],
        mut scope: Scope,
        mut locals: Option<&mut Vec<(LocalId, ExprId)>>,
    ) -> Scope {
        for (index, unit) in units.iter().enumerate() {
            let Operator { name, params, .. } = Operator::new(unit, scope);
            if let UnitKind::Recursive(signatures) = &unit.kind {
                scope =
                    signatures.iter().fold(scope, |scope, signature| self.announce(signature, &units[index..], scope));
            } else if let UnitKind::Instance(instance @ ast::Instance { name: Some(name), .. }) = &unit.kind {
                self.introduce_instance(instance, scope, true);
                scope = self.introduce(scope, name, Meaning::Instance(instance, scope));
            } else if let Some(operator) = self.announced_as(name, scope) {
                self.operators[operator].scope = scope;
                self.pending.push_back(Job::Check(operator));
            } else if let Some(name) = name {
                let operator = self.add_operator(unit, scope);
                let meaning = match &mut locals {
                    Some(locals) if params.is_empty() => {
                        let local = self.program.add_local(&name.text, name.span);
                        locals.push((local, self.operator_body(operator, scope)));
                        Meaning::Let(local, operator)
                    }
                    _ => {
                        self.pending.push_back(Job::Check(operator));
                        Meaning::Operator(operator)
                    }
                };
                scope = self.introduce(scope, name, meaning);
            }
        }
        scope
    }

    fn announce(&mut self, signature: &ast::Signature, units: &'a [ast::Unit], scope: Scope) -> Scope {
        let Some((_, later)) = self.announced(signature, units) else { return scope };
        let operator = self.add_operator(later, scope);
        self.operators[operator].name.map_or(scope, |name| self.introduce(scope, name, Meaning::Operator(operator)))
    }

    /// Binds the names in `scope`. No domain sees any of them.
    fn binders(&mut self, bounds: &'a [ast::Bound], scope: &mut Scope) -> Vec<Binder> {
        let outer = *scope;
        let binder = |bound: &'a ast::Bound| Binder {
            domain: bound.domain.as_ref().map(|domain| self.expr(domain, outer)),
            pattern: match &bound.pattern {
                ast::Pattern::Single(name) => Pattern::Single(self.bind(scope, name, 0)),
                ast::Pattern::Tuple(names) => {
                    Pattern::Tuple(names.iter().map(|name| self.bind(scope, name, 0)).collect())
                }
            },
        };
        bounds.iter().map(binder).collect()
    }

    fn binding(
        &mut self,
        binding: Binding,
        bounds: &'a [ast::Bound],
        body: &'a ast::Expr,
        span: Span,
        mut scope: Scope,
    ) -> ExprId {
        let nest: fn(Binder, ExprId) -> Expr = match binding {
            Binding::Function => return self.function(None, bounds, body, span, scope),
            Binding::Map => {
                let binders = self.binders(bounds, &mut scope);
                let body = self.expr(body, scope);
                return self.add(Expr::Map(binders.into(), body), span);
            }
            Binding::Forall => Expr::Forall,
            Binding::Exists => Expr::Exists,
            Binding::Choose => Expr::Choose,
            Binding::Filter => Expr::Filter,
            Binding::TemporalForall => |_, _| Expr::Unsupported(r"\AA".into()),
            Binding::TemporalExists => |_, _| Expr::Unsupported(r"\EE".into()),
        };
        let binders = self.binders(bounds, &mut scope);
        let body = self.expr(body, scope);
        binders.into_iter().rev().fold(body, |body, binder| self.add(nest(binder, body), span))
    }

    /// `[bounds |-> body]`, in whose body `name` is the function itself.
    pub(super) fn function(
        &mut self,
        name: Option<&'a ast::Name>,
        bounds: &'a [ast::Bound],
        body: &'a ast::Expr,
        span: Span,
        mut scope: Scope,
    ) -> ExprId {
        let binders = self.binders(bounds, &mut scope);
        let this = name.map(|name| {
            let this = self.program.add_local(&name.text, name.span);
            scope = self.extend(scope, &name.text, name.span, Meaning::Local(this, 0));
            this
        });
        let body = self.expr(body, scope);
        let (binder, body) = self.over_product(binders, body, span);
        self.add(Expr::Function { this, binder, body }, span)
    }

    /// One binder over the product of the domains, and the body to go with it.
    fn over_product(&mut self, mut binders: Vec<Binder>, mut body: ExprId, span: Span) -> (Binder, ExprId) {
        if binders.len() == 1 {
            return (binders.remove(0), body);
        }
        let mut components = Vec::new();
        for binder in &binders {
            components.push(match &binder.pattern {
                Pattern::Single(local) => *local,
                Pattern::Tuple(locals) => {
                    let whole = self.program.add_local("_", span);
                    for (index, &local) in (1..).zip(locals) {
                        let (tuple, index) = (self.add(Expr::Local(whole), span), Expr::Const(Value::Int(index)));
                        let component = Expr::Apply(tuple, self.add(index, span));
                        let value = self.add(component, span);
                        body = self.add(Expr::Let { local, value, body }, span);
                    }
                    whole
                }
            });
        }
        let domains: Option<_> = binders.iter().map(|binder| binder.domain).collect();
        let domain = domains.map(|domains| self.add(Expr::Builtin(Builtin::Product, domains), span));
        (Binder { pattern: Pattern::Tuple(components.into()), domain }, body)
    }
}
