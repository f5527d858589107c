//! The k-means engine of rkmeans. It knows nothing of R.

pub mod buffer;
pub mod error;
pub mod kernel;
pub mod runtime;

pub use error::{Error, Result};
pub use runtime::Runtime;
