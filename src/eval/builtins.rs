//! The native operators.

use super::code::Code;
use super::env::{Env, States};
use super::error::{ErrorKind, EvalError, EvalResult, brief, expected, invalid, unsupported};
use super::limits::check_length;
use super::sets::{self, as_set};
use super::{Evaluator, Size, integers};
use crate::model::Builtin;
use crate::value::{Func, Kind, Lazy, Set, Value};
use itertools::Itertools;
use smallvec::SmallVec;

/// The most elements whose permutations are listed.
const MAX_PERMUTED: usize = 9;

/// Whether it takes an operator, or leaves an argument unevaluated.
pub(super) fn takes_code(builtin: Builtin) -> bool {
    matches!(builtin, Builtin::Assert | Builtin::SelectSeq | Builtin::FoldSet | Builtin::FoldLeft | Builtin::Fails)
}

pub(super) fn as_bool(value: &Value) -> EvalResult<bool> {
    value.as_bool().ok_or_else(|| expected("TRUE or FALSE", value))
}

fn as_sequence(value: &Value) -> EvalResult<&[Value]> {
    match value.as_lazy() {
        Some(Lazy::Function(closure, _)) => Err(sets::cannot_list(&closure.domain)),
        _ => value.as_sequence().ok_or_else(|| expected("a sequence", value)),
    }
}

fn as_func(value: &Value) -> EvalResult<&Func> {
    match value {
        Value::Func(func) => Ok(func),
        _ => Err(sets::cannot_list(&sets::function_domain(value)?)),
    }
}

fn sequence<'v>(len: usize, items: impl IntoIterator<Item = &'v Value>) -> EvalResult<Value> {
    check_length(len, "the sequence")?;
    Ok(Func::new(Set::indices(len), items.into_iter().cloned()).into())
}

/// A string as its text, and anything else as it is written.
fn message(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn builtin_call(
        &self,
        builtin: Builtin,
        arguments: &[Code],
        env: &Env,
        states: &States,
    ) -> EvalResult<Value> {
        if takes_code(builtin) {
            return self.builtin_on_code(builtin, arguments, env, states);
        }
        let apply = |values: &[&Value]| {
            self.builtin(builtin, values).map_err(|error| self.with_operands(error, arguments, values))
        };
        if let [only] = arguments {
            return apply(&[&*self.eval(only, env, states)?]);
        }
        let values: SmallVec<[_; 3]> =
            arguments.iter().map(|argument| self.eval(argument, env, states)).try_collect()?;
        apply(&values.iter().map(|value| &**value).collect::<SmallVec<[_; 3]>>())
    }

    #[inline(never)]
    fn builtin_on_code(&self, builtin: Builtin, arguments: &[Code], env: &Env, states: &States) -> EvalResult<Value> {
        let value = |code| self.owned(code, env, states);
        let call = |operator, arguments: &[&Value]| self.call_with(operator, arguments, env, states);
        match (builtin, arguments) {
            (Builtin::Assert, [condition, _]) if self.test(condition, env, states)? => Ok(true.into()),
            (Builtin::Assert, [_, text]) => self.builtin(builtin, &[&false.into(), &value(text)?]),
            (Builtin::Fails, [attempt]) => match value(attempt) {
                Err(error) if error.is_undecided() || error.too_early => Err(error),
                outcome => Ok(outcome.is_err().into()),
            },
            (Builtin::SelectSeq, [items, test]) => {
                let (items, mut kept) = (value(items)?, SmallVec::<[&Value; 16]>::new());
                for item in as_sequence(&items)? {
                    if as_bool(&call(test, &[item])?)? {
                        kept.push(item);
                    }
                }
                sequence(kept.len(), kept.iter().copied())
            }
            (Builtin::FoldSet, [operator, base, set]) => self
                .list(&value(set)?)?
                .iter()
                .try_fold(value(base)?, |folded, element| call(operator, &[element, &folded])),
            (Builtin::FoldLeft, [operator, base, items]) => as_sequence(&value(items)?)?
                .iter()
                .try_fold(value(base)?, |folded, item| call(operator, &[&folded, item])),
            _ => Err(wrong_arguments(builtin)),
        }
    }

    pub(super) fn builtin(&self, builtin: Builtin, arguments: &[&Value]) -> EvalResult<Value> {
        use Builtin::*;
        let set = |value| as_set(value).cloned();
        Ok(match (builtin, arguments) {
            (Not, [a]) => (!as_bool(a)?).into(),
            (Equiv, [a, b]) => (as_bool(a)? == as_bool(b)?).into(),
            (Eq | Neq, [a, b]) => (self.equal(a, b)? == (builtin == Eq)).into(),
            (In | NotIn, [element, set]) => (self.contains(set, element)? == (builtin == In)).into(),
            (SubsetEq, [a, b]) => self.is_subset(as_set(a)?, b)?.into(),
            (Union | Intersect | Difference, [a, b]) => self.combine_sets(builtin, as_set(a)?, as_set(b)?)?,
            (PowerSet, [base]) => Lazy::PowerSet(set(base)?).into(),
            (BigUnion, [sets]) => match sets.as_lazy() {
                Some(Lazy::PowerSet(base)) => base.clone(),
                _ => sets::union_of(&self.list(sets)?)?,
            },
            (Product, factors) => Lazy::Product(factors.iter().map(|factor| set(factor)).try_collect()?).into(),
            (FunctionSet, [domain, range]) => Lazy::FunctionSet(set(domain)?, set(range)?).into(),
            (Domain, [function]) => sets::function_domain(function)?,
            (Strings, []) => Lazy::Strings.into(),
            (Any, []) => Lazy::Any.into(),
            (Nat, []) => Lazy::Nat.into(),
            (Int, []) => Lazy::Int.into(),
            (Seq, [base]) => Lazy::Seq(set(base)?).into(),
            (Range, [low, high]) => sets::range(low, high)?,
            (Cardinality, [Value::Set(set)]) => Value::Int(self.count(set)? as i64),
            (Cardinality, [set]) => match self.size(set)? {
                Size::Finite(size) => size.into(),
                Size::Infinite => return Err(expected("a finite set", set)),
                Size::Huge | Size::Unknown => return Err(sets::cannot_list(set)),
            },
            (IsFiniteSet, [set]) if super::sizes::effort(as_set(set)?).is_finite() => true.into(),
            (IsFiniteSet, [set]) => match self.size(set)? {
                Size::Unknown => return Err(unsupported(format!("cannot tell whether {} is finite", brief(set)))),
                size => (size != Size::Infinite).into(),
            },
            (Neg, [n]) => integers::any_size(Sub, &Value::Int(0), n)?,
            (Add | Sub | Mul | Div | Mod | Pow | Less | LessEq | Greater | GreaterEq | BitAnd, [a, b]) => {
                integers::any_size(builtin, a, b)?
            }
            (Len | Concat | Append | Tail | SubSeq, [Value::Str(text), rest @ ..]) => {
                self.on_text(builtin, text.text(), rest)?
            }
            (Len | Concat | Append | Head | Tail | SubSeq, [items, rest @ ..]) => {
                self.on_sequence(builtin, as_sequence(items)?, rest)?
            }
            (SetToSeq, [set]) => self.list(set).and_then(|set| sequence(set.len(), set.iter()))?,
            (Singleton, [key, value]) => {
                Value::function([(self.settle(Value::clone(key))?, self.settle(Value::clone(value))?)])
            }
            (Combine, [Value::Func(first), Value::Func(second)]) => combine(first, second).into(),
            (Combine, [first, second]) => {
                combine(as_func(&self.settle(Value::clone(first))?)?, as_func(&self.settle(Value::clone(second))?)?)
                    .into()
            }
            (Permutations, [set]) => permutations(&self.list(set)?)?,
            (ToString, [value]) => self.string(&self.settle(Value::clone(value))?.to_string())?,
            (Assert, [condition, _]) if as_bool(condition)? => true.into(),
            (Assert, [_, text]) => return Err(EvalError::new(ErrorKind::Assertion, message(text))),
            (IsFunction, [value]) => (value.kind() == Kind::Func).into(),
            (AsFunction, [value]) => match value.as_lazy() {
                Some(Lazy::RecordSet(names, sets)) => Func::new(
                    names.clone(),
                    sets.iter().map(|set| self.settle(set.clone())).collect::<EvalResult<Vec<_>>>()?,
                )
                .into(),
                _ => Value::clone(value),
            },
            (Refuse, [text]) => return Err(unsupported(message(text))),
            _ => self.tool_builtin(builtin, arguments)?,
        })
    }

    fn combine_sets(&self, builtin: Builtin, a: &Value, b: &Value) -> EvalResult<Value> {
        let select = |candidates: &Set, other: &Value, wanted: bool| {
            let mut kept = SmallVec::new();
            for candidate in candidates.iter() {
                if self.contains(other, candidate)? == wanted {
                    kept.push(candidate);
                }
            }
            Ok(candidates.unless_resized(kept).into())
        };
        match (builtin, a, b) {
            (Builtin::Union, Value::Set(a), Value::Set(b)) => {
                let union = a.union(b);
                check_length(union.len(), "the union").map(|()| union.into())
            }
            (Builtin::Intersect, Value::Set(a), Value::Set(b)) => Ok(a.intersection(b).into()),
            (Builtin::Difference, Value::Set(a), Value::Set(b)) => Ok(a.difference(b).into()),
            (Builtin::Intersect, Value::Set(listed), other) | (Builtin::Intersect, other, Value::Set(listed)) => {
                select(listed, other, true)
            }
            (Builtin::Difference, Value::Set(listed), other) => select(listed, other, false),
            (Builtin::Union, ..) => Ok(Lazy::Union(a.clone(), b.clone()).into()),
            (Builtin::Intersect, ..) => Ok(Lazy::Intersection(a.clone(), b.clone()).into()),
            _ => Ok(Lazy::Difference(a.clone(), b.clone()).into()),
        }
    }

    fn on_sequence(&self, builtin: Builtin, items: &[Value], rest: &[&Value]) -> EvalResult<Value> {
        match (builtin, items, rest) {
            (Builtin::Len, _, []) => Ok(Value::Int(items.len() as i64)),
            (Builtin::Head | Builtin::Tail, [], []) => Err(invalid(format!("{builtin:?} of the empty sequence"))),
            (Builtin::Head, [first, ..], []) => Ok(first.clone()),
            (Builtin::Tail, [_, tail @ ..], []) => sequence(tail.len(), tail),
            (Builtin::Append, _, [last]) => {
                sequence(items.len() + 1, items.iter().chain([&self.settle(Value::clone(last))?]))
            }
            (Builtin::Concat, _, [more]) => {
                as_sequence(more).and_then(|more| sequence(items.len() + more.len(), items.iter().chain(more)))
            }
            (Builtin::SubSeq, _, [from, to]) => slice(items, from, to).and_then(|part| sequence(part.len(), part)),
            _ => Err(wrong_arguments(builtin)),
        }
    }

    fn on_text(&self, builtin: Builtin, text: &str, rest: &[&Value]) -> EvalResult<Value> {
        match (builtin, rest) {
            (Builtin::Len, []) => Ok(Value::Int(text.chars().count() as i64)),
            (Builtin::Tail, []) if text.is_empty() => Err(invalid("Tail of the empty string")),
            (Builtin::Tail, []) => self.string(&String::from_iter(text.chars().skip(1))),
            (Builtin::Append, [last]) if last.as_str().is_none_or(|last| last.chars().count() != 1) => {
                Err(expected("one character", last))
            }
            (Builtin::Concat | Builtin::Append, [more]) => {
                self.string(&[text, more.as_str().ok_or_else(|| expected("a string", more))?].concat())
            }
            (Builtin::SubSeq, [from, to]) => {
                self.string(&String::from_iter(slice(&text.chars().collect_vec(), from, to)?))
            }
            _ => Err(wrong_arguments(builtin)),
        }
    }

    pub(super) fn string(&self, text: &str) -> EvalResult<Value> {
        check_length(text.len(), "the string")?;
        Ok(Value::Str(self.program.symbols.computed(text)))
    }
}

pub(super) fn wrong_arguments(builtin: Builtin) -> EvalError {
    unsupported(format!("{builtin:?} cannot be applied to these arguments"))
}

fn slice<'s, T>(items: &'s [T], from: &Value, to: &Value) -> EvalResult<&'s [T]> {
    if integers::any_size(Builtin::Greater, from, to)? == Value::Bool(true) {
        return Ok(&[]);
    }
    let index = |value: &Value| usize::try_from(value.as_int()?).ok();
    let part = || items.get(index(from)?.checked_sub(1)?..index(to)?);
    part().ok_or_else(|| invalid(format!("{from}..{to} is outside a sequence of length {}", items.len())))
}

/// `first @@ second`.
fn combine(first: &Func, second: &Func) -> Func {
    match first.domain().union(second.domain()) {
        domain if domain.len() == first.len() => first.clone(),
        domain => {
            let domain = if domain.len() == second.len() { second.domain().clone() } else { domain };
            let merged = first.iter().merge_join_by(second.iter(), |a, b| a.0.cmp(b.0));
            Func::new(domain, merged.map(|entry| entry.into_left().1.clone()))
        }
    }
}

fn permutations(set: &Set) -> EvalResult<Value> {
    if set.len() > MAX_PERMUTED {
        return Err(unsupported(format!("{} elements have too many permutations to list", set.len())));
    }
    let orders = set.iter().cloned().permutations(set.len());
    Ok(Value::set(orders.map(|images| Func::new(set.clone(), images).into())))
}
