//! Traces in the Informal Trace Format, which Apalache and Quint also write.

use crate::outcome::{Ending, Trace};
use crate::problem::Problem;
use crate::value::Value;
use serde_json::{Map, Value as Json, json};

pub fn trace(problem: &Problem, trace: &Trace) -> Json {
    let names: Vec<_> = problem.program.state_variables().iter().map(|name| name.text.clone()).collect();
    let states = trace.states.iter().enumerate().map(|(index, state)| {
        let variables = names.iter().cloned().zip(state.iter().map(value));
        Json::Object([("#meta".to_owned(), json!({ "index": index }))].into_iter().chain(variables).collect())
    });
    let meta = json!({ "format": "ITF", "source": format!("{}.tla", problem.name) });
    let mut itf = json!({ "#meta": meta, "vars": names, "states": states.collect::<Json>() });
    match trace.ending {
        Ending::Finite => {}
        Ending::Stutter => itf["loop"] = (trace.states.len() - 1).into(),
        Ending::Loop(start) => itf["loop"] = start.into(),
    }
    itf
}

pub fn value(tla: &Value) -> Json {
    let all = |values: &[Value]| values.iter().map(value).collect::<Json>();
    match tla {
        Value::Bool(truth) => (*truth).into(),
        Value::Str(text) | Value::Model(text) => text.text().into(),
        Value::Int(_) | Value::Big(_) => json!({ "#bigint": tla.to_string() }),
        Value::Set(set) => json!({ "#set": all(set.elements()) }),
        Value::Func(func) if func.is_sequence() => all(func.values()),
        Value::Func(func) => {
            let fields: Option<Map<_, _>> =
                func.iter().map(|(key, field)| Some((key.as_field_name()?.to_owned(), value(field)))).collect();
            let pairs = || func.iter().map(|(key, image)| json!([value(key), value(image)])).collect::<Json>();
            fields.map_or_else(|| json!({ "#map": pairs() }), Json::Object)
        }
        Value::Lazy(_) => json!({ "#unserializable": tla.to_string() }),
    }
}
