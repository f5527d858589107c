//! The k-means engine of rkmeans. It knows nothing of R.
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
pub use partition::{Partition, LEFT_OUT};
pub use random::Sampler;
pub use runtime::{Progress, Runtime};
pub use simd::Isa;
pub use solution::Convergence;

#[doc = include_str!("exactness.md")]
pub mod exactness {}
