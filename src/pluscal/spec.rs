//! Assembles the translation: the declarations, `Init`, the actions, `Next`, `Spec` and `Termination`.
//!
//! Specs refer to these definitions by name, and state counts depend on whether `pc` exists, so both
//! follow the standard translator.

use super::ast::*;
use super::build::At;
use super::layout::Options;
use super::names::DONE;
use super::steps::{DEFAULT_VALUE, Translator, Variables, first_label, is_true};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{Binding, Expr, ExprKind, Name, Signature, Subscripted, Unit, UnitKind};
use indexmap::IndexMap;

pub fn translate(
    algorithm: &Algorithm,
    options: &Options,
    position: &dyn Fn(Span) -> (usize, usize),
) -> Result<Vec<Unit>, Diagnostic> {
    let spec =
        Spec { algorithm, options, variables: variables(algorithm, options)?, position, at: At(algorithm.name.span) };
    let mut units = spec.declarations();
    units.push(spec.at.define("Init", false, spec.init()?));
    for routine in &algorithm.routines {
        spec.add_actions(routine, &mut units)?;
    }
    spec.add_behavior(&mut units);
    Ok(units)
}

/// Whether the body is one loop whose test is `TRUE`, without parentheses of its own.
fn loops_forever(routine: &Routine) -> bool {
    let [Statement { kind: StatementKind::While(test, _), .. }] = routine.body.as_slice() else { return false };
    is_true(test) && test.as_identifier().is_some_and(|name| name.span == test.span)
}

fn all_statements(algorithm: &Algorithm) -> impl Iterator<Item = &Statement> {
    algorithm.routines.iter().flat_map(|routine| statements(&routine.body))
}

/// `pc` is left out when it could never change.
fn needs_pc(algorithm: &Algorithm) -> bool {
    let is_one_step = |routine: &Routine| {
        loops_forever(routine)
            && routine.labels().count() == 1
            && routine.labels().all(|label| label.fairness.is_none())
    };
    algorithm.procedures().next().is_some()
        || !algorithm.routines.iter().all(is_one_step)
        || all_statements(algorithm).any(|statement| statement.kind.is_jump())
}

fn can_terminate(algorithm: &Algorithm) -> bool {
    let goes_to_done = |statement: &Statement| match &statement.kind {
        StatementKind::Goto(label) | StatementKind::Call(_, _, Resume::At(label)) => label.text == DONE,
        _ => false,
    };
    !algorithm.routines.iter().any(|routine| !routine.is_procedure() && loops_forever(routine))
        || all_statements(algorithm).any(goes_to_done)
}

/// Whether the routine's actions and variables are indexed by `self`.
fn is_shared(algorithm: &Algorithm, routine: &Routine) -> bool {
    algorithm.has_processes() && !matches!(routine.role, Role::Process { identity: Choice::Equal(_), .. })
}

/// The global variables, `pc` and `stack`: those that the `define` block may use.
fn visible_variables(algorithm: &Algorithm, options: &Options) -> Vec<Name> {
    let at = At(algorithm.name.span);
    let pc = (options.keeps_pc || needs_pc(algorithm)).then(|| at.name("pc"));
    let stack = algorithm.procedures().next().map(|_| at.name("stack"));
    algorithm.variables.iter().map(|global| global.name.clone()).chain(pc).chain(stack).collect()
}

fn variables(algorithm: &Algorithm, options: &Options) -> Result<Variables, Diagnostic> {
    let mut declared = algorithm.variables.iter().chain(algorithm.routines.iter().flat_map(Routine::locals));
    if let Some(Declaration { name, .. }) = declared.find(|variable| variable.name.text == "pc") {
        return Err(Diagnostic::new("the variable `pc` is reserved").label(name.span, "rename it"));
    }
    let mut variables = Variables::new();
    let locals = algorithm
        .routines
        .iter()
        .flat_map(|routine| routine.locals().map(move |local| (local.name.clone(), is_shared(algorithm, routine))));
    let mut first_spans = Vec::new();
    for (name, is_indexed) in visible_variables(algorithm, options).into_iter().map(|name| (name, false)).chain(locals)
    {
        if let (index, Some(_)) = variables.insert_full(name.text.clone(), is_indexed) {
            return Err(super::names::defined_twice("variable", &name, &At(first_spans[index]).name(&name.text)));
        }
        first_spans.push(name.span);
    }
    Ok(variables)
}

struct Spec<'a> {
    algorithm: &'a Algorithm,
    options: &'a Options,
    variables: Variables,
    position: &'a dyn Fn(Span) -> (usize, usize),
    at: At,
}

impl Spec<'_> {
    fn translator<'b>(&'b self, routine: &'b Routine) -> Translator<'b> {
        Translator { algorithm: self.algorithm, variables: &self.variables, routine, position: self.position }
    }

    fn has_pc(&self) -> bool {
        self.variables.contains_key("pc")
    }

    fn declarations(&self) -> Vec<Unit> {
        let (at, algorithm) = (self.at, self.algorithm);
        let locals = || algorithm.routines.iter().flat_map(Routine::locals);
        let mut units = Vec::new();
        if let Some(unset) = algorithm.variables.iter().chain(locals()).find(|variable| variable.value.is_none()) {
            let name = At(unset.name.span).name(DEFAULT_VALUE);
            units.push(at.unit(UnitKind::Constants(vec![Signature { name, arity: 0 }])));
        }
        let declare = |names: Vec<Name>| (!names.is_empty()).then(|| at.unit(UnitKind::Variables(names)));
        units.extend(declare(visible_variables(algorithm, self.options)));
        units.extend(algorithm.definitions.iter().cloned());
        units.extend(declare(locals().map(|local| local.name.clone()).collect()));
        units.push(at.define("vars", false, at.tuple(self.variables.keys().map(|name| at.word(name)))));
        let identities = algorithm.processes().map(|(_, identity)| match identity {
            Choice::Equal(only) => At(only.span).expr(ExprKind::Set(vec![only.clone()])),
            Choice::Among(set) => set.clone(),
        });
        let all = identities.reduce(|earlier, more| at.apply("\\cup", [earlier, more]));
        units.extend(all.map(|all| at.define("ProcSet", false, all)));
        units
    }

    fn init(&self) -> Result<Expr, Diagnostic> {
        let (at, algorithm) = (self.at, self.algorithm);
        let mut conjuncts: Vec<_> =
            algorithm.variables.iter().map(|global| initial(global, Expr::clone, None)).collect();
        for routine in &algorithm.routines {
            let owners = match &routine.role {
                Role::Process { identity: Choice::Among(set), .. } => Some(set.clone()),
                _ => is_shared(algorithm, routine).then(|| at.word("ProcSet")),
            };
            for local in routine.locals() {
                if let (Role::Procedure, Some(Choice::Among(_))) = (&routine.role, &local.value) {
                    let error = Diagnostic::new("a variable of a procedure is initialised with `=`, not `\\in`");
                    return Err(error.label(local.name.span, "here").help("choose its value with `with` in the body"));
                }
                conjuncts.push(initial(local, |value| self.translator(routine).unprimed(value), owners.as_ref()));
            }
        }
        let everywhere = |variable, value| {
            let for_all = |value| at.bind_self(Binding::Function, at.word("ProcSet"), value);
            at.apply("=", [at.word(variable), if algorithm.has_processes() { for_all(value) } else { value }])
        };
        conjuncts.extend(algorithm.procedures().next().map(|_| everywhere("stack", at.tuple([]))));
        conjuncts.extend(self.has_pc().then(|| everywhere("pc", self.first_labels())));
        Ok(at.and(conjuncts))
    }

    fn first_labels(&self) -> Expr {
        let start = |routine: &Routine| self.at.string(first_label(&routine.body).expect("a body starts with a label"));
        let arm = |(process, identity): (&Routine, &Choice)| {
            let at = At(process.name.span);
            match identity {
                Choice::Equal(only) => (at.apply("=", [at.word("self"), only.clone()]), start(process)),
                Choice::Among(set) => (at.apply("\\in", [at.word("self"), set.clone()]), start(process)),
            }
        };
        match self.algorithm.processes().map(arm).collect::<Vec<_>>() {
            arms if arms.len() > 1 => self.at.expr(ExprKind::Case(arms, None)),
            _ => start(self.algorithm.routines.last().expect("an algorithm has a body")),
        }
    }

    /// A use of the action `name` of a routine by the process `identity`.
    fn action(&self, routine: &Routine, name: &Name, identity: &Expr) -> Expr {
        At(name.span).apply(&name.text, is_shared(self.algorithm, routine).then(|| identity.clone()))
    }

    fn any_step(&self, routine: &Routine) -> Vec<Expr> {
        routine.labels().map(|label| self.action(routine, &label.name, &At(label.name.span).word("self"))).collect()
    }

    fn add_actions(&self, routine: &Routine, units: &mut Vec<Unit>) -> Result<(), Diagnostic> {
        let (at, takes_self) = (At(routine.name.span), is_shared(self.algorithm, routine));
        let is_main = matches!(routine.role, Role::Main);
        for (label, action) in self.translator(routine).steps()? {
            let name = match (self.has_pc(), is_main) {
                (true, _) => &label.text,
                (false, true) => "Next",
                (false, false) => &routine.name.text,
            };
            units.push(At(label.span).define(name, takes_self, action));
        }
        if self.has_pc() && !is_main {
            units.push(at.define(&routine.name.text, takes_self, at.or(self.any_step(routine))));
        }
        Ok(())
    }

    fn add_behavior(&self, units: &mut Vec<Unit>) {
        let (at, algorithm) = (self.at, self.algorithm);
        let identity = algorithm.has_processes().then(|| at.word("self"));
        let mut all_done = at.apply("=", [at.index(at.word("pc"), identity.as_ref()), at.string(DONE)]);
        if algorithm.has_processes() {
            all_done = at.bind_self(Binding::Forall, at.word("ProcSet"), all_done);
        }
        let terminates = can_terminate(algorithm) || self.options.keeps_termination && self.has_pc();
        let mut next = self.next_disjuncts();
        if terminates && !self.options.no_done_disjunct {
            let stutter = at.and(vec![all_done.clone(), at.apply("UNCHANGED", [at.word("vars")])]);
            units.push(at.define("Terminating", false, stutter));
            next.push(at.word("Terminating"));
        }
        if self.has_pc() || algorithm.has_processes() {
            units.push(at.define("Next", false, at.or(next)));
        }
        let mut spec =
            vec![at.word("Init"), at.apply("[]", [at.subscripted(Subscripted::MayStutter, at.word("Next"))])];
        spec.extend(self.fairness());
        units.push(at.define("Spec", false, at.and(spec)));
        if terminates {
            units.push(at.define("Termination", false, at.apply("<>", [all_done])));
        }
    }

    fn next_disjuncts(&self) -> Vec<Expr> {
        let at = self.at;
        let whole = |routine: &Routine| self.action(routine, &routine.name, &at.word("self"));
        let mut procedures: Vec<_> = self.algorithm.procedures().map(whole).collect();
        if self.algorithm.has_processes() && !procedures.is_empty() {
            procedures = vec![at.bind_self(Binding::Exists, at.word("ProcSet"), at.or(procedures))];
        }
        let (mut singles, mut others) = (Vec::new(), procedures);
        for routine in &self.algorithm.routines {
            match &routine.role {
                Role::Procedure => {}
                Role::Main => others.extend(self.any_step(routine)),
                Role::Process { identity: Choice::Equal(_), .. } => singles.push(whole(routine)),
                Role::Process { identity: Choice::Among(set), .. } => {
                    others.push(At(routine.name.span).bind_self(Binding::Exists, set.clone(), whole(routine)));
                }
            }
        }
        singles.into_iter().chain(others).collect()
    }

    fn fairness(&self) -> Vec<Expr> {
        let (algorithm, options) = (self.algorithm, self.options);
        let default = options.default_fairness();
        let is_next_fair =
            algorithm.is_fair || options.fair_next || !algorithm.has_processes() && default != Fairness::Unfair;
        let mut conditions =
            Vec::from_iter(is_next_fair.then(|| self.at.subscripted(Subscripted::WeakFairness, self.at.word("Next"))));
        for process in &algorithm.routines {
            let Role::Process { identity, fairness } = &process.role else { continue };
            let form = match if *fairness == Fairness::Unfair { default } else { *fairness } {
                Fairness::Unfair => continue,
                Fairness::Weak => Subscripted::WeakFairness,
                Fairness::Strong => Subscripted::StrongFairness,
            };
            let at = At(process.name.span);
            let of = |identity: &Expr| {
                let routines = self.with_callees(process).into_iter();
                at.and(routines.flat_map(|routine| self.routine_fairness(routine, form, identity)).collect())
            };
            conditions.push(match identity {
                Choice::Equal(only) => of(only),
                Choice::Among(set) => at.bind_self(Binding::Forall, set.clone(), of(&at.word("self"))),
            });
        }
        if options.no_fairness { Vec::new() } else { conditions }
    }

    /// The process, and the procedures that it may reach.
    fn with_callees<'b>(&'b self, process: &'b Routine) -> Vec<&'b Routine> {
        let mut found = IndexMap::from([(&process.name.text, process)]);
        let mut searched = 0;
        while let Some((_, &routine)) = found.get_index(searched) {
            for statement in statements(&routine.body) {
                if let StatementKind::Call(callee, ..) = &statement.kind {
                    found.extend(self.algorithm.procedure(&callee.text).map(|procedure| (&callee.text, procedure)));
                }
            }
            searched += 1;
        }
        found.into_values().collect()
    }

    fn routine_fairness(&self, routine: &Routine, form: Subscripted, identity: &Expr) -> Vec<Expr> {
        let at = At(routine.name.span);
        let marked = |mark| routine.labels().filter(move |label| label.fairness == Some(mark)).map(|label| &label.name);
        let mut exempt: Vec<_> = marked(Fairness::Unfair).map(|label| At(label.span).string(&label.text)).collect();
        let pc = at.index(at.word("pc"), Some(identity));
        let is_elsewhere = match exempt.len() {
            0 | 1 => exempt.pop().map(|only| at.apply("#", [pc, only])),
            _ => Some(at.apply("\\notin", [pc, at.expr(ExprKind::Set(exempt))])),
        };
        let action = at.and(is_elsewhere.into_iter().chain([self.action(routine, &routine.name, identity)]).collect());
        let strong = marked(Fairness::Strong).filter(|_| form == Subscripted::WeakFairness).map(|label| {
            At(label.span).subscripted(Subscripted::StrongFairness, self.action(routine, label, identity))
        });
        [at.subscripted(form, action)].into_iter().chain(strong).collect()
    }
}

/// The conjunct of `Init` for a variable, which is a function on `owners` if there are any.
fn initial(variable: &Declaration, read: impl Fn(&Expr) -> Expr, owners: Option<&Expr>) -> Expr {
    let at = At(variable.name.span);
    let (name, unset) = (at.word(&variable.name.text), Choice::Equal(at.word(DEFAULT_VALUE)));
    match (variable.value.as_ref().unwrap_or(&unset), owners.cloned()) {
        (Choice::Equal(value), None) => at.apply("=", [name, read(value)]),
        (Choice::Among(set), None) => at.apply("\\in", [name, read(set)]),
        (Choice::Equal(value), Some(owners)) => {
            at.apply("=", [name, at.bind_self(Binding::Function, owners, read(value))])
        }
        (Choice::Among(set), Some(owners)) => {
            let functions_to = |range| at.expr(ExprKind::FunctionSet(Box::new(owners.clone()), Box::new(range)));
            let (mut set, mut depends_on_owner) = (read(set), false);
            set.rewrite(&mut |part| depends_on_owner |= part.as_identifier().is_some_and(|name| name.text == "self"));
            if !depends_on_owner {
                return at.apply("\\in", [name, functions_to(set)]);
            }
            let any_set = at.apply("UNION", [at.bind_self(Binding::Map, owners.clone(), set.clone())]);
            let is_in_own_set = at.apply("\\in", [at.index(name.clone(), Some(&at.word("self"))), set]);
            let candidates = at.apply("\\in", [name, functions_to(any_set)]);
            at.and(vec![candidates, at.bind_self(Binding::Forall, owners, is_in_own_set)])
        }
    }
}
