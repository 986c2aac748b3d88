//! The native operators that speak to the checker or to the world: output, registers, chance and JSON.

use super::Evaluator;
use super::builtins::wrong_arguments;
use super::error::{EvalResult, brief, expected, invalid, unsupported};
use crate::model::Builtin;
use crate::value::Value;
use itertools::Itertools;
use serde_json::Value as Json;

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn tool_builtin(&self, builtin: Builtin, arguments: &[&Value]) -> EvalResult<Value> {
        let settled = |value: &Value| self.settle(value.clone());
        let text = |value: &Value| value.as_str().ok_or_else(|| expected("a string", value));
        Ok(match (builtin, arguments) {
            (Builtin::Print | Builtin::PrintT, [shown, result @ ..]) => {
                if let Some(print) = &self.print {
                    print(&settled(shown)?.to_string());
                }
                result.first().map_or(true.into(), |&result| result.clone())
            }
            (Builtin::TlcSet, [key, value]) => {
                if key.as_str().is_some_and(|name| matches!(name, "exit" | "pause")) {
                    return Err(unsupported(format!("TLCSet({key}, ...) is not supported")));
                }
                self.program.memory.set_register(settled(key)?, settled(value)?);
                true.into()
            }
            (Builtin::TlcGet, [key]) => self.register(key).ok_or_else(|| match key {
                Value::Int(_) => invalid(format!("TLCGet({key}) comes before any TLCSet({key}, ...)")),
                _ => unsupported(format!("TLCGet({}) is not supported here", brief(key))),
            })?,
            (Builtin::TlcGetOrDefault, [key, default]) => self.register(key).unwrap_or_else(|| Value::clone(default)),
            (Builtin::RandomElement, [set]) => {
                self.draw(set, &mut self.chance())?.ok_or_else(|| invalid("RandomElement of an empty set"))?
            }
            (Builtin::RandomSubset, [count, set]) => {
                let count =
                    count.as_int().and_then(|count| count.try_into().ok()).ok_or_else(|| expected("a count", count))?;
                super::limits::check_length(count, "the subset")?;
                self.sample(set, count, &mut self.chance())?.into()
            }
            (Builtin::ModelValue, [name]) => Value::Model(self.program.symbols.computed(text(name)?)),
            (Builtin::Fingerprint, [value]) => Value::Int(i64::from(settled(value)?.hash64() as i32)),
            (Builtin::ToJson, [value]) => self.string(&to_json(&settled(value)?)?.to_string())?,
            (Builtin::ReadJson, [path]) => {
                let path = text(path)?;
                let unreadable = |error: &dyn std::error::Error| invalid(format!("cannot read {path}: {error}"));
                let file = std::fs::File::open(path).map_err(|error| unreadable(&error))?;
                let documents = serde_json::Deserializer::from_reader(std::io::BufReader::new(file)).into_iter();
                let values = documents.map(|json| self.read_json(&json.map_err(|error| unreadable(&error))?));
                values.process_results(|values| Value::tuple(values))?
            }
            (Builtin::WriteFile, [path, content]) => self.write_file(text(path)?, text(content)?)?,
            (Builtin::Clock, []) => Value::Int(std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64)),
            _ => return Err(wrong_arguments(builtin)),
        })
    }

    fn write_file(&self, path: &str, content: &str) -> EvalResult<Value> {
        if !self.program.memory.may_write_files {
            return Err(unsupported(format!("the spec wants to write {path}, which needs --allow-writes")));
        }
        let written = crate::source::write_atomically(path.as_ref(), content.as_bytes());
        written.map(|()| true.into()).map_err(|error| unsupported(format!("cannot write {path}: {error}")))
    }

    fn register(&self, key: &Value) -> Option<Value> {
        match key.as_str() {
            Some("level") => Some(Value::Int(self.level.get() as i64)),
            // Specs that use `\cdot` assume that this switch of TLC's is on.
            Some("-Dtlc2.tool.impl.Tool.cdot") => self.string("true").ok(),
            _ => self.program.memory.register(key),
        }
    }

    /// Chance depends on the state alone, so that its successors are the same each time they are asked for.
    fn chance(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.chance.replace(crate::value::mix(self.chance.get().wrapping_add(1))))
    }

    fn read_json(&self, json: &Json) -> EvalResult<Value> {
        match json {
            Json::Bool(truth) => Ok((*truth).into()),
            Json::String(text) => self.string(text),
            Json::Number(n) if let Some(n) = n.as_i128() => Ok(num_bigint::BigInt::from(n).into()),
            Json::Array(items) => {
                items.iter().map(|item| self.read_json(item)).process_results(|items| Value::tuple(items))
            }
            Json::Object(fields) => {
                let fields = fields.iter().map(|(name, value)| Ok((self.string(name)?, self.read_json(value)?)));
                fields.process_results(|fields| Value::function(fields))
            }
            Json::Null | Json::Number(_) => Err(invalid(format!("the JSON value {json} has no counterpart in TLA+"))),
        }
    }
}

fn to_json(value: &Value) -> EvalResult<Json> {
    let array = |items: &[Value]| items.iter().map(to_json).try_collect().map(Json::Array);
    match value {
        Value::Bool(truth) => Ok((*truth).into()),
        Value::Int(n) => Ok((*n).into()),
        Value::Str(text) | Value::Model(text) => Ok(text.text().into()),
        Value::Set(set) => array(set),
        Value::Func(func) if func.is_sequence() => array(func.values()),
        Value::Func(func) => {
            let name = |key: &Value| key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            func.iter().map(|(key, value)| Ok((name(key), to_json(value)?))).try_collect().map(Json::Object)
        }
        Value::Big(_) | Value::Lazy(_) => Err(unsupported(format!("{} cannot be written as JSON", brief(value)))),
    }
}
