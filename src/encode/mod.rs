//! Lowers a problem to a transition system over Boolean and integer terms.

mod term;

pub use term::{Arithmetic, Bit, Int, Leaf, Term, Terms, Valuation};
