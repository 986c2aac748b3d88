//! The action enumerator: the states that satisfy Init, the successors under Next, and ENABLED.
//!
//! An action is read from left to right as a search, as in chapter 14 of *Specifying Systems*. The
//! first `x' = e` assigns, `\/`, `\E` and `x' \in S` branch, and anything else tests. What is left to do
//! after a conjunct is a list on the call stack. A conjunct that reads a variable too early goes to the
//! end of that list, which is sound because conjunction commutes.

use super::assign::Unassigned;
use super::code::{Binding, Code, Op};
use super::draft::{Cells, Draft};
use super::env::{Env, Site, States, View};
use super::error::{ErrorKind, EvalError, EvalResult, invalid};
use super::interpret::{Flow, GO_ON};
use super::limits::MAX_VISITED;
use super::sets::{as_set, cannot_list};
use super::sizes::effort;
use super::{Choices, Evaluator};
use crate::model::VarId;
use crate::value::{Lazy, Value};
use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

/// One enumeration.
pub(super) struct Run<'a> {
    pub draft: &'a Draft<'a>,
    pub goal: Goal,
    pub choices: Choices<'a>,
    /// Receives the action of each way to satisfy the formula. The state is in `draft`.
    pub found: &'a dyn Fn(Site) -> Flow,
    blocked: Option<Observer<'a>>,
    /// How many conjuncts have held on the way here.
    passed: Cell<u32>,
    /// As in TLC, once this many variables are assigned the remaining conjuncts are plain predicates, in
    /// which the left of `\/` guards the right. Never, where variables stay open or were given beforehand.
    complete_at: u32,
    /// Whether the question is only if a given state fits, so that a branch without a value is just not the one.
    is_replay: bool,
    chance: RefCell<fastrand::Rng>,
    /// How many conjuncts have been put off on the way here.
    postponed: Cell<u32>,
}

/// Receives the action, the conjunct and the number of conjuncts before it, for each way that fails.
type Observer<'a> = &'a dyn Fn(Site, Site, u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Initial,
    Successors,
    /// Variables may stay unassigned.
    Enabled,
}

#[derive(Clone, Copy)]
enum Todo<'a> {
    /// Nothing. The site is the last call on the way down through `\/` and `\E`, which names the action.
    Finish(Site<'a>),
    Then(Task<'a>, &'a Todo<'a>),
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Conjuncts(&'a [Code], &'a Env<'a>, &'a States<'a>),
    /// The remaining instances of `\A`.
    Instances(&'a Binding, &'a [Value], &'a Env<'a>, &'a States<'a>),
    Changes(Site<'a>),
    /// The branches of a choice meet here. Those that did nothing since `progress` go on only once.
    Join {
        progress: (u32, u32),
        passed: &'a Cell<bool>,
    },
    /// A task that failed with `error` when this many variables were assigned.
    Retry {
        task: &'a Task<'a>,
        assigned: u32,
        error: &'a EvalError,
    },
}

impl<'a> Run<'a> {
    pub fn new(
        draft: &'a Draft<'a>,
        width: usize,
        goal: Goal,
        choices: Choices<'a>,
        found: &'a dyn Fn(Site) -> Flow,
    ) -> Self {
        let seed = if let Choices::Sample { seed, .. } = choices { seed } else { 0 };
        let chance = RefCell::new(fastrand::Rng::with_seed(seed));
        let is_replay = draft.mark() > 0;
        let complete_at = if is_replay || goal == Goal::Enabled { u32::MAX } else { width as u32 };
        Run {
            draft,
            goal,
            choices,
            found,
            complete_at,
            is_replay,
            blocked: None,
            passed: Cell::new(0),
            chance,
            postponed: Cell::new(0),
        }
    }

    pub fn observed(self, blocked: Observer<'a>) -> Self {
        Run { blocked: Some(blocked), ..self }
    }

    fn progress(&self) -> (u32, u32) {
        (self.draft.mark(), self.postponed.get())
    }

    #[inline]
    fn fail(&self, conjunct: Site, rest: &Todo) -> Flow {
        if let Some(blocked) = self.blocked {
            blocked(rest.action(), conjunct, self.passed.get());
        }
        GO_ON
    }
}

impl<'a> Todo<'a> {
    fn action(&self) -> Site<'a> {
        match self {
            Todo::Finish(action) => *action,
            Todo::Then(_, rest) => rest.action(),
        }
    }

    /// Whether nothing but `\/`, `\E`, LET, calls and a subscript lie above.
    fn names_action(&self) -> bool {
        matches!(self, Todo::Finish(_) | Todo::Then(Task::Changes(_), Todo::Finish(_)))
    }

    /// Hands a copy with `task` at its end to `then`.
    fn with_last(&self, task: Task, then: &dyn Fn(&Todo) -> Flow) -> Flow {
        match *self {
            Todo::Finish(_) => then(&Todo::Then(task, self)),
            Todo::Then(first, rest) => rest.with_last(task, &|rest| then(&Todo::Then(first, rest))),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn with_draft<T>(&self, own: &[VarId], work: impl FnOnce(&Draft) -> T) -> T {
        let cells = self.spare_cells.borrow_mut().pop().unwrap_or_else(|| Cells::new(self.program.variables.len()));
        let draft = Draft::new(cells, own);
        let result = work(&draft);
        self.spare_cells.borrow_mut().push(draft.into_cells());
        result
    }

    pub(super) fn enumerate(&self, formula: Site, run: &Run) -> Flow {
        self.step(formula.code, formula.env, formula.states, &Todo::Finish(formula), run)
    }

    pub(super) fn enabled(&self, action: &Code, own: &[VarId], env: &Env, states: &States) -> EvalResult<bool> {
        let flow = self.with_draft(own, |draft| {
            let states = States { current: states.current, next: View::of(draft) };
            let run =
                Run::new(draft, self.program.state_width, Goal::Enabled, Choices::All, &|_| Ok(ControlFlow::Break(())));
            self.enumerate(Site { code: action, env, states: &states }, &run)
        });
        flow.map(|flow| flow.is_break()).map_err(|mut error| {
            // Some next value may well satisfy what could not be evaluated.
            if error.too_early {
                error.kind = ErrorKind::Unsupported;
            }
            error
        })
    }

    /// For `first \cdot second`: visits the states in which `second` is to hold.
    pub(super) fn through_middle(
        &self,
        first: &Code,
        env: &Env,
        states: &States,
        visit: &dyn Fn(&States) -> Flow,
    ) -> Flow {
        self.with_draft(&[], |draft| {
            let before = States { current: states.current, next: View::of(draft) };
            let found = |_: Site| visit(&States { current: View::of(draft), next: states.next });
            let width = self.program.state_width;
            let run = Run { complete_at: width as u32, ..Run::new(draft, width, Goal::Enabled, Choices::All, &found) };
            self.enumerate(Site { code: first, env, states: &before }, &run)
        })
    }

    /// Satisfies `code` in every way, and goes on with `rest` after each. Whoever branches undoes assignments.
    fn step(&self, code: &Code, env: &Env, states: &States, rest: &Todo, run: &Run) -> Flow {
        let site = Site { code, env, states };
        let later = |error| self.postpone(error, Task::Conjuncts(std::slice::from_ref(code), env, states), rest, run);
        match &code.op {
            Op::And(items) => self.conjuncts(items, env, states, rest, run),
            Op::Or(items, dispatch) => self.joined(rest, run, |rest| {
                // An observer wants to hear of every test that fails.
                let candidates = dispatch
                    .as_ref()
                    .filter(|_| run.blocked.is_none())
                    .and_then(|dispatch| dispatch.table.candidates(&*self.eval(&dispatch.subject, env, states).ok()?));
                match candidates {
                    Some(indices) => self.step_each(indices.map(|index| &items[index]), site, rest, run),
                    None => self.step_each(items.iter(), site, rest, run),
                }
            }),
            Op::Exists(binding) => self.step_exists(site, binding, rest, run),
            Op::If(_) | Op::Case(..) => {
                let arm = self.branch(code, env, states).map(std::slice::from_ref);
                arm.map_or_else(later, |arm| self.conjuncts(arm, env, states, rest, run))
            }
            _ if Self::can_enter(code, env, states) => self.step_inside(site, rest, run),
            _ => match self.settles(site, run) {
                Ok(Some(true)) => self.resume(rest, run),
                Ok(Some(false)) => run.fail(site, rest),
                Ok(None) => self.step_rarely(site, rest, run),
                Err(error) => later(error),
            },
        }
    }

    #[inline]
    fn step_each<'c>(&self, disjuncts: impl Iterator<Item = &'c Code>, site: Site, rest: &Todo, run: &Run) -> Flow {
        let mark = run.draft.mark();
        for disjunct in disjuncts {
            if self.step(disjunct, site.env, site.states, rest, run)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            run.draft.undo_to(mark);
        }
        GO_ON
    }

    #[inline(never)]
    fn step_inside(&self, site: Site, rest: &Todo, run: &Run) -> Flow {
        let finish = Todo::Finish(site);
        let renamed = match (&site.code.op, *rest) {
            (Op::Let(_) | Op::Deep(_), _) => *rest,
            _ if !rest.names_action() => *rest,
            (Op::Call(def, _), Todo::Finish(_)) if !self.program[*def].library => finish,
            (Op::Call(def, _), Todo::Then(changes, _)) if !self.program[*def].library => Todo::Then(changes, &finish),
            _ => Todo::Then(Task::Conjuncts(&[], site.env, site.states), rest),
        };
        let rest = &renamed;
        self.enter(site.code, site.env, site.states, true, |code: &Code, env: &Env| {
            self.step(code, env, site.states, rest, run)
        })
    }

    #[inline(never)]
    fn step_exists(&self, site: Site, binding: &Binding, rest: &Todo, run: &Run) -> Flow {
        let Site { code, env, states } = site;
        let domain = match self.domain(&binding.binder.domain, env, states) {
            Ok(domain) => domain,
            Err(error) => {
                return self.postpone(error, Task::Conjuncts(std::slice::from_ref(code), env, states), rest, run);
            }
        };
        self.joined(rest, run, |rest| {
            self.choose_from(&domain, site, rest, run, &mut |element| {
                self.step(&binding.body, &env.with_element(&binding.binder, element)?, states, rest, run)
            })
        })
        .map_err(|error| self.blame(error, &binding.binder.domain))
    }

    #[inline(never)]
    fn step_rarely(&self, site: Site, rest: &Todo, run: &Run) -> Flow {
        let Site { code, env, states } = site;
        let later = |error| self.postpone(error, Task::Conjuncts(std::slice::from_ref(code), env, states), rest, run);
        match &code.op {
            Op::Implies(sides) => match self.test(&sides[0], env, states) {
                Ok(true) => self.conjuncts(&sides[1..], env, states, rest, run),
                Ok(false) => self.resume(rest, run),
                Err(error) => later(error),
            },
            Op::Forall(binding) => {
                match self.domain(&binding.binder.domain, env, states).and_then(|set| self.list(&set)) {
                    Ok(elements) => self.perform(Task::Instances(binding, &elements, env, states), rest, run),
                    Err(error) if error.is_undecided() && !self.test(code, env, states)? => run.fail(site, rest),
                    Err(error) => later(self.blame(error, &binding.binder.domain)),
                }
            }
            Op::In(sides) | Op::SubsetEq(sides) => {
                let variable = self.open_variable(&sides[0], env, states, run.draft).expect("`settles` found it");
                let candidates = self.domain(&sides[1], env, states).and_then(|set| match code.op {
                    Op::In(_) => Ok(set.into_owned()),
                    _ => Ok(Lazy::PowerSet(as_set(&set)?.clone()).into()),
                });
                let assign_each = |set| {
                    self.choose_from(&set, site, rest, run, &mut |element| {
                        run.draft.assign_copy(variable, element);
                        self.resume(rest, run)
                    })
                };
                candidates.map_or_else(later, assign_each).map_err(|error| self.blame(error, &sides[1]))
            }
            Op::MayStutter(parts) => {
                let mark = run.draft.mark();
                if self.step(&parts[0], env, states, rest, run)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                run.draft.undo_to(mark);
                if self.keeps(&parts[1], env, states, Unassigned::IsKept(run.draft))? {
                    self.resume(rest, run)
                } else {
                    GO_ON
                }
            }
            Op::MustChange(parts) => {
                let changes = Task::Changes(Site { code: &parts[1], ..site });
                self.step(&parts[0], env, states, &Todo::Then(changes, rest), run)
            }
            Op::Apply(parts) => match self.settled(&parts[1], env, states) {
                Ok(argument) => self.step_at(Site { code: &parts[0], ..site }, &argument, rest, run),
                Err(error) => later(error),
            },
            Op::Compose(parts) => {
                let mark = run.draft.mark();
                self.through_middle(&parts[0], env, states, &|middle| {
                    run.draft.undo_to(mark);
                    self.step(&parts[1], env, middle, &Todo::Then(Task::Conjuncts(&[], env, states), rest), run)
                })
            }
            _ => unreachable!("`settles` leaves only these"),
        }
    }

    /// `F[argument]`, where the values of the function `F` are actions.
    fn step_at(&self, function: Site, argument: &Value, rest: &Todo, run: &Run) -> Flow {
        let Site { code, env, states } = function;
        let Op::Function(function) = &code.op else {
            let inside = |code: &Code, env: &Env| self.step_at(Site { code, env, states }, argument, rest, run);
            return self.enter(code, env, states, true, inside);
        };
        self.inside(Site { code, env, states }, function, argument, &Default::default(), |body, env| {
            self.conjuncts(std::slice::from_ref(body), env, states, rest, run)
        })
    }

    fn conjuncts(&self, items: &[Code], env: &Env, states: &States, rest: &Todo, run: &Run) -> Flow {
        let (mut index, mut outcome) = (0, Ok(Some(true)));
        while let Some(code) = items.get(index) {
            outcome = match run.draft.mark() == run.complete_at {
                true => self.test(code, env, states).map(Some),
                false => self.settles(Site { code, env, states }, run),
            };
            let Ok(Some(true)) = outcome else { break };
            index += 1;
        }
        let passed = run.passed.replace(run.passed.get() + index as u32);
        let others = Todo::Then(Task::Conjuncts(items.get(index + 1..).unwrap_or_default(), env, states), rest);
        let flow = match outcome {
            Ok(Some(true)) => self.resume(rest, run),
            Ok(Some(false)) => run.fail(Site { code: &items[index], env, states }, rest),
            Ok(None) => self.step(&items[index], env, states, &others, run),
            Err(error) => self.postpone(error, Task::Conjuncts(&items[index..=index], env, states), &others, run),
        };
        run.passed.set(passed);
        flow
    }

    /// Lets `branches` meet again before `rest`, or a guard that holds in many ways would repeat all that follows.
    #[inline(always)]
    fn joined(&self, rest: &Todo, run: &Run, branches: impl FnOnce(&Todo) -> Flow) -> Flow {
        let passed = Cell::new(false);
        let join = Todo::Then(Task::Join { progress: run.progress(), passed: &passed }, rest);
        branches(if rest.names_action() { rest } else { &join })
    }

    fn resume(&self, todo: &Todo, run: &Run) -> Flow {
        match *todo {
            Todo::Then(task, rest) => self.deeper(|| self.perform(task, rest, run)),
            Todo::Finish(action)
                if run.goal == Goal::Enabled || run.draft.mark() as usize == self.program.state_width =>
            {
                (run.found)(action)
            }
            Todo::Finish(action) => Err(self.incomplete(action, run)),
        }
    }

    fn perform(&self, task: Task, rest: &Todo, run: &Run) -> Flow {
        match task {
            Task::Conjuncts(items, env, states) => self.conjuncts(items, env, states, rest, run),
            Task::Instances(_, [], ..) => self.resume(rest, run),
            Task::Instances(binding, [first, others @ ..], env, states) => {
                self.tick()?;
                let rest = Todo::Then(Task::Instances(binding, others, env, states), rest);
                let env = env.with_element(&binding.binder, first)?;
                self.conjuncts(std::slice::from_ref(&binding.body), &env, states, &rest, run)
            }
            Task::Changes(site) => self.changes(site, matches!(rest, Todo::Finish(_)), rest, run),
            Task::Join { progress, passed } if progress == run.progress() && passed.replace(true) => GO_ON,
            Task::Join { .. } => self.resume(rest, run),
            Task::Retry { task: Task::Changes(site), .. } if run.goal == Goal::Enabled => {
                self.changes(*site, true, rest, run)
            }
            Task::Retry { assigned, error, .. } if assigned == run.draft.mark() => Err(error.clone()),
            Task::Retry { task, .. } => self.perform(*task, rest, run),
        }
    }

    /// The subscript of `<<A>>_v`. Under ENABLED, a variable that is still open at the end is free to change.
    fn changes(&self, subscript: Site, is_last: bool, rest: &Todo, run: &Run) -> Flow {
        let open =
            if is_last && run.goal == Goal::Enabled { Unassigned::Changes(run.draft) } else { Unassigned::IsError };
        match self.keeps(subscript.code, subscript.env, subscript.states, open) {
            Ok(true) => run.fail(subscript, rest),
            Ok(false) => self.resume(rest, run),
            Err(error) => self.postpone(error, Task::Changes(subscript), rest, run),
        }
    }

    #[cold]
    fn postpone(&self, error: EvalError, task: Task, rest: &Todo, run: &Run) -> Flow {
        if !error.too_early {
            return if run.is_replay && !error.is_undecided() { GO_ON } else { Err(error) };
        }
        let retry = Task::Retry { task: &task, assigned: run.draft.mark(), error: &error };
        let postponed = run.postponed.replace(run.postponed.get() + 1);
        let flow = rest.with_last(retry, &|rest| self.resume(rest, run));
        run.postponed.set(postponed);
        flow
    }

    /// Branches over the elements of a set that `run.choices` asks for.
    fn choose_from(
        &self,
        set: &Value,
        site: Site,
        rest: &Todo,
        run: &Run,
        visit: &mut dyn FnMut(&Value) -> Flow,
    ) -> Flow {
        let (mark, mut is_empty) = (run.draft.mark(), true);
        let mut branch = |element: &Value| {
            is_empty = false;
            run.draft.undo_to(mark);
            visit(element)
        };
        let is_listable = set.as_lazy().is_none() || effort(set) <= MAX_VISITED;
        let flow = match run.choices {
            Choices::Sample { width, .. } => {
                let sample = self.sample(set, width, &mut run.chance.borrow_mut())?;
                self.each(&sample.into(), branch)?
            }
            Choices::Witnesses(witnesses) if set.as_lazy().is_some() => {
                let witnesses = Value::set(witnesses.iter().cloned());
                match self
                    .each(&witnesses, |witness| if self.contains(set, witness)? { branch(witness) } else { GO_ON })?
                {
                    ControlFlow::Continue(()) if super::sizes::can_list(set) => self.each(set, branch)?,
                    flow => flow,
                }
            }
            _ if is_listable || run.goal == Goal::Enabled => self.each(set, branch)?,
            _ => return Err(cannot_list(set)),
        };
        if is_empty { run.fail(site, rest) } else { Ok(flow) }
    }

    #[cold]
    fn incomplete(&self, action: Site, run: &Run) -> EvalError {
        let variables = self.program.variables[..self.program.state_width].iter().enumerate();
        let prime = if run.goal == Goal::Initial { "" } else { "'" };
        let missing =
            variables.filter(|&(index, _)| !run.draft.has(index)).map(|(_, name)| format!("`{}{prime}`", name.text));
        let what = match action.code.op {
            Op::Call(def, _) => format!("`{}`", self.program[def].name.text),
            _ => "this formula".to_owned(),
        };
        self.blame(invalid(format!("{what} gives no value to {}", itertools::join(missing, ", "))), action.code)
    }
}
