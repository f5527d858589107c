//! Who has seen what, by reader and by item. A mark says how much the reader liked the item.

use std::borrow::Cow;

use super::lists::{FULL, Lists, Row};
use super::set_all;
use crate::{Result, Runtime, buffer};

/// The histories that a model keeps.
pub struct ReaderIndex<'a> {
    /// Each reader's items, in ascending order.
    pub libraries: Lists<'a>,
    /// Each item's readers.
    pub readers: Lists<'a>,
    /// The sum of each library's squared weights.
    pub sizes: Cow<'a, [f64]>,
    /// The sum of each item's marks. Whole numbers, so that taking a reader out is exact.
    pub acclaim: Cow<'a, [f64]>,
}

impl<'a> ReaderIndex<'a> {
    pub fn new(libraries: Lists<'a>, items: usize, runtime: &Runtime) -> Result<Self> {
        let readers = libraries.transposed(items, runtime)?;
        let size = |library: Row| library.weighted().map(|(_, weight)| weight * weight).sum();
        let acclaim = |readers: Row| readers.marks.iter().map(|&mark| u64::from(mark)).sum::<u64>() as f64;
        Ok(Self {
            sizes: buffer::collect(libraries.rows().map(size))?.into(),
            acclaim: buffer::collect(readers.rows().map(acclaim))?.into(),
            libraries,
            readers,
        })
    }
}

/// A model's histories together with those that a call brings, so that nothing is indexed again.
///
/// The call's readers are numbered after the model's. One whom the model knows brings a whole new
/// library, and the old one is retired: it stays in the lists, with a size of 0.
pub struct Histories<'a> {
    kept: ReaderIndex<'a>,
    brought: ReaderIndex<'a>,
    retired: Vec<u32>,
    /// The sum of the weights that each item's readers give it.
    pub audiences: Vec<f64>,
    /// How many readers have seen each item, whatever they made of it.
    pub exposures: Vec<u32>,
}

impl<'a> Histories<'a> {
    pub fn new(kept: ReaderIndex<'a>, brought: Lists<'a>, retired: &[u32], runtime: &Runtime) -> Result<Self> {
        let items = kept.readers.len();
        let brought = ReaderIndex::new(brought, items, runtime)?;
        let mut audiences = buffer::collect(kept.acclaim.iter().zip(&*brought.acclaim).map(|(old, new)| old + new))?;
        let lengths = kept.readers.lengths().zip(brought.readers.lengths());
        let mut exposures = buffer::collect(lengths.map(|(old, new)| old + new))?;
        for &reader in retired {
            for (item, mark) in kept.libraries.row(reader as usize).marked() {
                audiences[item as usize] -= f64::from(mark);
                exposures[item as usize] -= 1;
            }
        }
        audiences.iter_mut().for_each(|audience| *audience /= f64::from(FULL));
        Ok(Self { kept, brought, retired: retired.to_vec(), audiences, exposures })
    }

    /// A value for each reader, from the size of their library as the index has it.
    pub fn map_sizes(&self, mut value: impl FnMut(f64) -> f64) -> Result<Vec<f64>> {
        let mut values = buffer::with_capacity(self.kept.sizes.len() + self.brought.sizes.len())?;
        for sizes in [&self.kept.sizes, &self.brought.sizes] {
            values.extend(sizes.iter().map(|&size| value(size)));
        }
        set_all(&mut values, &self.retired, value(0.0));
        Ok(values)
    }

    pub fn item_count(&self) -> usize {
        self.audiences.len()
    }

    pub fn library(&self, reader: usize) -> Row<'_> {
        match reader.checked_sub(self.kept.libraries.len()) {
            None => self.kept.libraries.row(reader),
            Some(reader) => self.brought.libraries.row(reader),
        }
    }

    /// The readers of `item` and their weights, retired readers included.
    pub fn readers(&self, item: usize) -> impl Iterator<Item = (usize, f64)> {
        let first = self.kept.libraries.len();
        let brought = self.brought.readers.row(item).weighted().map(move |(reader, weight)| (first + reader, weight));
        self.kept.readers.row(item).weighted().chain(brought)
    }
}
