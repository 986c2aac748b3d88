//! Building the table of a module's names: EXTENDS, declarations, definitions and unnamed instances.

use super::*;
use ast::UnitKind;

impl<'a> Resolver<'a> {
    /// Reads modules in TLC's order, on which the order of strings depends.
    pub(super) fn load_extended(&mut self, module: &'a ast::Module, seen: &mut FxHashSet<&'a str>) {
        let new = module.extends.iter().filter(|name| seen.insert(&name.text));
        let extended: Vec<_> = new.filter_map(|name| self.load(name)).collect();
        extended.into_iter().for_each(|module| self.load_extended(module, seen));
    }

    fn load(&mut self, name: &ast::Name) -> Option<&'a ast::Module> {
        self.loader.module(name).map_err(|errors| self.errors.extend(errors)).ok()
    }

    /// The module that `name` means in `scope`, and where it stands if it is nested.
    pub(super) fn find_module(
        &mut self,
        name: &ast::Name,
        scope: Option<Scope>,
    ) -> Option<(&'a ast::Module, Option<Scope>)> {
        let Some(scope) = scope else { return Some((self.load(name)?, None)) };
        let table = &self.tables[scope.table];
        let before = |place: &Scope| place.table != scope.table || place.unit < scope.unit;
        match table.submodules.iter().find(|(module, place)| module.name.text == name.text && before(place)) {
            Some(&(module, place)) => Some((module, Some(place))),
            None => self.find_module(name, table.outer),
        }
    }

    /// The constants and variables of a module and of those that it extends.
    pub(super) fn parameters(&mut self, module: &'a ast::Module, outer: Option<Scope>) -> Vec<Parameter<'a>> {
        let (mut parameters, mut pending, mut seen) = (Vec::new(), vec![(module, outer)], FxHashSet::default());
        while let Some((module, outer)) = pending.pop() {
            if !seen.insert(module.name.span) {
                continue;
            }
            pending.extend(module.extends.iter().filter_map(|name| self.find_module(name, outer)));
            for unit in &module.units {
                match &unit.kind {
                    UnitKind::Constants(all) => parameters.extend(all.iter().map(Parameter::constant)),
                    UnitKind::Variables(all) => parameters.extend(all.iter().map(Parameter::variable)),
                    _ => {}
                }
            }
        }
        parameters
    }

    pub(super) fn declare_module(
        &mut self,
        module: &'a ast::Module,
        outer: Option<Scope>,
        mut context: ContextId,
    ) -> Option<TableId> {
        if context != ContextId::ROOT && outer.is_none() && self.parameters(module, None).is_empty() {
            context = ContextId::ROOT;
        }
        if let Some(&table) = self.declared.get(&(module.name.span, context)) {
            return Some(table);
        }
        if let Some(start) = self.declaring.iter().position(|name| name.span == module.name.span) {
            let cycle = self.declaring[start..].iter().chain([&&module.name]).map(|name| &name.text).join(" -> ");
            let error = Diagnostic::new(format!("modules depend on each other in a circle: {cycle}"));
            self.errors.push(error.label(module.name.span, "this module needs itself"));
            return None;
        }
        let table = self.tables.len();
        let (names, hidden, submodules, assumptions) = Default::default();
        self.tables.push(Table { module, context, outer, names, hidden, submodules, assumptions, incomplete: false });
        self.declaring.push(&module.name);
        for name in &module.extends {
            let found = self.find_module(name, outer);
            let extended = found.and_then(|(module, place)| self.declare_module(module, place, context));
            self.inherit(table, extended);
        }
        let check = !self.loader.is_library(module.name.span.file) && self.checked.insert(module.name.span);
        for (index, unit) in module.units.iter().enumerate() {
            self.declare_unit(unit, Scope::new(table, index), check);
        }
        self.declaring.pop();
        self.declared.insert((module.name.span, context), table);
        Some(table)
    }

    /// The scope of an expression on the command line: the root module, and behind it the standard modules.
    pub(super) fn command_line_scope(&mut self, root: Scope) -> Scope {
        self.tables.push(self.tables[root.table].clone());
        let table = self.tables.len() - 1;
        for name in ["Integers", "Sequences", "FiniteSets", "TLC"] {
            let module = self.load(&ast::Name { text: name.into(), span: Span::default() });
            let standard = module.and_then(|module| self.declare_module(module, None, ContextId::ROOT));
            self.inherit(table, standard);
        }
        Scope::at_end(table)
    }

    fn inherit(&mut self, table: TableId, extended: Option<TableId>) {
        self.import(Scope::new(table, 0), extended, |row| Some(Row { since: 0, ..row }));
        let Some(extended) = extended else { return };
        let (submodules, assumptions) =
            (self.tables[extended].submodules.clone(), self.tables[extended].assumptions.clone());
        self.tables[table].submodules.extend(submodules);
        self.tables[table].assumptions.extend(assumptions);
    }

    /// Copies the exported names of `source`. Of two definitions with one name the first counts, as in TLC.
    fn import(&mut self, scope: Scope, source: Option<TableId>, adapt: impl Fn(Row<'a>) -> Option<Row<'a>>) {
        self.tables[scope.table].incomplete |= source.is_none_or(|source| self.tables[source].incomplete);
        let Some(source) = source else { return };
        let exported = self.tables[source].names.iter().filter(|(_, row)| row.exported);
        let rows: Vec<_> = exported.filter_map(|(name, row)| Some((*name, adapt(*row)?))).collect();
        for (name, row) in rows {
            let kept = *self.tables[scope.table].names.entry(name).or_insert(row);
            if kept.span == row.span {
                self.tables[scope.table].names[name].exported |= row.exported;
            } else if self.loader.is_library(row.span.file) {
                continue;
            } else if self.loader.is_library(kept.span.file) {
                self.tables[scope.table].names[name] = row;
            } else if std::mem::discriminant(&kept.meaning) != std::mem::discriminant(&row.meaning)
                || self.signature(kept.meaning).len() != self.signature(row.meaning).len()
            {
                self.errors.push(defined_twice(name, row.span, kept.span));
            } else if self.tables[scope.table].context == ContextId::ROOT {
                let (used, other) = (self.loader.sources.locate(kept.span), self.loader.sources.locate(row.span));
                self.loader.notices.push(format!("`{name}` is defined at {used} and at {other}; the first is used."));
            }
        }
    }

    fn declare_unit(&mut self, unit: &'a ast::Unit, scope: Scope, check: bool) {
        let Table { module, context, .. } = self.tables[scope.table];
        let exported = !unit.local;
        match &unit.kind {
            UnitKind::Constants(signatures) => {
                for signature in signatures {
                    let meaning = if context == ContextId::ROOT {
                        self.root_constants.push(signature);
                        Meaning::Constant(signature)
                    } else {
                        Meaning::Parameter(context, Parameter::constant(signature))
                    };
                    self.declare(&signature.name, meaning, scope, true);
                }
            }
            UnitKind::Variables(names) => {
                for name in names {
                    let meaning = match context {
                        ContextId::ROOT => Meaning::Variable(self.add_variable(name.text.clone(), name.span)),
                        _ => Meaning::Parameter(context, Parameter::variable(name)),
                    };
                    self.declare(name, meaning, scope, true);
                }
            }
            UnitKind::Recursive(signatures) => {
                for signature in signatures {
                    let Some((offset, later)) = self.announced(signature, &module.units[scope.unit..]) else {
                        continue;
                    };
                    let operator = self.add_operator(later, Scope::new(scope.table, scope.unit + offset));
                    if let Some(name) = self.operators[operator].name {
                        self.declare(name, Meaning::Operator(operator), scope, !later.local);
                    }
                }
            }
            UnitKind::Instance(instance) => self.declare_instance(instance, scope, exported, check),
            UnitKind::Module(inner) => self.tables[scope.table].submodules.push((inner, scope)),
            _ => self.declare_definition(unit, scope, check),
        }
    }

    fn declare_definition(&mut self, unit: &'a ast::Unit, scope: Scope, check: bool) {
        let name = Operator::new(unit, scope).name;
        let operator = self.announced_as(name, scope).unwrap_or_else(|| {
            let operator = self.add_operator(unit, scope);
            name.inspect(|name| self.declare(name, Meaning::Operator(operator), scope, !unit.local));
            operator
        });
        if matches!(unit.kind, UnitKind::Assume { .. }) {
            self.tables[scope.table].assumptions.push(operator);
        }
        // A theorem may speak of names in the proof libraries, of which we have few.
        if check && !matches!(unit.kind, UnitKind::Theorem { .. }) {
            self.pending.push_back(Job::Check(operator));
        }
    }

    fn declare_instance(&mut self, instance: &'a ast::Instance, scope: Scope, exported: bool, check: bool) {
        let table = self.introduce_instance(instance, scope, check);
        match &instance.name {
            Some(name) => {
                self.tables[scope.table].incomplete |= table.is_none();
                self.declare(name, Meaning::Instance(instance, scope), scope, exported);
            }
            None => self.import(scope, table, |row| {
                let defined = !matches!(row.meaning, Meaning::Parameter(..));
                defined.then_some(Row { since: scope.unit + 1, exported, ..row })
            }),
        }
    }

    fn declare(&mut self, name: &'a ast::Name, meaning: Meaning<'a>, scope: Scope, exported: bool) {
        let row = Row { meaning, span: name.span, since: scope.unit + 1, exported };
        if let Some(earlier) = self.tables[scope.table].names.get(name.text.as_str()).copied() {
            if !self.loader.is_library(earlier.span.file) {
                return self.errors.push(defined_twice(&name.text, name.span, earlier.span));
            }
            self.tables[scope.table].hidden.push((&name.text, earlier));
        }
        self.tables[scope.table].names.insert(&name.text, row);
    }

    pub(super) fn add_variable(&mut self, text: String, span: Span) -> VarId {
        self.program.variables.push(Name { text, span });
        VarId(self.program.variables.len() as u32 - 1)
    }

    pub(super) fn add_operator(&mut self, unit: &'a ast::Unit, scope: Scope) -> OperatorId {
        self.operators.push(Operator::new(unit, scope));
        self.operators.len() - 1
    }

    /// The definition among `units` that a RECURSIVE declaration announces, with its index.
    pub(super) fn announced(
        &mut self,
        signature: &ast::Signature,
        units: &'a [ast::Unit],
    ) -> Option<(usize, &'a ast::Unit)> {
        let ast::Signature { name, arity } = signature;
        let found = units.iter().enumerate().find(|(_, unit)| match &unit.kind {
            UnitKind::Operator { name: defined, params, .. } => defined.text == name.text && params.len() == *arity,
            UnitKind::Function { name: defined, .. } => defined.text == name.text && *arity == 0,
            _ => false,
        });
        if found.is_none() {
            let error = Diagnostic::new(format!("`{}` is declared RECURSIVE but not defined", name.text));
            self.errors
                .push(error.label(name.span, format!("no definition with {} follows", calls::arguments(*arity))));
        }
        found
    }

    /// The operator that a RECURSIVE declaration already made for the definition of `name`.
    pub(super) fn announced_as(&self, name: Option<&ast::Name>, scope: Scope) -> Option<OperatorId> {
        match self.lookup(&name?.text, scope)? {
            (Meaning::Operator(operator), span) if span == name?.span => Some(operator),
            _ => None,
        }
    }
}

impl<'a> Parameter<'a> {
    fn constant(signature: &'a ast::Signature) -> Self {
        Parameter { name: &signature.name, arity: signature.arity, variable: false }
    }

    fn variable(name: &'a ast::Name) -> Self {
        Parameter { name, arity: 0, variable: true }
    }
}

impl<'a> Operator<'a> {
    pub fn new(unit: &'a ast::Unit, scope: Scope) -> Self {
        let blank = Operator { name: None, params: &[], bounds: &[], body: None, span: unit.span, scope, def: None };
        match &unit.kind {
            UnitKind::Operator { name, params, body } => {
                Operator { name: Some(name), params, body: Some(body), ..blank }
            }
            UnitKind::Function { name, bounds, body } => {
                Operator { name: Some(name), bounds, body: Some(body), ..blank }
            }
            UnitKind::Assume { name, body } | UnitKind::Axiom { name, body } => {
                Operator { name: name.as_ref(), body: Some(body), ..blank }
            }
            UnitKind::Theorem { name, body } => Operator { name: name.as_ref(), body: body.as_ref(), ..blank },
            _ => blank,
        }
    }
}
