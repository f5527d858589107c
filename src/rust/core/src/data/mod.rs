//! The rows to be clustered. Algorithms see them only through [`Rows`] and [`CentreIndex`], so weights
//! and sparsity need no second copy of any algorithm.

mod borrowed;
mod centre_index;
mod dense;
pub mod distinct;
mod frame;
mod in_place;
mod sparse;
mod table;
mod weights;

use std::hash::Hasher;
use std::sync::OnceLock;

pub use borrowed::{Borrowed, Loaded};
pub use centre_index::{CentreIndex, MovingIndex};
pub use dense::Dense;
pub use frame::Frame;
pub(crate) use frame::power_of_two;
pub use in_place::{InPlace, InPlaceMeans};
pub use sparse::{Sparse, SparseTable};
pub use table::{Column, Standardise, Table};
pub use weights::Weights;

use crate::simd::Isa;
use crate::{Centres, Result};

/// Finite rows with positive weights, in the coordinates of their [`Frame`].
pub trait Rows: Sync + Sized + 'static {
    /// Centres laid out for Euclidean distances from such rows.
    type Means: MovingIndex<Self>;

    fn count(&self) -> usize;

    fn dim(&self) -> usize;

    /// How many values a typical row stores, which is what a distance costs.
    fn width(&self) -> usize;

    fn frame(&self) -> &Frame;

    fn weights(&self) -> &Weights;

    /// Room for a number about each row that its family need only work out once.
    fn row_constants(&self) -> &OnceLock<Vec<f64>>;

    /// A row's columns and values, in column order. Zeros may be left out.
    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone;

    /// The values of those entries.
    fn stored(&self, row: usize) -> &[f64];

    /// Adds `factor` times a row to `sum`, and returns the sum of the row's magnitudes.
    fn add_to(&self, isa: Isa, sum: &mut [f64], factor: f64, row: usize) -> f64;

    /// Says that a row will soon be read.
    fn prefetch(&self, row: usize);

    /// A copy of the chosen rows, with new weights.
    fn select(&self, chosen: &[u32], weights: Weights) -> Result<Self>;

    /// Each cluster's sum of squares, rounded as `kmeans()` rounds it.
    fn ordered_scatter(&self, labels: &[u32], centres: &Centres, order: Order, is_fused: bool) -> Option<Vec<f64>>;

    #[inline(always)]
    fn weight(&self, row: usize) -> f64 {
        self.weights().get(row)
    }

    /// Centres that lie on the chosen rows.
    fn centres_at(&self, chosen: &[u32]) -> Result<Centres> {
        let mut centres = Centres::zeros(chosen.len(), self.dim())?;
        for (centre, &row) in centres.iter_mut().zip(chosen) {
            self.add_to(Isa::Portable, centre, 1.0, row as usize);
        }
        Ok(centres)
    }

    fn same(&self, a: usize, b: usize) -> bool {
        self.entries(a).eq(self.entries(b))
    }

    fn hash(&self, row: usize, hasher: &mut impl Hasher) {
        for (column, value) in self.entries(row) {
            // Adding zero turns -0 into 0.
            hasher.write_u64((value + 0.0).to_bits().wrapping_add(column as u64));
        }
    }
}

/// The order in which squares are added up.
#[derive(Debug, Clone, Copy)]
pub enum Order {
    RowByRow,
    ColumnByColumn,
}
