//! The integration tests, with a module for each topic.

mod bounded;
mod helper;
mod modules;
mod proofs;
mod reductions;
mod search;
mod solving;
