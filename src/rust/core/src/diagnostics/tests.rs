use rand::RngExt;

use super::{gap, silhouette};
use crate::data::{Dense, Table, Weights};
use crate::family::{Dissimilarity, jaccard};
use crate::random::generator;
use crate::simd::Isa;
use crate::{Partition, Runtime};

const COUNT: usize = 77;

/// Rows, and two ways to label them.
fn case(dim: usize) -> (Dense, [Vec<u32>; 2]) {
    let mut generator = generator(1, dim as u64);
    let values: Vec<f64> = (0..COUNT * dim).map(|_| generator.random()).collect();
    let rows = Dense::load(&Table::of_matrix(&values, COUNT), Weights::EQUAL, &Runtime::default()).unwrap();
    (rows, [2, 7].map(|clusters| (0..COUNT).map(|_| generator.random_range(0..clusters)).collect()))
}

fn plain_distance(distance: Dissimilarity, a: &[f64], b: &[f64]) -> f64 {
    let sum = |term: fn(f64, f64) -> f64| a.iter().zip(b).map(|(&a, &b)| term(a, b)).sum::<f64>();
    match distance {
        Dissimilarity::Euclidean => sum(|a, b| (a - b).powi(2)).sqrt(),
        Dissimilarity::Squared => sum(|a, b| (a - b).powi(2)),
        Dissimilarity::Power { power, .. } => sum(|a, b| (a - b).powi(2)).sqrt().powf(power),
        Dissimilarity::Manhattan => sum(|a, b| (a - b).abs()),
        Dissimilarity::Jaccard => jaccard(sum(|a, b| a * b), sum(|a, b| a + b)),
    }
}

/// A row's distances from the other rows of a cluster.
fn plain_distances(rows: &Dense, labels: &[u32], distance: Dissimilarity, row: usize, cluster: u32) -> Vec<f64> {
    let others = (0..COUNT).filter(|&other| other != row && labels[other] == cluster);
    others.map(|other| plain_distance(distance, rows.row(row), rows.row(other))).collect()
}

#[test]
fn widths_follow_the_definition_on_every_instruction_set() {
    let all: Vec<u32> = (0..COUNT as u32).collect();
    for dim in [1, 3, 20, 70] {
        let (rows, labels) = case(dim);
        let partitions = labels.each_ref().map(|labels| Partition::new(labels));
        for distance in
            [Dissimilarity::Euclidean, Dissimilarity::Squared, Dissimilarity::Manhattan, Dissimilarity::Jaccard]
        {
            let on = |isa| silhouette::widths(&rows, &partitions, distance, &all, &Runtime::new(isa, None, &|_| true));
            let widths = on(Isa::Portable).unwrap();
            Isa::available().for_each(|isa| assert_eq!(on(isa).unwrap(), widths));
            for (at, found) in widths.iter().enumerate() {
                let (row, Partition { labels, clusters }) = (at / 2, partitions[at % 2]);
                let mean = |cluster| {
                    let distances = plain_distances(&rows, labels, distance, row, cluster);
                    distances.iter().sum::<f64>() / distances.len() as f64
                };
                let others = (0..clusters as u32).filter(|&cluster| cluster != labels[row]);
                let (within, between) = (mean(labels[row]), others.map(mean).fold(f64::INFINITY, f64::min));
                assert_eq!(mean(found.neighbour), between);
                assert!((found.width - (between - within) / between.max(within)).abs() < 1e-12);
            }
        }
    }
}

#[test]
fn dispersions_follow_the_definition() {
    let (rows, labels) = case(3);
    let partitions = labels.each_ref().map(|labels| Partition::new(labels));
    for power in [0.5, 1.0, 2.0, 3.0] {
        let found = gap::log_dispersions(&rows, &partitions, power, &Runtime::default()).unwrap();
        for (found, labels) in found.into_iter().zip(&labels) {
            let share = |row: usize| {
                let distances =
                    plain_distances(&rows, labels, Dissimilarity::Power { power, unit: 1.0 }, row, labels[row]);
                distances.iter().sum::<f64>() / (distances.len() + 1) as f64 / 4.0
            };
            assert!((found - (0..COUNT).map(share).sum::<f64>().ln()).abs() < 1e-12);
        }
    }
}

#[test]
fn half_of_the_distances_give_the_widths_that_all_do() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (count, mut generator) = (1700, generator(2, 0));
    let values: Vec<f64> = (0..count * 3).map(|_| generator.random()).collect();
    let rows = Dense::load(&Table::of_matrix(&values, count), Weights::EQUAL, &Runtime::default()).unwrap();
    // Clusters of several bands, of part of a panel, and of one row.
    let label = |row: usize| if row == 0 { 2 } else { [0, 1, 3, 4][(3.1 * values[row].powi(3)) as usize] };
    let (labels, all): (Vec<u32>, Vec<u32>) = ((0..count).map(label).collect(), (0..count as u32).collect());
    let partition = Partition::new(&labels);
    for distance in [Dissimilarity::Euclidean, Dissimilarity::Jaccard] {
        let on =
            |isa, pool| silhouette::widths(&rows, &[partition], distance, &all, &Runtime::new(isa, pool, &|_| true));
        let halved = on(Isa::Portable, None).unwrap();
        Isa::available().for_each(|isa| assert_eq!(on(isa, Some(&pool)).unwrap(), halved));
        let twice = silhouette::widths(&rows, &[partition; 2], distance, &all, &Runtime::default()).unwrap();
        for (halved, whole) in halved.iter().zip(twice.iter().step_by(2)) {
            assert!(halved.neighbour == whole.neighbour && (halved.width - whole.width).abs() < 1e-12);
        }
    }
}
