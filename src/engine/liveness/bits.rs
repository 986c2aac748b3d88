//! Small sets of small numbers, which rarely need the heap.

use smallvec::SmallVec;

/// The last word is never zero, so equal sets have equal words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bits(SmallVec<[u64; 2]>);

impl Bits {
    #[inline]
    pub fn from_words(words: impl IntoIterator<Item = u64>) -> Bits {
        let mut words: SmallVec<_> = words.into_iter().collect();
        while words.last() == Some(&0) {
            words.pop();
        }
        Bits(words)
    }

    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, member: usize) -> bool {
        self.word(member / 64) >> (member % 64) & 1 == 1
    }

    pub fn insert(&mut self, member: usize) {
        self.0.resize(self.0.len().max(member / 64 + 1), 0);
        self.0[member / 64] |= 1 << (member % 64);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len() * 64).filter(|&member| self.contains(member))
    }

    #[inline]
    pub fn add_all(&mut self, other: &Bits) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        self.0.iter_mut().zip(&other.0).for_each(|(mine, theirs)| *mine |= theirs);
    }

    pub fn union(&self, other: &Bits) -> Bits {
        let mut union = self.clone();
        union.add_all(other);
        union
    }

    pub fn without(&self, other: &Bits) -> Bits {
        Bits::from_words(self.0.iter().enumerate().map(|(index, word)| word & !other.word(index)))
    }

    #[inline]
    pub fn intersects(&self, other: &Bits) -> bool {
        self.0.iter().zip(&other.0).any(|(mine, theirs)| mine & theirs != 0)
    }

    #[inline]
    pub fn is_subset(&self, other: &Bits) -> bool {
        self.0.iter().enumerate().all(|(index, word)| word & !other.word(index) == 0)
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Bits {
        let mut bits = Bits::default();
        members.into_iter().for_each(|member| bits.insert(member));
        bits
    }
}
