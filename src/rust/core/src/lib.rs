//! The k-means engine of rkmeans. It knows nothing of R.
//!
//! ```
//! use rkmeans_core::data::{Dense, Table, Weights};
//! use rkmeans_core::fit::{Algorithm, Method, Plan};
//! use rkmeans_core::init::Start;
//! use rkmeans_core::Runtime;
//!
//! let runtime = Runtime::default();
//! let table = Table::of_matrix(&[1.0, 2.0, 3.0, 11.0, 12.0, 13.0], 6);
//! let rows = Dense::load(&table, Weights::EQUAL, &runtime)?;
//! let method = Method { algorithm: Algorithm::HartiganWong, limit: 100 };
//! let plan = Plan { method, clusters: 2, starts: vec![Start::Rows(vec![0, 1])] };
//! assert_eq!(plan.run(&rows, &runtime)?.solution.labels, [0, 0, 0, 1, 1, 1]);
//! # Ok::<(), rkmeans_core::Error>(())
//! ```

pub mod algorithm;
pub mod buffer;
mod centres;
pub mod data;
pub mod diagnostics;
pub mod error;
pub mod family;
pub mod fit;
pub mod init;
pub mod kernel;
pub mod nearest;
mod partition;
pub mod predict;
pub mod random;
pub mod recommend;
pub mod report;
pub mod runtime;
mod sample;
pub mod search;
pub mod shard;
mod shortlist;
pub mod simd;
pub mod solution;
pub mod sums;

pub use centres::Centres;
pub use error::{Error, Result};
pub use partition::Partition;
pub use runtime::Runtime;
