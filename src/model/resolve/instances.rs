//! INSTANCE: a module's table in a new context, and the values of its parameters there.

use super::*;
use crate::diagnostic::nearest;

/// Modules that instantiate each other within definitions would otherwise do so for ever.
const MAX_NESTING: usize = 100;

impl<'a> Resolver<'a> {
    /// The table of an instance, whose own parameters `scope` must bind if it is to be used.
    pub(super) fn instantiate(&mut self, instance: &'a ast::Instance, scope: Scope, afresh: bool) -> Option<TableId> {
        let key = (instance.module.span, scope);
        if let Some(&table) = self.instances.get(&key).filter(|_| !afresh) {
            return table;
        }
        let table = self.find_module(&instance.module, Some(scope)).and_then(|(module, outer)| {
            let context = self.add_context(instance, scope, module, outer)?;
            self.declare_module(module, outer, context)
        });
        self.instances.entry(key).or_insert(table);
        table
    }

    fn add_context(
        &mut self,
        instance: &'a ast::Instance,
        scope: Scope,
        module: &'a ast::Module,
        outer: Option<Scope>,
    ) -> Option<ContextId> {
        let enclosing = &self.contexts[self.tables[scope.table].context.0];
        let (mut prefix, depth) = (enclosing.prefix.clone(), enclosing.depth + 1);
        if depth > MAX_NESTING {
            let error = Diagnostic::new(format!("instances are nested more than {MAX_NESTING} deep"));
            self.errors.push(error.label(instance.module.span, "does this module instantiate itself?"));
            return None;
        }
        prefix.extend(instance.name.iter().flat_map(|name| [name.text.as_str(), "!"]));
        let parameters = self.parameters(module, outer);
        self.check_substituted_names(instance, &parameters);
        self.contexts.push(Context {
            instance: Some((instance, scope)),
            prefix,
            depth,
            parameters,
            substitution: None,
        });
        Some(ContextId(self.contexts.len() - 1))
    }

    fn check_substituted_names(&mut self, instance: &ast::Instance, parameters: &[Parameter]) {
        let known = || parameters.iter().map(|parameter| parameter.name.text.as_str());
        for (index, (name, _)) in instance.substitutions.iter().enumerate() {
            if instance.substitutions[..index].iter().any(|(earlier, _)| earlier.text == name.text) {
                let error = Diagnostic::new(format!("`{}` is substituted twice", name.text));
                self.errors.push(error.label(name.span, "again here"));
            } else if !known().contains(name.text.as_str()) {
                let error =
                    Diagnostic::new(format!("module {} does not declare `{}`", instance.module.text, name.text));
                let error = error.label(name.span, "not one of its constants or variables");
                self.errors.push(error.suggest(nearest(&name.text, known())));
            }
        }
    }

    /// The table of an instance for any values of its parameters. With `check`, the errors in its substitutions are
    /// found even if it is never used.
    pub(super) fn introduce_instance(
        &mut self,
        instance: &'a ast::Instance,
        mut scope: Scope,
        check: bool,
    ) -> Option<TableId> {
        for param in &instance.params {
            self.bind(&mut scope, &param.name, param.arity);
        }
        let table = self.instantiate(instance, scope, false)?;
        self.pending.extend(check.then_some(Job::Substitute(self.tables[table].context)));
        Some(table)
    }

    pub(super) fn substitution(&mut self, context: ContextId) -> &Substitution<'a> {
        if self.contexts[context.0].substitution.is_none() {
            self.contexts[context.0].substitution = Some(self.substitute(context));
        }
        self.contexts[context.0].substitution.get_or_insert_default()
    }

    fn substitute(&mut self, context: ContextId) -> Substitution<'a> {
        let Some((instance, scope)) = self.contexts[context.0].instance else { return Substitution::default() };
        let parameters = self.contexts[context.0].parameters.clone();
        let prefix = self.contexts[context.0].prefix.clone();
        let mut values = FxHashMap::default();
        for &parameter in &parameters {
            let value = self.substituted_value(instance, parameter, scope);
            let value = self.share(&format!("{prefix}{}", parameter.name.text), value);
            values.insert(parameter.name.text.as_str(), value);
        }
        let variables: Vec<_> = parameters.iter().filter(|parameter| parameter.variable).map(|p| p.name).collect();
        let renamed = variables.iter().map(|name| match self.program[values[name.text.as_str()]].expr {
            Expr::Var(variable) | Expr::Mapped(variable, _) => Some(variable),
            _ => None,
        });
        // When the variables are only renamed, ranging over them is ranging over their new names.
        if let Some(mut own) = renamed.collect::<Option<Vec<_>>>().filter(|targets| targets.iter().all_unique()) {
            own.retain(|variable| variable.index() >= self.program.state_width);
            return Substitution { values, own };
        }
        let mut own = Vec::new();
        for name in variables {
            let (variable, value) =
                (self.add_variable(format!("{prefix}{}", name.text), name.span), values[&*name.text]);
            values.insert(&name.text, self.add(Expr::Mapped(variable, value), name.span));
            own.push(variable);
        }
        Substitution { values, own }
    }

    fn substituted_value(&mut self, instance: &'a ast::Instance, parameter: Parameter<'a>, scope: Scope) -> ExprId {
        let text = &parameter.name.text;
        if let Some((_, value)) = instance.substitutions.iter().find(|(name, _)| name.text == *text) {
            return self.argument(value, parameter.arity, scope);
        }
        let name = ast::Name { text: text.clone(), span: instance.module.span };
        match self.lookup(text, scope) {
            Some((meaning, _)) if parameter.arity == 0 => self.call(meaning, &name, &[], name.span, scope),
            Some((meaning, _)) => self.pass(meaning, &name, parameter.arity, scope),
            None => self.fail(
                Diagnostic::new(format!("this INSTANCE has no value for `{text}`"))
                    .label(name.span, format!("`{text}` is not defined here"))
                    .label(parameter.name.span, "declared here")
                    .help(format!("add `WITH {text} <- ...`")),
            ),
        }
    }

    /// In a module with variables, a constant must stay one, though a parameter of the instance may vary.
    /// Needs the annotations.
    pub(super) fn substitution_errors(&self) -> Vec<Diagnostic> {
        let is_plain =
            |context: &&Context| context.depth == 1 && context.instance.is_some_and(|(_, at)| at.link.is_none());
        let with_variables =
            self.contexts.iter().filter(is_plain).filter(|context| context.parameters.iter().any(|p| p.variable));
        let errors = with_variables.flat_map(|context| {
            context.parameters.iter().filter(|p| !p.variable && p.arity == 0).filter_map(|constant| {
                let value = &self.program[*context.substitution.as_ref()?.values.get(constant.name.text.as_str())?];
                let error =
                    || Diagnostic::new(format!("the constant `{}` must be replaced by a constant", constant.name.text));
                (value.level > Level::Constant)
                    .then(|| error().label(value.span, format!("this is {}", value.level.describe())))
            })
        });
        errors.collect()
    }

    pub(super) fn maps_variables(&mut self, table: TableId) -> bool {
        !self.substitution(self.tables[table].context).own.is_empty()
    }

    /// The mapped variables over which an ENABLED written in `scope` ranges.
    pub(super) fn own_variables(&mut self, scope: Scope) -> Vec<VarId> {
        let Table { context, outer, .. } = self.tables[scope.table];
        let inherited = outer.map(|outer| self.own_variables(outer)).unwrap_or_default();
        self.substitution(context).own.iter().copied().chain(inherited).unique().collect()
    }
}
