//! The syntax tree of an algorithm. Both syntaxes give the same one.

use crate::source::Span;
use crate::syntax::ast::{Access, Expr, Name, Unit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fairness {
    #[default]
    Unfair,
    Weak,
    Strong,
}

#[derive(Clone, Debug)]
pub struct Algorithm {
    pub name: Name,
    /// Whether the whole next-state action is weakly fair.
    pub is_fair: bool,
    pub variables: Vec<Declaration>,
    pub definitions: Vec<Unit>,
    pub macros: Vec<Macro>,
    /// The procedures, and then the processes or the main body.
    pub routines: Vec<Routine>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub value: Option<Choice>,
}

#[derive(Clone, Debug)]
pub enum Choice {
    /// `= value`.
    Equal(Expr),
    /// `\in set`.
    Among(Expr),
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Name,
    pub params: Vec<Name>,
    pub body: Block,
}

/// A piece of code with its own labels and variables.
#[derive(Clone, Debug)]
pub struct Routine {
    pub name: Name,
    pub role: Role,
    pub params: Vec<Declaration>,
    pub variables: Vec<Declaration>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum Role {
    Procedure,
    Process {
        identity: Choice,
        fairness: Fairness,
    },
    /// The body of an algorithm without processes.
    Main,
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub label: Option<Label>,
    pub kind: StatementKind,
    /// Of a statement that holds others, only the keyword.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub name: Name,
    /// `Strong` after `:+`, and `Unfair` after `:-`.
    pub fairness: Option<Fairness>,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Assign(Vec<Assignment>),
    If(Expr, Block, Block),
    While(Expr, Block),
    Either(Vec<Block>),
    With(Vec<(Name, Choice)>, Block),
    Await(Expr),
    Print(Expr),
    Assert(Expr),
    Skip,
    Goto(Name),
    Return,
    Call(Name, Vec<Expr>, Resume),
    Macro(Name, Vec<Expr>),
}

/// Where a call returns to. An unlabelled `return` or `goto` after a call is part of it.
#[derive(Clone, Debug)]
pub enum Resume {
    Next,
    Caller,
    At(Name),
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub variable: Name,
    pub path: Vec<Access>,
    pub value: Expr,
}

impl Algorithm {
    pub fn procedure(&self, name: &str) -> Option<&Routine> {
        self.procedures().find(|procedure| procedure.name.text == name)
    }

    pub fn procedures(&self) -> impl Iterator<Item = &Routine> {
        self.routines.iter().filter(|routine| routine.is_procedure())
    }

    pub fn processes(&self) -> impl Iterator<Item = (&Routine, &Choice)> {
        self.routines.iter().filter_map(|routine| match &routine.role {
            Role::Process { identity, .. } => Some((routine, identity)),
            _ => None,
        })
    }

    pub fn has_processes(&self) -> bool {
        self.routines.last().is_some_and(|last| matches!(last.role, Role::Process { .. }))
    }
}

impl Routine {
    pub fn is_procedure(&self) -> bool {
        matches!(self.role, Role::Procedure)
    }

    /// The parameters, and then the variables.
    pub fn locals(&self) -> impl Iterator<Item = &Declaration> {
        self.params.iter().chain(&self.variables)
    }

    /// Calls `change` on every subexpression of the initial values and the body.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        let values = self.params.iter_mut().chain(&mut self.variables).filter_map(|local| local.value.as_mut());
        values.for_each(|value| value.expr_mut().rewrite(change));
        change_statements(&mut self.body, |statement| {
            statement.kind.expressions_mut().into_iter().for_each(|expr| expr.rewrite(change));
        });
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        statements(&self.body).filter_map(|statement| statement.label.as_ref())
    }
}

impl Choice {
    pub fn expr_mut(&mut self) -> &mut Expr {
        let (Choice::Equal(expr) | Choice::Among(expr)) = self;
        expr
    }
}

impl StatementKind {
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(_, yes, no) => vec![yes, no],
            Self::While(_, body) | Self::With(_, body) => vec![body],
            Self::Either(branches) => branches.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If(_, yes, no) => vec![yes, no],
            Self::While(_, body) | Self::With(_, body) => vec![body],
            Self::Either(branches) => branches.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// Without those of the statements inside it.
    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Assign(assignments) => assignments
                .iter_mut()
                .flat_map(|Assignment { path, value, .. }| path.iter_mut().filter_map(Access::key_mut).chain([value]))
                .collect(),
            Self::If(only, ..) | Self::While(only, _) | Self::Await(only) | Self::Print(only) | Self::Assert(only) => {
                vec![only]
            }
            Self::With(choices, _) => choices.iter_mut().map(|(_, choice)| choice.expr_mut()).collect(),
            Self::Call(_, arguments, _) | Self::Macro(_, arguments) => arguments.iter_mut().collect(),
            Self::Either(_) | Self::Skip | Self::Goto(_) | Self::Return => Vec::new(),
        }
    }

    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Goto(_) | Self::Return | Self::Call(..))
    }
}

/// The statements of a block and those inside them, in the order written.
pub fn statements(block: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<_> = block.iter().rev().collect();
    std::iter::from_fn(move || {
        let statement = pending.pop()?;
        pending.extend(statement.kind.blocks().into_iter().flatten().rev());
        Some(statement)
    })
}

/// Changes the statements of a block and those inside them, in the order written.
pub fn change_statements(block: &mut [Statement], mut change: impl FnMut(&mut Statement)) {
    let mut pending: Vec<_> = block.iter_mut().rev().collect();
    while let Some(statement) = pending.pop() {
        change(statement);
        pending.extend(statement.kind.blocks_mut().into_iter().flatten().rev());
    }
}
