//! The proven optimum for one column.
//!
//! Optimal clusters are runs of the sorted values, and the cost of a run obeys the quadrangle
//! inequality. So the best total is convex in the number of runs, and charging the right price for
//! each run yields exactly k of them (Aggarwal, Schieber and Tokuyama 1994). One price takes
//! O(n log n) time and O(n) memory, whatever k is.

mod blocks;
mod costs;
mod penalised;

use std::cmp::Ordering;

use self::costs::{Costs, Point};
use crate::data::Rows;
use crate::solution::Solution;
use crate::{Result, Runtime, buffer, nearest, sorting};

/// Where each run starts, and where the last one ends.
struct Runs {
    bounds: Vec<usize>,
    total: f64,
}

impl Runs {
    fn new(bounds: Vec<usize>, costs: &Costs) -> Self {
        Self { total: bounds.array_windows().map(|&[start, end]| costs.precise(start, end)).sum(), bounds }
    }

    fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}

/// Optimal labels, which lie in the same order as those of `start`.
pub fn optimum(rows: &impl Rows, start: &Solution, runtime: &Runtime) -> Result<Vec<u32>> {
    let (order, known_total) = (start.centres.left_to_right(), start.total);
    let clusters = order.len();
    let value = |row: usize| rows.entries(row).next().map_or(0.0, |(_, x)| x + 0.0);
    let mut points = buffer::collect((0..rows.count()).map(|row| (value(row), rows.weight(row))))?;
    sorting::sort(&mut points, |a: &Point, b: &Point| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal), runtime)?;
    points.dedup_by(|later, kept| {
        let is_repeat = later.0 == kept.0;
        kept.1 += if is_repeat { later.1 } else { 0.0 };
        is_repeat
    });
    let undivided = blocks::undivided(&points, clusters, known_total, runtime)?;
    let costs = Costs::new(&blocks::merged(&points, &undivided)?, runtime)?;
    let (Runs { bounds, .. }, _) = best_runs(&costs, clusters, known_total, runtime)?;
    let cuts: Vec<f64> = bounds[1..clusters].iter().map(|&bound| points[undivided[bound].start].0).collect();
    nearest::map_each_row(rows, runtime, |row| order[cuts.partition_point(|&cut| cut <= value(row))])
}

/// The best way to make that many runs, and the last price that was tried for one.
fn best_runs(costs: &Costs, clusters: usize, known_total: f64, runtime: &Runtime) -> Result<(Runs, f64)> {
    let mut few = Runs::new(vec![0, costs.len()], costs);
    let mut many = Runs { bounds: buffer::collect(0..costs.len() + 1)?, total: 0.0 };
    // On smooth data the total falls with the square of k, so the price falls with its cube.
    let mut guess = Some(2.0 * known_total / clusters as f64);
    let mut price = 0.0;
    while few.count() < clusters && clusters < many.count() {
        let break_even = (few.total - many.total) / (many.count() - few.count()) as f64;
        price = guess.unwrap_or(break_even);
        let runs = Runs::new(penalised::cheapest(costs, price, runtime)?.bounds(), costs);
        let is_between = few.count() < runs.count() && runs.count() < many.count();
        if !is_between && guess.is_none() {
            return Ok((Runs::new(splice(&few, &many, clusters), costs), price));
        }
        guess = is_between.then(|| price * (runs.count() as f64 / clusters as f64).powi(3));
        if is_between {
            let bracket = if runs.count() <= clusters { &mut few } else { &mut many };
            *bracket = runs;
        }
    }
    Ok((if few.count() == clusters { few } else { many }, price))
}

/// Joins two solutions that are both best at one price into an equally good one in between. Where
/// a run of `many` lies within a run of `few`, the head of the one fits the tail of the other.
fn splice(few: &Runs, many: &Runs, clusters: usize) -> Vec<usize> {
    let extra = clusters - few.count();
    let nested = (0..few.count()).find(|&run| many.bounds[run + extra + 1] <= few.bounds[run + 1]);
    let run = nested.expect("the last run of `few` ends last");
    [&many.bounds[..=run + extra], &few.bounds[run + 1..]].concat()
}
