//! Checks that the algorithm has a label wherever PlusCal needs one, or adds them.
//!
//! A step runs from one label to the next. It assigns each variable at most once, and control enters
//! it only at the top.

use super::ast::*;
use super::{macros, names};
use crate::diagnostic::Diagnostic;
use crate::syntax::Parsed;
use crate::syntax::ast::Name;
use crate::syntax::walk::deeper;
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// Adds labels that start with `added_root` if there is one, and reports them as missing otherwise.
pub fn place(algorithm: &mut Algorithm, added_root: Option<&str>) -> Parsed<()> {
    let frames = algorithm.procedures().map(|procedure| (procedure.name.text.clone(), Frame::of(procedure))).collect();
    let mut placer = Placer { frames, procedure: None, added_root, added: 0, errors: Vec::new() };
    // The standard translator numbers the labels of processes before those of procedures, and the main body's after.
    let is_process = |routine: &&mut Routine| matches!(routine.role, Role::Process { .. });
    let (processes, others): (Vec<_>, Vec<_>) = algorithm.routines.iter_mut().partition(is_process);
    for routine in processes.into_iter().chain(others) {
        placer.procedure = routine.is_procedure().then(|| routine.name.text.clone());
        placer.block(&mut routine.body, Some("it is the first of its body"), &mut Assigned::new(), false);
    }
    placer.errors.sort_by_key(|error| error.labels[0].0);
    placer.errors.truncate(crate::syntax::MAX_ERRORS);
    if placer.errors.is_empty() { Ok(()) } else { Err(placer.errors) }
}

type Assigned = BTreeSet<String>;

/// What a call of a procedure, or a return from it, assigns.
struct Frame {
    name: Name,
    arity: usize,
    assigned: Assigned,
}

impl Frame {
    fn of(procedure: &Routine) -> Frame {
        let assigned = procedure.locals().map(|local| local.name.text.clone()).chain(["stack".to_owned()]).collect();
        Frame { name: procedure.name.clone(), arity: procedure.params.len(), assigned }
    }
}

struct Placer<'a> {
    frames: IndexMap<String, Frame>,
    procedure: Option<String>,
    added_root: Option<&'a str>,
    added: usize,
    errors: Vec<Diagnostic>,
}

impl Placer<'_> {
    /// Returns whether control may leave the block other than by reaching its end in the step that entered it.
    fn block(&mut self, block: &mut Block, mut need: Option<&str>, assigned: &mut Assigned, in_with: bool) -> bool {
        let mut breaks_step = false;
        for statement in block {
            if let Some(label) = statement.label.as_ref().filter(|_| in_with) {
                self.errors.push(Diagnostic::new("a `with` cannot contain a label").label(label.name.span, "here"));
            }
            let own = self.assigned_by(statement);
            let repeated =
                own.intersection(assigned).next().map(|name| format!("`{name}` is already assigned in this step"));
            let is_loop = matches!(statement.kind, StatementKind::While(..));
            if let Some(reason) = need.or(is_loop.then_some("it is a `while`")).or(repeated.as_deref()) {
                self.require_label(statement, reason, in_with);
            }
            if statement.label.is_some() {
                breaks_step = true;
                assigned.clear();
            }
            let inner_breaks = deeper(|| self.inner_blocks(&mut statement.kind, assigned, in_with));
            assigned.extend(own);
            need = match statement.kind {
                StatementKind::Call(..) => Some("it follows a `call`"),
                StatementKind::Return | StatementKind::Goto(_) => Some("it follows a `return` or a `goto`"),
                _ => inner_breaks.then_some("the statement before it contains a label, `call`, `return` or `goto`"),
            };
            breaks_step |= need.is_some();
        }
        breaks_step
    }

    fn inner_blocks(&mut self, kind: &mut StatementKind, assigned: &mut Assigned, in_with: bool) -> bool {
        if let StatementKind::While(_, body) = kind {
            self.block(body, None, &mut Assigned::new(), false);
            return false;
        }
        let in_with = in_with || matches!(kind, StatementKind::With(..));
        let (mut in_any, mut breaks_step) = (Assigned::new(), false);
        for block in kind.blocks_mut() {
            let mut in_branch = assigned.clone();
            breaks_step |= self.block(block, None, &mut in_branch, in_with);
            in_any.append(&mut in_branch);
        }
        assigned.append(&mut in_any);
        breaks_step
    }

    /// What must not be assigned earlier in the step. As a `with` holds no label, that includes its body.
    fn assigned_by(&mut self, statement: &Statement) -> Assigned {
        let body = if let StatementKind::With(_, body) = &statement.kind { body.as_slice() } else { &[] };
        if let Err(error) = self.check_jump(statement) {
            self.errors.push(error);
        }
        let frame = |name: Option<&String>| name.and_then(|name| self.frames.get(name)).map(|frame| &frame.assigned);
        let mut assigned = Assigned::new();
        for statement in statements(body).chain([statement]) {
            let frames = match &statement.kind {
                StatementKind::Assign(all) => {
                    assigned.extend(all.iter().map(|assignment| assignment.variable.text.clone()));
                    continue;
                }
                StatementKind::Return | StatementKind::Call(_, _, Resume::Caller) => frame(self.procedure.as_ref()),
                StatementKind::Call(callee, ..) if Some(&callee.text) == self.procedure.as_ref() => {
                    frame(Some(&callee.text))
                }
                _ => None,
            };
            assigned.extend(frames.into_iter().flatten().cloned());
        }
        assigned
    }

    fn check_jump(&self, statement: &Statement) -> Result<(), Diagnostic> {
        if let StatementKind::Call(callee, arguments, _) = &statement.kind {
            let unknown = || names::unknown("procedure", callee, self.frames.keys().map(String::as_str));
            let frame = self.frames.get(&callee.text).ok_or_else(unknown)?;
            macros::check_arity("procedure", callee, &frame.name, arguments.len(), frame.arity)?;
        }
        let returns = matches!(statement.kind, StatementKind::Return | StatementKind::Call(_, _, Resume::Caller));
        if returns && self.procedure.is_none() {
            let error = Diagnostic::new("`return` can stand only in a procedure").label(statement.span, "here");
            return Err(error.help("to end a process, write `goto Done`"));
        }
        Ok(())
    }

    fn require_label(&mut self, statement: &mut Statement, reason: &str, in_with: bool) {
        if statement.label.is_some() {
            return;
        }
        let missing = |message| Diagnostic::new(message).label(statement.span, format!("because {reason}"));
        match self.added_root {
            _ if in_with => self.errors.push(missing("this statement needs a label, which a `with` cannot contain")),
            None => self.errors.push(missing("this statement needs a label").help("put `Name:` in front of it")),
            Some(_) => self.added += 1,
        }
        // One that is reported is added too, so that it is not missed again further on.
        let text = format!("{}{}", self.added_root.unwrap_or_default(), self.added);
        statement.label = Some(Label { name: Name { text, span: statement.span }, fairness: None });
    }
}
