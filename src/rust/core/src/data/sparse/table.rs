//! The caller's compressed columns, borrowed as they are.

use crate::data::Standardise;
use crate::{Result, buffer};

/// Marks a row that is not used.
const LEFT_OUT: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub struct SparseTable<'a> {
    /// Each column's rows, counted from 0, and values.
    pub columns: Vec<(&'a [i32], &'a [f64])>,
    pub height: usize,
    /// The rows to use, where not all are.
    pub kept: Option<Vec<u32>>,
    /// Only its scales apply: centring would fill in the zeros, and changes no distance.
    pub standardise: Option<Standardise<'a>>,
    /// Where the cells that are not stored are missing: the first column of each column's variable.
    /// Stored zeros then count, and stored values that are not finite do not.
    pub variables: Option<Vec<u32>>,
}

impl SparseTable<'_> {
    pub fn count(&self) -> usize {
        self.kept.as_ref().map_or(self.height, Vec::len)
    }

    /// Each row's position among the rows used.
    pub(crate) fn positions(&self) -> Result<Vec<u32>> {
        let Some(kept) = &self.kept else { return buffer::collect(0..self.height as u32) };
        let mut positions = buffer::filled(self.height, LEFT_OUT)?;
        kept.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);
        Ok(positions)
    }

    /// A column's positions and values, but for zeros and rows that are not used.
    pub(crate) fn entries<'b>(
        &'b self,
        column: usize,
        positions: &'b [u32],
    ) -> impl Iterator<Item = (usize, f64)> + 'b {
        let (rows, values) = self.columns[column];
        let scale = self.standardise.map_or(1.0, |standardise| standardise.scale[column]);
        let entries = rows.iter().zip(values).map(|(&row, &x)| (positions[row as usize], x));
        entries
            .filter(move |&(position, x)| {
                position != LEFT_OUT && if self.variables.is_some() { x.is_finite() } else { x != 0.0 }
            })
            .map(move |(at, x)| (at as usize, x / scale))
    }
}
