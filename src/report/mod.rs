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

use crate::model::Rejection;
use crate::run::{Run, with_large_stack};
use std::fmt::{self, Debug, Display, Formatter};

impl Display for Run {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let layout = text::Layout { all_failures: true, ..text::Layout::default() };
        f.write_str(&plain(&with_large_stack(|| text::findings(self, layout))))
    }
}

impl Display for Rejection {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&plain(&text::rejection(self)))
    }
}

/// The report, which is what a failed `unwrap` should show.
impl Debug for Rejection {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Rejection {}

/// The text of a report without its colours.
pub fn plain(coloured: &str) -> String {
    anstream::adapter::strip_str(coloured).to_string()
}
