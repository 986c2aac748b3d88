//! Lemmas in TLA+, over the user's variables.

use super::super::cube::Literal;
use super::super::machine::Machine;
use super::super::symmetry::{Symmetry, collect_model_values};
use super::typing::{self, Naming};
use crate::encode::{Arithmetic, Body, Cell, Int, Leaf, Place, Selector, Term};
use crate::model::VarId;
use crate::problem::Problem;
use crate::value::Value;
use itertools::Itertools;
use std::collections::BTreeSet;

/// One step towards a slot. Each makes the following ones safe to evaluate.
#[derive(Clone)]
enum Test {
    Is(Value),
    IsNot(Value),
    Contains(Value),
    HasKey(Value),
    Negative,
    /// Of the number, or of its complement if it is negative.
    Digit {
        position: usize,
        signed: bool,
    },
}

type Tests = Vec<(Place, Test)>;

/// What a bit says when it is set and, if it decides between two values, when it is clear.
#[derive(Clone)]
struct Meaning {
    set: Tests,
    clear: Option<Tests>,
}

pub struct Phrasing<'a> {
    problem: &'a Problem,
    machine: &'a Machine,
    symmetry: &'a Symmetry,
    bits: Vec<Option<Meaning>>,
    /// An integer is zero unless its tests pass.
    ints: Vec<Option<(Tests, Place)>>,
}

impl<'a> Phrasing<'a> {
    pub fn new(problem: &'a Problem, machine: &'a Machine, symmetry: &'a Symmetry) -> Self {
        let (bits, ints) = (vec![None; machine.state.bits.len()], vec![None; machine.state.ints.len()]);
        let mut phrasing = Phrasing { problem, machine, symmetry, bits, ints };
        for place in phrasing.variables() {
            phrasing.read_cell(machine.system.layout.cell(place.variable), &place, &[]);
        }
        phrasing
    }

    fn variables(&self) -> impl Iterator<Item = Place> + use<> {
        (0..self.problem.program.state_width as u32).map(|index| Place { variable: VarId(index), path: Vec::new() })
    }

    fn read_cell(&mut self, cell: &Cell, place: &Place, outer: &[(Place, Test)]) {
        let then = |tests: &[(Place, Test)], test| [tests, &[(place.clone(), test)]].concat();
        let atoms = || {
            cell.alternatives
                .iter()
                .filter_map(|(_, body)| if let Body::Atom(value) = body { Some(value.clone()) } else { None })
        };
        for (selector, body) in &cell.alternatives {
            let tests = match body {
                Body::Atom(value) => then(outer, Test::Is(value.clone())),
                _ => atoms().fold(outer.to_vec(), |tests, atom| then(&tests, Test::IsNot(atom))),
            };
            let mut mean = |bit: u32, set: Tests, clear| self.bits[bit as usize] = Some(Meaning { set, clear });
            if let Selector::Set(bit) = *selector {
                let is_pair = outer.is_empty()
                    && cell.alternatives.len() == 2
                    && matches!(cell.alternatives[0].0, Selector::Clear(_));
                mean(bit, tests.clone(), atoms().next().filter(|_| is_pair).map(|other| then(&[], Test::Is(other))));
            }
            match body {
                Body::Atom(_) | Body::Slots(_) => {}
                Body::Word { sign, digits } => {
                    sign.iter().for_each(|&bit| mean(bit, then(&tests, Test::Negative), None));
                    for (position, &bit) in digits.iter().enumerate() {
                        mean(bit, then(&tests, Test::Digit { position, signed: sign.is_some() }), None);
                    }
                }
                Body::Integer(slot) => self.ints[*slot as usize] = Some((tests, place.clone())),
                Body::Set { elements, first } => {
                    (*first..)
                        .zip(elements)
                        .for_each(|(bit, element)| mean(bit, then(&tests, Test::Contains(element.clone())), None));
                }
                Body::Function { fields, .. } => {
                    for field in fields {
                        let tests =
                            field.present.map_or(tests.clone(), |_| then(&tests, Test::HasKey(field.key.clone())));
                        if let Some(bit) = field.present {
                            self.bits[bit as usize] = Some(Meaning { set: tests.clone(), clear: None });
                        }
                        self.read_cell(&field.cell, &place.at(&field.key), &tests);
                    }
                }
            }
        }
    }

    /// `stem`, or a longer name if the spec already uses that one.
    pub fn fresh_name(&self, stem: &str) -> String {
        let program = &self.problem.program;
        let names = program.defs.iter().map(|def| &def.name).chain(&program.variables).map(|name| &name.text);
        let names = names.chain(self.problem.constants.iter().map(|constant| &constant.0));
        let mut candidates = std::iter::successors(Some(stem.to_owned()), |name| Some(format!("{name}_")));
        candidates.find(|candidate| !names.clone().contains(candidate)).expect("names are endless")
    }

    /// That each variable fits its shape.
    pub fn shapes(&self) -> Option<Vec<String>> {
        let naming = Naming::new(self.problem, &[]);
        let conjuncts = self
            .variables()
            .map(|place| typing::fits(&naming, self.machine.system.layout.cell(place.variable), &place));
        Some(conjuncts.collect::<Option<Vec<_>>>()?.concat())
    }

    /// That no state lies in the cube, nor, if `quantified`, in any of its images.
    pub fn lemma(&self, cube: &[Literal], quantified: bool) -> Option<String> {
        let mut named = BTreeSet::new();
        if quantified {
            cube.iter().for_each(|&literal| self.collect_names(literal, &mut named));
        }
        let plain = Naming::new(self.problem, &[]);
        let (mut bound, mut binders, mut premises) = (Vec::new(), Vec::new(), Vec::new());
        for class in &self.symmetry.classes {
            let set = plain.set(class.iter().cloned());
            let mut letter =
                set.chars().next().filter(char::is_ascii_alphabetic).unwrap_or('x').to_ascii_lowercase().to_string();
            while bound.iter().any(|(_, name): &(Value, String)| name.starts_with(&letter)) {
                letter += "x";
            }
            let members = (1..).zip(class.iter().filter(|value| named.contains(value)));
            let members = members
                .map(|(number, value)| (value.clone(), self.fresh_name(&format!("{letter}{number}"))))
                .collect_vec();
            if !members.is_empty() {
                binders.push(format!("{} \\in {set}", members.iter().map(|member| &member.1).join(", ")));
            }
            premises.extend(members.iter().array_combinations().map(|[a, b]| format!("{} # {}", a.1, b.1)));
            bound.extend(members);
        }
        let naming = Naming::new(self.problem, &bound);
        let reads_as_negation = |literal: &Literal| !matches!(literal, Literal::Atom(_, true));
        let (mut conclusions, mut conditions): (Vec<Literal>, Vec<Literal>) =
            cube.iter().copied().partition(reads_as_negation);
        if conclusions.is_empty() {
            conclusions.extend(conditions.pop());
        }
        for literal in conditions {
            premises.push(self.literal(&naming, literal)?);
        }
        let conclusions: Vec<String> =
            conclusions.into_iter().map(|literal| self.literal(&naming, !literal)).collect::<Option<_>>()?;
        let conclusion = if conclusions.is_empty() { "FALSE".into() } else { conclusions.join(" \\/ ") };
        let body = if premises.is_empty() { conclusion } else { format!("{} => {conclusion}", premises.join(" /\\ ")) };
        Some(if binders.is_empty() { body } else { format!("\\A {} :\n        {body}", binders.join(", ")) })
    }

    fn collect_names(&self, literal: Literal, named: &mut BTreeSet<Value>) {
        let mut note = |place: &Place, test: Option<&Test>| {
            let tested = match test {
                Some(Test::Is(value) | Test::Contains(value) | Test::HasKey(value)) => Some(value),
                _ => None,
            };
            place.path.iter().chain(tested).for_each(|value| collect_model_values(value, named));
        };
        match literal {
            Literal::Atom(atom, _) => {
                let meaning = self.bits.get(atom as usize).into_iter().flatten();
                meaning.flat_map(|meaning| &meaning.set).for_each(|(place, test)| note(place, Some(test)));
            }
            Literal::AtMost { left, right, .. } => {
                let slots =
                    [left, right].into_iter().filter_map(|index| self.ints.get((index as usize).checked_sub(1)?));
                slots.flatten().for_each(|(_, place)| note(place, None));
            }
        }
    }

    /// It binds tighter than `/\` and `\/`.
    fn literal(&self, naming: &Naming, literal: Literal) -> Option<String> {
        match literal {
            Literal::Atom(atom, value) => {
                let meaning = self.bits.get(atom as usize)?.as_ref()?;
                Some(match (value, &meaning.clear) {
                    (false, Some(clear)) => all(naming, clear, true),
                    _ => all(naming, &meaning.set, value),
                })
            }
            Literal::AtMost { left, right, bound } => {
                let [a, b] = [left, right].map(|index| self.integer(naming, self.machine.quantities[index as usize]));
                let (a, b) = (a?, b?);
                Some(match bound {
                    _ if right == 0 => format!("{a} <= {bound}"),
                    _ if left == 0 => format!("{b} >= {}", -bound),
                    0 => format!("{a} <= {b}"),
                    -1 => format!("{a} < {b}"),
                    1.. => format!("{a} <= {b} + {bound}"),
                    _ => format!("{a} + {} <= {b}", -bound),
                })
            }
        }
    }

    fn integer(&self, naming: &Naming, int: Int) -> Option<String> {
        let nodes = self.machine.terms().nodes();
        match nodes[int.node()] {
            Term::Constant(value) => Some(if value < 0 { format!("({value})") } else { value.to_string() }),
            Term::Integer(Leaf::Current(slot)) => {
                let (tests, place) = self.ints[slot as usize].as_ref()?;
                let place = naming.place(place);
                Some(if tests.is_empty() {
                    place
                } else {
                    format!("(IF {} THEN {place} ELSE 0)", all(naming, tests, true))
                })
            }
            Term::Arithmetic(op, a, b) => {
                let symbol = match (op, nodes[b.node()]) {
                    (Arithmetic::Add, _) => "+",
                    (Arithmetic::Sub, _) => "-",
                    (Arithmetic::Mul, _) => "*",
                    // For other divisors TLA+ and the solver differ.
                    (Arithmetic::Div, Term::Constant(1..)) => "\\div",
                    (Arithmetic::Mod, Term::Constant(1..)) => "%",
                    _ => return None,
                };
                Some(format!("({} {symbol} {})", self.integer(naming, a)?, self.integer(naming, b)?))
            }
            _ => None,
        }
    }
}

/// That all the tests pass, or that they do not.
fn all(naming: &Naming, tests: &[(Place, Test)], pass: bool) -> String {
    match tests {
        [(place, only)] => only.phrase(naming, place, pass),
        _ => {
            let tests = tests.iter().map(|(place, test)| test.phrase(naming, place, true)).join(" /\\ ");
            format!("{}({tests})", if pass { "" } else { "~" })
        }
    }
}

impl Test {
    fn phrase(&self, naming: &Naming, place: &Place, pass: bool) -> String {
        let subject = naming.place(place);
        let (equals, member) = if pass { ("=", "\\in") } else { ("#", "\\notin") };
        match self {
            Test::Is(value) => format!("{subject} {equals} {}", naming.value(value)),
            Test::IsNot(value) => Test::Is(value.clone()).phrase(naming, place, !pass),
            Test::Contains(element) => format!("{} {member} {subject}", naming.value(element)),
            Test::HasKey(key) => format!("{} {member} DOMAIN {subject}", naming.value(key)),
            Test::Negative => format!("{subject} {} 0", if pass { "<" } else { ">=" }),
            Test::Digit { position, signed } => {
                let number =
                    if *signed { format!("(IF {subject} < 0 THEN -1 - {subject} ELSE {subject})") } else { subject };
                format!("({number} \\div {}) % 2 {equals} 1", 1u64 << position)
            }
        }
    }
}
