//! Who takes a step: an action with its arguments, or a PlusCal process at a label.

use super::Narrator;
use crate::explain::Action;
use crate::model::{Builtin, Expr, ExprId};
use crate::report::words::shorten;
use crate::source::Span;
use crate::value::Value;
use itertools::Itertools;

/// The step with which a PlusCal algorithm that has finished stays put.
pub const TERMINATING: &str = "Terminating";
const DONE: &str = "Done";

#[derive(Clone, Default)]
pub struct Role {
    pub title: String,
    /// The process: in PlusCal by name, and otherwise the action's first argument, or else the action.
    pub lane: String,
    /// The label, or the action's name. Absent for a process that has finished.
    pub span: Option<Span>,
    /// The variables that a PlusCal step assigns as a whole, even if it leaves their values as they were.
    pub assigns: Vec<String>,
}

impl Narrator<'_> {
    /// `first` is the first state of the trace, in which each process is at one of its own labels.
    pub fn step(&self, from: &[Value], to: &[Value], first: &[Value]) -> Role {
        match self.explainer.step(from, to) {
            Some(action) => self.role(&action, first),
            None => Role { title: "Next".into(), lane: "Next".into(), ..Role::default() },
        }
    }

    pub(super) fn role(&self, action: &Action, first: &[Value]) -> Role {
        let argument = action.arguments.first().map(|(_, value)| value);
        if let Some(role) = self.at_label(&action.name, argument, first) {
            let assigns = action.def.map(|def| self.assigned(self.problem.program[def].body)).unwrap_or_default();
            return Role { assigns, ..role };
        }
        let arguments = action.arguments.iter().map(|(_, value)| shorten(&value.to_string())).join(", ");
        let title = if arguments.is_empty() { action.name.clone() } else { format!("{}({arguments})", action.name) };
        let mut processes = self.problem.algorithm.iter().flat_map(|algorithm| &algorithm.processes);
        let lane = match argument {
            // An algorithm whose processes have one label each needs no `pc`.
            Some(id) if processes.any(|process| process.name.text == action.name) => format!("{} {id}", action.name),
            Some(Value::Int(id)) => format!("#{id}"),
            Some(id @ (Value::Model(_) | Value::Str(_))) => id.to_string(),
            _ => action.name.clone(),
        };
        Role { title, lane, span: Some(action.span), assigns: Vec::new() }
    }

    fn assigned(&self, action: ExprId) -> Vec<String> {
        let program = &self.problem.program;
        match &program[action].expr {
            Expr::And(parts) => parts.iter().flat_map(|&part| self.assigned(part)).collect(),
            Expr::Builtin(Builtin::Eq, sides)
                if let Expr::Prime(primed) = program[sides[0]].expr
                    && let Expr::Var(variable) = program[primed].expr
                    && !matches!(program[sides[1]].expr, Expr::Except(..))
                    && !matches!(program[sides[1]].expr, Expr::Var(same) if same == variable) =>
            {
                vec![program[variable].text.clone()]
            }
            _ => Vec::new(),
        }
    }

    fn at_label(&self, label: &str, process: Option<&Value>, first: &[Value]) -> Option<Role> {
        let step = self.problem.algorithm.as_ref()?.steps.iter().find(|step| step.action == label)?;
        let lane = self.process_name(process, first).unwrap_or_else(|| match process {
            Some(id) => format!("{} {id}", step.owner),
            None => step.owner.clone(),
        });
        Some(Role {
            title: format!("{lane} at {}", step.label.text),
            lane,
            span: Some(step.label.span),
            ..Role::default()
        })
    }

    /// The name of the process with this identifier, or of the algorithm if it has no processes.
    fn process_name(&self, id: Option<&Value>, first: &[Value]) -> Option<String> {
        let (algorithm, pc) = (self.problem.algorithm.as_ref()?, self.pc(first)?);
        let label = match id {
            Some(id) => pc.as_func()?.get(id)?,
            None => pc,
        };
        let owner = &algorithm.steps.iter().find(|step| Some(step.action.as_str()) == label.as_str())?.owner;
        let is_single = algorithm.processes.iter().any(|process| process.name.text == *owner && !process.is_set);
        Some(id.filter(|_| !is_single).map_or_else(|| owner.clone(), |id| format!("{owner} {id}")))
    }

    fn pc<'s>(&self, state: &'s [Value]) -> Option<&'s Value> {
        self.problem.algorithm.as_ref()?;
        state.get(self.problem.program.state_variables().iter().position(|name| name.text == "pc")?)
    }

    /// The step that each PlusCal process is about to take.
    pub(super) fn positions(&self, state: &[Value], first: &[Value]) -> Vec<Role> {
        let position = |id: Option<&Value>, label: &Value| match label.as_str()? {
            DONE => self.process_name(id, first).map(|lane| Role {
                title: format!("{lane} is done"),
                lane,
                ..Role::default()
            }),
            label => self.at_label(label, id, first),
        };
        match self.pc(state) {
            Some(Value::Func(pc)) => pc.iter().filter_map(|(id, label)| position(Some(id), label)).collect(),
            Some(label) => Vec::from_iter(position(None, label)),
            None => Vec::new(),
        }
    }
}
