//! The means, deviations and correlations of columns, which can be pooled over parts of the rows.

use ndarray::Array2;

use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::kernel::scan::Extent;
use crate::simd::Isa;
use crate::{Centres, Result, Runtime, buffer};

/// Deviations and correlations stay within range where a covariance would overflow.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments {
    pub count: f64,
    pub means: Vec<f64>,
    /// With the divisor `count - 1`.
    pub deviations: Vec<f64>,
    /// Square, or empty where they are not wanted. Those of a constant column are 0.
    pub correlations: Array2<f64>,
}

impl Moments {
    /// `values` holds one row after another, and `extents` each column's extent.
    pub(super) fn of_rows(values: &[f64], extents: &[Extent], runtime: &Runtime) -> Result<Self> {
        let dim = extents.len();
        // A task's products take as much room as `dim` rows.
        let tasks = values.chunks(dim * (16 * dim).max(1 << 13));
        let parts = runtime.map(tasks, values.len() * (8 + dim / 8), |rows| Self::of_part(rows, extents, runtime))?;
        Self::pooled(&parts)
    }

    fn of_part(rows: &[f64], extents: &[Extent], runtime: &Runtime) -> Result<Self> {
        const BLOCK: usize = 128;
        let (dim, count) = (extents.len(), (rows.len() / extents.len()) as f64);
        let units: Vec<f64> = extents.iter().map(|extent| positive(extent.radius())).collect();
        // Counting from the least value keeps the digits of a column that lies far from zero.
        let offset = |column: usize, x: f64| (x / 2.0 - extents[column].min / 2.0) / units[column] * 2.0;
        let mut means = vec![0.0; dim];
        for row in rows.chunks(dim) {
            means.iter_mut().zip(row).enumerate().for_each(|(column, (sum, &x))| *sum += offset(column, x));
        }
        means.iter_mut().for_each(|sum| *sum /= count);
        let mut products = square(dim)?;
        for block in rows.chunks(BLOCK * dim) {
            runtime.check()?;
            let mut columns = Centres::zeros(dim, block.len() / dim)?;
            for (column, values) in columns.iter_mut().enumerate() {
                values
                    .iter_mut()
                    .zip(block.chunks(dim))
                    .for_each(|(x, row)| *x = offset(column, row[column]) - means[column]);
            }
            add_products(runtime.isa, &columns, &mut products)?;
        }
        let means =
            (0..dim).map(|column| (extents[column].min / 2.0 + means[column] / 2.0 * units[column]) * 2.0).collect();
        Ok(Self::from_products(count, means, &units, products.diag().to_vec(), products))
    }

    /// The moments of all parts' rows together (Chan, Golub and LeVeque 1983).
    pub fn pooled(parts: &[Self]) -> Result<Self> {
        let (first, count) = (&parts[0], parts.iter().map(|part| part.count).sum::<f64>());
        let columns = || 0..first.means.len();
        let half_offset = |part: &Self, column: usize| part.means[column] / 2.0 - first.means[column] / 2.0;
        let spread = |column| {
            parts.iter().fold(0.0, |most, part| half_offset(part, column).abs().max(part.deviations[column]).max(most))
        };
        let units: Vec<f64> = columns().map(spread).map(positive).collect();
        let offset = |part: &Self, column: usize| half_offset(part, column) / units[column] * 2.0;
        let mean = |column| parts.iter().map(|part| offset(part, column) * (part.count / count)).sum();
        let means: Vec<f64> = columns().map(mean).collect();

        let (mut squares, mut products) = (vec![0.0; units.len()], square(first.correlations.nrows())?);
        for part in parts {
            let gaps: Vec<f64> = columns().map(|column| offset(part, column) - means[column]).collect();
            let deviations: Vec<f64> = columns().map(|column| part.deviations[column] / units[column]).collect();
            let product = |a: usize, b: usize, correlation: f64| {
                (part.count - 1.0) * (deviations[a] * deviations[b]) * correlation + part.count * (gaps[a] * gaps[b])
            };
            squares.iter_mut().enumerate().for_each(|(column, sum)| *sum += product(column, column, 1.0));
            products.indexed_iter_mut().for_each(|((a, b), sum)| *sum += product(a, b, part.correlations[(a, b)]));
        }
        let means =
            columns().map(|column| (first.means[column] / 2.0 + means[column] / 2.0 * units[column]) * 2.0).collect();
        Ok(Self::from_products(count, means, &units, squares, products))
    }

    /// `squares` and `products` are sums over the centred columns, each in its unit.
    fn from_products(count: f64, means: Vec<f64>, units: &[f64], squares: Vec<f64>, mut products: Array2<f64>) -> Self {
        let lengths: Vec<f64> = squares.iter().map(|sum| sum.sqrt()).collect();
        products.indexed_iter_mut().for_each(|((a, b), sum)| *sum /= positive(lengths[a] * lengths[b]));
        let deviations = lengths.iter().zip(units).map(|(length, unit)| length / (count - 1.0).max(1.0).sqrt() * unit);
        Self { count, means, deviations: deviations.collect(), correlations: products }
    }
}

/// Adds the dot product of every two columns.
fn add_products(isa: Isa, columns: &Centres, products: &mut Array2<f64>) -> Result<()> {
    let (all, mut sums) = (ColumnMajorCentres::new(isa, columns)?, vec![0.0; columns.count()]);
    for (column, mut products) in columns.iter().zip(products.rows_mut()) {
        all.sum::<Product>(column.iter().copied().enumerate(), &mut sums);
        products.iter_mut().zip(&sums).for_each(|(product, sum)| *product += sum);
    }
    Ok(())
}

fn square(side: usize) -> Result<Array2<f64>> {
    Ok(Array2::from_shape_vec((side, side), buffer::zeroed(side * side)?).expect("the length fits"))
}

/// A divisor for what is 0 anyway where `scale` is.
fn positive(scale: f64) -> f64 {
    if scale > 0.0 { scale } else { 1.0 }
}
