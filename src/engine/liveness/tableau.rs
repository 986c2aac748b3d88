//! An automaton that accepts the behaviours that satisfy a [`Case`].
//!
//! A state is the set of formulas that the rest of the behaviour owes. Reading a letter unfolds them by
//! `[]F = F /\ next []F` and `<>F = F \/ next <>F`, and a run is accepted unless it puts off one `<>F` for ever
//! (Couvreur, "On-the-fly verification of linear temporal logic", 1999). The graph is known by now, so only the
//! letters that occur in it are read, and no transition needs a guard.

use super::formula::{Case, Ltl};
use super::{Alphabet, Bits};
use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

/// A transition. Its sets number the pairs of the case, and then one pair for each `<>F`.
#[derive(Debug)]
pub struct Move {
    pub to: u32,
    pub requests: Bits,
    pub responses: Bits,
}

/// State 0 is the initial one.
pub struct Automaton {
    /// By state, then by letter.
    pub moves: Vec<Vec<Vec<Move>>>,
    /// The pairs that every move requests.
    pub demanded: Bits,
    /// The pairs that some move responds to.
    pub answerable: Bits,
}

/// One way to satisfy a formula, given its first letter.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Unfolding {
    owed: Bits,
    put_off: Bits,
}

impl Automaton {
    /// `None` if it was stopped.
    pub fn new(case: &Case, alphabet: &Alphabet, stop: &dyn Fn() -> bool) -> Option<Automaton> {
        let mut formulas = IndexSet::new();
        case.rest.iter().for_each(|formula| collect(formula, &mut formulas));
        let eventualities = formulas.iter().positions(|formula| matches!(formula, Ltl::Eventually(_))).collect_vec();
        let first: Bits = case.rest.iter().filter_map(|formula| formulas.get_index_of(formula)).collect();
        let mut states = IndexSet::from([first]);
        let mut moves = Vec::new();
        // The numbering of the states must not depend on the order in which the workers met the letters.
        let letters = alphabet.iter().enumerate().sorted_by_key(|(_, letter)| *letter).collect_vec();
        while let Some(state) = states.get_index(moves.len()).cloned() {
            let mut row: Vec<Vec<Move>> = alphabet.iter().map(|_| Vec::new()).collect();
            for &(number, letter) in &letters {
                if stop() {
                    return None;
                }
                let ways = conjoin(state.iter().map(|owed| unfold(formulas[owed], letter, &formulas)));
                row[number].extend(ways.into_iter().map(|way| {
                    let requested = case.pairs.iter().map(|pair| pair.request.holds_on(letter));
                    let responded = case.pairs.iter().map(|pair| pair.response.holds_on(letter));
                    let kept = eventualities.iter().map(|&formula| !way.put_off.contains(formula));
                    Move {
                        requests: requested.chain(eventualities.iter().map(|_| true)).positions(|on| on).collect(),
                        responses: responded.chain(kept).positions(|on| on).collect(),
                        to: states.insert_full(way.owed).0 as u32,
                    }
                }));
            }
            moves.push(row);
        }
        let all = || moves.iter().flatten().flatten();
        let pairs = 0..case.pairs.len() + eventualities.len();
        let demanded = pairs.filter(|&pair| all().all(|step| step.requests.contains(pair))).collect();
        let answerable = all().fold(Bits::default(), |seen, step| seen.union(&step.responses));
        Some(Automaton { moves, demanded, answerable })
    }

    /// Groups of states. An accepted run ends up within one of them.
    pub fn recurrent_states(&self) -> Vec<Vec<u32>> {
        let from = |state: u32| self.moves[state as usize].iter().flatten();
        let edges = (0..self.moves.len() as u32).flat_map(|state| from(state).map(move |step| (state, step.to)));
        let mut components = tarjan_scc(&DiGraphMap::<u32, ()>::from_edges(edges));
        components.retain(|states| {
            let inside = states.iter().flat_map(|&state| from(state)).filter(|step| states.contains(&step.to));
            let responses = inside.map(|step| step.responses.clone()).reduce(|all, more| all.union(&more));
            responses.is_some_and(|responses| self.demanded.is_subset(&responses))
        });
        components
    }
}

fn collect<'a>(formula: &'a Ltl, formulas: &mut IndexSet<&'a Ltl>) {
    formulas.insert(formula);
    match formula {
        Ltl::Literal(..) => {}
        Ltl::And(parts) | Ltl::Or(parts) => parts.iter().for_each(|part| collect(part, formulas)),
        Ltl::Always(inner) | Ltl::Eventually(inner) => collect(inner, formulas),
    }
}

fn unfold(formula: &Ltl, letter: &Bits, formulas: &IndexSet<&Ltl>) -> Vec<Unfolding> {
    let part = |part: &Ltl| unfold(part, letter, formulas);
    let itself = || formulas.get_index_of(&formula).into_iter().collect();
    match formula {
        Ltl::Literal(..) => Vec::from_iter(formula.holds_on(letter).then(Unfolding::default)),
        Ltl::And(parts) => conjoin(parts.iter().map(part)),
        Ltl::Or(parts) => weakest(parts.iter().flat_map(part).collect()),
        Ltl::Always(inner) => conjoin([part(inner), vec![Unfolding { owed: itself(), put_off: Bits::default() }]]),
        Ltl::Eventually(inner) => {
            weakest([part(inner), vec![Unfolding { owed: itself(), put_off: itself() }]].concat())
        }
    }
}

fn conjoin(parts: impl IntoIterator<Item = Vec<Unfolding>>) -> Vec<Unfolding> {
    parts.into_iter().fold(vec![Unfolding::default()], |all, part| {
        let both = itertools::iproduct!(&all, &part)
            .map(|(a, b)| Unfolding { owed: a.owed.union(&b.owed), put_off: a.put_off.union(&b.put_off) });
        weakest(both.collect())
    })
}

/// Drops the ways that ask for all that another does, and more.
fn weakest(mut ways: Vec<Unfolding>) -> Vec<Unfolding> {
    ways.sort();
    ways.dedup();
    let is_needless = |way: &Unfolding| {
        ways.iter()
            .any(|other| other != way && other.owed.is_subset(&way.owed) && other.put_off.is_subset(&way.put_off))
    };
    ways.iter().filter(|way| !is_needless(way)).cloned().collect()
}
