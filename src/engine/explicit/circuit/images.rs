//! The keys of packed states under SYMMETRY and VIEW: the least fingerprint among the permutations.
//!
//! A fingerprint is the XOR of a key for each set bit, and permuting a state only changes the keys. So eight
//! permutations take one vector operation for each bit that a step flips, or in which a row differs from the one before.

use super::firing::Edges;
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

    pub fn of_rows(&self, rows: &Rows, keys: &mut [u64]) {
        let mut images = Vec::new();
        keys.fill(u64::MAX);
        for group in &self.0 {
            row_images(group, rows, &mut images);
            lower_to_least(&images, keys);
        }
    }

    /// The keys of the successors along the edges, which need not be built. `images` is scratch space.
    pub fn of_edges(&self, parents: &Rows, edges: &Edges, images: &mut [Vec<Plane>; 2], keys: &mut [u64]) {
        let [sources, targets] = images;
        keys.fill(u64::MAX);
        for group in &self.0 {
            row_images(group, parents, sources);
            edge_images(group, sources, edges, targets);
            lower_to_least(targets, keys);
        }
    }
}

#[multiversion(targets = "simd")]
fn row_images(group: &Group, rows: &Rows, images: &mut Vec<Plane>) {
    let empty = vec![0; rows.width];
    let (mut previous, mut image) = (&empty[..], group.base);
    images.clear();
    for row in rows.words.chunks_exact(rows.width) {
        for word in 0..row.len() {
            for bit in ones(previous[word] ^ row[word]) {
                image = image ^ group.keys[64 * word + bit];
            }
        }
        images.push(image);
        previous = row;
    }
}

#[multiversion(targets = "simd")]
fn edge_images(group: &Group, sources: &[Plane], edges: &Edges, targets: &mut Vec<Plane>) {
    targets.resize(edges.len(), Plane::EMPTY);
    for (edge, &parent) in edges.parents.iter().enumerate() {
        targets[edge] = sources[parent as usize];
    }
    for flip in &edges.flips {
        targets[flip.edge as usize] = targets[flip.edge as usize] ^ group.keys[flip.slot as usize];
    }
}

#[multiversion(targets = "simd")]
fn lower_to_least(images: &[Plane], keys: &mut [u64]) {
    for (index, image) in images.iter().enumerate() {
        keys[index] = image.0.iter().fold(keys[index], |least, &print| least.min(print));
    }
}
