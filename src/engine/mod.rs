//! The engines. Each takes a `Problem` and returns an `Outcome`; none prints.

mod control;

pub use control::{Control, Progress};
