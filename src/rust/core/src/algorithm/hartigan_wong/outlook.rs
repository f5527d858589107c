//! Carries a batch's scores over to the moment when each row's turn comes.
//!
//! Scores are taken at the anchors and multiplied by the least join factor that a row of the batch
//! can have. Moves within the batch then shift centres and change factors, and the bounds widen to
//! match. Everything here is an unsquared distance, in screen units.

use crate::algorithm::running_means::RunningMeans;
use crate::data::Rows;
use crate::kernel::Ranking;

const ROUND_UP: f32 = 1.0 + 1.0 / (1 << 19) as f32;

/// What turns an upper bound from the ranking into one on a cost or a saving.
#[derive(Debug, Clone, Copy, Default)]
struct Stretch {
    joining: f32,
    leaving: f32,
}

pub struct Outlook {
    pub factors: Vec<f32>,
    stretches: Vec<Stretch>,
    /// No join factor has fallen further since the screen, as the root of a ratio.
    pub shrink: f32,
    lightest: f64,
    heaviest: f64,
}

impl Outlook {
    pub fn new(clusters: usize) -> Self {
        let stretches = vec![Stretch::default(); clusters];
        Self { factors: vec![0.0; clusters], stretches, shrink: 1.0, lightest: 0.0, heaviest: 0.0 }
    }

    /// Forgets the factors, as masses have changed unseen.
    pub fn forget(&mut self) {
        self.heaviest = 0.0;
    }

    /// Anchors the centres, and sets the factors for a batch.
    pub fn prepare<R: Rows>(&mut self, partition: &mut RunningMeans<R>, batch: &[u32]) {
        let (mut lightest, mut heaviest) = (1.0, 1.0);
        if !partition.rows.weights().are_equal() {
            let weights = batch.iter().map(|&row| partition.rows.weight(row as usize));
            (lightest, heaviest) = weights.fold((f64::INFINITY, 0.0), |(min, max), w| (w.min(min), w.max(max)));
        }
        if (lightest, heaviest) == (self.lightest, self.heaviest) {
            partition.adrift.iter().for_each(|&j| self.set_factor(j as usize, partition.masses[j as usize]));
        } else {
            (self.lightest, self.heaviest) = (lightest, heaviest);
            partition.masses.iter().enumerate().for_each(|(j, &mass)| self.set_factor(j, mass));
        }
        self.shrink = 1.0 / ROUND_UP;
        partition.anchor();
    }

    fn set_factor(&mut self, cluster: usize, mass: f64) {
        self.factors[cluster] = (mass / (mass + self.heaviest)) as f32;
        self.note_mass(cluster, mass);
    }

    /// Takes in a cluster's new mass.
    #[inline(always)]
    pub fn note_mass(&mut self, cluster: usize, mass: f64) {
        let scaled = mass / f64::from(self.factors[cluster]);
        let root = |divisor: f64| ((scaled / divisor) as f32).sqrt();
        // The root is NaN or infinite where a row may be all of the cluster, and then excuses none.
        let (joining, leaving) = (root(mass + self.lightest), root(mass - self.heaviest));
        self.stretches[cluster] = Stretch { joining: joining * ROUND_UP, leaving: leaving * ROUND_UP };
        self.shrink = self.shrink.min(root(mass + self.heaviest) / ROUND_UP);
    }

    /// Whether the row in `lane` certainly stays in the ranking's nearest cluster, with the
    /// ranking's runner-up as the cheapest of the others.
    #[inline(always)]
    pub fn confirms<R: Rows>(&self, partition: &RunningMeans<R>, ranking: &Ranking, lane: usize) -> bool {
        let (own, other) = (ranking.nearest[lane] as usize, ranking.runner_up[lane] as usize);
        let (own_strayed, other_strayed) = (partition.strayed[own], partition.strayed[other]);
        let saving_at_most = (ranking.nearest_at_most[lane] + own_strayed) * self.stretches[own].leaving;
        let cost_at_least = (ranking.runner_up_at_least[lane] - other_strayed) * self.shrink;
        let cost_at_most = (ranking.runner_up_at_most[lane] + other_strayed) * self.stretches[other].joining;
        let rest_at_least = (ranking.rest_at_least[lane] - partition.furthest) * self.shrink;
        (saving_at_most < cost_at_least) & (cost_at_most < rest_at_least)
    }
}
