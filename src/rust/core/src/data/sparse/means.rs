//! Euclidean distances from sparse rows, in time that grows with a row's entries alone.

use std::ops::Range;
use std::sync::OnceLock;

use super::Sparse;
use super::square_sum::SquareSum;
use crate::data::frame::power_of_two;
use crate::data::{CentreIndex, MovingIndex, Rows};
use crate::kernel::Scores;
use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::kernel::row::Step;
use crate::simd::Isa;
use crate::{Centres, Result};

/// Within these, a stored vector's squares are as safe from overflow as the centre's.
const DIVISORS: Range<f64> = 1.0 / 256.0..256.0;

/// A centre is its stored vector over a divisor. Once it moves, those are the sum of its rows and
/// their mass, so that following a row touches only that row's columns.
struct Centre {
    divisor: f64,
    /// The power of two that sum and mass are multiplied by. Zero until the centre moves.
    per_mass: f64,
    /// The stored vector's squared length.
    norm: f64,
    /// The same without loss. Made on first need.
    squares: OnceLock<Box<SquareSum>>,
    /// The length of its path since it was anchored.
    path: f64,
}

pub struct SparseMeans {
    vectors: ColumnMajorCentres,
    centres: Vec<Centre>,
    unit: f64,
    /// A squared distance below this share of the centre's squared length would show the rounding
    /// of that length.
    least_share: f64,
}

impl SparseMeans {
    fn squares(&self, centre: usize) -> &SquareSum {
        let values = (0..self.vectors.dim()).map(|column| self.vectors.get(column, centre));
        self.centres[centre].squares.get_or_init(|| SquareSum::of(values).into())
    }

    /// The stored vector's sum of squares over the columns that a row leaves out.
    #[cold]
    fn uncovered(&self, rows: &Sparse, row: usize, centre: usize) -> f64 {
        let mut squares = self.squares(centre).clone();
        rows.entries(row).for_each(|(column, _)| squares.remove(self.vectors.get(column, centre)));
        squares.total()
    }

    /// Stores a centre as a sum, on a scale that suits the masses before and after a step.
    #[cold]
    fn rescale(&mut self, index: usize, step: Step) {
        let centre = &mut self.centres[index];
        centre.per_mass = power_of_two(step.mass.max(step.mass + step.weight), 0);
        let divisor = std::mem::replace(&mut centre.divisor, step.mass * centre.per_mass);
        let values = (0..self.vectors.dim()).map(|column| {
            let stored = self.vectors.get_mut(column, index);
            *stored = *stored / divisor * centre.divisor;
            *stored
        });
        centre.squares = Box::new(SquareSum::of(values)).into();
    }
}

impl CentreIndex<Sparse> for SparseMeans {
    fn new(isa: Isa, rows: &Sparse, centres: &Centres) -> Result<Self> {
        let vectors = ColumnMajorCentres::new(isa, centres)?;
        let mut norms = vec![0.0; centres.count()];
        for column in 0..centres.dim() {
            norms.iter_mut().enumerate().for_each(|(centre, norm)| *norm += vectors.get(column, centre).powi(2));
        }
        let at_rest = |norm| Centre { divisor: 1.0, per_mass: 0.0, norm, squares: OnceLock::new(), path: 0.0 };
        let least_share = centres.dim().max(1 << 16) as f64 / f64::from(1 << 28);
        Ok(Self {
            vectors,
            centres: norms.into_iter().map(at_rest).collect(),
            unit: rows.frame.screen_unit(),
            least_share,
        })
    }

    fn count(&self) -> usize {
        self.centres.len()
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn score(&self, rows: &Sparse, batch: &[u32], scores: &mut Scores) {
        let scaled = |centre: &Centre| (2.0 / centre.divisor, centre.norm / centre.divisor.powi(2));
        let centres: Vec<_> = self.centres.iter().map(scaled).collect();
        scores.fill(batch.len(), self.unit, |lane, distances| {
            let entries = rows.entries(batch[lane] as usize);
            let norm: f64 = entries.clone().map(|(_, x)| x * x).sum();
            self.vectors.sum::<Product>(entries.clone(), distances);
            for (distance, (doubling, centre_norm)) in distances.iter_mut().zip(&centres) {
                *distance = (norm + (centre_norm - doubling * *distance)).max(0.0);
            }
            (2 * entries.count() + rows.dim() + 12) as f64 * f64::EPSILON * norm
        });
    }

    /// The row's own columns are differenced. What is left of the centre's length covers the rest.
    fn exact(&self, rows: &Sparse, row: usize, centre: usize) -> f64 {
        let Centre { divisor, norm, .. } = self.centres[centre];
        let (mut within, mut covered) = (0.0, 0.0);
        for (column, x) in rows.entries(row) {
            let stored = self.vectors.get(column, centre);
            within += (x - stored / divisor).powi(2);
            covered += stored * stored;
        }
        let distance = within + (norm - covered) / divisor.powi(2);
        if distance * divisor.powi(2) > self.least_share * norm {
            distance
        } else {
            within + self.uncovered(rows, row, centre) / divisor.powi(2)
        }
    }
}

impl MovingIndex<Sparse> for SparseMeans {
    fn follow(&mut self, rows: &Sparse, row: usize, index: usize, step: Step) {
        let mass = step.mass + step.weight;
        let stride = (step.weight / mass).abs() * self.exact(rows, row, index).sqrt();
        let centre = &self.centres[index];
        let length = centre.norm.sqrt() / centre.divisor;
        if !DIVISORS.contains(&(mass * centre.per_mass)) {
            self.rescale(index, step);
        }
        let centre = &mut self.centres[index];
        let squares = centre.squares.get_mut().expect("a centre that has moved has its squares");
        for (column, x) in rows.entries(row) {
            let stored = self.vectors.get_mut(column, index);
            squares.remove(*stored);
            *stored += step.weight * centre.per_mass * x;
            squares.insert(*stored);
        }
        (centre.divisor, centre.norm) = (mass * centre.per_mass, squares.total());
        // The step's rounding moves the centre too.
        centre.path += stride + 4.0 * f64::EPSILON * length * (step.mass / mass).max(1.0);
    }

    fn drift(&self, centre: usize) -> f64 {
        self.centres[centre].path
    }

    fn anchor(&mut self, centre: usize) {
        self.centres[centre].path = 0.0;
    }

    fn into_centres(self) -> Result<Centres> {
        let mut centres = Centres::zeros(self.count(), self.vectors.dim())?;
        for (index, centre) in centres.iter_mut().enumerate() {
            let divisor = self.centres[index].divisor;
            centre.iter_mut().enumerate().for_each(|(column, x)| *x = self.vectors.get(column, index) / divisor);
        }
        Ok(centres)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Runtime;
    use crate::data::{SparseTable, Weights};
    use crate::kernel::row::exact_distance;

    #[test]
    fn scores_keep_within_their_bounds_where_the_lengths_cancel() {
        const DIM: usize = 200;
        // After a leading 1, each square is just over half a unit in the last place, and is rounded up.
        let small = 1.001 * (f64::EPSILON / 2.0).sqrt();
        let mut values = [small; DIM];
        values[0] = 1.0;
        let columns = values.chunks(1).map(|value| (&[0][..], value)).collect();
        let table = SparseTable { columns, height: 2, kept: None, standardise: None, variables: None };
        let rows = Sparse::load(&table, Weights::EQUAL, &Runtime::default()).unwrap();
        // The products with this centre are just under that, and are lost.
        let mut centre = values.map(|x| 0.997 * x);
        centre[0] = 1.0;
        let exact = exact_distance(&values, &centre);
        for isa in Isa::available() {
            let means = SparseMeans::new(isa, &rows, &Centres::new(centre.to_vec(), DIM)).unwrap();
            let mut scores = Scores::new(1).unwrap();
            means.score(&rows, &[0], &mut scores);
            assert!((0.1..=1.0).contains(&scores.strain(0, 0, exact * means.unit.powi(2))));
            assert_eq!(means.exact(&rows, 0, 0), exact);
        }
    }
}
