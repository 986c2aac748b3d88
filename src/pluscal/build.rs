//! Constructors for generated TLA+, which all points at one place in the algorithm.

use crate::source::Span;
use crate::syntax::ast::*;

#[derive(Clone, Copy)]
pub struct At(pub Span);

impl At {
    pub fn expr(self, kind: ExprKind) -> Expr {
        Expr { kind, span: self.0 }
    }

    pub fn name(self, text: &str) -> Name {
        Name { text: text.to_owned(), span: self.0 }
    }

    pub fn apply(self, operator: &str, operands: impl IntoIterator<Item = Expr>) -> Expr {
        self.expr(ExprKind::Apply(self.name(operator), operands.into_iter().collect()))
    }

    pub fn word(self, identifier: &str) -> Expr {
        self.apply(identifier, [])
    }

    pub fn string(self, text: &str) -> Expr {
        self.expr(ExprKind::String(text.to_owned()))
    }

    pub fn tuple(self, items: impl IntoIterator<Item = Expr>) -> Expr {
        self.expr(ExprKind::Tuple(items.into_iter().collect()))
    }

    /// `function[key]`, or just `function` without a key.
    pub fn index(self, function: Expr, key: Option<&Expr>) -> Expr {
        match key {
            Some(key) => self.expr(ExprKind::Index(Box::new(function), Access::Key(Box::new(key.clone())))),
            None => function,
        }
    }

    pub fn field(self, record: Expr, field: &str) -> Expr {
        self.expr(ExprKind::Index(Box::new(record), Access::Field(self.name(field))))
    }

    pub fn and(self, items: Vec<Expr>) -> Expr {
        self.junction(items, "TRUE", ExprKind::And)
    }

    pub fn or(self, items: Vec<Expr>) -> Expr {
        self.junction(items, "FALSE", ExprKind::Or)
    }

    fn junction(self, items: Vec<Expr>, empty: &str, list: fn(Vec<Expr>) -> ExprKind) -> Expr {
        match <[Expr; 1]>::try_from(items) {
            Ok([only]) => only,
            Err(items) if items.is_empty() => self.word(empty),
            Err(items) => self.expr(list(items)),
        }
    }

    pub fn bind(self, binding: Binding, name: Name, domain: Expr, body: Expr) -> Expr {
        let bound = Bound { pattern: Pattern::Single(name), domain: Some(domain) };
        self.expr(ExprKind::Bind(binding, vec![bound], Box::new(body)))
    }

    pub fn bind_self(self, binding: Binding, domain: Expr, body: Expr) -> Expr {
        self.bind(binding, self.name("self"), domain, body)
    }

    pub fn subscripted(self, form: Subscripted, action: Expr) -> Expr {
        self.expr(ExprKind::Subscripted(form, Box::new(action), Box::new(self.word("vars"))))
    }

    pub fn unit(self, kind: UnitKind) -> Unit {
        Unit { kind, local: false, span: self.0 }
    }

    /// `name == body`, or `name(self) == body`.
    pub fn define(self, name: &str, takes_self: bool, body: Expr) -> Unit {
        let params = takes_self.then(|| Signature { name: self.name("self"), arity: 0 }).into_iter().collect();
        self.unit(UnitKind::Operator { name: self.name(name), params, body })
    }
}
