//! Turning a run into text, JSON and files.

pub mod itf;
pub mod json;
pub mod snippet;
pub mod text;
