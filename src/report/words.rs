//! Small pieces of English.

use crate::source::{Sources, Span};
use crate::value::Value;
use itertools::Itertools;
use std::fmt::Display;

/// Source text and values within a sentence are cut to this many characters.
const QUOTED_WIDTH: usize = 72;

/// With commas between the thousands.
pub fn number(n: u64) -> String {
    n.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// As in "1 step" and "2 steps".
pub fn count(n: impl TryInto<u64>, noun: &str) -> String {
    let n = n.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

/// As in "a, b and c". Past `limit` items, the rest are only counted.
pub fn list(items: impl IntoIterator<Item = impl Display>, limit: usize) -> String {
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > limit + 1 {
        let rest = items.split_off(limit);
        items.push(format!("{} more", rest.len()));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// With a capital and a full stop, unless it starts with a name.
pub fn sentence(text: &str) -> String {
    let starts_with_word =
        text.split(' ').next().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
    let (first, rest) = text.split_at(usize::from(starts_with_word && !text.is_empty()));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}

/// The name of a property, in backquotes if it is an expression.
pub fn name(text: &str) -> String {
    let is_name = text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '!');
    if is_name { text.into() } else { format!("`{}`", shorten(&text.split_whitespace().join(" "))) }
}

pub fn shorten(text: &str) -> String {
    match text.char_indices().nth(QUOTED_WIDTH) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// Source text on one line.
pub fn quote(sources: &Sources, span: Span) -> String {
    shorten(&sources.text(span).split_whitespace().join(" "))
}

/// `File.tla:line`, without the folder.
pub fn line(sources: &Sources, span: Span) -> String {
    format!("{}:{}", file_name(&sources.file(span.file).name), sources.position(span).0)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

/// As in " for p = 1, q = 2", or nothing.
pub fn for_whom(bindings: &[(String, Value)]) -> String {
    let each = bindings.iter().map(|(name, value)| format!("{name} = {}", shorten(&value.to_string()))).join(", ");
    if each.is_empty() { each } else { format!(" for {each}") }
}
