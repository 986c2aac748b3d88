//! Reading what exists already.

use super::code::{Code, Op};
use super::env::{Env, States};
use crate::value::Value;

/// The value of a constant, a name or a variable, or of a part of one, if nothing needs computing. Most
/// operands are such, and a plain reference comes back in a register.
#[inline(always)]
pub(super) fn at_hand<'a>(code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Option<&'a Value> {
    match &code.op {
        Op::Const(value) => Some(value),
        Op::Bound(place) => Some(env.value(*place)),
        _ if code.is_path => follow(code, env, states),
        _ => None,
    }
}

fn follow<'a>(path: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Option<&'a Value> {
    match &path.op {
        Op::Apply(parts) => leaf_or_path(&parts[0], env, states)?.as_func()?.get(leaf_or_path(&parts[1], env, states)?),
        Op::Once(constant) => constant.value.get(),
        Op::Next(variable) => states.next.values.get(*variable),
        Op::Mapped(_, meaning) if states.current.draft.is_none() => at_hand(meaning, env, states),
        Op::Const(_) | Op::Bound(_) | Op::Var(_) | Op::Named(_) => leaf(path, env, states),
        _ => None,
    }
}

#[inline(always)]
fn leaf_or_path<'a>(code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Option<&'a Value> {
    match code.op {
        Op::Const(_) | Op::Bound(_) | Op::Var(_) | Op::Named(_) => leaf(code, env, states),
        _ => follow(code, env, states),
    }
}

#[inline(always)]
fn leaf<'a>(code: &'a Code, env: &'a Env<'a>, states: &'a States<'a>) -> Option<&'a Value> {
    match &code.op {
        Op::Const(value) => Some(value),
        Op::Bound(place) => Some(env.value(*place)),
        Op::Var(variable) => states.current.values.get(*variable),
        Op::Named(place) => env.slot(*place).at_hand(states),
        _ => None,
    }
}

/// For what a name stands for. Going further could walk a chain of names as long as a recursion is deep.
#[inline(always)]
pub(super) fn at_hand_directly<'a>(code: &'a Code, states: &'a States<'a>) -> Option<&'a Value> {
    match &code.op {
        Op::Var(variable) => states.current.values.get(*variable),
        Op::Once(constant) => constant.value.get(),
        _ => None,
    }
}
