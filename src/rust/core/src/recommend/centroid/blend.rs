//! How much readers, titles and tags count. That differs so much between catalogues that each model
//! learns it, by hiding a fifth of some readers' items and trying to find them again.

use std::array;

use rand::Rng;
use rand_pcg::Pcg32;

use super::taste::{Spaces, Taste, Terms, dot, liked};
use super::{Power, Settings, WordIndex, inverse};
use crate::recommend::{Histories, Lists, ReaderIndex, Row, User, best, set_all};
use crate::{Result, Runtime, buffer};

/// A trial hides one of this many parts of a library.
const FOLDS: u64 = 5;

/// With fewer readers to try, the blend stays as it is.
const LEAST_READERS: usize = 50;

/// Trials are dearer in large models, which run half as many.
const MOST_TRIALS: usize = 2_000;
const LARGE: usize = 1_000_000;

/// A trial keeps only the items that could come near the top of a list.
const CANDIDATES: usize = 150;

/// The precision of the normal prior about the starting blend.
const PRIOR: f64 = 4.0;

/// Keeps a hidden item that nothing points to from having no chance at all.
const FLOOR: f64 = 0.01;

const STEPS: usize = 8;

/// An item's score is the sum over its terms of `weight * (1 + audience)^popularity * term`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Blend {
    pub weights: Terms,
    pub popularity: Terms,
}

impl Blend {
    /// What each item's terms are multiplied by.
    pub(super) fn factors(&self, audiences: &[f64]) -> Result<Vec<Terms>> {
        let ([a, b, c], [mut p, mut q, mut r]) = (self.weights, self.popularity.map(Power::new));
        buffer::collect(audiences.iter().map(|&audience| [a * p.of(audience), b * q.of(audience), c * r.of(audience)]))
    }

    /// The blend near this one under which hidden items are likeliest. It draws no random numbers,
    /// and does not depend on the order of the readers.
    pub fn learn(self, words: &WordIndex, libraries: &Lists, settings: Settings, runtime: &Runtime) -> Result<Self> {
        let mut readers = buffer::collect(libraries.rows().map(fingerprint).zip(0..libraries.len()))?;
        readers.retain(|&(_, reader)| liked(libraries.row(reader)).nth(1).is_some());
        if readers.len() < LEAST_READERS {
            return Ok(self);
        }
        readers.sort_unstable();
        let most = if libraries.entries.len() > LARGE { MOST_TRIALS / 2 } else { MOST_TRIALS };
        readers.truncate(most);

        let mut trials = Vec::new();
        for fold in (0..FOLDS).take(most.div_ceil(readers.len())) {
            trials.extend(run_trials(words, libraries, &readers, fold, settings, runtime)?.into_iter().flatten());
        }
        if trials.len() < LEAST_READERS {
            return Ok(self);
        }
        self.fit(&trials, runtime)
    }

    /// Fisher scoring, where an item's chance of being a hidden one is proportional to a power of its score.
    fn fit(self, trials: &[Trial], runtime: &Runtime) -> Result<Self> {
        const NANOS_PER_TRIAL: usize = 50 * CANDIDATES;
        // Popularity is measured from its mean, so that it does not trade off against the weights.
        let mean_fame = |trial: &Trial| trial.iter().map(|entrant| entrant.fame).sum::<f64>() / trial.len() as f64;
        let centre = trials.iter().map(mean_fame).sum::<f64>() / trials.len() as f64;
        let ([readers, title, tags], [p, q, r]) = (self.weights.map(f64::ln), self.popularity);
        let start = [readers, title, tags, p, q, r, 1.5];

        let mut point = start;
        for _ in 0..STEPS {
            let parts =
                runtime.map(trials.iter(), trials.len() * NANOS_PER_TRIAL, |trial| Ok(slopes(trial, point, centre)))?;
            let mut slope: Point = array::from_fn(|i| PRIOR * (start[i] - point[i]));
            let mut information: [Point; 7] = array::from_fn(|i| array::from_fn(|j| if i == j { PRIOR } else { 0.0 }));
            for (own_slope, own_information) in parts {
                add(&mut slope, own_slope, 1.0);
                information.iter_mut().zip(own_information).for_each(|(sum, row)| add(sum, row, 1.0));
            }
            let step = solve(information, slope);
            // Far from the optimum a whole step overshoots.
            add(&mut point, step, step.iter().fold(1.0, |longest, part| part.abs().max(longest)).recip());
        }
        let popularity: Terms = array::from_fn(|term| point[3 + term]);
        Ok(Self { weights: array::from_fn(|term| (point[term] - centre * popularity[term]).exp()), popularity })
    }
}

/// The logarithms of the weights, the exponents of popularity, and the power of the score.
type Point = [f64; 7];

/// One reader's candidates, of which at least one is hidden.
type Trial = Vec<Entrant>;

struct Entrant {
    terms: Terms,
    /// The logarithm of 1 + its audience.
    fame: f64,
    /// How much it counts if it is hidden, and else 0.
    gain: f64,
}

/// Hides part `fold` of the library of each of `readers`, who come with their fingerprints.
fn run_trials(
    words: &WordIndex,
    libraries: &Lists,
    readers: &[(u64, usize)],
    fold: u64,
    settings: Settings,
    runtime: &Runtime,
) -> Result<Vec<Option<Trial>>> {
    const NANOS_PER_TRIAL: usize = 100_000;
    let items = words.keywords.len();
    let mut prints = buffer::filled(libraries.len(), None)?;
    readers.iter().for_each(|&(print, reader)| prints[reader] = Some(print));
    let is_hidden = |reader: usize, item: u32| prints[reader].is_some_and(|print| mix(print, item) % FOLDS == fold);
    let shown = libraries.cells().filter(|&(reader, item, _)| !is_hidden(reader as usize, item));
    let index = ReaderIndex::new(Lists::from_cells(libraries.len(), shown, runtime)?, items, runtime)?;
    let histories = Histories::new(index, Lists::borrowed(&[0], &[], &[]), &[], runtime)?;
    let spaces = Spaces::new(words, &histories, settings)?;

    let scratch = || Ok((Taste::new(&spaces)?, buffer::zeroed::<Terms>(items)?));
    runtime.plan(readers.len());
    runtime.map_with(readers.iter(), readers.len() * NANOS_PER_TRIAL, scratch, |(taste, terms), &(_, reader)| {
        runtime.advance(1);
        let seen = histories.library(reader);
        let hidden: Vec<_> = liked(libraries.row(reader)).filter(|own| is_hidden(reader, own.item)).collect();
        if hidden.is_empty() {
            return Ok(None);
        }
        let user = User { keywords: &[], seen, reader: Some(reader), excluded: &[] };
        taste.place(&spaces, &liked(seen).collect::<Vec<_>>(), user)?;
        terms.iter_mut().zip(taste.terms(&spaces)).for_each(|(slot, found)| *slot = found);
        set_all(terms, seen.entries, [0.0; 3]);

        // Every term has a say in who is a candidate, whatever it turns out to be worth.
        let tops = terms.iter().fold([0.0; 3], |tops: Terms, terms| array::from_fn(|term| tops[term].max(terms[term])));
        let say = [3.0 * inverse(tops[0]), inverse(tops[1]), inverse(tops[2])];
        let candidates = best(terms.iter().map(|&terms| dot(terms, say)), CANDIDATES, |_| true)?;
        // As in nDCG, a reader with many hidden items counts for only a little more.
        let discount = hidden.iter().map(|own| own.weight).sum::<f64>().max(1.0).powf(-0.7);
        let gain = |item| hidden.binary_search_by_key(&item, |own| own.item).map_or(0.0, |at| hidden[at].weight);
        let trial = buffer::collect(candidates.iter().map(|found| Entrant {
            terms: terms[found.item as usize],
            fame: histories.audiences[found.item as usize].ceil().ln_1p(),
            gain: discount * gain(found.item),
        }))?;
        Ok(trial.iter().any(|entrant| entrant.gain > 0.0).then_some(trial))
    })
}

/// The gradient of a trial's log-likelihood at `point`, and its Fisher information.
fn slopes(trial: &Trial, point: Point, centre: f64) -> (Point, [Point; 7]) {
    let power = point[6];
    let (mut observed, mut expected, mut moments) = ([0.0; 7], [0.0; 7], [[0.0; 7]; 7]);
    let (mut gains, mut total) = (0.0, 0.0);
    for entrant in trial {
        let fame = entrant.fame - centre;
        let parts: Terms = array::from_fn(|term| entrant.terms[term] * (point[term] + point[3 + term] * fame).exp());
        let score = FLOOR + parts.iter().sum::<f64>();
        let ([a, b, c], log_score) = (parts.map(|part| power * part / score), score.ln());
        let gradient = [a, b, c, a * fame, b * fame, c * fame, log_score];
        let odds = (power * log_score).exp();
        add(&mut observed, gradient, entrant.gain);
        add(&mut expected, gradient, odds);
        moments.iter_mut().zip(gradient).for_each(|(row, value)| add(row, gradient, odds * value));
        gains += entrant.gain;
        total += odds;
    }
    let mean = expected.map(|sum| sum / total);
    add(&mut observed, mean, -gains);
    (observed, array::from_fn(|i| array::from_fn(|j| gains * (moments[i][j] / total - mean[i] * mean[j]))))
}

fn add(sum: &mut Point, values: Point, factor: f64) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Gauss-Jordan elimination. A positive definite matrix needs no pivoting.
fn solve(mut matrix: [Point; 7], mut right: Point) -> Point {
    for pivot in 0..right.len() {
        let row = matrix[pivot];
        for other in (0..right.len()).filter(|&other| other != pivot) {
            let factor = -matrix[other][pivot] / row[pivot];
            add(&mut matrix[other], row, factor);
            right[other] += factor * right[pivot];
        }
    }
    array::from_fn(|i| right[i] / matrix[i][i])
}

fn fingerprint(library: Row) -> u64 {
    library.marked().fold(0, |print, (item, mark)| mix(print ^ u64::from(mark), item))
}

/// A hash that is the same on every platform and in every release.
fn mix(state: u64, item: u32) -> u64 {
    Pcg32::new(state, item.into()).next_u64()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_fit_recovers_the_blend_that_drew_the_hidden_items() {
        let truth = Blend { weights: [1.0, 0.1, 3.0], popularity: [-0.2, 0.0, 0.3] };
        let mut random = Pcg32::new(1, 1);
        let mut entrant = || {
            let (terms, fame) = (array::from_fn(|_| random.random::<f64>().powi(4)), random.random_range(0.0..4.0));
            let factors = array::from_fn(|term| truth.weights[term] * f64::exp(truth.popularity[term] * fame));
            Entrant { terms, fame, gain: dot(terms, factors).powi(2) }
        };
        let trials: Vec<Trial> = (0..200).map(|_| (0..50).map(|_| entrant()).collect()).collect();
        let start = Blend { weights: [1.0; 3], popularity: [0.0; 3] };
        let Blend { weights, popularity } = start.fit(&trials, &Runtime::default()).unwrap();
        assert!((weights[2] / weights[0] - 3.0).abs() < 0.2 && weights[1] < 0.2 * weights[0], "{weights:?}");
        assert!((popularity[0] + 0.2).abs() < 0.03 && (popularity[2] - 0.3).abs() < 0.03, "{popularity:?}");
    }
}
