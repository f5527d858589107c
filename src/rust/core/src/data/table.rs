//! The caller's columns, borrowed as they are.

use std::ops::Range;

use crate::kernel::scan::Extent;
use crate::kernel::Isa;

/// The value that marks a missing integer.
const MISSING: i32 = i32::MIN;

/// Columns that are transposed together: a cache line of each row.
const GROUP: usize = 8;

/// Rows that are transposed together.
const BLOCK: usize = 512;

#[derive(Debug, Clone, Copy)]
pub enum Column<'a> {
    Real(&'a [f64]),
    Integer(&'a [i32]),
}

impl Column<'_> {
    #[inline(always)]
    fn get(self, row: usize) -> f64 {
        match self {
            Self::Real(values) => values[row],
            Self::Integer(values) if values[row] == MISSING => f64::NAN,
            Self::Integer(values) => f64::from(values[row]),
        }
    }
}

/// `(x - centre) / scale`, column by column.
#[derive(Debug, Clone, Copy)]
pub struct Standardise<'a> {
    pub centre: &'a [f64],
    pub scale: &'a [f64],
}

#[derive(Debug, Clone)]
pub struct Table<'a> {
    pub columns: Vec<Column<'a>>,
    /// The length of each column.
    pub height: usize,
    /// The rows to use, where not all are.
    pub kept: Option<Vec<u32>>,
    pub standardise: Option<Standardise<'a>>,
}

impl<'a> Table<'a> {
    /// A whole column-major matrix.
    pub fn of_matrix(values: &'a [f64], height: usize) -> Self {
        let columns = values.chunks_exact(height).map(Column::Real).collect();
        Self { columns, height, kept: None, standardise: None }
    }

    pub fn count(&self) -> usize {
        self.kept.as_ref().map_or(self.height, Vec::len)
    }

    /// Writes `rows` into `out` in row-major order. Widens `extents`, if given, to cover them, and
    /// then returns whether all values are finite.
    pub(super) fn transpose(
        &self,
        isa: Isa,
        rows: Range<usize>,
        out: &mut [f64],
        mut extents: Option<&mut [Extent]>,
    ) -> bool {
        let dim = self.columns.len();
        let mut staging = [const { Vec::new() }; GROUP];
        for (block, out) in rows.clone().step_by(BLOCK).zip(out.chunks_mut(BLOCK * dim)) {
            let block = block..rows.end.min(block + BLOCK);
            for first in (0..dim).step_by(GROUP) {
                let mut group = [&[][..]; GROUP];
                for ((values, staging), column) in group.iter_mut().zip(&mut staging).zip(first..dim) {
                    *values = self.read(column, block.clone(), staging);
                    if let Some(extents) = &mut extents {
                        let Some(extent) = Extent::of(isa, values) else { return false };
                        extents[column].include(extent);
                    }
                }
                interleave(&group[..GROUP.min(dim - first)], &mut out[first..], dim);
            }
        }
        true
    }

    /// Part of a column, through `staging` if it needs converting.
    fn read<'b>(&'b self, index: usize, rows: Range<usize>, staging: &'b mut Vec<f64>) -> &'b [f64] {
        let column = self.columns[index];
        staging.clear();
        match (column, &self.kept, self.standardise) {
            (Column::Real(values), None, None) => return &values[rows],
            (_, None, _) => staging.extend(rows.map(|row| column.get(row))),
            (_, Some(kept), _) => staging.extend(kept[rows].iter().map(|&row| column.get(row as usize))),
        }
        if let Some(Standardise { centre, scale }) = self.standardise {
            staging.iter_mut().for_each(|x| *x = (*x - centre[index]) / scale[index]);
        }
        staging
    }
}

/// Writes `columns` side by side into rows that start `stride` apart.
fn interleave(columns: &[&[f64]], out: &mut [f64], stride: usize) {
    let height = columns[0].len();
    if let Ok(columns) = <[&[f64]; GROUP]>::try_from(columns) {
        let columns = columns.map(|column| &column[..height]);
        for row in 0..height {
            out[row * stride..][..GROUP].copy_from_slice(&columns.map(|column| column[row]));
        }
    } else {
        for (offset, column) in columns.iter().enumerate() {
            out[offset..].chunks_mut(stride).zip(*column).for_each(|(row, &x)| row[0] = x);
        }
    }
}
