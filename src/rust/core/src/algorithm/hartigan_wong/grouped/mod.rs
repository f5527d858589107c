//! Filters both stages with the quantised screen, where there are many centres and weights are equal.
//!
//! The optimal pass works on *costs*: a distance times the root of its cluster's join factor. A row has
//! an [`Outlook`] on its few cheapest clusters, and a lower bound on the cost of all others in each
//! group. Threads bring these up to date for a window of rows, and the serial sweep then only allows for
//! the moves made within that window. The quick stage keeps a margin for each row.

mod optimal;
mod outlook;
mod quick;
mod tracked_means;

use self::optimal::Window;
use self::outlook::Outlook;
use self::tracked_means::TrackedMeans;
use super::state::State;
use crate::buffer::{self, Aligned};
use crate::data::{CentreIndex, Dense, Rows};
use crate::kernel::quantised::{Erosion, GroupedCentres, Shortlists, Usage};
use crate::{Result, Runtime};

pub struct Grouped<'a> {
    means: TrackedMeans<'a>,
    outlooks: Vec<Outlook>,
    /// Block by block, as [`Shortlists`] wants them.
    bounds: Aligned<f32>,
    /// What the bounds have lost between the last optimal pass and the start of this one.
    erosion: Option<Erosion>,
    window: Window,
    /// Each row's margin in the quick stage, plus both its clusters' cumulative drifts.
    margins: Aligned<f32>,
    /// The share of its rows that the quick stage's last window had to measure.
    stale_share: f64,
}

impl<'a> Grouped<'a> {
    /// The rows, if it is likely to pay on them. A precision must also suit the data.
    fn suited<'r, R: Rows>(rows: &'r R, clusters: usize, runtime: &Runtime) -> Option<&'r Dense> {
        let pays = rows.weights().are_equal() && Usage::Sweeps.pays(runtime.isa, rows.count(), rows.dim(), clusters);
        R::Means::euclidean_rows(rows).filter(|_| pays)
    }

    /// Rounds such rows ahead, so that the first labelling need not round them too.
    pub fn prepare<R: Rows>(rows: &R, clusters: usize, runtime: &Runtime) -> Result<()> {
        Self::suited(rows, clusters, runtime).map_or(Ok(()), |rows| rows.points(runtime).map(drop))
    }

    /// `None` where it does not suit.
    pub fn new<R: Rows>(state: &mut State<'a, R>, runtime: &Runtime) -> Result<Option<Self>> {
        let partition = &mut state.partition;
        let Some(rows) = Self::suited(partition.rows, partition.masses.len(), runtime) else { return Ok(None) };
        let centres = tracked_means::centres(partition);
        let Some(grouped) = GroupedCentres::new(rows.points(runtime)?, centres, Usage::Sweeps, runtime)? else {
            return Ok(None);
        };
        let bounds = Aligned::zeroed(Shortlists::height(rows.count()) * grouped.groups().len())?;
        let means = TrackedMeans::new(rows, grouped, partition, &state.runners_up, runtime)?;
        partition.tracks_drift = false;
        Ok(Some(Self {
            window: Window::new(partition.masses.len()),
            means,
            outlooks: buffer::filled(rows.count(), Outlook::EMPTY)?,
            bounds,
            erosion: None,
            margins: Aligned::zeroed(rows.count())?,
            stale_share: 0.0,
        }))
    }
}
