//! TLA+ values: canonical, cheap to clone, and ordered as TLC's CHOOSE orders them.

mod symbol;

pub use symbol::{Symbol, Symbols};

#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Str(Symbol),
    Model(Symbol),
}

/// The value of each variable, by `VarId`.
pub type State = Box<[Value]>;
