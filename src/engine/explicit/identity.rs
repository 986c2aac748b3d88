//! Which states count as one: the key of a state under SYMMETRY and VIEW.

use crate::encode::{fingerprint, fingerprint_part};
use crate::eval::{EvalResult, Evaluator};
use crate::problem::Problem;
use crate::threshold::threshold;
use crate::value::Value;
use rustc_hash::FxHashMap;

/// The most values remembered, and the most fingerprints of their permutations.
const MAX_VALUES: usize = threshold(1 << 16, 4);
const MAX_SHARES: usize = 1 << 21;

pub struct Identity<'p> {
    problem: &'p Problem,
    /// A variable takes far fewer values than the state does. For each one: where its shares begin.
    known: FxHashMap<(usize, Value), usize>,
    /// A value's share of the fingerprint, under each permutation.
    shares: Vec<u64>,
    images: Vec<u64>,
}

impl<'p> Identity<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        Identity { problem, known: FxHashMap::default(), shares: Vec::new(), images: Vec::new() }
    }

    /// The least fingerprint among the permutations of the state's view. `print` is the state's own.
    pub fn key(&mut self, evaluator: &Evaluator, state: &[Value], print: u64) -> EvalResult<u64> {
        let Some(view) = self.problem.view else { return Ok(self.least(state, print)) };
        let view = [evaluator.settle(evaluator.value(view, &[], state, &[])?)?];
        Ok(self.least(&view, fingerprint(&view)))
    }

    fn least(&mut self, values: &[Value], print: u64) -> u64 {
        let symmetry = &self.problem.symmetry;
        if symmetry.is_empty() {
            return print;
        }
        if self.known.len() > MAX_VALUES || self.shares.len() > MAX_SHARES {
            self.known.clear();
            self.shares.clear();
        }
        self.images.clear();
        self.images.resize(symmetry.len(), 0);
        for (variable, value) in values.iter().enumerate() {
            let start = *self.known.entry((variable, value.clone())).or_insert_with(|| {
                self.shares.extend(symmetry.iter().map(|images| fingerprint_part(variable, &value.permuted(images))));
                self.shares.len() - symmetry.len()
            });
            self.images.iter_mut().zip(&self.shares[start..]).for_each(|(image, share)| *image ^= share);
        }
        self.images.iter().copied().fold(print, u64::min)
    }
}
