//! Items as sparse vectors over one kind of feature: their words, or their readers.

use super::{Blend, Weighted};
use crate::recommend::Lists;
use crate::{buffer, Result};

/// Item `i` has the value `weights[f] * scales[i]` at each feature `f` that it lists, so no
/// value is stored for a pair of item and feature.
pub struct Space<'a> {
    features_of: &'a Lists,
    items_with: &'a Lists,
    weights: Vec<f64>,
    /// Brings each item to length 1, or is 0 where it has no features.
    scales: Vec<f64>,
}

/// A sparse vector in a space, which keeps its buffers from one use to the next.
pub struct Centroid {
    /// Zero but for the features in `support`.
    values: Vec<f64>,
    /// How many members have each feature.
    counts: Vec<u32>,
    support: Vec<u32>,
}

impl<'a> Space<'a> {
    /// `weight` takes the number of items that have a feature.
    pub fn new(features_of: &'a Lists, items_with: &'a Lists, weight: impl Fn(f64) -> f64) -> Result<Self> {
        let weights = buffer::collect(items_with.rows().map(|items| weight(items.len() as f64)))?;
        let scales = buffer::collect(
            features_of
                .rows()
                .map(|features| inverse_length(features.iter().map(|&feature| weights[feature as usize]))),
        )?;
        Ok(Self { features_of, items_with, weights, scales })
    }

    pub fn centroid(&self) -> Result<Centroid> {
        let features = self.weights.len();
        Ok(Centroid {
            values: buffer::zeroed(features)?,
            counts: buffer::zeroed(features)?,
            support: buffer::with_capacity(features)?,
        })
    }

    /// Moves `centroid` to the weighted mean of `members`, stresses its weighty and its common
    /// features as `blend` says, and brings it to length 1.
    ///
    /// Where the members cannot be recommended, `outward` drops the features that no other item
    /// has. These lead nowhere, and one of them, the user as a reader, would dwarf the rest.
    pub fn centre(&self, centroid: &mut Centroid, members: &[Weighted], blend: Blend, outward: bool) {
        let Centroid { values, counts, support } = centroid;
        for feature in support.drain(..) {
            values[feature as usize] = 0.0;
        }
        for member in members {
            let share = member.weight * self.scales[member.item as usize];
            for &feature in self.features_of.row(member.item) {
                if counts[feature as usize] == 0 {
                    support.push(feature);
                }
                counts[feature as usize] += 1;
                values[feature as usize] += share;
            }
        }
        support.retain(|&feature| {
            let f = feature as usize;
            let count = std::mem::take(&mut counts[f]) as usize;
            let keep = !outward || count < self.items_with.row(feature).len();
            let stressed = || values[f].powf(blend.sharpness) * self.weights[f].powf(blend.contrast);
            values[f] = if keep { stressed() } else { 0.0 };
            keep
        });
        let scale = inverse_length(support.iter().map(|&feature| values[feature as usize]));
        for &feature in support.iter() {
            values[feature as usize] *= scale;
        }
    }

    /// Adds `factor` times each item's cosine with `centroid` to `scores`. `sums` is scratch
    /// space, zero before and after.
    pub fn add_cosines(&self, centroid: &Centroid, factor: f64, sums: &mut [f64], scores: &mut [f64]) {
        for &feature in &centroid.support {
            let product = centroid.values[feature as usize] * self.weights[feature as usize];
            add_to_each(sums, self.items_with.row(feature), factor * product);
        }
        for ((score, sum), scale) in scores.iter_mut().zip(sums).zip(&self.scales) {
            *score += std::mem::take(sum) * scale;
        }
    }

    /// The part of an item's cosine with `centroid` that one of its features gives.
    pub fn contribution(&self, centroid: &Centroid, item: u32, feature: u32) -> f64 {
        let feature = feature as usize;
        centroid.values[feature] * self.weights[feature] * self.scales[item as usize]
    }
}

pub fn add_to_each(sums: &mut [f64], items: &[u32], amount: f64) {
    for &item in items {
        sums[item as usize] += amount;
    }
}

fn inverse_length(values: impl Iterator<Item = f64>) -> f64 {
    let square: f64 = values.map(|value| value * value).sum();
    if square > 0.0 {
        square.sqrt().recip()
    } else {
        0.0
    }
}
