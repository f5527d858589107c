//! The caller's columns, borrowed as they are.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::kernel::scan::Extent;
use crate::simd::{Isa, prefetch};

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
    fn get(self, row: u32) -> f64 {
        match self {
            Self::Real(values) => values[row as usize],
            Self::Integer(values) => real(values[row as usize]),
        }
    }
}

#[inline(always)]
fn real(integer: i32) -> f64 {
    if integer == MISSING { f64::NAN } else { f64::from(integer) }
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

    /// Writes `rows` into `out` in row-major order, and returns each column's extent, unless a
    /// value is not finite.
    pub(super) fn transpose(&self, isa: Isa, rows: Range<usize>, out: &mut [MaybeUninit<f64>]) -> Option<Vec<Extent>> {
        let dim = self.columns.len();
        let mut extents = vec![Extent::EMPTY; dim];
        let mut staging = vec![0.0; GROUP * BLOCK.min(rows.len())];
        for (block, out) in rows.clone().step_by(BLOCK).zip(out.chunks_mut(BLOCK * dim)) {
            let block = block..rows.end.min(block + BLOCK);
            for first in (0..dim).step_by(GROUP) {
                let mut group = [&[][..]; GROUP];
                let staging = staging.chunks_mut(BLOCK.min(rows.len()));
                for ((values, staging), column) in group.iter_mut().zip(staging).zip(first..dim) {
                    self.prefetch(column + GROUP, block.clone());
                    *values = self.read(column, block.clone(), staging);
                    extents[column].include(Extent::of(isa, values)?);
                }
                interleave(&group[..GROUP.min(dim - first)], &mut out[first..], dim);
            }
        }
        Some(extents)
    }

    #[inline(always)]
    pub fn value(&self, row: usize, column: usize) -> f64 {
        let x = self.columns[column].get(self.kept.as_ref().map_or(row as u32, |kept| kept[row]));
        self.standardise.map_or(x, |Standardise { centre, scale }| (x - centre[column]) / scale[column])
    }

    /// Part of a column, through `staging` if it needs converting.
    #[inline(always)]
    pub fn read<'b>(&'b self, column: usize, rows: Range<usize>, staging: &'b mut [f64]) -> &'b [f64] {
        let staging = &mut staging[..rows.len()];
        self.borrow(column, rows.clone()).unwrap_or_else(|| {
            self.convert(column, rows.start, staging);
            staging
        })
    }

    /// Part of a column, if it can be used as it is.
    #[inline(always)]
    pub(super) fn borrow(&self, column: usize, rows: Range<usize>) -> Option<&'a [f64]> {
        match (self.columns[column], &self.kept, &self.standardise) {
            (Column::Real(values), None, None) => values.get(rows),
            _ => None,
        }
    }

    /// Fills `out` from a column, starting at row `first`.
    #[inline(always)]
    pub(super) fn convert(&self, column: usize, first: usize, out: &mut [f64]) {
        match (self.columns[column], &self.kept) {
            (Column::Real(values), None) => out.copy_from_slice(&values[first..][..out.len()]),
            (Column::Integer(values), None) => out.iter_mut().zip(&values[first..]).for_each(|(x, &i)| *x = real(i)),
            (column, Some(kept)) => out.iter_mut().zip(&kept[first..]).for_each(|(x, &row)| *x = column.get(row)),
        }
        if let Some(Standardise { centre, scale }) = self.standardise {
            out.iter_mut().for_each(|x| *x = (*x - centre[column]) / scale[column]);
        }
    }

    /// Starts to fetch part of a column, if there is such a part. The hardware does not see a
    /// pattern in short runs from many columns.
    #[inline(always)]
    pub(super) fn prefetch(&self, column: usize, rows: Range<usize>) {
        match self.columns.get(column).filter(|_| self.kept.is_none()) {
            Some(Column::Real(values)) => rows.step_by(8).for_each(|row| prefetch(values.as_ptr().wrapping_add(row))),
            Some(Column::Integer(values)) => {
                rows.step_by(16).for_each(|row| prefetch(values.as_ptr().wrapping_add(row)))
            }
            None => {}
        }
    }
}

/// Writes `columns` side by side into rows that start `stride` apart.
fn interleave(columns: &[&[f64]], out: &mut [MaybeUninit<f64>], stride: usize) {
    fn side_by_side<const N: usize>(columns: &[&[f64]], out: &mut [MaybeUninit<f64>], stride: usize) -> usize {
        let height = columns[0].len();
        let columns: [&[f64]; N] = std::array::from_fn(|at| &columns[at][..height]);
        for (row, out) in (0..height).zip(out.chunks_mut(stride)) {
            out[..N].iter_mut().zip(columns).for_each(|(out, column)| *out = MaybeUninit::new(column[row]));
        }
        N
    }
    let mut done = 0;
    while done < columns.len() {
        let (columns, out) = (&columns[done..], &mut out[done..]);
        done += match columns.len() {
            1 => side_by_side::<1>(columns, out, stride),
            2 | 3 => side_by_side::<2>(columns, out, stride),
            4..GROUP => side_by_side::<4>(columns, out, stride),
            _ => side_by_side::<GROUP>(columns, out, stride),
        };
    }
}
