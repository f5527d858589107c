//! The caller's data of either kind, and the working copy that is made of it.

use super::{Dense, Sparse, SparseTable, Table};
use crate::{Result, buffer};

#[derive(Debug, Clone)]
pub enum Borrowed<'a> {
    Dense(Table<'a>),
    Sparse(SparseTable<'a>),
}

pub enum Loaded {
    Dense(Dense),
    Sparse(Sparse),
}

/// Evaluates the body with the [`Loaded`] rows, whichever kind they are.
#[macro_export]
macro_rules! with_rows {
    ($loaded:expr, |$rows:ident| $body:expr) => {
        match $loaded {
            $crate::data::Loaded::Dense($rows) => $body,
            $crate::data::Loaded::Sparse($rows) => $body,
        }
    };
}

impl Borrowed<'_> {
    /// The rows in use.
    pub fn count(&self) -> usize {
        match self {
            Self::Dense(table) => table.count(),
            Self::Sparse(table) => table.count(),
        }
    }

    pub fn dim(&self) -> usize {
        match self {
            Self::Dense(table) => table.columns.len(),
            Self::Sparse(table) => table.columns.len(),
        }
    }

    /// The same data with only some of the rows in use, by their positions among those.
    pub fn keeping(&self, positions: &[u32]) -> Result<Self> {
        let mut data = self.clone();
        let (Self::Dense(Table { kept, .. }) | Self::Sparse(SparseTable { kept, .. })) = &mut data;
        let row = |&position: &u32| kept.as_ref().map_or(position, |kept| kept[position as usize]);
        *kept = Some(buffer::collect(positions.iter().map(row))?);
        Ok(data)
    }

    /// Combines what `mark` makes of each of a row's values, for every row. A sparse table passes over the zeros
    /// that it does not store.
    pub fn mark_rows(&self, mark: impl Fn(f64) -> u8) -> Result<Vec<u8>> {
        const BLOCK: usize = 1 << 10;
        let mut marks: Vec<u8> = buffer::zeroed(self.count())?;
        match self {
            Self::Dense(table) => {
                let mut staging = [0.0; BLOCK];
                for (marks, first) in marks.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)) {
                    for column in 0..self.dim() {
                        let values = table.read(column, first..first + marks.len(), &mut staging);
                        marks.iter_mut().zip(values).for_each(|(marks, &x)| *marks |= mark(x));
                    }
                }
            }
            Self::Sparse(table) => {
                let positions = table.positions()?;
                let entries = (0..self.dim()).flat_map(|column| table.entries(column, &positions));
                entries.for_each(|(row, x)| marks[row] |= mark(x));
            }
        }
        Ok(marks)
    }
}
