//! The core IR. Names, modules, instances and overrides are gone; spans remain.
//!
//! Nodes are only ever appended, so an [`ExprId`] stays valid. A node may have several parents.

use super::Builtin;
use crate::source::Span;
use crate::value::{Symbols, Value};
use std::ops::Index;

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident, $item:ty, $field:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$name> for Program {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$field[id.index()]
            }
        }
    };
}

index_type!(ExprId, Node, nodes);
index_type!(DefId, Def, defs);
index_type!(VarId, Name, variables);
index_type!(
    /// A bound variable, a parameter or a LET name. Each binding site has its own.
    LocalId, Name, locals
);

#[derive(Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub defs: Vec<Def>,
    /// The `state_width` state variables, then the variables of instantiated modules.
    pub variables: Vec<Name>,
    pub state_width: usize,
    pub locals: Vec<Name>,
    pub symbols: Symbols,
    pub memory: super::Memory,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// An operator: top-level, LAMBDA, or from a LET if it has parameters or is RECURSIVE.
#[derive(Clone, Debug)]
pub struct Def {
    pub name: Name,
    /// Bound by name: priming a parameter primes the argument, and an unused one is not evaluated.
    pub params: Vec<LocalId>,
    /// The other free locals of `body`. They keep the binding that they have at the `Call` or `Lambda`.
    pub captures: Vec<LocalId>,
    pub body: ExprId,
    /// Whether it can reach itself through calls.
    pub recursive: bool,
    /// Whether it comes from a built-in module, so that messages should point at its caller.
    pub library: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Constant,
    State,
    Action,
    Temporal,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub expr: Expr,
    pub span: Span,
    /// The level when every free local is a constant. A primed local counts as `Action`.
    pub level: Level,
    /// The free locals, sorted, with the captures of the definitions that it names.
    pub free: Box<[LocalId]>,
    /// Whether it may reach a builtin that is not [`Builtin::is_pure`]: never fold or cache it.
    pub impure: bool,
}

/// `x \in S` or `<<x, y>> \in S`. Without a domain it has no value, but it may stand in unused definitions.
#[derive(Clone, Debug)]
pub struct Binder {
    pub pattern: Pattern,
    pub domain: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Single(LocalId),
    Tuple(Box<[LocalId]>),
}

/// `![a][b] = value`. A field is a string constant in `path`; `![a, b]` is one tuple.
#[derive(Clone, Debug)]
pub struct Update {
    pub path: Box<[ExprId]>,
    /// `@`.
    pub old: LocalId,
    pub value: ExprId,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Const(Value),
    /// A state variable.
    Var(VarId),
    /// A variable of an instantiated module, and what the INSTANCE puts in its place. It means that
    /// expression, except when primed inside an `Enabled` that lists it.
    Mapped(VarId, ExprId),
    Local(LocalId),
    /// `LET local == value IN body`, by name.
    Let {
        local: LocalId,
        value: ExprId,
        body: ExprId,
    },
    Call(DefId, Box<[ExprId]>),
    /// An operator passed as an argument. One that is passed on again is a plain `Local`.
    Lambda(DefId),
    /// A call of an operator parameter.
    CallLocal(LocalId, Box<[ExprId]>),
    Builtin(Builtin, Box<[ExprId]>),

    And(Box<[ExprId]>),
    Or(Box<[ExprId]>),
    Implies(ExprId, ExprId),
    If(ExprId, ExprId, ExprId),
    /// The arms as (condition, value), and OTHER.
    Case(Box<[(ExprId, ExprId)]>, Option<ExprId>),
    /// Several binders become nested quantifiers.
    Exists(Binder, ExprId),
    Forall(Binder, ExprId),
    Choose(Binder, ExprId),

    SetOf(Box<[ExprId]>),
    Filter(Binder, ExprId),
    Map(Box<[Binder]>, ExprId),
    /// `[x \in S |-> body]`. Several binders become one tuple pattern over their product.
    /// `this` names the function inside `body` when it is recursive.
    Function {
        this: Option<LocalId>,
        binder: Binder,
        body: ExprId,
    },
    /// `f[x]`, `f[<<x, y>>]` or `r.field`.
    Apply(ExprId, ExprId),
    Except(ExprId, Box<[Update]>),
    Tuple(Box<[ExprId]>),
    /// Fields are strings in ascending [`Value`] order, here and in `RecordSet`.
    Record(Box<[(Value, ExprId)]>),
    RecordSet(Box<[(Value, ExprId)]>),

    Prime(ExprId),
    Unchanged(ExprId),
    /// `[action]_subscript`.
    MayStutter {
        action: ExprId,
        subscript: ExprId,
    },
    /// `<<action>>_subscript`.
    MustChange {
        action: ExprId,
        subscript: ExprId,
    },
    /// `own` lists the `Mapped` variables of the instance in whose module the ENABLED is written.
    Enabled {
        action: ExprId,
        own: Box<[VarId]>,
    },
    /// `A \cdot B`.
    Compose(ExprId, ExprId),

    Always(ExprId),
    Eventually(ExprId),
    LeadsTo(ExprId, ExprId),
    /// WF or SF: `step` is `<<A>>_v`, and `enabled` is `ENABLED <<A>>_v`.
    Fair {
        strong: bool,
        step: ExprId,
        enabled: ExprId,
    },

    /// Legal TLA+ that no engine gives a meaning to, such as `\EE` or a real number, by its name.
    Unsupported(Box<str>),
}
