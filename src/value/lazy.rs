//! Sets and functions that are described rather than listed. The evaluator gives them their meaning.

use super::{Set, State, Value};
use num_bigint::BigInt;

/// The operands are sets, listed or not. Equality here is that of descriptions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lazy {
    Nat,
    Int,
    Strings,
    /// TLC's set of all values.
    Any,
    /// `low..high`, not empty. Short ranges are plain sets.
    Range(BigInt, BigInt),
    PowerSet(Value),
    /// `[domain -> range]`.
    FunctionSet(Value, Value),
    /// The field names, and the set for each.
    RecordSet(Set, Vec<Value>),
    Product(Vec<Value>),
    Seq(Value),
    Union(Value, Value),
    Intersection(Value, Value),
    Difference(Value, Value),
    /// `{x \in S : P}` where `S` cannot be listed.
    Filter(Closure),
    /// `[x \in S |-> e]` where `S` cannot be listed, and the (key, value) pairs that override it,
    /// sorted. The only `Lazy` that is not a set.
    Function(Closure, Vec<(Value, Value)>),
}

/// A binding expression of the program, with all that it reads.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Closure {
    pub domain: Value,
    /// The index of the expression's node.
    pub node: u32,
    /// The values of the node's free locals, in their order.
    pub locals: Vec<Value>,
    /// Empty if it is not read.
    pub current: State,
    pub next: State,
}
