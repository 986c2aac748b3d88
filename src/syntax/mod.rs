//! TLA+ and configuration files, from text to syntax trees.

pub mod ast;
mod brackets;
mod config;
pub(crate) mod definition;
pub(crate) mod expression;
pub(crate) mod input;
pub(crate) mod lexer;
mod mistake;
pub(crate) mod module;
pub mod operators;
mod precedence;
pub mod print;
mod proof;
pub(crate) mod token;
pub mod walk;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use lexer::Lexer;
use token::Token;

/// How deep expressions, statements and modules may nest. A chain such as `a + b + c` counts its length.
pub const MAX_NESTING: usize = 5_000;
/// How many syntax errors one file reports.
pub(crate) const MAX_ERRORS: usize = 20;

pub type Parsed<T> = Result<T, Vec<Diagnostic>>;

/// Parses the first module in `text`, ignoring what stands before and after it.
pub fn parse_module(file: FileId, text: &str) -> Parsed<ast::File> {
    let Some(start) = lexer::module_start(text) else {
        let error = Diagnostic::new("this file has no module").help("a module starts with `---- MODULE Name ----`");
        return Err(vec![error.label(Span { file, start: 0, end: 0 }, "expected a module header")]);
    };
    let tokens = Lexer::new(file, text, start).tokens(lexer::module_end())?;
    let module = input::run(module::module(), &tokens)?;
    Ok(ast::File { module, words: token::words(&tokens) })
}

/// Parses a configuration: all of `text`, or what follows `---- CONFIG Name ----` in a file of modules.
pub fn parse_config(file: FileId, text: &str) -> Parsed<ast::Config> {
    let header =
        lexer::header_start(text, "CONFIG").filter(|&at| text[..at].trim().is_empty() || text[..at].contains("===="));
    let start = header.and_then(|at| Some(at + text[at..].find('\n')?)).unwrap_or(0);
    let is_end = |tokens: &[Token]| tokens.last().is_some_and(|last| last.text == "====");
    let mut tokens = Lexer::new(file, text, start).without_reserved_words().tokens(is_end)?;
    tokens.retain(|token| token.text != "====");
    Ok(ast::Config { words: token::words(&tokens), ..input::run(config::config(), &tokens)? })
}

/// Parses a lone expression. Also returns its identifiers and strings in order of first appearance.
pub fn parse_expression(file: FileId, text: &str) -> Parsed<(ast::Expr, Vec<ast::Name>)> {
    let tokens = Lexer::new(file, text, 0).tokens(|_| false)?;
    Ok((input::run(expression::expression(), &tokens)?, token::words(&tokens)))
}
