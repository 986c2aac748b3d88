//! Copying terms with their leaves replaced.

use crate::encode::{Bit, Int, Leaf, Term, Terms};
use rustc_hash::FxHashMap;

/// Says what becomes of the operands of a term. The provided methods build the term anew from those.
pub trait Rewrite {
    fn target(&mut self) -> &mut Terms;
    fn bit(&mut self, bit: Bit) -> Bit;
    fn int(&mut self, int: Int) -> Int;
    fn bool_leaf(&mut self, leaf: Leaf) -> Bit;
    fn int_leaf(&mut self, leaf: Leaf) -> Int;

    fn rebuild_bit(&mut self, term: Term) -> Bit {
        with_stack(|| match term {
            Term::Bool(leaf) => self.bool_leaf(leaf),
            Term::And(a, b) => match self.bit(a) {
                Bit::FALSE => Bit::FALSE,
                a => {
                    let b = self.bit(b);
                    self.target().and(a, b)
                }
            },
            Term::Xor(a, b) => {
                let (a, b) = (self.bit(a), self.bit(b));
                self.target().xor(a, b)
            }
            Term::LessEq(a, b) => {
                let (a, b) = (self.int(a), self.int(b));
                self.target().less_eq(a, b)
            }
            Term::Equal(a, b) => {
                let (a, b) = (self.int(a), self.int(b));
                self.target().equal(a, b)
            }
            Term::False => Bit::FALSE,
            _ => unreachable!("a bit names a Boolean node"),
        })
    }

    fn rebuild_int(&mut self, term: Term) -> Int {
        with_stack(|| match term {
            Term::Integer(leaf) => self.int_leaf(leaf),
            Term::Constant(value) => self.target().constant(value),
            Term::Arithmetic(op, a, b) => {
                let (a, b) = (self.int(a), self.int(b));
                self.target().arithmetic(op, a, b)
            }
            Term::Select(condition, a, b) => match self.bit(condition) {
                Bit::TRUE => self.int(a),
                Bit::FALSE => self.int(b),
                condition => {
                    let (a, b) = (self.int(a), self.int(b));
                    self.target().select(condition, a, b)
                }
            },
            _ => unreachable!("an integer names an integer node"),
        })
    }
}

fn with_stack<T>(job: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 4 << 20, job)
}

/// Replaces some leaves, within one `Terms`.
pub struct Substitution<'t> {
    terms: &'t mut Terms,
    bits: FxHashMap<usize, Bit>,
    ints: FxHashMap<Int, Int>,
}

impl<'t> Substitution<'t> {
    pub fn new(terms: &'t mut Terms) -> Self {
        Substitution { terms, bits: FxHashMap::default(), ints: FxHashMap::default() }
    }

    pub fn replace_bit(&mut self, leaf: Leaf, by: Bit) {
        self.bits.insert(self.terms.bool_leaf(leaf).node(), by);
    }

    pub fn replace_int(&mut self, leaf: Leaf, by: Int) {
        self.ints.insert(self.terms.int_leaf(leaf), by);
    }
}

impl Rewrite for Substitution<'_> {
    fn target(&mut self) -> &mut Terms {
        self.terms
    }

    fn bit(&mut self, bit: Bit) -> Bit {
        let copy = self.bits.get(&bit.node()).copied().unwrap_or_else(|| {
            let copy = self.rebuild_bit(self.terms.nodes()[bit.node()]);
            self.bits.insert(bit.node(), copy);
            copy
        });
        copy.negated_if(bit.is_negated())
    }

    fn int(&mut self, int: Int) -> Int {
        self.ints.get(&int).copied().unwrap_or_else(|| {
            let copy = self.rebuild_int(self.terms.nodes()[int.node()]);
            self.ints.insert(int, copy);
            copy
        })
    }

    fn bool_leaf(&mut self, leaf: Leaf) -> Bit {
        self.terms.bool_leaf(leaf)
    }

    fn int_leaf(&mut self, leaf: Leaf) -> Int {
        self.terms.int_leaf(leaf)
    }
}

/// Finds the leaves under a few nodes, in time that depends on their cone alone.
#[derive(Default)]
pub struct LeafFinder {
    visited_in: Vec<u32>,
    search: u32,
}

impl LeafFinder {
    /// Each leaf is a `Term::Bool` or a `Term::Integer`.
    pub fn leaves(&mut self, terms: &Terms, roots: impl IntoIterator<Item = usize>) -> Vec<Term> {
        self.visited_in.resize(terms.nodes().len(), 0);
        self.search += 1;
        let (mut leaves, mut open) = (Vec::new(), Vec::from_iter(roots));
        while let Some(node) = open.pop() {
            if std::mem::replace(&mut self.visited_in[node], self.search) != self.search {
                match terms.nodes()[node] {
                    leaf @ (Term::Bool(_) | Term::Integer(_)) => leaves.push(leaf),
                    term => open.extend(term.operands()),
                }
            }
        }
        leaves
    }
}
