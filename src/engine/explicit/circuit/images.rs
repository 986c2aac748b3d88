//! The keys of packed states under SYMMETRY and VIEW: the least fingerprint among the permutations.
//!
//! A fingerprint is the XOR of a key for each set bit, and permuting a state only changes the keys. So eight
//! permutations take one vector operation for each bit in which a row differs from the one before.

use super::plane::{Plane, Rows, ones};
use crate::encode::{Fact, Layout, View};
use crate::value::Value;
use itertools::Itertools;
use multiversion::multiversion;

/// For eight permutations: the fingerprints of the empty row, and the keys of each bit.
struct Group {
    base: Plane,
    keys: Vec<Plane>,
}

pub struct ImageKeys(Vec<Group>);

impl ImageKeys {
    /// With a view, the rows hold its facts instead of the state. `None` if every state is its own key.
    pub fn new(layout: &Layout, view: Option<&View>, symmetry: &[Value]) -> Option<ImageKeys> {
        if view.is_none() && symmetry.is_empty() {
            return None;
        }
        let under = |permutation: Option<&Value>| {
            let key = |fact: &Fact| permutation.map_or_else(|| fact.key(), |images| fact.permuted(images).key());
            match view {
                Some(view) => (0, view.facts.iter().map(|(fact, _)| key(fact)).collect()),
                None => layout.keys_under(permutation),
            }
        };
        let all: Vec<(u64, Vec<u64>)> = [None].into_iter().chain(symmetry.iter().map(Some)).map(under).collect();
        let groups = all.chunks(8).map(|group| Group {
            base: Plane(std::array::from_fn(|member| group[member % group.len()].0)),
            keys: (0..group[0].1.len())
                .map(|bit| Plane(std::array::from_fn(|member| group[member % group.len()].1[bit])))
                .collect(),
        });
        Some(ImageKeys(groups.collect_vec()))
    }

    pub fn keys(&self, rows: &Rows, keys: &mut [u64]) {
        keys.fill(u64::MAX);
        self.0.iter().for_each(|group| lower_to_least(group, rows, keys));
    }
}

#[multiversion(targets = "simd")]
fn lower_to_least(group: &Group, rows: &Rows, keys: &mut [u64]) {
    let empty = vec![0; rows.width];
    let (mut previous, mut images) = (&empty[..], group.base);
    for (row, key) in rows.words.chunks_exact(rows.width).zip(keys) {
        for (word, (old, new)) in previous.iter().zip(row).enumerate() {
            ones(old ^ new).for_each(|bit| images = images ^ group.keys[64 * word + bit]);
        }
        *key = images.0.into_iter().fold(*key, u64::min);
        previous = row;
    }
}
