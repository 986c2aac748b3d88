//! PDR's frames, and the queries about them. Frame 0 is Init. Frame `i` consists of the lemmas of level `i` and above,
//! and holds in every state within `i` steps.

use super::super::cube::{Cube, Family, Literal};
use super::super::machine::{Check, Machine};
use super::super::unrolling::{Inputs, Origin, Unrolling};
use super::cells::Cells;
use super::lifting::lift;
use crate::encode::Bit;
use crate::solver::{Halt, Stop, Workload};

/// Each query leaves a dead variable behind, and pushed lemmas a dead clause. So the solver is renewed this often.
const QUERIES_PER_SOLVER: usize = 4_000;

pub struct Frames<'a> {
    /// Levels start at 1.
    pub levels: Vec<Vec<Family>>,
    /// Lemmas that are known to be inductive.
    pub invariants: Vec<Cube>,
    cells: &'a Cells,
    initial: Unrolling<'a>,
    later: Unrolling<'a>,
    /// Switches on a frame of `later`, and the following ones.
    switches: Vec<Bit>,
    queries: usize,
    stop: Stop<'a>,
}

pub enum Entry {
    /// The frame has no step into the cube from outside, nor into this larger one from outside the cube.
    Blocked(Cube),
    /// Ask [`Frames::predecessor`] or [`Frames::initial_step`] for the step.
    Open,
}

impl<'a> Frames<'a> {
    pub fn new(machine: &'a Machine, invariants: Vec<Cube>, cells: &'a Cells, stop: Stop<'a>) -> Self {
        let mut initial = Unrolling::from_initial_state(machine, Workload::ManyEasy, stop);
        initial.assert_at(0, machine.next.legal);
        let later = Self::step_from_anywhere(machine, &invariants, stop);
        Frames {
            levels: vec![Vec::new()],
            invariants,
            cells,
            initial,
            later,
            switches: vec![Bit::FALSE],
            queries: 0,
            stop,
        }
    }

    fn step_from_anywhere(machine: &'a Machine, invariants: &[Cube], stop: Stop<'a>) -> Unrolling<'a> {
        let mut unrolling = Unrolling::new(machine, Origin::Anywhere, Workload::ManyEasy, stop);
        unrolling.assert_at(0, machine.next.legal);
        invariants.iter().for_each(|cube| unrolling.exclude(0, cube, Bit::TRUE));
        unrolling
    }

    pub fn top(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn open_level(&mut self) {
        self.levels.push(Vec::new());
        self.add_switch();
    }

    fn add_switch(&mut self) {
        let switch = self.later.solver.fresh_bit();
        self.later.solver.add_clause(&[!self.switches[self.switches.len() - 1], switch]);
        self.switches.push(switch);
    }

    pub fn add(&mut self, level: usize, family: Family) {
        family.iter().for_each(|cube| self.later.exclude(0, cube, self.switches[level]));
        self.levels[level].push(family);
    }

    pub fn add_invariant(&mut self, cube: Cube) {
        self.later.exclude(0, &cube, Bit::TRUE);
        self.invariants.push(cube);
    }

    /// Must not be called while a family is taken out of `levels`.
    pub fn renew_if_due(&mut self) {
        if self.queries < QUERIES_PER_SOLVER {
            return;
        }
        self.queries = 0;
        self.later = Self::step_from_anywhere(self.later.machine, &self.invariants, self.stop);
        self.switches.truncate(1);
        for level in 1..self.levels.len() {
            self.add_switch();
            self.levels[level].iter().flatten().for_each(|cube| self.later.exclude(0, cube, self.switches[level]));
        }
    }

    /// Whether a single lemma of the frame already excludes the cube.
    pub fn excludes(&self, level: usize, cube: &[Literal]) -> bool {
        let mut known = vec![None; self.later.machine.atom_count()];
        for literal in self.cells.completed(cube) {
            if let Literal::Atom(atom, value) = literal {
                known[atom as usize] = Some(value);
            }
        }
        let implied = |&literal: &Literal| match literal {
            Literal::Atom(atom, value) => known[atom as usize] == Some(value),
            Literal::AtMost { left, right, .. } => cube.iter().any(|&own| {
                matches!(own, Literal::AtMost { left: l, right: r, .. } if (l, r) == (left, right)) && own <= literal
            }),
        };
        self.levels[level..].iter().flatten().flatten().chain(&self.invariants).any(|lemma| lemma.iter().all(implied))
    }

    /// If an initial state lies in the cube, the inputs of Init that lead to one.
    pub fn initial_state_in(&mut self, cube: &[Literal]) -> Result<Option<Inputs>, Halt> {
        let inside = self.initial.literals(0, cube);
        let found = !inside.contains(&Bit::FALSE) && self.initial.solver.solve(&inside)?;
        Ok(found.then(|| self.initial.witness(0).remove(0)))
    }

    /// The unrolling that holds a frame, and the assumptions that select it.
    fn frame(&mut self, level: usize) -> (&mut Unrolling<'a>, Vec<Bit>) {
        self.queries += 1;
        match level {
            0 => (&mut self.initial, Vec::new()),
            _ => (&mut self.later, vec![self.switches[level], !self.switches[level - 1]]),
        }
    }

    fn arrival(unrolling: &mut Unrolling, cube: &[Literal]) -> Vec<Bit> {
        let machine = unrolling.machine;
        [[!machine.next.overflow, machine.passes].map(|bit| unrolling.at(0, bit)).to_vec(), unrolling.literals(1, cube)]
            .concat()
    }

    /// Whether frame `level` has a step into the cube from outside it. Earlier literals are likelier to stay.
    pub fn entry(&mut self, level: usize, cube: &[Literal]) -> Result<Entry, Halt> {
        let (unrolling, mut assumptions) = self.frame(level);
        assumptions.extend(Self::arrival(unrolling, cube));
        let outside: Vec<Bit> = unrolling.literals(0, cube).into_iter().map(|bit| !bit).collect();
        if unrolling.solver.solve_with_clause(&outside, &assumptions)? {
            return Ok(Entry::Open);
        }
        let inside = &assumptions[assumptions.len() - cube.len()..];
        Ok(Entry::Blocked(
            cube.iter()
                .zip(inside)
                .filter(|(_, bit)| unrolling.solver.in_core(**bit))
                .map(|(&literal, _)| literal)
                .collect(),
        ))
    }

    pub fn blocks(&mut self, level: usize, cube: &[Literal]) -> Result<bool, Halt> {
        Ok(matches!(self.entry(level, cube)?, Entry::Blocked(_)))
    }

    pub fn may_fail(&mut self, level: usize, check: &Check) -> Result<bool, Halt> {
        let (unrolling, mut assumptions) = self.frame(level);
        assumptions.push(unrolling.at(0, check.bad));
        unrolling.solver.solve(&assumptions)
    }

    /// After a step was found from frame 0: the inputs of Init and of the step.
    pub fn initial_step(&mut self) -> Vec<Inputs> {
        self.initial.witness(1)
    }

    /// After a step into `cube` was found from a later frame: states that all take it, with its inputs.
    pub fn predecessor(&mut self, cube: &[Literal]) -> Result<(Cube, Inputs), Halt> {
        let goals = Self::arrival(&mut self.later, cube);
        self.lifted(goals)
    }

    /// After [`Frames::may_fail`] on a later frame: states that all fail the check, with these inputs.
    pub fn failing_states(&mut self, check: &Check) -> Result<(Cube, Inputs), Halt> {
        let goal = self.later.at(0, check.bad);
        self.lifted(vec![goal])
    }

    fn lifted(&mut self, mut goals: Vec<Bit>) -> Result<(Cube, Inputs), Halt> {
        goals.push(self.later.at(0, self.later.machine.next.legal));
        Ok((lift(&mut self.later, &goals)?, self.later.inputs(0)))
    }
}
