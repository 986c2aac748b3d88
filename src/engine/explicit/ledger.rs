//! All that is known so far. Harvests are entered one at a time, in the order of their jobs.

use super::Options;
use super::frontier::Block;
use super::harvest::{Failure, Fate, Harvest};
use super::memory::MemoryLimit;
use super::seen::{PREFETCH_DISTANCE, Seen};
use crate::engine::liveness::{Edge, Graph};
use crate::model::DefId;
use crate::outcome::Question;
use crate::threshold::threshold;
use std::collections::{BTreeMap, BTreeSet};
use std::io;

/// How a state was first reached: twelve bytes, from which the evaluator rebuilds a trace.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Link {
    print: u64,
    parent: u32,
}

/// Links are kept in pages, because a growing vector would hold two copies for a moment.
const PAGE: usize = threshold(1 << 16, 4);

pub struct Ledger {
    pub seen: Seen,
    links: Vec<Vec<Link>>,
    /// The number of states in the levels up to each, from level zero.
    level_ends: Vec<u32>,
    /// The states below this number have been checked and expanded.
    pub expanded: usize,
    /// Kept only for liveness.
    pub graph: Option<Graph>,
    /// The first failure of each question.
    pub failures: BTreeMap<Question, Failure>,
    /// The first expression that the evaluator gave up on.
    pub obstacle: Option<Failure>,
    pub generated: u64,
    pub fired: BTreeSet<Option<DefId>>,
    /// No trace may have more states than this.
    pub last_level: usize,
    /// Whether a failure was ignored for being longer.
    pub fails_later: bool,
    memory: MemoryLimit,
}

impl Ledger {
    pub fn new(keep_graph: bool, options: &Options) -> io::Result<Ledger> {
        Ok(Ledger {
            seen: Seen::new(keep_graph)?,
            links: Vec::new(),
            level_ends: vec![0],
            expanded: 0,
            graph: keep_graph.then(Graph::default),
            failures: BTreeMap::new(),
            obstacle: None,
            generated: 0,
            fired: BTreeSet::new(),
            memory: MemoryLimit::new(options.max_memory),
            last_level: options.max_depth.map_or(usize::MAX, |depth| depth.saturating_add(1)),
            fails_later: false,
        })
    }

    /// The number of levels, and of states in them, up to level `last`.
    pub fn size_within(&self, last: usize) -> (usize, u32) {
        let levels = last.min(self.level_ends.len() - 1);
        (levels, self.level_ends[levels])
    }

    pub fn state_count(&self) -> u32 {
        self.size_within(usize::MAX).1
    }

    /// How many levels have been checked and expanded in full.
    pub fn finished_levels(&self) -> usize {
        self.level_ends.partition_point(|&end| end as usize <= self.expanded) - 1
    }

    /// The fingerprints of the states on the path to this one.
    pub fn path_to(&self, mut state: u32) -> Vec<u64> {
        let mut prints = Vec::new();
        loop {
            let link = self.links[state as usize / PAGE][state as usize % PAGE];
            prints.push(link.print);
            if state < self.level_ends[1] {
                prints.reverse();
                return prints;
            }
            state = link.parent;
        }
    }

    /// The failure to report: the shortest, and then the least question.
    pub fn first_failure(&self) -> Option<&Failure> {
        self.failures.values().min_by_key(|failure| failure.length)
    }

    /// Returns the states that are really new.
    pub fn enter(&mut self, mut harvest: Harvest) -> io::Result<Block> {
        std::mem::take(&mut harvest.failures).into_iter().for_each(|failure| self.record(failure));
        self.generated += harvest.generated;
        self.fired.extend(&harvest.fired);
        self.memory.reserve(self.graph.as_ref().map_or(0, |graph| graph.bytes_to_grow(harvest.steps.len())))?;
        let mut count = self.state_count();
        if u32::try_from(count as usize + harvest.kept.len()).is_err() {
            return Err(io::Error::other(format!("the limit of {} states was reached", u32::MAX)));
        }
        let mut states = Vec::with_capacity(harvest.kept.len());
        for &index in harvest.kept.iter().take(PREFETCH_DISTANCE) {
            self.seen.snapshot().prefetch(harvest.candidates[index as usize].key);
        }
        for (place, &index) in harvest.kept.iter().enumerate() {
            if let Some(&ahead) = harvest.kept.get(place + PREFETCH_DISTANCE) {
                self.seen.snapshot().prefetch(harvest.candidates[ahead as usize].key);
            }
            let candidate = &mut harvest.candidates[index as usize];
            let known = self.seen.insert(candidate.key, count, &mut |bytes| self.memory.reserve(bytes))?;
            if let (None, Fate::Kept(stored)) = (known, candidate.fate) {
                states.push((candidate.print, stored));
                self.link(count, Link { print: candidate.print, parent: harvest.first + candidate.arrival.parent });
                count += 1;
            }
            candidate.fate = Fate::Seen(known.unwrap_or(count - 1));
        }
        if !states.is_empty() {
            self.level_ends.truncate(harvest.level + 1);
            self.level_ends.push(count);
        }
        self.expanded += harvest.parent_count;
        if let Some(graph) = &mut self.graph {
            graph.initial = self.level_ends.get(1).map_or(0, |&end| end as usize);
            add_nodes(graph, &harvest);
        }
        Ok(Block { store: harvest.store, states, level: harvest.level + 1 })
    }

    #[inline]
    fn link(&mut self, state: u32, link: Link) {
        if state as usize == self.links.len() * PAGE {
            self.links.push(Vec::with_capacity(if state == 0 { 0 } else { PAGE }));
        }
        self.links[state as usize / PAGE].push(link);
    }

    fn record(&mut self, failure: Failure) {
        if failure.length > self.last_level {
            self.fails_later = true;
            return;
        }
        let order = |failure: &Failure| (failure.length, failure.state, failure.beyond.as_ref().map(|(rank, _)| *rank));
        let known = match failure.fault.is_undecided() {
            true => self.obstacle.get_or_insert_with(|| failure.clone()),
            false => self.failures.entry(failure.fault.question()).or_insert_with(|| failure.clone()),
        };
        if order(&failure) < order(known) {
            *known = failure;
        }
    }
}

fn add_nodes(graph: &mut Graph, harvest: &Harvest) {
    let letters: Vec<u32> =
        harvest.alphabet.iter().map(|letter| graph.alphabet.insert_full(letter.clone()).0 as u32).collect();
    let mut rest = &harvest.steps[..];
    for parent in 0..harvest.parent_count as u32 {
        let (steps, later) = rest.split_at(rest.iter().take_while(|step| step.parent == parent).count());
        rest = later;
        graph.add_node(steps.iter().filter_map(|step| {
            let target = match step.candidate.map(|index| harvest.candidates[index as usize].fate) {
                None => harvest.first + parent,
                Some(Fate::Seen(number)) => number,
                Some(_) => return None,
            };
            Some(Edge { target, letter: letters[step.letter as usize] })
        }));
    }
}
