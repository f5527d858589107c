//! Scores dense rows against centres as |x|² + |c|² - 2 x·c in `f32`.
//!
//! Rows are centred, rescaled and rounded on the way in, so the data needs no second copy.

mod multiply;
mod pack;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bytemuck::Zeroable;

use self::multiply::Slab;
use self::pack::RowSource;
pub use self::pack::{ByColumn, ByRow, Panels};
use super::scores::{LARGEST_TRUSTED, Line, ROUNDOFF, Scores, UNDERFLOW};
use crate::simd::lanes::{Lanes, MAX_LANES, load};
use crate::simd::{Isa, Kernel};
use crate::{Centres, Result, buffer};

/// Row-major data must be followed by this many values, as whole vectors are read.
pub const PADDING: usize = MAX_LANES;

/// Columns handled at once. They fit the L1 cache, and short sums keep the error bound small.
const SLAB: usize = 64;

/// The coordinates of the screen: `(x - origin) * unit`.
#[derive(Debug, Clone)]
pub struct ScreenTransform {
    /// `-origin * unit`, padded.
    offset: Arc<[f64]>,
    unit: f64,
}

impl ScreenTransform {
    /// `unit` must be a power of two.
    pub fn new(origin: &[f64], unit: f64) -> Self {
        Self { offset: origin.iter().map(|x| -x * unit).chain([0.0; PADDING]).collect(), unit }
    }

    pub fn unit(&self) -> f64 {
        self.unit
    }

    pub fn convert(&self, column: usize, value: f64) -> f32 {
        (value * self.unit + self.offset[column]) as f32
    }

    #[inline(always)]
    pub fn convert_all(&self, values: &[f64], out: &mut [f32]) {
        for ((out, value), offset) in out.iter_mut().zip(values).zip(&self.offset[..]) {
            *out = (value * self.unit + offset) as f32;
        }
    }

    pub fn dim(&self) -> usize {
        self.offset.len() - PADDING
    }
}

/// Centres as the screen needs them.
pub struct Screen {
    transform: ScreenTransform,
    /// Each centre times -2.
    doubled: Vec<f32>,
    norms: Vec<f32>,
    /// Whether a centre was ever too far out for `f32`.
    overflowed: bool,
}

impl Screen {
    pub fn new(isa: Isa, transform: &ScreenTransform, centres: &Centres) -> Result<Self> {
        let (doubled, norms) = (buffer::zeroed(centres.values().len())?, vec![0.0; centres.count()]);
        let mut screen = Self { transform: transform.clone(), doubled, norms, overflowed: false };
        centres.iter().enumerate().for_each(|(index, centre)| screen.place(isa, index, centre));
        Ok(screen)
    }

    pub fn unit(&self) -> f64 {
        self.transform.unit
    }

    pub fn place(&mut self, isa: Isa, index: usize, centre: &[f64]) {
        let doubled = &mut self.doubled[index * centre.len()..][..centre.len()];
        self.norms[index] = isa.run(Place { transform: &self.transform, centre, doubled }) as f32;
        let trusted = self.norms[index] < LARGEST_TRUSTED;
        self.overflowed |= !trusted;
    }

    pub fn transform(&self) -> &ScreenTransform {
        &self.transform
    }

    pub fn score(&self, isa: Isa, batch: impl RowSource, scores: &mut Scores) {
        let dim = self.transform.dim();
        // The roundings come to at most `of_row * |x|² + of_centre * |c|²`. As |c|² is at most
        // 1.25 |x|² + 5 |x - c|², a far-away centre does not blur the scores of the others.
        let (columns, slabs) = (dim.min(SLAB), dim.div_ceil(SLAB));
        let of_row = (2 * columns + 2 * slabs + 4) as f32 * ROUNDOFF;
        let of_centre = (columns + 2 * slabs + 2) as f32 * ROUNDOFF;
        let usable = scores.begin(batch.rows(), 5.0 * of_centre + ROUNDOFF) && !self.overflowed;
        let per_norm = if usable { (of_row + 1.25 * of_centre) * (1.0 + 2.0 * scores.relative) } else { f32::INFINITY };
        if scores.panel.len() < dim.min(SLAB) {
            scores.panel.resize(dim.min(SLAB), Line::zeroed());
        }
        isa.run(Score { screen: self, batch, scores, per_norm });
    }
}

struct Place<'a> {
    transform: &'a ScreenTransform,
    centre: &'a [f64],
    doubled: &'a mut [f32],
}

impl Kernel for Place<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> f64 {
        let ScreenTransform { offset, unit } = self.transform;
        for ((doubled, x), offset) in self.doubled.iter_mut().zip(self.centre).zip(&offset[..]) {
            *doubled = -2.0 * (x * unit + offset) as f32;
        }
        let whole = self.centre.len() / S::F64_LANES * S::F64_LANES;
        let mut norms = simd.splat_f64s(0.0);
        for at in (0..whole).step_by(S::F64_LANES) {
            let x = simd.multiply_add_f64(load(&self.centre[at..]), simd.splat_f64s(*unit), load(&offset[at..]));
            norms = simd.multiply_add_f64(x, x, norms);
        }
        let tail = self.centre[whole..].iter().zip(&offset[whole..]);
        tail.fold(simd.reduce_sum_f64s(norms), |norm, (x, offset)| norm + (x * unit + offset).powi(2))
    }
}

struct Score<'a, B> {
    screen: &'a Screen,
    batch: B,
    scores: &'a mut Scores,
    per_norm: f32,
}

impl<B: RowSource> Kernel for Score<'_, B> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { screen, batch, scores, per_norm } = self;
        let dim = screen.transform.dim();
        let mut norms = Line::zeroed();
        for first in (0..dim).step_by(SLAB) {
            let scratch = &mut scores.panel[..SLAB.min(dim - first)];
            let panel = batch.pack(simd, &screen.transform, first, scratch, &mut norms);
            let slab = Slab { simd, screen, first, panel, norms: &norms, fetches_next: B::IS_PACKED };
            if S::REGISTER_COUNT >= 32 {
                slab.multiply::<4>(batch.rows(), &mut scores.lines);
            } else {
                slab.multiply::<2>(batch.rows(), &mut scores.lines);
            }
        }
        for (absolute, norm) in scores.absolute.0.iter_mut().zip(norms.0) {
            let bound = (norm + UNDERFLOW) * per_norm + UNDERFLOW;
            *absolute = if norm < LARGEST_TRUSTED { bound } else { f32::INFINITY };
        }
    }
}
