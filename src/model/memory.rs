//! What the evaluators of one program share, whichever thread they run on.

use super::ExprId;
use crate::value::{Set, Value};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::AtomicBool;

#[derive(Default)]
pub struct Memory {
    pub may_write_files: bool,
    /// Whether a set or a function may hold a description, in which case `==` can miss an equality.
    pub nests_descriptions: AtomicBool,
    constants: Mutex<FxHashMap<ExprId, Value>>,
    field_names: Mutex<FxHashSet<Set>>,
    registers: Mutex<FxHashMap<Value, Value>>,
}

impl Memory {
    pub fn new(may_write_files: bool) -> Memory {
        Memory { may_write_files, ..Memory::default() }
    }

    pub fn constant(&self, expr: ExprId) -> Option<Value> {
        self.constants.lock().get(&expr).cloned()
    }

    /// Returns the copy that every thread uses.
    pub fn keep_constant(&self, expr: ExprId, value: Value) -> Value {
        let kept = self.constants.lock().entry(expr).or_insert(value).clone();
        kept.freeze();
        kept
    }

    /// The one copy of a record's domain, so that comparing the domains of like records is free.
    pub fn field_names(&self, names: Set) -> Set {
        let mut known = self.field_names.lock();
        known.get(&names).cloned().unwrap_or_else(|| {
            Value::Set(names.clone()).freeze();
            known.insert(names.clone());
            names
        })
    }

    /// What `TLCGet(key)` gives.
    pub fn register(&self, key: &Value) -> Option<Value> {
        self.registers.lock().get(key).cloned()
    }

    pub fn set_register(&self, key: Value, value: Value) {
        self.registers.lock().insert(key, value);
    }
}
