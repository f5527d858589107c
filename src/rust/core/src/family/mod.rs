//! A family is a loss together with the rule for the centre that suits it. Seeding, refining, the
//! search and the driver are all generic in the family.

pub mod cosine;
mod euclidean;
mod jaccard;
mod kullback_leibler;
mod manhattan;
mod present_cells;

pub use cosine::Cosine;
pub use euclidean::Euclidean;
pub use jaccard::{Jaccard, jaccard};
pub use kullback_leibler::KullbackLeibler;
pub use manhattan::Manhattan;
pub use present_cells::PresentCells;

use crate::data::{CentreIndex, Rows};
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{Centres, Result, Runtime};

pub trait Family<R: Rows>: Sync + Sized {
    /// Measures how far rows are from centres. What it returns is called `squared` below: the square
    /// of the quantity that [`Self::drift`] bounds.
    type Index: CentreIndex<R>;

    /// [`FromMeans`], unless a centre takes more than its cluster's sum to find.
    type CentreRule: CentreRule<R, Self>;

    /// Whether this is k-means proper. Hartigan-Wong then refines it, and close calls are settled as
    /// `kmeans()` would settle them.
    const IS_KMEANS: bool = false;

    /// Whether the loss is the square of the distance that users are shown, or that distance itself.
    const LOSS_IS_SQUARED: bool = false;

    /// Whether a centre has the least loss for its rows. If not, a cluster may be unable to keep any.
    const MINIMISES_LOSS: bool = true;

    /// A row's loss, before its weight.
    fn loss(squared: f64) -> f64;

    /// How much the root of any row's `squared` can change when a centre moves. It is infinite where
    /// nothing bounds that.
    fn drift(isa: Isa, from: &[f64], to: &[f64]) -> f64;

    /// Turns a mean of rows into a valid centre.
    fn centre_from_mean(_mean: &mut [f64]) {}

    /// How much the total rises if two clusters become one, where that needs no rows to tell.
    fn merger_cost(_isa: Isa, _clusters: [Cluster; 2]) -> Option<f64> {
        None
    }

    /// Whether a row this far from a centre has no column in common with it.
    fn shares_nothing(_squared: f64) -> bool {
        false
    }

    /// The distance that users are shown.
    fn distance(squared: f64) -> f64 {
        if Self::LOSS_IS_SQUARED { Self::loss(squared).sqrt() } else { Self::loss(squared) }
    }

    /// The centre of each cluster.
    fn centres(rows: &R, labels: &[u32], sums: &Sums, runtime: &Runtime) -> Result<Centres> {
        Self::CentreRule::default().centres(rows, labels, sums, runtime)
    }
}

/// Finds the centres of one set of rows under changing labels, and may keep what speeds that up.
pub trait CentreRule<R, F>: Default {
    /// `sums` are those of the labels. An empty cluster may get any finite centre.
    fn centres(&mut self, rows: &R, labels: &[u32], sums: &Sums, runtime: &Runtime) -> Result<Centres>;
}

/// The rule of the families whose centres follow from sums, and so suit shards and mini-batches.
#[derive(Default)]
pub struct FromMeans;

impl FromMeans {
    pub fn of<R: Rows, F: Family<R>>(sums: &Sums) -> Result<Centres> {
        let mut means = sums.means()?;
        means.iter_mut().for_each(F::centre_from_mean);
        Ok(means)
    }
}

impl<R: Rows, F: Family<R>> CentreRule<R, F> for FromMeans {
    fn centres(&mut self, _: &R, _: &[u32], sums: &Sums, _: &Runtime) -> Result<Centres> {
        Self::of::<R, F>(sums)
    }
}

/// What is known of a cluster without its rows.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub centre: &'a [f64],
    pub mass: f64,
    pub loss: f64,
}

/// How two rows are compared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dissimilarity {
    Euclidean,
    Squared,
    /// `(unit * Euclidean)^power`, where the unit keeps high powers within range.
    Power {
        power: f64,
        unit: f64,
    },
    Manhattan,
    Jaccard,
}
