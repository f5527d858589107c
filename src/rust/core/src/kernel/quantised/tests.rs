//! Holds the screen's intervals and bounds to exact distances.

use rand::RngExt;

use super::*;
use crate::kernel::row::exact_distance;
use crate::kernel::screen::ScreenTransform;
use crate::random::generator;
use crate::simd::{Isa, Precision};
use crate::{Centres, Runtime};

/// Surveys `rows` at every precision of every instruction set, and checks all that the screen claims.
/// Returns the greatest share of an interval's half width that its error took, for each precision.
fn survey(rows: &[f64], centres: &Centres, panels: usize) -> [f64; 2] {
    let dim = centres.dim();
    let (transform, count) = (ScreenTransform::new(&vec![0.0; dim], 1.0), rows.len() / dim);
    let exact = |row: usize, centre: u32| exact_distance(&rows[row * dim..][..dim], &centres[centre as usize]).sqrt();
    let (order, mut used): (Vec<u32>, _) = ((0..centres.count() as u32).rev().collect(), [0.0_f64; 2]);
    for (isa, precision) in Isa::available().flat_map(|isa| [(isa, Precision::Byte), (isa, Precision::Short)]) {
        if precision == Precision::Byte && isa.product_rate(precision) == 0 {
            continue;
        }
        let runtime = &Runtime::new(isa, None, &|_| true);
        let points = Points::new(&transform, rows, precision, runtime).unwrap();
        let grouped = GroupedCentres::in_order(&points, centres, |_| 1.0, &order, panels, precision, runtime).unwrap();
        let mut check = |row: usize, centre: u32, Interval { low, high }: Interval, precision: Precision| {
            let (low, high, exact) = (f64::from(low), f64::from(high), exact(row, centre));
            assert!(low <= exact && exact <= high, "{exact} is not within {low} and {high} on {}", isa.name());
            let used = &mut used[precision as usize];
            *used = used.max((2.0 * exact - low - high).abs() / (high - low));
        };
        for (row, centre) in (0..count).flat_map(|row| order.iter().map(move |&centre| (row, centre))) {
            check(row, centre, grouped.distance(&points, row, centre), Precision::Short);
        }
        for wanted in [1, 2] {
            let height = Shortlists::height(count);
            let (mut bounds, mut kept) = (vec![0.0; height * grouped.groups().len()], vec![0; count]);
            let mut shortlists = Shortlists::new(&points, &grouped, Goal::nearest(wanted), runtime).unwrap();
            shortlists.survey(0, count, &mut bounds).unwrap();
            let decide = |row: usize, contenders: &[Contender], is_certain: bool| {
                contenders.iter().for_each(|contender| check(row, contender.centre, contender.distance, precision));
                let mut ranked = order.clone();
                ranked.sort_by(|&a, &b| exact(row, a).total_cmp(&exact(row, b)));
                for (place, centre) in ranked.iter().take(wanted).enumerate() {
                    let found = contenders.iter().position(|contender| contender.centre == *centre);
                    assert!(if is_certain { found == Some(place) } else { found.is_some() }, "row {row}");
                }
                kept[row] = ranked[0];
                Some(ranked[0])
            };
            shortlists.settle(&mut bounds, decide).unwrap();
            for (members, bounds) in grouped.groups().zip(bounds.chunks(height)) {
                for (row, &bound) in bounds[..count].iter().enumerate() {
                    assert!(
                        members.iter().all(|&centre| centre == kept[row] || f64::from(bound) <= exact(row, centre))
                    );
                }
            }
        }
    }
    used
}

#[test]
fn an_interval_holds_when_every_rounding_points_along_the_gap() {
    let has_bytes = Isa::best().product_rate(Precision::Byte) > 0;
    for (greatest, precision) in [(127.0, Precision::Byte), (32_767.0, Precision::Short)] {
        // The first column sets the step to 1. All others lie almost midway between two steps.
        let point = |value: f64| [greatest].into_iter().chain([value; 99]);
        for (row, centre) in [(40.499, -40.499), (40.501, -40.501)] {
            let centres = Centres::new(point(centre).chain(point(-120.0)).collect(), 100);
            let used = survey(&point(row).collect::<Vec<_>>(), &centres, 1)[precision as usize];
            assert!(used > 0.45 || precision == Precision::Byte && !has_bytes, "{precision:?} used {used}");
            assert!(used > 0.99 || precision == Precision::Short || !has_bytes, "bytes used {used}");
        }
    }
}

#[test]
fn an_interval_holds_when_the_score_cancels() {
    // Points on the grid of their step have no residual, so that only the roundings of the score are left.
    let random = &mut generator(1, 0);
    for scale in [1e-20, 1e-9, 1.1, 7e8] {
        let base: Vec<f64> = (0..7).map(|_| f64::from(random.random_range(-100..100))).collect();
        let mut point = |_| {
            let near = base.iter().map(|x| x + f64::from(random.random_range(0..2)));
            near.chain([127.0]).map(|x| x * scale).collect::<Vec<_>>()
        };
        let rows: Vec<f64> = (0..50).flat_map(&mut point).collect();
        survey(&rows, &Centres::new((0..40).flat_map(&mut point).collect(), 8), 1);
    }
}

#[test]
fn products_do_not_overflow_on_the_longest_points() {
    let dim = Points::MOST_COLUMNS;
    // Every value is rounded up, as 46,000 steps over the root of the columns are 179.7.
    let (up, down) = (vec![1.0; dim], vec![-1.0; dim]);
    survey(&[&up[..], &down].concat(), &Centres::new([&up[..], &down].concat(), dim), 1);
}

#[test]
fn shortlists_hold_the_nearest_centres_in_every_shape() {
    let random = &mut generator(2, 0);
    for (count, dim, clusters, panels) in
        [(1, 1, 2, 1), (77, 3, 300, 3), (130, 33, 50, 2), (25, 261, 17, 1), (512, 6, 70, 5)]
    {
        // Heavy tails, with some points at the origin and some that are equal.
        let mut value = |at: usize| match at / dim % 9 {
            0 => 0.0,
            1 => 1.0,
            _ => random.random_range(-1.0..1.0_f64) / random.random_range(1e-4..1.0_f64),
        };
        let mut rows: Vec<f64> = (0..count * dim).map(&mut value).collect();
        rows[0] = 1e40;
        survey(&rows, &Centres::new((0..clusters * dim).map(&mut value).collect(), dim), panels);
    }
}

#[test]
fn a_row_that_ties_with_a_crowd_keeps_all_its_contenders() {
    let centres = Centres::new((0..400).flat_map(|at| [f64::from(at).cos(), f64::from(at).sin()]).collect(), 2);
    survey(&[0.0, 0.0, 1e-9, 0.0, 1.0, 0.0], &centres, 2);
}
