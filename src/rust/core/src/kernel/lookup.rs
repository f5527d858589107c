//! A number for each centre, which kernels look up a vector of rows at a time.

use std::ops::{Deref, DerefMut};

use crate::simd::lanes::{Lanes, REGISTER_ENTRIES};

#[derive(Debug, Clone)]
pub struct Lookup {
    /// Padded, as short tables are loaded whole.
    values: Vec<f32>,
    count: usize,
}

impl Lookup {
    /// All zeros.
    pub fn new(count: usize) -> Self {
        Self { values: vec![0.0; count.max(REGISTER_ENTRIES)], count }
    }

    #[inline(always)]
    pub(crate) fn at<S: Lanes>(&self, simd: S, index: S::u32s) -> S::f32s {
        simd.look_up(&self.values, self.count, index)
    }
}

impl Deref for Lookup {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.values[..self.count]
    }
}

impl DerefMut for Lookup {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[..self.count]
    }
}
