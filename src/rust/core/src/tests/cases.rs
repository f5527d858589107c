//! Random inputs that are hard on a screen, and the runtimes to try them on.

use crate::Runtime;
use crate::data::{Dense, Sparse, SparseTable, Table, Weights};
use crate::random::{Generator, generator};
use crate::simd::Isa;
use ndarray::Array2;
use rand::RngExt;

pub type Points = Vec<Vec<f64>>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Blobs,
    Noise,
    /// Exact ties, and ties up to rounding.
    Grid,
    /// Ties that differ by less than `f32` can show.
    NearTies,
    /// Far from zero, though not so far that the engine shifts it.
    Offset,
    /// Two groups so far apart that `f32` sees no detail in one of them.
    FarGroups,
    Outliers,
    /// Mostly zeros.
    Sparse,
}

pub const KINDS: [Kind; 8] =
    [Kind::Blobs, Kind::Noise, Kind::Grid, Kind::NearTies, Kind::Offset, Kind::FarGroups, Kind::Outliers, Kind::Sparse];

/// Rows, columns and clusters. Between them they reach each kernel's every width and remainder, both
/// of the quick stage's lookouts, and sums that are cut into chunks.
pub const SHAPES: [(usize, usize, usize); 12] = [
    (9, 2, 2),
    (130, 1, 5),
    (333, 3, 7),
    (700, 5, 19),
    (900, 8, 40),
    (2500, 2, 90),
    (1200, 17, 11),
    (400, 70, 6),
    (90, 300, 3),
    (5000, 26, 4),
    (53_000, 2, 3),
    (4000, 1, 12),
];

pub struct Case {
    pub points: Points,
    pub weights: Option<Vec<f64>>,
    pub random: Generator,
}

impl Case {
    pub fn new(seed: u64, kind: Kind, count: usize, dim: usize, weighted: bool) -> Self {
        let mut random = generator(seed, 1);
        let modes: Points = (0..6).map(|_| (0..dim).map(|_| random.random_range(-3.0..3.0)).collect()).collect();
        let mut point = |row: usize| {
            let value = |mode: &f64| {
                let noise = random.random_range(-1.0..1.0) + random.random_range(-1.0..1.0);
                let step = f64::from(random.random_range(0..7)) * 0.1;
                match kind {
                    Kind::Blobs => mode + noise,
                    Kind::Noise => noise,
                    Kind::Grid => step,
                    Kind::NearTies => step + noise * 1e-9,
                    Kind::Offset => 1e5 + mode + noise,
                    Kind::FarGroups => mode + noise + (row % 2) as f64 * 1e9,
                    Kind::Outliers => (mode + noise) * if row % 97 == 5 { 1e7 } else { 1.0 },
                    Kind::Sparse => f64::from(u8::from(step > 0.35 || row.is_multiple_of(8))) * (mode + noise),
                }
            };
            modes[row % modes.len()].iter().map(value).collect()
        };
        let points = (0..count).map(&mut point).collect();
        let weights = weighted.then(|| (0..count).map(|_| random.random_range(-3.0..3.0_f64).exp()).collect());
        Self { points, weights, random }
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn column_major(&self) -> Vec<f64> {
        (0..self.points[0].len()).flat_map(|column| self.points.iter().map(move |point| point[column])).collect()
    }

    pub fn dense(&self, runtime: &Runtime) -> Dense {
        Dense::load(&Table::of_matrix(&self.column_major(), self.points.len()), self.engine_weights(), runtime).unwrap()
    }

    pub fn sparse(&self, runtime: &Runtime) -> Sparse {
        let (values, height) = (self.column_major(), self.points.len());
        let rows: Vec<i32> = (0..height as i32).collect();
        let columns = values.chunks(height).map(|column| (&rows[..], column)).collect();
        let table = SparseTable { columns, height, kept: None, standardise: None, variables: None };
        Sparse::load(&table, self.engine_weights(), runtime).unwrap()
    }

    fn engine_weights(&self) -> Weights {
        self.weights.clone().map_or(Weights::EQUAL, Weights::new)
    }

    /// Up to `count` rows with different values.
    pub fn distinct_rows(&mut self, count: usize) -> Vec<u32> {
        let mut chosen: Vec<u32> = Vec::new();
        for _ in 0..20 * count {
            let row = self.random.random_range(0..self.points.len());
            if chosen.len() < count && chosen.iter().all(|&other| self.points[other as usize] != self.points[row]) {
                chosen.push(row as u32);
            }
        }
        chosen
    }

    pub fn at(&self, rows: &[u32]) -> Points {
        rows.iter().map(|&row| self.points[row as usize].clone()).collect()
    }
}

pub fn array(points: &Points) -> Array2<f64> {
    Array2::from_shape_vec((points.len(), points[0].len()), points.concat()).unwrap()
}

/// Every kind in every shape, of which every third is weighted.
pub fn all() -> impl Iterator<Item = (Case, usize, String)> {
    let pairs = KINDS.into_iter().flat_map(|kind| SHAPES.map(|shape| (kind, shape)));
    pairs.zip(0..).map(|((kind, (count, dim, clusters)), seed)| {
        (Case::new(seed, kind, count, dim, seed % 3 == 0), clusters, format!("{kind:?} {count} x {dim}, seed {seed}"))
    })
}

/// Calls `test` on each instruction set, with one thread and with three.
pub fn on_every_runtime(mut test: impl FnMut(&Runtime)) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for isa in Isa::available() {
        for pool in [None, Some(&pool)] {
            test(&Runtime::new(isa, pool, &|_| true));
        }
    }
}
