use crate::data::Rows;
use crate::family::Euclidean;
use crate::fit::Algorithm;
use crate::solution::Solution;
use crate::{Rule, Runtime, search};
use rand::RngExt;

use super::algorithms::{solve, solve_with};
use super::cases::{self, Case, KINDS, Kind, on_every_runtime};
use super::reference::Partition;

fn partition<'a>(case: &'a Case, solution: &Solution) -> Partition<'a> {
    let labels = solution.labels.iter().map(|&label| label as usize).collect();
    Partition::of_labels(case, labels, solution.within.len()).unwrap()
}

fn in_users_units(rows: &impl Rows, squares: f64) -> f64 {
    rows.frame().leave_squared(rows.weights().restore(squares))
}

#[test]
fn more_effort_is_never_worse_and_always_ends_at_an_optimum() {
    let runtime = Runtime::default();
    for (mut case, clusters, name) in cases::all() {
        let (start, rows) = (case.distinct_rows(clusters), case.dense(&runtime));
        let mut before = solve(&rows, Algorithm::HartiganWong, &start, &runtime);
        for effort in [0.5, 1.0, 2.0, 3.0] {
            let found = solve_with(&rows, Algorithm::HartiganWong, effort, &start, &runtime);
            assert!(found.total < before.total * (1.0 - 1e-10) || found.labels == before.labels, "{name}");
            assert!(
                partition(&case, &found).best_single_gain() <= 1e-7 * in_users_units(&rows, found.total) + 1e-20,
                "{name}"
            );
            before = found;
        }
    }
}

#[test]
fn the_search_is_the_same_on_every_runtime() {
    for (mut case, clusters, name) in cases::all().step_by(3) {
        let (start, mut first) = (case.distinct_rows(clusters), None);
        on_every_runtime(|runtime| {
            let Solution { labels, total, .. } =
                solve_with(&case.dense(runtime), Algorithm::HartiganWong, 1.0, &start, runtime);
            assert!(*first.get_or_insert_with(|| (labels.clone(), total)) == (labels, total), "{name}");
        });
    }
}

/// The least total over all ways to cut sorted values, by the textbook recurrence.
fn best_cuts(case: &Case, clusters: usize) -> f64 {
    let mut points: Vec<(f64, f64)> = case.points.iter().zip(0..).map(|(x, row)| (x[0], case.weight(row))).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let cost = |run: &[(f64, f64)]| {
        let mean = run.iter().map(|(x, w)| (x - run[0].0) * w).sum::<f64>() / run.iter().map(|(_, w)| w).sum::<f64>();
        run.iter().map(|(x, w)| w * (x - run[0].0 - mean).powi(2)).sum::<f64>()
    };
    let mut best: Vec<f64> = (0..=points.len()).map(|end| if end == 0 { 0.0 } else { f64::INFINITY }).collect();
    for _ in 0..clusters {
        let extend = |end| (0..end).map(|start| best[start] + cost(&points[start..end])).fold(f64::INFINITY, f64::min);
        best = (0..=points.len()).map(extend).collect();
    }
    best[points.len()]
}

#[test]
fn one_column_is_solved_exactly() {
    let runtime = Runtime::default();
    for seed in 0..600 {
        let mut case = Case::new(seed, KINDS[seed as usize % KINDS.len()], 5 + seed as usize % 67, 1, seed % 3 == 0);
        if seed % 7 == 0 {
            // Even spacing makes many numbers of runs equally good at one price.
            case.points.iter_mut().zip(0..).for_each(|(point, row)| point[0] = f64::from(row));
        }
        let clusters = case.random.random_range(2..=case.points.len().min(30));
        let start = case.distinct_rows(clusters);
        let (rows, best) = (case.dense(&runtime), best_cuts(&case, start.len()));
        let found = in_users_units(&rows, solve_with(&rows, Algorithm::HartiganWong, 1.0, &start, &runtime).total);
        assert!((found - best).abs() <= 1e-9 * best + 1e-12, "seed {seed}: {found} against {best}");
    }
}

#[test]
fn a_long_column_is_numbered_as_hartigan_wong_would_end() {
    let runtime = Runtime::default();
    for seed in 0..8 {
        let mut case = Case::new(seed, [Kind::Blobs, Kind::Noise][seed as usize % 2], 50_000, 1, false);
        let (start, rows) = (case.distinct_rows(2 + seed as usize), case.dense(&runtime));
        let [full, found] =
            [0.0, 1.0].map(|effort| solve_with(&rows, Algorithm::HartiganWong, effort, &start, &runtime));
        assert_eq!(found.centres.left_to_right(), full.centres.left_to_right(), "seed {seed}");
        assert!(
            found.convergence.converged && (found.total < full.total || found.labels == full.labels),
            "seed {seed}"
        );
    }
}

#[test]
fn growing_adds_a_cluster_and_lowers_the_total() {
    let runtime = Runtime::default();
    for (mut case, clusters, name) in cases::all().step_by(5) {
        let (start, rows) = (case.distinct_rows(clusters), case.dense(&runtime));
        let before = solve_with(&rows, Algorithm::HartiganWong, 1.0, &start[1..], &runtime);
        let grown = search::grow::<_, Euclidean>(&rows, &before, Rule::Nearest, 1000, &runtime).unwrap();
        assert!(grown.within.len() == start.len() && grown.total <= before.total, "{name}");
        let total = in_users_units(&rows, grown.total);
        assert!((partition(&case, &grown).total() - total).abs() <= 1e-6 * total + 1e-20, "{name}");
    }
}
