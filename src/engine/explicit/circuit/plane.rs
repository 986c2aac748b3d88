//! One bit of many states, and the way between rows of bits and planes.

use multiversion::multiversion;
use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

/// The number of states in a batch.
pub const LANES: usize = 512;
const WORDS: usize = LANES / 64;

/// The compiler turns each operation into the widest vector instructions of the function that it is inlined in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Plane(pub [u64; WORDS]);

impl Plane {
    pub const EMPTY: Plane = Plane([0; WORDS]);
    pub const FULL: Plane = Plane([!0; WORDS]);

    /// The lanes below `count`.
    pub fn first(count: usize) -> Plane {
        Plane(std::array::from_fn(|word| (!0u64).unbounded_shr(64 - count.saturating_sub(64 * word).min(64) as u32)))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    #[inline(always)]
    pub fn for_each_lane(&self, mut visit: impl FnMut(usize)) {
        let occupied = (0..WORDS).fold(0, |occupied, word| occupied | u64::from(self.0[word] != 0) << word);
        for word in ones(occupied) {
            ones(self.0[word % WORDS]).for_each(|bit| visit(64 * (word % WORDS) + bit));
        }
    }

    #[inline(always)]
    fn map(self, operation: impl Fn(u64) -> u64) -> Plane {
        self.zip(self, |word, _| operation(word))
    }

    #[inline(always)]
    fn zip(mut self, other: Plane, operation: impl Fn(u64, u64) -> u64) -> Plane {
        for word in 0..WORDS {
            self.0[word] = operation(self.0[word], other.0[word]);
        }
        self
    }
}

/// The places of the set bits.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

macro_rules! bitwise {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Plane {
            type Output = Plane;

            #[inline(always)]
            fn $method(self, other: Plane) -> Plane {
                self.zip(other, u64::$method)
            }
        }
    )*};
}

bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl BitOrAssign for Plane {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Plane) {
        *self = *self | other;
    }
}

impl Not for Plane {
    type Output = Plane;

    #[inline(always)]
    fn not(self) -> Plane {
        self ^ Plane::FULL
    }
}

/// Most rows are a word or two, for which a call of `memcpy` costs several times the copy.
#[inline(always)]
pub fn copy_row(from: &[u64], to: &mut [u64]) {
    match *from {
        [only] => to[0] = only,
        [first, second] => (to[0], to[1]) = (first, second),
        _ => to[..from.len()].copy_from_slice(from),
    }
}

/// Rows of `width` words each.
#[derive(Default)]
pub struct Rows {
    pub width: usize,
    pub words: Vec<u64>,
}

impl Rows {
    pub fn reset(&mut self, width: usize) {
        self.width = width;
        self.words.clear();
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[u64] {
        &self.words[index * self.width..][..self.width]
    }

    /// Bit `b` of word `word` of row `rows[lane]` becomes that lane of `planes[b]`.
    pub fn slice_word(&self, word: usize, rows: &[u32], planes: &mut [Plane; 64]) {
        for (group, rows) in rows.chunks(64).enumerate().take(WORDS) {
            for (plane, &row) in planes.iter_mut().zip(rows) {
                plane.0[group] = self.words[row as usize * self.width + word];
            }
        }
        transpose(planes);
    }

    /// The reverse, for consecutive rows. It spoils `planes`.
    pub fn unslice_word(&mut self, word: usize, rows: std::ops::Range<usize>, planes: &mut [Plane; 64]) {
        transpose(planes);
        for (lane, row) in rows.enumerate() {
            self.words[row * self.width + word] = planes[lane % 64].0[lane / 64];
        }
    }
}

/// Transposes eight 64 x 64 matrices at once, by swapping ever smaller blocks (Warren, Hacker's Delight, 7-3).
#[multiversion(targets = "simd")]
fn transpose(planes: &mut [Plane; 64]) {
    swap_blocks::<32>(planes);
    swap_blocks::<16>(planes);
    swap_blocks::<8>(planes);
    swap_blocks::<4>(planes);
    swap_blocks::<2>(planes);
    swap_blocks::<1>(planes);
}

#[inline(always)]
fn swap_blocks<const SIZE: usize>(planes: &mut [Plane; 64]) {
    // The lower `SIZE` bits of every `2 * SIZE`.
    let mask = u64::MAX / ((1 << SIZE) + 1);
    for pair in 0..32 {
        let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
        let swapped = planes[upper].zip(planes[upper + SIZE], |upper, lower| ((upper >> SIZE) ^ lower) & mask);
        planes[upper] = planes[upper] ^ swapped.map(|word| word << SIZE);
        planes[upper + SIZE] = planes[upper + SIZE] ^ swapped;
        // Keeps the compiler from vectorising across planes, with gathers, instead of within them.
        std::hint::black_box(());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slicing_puts_each_bit_in_its_lane_and_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        let count = LANES - 70;
        let mut rows = Rows { width: 2, words: (0..2 * count).map(|_| rng.u64(..)).collect() };
        let mut planes = [Plane::EMPTY; 64];
        rows.slice_word(1, &Vec::from_iter(0..count as u32), &mut planes);
        for (lane, bit) in itertools::iproduct!(0..count, 0..64) {
            assert_eq!(planes[bit].contains(lane), rows.row(lane)[1] >> bit & 1 == 1);
        }
        rows.unslice_word(0, 0..count, &mut planes);
        assert!((0..count).all(|lane| rows.row(lane)[0] == rows.row(lane)[1]));
        assert!((0..LANES).all(|lane| Plane::first(count).contains(lane) == (lane < count)));
    }
}
