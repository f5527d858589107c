//! Inputs that are large enough for the quantised screen and its group bounds.

use super::seeding::plain_plus_plus;
use crate::data::{CentreIndex, Dense, Rows, Table};
use crate::family::Euclidean;
use crate::fit::{Algorithm, Method, Plan};
use crate::init::{Start, plus_plus};
use crate::kernel::quantised::Usage;
use crate::predict::Predictor;
use crate::random::generator;
use crate::simd::Isa;
use crate::{Centres, Rule, Runtime, nearest};

use super::algorithms::{solve, solve_with};
use super::cases::{Case, KINDS, Kind, array, on_every_runtime};
use super::reference::{self, LIMIT};

/// Rows, columns and clusters: one shape that suits a single pass too, and one that only suits bounds.
const WIDE: (usize, usize, usize) = if cfg!(feature = "recheck") { (1601, 67, 114) } else { (1601, 331, 370) };
const NARROW: (usize, usize, usize) = if cfg!(feature = "recheck") { (2100, 5, 215) } else { (3100, 30, 630) };

/// Every kind, with points that vary in few directions, so that a fit takes many iterations.
fn cases((count, dim, clusters): (usize, usize, usize)) -> impl Iterator<Item = (Case, Vec<u32>, Kind)> {
    KINDS.into_iter().zip(0..).map(move |(kind, seed)| {
        let mut case = Case::new(seed, kind, count, 6 + seed as usize % 3 * 12, seed % 3 == 0);
        case.points.iter_mut().for_each(|point| *point = point.iter().copied().cycle().take(dim).collect());
        let start = case.distinct_rows(clusters);
        (case, start, kind)
    })
}

#[test]
fn the_shapes_reach_the_quantised_screen() {
    let pays = |usage: Usage, (count, dim, clusters)| usage.pays(Isa::best(), count, dim, clusters);
    assert!(!cfg!(target_arch = "x86_64") || pays(Usage::OnePass, WIDE) && pays(Usage::Bounds, NARROW));
    assert!(pays(Usage::Bounds, WIDE));
}

fn equals_its_reference(algorithm: Algorithm, reference: fn(&Case, &Vec<Vec<f64>>) -> reference::Outcome) {
    let mut compared = 0;
    for (case, start, kind) in cases(WIDE).chain(cases(NARROW)) {
        let mut expected = reference(&case, &case.at(&start));
        compared += usize::from(expected.is_some());
        on_every_runtime(|runtime| {
            let found = solve(&case.dense(runtime), algorithm, &start, runtime);
            let found = (found.labels, found.convergence.iterations);
            assert!(*expected.get_or_insert_with(|| found.clone()) == found, "{kind:?} on {}", runtime.isa.name());
        });
    }
    assert!(compared >= 10, "only {compared} cases converged");
}

#[test]
fn lloyd_equals_a_plain_loop() {
    equals_its_reference(Algorithm::Lloyd, reference::lloyd);
}

#[test]
fn hartigan_wong_equals_a_plain_loop() {
    equals_its_reference(Algorithm::HartiganWong, reference::hartigan_wong);
}

#[test]
fn lloyd_copes_with_seeds_that_are_far_out_or_all_alike() {
    let (case, start, _) = cases(WIDE).next().unwrap();
    let seeds = case.dense(&Runtime::default()).centres_at(&start).unwrap();
    for (first, others) in [(1e60, 1.0), (1e4, 1.0), (1.0, 1e-7)] {
        let mut seeds = seeds.clone();
        seeds.values_mut().iter_mut().for_each(|x| *x *= others);
        seeds[0][0] *= first;
        let method = Method {
            algorithm: Algorithm::Lloyd,
            effort: 0.0,
            limit: LIMIT,
            rule: Rule::Nearest,
            arithmetic: Default::default(),
        };
        let plan = Plan { method, clusters: start.len(), starts: vec![Start::Given(seeds)] };
        // Sparse rows never meet the quantised screen.
        let runtime = &Runtime::default();
        let expected = plan.run::<_, Euclidean>(&case.sparse(runtime), runtime).unwrap().solution.labels;
        assert!(plan.run::<_, Euclidean>(&case.dense(runtime), runtime).unwrap().solution.labels == expected);
    }
}

#[test]
fn plus_plus_equals_a_plain_loop() {
    for ((case, _, kind), candidates) in cases((1601, 67, 1)).zip([1, 3, 7, 20].into_iter().cycle()) {
        // Where two candidates gain alike but for rounding, either is right. The first runtime has no bytes.
        let has_ties = matches!(kind, Kind::Grid | Kind::NearTies | Kind::Outliers);
        let mut expected = (!has_ties).then(|| plain_plus_plus(&case, 40, candidates, &mut generator(1, 2)));
        on_every_runtime(|runtime| {
            let rows = case.dense(runtime);
            let seeds =
                plus_plus::choose::<_, Euclidean>(&rows, 40, candidates, &mut generator(1, 2), runtime).unwrap();
            assert_eq!(*expected.get_or_insert_with(|| seeds.clone()), seeds, "{kind:?} on {}", runtime.isa.name());
        });
    }
}

#[test]
fn the_search_of_a_codebook_gains_with_effort_and_is_the_same_on_every_runtime() {
    let (mut case, mut totals) = (Case::new(1, Kind::Blobs, 1600, 96, false), Vec::new());
    let start = case.distinct_rows(130);
    for effort in [0.0, 1.0, 1.5] {
        let mut first = None;
        on_every_runtime(|runtime| {
            let total = solve_with(&case.dense(runtime), Algorithm::HartiganWong, effort, &start, runtime).total;
            assert_eq!(*first.get_or_insert(total), total);
        });
        totals.extend(first);
    }
    assert!(totals[0] > totals[1] && totals[1] >= totals[2], "{totals:?}");
}

#[test]
fn single_passes_equal_a_plain_loop() {
    for (mut case, start, kind) in cases(WIDE) {
        let centres = case.at(&start);
        let pair = |point: &Vec<f64>| {
            let first = reference::nearest(point, &centres, None);
            [first as u32, reference::nearest(point, &centres, Some(first)) as u32]
        };
        let pairs: Vec<[u32; 2]> = case.points.iter().map(pair).collect();
        let labels: Vec<u32> = pairs.iter().map(|pair| pair[0]).collect();
        on_every_runtime(|runtime| {
            let (rows, centres) = (case.dense(runtime), Centres::new(centres.concat(), WIDE.1));
            let index = <Dense as Rows>::Means::new(runtime.isa, &rows, &centres).unwrap();
            assert!(nearest::labels(&rows, &index, runtime).unwrap() == labels, "{kind:?} on {}", runtime.isa.name());
            rows.points(runtime).unwrap();
            assert!(nearest::pairs(&rows, &index, runtime).unwrap() == pairs, "{kind:?} on {}", runtime.isa.name());
        });

        (case.points[3][0], case.points[900][1]) = (f64::NAN, 1e100);
        let mut expected: Vec<_> = labels.into_iter().map(Some).collect();
        (expected[3], expected[900]) = (None, Some(pair(&case.points[900])[0]));
        let values = case.column_major();
        let table = Table::of_matrix(&values, case.points.len());
        on_every_runtime(|runtime| {
            let mut found = vec![None; expected.len()];
            let predictor = Predictor::dense(&table, array(&centres).view(), runtime).unwrap();
            predictor.labels(&mut found, |label| label, runtime).unwrap();
            assert!(found == expected, "{kind:?} on {}", runtime.isa.name());
        });
    }
}
