//! Measures of how well a number of clusters suits the data. None of them stores a distance matrix.

mod cells;
pub mod gap;
pub mod indices;
pub mod silhouette;
mod sweep;

pub use sweep::Sweep;

#[cfg(test)]
mod tests;
