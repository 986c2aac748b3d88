//! One self-contained page that steps through a trace like a debugger.
//!
//! The user's text reaches the page only inside a JSON block, and the script puts it into text nodes.

use super::story::{self, Role, Story};
use super::summary::Summary;
use super::{text, values, words};
use crate::outcome::Ending;
use crate::run::Run;
use crate::source::{FileId, Sources};
use crate::value::Value;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn page(run: &Run) -> String {
    let summary = Summary::of(run);
    let mut page =
        Page { sources: &run.problem.sources, files: IndexSet::new(), ids: FxHashMap::default(), values: Vec::new() };
    let stories: Json = story::stories(run, true).iter().map(|story| page.story(story)).collect();
    let files = page.files.iter().map(|&file| page.sources.file(file));
    let data = json!({
        "name": run.problem.name,
        "verdict": run.verdict(),
        "headline": summary.headline,
        "notes": summary.caveats.iter().chain(&summary.notices).collect::<Vec<_>>(),
        "properties": summary.rows,
        "files": files.map(|file| json!({ "name": words::file_name(&file.name), "text": file.text })).collect::<Json>(),
        "values": page.values,
        "stories": stories,
    });
    // Without a `<`, nothing in the block can end it or start a comment.
    let data = data.to_string().replace('<', "\\u003c");
    PAGE.replacen("/* style */", STYLE, 1).replacen("/* script */", SCRIPT, 1).replacen("\"data goes here\"", &data, 1)
}

struct Page<'r> {
    sources: &'r Sources,
    files: IndexSet<FileId>,
    /// Each value is written once, so a long trace stays small and equal values have equal numbers.
    ids: FxHashMap<Value, usize>,
    values: Vec<Json>,
}

impl Page<'_> {
    fn story(&mut self, story: &Story) -> Json {
        let frames = story.frames.iter().map(|frame| {
            json!({
                "step": frame.role.as_ref().map(|role| self.role(role)),
                "positions": frame.positions.iter().map(|role| self.role(role)).collect::<Json>(),
                "variables": frame.shown.iter().map(|(name, value)| json!([name, self.value(value)])).collect::<Json>(),
            })
        });
        let frames: Json = frames.collect();
        json!({
            "title": story.title,
            "start": if story.reachable { "Initial state" } else { "A state that satisfies the invariants" },
            "frames": frames,
            "loop": if let Ending::Loop(start) = story.ending { Some(start) } else { None },
            "stutters": story.ending == Ending::Stutter,
            "closing": story.closing.as_ref().map(|role| self.role(role)),
            "explanation": text::paragraphs(self.sources, story),
        })
    }

    fn role(&mut self, role: &Role) -> Json {
        let file = role.span.map(|span| self.files.insert_full(span.file).0);
        let line = role.span.map(|span| self.sources.position(span).0);
        json!({ "title": role.title, "lane": role.lane, "file": file, "line": line })
    }

    /// A scalar is its text. Anything else is its kind, its keys and its parts.
    fn value(&mut self, value: &Value) -> usize {
        if let Some(&id) = self.ids.get(value) {
            return id;
        }
        let mut all = |parts: &[Value]| parts.iter().map(|part| self.value(part)).collect::<Json>();
        let json = match value {
            Value::Set(set) => json!({ "kind": "set", "keys": all(set), "parts": all(set) }),
            Value::Func(func) => {
                let kind = if func.is_sequence() {
                    "sequence"
                } else if values::is_record(func) {
                    "record"
                } else {
                    "function"
                };
                json!({ "kind": kind, "keys": all(func.keys()), "parts": all(func.values()) })
            }
            scalar => scalar.to_string().into(),
        };
        self.values.push(json);
        self.ids.insert(value.clone(), self.values.len() - 1);
        self.values.len() - 1
    }
}
