//! The engines. Each takes a `Problem` and returns an `Outcome`; none prints.

mod checks;
mod control;
pub mod explicit;
pub mod growth;
pub mod liveness;
pub mod simulate;
pub mod symbolic;
mod threads;

pub use checks::safety_questions;
pub use control::{Control, Progress};
use threads::on_threads;
pub(crate) use threads::worker_count;
