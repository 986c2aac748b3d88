//! Finds the algorithm, its options and the place of its translation in the text of a file.

use super::ast::Fairness;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::syntax::lexer::{self, Lexer};
use itertools::Itertools;
use std::ops::Range;

pub const BEGIN: &str = "BEGIN TRANSLATION";
pub const END: &str = "END TRANSLATION";

/// Where the `--` of the first algorithm is. One in a `\*` comment does not count.
fn algorithm_start(text: &str) -> Option<usize> {
    text.match_indices("algorithm").find_map(|(at, word)| {
        let before = &text[..at];
        let start = before.strip_suffix("--").or_else(|| before.trim_end().strip_suffix("--fair"))?;
        let is_whole_word = text[at + word.len()..].starts_with(char::is_whitespace);
        let is_commented_out = start.rsplit(['\n', '\r']).next().is_some_and(|line| line.contains("\\*"));
        (is_whole_word && !is_commented_out).then_some(start.len())
    })
}

/// Whether what follows `--algorithm` reads like one, rather than like prose about one.
fn has_header(file: FileId, text: &str, start: usize) -> bool {
    let header =
        Lexer::new(file, text, start).tokens(|tokens| matches!(tokens, [.., word, _, _] if word.text == "algorithm"));
    let openings = ["{", "variable", "variables", "define", "macro", "procedure", "process", "fair", "begin"];
    header.is_ok_and(|tokens| matches!(tokens.as_slice(), [.., first, _end] if openings.contains(&first.text)))
}

/// Where the algorithm is, and where its translation stands or belongs.
pub struct Place {
    pub algorithm: usize,
    /// The whole lines between the markers.
    pub lines: Range<usize>,
    /// The comment that opens the translation, if the markers exist.
    pub marker: Option<Span>,
}

impl Place {
    /// Without markers, the algorithm must be in a comment of the module, and the translation goes after that.
    pub fn find(file: FileId, text: &str) -> Result<Option<Place>, Diagnostic> {
        let Some((algorithm, module)) = algorithm_start(text).zip(lexer::module_start(text)) else { return Ok(None) };
        let comments = Lexer::new(file, text, module).module_comments();
        let line_start = |at: u32| text[..at as usize].rfind('\n').map_or(0, |end| end + 1);
        let next_line = |at: u32| text[at as usize..].find('\n').map_or(text.len(), |end| at as usize + end + 1);
        let is_marker = |comment: &Span, words| {
            let line = text[comment.range()].lines().next().unwrap_or_default();
            line.trim_start_matches(|c: char| !c.is_alphanumeric())
                .split_whitespace()
                .take(2)
                .join(" ")
                .starts_with(words)
        };
        if let Some(&begin) = comments.iter().find(|comment| is_marker(comment, BEGIN)) {
            let first = next_line(begin.end);
            let Some(end) = comments.iter().find(|comment| first <= comment.start as usize && is_marker(comment, END))
            else {
                return Err(
                    Diagnostic::new(format!("there is no `\\* {END}` line after this")).label(begin, "opened here")
                );
            };
            return Ok(Some(Place { algorithm, lines: first..line_start(end.start).max(first), marker: Some(begin) }));
        }
        let holder = comments.iter().position(|comment| comment.range().contains(&algorithm));
        Ok(holder.filter(|_| has_header(file, text, algorithm)).map(|holder| {
            let past = |at: usize, comment: &Span| {
                if comment.range().contains(&(at - 1)) { next_line(comment.end) } else { at }
            };
            let at = comments[holder..].iter().fold(next_line(comments[holder].end), past);
            Place { algorithm, lines: at..at, marker: None }
        }))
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
    /// Before version 1.5, these were never left out.
    pub keeps_pc: bool,
    pub keeps_termination: bool,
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
                "version" => {
                    options.keeps_pc = words.next().is_some_and(|version| version < "1.5");
                    options.keeps_termination = options.keeps_pc;
                }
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
