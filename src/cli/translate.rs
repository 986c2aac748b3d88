//! The `translate` command.

use super::arguments::{Files, Format};
use super::{CANNOT_WRITE, Failure, Reply, files};
use serde_json::json;
use std::path::PathBuf;
use tla_smt::diagnostic::Diagnostic;
use tla_smt::model::{Document, Fault, Rejection};
use tla_smt::pluscal::{self, Prefer, Stored};
use tla_smt::run::Verdict;
use tla_smt::source::Sources;

pub fn execute(spec: Option<PathBuf>, only_check: bool, format: Format) -> Result<Reply, Failure> {
    let Document::File(path) = Files { spec, ..Files::default() }.input()?.spec else {
        unreachable!("the command line names files")
    };
    let name = path.display().to_string();
    let failure = |message| Failure::plain(Fault::Spec, Diagnostic::new(message));
    let old = std::fs::read(&path).map_err(|error| failure(format!("cannot read {name}: {error}")))?;
    let mut sources = Sources::default();
    let id = sources.add(&name, String::from_utf8_lossy(&old));
    let text = &sources.file(id).text;
    let reject = |diagnostics| Rejection { fault: Fault::Spec, diagnostics, sources: sources.clone() };
    let new = pluscal::rewrite(id, text, &old).map_err(reject)?;
    let stored = pluscal::parse_module(id, text, Prefer::Stored).map(|expanded| expanded.stored);
    if matches!(stored, Ok(Stored::Unrelated)) {
        let error = Diagnostic::new(format!("{name} defines Init or Next by itself, as the translation would"));
        return Err(reject(vec![
            error.help("put `\\* BEGIN TRANSLATION` and `\\* END TRANSLATION` around what to replace"),
        ])
        .into());
    }
    let changes = if only_check { !matches!(stored.map_err(reject)?, Stored::Current) } else { new != old };
    if changes && only_check {
        let error = Diagnostic::new(format!("the translation in {name} is missing or differs from the algorithm"));
        return Err(reject(vec![error.help(format!("run `tla-smt translate {name}`"))]).into());
    }
    if changes && let Err(error) = files::write_atomically(&path, &new) {
        return Ok(Reply { exit_code: CANNOT_WRITE, ..failure(format!("cannot write {name}: {error}")).reply(format) });
    }
    let text = || {
        if changes { format!("Translated {name}.\n") } else { format!("The translation in {name} is up to date.\n") }
    };
    Ok(Reply::new(format, Verdict::Ok, text, || json!({ "verdict": Verdict::Ok, "changed": changes })))
}
