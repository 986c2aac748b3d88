//! Grows a blocked cube, so that its lemma excludes as much as it can.
//!
//! A cube with a sampled state in it may be blocked in an early frame, but never for good. Passing over those saves
//! most queries, and steers towards lemmas that belong in the final invariant. With integers the samples are too
//! sparse for that; there, lemmas about order are tried before lemmas about exact distances.

use super::super::cube::{Cube, Literal, sorted};
use super::frames::Entry;
use super::pdr::Pdr;
use crate::solver::Halt;

/// Obstacles to block for each attempt to drop a literal (counterexamples to generalization; Hassan, Bradley and
/// Somenzi, 2013).
const MAX_OBSTACLES: usize = 3;
/// A cell with more alternatives than this is not split up.
const MAX_ALTERNATIVES: usize = 24;
const ACTIVITY_DECAY: f32 = 0.99;
/// How far the bound of a difference is relaxed when no sample limits it.
const FAR: i64 = 1 << 40;

#[derive(Clone, Copy)]
struct Goal {
    level: usize,
    avoids_samples: bool,
    blocks_obstacles: bool,
}

impl Pdr<'_> {
    /// The literals that have served before come first. Of differences, the small ones between variables do.
    pub fn by_usefulness(&self, cube: &[Literal]) -> Vec<Literal> {
        let rank = |literal: &Literal| match *literal {
            Literal::Atom(atom, _) => (0, -self.activity[atom as usize]),
            Literal::AtMost { left, right, bound } => {
                (1, bound.abs() as f32 + if left == 0 || right == 0 { 0.5 } else { 0.0 })
            }
        };
        let mut literals = cube.to_vec();
        literals.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("ranks are numbers"));
        literals
    }

    pub fn note_useful(&mut self, lemma: &[Literal]) {
        self.activity.iter_mut().for_each(|activity| *activity *= ACTIVITY_DECAY);
        for literal in lemma {
            if let Literal::Atom(atom, _) = *literal {
                self.activity[atom as usize] += 1.0;
            }
        }
    }

    /// A cube around `cube` that frame `level - 1` does not enter either, and that holds no initial state.
    pub fn generalize(&mut self, level: usize, cube: &Cube, core: Cube, thorough: bool) -> Result<Cube, Halt> {
        let is_finite = self.machine.quantities.is_empty();
        let avoids_samples = is_finite && self.variant.is_multiple_of(2) && !self.samples().meet(cube);
        let mut goal = Goal { level, avoids_samples, blocks_obstacles: thorough };
        let by_order = if is_finite { None } else { self.attempt(goal, &order_only(cube))? };
        goal.blocks_obstacles &= is_finite || by_order.is_some();
        let mut cube = by_order.map_or_else(|| self.towards_core(goal, cube, &core), Ok)?;
        cube = self.drop_literals(goal, cube.clone(), &cube)?;
        let goal = Goal { blocks_obstacles: false, ..goal };
        for literal in cube.clone() {
            cube = match literal {
                _ if !cube.contains(&literal) => continue,

                Literal::Atom(..) => self.admit_alternatives(goal, cube, literal)?,
                Literal::AtMost { left, right, bound } => self.relax(goal, cube, left, right, bound)?,
            };
        }
        Ok(cube)
    }

    fn is_promising(&self, goal: Goal, cube: &[Literal]) -> bool {
        !(goal.avoids_samples && self.samples().meet(cube))
    }

    /// Drops what the refutation did not need, as far as that lets in no sampled or initial state.
    fn towards_core(&mut self, goal: Goal, cube: &[Literal], core: &[Literal]) -> Result<Cube, Halt> {
        // A solver has no taste in differences, so those are dropped one by one.
        let spare = |literal: &Literal| matches!(literal, Literal::Atom(..)) && !core.contains(literal);
        let mut smaller = sorted(cube.iter().copied().filter(|literal| !spare(literal)));
        if !self.is_promising(goal, &smaller) {
            smaller = sorted(cube.iter().copied());
            for literal in self.by_usefulness(cube).into_iter().rev().filter(spare) {
                smaller =
                    Some(without(&smaller, literal)).filter(|cube| self.is_promising(goal, cube)).unwrap_or(smaller);
            }
        }
        let mut spares = self.by_usefulness(cube).into_iter().filter(spare);
        while self.frames.initial_state_in(&smaller)?.is_some() {
            let Some(literal) = spares.next() else { break };
            smaller = sorted(smaller.into_iter().chain([literal]));
        }
        Ok(smaller)
    }

    /// `cube` or a larger one, if it is blocked.
    fn attempt(&mut self, goal: Goal, cube: &Cube) -> Result<Option<Cube>, Halt> {
        if !self.is_promising(goal, cube) || self.frames.initial_state_in(cube)?.is_some() {
            return Ok(None);
        }
        for obstacles in 0.. {
            if let Entry::Blocked(core) = self.frames.entry(goal.level - 1, &self.by_usefulness(cube))? {
                return self.towards_core(goal, cube, &core).map(Some);
            }
            if !goal.blocks_obstacles
                || goal.level == 1
                || obstacles == MAX_OBSTACLES
                || !self.block_obstacle(goal, cube)?
            {
                break;
            }
        }
        Ok(None)
    }

    /// Tries to exclude the states from which the cube was just entered.
    fn block_obstacle(&mut self, goal: Goal, cube: &Cube) -> Result<bool, Halt> {
        let obstacle = order_only(&self.frames.predecessor(cube)?.0);
        if !self.is_promising(goal, &obstacle) || self.frames.initial_state_in(&obstacle)?.is_some() {
            return Ok(false);
        }
        match self.frames.entry(goal.level - 2, &self.by_usefulness(&obstacle))? {
            Entry::Blocked(core) => self.learn(goal.level - 1, &obstacle, core, false).map(|_| true),
            Entry::Open => Ok(false),
        }
    }

    fn drop_literals(&mut self, goal: Goal, mut cube: Cube, literals: &[Literal]) -> Result<Cube, Halt> {
        for literal in self.by_usefulness(literals).into_iter().rev() {
            if cube.contains(&literal) {
                cube = self.attempt(goal, &without(&cube, literal))?.unwrap_or(cube);
            }
        }
        Ok(cube)
    }

    /// Restates `x = a` as `x # b /\ x # c ...`, and keeps that if some of these can go.
    fn admit_alternatives(&mut self, goal: Goal, cube: Cube, literal: Literal) -> Result<Cube, Halt> {
        let others: Vec<Literal> = self.guide.cells.implied(literal).collect();
        if !(2..=MAX_ALTERNATIVES).contains(&others.len()) {
            return Ok(cube);
        }
        let restated = sorted(without(&cube, literal).into_iter().chain(others.iter().copied()));
        let wider = self.drop_literals(goal, restated.clone(), &others)?;
        Ok(if wider == restated { cube } else { wider })
    }

    /// Raises the bound of a difference as far as it goes, by bisection. The samples often give the answer at once.
    fn relax(&mut self, goal: Goal, cube: Cube, left: u32, right: u32, bound: i64) -> Result<Cube, Halt> {
        let rest = without(&cube, Literal::AtMost { left, right, bound });
        let with_bound = |bound| sorted(rest.iter().copied().chain([Literal::AtMost { left, right, bound }]));
        let sampled = self.samples().least_difference(&rest, left, right).filter(|&least| least > bound);
        let (mut good, mut bad) = (bound, sampled.unwrap_or(i64::MAX).min(bound + FAR));
        let mut guesses = [bad - 1, bound + 1].into_iter();
        while bad - good > 1 {
            let guess = guesses.next().unwrap_or(good + (bad - good) / 2);
            if self.attempt(goal, &with_bound(guess))?.is_some() {
                good = guess;
            } else {
                bad = guess;
            }
        }
        Ok(with_bound(good))
    }
}

/// Keeps of the differences only which integer is the larger. There are finitely many such cubes.
fn order_only(cube: &[Literal]) -> Cube {
    let coarse = |&literal: &Literal| match literal {
        Literal::AtMost { left, right, bound } => {
            (bound <= 0).then_some(Literal::AtMost { left, right, bound: bound.max(-1) })
        }
        atom => Some(atom),
    };
    cube.iter().filter_map(coarse).collect()
}

fn without(cube: &[Literal], literal: Literal) -> Cube {
    cube.iter().copied().filter(|&other| other != literal).collect()
}
