//! The k-means engine of rkmeans. It knows nothing of R.
//!
//! [`KMeans::params`] starts the settings of a fit, and [`Params::fit`] checks them and returns a [`Model`].
//! Rows go in, and centres and totals come out, in the caller's own units. Bad settings or data give an
//! [`Error`], as does an allocation that fails.
//!
//! ```
//! use ndarray::array;
//! use rkmeans_core::{Distance, KMeans};
//!
//! let rows = array![[1.0, 0.0], [2.0, 0.0], [6.0, 0.0], [21.0, 5.0], [22.0, 5.0], [23.0, 5.0]];
//! let model = KMeans::params(2).distance(Distance::Manhattan).fit(rows.view())?;
//! assert_eq!(model.total, 7.0);
//!
//! let labels = model.predict(array![[0.0, 1.0], [f64::NAN, 1.0]].view())?;
//! assert_eq!(labels, [Some(model.labels[0]), None]);
//! # Ok::<(), rkmeans_core::Error>(())
//! ```
//!
//! # A fit, step by step
//!
//! | Step | Setting | By default |
//! |---|---|---|
//! | The rows are transformed for their [`Distance`] | [`Params::distance`] | squared Euclidean |
//! | Starts are drawn by a [`Seeding`] | [`Params::starts`] | one, of random rows |
//! | An [`Algorithm`] refines each | [`Params::algorithm`] | Hartigan-Wong where it applies, or else Lloyd |
//! | A [`Rule`] gives rows their labels | [`Params::rule`] | the nearest centre |
//! | A search moves the best start's misplaced centres | [`Params::effort`] | 1 |
//!
//! Each algorithm makes the moves of its plain loop, and skips only work that provably changes nothing:
//! [`exactness`] derives the bounds. Results depend neither on the threads nor on the instruction set.
//!
//! # Weights, rules and checked settings
//!
//! [`Params::check`] gives a [`KMeans`], which can fit many tables, with case weights or without.
//!
//! ```
//! use ndarray::array;
//! use rkmeans_core::{KMeans, Rule};
//!
//! let rows = array![[0.0], [1.0], [2.0], [50.0]];
//! let halves = KMeans::params(2).rule(Rule::EqualSizes).check()?;
//! assert_eq!(halves.fit(rows.view(), None)?.sizes, [2, 2]);
//! assert!(halves.fit(rows.view(), Some(&[1.0, 1.0, -5.0, 1.0])).is_err());
//! # Ok::<(), rkmeans_core::Error>(())
//! ```
//!
//! # Embedding the engine
//!
//! [`KMeans::fit`] takes a dense matrix, on one thread. [`KMeans::fit_prepared`] takes the caller's own
//! columns, dense or sparse ([`data`], [`distance::Prepared`]), random draws ([`Sampler`]), and threads with
//! a way to interrupt them ([`Runtime`]). [`shard`] clusters rows that lie in pieces, [`diagnostics`] and
//! [`resample`] judge a clustering, and [`recommend`] is the recommender.

mod algorithm;
pub mod buffer;
mod centres;
pub mod data;
pub mod diagnostics;
pub mod distance;
mod error;
mod family;
mod fit;
mod init;
mod kernel;
pub mod matching;
mod model;
mod nearest;
mod partition;
mod predict;
pub mod random;
pub mod recommend;
pub mod report;
pub mod resample;
mod runtime;
mod sample;
mod search;
pub mod shard;
mod shortlist;
mod simd;
mod solution;
mod sorting;
pub mod summary;
pub mod sums;

#[cfg(test)]
mod tests;

pub use algorithm::assignment::{Rule, SizeLimits};
pub use centres::Centres;
pub use distance::Distance;
pub use error::{Error, Result};
pub use fit::{Algorithm, Arithmetic, Snapshot, Sweep};
pub use init::Seeding;
pub use model::{Assigner, History, KMeans, Model, Params, Swept};
pub use partition::{LEFT_OUT, Partition};
pub use random::Sampler;
pub use runtime::{Progress, Runtime};
pub use simd::Isa;
pub use solution::Convergence;

#[doc = include_str!("exactness.md")]
pub mod exactness {}
