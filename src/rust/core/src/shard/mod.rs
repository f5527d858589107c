//! Clusters rows that lie in pieces, which are slow to read and may be on other machines.
//!
//! The coordinator, [`fit`], sees only a [`Pool`]: it sends a [`Request`], and every piece gives a
//! [`Reply`]. [`Shard`] answers for rows in memory, and a database can answer in its own way. Each request
//! is a pass over all rows, so there are few:
//!
//! 1. a small even sample, the pilot, shows roughly where the rows lie;
//! 2. a larger one, which favours the rows that the pilot's clusters serve badly, is searched for a start;
//! 3. Lloyd's algorithm iterates on the rows near the borders, and reads again only when others may have moved;
//! 4. a last pass takes the losses and the labels.

mod descent;
mod layout;
mod message;
mod momentum;
mod piece;
mod seeding;
mod window;

pub use layout::{Layout, Space, Summary};
pub use message::{Labelling, Parcel, Pool, Reply, Request, Task};
use ndarray::Array2;
pub use piece::Shard;

use self::descent::Descent;
use crate::sample::Sample;
use crate::{Error, Model, Result, Runtime};

/// At most one row in this many is brought to the coordinator at a time, unless the pilot has more.
const KEPT_ONE_IN: u64 = 10;

#[derive(Debug, Clone)]
pub struct Settings {
    pub clusters: usize,
    /// Starting centres in the user's units. From them, the iterations are those of Lloyd in memory.
    pub start: Option<Array2<f64>>,
    /// The starts and the effort of the search on the sample.
    pub starts: usize,
    pub effort: f64,
    pub max_iterations: u32,
    /// The run ends once no centre moves by more than this share of the median row's distance from its own.
    pub tolerance: f64,
    /// The bytes that rows may take at the coordinator. The pilot is kept even where they are too few.
    pub memory: f64,
    pub with_labels: bool,
    pub seed: u64,
}

impl Settings {
    fn pilot_rows(&self) -> usize {
        2 * Sample::size_for(self.clusters)
    }

    /// How many rows the coordinator may hold.
    fn capacity(&self, layout: &Layout) -> usize {
        let useful = (layout.rows / KEPT_ONE_IN).max(self.pilot_rows() as u64).min(i32::MAX as u64);
        (useful as usize).min((self.memory / layout.bytes_per_kept_row()) as usize)
    }

    /// The bytes that the coordinator leaves over, in which a pool may keep shards.
    pub fn spare_memory(&self, layout: &Layout) -> f64 {
        self.memory - self.capacity(layout) as f64 * layout.bytes_per_kept_row()
    }
}

/// Clusters the rows of a pool. The model has labels only if they were asked for, and no history.
pub fn fit(pool: &mut dyn Pool, layout: &Layout, settings: &Settings, runtime: &Runtime) -> Result<Model> {
    if settings.clusters == 0 || settings.max_iterations == 0 || layout.rows == 0 {
        return Err(Error::Invalid("shards need a row, a cluster and an iteration"));
    }
    if settings.start.as_ref().is_some_and(|start| start.dim() != (settings.clusters, layout.ranges.ncols())) {
        return Err(Error::Invalid("each cluster needs one starting centre, with the columns of the rows"));
    }
    let space = &Space::new(layout, runtime)?;
    let pilot = seeding::pilot(pool, space, settings)?;
    let start = seeding::start(pool, space, &pilot, settings, runtime)?;
    Descent::new(pool, space, &pilot, settings, runtime)?.run(start)
}
