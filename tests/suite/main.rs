//! The integration tests, with a module for each topic.

mod bounded;
mod differential;
mod encoder;
mod evaluation;
mod files;
mod helper;
mod library;
mod limits;
mod modules;
mod pluscal;
mod printing;
mod proofs;
mod reductions;
mod search;
mod solving;
mod specs;
mod syntax;
mod translate;
