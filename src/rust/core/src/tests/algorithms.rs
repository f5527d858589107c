use crate::data::Rows;
use crate::family::Euclidean;
use crate::fit::{Algorithm, Method, Plan};
use crate::init::Start;
use crate::solution::Solution;
use crate::{Rule, Runtime};

use super::cases::{self, Case, Kind, Points, on_every_runtime};
use super::reference::{self, LIMIT, Outcome};

pub fn solve(rows: &impl Rows, algorithm: Algorithm, start: &[u32], runtime: &Runtime) -> Solution {
    solve_with(rows, algorithm, 0.0, start, runtime)
}

pub fn solve_with(rows: &impl Rows, algorithm: Algorithm, effort: f64, start: &[u32], runtime: &Runtime) -> Solution {
    let starts = vec![Start::Rows(start.to_vec())];
    Plan {
        method: Method { algorithm, rule: Rule::Nearest, effort, limit: LIMIT, arithmetic: Default::default() },
        clusters: start.len(),
        starts,
    }
    .run::<_, Euclidean>(rows, runtime)
    .unwrap()
    .solution
}

fn equals_its_reference(algorithm: Algorithm, reference: fn(&Case, &Points) -> Outcome) {
    let mut compared = 0;
    for (mut case, clusters, name) in cases::all() {
        let start = case.distinct_rows(clusters);
        let expected = reference(&case, &case.at(&start));
        compared += usize::from(expected.is_some());
        let mut first = None;
        on_every_runtime(|runtime| {
            let Solution { labels, centres, within, convergence, .. } =
                solve(&case.dense(runtime), algorithm, &start, runtime);
            if let Some((expected, iterations)) = &expected {
                assert!(
                    labels == *expected && convergence.iterations == *iterations,
                    "{name} on {}",
                    runtime.isa.name()
                );
            }
            let found = (labels, centres, within, convergence);
            assert!(*first.get_or_insert_with(|| found.clone()) == found, "{name} differs on {}", runtime.isa.name());
        });
    }
    assert!(compared >= 70, "only {compared} cases converged");
}

#[test]
fn lloyd_equals_a_plain_loop() {
    equals_its_reference(Algorithm::Lloyd, reference::lloyd);
}

#[test]
fn macqueen_equals_a_plain_loop() {
    equals_its_reference(Algorithm::MacQueen, reference::macqueen);
}

#[test]
fn hartigan_wong_equals_a_plain_loop() {
    equals_its_reference(Algorithm::HartiganWong, reference::hartigan_wong);
}

#[test]
fn sparse_rows_give_the_partition_of_dense_ones() {
    for (seed, (count, dim, clusters)) in (0..).zip([(200, 30, 4), (1500, 60, 21), (6000, 40, 3), (150, 500, 9)]) {
        let mut case = Case::new(seed, Kind::Sparse, count, dim, seed % 2 == 1);
        let start = case.distinct_rows(clusters);
        for (algorithm, effort) in [
            (Algorithm::Lloyd, 0.0),
            (Algorithm::MacQueen, 0.0),
            (Algorithm::HartiganWong, 0.0),
            (Algorithm::HartiganWong, 2.0),
        ] {
            let dense = solve_with(&case.dense(&Runtime::default()), algorithm, effort, &start, &Runtime::default());
            on_every_runtime(|runtime| {
                let sparse = solve_with(&case.sparse(runtime), algorithm, effort, &start, runtime);
                assert!(sparse.labels == dense.labels, "{algorithm:?}, seed {seed}");
                assert!((sparse.total / dense.total - 1.0).abs() < 1e-10);
            });
        }
    }
}
