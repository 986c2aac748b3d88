//! Writes the translation into the contents of a file.

use super::layout::{self, BEGIN, END, Place};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::syntax::ast::Unit;
use crate::syntax::{Parsed, print};

pub fn print(translation: &[Unit]) -> String {
    translation.iter().map(|unit| print::unit(unit) + "\n").collect::<Vec<_>>().join("\n")
}

/// The contents `bytes` with a fresh translation. `text` is their decoding, which has the same lines.
/// Only the BEGIN line and the lines between the markers change, whatever the encoding of the others.
pub fn rewrite(id: FileId, text: &str, bytes: &[u8]) -> Parsed<Vec<u8>> {
    if text.contains('\r') && !text.contains('\n') {
        let error = Diagnostic::new("the lines of this file end in a carriage return alone");
        return Err(vec![error.help("save it with LF or CRLF line ends")]);
    }
    let Some(place) = Place::find(id, text).map_err(|error| vec![error])? else {
        let error = Diagnostic::new("there is no algorithm to translate")
            .label(Span { file: id, start: 0, end: 0 }, "in this file");
        return Err(vec![
            error.help("an algorithm stands in a comment of the module, and starts with `--algorithm Name`"),
        ]);
    };
    let translation = print(&super::translate(id, text, place.algorithm, &[])?.0);
    let checksums = format!("(chksum(pcal) \\in STRING /\\ chksum(tla) = \"{:x}\")", layout::checksum(&translation));
    let lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let line_of = |at: usize| text[..at].split_inclusive('\n').count();
    let (first, last) = (line_of(place.lines.start), line_of(place.lines.end));
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let with_line_ends = |text: String| text.replace('\n', line_end).into_bytes();
    let (before, inserted) = match place.marker {
        Some(_) => {
            (first.saturating_sub(1), [stamp(lines[first - 1], &checksums), with_line_ends(translation)].concat())
        }
        None => (first, with_line_ends(format!("\\* {BEGIN} {checksums}\n{translation}\\* {END}\n"))),
    };
    Ok([lines[..before].concat(), inserted, lines[last..].concat()].concat())
}

/// Puts `checksums` on the BEGIN line in place of any older ones.
fn stamp(line: &[u8], checksums: &str) -> Vec<u8> {
    let after =
        |line: &[u8], part: &str| Some(line.windows(part.len()).position(|at| at == part.as_bytes())? + part.len());
    let Some((marker, rest)) = after(line, "TRANSLATION").map(|end| line.split_at(end)) else { return line.to_vec() };
    let old = if rest.trim_ascii_start().starts_with(b"(chksum(") {
        after(rest, "chksum(tla)").and_then(|at| Some(at + after(&rest[at..], ")")?))
    } else {
        after(rest, " PCal-").map(|at| at + rest[at..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count())
    };
    [marker, b" ", checksums.as_bytes(), &rest[old.unwrap_or(0)..]].concat()
}
