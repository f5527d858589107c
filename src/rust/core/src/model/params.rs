//! The settings of a fit, and their checks.

use ndarray::{Array2, ArrayView2};

use super::KMeans;
use crate::algorithm::assignment::Rule;
use crate::distance::Distance;
use crate::fit::{Algorithm, Arithmetic, Method};
use crate::init::Seeding;
use crate::{Error, Result};

/// Settings that have not been checked yet. [`KMeans::params`] makes them.
#[derive(Debug, Clone)]
#[must_use]
pub struct Params {
    pub(super) clusters: usize,
    pub(super) distance: Distance,
    pub(super) algorithm: Option<Algorithm>,
    rule: Rule,
    effort: f64,
    max_iterations: u32,
    arithmetic: Arithmetic,
    pub(super) origin: Origin,
    pub(super) starts: usize,
    pub(super) history: History,
    pub(super) seed: u64,
}

/// Where the starts come from.
#[derive(Debug, Clone)]
pub(super) enum Origin {
    Drawn(Seeding),
    Centres(Array2<f64>),
    Labels(Vec<u32>),
}

/// How much of the winning start's course a model keeps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum History {
    Nothing,
    Centres,
    CentresAndLabels,
}

impl Params {
    pub(super) fn new(clusters: usize) -> Self {
        Self {
            clusters,
            distance: Distance::Euclidean,
            algorithm: None,
            rule: Rule::Nearest,
            effort: 1.0,
            max_iterations: 1000,
            arithmetic: Arithmetic::default(),
            origin: Origin::Drawn(Seeding::Random),
            starts: 1,
            history: History::Nothing,
            seed: 0,
        }
    }

    /// Euclidean by default.
    pub fn distance(self, distance: Distance) -> Self {
        Self { distance, ..self }
    }

    /// By default Hartigan-Wong where the distance and the rule allow it, and otherwise Lloyd.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm: Some(algorithm), ..self }
    }

    /// By default every row goes to its nearest centre.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// How long to search for a lower total than the best start has: 1 by default, and 0 for not at all.
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// For each start; 1000 by default. With 0, rows only get the labels of the start.
    pub fn max_iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations, ..self }
    }

    /// Draws that many starts. The default is one, of random rows.
    pub fn starts(self, starts: usize, seeding: Seeding) -> Self {
        Self { starts, origin: Origin::Drawn(seeding), ..self }
    }

    /// What picks among equally good starts. By default, the rounding of R on x86-64.
    pub fn arithmetic(self, arithmetic: Arithmetic) -> Self {
        Self { arithmetic, ..self }
    }

    /// Starts from these centres alone, a row for each. No search moves them.
    pub fn start_from_centres(self, centres: Array2<f64>) -> Self {
        Self { origin: Origin::Centres(centres), ..self }
    }

    /// Starts from the centres of these labels alone, which count from 0.
    pub fn start_from_labels(self, labels: Vec<u32>) -> Self {
        Self { origin: Origin::Labels(labels), ..self }
    }

    /// Nothing by default.
    pub fn history(self, history: History) -> Self {
        Self { history, ..self }
    }

    /// The seed of the draws, unless the caller brings a [`Sampler`](crate::Sampler).
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fails with the first setting that is out of range, or at odds with another.
    pub fn check(self) -> Result<KMeans> {
        let is_plain = self.rule == Rule::Nearest;
        let own = if self.distance.is_kmeans() && is_plain { Algorithm::HartiganWong } else { Algorithm::Lloyd };
        let algorithm = self.algorithm.unwrap_or(own);
        let suits_distance = match algorithm {
            Algorithm::Lloyd => true,
            Algorithm::HartiganWong | Algorithm::MacQueen => self.distance.is_kmeans(),
            Algorithm::MiniBatch => !self.distance.has_medians() && self.distance != Distance::PresentCells,
        };
        require((1..=i32::MAX as usize).contains(&self.clusters), "there must be from 1 to 2^31 - 1 clusters")?;
        require(self.starts > 0, "there must be a start")?;
        require(self.effort.is_finite() && self.effort >= 0.0, "the effort must be finite and not negative")?;
        require(self.max_iterations <= i32::MAX as u32, "there may be at most 2^31 - 1 iterations")?;
        require(suits_distance, "the algorithm does not suit the distance")?;
        require(is_plain || algorithm == Algorithm::Lloyd, "trimming and size limits need Lloyd's algorithm")?;
        if let Rule::Trimmed(share) = self.rule {
            require((0.0..1.0).contains(&share), "the trimmed share must be from 0 to below 1")?;
        }
        match &self.origin {
            Origin::Drawn(Seeding::PlusPlus { candidates }) => {
                require(*candidates != Some(0), "k-means++ needs a candidate")?
            }
            Origin::Drawn(_) => {}
            Origin::Centres(centres) => {
                require(centres.nrows() == self.clusters, "each cluster needs one starting centre")?
            }
            Origin::Labels(labels) => {
                let mut used = labels.clone();
                used.sort_unstable();
                used.dedup();
                require(
                    used.into_iter().eq(0..self.clusters as u32),
                    "starting labels must name every cluster, and no other",
                )?;
            }
        }
        Ok(KMeans {
            method: Method {
                algorithm,
                rule: self.rule,
                effort: self.effort,
                limit: self.max_iterations,
                arithmetic: self.arithmetic,
            },
            params: self,
        })
    }

    /// Checks the settings, and [fits](KMeans::fit).
    pub fn fit(self, rows: ArrayView2<f64>) -> Result<super::Model> {
        self.check()?.fit(rows, None)
    }
}

pub(super) fn require(holds: bool, rule: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Error::Invalid(rule))
}
