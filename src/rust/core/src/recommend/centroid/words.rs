//! Items as sparse vectors of their words, and the centroid of a cluster of them.

use std::borrow::Cow;
use std::ops::Range;

use super::kin;
use crate::recommend::tokens::{IN_TAGS, IN_TITLE};
use crate::recommend::{Lists, Row, Weighted};
use crate::{Result, Runtime, buffer};

/// Words that a user may search for, but that link no items. They cannot be told by frequency, as
/// a genre can be commoner than "the".
const FILLERS: [&str; 20] = [
    "a", "an", "and", "are", "as", "at", "by", "for", "from", "in", "into", "is", "no", "not", "of", "on", "or", "the",
    "to", "with",
];

/// For each mark of a keyword, whether it counts towards the title and towards the tags.
const PARTS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

/// An item's vector has `weights[w]` times its scale at each word `w` that it lists, so no value
/// is stored for a pair of item and word.
pub struct WordIndex<'a> {
    /// Each item's distinct words.
    pub keywords: Lists<'a>,
    /// Each word's items.
    pub postings: Lists<'a>,
    pub weights: Cow<'a, [f64]>,
    /// Three for each item, which bring its title, its tags and all its words to length 1.
    pub scales: Cow<'a, [f64]>,
    /// The items most like each item, marked with the cosine.
    pub kin: Lists<'a>,
}

impl<'a> WordIndex<'a> {
    pub fn new(words: &[&str], keywords: Lists<'a>, runtime: &Runtime) -> Result<Self> {
        let postings = keywords.transposed(words.len(), runtime)?;
        let rarity = |items: Row| ((1 + keywords.len()) as f64 / (1 + items.len()) as f64).ln() + 1.0;
        let weight = |(word, items)| if FILLERS.contains(word) { 0.0 } else { rarity(items) };
        let weights = buffer::collect(words.iter().zip(postings.rows()).map(weight))?;

        let mut scales = buffer::with_capacity(3 * keywords.len())?;
        for own in keywords.rows() {
            scales.extend([IN_TITLE, IN_TAGS, IN_TITLE | IN_TAGS].map(|part| {
                let in_part = own.marked().filter(|(_, mark)| mark & part != 0);
                inverse_length(in_part.map(|(word, _)| weights[word as usize]))
            }));
        }
        let kin = Lists::borrowed(&[0], &[], &[]);
        let mut index = Self { keywords, postings, weights: weights.into(), scales: scales.into(), kin };
        index.kin = kin::find(&index, runtime)?;
        Ok(index)
    }

    /// What brings all the words of `item` to length 1, or 0 if it has none.
    pub(super) fn scale(&self, item: usize) -> f64 {
        self.scales[3 * item + 2]
    }

    /// What sharing `word` with a user is worth: its inverse document frequency as in BM25, or 0
    /// if no item has it.
    pub(super) fn worth(&self, word: u32) -> f64 {
        if word as usize >= self.postings.len() {
            return 0.0;
        }
        let uses = self.postings.row(word as usize).len() as f64;
        ((self.keywords.len() as f64 - uses + 0.5) / (uses + 0.5)).ln_1p()
    }

    /// Sets each item's value to `factor` times the worth of the `keywords` that it has.
    pub(super) fn match_keywords(&self, keywords: &[u32], factor: f64, matches: &mut [f64]) {
        matches.fill(0.0);
        for &word in keywords.iter().filter(|&&word| (word as usize) < self.postings.len()) {
            let amount = factor * self.worth(word);
            for &item in self.postings.row(word as usize).entries {
                matches[item as usize] += amount;
            }
        }
    }
}

/// A cluster's centroid among words. It keeps its buffers from one use to the next.
pub(super) struct WordCentroid {
    /// In the order of the words.
    axes: Vec<Axis>,
    /// Each member's share of each word's value, grouped by word.
    sources: Vec<(u32, Weighted)>,
    /// Each item's dot product with the centroid, over its title and over its tags.
    products: Vec<[f64; 2]>,
}

struct Axis {
    word: u32,
    /// The centroid's value times the word's weight.
    value: f64,
    sources: Range<usize>,
}

impl WordCentroid {
    pub fn new(index: &WordIndex) -> Result<Self> {
        Ok(Self { axes: Vec::new(), sources: Vec::new(), products: buffer::zeroed(index.keywords.len())? })
    }

    /// Moves to the weighted mean of `members`, stresses its rare words, comes to
    /// `length`, and measures every item.
    ///
    /// Where the members cannot be recommended, `outward` drops the words that no other item has.
    pub fn place(&mut self, index: &WordIndex, members: &[Weighted], outward: bool, contrast: f64, length: f64) {
        self.sources.clear();
        for &Weighted { item, weight } in members {
            let source = Weighted { item, weight: weight * index.scale(item as usize) };
            let words = index.keywords.row(item as usize).entries.iter();
            self.sources.extend(words.filter(|&&word| index.weights[word as usize] > 0.0).map(|&word| (word, source)));
        }
        self.sources.sort_unstable_by_key(|(word, source)| (*word, source.item));

        self.axes.clear();
        let mut end = 0;
        for group in self.sources.chunk_by_mut(|left, right| left.0 == right.0) {
            let (word, sources) = (group[0].0, end..end + group.len());
            end = sources.end;
            if outward && group.len() == index.postings.row(word as usize).len() {
                continue;
            }
            let total: f64 = group.iter().map(|(_, source)| source.weight).sum();
            group.iter_mut().for_each(|(_, source)| source.weight /= total);
            let value = total * index.weights[word as usize].powf(contrast);
            self.axes.push(Axis { word, value, sources });
        }

        let scale = length * inverse_length(self.axes.iter().map(|axis| axis.value));
        self.products.fill([0.0; 2]);
        for axis in &mut self.axes {
            axis.value *= scale * index.weights[axis.word as usize];
            let amounts = PARTS.map(|parts| parts.map(|part| part * axis.value));
            for (item, mark) in index.postings.row(axis.word as usize).marked() {
                let (product, amount) = (&mut self.products[item as usize], amounts[usize::from(mark & 3)]);
                *product = [product[0] + amount[0], product[1] + amount[1]];
            }
        }
    }

    /// The cosines of each item's title and tags.
    pub fn cosines<'a>(&'a self, index: &'a WordIndex) -> impl Iterator<Item = [f64; 2]> + 'a {
        let scaled = |(product, scales): (&[f64; 2], &[f64; 3])| [product[0] * scales[0], product[1] * scales[1]];
        self.products.iter().zip(index.scales.as_chunks().0).map(scaled)
    }

    /// For each word of `item` that the centroid has: the word, what it adds to a score in which
    /// the two cosines have `factors`, and the members' shares of that.
    pub fn gains<'a>(
        &'a self,
        index: &'a WordIndex,
        item: usize,
        factors: [f64; 2],
    ) -> impl Iterator<Item = (u32, f64, impl Iterator<Item = Weighted> + 'a)> + 'a {
        index.keywords.row(item).marked().filter_map(move |(word, mark)| {
            let axis = &self.axes[self.axes.binary_search_by_key(&word, |axis| axis.word).ok()?];
            let part = |part: usize| PARTS[usize::from(mark & 3)][part] * factors[part] * index.scales[3 * item + part];
            let sources = self.sources[axis.sources.clone()].iter().map(|&(_, source)| source);
            Some((word, axis.value * (part(0) + part(1)), sources))
        })
    }
}

fn inverse_length(values: impl Iterator<Item = f64>) -> f64 {
    super::inverse(values.map(|value| value * value).sum::<f64>().sqrt())
}
