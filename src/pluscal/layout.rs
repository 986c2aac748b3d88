//! Finds the algorithm, its options and the place of its translation in the text of a file.

use super::ast::Fairness;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::syntax::lexer::{self, Lexer};
use std::ops::Range;

pub const BEGIN: &str = "BEGIN TRANSLATION";
pub const END: &str = "END TRANSLATION";

/// Where the `--` of the first algorithm is. One in a `\*` comment does not count.
pub fn algorithm_start(text: &str) -> Option<usize> {
    text.match_indices("algorithm").find_map(|(at, word)| {
        let before = &text[..at];
        let start = before.strip_suffix("--").or_else(|| before.trim_end().strip_suffix("--fair"))?;
        let is_whole_word = text[at + word.len()..].starts_with(char::is_whitespace);
        let is_commented_out = start.rsplit('\n').next().is_some_and(|line| line.contains("\\*"));
        (is_whole_word && !is_commented_out).then_some(start.len())
    })
}

/// Where the translation stands, or belongs.
pub struct Place {
    /// The whole lines between the markers.
    pub lines: Range<usize>,
    /// The comment that opens the translation, if the markers exist.
    pub marker: Option<Span>,
}

impl Place {
    pub fn find(file: FileId, text: &str, algorithm: usize) -> Result<Place, Diagnostic> {
        let mut lexer = Lexer::new(file, text, lexer::module_start(text).unwrap_or(text.len()));
        let tokens = lexer.tokens(lexer::module_end());
        let line_start = |at: u32| text[..at as usize].rfind('\n').map_or(0, |end| end + 1);
        let next_line = |at: u32| text[at as usize..].find('\n').map_or(text.len(), |end| at as usize + end + 1);
        let is_marker = |comment: &&Span, words| {
            text[comment.range()].trim_start_matches(['\\', '(', '*', ' ', '\t']).starts_with(words)
        };
        let mut comments = lexer.comments.iter();
        if let Some(&begin) = comments.find(|comment| is_marker(comment, BEGIN)) {
            let unclosed =
                || Diagnostic::new(format!("there is no `\\* {END}` line after this")).label(begin, "opened here");
            let end =
                comments.find(|comment| is_marker(comment, END) && next_line(begin.end) <= comment.start as usize);
            return Ok(Place {
                lines: next_line(begin.end)..line_start(end.ok_or_else(unclosed)?.start),
                marker: Some(begin),
            });
        }
        let at = if let Some(holder) = lexer.comments.iter().position(|comment| comment.range().contains(&algorithm)) {
            let extend = |at: usize, comment: &Span| {
                if comment.range().contains(&(at - 1)) { next_line(comment.end) } else { at }
            };
            lexer.comments[holder..].iter().fold(next_line(lexer.comments[holder].end), extend)
        } else {
            let last = tokens.ok().and_then(|tokens| tokens.iter().rev().nth(1).map(|last| last.span.start));
            last.map_or(text.len(), line_start)
        };
        Ok(Place { lines: at..at, marker: None })
    }

    /// Whether the marker's checksum shows that nobody has edited the translation.
    pub fn is_untouched(&self, text: &str) -> bool {
        let recorded = self.marker.and_then(|marker| {
            let (_, after) = text[marker.range()].split_once("chksum(tla)")?;
            u32::from_str_radix(after.split('"').nth(1)?, 16).ok()
        });
        recorded == Some(checksum(&text[self.lines.clone()]))
    }
}

/// The CRC-32 of the lines without their ends.
pub fn checksum(translation: &str) -> u32 {
    crc32fast::hash(translation.lines().collect::<String>().as_bytes())
}

/// What a `PlusCal options (...)` line asks for.
#[derive(Clone, Debug, Default)]
pub struct Options {
    fairness: Option<Fairness>,
    pub fair_next: bool,
    pub no_fairness: bool,
    pub termination: bool,
    pub adds_labels: bool,
    pub label_root: Option<String>,
    pub no_done_disjunct: bool,
    /// Before version 1.5, `pc` was never left out.
    pub keeps_pc: bool,
}

impl Options {
    pub fn find(file: FileId, text: &str) -> Result<Options, Diagnostic> {
        let mut options = Options::default();
        let Some(list) = text.match_indices("PlusCal").find_map(|(at, word)| {
            let rest = text[at + word.len()..].trim_start().strip_prefix("options")?;
            rest.trim_start().strip_prefix('(')?.split(')').next()
        }) else {
            return Ok(options);
        };
        let mut words = list.split([',', ' ', '\t', '\r', '\n']).filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            match word.trim_start_matches('-') {
                "wf" => options.fairness = Some(Fairness::Weak),
                "sf" => options.fairness = Some(Fairness::Strong),
                "wfNext" => options.fair_next = true,
                "nof" => options.no_fairness = true,
                "termination" => options.termination = true,
                "label" | "reportLabels" => options.adds_labels = true,
                "labelRoot" => options.label_root = words.next().map(str::to_owned),
                "noDoneDisjunct" => options.no_done_disjunct = true,
                "version" => options.keeps_pc = words.next().is_some_and(|version| version < "1.5"),
                "lineWidth" => _ = words.next(),
                "" | "nocfg" | "unixEOL" => {}
                _ => {
                    let start = (word.as_ptr().addr() - text.as_ptr().addr()) as u32;
                    let error = Diagnostic::new(format!("`{word}` is not a PlusCal option"));
                    let error = error.label(Span { file, start, end: start + word.len() as u32 }, "here");
                    return Err(error.help(
                        "the options are wf, sf, wfNext, nof, termination, label, labelRoot and noDoneDisjunct",
                    ));
                }
            }
        }
        Ok(options)
    }

    /// The fairness of a process that states none.
    pub fn default_fairness(&self) -> Fairness {
        self.fairness.unwrap_or(if self.termination && !self.fair_next { Fairness::Weak } else { Fairness::Unfair })
    }
}
