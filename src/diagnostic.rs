//! Messages about the user's files, as plain data. `report` renders them.

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    /// The first label is the primary one.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic { message: message.into(), labels: Vec::new(), help: None }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Adds "did you mean", if there is a candidate.
    pub fn suggest(self, candidate: Option<&str>) -> Self {
        Diagnostic { help: candidate.map(|name| format!("did you mean `{name}`?")).or(self.help), ..self }
    }
}

/// The candidate that `name` most likely misspells.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let scored = candidates.into_iter().map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    scored.filter(|(distance, other)| 3 * distance <= name.len() && *other != name).min().map(|(_, other)| other)
}
