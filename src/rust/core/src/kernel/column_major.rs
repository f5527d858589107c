//! `f64` sums with one centre in each lane. Every lane adds in column order, without fusing, so
//! the results are those of a plain loop on every machine.

use std::marker::PhantomData;

use crate::simd::lanes::{Lanes, load, store};
use crate::simd::{Isa, Kernel};
use crate::{Centres, Result, buffer};

/// Centres are padded to a multiple of this.
const GROUP: usize = 8;

/// What is summed over a row's entries x and a centre's values c.
pub trait Term {
    fn of<S: Lanes>(simd: S, x: S::f64s, c: S::f64s) -> S::f64s;
}

pub struct Product;
pub struct AbsoluteGap;
pub struct SquaredGap;

impl Term for Product {
    #[inline(always)]
    fn of<S: Lanes>(simd: S, x: S::f64s, c: S::f64s) -> S::f64s {
        simd.mul_f64s(x, c)
    }
}

impl Term for AbsoluteGap {
    #[inline(always)]
    fn of<S: Lanes>(simd: S, x: S::f64s, c: S::f64s) -> S::f64s {
        simd.abs_f64s(simd.sub_f64s(x, c))
    }
}

impl Term for SquaredGap {
    #[inline(always)]
    fn of<S: Lanes>(simd: S, x: S::f64s, c: S::f64s) -> S::f64s {
        let gap = simd.sub_f64s(x, c);
        simd.mul_f64s(gap, gap)
    }
}

/// Centres stored column by column.
#[derive(Debug)]
pub struct ColumnMajorCentres {
    isa: Isa,
    values: Vec<f64>,
    count: usize,
    stride: usize,
}

impl ColumnMajorCentres {
    pub fn new(isa: Isa, centres: &Centres) -> Result<Self> {
        let (count, stride) = (centres.count(), centres.count().next_multiple_of(GROUP));
        let mut values = buffer::zeroed(stride * centres.dim())?;
        // A few columns at a time, so that what is written stays in cache.
        const BLOCK: usize = 64;
        for (block, values) in values.chunks_mut(BLOCK * stride).enumerate() {
            for (index, centre) in centres.iter().enumerate() {
                values.chunks_exact_mut(stride).zip(&centre[block * BLOCK..]).for_each(|(lanes, &x)| lanes[index] = x);
            }
        }
        Ok(Self { isa, values, count, stride })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn dim(&self) -> usize {
        self.values.len() / self.stride
    }

    #[inline(always)]
    pub fn get(&self, column: usize, centre: usize) -> f64 {
        self.values[column * self.stride + centre]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, column: usize, centre: usize) -> &mut f64 {
        &mut self.values[column * self.stride + centre]
    }

    /// Writes each centre's sum of terms over `entries`, which are columns with their values.
    #[inline(always)]
    pub fn sum<T: Term>(&self, entries: impl Iterator<Item = (usize, f64)> + Clone, out: &mut [f64]) {
        self.isa.run(Sum { column_major: self, entries, out: &mut out[..self.count], term: PhantomData::<T> });
    }
}

struct Sum<'a, I, T> {
    column_major: &'a ColumnMajorCentres,
    entries: I,
    out: &'a mut [f64],
    term: PhantomData<T>,
}

impl<I: Iterator<Item = (usize, f64)> + Clone, T: Term> Kernel for Sum<'_, I, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let mut first = 0;
        while first < self.out.len() {
            first += match (self.out.len() - first).div_ceil(S::F64_LANES) {
                1 => self.block::<S, 1>(simd, first),
                2 => self.block::<S, 2>(simd, first),
                3 => self.block::<S, 3>(simd, first),
                4..=7 => self.block::<S, 4>(simd, first),
                _ => self.block::<S, 8>(simd, first),
            };
        }
    }
}

impl<I: Iterator<Item = (usize, f64)> + Clone, T: Term> Sum<'_, I, T> {
    /// Returns how many lanes it covered.
    #[inline(always)]
    fn block<S: Lanes, const VECTORS: usize>(&mut self, simd: S, first: usize) -> usize {
        let mut sums = [simd.splat_f64s(0.0); VECTORS];
        for (column, x) in self.entries.clone() {
            let centres: [S::f64s; VECTORS] =
                load(&self.column_major.values[column * self.column_major.stride + first..]);
            for v in 0..VECTORS {
                sums[v] = simd.add_f64s(sums[v], T::of(simd, simd.splat_f64s(x), centres[v]));
            }
        }
        for (out, sum) in self.out[first..].chunks_mut(S::F64_LANES).zip(sums) {
            if out.len() == S::F64_LANES {
                store(out, sum);
            } else {
                simd.partial_store_f64s(out, sum);
            }
        }
        VECTORS * S::F64_LANES
    }
}
