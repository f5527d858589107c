//! A row's distances from the few clusters that matter to it.

use super::tracked_means::TrackedMeans;
use crate::kernel::quantised::{Interval, KNOWN, NOBODY};

/// It always has the row's own cluster and its runner-up. The bounds of the groups need not cover these.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Outlook {
    pub clusters: [u32; KNOWN],
    pub distances: [Interval; KNOWN],
    /// The least of the row's group bounds.
    pub rest: f32,
}

/// What an outlook says about a row's step, if no other cluster is as cheap.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// The cheapest eligible cluster costs no more than this.
    pub limit: f32,
    /// That cluster, if it is certain and the row certainly stays.
    pub runner_up: Option<u32>,
}

impl Outlook {
    pub const EMPTY: Self = Self { clusters: [NOBODY; KNOWN], distances: [Interval::UNKNOWN; KNOWN], rest: 0.0 };

    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = (u32, Interval)> + Clone {
        self.clusters.iter().copied().zip(self.distances).filter(|&(cluster, _)| cluster != NOBODY)
    }

    #[inline(always)]
    pub fn has(&self, cluster: u32) -> bool {
        self.clusters.iter().fold(false, |has, &known| has | (known == cluster))
    }

    #[inline(always)]
    pub fn distance(&self, cluster: u32) -> Interval {
        self.distances[self.clusters.iter().position(|&known| known == cluster).expect("the cluster is known")]
    }

    /// Measures again the clusters that have moved.
    #[inline(always)]
    pub fn refresh(&mut self, means: &TrackedMeans, row: usize, has_moved: impl Fn(usize) -> bool) {
        for (&cluster, distance) in self.clusters.iter().zip(&mut self.distances) {
            if cluster != NOBODY && has_moved(cluster as usize) {
                *distance = means.distance(row, cluster);
            }
        }
    }

    /// Takes in another cluster, and returns the one that has no room: the dearest that is not in `pair`.
    #[inline(always)]
    pub fn admit(
        &mut self,
        means: &TrackedMeans,
        cluster: u32,
        distance: Interval,
        pair: [u32; 2],
    ) -> Option<(u32, Interval)> {
        let dispensability = |cluster: u32, distance: Interval| match cluster {
            NOBODY => f32::INFINITY,
            _ if pair.contains(&cluster) => f32::NEG_INFINITY,
            _ => means.cost(cluster, distance).low.max(0.0),
        };
        let mut worst = (dispensability(cluster, distance), KNOWN);
        for at in 0..KNOWN {
            let here = dispensability(self.clusters[at], self.distances[at]);
            worst = if here > worst.0 { (here, at) } else { worst };
        }
        let Some(place) = self.clusters.get_mut(worst.1) else { return Some((cluster, distance)) };
        let dropped = (std::mem::replace(place, cluster), std::mem::replace(&mut self.distances[worst.1], distance));
        (dropped.0 != NOBODY).then_some(dropped)
    }
}

impl Verdict {
    /// `others` are the eligible clusters, of which there is at least one.
    #[inline(always)]
    pub fn of(means: &TrackedMeans, own: (u32, Interval), others: impl Iterator<Item = (u32, Interval)>) -> Self {
        let (mut best, mut limit, mut lows) = ((NOBODY, Interval::UNKNOWN), f32::INFINITY, [f32::INFINITY; 2]);
        for (cluster, distance) in others {
            let Interval { low, high } = means.cost(cluster, distance);
            limit = limit.min(high);
            lows[1] = lows[1].min(low.max(lows[0]));
            if low < lows[0] {
                (best, lows[0]) = ((cluster, distance), low);
            }
        }
        let stays = limit < lows[1] && means.margin([own.0, best.0], [own.1, best.1]) > 0.0;
        Self { limit, runner_up: stays.then_some(best.0) }
    }
}
