//! Turning a run into text, JSON and files.
//!
//! `summary` and `story` choose the words. `text`, `json` and `html` lay them out.

pub mod dot;
pub mod html;
pub mod itf;
pub mod json;
mod snippet;
mod story;
mod summary;
pub mod text;
mod values;
pub mod words;

/// The text of a report without its colours.
pub fn plain(coloured: &str) -> String {
    anstream::adapter::strip_str(coloured).to_string()
}
