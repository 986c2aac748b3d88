//! One incremental interface over CaDiCaL and Z3.
//!
//! A [`Solver`] owns a [`Terms`] and translates a term when it is first asserted or assumed, so it never sees what no
//! query depends on.

mod cadical_backend;
mod clauses;
mod z3_backend;

use crate::encode::{Arithmetic, Bit, Int, Leaf, Term, Terms, Valuation};
use clauses::Clauses;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

/// Which solver takes the propositional problems. Z3 takes all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SolverChoice {
    #[default]
    Auto,
    Z3,
    Cadical,
}

/// Polled while solving. Once it says yes, it must keep saying so.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cadical,
    Z3Finite,
    /// Integers that are only multiplied and divided by constants.
    Z3Linear,
    Z3Nonlinear,
}

impl Kind {
    pub fn for_terms(choice: SolverChoice, terms: &Terms) -> Kind {
        let varies = |int: Int| !matches!(terms.nodes()[int.node()], Term::Constant(_));
        let is_nonlinear = |term: &Term| match *term {
            Term::Arithmetic(Arithmetic::Mul, a, b) => varies(a) && varies(b),
            Term::Arithmetic(Arithmetic::Div | Arithmetic::Mod, _, b) => varies(b),
            _ => false,
        };
        match choice {
            _ if terms.nodes().iter().any(is_nonlinear) => Kind::Z3Nonlinear,
            _ if !terms.is_propositional() => Kind::Z3Linear,
            SolverChoice::Z3 => Kind::Z3Finite,
            SolverChoice::Auto | SolverChoice::Cadical => Kind::Cadical,
        }
    }

    /// Runs `job` so that `stop` also interrupts its solvers of this kind.
    pub fn run<T: Send>(self, stop: Stop, job: impl FnOnce() -> T + Send) -> T {
        match self {
            Kind::Cadical => job(),
            _ => z3_backend::run_interruptibly(stop, job),
        }
    }
}

/// Simplifying the formula pays for a few hard queries, and only slows down many easy ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    FewHard,
    ManyEasy,
}

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    OutOfEffort,
    /// With the reason, for the user.
    Failed(String),
}

/// A variable or its negation, as in DIMACS.
type Lit = i32;

/// An integer term, whose operands are nodes that the backend already has.
enum IntegerTerm {
    Constant(i64),
    Variable,
    Arithmetic(Arithmetic, Int, Int),
    Select(Lit, Int, Int),
}

trait Backend {
    fn add_clause(&mut self, clause: &[Lit]);
    fn solve(&mut self, assumptions: &[Lit], effort: Option<u32>) -> Result<bool, Halt>;
    fn value(&self, variable: Lit) -> bool;
    fn in_core(&self, assumption: Lit) -> bool;
    fn integers(&mut self) -> Option<&mut dyn Integers>;
}

trait Integers {
    fn define(&mut self, int: Int, term: IntegerTerm);
    /// Makes `variable` equivalent to `a = b`, or else to `a <= b`.
    fn compare(&mut self, variable: Lit, equality: bool, a: Int, b: Int);
    fn value(&self, node: usize) -> Option<BigInt>;
}

pub struct Solver<'a> {
    pub terms: Terms,
    /// Limits each query to this many conflicts.
    pub effort: Option<u32>,
    clauses: Clauses<'a>,
    /// Switches on the last query's own clause. It stays until the model or core has been read.
    temporary: Option<Lit>,
    stop: Stop<'a>,
}

impl<'a> Solver<'a> {
    /// A Z3 solver must be made and used inside [`Kind::run`].
    pub fn new(kind: Kind, workload: Workload, terms: Terms, stop: Stop<'a>) -> Self {
        let backend: Box<dyn Backend + 'a> = match kind {
            Kind::Cadical => Box::new(cadical_backend::Cadical::new(workload, stop)),
            _ => Box::new(z3_backend::Z3::new(kind)),
        };
        Solver { terms, effort: None, clauses: Clauses::new(backend, stop), temporary: None, stop }
    }

    pub fn fresh_bit(&mut self) -> Bit {
        let leaf = self.terms.fresh_input();
        self.terms.bool_leaf(leaf)
    }

    pub fn fresh_int(&mut self) -> Int {
        let leaf = self.terms.fresh_input();
        self.terms.int_leaf(leaf)
    }

    pub fn assert(&mut self, bit: Bit) {
        self.clauses.assert(&self.terms, bit);
    }

    pub fn add_clause(&mut self, clause: &[Bit]) {
        self.clauses.add(&self.terms, None, clause);
    }

    /// Whether the assertions and the assumptions can all hold.
    pub fn solve(&mut self, assumptions: &[Bit]) -> Result<bool, Halt> {
        self.query(None, assumptions)
    }

    /// Like [`Solver::solve`], with a clause that holds for this query alone.
    pub fn solve_with_clause(&mut self, clause: &[Bit], assumptions: &[Bit]) -> Result<bool, Halt> {
        self.query(Some(clause), assumptions)
    }

    fn query(&mut self, clause: Option<&[Bit]>, assumptions: &[Bit]) -> Result<bool, Halt> {
        if let Some(switch) = self.temporary.take() {
            self.clauses.backend.add_clause(&[-switch]);
        }
        let mut literals: Vec<Lit> = assumptions.iter().map(|&bit| self.clauses.literal(&self.terms, bit)).collect();
        if let Some(clause) = clause {
            let switch = self.clauses.fresh_variable();
            self.clauses.add(&self.terms, Some(switch), clause);
            self.temporary = Some(switch);
            literals.push(switch);
        }
        // A stop may have cut the translation short, so no answer counts after one.
        let answer =
            if (self.stop)() { Err(Halt::Stopped) } else { self.clauses.backend.solve(&literals, self.effort) };
        if (self.stop)() { Err(Halt::Stopped) } else { answer }
    }

    /// After a satisfiable query, the value of a constant or a leaf. Other terms need [`Solver::valuation`].
    pub fn value(&self, leaf: Bit) -> bool {
        self.clauses.variable_of(leaf.node()).is_some_and(|variable| self.clauses.backend.value(variable))
            != leaf.is_negated()
    }

    /// After a satisfiable query, the value of an integer leaf.
    pub fn integer(&mut self, leaf: Int) -> BigInt {
        self.integer_at(leaf.node())
    }

    fn integer_at(&mut self, node: usize) -> BigInt {
        self.clauses.backend.integers().and_then(|integers| integers.value(node)).unwrap_or_default()
    }

    /// After a satisfiable query, the value of every term.
    pub fn valuation(&mut self) -> Valuation {
        let (mut bits, mut ints) = (FxHashMap::<Leaf, bool>::default(), FxHashMap::<Leaf, BigInt>::default());
        for node in 0..self.terms.nodes().len() {
            match self.terms.nodes()[node] {
                Term::Bool(leaf) => drop(bits.insert(leaf, self.value(Bit::of_node(node)))),
                Term::Integer(leaf) => drop(ints.insert(leaf, self.integer_at(node))),
                _ => {}
            }
        }
        self.terms.evaluate(|leaf| bits[&leaf], |leaf| ints[&leaf].clone())
    }

    /// After an unsatisfiable query, whether the refutation used this assumption.
    pub fn in_core(&self, assumption: Bit) -> bool {
        self.clauses.variable_of(assumption.node()).is_some_and(|variable| {
            self.clauses.backend.in_core(if assumption.is_negated() { -variable } else { variable })
        })
    }
}

#[cfg(test)]
mod tests;
