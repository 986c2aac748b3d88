//! The evaluator: the definition of what a spec means.

#[derive(Clone, Debug)]
pub struct EvalError;
