//! A sparse table of yes and no, held as a list of numbers for each row.

use crate::{buffer, Result, Runtime};

/// How many entries a loop handles between two looks at Ctrl-C.
const ENTRIES_PER_CHECK: usize = 1 << 16;

#[derive(Debug, PartialEq)]
pub struct Lists {
    /// Row `i` is `entries[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    entries: Vec<u32>,
}

impl Lists {
    /// Cuts `entries` into rows of the given lengths.
    pub fn new(lengths: impl ExactSizeIterator<Item = usize>, entries: Vec<u32>) -> Result<Self> {
        let mut starts = buffer::with_capacity(lengths.len() + 1)?;
        starts.push(0);
        for length in lengths {
            starts.push(starts[starts.len() - 1] + length);
        }
        assert_eq!(starts.last(), Some(&entries.len()), "the rows hold every entry");
        Ok(Self { starts, entries })
    }

    /// Groups `(row, entry)` pairs into `rows` lists, each in the order given.
    pub fn from_pairs(rows: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone, runtime: &Runtime) -> Result<Self> {
        let mut lengths = buffer::zeroed::<usize>(rows)?;
        visit(pairs.clone(), runtime, |(row, _)| lengths[row as usize] += 1)?;
        let entries = buffer::zeroed(lengths.iter().sum())?;
        let mut lists = Self::new(lengths.iter().copied(), entries)?;

        let mut next = lengths;
        next.copy_from_slice(&lists.starts[..rows]);
        visit(pairs, runtime, |(row, entry)| {
            lists.entries[next[row as usize]] = entry;
            next[row as usize] += 1;
        })?;
        Ok(lists)
    }

    /// For each number below `columns`, the rows that list it, in ascending order.
    pub fn transposed(&self, columns: usize, runtime: &Runtime) -> Result<Self> {
        let pairs = (0..self.len() as u32).flat_map(|row| self.row(row).iter().map(move |&column| (column, row)));
        Self::from_pairs(columns, pairs, runtime)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn row(&self, row: u32) -> &[u32] {
        &self.entries[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|bounds| &self.entries[bounds[0]..bounds[1]])
    }

    /// All rows, end to end.
    pub fn entries(&self) -> &[u32] {
        &self.entries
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
    fn pairs_are_grouped_in_order_and_transposed() {
        let runtime = Runtime::default();
        let lists = Lists::from_pairs(3, [(2, 1), (0, 3), (2, 0), (0, 1)].into_iter(), &runtime);
        let lists = lists.unwrap();
        assert_eq!(lists.rows().collect::<Vec<_>>(), [&[3, 1][..], &[], &[1, 0]]);
        let columns = lists.transposed(4, &runtime).unwrap();
        assert_eq!(columns.rows().collect::<Vec<_>>(), [&[2][..], &[0, 2], &[], &[0]]);
    }
}
