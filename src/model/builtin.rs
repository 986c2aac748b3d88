//! Operators that the evaluator implements natively. The rest of the library is TLA+.

/// The arguments are values, all evaluated first, unless a variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
pub enum Builtin {
    Not,
    Equiv,
    Eq,
    Neq,
    In,
    NotIn,

    Union,
    Intersect,
    Difference,
    SubsetEq,
    /// `SUBSET S`.
    PowerSet,
    /// `UNION S`.
    BigUnion,
    /// `S \X T \X ...`.
    Product,
    /// `[S -> T]`.
    FunctionSet,
    Domain,
    Strings,
    /// The set that holds every value.
    Any,
    Cardinality,
    IsFiniteSet,

    Nat,
    Int,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    Neg,
    Less,
    LessEq,
    Greater,
    GreaterEq,
    /// `a..b`.
    Range,

    Seq,
    Len,
    Concat,
    Append,
    Head,
    Tail,
    SubSeq,
    /// `SelectSeq(s, Test(_))`.
    SelectSeq,

    /// `k :> v`.
    Singleton,
    /// `f @@ g`.
    Combine,
    Permutations,
    ToString,
    /// `Assert(condition, message)`. The message is evaluated only on failure.
    Assert,
    /// `Print(shown, result)`.
    Print,
    PrintT,

    /// `FoldSet(Op(_, _), base, set)`: `Op(element, accumulator)`, over ascending elements.
    FoldSet,
    /// `FoldLeft(Op(_, _), base, sequence)`: `Op(accumulator, element)`.
    FoldLeft,
    /// The elements of a set in ascending order.
    SetToSeq,
    BitAnd,
    IsFunction,
    /// The identity, except that `[a : x]` becomes `[a |-> x]`: `IsInjective` accepts either.
    AsFunction,

    /// `Refuse(message)`: something that is not supported.
    Refuse,
    /// Whether evaluating the argument is an error.
    Fails,
    TlcGet,
    TlcGetOrDefault,
    TlcSet,
    RandomElement,
    /// `RandomSubset(count, set)`.
    RandomSubset,
    /// The model value with this name.
    ModelValue,
    Fingerprint,
    ToJson,
    /// The sequence of the JSON documents in a file.
    ReadJson,
    /// `WriteFile(path, text)`.
    WriteFile,
    /// The seconds since 1970.
    Clock,
}

impl Builtin {
    /// Whether the result depends on the arguments alone, and computing it has no effect.
    pub fn is_pure(self) -> bool {
        use Builtin::*;
        !matches!(
            self,
            Print | PrintT | TlcGet | TlcGetOrDefault | TlcSet | RandomElement | RandomSubset | WriteFile | Clock
        )
    }
}
