//! Sets of small numbers. Those below 64, which are nearly always all, cost one word.

/// The last word of `high` is never zero, so equal sets have equal words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bits {
    low: u64,
    high: Vec<u64>,
}

impl Bits {
    #[inline]
    pub fn from_words(words: impl IntoIterator<Item = u64>) -> Bits {
        let mut words = words.into_iter();
        let (low, mut high) = (words.next().unwrap_or(0), Vec::from_iter(words));
        while high.pop_if(|word| *word == 0).is_some() {}
        Bits { low, high }
    }

    fn word(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(self.low, |index| self.high.get(index).copied().unwrap_or(0))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.low == 0 && self.high.is_empty()
    }

    pub fn contains(&self, member: usize) -> bool {
        self.word(member / 64) >> (member % 64) & 1 == 1
    }

    pub fn insert(&mut self, member: usize) {
        self.high.resize(self.high.len().max(member / 64), 0);
        *(member / 64).checked_sub(1).map_or(&mut self.low, |index| &mut self.high[index]) |= 1 << (member % 64);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..64 * (self.high.len() + 1)).filter(|&member| self.contains(member))
    }

    #[inline]
    pub fn add_all(&mut self, other: &Bits) {
        self.low |= other.low;
        if !other.high.is_empty() {
            self.high.resize(self.high.len().max(other.high.len()), 0);
            self.high.iter_mut().zip(&other.high).for_each(|(mine, theirs)| *mine |= theirs);
        }
    }

    pub fn union(&self, other: &Bits) -> Bits {
        let mut union = self.clone();
        union.add_all(other);
        union
    }

    pub fn without(&self, other: &Bits) -> Bits {
        Bits::from_words((0..=self.high.len()).map(|index| self.word(index) & !other.word(index)))
    }

    #[inline]
    pub fn intersects(&self, other: &Bits) -> bool {
        self.low & other.low != 0 || (1..other.high.len() + 1).any(|index| self.word(index) & other.word(index) != 0)
    }

    #[inline]
    pub fn is_subset(&self, other: &Bits) -> bool {
        self.low & !other.low == 0 && (1..self.high.len() + 1).all(|index| self.word(index) & !other.word(index) == 0)
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Bits {
        let mut bits = Bits::default();
        members.into_iter().for_each(|member| bits.insert(member));
        bits
    }
}
