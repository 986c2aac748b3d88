//! What names mean, and where.

use super::*;
use crate::diagnostic::nearest;
use crate::model::library;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub type TableId = usize;
pub type OperatorId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ContextId(pub usize);

impl ContextId {
    pub const ROOT: ContextId = ContextId(0);
}

/// What the parameters of a module stand for: themselves in the root context, or else what an INSTANCE says.
#[derive(Default)]
pub struct Context<'a> {
    /// The INSTANCE, and the scope of its substitutions.
    pub instance: Option<(&'a ast::Instance, Scope)>,
    /// What messages put before its definitions' names, as in `Abstract!`.
    pub prefix: String,
    /// The number of instances around it.
    pub depth: usize,
    pub parameters: Vec<Parameter<'a>>,
    pub substitution: Option<Substitution<'a>>,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a ast::Name,
    pub arity: usize,
    pub variable: bool,
}

#[derive(Default)]
pub struct Substitution<'a> {
    pub values: FxHashMap<&'a str, ExprId>,
    /// The mapped variables over which an ENABLED in the module ranges.
    pub own: Vec<VarId>,
}

/// The names of a module.
#[derive(Clone)]
pub struct Table<'a> {
    pub module: &'a ast::Module,
    pub context: ContextId,
    /// For a nested module, where it stands.
    pub outer: Option<Scope>,
    pub names: IndexMap<&'a str, Row<'a>, FxBuildHasher>,
    /// Library names that the module defines anew. They keep their meaning until then.
    pub hidden: Vec<(&'a str, Row<'a>)>,
    pub submodules: Vec<(&'a ast::Module, Scope)>,
    pub assumptions: Vec<OperatorId>,
    /// Whether a module that it imports is missing, so that unknown names are to be expected.
    pub incomplete: bool,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub meaning: Meaning<'a>,
    /// Where the name is declared or defined.
    pub span: Span,
    /// The first unit of the module that can see it.
    pub since: usize,
    pub exported: bool,
}

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Operator(OperatorId),
    /// A constant of the root context.
    Constant(&'a ast::Signature),
    Variable(VarId),
    Parameter(ContextId, Parameter<'a>),
    /// With its arity.
    Local(LocalId, usize),
    /// A LET definition that is bound to a local.
    Let(LocalId, OperatorId),
    /// A name for a resolved expression, with its arity.
    Alias(ExprId, usize),
    Instance(&'a ast::Instance, Scope),
    /// With its arity.
    Primitive(calls::Primitive, usize),
}

#[derive(Clone, Copy)]
pub struct Operator<'a> {
    pub name: Option<&'a ast::Name>,
    pub params: &'a [ast::Signature],
    /// Those of a function definition.
    pub bounds: &'a [ast::Bound],
    /// Absent for a theorem of the form `ASSUME ... PROVE`.
    pub body: Option<&'a ast::Expr>,
    pub span: Span,
    pub scope: Scope,
    pub def: Option<DefId>,
}

/// A place in a module: the names of its units so far, and a chain of local names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope {
    pub table: TableId,
    pub unit: usize,
    pub link: Option<usize>,
    /// Whether an unknown name is a model value, as in `--constant`.
    pub open: bool,
}

pub struct Link<'a> {
    name: &'a str,
    span: Span,
    meaning: Meaning<'a>,
    outer: Option<usize>,
}

impl Scope {
    pub fn new(table: TableId, unit: usize) -> Scope {
        Scope { table, unit, link: None, open: false }
    }

    pub fn at_end(table: TableId) -> Scope {
        Scope::new(table, usize::MAX)
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn lookup(&self, name: &str, scope: Scope) -> Option<(Meaning<'a>, Span)> {
        if let Some(link) = self.chain(scope).find(|link| link.name == name) {
            return Some((link.meaning, link.span));
        }
        let table = &self.tables[scope.table];
        let hidden = table.hidden.iter().filter(|(hidden, _)| *hidden == name).map(|(_, row)| row);
        match table.names.get(name).into_iter().chain(hidden).find(|row| row.since <= scope.unit) {
            Some(row) => Some((row.meaning, row.span)),
            None => self.lookup(name, table.outer?),
        }
    }

    fn chain(&self, scope: Scope) -> impl Iterator<Item = &Link<'a>> {
        std::iter::successors(scope.link.map(|link| &self.links[link]), |link| Some(&self.links[link.outer?]))
    }

    pub(super) fn extend(&mut self, scope: Scope, name: &'a str, span: Span, meaning: Meaning<'a>) -> Scope {
        self.links.push(Link { name, span, meaning, outer: scope.link });
        Scope { link: Some(self.links.len() - 1), ..scope }
    }

    /// Adds a name that the user wrote, which must not hide another of the user's.
    pub(super) fn introduce(&mut self, scope: Scope, name: &'a ast::Name, meaning: Meaning<'a>) -> Scope {
        if let Some((_, earlier)) = self.lookup(&name.text, scope)
            && earlier != name.span
            && !self.loader.is_library(earlier.file)
        {
            self.errors.push(defined_twice(&name.text, name.span, earlier));
        }
        self.extend(scope, &name.text, name.span, meaning)
    }

    pub(super) fn bind(&mut self, scope: &mut Scope, name: &'a ast::Name, arity: usize) -> LocalId {
        let local = self.program.add_local(&name.text, name.span);
        *scope = self.introduce(*scope, name, Meaning::Local(local, arity));
        local
    }

    pub(super) fn is_library(&self, scope: Scope) -> bool {
        self.loader.is_library(self.tables[scope.table].module.name.span.file)
    }

    pub(super) fn unknown_name(&self, name: &ast::Name, scope: Scope) -> Diagnostic {
        let text = name.text.as_str();
        if text == "@" {
            return Diagnostic::new("`@` has a meaning only in EXCEPT").label(name.span, "outside any EXCEPT");
        }
        let shown = if text == "-." { "-" } else { text };
        let error = Diagnostic::new(format!("`{shown}` is not defined")).label(name.span, "unknown name");
        let table = &self.tables[scope.table];
        if let Some(row) = table.names.get(text) {
            return if row.since == scope.unit + 1 {
                error.help("a definition that uses itself needs a RECURSIVE declaration before it")
            } else {
                error.label(row.span, "defined later").help("in TLA+ a definition must come before its uses")
            };
        }
        let visible = table.names.iter().filter(|(_, row)| row.since <= scope.unit).map(|(name, _)| *name);
        let known =
            self.chain(scope).map(|link| link.name).chain(visible).chain(["TRUE", "FALSE", "BOOLEAN", "STRING"]);
        match (library::home_of(text), nearest(text, known)) {
            (Some(module), _) => error.help(format!("module {module} defines it: add {module} to EXTENDS")),
            (None, Some(other)) => error.help(format!("did you mean `{other}`?")),
            (None, None) => error,
        }
    }
}

pub fn defined_twice(name: &str, again: Span, first: Span) -> Diagnostic {
    Diagnostic::new(format!("`{name}` is already defined"))
        .label(again, "defined again here")
        .label(first, "first defined here")
        .help("TLA+ does not let one name hide another: rename one of them")
}
