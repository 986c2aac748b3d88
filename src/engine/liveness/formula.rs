//! Temporal formulas in negation normal form, split into acceptance conditions and a rest for the tableau.

use super::Bits;
use crate::model::ExprId;
use crate::problem::{Fairness, Temporal};
use indexmap::IndexSet;

/// A predicate that a temporal formula reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    State(ExprId),
    Step(ExprId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ltl {
    /// An atom by its number, and the value that it must have.
    Literal(usize, bool),
    And(Vec<Ltl>),
    Or(Vec<Ltl>),
    Always(Box<Ltl>),
    Eventually(Box<Ltl>),
}

const TRUE: Ltl = Ltl::And(Vec::new());
const FALSE: Ltl = Ltl::Or(Vec::new());

impl Ltl {
    /// Numbers the predicates of `formula` by their place in `atoms`.
    pub fn of(formula: &Temporal, atoms: &mut IndexSet<Atom>) -> Ltl {
        match formula {
            Temporal::State(expr) => Ltl::Literal(atoms.insert_full(Atom::State(*expr)).0, true),
            Temporal::Action(expr) => Ltl::Literal(atoms.insert_full(Atom::Step(*expr)).0, true),
            Temporal::Not(inner) => Ltl::of(inner, atoms).negated(),
            Temporal::And(parts) => Ltl::And(parts.iter().map(|part| Ltl::of(part, atoms)).collect()),
            Temporal::Or(parts) => Ltl::Or(parts.iter().map(|part| Ltl::of(part, atoms)).collect()),
            Temporal::Always(inner) => Ltl::of(inner, atoms).always(),
            Temporal::Eventually(inner) => Ltl::of(inner, atoms).eventually(),
            Temporal::Fair(fairness) => Ltl::of_fairness(fairness, atoms),
        }
    }

    pub fn of_fairness(fairness: &Fairness, atoms: &mut IndexSet<Atom>) -> Ltl {
        let disabled = Ltl::of(&Temporal::State(fairness.enabled), atoms).negated();
        let taken = Ltl::of(&Temporal::Action(fairness.step), atoms);
        if fairness.strong {
            Ltl::Or(vec![disabled.always().eventually(), taken.eventually().always()])
        } else {
            Ltl::Or(vec![disabled, taken]).eventually().always()
        }
    }

    pub fn always(self) -> Ltl {
        match self {
            Ltl::Always(_) => self,
            Ltl::Eventually(ref inner) if matches!(**inner, Ltl::Always(_)) => self,
            Ltl::And(parts) if !parts.iter().all(Ltl::is_immediate) => {
                Ltl::And(parts.into_iter().map(Ltl::always).collect())
            }
            _ => Ltl::Always(Box::new(self)),
        }
    }

    pub fn eventually(self) -> Ltl {
        self.negated().always().negated()
    }

    pub fn negated(&self) -> Ltl {
        match self {
            Ltl::Literal(atom, value) => Ltl::Literal(*atom, !value),
            Ltl::And(parts) => Ltl::Or(parts.iter().map(Ltl::negated).collect()),
            Ltl::Or(parts) => Ltl::And(parts.iter().map(Ltl::negated).collect()),
            Ltl::Always(inner) => Ltl::Eventually(Box::new(inner.negated())),
            Ltl::Eventually(inner) => Ltl::Always(Box::new(inner.negated())),
        }
    }

    /// Whether the first step alone decides it.
    fn is_immediate(&self) -> bool {
        match self {
            Ltl::Literal(..) => true,
            Ltl::And(parts) | Ltl::Or(parts) => parts.iter().all(Ltl::is_immediate),
            Ltl::Always(_) | Ltl::Eventually(_) => false,
        }
    }

    /// Whether the behaviour that repeats `letter` for ever satisfies it.
    pub fn holds_on(&self, letter: &Bits) -> bool {
        match self {
            Ltl::Literal(atom, value) => letter.contains(*atom) == *value,
            Ltl::And(parts) => parts.iter().all(|part| part.holds_on(letter)),
            Ltl::Or(parts) => parts.iter().any(|part| part.holds_on(letter)),
            Ltl::Always(inner) | Ltl::Eventually(inner) => inner.holds_on(letter),
        }
    }
}

/// A Streett pair: infinitely many `request` steps call for infinitely many `response` steps.
#[derive(Clone, Debug)]
pub struct Pair {
    pub request: Ltl,
    pub response: Ltl,
}

impl Pair {
    /// Recognises a disjunction of any number of `[]<>P` and at most one `<>[]P`.
    fn of(formula: &Ltl) -> Option<Pair> {
        match formula {
            Ltl::Always(inner) if let Ltl::Eventually(often) = &**inner => {
                often.is_immediate().then(|| Pair { request: TRUE, response: (**often).clone() })
            }
            Ltl::Eventually(inner) if let Ltl::Always(settled) = &**inner => {
                settled.is_immediate().then(|| Pair { request: settled.negated(), response: FALSE })
            }
            Ltl::Or(parts) => parts.iter().try_fold(Pair { request: TRUE, response: FALSE }, |all, part| {
                let part = Pair::of(part)?;
                let request = match (all.request == TRUE, part.request == TRUE) {
                    (true, _) => part.request,
                    (_, true) => all.request,
                    _ => return None,
                };
                Some(Pair { request, response: Ltl::Or(vec![all.response, part.response]) })
            }),
            _ => None,
        }
    }
}

/// A conjunction. Pairs cost nothing but a mark on each edge, while `rest` multiplies the graph.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub pairs: Vec<Pair>,
    pub rest: Vec<Ltl>,
}

/// Each case costs a pass over the graph. Past this many, further disjunctions are left to the tableau.
const MAX_CASES: usize = 64;

/// Cases whose disjunction is `formula`.
pub fn cases(formula: &Ltl) -> Vec<Case> {
    let whole = |formula: &Ltl| vec![Case { pairs: Vec::new(), rest: vec![formula.clone()] }];
    if let Some(pair) = Pair::of(formula) {
        return vec![Case { pairs: vec![pair], rest: Vec::new() }];
    }
    match formula {
        Ltl::Or(parts) if !formula.is_immediate() => parts.iter().flat_map(cases).collect(),
        Ltl::And(parts) => parts.iter().fold(vec![Case::default()], |all, part| {
            let split = Some(cases(part))
                .filter(|split| split.len().min(all.len()) == 1 || split.len() * all.len() <= MAX_CASES);
            let split = split.unwrap_or_else(|| whole(part));
            itertools::iproduct!(&all, &split)
                .map(|(a, b)| Case { pairs: [&*a.pairs, &*b.pairs].concat(), rest: [&*a.rest, &*b.rest].concat() })
                .collect()
        }),
        _ => whole(formula),
    }
}
