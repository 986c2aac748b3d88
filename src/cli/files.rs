//! Choosing the files to read, and writing files whole or not at all.

use super::Failure;
use super::arguments::Files;
use std::path::{Path, PathBuf};
use tla_smt::diagnostic::Diagnostic;
use tla_smt::model::{Document, Fault, Input};
pub use tla_smt::source::write_atomically;

impl Files {
    pub fn input(&self) -> Result<Input, Failure> {
        let named = self.spec.clone().or_else(|| self.config.as_deref().and_then(spec_of));
        let mut input = match named {
            Some(folder) if folder.is_dir() => Input::file(only_model(&folder)?),
            Some(config) if config.extension().is_some_and(|extension| extension == "cfg") => {
                let spec = spec_of(&config).unwrap_or_else(|| config.with_extension("tla"));
                Input::new(Document::File(spec), Some(Document::File(config)))
            }
            Some(stem) if stem.extension().is_none() && !stem.exists() => Input::file(stem.with_extension("tla")),
            Some(spec) => Input::file(spec),
            None => Input::file(only_model(Path::new(""))?),
        };
        self.add_to(&mut input);
        Ok(input)
    }

    pub fn add_to(&self, input: &mut Input) {
        input.config = self.config.clone().map(Document::File).or(input.config.take());
        input.constants = self.constant.clone();
        input.include = self.include.clone();
        input.allow_writes = self.allow_writes;
    }
}

fn spec_of(config: &Path) -> Option<PathBuf> {
    Some(config.with_extension("tla")).filter(|spec| spec.is_file())
}

/// The one spec in a folder that has a configuration, or else the one spec.
fn only_model(folder: &Path) -> Result<PathBuf, Failure> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut specs: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    specs.retain(|path| path.extension().is_some_and(|extension| extension == "tla"));
    if specs.iter().any(|spec| spec.with_extension("cfg").is_file()) {
        specs.retain(|spec| spec.with_extension("cfg").is_file());
    }
    specs.sort();
    let names: Vec<_> = specs.iter().map(|spec| spec.display().to_string()).collect();
    let error =
        match names.len() {
            1 => return Ok(specs.remove(0)),
            0 => Diagnostic::new("there is no .tla file in this folder")
                .help("name a spec, as in `tla-smt check Spec.tla`"),
            _ => Diagnostic::new("there are several models in this folder")
                .help(format!("name one of {}", names.join(", "))),
        };
    Err(Failure::plain(Fault::Config, error))
}
