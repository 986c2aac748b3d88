//! Decides whether two translations say the same.
//!
//! Each is reduced to a normal form that forgets layout, the order of definitions, conjuncts, disjuncts and
//! fields, the texts of assertions, and the ways in which translators differ without changing the meaning.

use super::steps::is_true;
use crate::syntax::ast::*;
use crate::syntax::walk::{Parts, deeper};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Form(String, Vec<Form>);

/// The names that the two declare or define differently.
pub fn differences(ours: &[Unit], stored: &[Unit]) -> Vec<String> {
    let (ours, stored) = (definitions(ours), definitions(stored));
    let differs = |name: &&String| ours.get(*name) != stored.get(*name);
    ours.keys().merge(stored.keys()).dedup().filter(differs).cloned().collect()
}

/// The definitions that someone has added between the markers: we have none of that name, and no
/// translated definition uses them.
pub fn additions(ours: &[Unit], stored: &[Unit]) -> Vec<Unit> {
    let name = |unit: &Unit| match &unit.kind {
        UnitKind::Operator { name, .. } | UnitKind::Function { name, .. } => Some(name.text.clone()),
        _ => None,
    };
    let mut translated: FxHashSet<_> = ours.iter().filter_map(name).collect();
    let mut added = Vec::new();
    for mut unit in stored.iter().rev().cloned() {
        if name(&unit).is_some_and(|name| !translated.contains(&name)) {
            added.push(unit);
            continue;
        }
        for body in Parts::of_unit(&mut unit).children {
            body.rewrite(&mut |expr| {
                if let ExprKind::Apply(used, _) = &expr.kind {
                    translated.insert(used.text.clone());
                }
            });
        }
    }
    added.reverse();
    added
}

fn leaf(text: &str) -> Form {
    Form(text.to_owned(), Vec::new())
}

fn definitions(units: &[Unit]) -> BTreeMap<String, Form> {
    let mut forms = BTreeMap::new();
    for mut unit in units.iter().cloned() {
        let kind = unit_head(&unit);
        let is_declaration = matches!(unit.kind, UnitKind::Constants(_) | UnitKind::Variables(_));
        let Parts { children, binders } = Parts::of_unit(&mut unit);
        if is_declaration {
            forms.extend(binders.iter().map(|name| (name.text.clone(), leaf(&kind))));
        } else {
            let name = binders.first().map_or("an unnamed statement", |name| &name.text).to_owned();
            let parts = binders.iter().map(|name| leaf(&name.text)).chain(children.into_iter().map(form)).collect();
            forms.entry(name).or_insert_with(|| leaf("")).1.push(Form(kind, parts));
        }
    }
    if let Some(variables) = forms.get_mut("vars").and_then(body) {
        variables.1.sort();
    }
    // Older translators write this disjunct into `Next`.
    if let Some(mut terminating) = forms.remove("Terminating")
        && let (Some(stutter), Some(next)) = (body(&mut terminating), forms.get_mut("Next").and_then(body))
    {
        next.1.iter_mut().filter(|disjunct| **disjunct == leaf("Terminating")).for_each(|use_| *use_ = stutter.clone());
        next.1.sort();
    }
    forms
}

fn body(definition: &mut Form) -> Option<&mut Form> {
    definition.1.last_mut()?.1.last_mut()
}

/// What a unit holds besides its subexpressions and the names that it binds.
fn unit_head(unit: &Unit) -> String {
    let detail = match &unit.kind {
        UnitKind::Operator { params, .. } | UnitKind::Recursive(params) => {
            params.iter().map(|param| param.arity).join(" ")
        }
        UnitKind::Function { bounds, .. } => bounds_head(bounds),
        UnitKind::Instance(Instance { module, substitutions, .. }) => {
            [module].into_iter().chain(substitutions.iter().map(|(name, _)| name)).map(|name| &name.text).join(" ")
        }
        _ => String::new(),
    };
    format!("{:?} {} {detail}", std::mem::discriminant(&unit.kind), unit.local)
}

fn bounds_head(bounds: &[Bound]) -> String {
    let width = |bound: &Bound| if let Pattern::Tuple(names) = &bound.pattern { names.len() } else { 0 };
    bounds.iter().map(|bound| format!("{}{}", width(bound), bound.domain.is_some())).join(" ")
}

fn access_head(access: &Access) -> String {
    if let Access::Field(name) = access { format!(".{}", name.text) } else { "[]".to_owned() }
}

/// What an expression holds besides its subexpressions and the names that it binds.
fn head(kind: &ExprKind) -> String {
    use ExprKind::*;
    let detail = match kind {
        Apply(name, _) => return name.text.clone(),
        And(_) => return "/\\".to_owned(),
        Or(_) => return "\\/".to_owned(),
        Tuple(_) => return "<<>>".to_owned(),
        Number(number) => number.to_string(),
        Decimal(text) | String(text) => text.clone(),
        Path(path) => {
            let selector = |selector: &Selector| match selector {
                Selector::Name(name, arguments) => format!("{}/{}", name.text, arguments.len()),
                Selector::Position(name) => name.text.clone(),
                Selector::Arguments(arguments) => format!("/{}", arguments.len()),
            };
            path.iter().map(selector).join("!")
        }
        Let(units, _) => units.iter().map(unit_head).join(";"),
        Bind(binding, bounds, _) => format!("{binding:?} {}", bounds_head(bounds)),
        Record(fields) | RecordSet(fields) => fields.iter().map(|(name, _)| &name.text).join(" "),
        Index(_, access) => access_head(access),
        Except(_, updates) => updates.iter().map(|update| update.path.iter().map(access_head).join("")).join(","),
        Subscripted(form, ..) => format!("{form:?}"),
        Lambda(..) | Label(..) | If(..) | Case(..) | Set(_) | FunctionSet(..) => "".to_owned(),
    };
    format!("{:?} {detail}", std::mem::discriminant(kind))
}

fn form(expr: &mut Expr) -> Form {
    match &mut expr.kind {
        ExprKind::Label(_, _, body) => return deeper(|| form(body)),
        ExprKind::If(test, yes, _) if is_true(test) => return deeper(|| form(yes)),
        ExprKind::Case(arms, None) if matches!(arms[..], [(_, Expr { kind: ExprKind::String(_), .. })]) => {
            return form(&mut arms[0].1);
        }
        ExprKind::Record(fields) => fields.sort_by(|(left, _), (right, _)| left.text.cmp(&right.text)),
        _ => {}
    }
    let head = head(&expr.kind);
    let Parts { children, binders } = Parts::of(expr);
    let children = children.into_iter().map(|child| deeper(|| form(child)));
    simplify(head, binders.iter().map(|name| leaf(&name.text)).chain(children).collect())
}

fn simplify(head: String, mut parts: Vec<Form>) -> Form {
    let keeps = |variable: &Form| Form("=".into(), vec![Form("'".into(), vec![variable.clone()]), variable.clone()]);
    match (head.as_str(), parts.as_slice()) {
        ("/\\" | "\\/", [_, ..]) => {
            let flat = parts.into_iter().flat_map(|part| if part.0 == head { part.1 } else { vec![part] });
            parts = flat.filter(|part| head != "/\\" || *part != leaf("TRUE")).sorted().collect();
            if parts.len() <= 1 {
                return parts.pop().unwrap_or_else(|| leaf("TRUE"));
            }
        }
        ("UNCHANGED", [Form(tuple, variables)]) if tuple == "<<>>" && !variables.is_empty() => {
            return simplify("/\\".into(), variables.iter().map(keeps).collect());
        }
        ("UNCHANGED", [variable]) => return keeps(variable),
        ("Assert", [_, _]) => parts.truncate(1),
        ("PrintT", [value]) => return Form("Print".into(), vec![value.clone(), leaf("TRUE")]),
        _ => {}
    }
    Form(head, parts)
}
