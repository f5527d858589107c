//! Rounded means that follow every move, with a record of what the moves can have done to bounds.
//!
//! Let a move shift a mean by δ, and change the root of its join factor from J to J', and that of its
//! leave factor from L to L'. A cost J d becomes at least (J' / J) J d - δ, which is its [`Wear`].
//!
//! A row's *margin* is J d(runner-up) - L d(own), and it stays while that is positive. The move takes at
//! most L' δ + Δ d from it, where Δ is the greater change of the two roots. Here d is at most what it was
//! when the margin was measured, plus the mean's whole path. A fixed `radius` stands in for the former,
//! and a row that lies further out has its margin scaled down to match. The sum of these terms is a
//! cluster's cumulative drift.

use crate::algorithm::drift::DUE;
use crate::algorithm::running_means::RunningMeans;
use crate::data::{CentreIndex, Dense, Rows};
use crate::kernel::Lookup;
use crate::kernel::quantised::{GroupedCentres, Interval, Points, Rounder, Wear, probes};
use crate::simd::Isa;
use crate::{Centres, Result, Runtime};

/// Covers the `f32` roundings of the roots, and of the products and sums that they enter.
pub const ROUNDING: f32 = 1.0 / (1 << 20) as f32;

/// The roots of a cluster's factors.
#[derive(Clone, Copy)]
pub struct Roots {
    pub join: f32,
    /// A row that is alone cannot leave, so it may as well have the factor of a pair.
    pub leave: f32,
}

impl Roots {
    fn exact(mass: f64) -> [f64; 2] {
        [(mass / (mass + 1.0)).sqrt(), (mass.max(2.0) / (mass.max(2.0) - 1.0)).sqrt()]
    }
}

/// What is known of one mean.
#[derive(Clone, Copy)]
pub struct Track {
    pub roots: Roots,
    exact_roots: [f64; 2],
    path: f64,
    cumulative: f64,
    /// The cumulative drift, rounded down.
    low: f32,
    /// Whether the screen's panels lag behind.
    is_stale: bool,
}

pub struct TrackedMeans<'a> {
    isa: Isa,
    pub points: &'a Points,
    pub grouped: GroupedCentres,
    rounder: Rounder,
    /// Where each mean was when it was last rounded.
    places: Centres,
    pub tracks: Vec<Track>,
    /// Each cumulative drift, rounded up.
    pub cumulative: Lookup,
    radius: f32,
}

/// The means of dense rows.
pub fn centres<'p, R: Rows>(partition: &'p RunningMeans<R>) -> &'p Centres {
    partition.means.dense_centres().expect("the rows are dense")
}

impl<'a> TrackedMeans<'a> {
    pub fn new<R: Rows>(
        rows: &'a Dense,
        grouped: GroupedCentres,
        partition: &RunningMeans<R>,
        runners_up: &[u32],
        runtime: &Runtime,
    ) -> Result<Self> {
        let points = rows.points(runtime)?;
        let mut far: Vec<f32> =
            probes(rows.count()).map(|row| grouped.distance(points, row, runners_up[row]).high).collect();
        far.sort_unstable_by(f32::total_cmp);
        let track = |&mass: &f64| {
            let exact_roots @ [join, leave] = Roots::exact(mass);
            let roots = Roots { join: join as f32, leave: leave as f32 };
            Track { roots, exact_roots, path: 0.0, cumulative: 0.0, low: 0.0, is_stale: true }
        };
        Ok(Self {
            isa: runtime.isa,
            points,
            grouped,
            rounder: Rounder::new(runtime.isa, rows.transform()),
            places: centres(partition).try_clone()?,
            tracks: partition.masses.iter().map(track).collect(),
            cumulative: Lookup::new(partition.masses.len()),
            radius: far[3 * far.len() / 4],
        })
    }

    /// Takes in that a row has joined or left a cluster, and returns what that does to its costs.
    pub fn follow<R: Rows>(&mut self, partition: &RunningMeans<R>, cluster: usize) -> Wear {
        let (mean, track) = (&centres(partition)[cluster], &mut self.tracks[cluster]);
        let drift = Wear::drift_between(self.isa, &self.places[cluster], mean, self.points.unit());
        self.places[cluster].copy_from_slice(mean);
        self.grouped.set_shorts(cluster, mean, &mut self.rounder);

        let ([old_join, old_leave], [join, leave]) = (track.exact_roots, Roots::exact(partition.masses[cluster]));
        let change = (join - old_join).abs().max((leave - old_leave).abs());
        track.path += f64::from(drift);
        track.cumulative += leave * f64::from(drift) + change * (f64::from(self.radius) + track.path);
        (track.exact_roots, track.roots) = ([join, leave], Roots { join: join as f32, leave: leave as f32 });
        (track.low, track.is_stale) = (track.cumulative as f32 * (1.0 - ROUNDING), true);
        self.cumulative[cluster] = track.cumulative as f32 * (1.0 + ROUNDING);
        Wear::new((join / old_join) as f32, drift.max(f32::MIN_POSITIVE))
    }

    /// Brings the screen's panels up to date.
    pub fn lay_out<R: Rows>(&mut self, partition: &RunningMeans<R>, runtime: &Runtime) -> Result<()> {
        let stale = self.tracks.iter().filter(|track| track.is_stale).count();
        if stale > 0 {
            let factor = |cluster: usize| (partition.masses[cluster] / (partition.masses[cluster] + 1.0)) as f32;
            let moved =
                |cluster: usize| self.tracks[cluster].is_stale.then(|| (&self.places[cluster], factor(cluster)));
            self.grouped.update(stale, moved, runtime)?;
            self.tracks.iter_mut().for_each(|track| track.is_stale = false);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn distance(&self, row: usize, cluster: u32) -> Interval {
        self.grouped.distance(self.points, row, cluster)
    }

    /// The cost of joining a cluster from that far away.
    #[inline(always)]
    pub fn cost(&self, cluster: u32, Interval { low, high }: Interval) -> Interval {
        let join = self.tracks[cluster as usize].roots.join;
        Interval { low: low * join * (1.0 - ROUNDING), high: high * join * (1.0 + ROUNDING) }
    }

    /// What to store for a row that is so far from its own cluster and its runner-up. It is [`DUE`] unless
    /// the row certainly stays.
    #[inline(always)]
    pub fn margin(&self, clusters: [u32; 2], [to_own, to_other]: [Interval; 2]) -> f32 {
        let [own, other] = clusters.map(|cluster| &self.tracks[cluster as usize]);
        let margin = self.cost(clusters[1], to_other).low - to_own.high * own.roots.leave * (1.0 + ROUNDING);
        let scale = if to_other.high > self.radius { self.radius / to_other.high } else { 1.0 };
        if margin > 0.0 { margin * scale * (1.0 - ROUNDING) + own.low + other.low } else { DUE }
    }
}
