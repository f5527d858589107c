//! A partition whose means follow each single move, as Hartigan-Wong and MacQueen need.

use super::refill::refill;
use crate::data::{CentreIndex, MovingIndex, Rows};
use crate::family::Euclidean;
use crate::kernel::Lookup;
use crate::kernel::row::{Form, Step};
use crate::sums::{Move, Sums};
use crate::{Result, Runtime};

/// Rounds a drift up, and covers the roundings of the `f32` comparisons that it enters.
const ROUND_UP: f64 = 1.0 + 1.0 / (1 << 18) as f64;

pub struct RunningMeans<'a, R: Rows> {
    pub rows: &'a R,
    pub labels: Vec<u32>,
    pub means: R::Means,
    pub masses: Vec<f64>,
    sizes: Vec<i64>,
    form: Form,
    /// Whether the fields below are kept up. Only the screen and margins need them.
    pub tracks_drift: bool,
    /// How far each centre may be from its anchor, in screen units.
    pub strayed: Lookup,
    /// No centre has strayed further.
    pub furthest: f32,
    /// The centres that have moved since they were anchored.
    pub adrift: Vec<u32>,
}

impl<'a, R: Rows> RunningMeans<'a, R> {
    /// Also returns the moves that filled empty clusters.
    pub fn new(
        rows: &'a R,
        mut labels: Vec<u32>,
        clusters: usize,
        form: Form,
        runtime: &Runtime,
    ) -> Result<(Self, Vec<Move>)> {
        let mut sums = Sums::in_row_order(rows, &labels, clusters, runtime)?;
        let refilled = refill::<R, Euclidean>(rows, &mut labels, &mut sums, runtime)?;
        let partition = Self {
            rows,
            labels,
            means: R::Means::new(runtime.isa, rows, &sums.means()?)?,
            masses: sums.stats.iter().map(|stats| stats.mass).collect(),
            sizes: sums.stats.iter().map(|stats| stats.size).collect(),
            form,
            tracks_drift: true,
            strayed: Lookup::new(clusters),
            furthest: 0.0,
            adrift: Vec::with_capacity(clusters),
        };
        Ok((partition, refilled))
    }

    /// Whether a row is all of its cluster, or so nearly all that the rest has no digits left.
    #[inline(always)]
    pub fn is_alone(&self, cluster: usize, weight: f64) -> bool {
        self.sizes[cluster] == 1 || weight > self.masses[cluster] * (1.0 - 1e-10)
    }

    #[inline(always)]
    pub fn transfer(&mut self, row: usize, to: usize) {
        let (from, weight) = (self.labels[row] as usize, self.rows.weight(row));
        self.labels[row] = to as u32;
        self.follow(row, from, -weight, -1);
        self.follow(row, to, weight, 1);
    }

    #[inline(always)]
    fn follow(&mut self, row: usize, cluster: usize, weight: f64, rows_gained: i64) {
        let step = Step { form: self.form, mass: self.masses[cluster], weight };
        self.means.follow(self.rows, row, cluster, step);
        self.masses[cluster] += weight;
        self.sizes[cluster] += rows_gained;
        if self.tracks_drift {
            self.note_drift(cluster);
        }
    }

    #[inline(always)]
    fn note_drift(&mut self, cluster: usize) {
        if self.strayed[cluster] == 0.0 {
            self.adrift.push(cluster as u32);
        }
        let strayed = (self.means.drift(cluster) * self.means.unit() * ROUND_UP) as f32 + f32::MIN_POSITIVE;
        self.strayed[cluster] = strayed;
        self.furthest = if strayed > self.furthest { strayed } else { self.furthest };
    }

    /// Catches up with the moves that were made while drift was not tracked.
    pub fn resume_tracking(&mut self) {
        self.tracks_drift = true;
        (0..self.masses.len()).for_each(|cluster| self.note_drift(cluster));
    }

    /// Anchors every centre where it is now.
    pub fn anchor(&mut self) {
        for cluster in self.adrift.drain(..) {
            self.means.anchor(cluster as usize);
            self.strayed[cluster as usize] = 0.0;
        }
        self.furthest = 0.0;
    }
}
