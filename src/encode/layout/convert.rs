//! Rewriting packed states for a wider layout, without unpacking them.
//!
//! Whatever is absent is zero, so each bit of the wider layout is an XOR of bits of the narrower one.

use super::{Body, Cell, Field, Layout, Packed, Selector};

/// The bits to flip: for each old bit that is set, and last, always.
pub struct Conversion {
    flips: Vec<Vec<u32>>,
}

impl Conversion {
    /// `None` unless every state of `old` fits `new`. Both must be layouts for a circuit.
    pub fn new(old: &Layout, new: &Layout) -> Option<Conversion> {
        let mut conversion = Conversion { flips: vec![Vec::new(); old.bit_count() + 1] };
        let always = old.bit_count() as u32;
        old.cells.iter().zip(&new.cells).try_for_each(|(old, cell)| conversion.cell(old, cell, always, new))?;
        Some(conversion)
    }

    /// `new` must be zero.
    pub fn apply(&self, old: &[u64], new: &mut [u64]) {
        let mut flip = |bit: usize| self.flips[bit].iter().for_each(|&bit| new[bit as usize / 64] ^= 1 << (bit % 64));
        flip(self.flips.len() - 1);
        for (index, mut word) in old.iter().copied().enumerate() {
            while word != 0 {
                flip(64 * index + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    fn flip(&mut self, cause: u32, bits: impl IntoIterator<Item = u32>) {
        self.flips[cause as usize].extend(bits);
    }

    /// `owner` is the old bit that is set exactly when the place exists.
    fn cell(&mut self, old: &Cell, new: &Cell, owner: u32, layout: &Layout) -> Option<()> {
        for (selector, body) in &old.alternatives {
            let cause = if let Selector::Set(bit) = *selector { bit } else { owner };
            let Body::Atom(value) = body else {
                let is_like = |(_, other): &&(_, Body)| std::mem::discriminant(other) == std::mem::discriminant(body);
                let (selector, wider) = new.alternatives.iter().find(is_like)?;
                self.flip(cause, if let Selector::Set(bit) = *selector { Some(bit) } else { None });
                self.body(body, wider, cause, layout)?;
                continue;
            };
            let mut packed = Packed { words: vec![0; layout.bit_count().div_ceil(64)], ints: Vec::new() };
            packed.store(new, value)?;
            let words = (0..).zip(&packed.words).filter(|(_, word)| **word != 0);
            let bits = words.flat_map(|(index, _)| 64 * index..64 * (index + 1)).filter(|&bit| packed.bit(bit));
            self.flip(cause, bits.clone());
            if let Selector::Clear(other) = *selector {
                self.flip(other, bits);
            }
        }
        Some(())
    }

    fn body(&mut self, old: &Body, new: &Body, owner: u32, layout: &Layout) -> Option<()> {
        match (old, new) {
            (Body::Word { sign, digits }, Body::Word { sign: new_sign, digits: new_digits }) => {
                sign.iter().try_for_each(|&sign| new_sign.map(|new| self.flip(sign, [new])))?;
                digits.iter().zip(new_digits.get(..digits.len())?).for_each(|(&old, &new)| self.flip(old, [new]));
            }
            (Body::Set { elements, first }, Body::Set { elements: new_elements, first: new_first }) => {
                for (bit, element) in (*first..).zip(elements) {
                    self.flip(bit, [new_first + new_elements.get_index_of(element)? as u32]);
                }
            }
            (Body::Function { fields, .. }, Body::Function { fields: new_fields, .. }) => {
                let mut old_fields = fields.iter().peekable();
                for Field { key, present, cell } in new_fields {
                    let old = old_fields.next_if(|old| old.key == *key);
                    (present.is_some() || old.is_some_and(|old| old.present.is_none())).then_some(())?;
                    if let Some(old) = old {
                        let owner = old.present.unwrap_or(owner);
                        self.flip(owner, *present);
                        self.cell(&old.cell, cell, owner, layout)?;
                    }
                }
                old_fields.next().is_none().then_some(())?;
            }
            _ => return None,
        }
        Some(())
    }
}
