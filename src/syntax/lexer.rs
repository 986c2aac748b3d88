//! Splits text into tokens, keeping their columns. Symbols are matched longest first.

use super::Parsed;
use super::operators::Operator;
use super::token::{Kind, Token, radix};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Reading a longer number would take time quadratic in its length.
pub const MAX_DIGITS: usize = 100_000;
const LONGEST_SYMBOL: usize = r"\sqsubseteq".len();
const TAB_STOP: u32 = 8;

const RESERVED: &str = "ACTION ASSUME AXIOM BY CASE CHOOSE CONSTANT DEF DEFINE ELSE EXCEPT EXTENDS HAVE HIDE IF IN \
    INSTANCE LAMBDA LET LOCAL MODULE NEW OBVIOUS OMITTED ONLY OTHER PICK PROOF PROVE QED RECURSIVE STATE SUFFICES \
    TAKE TEMPORAL THEN THEOREM USE VARIABLE WITH WITNESS _ ( ) [ ] { } << >> ]_ >>_ , : :: ; . ! @ == -> <- |-> \
    \\A \\E \\AA \\EE";

/// Other spellings of what is in [`RESERVED`].
const SYNONYMS: &[(&str, &str)] = &[
    ("ASSUME", "ASSUMPTION"),
    ("CONSTANT", "CONSTANTS"),
    ("VARIABLE", "VARIABLES"),
    ("DEF", "DEFS"),
    ("THEOREM", "LEMMA PROPOSITION COROLLARY"),
    ("<<", "⟨ 〈"),
    (">>", "⟩ 〉"),
    (">>_", "⟩_ 〉_"),
    ("::", "∷"),
    ("==", "≜"),
    ("->", "→ ⟶"),
    ("<-", "← ⟵"),
    ("|->", "↦ ⟼"),
    (r"\A", r"\forall ∀"),
    (r"\E", r"\exists ∃"),
    (r"\AA", "∀∀"),
    (r"\EE", "∃∃"),
];

static SPELLINGS: LazyLock<FxHashMap<&'static str, &'static str>> = LazyLock::new(|| {
    let synonyms = SYNONYMS.iter().flat_map(|&(name, others)| others.split(' ').map(move |other| (other, name)));
    RESERVED.split(' ').map(|name| (name, name)).chain(synonyms).collect()
});

fn canonical(spelling: &str) -> Option<&'static str> {
    SPELLINGS.get(spelling).copied().or_else(|| Operator::find(spelling).map(|operator| operator.name))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn count(text: &str, wanted: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| wanted(byte)).count()
}

pub struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    column: u32,
    starts_line: bool,
    /// Off in configurations, where words such as `NEW` and `WF_1` are ordinary names.
    reserves_words: bool,
    /// The outermost comments passed so far.
    comments: Vec<Span>,
    errors: Vec<Diagnostic>,
}

impl<'a> Lexer<'a> {
    pub fn new(file: FileId, text: &'a str, start: usize) -> Self {
        let at = text[..start].rfind(['\n', '\r']).map_or(0, |line_end| line_end + 1);
        let (comments, errors) = (Vec::new(), Vec::new());
        let mut lexer = Lexer { file, text, at, column: 0, starts_line: true, reserves_words: true, comments, errors };
        lexer.advance(start - at);
        lexer
    }

    pub fn without_reserved_words(self) -> Self {
        Lexer { reserves_words: false, ..self }
    }

    /// The tokens through the one that `is_last` accepts, or else all, and then a token of kind `End`.
    pub fn tokens(&mut self, mut is_last: impl FnMut(&[Token<'a>]) -> bool) -> Parsed<Vec<Token<'a>>> {
        let mut tokens = Vec::new();
        while let Some(token) = self.next_token() {
            tokens.push(token);
            if is_last(&tokens) {
                break;
            }
        }
        let end = tokens.last().map_or(self.span(0), |last| Span { start: last.span.end, ..last.span });
        tokens.push(Token { kind: Kind::End, text: "", operator: None, span: end, column: 0, starts_line: true });
        if self.errors.is_empty() { Ok(tokens) } else { Err(std::mem::take(&mut self.errors)) }
    }

    /// The outermost comments of the module that starts here, whether or not it has errors.
    pub fn module_comments(mut self) -> Vec<Span> {
        _ = self.tokens(module_end());
        self.comments
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn span(&self, length: usize) -> Span {
        Span { file: self.file, start: self.at as u32, end: (self.at + length) as u32 }
    }

    fn advance(&mut self, length: usize) {
        for c in self.rest()[..length].chars() {
            match c {
                '\n' | '\r' => (self.column, self.starts_line) = (0, true),
                '\t' => self.column = (self.column / TAB_STOP + 1).saturating_mul(TAB_STOP),
                '\u{feff}' => {}
                _ => self.column = self.column.saturating_add(1),
            }
        }
        self.at += length;
    }

    fn next_token(&mut self) -> Option<Token<'a>> {
        loop {
            self.skip_blanks();
            let first = self.rest().chars().next()?;
            match self.scan() {
                Ok((kind, text, length)) => {
                    let operator = if kind == Kind::Symbol { Operator::find(text) } else { None };
                    let (span, column) = (self.span(length), self.column);
                    self.advance(length);
                    let starts_line = std::mem::take(&mut self.starts_line);
                    return Some(Token { kind, text, operator, span, column, starts_line });
                }
                Err((message, length)) => {
                    self.fail(message, length.max(first.len_utf8()));
                    self.advance(length.max(first.len_utf8()));
                }
            }
        }
    }

    fn fail(&mut self, message: String, length: usize) {
        self.errors.push(Diagnostic::new(message).label(self.span(length), "here"));
        if self.errors.len() >= super::MAX_ERRORS {
            self.text = &self.text[..self.at + length];
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            let blank = self.rest().trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.advance(self.rest().len() - blank.len());
            let length = match self.rest().as_bytes() {
                [b'\\', b'*', ..] => count(self.rest(), |byte| byte != b'\n' && byte != b'\r'),
                [b'(', b'*', ..] => block_comment(self.rest()).unwrap_or_else(|| {
                    self.fail("this comment is never closed with `*)`".into(), 2);
                    self.rest().len()
                }),
                _ => return,
            };
            self.comments.push(self.span(length));
            self.advance(length);
        }
    }

    /// The kind, canonical text and length of the next token; or a message and the length to skip.
    fn scan(&self) -> Result<(Kind, &'a str, usize), (String, usize)> {
        let rest = self.rest();
        let verbatim = |kind, length: usize| Ok((kind, &rest[..length], length));
        if let Some((kind, length)) = number(rest) {
            let too_long = || (format!("a number may have at most {MAX_DIGITS} digits"), length);
            return if length > MAX_DIGITS { Err(too_long()) } else { verbatim(kind, length) };
        }
        match rest.as_bytes() {
            [b'W' | b'S', b'F', b'_', ..] if self.reserves_words => verbatim(Kind::Symbol, 3),
            [first, ..] if is_word_byte(*first) => {
                let length = count(rest, is_word_byte);
                let reserved = self.reserves_words && (first.is_ascii_uppercase() || *first == b'_');
                match reserved.then(|| canonical(&rest[..length])).flatten() {
                    Some(text) => Ok((Kind::Symbol, text, length)),
                    None => verbatim(Kind::Identifier, length),
                }
            }
            [b'"', ..] => string(rest).and_then(|length| verbatim(Kind::String, length)),
            [b'-', b'-', b'-', b'-', ..] => Ok((Kind::Symbol, "----", count(rest, |byte| byte == b'-'))),
            [b'=', b'=', b'=', b'=', ..] => Ok((Kind::Symbol, "====", count(rest, |byte| byte == b'='))),
            // `I!!!(a, b)` applies the `!!` of an instance, and `x=<<1>>` has no `=<`.
            [b'!', b'!', b'!', ..] | [b'=', b'<', b'<', ..] => verbatim(Kind::Symbol, 1),
            _ => match step(rest) {
                Some((name, length)) => Ok((Kind::Step, name, length)),
                None => symbol(rest),
            },
        }
    }
}

fn symbol(rest: &str) -> Result<(Kind, &'static str, usize), (String, usize)> {
    let first = rest.chars().next().unwrap_or_default();
    let longest = match first {
        'ℕ' => return Ok((Kind::Identifier, "Nat", first.len_utf8())),
        'ℤ' => return Ok((Kind::Identifier, "Int", first.len_utf8())),
        'ℝ' => return Ok((Kind::Identifier, "Real", first.len_utf8())),
        ',' | ')' | '{' | '}' => 1,
        _ if first.is_ascii() && first != '\\' => "-+->".len(),
        _ => LONGEST_SYMBOL,
    };
    let found = (1..=longest).rev().find_map(|length| Some((Kind::Symbol, canonical(rest.get(..length)?)?, length)));
    found.ok_or_else(|| (format!("the character {first:?} can stand only in a comment or a string"), 0))
}

fn number(rest: &str) -> Option<(Kind, usize)> {
    if let [b'\\', letter, ..] = rest.as_bytes() {
        let radix = radix(*letter)?;
        let digits = count(&rest[2..], |byte| (byte as char).is_digit(radix));
        return (digits > 0).then_some((Kind::Number, 2 + digits));
    }
    // Digits with a letter among them are an identifier.
    let digits = |text: &str| {
        let length = count(text, |byte| byte.is_ascii_digit());
        if text.as_bytes().get(length).is_some_and(|&byte| is_word_byte(byte)) { 0 } else { length }
    };
    let whole = digits(rest);
    match rest[whole..].strip_prefix('.').map_or(0, digits) {
        0 => (whole > 0).then_some((Kind::Number, whole)),
        fraction => Some((Kind::Decimal, whole + 1 + fraction)),
    }
}

fn string(rest: &str) -> Result<usize, (String, usize)> {
    let mut escaped = false;
    for (index, byte) in rest.bytes().enumerate().skip(1) {
        match byte {
            // Decoding has lost what the bytes were, so different strings might have become equal.
            b'"' if !escaped && rest[..index].contains(char::REPLACEMENT_CHARACTER) => {
                return Err(("this string is not valid UTF-8; save the file in that encoding".into(), index + 1));
            }
            b'"' if !escaped => return Ok(index + 1),
            b'\n' | b'\r' => break,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    Err(("this string is not closed on its line".into(), count(rest, |byte| byte != b'\n' && byte != b'\r')))
}

/// The name of a proof step, and its length with any dots after it.
fn step(rest: &str) -> Option<(&str, usize)> {
    let inner = rest.strip_prefix('<')?;
    let level = if inner.starts_with(['*', '+']) { 1 } else { count(inner, |byte| byte.is_ascii_digit()) };
    let label = inner[level..].strip_prefix('>').filter(|label| level > 0 && !label.starts_with('>'))?;
    let name = level + 2 + count(label, is_word_byte);
    Some((&rest[..name], name + count(&rest[name..], |byte| byte == b'.')))
}

/// The length of the comment that opens `rest`, with the comments nested in it.
fn block_comment(rest: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match rest.as_bytes().get(at..at + 2)? {
            b"(*" => (depth, at) = (depth + 1, at + 2),
            b"*)" if depth == 1 => return Some(at + 2),
            b"*)" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

/// Where the first `---- MODULE` starts.
pub fn module_start(text: &str) -> Option<usize> {
    header_start(text, "MODULE")
}

pub fn header_start(text: &str, keyword: &str) -> Option<usize> {
    text.match_indices(keyword).find_map(|(at, _)| {
        let before = text[..at].trim_end();
        before.ends_with("----").then(|| before.trim_end_matches('-').len())
    })
}

/// Accepts the `====` that closes the outermost module. For [`Lexer::tokens`].
pub fn module_end() -> impl FnMut(&[Token]) -> bool {
    let mut open = 0;
    move |tokens| {
        match tokens {
            [.., dashes, last] if last.text == "MODULE" && dashes.text == "----" => open += 1,
            [.., last] if last.text == "====" => open -= 1,
            _ => return false,
        }
        open == 0
    }
}
