//! A DAG of Boolean and integer terms, from one builder that folds constants and shares nodes.
//!
//! A node's operands always have smaller indices, so index order is evaluation order.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use rustc_hash::FxHashMap;

/// A Boolean node or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn of_node(node: usize) -> Bit {
        Bit((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }

    pub fn constant(self) -> Option<bool> {
        (self.0 < 2).then_some(self == Bit::TRUE)
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Bit {
        Bit(u32::from(value))
    }
}

impl std::ops::Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        Bit(self.0 ^ 1)
    }
}

/// An unbounded integer node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Int(u32);

impl Int {
    pub fn node(self) -> usize {
        self.0 as usize
    }
}

/// A free variable. Booleans and integers are numbered separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Leaf {
    /// A slot of the state.
    Current(u32),
    /// A slot of the following state. Only step predicates read these.
    Next(u32),
    /// A choice that is made anew in each step.
    Input(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    /// Euclidean, as in SMT-LIB. The encoder never lets a zero divisor matter.
    Div,
    Mod,
}

impl Arithmetic {
    fn apply(self, a: &BigInt, b: &BigInt) -> BigInt {
        let remainder = || a.mod_floor(&BigInt::from(b.magnitude().clone()));
        match self {
            Arithmetic::Add => a + b,
            Arithmetic::Sub => a - b,
            Arithmetic::Mul => a * b,
            Arithmetic::Div | Arithmetic::Mod if b.is_zero() => BigInt::ZERO,
            Arithmetic::Div => (a - remainder()) / b,
            Arithmetic::Mod => remainder(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    False,
    Bool(Leaf),
    And(Bit, Bit),
    Xor(Bit, Bit),
    LessEq(Int, Int),
    Equal(Int, Int),
    Constant(i64),
    Integer(Leaf),
    Arithmetic(Arithmetic, Int, Int),
    Select(Bit, Int, Int),
}

impl Term {
    /// The nodes that it reads.
    pub fn operands(self) -> impl Iterator<Item = usize> {
        let (nodes, count) = match self {
            Term::False | Term::Bool(_) | Term::Constant(_) | Term::Integer(_) => ([0; 3], 0),
            Term::And(a, b) | Term::Xor(a, b) => ([a.node(), b.node(), 0], 2),
            Term::LessEq(a, b) | Term::Equal(a, b) | Term::Arithmetic(_, a, b) => ([a.node(), b.node(), 0], 2),
            Term::Select(c, a, b) => ([c.node(), a.node(), b.node()], 3),
        };
        nodes.into_iter().take(count)
    }
}

#[derive(Clone)]
pub struct Terms {
    nodes: Vec<Term>,
    /// Nearly all nodes are conjunctions, so they get a table with small keys.
    conjunctions: FxHashMap<(Bit, Bit), u32>,
    others: FxHashMap<Term, u32>,
    inputs: u32,
    has_integers: bool,
}

impl Default for Terms {
    fn default() -> Self {
        Terms {
            nodes: vec![Term::False],
            conjunctions: FxHashMap::default(),
            others: FxHashMap::default(),
            inputs: 0,
            has_integers: false,
        }
    }
}

impl Terms {
    pub fn nodes(&self) -> &[Term] {
        &self.nodes
    }

    /// Whether a SAT solver can take every term.
    pub fn is_propositional(&self) -> bool {
        !self.has_integers
    }

    /// Marks the nodes that `roots` depend on.
    pub fn cone(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut needed = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| needed[root] = true);
        for node in (0..needed.len()).rev() {
            if needed[node] {
                self.nodes[node].operands().for_each(|operand| needed[operand] = true);
            }
        }
        needed
    }

    fn intern(&mut self, term: Term) -> u32 {
        *self.others.entry(term).or_insert_with(|| {
            self.nodes.push(term);
            self.nodes.len() as u32 - 1
        })
    }

    fn boolean(&mut self, term: Term) -> Bit {
        Bit(self.intern(term) << 1)
    }

    fn integer(&mut self, term: Term) -> Int {
        self.has_integers = true;
        Int(self.intern(term))
    }

    pub fn bool_leaf(&mut self, leaf: Leaf) -> Bit {
        self.boolean(Term::Bool(leaf))
    }

    pub fn int_leaf(&mut self, leaf: Leaf) -> Int {
        self.integer(Term::Integer(leaf))
    }

    pub fn input_count(&self) -> u32 {
        self.inputs
    }

    /// An input that nothing reads yet.
    pub fn fresh_input(&mut self) -> Leaf {
        self.inputs += 1;
        Leaf::Input(self.inputs - 1)
    }

    /// The operands of the conjunction that `bit` is, or is the negation of.
    fn conjuncts(&self, bit: Bit) -> Option<(Bit, Bit)> {
        match self.nodes[bit.node()] {
            Term::And(a, b) => Some((a, b)),
            _ => None,
        }
    }

    #[inline]
    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Bit::FALSE || a == !b {
            Bit::FALSE
        } else if a == Bit::TRUE || a == b {
            b
        } else {
            self.gate(a, b)
        }
    }

    /// Applies the two-level rules of Brummayer and Biere (2006) that never add a node.
    fn gate(&mut self, a: Bit, b: Bit) -> Bit {
        // `a` is the older node, so only `b` can contain the other.
        if let Some((x, y)) = self.conjuncts(b) {
            match (b.is_negated(), a == x || a == y, a == !x || a == !y) {
                (false, true, _) => return b,
                (false, _, true) => return Bit::FALSE,
                (true, _, true) => return a,
                (true, true, _) => return self.and(a, !(if a == x { y } else { x })),
                _ => {}
            }
            if let Some((u, v)) = self.conjuncts(a) {
                let opposed = u == !x || u == !y || v == !x || v == !y;
                match (a.is_negated(), b.is_negated()) {
                    (false, false) if opposed => return Bit::FALSE,
                    (false, true) if opposed => return a,
                    (true, false) if opposed => return b,
                    (true, true) if (u == x && v == !y) || (u == y && v == !x) => return !u,
                    (true, true) if (v == y && u == !x) || (v == x && u == !y) => return !v,
                    _ => {}
                }
            }
        }
        let node = *self.conjunctions.entry((a, b)).or_insert_with(|| {
            self.nodes.push(Term::And(a, b));
            self.nodes.len() as u32 - 1
        });
        Bit(node << 1)
    }

    #[inline]
    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Bit, b: Bit) -> Bit {
        self.or(!a, b)
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(Bit::TRUE, |all, bit| self.and(all, bit))
    }

    pub fn any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(|bit| !bit))
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (Bit::of_node(a.node().min(b.node())), Bit::of_node(a.node().max(b.node())));
        let plain = if a == b {
            Bit::FALSE
        } else if a == Bit::FALSE {
            b
        } else {
            self.boolean(Term::Xor(a, b))
        };
        plain.negated_if(negate)
    }

    pub fn iff(&mut self, a: Bit, b: Bit) -> Bit {
        !self.xor(a, b)
    }

    pub fn ite(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if then == otherwise {
            return then;
        }
        if then == !otherwise {
            return self.xor(condition, otherwise);
        }
        let (then, otherwise) = (self.and(condition, then), self.and(!condition, otherwise));
        self.or(then, otherwise)
    }

    /// Whether any of `bits` holds, and whether at most one does. The tree gives a solver a name for each run of
    /// neighbours, which tend to be instances of one definition.
    pub fn any_and_at_most_one(&mut self, bits: &[Bit]) -> (Bit, Bit) {
        if bits.len() < 2 {
            return (bits.first().copied().unwrap_or(Bit::FALSE), Bit::TRUE);
        }
        let (left, right) = bits.split_at(bits.len() / 2);
        let ((left, left_single), (right, right_single)) =
            (self.any_and_at_most_one(left), self.any_and_at_most_one(right));
        let both = self.and(left, right);
        (self.or(left, right), self.all([left_single, right_single, !both]))
    }

    pub fn constant(&mut self, value: i64) -> Int {
        self.integer(Term::Constant(value))
    }

    fn known(&self, int: Int) -> Option<i64> {
        match self.nodes[int.node()] {
            Term::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn arithmetic(&mut self, op: Arithmetic, a: Int, b: Int) -> Int {
        match (op, self.known(a), self.known(b)) {
            (_, Some(x), Some(y)) if let Some(value) = op.apply(&x.into(), &y.into()).to_i64() => self.constant(value),
            (Arithmetic::Add | Arithmetic::Sub, _, Some(0)) | (Arithmetic::Mul | Arithmetic::Div, _, Some(1)) => a,
            (Arithmetic::Add, Some(0), _) | (Arithmetic::Mul, Some(1), _) => b,
            _ => self.integer(Term::Arithmetic(op, a, b)),
        }
    }

    pub fn select(&mut self, condition: Bit, then: Int, otherwise: Int) -> Int {
        match condition.constant() {
            Some(false) => otherwise,
            None if then != otherwise => self.integer(Term::Select(condition, then, otherwise)),
            _ => then,
        }
    }

    pub fn less_eq(&mut self, a: Int, b: Int) -> Bit {
        match (self.known(a), self.known(b)) {
            (Some(x), Some(y)) => Bit::from(x <= y),
            _ if a == b => Bit::TRUE,
            _ => self.boolean(Term::LessEq(a, b)),
        }
    }

    pub fn equal(&mut self, a: Int, b: Int) -> Bit {
        match (self.known(a), self.known(b)) {
            _ if a == b => Bit::TRUE,
            (Some(_), Some(_)) => Bit::FALSE,
            _ => self.boolean(Term::Equal(a.min(b), a.max(b))),
        }
    }

    /// The value of every node, given the leaves.
    pub fn evaluate(
        &self,
        mut boolean: impl FnMut(Leaf) -> bool,
        mut integer: impl FnMut(Leaf) -> BigInt,
    ) -> Valuation {
        let mut values = Valuation { bits: vec![false; self.nodes.len()], ints: FxHashMap::default() };
        for (node, &term) in self.nodes.iter().enumerate() {
            let mut number = None;
            match term {
                Term::False => {}
                Term::Bool(leaf) => values.bits[node] = boolean(leaf),
                Term::And(a, b) => values.bits[node] = values.bit(a) && values.bit(b),
                Term::Xor(a, b) => values.bits[node] = values.bit(a) != values.bit(b),
                Term::LessEq(a, b) => values.bits[node] = values.int(a) <= values.int(b),
                Term::Equal(a, b) => values.bits[node] = values.int(a) == values.int(b),
                Term::Constant(value) => number = Some(value.into()),
                Term::Integer(leaf) => number = Some(integer(leaf)),
                Term::Arithmetic(op, a, b) => number = Some(op.apply(values.int(a), values.int(b))),
                Term::Select(c, a, b) => number = Some(values.int(if values.bit(c) { a } else { b }).clone()),
            }
            values.ints.extend(number.map(|number| (Int(node as u32), number)));
        }
        values
    }
}

/// The value of every term under one assignment to the leaves.
pub struct Valuation {
    bits: Vec<bool>,
    ints: FxHashMap<Int, BigInt>,
}

impl Valuation {
    pub fn bit(&self, bit: Bit) -> bool {
        self.bits[bit.node()] != bit.is_negated()
    }

    pub fn int(&self, int: Int) -> &BigInt {
        &self.ints[&int]
    }
}
