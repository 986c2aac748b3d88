//! Terms as clauses.
//!
//! A literal is only made to imply its term, and only in the polarities that are used (Plaisted and Greenbaum, 1986),
//! so a model is reliable on the leaves alone. A tree of unshared gates becomes one wide gate.

use super::{Backend, IntegerTerm, Integers, Lit, Stop};
use crate::encode::{Bit, Int, Term, Terms};
use smallvec::{SmallVec, smallvec};

type Bits = SmallVec<[Bit; 8]>;

#[derive(Clone, Copy, Default)]
struct Node {
    /// Zero until it has one.
    variable: Lit,
    parents: u8,
    /// For each polarity, whether the literal implies the term.
    defined: [bool; 2],
}

pub(super) struct Clauses<'a> {
    pub backend: Box<dyn Backend + 'a>,
    nodes: Vec<Node>,
    variables: Lit,
    /// Terms whose literals are in use and not yet defined.
    pending: Vec<Bit>,
    stop: Stop<'a>,
}

impl<'a> Clauses<'a> {
    pub fn new(backend: Box<dyn Backend + 'a>, stop: Stop<'a>) -> Self {
        Clauses { backend, nodes: Vec::new(), variables: 0, pending: Vec::new(), stop }
    }

    pub fn fresh_variable(&mut self) -> Lit {
        self.variables += 1;
        self.variables
    }

    pub fn variable_of(&self, node: usize) -> Option<Lit> {
        self.nodes.get(node).map(|node| node.variable).filter(|&variable| variable != 0)
    }

    /// A literal that implies `bit`.
    pub fn literal(&mut self, terms: &Terms, bit: Bit) -> Lit {
        self.count_parents(terms);
        let literal = self.name(bit);
        self.define_pending(terms);
        literal
    }

    pub fn assert(&mut self, terms: &Terms, bit: Bit) {
        self.count_parents(terms);
        for conjunct in self.conjuncts(terms, bit) {
            self.emit(terms, None, &[conjunct]);
        }
        self.define_pending(terms);
    }

    /// Adds the clause, for when `condition` holds.
    pub fn add(&mut self, terms: &Terms, condition: Option<Lit>, clause: &[Bit]) {
        self.count_parents(terms);
        self.emit(terms, condition, clause);
        self.define_pending(terms);
    }

    fn count_parents(&mut self, terms: &Terms) {
        for term in &terms.nodes()[self.nodes.len()..] {
            for operand in term.operands() {
                self.nodes[operand].parents = self.nodes[operand].parents.saturating_add(1);
            }
            self.nodes.push(Node::default());
        }
    }

    fn name(&mut self, bit: Bit) -> Lit {
        if self.nodes[bit.node()].variable == 0 {
            self.nodes[bit.node()].variable = self.fresh_variable();
        }
        let node = &mut self.nodes[bit.node()];
        if !std::mem::replace(&mut node.defined[usize::from(bit.is_negated())], true) {
            self.pending.push(bit);
        }
        if bit.is_negated() { -node.variable } else { node.variable }
    }

    /// The operands of `bit`, if it is a conjunction that needs no variable of its own.
    fn inlined(&self, terms: &Terms, bit: Bit) -> Option<(Bit, Bit)> {
        let node = self.nodes[bit.node()];
        match terms.nodes()[bit.node()] {
            Term::And(a, b) if !bit.is_negated() && node.parents <= 1 && node.variable == 0 => Some((a, b)),
            _ => None,
        }
    }

    fn conjuncts(&self, terms: &Terms, bit: Bit) -> Bits {
        let (mut found, mut open): (Bits, Bits) = (smallvec![], smallvec![bit]);
        while let Some(bit) = open.pop() {
            match self.inlined(terms, bit) {
                Some((a, b)) => open.extend([b, a]),
                None => found.push(bit),
            }
        }
        found
    }

    fn emit(&mut self, terms: &Terms, condition: Option<Lit>, clause: &[Bit]) {
        if clause.contains(&Bit::TRUE) {
            return;
        }
        let mut literals: SmallVec<[Lit; 8]> = condition.iter().map(|condition| -condition).collect();
        for &bit in clause {
            for negated in self.conjuncts(terms, !bit) {
                literals.push(self.name(!negated));
            }
        }
        self.backend.add_clause(&literals);
    }

    fn define_pending(&mut self, terms: &Terms) {
        while let Some(bit) = self.pending.pop() {
            if (self.stop)() {
                return self.pending.clear();
            }
            self.define(terms, bit);
        }
    }

    fn define(&mut self, terms: &Terms, bit: Bit) {
        let literal = self.name(bit);
        let this = Some(literal);
        match terms.nodes()[bit.node()] {
            Term::False => self.backend.add_clause(&[-literal.abs()]),
            Term::And(a, b) if !bit.is_negated() => {
                for conjunct in self.conjuncts(terms, a).into_iter().chain(self.conjuncts(terms, b)) {
                    self.emit(terms, this, &[conjunct]);
                }
            }
            Term::And(a, b) => match self.as_choice(terms, !a, !b) {
                Some((condition, then, otherwise)) => {
                    self.emit(terms, this, &[!condition, then]);
                    self.emit(terms, this, &[condition, otherwise]);
                }
                None => self.emit(terms, this, &[!a, !b]),
            },
            Term::Xor(a, b) => {
                let b = b.negated_if(bit.is_negated());
                for clause in [[a, b], [!a, !b]] {
                    let clause = [-literal, self.name(clause[0]), self.name(clause[1])];
                    self.backend.add_clause(&clause);
                }
            }
            term @ (Term::LessEq(a, b) | Term::Equal(a, b)) => {
                self.nodes[bit.node()].defined = [true; 2];
                self.define_integer(terms, a);
                self.define_integer(terms, b);
                self.integers().compare(literal.abs(), matches!(term, Term::Equal(..)), a, b);
            }
            _ => {}
        }
    }

    /// Reads `left \/ right` as IF-THEN-ELSE.
    fn as_choice(&self, terms: &Terms, left: Bit, right: Bit) -> Option<(Bit, Bit, Bit)> {
        let ((a, b), (c, d)) = (self.inlined(terms, left)?, self.inlined(terms, right)?);
        [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)].into_iter().find_map(
            |(condition, then, opposite, otherwise)| (opposite == !condition).then_some((condition, then, otherwise)),
        )
    }

    fn integers(&mut self) -> &mut dyn Integers {
        self.backend.integers().expect("integer terms go to Z3")
    }

    fn define_integer(&mut self, terms: &Terms, root: Int) {
        let mut open = vec![root];
        while let Some(&int) = open.last() {
            let term = terms.nodes()[int.node()];
            if let Term::Arithmetic(_, a, b) | Term::Select(_, a, b) = term
                && let Some(operand) = [a, b].into_iter().find(|operand| !self.nodes[operand.node()].defined[0])
            {
                open.push(operand);
                continue;
            }
            open.pop();
            if std::mem::replace(&mut self.nodes[int.node()].defined[0], true) {
                continue;
            }
            let term = match term {
                Term::Constant(value) => IntegerTerm::Constant(value),
                Term::Arithmetic(op, a, b) => IntegerTerm::Arithmetic(op, a, b),
                Term::Select(condition, a, b) => {
                    self.name(!condition);
                    IntegerTerm::Select(self.name(condition), a, b)
                }
                _ => IntegerTerm::Variable,
            };
            self.integers().define(int, term);
        }
    }
}
