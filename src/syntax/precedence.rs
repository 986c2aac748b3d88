//! Builds a tree from a flat run of operands and operators.
//!
//! TLA+ gives each operator a range of precedences. An operator waits on a stack until one that binds less
//! tightly arrives; two whose ranges overlap need parentheses, unless they are the same associative one.

use super::MAX_NESTING;
use super::ast::{Access, Expr, ExprKind, Name};
use super::input::Progress;
use super::operators::{Fixity, Operator};
use super::token::Token;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// An operand with what stands around it.
pub struct Term {
    pub prefixes: Vec<Pending>,
    pub operand: Expr,
    pub suffixes: Vec<(Suffix, Span)>,
}

/// What still waits for its right operand.
pub enum Pending {
    Operator(&'static Operator, Span),
    Label(Name, Vec<Name>),
}

pub enum Suffix {
    Operator(Name),
    Index(Access),
}

impl Pending {
    pub fn infix(token: &Token) -> Option<Pending> {
        Some(Pending::Operator(token.operator?, token.span))
    }

    pub fn prefix(token: &Token) -> Option<Pending> {
        Some(Pending::Operator(Operator::find(if token.text == "-" { "-." } else { token.text })?, token.span))
    }
}

struct Operand {
    expr: Expr,
    /// The outermost operator, if it is infix and not in parentheses.
    top: Option<&'static Operator>,
    height: usize,
}

struct Stacks<'p, 'a> {
    pending: Vec<Pending>,
    operands: Vec<Operand>,
    progress: &'p mut Progress<'a>,
}

/// Gives nothing if the tree would be too tall.
pub fn build(first: Term, rest: Vec<(Pending, Term)>, progress: &mut Progress) -> Option<Expr> {
    if rest.is_empty() && first.prefixes.is_empty() && first.suffixes.is_empty() {
        progress.height += 1;
        return Some(first.operand);
    }
    let mut stacks = Stacks { pending: Vec::new(), operands: Vec::new(), progress };
    stacks.push_term(first)?;
    for (infix, term) in rest {
        while stacks.must_reduce_before(&infix) {
            stacks.reduce()?;
        }
        stacks.pending.push(infix);
        stacks.push_term(term)?;
    }
    while !stacks.pending.is_empty() {
        stacks.reduce()?;
    }
    let whole = stacks.operands.pop()?;
    progress.height += whole.height;
    Some(whole.expr)
}

impl Stacks<'_, '_> {
    fn push(&mut self, kind: ExprKind, span: Span, top: Option<&'static Operator>, height: usize) -> Option<()> {
        if height + self.progress.height > MAX_NESTING {
            self.progress.refuse_nesting(span);
            return None;
        }
        self.operands.push(Operand { expr: Expr { kind, span }, top, height });
        Some(())
    }

    fn push_term(&mut self, term: Term) -> Option<()> {
        self.pending.extend(term.prefixes);
        self.push(term.operand.kind, term.operand.span, None, 1)?;
        for (suffix, end) in term.suffixes {
            let Operand { expr, height, .. } = self.operands.pop()?;
            let span = expr.span.to(end);
            let kind = match suffix {
                Suffix::Operator(name) => ExprKind::Apply(name, vec![expr]),
                Suffix::Index(access) => ExprKind::Index(Box::new(expr), access),
            };
            self.push(kind, span, None, height + 1)?;
        }
        Some(())
    }

    fn must_reduce_before(&mut self, next: &Pending) -> bool {
        let (Some(&Pending::Operator(left, left_span)), &Pending::Operator(right, span)) = (self.pending.last(), next)
        else {
            return false;
        };
        if right.low > left.high {
            return false;
        }
        if left.low <= right.high && !(left == right && left.fixity == Fixity::LeftAssociative) {
            let error = Diagnostic::new(format!("`{}` and `{}` need parentheses here", left.name, right.name));
            let error = error.label(span, "it is not defined whether this applies first").label(left_span, "or this");
            self.progress.errors.push(error);
        }
        true
    }

    fn reduce(&mut self) -> Option<()> {
        let Operand { expr: right, top, height } = self.operands.pop()?;
        match self.pending.pop()? {
            Pending::Label(name, params) => {
                self.check_label(&name, top);
                let span = name.span.to(right.span);
                self.push(ExprKind::Label(name, params, Box::new(right)), span, None, height + 1)
            }
            Pending::Operator(operator, at) if operator.is_infix() => self.reduce_infix(operator, at, right, height),
            Pending::Operator(operator, at) => {
                let (name, span) = (Name { text: operator.name.to_owned(), span: at }, at.to(right.span));
                self.push(ExprKind::Apply(name, vec![right]), span, None, height + 1)
            }
        }
    }

    fn reduce_infix(&mut self, operator: &'static Operator, at: Span, right: Expr, right_height: usize) -> Option<()> {
        let Operand { expr: mut left, top, height } = self.operands.pop()?;
        let span = left.span.to(right.span);
        if top == Some(operator)
            && matches!(operator.name, "/\\" | "\\/" | "\\X")
            && let ExprKind::And(items) | ExprKind::Or(items) | ExprKind::Apply(_, items) = &mut left.kind
        {
            items.push(right);
            return self.push(left.kind, span, top, height.max(right_height + 1));
        }
        let kind = match operator.name {
            "/\\" => ExprKind::And(vec![left, right]),
            "\\/" => ExprKind::Or(vec![left, right]),
            name => ExprKind::Apply(Name { text: name.to_owned(), span: at }, vec![left, right]),
        };
        self.push(kind, span, Some(operator), height.max(right_height) + 1)
    }

    /// A label reaches as far as it can, which must not change how the expression groups.
    fn check_label(&mut self, label: &Name, inner: Option<&Operator>) {
        if let (Some(Pending::Operator(outer, _)), Some(inner)) = (self.pending.last(), inner)
            && inner.low <= outer.high
        {
            let error = Diagnostic::new(format!("this label makes `{}` apply before `{}`", inner.name, outer.name));
            self.progress.errors.push(error.label(label.span, "put it in parentheses with what it names"));
        }
    }
}
