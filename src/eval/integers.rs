//! Arithmetic: in a machine word while the result fits, and unbounded beyond.

use super::error::{EvalError, EvalResult, expected, invalid, unsupported};
use super::limits::MAX_INTEGER_BITS;
use crate::model::Builtin;
use crate::value::Value;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

pub(super) fn as_big(value: &Value) -> EvalResult<BigInt> {
    value.to_big().ok_or_else(|| expected("an integer", value))
}

/// The common cases. `None` leaves the operation to [`any_size`].
#[inline(always)]
pub(super) fn small(builtin: Builtin, a: i64, b: i64) -> Option<Value> {
    Some(match builtin {
        Builtin::Add => Value::Int(a.checked_add(b)?),
        Builtin::Sub => Value::Int(a.checked_sub(b)?),
        Builtin::Mul => Value::Int(a.checked_mul(b)?),
        Builtin::Div if b > 0 => Value::Int(a.div_euclid(b)),
        Builtin::Mod if b > 0 => Value::Int(a.rem_euclid(b)),
        Builtin::Pow if a != 0 => Value::Int(a.checked_pow(b.try_into().ok()?)?),
        Builtin::BitAnd => Value::Int(a & b),
        Builtin::Less => Value::Bool(a < b),
        Builtin::LessEq => Value::Bool(a <= b),
        Builtin::Greater => Value::Bool(a > b),
        Builtin::GreaterEq => Value::Bool(a >= b),
        _ => return None,
    })
}

pub(super) fn any_size(builtin: Builtin, a: &Value, b: &Value) -> EvalResult<Value> {
    if let (Some(a), Some(b)) = (a.as_int(), b.as_int())
        && let Some(value) = small(builtin, a, b)
    {
        return Ok(value);
    }
    let (a, b) = (as_big(a)?, as_big(b)?);
    Ok(match builtin {
        Builtin::Add => (a + b).into(),
        Builtin::Sub => (a - b).into(),
        Builtin::Mul if a.bits() + b.bits() > MAX_INTEGER_BITS => return Err(too_large()),
        Builtin::Mul => (a * b).into(),
        Builtin::Div if b.is_zero() => return Err(invalid("division by zero")),
        Builtin::Div => a.div_floor(&b).into(),
        Builtin::Mod if !b.is_positive() => {
            return Err(invalid(format!("the divisor of % must be positive, but it is {b}")));
        }
        Builtin::Mod => a.mod_floor(&b).into(),
        Builtin::Pow => power(a, &b)?.into(),
        Builtin::BitAnd => (a & b).into(),
        Builtin::Less => (a < b).into(),
        Builtin::LessEq => (a <= b).into(),
        Builtin::Greater => (a > b).into(),
        Builtin::GreaterEq => (a >= b).into(),
        _ => unreachable!("{builtin:?} is not arithmetic"),
    })
}

fn power(base: BigInt, exponent: &BigInt) -> EvalResult<BigInt> {
    match exponent.to_u32() {
        _ if exponent.is_negative() => Err(invalid(format!("the exponent must not be negative, but it is {exponent}"))),
        Some(0) if base.is_zero() => Err(invalid("0^0 has no value")),
        _ if base.bits() <= 1 && !exponent.is_zero() => Ok(if exponent.is_even() { base.abs() } else { base }),
        Some(exponent) if base.bits().saturating_sub(1) * u64::from(exponent) <= MAX_INTEGER_BITS => {
            Ok(base.pow(exponent))
        }
        _ => Err(too_large()),
    }
}

fn too_large() -> EvalError {
    unsupported(format!("the result has more than {MAX_INTEGER_BITS} binary digits"))
}
