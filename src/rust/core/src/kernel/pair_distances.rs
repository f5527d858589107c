//! Each row's distances from two centres of its own. Differences are taken in `f64`, so the results
//! are right to a few `f32` roundings however far out the rows lie.

use super::BATCH;
use crate::simd::lanes::{Lanes, MAX_LANES, store};
use crate::simd::{Isa, Kernel};

#[repr(C, align(64))]
pub struct PairDistances {
    pub rows: [u32; BATCH],
    pub centres: [[u32; BATCH]; 2],
    /// Unsquared, in screen units.
    pub distances: [[f32; BATCH]; 2],
    pub count: usize,
}

impl Default for PairDistances {
    fn default() -> Self {
        Self { rows: [0; BATCH], centres: [[0; BATCH]; 2], distances: [[0.0; BATCH]; 2], count: 0 }
    }
}

impl PairDistances {
    /// Sets up a batch. `own` and `other` hold the centres of the rows from `first` on.
    #[inline(always)]
    pub fn choose(&mut self, batch: &[u32], first: usize, own: &[u32], other: &[u32]) {
        self.count = batch.len();
        self.rows[..batch.len()].copy_from_slice(batch);
        for (lane, &row) in batch.iter().enumerate().take(BATCH) {
            (self.centres[0][lane], self.centres[1][lane]) = (own[row as usize - first], other[row as usize - first]);
        }
    }

    /// Takes the distances from a function of a row and a centre that gives their squares.
    pub fn fill(&mut self, unit: f64, squared: impl Fn(usize, usize) -> f64) {
        for (distances, centres) in self.distances.iter_mut().zip(&self.centres) {
            for lane in 0..self.count {
                distances[lane] = (squared(self.rows[lane] as usize, centres[lane] as usize).sqrt() * unit) as f32;
            }
        }
    }

    /// Measures dense rows. `data` is row-major.
    pub fn measure(&mut self, isa: Isa, data: &[f64], centres: &[f64], dim: usize, unit: f64) {
        let rows = self.rows.iter().fold(0, |last, &row| row.max(last)) as usize + 1;
        let count = self.centres.as_flattened().iter().fold(0, |last, &centre| centre.max(last)) as usize + 1;
        assert!(dim > 0 && rows <= data.len() / dim && count <= centres.len() / dim, "all lanes are in range");
        assert!(self.count <= BATCH, "a batch fits its lanes");
        isa.run(Measure { pairs: self, data, centres, dim, unit });
    }
}

struct Measure<'a> {
    pairs: &'a mut PairDistances,
    data: &'a [f64],
    centres: &'a [f64],
    dim: usize,
    unit: f64,
}

impl Kernel for Measure<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let half = S::F32_LANES / 2;
        for first in (0..self.pairs.count).step_by(S::F32_LANES) {
            // Each row's partial sums for one centre fill half a vector. Zipping parts the halves,
            // and zipping again and adding leaves each row's total in its own lane.
            let mut sums = [[simd.splat_f32s(0.0); MAX_LANES / 2]; 2];
            let [own, other] = &mut sums;
            for i in 0..half {
                [own[i], other[i]] =
                    simd.zip(self.partial_sums(simd, first + i), self.partial_sums(simd, first + i + half));
            }
            for (mut sums, distances) in sums.into_iter().zip(&mut self.pairs.distances) {
                for round in 1..=half.ilog2() {
                    for i in 0..half >> round {
                        let [low, high] = simd.zip(sums[i], sums[i + (half >> round)]);
                        sums[i] = simd.add_f32s(low, high);
                    }
                }
                store(&mut distances[first..], simd.sqrt_f32s(sums[0]));
            }
        }
    }
}

impl Measure<'_> {
    #[inline(always)]
    fn partial_sums<S: Lanes>(&self, simd: S, lane: usize) -> S::f32s {
        let Self { pairs, data, centres, dim, unit } = self;
        let whole = (dim - 1) / S::F64_LANES * S::F64_LANES;

        let (unit, mut sums) = (simd.splat_f64s(*unit), [simd.splat_f64s(0.0); 2]);
        // SAFETY: `measure` checked every lane's row and centres, and that they have a column. The last loads are masked.
        unsafe {
            let row = data.as_ptr().add(pairs.rows[lane] as usize * dim);
            let start = |side: usize| centres.as_ptr().add(pairs.centres[side][lane] as usize * dim);
            let centres = [start(0), start(1)];
            for at in (0..whole).step_by(S::F64_LANES) {
                let x = row.add(at).cast::<S::f64s>().read_unaligned();
                for side in 0..2 {
                    let gap = simd.sub_f64s(x, centres[side].add(at).cast::<S::f64s>().read_unaligned());
                    sums[side] = simd.multiply_add_f64(gap, gap, sums[side]);
                }
            }
            let x = simd.load_first(row.add(whole), dim - whole);
            for side in 0..2 {
                let gap = simd.sub_f64s(x, simd.load_first(centres[side].add(whole), dim - whole));
                sums[side] = simd.mul_f64s(simd.multiply_add_f64(gap, gap, sums[side]), simd.mul_f64s(unit, unit));
            }
        }
        simd.narrow(sums[0], sums[1])
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::kernel::row::exact_distance;
    use crate::kernel::scores::ROUNDOFF;
    use crate::random::generator;

    #[test]
    fn distances_are_right_to_three_roundings_far_from_the_origin() {
        let mut random = generator(1, 0);
        for (isa, dim) in Isa::available().flat_map(|isa| [1, 2, 3, 7, 8, 9, 16, 33, 300].map(|dim| (isa, dim))) {
            let values: Vec<f64> = (0..200 * dim).map(|_| 1e9 + random.random::<f64>().powi(8)).collect();
            let rows: Vec<&[f64]> = values.chunks(dim).collect();
            let [batch, own, other] =
                [61, 200, 200].map(|n| (0..n).map(|_| random.random_range(0..200)).collect::<Vec<_>>());
            let mut pairs = PairDistances::default();
            pairs.choose(&batch, 0, &own, &other);
            pairs.measure(isa, &values, &values, dim, 1024.0);
            for (side, lane) in (0..2).flat_map(|side| (0..batch.len()).map(move |lane| (side, lane))) {
                let centre = rows[pairs.centres[side][lane] as usize];
                let exact = 1024.0 * exact_distance(rows[batch[lane] as usize], centre).sqrt();
                assert!((f64::from(pairs.distances[side][lane]) - exact).abs() <= f64::from(3.0 * ROUNDOFF) * exact);
            }
        }
    }

    #[test]
    #[should_panic(expected = "in range")]
    fn rows_without_columns_are_refused() {
        PairDistances { count: 1, ..PairDistances::default() }.measure(Isa::best(), &[], &[], 0, 1.0);
    }
}
