//! Replaces macro calls by the macros' bodies.

use super::ast::*;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::MAX_NESTING;
use crate::syntax::ast::{Expr, ExprKind, Name};
use crate::syntax::walk::{Parts, deeper};
use rustc_hash::FxHashMap;

/// How many statements and subexpressions all macro calls together may expand to.
const MAX_EXPANSION: usize = 1_000_000;

pub fn expand(algorithm: &mut Algorithm) -> Result<(), Diagnostic> {
    let mut expander = Expander { macros: FxHashMap::default(), active: Vec::new(), size: 0 };
    for definition in &algorithm.macros {
        check(definition)?;
        if let Some(first) = expander.macros.insert(&definition.name.text, definition) {
            return Err(super::names::defined_twice("macro", &definition.name, &first.name));
        }
    }
    algorithm.routines.iter_mut().try_for_each(|routine| expander.block(&mut routine.body, 0))
}

fn check(definition: &Macro) -> Result<(), Diagnostic> {
    statements(&definition.body).try_for_each(|statement| match (&statement.label, &statement.kind) {
        (Some(label), _) => Err(Diagnostic::new("a macro cannot contain a label").label(label.name.span, "here")),
        (_, StatementKind::While(..)) => Err(Diagnostic::new("a macro cannot contain `while`")
            .label(statement.span, "a loop needs a label")
            .help("use a procedure")),
        _ => Ok(()),
    })
}

pub fn check_arity(what: &str, call: &Name, definition: &Name, given: usize, wanted: usize) -> Result<(), Diagnostic> {
    if given == wanted {
        return Ok(());
    }
    let plural = if wanted == 1 { "" } else { "s" };
    let error = Diagnostic::new(format!("the {what} `{}` takes {wanted} argument{plural}", call.text));
    Err(error.label(call.span, format!("it is given {given}")).label(definition.span, "defined here"))
}

struct Expander<'a> {
    macros: FxHashMap<&'a str, &'a Macro>,
    /// The macros being expanded.
    active: Vec<&'a str>,
    size: usize,
}

impl Expander<'_> {
    fn block(&mut self, block: &mut Block, depth: usize) -> Result<(), Diagnostic> {
        for mut statement in std::mem::take(block) {
            if depth > MAX_NESTING {
                return Err(too_large(statement.span));
            }
            if let StatementKind::Macro(name, arguments) = statement.kind {
                let mut body = deeper(|| self.call(&name, arguments, depth + 1))?;
                body[0].label = statement.label;
                block.extend(body);
            } else {
                // Each variable of a `with` is a level of its own in the translation.
                let levels = if let StatementKind::With(choices, _) = &statement.kind { choices.len() } else { 1 };
                for inner in statement.kind.blocks_mut() {
                    deeper(|| self.block(inner, depth + levels))?;
                }
                push_joining_call(block, statement);
            }
        }
        Ok(())
    }

    fn call(&mut self, name: &Name, arguments: Vec<Expr>, depth: usize) -> Result<Block, Diagnostic> {
        let Some(&definition) = self.macros.get(name.text.as_str()) else {
            let error = super::names::unknown("macro", name, self.macros.keys().copied());
            return Err(Diagnostic { help: error.help.or(Some("a procedure is started with `call`".into())), ..error });
        };
        check_arity("macro", name, &definition.name, arguments.len(), definition.params.len())?;
        if self.active.contains(&name.text.as_str()) {
            let error = Diagnostic::new(format!("the macro `{}` calls itself", name.text));
            return Err(error.label(name.span, "here").help("only procedures may be recursive"));
        }
        let arguments = definition.params.iter().zip(arguments).map(|(param, mut argument)| {
            let (size, height) = argument.measure();
            (param.text.as_str(), Argument { expr: argument, size, height })
        });
        let mut substitution =
            Substitution { arguments: arguments.collect(), size: self.size, call: name, error: None };
        let mut body = definition.body.clone();
        change_statements(&mut body, |statement| substitution.statement(&mut statement.kind));
        self.size = substitution.size;
        substitution.error.map_or(Ok(()), Err)?;
        self.active.push(&definition.name.text);
        self.block(&mut body, depth)?;
        self.active.pop();
        Ok(body)
    }
}

/// An unlabelled `return` or `goto` after a call only says where the call resumes.
fn push_joining_call(block: &mut Block, statement: Statement) {
    let call = block.last_mut().filter(|_| statement.label.is_none()).map(|previous| &mut previous.kind);
    match (call, statement.kind) {
        (Some(StatementKind::Call(_, _, resume @ Resume::Next)), StatementKind::Return) => *resume = Resume::Caller,
        (Some(StatementKind::Call(_, _, resume @ Resume::Next)), StatementKind::Goto(label)) => {
            *resume = Resume::At(label)
        }
        (_, kind) => block.push(Statement { kind, ..statement }),
    }
}

fn too_large(span: Span) -> Diagnostic {
    let limits = format!("more than {MAX_EXPANSION} nodes or {MAX_NESTING} levels");
    Diagnostic::new(format!("the algorithm expands to {limits}")).label(span, "the limit is reached here")
}

struct Argument {
    expr: Expr,
    size: usize,
    height: usize,
}

struct Substitution<'a> {
    arguments: FxHashMap<&'a str, Argument>,
    size: usize,
    call: &'a Name,
    error: Option<Diagnostic>,
}

impl Substitution<'_> {
    fn statement(&mut self, kind: &mut StatementKind) {
        self.grow(1, 0);
        for expr in kind.expressions_mut() {
            expr.rewrite(&mut |expr| self.expr(expr));
        }
        match kind {
            StatementKind::Assign(assignments) => assignments.iter_mut().for_each(|each| self.target(each)),
            StatementKind::With(choices, _) => choices.iter_mut().for_each(|(name, _)| self.rename(name)),
            StatementKind::Goto(name) | StatementKind::Call(name, ..) => self.rename(name),
            _ => {}
        }
    }

    fn grow(&mut self, size: usize, height: usize) -> bool {
        self.size += size;
        if self.size > MAX_EXPANSION || height > MAX_NESTING {
            self.error.get_or_insert_with(|| too_large(self.call.span));
        }
        self.error.is_none()
    }

    fn copy_of(&mut self, param: &str) -> Option<Expr> {
        let &Argument { size, height, .. } = self.arguments.get(param)?;
        self.grow(size, height).then(|| self.arguments[param].expr.clone())
    }

    fn expr(&mut self, expr: &mut Expr) {
        self.grow(1, 0);
        Parts::of(expr).binders.into_iter().for_each(|binder| self.rename(binder));
        match &mut expr.kind {
            ExprKind::Apply(name, operands) if !operands.is_empty() => self.rename(name),
            ExprKind::Apply(name, _) => {
                if let Some(argument) = self.copy_of(&name.text) {
                    *expr = argument;
                }
            }
            _ => {}
        }
    }

    /// For a parameter that stands where only a name can.
    fn rename(&mut self, name: &mut Name) {
        let Some(Argument { expr, .. }) = self.arguments.get(name.text.as_str()) else { return };
        match expr.as_identifier() {
            Some(argument) => name.text.clone_from(&argument.text),
            None => self.unfit(expr.span, name, "a name"),
        }
    }

    fn target(&mut self, assignment: &mut Assignment) {
        let Some(mut target) = self.copy_of(&assignment.variable.text) else { return };
        let span = target.span;
        while let ExprKind::Index(function, access) = target.kind {
            assignment.path.insert(0, access);
            target = *function;
        }
        match target.as_identifier() {
            Some(variable) => assignment.variable = variable.clone(),
            None => self.unfit(span, &assignment.variable, "a variable, or a part of one"),
        }
    }

    fn unfit(&mut self, argument: Span, param: &Name, wanted: &str) {
        let error = Diagnostic::new(format!("this argument of `{}` must be {wanted}", self.call.text));
        self.error.get_or_insert(error.label(argument, "given here").label(param.span, "because of this use"));
    }
}
