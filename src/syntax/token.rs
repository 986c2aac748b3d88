//! Tokens, and the patterns that the grammars look ahead for.

use super::ast::Name;
use super::operators::{Fixity, Operator};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    /// Punctuation, a reserved word or an operator symbol.
    Symbol,
    Number,
    Decimal,
    String,
    /// The number of a proof step, such as `<1>a`.
    Step,
    /// Follows the last token.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// The canonical spelling. A string keeps its quotes and escapes.
    pub text: &'a str,
    pub operator: Option<&'static Operator>,
    pub span: Span,
    /// From 0, with tab stops of 8.
    pub column: u32,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn name(&self) -> Name {
        Name { text: self.text.to_owned(), span: self.span }
    }

    pub fn is_identifier(&self) -> bool {
        self.kind == Kind::Identifier
    }

    /// An identifier or a reserved word.
    pub fn is_word(&self) -> bool {
        self.is_identifier() || self.kind == Kind::Symbol && self.text.starts_with(|c: char| c.is_ascii_alphabetic())
    }

    pub fn is_infix(&self) -> bool {
        self.operator.is_some_and(Operator::is_infix)
    }

    pub fn is_prefix(&self) -> bool {
        self.operator.is_some_and(|operator| operator.fixity == Fixity::Prefix)
    }

    pub fn is_postfix(&self) -> bool {
        self.operator.is_some_and(|operator| operator.fixity == Fixity::Postfix)
    }

    pub fn is_bullet(&self) -> bool {
        matches!(self.text, "/\\" | "\\/")
    }

    /// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" | "<<" => 1,
            ")" | "]" | "]_" | "}" | ">>" | ">>_" => -1,
            _ => 0,
        }
    }

    /// What a string token denotes.
    pub fn string_value(&self) -> String {
        let mut value = String::with_capacity(self.text.len());
        let mut chars = self.text[1..self.text.len() - 1].chars();
        while let Some(c) = chars.next() {
            match (c == '\\').then(|| chars.next()).flatten() {
                None => value.push(c),
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some('r') => value.push('\r'),
                Some('f') => value.push('\x0c'),
                Some(escaped @ ('"' | '\\')) => value.push(escaped),
                Some(other) => value.extend(['\\', other]),
            }
        }
        value
    }

    /// What a number token denotes.
    pub fn number_value(&self) -> num_bigint::BigInt {
        let radix = self.text.strip_prefix('\\').and_then(|rest| radix(rest.as_bytes()[0]));
        let digits = &self.text.as_bytes()[if radix.is_some() { 2 } else { 0 }..];
        num_bigint::BigInt::parse_bytes(digits, radix.unwrap_or(10)).expect("the lexer took only digits")
    }
}

/// The radix of a number that starts with a backslash and this letter.
pub fn radix(letter: u8) -> Option<u32> {
    match letter.to_ascii_lowercase() {
        b'b' => Some(2),
        b'o' => Some(8),
        b'h' => Some(16),
        _ => None,
    }
}

/// The text of the token at `index`, or nothing past the end.
pub fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// Whether the tokens begin with the left side of a definition and its `==`.
pub fn starts_definition(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else { return false };
    let head = match second.text {
        _ if first.is_prefix() => 2,
        _ if !first.is_identifier() => return false,
        "(" | "[" => {
            let mut depth = 0;
            2 + tokens[1..]
                .iter()
                .take_while(|token| {
                    depth += token.nesting();
                    depth > 0
                })
                .count()
        }
        _ if second.is_infix() => 3,
        _ if second.is_postfix() => 2,
        _ => 1,
    };
    text_at(tokens, head) == "=="
}

/// Whether the tokens begin with `name ::` or `name(a, b) ::`.
pub fn starts_label(tokens: &[Token]) -> bool {
    let parameters = || tokens[2..].iter().take_while(|token| token.is_identifier() || token.text == ",").count();
    tokens[0].is_identifier()
        && match text_at(tokens, 1) {
            "::" => true,
            "(" => text_at(tokens, 2 + parameters()) == ")" && text_at(tokens, 3 + parameters()) == "::",
            _ => false,
        }
}

/// The identifiers among the tokens in order of first appearance, then the strings: the order in which TLC meets them.
pub fn words(tokens: &[Token]) -> Vec<Name> {
    let mut seen = rustc_hash::FxHashSet::default();
    let of_kind = |kind| tokens.iter().filter(move |token| token.kind == kind);
    of_kind(Kind::Identifier)
        .chain(of_kind(Kind::String))
        .filter(|token| seen.insert(token.text))
        .map(|token| match token.kind {
            Kind::String => Name { text: token.string_value(), span: token.span },
            _ => token.name(),
        })
        .collect()
}
