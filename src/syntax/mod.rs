//! TLA+ and configuration files, from text to syntax trees.

pub mod ast;
pub mod operators;

use crate::diagnostic::Diagnostic;
use crate::source::FileId;

pub type Parsed<T> = Result<T, Vec<Diagnostic>>;

/// Parses the first module in `text`, ignoring what stands before and after it.
pub fn parse_module(_file: FileId, _text: &str) -> Parsed<ast::File> {
    Err(vec![Diagnostic::new("the parser is not written yet")])
}

pub fn parse_config(_file: FileId, _text: &str) -> Parsed<ast::Config> {
    Err(vec![Diagnostic::new("the parser is not written yet")])
}

/// Parses a lone expression. Also returns its identifiers and strings in order of first appearance.
pub fn parse_expression(_file: FileId, _text: &str) -> Parsed<(ast::Expr, Vec<ast::Name>)> {
    Err(vec![Diagnostic::new("the parser is not written yet")])
}
