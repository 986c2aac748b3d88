//! Interned strings, field names and model values.
//!
//! TLC orders them by first appearance in the input, and CHOOSE exposes that order, so each spec
//! has a table of its own. The texts are leaked: they are few, and values stay `Copy` at the leaves.

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};

struct Interned {
    text: &'static str,
    rank: u32,
    hash: u64,
}

/// Only symbols of one [`Symbols`] table may be compared.
#[derive(Clone, Copy)]
pub struct Symbol(&'static Interned);

impl Symbol {
    pub fn text(self) -> &'static str {
        self.0.text
    }

    /// A hash of the text alone.
    #[inline]
    pub fn hash64(self) -> u64 {
        self.0.hash
    }
}

#[derive(Default)]
pub struct Symbols {
    table: RwLock<FxHashMap<&'static str, Symbol>>,
}

impl Symbols {
    /// Interns text from the input. The order of first calls is the order of the symbols.
    pub fn declare(&self, text: &str) -> Symbol {
        self.intern(text, |known| known as u32)
    }

    /// Interns text computed during a run. If it is new, it sorts alphabetically after all declared
    /// text, so that its place does not depend on which thread came first.
    pub fn computed(&self, text: &str) -> Symbol {
        self.intern(text, |_| u32::MAX)
    }

    fn intern(&self, text: &str, rank: impl FnOnce(usize) -> u32) -> Symbol {
        if let Some(&symbol) = self.table.read().get(text) {
            return symbol;
        }
        let mut table = self.table.write();
        let (text, rank) = (&*text.to_owned().leak(), rank(table.len()));
        *table.entry(text).or_insert_with(|| {
            let mut hasher = DefaultHasher::new();
            text.hash(&mut hasher);
            Symbol(Box::leak(Box::new(Interned { text, rank, hash: hasher.finish() })))
        })
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        (self.0.rank, self.0.text).cmp(&(other.0.rank, other.0.text))
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl std::fmt::Debug for Symbol {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.text.fmt(f)
    }
}
