//! The lexicographic method: words are numbered as first met, a user's keywords are a starting
//! centroid, and an item's distance from it is weighted by how alike the words are spelt.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::{Basis, Lists, Pick, Picks, Ranker, Row, User};
use crate::shortlist::{Candidate, Shortlist};
use crate::{Result, Runtime, buffer};

/// Stands in for a relevance or a count of equal words that is too small to divide by.
const FLOOR: f64 = 0.01;

/// Widens a bound by far more than rounding can move a sum, so that it loses no tie.
const SLACK: f64 = 1.0 + 1e-9;

const ITEMS_PER_CHECK: usize = 1 << 12;

pub struct Scorer<'a> {
    keywords: &'a Lists<'a>,
    items_with_word: Lists<'a>,
    /// Each word's characters.
    spellings: Lists<'a>,
    /// How many words the items have. Any later word is a user's own.
    known: u32,
    /// Each word's place between 0 and 1.
    codes: Vec<f64>,
    /// The code of each item's first word, side by side for a quick scan.
    first_codes: Vec<f64>,
    max_distance: f64,
}

pub struct Scratch {
    /// Bit `p % 64` is set for the items that have the user's keyword `p`. Most have none, and
    /// need no aligning.
    hits: Vec<u64>,
    aligned: Vec<u32>,
    /// Where each word stands in `aligned`. Stale for the words that are not in it.
    places: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Neighbour {
    item: u32,
    equal_words: u32,
    distance: f64,
}

impl Candidate for Neighbour {
    fn order(&self, other: &Self) -> Ordering {
        (self.distance.total_cmp(&other.distance))
            .then(other.equal_words.cmp(&self.equal_words))
            .then(self.item.cmp(&other.item))
    }
}

/// A user's keywords, with a value for each.
#[derive(PartialEq)]
struct Centroid<'a> {
    words: &'a [u32],
    values: Vec<f64>,
}

impl<'a> Scorer<'a> {
    /// `words` are the items' words, and after them those that only users have.
    pub fn new(words: &[&str], keywords: &'a Lists, max_distance: f64, runtime: &Runtime) -> Result<Self> {
        let known = keywords.entries.iter().max().map_or(0, |last| last + 1);
        let code = |word: u32| f64::from(word.min(known) + 1) / f64::from(known + 1);
        let first_code = |row: Row| row.entries.first().map_or(f64::INFINITY, |&word| code(word));
        let characters = (0..).zip(words).flat_map(|(word, text)| text.chars().map(move |c| (word, u32::from(c), 0)));
        Ok(Self {
            keywords,
            items_with_word: keywords.transposed(words.len(), runtime)?,
            spellings: Lists::from_cells(words.len(), characters, runtime)?,
            known,
            codes: buffer::collect((0..words.len() as u32).map(code))?,
            first_codes: buffer::collect(keywords.rows().map(first_code))?,
            max_distance,
        })
    }

    fn spelling(&self, word: u32) -> &[u32] {
        self.spellings.row(word as usize).entries
    }

    fn start<'u>(&self, words: &'u [u32]) -> Centroid<'u> {
        Centroid { words, values: words.iter().map(|&word| self.codes[word as usize]).collect() }
    }

    /// The words of `item` that are compared with `words`, once the shared ones are swapped
    /// into place.
    fn align<'s>(&'s self, words: &[u32], item: u32, scratch: &'s mut Scratch) -> &'s [u32] {
        let (own, hits) = (self.keywords.row(item as usize).entries, scratch.hits[item as usize]);
        let compared = own.len().min(words.len());
        if hits == 0 {
            return &own[..compared];
        }
        let Scratch { aligned, places, .. } = scratch;
        aligned.clear();
        aligned.extend_from_slice(own);
        for (place, &word) in (0..).zip(own) {
            places[word as usize] = place;
        }
        for p in (0..compared).filter(|&p| hits & bit(p) != 0) {
            let found = places[words[p] as usize] as usize;
            if aligned.get(found) == Some(&words[p]) {
                places[aligned[p] as usize] = found as u32;
                aligned.swap(p, found);
            }
        }
        &aligned[..compared]
    }

    /// Measures `item`, unless it has nothing to compare or lies beyond `bound`.
    fn measure(&self, centroid: &Centroid, item: u32, bound: f64, scratch: &mut Scratch) -> Option<Neighbour> {
        let shares_words = scratch.hits[item as usize] != 0;
        let aligned = self.align(centroid.words, item, scratch);
        let equal_words = if shares_words { equal(centroid.words, aligned).count() } else { 0 };
        let divisor = (equal_words as f64).max(FLOOR);
        let limit = (bound * divisor).powi(2) * SLACK;

        // Relevance is at most 1, so many items are out before any spelling is compared.
        let squares =
            (aligned.iter().zip(&centroid.values)).map(|(&word, value)| (self.codes[word as usize] - value).powi(2));
        if squares.clone().sum::<f64>() > limit {
            return None;
        }
        let mut sum = 0.0;
        for ((square, &word), &wanted) in squares.zip(aligned).zip(centroid.words) {
            if sum + square > limit {
                return None;
            }
            let relevance = relevance(self.spelling(wanted), self.spelling(word));
            sum += square / relevance.max(FLOOR);
        }
        let distance = sum.sqrt() / divisor;
        let neighbour = Neighbour { item, equal_words: equal_words as u32, distance };
        (!aligned.is_empty() && distance <= bound).then_some(neighbour)
    }

    /// The `n` of `items` that are nearest to `centroid`.
    fn nearest(
        &self,
        centroid: &Centroid,
        items: impl Iterator<Item = u32>,
        n: usize,
        scratch: &mut Scratch,
        runtime: &Runtime,
    ) -> Result<Vec<Neighbour>> {
        let mut shortlist = Shortlist::<Neighbour>::new(n)?;
        let Some(first_value) = centroid.values.first() else { return Ok(Vec::new()) };
        let mut bound = self.max_distance;
        for (count, item) in items.enumerate() {
            if count % ITEMS_PER_CHECK == 0 {
                runtime.check()?;
            }
            // The first word alone rules out most items that share none with the user.
            let gap = (self.first_codes[item as usize] - first_value).abs();
            if (scratch.hits[item as usize] == 0) & (gap > bound * FLOOR * SLACK) {
                continue;
            }
            if let Some(neighbour) = self.measure(centroid, item, bound, scratch) {
                shortlist.offer(neighbour);
                bound = shortlist.bar().map_or(bound, |last| last.distance);
            }
        }
        Ok(shortlist.finish())
    }

    /// The mean of `cluster`. A position that none of its items reaches keeps its value.
    fn recentre<'u>(&self, centroid: &Centroid<'u>, cluster: &[Neighbour], scratch: &mut Scratch) -> Centroid<'u> {
        // Whole numbers add up alike in any order, so an unchanged cluster has an unchanged mean.
        let mut totals = vec![(0u64, 0u64); centroid.words.len()];
        for member in cluster {
            let aligned = self.align(centroid.words, member.item, scratch);
            for ((sum, count), &word) in totals.iter_mut().zip(aligned) {
                *sum += u64::from(word) + 1;
                *count += 1;
            }
        }
        let mean = |((sum, count), &old): ((u64, u64), &f64)| match count {
            0 => old,
            _ => sum as f64 / (count * (u64::from(self.known) + 1)) as f64,
        };
        let values = totals.into_iter().zip(&centroid.values).map(mean).collect();
        Centroid { words: centroid.words, values }
    }

    /// Follows one user through the queue of clusters. A queued cluster has a single centroid
    /// and can only shrink, so users do not meet there and the loop ends. Returns the last centroid
    /// and cluster, and the items of the first.
    fn settle<'u>(
        &self,
        words: &'u [u32],
        n: usize,
        barred: &[bool],
        scratch: &mut Scratch,
        runtime: &Runtime,
    ) -> Result<(Centroid<'u>, Vec<Neighbour>, Vec<u32>)> {
        scratch.hits.fill(0);
        for (p, &word) in words.iter().enumerate() {
            for &item in self.items_with_word.row(word as usize).entries {
                scratch.hits[item as usize] |= bit(p);
            }
        }
        let mut centroid = self.start(words);
        let open = (0..barred.len() as u32).filter(|&item| !barred[item as usize]);
        let mut cluster = self.nearest(&centroid, open, n, scratch, runtime)?;
        let first_pass = buffer::collect(cluster.iter().map(|member| member.item))?;
        loop {
            let moved = self.recentre(&centroid, &cluster, scratch);
            if moved == centroid {
                return Ok((centroid, cluster, first_pass));
            }
            centroid = moved;
            let members = cluster.iter().map(|member| member.item);
            cluster = self.nearest(&centroid, members, n, scratch, runtime)?;
        }
    }
}

impl Ranker for Scorer<'_> {
    type Scratch = Scratch;

    fn scratch(&self) -> Result<Scratch> {
        let (hits, places) = (buffer::zeroed(self.keywords.len())?, buffer::zeroed(self.codes.len())?);
        Ok(Scratch { hits, aligned: Vec::new(), places })
    }

    fn rank(&self, user: User, n: usize, barred: &[bool], scratch: &mut Scratch, runtime: &Runtime) -> Result<Picks> {
        let (_, cluster, mut dropped) = self.settle(user.keywords, n, barred, scratch, runtime)?;
        let picks = buffer::collect(cluster.iter().map(|&Neighbour { item, distance, .. }| Pick {
            item,
            score: 0.0 - distance,
            reasons: equal(user.keywords, self.align(user.keywords, item, scratch)).collect(),
            because: None,
        }))?;
        let kept: HashSet<u32> = picks.iter().map(|pick| pick.item).collect();
        dropped.retain(|item| !kept.contains(item));
        Ok(Picks { basis: Basis::Keywords, picks, dropped })
    }
}

fn bit(position: usize) -> u64 {
    1 << (position % 64)
}

/// The values that stand at the same position in both lists.
fn equal<'a>(left: &'a [u32], right: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    left.iter().zip(right).filter(|(left, right)| left == right).map(|(&value, _)| value)
}

/// The share of the shorter word's characters that the other has in the same place.
fn relevance(left: &[u32], right: &[u32]) -> f64 {
    equal(left, right).count() as f64 / left.len().min(right.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relevance_counts_equal_characters() {
        let spell = |word: &str| word.chars().map(u32::from).collect::<Vec<_>>();
        for (left, right, expected) in [
            ("linux", "lists", 0.4),
            ("java", "javascript", 1.0),
            ("unix", "linux", 0.0),
            ("café", "cafe", 0.75),
            ("thread", "thread", 1.0),
        ] {
            assert_eq!(relevance(&spell(left), &spell(right)), expected);
        }
    }

    const A: &[u32] = &[2, 0];
    const B: &[u32] = &[7, 4];

    fn with_five_items(test: impl Fn(&Scorer, &mut Scratch, &Runtime)) {
        let words = &["linux", "threads", "posix", "rust", "lists", "java", "streams", "web", "python"];
        let keywords = Lists::borrowed(&[0, 3, 6, 9, 11, 12], &[0, 1, 2, 3, 4, 2, 5, 6, 7, 7, 0, 0], &[1; 12]);
        let runtime = Runtime::default();
        let scorer = Scorer::new(words, &keywords, f64::INFINITY, &runtime).unwrap();
        test(&scorer, &mut scorer.scratch().unwrap(), &runtime);
    }

    fn assert_close(found: &[f64], expected: &[f64]) {
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
    }

    #[test]
    fn distances_from_the_starting_centroids() {
        with_five_items(|scorer, scratch, _| {
            scratch.hits.fill(u64::MAX);
            for (words, expected) in [
                (A, [0.0, 0.702728, 745.355992, 5.555556, 49.690399]),
                (B, [846.197012, 4.444444, 2.222222, 0.702728, 777.777778]),
                (&[0, 8], [7.777778, 555.555556, 598.351645, 1.111111, 0.0]),
            ] {
                let centroid = scorer.start(words);
                let measure = |item| scorer.measure(&centroid, item, f64::INFINITY, scratch);
                let found = [0, 1, 2, 3, 4].map(measure).map(|found| found.unwrap().distance);
                assert_close(&found, &expected);
            }
        });
    }

    #[test]
    fn the_queue_moves_the_centroids() {
        with_five_items(|scorer, scratch, runtime| {
            let (none, taken) = ([false; 5], [true, true, false, true, false]);
            for (words, n, barred, first_pass, expected) in [
                (A, 2, none, &[0, 1][..], [1.0 / 3.0, 1.0 / 3.0]),
                (B, 2, none, &[3, 2], [8.0 / 9.0, 4.0 / 9.0]),
                (A, 3, none, &[0, 1, 3], [14.0 / 27.0, 7.0 / 27.0]),
                (B, 3, none, &[3, 2, 1], [20.0 / 27.0, 13.0 / 27.0]),
                (B, 3, taken, &[2, 4], [0.5, 7.0 / 9.0]),
            ] {
                let (centroid, _, found) = scorer.settle(words, n, &barred, scratch, runtime).unwrap();
                assert_eq!(found, first_pass);
                assert_close(&centroid.values, &expected);
            }
        });
    }
}
