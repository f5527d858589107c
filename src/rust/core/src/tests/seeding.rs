use crate::Runtime;
use crate::data::distinct;
use crate::family::Euclidean;
use crate::init::plus_plus;
use crate::init::plus_plus::envelope::{Envelope, draw_by_weight};
use crate::kernel::BATCH;
use crate::random::{Generator, Sampler, generator};
use ndarray::Array3;
use rand::RngExt;

use super::cases::{self, Case, Kind, on_every_runtime};
use super::reference::distance;

/// Takes every distance at every step, and shares with the engine only the envelope that proposes rows.
pub fn plain_plus_plus(case: &Case, clusters: usize, candidates: usize, random: &mut Generator) -> Vec<u32> {
    let shares_from = |seed: u32| -> Vec<f64> {
        let rows = case.points.iter().zip(0..);
        rows.map(|(x, row)| case.weight(row) * distance(x, &case.points[seed as usize])).collect()
    };
    let envelope_over = |shares: &[f64]| {
        let heights = shares.chunks(BATCH).map(|batch| batch.iter().fold(0.0, |most, &share| share.max(most)));
        Envelope::new(shares.len(), heights.collect()).unwrap()
    };
    let mut seeds = vec![draw_by_weight(&case.dense(&Runtime::default()), random)];
    let mut shares = shares_from(seeds[0]);
    let mut envelope = envelope_over(&shares);
    while seeds.len() < clusters {
        let mut try_one = || loop {
            let Some(drawn) = envelope.draw(random, |row, level| Ok(level < shares[row])).unwrap() else {
                envelope = envelope_over(&shares);
                continue;
            };
            let after: Vec<f64> = shares_from(drawn).iter().zip(&shares).map(|(new, &old)| new.min(old)).collect();
            break (shares.iter().zip(&after).map(|(old, new)| old - new).sum::<f64>(), drawn, after);
        };
        let tries = (0..candidates).map(|_| try_one());
        let (_, seed, after) = tries.reduce(|best, next| if next.0 > best.0 { next } else { best }).unwrap();
        seeds.push(seed);
        shares = after;
    }
    seeds
}

#[test]
fn plus_plus_draws_in_proportion_to_weight_and_squared_distance() {
    // Rows of one kind lie together, so that the batches differ. The far kind makes the first envelope far too high.
    const PLACES: [f64; 5] = [0.0, 1.0, 3.0, 7.0, 1e3];
    const DRAWS: u64 = 20_000;
    let kind = |row: usize| [50, 70, 140, 149].partition_point(|&end| end <= row);
    let mut case = Case::new(1, Kind::Noise, 150, 1, true);
    case.points.iter_mut().zip(0..).for_each(|(point, row)| point[0] = PLACES[kind(row)]);
    let chance = |next: usize, seeds: &[usize]| {
        let to_seeds = |of: usize| seeds.iter().map(|&seed| (PLACES[of] - PLACES[seed]).powi(2)).reduce(f64::min);
        let share = |row: usize| case.weight(row) * to_seeds(kind(row)).unwrap_or(1.0);
        (0..150).filter(|&row| kind(row) == next).map(share).sum::<f64>() / (0..150).map(share).sum::<f64>()
    };
    let (runtime, mut counts) = (Runtime::default(), Array3::<f64>::zeros((5, 5, 5)));
    let rows = case.dense(&runtime);
    for stream in 0..DRAWS {
        let seeds = plus_plus::choose::<_, Euclidean>(&rows, 3, 1, &mut generator(1, stream), &runtime).unwrap();
        counts[[0, 1, 2].map(|at| kind(seeds[at] as usize))] += 1.0;
    }
    for ((a, b, c), count) in counts.indexed_iter() {
        let expected = DRAWS as f64 * chance(a, &[]) * chance(b, &[a]) * chance(c, &[a, b]);
        assert!((count - expected).abs() <= 4.5 * expected.sqrt().max(0.5), "{count} of {a}, {b}, {c}, not {expected}");
    }
}

#[test]
fn plus_plus_equals_a_plain_loop() {
    for (mut case, clusters, name) in cases::all() {
        let (clusters, candidates) = (case.distinct_rows(clusters).len(), case.random.random_range(1..6));
        // Where two candidates gain alike but for rounding, either is right, though the choice must
        // not depend on the runtime.
        let has_ties = ["Grid", "NearTies", "Outliers"].iter().any(|kind| name.starts_with(kind))
            || clusters > case.points.len() / 30;
        let mut expected = (!has_ties).then(|| plain_plus_plus(&case, clusters, candidates, &mut generator(1, 2)));
        on_every_runtime(|runtime| {
            let rows = case.dense(runtime);
            let seeds =
                plus_plus::choose::<_, Euclidean>(&rows, clusters, candidates, &mut generator(1, 2), runtime).unwrap();
            assert_eq!(distinct::count_up_to(&rows, seeds.iter().map(|&row| row as usize), clusters), Ok(clusters));
            assert_eq!(*expected.get_or_insert_with(|| seeds.clone()), seeds, "{name} on {}", runtime.isa.name());
        });
    }
}

#[test]
fn distinct_rows_are_the_first_occurrences() {
    let mut case = Case::new(1, Kind::Grid, 40_000, 3, false);
    case.points[..2].clone_from_slice(&[vec![0.0; 3], vec![-0.0; 3]]);
    let is_first = |&row: &u32| !case.points[..row as usize].contains(&case.points[row as usize]);
    let expected: Vec<u32> = (0..40_000).filter(is_first).collect();
    on_every_runtime(|runtime| assert_eq!(distinct::all(&case.dense(runtime), runtime).unwrap(), expected));
    assert_eq!(distinct::all(&case.sparse(&Runtime::default()), &Runtime::default()).unwrap(), expected);
}

#[test]
fn a_full_sample_is_a_permutation() {
    let mut drawn = Sampler::sample(&mut generator(3, 4), 100, 100).unwrap();
    assert!(!drawn.is_sorted());
    drawn.sort_unstable();
    assert_eq!(drawn, (0..100).collect::<Vec<_>>());
}
