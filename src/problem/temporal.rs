//! Unfolding definitions and constant quantifiers until the temporal structure of a formula shows.
//!
//! Each state or action formula that is left is closed by wrapping it in a LET for each of its free locals.

use super::{Fairness, Origin, Stop, Temporal};
use crate::diagnostic::Diagnostic;
use crate::eval::{EvalError, Evaluator};
use crate::model::{Binder, Builtin, DefId, Expr, ExprId, Fault, Level, LocalId, Pattern, Program};
use crate::value::Value;

pub type Refusal = (Fault, Diagnostic);

/// The most definitions and quantifier instances that one formula may unfold into.
const MAX_UNFOLDINGS: usize = 200_000;
/// The most bindings around a subformula. Only endless recursion comes near it.
const MAX_BINDINGS: usize = 2_000;

/// An expression, and what its free locals stand for.
#[derive(Clone)]
pub struct Place {
    expr: ExprId,
    /// The innermost binding, in `Unfolder::bindings`.
    scope: Option<usize>,
}

struct Binding {
    local: LocalId,
    value: Place,
    /// The value, if a quantifier chose it.
    chosen: Option<Value>,
    outer: Option<usize>,
    depth: usize,
}

/// The closed parts of `[][action]_subscript`. `whole` is `[action]_subscript`.
pub struct BoxedStep {
    pub whole: ExprId,
    pub action: ExprId,
    pub subscript: ExprId,
}

pub struct Unfolder<'p> {
    program: &'p mut Program,
    stop: Stop<'p>,
    bindings: Vec<Binding>,
    unfoldings: usize,
}

impl Place {
    pub fn closed(expr: ExprId) -> Place {
        Place { expr, scope: None }
    }

    fn at(&self, expr: ExprId) -> Place {
        Place { expr, scope: self.scope }
    }
}

pub fn failed_evaluation(error: &EvalError) -> Refusal {
    let diagnostic = Diagnostic::new(error.message.clone());
    let diagnostic =
        error.span.into_iter().fold(diagnostic, |diagnostic, span| diagnostic.label(span, "in this expression"));
    (if error.is_undecided() { Fault::Unsupported } else { Fault::Evaluation }, diagnostic)
}

impl<'p> Unfolder<'p> {
    pub fn new(program: &'p mut Program, stop: Stop<'p>) -> Self {
        Unfolder { program, stop, bindings: Vec::new(), unfoldings: 0 }
    }

    /// Splits `/\` and `\A` for as long as the parts are temporal.
    pub fn conjuncts(&mut self, place: Place) -> Result<Vec<Place>, Refusal> {
        if self.level(&place) < Level::Temporal {
            return Ok(vec![place]);
        }
        let place = self.unfold(place)?;
        let parts = match self.program[place.expr].expr.clone() {
            Expr::And(items) => items.iter().map(|&item| place.at(item)).collect(),
            // If it cannot be expanded, `formula` will say why.
            Expr::Forall(binder, body) if let Ok(instances) = self.instances(&binder, &place.at(body)) => instances,
            _ => return Ok(vec![place]),
        };
        let nested: Result<Vec<_>, _> = parts.into_iter().map(|part| self.conjuncts(part)).collect();
        Ok(nested?.concat())
    }

    pub fn boxed_step(&mut self, conjunct: &Place) -> Result<Option<BoxedStep>, Refusal> {
        let Expr::Always(inner) = self.program[conjunct.expr].expr else { return Ok(None) };
        if self.level(&conjunct.at(inner)) != Level::Action {
            return Ok(None);
        }
        let step = self.unfold(conjunct.at(inner))?;
        let Expr::MayStutter { action, subscript } = self.program[step.expr].expr else { return Ok(None) };
        let [whole, action, subscript] = [step.expr, action, subscript].map(|expr| self.close(&step.at(expr)));
        Ok(Some(BoxedStep { whole, action, subscript }))
    }

    pub fn formula(&mut self, place: &Place) -> Result<Temporal, Refusal> {
        match self.level(place) {
            Level::Constant | Level::State => return Ok(Temporal::State(self.close(place))),
            Level::Action => return Ok(Temporal::Action(self.close(place))),
            Level::Temporal => {}
        }
        let place = self.unfold(place.clone())?;
        let not = |formula| Temporal::Not(Box::new(formula));
        let choice = |test: Temporal, then, other| {
            Temporal::Or(vec![Temporal::And(vec![test.clone(), then]), Temporal::And(vec![not(test), other])])
        };
        let expr = self.program[place.expr].expr.clone();
        let mut part = |expr: ExprId| self.formula(&place.at(expr));
        Ok(match expr {
            Expr::And(items) => Temporal::And(items.iter().copied().map(part).collect::<Result<_, _>>()?),
            Expr::Or(items) => Temporal::Or(items.iter().copied().map(part).collect::<Result<_, _>>()?),
            Expr::Builtin(Builtin::Not, only) => not(part(only[0])?),
            Expr::Builtin(Builtin::Equiv, both) => choice(part(both[0])?, part(both[1])?, not(part(both[1])?)),
            Expr::Implies(premise, conclusion) => Temporal::Or(vec![not(part(premise)?), part(conclusion)?]),
            Expr::If(test, then, other) => choice(part(test)?, part(then)?, part(other)?),
            Expr::Case(arms, Some(other)) => {
                let last = part(other)?;
                arms.iter().try_rfold(last, |rest, &(test, value)| Ok(choice(part(test)?, part(value)?, rest)))?
            }
            Expr::Always(inner) => Temporal::Always(Box::new(part(inner)?)),
            Expr::Eventually(inner) => Temporal::Eventually(Box::new(part(inner)?)),
            Expr::LeadsTo(cause, effect) => Temporal::Always(Box::new(Temporal::Or(vec![
                not(part(cause)?),
                Temporal::Eventually(Box::new(part(effect)?)),
            ]))),
            Expr::Forall(binder, body) => Temporal::And(self.instance_formulas(&binder, &place.at(body))?),
            Expr::Exists(binder, body) => Temporal::Or(self.instance_formulas(&binder, &place.at(body))?),
            Expr::Fair { strong, step, enabled } => {
                let [step, enabled] = [step, enabled].map(|expr| self.close(&place.at(expr)));
                Temporal::Fair(Fairness { strong, step, enabled, origin: self.origin(&place) })
            }
            _ if self.level(&place) < Level::Temporal => self.formula(&place)?,
            Expr::Unsupported(name) => return Err(self.unsupported(&place, &format!("`{name}` cannot be checked"))),
            _ => return Err(self.unsupported(&place, "this form of temporal formula cannot be checked")),
        })
    }

    /// Whether it speaks of what happens eventually, and has no `[][A]_v` that could restrict the steps.
    pub fn is_about_fairness(&mut self, place: &Place) -> bool {
        let closed = self.close(place);
        let mut parts = self.program.reachable(closed).into_iter().map(|id| &self.program[id].expr);
        parts.clone().any(|part| matches!(part, Expr::Fair { .. } | Expr::Eventually(_) | Expr::LeadsTo(..)))
            && !parts.any(|part| matches!(part, Expr::MayStutter { .. }))
    }

    pub fn origin(&self, place: &Place) -> Origin {
        let named = |binding: &Binding| Some((self.program[binding.local].text.clone(), binding.chosen.clone()?));
        let mut bindings: Vec<_> = self.chain(place).filter_map(named).collect();
        bindings.reverse();
        Origin { span: self.program[place.expr].span, bindings }
    }

    fn unsupported(&self, place: &Place, message: &str) -> Refusal {
        (Fault::Unsupported, Diagnostic::new(message).label(self.program[place.expr].span, "in this formula"))
    }

    fn chain(&self, place: &Place) -> impl Iterator<Item = &Binding> {
        std::iter::successors(place.scope.map(|at| &self.bindings[at]), |binding| Some(&self.bindings[binding.outer?]))
    }

    fn value_of(&self, local: LocalId, place: &Place) -> Option<Place> {
        self.chain(place).find(|binding| binding.local == local).map(|binding| binding.value.clone())
    }

    fn bind(&mut self, body: Place, local: LocalId, value: Place, chosen: Option<Value>) -> Place {
        let depth = self.chain(&body).next().map_or(0, |outer| outer.depth + 1);
        self.bindings.push(Binding { local, value, chosen, outer: body.scope, depth });
        Place { scope: Some(self.bindings.len() - 1), ..body }
    }

    fn level(&mut self, place: &Place) -> Level {
        if self.program[place.expr].level == Level::Temporal {
            return Level::Temporal;
        }
        let closed = self.close(place);
        self.program[closed].level
    }

    fn close(&mut self, place: &Place) -> ExprId {
        let (free, span) = (self.program[place.expr].free.clone(), self.program[place.expr].span);
        free.iter().fold(place.expr, |body, &local| {
            let Some(mut value) = self.value_of(local, place) else { return body };
            while let Expr::Local(alias) = self.program[value.expr].expr
                && let Some(meaning) = self.value_of(alias, &value)
            {
                value = meaning;
            }
            let value = match self.program[value.expr].expr {
                Expr::Lambda(def) if !self.program[def].captures.is_empty() => self.close_operator(def, &value),
                _ => self.close(&value),
            };
            self.program.add(Expr::Let { local, value, body }, span)
        })
    }

    /// A `Lambda` without captures that calls `def`.
    fn close_operator(&mut self, def: DefId, place: &Place) -> ExprId {
        let (name, arity) = (self.program[def].name.clone(), self.program[def].params.len());
        let span = name.span;
        let params: Vec<_> = (0..arity).map(|_| self.program.add_local("_", span)).collect();
        let arguments = params.iter().map(|&param| self.program.add(Expr::Local(param), span)).collect();
        let call = self.program.add(Expr::Call(def, arguments), span);
        let body = self.close(&place.at(call));
        let closed = self.program.add_def(name, params, body);
        self.program.add(Expr::Lambda(closed), span)
    }

    /// Follows names, LETs and constant conditions to the formula that they stand for.
    fn unfold(&mut self, mut place: Place) -> Result<Place, Refusal> {
        loop {
            self.count_unfolding(&place)?;
            let unfolded = match self.program[place.expr].expr.clone() {
                Expr::Local(local) => self.value_of(local, &place),
                Expr::Let { local, value, body } => Some(self.bind(place.at(body), local, place.at(value), None)),
                Expr::Call(def, arguments) => Some(self.enter(def, &place, &arguments, &place)),
                Expr::CallLocal(local, arguments) => {
                    let operator = self.value_of(local, &place).map(|operator| self.unfold(operator)).transpose()?;
                    operator.and_then(|at| Some(self.enter(self.program[at.expr].expr.def()?, &at, &arguments, &place)))
                }
                Expr::If(test, then, other) => self.select(&[(test, then)], Some(other), &place)?,
                Expr::Case(arms, other) => self.select(&arms, other, &place)?,
                Expr::Implies(premise, conclusion) => {
                    let truth = self.program.constant(true, self.program[premise].span);
                    self.select(&[(premise, conclusion)], Some(truth), &place)?
                }
                _ => None,
            };
            match unfolded {
                Some(next) => place = next,
                None => return Ok(place),
            }
        }
    }

    fn count_unfolding(&mut self, place: &Place) -> Result<(), Refusal> {
        self.unfoldings += 1;
        let too_deep = self.chain(place).next().is_some_and(|binding| binding.depth > MAX_BINDINGS);
        if self.unfoldings > MAX_UNFOLDINGS || too_deep {
            return Err(self.unsupported(place, "this temporal formula unfolds into too many parts"));
        }
        Ok(())
    }

    fn enter(&mut self, def: DefId, home: &Place, arguments: &[ExprId], site: &Place) -> Place {
        let (params, body) = (self.program[def].params.clone(), home.at(self.program[def].body));
        params
            .into_iter()
            .zip(arguments)
            .fold(body, |body, (param, &value)| self.bind(body, param, site.at(value), None))
    }

    /// The arm that is taken, if constants alone decide that.
    fn select(
        &mut self,
        arms: &[(ExprId, ExprId)],
        other: Option<ExprId>,
        place: &Place,
    ) -> Result<Option<Place>, Refusal> {
        for &(test, value) in arms {
            match self.constant(&place.at(test))?.and_then(|test| test.as_bool()) {
                Some(true) => return Ok(Some(place.at(value))),
                Some(false) => {}
                None => return Ok(None),
            }
        }
        Ok(other.map(|other| place.at(other)))
    }

    fn constant(&mut self, place: &Place) -> Result<Option<Value>, Refusal> {
        let closed = self.close(place);
        let value = (self.program[closed].level == Level::Constant && !self.program[closed].impure)
            .then(|| Evaluator::new(self.program).stop_when(self.stop).constant(closed));
        value.transpose().map_err(|error| failed_evaluation(&error))
    }

    fn instance_formulas(&mut self, binder: &Binder, body: &Place) -> Result<Vec<Temporal>, Refusal> {
        self.instances(binder, body)?.iter().map(|instance| self.formula(instance)).collect()
    }

    /// `body` for each element of the binder's domain.
    fn instances(&mut self, binder: &Binder, body: &Place) -> Result<Vec<Place>, Refusal> {
        let domain = body.at(binder.domain.unwrap_or(body.expr));
        let set = if binder.domain.is_some() { self.constant(&domain)? } else { None };
        let Some(Value::Set(set)) = set else {
            return Err(
                self.unsupported(&domain, "a temporal formula can be quantified over a finite constant set only")
            );
        };
        let (locals, span) = (binder.pattern.locals(), self.program[domain.expr].span);
        let instance = |element: &Value| {
            self.count_unfolding(body)?;
            let values = match binder.pattern {
                Pattern::Single(_) => Some(std::slice::from_ref(element)),
                Pattern::Tuple(_) => element.as_sequence().filter(|items| items.len() == locals.len()),
            };
            let mismatch = || Diagnostic::new(format!("{element} is not a tuple of {} values", locals.len()));
            let values = values.ok_or_else(|| (Fault::Evaluation, mismatch().label(span, "it is in this set")))?;
            Ok(locals.iter().zip(values).fold(body.clone(), |body, (&local, value)| {
                let constant = Place::closed(self.program.constant(value.clone(), span));
                self.bind(body, local, constant, Some(value.clone()))
            }))
        };
        set.elements().iter().map(instance).collect()
    }
}
