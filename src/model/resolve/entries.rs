//! The formulas that the configuration and the command line name, and whether each is fit for its part.

use super::*;

impl<'a> Resolver<'a> {
    pub(super) fn entries(&mut self, config: &ast::Config, input: &Input, purpose: Purpose, root: Scope) -> Entries {
        let mut one = |name: &Option<ast::Name>| self.configured(name.as_ref()?, root);
        let (symmetry, view, alias) = (one(&config.symmetry), one(&config.view), one(&config.alias));
        let mut all = |names: &[ast::Name]| names.iter().filter_map(|name| self.configured(name, root)).collect();
        let mut entries = Entries {
            invariants: all(&config.invariants),
            properties: all(&config.properties),
            constraints: all(&config.constraints),
            action_constraints: all(&config.action_constraints),
            postconditions: all(&config.postconditions),
            symmetry,
            view,
            alias,
            check_deadlock: input.check_deadlock.or(config.check_deadlock).unwrap_or(true),
            assumptions: self.assumptions(root),
            constants: self.constants(root),
            goal: input.reach.as_ref().and_then(|text| self.written("--reach", text, root)),
            ..Entries::default()
        };
        entries.invariants.extend(input.invariants.iter().filter_map(|text| self.written("--invariant", text, root)));
        entries.properties.extend(input.properties.iter().filter_map(|text| self.written("--property", text, root)));
        if input.config.is_none() && self.loader.algorithm.as_ref().is_some_and(|outline| outline.asks_termination) {
            entries.properties.extend(self.written("PlusCal options", "Termination", root));
        }
        for list in [&mut entries.invariants, &mut entries.properties] {
            *list = list.drain(..).unique_by(|formula| formula.name.clone()).collect();
        }
        match purpose {
            Purpose::Evaluate(text) => entries.expression = self.written("expression", text, root),
            Purpose::Check => self.behavior(config, &mut entries, root),
            Purpose::Parse if input.config.is_some() => self.behavior(config, &mut entries, root),
            Purpose::Parse => {}
        }
        entries
    }

    /// The closed expression for a meaning without parameters.
    fn formula(&mut self, name: &str, meaning: Meaning<'a>, root: Scope) -> Formula {
        let meaning = self.replaced(meaning, root, name.contains('!'));
        let span = match meaning {
            Meaning::Operator(operator) => {
                self.operators[operator].name.map_or(self.operators[operator].span, |name| name.span)
            }
            _ => self.lookup(name, root).map(|(_, span)| span).unwrap_or_default(),
        };
        let expr = self.apply(meaning, Box::default(), span, root);
        Formula { name: name.into(), expr }
    }

    fn configured(&mut self, name: &ast::Name, root: Scope) -> Option<Formula> {
        let (meaning, _) = self.qualified(name, root).map_err(|error| self.config_errors.push(error)).ok()?;
        match self.signature(meaning).len() {
            0 => return Some(self.formula(&name.text, meaning, root)),
            arity => self.config_errors.push(calls::wrong_arity(name, arity, 0)),
        }
        None
    }

    fn written(&mut self, origin: &str, text: &str, root: Scope) -> Option<Formula> {
        let body = self.loader.expression(origin, text, 0).map_err(|errors| self.config_errors.extend(errors)).ok()?;
        let scope = self.command_line_scope(root);
        let expr = self.expr(body, scope);
        Some(Formula { name: text.trim().into(), expr })
    }

    fn assumptions(&mut self, root: Scope) -> Vec<Formula> {
        let operators: Vec<_> = self.tables[root.table].assumptions.iter().copied().unique().collect();
        let assumption = |operator: OperatorId| {
            let Operator { name, span, .. } = self.operators[operator];
            let unnamed = || format!("ASSUME at {}", self.loader.sources.locate(span));
            let name = name.map_or_else(unnamed, |name| name.text.clone());
            self.formula(&name, Meaning::Operator(operator), root)
        };
        operators.into_iter().map(assumption).collect()
    }

    fn constants(&mut self, root: Scope) -> Vec<Formula> {
        let plain =
            self.root_constants.iter().copied().filter(|constant| constant.arity == 0 && self.has_value(constant));
        let plain: Vec<_> = plain.collect();
        plain.into_iter().map(|constant| self.formula(&constant.name.text, Meaning::Constant(constant), root)).collect()
    }

    fn has_value(&self, constant: &ast::Signature) -> bool {
        self.replacements.contains_key(&constant.name.span)
    }

    fn behavior(&mut self, config: &ast::Config, entries: &mut Entries, root: Scope) {
        match (&config.specification, &config.init, &config.next) {
            (Some(specification), None, None) => entries.specification = self.configured(specification, root),
            (None, Some(init), Some(next)) => {
                entries.init_and_next = self.configured(init, root).zip(self.configured(next, root));
            }
            (Some(_), Some(extra), _) | (Some(_), _, Some(extra)) => {
                let error = Diagnostic::new("a configuration has either SPECIFICATION, or INIT and NEXT");
                self.config_errors.push(error.label(extra.span, "given besides SPECIFICATION"));
            }
            (None, Some(half), None) | (None, None, Some(half)) => {
                let missing = if config.init.is_some() { "NEXT" } else { "INIT" };
                let error = Diagnostic::new(format!("the configuration has no {missing}"));
                self.config_errors.push(error.label(half.span, format!("this needs a {missing} to go with it")));
            }
            (None, None, None) => self.default_behavior(entries, root),
        }
    }

    fn default_behavior(&mut self, entries: &mut Entries, root: Scope) {
        let asks = !entries.invariants.is_empty() || !entries.properties.is_empty() || entries.goal.is_some();
        if self.program.state_width == 0 && !asks {
            return;
        }
        let mut find = |name| {
            let (meaning, _) = self.lookup(name, root).filter(|(meaning, _)| self.signature(*meaning).is_empty())?;
            Some(self.formula(name, meaning, root))
        };
        let missing = match (find("Spec"), find("Init"), find("Next")) {
            (Some(specification), ..) => return entries.specification = Some(specification),
            (None, Some(init), Some(next)) => return entries.init_and_next = Some((init, next)),
            (None, Some(_), None) => "defines `Init`, but neither `Next` nor `Spec`",
            (None, None, Some(_)) => "defines `Next`, but neither `Init` nor `Spec`",
            (None, None, None) => "defines neither `Spec`, nor `Init` and `Next`",
        };
        let module = &self.tables[root.table].module.name;
        self.config_errors.push(
            Diagnostic::new("there is no behaviour to check")
                .label(module.span, format!("this module {missing}"))
                .help("name it in a .cfg file, with SPECIFICATION or with INIT and NEXT"),
        );
    }

    /// Needs the annotations.
    pub(super) fn check_entries(&mut self, entries: &Entries, purpose: Purpose) {
        let (init, next) = entries.init_and_next.as_ref().map(|(init, next)| (init, next)).unzip();
        let parts: [(&str, Level, Vec<&Formula>); 12] = [
            ("the value of a CONSTANT", Level::Constant, entries.constants.iter().collect()),
            ("INIT", Level::State, Vec::from_iter(init)),
            ("NEXT", Level::Action, Vec::from_iter(next)),
            ("an INVARIANT", Level::State, entries.invariants.iter().collect()),
            ("a CONSTRAINT", Level::State, entries.constraints.iter().collect()),
            ("an ACTION_CONSTRAINT", Level::Action, entries.action_constraints.iter().collect()),
            ("SYMMETRY", Level::Constant, entries.symmetry.iter().collect()),
            ("a VIEW", Level::State, entries.view.iter().collect()),
            ("an ALIAS", Level::Action, entries.alias.iter().collect()),
            ("a POSTCONDITION", Level::Constant, entries.postconditions.iter().collect()),
            ("the goal of --reach", Level::State, entries.goal.iter().collect()),
            ("evaluated without a state", Level::Constant, entries.expression.iter().collect()),
        ];
        for (part, limit, formulas) in parts {
            self.config_errors
                .extend(formulas.into_iter().filter_map(|formula| too_high(&self.program, formula, part, limit)));
        }
        let assumptions = entries.assumptions.iter();
        self.errors
            .extend(assumptions.filter_map(|formula| too_high(&self.program, formula, "an ASSUME", Level::Constant)));

        let missing: Vec<&ast::Name> = match (purpose, &entries.expression) {
            (Purpose::Check, _) => self.root_constants.iter().filter(|c| !self.has_value(c)).map(|c| &c.name).collect(),
            (_, Some(Formula { expr, .. })) => {
                self.program.reachable(*expr).iter().filter_map(|id| self.unassigned.get(id).copied()).collect()
            }
            _ => Vec::new(),
        };
        self.config_errors.extend(missing.into_iter().map(|ast::Name { text, span }| {
            Diagnostic::new(format!("the constant `{text}` has no value"))
                .label(*span, "declared here")
                .help(format!("add `CONSTANT {text} = ...` to the .cfg file, or pass --constant '{text}=...'"))
        }));
    }
}

fn too_high(program: &Program, formula: &Formula, part: &str, limit: Level) -> Option<Diagnostic> {
    let Node { level, span, .. } = program[formula.expr];
    if level <= limit {
        return None;
    }
    let subject = if formula.name.starts_with("ASSUME ") { "this".into() } else { format!("`{}`", formula.name) };
    let error = Diagnostic::new(format!("{subject} cannot be {part}"))
        .label(span, format!("this is {}, where at most {} is allowed", level.describe(), limit.describe()));
    Some(match (part, level) {
        ("an INVARIANT", Level::Temporal) => error.help("check it as a PROPERTY"),
        ("an INVARIANT", _) => error.help(format!("check `[][{}]_vars` as a PROPERTY", formula.name)),
        ("a CONSTRAINT", Level::Action) => error.help("make it an ACTION_CONSTRAINT"),
        _ => error,
    })
}
