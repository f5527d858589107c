//! A set of centres, in the engine's coordinates.

use std::ops::{Index, IndexMut};
use std::slice::{ChunksExact, ChunksExactMut};

use ndarray::ArrayView2;

use crate::{Result, buffer};

#[derive(Debug, Clone, PartialEq)]
pub struct Centres {
    values: Vec<f64>,
    dim: usize,
}

impl Centres {
    pub fn zeros(count: usize, dim: usize) -> Result<Self> {
        Ok(Self { values: buffer::zeroed(count * dim)?, dim })
    }

    /// `values` holds one centre after another.
    pub fn new(values: Vec<f64>, dim: usize) -> Self {
        assert_eq!(values.len() % dim, 0, "centres are whole");
        Self { values, dim }
    }

    /// From a matrix with a row for each centre.
    pub fn from_view(centres: ArrayView2<f64>) -> Result<Self> {
        Ok(Self::new(buffer::collect(centres.iter().copied())?, centres.ncols()))
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.count(), self.dim), &self.values).expect("centres are whole")
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { values: buffer::collect(self.values.iter().copied())?, dim: self.dim })
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.dim
    }

    pub fn dim(&self) -> usize {
        self.dim
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub fn iter(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.dim)
    }

    pub fn iter_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.dim)
    }

    /// Their numbers, in the order of their first column.
    pub(crate) fn left_to_right(&self) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.count() as u32).collect();
        order.sort_by(|&a, &b| self[a as usize][0].total_cmp(&self[b as usize][0]));
        order
    }

    pub fn push(&mut self, centre: &[f64]) {
        self.values.extend_from_slice(&centre[..self.dim]);
    }
}

impl Index<usize> for Centres {
    type Output = [f64];

    #[inline(always)]
    fn index(&self, centre: usize) -> &[f64] {
        &self.values[centre * self.dim..][..self.dim]
    }
}

impl IndexMut<usize> for Centres {
    #[inline(always)]
    fn index_mut(&mut self, centre: usize) -> &mut [f64] {
        &mut self.values[centre * self.dim..][..self.dim]
    }
}
