//! PlusCal, translated to the TLA+ syntax tree. Every generated node keeps a span in the algorithm, so that
//! later messages point at what the user wrote.

mod ast;
mod build;
mod compare;
mod labels;
mod layout;
mod macros;
mod names;
mod parser;
mod rewrite;
mod spec;
mod steps;

pub use rewrite::rewrite;
pub use steps::DEFAULT_VALUE;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::syntax::ast::{File, Name, Unit, UnitKind};
use crate::syntax::lexer::{self, Lexer};
use crate::syntax::{self, Parsed, token};
use ast::{Algorithm, Choice, Role};
use layout::{Options, Place};

/// What reports need in order to speak of an algorithm in its own terms.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub steps: Vec<Step>,
    pub processes: Vec<Process>,
    /// Whether the options line asks for `Termination` to be checked.
    pub asks_termination: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// The value of `pc`, and the name of the definition unless `pc` is left out.
    pub action: String,
    /// As written.
    pub label: Name,
    /// The process, procedure or algorithm.
    pub owner: String,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub name: Name,
    pub is_set: bool,
}

/// How the translation stored in a file relates to its algorithm.
#[derive(Clone, Debug, Default)]
pub enum Stored {
    #[default]
    Absent,
    Current,
    /// Nobody has edited it, but the algorithm has changed since.
    Outdated,
    /// Nothing stands between markers, and the module has an `Init` or a `Next` of its own.
    Unrelated,
    /// It may have been edited, and it differs in these definitions.
    Different(Vec<String>),
    /// It may have been edited, and the algorithm has this error.
    Unverifiable(Diagnostic),
}

impl Stored {
    /// What the user must be told about the file with this name.
    pub fn notice(&self, file: &str) -> Option<String> {
        Some(match self {
            Stored::Absent | Stored::Current => return None,
            Stored::Outdated => format!(
                "the translation stored in {file} is out of date, so the algorithm is used instead; \
                 `tla-smt translate` updates it"
            ),
            Stored::Unrelated => {
                format!("the algorithm in {file} is not used, as the module defines Init or Next by itself")
            }
            Stored::Different(names) => {
                let more = if names.len() > 5 { ", ..." } else { "" };
                let names = names[..names.len().min(5)].join(", ");
                format!(
                    "the translation stored in {file} differs from its algorithm (in {names}{more}), so both must pass"
                )
            }
            Stored::Unverifiable(error) => {
                format!(
                    "the algorithm in {file} cannot be translated ({error}), so only its stored translation is used"
                )
            }
        })
    }
}

/// Which of a file's two specs to take when its stored translation is [`Stored::Different`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Prefer {
    #[default]
    Stored,
    Algorithm,
}

pub struct Expanded {
    pub file: File,
    /// Present if `file` holds our translation of an algorithm.
    pub outline: Option<Outline>,
    pub stored: Stored,
}

/// Parses a module, with the translation of its algorithm, if it has one, in place.
pub fn parse_module(id: FileId, text: &str, prefer: Prefer) -> Parsed<Expanded> {
    let as_written = |file, stored| Ok(Expanded { file, outline: None, stored });
    let mut file = syntax::parse_module(id, text)?;
    let units = &file.module.units;
    let has_behavior = || units.iter().any(|unit| defines(unit, "Init") || defines(unit, "Next"));
    let place = match Place::find(id, text) {
        Ok(Some(place)) => place,
        Ok(None) => return as_written(file, Stored::Absent),
        Err(error) if has_behavior() => return as_written(file, Stored::Unverifiable(error)),
        Err(error) => return Err(vec![error]),
    };
    let count_before = |at: usize| units.partition_point(|unit| (unit.span.start as usize) < at);
    let region = count_before(place.lines.start)..count_before(place.lines.end);
    let stored_units = &units[region.clone()];
    if stored_units.is_empty() && has_behavior() {
        return as_written(file, Stored::Unrelated);
    }
    if let Some(unit) = units[..region.end].last().filter(|unit| unit.span.end as usize > place.lines.end) {
        let error = Diagnostic::new("a definition runs past the end of the translation").label(unit.span, "this one");
        return if stored_units.is_empty() { Err(vec![error]) } else { as_written(file, Stored::Unverifiable(error)) };
    }
    let others = || units[..region.start].iter().chain(&units[region.end..]);
    let may_be_edited = !stored_units.is_empty() && !place.is_untouched(text);
    let precedent = if may_be_edited { stored_units } else { &[] };
    let (mut translation, outline) = match translate(id, text, place.algorithm, precedent) {
        Ok(translated) => translated,
        Err(mut errors) if may_be_edited => return as_written(file, Stored::Unverifiable(errors.swap_remove(0))),
        Err(errors) => return Err(errors),
    };
    if others().any(|unit| defines(unit, DEFAULT_VALUE)) {
        translation.retain(|unit| !defines(unit, DEFAULT_VALUE));
    }
    translation.extend(compare::additions(&translation, precedent));
    let stored = match (!stored_units.is_empty()).then(|| compare::differences(&translation, stored_units)) {
        None => Stored::Absent,
        Some(names) if names.is_empty() => Stored::Current,
        Some(names) if may_be_edited && prefer == Prefer::Stored => return as_written(file, Stored::Different(names)),
        Some(names) if may_be_edited => Stored::Different(names),
        Some(_) => Stored::Outdated,
    };
    if !matches!(stored, Stored::Current) {
        file.words = words_with(id, text, &place, &translation)?;
    }
    if others().any(|unit| defines(unit, "Terminating")) {
        inline_terminating(&mut translation);
    }
    file.module.units.splice(region, translation);
    Ok(Expanded { file, outline: Some(outline), stored })
}

fn defines(unit: &Unit, wanted: &str) -> bool {
    match &unit.kind {
        UnitKind::Operator { name, .. } => name.text == wanted,
        UnitKind::Variables(names) => names.iter().any(|name| name.text == wanted),
        UnitKind::Constants(constants) => constants.iter().any(|constant| constant.name.text == wanted),
        _ => false,
    }
}

/// For a module that uses the name itself, as it could with older translators.
fn inline_terminating(translation: &mut Vec<Unit>) {
    let Some(index) = translation.iter().position(|unit| defines(unit, "Terminating")) else { return };
    if let UnitKind::Operator { body: stutter, .. } = translation.remove(index).kind
        && let UnitKind::Operator { body: next, .. } = &mut translation[index].kind
        && let Some(last) = syntax::walk::Parts::of(next).children.pop()
    {
        *last = stutter;
    }
}

/// The words of the file as it would be with the translation written into it. CHOOSE depends on their order.
fn words_with(id: FileId, text: &str, place: &Place, translation: &[Unit]) -> Parsed<Vec<Name>> {
    let text = [&text[..place.lines.start], &rewrite::print(translation), &text[place.lines.end..]].concat();
    let tokens = Lexer::new(id, &text, lexer::module_start(&text).unwrap_or(0)).tokens(lexer::module_end())?;
    Ok(token::words(&tokens)
        .into_iter()
        .map(|word| Name { span: Span { file: id, ..Span::default() }, ..word })
        .collect())
}

/// Older translators wrote `pc` and `Termination` even where they are of no use, and added labels when their
/// command line asked for it. If `precedent` has these, so do we.
fn translate(id: FileId, text: &str, start: usize, precedent: &[Unit]) -> Parsed<(Vec<Unit>, Outline)> {
    let mut options = Options::find(id, text).map_err(|error| vec![error])?;
    let had = |name| precedent.iter().any(|unit| defines(unit, name));
    options.keeps_pc |= had("pc");
    options.keeps_termination |= had("Termination");
    options.adds_labels |= had("Lbl_1");
    let mut algorithm = parser::parse(id, text, start)?;
    macros::expand(&mut algorithm).map_err(|error| vec![error])?;
    let is_unlabelled = algorithm.routines.iter().all(|routine| routine.labels().next().is_none());
    let adds_labels = options.adds_labels || is_unlabelled && !algorithm.has_processes();
    labels::place(&mut algorithm, adds_labels.then(|| options.label_root.as_deref().unwrap_or("Lbl_")))?;
    let labels =
        algorithm.routines.iter().flat_map(|routine| routine.labels()).map(|label| label.name.clone()).collect();
    names::disambiguate(&mut algorithm).map_err(|error| vec![error])?;
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let position = |span: Span| {
        let line = line_ends.partition_point(|&end| end < span.start as usize);
        let line_start = line.checked_sub(1).map_or(0, |previous| line_ends[previous] + 1);
        (line + 1, text[line_start..span.start as usize].chars().count() + 1)
    };
    let units = spec::translate(&algorithm, &options, &position).map_err(|error| vec![error])?;
    Ok((units, outline(&algorithm, labels, &options)))
}

fn outline(algorithm: &Algorithm, written_labels: Vec<Name>, options: &Options) -> Outline {
    let renamed = algorithm.routines.iter().flat_map(|routine| routine.labels().map(move |label| (routine, label)));
    let steps = renamed.zip(written_labels).map(|((routine, renamed), label)| Step {
        action: renamed.name.text.clone(),
        label,
        owner: routine.name.text.clone(),
    });
    let processes = algorithm.routines.iter().filter_map(|routine| match &routine.role {
        Role::Process { identity, .. } => {
            Some(Process { name: routine.name.clone(), is_set: matches!(identity, Choice::Among(_)) })
        }
        _ => None,
    });
    Outline { steps: steps.collect(), processes: processes.collect(), asks_termination: options.termination }
}
