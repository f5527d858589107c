//! A bound for each row and group of centres, behind the quantised screen. It suits many centres.
//!
//! A row also has an upper bound on its distance from its own centre. A step raises that by the
//! centre's drift, lowers each group's bound by the longest drift in the group, and scans the groups
//! whose bounds have come within reach. By the triangle inequality no other group holds a nearer centre.

use super::Step;
use crate::algorithm::assignment::Changes;
use crate::buffer::{self, Aligned};
use crate::data::{Dense, Rows};
use crate::kernel::quantised::{BLOCK, Contender, Erosion, Goal, GroupedCentres, Shortlists, Usage, Wear, probes};
use crate::kernel::row::{exact_distance, quick_error};
use crate::nearest::TwoNearest;
use crate::sums::Move;
use crate::{Centres, Result, Runtime};

/// Covers the rounding of the sum of a bound and a drift.
const ROUND_UP: f32 = 1.0 + 1.0 / (1 << 20) as f32;

pub struct GroupBounds {
    centres: GroupedCentres,
    uppers: Vec<f32>,
    /// Block by block, as [`Shortlists`] wants them.
    lowers: Aligned<f32>,
    /// How many steps have been taken with these groups.
    age: usize,
    /// Whether their first step was the first of all.
    is_from_seeds: bool,
    /// How many scans the last step took.
    scans: usize,
}

impl GroupBounds {
    /// `None` where they do not suit. Their first step takes no notice of the step before.
    pub fn new(rows: &Dense, centres: &Centres, runtime: &Runtime) -> Result<Option<Self>> {
        let Some(centres) = GroupedCentres::new(rows.points(runtime)?, centres, Usage::Bounds, runtime)? else {
            return Ok(None);
        };
        let lowers = Aligned::zeroed(Shortlists::height(rows.count()) * centres.groups().len())?;
        Ok(Some(Self {
            centres,
            uppers: buffer::zeroed(rows.count())?,
            lowers,
            age: 0,
            is_from_seeds: false,
            scans: 0,
        }))
    }

    /// Returns `None`, and changes no label, if the groups no longer suit the centres.
    pub fn assign(
        &mut self,
        rows: &Dense,
        step: Step,
        labels: &mut [u32],
        runtime: &Runtime,
    ) -> Result<Option<Changes>> {
        let points = rows.points(runtime)?;
        let Some(previous) = step.previous.filter(|_| self.age > 0) else {
            self.is_from_seeds = step.previous.is_none();
            return self.pass(rows, step, None, labels, runtime).map(Some);
        };
        let wears = wears(previous, step.centres, points.unit(), runtime)?;
        let moved = |centre: usize| (wears[centre] != Wear::NONE).then(|| (&step.centres[centre], 1.0));
        self.centres.update((0..wears.len()).filter_map(moved).count(), moved, runtime)?;
        let erosion = Erosion::new(points, &self.centres, step.centres, &wears, &self.slack(), runtime)?;
        // Seeds may say little about which centres will be neighbours.
        let is_outgrown = self.is_from_seeds && self.age == 1 && erosion.share > 0.95;
        if is_outgrown || !self.centres.is_trusted() {
            return Ok(None);
        }
        self.pass(rows, step, Some((&wears, &erosion)), labels, runtime).map(Some)
    }

    /// Without `movement`, it starts afresh.
    fn pass(
        &mut self,
        rows: &Dense,
        step: Step,
        movement: Option<(&[Wear], &Erosion)>,
        labels: &mut [u32],
        runtime: &Runtime,
    ) -> Result<Changes> {
        let (points, centres, groups) = (rows.points(runtime)?, &self.centres, self.centres.groups().len());
        let margin = (2.01 * step.uncertainty * points.unit()) as f32;
        let scans = if movement.is_some() { self.scans } else { rows.count() * groups };
        let blocks =
            labels.chunks_mut(BLOCK).zip(self.uppers.chunks_mut(BLOCK)).zip(self.lowers.chunks_mut(BLOCK * groups));
        let parts = runtime.map_with(
            blocks.enumerate(),
            scans * centres.nanos_per_scan() + rows.count() * groups / 4,
            || Shortlists::new(points, centres, Goal { margin, ..Goal::nearest(1) }, runtime),
            |shortlists, (block, ((labels, uppers), lowers))| {
                let first = block * BLOCK;
                if let Some((wears, erosion)) = movement {
                    let raise =
                        |(upper, &own): (&mut f32, &u32)| *upper = (*upper + wears[own as usize].drift) * ROUND_UP;
                    uppers.iter_mut().zip(&*labels).for_each(raise);
                    shortlists.revisit(first, labels, uppers, erosion, lowers)?;
                } else {
                    uppers.fill(f32::INFINITY);
                    shortlists.survey(first, labels.len(), lowers)?;
                }
                let mut changes = Changes { screened: shortlists.due().len(), ..Changes::default() };
                shortlists.settle(lowers, |at, contenders, is_certain| {
                    let row = (first + at) as u32;
                    let nearest = if is_certain {
                        Some(&contenders[0])
                    } else {
                        decide(rows.row(first + at), step, contenders, runtime)
                    };
                    let Some(&Contender { centre: to, distance }) = nearest else {
                        changes.doubtful.push(row);
                        return None;
                    };
                    let from = std::mem::replace(&mut labels[at], to);
                    uppers[at] = uppers[at].min(distance.high);
                    if from != to && step.previous.is_some() {
                        changes.moves.push(Move { row, from, to });
                    }
                    Some(to)
                })?;
                changes.moves.sort_unstable_by_key(|step| step.row);
                changes.doubtful.sort_unstable();
                Ok((changes, std::mem::take(&mut shortlists.scans)))
            },
        )?;
        (self.scans, self.age) = (parts.iter().map(|part| part.1).sum(), self.age + 1);
        let changes = Changes::join(parts.into_iter().map(|part| part.0).collect())?;
        if cfg!(feature = "recheck") {
            let decided = (0..labels.len()).filter(|&row| changes.doubtful.binary_search(&(row as u32)).is_err());
            decided.for_each(|row| self.recheck(rows, step.centres, row, labels[row] as usize));
        }
        Ok(changes)
    }

    /// Holds a row's label and bounds to the exact distances.
    fn recheck(&self, rows: &Dense, centres: &Centres, row: usize, own: usize) {
        let squared = |centre: usize| exact_distance(rows.row(row), &centres[centre]);
        let (to_own, unit) = (squared(own), rows.transform().unit());
        assert!(to_own.sqrt() * unit <= f64::from(self.uppers[row]), "row {row} is beyond its upper bound");
        for (members, place) in self.centres.groups().zip(self.places(row)) {
            for centre in members.iter().map(|&centre| centre as usize).filter(|&centre| centre != own) {
                let distance = squared(centre);
                assert!((to_own, own) < (distance, centre), "row {row} is nearer to centre {centre}");
                assert!(f64::from(self.lowers[place]) <= distance.sqrt() * unit, "row {row} has too high a bound");
            }
        }
    }

    /// Where a row's bounds are, group by group.
    fn places(&self, row: usize) -> impl Iterator<Item = usize> + use<> {
        let (first, groups) = (row / BLOCK * BLOCK, self.centres.groups().len());
        (first * groups + row - first..).step_by(Shortlists::height(BLOCK.min(self.uppers.len() - first))).take(groups)
    }

    /// For some rows, how far each group's bound is beyond their reach.
    fn slack(&self) -> Vec<f32> {
        probes(self.uppers.len())
            .flat_map(|row| self.places(row).map(move |place| self.lowers[place] - self.uppers[row]))
            .collect()
    }

    pub fn forget(&mut self, row: usize) {
        self.places(row).for_each(|place| self.lowers[place] = 0.0);
        self.uppers[row] = f32::INFINITY;
    }
}

/// What each centre's move can have done to its distances.
fn wears(previous: &Centres, centres: &Centres, unit: f64, runtime: &Runtime) -> Result<Vec<Wear>> {
    const EACH: usize = 64;
    let wear = |j: usize| Wear::new(1.0, Wear::drift_between(runtime.isa, &previous[j], &centres[j], unit));
    let part = |first: usize| Ok((first..centres.count().min(first + EACH)).map(wear).collect::<Vec<_>>());
    Ok(runtime.map((0..centres.count()).step_by(EACH), centres.values().len() / 2, part)?.concat())
}

/// The nearest contender by `f64` distances, unless the centres are too uncertain to tell.
fn decide<'a>(row: &[f64], step: Step, contenders: &'a [Contender], runtime: &Runtime) -> Option<&'a Contender> {
    let TwoNearest { nearest, to_nearest, to_runner_up, .. } =
        TwoNearest::among_contenders(runtime.isa, row, step.centres, contenders);
    let margin_at_least = to_runner_up.sqrt() * (1.0 - 1e-12 - quick_error(row.len())) - to_nearest.sqrt();
    let is_clear = step.uncertainty == 0.0 || margin_at_least > 2.01 * step.uncertainty;
    contenders.iter().find(|contender| is_clear && contender.centre == nearest)
}
