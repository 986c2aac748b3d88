//! Translates the code from each label to the next into an action.
//!
//! Statements become conjuncts in order. A variable that the step has assigned is read primed from then on,
//! and each branch leaves unchanged what only the other branches assign.

use super::ast::*;
use super::build::At;
use super::names::{self, DONE, ERROR};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{Access, Binding, Expr, ExprKind, Name, Update};
use crate::syntax::walk::deeper;
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// The variables in order, each with whether it is a function of `self` although the code does not say so.
pub type Variables = IndexMap<String, bool>;

/// Indices into [`Variables`].
type Changed = BTreeSet<usize>;
type Generated<T> = Result<T, Diagnostic>;

pub const DEFAULT_VALUE: &str = "defaultInitValue";

pub struct Translator<'a> {
    pub algorithm: &'a Algorithm,
    pub variables: &'a Variables,
    pub routine: &'a Routine,
    /// The line and column of a span, for the messages of assertions.
    pub position: &'a dyn Fn(Span) -> (usize, usize),
}

pub fn is_true(expr: &Expr) -> bool {
    expr.as_identifier().is_some_and(|name| name.text == "TRUE")
}

pub fn first_label(block: &[Statement]) -> Option<&str> {
    Some(&block.first()?.label.as_ref()?.name.text)
}

/// Whether control may leave the statement other than at its end.
fn breaks_step(statement: &Statement) -> bool {
    let mut inner = statement.kind.blocks().into_iter().flat_map(|block| statements(block));
    statement.kind.is_jump() || inner.any(|inner| inner.label.is_some() || inner.kind.is_jump())
}

impl<'a> Translator<'a> {
    /// The label and the action of each step.
    pub fn steps(&self) -> Generated<Vec<(&'a Name, Expr)>> {
        let mut steps = Vec::new();
        self.collect(&self.routine.body, if self.routine.is_procedure() { ERROR } else { DONE }, &mut steps)?;
        Ok(steps)
    }

    /// What indexes `pc` here, if there are processes.
    pub fn identity(&self, at: At) -> Option<Expr> {
        match &self.routine.role {
            Role::Process { identity: Choice::Equal(identity), .. } => Some(identity.clone()),
            _ => self.algorithm.has_processes().then(|| at.word("self")),
        }
    }

    /// An expression of the algorithm, where no variable has been assigned.
    pub fn unprimed(&self, expr: &Expr) -> Expr {
        self.read(expr, &Changed::new())
    }

    fn collect(&self, block: &'a [Statement], after: &str, steps: &mut Vec<(&'a Name, Expr)>) -> Generated<()> {
        for (index, statement) in block.iter().enumerate() {
            if let Some(label) = &statement.label {
                steps.push((&label.name, self.step(&label.name, &block[index..], after)?));
            }
            let resume = if let StatementKind::While(..) = statement.kind { index } else { index + 1 };
            let next = first_label(&block[resume..]).unwrap_or(after);
            statement.kind.blocks().into_iter().try_for_each(|inner| deeper(|| self.collect(inner, next, steps)))?;
        }
        Ok(())
    }

    fn step(&self, label: &Name, code: &[Statement], after: &str) -> Generated<Expr> {
        let (at, mut changed) = (At(label.span), Changed::new());
        let has_pc = self.variables.contains_key("pc");
        let is_here = at.apply("=", [self.own(at, "pc", &changed), at.string(&label.text)]);
        let mut conjuncts = Vec::from_iter(has_pc.then_some(is_here));
        self.run(code, true, has_pc.then_some(after), &mut changed, &mut conjuncts)?;
        conjuncts.extend(self.unchanged(at, (0..self.variables.len()).filter(|index| !changed.contains(index))));
        Ok(at.and(conjuncts))
    }

    /// Runs up to the next label, passing over the first one if `enters`. At the end, control goes to `after`;
    /// without one it stays in the step.
    fn run(
        &self,
        code: &[Statement],
        enters: bool,
        after: Option<&str>,
        changed: &mut Changed,
        out: &mut Vec<Expr>,
    ) -> Generated<()> {
        for (index, statement) in code.iter().enumerate() {
            if let Some(label) = statement.label.as_ref().filter(|_| index > 0 || !enters) {
                return self.go_to(At(label.name.span), &label.name.text, changed, out);
            }
            let rest = &code[index + 1..];
            if let StatementKind::While(test, body) = &statement.kind {
                let again = after.and(first_label(&code[index..]));
                if is_true(test) {
                    return self.run(body, false, again, changed, out);
                }
                out.push(self.conditional(At(statement.span), test, [(body, again), (rest, after)], changed)?);
                return Ok(());
            }
            let next = first_label(rest).or(after).filter(|_| breaks_step(statement));
            deeper(|| self.statement(statement, next, changed, out))?;
            if next.is_some() {
                return Ok(());
            }
        }
        let end = At(code.last().map_or(self.routine.name.span, |last| last.span));
        after.map_or(Ok(()), |after| self.go_to(end, after, changed, out))
    }

    fn statement(
        &self,
        statement: &Statement,
        next: Option<&str>,
        changed: &mut Changed,
        out: &mut Vec<Expr>,
    ) -> Generated<()> {
        let at = At(statement.span);
        let conjunct = match &statement.kind {
            StatementKind::Assign(assignments) => {
                let assignments = assignments.iter().map(|assignment| self.read_assignment(assignment, changed));
                return self.assign(assignments.collect(), changed, out);
            }
            StatementKind::Goto(label) => return self.go_to(at, &label.text, changed, out),
            StatementKind::Return => return self.leave(at, changed, out),
            StatementKind::Call(callee, arguments, resume) => {
                let resume = match resume {
                    Resume::Next => next,
                    Resume::At(label) => Some(label.text.as_str()),
                    Resume::Caller => None,
                };
                return self.call(at, callee, arguments, resume, changed, out);
            }
            StatementKind::If(test, yes, no) => self.conditional(at, test, [(yes, next), (no, next)], changed)?,
            StatementKind::Either(branches) => {
                at.or(self.branches(at, branches.iter().map(|branch| (branch.as_slice(), next)), changed)?)
            }
            StatementKind::With(choices, body) => self.with(at, choices, body, next, changed)?,
            StatementKind::Await(condition) => self.read(condition, changed),
            StatementKind::Print(value) => at.apply("PrintT", [self.read(value, changed)]),
            StatementKind::Assert(condition) => {
                let (line, column) = (self.position)(statement.span);
                let message = format!("Failure of assertion at line {line}, column {column}.");
                at.apply("Assert", [self.read(condition, changed), at.string(&message)])
            }
            StatementKind::Skip => return Ok(()),
            StatementKind::While(..) | StatementKind::Macro(..) => {
                unreachable!("`run` takes loops, and macros are gone")
            }
        };
        out.push(conjunct);
        Ok(())
    }

    fn branches<'b>(
        &self,
        at: At,
        blocks: impl IntoIterator<Item = (&'b [Statement], Option<&'b str>)>,
        changed: &mut Changed,
    ) -> Generated<Vec<Expr>> {
        let mut branches = Vec::new();
        for (block, after) in blocks {
            let (mut own, mut conjuncts) = (changed.clone(), Vec::new());
            self.run(block, false, after, &mut own, &mut conjuncts)?;
            branches.push((own, conjuncts));
        }
        changed.extend(branches.iter().flat_map(|(own, _)| own));
        let complete = |(own, mut conjuncts): (Changed, Vec<Expr>)| {
            conjuncts.extend(self.unchanged(at, changed.difference(&own).copied()));
            at.and(conjuncts)
        };
        Ok(branches.into_iter().map(complete).collect())
    }

    fn conditional(
        &self,
        at: At,
        test: &Expr,
        blocks: [(&[Statement], Option<&str>); 2],
        changed: &mut Changed,
    ) -> Generated<Expr> {
        let test = Box::new(self.read(test, changed));
        let [yes, no] = <[Expr; 2]>::try_from(self.branches(at, blocks, changed)?).expect("one for each block");
        Ok(at.expr(ExprKind::If(test, Box::new(yes), Box::new(no))))
    }

    fn with(
        &self,
        at: At,
        choices: &[(Name, Choice)],
        body: &Block,
        next: Option<&str>,
        changed: &mut Changed,
    ) -> Generated<Expr> {
        let (before, mut conjuncts) = (changed.clone(), Vec::new());
        self.run(body, false, next, changed, &mut conjuncts)?;
        Ok(choices.iter().rev().fold(at.and(conjuncts), |body, (name, choice)| match choice {
            Choice::Among(set) => {
                At(at.0.to(set.span)).bind(Binding::Exists, name.clone(), self.read(set, &before), body)
            }
            Choice::Equal(value) => {
                let definition = At(name.span).define(&name.text, false, self.read(value, &before));
                at.expr(ExprKind::Let(vec![definition], Box::new(body)))
            }
        }))
    }

    fn go_to(&self, at: At, label: &str, changed: &mut Changed, out: &mut Vec<Expr>) -> Generated<()> {
        self.assign(vec![self.setting(at, "pc", at.string(label))], changed, out)
    }

    /// Restores each of `names` from the top frame of the stack.
    fn restoring<'b>(&self, at: At, names: impl Iterator<Item = &'b str>, changed: &Changed) -> Vec<Assignment> {
        let top = at.apply("Head", [self.own(at, "stack", changed)]);
        names.map(|name| self.setting(at, name, at.field(top.clone(), name))).collect()
    }

    fn leave(&self, at: At, changed: &mut Changed, out: &mut Vec<Expr>) -> Generated<()> {
        let saved = ["pc"].into_iter().chain(self.routine.locals().map(|local| local.name.text.as_str()));
        let mut assignments = self.restoring(at, saved, changed);
        assignments.push(self.setting(at, "stack", at.apply("Tail", [self.own(at, "stack", changed)])));
        self.assign(assignments, changed, out)
    }

    /// Without `resume` it is a tail call, which reuses the caller's frame or replaces it.
    fn call(
        &self,
        at: At,
        callee: &Name,
        arguments: &[Expr],
        resume: Option<&str>,
        changed: &mut Changed,
        out: &mut Vec<Expr>,
    ) -> Generated<()> {
        let callee = self.algorithm.procedure(&callee.text).expect("calls are checked with the labels");
        let pass = |(param, value): (&Declaration, _)| self.setting(at, &param.name.text, self.read(value, changed));
        let mut assignments: Vec<_> = callee.params.iter().zip(arguments).map(pass).collect();
        if resume.is_some() || callee.name.text != self.routine.name.text {
            let stack = self.own(at, "stack", changed);
            let (pc, below) = match resume {
                Some(label) => (at.string(label), stack),
                None => {
                    let variables = self.routine.variables.iter().map(|variable| variable.name.text.as_str());
                    assignments.extend(self.restoring(at, variables, changed));
                    (at.field(at.apply("Head", [stack.clone()]), "pc"), at.apply("Tail", [stack]))
                }
            };
            let mut frame = vec![(at.name("procedure"), at.string(&callee.name.text)), (at.name("pc"), pc)];
            for Declaration { name, .. } in callee.variables.iter().chain(&callee.params) {
                frame.push((at.name(&name.text), self.own(at, &name.text, changed)));
            }
            let pushed = at.apply("\\o", [at.tuple([at.expr(ExprKind::Record(frame))]), below]);
            assignments.push(self.setting(at, "stack", pushed));
        }
        self.assign(assignments, changed, out)?;
        for Declaration { name, value } in &callee.variables {
            let value = match value {
                Some(Choice::Equal(value) | Choice::Among(value)) => self.read(value, changed),
                None => at.word(DEFAULT_VALUE),
            };
            self.assign(vec![self.setting(at, &name.text, value)], changed, out)?;
        }
        self.go_to(at, first_label(&callee.body).expect("a body starts with a label"), changed, out)
    }

    /// Sets this process's part of a variable.
    fn setting(&self, at: At, variable: &str, value: Expr) -> Assignment {
        let path = self.identity(at).map(|identity| Access::Key(Box::new(identity))).into_iter().collect();
        Assignment { variable: at.name(variable), path, value }
    }

    fn read_assignment(&self, assignment: &Assignment, changed: &Changed) -> Assignment {
        let Assignment { variable, mut path, value } = assignment.clone();
        path.iter_mut().filter_map(Access::key_mut).for_each(|key| *key = self.read(key, changed));
        let mut assignment = self.setting(At(variable.span), &variable.text, self.read(&value, changed));
        let is_call_stack = variable.text == "stack" && self.algorithm.procedures().next().is_some();
        if !is_call_stack && self.variables.get(&variable.text) != Some(&true) {
            assignment.path.clear();
        }
        assignment.path.extend(path);
        assignment
    }

    /// Makes assignments, whose expressions are already translated, all at once.
    fn assign(&self, assignments: Vec<Assignment>, changed: &mut Changed, out: &mut Vec<Expr>) -> Generated<()> {
        let mut by_variable = IndexMap::<usize, (Name, Vec<Update>)>::new();
        for Assignment { variable, path, value } in assignments {
            let unknown = || names::unknown("variable", &variable, self.variables.keys().map(String::as_str));
            let index = self.variables.get_index_of(&variable.text).ok_or_else(unknown)?;
            let (_, updates) = by_variable.entry(index).or_insert_with(|| (variable.clone(), Vec::new()));
            updates.push(Update { path, value });
            let overlaps = updates.len() > 1 && updates.iter().any(|update| update.path.is_empty());
            if overlaps || changed.contains(&index) {
                let error = Diagnostic::new(format!("`{}` is assigned twice in one step", variable.text));
                return Err(error.label(variable.span, "for the second time here"));
            }
        }
        for (index, (variable, mut updates)) in by_variable {
            let (name, end) = (At(variable.span), updates.last().map_or(variable.span, |last| last.value.span));
            let at = At(if end.start > variable.span.start { variable.span.to(end) } else { variable.span });
            let value = match updates.pop_if(|only| only.path.is_empty()) {
                Some(whole) => whole.value,
                None => at.expr(ExprKind::Except(Box::new(name.word(&variable.text)), updates)),
            };
            out.push(at.apply("=", [name.apply("'", [name.word(&variable.text)]), value]));
            changed.insert(index);
        }
        Ok(())
    }

    fn unchanged(&self, at: At, indices: impl Iterator<Item = usize>) -> Option<Expr> {
        let mut names: Vec<_> = indices.map(|index| at.word(&self.variables.keys()[index])).collect();
        let state = if names.len() > 1 { at.tuple(names) } else { names.pop()? };
        Some(at.apply("UNCHANGED", [state]))
    }

    /// The latest value of a variable.
    fn current(&self, at: At, variable: &str, changed: &Changed) -> Expr {
        let is_changed = self.variables.get_index_of(variable).is_some_and(|index| changed.contains(&index));
        if is_changed { at.apply("'", [at.word(variable)]) } else { at.word(variable) }
    }

    /// This process's part of the latest value of a variable.
    fn own(&self, at: At, variable: &str, changed: &Changed) -> Expr {
        at.index(self.current(at, variable, changed), self.identity(at).as_ref())
    }

    fn read(&self, expr: &Expr, changed: &Changed) -> Expr {
        let mut expr = expr.clone();
        expr.rewrite(&mut |expr| {
            let Some(name) = expr.as_identifier() else { return };
            let at = At(name.span);
            match self.variables.get(&name.text) {
                Some(true) => expr.kind = self.own(at, &name.text, changed).kind,
                Some(false) => expr.kind = self.current(at, &name.text, changed).kind,
                None => {}
            }
        });
        expr
    }
}
