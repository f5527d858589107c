//! Size limits and trimming.

use crate::random::generator;
use crate::{Distance, History, KMeans, LEFT_OUT, Model, Rule, Runtime, Seeding, SizeLimits};
use ndarray::{Array2, Axis, s};
use rand::RngExt;

use super::cases::on_every_runtime;
use super::distances::{fit_on, groups, loss};

/// Labels within limits are the cheapest just if no cycle of moves gains, where a chain of moves is
/// closed by room to spare at its two ends. Floyd and Warshall's method finds the best cycle.
fn best_cycle_gain(costs: &Array2<f64>, labels: &[u32], limits: SizeLimits) -> f64 {
    let clusters = costs.ncols();
    let mut steps = Array2::from_elem((clusters + 1, clusters + 1), f64::INFINITY);
    for ((row, to), cost) in costs.indexed_iter() {
        let from = labels[row] as usize;
        steps[(from, to)] = steps[(from, to)].min(cost - costs[(row, from)]);
    }
    for cluster in 0..clusters {
        let size = labels.iter().filter(|&&label| label as usize == cluster).count();
        assert!(limits.min <= size && size <= limits.max, "a cluster has {size} rows");
        steps[(cluster, clusters)] = if size < limits.max { 0.0 } else { f64::INFINITY };
        steps[(clusters, cluster)] = if size > limits.min { 0.0 } else { f64::INFINITY };
    }
    for (via, from, to) in ndarray::indices((clusters + 1, clusters + 1, clusters + 1)) {
        steps[(from, to)] = steps[(from, to)].min(steps[(from, via)] + steps[(via, to)] + 1e-13);
    }
    -steps.diag().fold(0.0, |least, &cycle| cycle.min(least))
}

#[test]
fn every_step_within_size_limits_is_optimal() {
    for seed in 0..123 {
        let mut random = generator(seed, 3);
        // The last are long enough for a sample to foretell their prices.
        let count = if seed < 120 { [12, 60, 400, 5000][seed as usize % 4] } else { 33_000 };
        // The grid below has few distinct rows.
        let clusters = random.random_range(2..=(count / 3).min(if seed % 5 == 0 { 5 } else { 14 }));
        let mut rows = groups(seed, count, 3, 3, 0.4);
        match seed % 5 {
            0 => rows.mapv_inplace(|x| (8.0 * x).round()),
            1 => rows.slice_mut(s![..2, ..]).mapv_inplace(|x| 300.0 * x),
            _ => {}
        }
        let slack = [0, 0, 1, count / clusters / 3][random.random_range(0..4)];
        let limits = SizeLimits { min: (count / clusters - slack).max(1), max: count.div_ceil(clusters) + slack };
        let weights: Vec<f64> =
            (0..count).map(|_| if seed % 3 == 0 { random.random_range(0.1..3.0) } else { 1.0 }).collect();
        let distance = if seed % 7 == 0 { Distance::Manhattan } else { Distance::Euclidean };
        let params = KMeans::params(clusters).distance(distance).effort(0.0);
        let params = params.rule(Rule::Sized(limits)).history(History::CentresAndLabels);
        let model = fit_on(params, &rows, Some(&weights), &Runtime::default());
        assert!(model.convergence.converged, "seed {seed}");
        for pair in model.history.windows(2) {
            let cost = |(row, j)| weights[row] * loss(distance, rows.row(row), pair[0].centres.row(j));
            let costs = Array2::from_shape_fn((count, model.sizes.len()), cost);
            let gain = best_cycle_gain(&costs, pair[1].labels.as_ref().unwrap(), limits);
            assert!(gain <= 1e-9 * costs.fold(1.0, |most, &cost| cost.max(most)), "seed {seed} could gain {gain}");
        }
    }
}

#[test]
fn searches_under_a_rule_are_the_same_on_every_runtime() {
    let rows = groups(5, 20_000, 3, 9, 0.3);
    for rule in [Rule::Sized(SizeLimits { min: 3000, max: 3500 }), Rule::Trimmed(0.1)] {
        let mut first = None;
        on_every_runtime(|runtime| {
            let Model { labels, total, .. } = fit_on(KMeans::params(6).rule(rule), &rows, None, runtime);
            assert!(*first.get_or_insert((labels.clone(), total)) == (labels, total), "{rule:?}");
        });
    }
}

#[test]
fn trimming_leaves_out_the_outliers_and_finds_every_group() {
    for seed in 0..40 {
        let (mut rows, mut random) = (groups(seed, 1000, 12, 10, 0.02), generator(seed, 5));
        rows.slice_mut(s![950.., ..]).mapv_inplace(|_| random.random_range(-100.0..100.0));
        let seeding = [Seeding::Random, Seeding::PlusPlus { candidates: None }][seed as usize % 2];
        let model =
            KMeans::params(10).starts(1, seeding).seed(seed).rule(Rule::Trimmed(0.05)).fit(rows.view()).unwrap();
        assert!(model.labels[950..] == [LEFT_OUT; 50] && model.labels[10..950] == model.labels[..940], "seed {seed}");
        let kept = rows.slice(s![..950, ..]);
        assert!((model.undivided_total / (kept.var_axis(Axis(0), 0.0).sum() * 950.0) - 1.0).abs() < 1e-10);
    }
}
