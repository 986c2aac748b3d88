//! Finds, reads and parses modules: beside the spec, in its own file, in the included folders, or built in.

use super::{Document, Input, library};
use crate::diagnostic::{Diagnostic, nearest};
use crate::pluscal::{self, Expanded, Outline, Stored};
use crate::source::{FileId, Sources};
use crate::syntax::{self, Parsed, ast};
use crate::value::Symbols;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::Path;
use typed_arena::Arena;

/// Owns the syntax trees, so that more can be parsed while earlier ones are borrowed.
#[derive(Default)]
pub struct Arenas {
    modules: Arena<ast::Module>,
    configs: Arena<ast::Config>,
    expressions: Arena<ast::Expr>,
}

pub struct Loader<'a> {
    input: &'a Input,
    arenas: &'a Arenas,
    /// `None` for a module whose errors have been reported.
    modules: FxHashMap<String, Option<&'a ast::Module>>,
    library_files: FxHashSet<FileId>,
    command_line_files: Vec<FileId>,
    root_file: FileId,
    pub sources: Sources,
    /// Has the words of the user's files, in the order in which the files were read.
    pub symbols: Symbols,
    pub notices: Vec<String>,
    /// The first PlusCal algorithm that was translated.
    pub algorithm: Option<Outline>,
    pub translations: Vec<Stored>,
    /// What the configuration asks for that no engine checks.
    pub unsupported: Option<Diagnostic>,
}

impl<'a> Loader<'a> {
    pub fn new(input: &'a Input, arenas: &'a Arenas) -> Self {
        Loader {
            input,
            arenas,
            modules: FxHashMap::default(),
            library_files: FxHashSet::default(),
            command_line_files: Vec::new(),
            root_file: FileId::default(),
            sources: Sources::default(),
            symbols: Symbols::default(),
            notices: Vec::new(),
            algorithm: None,
            translations: Vec::new(),
            unsupported: None,
        }
    }

    pub fn is_library(&self, file: FileId) -> bool {
        self.library_files.contains(&file)
    }

    pub fn lacks_community_module(&self) -> bool {
        library::NOT_BUILT_IN.iter().any(|name| self.modules.get(*name).is_some_and(Option::is_none))
    }

    pub fn is_command_line(&self, file: FileId) -> bool {
        self.command_line_files.contains(&file)
    }

    pub fn config(&mut self) -> Parsed<&'a ast::Config> {
        let Some(document) = &self.input.config else { return Ok(self.arenas.configs.alloc(ast::Config::default())) };
        let file = self.sources.add(document.name(), document.read().map_err(|error| vec![error])?);
        let config = syntax::parse_config(file, &self.sources.file(file).text)?;
        self.declare(&config.words);
        self.unsupported = config.unsupported.first().map(|keyword| {
            Diagnostic::new(format!("the configuration's {} section is not supported", keyword.text))
                .label(keyword.span, "here")
        });
        Ok(self.arenas.configs.alloc(config))
    }

    /// Parses what stands in `text` from byte `start` on. `origin` is what messages call the text.
    pub fn expression(&mut self, origin: &str, text: &str, start: usize) -> Parsed<&'a ast::Expr> {
        let file = self.sources.add(origin, text);
        self.command_line_files.push(file);
        let (expr, words) = syntax::parse_expression(file, &(" ".repeat(start) + &text[start..]))?;
        self.declare(&words);
        Ok(self.arenas.expressions.alloc(expr))
    }

    pub fn root(&mut self) -> Parsed<&'a ast::Module> {
        let module = self.read(&self.input.spec)?;
        self.root_file = module.name.span.file;
        self.modules.insert(module.name.text.clone(), Some(module));
        Ok(module)
    }

    /// The errors of a module are returned the first time only.
    pub fn module(&mut self, name: &ast::Name) -> Parsed<&'a ast::Module> {
        if let Some(&known) = self.modules.get(&name.text) {
            return known.ok_or_else(Vec::new);
        }
        let found = self.find(name);
        self.modules.insert(name.text.clone(), found.as_ref().ok().copied());
        found
    }

    fn find(&mut self, name: &ast::Name) -> Parsed<&'a ast::Module> {
        let built_in = library::text(&name.text);
        if built_in.is_none() || !library::is_standard(&name.text) {
            if let Some(text) = later_module(&self.sources.file(self.root_file).text, &name.text) {
                let file = self.sources.add(self.input.spec.name(), text);
                return self.parse(file);
            }
            let mut paths = self.folders().map(|folder| folder.join(format!("{}.tla", name.text)));
            if let Some(path) = paths.find(|path| path.is_file()) {
                let module = self.read(&Document::File(path))?;
                return if module.name.text == name.text { Ok(module) } else { Err(vec![misnamed(module, name)]) };
            }
        }
        let text = built_in.ok_or_else(|| vec![self.missing(name)])?;
        let file = self.sources.add(format!("{}.tla (built in)", name.text), text);
        self.library_files.insert(file);
        self.parse(file)
    }

    fn folders(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        self.input.spec.folder().into_iter().chain(self.input.include.iter().map(|folder| folder.as_path()))
    }

    fn read(&mut self, document: &Document) -> Parsed<&'a ast::Module> {
        let file = self.sources.add(document.name(), document.read().map_err(|error| vec![error])?);
        self.parse(file)
    }

    fn parse(&mut self, file: FileId) -> Parsed<&'a ast::Module> {
        let source = self.sources.file(file);
        let Expanded { file: parsed, outline, stored } = pluscal::parse_module(file, &source.text, self.input.prefer)?;
        self.notices.extend(stored.notice(&source.name));
        self.translations.push(stored);
        self.algorithm = self.algorithm.take().or(outline);
        if !self.is_library(file) {
            self.declare(&parsed.words);
        }
        Ok(self.arenas.modules.alloc(parsed.module))
    }

    fn declare(&self, words: &[ast::Name]) {
        for word in words {
            self.symbols.declare(&word.text);
        }
    }

    fn missing(&self, name: &ast::Name) -> Diagnostic {
        let files = self.folders().filter_map(|folder| Path::new(".").join(folder).read_dir().ok()).flatten().flatten();
        let beside: Vec<String> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".tla")?.to_owned())).collect();
        let candidates: Vec<&str> = library::names().collect();
        let help = match nearest(&name.text, candidates.into_iter().chain(beside.iter().map(String::as_str))) {
            Some(other) => format!("did you mean `{other}`?"),
            None => format!("put {}.tla beside the spec, or name its folder with --include", name.text),
        };
        Diagnostic::new(format!("cannot find module `{}`", name.text)).label(name.span, "needed here").help(help)
    }
}

fn misnamed(module: &ast::Module, wanted: &ast::Name) -> Diagnostic {
    Diagnostic::new(format!("{}.tla holds module `{}`", wanted.text, module.name.text))
        .label(module.name.span, "a module must be named after its file")
        .label(wanted.span, "needed here")
}

/// The text from the header of module `name` on, if it follows the end of another module. Its lines keep their numbers.
fn later_module(text: &str, name: &str) -> Option<String> {
    let is_header = |line: &str| {
        let words: Vec<_> = line.split([' ', '\t', '-', '\r']).filter(|word| !word.is_empty()).collect();
        line.trim_start().starts_with("----") && words == ["MODULE", name]
    };
    let lines: Vec<_> = text.split('\n').collect();
    let end = lines.iter().position(|line| line.contains("===="))?;
    let start = end + lines[end..].iter().position(|line| is_header(line))?;
    Some("\n".repeat(start) + &lines[start..].join("\n"))
}
