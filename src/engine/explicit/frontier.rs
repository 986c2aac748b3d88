//! The states that wait to be expanded, in breadth-first order.

use super::harvest::NATURAL_PREFIX;
use crate::encode::{Layout, Packed};
use crate::value::State;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub enum Stored {
    Row(u32),
    Values(u32),
}

/// States as their source made them: bits from the circuit, values from the evaluator.
#[derive(Default)]
pub struct Store {
    /// What `rows` mean. Widening leaves old rows as they are until they are expanded.
    pub layout: Option<Arc<Layout>>,
    pub rows: Vec<u64>,
    pub values: Vec<State>,
}

/// The number of words in a row.
#[inline]
pub fn row_width(layout: &Layout) -> usize {
    layout.bit_count().div_ceil(64).max(1)
}

pub fn unpack_row(layout: &Layout, row: &[u64]) -> State {
    layout.unpack(&Packed { words: row.to_vec(), ints: Vec::new() })
}

pub struct Block {
    pub store: Store,
    /// Each state's own fingerprint, which ignores SYMMETRY and VIEW.
    pub states: Vec<(u64, Stored)>,
    pub level: usize,
}

/// A state of a job.
#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub print: u64,
    stored: Stored,
    store: &'a Store,
}

impl<'a> Parent<'a> {
    #[inline]
    pub fn row(&self) -> Option<(&'a Arc<Layout>, &'a [u64])> {
        let (Stored::Row(row), Some(layout)) = (self.stored, &self.store.layout) else { return None };
        let width = row_width(layout);
        Some((layout, &self.store.rows[row as usize * width..][..width]))
    }

    pub fn values(&self) -> Cow<'a, State> {
        match (self.row(), self.stored) {
            (Some((layout, row)), _) => Cow::Owned(unpack_row(layout, row)),
            (None, Stored::Row(index) | Stored::Values(index)) => Cow::Borrowed(&self.store.values[index as usize]),
        }
    }
}

/// Consecutive states of one level.
pub struct Job {
    /// The number of the first state.
    pub first: u32,
    pub level: usize,
    parts: Vec<(Arc<Block>, Range<usize>)>,
}

impl Job {
    pub fn parents(&self) -> Vec<Parent<'_>> {
        let mut parents = Vec::with_capacity(self.parts.iter().map(|(_, range)| range.len()).sum());
        for (block, range) in &self.parts {
            let states = block.states[range.clone()].iter();
            parents.extend(states.map(|&(print, stored)| Parent { print, stored, store: &block.store }));
        }
        parents
    }
}

#[derive(Default)]
pub struct Frontier {
    blocks: VecDeque<Arc<Block>>,
    /// How many states of the first block are gone.
    offset: usize,
    taken: usize,
    len: usize,
}

impl Frontier {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn level(&self) -> Option<usize> {
        self.blocks.front().map(|block| block.level)
    }

    pub fn push(&mut self, block: Block) {
        if !block.states.is_empty() {
            self.len += block.states.len();
            self.blocks.push_back(Arc::new(block));
        }
    }

    /// The first block, which stays in line.
    pub fn peek(&self) -> Option<Job> {
        let block = self.blocks.front()?;
        Some(Job {
            first: self.taken as u32,
            level: block.level,
            parts: vec![(block.clone(), self.offset..block.states.len())],
        })
    }

    pub fn take(&mut self, most: usize) -> Option<Job> {
        let mut job = Job { first: self.taken as u32, level: self.level()?, parts: Vec::new() };
        // The evaluator takes any job that starts in the natural prefix, so such a job ends there too.
        let most = most.min((NATURAL_PREFIX as usize).checked_sub(self.taken + 1).map_or(most, |left| left + 1));
        let mut count = 0;
        while let Some(block) = self.blocks.front().filter(|block| block.level == job.level && count < most) {
            let end = block.states.len().min(self.offset + most - count);
            job.parts.push((block.clone(), self.offset..end));
            count += end - self.offset;
            self.offset = end % block.states.len();
            if self.offset == 0 {
                self.blocks.pop_front();
            }
        }
        self.taken += count;
        self.len -= count;
        Some(job)
    }
}
