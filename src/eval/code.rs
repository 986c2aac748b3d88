//! The form in which expressions run: a tree whose locals are places in an [`Env`](super::env::Env).

use super::dispatch::Dispatch;
use super::functions::Table;
use crate::model::{Builtin, DefId, ExprId, VarId};
use crate::value::{Set, Value};
use std::cell::OnceCell;

pub(super) struct Code {
    pub op: Op,
    pub id: ExprId,
    pub memo: Option<Box<super::memo::Memo>>,
    /// Whether it is written in a built-in module, so that errors blame its caller.
    pub library: bool,
    /// Whether it is a constant, a name or a variable, or one of them applied to such.
    pub is_path: bool,
    /// Whether it may turn out to be just a variable, primed or not.
    pub may_be_variable: bool,
    /// Whether it may be a function constructor, which is applied without being built.
    pub may_be_constructor: bool,
    /// Whether, as a conjunct of a next-state action, it can neither assign nor branch.
    pub is_guard: bool,
}

/// The binding with this index, in the frame this many links up.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub up: u32,
    pub index: u32,
    /// Whether the frame holds slots rather than plain values.
    pub by_name: bool,
}

pub(super) enum Op {
    Const(Value),
    Var(usize),
    /// A primed variable.
    Next(usize),
    /// A local that is a plain value.
    Bound(Place),
    /// A local that is passed by name.
    Named(Place),
    Mapped(VarId, Box<Code>),
    /// A closed constant expression.
    Once(Box<Constant>),
    /// Makes room on the stack, in a deeply nested expression.
    Deep(Box<Code>),
    Let(Box<[Code; 2]>),
    /// The arguments, then the captures.
    Call(DefId, Box<[Code]>),
    /// An operator, and its captures.
    Lambda(DefId, Box<[Code]>),
    CallNamed(Place, Box<[Code]>),

    Not(Box<Code>),
    Eq(Box<[Code; 2]>),
    Neq(Box<[Code; 2]>),
    In(Box<[Code; 2]>),
    SubsetEq(Box<[Code; 2]>),
    Binary(Builtin, Box<[Code; 2]>),
    Builtin(Builtin, Box<[Code]>),
    /// `UNION` of a `SetOf` or `Map`, whose members need not be listed.
    UnionOf(Box<Code>),

    And(Box<[Code]>),
    Or(Box<[Code]>, Option<Box<Dispatch>>),
    Implies(Box<[Code; 2]>),
    If(Box<[Code; 3]>),
    Case(Box<[[Code; 2]]>, Option<Box<Code>>),
    Exists(Box<Binding>),
    Forall(Box<Binding>),
    Choose(Box<Binding>),

    SetOf(Box<[Code]>),
    Filter(Box<Constructor>),
    Map(Box<[Binder]>, Box<Code>),
    Function(Box<Constructor>),
    Apply(Box<[Code; 2]>),
    Except(Box<Code>, Box<[Update]>),
    /// A tuple or a record: its domain, and the value at each key.
    Fields(Set, Box<[Code]>),
    RecordSet(Set, Box<[Code]>),

    Prime(Box<Code>),
    Unchanged(Box<Code>),
    /// The action and the subscript, here and in `MustChange`.
    MayStutter(Box<[Code; 2]>),
    MustChange(Box<[Code; 2]>),
    Enabled(Box<Code>, Box<[VarId]>),
    Compose(Box<[Code; 2]>),

    /// The message for an expression that has no value here.
    Unsupported(Box<str>),
}

pub(super) struct Binder {
    /// The length of a tuple pattern.
    pub arity: Option<usize>,
    pub domain: Code,
}

pub(super) struct Binding {
    pub binder: Binder,
    pub body: Code,
}

/// A filter or a function, which becomes a closure if its domain cannot be listed.
pub(super) struct Constructor {
    pub binding: Binding,
    /// Whether a frame that holds the function itself lies between the binder's and the outer ones.
    pub recursive: bool,
    /// The free locals.
    pub free: Box<[Code]>,
}

/// `@` is a frame around `value`.
pub(super) struct Update {
    pub path: Box<[Code]>,
    pub value: Code,
}

pub(super) struct Constant {
    pub code: Code,
    pub value: OnceCell<Value>,
    /// The value as a domain: listed, unless it is large.
    pub listed: OnceCell<Value>,
    /// The value as a function to apply, or `None` if its points are computed one by one, into `points`.
    pub whole: OnceCell<Option<Value>>,
    pub points: Table,
}
