//! The integration tests, with a module for each topic.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

mod bounded;
mod command_line;
mod configuration;
mod differential;
mod encoder;
mod evaluation;
mod explanations;
mod files;
mod helper;
mod invariants;
mod library;
mod limits;
mod manual;
mod modules;
mod outputs;
mod pluscal;
mod printing;
mod proofs;
mod reductions;
mod reports;
mod search;
mod solving;
mod specs;
mod stepwise;
mod syntax;
mod translate;
