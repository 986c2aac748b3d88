//! Gates compiled for an interpreter that runs each on a whole batch of states.
//!
//! There is one instruction, `(a & b) & c` with any of its four parts negated, so the interpreter never branches, and
//! most pairs of gates take one step. Registers are reused, so that they stay in cache.

use super::plane::{Plane, Rows};
use crate::encode::{Bit, Leaf, Term, Terms};
use multiversion::multiversion;
use std::ops::Range;

/// A register, or its negation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wire(u32);

impl Wire {
    const TRUE: Wire = Wire(1);

    fn of_register(register: u32) -> Wire {
        Wire(register << 1)
    }

    fn register(self) -> u32 {
        self.0 >> 1
    }

    fn negated_if(self, negate: bool) -> Wire {
        Wire(self.0 ^ u32::from(negate))
    }

    #[inline(always)]
    pub fn read(self, registers: &[Plane]) -> Plane {
        registers[(self.0 >> 1) as usize] ^ Plane([u64::from(self.0 & 1).wrapping_neg(); 8])
    }
}

/// The negation of `result` applies to `a & b`.
#[derive(Clone, Copy)]
struct Instruction {
    a: Wire,
    b: Wire,
    c: Wire,
    result: Wire,
}

/// Register 0 is false. The bits of the current state follow, then those of the next.
pub struct Program {
    instructions: Vec<Instruction>,
    sections: Vec<Range<usize>>,
    /// By section, in the order asked for. They can be read until a later section runs; those of the first, for good.
    pub outputs: Vec<Vec<Wire>>,
    pub register_count: usize,
    /// The words of the two states that it reads, numbered through.
    words: Vec<usize>,
    width: usize,
}

impl Program {
    /// The first section must run first. Any of the others may follow, in order.
    pub fn compile(terms: &Terms, width: usize, sections: &[Vec<Bit>]) -> Program {
        let (uses, gates) = survey(terms, sections);
        let mut compiler = Compiler {
            nodes: terms.nodes(),
            wires: vec![Wire::default(); uses.len()],
            inlined: vec![false; uses.len()],
            uses,
            free: Vec::new(),
            register_count: 1,
            instructions: Vec::new(),
        };
        let words = compiler.place_leaves(width);
        let (mut ranges, mut outputs) = (Vec::new(), Vec::new());
        for (section, (roots, gates)) in sections.iter().zip(&gates).enumerate() {
            let start = compiler.instructions.len();
            compiler.emit_all(gates);
            ranges.push(start..compiler.instructions.len());
            outputs.push(roots.iter().map(|&root| compiler.wire(root)).collect());
            roots.iter().filter(|_| section > 0).for_each(|&root| _ = compiler.consume(root));
        }
        let Compiler { instructions, register_count, .. } = compiler;
        Program { instructions, sections: ranges, outputs, register_count: register_count as usize, words, width }
    }

    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    /// Puts the given rows of one state, 0 for the current and 1 for the next, into the lanes.
    pub fn load(&self, registers: &mut [Plane], state: usize, rows: &Rows, lanes: &[u32]) {
        let (blocks, _) = registers[1..].as_chunks_mut();
        for &word in self.words.iter().filter(|&word| word / self.width == state) {
            rows.slice_word(word % self.width, lanes, &mut blocks[word]);
        }
    }

    /// Returns the outputs of the section.
    #[inline]
    pub fn run(&self, section: usize, registers: &mut [Plane]) -> &[Wire] {
        execute(&self.instructions[self.sections[section].clone()], registers);
        &self.outputs[section]
    }
}

#[multiversion(targets = "simd")]
fn execute(instructions: &[Instruction], registers: &mut [Plane]) {
    for &Instruction { a, b, c, result } in instructions {
        let pair = (a.read(registers) & b.read(registers)) ^ Plane([u64::from(result.0 & 1).wrapping_neg(); 8]);
        registers[result.register() as usize] = pair & c.read(registers);
    }
}

/// How often each node is read, and the gates of each section. A gate that several sections need goes in the first.
fn survey(terms: &Terms, sections: &[Vec<Bit>]) -> (Vec<u32>, Vec<Vec<u32>>) {
    let nodes = terms.nodes();
    let (mut uses, mut owners) = (vec![0u32; nodes.len()], vec![0u32; nodes.len()]);
    let claim = |uses: &mut [u32], owners: &mut [u32], node: usize, section: u32| {
        owners[node] = if uses[node] == 0 || owners[node] == section { section } else { 0 };
        uses[node] += 1;
    };
    for (section, roots) in (0..).zip(sections) {
        roots.iter().for_each(|root| claim(&mut uses, &mut owners, root.node(), section));
    }
    let mut gates = vec![Vec::new(); sections.len()];
    for node in (0..nodes.len()).rev() {
        if uses[node] > 0
            && let Term::And(a, b) | Term::Xor(a, b) = nodes[node]
        {
            let section = owners[node];
            claim(&mut uses, &mut owners, a.node(), section);
            claim(&mut uses, &mut owners, b.node(), section);
            gates[section as usize].push(node as u32);
        }
    }
    gates.iter_mut().for_each(|gates| gates.reverse());
    (uses, gates)
}

struct Compiler<'a> {
    nodes: &'a [Term],
    /// The reads that are still to be compiled.
    uses: Vec<u32>,
    wires: Vec<Wire>,
    /// The conjunctions that are computed by the instruction of their only reader.
    inlined: Vec<bool>,
    free: Vec<u32>,
    register_count: u32,
    instructions: Vec<Instruction>,
}

impl Compiler<'_> {
    /// Returns the words that hold any.
    fn place_leaves(&mut self, width: usize) -> Vec<usize> {
        let mut is_read = vec![false; 2 * width];
        for (node, term) in self.nodes.iter().enumerate().filter(|(node, _)| self.uses[*node] > 0) {
            let bit = match *term {
                Term::Bool(Leaf::Current(slot)) => slot,
                Term::Bool(Leaf::Next(slot)) => 64 * width as u32 + slot,
                Term::False | Term::And(..) | Term::Xor(..) => continue,
                _ => unreachable!("a circuit has neither inputs nor unbounded integers"),
            };
            is_read[bit as usize / 64] = true;
            self.wires[node] = Wire::of_register(1 + bit);
        }
        let words: Vec<usize> = (0..2 * width).filter(|&word| is_read[word]).collect();
        self.register_count += words.last().map_or(0, |&last| 64 * (last as u32 + 1));
        words
    }

    fn wire(&self, bit: Bit) -> Wire {
        self.wires[bit.node()].negated_if(bit.is_negated())
    }

    fn consume(&mut self, bit: Bit) -> Wire {
        let node = bit.node();
        self.uses[node] -= 1;
        if self.uses[node] == 0 && matches!(self.nodes[node], Term::And(..) | Term::Xor(..)) {
            self.free.push(self.wires[node].register());
        }
        self.wire(bit)
    }

    fn emit_all(&mut self, gates: &[u32]) {
        for &gate in gates.iter().rev() {
            if let (Term::And(a, b), false) = (self.nodes[gate as usize], self.inlined[gate as usize]) {
                let is_private =
                    |bit: &Bit| self.uses[bit.node()] == 1 && matches!(self.nodes[bit.node()], Term::And(..));
                // A node of the first section may have one read left, but it has been compiled already.
                if let Some(bit) = [b, a].into_iter().find(|bit| is_private(bit) && self.wires[bit.node()].0 == 0) {
                    self.inlined[bit.node()] = true;
                }
            }
        }
        for gate in gates.iter().map(|&gate| gate as usize) {
            if !self.inlined[gate] {
                self.wires[gate] = self.emit(self.nodes[gate]);
            }
        }
    }

    fn emit(&mut self, gate: Term) -> Wire {
        match gate {
            Term::And(a, b) => {
                let (inner, other) = if self.inlined[a.node()] { (a, b) } else { (b, a) };
                let (a, b, c, negate) = match self.nodes[inner.node()] {
                    Term::And(x, y) if self.inlined[inner.node()] => (x, y, other, inner.is_negated()),
                    _ => (a, b, Bit::TRUE, false),
                };
                let operands = [a, b, c].map(|bit| if bit == Bit::TRUE { Wire::TRUE } else { self.consume(bit) });
                self.push(operands, negate)
            }
            Term::Xor(a, b) => {
                let neither = self.push([self.wire(!a), self.wire(!b), Wire::TRUE], false);
                self.free.push(neither.register());
                let operands = [self.consume(a), self.consume(b), neither.negated_if(true)];
                self.push(operands, true)
            }
            _ => unreachable!("only gates are emitted"),
        }
    }

    fn push(&mut self, [a, b, c]: [Wire; 3], negate_pair: bool) -> Wire {
        let result = Wire::of_register(self.free.pop().unwrap_or_else(|| {
            self.register_count += 1;
            self.register_count - 1
        }));
        self.instructions.push(Instruction { a, b, c, result: result.negated_if(negate_pair) });
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn computes_what_the_terms_mean_whichever_sections_are_skipped() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut terms = Terms::default();
            let mut bits: Vec<Bit> = (0..6).map(|slot| terms.bool_leaf(Leaf::Current(slot))).collect();
            for _ in 0..80 {
                let [a, b] = [(); 2].map(|()| bits[rng.usize(..bits.len())].negated_if(rng.bool()));
                bits.push(if rng.u8(..5) == 0 { terms.xor(a, b) } else { terms.and(a, b) });
            }
            let sections: Vec<Vec<Bit>> = (0..5).map(|_| rng.choose_multiple(bits.iter().copied(), 4)).collect();
            let program = Program::compile(&terms, 1, &sections);
            let mut registers = vec![Plane::EMPTY; program.register_count];
            program.load(&mut registers, 0, &Rows { width: 1, words: (0..64).collect() }, &Vec::from_iter(0..64));
            let is_set = |lane: usize, leaf| matches!(leaf, Leaf::Current(slot) if lane >> slot & 1 == 1);
            let values: Vec<_> = (0..64).map(|lane| terms.evaluate(|leaf| is_set(lane, leaf), |_| 0.into())).collect();
            for section in (0..5).filter(|&section| section == 0 || rng.bool()) {
                program.run(section, &mut registers);
                for readable in [0, section] {
                    for (&bit, wire) in sections[readable].iter().zip(&program.outputs[readable]) {
                        assert!((0..64).all(|lane| wire.read(&registers).contains(lane) == values[lane].bit(bit)));
                    }
                }
            }
        }
    }
}
