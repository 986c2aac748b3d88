//! Diagnostics with the source lines that they are about.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources};
use anstyle::AnsiColor;
use ariadne::{Color, Config, IndexType, Label, Report, ReportKind, Source};
use rustc_hash::FxHashMap;
use std::fmt::{Debug, Display};

/// The lines of the files that have been shown so far.
struct Lines<'s> {
    sources: &'s Sources,
    split: FxHashMap<FileId, Source<&'s str>>,
}

impl<'s> ariadne::Cache<FileId> for Lines<'s> {
    type Storage = &'s str;

    fn fetch(&mut self, file: &FileId) -> Result<&Source<&'s str>, impl Debug> {
        let text = self.sources.file(*file).text.as_str();
        Ok::<_, ()>(self.split.entry(*file).or_insert_with(|| Source::from(text)))
    }

    fn display<'a>(&self, file: &'a FileId) -> Option<impl Display + 'a> {
        Some(self.sources.file(*file).name.clone())
    }
}

/// `heading` is the word before the message, such as "Error". The text always has colours; the output strips them.
pub fn render(sources: &Sources, heading: &str, diagnostic: &Diagnostic) -> String {
    let place = |span: &crate::source::Span| (span.file, span.range());
    let Some(&(first, _)) = diagnostic.labels.first() else {
        let (red, help) = (AnsiColor::Red.on_default(), diagnostic.help.iter().map(|help| format!("Help: {help}\n")));
        return format!("{red}{heading}:{red:#} {}\n{}", diagnostic.message, String::from_iter(help));
    };
    let mut report = Report::build(ReportKind::Custom(heading, Color::Red), place(&first))
        .with_config(Config::new().with_index_type(IndexType::Byte).with_tab_width(8))
        .with_message(&diagnostic.message);
    // The verdict on an expression reads best after the values of its parts.
    let encloses_the_others = !sources.text(first).contains('\n')
        && diagnostic
            .labels
            .iter()
            .all(|(span, _)| span.file == first.file && first.start <= span.start && span.end <= first.end);
    for (index, (span, text)) in diagnostic.labels.iter().enumerate() {
        let color = if index == 0 { Color::Red } else { Color::Blue };
        let order = i32::from(index == 0 && encloses_the_others);
        report.add_label(Label::new(place(span)).with_message(text).with_color(color).with_order(order));
    }
    report.with_helps(&diagnostic.help);
    let mut out = Vec::new();
    report.finish().write(Lines { sources, split: FxHashMap::default() }, &mut out).expect("a vector takes any text");
    String::from_utf8_lossy(&out).lines().map(|line| format!("{}\n", line.trim_end())).collect()
}
