//! Every distance, through the front door, against its definition.

use crate::data::{Borrowed, Table, Weights};
use crate::distance::Prepared;
use crate::random::generator;
use crate::{Algorithm, Distance, Error, KMeans, Model, Params, Rule, Runtime, Seeding, SizeLimits};
use ndarray::{Array1, Array2, ArrayView1, Axis, array};
use rand::RngExt;

use super::cases::on_every_runtime;

pub const DISTANCES: [Distance; 8] = [
    Distance::Euclidean,
    Distance::Manhattan,
    Distance::Cosine,
    Distance::Mahalanobis,
    Distance::Hellinger,
    Distance::KullbackLeibler,
    Distance::Wasserstein,
    Distance::Jaccard,
];

/// Rows from 0 to 1 around that many modes, in turn.
pub fn groups(seed: u64, count: usize, dim: usize, modes: usize, noise: f64) -> Array2<f64> {
    let mut random = generator(seed, 0);
    let modes = Array2::from_shape_fn((modes, dim), |_| random.random::<f64>().powi(3));
    Array2::from_shape_fn((count, dim), |(row, column)| {
        (modes[(row % modes.nrows(), column)] + noise * random.random::<f64>()) / (1.0 + noise)
    })
}

pub fn fit_on(params: Params, rows: &Array2<f64>, weights: Option<&[f64]>, runtime: &Runtime) -> Model {
    let (kmeans, values) = (params.check().unwrap(), rows.t().iter().copied().collect::<Vec<_>>());
    let (data, weights) =
        (Borrowed::Dense(Table::of_matrix(&values, rows.nrows())), Weights::checked(weights, rows.nrows()));
    let prepared = Prepared::new(&data, weights.unwrap(), kmeans.distance().into(), runtime).unwrap();
    kmeans.fit_prepared(&prepared, &mut generator(7, 0), runtime).unwrap()
}

fn cumulative_shares(x: ArrayView1<f64>) -> Array1<f64> {
    let mut sums = &x / x.sum();
    sums.accumulate_axis_inplace(Axis(0), |before, sum| *sum += before);
    sums
}

pub fn loss(distance: Distance, x: ArrayView1<f64>, c: ArrayView1<f64>) -> f64 {
    let (p, q) = (&x / x.sum(), &c / c.sum());
    match distance {
        Distance::Euclidean => (&x - &c).pow2().sum(),
        Distance::Manhattan => (&x - &c).abs().sum(),
        Distance::Cosine => 1.0 - x.dot(&c) / (x.dot(&x) * c.dot(&c)).sqrt(),
        Distance::Hellinger => 1.0 - (p * q).sqrt().sum(),
        Distance::KullbackLeibler => ((&p / &q).ln() * p).sum(),
        Distance::Wasserstein => (cumulative_shares(x) - cumulative_shares(c)).abs().sum(),
        Distance::Jaccard => 1.0 - x.dot(&c) / (x.sum() + c.sum() - x.dot(&c)),
        Distance::Mahalanobis | Distance::PresentCells => unreachable!("it takes more than two rows"),
    }
}

fn centre(distance: Distance, rows: &Array2<f64>) -> Array1<f64> {
    let each = |transform: &dyn Fn(ArrayView1<f64>) -> Array1<f64>| {
        let mut transformed = rows.clone();
        transformed.rows_mut().into_iter().zip(rows.rows()).for_each(|(mut to, row)| to.assign(&transform(row)));
        transformed
    };
    let medians = |rows: Array2<f64>| {
        rows.map_axis(Axis(0), |column| {
            let mut values = column.to_vec();
            values.sort_by(f64::total_cmp);
            (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
        })
    };
    let unit = |x: ArrayView1<f64>| &x / x.dot(&x).sqrt();
    match distance {
        Distance::Manhattan => medians(rows.clone()),
        Distance::Cosine => unit(each(&unit).sum_axis(Axis(0)).view()),
        Distance::Hellinger => unit(each(&|x| (&x / x.sum()).sqrt()).sum_axis(Axis(0)).view()).pow2(),
        Distance::KullbackLeibler => each(&|x| &x / x.sum()).mean_axis(Axis(0)).unwrap(),
        Distance::Wasserstein => {
            let sums = medians(each(&cumulative_shares));
            Array1::from_shape_fn(sums.len(), |bin| sums[bin] - if bin > 0 { sums[bin - 1] } else { 0.0 })
        }
        _ => rows.mean_axis(Axis(0)).unwrap(),
    }
}

/// The labels, centres and total of Lloyd's algorithm, unless a cluster runs empty.
fn plain_lloyd(
    distance: Distance,
    rows: &Array2<f64>,
    mut centres: Array2<f64>,
) -> Option<(Vec<u32>, Array2<f64>, f64)> {
    let mut labels = Vec::new();
    loop {
        let nearest = |x| {
            let losses = centres.rows().into_iter().map(|c| loss(distance, x, c)).zip(0_u32..);
            losses.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
        };
        let (losses, next): (Vec<f64>, Vec<u32>) = rows.rows().into_iter().map(nearest).unzip();
        if std::mem::replace(&mut labels, next) == labels {
            return Some((labels, centres, losses.iter().sum()));
        }
        for (mut c, cluster) in centres.rows_mut().into_iter().zip(0..) {
            let members: Vec<usize> = (0..labels.len()).filter(|&row| labels[row] == cluster).collect();
            members.first()?;
            c.assign(&centre(distance, &rows.select(Axis(0), &members)));
        }
    }
}

#[test]
fn lloyd_equals_a_plain_loop_under_every_distance() {
    for distance in DISTANCES.into_iter().filter(|&distance| distance != Distance::Mahalanobis) {
        let mut compared = 0;
        for (seed, (count, dim, clusters)) in (0..).zip([(40, 9, 3), (900, 12, 2), (2500, 7, 5), (600, 33, 18)]) {
            let rows = groups(seed, count, dim, 7, 0.6);
            let start = rows.select(Axis(0), &(0..clusters).collect::<Vec<_>>());
            let Some((labels, centres, total)) = plain_lloyd(distance, &rows, start.clone()) else { continue };
            compared += 1;
            let params =
                KMeans::params(clusters).distance(distance).algorithm(Algorithm::Lloyd).start_from_centres(start);
            on_every_runtime(|runtime| {
                let model = fit_on(params.clone(), &rows, None, runtime);
                assert!(model.labels == labels, "{distance:?}, seed {seed}, on {}", runtime.isa.name());
                assert!((&model.centres - &centres).abs().sum() < 1e-10 && (model.total / total - 1.0).abs() < 1e-10);
                assert!(model.predict(rows.view()).unwrap().into_iter().eq(labels.iter().map(|&label| Some(label))));
            });
        }
        assert!(compared >= 2, "{distance:?} was compared {compared} times");
    }
}

#[test]
fn mahalanobis_distance_sees_through_a_linear_map() {
    let rows = groups(1, 3000, 3, 4, 0.5);
    // It also adds a redundant column and a constant one.
    let map = array![[1e6, 1.0, 0.0, 2.0, 0.0], [0.0, 1.0, 3e-4, 2.0, 0.0], [5e5, 0.0, -1e-4, 1.0, 0.0]];
    let fit = |rows: &Array2<f64>| KMeans::params(4).distance(Distance::Mahalanobis).fit(rows.view()).unwrap();
    let (plain, mapped) = (fit(&rows), fit(&(rows.dot(&map) + 7.0)));
    assert_eq!(plain.labels, mapped.labels);
    assert!(
        (mapped.undivided_total / (3.0 * 2999.0) - 1.0).abs() < 1e-9 && (mapped.total / plain.total - 1.0).abs() < 1e-9
    );
    let expected = plain.centres.dot(&map) + 7.0;
    assert!(((&mapped.centres - &expected) / expected).abs().sum() < 1e-9);
}

#[test]
fn the_search_and_mini_batches_find_separate_groups_on_every_runtime() {
    let rows = groups(3, 6000, 16, 12, 0.02);
    for distance in DISTANCES.into_iter().filter(|&distance| distance != Distance::Jaccard) {
        let params = KMeans::params(12).distance(distance);
        let batches = (!distance.has_medians()).then(|| params.clone().algorithm(Algorithm::MiniBatch));
        for params in [params].into_iter().chain(batches) {
            let mut first = None;
            on_every_runtime(|runtime| {
                let Model { labels, sizes, total, .. } = fit_on(params.clone(), &rows, None, runtime);
                assert!(sizes == [500; 12] && labels[12..] == labels[..5988], "{params:?}");
                assert!(*first.get_or_insert((labels.clone(), total)) == (labels, total), "{params:?}");
            });
        }
    }
}

#[test]
fn totals_are_in_the_users_units() {
    let rows = array![[1.0], [2.0], [3.0], [11.0], [12.0], [13.0]] * 1e-120;
    let weights = [100.0, 1.0, 1.0, 1.0, 1.0, 100.0];
    let model = KMeans::params(2).check().unwrap().fit(rows.view(), Some(&weights)).unwrap();
    assert!((model.total / 9.823529e-240 - 1.0).abs() < 1e-6);
    let medians = KMeans::params(2).distance(Distance::Manhattan).fit(rows.view()).unwrap();
    assert!((medians.total / 4e-120 - 1.0).abs() < 1e-12);
}

#[test]
fn the_front_door_refuses_what_it_cannot_do() {
    let (rows, two) = (array![[1.0, 0.0], [2.0, 1.0], [0.0, 0.0]], || KMeans::params(2));
    let refused = [
        KMeans::params(0),
        two().starts(0, Seeding::Random),
        two().starts(1, Seeding::PlusPlus { candidates: Some(0) }),
        two().effort(f64::NAN),
        two().distance(Distance::Cosine).algorithm(Algorithm::HartiganWong),
        two().distance(Distance::Manhattan).algorithm(Algorithm::MiniBatch),
        two().distance(Distance::PresentCells).algorithm(Algorithm::MiniBatch),
        two().rule(Rule::Trimmed(0.9)),
        two().rule(Rule::Sized(SizeLimits { min: 2, max: 3 })),
        two().start_from_centres(array![[1.0, 0.0]]),
        two().start_from_centres(array![[1.0], [2.0]]),
        two().start_from_centres(array![[1.0, 0.0], [f64::NAN, 0.0]]),
        two().start_from_labels(vec![0, 0, 2]),
        two().start_from_labels(vec![0, 1]),
    ];
    for params in refused {
        assert!(matches!(params.clone().fit(rows.view()), Err(Error::Invalid(_))), "{params:?}");
    }
    for weights in [&[1.0, -5.0, 1.0][..], &[1.0, f64::NAN, 1.0], &[1.0, 1.0]] {
        assert!(matches!(two().check().unwrap().fit(rows.view(), Some(weights)), Err(Error::Invalid(_))));
    }
    let fails = |params: Params, rows: Array2<f64>| params.fit(rows.view()).unwrap_err();
    assert_eq!(fails(two().distance(Distance::Cosine), rows.clone()), Error::UnmeasurableRows { first: 2 });
    assert_eq!(fails(KMeans::params(4), rows), Error::TooFewRows { clusters: 4, distinct: 3 });
    assert_eq!(fails(two(), array![[1.0], [f64::INFINITY]]), Error::NotFinite);
    assert!(matches!(fails(two(), Array2::zeros((0, 2))), Error::Invalid(_)));
}
