//! Sorting the conjuncts of the specification and the properties by the engine that checks them.

use super::temporal::{Place, Refusal, Unfolder};
use super::*;
use crate::diagnostic::Diagnostic;
use crate::eval::Evaluator;
use crate::model::{Builtin, Entries, Expr, Fault, Level, Model};

pub fn split(model: Model, stop: Stop) -> Result<Problem, Rejection> {
    let Model { name, sources, program, entries, notices, algorithm, translations } = model;
    let mut problem = Problem {
        name,
        sources,
        program,
        constants: Vec::new(),
        assumptions: entries.assumptions.clone(),
        behavior: None,
        invariants: entries.invariants.clone(),
        initial_properties: Vec::new(),
        action_properties: Vec::new(),
        liveness: Vec::new(),
        constraints: entries.constraints.clone(),
        action_constraints: entries.action_constraints.clone(),
        check_deadlock: entries.check_deadlock,
        symmetry: Vec::new(),
        view: entries.view.as_ref().map(|view| view.expr),
        alias: entries.alias.as_ref().map(|alias| alias.expr),
        postconditions: entries.postconditions.clone(),
        goal: entries.goal.clone(),
        notices,
        algorithm,
        translations,
    };
    match problem.complete(&entries, stop) {
        Ok(()) => Ok(problem),
        Err((fault, error)) => Err(Rejection { fault, diagnostics: vec![error], sources: problem.sources }),
    }
}

impl Problem {
    fn complete(&mut self, entries: &Entries, stop: Stop) -> Result<(), Refusal> {
        let asks = !entries.invariants.is_empty() || !entries.properties.is_empty() || entries.goal.is_some();
        let mut unreadable = None;
        self.behavior = match (&entries.specification, &entries.init_and_next) {
            (Some(_), _) if self.program.state_width == 0 && !asks => None,
            (Some(specification), _) => Some(self.behavior_of(specification, &mut unreadable, stop)?),
            (_, Some((init, next))) => {
                let sieve = super::Sieve::of(&mut self.program, init.expr);
                Some(Behavior { init: init.expr, sieve, next: next.expr, fairness: Vec::new(), assumed: Vec::new() })
            }
            _ => None,
        };
        match &entries.goal {
            Some(goal) => self.aim_at(goal),
            None => entries.properties.iter().try_for_each(|property| self.add_property(property, stop))?,
        }
        if let Some(refusal) = unreadable.filter(|_| !self.liveness.is_empty()) {
            return Err(refusal);
        }
        if let Some(symmetry) = &entries.symmetry {
            self.use_symmetry(symmetry, entries, stop)?;
        }
        let evaluator = Evaluator::new(&self.program).stop_when(stop);
        let value = |constant: &Formula| evaluator.value(constant.expr, &[], &[], &[]).ok();
        let listed =
            |constant: &Formula| Some((constant.name.clone(), value(constant).filter(|v| v.as_lazy().is_none())?));
        self.constants = entries.constants.iter().filter_map(listed).collect();
        Ok(())
    }

    fn aim_at(&mut self, goal: &Formula) {
        let avoided = self.program.add(Expr::Builtin(Builtin::Not, [goal.expr].into()), self.program[goal.expr].span);
        self.invariants = vec![Formula { name: goal.name.clone(), expr: avoided }];
        self.postconditions.clear();
        self.check_deadlock = false;
    }

    /// A fairness condition that cannot be expanded goes to `unreadable`, as it matters to liveness only.
    fn behavior_of(
        &mut self,
        specification: &Formula,
        unreadable: &mut Option<Refusal>,
        stop: Stop,
    ) -> Result<Behavior, Refusal> {
        let span = self.program[specification.expr].span;
        let (mut initial, mut steps, mut fairness, mut assumed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut unfolder = Unfolder::new(&mut self.program, stop);
        for conjunct in unfolder.conjuncts(Place::closed(specification.expr))? {
            if let Some(step) = unfolder.boxed_step(&conjunct)? {
                steps.push(step);
                continue;
            }
            match unfolder.formula(&conjunct) {
                Err(refusal) if unfolder.is_about_fairness(&conjunct) => *unreadable = Some(refusal),
                Err(refusal) => return Err(refusal),
                Ok(Temporal::State(predicate)) => initial.push(predicate),
                Ok(Temporal::Fair(condition)) => fairness.push(condition),
                Ok(other) => {
                    if matches!(&other, Temporal::Always(inner) if matches!(**inner, Temporal::State(_))) {
                        let place = self.sources.locate(unfolder.origin(&conjunct).span);
                        self.notices.push(format!(
                            "The `[]` conjunct of the specification at {place} restricts liveness checks only."
                        ));
                    }
                    assumed.push(other);
                }
            }
        }
        let lacks = |what: &str| {
            let error = Diagnostic::new(format!("the specification `{}` has no {what}", specification.name));
            (Fault::Config, error.label(span, "expected the form `Init /\\ [][Next]_vars`"))
        };
        let steps = steps.into_iter().map(|step| (step.action, step.subscript));
        let (next, _) = steps.reduce(|a, b| self.conjoin_steps(a, b)).ok_or_else(|| lacks("next-state action"))?;
        let init = match initial[..] {
            [] => return Err(lacks("initial predicate")),
            [only] => only,
            _ => self.program.add(Expr::And(initial.into()), span),
        };
        Ok(Behavior { init, sieve: super::Sieve::of(&mut self.program, init), next, fairness, assumed })
    }

    /// `[A]_v /\ [B]_w` is `[(A /\ [B]_w) \/ (UNCHANGED v /\ B)]_<<v, w>>`.
    fn conjoin_steps(&mut self, (a, v): (ExprId, ExprId), (b, w): (ExprId, ExprId)) -> (ExprId, ExprId) {
        let span = self.program[a].span;
        let mut add = |expr| self.program.add(expr, span);
        let (maybe_b, unchanged) = (add(Expr::MayStutter { action: b, subscript: w }), add(Expr::Unchanged(v)));
        let either = [add(Expr::And([a, maybe_b].into())), add(Expr::And([unchanged, b].into()))];
        (add(Expr::Or(either.into())), add(Expr::Tuple([v, w].into())))
    }

    fn add_property(&mut self, property: &Formula, stop: Stop) -> Result<(), Refusal> {
        let part = |expr| Formula { name: property.name.clone(), expr };
        let Problem { program, invariants, initial_properties, action_properties, liveness, .. } = self;
        let mut unfolder = Unfolder::new(program, stop);
        for conjunct in unfolder.conjuncts(Place::closed(property.expr))? {
            if let Some(step) = unfolder.boxed_step(&conjunct)? {
                action_properties.push(part(step.whole));
                continue;
            }
            match unfolder.formula(&conjunct)? {
                Temporal::State(predicate) => initial_properties.push(part(predicate)),
                Temporal::Always(inner) if let Temporal::State(predicate) = *inner => invariants.push(part(predicate)),
                Temporal::Action(action) => return Err(bare_action(program, property, action)),
                formula => {
                    liveness.push(Liveness {
                        name: property.name.clone(),
                        formula,
                        origin: unfolder.origin(&conjunct),
                    });
                }
            }
        }
        Ok(())
    }

    /// The names of the properties that are state predicates, and so say nothing about later states.
    pub fn properties_of_initial_states_only(&self) -> Vec<&str> {
        let others = self.invariants.iter().chain(&self.action_properties).map(|formula| &formula.name);
        let others: Vec<_> = others.chain(self.liveness.iter().map(|liveness| &liveness.name)).collect();
        let mut names: Vec<_> = self.initial_properties.iter().filter(|part| !others.contains(&&part.name)).collect();
        names.dedup_by_key(|part| &part.name);
        names.retain(|part| self.program[part.expr].level == Level::State);
        names.into_iter().map(|part| part.name.as_str()).collect()
    }
}

fn bare_action(program: &Program, property: &Formula, action: ExprId) -> Refusal {
    let error = Diagnostic::new(format!("`{}` cannot be a PROPERTY", property.name))
        .label(program[action].span, "this is an action")
        .help("to check it on every step, write `[][A]_vars`");
    (Fault::Config, error)
}
