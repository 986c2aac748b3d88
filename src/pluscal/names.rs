//! Gives the labels, variables, procedures and processes distinct names in the one scope of the module.
//!
//! Specs refer to the new names, so they follow the standard translator: a name that is not unique gets
//! `_`, and then as many letters of its owner's name as it takes. The last of equal names keeps its own.

use super::ast::*;
use crate::diagnostic::{Diagnostic, nearest};
use crate::syntax::ast::{ExprKind, Name};
use crate::syntax::walk::Parts;
use rustc_hash::FxHashMap;

/// The values of `pc` that belong to no statement: after the last of a process, and of a procedure.
pub const DONE: &str = "Done";
pub const ERROR: &str = "Error";

pub fn unknown<'a>(what: &str, name: &Name, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let error = Diagnostic::new(format!("there is no {what} `{}` here", name.text)).label(name.span, "not defined");
    error.suggest(nearest(&name.text, known))
}

pub fn defined_twice(what: &str, second: &Name, first: &Name) -> Diagnostic {
    let error = Diagnostic::new(format!("the {what} `{}` is defined twice", second.text));
    error.label(second.span, "again here").label(first.span, "first here")
}

/// In the order in which they give way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Class {
    Label = 1,
    Procedure,
    Process,
    ProcessVariable,
    ProcedureVariable,
    Parameter,
}

impl Class {
    /// Two names in one group of one routine are an error.
    fn group(self) -> &'static str {
        match self {
            Class::Label => "label",
            Class::Procedure => "procedure",
            Class::Process => "process",
            Class::ProcessVariable | Class::ProcedureVariable | Class::Parameter => "variable",
        }
    }
}

/// The new names of one routine, by group and old name.
#[derive(Default)]
struct Scope(FxHashMap<(&'static str, String), Name>);

impl Scope {
    fn rename(&self, group: &'static str, name: &mut Name) -> bool {
        self.0.get(&(group, name.text.clone())).map(|new| name.text.clone_from(&new.text)).is_some()
    }

    fn rename_target(&self, label: &mut Name) -> Result<(), Diagnostic> {
        if self.rename("label", label) || label.text == DONE || label.text == ERROR {
            return Ok(());
        }
        let labels = self.0.keys().filter(|(group, _)| *group == "label").map(|(_, name)| name.as_str());
        Err(unknown("label", label, labels.chain([DONE])))
    }
}

pub fn disambiguate(algorithm: &mut Algorithm) -> Result<(), Diagnostic> {
    let (scopes, routine_names) = choose_names(algorithm)?;
    for (routine, scope) in algorithm.routines.iter_mut().zip(&scopes) {
        routine_names.rename(if routine.is_procedure() { "procedure" } else { "process" }, &mut routine.name);
        for local in routine.params.iter_mut().chain(&mut routine.variables) {
            scope.rename("variable", &mut local.name);
        }
        routine.rewrite(&mut |expr| {
            if let ExprKind::Apply(name, arguments) = &mut expr.kind
                && arguments.is_empty()
            {
                scope.rename("variable", name);
            }
        });
        let mut result = Ok(());
        change_statements(&mut routine.body, |statement| {
            let renamed = rename_in(statement, scope, &routine_names);
            result = std::mem::replace(&mut result, Ok(())).and(renamed);
        });
        result?;
        substitute_self(routine);
    }
    Ok(())
}

/// In a single process `self` is its identity, unless the code binds that name itself.
fn substitute_self(routine: &mut Routine) {
    let Role::Process { identity: Choice::Equal(identity), .. } = routine.role.clone() else { return };
    let is_self = |name: &Name| name.text == "self";
    let mut is_bound = statements(&routine.body).any(|statement| {
        matches!(&statement.kind, StatementKind::With(choices, _) if choices.iter().any(|(name, _)| is_self(name)))
    });
    routine.rewrite(&mut |expr| is_bound |= Parts::of(expr).binders.iter().any(|name| is_self(name)));
    routine.rewrite(&mut |expr| {
        if !is_bound && expr.as_identifier().is_some_and(is_self) {
            expr.kind = identity.kind.clone();
        }
    });
}

fn rename_in(statement: &mut Statement, scope: &Scope, routine_names: &Scope) -> Result<(), Diagnostic> {
    statement.label.iter_mut().for_each(|label| _ = scope.rename("label", &mut label.name));
    match &mut statement.kind {
        StatementKind::Assign(all) => all.iter_mut().for_each(|each| _ = scope.rename("variable", &mut each.variable)),
        StatementKind::Goto(label) => scope.rename_target(label)?,
        StatementKind::Call(procedure, _, resume) => {
            routine_names.rename("procedure", procedure);
            if let Resume::At(label) = resume {
                scope.rename_target(label)?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// The scope of each routine, and the scope of the routines' own names.
fn choose_names(algorithm: &Algorithm) -> Result<(Vec<Scope>, Scope), Diagnostic> {
    let mut symbols = Vec::new();
    for (index, routine) in algorithm.routines.iter().enumerate() {
        let (own, variable) = match routine.role {
            Role::Procedure => (Some(Class::Procedure), Class::ProcedureVariable),
            Role::Process { .. } => (Some(Class::Process), Class::ProcessVariable),
            Role::Main => (None, Class::ProcessVariable),
        };
        let owner = if own.is_some() { routine.name.text.as_str() } else { "" };
        symbols.extend(own.map(|class| (class, &routine.name, None, "")));
        symbols.extend(routine.labels().map(|label| (Class::Label, &label.name, Some(index), owner)));
        symbols.extend(routine.variables.iter().map(|local| (variable, &local.name, Some(index), owner)));
        symbols.extend(routine.params.iter().map(|param| (Class::Parameter, &param.name, Some(index), owner)));
    }
    symbols.sort_by_key(|&(class, ..)| class);
    let mut uses = FxHashMap::<String, usize>::default();
    for name in algorithm.variables.iter().map(|global| &global.name).chain(symbols.iter().map(|symbol| symbol.1)) {
        *uses.entry(name.text.clone()).or_default() += 1;
    }
    let mut scopes: Vec<_> = algorithm.routines.iter().map(|_| Scope::default()).collect();
    let mut routine_names = Scope::default();
    for (class, name, routine, owner) in symbols {
        if class == Class::Label && (name.text == DONE || name.text == ERROR) {
            return Err(Diagnostic::new(format!("the label `{}` is reserved", name.text)).label(name.span, "rename it"));
        }
        let new = Name { text: unique(&name.text, owner, class, &mut uses), span: name.span };
        let scope = routine.map_or(&mut routine_names, |index| &mut scopes[index]);
        if let Some(first) = scope.0.insert((class.group(), name.text.clone()), new) {
            return Err(defined_twice(class.group(), name, &first));
        }
    }
    Ok((scopes, routine_names))
}

fn unique(name: &str, owner: &str, class: Class, uses: &mut FxHashMap<String, usize>) -> String {
    uses.entry(name.to_owned()).and_modify(|count| *count -= 1);
    let mut suffix = ['_'].into_iter().chain(owner.chars());
    let mut name = name.to_owned();
    while uses.get(&name).is_some_and(|&others| others > 0) {
        name.push(suffix.next().unwrap_or(char::from(b'0' + class as u8)));
    }
    uses.insert(name.clone(), 1);
    name
}
