//! k-means over the cells that are present: the sum of their squared differences, and their means.
//!
//! Rows are sparse, and store just those cells. A factor is one [variable](Sparse::variables) with a
//! column for each level, and a row that stores one of them has zeros in the others.

use super::{CentreRule, Euclidean, Family};
use crate::data::{CentreIndex, Rows, Sparse};
use crate::kernel::Scores;
use crate::kernel::column_major::{ColumnMajorCentres, Product, SquaredGap};
use crate::kernel::scan::Extent;
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{Centres, Result, Runtime, buffer};

pub struct PresentCells;

impl Family<Sparse> for PresentCells {
    type Index = CellIndex;
    type CentreRule = MeansOfPresent;

    const LOSS_IS_SQUARED: bool = true;

    #[inline(always)]
    fn loss(squared: f64) -> f64 {
        squared
    }

    /// A centre moves no further in some columns than in all.
    fn drift(isa: Isa, from: &[f64], to: &[f64]) -> f64 {
        <Euclidean as Family<Sparse>>::drift(isa, from, to)
    }
}

/// A cluster that has no value of some variable takes the mean over all clusters.
#[derive(Default)]
pub struct MeansOfPresent {
    labels: Vec<u32>,
    /// For each cluster and variable, the rows that have it and their mass.
    present: Vec<(i64, f64)>,
    indicators: Vec<Option<Extent>>,
}

impl CentreRule<Sparse, PresentCells> for MeansOfPresent {
    fn centres(&mut self, rows: &Sparse, labels: &[u32], sums: &Sums, _: &Runtime) -> Result<Centres> {
        let (variables, clusters) = (rows.variables(), sums.stats.len());
        let width = variables.len();
        if self.indicators.is_empty() {
            self.indicators = indicators(rows)?;
        }
        // Unequal weights would leave their rounding behind in a mass.
        if self.present.is_empty() || !rows.weights().are_equal() {
            (self.labels, self.present) =
                (buffer::filled(labels.len(), u32::MAX)?, buffer::filled(clusters * width, (0, 0.0))?);
        }
        for (row, (known, &label)) in
            self.labels.iter_mut().zip(labels).enumerate().filter(|(_, (known, label))| **known != **label)
        {
            for (cluster, sign) in [(std::mem::replace(known, label), -1), (label, 1)] {
                let Some(present) = self.present.chunks_mut(width).nth(cluster as usize) else { continue };
                for (column, _) in rows.entries(row) {
                    let (count, mass) = &mut present[variables[column] as usize];
                    (*count, *mass) = (*count + sign, *mass + sign as f64 * rows.weight(row));
                }
            }
        }
        let mut centres = sums.totals.try_clone()?;
        for (column, &variable) in variables.iter().enumerate() {
            let present = |cluster: usize| self.present[cluster * width + variable as usize];
            let add = |(total, mass), cluster: usize| (total + sums.totals[cluster][column], mass + present(cluster).1);
            let (total, mass) = (0..clusters).fold((0.0, 0.0), add);
            let overall = if mass > 0.0 { total / mass } else { 0.0 };
            for (cluster, centre) in centres.iter_mut().enumerate() {
                let (count, mass) = present(cluster);
                let mean = if count > 0 { centre[column] / mass } else { overall };
                centre[column] = self.indicators[column].and_then(|values| all_or_none(mean, values)).unwrap_or(mean);
            }
        }
        Ok(centres)
    }
}

/// The values of each column that has just two. A level that is stored sparsely has one, and zero.
fn indicators(rows: &Sparse) -> Result<Vec<Option<Extent>>> {
    let mut found = buffer::filled(rows.dim(), Some(Extent::EMPTY))?;
    for (column, x) in (0..rows.count()).flat_map(|row| rows.entries(row)) {
        found[column].take_if(|Extent { min, max }| min < max && x != *min && x != *max);
        found[column].iter_mut().for_each(|values| values.include(Extent::at(x)));
    }
    found.iter_mut().flatten().filter(|values| values.min >= values.max).for_each(|one| one.include(Extent::at(0.0)));
    Ok(found)
}

/// The value of an indicator that a mean equals but for rounding. A row that has only factors often lies on several
/// centres, and such a tie must be exact to be broken alike every time.
fn all_or_none(mean: f64, Extent { min, max }: Extent) -> Option<f64> {
    [min, max].into_iter().find(|value| (mean - value).abs() <= 1e-10 * (max - min))
}

pub struct CellIndex {
    centres: ColumnMajorCentres,
    /// For each column, the sum of a centre's squares in the other columns of its variable.
    other_levels: Option<ColumnMajorCentres>,
    unit: f64,
}

impl CentreIndex<Sparse> for CellIndex {
    fn new(isa: Isa, rows: &Sparse, centres: &Centres) -> Result<Self> {
        let variables = rows.variables();
        let mut others = centres.try_clone()?;
        for centre in others.iter_mut() {
            let mut squares = vec![0.0; variables.len()];
            centre.iter().zip(variables).for_each(|(x, &variable)| squares[variable as usize] += x * x);
            centre
                .iter_mut()
                .zip(variables)
                .for_each(|(x, &variable)| *x = (squares[variable as usize] - *x * *x).max(0.0));
        }
        let has_levels = others.values().iter().any(|&x| x > 0.0);
        let other_levels = has_levels.then(|| ColumnMajorCentres::new(isa, &others)).transpose()?;
        Ok(Self { centres: ColumnMajorCentres::new(isa, centres)?, other_levels, unit: rows.frame().screen_unit() })
    }

    fn count(&self) -> usize {
        self.centres.count()
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn score(&self, rows: &Sparse, batch: &[u32], scores: &mut Scores) {
        let mut unstored = vec![0.0; self.centres.count()];
        scores.fill(batch.len(), self.unit, |lane, distances| {
            let entries = rows.entries(batch[lane] as usize);
            self.centres.sum::<SquaredGap>(entries.clone(), distances);
            if let Some(others) = &self.other_levels {
                others.sum::<Product>(entries.map(|(column, _)| (column, 1.0)), &mut unstored);
                distances.iter_mut().zip(&unstored).for_each(|(distance, more)| *distance += more);
            }
            0.0
        });
    }

    fn exact(&self, rows: &Sparse, row: usize, centre: usize) -> f64 {
        let stored =
            rows.entries(row).fold(0.0, |sum, (column, x)| sum + (x - self.centres.get(column, centre)).powi(2));
        let unstored = |others: &ColumnMajorCentres| {
            rows.entries(row).fold(0.0, |sum, (column, _)| sum + others.get(column, centre))
        };
        stored + self.other_levels.as_ref().map_or(0.0, unstored)
    }
}
