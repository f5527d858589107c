//! Measures of how well a number of clusters suits the data. None of them stores a distance matrix.

mod cells;
pub mod gap;
pub mod indices;
mod pairwise;
mod products;
pub mod silhouette;

#[cfg(test)]
mod tests;
