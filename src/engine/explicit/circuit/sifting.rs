//! Sifting the initial states out of their candidates, a batch at a time.

use super::Circuit;
use super::plane::{LANES, Plane, Rows};
use super::program::Program;
use crate::encode::fingerprint;
use crate::engine::explicit::combinations::Combinations;
use crate::engine::explicit::evaluated::Work;
use crate::engine::explicit::frontier::{Stored, row_width, unpack_row};
use crate::engine::explicit::harvest::{Arrival, Fate};
use crate::value::State;

pub struct Sifter<'a> {
    circuit: &'a Circuit,
    program: &'a Program,
    /// An odometer. For each factor: its position, and what each turn from there does to `current`.
    wheels: Vec<(usize, Vec<Vec<u64>>)>,
    /// The next candidate's row, followed by its fingerprint.
    current: Vec<u64>,
    pub is_done: bool,
    rank: u64,
    registers: Vec<Plane>,
    /// As `current`.
    rows: Rows,
    lanes: Vec<u32>,
}

impl<'a> Sifter<'a> {
    pub fn new(circuit: &'a Circuit, combinations: &Combinations) -> Option<Self> {
        let program = circuit.sieve.as_ref()?;
        let width = row_width(&circuit.layout);
        let packed = combinations.map(|state| {
            let mut words = circuit.layout.pack(state)?.words;
            words.resize(width, 0);
            words.push(fingerprint(state));
            Some(words)
        });
        let current = packed.first?;
        let wheels = packed.factors.into_iter().rev().map(|others| {
            let all = [Some(current.clone())].into_iter().chain(others).collect::<Option<Vec<_>>>()?;
            let turn = |from: usize| all[from].iter().zip(&all[(from + 1) % all.len()]).map(|(a, b)| a ^ b).collect();
            Some((0, (0..all.len()).map(turn).collect()))
        });
        Some(Sifter {
            circuit,
            program,
            wheels: wheels.collect::<Option<_>>()?,
            current,
            is_done: false,
            rank: 0,
            registers: vec![Plane::EMPTY; program.register_count],
            rows: Rows::default(),
            lanes: (0..LANES as u32).collect(),
        })
    }

    fn advance(&mut self) {
        self.is_done = self.wheels.iter_mut().all(|(position, turns)| {
            self.current.iter_mut().zip(&turns[*position]).for_each(|(word, change)| *word ^= change);
            *position = if *position + 1 == turns.len() { 0 } else { *position + 1 };
            *position == 0
        });
    }

    /// The candidate with this fingerprint. The evaluator would take far longer to come to it.
    pub fn find(mut self, print: u64) -> Option<State> {
        while self.current.last() != Some(&print) {
            self.advance();
            (!self.is_done).then_some(())?;
        }
        Some(unpack_row(&self.circuit.layout, &self.current[..self.current.len() - 1]))
    }

    /// Adds the initial states of the next batch to the harvest. Returns the candidates that the evaluator must
    /// judge, with their ranks.
    pub fn sift(&mut self, work: &mut Work) -> Vec<(u64, State)> {
        let (layout, width) = (&self.circuit.layout, self.current.len() - 1);
        self.rows.reset(width + 1);
        let mut count = 0;
        while count < LANES && !self.is_done {
            self.rows.words.extend(self.current.iter().copied());
            self.advance();
            count += 1;
        }
        self.program.load(&mut self.registers, 0, &self.rows, &self.lanes[..count]);
        let outputs = self.program.run(0, &mut self.registers);
        let [doubt, passes] = [0, 1].map(|output| outputs[output].read(&self.registers) & Plane::first(count));

        let (mut kept, mut arrivals) = (Rows { width, words: Vec::new() }, Vec::new());
        (passes & !doubt).for_each_lane(|lane| {
            let (row, print) = self.rows.row(lane).split_at(width);
            kept.words.extend(row.iter().copied());
            arrivals.push((print[0], Arrival { parent: 0, rank: self.rank + lane as u64 }));
        });
        let mut keys: Vec<u64> = arrivals.iter().map(|(print, _)| *print).collect();
        self.circuit.images.iter().for_each(|images| images.of_rows(&kept, &mut keys));
        let Work { harvest, index, .. } = work;
        let first_row = (harvest.store.rows.len() / width) as u32;
        for (row, (key, (print, arrival))) in (first_row..).zip(keys.into_iter().zip(arrivals)) {
            if let (candidate, true) = index.offer(&mut harvest.candidates, key, print, arrival) {
                harvest.candidates[candidate as usize].fate = Fate::Kept(Stored::Row(row));
            }
            harvest.generated += 1;
        }
        harvest.store.layout.get_or_insert_with(|| layout.clone());
        harvest.store.rows.extend(kept.words);

        let mut doubts = Vec::new();
        doubt.for_each_lane(|lane| {
            doubts.push((self.rank + lane as u64, unpack_row(layout, &self.rows.row(lane)[..width])))
        });
        self.rank += count as u64;
        doubts
    }
}
