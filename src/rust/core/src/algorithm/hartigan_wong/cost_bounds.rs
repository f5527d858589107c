//! Carries a batch's scores over to the moment when each row's turn comes.
//!
//! Scores are taken at the anchors and multiplied by the least join factor that a row of the batch
//! can have. Moves within the batch then shift centres and change factors, and the bounds widen to
//! match. Everything here is an unsquared distance, in screen units.

use super::confirm::Widening;
use super::state::State;
use crate::algorithm::running_means::RunningMeans;
use crate::data::Rows;
use crate::kernel::Lookup;

const ROUND_UP: f32 = 1.0 + 1.0 / (1 << 19) as f32;

pub struct CostBounds {
    pub factors: Vec<f32>,
    joining: Lookup,
    leaving: Lookup,
    live: Lookup,
    /// The first step at which a cluster that counts as live is so no longer.
    next_expiry: i64,
    /// No join factor has fallen further since the screen, as the root of a ratio.
    pub shrink: f32,
    lightest: f64,
    heaviest: f64,
}

impl CostBounds {
    pub fn new(clusters: usize) -> Self {
        let [joining, leaving, live] = [(); 3].map(|()| Lookup::new(clusters));
        let factors = vec![0.0; clusters];
        Self { factors, joining, leaving, live, next_expiry: 0, shrink: 1.0, lightest: 0.0, heaviest: 0.0 }
    }

    /// Forgets what it knew, as clusters have changed unseen.
    pub fn forget(&mut self) {
        (self.heaviest, self.next_expiry) = (0.0, 0);
    }

    /// Anchors the centres, and sets the factors for a batch.
    pub fn prepare<R: Rows>(&mut self, state: &mut State<R>, batch: &[u32]) {
        let last_step = state.steps_before + i64::from(batch[batch.len() - 1]);
        if last_step >= self.next_expiry {
            let expiries = state.activity.iter().map(|activity| activity.live_until);
            self.live.iter_mut().zip(expiries.clone()).for_each(|(live, expiry)| *live = f32::from(expiry > last_step));
            self.next_expiry = expiries.filter(|&expiry| expiry > last_step).min().unwrap_or(i64::MAX);
        }
        let partition = &mut state.partition;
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

    /// Takes in that a row has joined or left a cluster, which is then live for the rest of the pass.
    #[inline(always)]
    pub fn note_change(&mut self, cluster: usize, mass: f64) {
        self.live[cluster] = 1.0;
        self.note_mass(cluster, mass);
    }

    #[inline(always)]
    fn note_mass(&mut self, cluster: usize, mass: f64) {
        let scaled = mass / f64::from(self.factors[cluster]);
        let root = |divisor: f64| ((scaled / divisor) as f32).sqrt();
        // The root is NaN or infinite where a row may be all of the cluster, and then excuses none.
        let joining = root(mass + self.lightest);
        self.joining[cluster] = joining * ROUND_UP;
        self.leaving[cluster] = root(mass - self.heaviest) * ROUND_UP;
        let least = if self.lightest == self.heaviest { joining } else { root(mass + self.heaviest) };
        self.shrink = self.shrink.min(least * (1.0 / ROUND_UP));
    }

    #[inline(always)]
    pub fn widening<'a, R: Rows>(&'a self, partition: &'a RunningMeans<R>) -> Widening<'a> {
        let Self { joining, leaving, live, shrink, .. } = self;
        Widening { strayed: &partition.strayed, furthest: partition.furthest, joining, leaving, shrink: *shrink, live }
    }
}
