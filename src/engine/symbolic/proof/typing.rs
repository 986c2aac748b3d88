//! Values and shapes in TLA+.

use super::super::symmetry::collect_model_values;
use crate::encode::{Body, Cell, Field, Place};
use crate::problem::Problem;
use crate::value::Value;
use itertools::Itertools;
use std::collections::BTreeSet;

/// Each subset of a record's optional fields is written out.
const MAX_OPTIONAL_FIELDS: usize = 6;

/// A module cannot write a model value as the configuration does, so each needs a name.
pub struct Naming<'a> {
    problem: &'a Problem,
    bound: &'a [(Value, String)],
}

impl<'a> Naming<'a> {
    pub fn new(problem: &'a Problem, bound: &'a [(Value, String)]) -> Self {
        Naming { problem, bound }
    }

    fn constant(&self, value: &Value) -> Option<String> {
        self.problem.constants.iter().find(|constant| constant.1 == *value).map(|constant| constant.0.clone())
    }

    pub fn value(&self, value: &Value) -> String {
        let mut model_values = BTreeSet::new();
        collect_model_values(value, &mut model_values);
        let renamed = model_values.into_iter().map(|model| {
            let bound = self.bound.iter().find(|bound| bound.0 == model).map(|bound| bound.1.clone());
            let name = bound.or_else(|| self.constant(&model)).unwrap_or_else(|| format!("TLCModelValue(\"{model}\")"));
            (model, Value::Model(self.problem.program.symbols.computed(&name)))
        });
        value.permuted(&Value::function(renamed)).to_string()
    }

    pub fn place(&self, place: &Place) -> String {
        let step = |key: &Value| {
            key.as_field_name().map_or_else(|| format!("[{}]", self.value(key)), |name| format!(".{name}"))
        };
        self.problem.program[place.variable].text.clone() + &place.path.iter().map(step).join("")
    }

    /// A set, by way of constants, ranges and sets of records where that is shorter.
    pub fn set(&self, elements: impl IntoIterator<Item = Value>) -> String {
        let mut rest: BTreeSet<Value> = elements.into_iter().collect();
        let mut parts = Vec::new();
        for (name, constant) in &self.problem.constants {
            if let Some(set) = constant.as_set().filter(|set| {
                !set.is_empty()
                    && set.iter().all(|element| matches!(element, Value::Model(_)) && rest.contains(element))
            }) {
                rest.retain(|element| !set.contains(element));
                parts.push(name.clone());
            }
        }
        let alike =
            rest.iter().into_group_map_by(|value| (value.as_int().is_some(), value.as_func().map(|func| func.keys())));
        let mut listed = Vec::new();
        for (_, values) in alike.into_iter().sorted() {
            match self.range(&values).or_else(|| self.product(&values)) {
                Some(part) => parts.push(part),
                None => listed.extend(values),
            }
        }
        if !listed.is_empty() || parts.is_empty() {
            parts.push(format!("{{{}}}", listed.into_iter().map(|value| self.value(value)).join(", ")));
        }
        union(parts)
    }

    fn range(&self, sorted: &[&Value]) -> Option<String> {
        let (low, high) = (sorted.first()?.as_int()?, sorted.last()?.as_int()?);
        (sorted.len() > 2 && high.abs_diff(low) == sorted.len() as u64 - 1).then(|| format!("({low}..{high})"))
    }

    /// Records or tuples with the same keys, as all the combinations of their parts, or as a union of such sets.
    fn product(&self, values: &[&Value]) -> Option<String> {
        let first = values.first()?.as_func()?;
        let column =
            |index: usize| values.iter().filter_map(|value| Some(value.as_func()?.values()[index].clone())).collect();
        let columns: Vec<BTreeSet<Value>> = (0..first.len()).map(column).collect();
        let combinations = columns.iter().try_fold(1, |count: usize, column| count.checked_mul(column.len()))?;
        (values.len() > 1).then_some(())?;
        if combinations != values.len() {
            let is_name = |value: &Value| matches!(value, Value::Model(_));
            let index = columns.iter().position(|column| column.len() > 1 && !column.iter().any(is_name))?;
            let with = |part: &Value| {
                values
                    .iter()
                    .copied()
                    .filter(|value| value.as_func().is_some_and(|func| func.values()[index] == *part))
                    .cloned()
                    .collect_vec()
            };
            return Some(union(columns[index].iter().map(|part| self.set(with(part)))));
        }
        fields(first.keys().iter().zip(columns.into_iter().map(|column| self.set(column))).collect())
    }
}

fn union(parts: impl IntoIterator<Item = String>) -> String {
    match parts.into_iter().unique().exactly_one() {
        Ok(only) => only,
        Err(mut parts) => format!("({})", parts.join(" \\cup ")),
    }
}

/// A set of records or tuples, if the keys allow that.
fn fields(fields: Vec<(&Value, String)>) -> Option<String> {
    if fields.is_empty() {
        return Some("{<<>>}".into());
    }
    if fields.len() > 1 && (1..).zip(&fields).all(|(index, field)| field.0.as_int() == Some(index)) {
        return Some(format!("({})", fields.iter().map(|field| &field.1).join(" \\X ")));
    }
    let named: Option<Vec<String>> =
        fields.iter().map(|(key, set)| Some(format!("{} : {set}", key.as_field_name()?))).collect();
    Some(format!("[{}]", named?.join(", ")))
}

/// Conjuncts which say that a place holds exactly what its cell can. The first gives it a set to range over.
pub fn fits(naming: &Naming, cell: &Cell, place: &Place) -> Option<Vec<String>> {
    let mut conjuncts = vec![format!("{} \\in {}", naming.place(place), set_of(naming, cell)?)];
    refine(naming, cell, place, "", &mut conjuncts)?;
    Some(conjuncts)
}

/// A set of functions gives all keys one range. This narrows the keys that differ.
fn refine(naming: &Naming, cell: &Cell, place: &Place, condition: &str, conjuncts: &mut Vec<String>) -> Option<()> {
    let (subject, mut condition) = (naming.place(place), condition.to_owned());
    for (_, body) in &cell.alternatives {
        match body {
            Body::Atom(atom) => condition += &format!("{subject} # {} /\\ ", naming.value(atom)),
            Body::Function { fields, .. } => {
                let sets: Vec<String> =
                    fields.iter().map(|field| set_of(naming, &field.cell)).collect::<Option<_>>()?;
                let is_loose = !is_record(fields) && !sets.iter().all_equal();
                for (field, set) in fields.iter().zip(sets) {
                    let present =
                        field.present.map(|_| format!("{} \\in DOMAIN {subject} /\\ ", naming.value(&field.key)));
                    let (place, condition) = (place.at(&field.key), condition.clone() + &present.unwrap_or_default());
                    if is_loose {
                        let premise = condition.strip_suffix(" /\\ ").map(|premise| format!("{premise} => "));
                        conjuncts.push(format!("{}{} \\in {set}", premise.unwrap_or_default(), naming.place(&place)));
                    }
                    refine(naming, &field.cell, &place, &condition, conjuncts)?;
                }
            }
            _ => {}
        }
    }
    Some(())
}

fn is_record(fields: &[Field]) -> bool {
    fields.iter().all(|field| field.key.as_field_name().is_some())
        && fields.iter().filter(|field| field.present.is_some()).count() <= MAX_OPTIONAL_FIELDS
}

fn set_of(naming: &Naming, cell: &Cell) -> Option<String> {
    let (mut atoms, mut parts) = (Vec::new(), Vec::new());
    for (_, body) in &cell.alternatives {
        match body {
            Body::Atom(atom) => atoms.push(atom.clone()),
            Body::Word { sign, digits } => {
                let limit = 1i128 << digits.len();
                parts.push(format!("({}..{})", sign.map_or(0, |_| -limit), limit - 1));
            }
            Body::Integer(_) => parts.push("Int".into()),
            Body::Set { elements, .. } => parts.push(format!("(SUBSET {})", naming.set(elements.iter().cloned()))),
            Body::Function { fields, is_sequence } => parts.push(functions(naming, fields, *is_sequence)?),
            Body::Slots(_) => return None,
        }
    }
    // Values of different kinds cannot even be compared, model values apart.
    let kinds = atoms.iter().filter(|atom| !matches!(atom, Value::Model(_))).map(Value::kind).dedup().count();
    (kinds + parts.len() <= 1).then_some(())?;
    Some(union(parts.into_iter().chain((!atoms.is_empty()).then(|| naming.set(atoms)))))
}

fn functions(naming: &Naming, all: &[Field], is_sequence: bool) -> Option<String> {
    let sets: Vec<String> = all.iter().map(|field| set_of(naming, &field.cell)).collect::<Option<_>>()?;
    let (optional, required): (Vec<usize>, Vec<usize>) =
        (0..all.len()).partition(|&index| all[index].present.is_some());
    if is_record(all) {
        let with = |chosen: Vec<&usize>| {
            fields(chosen.into_iter().chain(&required).map(|&index| (&all[index].key, sets[index].clone())).collect())
        };
        return optional.iter().powerset().map(with).collect::<Option<Vec<_>>>().map(union);
    }
    let keys = |indices: &[usize]| naming.set(indices.iter().map(|&index| all[index].key.clone()));
    let range = union(sets);
    Some(match (optional.is_empty(), is_sequence) {
        (true, _) => format!("[{} -> {range}]", keys(&required)),
        (false, true) => union((required.len()..=all.len()).map(|length| format!("[1..{length} -> {range}]"))),
        (false, false) => {
            format!("(UNION {{[{} \\cup keys_ -> {range}] : keys_ \\in SUBSET {}}})", keys(&required), keys(&optional))
        }
    })
}
