//! Writes a proof's invariant as TLA+: the shapes, the user's invariants, and the lemmas that these need.

use super::super::cube::Cube;
use super::super::machine::Machine;
use super::super::symmetry::Symmetry;
use super::super::unrolling::{Origin, Unrolling};
use super::induction::Proof;
use super::phrasing::Phrasing;
use crate::encode::Bit;
use crate::model::Level;
use crate::problem::{Formula, Problem};
use crate::solver::{Halt, Stop, Workload};
use indexmap::IndexSet;
use itertools::Itertools;

/// Lemmas are tried for removal one by one, unless there are more than this.
const MAX_REMOVALS: usize = 300;

/// Lemmas that are kept or dropped together: a whole orbit, which becomes one quantified formula, or a single cube.
struct Group {
    cubes: Vec<Cube>,
    is_orbit: bool,
}

/// The definitions of a module that extends the spec. The proof must have `k = 0`.
pub fn emit(problem: &Problem, machine: &Machine, proof: &Proof, stop: Stop) -> Result<String, Halt> {
    let symmetry = Symmetry::new(machine);
    let phrasing = Phrasing::new(problem, machine, &symmetry);
    let mut groups = grouped(machine, &proof.lemmas, &symmetry);
    // The last are dropped first: those that cannot be written, then the long ones.
    groups.sort_by_cached_key(|group| {
        (phrasing.lemma(&group.cubes[0], false).is_none(), !group.is_orbit, group.cubes[0].len())
    });
    let needed = Minimizer::new(machine, &groups, stop).run()?;

    let unwritable = || Halt::Failed("it depends on parts of the state that TLA+ cannot name".into());
    let mut text =
        String::from("\\* An inductive invariant for the constants that it was found with. It may fail for others.\n");
    let mut conjuncts = Vec::new();
    let mut define = |name: &str, body: String| {
        let name = phrasing.fresh_name(name);
        text += &format!("\n{name} ==\n    {body}\n");
        name
    };
    conjuncts.push(define("Shapes", bulleted(phrasing.shapes().ok_or_else(unwritable)?)));

    for (number, group) in (1..).zip(needed.into_iter().map(|index| &groups[index])) {
        let lemma = phrasing.lemma(&group.cubes[0], group.is_orbit).ok_or_else(unwritable)?;
        conjuncts.push(define(&format!("Lemma{number}"), lemma));
    }
    // They come last, as they may only have a value where the lemmas hold.
    conjuncts.extend(problem.invariants.iter().map(|invariant| mention(problem, invariant)));
    define("Inductive", bulleted(conjuncts));
    Ok(text)
}

fn bulleted(conjuncts: Vec<String>) -> String {
    conjuncts.iter().map(|conjunct| format!("/\\ {conjunct}")).join("\n    ")
}

/// An invariant by its name, or else as it is written, with its columns kept.
fn mention(problem: &Problem, invariant: &Formula) -> String {
    let program = &problem.program;
    if program.defs.iter().any(|def| def.name.text == invariant.name && program[def.body].level <= Level::State) {
        return invariant.name.clone();
    }
    let span = program[invariant.expr].span;
    let (indent, column) = (" ".repeat(8), problem.sources.position(span).1);
    let written = format!("{}{}", " ".repeat(column.saturating_sub(1)), problem.sources.text(span));
    format!("(\n{}\n{indent})", written.lines().map(|line| format!("{indent}{line}")).join("\n"))
}

fn grouped(machine: &Machine, lemmas: &[Cube], symmetry: &Symmetry) -> Vec<Group> {
    let all: IndexSet<&Cube> = lemmas.iter().collect();
    let mut placed: IndexSet<Cube> = machine.violations().collect();
    let mut groups = Vec::new();
    for &lemma in &all {
        if !placed.contains(lemma) {
            let orbit = symmetry.whole_orbit(lemma).filter(|orbit| orbit.iter().all(|image| all.contains(image)));
            let group = Group { is_orbit: orbit.is_some(), cubes: orbit.unwrap_or_else(|| vec![lemma.clone()]) };
            placed.extend(group.cubes.iter().cloned());
            groups.push(group);
        }
    }
    groups
}

/// Finds a minimal set of groups that is inductive together with the invariants.
struct Minimizer<'a> {
    unrolling: Unrolling<'a>,
    /// For each group: the assumption that it holds before the step, and whether it fails after.
    groups: Vec<(Bit, Bit)>,
    /// A check fails, or an invariant after the step.
    failure: Bit,
    /// For each group, and then for `failure`: the groups that its last proof assumed.
    supports: Vec<Option<Vec<usize>>>,
}

impl<'a> Minimizer<'a> {
    fn new(machine: &'a Machine, groups: &[Group], stop: Stop<'a>) -> Self {
        let mut unrolling = Unrolling::new(machine, Origin::Anywhere, Workload::ManyEasy, stop);
        unrolling.assert_at(0, machine.next.legal);
        let arrives = [!machine.next.overflow, machine.passes].map(|bit| unrolling.at(0, bit));
        let entered = |unrolling: &mut Unrolling, cubes: &[Cube]| {
            let inside = cubes.iter().map(|cube| unrolling.inside(1, cube)).collect_vec();
            let inside = unrolling.solver.terms.any(inside);
            unrolling.solver.terms.all(arrives.into_iter().chain([inside]))
        };
        let violations = machine.violations().collect_vec();
        violations.iter().for_each(|cube| unrolling.exclude(0, cube, Bit::TRUE));
        let mut failures = machine.recurring_checks().map(|check| unrolling.at(0, check.bad)).collect_vec();
        failures.push(entered(&mut unrolling, &violations));
        let failure = unrolling.solver.terms.any(failures);
        let switched = |group: &Group| {
            let switch = unrolling.solver.fresh_bit();
            group.cubes.iter().for_each(|cube| unrolling.exclude(0, cube, switch));
            (switch, entered(&mut unrolling, &group.cubes))
        };
        let groups = groups.iter().map(switched).collect_vec();
        Minimizer { unrolling, supports: vec![None; groups.len() + 1], groups, failure }
    }

    fn run(mut self) -> Result<Vec<usize>, Halt> {
        let all = (0..self.groups.len()).collect_vec();
        let mut kept = self.closure(&all)?.unwrap_or(all);
        for candidate in kept.clone().into_iter().rev().take(MAX_REMOVALS) {
            if kept.contains(&candidate) {
                let others = kept.iter().copied().filter(|&group| group != candidate).collect_vec();
                kept = self.closure(&others)?.unwrap_or(kept);
            }
        }
        Ok(kept)
    }

    /// Those of the sorted `allowed` that the checks need, directly or not. `None` if they do not suffice.
    fn closure(&mut self, allowed: &[usize]) -> Result<Option<Vec<usize>>, Halt> {
        let mut needed = IndexSet::from([self.groups.len()]);
        let mut done = 0;
        while let Some(&goal) = needed.get_index(done) {
            let is_allowed = |support: &Vec<usize>| support.iter().all(|group| allowed.binary_search(group).is_ok());
            if !self.supports[goal].as_ref().is_some_and(is_allowed) {
                let failure = self.groups.get(goal).map_or(self.failure, |group| group.1);
                let assumptions = allowed.iter().map(|&group| self.groups[group].0).chain([failure]).collect_vec();
                if self.unrolling.solver.solve(&assumptions)? {
                    return Ok(None);
                }
                let used = allowed.iter().copied().filter(|&group| self.unrolling.solver.in_core(self.groups[group].0));
                self.supports[goal] = Some(used.collect());
            }
            needed.extend(self.supports[goal].iter().flatten().copied());
            done += 1;
        }
        Ok(Some(needed.into_iter().skip(1).sorted().collect()))
    }
}
