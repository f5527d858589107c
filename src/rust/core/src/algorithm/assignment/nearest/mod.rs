//! Every row's nearest centre, kept up to date as the centres move.

mod batch_margins;
mod cuts;
mod group_bounds;
mod pass;
mod two_margins;

use self::cuts::Cuts;
use self::group_bounds::GroupBounds;
use self::two_margins::TwoMargins;
use super::Changes;
use crate::data::{CentreIndex, Dense, Rows};
use crate::family::Family;
use crate::kernel::quantised::Usage;
use crate::{Centres, Result, Runtime, buffer};

/// Sorting one column costs about as much as this many steps.
const STEPS_BEFORE_SORTING: usize = 6;

/// Each kind of bounds lets a step pass over rows. The choice changes no label.
pub struct NearestCentre {
    labels: Vec<u32>,
    centres: Option<Centres>,
    steps: usize,
    /// At most one of these is in use.
    cuts: Option<Cuts>,
    groups: Option<GroupBounds>,
    margins: Option<TwoMargins>,
}

/// The centres of an assignment step, each of which may be `uncertainty` off, and those of the step before.
#[derive(Clone, Copy)]
struct Step<'a> {
    previous: Option<&'a Centres>,
    centres: &'a Centres,
    uncertainty: f64,
}

impl NearestCentre {
    pub fn new(rows: usize) -> Result<Self> {
        Ok(Self { labels: buffer::zeroed(rows)?, centres: None, steps: 0, cuts: None, groups: None, margins: None })
    }

    /// Labels every row with the nearest of `centres`, each of which may be `uncertainty` off.
    pub fn assign<R: Rows, F: Family<R>>(
        &mut self,
        rows: &R,
        centres: Centres,
        uncertainty: f64,
        runtime: &Runtime,
    ) -> Result<Changes> {
        self.steps += 1;
        let previous = self.centres.take();
        let step = Step { previous: previous.as_ref(), centres: &centres, uncertainty };
        let by_others = F::Index::euclidean_rows(rows).map(|rows| match rows.dim() {
            1 => self.assign_by_cuts(rows, step, runtime),
            _ => self.assign_by_groups(rows, step, runtime),
        });
        let changes = match (by_others.transpose()?.flatten(), &mut self.margins) {
            (Some(changes), _) => changes,
            (None, Some(margins)) => margins.assign::<R, F>(rows, step, &mut self.labels, runtime)?,
            (None, none) => {
                let margins = none.insert(TwoMargins::new(rows.count(), centres.count())?);
                margins.assign::<R, F>(rows, step, &mut self.labels, runtime)?
            }
        };
        self.centres = Some(centres);
        Ok(changes)
    }

    /// `None` before the rows are sorted, and once cuts have failed.
    fn assign_by_cuts(&mut self, rows: &Dense, step: Step, runtime: &Runtime) -> Result<Option<Changes>> {
        if self.steps == STEPS_BEFORE_SORTING {
            self.margins = None;
            self.cuts = Some(Cuts::new(rows, runtime)?);
        }
        let Some(mut cuts) = self.cuts.take() else { return Ok(None) };
        let changes = cuts.assign(rows, step, &mut self.labels, runtime)?;
        self.cuts = changes.is_some().then_some(cuts);
        Ok(changes)
    }

    /// `None` where group bounds do not suit.
    fn assign_by_groups(&mut self, rows: &Dense, step: Step, runtime: &Runtime) -> Result<Option<Changes>> {
        if let Some(groups) = &mut self.groups {
            if let Some(changes) = groups.assign(rows, step, &mut self.labels, runtime)? {
                return Ok(Some(changes));
            }
        } else if !self.is_time_for_groups(rows, step.centres.count(), runtime) {
            return Ok(None);
        }
        // The old bounds go first, to make room.
        self.groups = None;
        self.groups = GroupBounds::new(rows, step.centres, runtime)?;
        let Some(groups) = &mut self.groups else { return Ok(None) };
        self.margins = None;
        groups.assign(rows, step, &mut self.labels, runtime)
    }

    /// They get a chance at once if even their first step is quicker, and another where margins prove weak.
    fn is_time_for_groups(&self, rows: &Dense, clusters: usize, runtime: &Runtime) -> bool {
        let pays = |usage: Usage| usage.pays(runtime.isa, rows.count(), rows.dim(), clusters);
        let is_wide = rows.dim() >= 192;
        match &self.margins {
            None => pays(Usage::Bounds) && (pays(Usage::OnePass) || (clusters >= 32 && is_wide)),
            Some(margins) => {
                pays(Usage::Bounds) && self.steps == if is_wide { 3 } else { 4 } && margins.screened > rows.count() / 3
            }
        }
    }

    /// Overrules a row's label until the next step.
    pub fn relabel(&mut self, row: u32, label: u32) {
        self.labels[row as usize] = label;
        self.cuts.iter_mut().for_each(|cuts| cuts.forget(row));
        self.groups.iter_mut().for_each(|groups| groups.forget(row as usize));
        self.margins.iter_mut().for_each(|margins| margins.forget(row as usize));
    }

    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    pub fn into_labels(self) -> Vec<u32> {
        self.labels
    }
}

impl Changes {
    /// Those of several blocks of rows, in order.
    fn join(parts: Vec<Self>) -> Result<Self> {
        let moves = buffer::with_capacity(parts.iter().map(|part| part.moves.len()).sum())?;
        let mut changes = Self { moves, ..Self::default() };
        for mut part in parts {
            changes.moves.append(&mut part.moves);
            changes.doubtful.append(&mut part.doubtful);
            changes.screened += part.screened;
        }
        Ok(changes)
    }
}
