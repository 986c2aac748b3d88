//! Laying out large values, and finding what differs between two.

use crate::value::{Func, Value};
use itertools::{EitherOrBoth, Itertools};

const WIDTH: usize = 100;
/// A set or sequence whose old and new value together are at most this long is shown whole.
const SHORT: usize = 48;

/// A value that starts in column `column`. If it is too wide, its parts go on lines indented past `indent`.
pub fn pretty(value: &Value, column: usize, indent: usize) -> String {
    let flat = value.to_string();
    let inner = indent + 2;
    let entry = |label: String, part| format!("{label}{}", pretty(part, inner + label.len(), inner));
    let (open, parts, separator, close): (_, Vec<_>, _, _) = match value {
        _ if column + flat.len() <= WIDTH => return flat,
        Value::Set(set) if !set.is_empty() => ("{", set.iter().map(|x| entry(String::new(), x)).collect(), ",", "}"),
        Value::Func(func) if func.is_empty() => return flat,
        Value::Func(func) if func.is_sequence() => {
            ("<<", func.values().iter().map(|item| entry(String::new(), item)).collect(), ",", ">>")
        }
        Value::Func(func) if is_record(func) => {
            let field = |(key, part): (&Value, _)| entry(format!("{} |-> ", key.as_str().unwrap_or_default()), part);
            ("[", func.iter().map(field).collect(), ",", "]")
        }
        Value::Func(func) => {
            ("(", func.iter().map(|(key, part)| entry(format!("{key} :> "), part)).collect(), " @@", ")")
        }
        _ => return flat,
    };
    let per_line = if parts.iter().all(|part| part.len() <= 12) { 6 } else { 1 };
    let lines = parts.chunks(per_line).map(|line| " ".repeat(inner) + &line.join(&format!("{separator} ")));
    format!("{open}\n{}\n{}{close}", lines.format(&format!("{separator}\n")), " ".repeat(indent))
}

/// As [`pretty`], but a function of two arguments is written row by row, however small it is.
pub fn tabular(value: &Value, column: usize) -> String {
    let is_scalar = |cell: &Value| cell.as_func().is_none() && cell.as_set().is_none();
    let is_grid = value.as_func().is_some_and(|grid| {
        let columns = grid
            .values()
            .iter()
            .map(|row| row.as_func().filter(|row| row.values().iter().all(is_scalar)).map(Func::keys));
        grid.len() > 2 && matches!(columns.dedup().exactly_one(), Ok(Some([_, _, ..])))
    });
    pretty(value, if is_grid { WIDTH } else { column }, 0)
}

pub fn is_record(func: &Func) -> bool {
    func.keys().iter().all(|key| key.as_field_name().is_some())
}

/// One difference between two values, at `path` within them.
pub struct Change {
    pub path: Vec<Value>,
    pub edit: Edit,
}

pub enum Edit {
    Replaced(Value, Value),
    /// A set gained this element.
    Added(Value),
    Removed(Value),
    /// The last key of the path is new, and has this value.
    Defined(Value),
    Undefined(Value),
    /// A sequence gained this item at its front.
    Pushed(Value),
    Popped(Value),
}

impl Change {
    /// As in `pc[2]` or `msg.type`.
    pub fn place(&self, variable: &str) -> String {
        let access = |key: &Value| match (key.as_field_name(), key.as_sequence()) {
            (Some(field), _) => format!(".{field}"),
            (_, Some(items @ [_, _, ..])) => format!("[{}]", items.iter().format(", ")),
            _ => format!("[{key}]"),
        };
        format!("{variable}{}", self.path.iter().map(access).format(""))
    }
}

pub fn changes(old: &Value, new: &Value) -> Vec<Change> {
    let here = |edit| Change { path: Vec::new(), edit };
    let short = || old.to_string().len() + new.to_string().len() <= SHORT;
    match (old, new) {
        _ if old == new => Vec::new(),
        (Value::Set(old), Value::Set(new)) if !short() => {
            let (removed, added) = (old.difference(new), new.difference(old));
            removed.iter().cloned().map(Edit::Removed).chain(added.iter().cloned().map(Edit::Added)).map(here).collect()
        }
        _ if let (Some(before), Some([head, rest @ ..])) = (old.as_sequence(), new.as_sequence())
            && before == rest
            && !rest.is_empty()
            && !short() =>
        {
            vec![here(Edit::Pushed(head.clone()))]
        }
        _ if let (Some([head, rest @ ..]), Some(after)) = (old.as_sequence(), new.as_sequence())
            && after == rest
            && !short() =>
        {
            vec![here(Edit::Popped(head.clone()))]
        }
        (Value::Func(old), Value::Func(new)) if old.keys() == new.keys() || !short() && keeps_places(old, new) => {
            let by_key = old.iter().merge_join_by(new.iter(), |a, b| a.0.cmp(b.0));
            let nested = by_key.flat_map(|entry| {
                let (key, mut inside) = match entry {
                    EitherOrBoth::Both((key, old), (_, new)) => (key, changes(old, new)),
                    EitherOrBoth::Left((key, old)) => (key, vec![here(Edit::Undefined(old.clone()))]),
                    EitherOrBoth::Right((key, new)) => (key, vec![here(Edit::Defined(new.clone()))]),
                };
                inside.iter_mut().for_each(|change| change.path.insert(0, key.clone()));
                inside
            });
            nested.collect()
        }
        _ => vec![here(Edit::Replaced(old.clone(), new.clone()))],
    }
}

/// False for sequences whose items shift, and for records of different kinds.
fn keeps_places(old: &Func, new: &Func) -> bool {
    if old.is_sequence() && new.is_sequence() {
        return old.values().iter().zip(new.values()).all(|(a, b)| a == b);
    }
    !(is_record(old) && is_record(new)) || old.domain().is_subset(new.domain()) || new.domain().is_subset(old.domain())
}
