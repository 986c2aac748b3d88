//! What the user gives us: a spec, a configuration, and additions to it.

use crate::diagnostic::Diagnostic;
use crate::pluscal::Prefer;
use std::path::{Path, PathBuf};

/// A file on disk, or text that stands in for one.
#[derive(Clone, Debug)]
pub enum Document {
    File(PathBuf),
    Text { name: String, text: String },
}

#[derive(Clone, Debug)]
pub struct Input {
    pub spec: Document,
    pub config: Option<Document>,
    /// Folders to search for modules, after the spec's own.
    pub include: Vec<PathBuf>,
    /// `Name=expression` or `Name<-Other`. They take precedence over the configuration.
    pub constants: Vec<String>,
    /// Names or expressions to check besides those of the configuration.
    pub invariants: Vec<String>,
    pub properties: Vec<String>,
    /// A state predicate to find a way to, instead of checking anything.
    pub reach: Option<String>,
    /// Overrides CHECK_DEADLOCK.
    pub check_deadlock: Option<bool>,
    /// Whether `JsonSerialize` and the like may write files.
    pub allow_writes: bool,
    /// What to load where a stored PlusCal translation differs from its algorithm. A run checks both.
    pub prefer: Prefer,
}

impl Input {
    /// The spec at `path`, with the `.cfg` beside it if there is one.
    pub fn file(path: impl Into<PathBuf>) -> Input {
        let path = path.into();
        let config = Some(path.with_extension("cfg")).filter(|config| config.is_file());
        Input::new(Document::File(path), config.map(Document::File))
    }

    /// A spec and a configuration given as text.
    pub fn text(spec: &str, config: &str) -> Input {
        let document = |name: &str, text: &str| Document::Text { name: name.into(), text: text.into() };
        Input::new(document("Spec.tla", spec), Some(document("Spec.cfg", config)))
    }

    pub fn new(spec: Document, config: Option<Document>) -> Input {
        Input {
            spec,
            config,
            include: Vec::new(),
            constants: Vec::new(),
            invariants: Vec::new(),
            properties: Vec::new(),
            reach: None,
            check_deadlock: None,
            allow_writes: false,
            prefer: Prefer::default(),
        }
    }
}

impl Document {
    pub fn name(&self) -> String {
        match self {
            Document::File(path) => path.display().to_string(),
            Document::Text { name, .. } => name.clone(),
        }
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        match self {
            Document::File(path) => path.parent(),
            Document::Text { .. } => None,
        }
    }

    pub(super) fn read(&self) -> Result<String, Diagnostic> {
        match self {
            Document::File(path) => std::fs::read(path)
                .map(|bytes| String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
                .map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display()))),
            Document::Text { text, .. } => Ok(text.clone()),
        }
    }
}
