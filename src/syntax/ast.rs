//! The syntax trees of modules and configurations. Proofs and parentheses leave no trace in them.

use crate::source::Span;
use num_bigint::BigInt;

/// An identifier, or an operator symbol in its canonical spelling (see [`super::operators`]).
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct File {
    pub module: Module,
    /// The identifiers of the file and then its strings, each in order of first appearance.
    pub words: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: Name,
    pub extends: Vec<Name>,
    pub units: Vec<Unit>,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub kind: UnitKind,
    pub local: bool,
    pub span: Span,
}

/// A LET holds only `Recursive`, `Operator`, `Function` and named `Instance` units.
#[derive(Clone, Debug)]
pub enum UnitKind {
    Constants(Vec<Signature>),
    Variables(Vec<Name>),
    Recursive(Vec<Signature>),
    /// `name(params) == body`. Also `a + b == body`, which defines `+`.
    Operator {
        name: Name,
        params: Vec<Signature>,
        body: Expr,
    },
    /// `name[bounds] == body`.
    Function {
        name: Name,
        bounds: Vec<Bound>,
        body: Expr,
    },
    Instance(Instance),
    /// ASSUME or ASSUMPTION.
    Assume {
        name: Option<Name>,
        body: Expr,
    },
    /// An AXIOM, which is not checked.
    Axiom {
        name: Option<Name>,
        body: Expr,
    },
    /// THEOREM, LEMMA, PROPOSITION or COROLLARY. An `ASSUME ... PROVE` statement gives no body.
    Theorem {
        name: Option<Name>,
        body: Option<Expr>,
    },
    Module(Module),
}

/// `x`, `F(_, _)` or `_ + _`.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Name,
    pub arity: usize,
}

/// `name(params) == INSTANCE module WITH substitutions`.
#[derive(Clone, Debug)]
pub struct Instance {
    pub name: Option<Name>,
    pub params: Vec<Signature>,
    pub module: Name,
    pub substitutions: Vec<(Name, Expr)>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// The name, if the expression is an identifier without arguments.
    pub fn as_identifier(&self) -> Option<&Name> {
        let is_word = |name: &Name| name.text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        match &self.kind {
            ExprKind::Apply(name, arguments) if arguments.is_empty() && is_word(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(BigInt),
    Decimal(String),
    String(String),
    /// A name with its arguments, if any. This covers `TRUE`, `FALSE`, `BOOLEAN`, `STRING`, `Nat`, `@`, every
    /// prefix, infix and postfix operator (`'`, `UNCHANGED`, `[]`, `-.`, ...), and a symbol passed as an argument.
    /// `\X` takes two or more arguments.
    Apply(Name, Vec<Expr>),
    /// `A(x)!B!Op(y)`, or a subexpression name. It has at least two parts, and the first is `Selector::Name`.
    Path(Vec<Selector>),
    Lambda(Vec<Name>, Box<Expr>),
    /// `name(params) :: body`.
    Label(Name, Vec<Name>, Box<Expr>),

    /// A bulleted list, or a chain of the infix operator.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The arms as (condition, value), and OTHER.
    Case(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Let(Vec<Unit>, Box<Expr>),
    Bind(Binding, Vec<Bound>, Box<Expr>),

    Set(Vec<Expr>),
    Tuple(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    RecordSet(Vec<(Name, Expr)>),
    /// `[S -> T]`.
    FunctionSet(Box<Expr>, Box<Expr>),
    /// `f[x]` or `r.field`.
    Index(Box<Expr>, Access),
    Except(Box<Expr>, Vec<Update>),

    /// The form, the action and the subscript.
    Subscripted(Subscripted, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Forall,
    Exists,
    TemporalForall,
    TemporalExists,
    /// Has one bound, as has `Filter`.
    Choose,
    /// `{x \in S : body}`.
    Filter,
    /// `{body : x \in S}`.
    Map,
    /// `[x \in S |-> body]`.
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subscripted {
    /// `[A]_v`.
    MayStutter,
    /// `<<A>>_v`.
    MustChange,
    WeakFairness,
    StrongFairness,
}

/// `x, y \in S` is two bounds, each with a copy of `S`.
#[derive(Clone, Debug)]
pub struct Bound {
    pub pattern: Pattern,
    pub domain: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Single(Name),
    Tuple(Vec<Name>),
}

#[derive(Clone, Debug)]
pub enum Access {
    Field(Name),
    /// `[a]`. The key of `[a, b]` is the tuple `<<a, b>>`.
    Key(Box<Expr>),
}

/// `!path = value`.
#[derive(Clone, Debug)]
pub struct Update {
    pub path: Vec<Access>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub enum Selector {
    /// An instance, a definition or a label.
    Name(Name, Vec<Expr>),
    /// `!1`, `!<<`, `!>>`, `!:` or `!@`, as written.
    Position(Name),
    /// `!(a, b)`.
    Arguments(Vec<Expr>),
}

/// A configuration file. Each list is in the order written.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub constants: Vec<ConstantSetting>,
    pub specification: Option<Name>,
    pub init: Option<Name>,
    pub next: Option<Name>,
    pub invariants: Vec<Name>,
    pub properties: Vec<Name>,
    pub constraints: Vec<Name>,
    pub action_constraints: Vec<Name>,
    pub symmetry: Option<Name>,
    pub view: Option<Name>,
    pub alias: Option<Name>,
    pub postconditions: Vec<Name>,
    pub check_deadlock: Option<bool>,
    /// The keywords of sections that TLC reads and we do not.
    pub unsupported: Vec<Name>,
    /// The identifiers of the file and then its strings, each in order of first appearance.
    pub words: Vec<Name>,
}

/// `name = value`, `name(arguments) = value` or `name <- other`, with an optional `[module]` before the right side.
#[derive(Clone, Debug)]
pub struct ConstantSetting {
    /// May be qualified, as in `I!Op`, or an operator symbol.
    pub name: Name,
    pub arguments: Vec<ConfigValue>,
    pub module: Option<Name>,
    pub setting: Setting,
}

#[derive(Clone, Debug)]
pub enum Setting {
    Value(ConfigValue),
    Override(Name),
}

#[derive(Clone, Debug)]
pub enum ConfigValue {
    Bool(bool),
    Number(BigInt),
    String(String),
    Model(Name),
    Set(Vec<ConfigValue>),
}
