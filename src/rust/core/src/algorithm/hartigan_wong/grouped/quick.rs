//! The quick stage. Margins come from the optimal pass, and are measured again as they are used up.

use std::ops::Range;

use super::Grouped;
use super::tracked_means::TrackedMeans;
use crate::algorithm::drift::DUE;
use crate::algorithm::hartigan_wong::quick::QuickFilter;
use crate::algorithm::hartigan_wong::state::State;
use crate::data::Rows;
use crate::kernel::margins::{Found, Margins};
use crate::kernel::scan::set_bits;
use crate::simd::{Isa, Precision};
use crate::{Result, Runtime};

/// The rows of one task, and of one window for each thread.
const TASK_ROWS: usize = 512;
const WINDOW_ROWS: usize = 8 * TASK_ROWS;

#[inline(always)]
fn measure<R: Rows>(means: &TrackedMeans, state: &State<R>, row: usize) -> f32 {
    let pair = [state.partition.labels[row], state.runners_up[row]];
    means.margin(pair, [means.distance(row, pair[0]), means.distance(row, pair[1])])
}

impl<R: Rows> QuickFilter<R> for Grouped<'_> {
    const STRETCH: usize = 1024;
    const NEEDS_DRIFT: bool = false;

    fn begin(&mut self, _: &mut State<R>) {
        self.stale_share = 0.5;
    }

    /// Has threads measure the margins that are used up already.
    fn open_window(
        &mut self,
        state: &mut State<R>,
        wanted: Range<usize>,
        _: &mut usize,
        runtime: &Runtime,
    ) -> Result<usize> {
        let (means, state) = (&self.means, &*state);
        let window = wanted.start..wanted.end.min(wanted.start + WINDOW_ROWS * runtime.free_threads());
        let nanos = (window.len() as f64 * (0.5 + self.stale_share * (20 + means.points.dim() / 8) as f64)) as usize;
        let tasks = self.margins[window.clone()].chunks_mut(TASK_ROWS).zip(window.clone().step_by(TASK_ROWS));
        let counts = runtime.map_with(
            tasks,
            nanos,
            || Ok(Vec::new()),
            |due, (margins, first)| {
                let (own, other) =
                    (&state.partition.labels[first..][..margins.len()], &state.runners_up[first..][..margins.len()]);
                Margins { own, other, stored: margins, cumulative: &means.cumulative }.list_due(
                    runtime.isa,
                    first,
                    due,
                );
                for (position, &row) in due.iter().enumerate() {
                    due.get(position + 3).inspect(|&&later| means.points.prefetch(Precision::Short, later as usize));
                    margins[row as usize - first] = measure(means, state, row as usize);
                }
                Ok(due.len())
            },
        )?;
        self.stale_share = counts.iter().sum::<usize>() as f64 / window.len() as f64;
        Ok(window.end)
    }

    fn next(&mut self, isa: Isa, state: &State<R>, mut rows: Range<usize>) -> Option<Found> {
        let (own, other) = (&state.partition.labels[..rows.end], &state.runners_up[..rows.end]);
        loop {
            let margins = Margins { own, other, stored: &self.margins[..rows.end], cumulative: &self.means.cumulative };
            let found = margins.next_due(isa, rows.start)?;
            let due = set_bits(found.lanes).map(|lane| found.first + lane);
            for row in due {
                // A row that was in doubt a moment ago is not measured again.
                if self.margins[row] > DUE {
                    self.margins[row] = measure(&self.means, state, row);
                }
                if self.margins[row] == DUE {
                    return Some(Found { first: row, end: row + 1, lanes: 1 });
                }
            }
            rows.start = found.end;
        }
    }

    fn note_move(&mut self, state: &State<R>, _: usize, clusters: [usize; 2]) {
        clusters.into_iter().for_each(|cluster| _ = self.means.follow(&state.partition, cluster));
    }
}
