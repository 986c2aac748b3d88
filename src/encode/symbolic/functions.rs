//! Functions, records and tuples: guarded keys with symbolic values.

use super::merge::Cases;
use super::{Entry, Form, Sym, Table};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::value::{Kind, Value};
use itertools::Itertools;

impl Table {
    /// The identity function on a set.
    pub fn of_members(members: &[(Sym, Bit)]) -> Table {
        Table {
            entries: members.iter().map(|&(key, present)| Entry { key, present, value: key }).collect(),
            is_sequence: false,
        }
    }

    pub fn has_loose_keys(&self) -> bool {
        self.entries.last().is_some_and(|entry| !entry.key.is_known())
    }

    pub fn position(&self, key: Sym) -> Option<usize> {
        self.entries.binary_search_by_key(&key, |entry| entry.key).ok()
    }

    pub fn get(&self, key: Sym) -> Option<Entry> {
        self.position(key).map(|index| self.entries[index])
    }
}

impl Encoder<'_> {
    /// Present entries with equal keys must have equal values.
    pub fn function(&mut self, entries: impl IntoIterator<Item = Entry>, is_sequence: bool) -> Sym {
        let mut all = Vec::new();
        for entry in entries.into_iter().filter(|entry| entry.present != Bit::FALSE) {
            let (keys, value) =
                self.guarded(entry.present, |this| (this.candidates(entry.key), this.settle(entry.value)));
            all.extend(keys.iter().map(|&(key, guard)| Entry {
                key,
                present: self.terms.and(entry.present, guard),
                value,
            }));
        }
        all.sort_by_key(|entry| entry.key);
        let entries = all.chunk_by(|a, b| a.key == b.key).map(|run| Entry {
            key: run[0].key,
            present: self.terms.any(run.iter().map(|entry| entry.present)),
            value: self.merge(&run.iter().map(|entry| (entry.value, entry.present)).collect::<Cases>()),
        });
        let entries = entries.filter(|entry| entry.present != Bit::FALSE).collect();
        self.function_of_table(Table { entries, is_sequence })
    }

    /// A function whose entries are all present.
    pub fn record(&mut self, keys: &[Sym], values: &[Sym]) -> Sym {
        self.function(keys.iter().zip(values).map(|(&key, &value)| Entry { key, present: Bit::TRUE, value }), false)
    }

    pub(super) fn function_of_table(&mut self, table: Table) -> Sym {
        if table
            .entries
            .iter()
            .all(|entry| entry.present == Bit::TRUE && entry.key.is_known() && entry.value.is_known())
        {
            let value = |sym| self.syms.value(sym).cloned();
            let function =
                Value::function(table.entries.iter().filter_map(|entry| value(entry.key).zip(value(entry.value))));
            return self.syms.known(&function);
        }
        self.syms.intern(Form::Function(table))
    }

    /// The entries of a function. Anything else is an error.
    pub fn table(&mut self, function: Sym) -> Table {
        if let Some(Form::Function(table)) = self.syms.symbolic_form(function) {
            return table.clone();
        }
        self.remember(
            |memos| &mut memos.tables,
            function,
            |this| match this.syms.form(function) {
                Form::Known(Value::Func(known)) => {
                    let entries = known.iter().map(|(key, value)| Entry {
                        key: this.syms.known(key),
                        present: Bit::TRUE,
                        value: this.syms.known(value),
                    });
                    Table {
                        entries: entries.sorted_by_key(|entry| entry.key).collect(),
                        is_sequence: known.is_sequence(),
                    }
                }
                Form::Choice(_) => {
                    let functions = this.cases_of_kind(function, Kind::Func);
                    this.merge_tables(&functions)
                }
                other => {
                    match other {
                        Form::Described(_) => this.gap("this function has a domain that cannot be listed"),
                        _ => this.fault(),
                    };
                    Table { entries: Default::default(), is_sequence: true }
                }
            },
        )
    }

    /// For each entry whose key may be `key`: its index, and the condition under which it is.
    fn matching(&mut self, table: &Table, key: Sym) -> Vec<(usize, Bit)> {
        let known = table.entries.partition_point(|entry| entry.key.is_known());
        let (mut found, first_to_compare) = match self.alternatives(key, known.max(1)) {
            Some(cases) => {
                (cases.iter().filter_map(|&(case, guard)| Some((table.position(case)?, guard))).collect(), known)
            }
            None => (Vec::new(), 0),
        };
        found.extend(
            (first_to_compare..table.entries.len()).map(|index| (index, self.same(table.entries[index].key, key))),
        );
        found.retain(|&(_, guard)| guard != Bit::FALSE);
        found
    }

    /// The values at `key`, each with the condition under which it is there.
    pub fn entries_at(&mut self, table: &Table, key: Sym) -> Cases {
        let found = self.matching(table, key).into_iter().map(|(index, guard)| (table.entries[index], guard));
        found.map(|(entry, guard)| (entry.value, self.terms.and(entry.present, guard))).collect()
    }

    pub fn domain(&mut self, function: Sym) -> Sym {
        let keys = self.table(function).entries.iter().map(|entry| (entry.key, entry.present)).collect();
        self.set_of_sorted(keys)
    }

    /// `function[key]`.
    pub fn apply(&mut self, function: Sym, key: Sym) -> Sym {
        if let Some(Form::Function(table)) = self.syms.symbolic_form(function)
            && let Some(Entry { present: Bit::TRUE, value, .. }) = table.get(key)
        {
            return value;
        }
        self.remember(
            |memos| &mut memos.applied,
            (function, key),
            |this| {
                if this.syms.value(function).is_some() && (key.is_known() || !function.is_known()) {
                    return this.ask_evaluator(&[function, key], |evaluator, pair| evaluator.apply(&pair[0], &pair[1]));
                }
                let (table, key) = (this.table(function), this.settle(key));
                let values = this.entries_at(&table, key);
                let defined = match key.is_known() {
                    true => this.terms.any(values.iter().map(|&(_, guard)| guard)),
                    false => {
                        let domain = this.domain(function);
                        this.contains(domain, key)
                    }
                };
                this.raise(!defined);
                this.merge(&values)
            },
        )
    }

    /// `[function EXCEPT ![key] = update(@)]`. Outside the domain nothing changes.
    pub fn except(&mut self, function: Sym, key: Sym, mut update: impl FnMut(&mut Self, Sym) -> Sym) -> Sym {
        let (table, key) = (self.table(function), self.settle(key));
        let mut entries = table.entries.to_vec();
        // Updating each entry from its own old value leaves most of a large value untouched.
        for (index, guard) in self.matching(&table, key) {
            let entry = entries[index];
            let reached = self.terms.and(entry.present, guard);
            if reached != Bit::FALSE {
                let new = self.guarded(reached, |this| {
                    let new = update(this, entry.value);
                    this.settle(new)
                });
                entries[index].value = self.select(guard, new, entry.value);
            }
        }
        self.function_of_table(Table { entries: entries.into(), ..table })
    }

    /// `left @@ right`.
    pub fn combine(&mut self, left: Sym, right: Sym) -> Sym {
        let (domain, mut entries) = (self.domain(left), self.table(left).entries.to_vec());
        for entry in self.table(right).entries.iter() {
            let shadowed = self.contains(domain, entry.key);
            entries.push(Entry { present: self.terms.and(entry.present, !shadowed), ..*entry });
        }
        self.function(entries, false)
    }
}
