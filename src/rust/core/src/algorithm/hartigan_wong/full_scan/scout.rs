//! Has the rows that are about to move fetched from memory. Each move must wait for the one before,
//! so a row that is only read at its turn would hold up all that follow.

use std::ops::Range;

use crate::algorithm::hartigan_wong::narrow::Pairs;
use crate::kernel::margins::Found;
use crate::simd::Isa;

/// Rows that are scouted together. They should still be in the nearest caches when their turn comes.
const STRETCH: usize = 1024;

/// Data of this size tends to stay in cache, and needs no scout.
const CACHED_VALUES: usize = 1 << 20;

pub struct Scout {
    is_needed: bool,
    /// Where the rows end that it has seen.
    end: usize,
    tempted: Vec<u32>,
}

impl Scout {
    pub fn new(values: usize) -> Self {
        Self { is_needed: values > CACHED_VALUES, end: 0, tempted: Vec::new() }
    }

    /// Like [`Pairs::next_tempted`], looking ahead on the way.
    #[inline(always)]
    pub fn next_tempted(
        &mut self,
        isa: Isa,
        pairs: Pairs,
        mut rows: Range<usize>,
        fetch: impl Fn(usize),
    ) -> Option<Found> {
        while !rows.is_empty() {
            let end = self.look_ahead(isa, pairs, rows.start, &fetch).min(rows.end);
            if let Some(found) = pairs.next_tempted(isa, rows.start..end) {
                return Some(found);
            }
            rows.start = end;
        }
        None
    }

    pub fn start_over(&mut self) {
        self.end = if self.is_needed { 0 } else { usize::MAX };
    }

    /// Calls `fetch` for the rows ahead of `from` that would move as things stand, and returns where
    /// the rows end that it has seen.
    #[inline(always)]
    pub fn look_ahead(&mut self, isa: Isa, pairs: Pairs, from: usize, fetch: impl Fn(usize)) -> usize {
        if from >= self.end {
            let (first, count) = (from / STRETCH * STRETCH, pairs.narrow.own.len());
            // It keeps one stretch ahead, so that the first rows of the next have arrived too.
            let start = if self.end == first && first > 0 { first + STRETCH } else { first };
            self.end = first + STRETCH;
            pairs.list_tempted(isa, start..count.min(first + 2 * STRETCH), None, &mut self.tempted);
            self.tempted.iter().for_each(|&row| fetch(row as usize));
        }
        self.end
    }
}
