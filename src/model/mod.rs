//! From syntax trees to the core IR: modules, instances, overrides and levels.

mod builtin;
mod ir;

pub use builtin::Builtin;
pub use ir::*;
