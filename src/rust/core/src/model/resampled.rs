//! The same settings on parts of the rows. What the rows were prepared with is not learned again.

use super::{KMeans, require};
use crate::distance::{Prepared, with_family};
use crate::fit::Sweep;
use crate::resample::{self, Stability};
use crate::{LEFT_OUT, Partition, Result, Runtime};

impl KMeans {
    /// How the clusters of `labels` fare when these settings are fitted to that many bootstrap samples.
    pub fn stability(
        &self,
        data: &Prepared,
        labels: &[u32],
        samples: usize,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Stability> {
        let clusters = self.params.clusters;
        self.check_prepared(data, &[clusters])?;
        let is_valid = |&label: &u32| (label as usize) < clusters || label == LEFT_OUT;
        require(labels.len() == data.count() && labels.iter().all(is_valid), "each row needs one of the labels")?;
        let (original, sweep) = (Partition { labels, clusters }, self.sweep(vec![clusters], false)?);
        with_family!(data, |rows, F| resample::bootstrap::<_, F>(rows, original, &sweep, samples, seed, runtime))
    }

    /// For each of that many splits of the rows in two, the prediction strength of each fit of a [sweep](Self::sweep).
    pub fn prediction_strengths(
        &self,
        data: &Prepared,
        sweep: &Sweep,
        splits: usize,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Vec<Vec<f64>>> {
        self.check_prepared(data, &sweep.clusters)?;
        with_family!(data, |rows, F| resample::prediction_strengths::<_, F>(rows, sweep, splits, seed, runtime))
    }
}
