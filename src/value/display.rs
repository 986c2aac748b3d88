//! Values in TLA+ syntax.

use super::{Func, Lazy, Value};
use itertools::Itertools;
use std::fmt::{Debug, Display, Formatter, Result, Write};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Value::Bool(truth) => f.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Value::Int(n) => write!(f, "{n}"),
            Value::Big(n) => write!(f, "{n}"),
            Value::Str(text) => quoted(text.text(), f),
            Value::Model(name) => f.write_str(name.text()),
            Value::Set(set) => write!(f, "{{{}}}", set.iter().format(", ")),
            Value::Func(func) => Display::fmt(func, f),
            Value::Lazy(lazy) => Display::fmt(lazy, f),
        }
    }
}

impl Display for Func {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if self.is_sequence() {
            write!(f, "<<{}>>", self.values().iter().format(", "))
        } else if self.keys().iter().all(|key| key.as_field_name().is_some()) {
            fields(self.keys(), " |-> ", self.values(), f)
        } else {
            write!(f, "({})", self.iter().format_with(" @@ ", |(key, value), f| f(&format_args!("{key} :> {value}"))))
        }
    }
}

impl Display for Lazy {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Lazy::Nat => f.write_str("Nat"),
            Lazy::Any => f.write_str("Any"),
            Lazy::Int => f.write_str("Int"),
            Lazy::Strings => f.write_str("STRING"),
            Lazy::Range(low, high) => write!(f, "{low}..{high}"),
            Lazy::PowerSet(base) => write!(f, "(SUBSET {})", Operand(base)),
            Lazy::FunctionSet(domain, range) => write!(f, "[{} -> {}]", Operand(domain), Operand(range)),
            Lazy::RecordSet(names, sets) => fields(names, ": ", sets, f),
            Lazy::Product(sets) => write!(f, "({})", sets.iter().map(Operand).format(" \\X ")),
            Lazy::Seq(base) => write!(f, "Seq({})", Operand(base)),
            Lazy::Union(a, b) => write!(f, "({a} \\cup {b})"),
            Lazy::Intersection(a, b) => write!(f, "({a} \\cap {b})"),
            Lazy::Difference(a, b) => write!(f, "({a} \\ {b})"),
            Lazy::Filter(closure) => write!(f, "{{x \\in {} : ...}}", closure.domain),
            Lazy::Function(closure, _) => write!(f, "[x \\in {} |-> ...]", closure.domain),
        }
    }
}

/// A set inside a description. A run of integers is written as a range.
struct Operand<'a>(&'a Value);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match (self.0.as_lazy(), self.0.as_set().map(|set| set.elements())) {
            (Some(range @ Lazy::Range(..)), _) => write!(f, "({range})"),
            (_, Some(all @ [Value::Int(low), _, _, .., Value::Int(high)]))
                if low.abs_diff(*high) < all.len() as u64 =>
            {
                write!(f, "({low}..{high})")
            }
            _ => Display::fmt(self.0, f),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut Formatter) -> Result {
        Display::fmt(self, f)
    }
}

impl Debug for super::Set {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl Debug for Func {
    fn fmt(&self, f: &mut Formatter) -> Result {
        Display::fmt(self, f)
    }
}

fn fields(names: &[Value], separator: &str, values: &[Value], f: &mut Formatter) -> Result {
    let fields = names.iter().zip(values).format_with(", ", |(name, value), f| {
        f(&format_args!("{}{separator}{value}", name.as_str().unwrap_or_default()))
    });
    write!(f, "[{fields}]")
}

fn quoted(text: &str, f: &mut Formatter) -> Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' => f.write_str("\\\"")?,
            '\\' => f.write_str("\\\\")?,
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            '\r' => f.write_str("\\r")?,
            '\x0c' => f.write_str("\\f")?,
            other => f.write_char(other)?,
        }
    }
    f.write_char('"')
}
