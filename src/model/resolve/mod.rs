//! Name resolution, from syntax trees to the IR.
//!
//! First each module becomes a table of names (`modules`), once for every INSTANCE that substitutes into it. Then
//! the configuration replaces some of those names (`overrides`). Only then are expressions translated, each
//! definition when it is first needed. So an instance costs only what is used of it, and so does the library.

mod calls;
mod entries;
mod expressions;
mod instances;
mod modules;
mod overrides;
mod paths;
mod scope;

use super::loader::Loader;
use super::*;
use crate::syntax::ast;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use scope::*;
use std::collections::VecDeque;

struct Resolver<'a> {
    loader: Loader<'a>,
    program: Program,
    tables: Vec<Table<'a>>,
    links: Vec<Link<'a>>,
    operators: Vec<Operator<'a>>,
    contexts: Vec<Context<'a>>,
    /// The table of each module in each context. A module without parameters has one only, in the root context.
    declared: FxHashMap<(Span, ContextId), TableId>,
    /// The table of each INSTANCE without parameters, by the place of its module's name and its scope.
    instances: FxHashMap<(Span, Scope), Option<TableId>>,
    /// The modules whose tables are being built, innermost last.
    declaring: Vec<&'a ast::Name>,
    /// The modules whose definitions are all to be translated, used or not, to find their errors.
    checked: FxHashSet<Span>,
    root_constants: Vec<&'a ast::Signature>,
    replacements: overrides::Replacements<'a>,
    pending: VecDeque<Job>,
    /// The uses of constants that have no value.
    unassigned: FxHashMap<ExprId, &'a ast::Name>,
    errors: Vec<Diagnostic>,
    config_errors: Vec<Diagnostic>,
}

enum Job {
    Check(OperatorId),
    Substitute(ContextId),
    Translate(OperatorId, DefId),
}

/// The first node, which stands in for whatever could not be resolved.
const BROKEN: ExprId = ExprId(0);

pub fn resolve<'a>(loader: Loader<'a>, input: &'a Input, purpose: Purpose) -> Result<Model, Rejection> {
    let mut resolver = Resolver {
        loader,
        program: Program { memory: super::Memory::new(input.allow_writes), ..Program::default() },
        tables: Vec::new(),
        links: Vec::new(),
        operators: Vec::new(),
        contexts: vec![Context::default()],
        declared: FxHashMap::default(),
        instances: FxHashMap::default(),
        declaring: Vec::new(),
        checked: FxHashSet::default(),
        root_constants: Vec::new(),
        replacements: overrides::Replacements::default(),
        pending: VecDeque::new(),
        unassigned: FxHashMap::default(),
        errors: Vec::new(),
        config_errors: Vec::new(),
    };
    resolver.add(Expr::Const(Value::Bool(false)), Span::default());
    let resolved = resolver.run(input, purpose);
    let Resolver { loader, program, errors, config_errors, .. } = resolver;
    let spec_fault = if loader.lacks_community_module() { Fault::Unsupported } else { Fault::Spec };
    let Loader { sources, symbols, notices, algorithm, translations, unsupported, .. } = loader;
    let (fault, diagnostics) = match resolved {
        _ if !errors.is_empty() => (spec_fault, errors),
        _ if purpose == Purpose::Check && unsupported.is_some() => (Fault::Unsupported, Vec::from_iter(unsupported)),
        Some((name, entries)) if config_errors.is_empty() => {
            let program = Program { symbols, ..program };
            return Ok(Model { name, sources, program, entries, notices, algorithm, translations });
        }
        _ => (Fault::Config, config_errors),
    };
    // Each instance of a module finds that module's errors again.
    let place = |error: &Diagnostic| (error.labels.first().map(|(span, _)| *span), error.message.clone());
    let mut diagnostics = diagnostics.into_iter().sorted_by_key(place).dedup().collect_vec();
    if translations.iter().any(|stored| matches!(stored, crate::pluscal::Stored::Different(_))) {
        let context = "the stored PlusCal translation, which this is about, differs from the algorithm";
        diagnostics.push(Diagnostic::new(context).help("`tla-smt translate` replaces the stored translation"));
    }
    Err(Rejection { fault, diagnostics, sources })
}

impl<'a> Resolver<'a> {
    /// `None` only after an error.
    fn run(&mut self, input: &'a Input, purpose: Purpose) -> Option<(String, Entries)> {
        let config = self.loader.config().map_err(|errors| self.config_errors.extend(errors));
        let module = self.loader.root().map_err(|errors| self.errors.extend(errors)).ok()?;
        self.load_extended(module, &mut FxHashSet::default());
        let root = Scope::at_end(self.declare_module(module, None, ContextId::ROOT)?);
        self.program.state_width = self.program.variables.len();
        if !self.errors.is_empty() && self.tables.iter().any(|table| table.incomplete) {
            return None;
        }
        let entries = config.ok().map(|config| {
            self.apply_settings(config, input, root);
            self.entries(config, input, purpose, root)
        });
        self.finish_jobs();
        self.program.annotate_all();
        self.errors.extend(self.program.level_errors());
        self.errors.extend(self.substitution_errors());
        let is_option = |error: &mut Diagnostic| {
            error.labels.first().is_some_and(|(span, _)| self.loader.is_command_line(span.file))
        };
        self.config_errors.extend(self.errors.extract_if(.., is_option));
        let entries = entries?;
        self.check_entries(&entries, purpose);
        Some((module.name.text.clone(), entries))
    }

    fn finish_jobs(&mut self) {
        while let Some(job) = self.pending.pop_front() {
            match job {
                Job::Check(operator) => _ = self.def_of(operator),
                Job::Substitute(context) => _ = self.substitution(context),
                Job::Translate(operator, def) => self.translate(operator, def),
            }
        }
    }

    fn add(&mut self, expr: Expr, span: Span) -> ExprId {
        self.program.add_bare(expr, span)
    }

    fn fail(&mut self, error: Diagnostic) -> ExprId {
        self.errors.push(error);
        BROKEN
    }

    fn define(&mut self, text: &str, span: Span, params: Vec<LocalId>, body: ExprId) -> DefId {
        let def = self.program.add_def(Name { text: text.into(), span }, params, body);
        self.program.defs[def.index()].library = self.loader.is_library(span.file);
        def
    }

    /// An expression for `value` that may stand in many places.
    fn share(&mut self, name: &str, value: ExprId) -> ExprId {
        let Node { expr, span, .. } = &self.program[value];
        if expr.children().is_empty() || matches!(expr, Expr::Mapped(..)) {
            return value;
        }
        let span = *span;
        let def = self.define(name, span, Vec::new(), value);
        self.add(Expr::Call(def, Box::default()), span)
    }
}
