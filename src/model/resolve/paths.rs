//! Names with `!`: definitions of instances, labels, and subexpressions by position.

use super::*;
use crate::diagnostic::nearest;
use ast::{ExprKind, Selector};

/// A part of a definition that a path has reached.
#[derive(Clone, Copy)]
enum Part<'a> {
    Expr(&'a ast::Expr),
    /// The key of `f[key]` or `r.field`.
    Key(&'a ast::Access),
    /// An arm of a CASE. OTHER has no condition.
    Arm(Option<&'a ast::Expr>, &'a ast::Expr),
}

/// The resolution of one path.
struct Walk<'a, 'r> {
    resolver: &'r mut Resolver<'a>,
    span: Span,
    /// Where the path, and so its arguments, are written.
    site: Scope,
    /// When the path is passed as an operator, the parameters that it leaves open.
    open: Option<Vec<LocalId>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn path(&mut self, selectors: &'a [Selector], span: Span, site: Scope) -> ExprId {
        Walk { resolver: self, span, site, open: None }.start(selectors).unwrap_or(BROKEN)
    }

    /// The parameters and the body of the operator that a path names.
    pub(super) fn path_as_operator(
        &mut self,
        selectors: &'a [Selector],
        span: Span,
        site: Scope,
    ) -> (Vec<LocalId>, ExprId) {
        let mut walk = Walk { resolver: self, span, site, open: Some(Vec::new()) };
        let body = walk.start(selectors).unwrap_or(BROKEN);
        (walk.open.unwrap_or_default(), body)
    }

    /// What `I!name` means, where `table` is that of `I`.
    pub(super) fn member(&self, table: TableId, name: &str, span: Span) -> Result<Meaning<'a>, Diagnostic> {
        let Table { module, names, .. } = &self.tables[table];
        let is_member = |row: &Row| row.exported && !matches!(row.meaning, Meaning::Parameter(..));
        let members = names.iter().filter(|(_, row)| is_member(row)).map(|(name, _)| *name);
        names.get(name).filter(|row| is_member(row)).map(|row| row.meaning).ok_or_else(|| {
            let error = Diagnostic::new(format!("module {} exports no definition of `{name}`", module.name.text));
            error.label(span, "unknown name").suggest(nearest(name, members))
        })
    }
}

/// Its methods return `None` after reporting an error.
impl<'a> Walk<'a, '_> {
    fn fail<T>(&mut self, message: impl Into<String>, span: Span) -> Option<T> {
        self.resolver.errors.push(Diagnostic::new(message).label(span, "in this name"));
        None
    }

    fn start(&mut self, selectors: &'a [Selector]) -> Option<ExprId> {
        let [Selector::Name(name, given), rest @ ..] = selectors else {
            return self.fail("a name is needed", self.span);
        };
        let meaning = self.resolver.meaning(name, self.site)?;
        self.named(meaning, name, given, rest)
    }

    fn named(
        &mut self,
        meaning: Meaning<'a>,
        name: &ast::Name,
        given: &'a [ast::Expr],
        rest: &'a [Selector],
    ) -> Option<ExprId> {
        let values = self.arguments(name, &self.resolver.signature(meaning), given)?;
        match (meaning, rest) {
            (_, []) => {
                let meaning = self.resolver.replaced(meaning, self.site, true);
                Some(self.resolver.apply(meaning, values.into(), self.span, self.site))
            }
            (Meaning::Instance(instance, scope), [Selector::Name(member, given), rest @ ..]) => {
                let scope = self.alias(scope, instance.params.iter().map(|param| (&param.name, param.arity)), values);
                let mut table = self.resolver.instantiate(instance, scope, false)?;
                // An argument may use the same instance, and an ENABLED inside must not range over that use's variables.
                if !given.is_empty() && self.resolver.maps_variables(table) {
                    table = self.resolver.instantiate(instance, scope, true)?;
                }
                let found = self.resolver.member(table, &member.text, member.span);
                let meaning = found.map_err(|error| self.resolver.errors.push(error)).ok()?;
                self.named(meaning, member, given, rest)
            }
            (Meaning::Operator(operator) | Meaning::Let(_, operator), _) => {
                let Operator { params, bounds, body, scope, span, .. } = self.resolver.operators[operator];
                let scope = self.alias(scope, params.iter().map(|param| (&param.name, param.arity)), values);
                match (body, rest) {
                    (Some(body), _) if bounds.is_empty() => self.select(Part::Expr(body), scope, rest),
                    (Some(_), [Selector::Position(colon)]) if colon.text == ":" => {
                        Some(self.resolver.operator_body(operator, scope))
                    }
                    _ => Some(self.resolver.add(Expr::Unsupported("a part of this definition".into()), span)),
                }
            }
            _ => self.fail(format!("`{}` is not an instance or a definition", name.text), name.span),
        }
    }

    fn arguments(&mut self, name: &ast::Name, arities: &[usize], given: &'a [ast::Expr]) -> Option<Vec<ExprId>> {
        let Walk { resolver, site, .. } = self;
        match &mut self.open {
            Some(open) if given.is_empty() => {
                let locals: Vec<_> = arities.iter().map(|_| resolver.program.add_local("_", name.span)).collect();
                open.extend(&locals);
                Some(locals.into_iter().map(|local| resolver.add(Expr::Local(local), name.span)).collect())
            }
            _ if given.len() == arities.len() => {
                Some(given.iter().zip(arities).map(|(given, &arity)| resolver.argument(given, arity, *site)).collect())
            }
            _ => {
                resolver.errors.push(calls::wrong_arity(name, arities.len(), given.len()));
                None
            }
        }
    }

    fn alias(
        &mut self,
        scope: Scope,
        names: impl Iterator<Item = (&'a ast::Name, usize)>,
        values: Vec<ExprId>,
    ) -> Scope {
        names.zip(values).fold(scope, |scope, ((name, arity), value)| {
            let value = self.resolver.share(&name.text, value);
            self.resolver.extend(scope, &name.text, name.span, Meaning::Alias(value, arity))
        })
    }

    fn bind(
        &mut self,
        scope: Scope,
        names: Vec<&'a ast::Name>,
        at: &ast::Name,
        given: &'a [ast::Expr],
    ) -> Option<Scope> {
        let values = self.arguments(at, &vec![0; names.len()], given)?;
        Some(self.alias(scope, names.into_iter().map(|name| (name, 0)), values))
    }

    fn select(&mut self, part: Part<'a>, scope: Scope, selectors: &'a [Selector]) -> Option<ExprId> {
        let Some((selector, rest)) = selectors.split_first() else {
            return match part {
                Part::Expr(expr) => Some(self.resolver.expr(expr, scope)),
                Part::Key(access) => Some(self.resolver.key(access, scope)),
                Part::Arm(..) => self.fail("an arm of a CASE is not an expression", self.span),
            };
        };
        match (selector, part) {
            (Selector::Position(position), _) if position.text == ":" => self.select(part, scope, rest),
            (Selector::Position(position), _) if position.text == "@" => self.enter_binding(part, scope, &[], rest),
            (Selector::Arguments(given), _) => self.enter_binding(part, scope, given, rest),
            (Selector::Position(position), _) => {
                let operands = operands(part);
                let index = match position.text.as_str() {
                    "<<" => Some(0),
                    ">>" => operands.len().checked_sub(1),
                    number => number.parse::<usize>().ok().and_then(|number| number.checked_sub(1)),
                };
                let Some(operand) = index.and_then(|index| *operands.get(index)?) else {
                    return self.fail(format!("there is no subexpression `{}`", position.text), position.span);
                };
                let scope = if let Part::Expr(expr) = part { self.inside(unlabelled(expr), scope) } else { scope };
                self.select(operand, scope, rest)
            }
            (Selector::Name(name, given), Part::Expr(expr)) => self.label_or_definition(expr, scope, name, given, rest),
            (Selector::Name(name, _), _) => self.fail(format!("there is no label `{}`", name.text), name.span),
        }
    }

    fn enter_binding(
        &mut self,
        part: Part<'a>,
        scope: Scope,
        given: &'a [ast::Expr],
        rest: &'a [Selector],
    ) -> Option<ExprId> {
        let (names, body) = match if let Part::Expr(expr) = part { Some(&unlabelled(expr).kind) } else { None } {
            Some(ExprKind::Bind(_, bounds, body)) => (bounds.iter().flat_map(bound_names).collect(), body),
            Some(ExprKind::Lambda(names, body)) => (names.iter().collect(), body),
            _ => return self.fail("this subexpression binds no names", self.span),
        };
        let scope = self.bind(scope, names, &ast::Name { text: "!(...)".into(), span: self.span }, given)?;
        self.select(Part::Expr(body), scope, rest)
    }

    fn label_or_definition(
        &mut self,
        expr: &'a ast::Expr,
        scope: Scope,
        name: &ast::Name,
        given: &'a [ast::Expr],
        rest: &'a [Selector],
    ) -> Option<ExprId> {
        if let Some((params, body, around)) = find_label(expr, &name.text) {
            let scope = self.bind(scope, params.iter().collect(), name, given)?;
            let scope = around.into_iter().rev().fold(scope, |scope, outer| self.inside(outer, scope));
            return self.select(Part::Expr(body), scope, rest);
        }
        let inner = self.inside(unlabelled(expr), scope);
        match (self.resolver.lookup(&name.text, scope), self.resolver.lookup(&name.text, inner)) {
            (None, Some((meaning, _))) => self.named(meaning, name, given, rest),
            _ => self.fail(format!("there is no label or LET definition `{}`", name.text), name.span),
        }
    }

    /// The scope of the operands of `expr`.
    fn inside(&mut self, expr: &'a ast::Expr, scope: Scope) -> Scope {
        if let ExprKind::Let(units, _) = &expr.kind { self.resolver.enter_let(units, scope, None) } else { scope }
    }
}

fn unlabelled(expr: &ast::Expr) -> &ast::Expr {
    if let ExprKind::Label(_, _, body) = &expr.kind { unlabelled(body) } else { expr }
}

fn bound_names(bound: &ast::Bound) -> &[ast::Name] {
    match &bound.pattern {
        ast::Pattern::Single(name) => std::slice::from_ref(name),
        ast::Pattern::Tuple(names) => names,
    }
}

/// What `!1`, `!2`, ... select.
fn operands(part: Part<'_>) -> Vec<Option<Part<'_>>> {
    let expr = match part {
        Part::Expr(expr) => unlabelled(expr),
        Part::Key(_) => return Vec::new(),
        Part::Arm(test, value) => return vec![test.map(Part::Expr), Some(Part::Expr(value))],
    };
    let plain: Vec<&ast::Expr> = match &expr.kind {
        ExprKind::Case(arms, other) => {
            let arms = arms.iter().map(|(test, value)| Part::Arm(Some(test), value));
            return arms.chain(other.iter().map(|other| Part::Arm(None, other))).map(Some).collect();
        }
        ExprKind::Index(record, field @ ast::Access::Field(_)) => {
            return vec![Some(Part::Expr(record)), Some(Part::Key(field))];
        }
        ExprKind::Index(function, ast::Access::Key(key)) => vec![function, key],
        ExprKind::Apply(_, all)
        | ExprKind::And(all)
        | ExprKind::Or(all)
        | ExprKind::Set(all)
        | ExprKind::Tuple(all) => all.iter().collect(),
        ExprKind::If(test, then, other) => vec![test, then, other],
        ExprKind::Let(_, only) | ExprKind::Except(only, _) => vec![only],
        ExprKind::Bind(_, bounds, _) => {
            bounds.iter().filter_map(|bound| bound.domain.as_ref()).dedup_by(|a, b| a.span == b.span).collect()
        }
        ExprKind::Record(fields) | ExprKind::RecordSet(fields) => fields.iter().map(|(_, value)| value).collect(),
        ExprKind::FunctionSet(a, b)
        | ExprKind::Subscripted(ast::Subscripted::MayStutter | ast::Subscripted::MustChange, a, b)
        | ExprKind::Subscripted(_, b, a) => vec![a, b],
        _ => Vec::new(),
    };
    plain.into_iter().map(|expr| Some(Part::Expr(expr))).collect()
}

/// The parameters and the body of a label that no other label hides, and the expressions around it, innermost first.
fn find_label<'a>(expr: &'a ast::Expr, wanted: &str) -> Option<(&'a [ast::Name], &'a ast::Expr, Vec<&'a ast::Expr>)> {
    let body = match &expr.kind {
        ExprKind::Label(name, params, body) => {
            return (name.text == wanted).then(|| (&params[..], &**body, Vec::new()));
        }
        ExprKind::Bind(_, _, body) | ExprKind::Lambda(_, body) => Some(Part::Expr(body)),
        _ => None,
    };
    let parts = operands(Part::Expr(expr)).into_iter().chain([body]).flatten();
    let below = parts.flat_map(|part| match part {
        Part::Expr(expr) => [None, Some(expr)],
        Part::Arm(test, value) => [test, Some(value)],
        Part::Key(_) => [None, None],
    });
    let (params, body, mut around) = below.flatten().find_map(|child| find_label(child, wanted))?;
    around.push(expr);
    Some((params, body, around))
}
