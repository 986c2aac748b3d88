//! Expanding one job with the circuit.

use super::firing::Edges;
use super::plane::{LANES, Plane, Rows, copy_row};
use super::program::{Program, Wire};
use super::{Circuit, FIRST_ACTION, INITIAL_PROPERTIES, INVARIANTS};
use crate::encode::{Conversion, Layout};
use crate::engine::explicit::evaluated::Work;
use crate::engine::explicit::frontier::{Parent, Stored, row_width};
use crate::engine::explicit::harvest::{Arrival, Fate, Step};
use crate::engine::explicit::seen::{PREFETCH_DISTANCE, spread};
use crate::engine::liveness::Bits;
use crate::outcome::Question;
use itertools::Itertools;
use std::hint::select_unpredictable;
use std::sync::Arc;

/// What the evaluator must still do for one state of the job.
pub struct Referral {
    pub place: u32,
    /// Check and expand it in full, rather than only answer `questions` about it.
    pub is_whole: bool,
    pub questions: Vec<Question>,
    /// The circuit is sure that something fails here, so the evaluator has to agree.
    pub must_fail: bool,
}

/// The lanes of the parents that the circuit does not vouch for.
#[derive(Default)]
struct Doubts {
    whole: Plane,
    failing: Plane,
    questions: Vec<(Question, Plane)>,
}

/// The last conversion that was needed. The queue holds long runs of one layout.
#[derive(Default)]
struct Conversions(Option<([Arc<Layout>; 2], Option<Conversion>)>);

impl Conversions {
    fn between(&mut self, old: &Arc<Layout>, new: &Arc<Layout>) -> Option<&Conversion> {
        self.0.take_if(|([from, to], _)| !Arc::ptr_eq(from, old) || !Arc::ptr_eq(to, new));
        self.0.get_or_insert_with(|| ([old.clone(), new.clone()], Conversion::new(old, new))).1.as_ref()
    }
}

/// One worker's scratch space.
#[derive(Default)]
pub struct Runner {
    registers: Vec<Plane>,
    conversions: Conversions,
    parents: Rows,
    children: Rows,
    views: Rows,
    images: [Vec<Plane>; 2],
    edges: Edges,
    prints: Vec<u64>,
    /// 0, 1, 2..., for loading rows in order.
    counting: Vec<u32>,
    /// For each edge, `letter_width` words of atoms.
    letters: Vec<u64>,
}

impl Runner {
    /// `answered` lists the questions whose failures no longer matter.
    pub fn expand(
        &mut self,
        circuit: &Circuit,
        work: &mut Work,
        parents: &[Parent],
        answered: &[Question],
    ) -> Vec<Referral> {
        let registers = circuit.programs().map(|program| program.register_count).max().unwrap_or(1);
        self.registers.resize(registers, Plane::EMPTY);
        let mut batch = Batch {
            circuit,
            work,
            answered,
            doubts: Doubts::default(),
            stuttering: 0,
            is_cut: Vec::new(),
            cut_off: Vec::new(),
            scratch: self,
        };
        batch.load(parents);
        batch.check_parents(parents.len());
        if !batch.work.is_last_level {
            let state_atoms = batch.fire(parents.len());
            batch.collect(parents, &state_atoms);
        }
        let Doubts { whole, failing, questions } = batch.doubts;
        let mut referrals = Vec::new();
        questions.iter().fold(whole, |any, (_, lanes)| any | *lanes).for_each_lane(|lane| {
            let questions = questions.iter().filter(|(_, lanes)| lanes.contains(lane)).map(|(question, _)| *question);
            let (is_whole, must_fail) = (whole.contains(lane), failing.contains(lane));
            referrals.push(Referral { place: lane as u32, is_whole, questions: questions.collect(), must_fail });
        });
        referrals
    }

    /// The fingerprints of the other states that one state of the last job steps to.
    pub fn successor_prints(&self, place: u32) -> impl Iterator<Item = u64> {
        self.edges
            .parents
            .iter()
            .zip(&self.prints)
            .filter(move |(parent, _)| **parent == place)
            .map(|(_, print)| *print)
    }
}

struct Batch<'a> {
    circuit: &'a Circuit,
    work: &'a mut Work,
    answered: &'a [Question],
    scratch: &'a mut Runner,
    doubts: Doubts,
    /// The first edges stutter, if the circuit sees stuttering.
    stuttering: usize,
    /// By edge. Empty when nothing is cut off before its key is known.
    is_cut: Vec<bool>,
    /// The edges whose ends are outside the constraints, and must still be checked against the invariants.
    cut_off: Vec<u32>,
}

impl Batch<'_> {
    fn load(&mut self, parents: &[Parent]) {
        let layout = &self.circuit.layout;
        let Runner { parents: rows, conversions, .. } = self.scratch;
        rows.reset(row_width(layout));
        rows.words.resize(parents.len() * rows.width, 0);
        for (lane, (parent, row)) in parents.iter().zip(rows.words.chunks_exact_mut(rows.width)).enumerate() {
            match parent.row() {
                Some((old, words)) if Arc::ptr_eq(old, layout) => copy_row(words, row),
                Some((old, words)) if let Some(conversion) = conversions.between(old, layout) => {
                    conversion.apply(words, row)
                }
                _ => match layout.pack(&parent.values()) {
                    Some(packed) => copy_row(&packed.words, row),
                    None => self.doubts.whole.insert(lane),
                },
            }
        }
        self.count_to(parents.len());
        let Runner { registers, parents: rows, counting, .. } = self.scratch;
        self.circuit.expansion.load(registers, 0, rows, &counting[..parents.len()]);
        self.circuit.expansion.run(0, registers);
    }

    fn count_to(&mut self, count: usize) {
        let counting = &mut self.scratch.counting;
        counting.extend(counting.len() as u32..count as u32);
    }

    /// Runs a section of checks. For each question: the lanes that fail it, and those in trouble.
    fn check(
        &mut self,
        program: &Program,
        section: usize,
        question: fn(usize) -> Question,
    ) -> Vec<(Question, Plane, Plane)> {
        let registers = &mut self.scratch.registers;
        let pairs = program.run(section, registers).iter().map(|wire| wire.read(registers)).tuples();
        let each = |(index, (fails, trouble))| {
            (question(index), if self.answered.contains(&question(index)) { Plane::EMPTY } else { fails }, trouble)
        };
        pairs.enumerate().map(each).collect()
    }

    fn check_parents(&mut self, count: usize) {
        let program = &self.circuit.expansion;
        let live = Plane::first(count) & !self.doubts.whole;
        let mut results = self.check(program, INVARIANTS, Question::Invariant);
        if self.work.harvest.level == 1 {
            results.extend(self.check(program, INITIAL_PROPERTIES, Question::InitialProperty));
        }
        for (question, fails, trouble) in results {
            self.doubts.failing |= fails & live;
            self.doubts.questions.push((question, (fails | trouble) & live));
        }
    }

    /// Finds the edges, and returns the values of the state atoms.
    fn fire(&mut self, count: usize) -> Vec<Plane> {
        let Circuit { expansion, actions, atoms, .. } = self.circuit;
        let Runner { registers, edges, .. } = self.scratch;
        let (doubt, outputs) = (expansion.outputs[0][0], &expansion.outputs[0][1..]);
        let (state_atoms, guards) = outputs.split_at(atoms[0].len());
        self.doubts.whole |= doubt.read(registers) & Plane::first(count);
        let live = Plane::first(count) & !self.doubts.whole;
        edges.clear();
        if self.circuit.sees_stuttering {
            edges.add_stuttering(live);
        }
        self.stuttering = edges.len();
        let mut stuck = live;
        for (index, (action, guard)) in actions.iter().zip(guards).enumerate() {
            let enabled = guard.read(registers) & live;
            if !enabled.is_empty() {
                stuck = stuck & !enabled;
                edges.fire(&enabled, &action.slots, expansion.run(FIRST_ACTION + index, registers), registers);
                self.work.harvest.note_fired(action.def);
            }
        }
        if !self.answered.contains(&Question::Deadlock) {
            self.doubts.whole |= stuck;
            self.doubts.failing |= stuck;
        }
        self.work.harvest.generated += (edges.len() - self.stuttering) as u64;
        state_atoms.iter().map(|wire| wire.read(registers)).collect()
    }

    fn refer(&mut self, edge: u32) {
        self.doubts.whole.insert(self.scratch.edges.parents[edge as usize] as usize);
    }

    /// Turns the edges into candidates.
    fn collect(&mut self, parents: &[Parent], state_atoms: &[Plane]) {
        let circuit = self.circuit;
        let count = self.scratch.edges.len();
        self.count_to(count);
        let Runner { edges, prints, children, counting, parents: rows, .. } = self.scratch;
        edges.prints(&parents.iter().map(|parent| parent.print).collect_vec(), &circuit.keys, prints);
        if circuit.steps.is_some() || circuit.has_view {
            edges.build(rows, &counting[..count], children);
        }
        self.spell(state_atoms);
        if let Some(program) = &circuit.steps {
            self.check_steps(program);
        }
        let keys = self.reduced_keys();
        let (candidate_of, fresh) = self.offer(keys.as_deref());
        self.keep(&fresh);
        self.check_cut_off(&candidate_of);
        self.add_steps(&candidate_of);
    }

    fn letter_width(&self) -> usize {
        self.circuit.atoms.iter().map(Vec::len).sum::<usize>().div_ceil(64)
    }

    /// Starts the letter of each edge with the state atoms of its source.
    fn spell(&mut self, state_atoms: &[Plane]) {
        let width = self.letter_width();
        let Runner { letters, edges, .. } = self.scratch;
        letters.clear();
        if width > 0 {
            let mut of_lane = vec![0; LANES * width];
            for (&atom, lanes) in self.circuit.atoms[0].iter().zip(state_atoms) {
                lanes.for_each_lane(|lane| of_lane[lane * width + atom / 64] |= 1 << (atom % 64));
            }
            letters.extend(edges.parents.iter().flat_map(|&lane| &of_lane[lane as usize * width..][..width]));
        }
    }

    fn check_steps(&mut self, program: &Program) {
        let (count, width) = (self.scratch.edges.len(), self.letter_width());
        for start in (0..count).step_by(LANES) {
            let Runner { registers, parents, children, edges, counting, letters, .. } = self.scratch;
            let range = start..count.min(start + LANES);
            let live = Plane::first(range.len());
            program.load(registers, 0, parents, &edges.parents[range.clone()]);
            program.load(registers, 1, children, &counting[range]);
            let outputs = program.run(0, registers);
            for (&atom, wire) in self.circuit.atoms[1].iter().zip(&outputs[2..]) {
                let lanes = wire.read(registers) & live;
                lanes.for_each_lane(|lane| letters[(start + lane) * width + atom / 64] |= 1 << (atom % 64));
            }
            let (mut doubt, allowed) = (outputs[0].read(registers), outputs[1].read(registers));
            let moving = live & !Plane::first(self.stuttering.saturating_sub(start));
            for (_, fails, trouble) in self.check(program, 1, Question::ActionProperty) {
                doubt |= (fails | trouble) & moving;
                (fails & moving).for_each_lane(|lane| {
                    self.doubts.failing.insert(self.scratch.edges.parents[start + lane] as usize)
                });
            }
            (doubt & live).for_each_lane(|lane| self.refer((start + lane) as u32));
            (moving & !allowed).for_each_lane(|lane| self.cut(start + lane));
        }
    }

    fn cut(&mut self, edge: usize) {
        self.is_cut.resize(self.scratch.edges.len(), false);
        if !std::mem::replace(&mut self.is_cut[edge], true) {
            self.cut_off.push(edge as u32);
        }
    }

    /// Runs the first section of `arrivals` on some rows of `children`, and returns its outputs.
    fn arrive<'p>(&mut self, program: &'p Program, rows: std::ops::Range<usize>) -> &'p [Wire] {
        let Runner { registers, children, counting, .. } = self.scratch;
        program.load(registers, 0, children, &counting[rows]);
        program.run(0, registers)
    }

    /// The key of each edge's end, if that is not just its fingerprint.
    fn reduced_keys(&mut self) -> Option<Vec<u64>> {
        let images = self.circuit.images.as_ref()?;
        let mut keys = vec![0; self.scratch.edges.len()];
        if let (true, Some(program)) = (self.circuit.has_view, &self.circuit.arrivals) {
            self.take_views(program);
            images.of_rows(&self.scratch.views, &mut keys);
        } else {
            images.of_edges(&self.scratch.parents, &self.scratch.edges, &mut self.scratch.images, &mut keys);
        }
        Some(keys)
    }

    /// Also applies the constraints, since a state that shares its view with a known one may be outside them.
    fn take_views(&mut self, program: &Program) {
        let count = self.scratch.edges.len();
        let width = (program.outputs[0].len() - 2).div_ceil(64).max(1);
        self.scratch.views.reset(width);
        self.scratch.views.words.resize(count * width, 0);
        for start in (0..count).step_by(LANES) {
            let range = start..count.min(start + LANES);
            let outputs = self.arrive(program, range.clone());
            let Runner { registers, views, .. } = self.scratch;
            for (word, wires) in outputs[2..].chunks(64).enumerate() {
                let mut planes =
                    std::array::from_fn(|bit| wires.get(bit).map_or(Plane::EMPTY, |wire| wire.read(registers)));
                views.unslice_word(word, range.clone(), &mut planes);
            }
            let (doubt, allowed) = (outputs[0].read(registers), outputs[1].read(registers));
            let live = Plane::first(range.len());
            (doubt & live).for_each_lane(|lane| self.refer((start + lane) as u32));
            (!allowed & live).for_each_lane(|lane| self.cut(start + lane));
        }
    }

    /// The candidate of each edge, and the unknown candidates, each with the edge of its least arrival.
    fn offer(&mut self, keys: Option<&[u64]>) -> (Vec<u32>, Vec<(u32, u32)>) {
        let Runner { edges, prints, .. } = &self.scratch;
        let Work { harvest, index, seen, .. } = self.work;
        let (is_natural, keys) = (keys.is_some(), keys.unwrap_or(prints));
        let mut candidate_of = vec![u32::MAX; edges.len()];
        let mut edge_of = vec![0; edges.len()];
        index.reset(edges.len() / 2);
        harvest.candidates.reserve(edges.len());
        for edge in self.stuttering..edges.len() {
            let (parent, print) = (edges.parents[edge], prints[edge]);
            if !self.doubts.whole.contains(parent as usize) && self.is_cut.get(edge) != Some(&true) {
                let arrival = Arrival { parent, rank: if is_natural { edge as u64 } else { print } };
                let (candidate, is_least) = index.offer(&mut harvest.candidates, keys[edge], print, arrival);
                candidate_of[edge] = candidate;
                let least = &mut edge_of[candidate as usize];
                *least = select_unpredictable(is_least, edge as u32, *least);
            }
        }
        let (mut fresh, mut count) = (vec![(0, 0); harvest.candidates.len() + 1], 0);
        harvest.candidates.iter().take(PREFETCH_DISTANCE).for_each(|candidate| seen.prefetch(candidate.key));
        for (index, &edge) in edge_of.iter().enumerate().take(harvest.candidates.len()) {
            if let Some(ahead) = harvest.candidates.get(index + PREFETCH_DISTANCE) {
                seen.prefetch(ahead.key);
            }
            let candidate = &mut harvest.candidates[index];
            let number = seen.find(candidate.key);
            candidate.fate = select_unpredictable(number.is_some(), Fate::Seen(number.unwrap_or(0)), Fate::Unsettled);
            fresh[count] = (index as u32, edge);
            count += usize::from(number.is_none());
        }
        fresh.truncate(count);
        (candidate_of, fresh)
    }

    /// Builds the unknown states, and stores those within the constraints.
    fn keep(&mut self, fresh: &[(u32, u32)]) {
        let Runner { edges, parents, children, .. } = self.scratch;
        edges.build(parents, &fresh.iter().map(|&(_, edge)| edge).collect_vec(), children);
        let program = self.circuit.arrivals.as_ref().filter(|_| !self.circuit.has_view);
        for (start, fresh) in (0..).step_by(LANES).zip(fresh.chunks(LANES)) {
            let (doubt, allowed) = program.map_or((Plane::EMPTY, Plane::FULL), |program| {
                let outputs = self.arrive(program, start..start + fresh.len());
                (outputs[0].read(&self.scratch.registers), outputs[1].read(&self.scratch.registers))
            });
            for (lane, &(candidate, edge)) in fresh.iter().enumerate() {
                let fate = &mut self.work.harvest.candidates[candidate as usize].fate;
                if doubt.contains(lane) {
                    self.refer(edge);
                } else if allowed.contains(lane) {
                    *fate = Fate::Kept(Stored::Row((start + lane) as u32));
                } else {
                    *fate = Fate::Cut;
                    self.cut_off.push(edge);
                }
            }
        }
        let store = &mut self.work.harvest.store;
        store.layout = Some(self.circuit.layout.clone());
        store.rows = self.scratch.children.words.clone();
    }

    fn check_cut_off(&mut self, candidate_of: &[u32]) {
        let Some(program) = self.circuit.arrivals.as_ref().filter(|program| !program.outputs[1].is_empty()) else {
            return;
        };
        let cut_off = std::mem::take(&mut self.cut_off);
        if !cut_off.is_empty() {
            let Runner { edges, parents, children, .. } = self.scratch;
            edges.build(parents, &cut_off, children);
        }
        for (start, edges) in (0..).step_by(LANES).zip(cut_off.chunks(LANES)) {
            self.arrive(program, start..start + edges.len());
            let results = self.check(program, 1, Question::Invariant);
            let doubt = results.into_iter().fold(Plane::EMPTY, |any, (_, fails, trouble)| any | fails | trouble);
            (doubt & Plane::first(edges.len())).for_each_lane(|lane| {
                self.refer(edges[lane]);
                if let Some(candidate) =
                    self.work.harvest.candidates.get_mut(candidate_of[edges[lane] as usize] as usize)
                {
                    candidate.fate = Fate::Unsettled;
                }
            });
        }
    }

    /// Records the edges of the lanes that the evaluator will not expand again.
    fn add_steps(&mut self, candidate_of: &[u32]) {
        let width = self.letter_width();
        if width == 0 {
            return;
        }
        let Runner { edges, letters, .. } = &self.scratch;
        let harvest = &mut self.work.harvest;
        // Letters that were met lately, by their first word.
        let mut recent: [Option<(&[u64], u32)>; 256] = [None; 256];
        harvest.steps.reserve(edges.len());
        for (edge, (&parent, words)) in edges.parents.iter().zip(letters.chunks_exact(width)).enumerate() {
            let candidate = (edge >= self.stuttering).then_some(candidate_of[edge]);
            if candidate != Some(u32::MAX) && !self.doubts.whole.contains(parent as usize) {
                let last = &mut recent[(spread(words[0]) >> 56) as usize];
                let known = last.filter(|(last, _)| last.iter().eq(words));
                let intern = || (words, harvest.alphabet.insert_full(Bits::from_words(words.iter().copied())).0 as u32);
                let (_, letter) = *last.insert(known.unwrap_or_else(intern));
                harvest.steps.push(Step { parent, candidate, letter });
            }
        }
    }
}
