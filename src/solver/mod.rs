//! Solvers.

/// Which solver takes the propositional problems. Z3 takes all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SolverChoice {
    #[default]
    Auto,
    Z3,
    Cadical,
}
