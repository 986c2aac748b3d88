//! Uses of names: calls, operators passed as arguments, and the translation of what they refer to.

use super::*;
use serde::Deserialize;
use serde::de::value::{Error as NoSuchVariant, StrDeserializer};

/// An operator of the language itself.
#[derive(Clone, Copy)]
pub enum Primitive {
    Native(Builtin),
    Form(fn(&[ExprId]) -> Expr),
    Enabled,
}

/// The meaning and arity of a primitive name.
fn primitive(name: &str) -> Option<(Primitive, usize)> {
    use Primitive::{Form, Native};
    Some(match name {
        "TRUE" => (Form(|_| Expr::Const(true.into())), 0),
        "FALSE" => (Form(|_| Expr::Const(false.into())), 0),
        "BOOLEAN" => (Form(|_| Expr::Const(Value::set([false.into(), true.into()]))), 0),
        "STRING" => (Native(Builtin::Strings), 0),
        "~" => (Native(Builtin::Not), 1),
        "SUBSET" => (Native(Builtin::PowerSet), 1),
        "UNION" => (Native(Builtin::BigUnion), 1),
        "DOMAIN" => (Native(Builtin::Domain), 1),
        "<=>" => (Native(Builtin::Equiv), 2),
        "=" => (Native(Builtin::Eq), 2),
        "#" => (Native(Builtin::Neq), 2),
        r"\in" => (Native(Builtin::In), 2),
        r"\notin" => (Native(Builtin::NotIn), 2),
        r"\cup" => (Native(Builtin::Union), 2),
        r"\cap" => (Native(Builtin::Intersect), 2),
        r"\" => (Native(Builtin::Difference), 2),
        r"\subseteq" => (Native(Builtin::SubsetEq), 2),
        r"\X" => (Native(Builtin::Product), 2),
        r"/\" => (Form(|all| Expr::And(all.into())), 2),
        r"\/" => (Form(|all| Expr::Or(all.into())), 2),
        "=>" => (Form(|all| Expr::Implies(all[0], all[1])), 2),
        "'" => (Form(|all| Expr::Prime(all[0])), 1),
        "UNCHANGED" => (Form(|all| Expr::Unchanged(all[0])), 1),
        "ENABLED" => (Primitive::Enabled, 1),
        r"\cdot" => (Form(|all| Expr::Compose(all[0], all[1])), 2),
        "[]" => (Form(|all| Expr::Always(all[0])), 1),
        "<>" => (Form(|all| Expr::Eventually(all[0])), 1),
        "~>" => (Form(|all| Expr::LeadsTo(all[0], all[1])), 2),
        "-+->" => (Form(|_| Expr::Unsupported("-+->".into())), 2),
        _ => return None,
    })
}

pub fn arguments(count: usize) -> String {
    match count {
        0 => "no arguments".into(),
        1 => "1 argument".into(),
        _ => format!("{count} arguments"),
    }
}

pub fn wrong_arity(name: &ast::Name, expected: usize, given: usize) -> Diagnostic {
    let given = if given == 0 { "none".into() } else { given.to_string() };
    Diagnostic::new(format!("`{}` takes {}", name.text, arguments(expected))).label(name.span, format!("given {given}"))
}

impl<'a> Resolver<'a> {
    /// The meaning of a name, or else an error.
    pub(super) fn meaning(&mut self, name: &ast::Name, scope: Scope) -> Option<Meaning<'a>> {
        let primitive = primitive(&name.text).map(|(primitive, arity)| Meaning::Primitive(primitive, arity));
        let found = primitive.or_else(|| Some(self.lookup(&name.text, scope)?.0));
        if found.is_none() && !self.tables[scope.table].incomplete {
            self.errors.push(self.unknown_name(name, scope));
        }
        found
    }

    pub(super) fn is_unknown(&self, name: &ast::Name, scope: Scope) -> bool {
        primitive(&name.text).is_none() && self.lookup(&name.text, scope).is_none()
    }

    /// The arity of each parameter.
    pub(super) fn signature(&self, meaning: Meaning<'a>) -> Vec<usize> {
        let arities = |params: &[ast::Signature]| params.iter().map(|param| param.arity).collect();
        match meaning {
            Meaning::Operator(operator) => arities(self.operators[operator].params),
            Meaning::Instance(instance, _) => arities(&instance.params),
            Meaning::Variable(_) | Meaning::Let(..) => Vec::new(),
            Meaning::Constant(&ast::Signature { arity, .. })
            | Meaning::Parameter(_, Parameter { arity, .. })
            | Meaning::Local(_, arity)
            | Meaning::Alias(_, arity)
            | Meaning::Primitive(_, arity) => vec![0; arity],
        }
    }

    pub(super) fn call(
        &mut self,
        meaning: Meaning<'a>,
        name: &ast::Name,
        given: &'a [ast::Expr],
        span: Span,
        scope: Scope,
    ) -> ExprId {
        let mut signature = self.signature(meaning);
        if name.text == r"\X" {
            signature.resize(given.len().max(2), 0);
        }
        if signature.len() != given.len() {
            return self.fail(wrong_arity(name, signature.len(), given.len()));
        }
        let values = given.iter().zip(signature).map(|(given, arity)| self.argument(given, arity, scope)).collect();
        let meaning = self.replaced(meaning, scope, false);
        self.apply(meaning, values, span, scope)
    }

    /// Applies a meaning to the right number of resolved arguments.
    pub(super) fn apply(&mut self, meaning: Meaning<'a>, values: Box<[ExprId]>, span: Span, scope: Scope) -> ExprId {
        let expr = match meaning {
            Meaning::Operator(operator) => match self.marked(operator) {
                Some(("NATIVE", name)) => match Builtin::deserialize(StrDeserializer::<NoSuchVariant>::new(name)) {
                    Ok(builtin) => Expr::Builtin(builtin, values),
                    Err(_) => Expr::Unsupported(name.into()),
                },
                Some((_, what)) => Expr::Unsupported(what.into()),
                None => Expr::Call(self.def_of(operator), values),
            },
            Meaning::Constant(signature) => {
                let id = self.add(Expr::Unsupported(format!("the constant {}", signature.name.text).into()), span);
                self.unassigned.insert(id, &signature.name);
                return id;
            }
            Meaning::Variable(variable) => Expr::Var(variable),
            Meaning::Parameter(context, Parameter { name, arity, .. }) => {
                let value = self.substitution(context).values.get(name.text.as_str()).copied().unwrap_or(BROKEN);
                return self.apply(Meaning::Alias(value, arity), values, span, scope);
            }
            Meaning::Local(local, 0) | Meaning::Let(local, _) => Expr::Local(local),
            Meaning::Local(local, _) => Expr::CallLocal(local, values),
            Meaning::Alias(value, arity) => match self.program[value].expr {
                Expr::Lambda(def) => Expr::Call(def, values),
                Expr::Local(local) if arity > 0 => Expr::CallLocal(local, values),
                _ if self.unassigned.contains_key(&value) => return value,
                ref other => other.clone(),
            },
            Meaning::Primitive(Primitive::Native(builtin), _) => Expr::Builtin(builtin, values),
            Meaning::Primitive(Primitive::Form(form), _) => form(&values),
            Meaning::Primitive(Primitive::Enabled, _) => {
                Expr::Enabled { action: values[0], own: self.own_variables(scope).into() }
            }
            Meaning::Instance(instance, _) => {
                let error = Diagnostic::new(format!("an instance of {} is not a value", instance.module.text));
                return self.fail(error.label(span, "name one of its definitions with `!`"));
            }
        };
        self.add(expr, span)
    }

    /// For a library definition whose body is `NATIVE("text")` or `UNSUPPORTED("text")`, those two words.
    fn marked(&self, operator: OperatorId) -> Option<(&'a str, &'a str)> {
        let Operator { body, scope, .. } = self.operators[operator];
        let ast::ExprKind::Apply(marker, given) = &body?.kind else { return None };
        match (marker.text.as_str(), &given[..]) {
            (marker @ ("NATIVE" | "UNSUPPORTED"), [ast::Expr { kind: ast::ExprKind::String(text), .. }]) => {
                self.is_library(scope).then_some((marker, text))
            }
            _ => None,
        }
    }

    /// An argument for a parameter that itself takes `arity` arguments.
    pub(super) fn argument(&mut self, given: &'a ast::Expr, arity: usize, mut scope: Scope) -> ExprId {
        let (params, body) = match &given.kind {
            _ if arity == 0 => return self.expr(given, scope),
            ast::ExprKind::Apply(name, none) if none.is_empty() => {
                return self.meaning(name, scope).map_or(BROKEN, |meaning| self.pass(meaning, name, arity, scope));
            }
            ast::ExprKind::Lambda(names, body) => {
                let params = names.iter().map(|name| self.bind(&mut scope, name, 0)).collect();
                (params, self.expr(body, scope))
            }
            ast::ExprKind::Path(selectors) => self.path_as_operator(selectors, given.span, scope),
            _ => (Vec::new(), BROKEN),
        };
        if params.len() != arity {
            return self.fail(not_an_operator(given.span, arity));
        }
        let def = self.define("LAMBDA", given.span, params, body);
        self.add(Expr::Lambda(def), given.span)
    }

    /// A named operator as an argument.
    pub(super) fn pass(&mut self, meaning: Meaning<'a>, name: &ast::Name, arity: usize, scope: Scope) -> ExprId {
        if self.signature(meaning) != vec![0; arity] {
            return self.fail(not_an_operator(name.span, arity));
        }
        let expr = match self.replaced(meaning, scope, false) {
            Meaning::Local(local, _) => Expr::Local(local),
            Meaning::Operator(operator) if self.marked(operator).is_none() => Expr::Lambda(self.def_of(operator)),
            meaning => {
                let params: Vec<_> = (0..arity).map(|_| self.program.add_local("_", name.span)).collect();
                let values = params.iter().map(|&param| self.add(Expr::Local(param), name.span)).collect();
                let body = self.apply(meaning, values, name.span, scope);
                Expr::Lambda(self.define(&name.text, name.span, params, body))
            }
        };
        self.add(expr, name.span)
    }

    /// The definition of an operator. Its body is translated later.
    pub(super) fn def_of(&mut self, operator: OperatorId) -> DefId {
        let Operator { name, span, scope, def, .. } = self.operators[operator];
        def.unwrap_or_else(|| {
            let prefix =
                if scope.link.is_some() { "" } else { &self.contexts[self.tables[scope.table].context.0].prefix };
            let (text, span) =
                name.map_or(("ASSUME".into(), span), |name| (format!("{prefix}{}", name.text), name.span));
            let def = self.define(&text, span, Vec::new(), BROKEN);
            self.operators[operator].def = Some(def);
            self.pending.push_back(Job::Translate(operator, def));
            def
        })
    }

    pub(super) fn translate(&mut self, operator: OperatorId, def: DefId) {
        let Operator { params, mut scope, .. } = self.operators[operator];
        let params = params.iter().map(|param| self.bind(&mut scope, &param.name, param.arity)).collect();
        let body = self.operator_body(operator, scope);
        let def = &mut self.program.defs[def.index()];
        (def.params, def.body) = (params, body);
    }

    /// `scope` must bind the operator's parameters.
    pub(super) fn operator_body(&mut self, operator: OperatorId, scope: Scope) -> ExprId {
        let Operator { name, bounds, body, span, .. } = self.operators[operator];
        match body {
            None => self.add(Expr::Unsupported("ASSUME ... PROVE".into()), span),
            Some(body) if bounds.is_empty() => self.expr(body, scope),
            Some(body) => self.function(name, bounds, body, span, scope),
        }
    }
}

fn not_an_operator(span: Span, arity: usize) -> Diagnostic {
    Diagnostic::new(format!("an operator that takes {} is needed here", arguments(arity)))
        .label(span, "this is not one")
        .help("pass the name of an operator, or a LAMBDA")
}
