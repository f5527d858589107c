//! Rows that are distributions: the sum of p log(p / c), and the mean (Banerjee, Merugu, Dhillon and
//! Ghosh 2005, "Clustering with Bregman divergences").

use super::{CentreRule, Cluster, Family, FromMeans};
use crate::data::{CentreIndex, Rows};
use crate::kernel::Scores;
use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{Centres, Result, Runtime, buffer};

/// Stands for the logarithm of a centre's zero, and lies below that of any positive `f64`. Where the
/// divergence from every centre is infinite, the nearest is then the one that misses least of the row.
const LOG_OF_ZERO: f64 = -750.0;

pub struct KullbackLeibler;

impl<R: Rows> Family<R> for KullbackLeibler {
    type Index = LogCentres;
    type CentreRule = MeansWithTrueZeros;

    #[inline(always)]
    fn loss(squared: f64) -> f64 {
        squared.sqrt()
    }

    /// The divergence changes by a mean, under p, of the changes in log c. Its rounding is absolute,
    /// and is allowed for as a drift.
    fn drift(_: Isa, from: &[f64], to: &[f64]) -> f64 {
        let changes =
            from.iter().zip(to).filter(|(from, to)| from != to).map(|(&from, &to)| (log(from) - log(to)).abs());
        changes.reduce(f64::max).map_or(0.0, |most| most - LOG_OF_ZERO * (from.len() + 4) as f64 * f64::EPSILON)
    }

    fn merger_cost(_: Isa, [a, b]: [Cluster; 2]) -> Option<f64> {
        let of_column = |(&x, &y): (&f64, &f64)| {
            let merged = log((a.mass * x + b.mass * y) / (a.mass + b.mass));
            a.mass * x * (log(x) - merged) + b.mass * y * (log(y) - merged)
        };
        Some(a.centre.iter().zip(b.centre).map(of_column).sum())
    }

    /// No row's entropy comes near 30.
    fn shares_nothing(squared: f64) -> bool {
        squared.sqrt() > -LOG_OF_ZERO - 30.0
    }
}

fn log(x: f64) -> f64 {
    if x > 0.0 { x.ln() } else { LOG_OF_ZERO }
}

/// Running sums leave a residue where a column's last value has left, which the logarithm would blow
/// up. Sums that may hold one are taken afresh.
#[derive(Default)]
pub struct MeansWithTrueZeros;

impl<R: Rows> CentreRule<R, KullbackLeibler> for MeansWithTrueZeros {
    fn centres(&mut self, rows: &R, labels: &[u32], sums: &Sums, runtime: &Runtime) -> Result<Centres> {
        let (means, doubt) = (sums.means()?, sums.uncertainty());
        if means.values().iter().all(|&x| x > doubt) {
            return Ok(means);
        }
        FromMeans::of::<R, KullbackLeibler>(&Sums::of(rows, labels, means.count(), runtime)?)
    }
}

pub struct LogCentres {
    logs: ColumnMajorCentres,
    unit: f64,
}

impl<R: Rows> CentreIndex<R> for LogCentres {
    fn new(isa: Isa, rows: &R, centres: &Centres) -> Result<Self> {
        if rows.row_constants().get().is_none() {
            let of_row = |row| rows.entries(row).fold(0.0, |sum, (_, p)| sum + p * log(p));
            let self_products = buffer::collect((0..rows.count()).map(of_row))?;
            rows.row_constants().get_or_init(|| self_products);
        }
        let mut logs = centres.try_clone()?;
        logs.values_mut().iter_mut().for_each(|x| *x = log(*x));
        Ok(Self { logs: ColumnMajorCentres::new(isa, &logs)?, unit: rows.frame().screen_unit() })
    }

    fn count(&self) -> usize {
        self.logs.count()
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn score(&self, rows: &R, batch: &[u32], scores: &mut Scores) {
        scores.fill(batch.len(), self.unit, |lane, distances| {
            let row = batch[lane] as usize;
            self.logs.sum::<Product>(rows.entries(row), distances);
            let own = self_product(rows, row);
            distances.iter_mut().for_each(|x| *x = squared_divergence(own, *x));
            0.0
        });
    }

    fn exact(&self, rows: &R, row: usize, centre: usize) -> f64 {
        let cross = rows.entries(row).fold(0.0, |sum, (column, p)| sum + p * self.logs.get(column, centre));
        squared_divergence(self_product(rows, row), cross)
    }
}

/// The sum of p log p, which [`LogCentres::new`] has noted. It is added like the sum of p log c, so the
/// two cancel where c is p.
fn self_product(rows: &impl Rows, row: usize) -> f64 {
    rows.row_constants().get().expect("an index was made for these rows")[row]
}

fn squared_divergence(own: f64, cross: f64) -> f64 {
    (own - cross).max(0.0).powi(2)
}
