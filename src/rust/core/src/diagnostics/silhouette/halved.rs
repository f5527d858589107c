//! The widths of all rows in one partition, from half of the distances.
//!
//! Each cluster is cut into bands. A band is measured against itself and the rows after it, and what
//! those rows need of it comes back to them as an echo.

use std::ops::Range;

use super::{View, Width};
use crate::data::Rows;
use crate::diagnostics::cells::{Cells, Tally};
use crate::diagnostics::pairwise::{Echo, PANEL};
use crate::family::Dissimilarity;
use crate::{Result, Runtime, buffer};

const BAND_ROWS: usize = 8 * PANEL;

struct Band {
    cluster: usize,
    rows: Range<usize>,
    is_last: bool,
}

/// The widths, in the order of the cells' rows, which must have no weights.
pub fn widths<R: Rows>(cells: &Cells<R>, distance: Dissimilarity, runtime: &Runtime) -> Result<Vec<Width>> {
    let (count, sizes) = (cells.rows.count(), &cells.sizes[..]);
    let masses = &cells.masses[..];
    let bands = cut(sizes);
    let mut views = buffer::filled(count, View::BLANK)?;
    // Each row's distance from the bands so far of the current cluster.
    let mut heard: Vec<f64> = buffer::zeroed(count)?;
    let mut widths = buffer::with_capacity(count)?;
    runtime.plan(bands.len());
    // Echoes are added in band order, so the size of a wave changes memory alone.
    for wave in bands.chunks(4 * runtime.free_threads()) {
        let scratch = || Ok((cells.tally(distance, runtime)?, buffer::zeroed(count - wave[0].rows.end)?));
        let nanos = cells.nanos(wave.len() * BAND_ROWS / 2);
        let parts = runtime.map_with(wave.iter(), nanos, scratch, |(tally, echoes): &mut (_, Vec<Echo>), band| {
            band.measure(cells, tally, &mut echoes[..count - band.rows.end], runtime)
        })?;
        for (band, (ahead, echoes)) in wave.iter().zip(parts) {
            for (row, mut view) in band.rows.clone().zip(ahead) {
                view.meet(band.cluster, heard[row], band.cluster, masses);
                view.nearest = if views[row].nearest < view.nearest { views[row].nearest } else { view.nearest };
                widths.push(view.width(masses[band.cluster] - 1.0, distance.reflexive(cells.rows.entries(row))));
            }
            let later = band.rows.end..;
            heard[later.clone()].iter_mut().zip(echoes).for_each(|(heard, echo)| *heard += echo);
            if band.is_last {
                for (view, heard) in views[later.clone()].iter_mut().zip(&mut heard[later]) {
                    view.meet(band.cluster, std::mem::take(heard), usize::MAX, masses);
                }
            }
        }
    }
    Ok(widths)
}

fn cut(sizes: &[usize]) -> Vec<Band> {
    let (mut bands, mut end) = (Vec::new(), 0);
    for (cluster, size) in sizes.iter().enumerate() {
        let starts = (end..end + size).step_by(BAND_ROWS);
        end += size;
        bands.extend(starts.map(|first| Band {
            cluster,
            rows: first..end.min(first + BAND_ROWS),
            is_last: first + BAND_ROWS >= end,
        }));
    }
    bands
}

impl Band {
    /// Each of its rows' view of itself and all after it, and each later row's distance from it.
    fn measure<R: Rows>(
        &self,
        cells: &Cells<R>,
        tally: &mut Tally,
        echoes: &mut [Echo],
        runtime: &Runtime,
    ) -> Result<(Vec<View>, Vec<f64>)> {
        let mut views = vec![View::BLANK; self.rows.len()];
        echoes.fill(Echo::default());
        for (views, first) in views.chunks_mut(PANEL).zip(self.rows.clone().step_by(PANEL)) {
            cells.begin(tally, first..first + views.len());
            cells.add(tally, self.rows.clone(), runtime)?;
            cells.add_both_ways(tally, self.rows.end..cells.rows.count(), echoes, runtime)?;
            for (cluster, sums) in tally.sums.iter().enumerate().skip(self.cluster) {
                views
                    .iter_mut()
                    .zip(sums.0)
                    .for_each(|(view, sum)| view.meet(cluster, sum, self.cluster, &cells.masses));
            }
        }
        runtime.advance(1);
        Ok((views, buffer::collect(echoes.iter().map(|parts| parts.iter().sum()))?))
    }
}
