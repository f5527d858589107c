//! The coordinator over shards in memory, against Lloyd's algorithm on all rows at once.

use crate::data::{Borrowed, Table, Weights};
use crate::distance::Geometry;
use crate::random::generator;
use crate::shard::{self, Layout, Pool, Reply, Request, Settings, Shard, Summary};
use crate::{Algorithm, Distance, Error, KMeans, Model, Result, Runtime};
use ndarray::{Array2, Axis, array, concatenate, s};
use rand::RngExt;

use super::cases::on_every_runtime;

/// Counts its passes, and the most rows that one of them sent.
struct Counted<'a> {
    shards: Vec<Shard>,
    layout: Layout,
    runtime: &'a Runtime<'a>,
    passes: usize,
    most_sent: usize,
}

impl Pool for Counted<'_> {
    fn ask(&mut self, request: &Request, take: &mut dyn FnMut(Reply) -> Result<()>) -> Result<()> {
        let mut sent = 0;
        for (shard, number) in self.shards.iter().zip(0..) {
            let reply = shard.answer(request, number, self.runtime)?;
            sent += reply.rows.count();
            take(reply)?;
        }
        (self.passes, self.most_sent) = (self.passes + 1, self.most_sent.max(sent));
        Ok(())
    }
}

impl<'a> Counted<'a> {
    /// Cuts the rows into four shards, one of them a single row.
    fn new(rows: &Array2<f64>, weights: Option<&[f64]>, distance: Distance, runtime: &'a Runtime) -> Self {
        let lend = |from: usize, to: usize, work: &mut dyn FnMut(&Borrowed)| {
            let values: Vec<f64> = rows.slice(s![from..to, ..]).t().iter().copied().collect();
            work(&Borrowed::Dense(Table::of_matrix(&values, to - from)));
        };
        let (count, mut summary, mut shards) = (rows.nrows(), None, Vec::new());
        lend(0, count, &mut |data| summary = Summary::of(data, distance, runtime).ok());
        let Summary { ranges, moments } = summary.unwrap();
        let layout = Layout {
            geometry: moments.map_or(distance.into(), |moments| Geometry::mahalanobis(moments, runtime).unwrap()),
            ranges,
            rows: count as u64,
            sparse_values: None,
            heaviest: weights.map_or(1.0, |weights| weights.iter().copied().fold(0.0, f64::max)),
        };
        for cut in [0, 1, count / 5, count / 2, count].windows(2) {
            lend(cut[0], cut[1], &mut |data| {
                let weights = Weights::checked(weights.map(|all| &all[cut[0]..cut[1]]), data.count()).unwrap();
                shards.push(Shard::open(data, weights, &layout, runtime).unwrap());
            });
        }
        Self { shards, layout, runtime, passes: 0, most_sent: 0 }
    }

    fn fit(&mut self, settings: &Settings) -> Result<Model> {
        let (layout, runtime) = (self.layout.clone(), self.runtime);
        self.passes = 0;
        shard::fit(self, &layout, settings, runtime)
    }
}

fn drawn(clusters: usize) -> Settings {
    Settings {
        clusters,
        start: None,
        starts: 1,
        effort: 1.0,
        max_iterations: 1000,
        tolerance: 0.0,
        memory: 1e9,
        with_labels: true,
        seed: 1,
    }
}

fn given(start: &Array2<f64>) -> Settings {
    Settings { start: Some(start.clone()), ..drawn(start.nrows()) }
}

/// Positive rows with no groups, on which Lloyd's algorithm creeps.
fn cloud(seed: u64, count: usize, dim: usize) -> Array2<f64> {
    let mut random = generator(seed, 0);
    Array2::from_shape_simple_fn((count, dim), || random.random_range(0.1..1.0) + random.random::<f64>())
}

fn assert_is_lloyd(model: &Model, rows: &Array2<f64>, weights: Option<&[f64]>, settings: &Settings) {
    let params = KMeans::params(settings.clusters).distance(model.geometry.distance()).algorithm(Algorithm::Lloyd);
    let params = params.max_iterations(settings.max_iterations).start_from_centres(settings.start.clone().unwrap());
    let expected = params.check().unwrap().fit(rows.view(), weights).unwrap();
    assert_eq!((model.convergence, &model.sizes), (expected.convergence, &expected.sizes));
    assert!(model.labels == expected.labels);
    let numbers =
        |model: &Model| [&model.within[..], &[model.undivided_total], model.centres.as_slice().unwrap()].concat();
    numbers(model).iter().zip(numbers(&expected)).for_each(|(a, b)| assert!((a - b).abs() <= 1e-9 * b.abs().max(1e-3)));
}

#[test]
fn given_centres_take_the_course_of_lloyd_under_every_distance_and_budget() {
    let runtime = Runtime::default();
    let distances =
        [Distance::Euclidean, Distance::Mahalanobis, Distance::Cosine, Distance::Hellinger, Distance::KullbackLeibler];
    for (seed, distance) in (0..10).zip(distances.into_iter().cycle()) {
        let rows = cloud(seed, 12_000, 3 + seed as usize % 3);
        let weights: Vec<f64> = (0..rows.nrows()).map(|row| 1e200 * (1 + row / 900) as f64).collect();
        let weights = (seed % 2 == 0).then_some(&weights[..]);
        let mut pool = Counted::new(&rows, weights, distance, &runtime);
        for (memory, max_iterations) in [(0.0, 1000), (1e5, 1000), (1e9, 1000), (1e9, 1), (1e9, 25)] {
            let settings = Settings { memory, max_iterations, ..given(&rows.slice(s![..6, ..]).to_owned()) };
            assert_is_lloyd(&pool.fit(&settings).unwrap(), &rows, weights, &settings);
        }
    }
}

#[test]
fn most_iterations_need_no_pass_and_few_rows_travel() {
    let (rows, runtime) = (cloud(1, 100_000, 2), Runtime::default());
    let mut pool = Counted::new(&rows, None, Distance::Euclidean, &runtime);
    let settings = given(&rows.slice(s![..12, ..]).to_owned());
    let exact = pool.fit(&settings).unwrap();
    assert_is_lloyd(&exact, &rows, None, &settings);
    assert!(3 * pool.passes < exact.convergence.iterations as usize, "{} passes", pool.passes);

    let early = pool.fit(&Settings { tolerance: 0.01, ..settings }).unwrap();
    assert!(early.convergence.converged && 2 * early.convergence.iterations < exact.convergence.iterations);
    assert!(early.total < 1.03 * exact.total);

    let seeded = pool.fit(&drawn(12)).unwrap();
    assert!(pool.passes <= 10 && pool.most_sent <= 10_000, "{} passes of {} rows", pool.passes, pool.most_sent);
    assert!(seeded.predict(rows.view()).unwrap().into_iter().flatten().eq(seeded.labels.iter().copied()));
}

#[test]
fn a_run_that_is_cut_short_has_the_centres_of_its_labels() {
    let (rows, runtime) = (cloud(2, 60_000, 4), Runtime::default());
    let mut pool = Counted::new(&rows, None, Distance::Euclidean, &runtime);
    let model = pool.fit(&Settings { max_iterations: 6, memory: 1e5, ..drawn(9) }).unwrap();
    assert!(!model.convergence.converged);
    for (centre, cluster) in model.centres.rows().into_iter().zip(0..) {
        let members: Vec<usize> = (0..rows.nrows()).filter(|&row| model.labels[row] == cluster).collect();
        assert!(
            (rows.select(Axis(0), &members).mean_axis(Axis(0)).unwrap() - centre).iter().all(|gap| gap.abs() < 1e-12)
        );
    }
}

#[test]
fn empty_clusters_are_refilled_as_in_memory_also_from_equal_rows() {
    let far = array![[9.0, 9.0], [9.0, 9.0], [-7.0, 3.0]];
    let (rows, runtime) = (concatenate![Axis(0), far, cloud(3, 5000, 2), far], Runtime::default());
    let start = array![[1.0, 1.0], [0.5, 1.5], [100.0, 0.0], [200.0, 0.0], [300.0, 0.0]];
    let mut pool = Counted::new(&rows, None, Distance::Euclidean, &runtime);
    for max_iterations in [1, 2, 1000] {
        let settings = Settings { max_iterations, ..given(&start) };
        assert_is_lloyd(&pool.fit(&settings).unwrap(), &rows, None, &settings);
    }
}

#[test]
fn a_start_takes_in_a_far_group_that_an_even_sample_would_miss() {
    let (rows, runtime) = (concatenate![Axis(0), cloud(4, 200_000, 2), cloud(5, 3, 2) + 300.0], Runtime::default());
    let mut pool = Counted::new(&rows, None, Distance::Euclidean, &runtime);
    for seed in 0..5 {
        assert!(pool.fit(&Settings { seed, tolerance: 0.1, ..drawn(4) }).unwrap().sizes.contains(&3));
    }
}

#[test]
fn rare_rows_among_equal_ones_are_all_found() {
    let (mut rows, runtime) = (Array2::from_shape_fn((50_000, 1), |(row, _)| (row % 2) as f64), Runtime::default());
    (1..=3).for_each(|rare| rows[(rare * 9000, 0)] = rare as f64 / 4.0);
    let mut pool = Counted::new(&rows, None, Distance::Euclidean, &runtime);
    assert_eq!(pool.fit(&drawn(5)).unwrap().total, 0.0);
    assert_eq!(pool.fit(&drawn(6)).unwrap_err(), Error::TooFewRows { clusters: 6, distinct: 5 });
}

#[test]
fn results_depend_on_neither_threads_nor_instruction_set() {
    let (rows, mut first) = (cloud(6, 50_000, 5), None);
    on_every_runtime(|runtime| {
        let model = Counted::new(&rows, None, Distance::Euclidean, runtime).fit(&drawn(7)).unwrap();
        let found = (model.centres, model.within, model.labels);
        assert!(*first.get_or_insert_with(|| found.clone()) == found);
    });
}
