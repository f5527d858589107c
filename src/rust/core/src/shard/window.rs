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
        pool.ask(&Request::Label(labelling.clone(), Task::Sift { margin, most }), &mut |reply| {
            reply.sums.iter().for_each(|sums| settled.merge(sums));
            count += reply.rows.count();
            if count <= most {
                close.append(&reply.rows)
            } else {
                Ok(())
            }
        })?;
        if count > most {
            return Ok(None);
        }
        if settled.stats.iter().map(|stats| stats.size as u64).sum::<u64>() + count as u64 != space.layout.rows {
            return Err(ROWS_CHANGED);
        }
        let followed = Followed { assignment: NearestCentre::new(count, origin.count())?, sums: None };
        let close = (count > 0).then(|| space.unpack(close)).transpose()?.map(|rows| (rows, followed));
        let mut window = Self { origin, margin, settled, close };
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
