//! The CONSTANTS of a configuration: values for constants, and replacements for definitions.

use super::*;
use crate::pluscal::DEFAULT_VALUE;
use ast::{ConfigValue, ConstantSetting, Setting};

/// The replacements, by the place where the replaced name is declared or defined.
pub type Replacements<'a> = FxHashMap<Span, Vec<Replacement<'a>>>;

#[derive(Clone, Copy)]
pub struct Replacement<'a> {
    by: Meaning<'a>,
    extent: Extent<'a>,
}

#[derive(Clone, Copy)]
enum Extent<'a> {
    /// `Op <- X`: every use but `I!Op`, which is another operator.
    Plain,
    /// `Op <- [M] X` where M defines it.
    Everywhere,
    /// `Op <- [M] X` where M takes it from the library: the uses in M.
    Module(&'a str),
    /// `I!Op <- X`, with the place of that INSTANCE.
    Instance(Span),
}

impl<'a> Resolver<'a> {
    /// What a use of `meaning` in `scope` stands for. It is `qualified` when it ends a path.
    pub(super) fn replaced(&self, mut meaning: Meaning<'a>, scope: Scope, qualified: bool) -> Meaning<'a> {
        // A replacement may be replaced in turn, but not in a circle.
        for step in 0..self.replacements.len() {
            let mut candidates = self.site(meaning).and_then(|site| self.replacements.get(&site)).into_iter().flatten();
            match candidates.rfind(|candidate| self.applies(candidate, meaning, scope, qualified && step == 0)) {
                Some(replacement) => meaning = replacement.by,
                None => break,
            }
        }
        meaning
    }

    fn applies(&self, replacement: &Replacement, meaning: Meaning, scope: Scope, qualified: bool) -> bool {
        // Within the replacement itself the name keeps its meaning, as in `SmallNat == {n \in Nat : n < 3}`.
        if let Meaning::Operator(by) = replacement.by
            && (self.operators[by].scope.table, self.operators[by].scope.unit) == (scope.table, scope.unit)
            && matches!(meaning, Meaning::Operator(_))
        {
            return false;
        }
        let instance = match meaning {
            Meaning::Operator(operator) => {
                self.contexts[self.tables[self.operators[operator].scope.table].context.0].instance
            }
            _ => None,
        };
        match replacement.extent {
            _ if self.is_library(scope) => false,
            Extent::Plain => !qualified || instance.is_none(),
            Extent::Everywhere => true,
            Extent::Module(name) => self.tables[scope.table].module.name.text == name,
            Extent::Instance(place) => instance.is_none_or(|(instance, _)| instance.module.span == place),
        }
    }

    fn site(&self, meaning: Meaning) -> Option<Span> {
        match meaning {
            Meaning::Operator(operator) => Some(self.operators[operator].name?.span),
            Meaning::Constant(signature) => Some(signature.name.span),
            _ => None,
        }
    }

    fn replace(&mut self, target: Meaning<'a>, by: Meaning<'a>, extent: Extent<'a>) {
        if let Some(site) = self.site(target) {
            self.replacements.entry(site).or_default().push(Replacement { by, extent });
        }
    }

    pub(super) fn apply_settings(&mut self, config: &'a ast::Config, input: &'a Input, root: Scope) {
        if let Some((constant @ Meaning::Constant(_), span)) = self.lookup(DEFAULT_VALUE, root) {
            let value = Value::Model(self.loader.symbols.declare(DEFAULT_VALUE));
            let value = self.add(Expr::Const(value), span);
            self.replace(constant, Meaning::Alias(value, 0), Extent::Plain);
        }
        for setting in &config.constants {
            if let Err(error) = self.apply_setting(setting, &config.constants, root) {
                self.config_errors.push(error);
            }
        }
        for text in &input.constants {
            if let Err(errors) = self.apply_option(text, root) {
                self.config_errors.extend(errors);
            }
        }
    }

    fn apply_setting(
        &mut self,
        setting: &'a ConstantSetting,
        all: &[ConstantSetting],
        root: Scope,
    ) -> Result<(), Diagnostic> {
        let name = &setting.name;
        let (target, extent) = match (self.target(name, setting.module.as_ref(), root), &setting.setting) {
            (Ok(found), _) => found,
            (Err(_), Setting::Value(ConfigValue::Model(model))) if model.text == name.text => return Ok(()),
            (Err(_), Setting::Value(_)) if setting.module.is_none() && self.is_unknown(name, root) => {
                let notice =
                    format!("The configuration gives a value to `{}`, which the spec does not have.", name.text);
                self.loader.notices.push(notice);
                return Ok(());
            }
            (Err(error), _) => return Err(error),
        };
        let by = match &setting.setting {
            Setting::Override(other) => self.replacement(target, name, other, root)?,
            Setting::Value(value) => {
                let (arity, given) = (self.signature(target).len(), setting.arguments.len());
                if given != arity && given > 0 {
                    return Err(calls::wrong_arity(name, arity, given));
                }
                if arity > 0 {
                    self.tabulate(name, arity, all)
                } else {
                    Meaning::Alias(self.add(Expr::Const(self.config_value(value)), name.span), 0)
                }
            }
        };
        self.replace(target, by, extent);
        Ok(())
    }

    /// `--constant 'Name=expression'` or `--constant 'Name<-Other'`.
    fn apply_option(&mut self, text: &str, root: Scope) -> Result<(), Vec<Diagnostic>> {
        let splits = ["=", "<-"].into_iter().filter_map(|sign| Some((text.find(sign)?, sign)));
        let (end, sign) = splits.min().filter(|(end, _)| *end > 0).ok_or_else(|| {
            vec![
                Diagnostic::new(format!("`--constant {text}` needs a name and a value"))
                    .help("write it as in --constant 'N=3'"),
            ]
        })?;
        let value = self.loader.expression("--constant", text, end + sign.len())?;
        let name =
            ast::Name { text: text[..end].trim().into(), span: Span { start: 0, end: end as u32, ..value.span } };
        let (target, extent) = self.target(&name, None, root).map_err(|error| vec![error])?;
        let arity = self.signature(target).len();
        let by = match &value.kind {
            ast::ExprKind::Apply(other, _) if other.text == name.text => {
                let value = Value::Model(self.loader.symbols.declare(&name.text));
                Meaning::Alias(self.add(Expr::Const(value), name.span), 0)
            }
            ast::ExprKind::Apply(other, none) if none.is_empty() && (sign == "<-" || arity > 0) => {
                self.replacement(target, &name, other, root).map_err(|error| vec![error])?
            }
            _ if arity > 0 => {
                return Err(vec![calls::wrong_arity(&name, arity, 0).help("replace it by an operator's name")]);
            }
            _ => {
                let scope = Scope { open: true, ..self.command_line_scope(root) };
                Meaning::Operator(self.anonymous(value, scope))
            }
        };
        self.replace(target, by, extent);
        Ok(())
    }

    /// An operator without parameters for an expression from the command line.
    fn anonymous(&mut self, body: &'a ast::Expr, scope: Scope) -> OperatorId {
        let operator =
            Operator { name: None, params: &[], bounds: &[], body: Some(body), span: body.span, scope, def: None };
        self.operators.push(operator);
        self.operators.len() - 1
    }

    /// The constant or definition that the left side of a setting names.
    fn target(
        &mut self,
        name: &ast::Name,
        module: Option<&'a ast::Name>,
        root: Scope,
    ) -> Result<(Meaning<'a>, Extent<'a>), Diagnostic> {
        let (meaning, extent) = match module {
            None => {
                let (meaning, instance) = self.qualified(name, root)?;
                (meaning, instance.map_or(Extent::Plain, Extent::Instance))
            }
            Some(module) => {
                let Some(table) = self.tables.iter().position(|table| table.module.name.text == module.text) else {
                    let error = Diagnostic::new(format!("the spec does not use a module `{}`", module.text));
                    return Err(error.label(module.span, "unknown module"));
                };
                let scope = Scope::at_end(table);
                let (meaning, site) = self.lookup(&name.text, scope).ok_or_else(|| self.unknown_name(name, scope))?;
                let borrowed = self.loader.is_library(site.file) && !self.is_library(scope);
                (meaning, if borrowed { Extent::Module(&module.text) } else { Extent::Everywhere })
            }
        };
        let error = || Diagnostic::new(format!("`{}` is not a constant or a definition", name.text));
        self.site(meaning).map(|_| (meaning, extent)).ok_or_else(|| error().label(name.span, "it cannot be replaced"))
    }

    /// What a name such as `Op` or `I!Op` means in the root module, and the place of the last INSTANCE in it.
    pub(super) fn qualified(
        &mut self,
        name: &ast::Name,
        root: Scope,
    ) -> Result<(Meaning<'a>, Option<Span>), Diagnostic> {
        let unknown = |this: &Self| this.unknown_name(name, root);
        if let Some((meaning, _)) = self.lookup(&name.text, root) {
            return Ok((meaning, None));
        }
        let (outer, member) = name.text.rsplit_once('!').ok_or_else(|| unknown(self))?;
        match self.qualified(&ast::Name { text: outer.into(), span: name.span }, root)?.0 {
            Meaning::Instance(instance, scope) if instance.params.is_empty() => {
                let table = self.instantiate(instance, scope, false).ok_or_else(|| unknown(self))?;
                Ok((self.member(table, member, name.span)?, Some(instance.module.span)))
            }
            _ => Err(unknown(self)),
        }
    }

    fn replacement(
        &mut self,
        target: Meaning<'a>,
        name: &ast::Name,
        other: &ast::Name,
        root: Scope,
    ) -> Result<Meaning<'a>, Diagnostic> {
        let (by, _) = self.qualified(other, root)?;
        let (wanted, found) = (self.signature(target), self.signature(by));
        if wanted == found {
            return Ok(by);
        }
        Err(Diagnostic::new(format!("`{}` cannot replace `{}`, as their parameters differ", other.text, name.text))
            .label(other.span, format!("takes {}", calls::arguments(found.len())))
            .label(name.span, format!("takes {}", calls::arguments(wanted.len()))))
    }

    /// The operator that the settings `name(arguments) = value` list. One without arguments covers all others.
    fn tabulate(&mut self, name: &ast::Name, arity: usize, all: &[ConstantSetting]) -> Meaning<'a> {
        let span = name.span;
        let params: Vec<_> = (0..arity).map(|_| self.program.add_local("_", span)).collect();
        let (mut arms, mut other) = (Vec::new(), None);
        for setting in all.iter().filter(|setting| setting.name.text == name.text) {
            let Setting::Value(value) = &setting.setting else { continue };
            let value = self.add(Expr::Const(self.config_value(value)), span);
            if setting.arguments.is_empty() {
                other = Some(value);
                continue;
            }
            let given = Expr::Tuple(params.iter().map(|&param| self.add(Expr::Local(param), span)).collect());
            let listed = Expr::Const(Value::tuple(setting.arguments.iter().map(|value| self.config_value(value))));
            let test = Expr::Builtin(Builtin::Eq, [self.add(given, span), self.add(listed, span)].into());
            arms.push((self.add(test, span), value));
        }
        let body = self.add(Expr::Case(arms.into(), other), span);
        let def = self.define(&name.text, span, params, body);
        Meaning::Alias(self.add(Expr::Lambda(def), span), arity)
    }

    fn config_value(&self, value: &ConfigValue) -> Value {
        match value {
            ConfigValue::Bool(truth) => (*truth).into(),
            ConfigValue::Number(number) => number.clone().into(),
            ConfigValue::String(text) => self.string(text),
            ConfigValue::Model(name) => Value::Model(self.loader.symbols.declare(&name.text)),
            ConfigValue::Set(items) => Value::set(items.iter().map(|item| self.config_value(item))),
        }
    }
}
