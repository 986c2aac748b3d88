//! Why a predicate is false, and why an action takes no step.

use super::code::{Binding, Code, Op};
use super::enumerate::Run;
use super::env::{Env, Site, States};
use super::error::{EvalResult, brief};
use super::interpret::{GO_ON, stop_if};
use super::{Choices, Evaluator};
use crate::model::{DefId, Expr, ExprId};
use crate::source::Span;
use crate::value::{Lazy, Value};
use std::cell::RefCell;

const MAX_VALUES: usize = 6;

/// A false conjunct.
#[derive(Clone, Debug, Default)]
pub struct Reason {
    /// The innermost conjunct of the user's that is false.
    pub span: Span,
    /// The quantified names and the parameters that matter.
    pub witnesses: Vec<(String, Value)>,
    /// The first few of its operands that are not constant.
    pub values: Vec<(Span, Value)>,
    /// The definitions entered on the way, outermost first.
    pub within: Vec<String>,
    /// For `\in` and `\subseteq`: the part of the left side that does not fit, in words.
    pub misfit: Option<String>,
    /// For a guard: how many conjuncts of its action held before it.
    pub passed: u32,
}

/// An action with its arguments, as [`super::Step`] names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub name: String,
    pub def: Option<DefId>,
    /// The name in the definition, or the formula if there is none.
    pub span: Span,
    pub arguments: Vec<(String, Value)>,
}

impl Evaluator<'_> {
    /// `None` if the closed predicate holds, or has no value.
    pub fn why_false(&self, predicate: ExprId, current: &[Value], next: &[Value]) -> Option<Reason> {
        let explain = |code: &Code| {
            let site = Site { code, env: &Env::of_values(&[]), states: &States::new(current, next) };
            Ok((!self.test(code, site.env, site.states)?).then(|| self.reason(site)))
        };
        self.run(predicate, current, explain).ok()?
    }

    /// The instances of the actions in `action` that take no step from `current`, each with the guard that
    /// stops the branch that gets furthest. If `next` is not empty, only a step to that state counts.
    pub fn blocked(&self, action: ExprId, current: &[Value], next: &[Value]) -> Vec<(Action, Reason)> {
        let (taken, blocked) = (RefCell::new(Vec::new()), RefCell::new(Vec::<(Action, Reason)>::new()));
        let found = |action: Site| {
            taken.borrow_mut().push(self.action(action));
            GO_ON
        };
        let note = |action: Site, conjunct: Site, passed: u32| {
            let (action, mut blocked) = (self.action(action), blocked.borrow_mut());
            let reason = || Reason { passed, ..self.reason(conjunct) };
            match blocked.iter_mut().find(|(other, _)| *other == action) {
                Some((_, known)) if known.passed < passed => *known = reason(),
                Some(_) => {}
                None => blocked.push((action, reason())),
            }
        };
        // After an error, what was found before it is still true.
        let _ = self.with_search(action, Some(current), next, |formula, draft, goal| {
            self.enumerate(
                formula,
                &Run::new(draft, self.program.state_width, goal, Choices::All, &found).observed(&note),
            )
        });
        blocked.take().into_iter().filter(|(action, _)| !taken.borrow().contains(action)).collect()
    }

    /// The variables in the subscript of `[A]_v`, before and after a step. A part that is no variable has no name.
    pub fn subscript(
        &self,
        property: ExprId,
        current: &[Value],
        next: &[Value],
    ) -> Vec<(Result<String, Span>, Value, Value)> {
        let mut parts = Vec::new();
        let states = States::new(current, next);
        let _ =
            self.run(property, current, |code| self.subscript_parts(code, &Env::of_values(&[]), &states, &mut parts));
        parts
    }

    fn subscript_parts(
        &self,
        code: &Code,
        env: &Env,
        states: &States,
        parts: &mut Vec<(Result<String, Span>, Value, Value)>,
    ) -> EvalResult<()> {
        let name = match &code.op {
            Op::MayStutter(step) => return self.subscript_parts(&step[1], env, states, parts),
            Op::Fields(_, items) => {
                return items.iter().try_for_each(|item| self.subscript_parts(item, env, states, parts));
            }
            Op::Var(variable) => Ok(self.program.variables[*variable].text.clone()),
            Op::Mapped(variable, _) => Ok(self.program[*variable].text.clone()),
            _ if Self::can_enter(code, env, states) => {
                return self.enter(code, env, states, false, |code: &Code, env: &Env| {
                    self.subscript_parts(code, env, states, parts)
                });
            }
            _ => Err(self.program[code.id].span),
        };
        parts.push((name, self.settled(code, env, states)?, self.settled(code, env, &states.primed())?));
        Ok(())
    }

    pub(super) fn action(&self, site: Site) -> Action {
        let Op::Call(def, arguments) = &site.code.op else {
            return Action {
                name: "Next".into(),
                def: None,
                span: self.program[site.code.id].span,
                arguments: Vec::new(),
            };
        };
        let definition = &self.program[*def];
        let arguments = definition.params.iter().zip(arguments).filter_map(|(&param, argument)| {
            Some((self.program[param].text.clone(), self.settled(argument, site.env, site.states).ok()?))
        });
        Action {
            name: definition.name.text.clone(),
            def: Some(*def),
            span: definition.name.span,
            arguments: arguments.collect(),
        }
    }

    fn reason(&self, site: Site) -> Reason {
        let mut reason = Reason { span: self.program[site.code.id].span, ..Reason::default() };
        // An error only ends the descent early.
        let _ = self.descend(site, &mut reason);
        reason
    }

    /// Narrows `reason` down to the part of a false formula that makes it false.
    fn descend(&self, site: Site, reason: &mut Reason) -> EvalResult<()> {
        let Site { code, env, states } = site;
        if matches!(code.op, Op::Const(_)) {
            return Ok(());
        }
        reason.span = self.program[code.id].span;
        let part = match &code.op {
            Op::And(items) => self.first_with(items, false, env, states)?,
            Op::Or(items, _) if items.len() == 1 => items.first(),
            Op::Implies(sides) => Some(&sides[1]),
            Op::If(_) | Op::Case(..) => Some(self.branch(code, env, states)?),
            Op::Once(constant) => Some(&constant.code),
            Op::Prime(inner) => return self.descend(Site { code: inner, env, states: &states.primed() }, reason),
            Op::Forall(binding) => {
                return self.with_witness(site, binding, false, reason, &|site, reason| self.descend(site, reason));
            }
            _ if self.is_users_call(site) => {
                if let Op::Call(def, _) = code.op {
                    reason.within.push(self.program[def].name.text.clone());
                }
                return self.enter(code, env, states, false, |code: &Code, env: &Env| {
                    self.descend(Site { code, env, states }, reason)
                });
            }
            _ => None,
        };
        match part {
            Some(code) => self.descend(Site { code, ..site }, reason),
            None => self.evidence(site, reason),
        }
    }

    /// Collects the values that settle a formula, true or false.
    fn evidence(&self, site: Site, reason: &mut Reason) -> EvalResult<()> {
        let Site { code, env, states } = site;
        let mut each = |items: &[Code]| items.iter().try_for_each(|code| self.evidence(Site { code, ..site }, reason));
        match &code.op {
            Op::Not(inner) => each(std::slice::from_ref(inner)),
            Op::And(items) | Op::Or(items, _) => {
                let decisive = self.first_with(items, matches!(code.op, Op::Or(..)), env, states)?;
                each(decisive.map_or(items, std::slice::from_ref))
            }
            Op::Implies(sides) => each(&sides[..]),
            Op::Exists(binding) | Op::Forall(binding) => {
                let wanted = matches!(code.op, Op::Exists(_));
                self.with_witness(site, binding, wanted, reason, &|site, reason| self.evidence(site, reason))
            }
            Op::Unchanged(inner) => {
                let changes = |(name, before, after): (Result<String, Span>, Value, Value)| {
                    Some(format!("`{}` changes from {} to {}", name.ok()?, brief(&before), brief(&after)))
                        .filter(|_| before != after)
                };
                let mut parts = Vec::new();
                self.subscript_parts(inner, env, states, &mut parts)?;
                reason.misfit = parts.into_iter().find_map(changes);
                Ok(())
            }
            Op::Eq(sides) | Op::Neq(sides) | Op::Binary(_, sides) => self.operands(&sides[..], site, reason),
            Op::In(sides) | Op::SubsetEq(sides) => {
                self.operands(&sides[..], site, reason)?;
                let (left, right) = (self.settled(&sides[0], env, states)?, self.owned(&sides[1], env, states)?);
                let set = if matches!(code.op, Op::In(_)) { right } else { Lazy::PowerSet(right).into() };
                reason.misfit = reason.misfit.take().or(self.misfit(&left, &set, String::new())?);
                Ok(())
            }
            Op::Call(def, arguments) => self.operands(&arguments[..self.program[*def].params.len()], site, reason),
            Op::Builtin(_, arguments) => self.operands(arguments, site, reason),
            _ => self.operands(std::slice::from_ref(code), site, reason),
        }
    }

    fn operands(&self, operands: &[Code], site: Site, reason: &mut Reason) -> EvalResult<()> {
        for code in operands {
            let Ok(value) = self.owned(code, site.env, site.states) else { continue };
            let node = &self.program[code.id];
            match (&code.op, &node.expr) {
                (Op::Const(_) | Op::Once(_), _) if value.as_int().is_none() => {}
                (_, Expr::Local(local)) => note(&mut reason.witnesses, (self.program[*local].text.clone(), value)),
                _ if reason.values.len() < MAX_VALUES && value.as_lazy().is_none() => {
                    note(&mut reason.values, (node.span, value))
                }
                _ => {}
            }
            if let Op::Apply(parts) = &code.op
                && matches!(parts[1].op, Op::Bound(_) | Op::Named(_))
            {
                self.operands(&parts[1..], site, reason)?;
            }
        }
        Ok(())
    }

    /// Goes on with the body of a quantifier, for the first element that gives it the truth value `wanted`.
    fn with_witness(
        &self,
        site: Site,
        binding: &Binding,
        wanted: bool,
        reason: &mut Reason,
        then: &dyn Fn(Site, &mut Reason) -> EvalResult<()>,
    ) -> EvalResult<()> {
        let (Expr::Exists(binder, _) | Expr::Forall(binder, _)) = &self.program[site.code.id].expr else {
            return Ok(());
        };
        let domain = self.domain(&binding.binder.domain, site.env, site.states)?;
        let flow = self.each_bound(&binding.binder, &domain, site.env, |_, env| {
            let is_witness = self.test(&binding.body, env, site.states)? == wanted;
            if is_witness {
                let names = binder.pattern.locals().iter().map(|&local| self.program[local].text.clone());
                reason.witnesses.extend(names.zip(env.values.iter().cloned()));
                then(Site { code: &binding.body, env, states: site.states }, reason)?;
            }
            Ok(stop_if(is_witness))
        })?;
        if flow.is_break() { Ok(()) } else { self.operands(std::slice::from_ref(&binding.binder.domain), site, reason) }
    }

    fn first_with<'c>(
        &self,
        items: &'c [Code],
        truth: bool,
        env: &Env,
        states: &States,
    ) -> EvalResult<Option<&'c Code>> {
        let with_truth = |item| self.test(item, env, states).map(|found| (found == truth).then_some(item)).transpose();
        items.iter().find_map(with_truth).transpose()
    }

    fn is_users_call(&self, site: Site) -> bool {
        Self::can_enter(site.code, site.env, site.states)
            && !matches!(site.code.op, Op::Call(def, _) if self.program[def].library)
    }

    /// The innermost part of `value` that keeps it out of `set`, if that is a proper part.
    fn misfit(&self, value: &Value, set: &Value, path: String) -> EvalResult<Option<String>> {
        if self.contains(set, value)? {
            return Ok(None);
        }
        let at = |key: &Value| {
            key.as_field_name().map_or_else(|| format!("{path}[{key}]"), |field| format!("{path}.{field}"))
        };
        let parts: Vec<(&Value, &Value, String)> = match (set.as_lazy(), value) {
            (Some(Lazy::PowerSet(base)), Value::Set(elements)) => {
                elements.iter().map(|element| (element, base, path.clone())).collect()
            }
            (Some(Lazy::FunctionSet(_, range) | Lazy::Seq(range)), Value::Func(func)) => {
                func.iter().map(|(key, item)| (item, range, at(key))).collect()
            }
            (Some(Lazy::RecordSet(names, sets)), Value::Func(func)) if names == func.domain() => {
                func.iter().zip(sets).map(|((key, item), set)| (item, set, at(key))).collect()
            }
            _ => Vec::new(),
        };
        for (part, set, path) in parts {
            if !self.contains(set, part)? {
                let place = if path.is_empty() { String::new() } else { format!("at {path}, ") };
                return Ok(self
                    .misfit(part, set, path)?
                    .or_else(|| Some(format!("{place}{} is not in {}", brief(part), brief(set)))));
            }
        }
        Ok(None)
    }
}

fn note<T: PartialEq>(known: &mut Vec<T>, item: T) {
    if !known.contains(&item) {
        known.push(item);
    }
}
