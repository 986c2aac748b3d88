//! From files to the core IR: modules, instances, overrides and levels.

mod annotate;
mod builtin;
mod input;
mod ir;
mod levels;
mod library;
mod loader;
mod memory;
mod resolve;

pub use builtin::Builtin;
pub use input::{Document, Input};
pub use ir::*;
pub use memory::Memory;

use crate::diagnostic::Diagnostic;
use crate::pluscal::{Outline, Stored};
use crate::source::{Sources, Span};
use crate::value::Value;

/// A spec and its configuration, with every name resolved.
pub struct Model {
    /// The name of the root module.
    pub name: String,
    pub sources: Sources,
    pub program: Program,
    pub entries: Entries,
    pub notices: Vec<String>,
    /// The PlusCal algorithm that the spec is translated from.
    pub algorithm: Option<Outline>,
    /// For each module, how its stored PlusCal translation relates to its algorithm.
    pub translations: Vec<Stored>,
}

/// The closed expressions that the spec, the configuration and the command line single out.
#[derive(Default)]
pub struct Entries {
    pub assumptions: Vec<Formula>,
    /// The constants without parameters that have a value.
    pub constants: Vec<Formula>,
    pub specification: Option<Formula>,
    pub init_and_next: Option<(Formula, Formula)>,
    pub invariants: Vec<Formula>,
    pub properties: Vec<Formula>,
    pub constraints: Vec<Formula>,
    pub action_constraints: Vec<Formula>,
    pub symmetry: Option<Formula>,
    pub view: Option<Formula>,
    pub alias: Option<Formula>,
    pub postconditions: Vec<Formula>,
    pub check_deadlock: bool,
    /// [`Input::reach`].
    pub goal: Option<Formula>,
    /// The expression of [`Purpose::Evaluate`].
    pub expression: Option<Formula>,
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// The name in the configuration, which the parts of one property share.
    pub name: String,
    pub expr: ExprId,
}

/// What a model is loaded for, which decides how complete its configuration must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose<'a> {
    /// Constants need no values.
    Parse,
    /// Only the constants that this expression uses need values.
    Evaluate(&'a str),
    Check,
}

/// Why an input cannot be checked.
#[derive(Clone)]
pub struct Rejection {
    pub fault: Fault,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Spec,
    Config,
    /// A constant expression that shapes the problem has no value.
    Evaluation,
    /// The input is legal, but no engine can decide it.
    Unsupported,
}

/// Reads and resolves a spec. It recurses as deeply as expressions nest, so it needs a large stack.
pub fn load(input: &Input, purpose: Purpose) -> Result<Model, Rejection> {
    let arenas = loader::Arenas::default();
    resolve::resolve(loader::Loader::new(input, &arenas), input, purpose)
}

/// Parses the root module, and nothing that it names.
pub fn check_syntax(input: &Input) -> Result<(), Rejection> {
    let arenas = loader::Arenas::default();
    let mut loader = loader::Loader::new(input, &arenas);
    match loader.root() {
        Ok(_) => Ok(()),
        Err(diagnostics) => Err(Rejection { fault: Fault::Spec, diagnostics, sources: loader.sources }),
    }
}

impl Program {
    pub fn constant(&mut self, value: impl Into<Value>, span: Span) -> ExprId {
        self.add(Expr::Const(value.into()), span)
    }

    pub fn add_local(&mut self, text: &str, span: Span) -> LocalId {
        self.locals.push(Name { text: text.into(), span });
        LocalId(self.locals.len() as u32 - 1)
    }

    /// The state variables.
    pub fn state_variables(&self) -> &[Name] {
        &self.variables[..self.state_width]
    }
}
