//! The integration tests, with a module for each topic.

mod helper;
mod modules;
mod search;
