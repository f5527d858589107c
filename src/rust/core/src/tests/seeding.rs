use crate::data::distinct;
use crate::family::Euclidean;
use crate::init::plus_plus;
use crate::random::{generator, Generator, Sampler};
use crate::Runtime;
use rand::Rng;

use super::cases::{self, on_every_runtime, Case, Kind};
use super::reference::distance;

pub fn plain_plus_plus(case: &Case, clusters: usize, candidates: usize, random: &mut Generator) -> Vec<u32> {
    let mut shares: Vec<f64> = (0..case.points.len()).map(|row| case.weight(row)).collect();
    let mut seeds = Vec::new();
    while seeds.len() < clusters {
        let mut try_one = || {
            let mut point = random.random::<f64>() * shares.iter().sum::<f64>();
            let drawn = shares.iter().position(|share| (point -= share, point < 0.0).1).unwrap();
            let to_drawn =
                case.points.iter().zip(0..).map(|(x, row)| case.weight(row) * distance(x, &case.points[drawn]));
            let after: Vec<f64> =
                to_drawn.zip(&shares).map(|(new, &old)| if seeds.is_empty() { new } else { new.min(old) }).collect();
            (shares.iter().zip(&after).map(|(old, new)| old - new).sum::<f64>(), drawn as u32, after)
        };
        let tries = (0..if seeds.is_empty() { 1 } else { candidates }).map(|_| try_one());
        let (_, seed, after) = tries.reduce(|best, next| if next.0 > best.0 { next } else { best }).unwrap();
        seeds.push(seed);
        shares = after;
    }
    seeds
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
