//! Traces in the Informal Trace Format, which Apalache and Quint also write.
//!
//! A trace can be hundreds of megabytes, so these are views to serialise, not trees.

use super::values::is_record;
use crate::outcome::Ending;
use crate::problem::Problem;
use crate::run::Run;
use crate::value::{State, Value};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

pub struct ItfTrace<'a> {
    pub problem: &'a Problem,
    pub states: &'a [State],
    pub ending: Ending,
}

struct ItfState<'a> {
    problem: &'a Problem,
    index: usize,
    state: &'a State,
}

pub struct ItfValue<'a>(pub &'a Value);

struct Array<Items>(Items);

impl<Items: Iterator<Item: Serialize> + Clone> Serialize for Array<Items> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

impl Serialize for ItfTrace<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let ItfTrace { problem, states, ending } = *self;
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("#meta", &json!({ "format": "ITF", "source": format!("{}.tla", problem.name) }))?;
        map.serialize_entry("vars", &Array(problem.program.state_variables().iter().map(|name| &name.text)))?;
        let each = states.iter().enumerate().map(|(index, state)| ItfState { problem, index, state });
        map.serialize_entry("states", &Array(each))?;
        match ending {
            Ending::Finite => {}
            Ending::Stutter => map.serialize_entry("loop", &(states.len() - 1))?,
            Ending::Loop(start) => map.serialize_entry("loop", &start)?,
        }
        map.end()
    }
}

impl Serialize for ItfState<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("#meta", &json!({ "index": self.index }))?;
        for (name, value) in self.problem.program.state_variables().iter().zip(self.state) {
            map.serialize_entry(&name.text, &ItfValue(value))?;
        }
        map.end()
    }
}

impl Serialize for ItfValue<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Bool(truth) => out.serialize_bool(*truth),
            Value::Str(text) | Value::Model(text) => out.serialize_str(text.text()),
            Value::Int(_) | Value::Big(_) => out.collect_map([("#bigint", format_args!("{}", self.0))]),
            Value::Set(set) => out.collect_map([("#set", Array(set.iter().map(ItfValue)))]),
            Value::Func(func) if func.is_sequence() => out.collect_seq(func.values().iter().map(ItfValue)),
            Value::Func(func) if is_record(func) => {
                out.collect_map(func.iter().map(|(key, field)| (ItfValue(key), ItfValue(field))))
            }
            Value::Func(func) => {
                out.collect_map([("#map", Array(func.iter().map(|(key, image)| (ItfValue(key), ItfValue(image)))))])
            }
            Value::Lazy(_) => out.collect_map([("#unserializable", self.0.to_string())]),
        }
    }
}

impl<'a> ItfTrace<'a> {
    /// The counterexample of a run.
    pub fn of(run: &'a Run) -> Option<Self> {
        run.trace().map(|trace| ItfTrace { problem: &run.problem, states: &trace.states, ending: trace.ending })
    }
}
