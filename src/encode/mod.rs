//! Lowers a problem to a transition system over Boolean and integer terms.

mod encoder;
mod fingerprint;
mod layout;
mod obligation;
mod shapes;
mod symbolic;
mod system;
mod term;
mod translate;
mod view;
mod word;

pub use encoder::Stop;
pub use fingerprint::{Claim, Fact, Place, fingerprint, fingerprint_change, fingerprint_part};
pub use layout::{Body, Cell, Conversion, Field, Layout, Number, Packed, Selector, Slot};
pub use obligation::{Obligation, Start, StateChecks, obligation};
pub use shapes::{Shapes, sample};
pub use system::{Action, Predicate, Relation, Request, System, View, conjunction, encode};
pub use term::{Arithmetic, Bit, Int, Leaf, Term, Terms, Valuation};

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// No inputs, no integer terms, and one bit pattern for each state.
    Circuit,
    Solver,
}

/// Why something is not encoded.
#[derive(Clone, Debug)]
pub struct Declined {
    pub reason: String,
    pub span: Option<Span>,
    /// Whether [`Shapes::reach_further`] may close the gap.
    pub is_bound: bool,
}

impl Declined {
    fn no_behavior() -> Declined {
        Declined { reason: "the configuration names no behaviour".into(), span: None, is_bound: false }
    }
}
