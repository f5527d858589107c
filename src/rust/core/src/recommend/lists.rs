//! A sparse table of bytes, held as a list for each row.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Error, Result, Runtime, buffer};

/// How many entries a loop handles between two looks at Ctrl-C.
const ENTRIES_PER_CHECK: usize = 1 << 16;

/// The mark that stands for a weight of 1.
pub const FULL: u8 = u8::MAX;

/// It may borrow its vectors, so that a saved model serves without being copied.
#[derive(Debug, PartialEq)]
pub struct Lists<'a> {
    /// Row `i` is `starts[i]..starts[i + 1]` of the other two.
    pub starts: Cow<'a, [u32]>,
    pub entries: Cow<'a, [u32]>,
    /// A byte for each entry: a weight, or where an item has a word.
    pub marks: Cow<'a, [u8]>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row<'a> {
    pub entries: &'a [u32],
    pub marks: &'a [u8],
}

impl<'a> Row<'a> {
    pub fn len(self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn part(self, range: Range<usize>) -> Self {
        Self { entries: &self.entries[range.clone()], marks: &self.marks[range] }
    }

    pub fn marked(self) -> impl Iterator<Item = (u32, u8)> + Clone + 'a {
        self.entries.iter().copied().zip(self.marks.iter().copied())
    }

    /// Each entry as a position, with its mark as a weight from 0 to 1.
    pub fn weighted(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        self.marked().map(|(entry, mark)| (entry as usize, f64::from(mark) * (1.0 / f64::from(FULL))))
    }
}

impl<'a> Lists<'a> {
    /// Borrows R's integers, which are never negative.
    pub fn borrowed(starts: &'a [i32], entries: &'a [i32], marks: &'a [u8]) -> Self {
        let unsigned = |values| Cow::Borrowed(bytemuck::cast_slice(values));
        Self { starts: unsigned(starts), entries: unsigned(entries), marks: marks.into() }
    }

    /// Groups cells of `(row, entry, mark)` into `rows` lists, each in the order given.
    pub fn from_cells(
        rows: usize,
        cells: impl Iterator<Item = (u32, u32, u8)> + Clone,
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut next = buffer::zeroed::<usize>(rows + 1)?;
        visit(cells.clone(), runtime, |(row, ..)| next[row as usize + 1] += 1)?;
        for row in 0..rows {
            next[row + 1] += next[row];
        }
        let total = next[rows];
        i32::try_from(total).map_err(|_| Error::OutOfMemory { bytes: total * size_of::<u32>() })?;
        let starts = buffer::collect(next.iter().map(|&start| start as u32))?;

        let (mut entries, mut marks) = (buffer::zeroed(total)?, buffer::zeroed(total)?);
        visit(cells, runtime, |(row, entry, mark)| {
            let next = &mut next[row as usize];
            (entries[*next], marks[*next]) = (entry, mark);
            *next += 1;
        })?;
        Ok(Self { starts: starts.into(), entries: entries.into(), marks: marks.into() })
    }

    /// Every `(row, entry, mark)`, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32, u8)> + Clone {
        (0..).zip(self.rows()).flat_map(|(at, row)| row.marked().map(move |(entry, mark)| (at, entry, mark)))
    }

    /// For each number below `columns`, the rows that list it, in ascending order.
    pub fn transposed(&self, columns: usize, runtime: &Runtime) -> Result<Lists<'static>> {
        Lists::from_cells(columns, self.cells().map(|(row, column, mark)| (column, row, mark)), runtime)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn row(&self, row: usize) -> Row<'_> {
        Row { entries: &self.entries, marks: &self.marks }
            .part(self.starts[row] as usize..self.starts[row + 1] as usize)
    }

    pub fn lengths(&self) -> impl ExactSizeIterator<Item = u32> {
        self.starts.iter().zip(&self.starts[1..]).map(|(start, end)| end - start)
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|row| self.row(row))
    }
}

fn visit<T>(values: impl Iterator<Item = T>, runtime: &Runtime, mut action: impl FnMut(T)) -> Result<()> {
    values.enumerate().try_for_each(|(count, value)| {
        action(value);
        if count % ENTRIES_PER_CHECK == 0 {
            runtime.check()?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_grouped_in_order_and_transposed() {
        let runtime = Runtime::default();
        let lists = Lists::from_cells(3, [(2, 1, 5), (0, 3, 6), (2, 0, 7), (0, 1, 8)].into_iter(), &runtime).unwrap();
        assert_eq!(lists, Lists::borrowed(&[0, 2, 2, 4], &[3, 1, 1, 0], &[6, 8, 5, 7]));
        let columns = lists.transposed(4, &runtime).unwrap();
        assert_eq!(columns, Lists::borrowed(&[0, 1, 3, 3, 4], &[2, 0, 2, 0], &[7, 8, 5, 6]));
    }
}
