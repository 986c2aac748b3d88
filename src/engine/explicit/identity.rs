//! Which states count as one: the key of a state under SYMMETRY and VIEW.

use crate::eval::{EvalResult, Evaluator};
use crate::problem::Problem;
use crate::value::Value;

pub struct Identity<'p> {
    problem: &'p Problem,
}

impl<'p> Identity<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        Identity { problem }
    }

    /// The least fingerprint among the permutations of the state's view. `print` is the state's own.
    pub fn key(&mut self, evaluator: &Evaluator, state: &[Value], print: u64) -> EvalResult<u64> {
        let Some(view) = self.problem.view else { return Ok(self.least(state, print)) };
        let view = [evaluator.settle(evaluator.value(view, &[], state, &[])?)?];
        Ok(self.least(&view, fingerprint(&view)))
    }

    fn least(&mut self, values: &[Value], print: u64) -> u64 {
        let under =
            |permutation| fingerprint(&values.iter().map(|value| value.permuted(permutation)).collect::<Vec<_>>());
        self.problem.symmetry.iter().map(under).fold(print, u64::min)
    }
}

pub fn fingerprint(state: &[Value]) -> u64 {
    (1..).zip(state).fold(0, |print, (index, value)| print ^ crate::value::mix(value.hash64().wrapping_add(index)))
}

pub fn fingerprint_change(parent: &[Value], child: &[Value]) -> u64 {
    fingerprint(parent) ^ fingerprint(child)
}
