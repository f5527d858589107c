//! Finds the centres that may be nearest to each row of a block.
//!
//! A row has a lower bound for each group, as in Ding et al. (2015), "Yinyang k-means", and a *reach*
//! within which the centres that it wants must lie. Every centre is at all times either under the
//! bound of its group, or on the row's shortlist, or known to the caller. A group is scanned if its
//! bound is within reach. Its centres within reach then go on the shortlist, and the others make the
//! new bound.

mod scans;
mod settle;

use self::scans::{Collect, Least, Survey, WithinReach};
use super::centres::{GroupedCentres, PANEL};
use super::erosion::{Erosion, MOVER_PANELS, Subtract, Wear};
use super::points::{Interval, Points};
use super::tile::{MOST_ROWS, Scan};
use crate::buffer::Aligned;
use crate::{Result, Runtime};

/// The most rows in a block. Their words stay in the L2 cache while the groups pass by.
pub const BLOCK: usize = 512;

/// A row with so many contenders is given up, and all centres count as such.
const CROWD: usize = 256;

/// The reach of a row that takes no part in scans.
const NOWHERE: f32 = f32::NEG_INFINITY;

pub const NOBODY: u32 = u32::MAX;

/// How many centres a caller can know for a row.
pub const KNOWN: usize = 5;

#[derive(Debug, Clone, Copy)]
pub struct Contender {
    pub centre: u32,
    pub distance: Interval,
}

#[derive(Clone, Default)]
struct Shortlist {
    contenders: Vec<Contender>,
    /// The two least upper bounds, of different centres.
    highs: [f32; 2],
    /// The group that is scanned first.
    home: u32,
    is_crowded: bool,
    /// The centres that scans pass over, if any, and whether the others shorten the reach.
    known: Option<([u32; KNOWN], bool)>,
}

impl Shortlist {
    /// Takes in an upper bound, and returns the reach that it leaves.
    #[inline(always)]
    fn tighten(&mut self, high: f32, goal: Goal, reach: f32) -> f32 {
        let [first, second] = self.highs;
        self.highs = [lesser(first, high), lesser(second, if high > first { high } else { first })];
        lesser(reach, goal.reach(self.highs[goal.wanted - 1]))
    }
}

/// Which centres a row wants: the nearest one or two, in order, and all that come close to them.
#[derive(Clone, Copy)]
pub struct Goal {
    pub wanted: usize,
    /// Distances that differ by no more than this count as tied.
    pub margin: f32,
    /// The reach is this many times what it has to be.
    pub stretch: f32,
}

impl Goal {
    pub fn nearest(wanted: usize) -> Self {
        Self { wanted, margin: 0.0, stretch: 1.0 }
    }

    #[inline(always)]
    fn reach(self, high: f32) -> f32 {
        high * self.stretch + self.margin
    }
}

/// One thread's working space. The `bounds` of a block hold, for each group, one for each of as many
/// rows as `height` says.
pub struct Shortlists<'a> {
    rows: &'a Points,
    centres: &'a GroupedCentres,
    runtime: &'a Runtime<'a>,
    goal: Goal,
    first: usize,
    count: usize,
    reaches: Vec<f32>,
    lists: Vec<Shortlist>,
    /// The rows that may need a scan.
    due: Vec<u32>,
    listed: Vec<u32>,
    scratch: Aligned<u32>,
    /// How many times a group was scanned for a row.
    pub scans: usize,
}

impl<'a> Shortlists<'a> {
    pub fn new(rows: &'a Points, centres: &'a GroupedCentres, goal: Goal, runtime: &'a Runtime) -> Result<Self> {
        Ok(Self {
            rows,
            centres,
            runtime,
            goal,
            first: 0,
            count: 0,
            reaches: Vec::new(),
            lists: Vec::new(),
            due: Vec::new(),
            listed: Vec::new(),
            scratch: Aligned::zeroed(MOST_ROWS * centres.groups[0].terms.len().max(MOVER_PANELS) * PANEL)?,
            scans: 0,
        })
    }

    /// How many bounds each group has in a block of `count` rows.
    pub fn height(count: usize) -> usize {
        count.next_multiple_of(64)
    }

    /// The rows, counted within the block, whose nearest centres are in question.
    pub fn due(&self) -> &[u32] {
        &self.due
    }

    /// Starts on `count` rows from `first` on, none of which has a reach.
    pub fn begin(&mut self, first: usize, count: usize) {
        (self.first, self.count) = (first, count);
        self.reaches.clear();
        self.reaches.resize(Self::height(count), NOWHERE);
        self.lists.resize(count.max(self.lists.len()), Shortlist::default());
        self.due.clear();
    }

    /// Makes the shortlists of `count` rows from `first` on, of which nothing is known, and all their bounds.
    pub fn survey(&mut self, first: usize, count: usize, bounds: &mut [f32]) -> Result<()> {
        self.begin(first, count);
        self.due.extend(0..count as u32);
        self.lists.iter_mut().for_each(|list| (list.highs, list.home) = ([f32::INFINITY; 2], 0));
        let (centres, rows, height) = (self.centres, self.rows.plane(self.centres.precision), Self::height(count));
        for ((group, bounds), number) in centres.groups.iter().zip(bounds.chunks_mut(height)).zip(0..) {
            let visitor = Survey { group, number, goal: self.goal, lists: &mut self.lists, bounds };
            let scan = Scan { rows, first, listed: &self.due, group, scratch: &mut self.scratch, visitor };
            centres.isa.run_products(centres.precision, scan);
            self.count_scans(count)?;
        }
        for (reach, list) in self.reaches[..count].iter_mut().zip(&self.lists) {
            *reach = self.goal.reach(list.highs[self.goal.wanted - 1]);
        }
        self.scan_due(bounds)
    }

    /// Makes the shortlists of the rows from `first` on whose `labels` may no longer be nearest. `uppers`
    /// bound their distances from those centres, which `bounds` leave out.
    pub fn revisit(
        &mut self,
        first: usize,
        labels: &[u32],
        uppers: &[f32],
        erosion: &Erosion,
        bounds: &mut [f32],
    ) -> Result<()> {
        self.begin(first, labels.len());
        self.reaches.iter_mut().zip(uppers).for_each(|(reach, upper)| *reach = self.goal.reach(*upper));
        self.erode(erosion, bounds);
        self.list_due(bounds);
        for &at in &self.due {
            self.lists[at as usize].home = self.centres.group_of(labels[at as usize]) as u32;
            if !erosion.reads_rows() {
                self.rows.prefetch(self.centres.precision, first + at as usize);
            }
        }
        self.scan_due(bounds)
    }

    pub fn erode(&mut self, erosion: &Erosion, bounds: &mut [f32]) {
        self.listed.clear();
        self.listed.extend(0..self.count as u32);
        erosion.apply(self.rows, self.centres, self.first, &self.listed, bounds, &mut self.scratch);
    }

    /// Applies a wear to each group's bounds.
    pub fn wear(&self, wears: &[Wear], bounds: &mut [f32]) {
        self.centres.isa.run(Subtract { wears, bounds });
    }

    /// Gives a row its reach, a centre near it, and the centres that the caller knows. Those that
    /// are found shorten the reach only if it `tightens`.
    pub fn aim(&mut self, at: usize, reach: f32, near: u32, known: [u32; KNOWN], tightens: bool) {
        self.reaches[at] = reach;
        (self.lists[at].home, self.lists[at].known) = (self.centres.group_of(near) as u32, Some((known, tightens)));
    }

    /// Makes the shortlists of the rows that have been aimed.
    pub fn scan(&mut self, bounds: &mut [f32]) -> Result<()> {
        self.list_due(bounds);
        self.due.iter().for_each(|&at| self.rows.prefetch(self.centres.precision, self.first + at as usize));
        self.scan_due(bounds)
    }

    /// Each row's least bound.
    pub fn least_bounds(&self, bounds: &[f32]) -> [f32; BLOCK] {
        self.centres.isa.run(Least { bounds, height: self.reaches.len() })
    }

    fn list_due(&mut self, bounds: &[f32]) {
        let least = self.least_bounds(bounds);
        self.centres.isa.run(WithinReach { reaches: &self.reaches, bounds: &least, listed: &mut self.due });
    }

    /// Scans each due row's home, as that shortens its reach most, and then what is still within reach.
    fn scan_due(&mut self, bounds: &mut [f32]) -> Result<()> {
        let (mut by_home, height) = (Vec::with_capacity(self.due.len()), Self::height(self.count));
        for &at in &self.due {
            let list = &mut self.lists[at as usize];
            list.contenders.clear();
            (list.highs, list.is_crowded) = ([f32::INFINITY; 2], !self.rows.is_trusted(self.first + at as usize));
            if list.is_crowded {
                self.reaches[at as usize] = NOWHERE;
            } else if list.known.is_none()
                || bounds[list.home as usize * height + at as usize] <= self.reaches[at as usize]
            {
                by_home.push(list.home * BLOCK as u32 + at);
            }
        }
        by_home.sort_unstable();
        for run in by_home.chunk_by(|a, b| a / BLOCK as u32 == b / BLOCK as u32) {
            let group = run[0] as usize / BLOCK;
            self.listed.clear();
            self.listed.extend(run.iter().map(|key| key % BLOCK as u32));
            self.scan_group(group, &mut bounds[group * height..][..height])?;
        }
        if self.due.is_empty() {
            return Ok(());
        }
        for (group, bounds) in bounds.chunks_mut(height).enumerate() {
            self.centres.isa.run(WithinReach { reaches: &self.reaches, bounds, listed: &mut self.listed });
            self.scan_group(group, bounds)?;
        }
        Ok(())
    }

    fn scan_group(&mut self, group: usize, bounds: &mut [f32]) -> Result<()> {
        let Self { centres, first, goal, .. } = *self;
        let (rows, group) = (self.rows.plane(centres.precision), &centres.groups[group]);
        let members = group.points.plane(centres.precision);
        let (reaches, lists) = (&mut self.reaches[..], &mut self.lists[..]);
        let visitor = Collect { group, members, goal, reaches, lists, bounds };
        let scan = Scan { rows, first, listed: &self.listed, group, scratch: &mut self.scratch, visitor };
        centres.isa.run_products(centres.precision, scan);
        self.count_scans(self.listed.len())
    }

    /// Looks out for an interrupt about once a millisecond.
    fn count_scans(&mut self, scans: usize) -> Result<()> {
        let (before, between_checks) = (self.scans, 1 + 1_000_000 / self.centres.nanos_per_scan());
        self.scans += scans;
        if self.scans / between_checks > before / between_checks {
            self.runtime.check()?;
        }
        Ok(())
    }
}

/// `min` without its care for NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
