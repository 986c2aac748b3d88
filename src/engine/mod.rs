//! The engines. Each takes a `Problem` and returns an `Outcome`; none prints.

mod control;
pub mod explicit;
pub mod liveness;
pub mod simulate;

pub use control::{Control, Progress};
pub mod symbolic;
