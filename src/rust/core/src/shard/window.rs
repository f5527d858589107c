//! What one pass leaves in memory: the rows near a border, and of all others only their sums.
//!
//! A row's margin is how much further its runner-up is than its own centre. No margin can shrink by more than the
//! two longest drifts together. Until those use up the window's margin, the other rows therefore keep their labels,
//! and an iteration on the close rows alone is an iteration on all.

use super::layout::ROWS_CHANGED;
use super::{Labelling, Parcel, Pool, Request, Shard, Space, Task};
use crate::algorithm::assignment::NearestCentre;
use crate::data::Rows;
use crate::distance::with_family;
use crate::family::Family;
use crate::sums::Sums;
use crate::{Centres, Result, Runtime};

pub struct Window {
    /// The centres at the time of the pass.
    origin: Centres,
    margin: f64,
    settled: Sums,
    /// About `origin`.
    settled_losses: Vec<f64>,
    close: Option<(Shard, Followed)>,
}

/// The labels and the running sums of the close rows.
struct Followed {
    assignment: NearestCentre,
    sums: Option<Sums>,
}

impl Window {
    /// Makes a pass. It gives nothing if more than `most` rows are within the margin.
    pub fn read(
        pool: &mut dyn Pool,
        space: &Space,
        labelling: &Labelling,
        margin: f64,
        most: usize,
        runtime: &Runtime,
    ) -> Result<Option<Self>> {
        let origin = labelling.centres.try_clone()?;
        let (mut settled, mut close, mut count) = (Sums::empty(origin.count(), origin.dim())?, Parcel::default(), 0);
        let mut settled_losses = vec![0.0; origin.count()];
        pool.ask(&Request::Label(labelling.clone(), Task::Sift { margin, most }), &mut |reply| {
            reply.sums.iter().for_each(|sums| settled.merge(sums));
            settled_losses.iter_mut().zip(reply.losses).for_each(|(sum, loss)| *sum += loss);
            count += reply.rows.count();
            if count <= most { close.append(&reply.rows) } else { Ok(()) }
        })?;
        if count > most {
            return Ok(None);
        }
        if settled.stats.iter().map(|stats| stats.size as u64).sum::<u64>() + count as u64 != space.layout.rows {
            return Err(ROWS_CHANGED);
        }
        let followed = Followed { assignment: NearestCentre::new(count)?, sums: None };
        let close = (count > 0).then(|| space.unpack(close)).transpose()?.map(|rows| (rows, followed));
        let mut window = Self { origin, margin, settled, settled_losses, close };
        window.follow(&labelling.centres, runtime)?;
        Ok(Some(window))
    }

    /// Whether the rows that were not kept are sure to have the same labels under these centres.
    pub fn holds(&self, space: &Space, centres: &Centres) -> bool {
        let [first, second] = space.longest_drifts(&self.origin, centres);
        first == 0.0 || (first + second) * (1.0 + 1e-9) < self.margin
    }

    /// Labels the close rows anew, and returns how many moved.
    pub fn follow(&mut self, centres: &Centres, runtime: &Runtime) -> Result<usize> {
        let Some((shard, followed)) = &mut self.close else { return Ok(0) };
        with_family!(shard.data, |rows, F| followed.advance::<_, F>(rows, centres, runtime))
    }

    /// The sums of all rows.
    pub fn sums(&self) -> Sums {
        let mut all = self.settled.clone();
        if let Some((shard, Followed { sums: Some(sums), .. })) = &self.close {
            all.merge(&shard.in_shared_unit(sums.clone()));
        }
        all
    }

    /// Each cluster's sum of squares about its mean, under k-means. `None` where rounding would show in it.
    pub fn within(&self, means: &Centres, runtime: &Runtime) -> Result<Option<Vec<f64>>> {
        let of_close = |(shard, followed): &(Shard, Followed)| {
            shard.losses(means, |row| followed.assignment.labels()[row] as usize, runtime)
        };
        let of_close = self.close.as_ref().map_or_else(|| Ok(vec![0.0; means.count()]), of_close)?;
        let of_cluster = |cluster: usize| {
            let (mass, mut gross) = (self.settled.stats[cluster].mass, 0.0);
            let mut within = of_close[cluster] + self.settled_losses[cluster];
            for ((from, to), total) in
                self.origin[cluster].iter().zip(&means[cluster]).zip(&self.settled.totals[cluster])
            {
                within += (from - to) * (2.0 * total - mass * (from + to));
                gross += (from - to).abs() * mass * (from.abs() + to.abs());
            }
            (gross <= 100.0 * within).then_some(within)
        };
        Ok((0..means.count()).map(of_cluster).collect())
    }
}

impl Followed {
    fn advance<R: Rows, F: Family<R>>(&mut self, rows: &R, centres: &Centres, runtime: &Runtime) -> Result<usize> {
        let moves = self.assignment.assign::<R, F>(rows, centres.try_clone()?, 0.0, runtime)?.moves;
        // Running sums leave a residue where a column's last value has left, which other families may blow up.
        self.sums.take_if(|_| !F::IS_KMEANS && !moves.is_empty());
        self.sums.iter_mut().try_for_each(|sums| sums.apply(rows, &moves, runtime))?;
        if self.sums.as_ref().is_none_or(Sums::is_worn) {
            self.sums = Some(Sums::of(rows, self.assignment.labels(), centres.count(), runtime)?);
        }
        Ok(moves.len())
    }
}
