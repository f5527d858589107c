//! Points rounded to integers, each on a scale of its own.

use bytemuck::{Pod, Zeroable, cast, cast_slice_mut};
use pulp::Simd;

use crate::buffer::{self, Aligned};
use crate::kernel::scores::LARGEST_TRUSTED;
use crate::kernel::screen::ScreenTransform;
use crate::simd::lanes::{Lanes, MAX_LANES, load, prefetch, store};
use crate::simd::products::{ProductKernel, Products, Words};
use crate::simd::{Isa, Kernel, Precision};
use crate::{Result, Runtime};

/// The most that one rounding to `f32` errs by, as a share.
pub(super) const ROUNDING: f32 = f32::EPSILON / 2.0;

/// The length of a point in steps. Rounding adds at most half the root of the number of columns.
const LONGEST: f32 = 46_000.0;

const SMALLEST_STEP: f32 = 1e-12;

/// Covers the residuals whose squares underflow.
const SMALLEST_ERROR: f32 = 1e-15;

/// Adding this to a small number rounds it to an integer, which is then in the low bits.
const SHIFTER: f32 = (3 << 22) as f32;

/// Bounds on an unsquared distance, in screen units.
#[derive(Debug, Clone, Copy)]
pub struct Interval {
    pub low: f32,
    pub high: f32,
}

impl Interval {
    pub const UNKNOWN: Self = Self { low: 0.0, high: f32::INFINITY };

    /// `norms` and `errors` are the sums of those of the two points.
    #[inline(always)]
    pub(super) fn of_score(score: f32, norms: f32, errors: f32) -> Self {
        let root = |square: f32| if square > 0.0 { square.sqrt() } else { 0.0 };
        Self { low: root(score) - errors, high: root(score + 32.0 * ROUNDING * norms) + errors }
    }
}

/// What goes with a point's integers.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(super) struct Scale {
    pub step: f32,
    /// The squared length of the rounded point, a little short.
    pub norm: f32,
    /// At least the distance between the point and the rounded point.
    pub error: f32,
    /// The sum of the integers.
    pub sum: i32,
}

// SAFETY: any of the fields may be zero.
unsafe impl Zeroable for Scale {}

/// Points at one precision, one after another.
pub(super) struct Plane {
    /// Followed by a vector of zeros.
    pub words: Aligned<u32>,
    pub scales: Vec<Scale>,
    /// How many words a point takes.
    pub stride: usize,
}

impl Plane {
    fn new(count: usize, stride: usize) -> Result<Self> {
        Ok(Self { words: Aligned::zeroed(count * stride + MAX_LANES)?, scales: buffer::zeroed(count)?, stride })
    }

    #[inline(always)]
    pub fn point(&self, point: usize) -> &[u32] {
        &self.words[point * self.stride..][..self.stride]
    }

    fn slot(&mut self, point: usize) -> Slot<'_> {
        (&mut self.words[point * self.stride..][..self.stride], &mut self.scales[point])
    }

    /// The slots of all points, `height` at a time.
    fn parts(&mut self, height: usize) -> impl Iterator<Item = impl Iterator<Item = Slot<'_>>> {
        let stride = self.stride;
        let parts = self.words.chunks_mut(height * stride).zip(self.scales.chunks_mut(height));
        parts.map(move |(words, scales)| words.chunks_mut(stride).zip(scales))
    }
}

type Slot<'a> = (&'a mut [u32], &'a mut Scale);

/// Points in the screen's coordinates, as shorts and perhaps also as bytes.
pub struct Points {
    pub(super) shorts: Plane,
    pub(super) bytes: Option<Plane>,
    pub(super) transform: ScreenTransform,
}

impl Points {
    /// With more, rounding could make a point too long.
    pub const MOST_COLUMNS: usize = 1 << 16;

    /// The coarsest precision that may be of use. Bytes gain little on a few columns.
    pub fn coarsest_for(isa: Isa, dim: usize) -> Precision {
        if isa.product_rate(Precision::Byte) > 0 && dim >= 32 { Precision::Byte } else { Precision::Short }
    }

    /// Room for `count` points, each of which is padded with zeros to a multiple of `words`.
    pub fn zeros(transform: &ScreenTransform, count: usize, coarsest: Precision, words: usize) -> Result<Self> {
        assert!(transform.dim() <= Self::MOST_COLUMNS, "products fit 32 bits");
        let plane = |per_word: usize| Plane::new(count, transform.dim().div_ceil(per_word).next_multiple_of(words));
        let bytes = (coarsest == Precision::Byte).then(|| plane(4)).transpose()?;
        Ok(Self { shorts: plane(2)?, bytes, transform: transform.clone() })
    }

    /// Rounds all of row-major `values`.
    pub fn new(transform: &ScreenTransform, values: &[f64], coarsest: Precision, runtime: &Runtime) -> Result<Self> {
        Self::zeros(transform, values.len() / transform.dim(), coarsest, 1)?.filled(values, runtime)
    }

    /// Like [`Self::new`], with each point padded to whole vectors.
    pub fn padded(transform: &ScreenTransform, values: &[f64], coarsest: Precision, runtime: &Runtime) -> Result<Self> {
        Self::zeros(transform, values.len() / transform.dim(), coarsest, MAX_LANES)?.filled(values, runtime)
    }

    fn filled(mut self, values: &[f64], runtime: &Runtime) -> Result<Self> {
        let dim = self.dim();
        let height = (values.len() / 16).clamp(1 << 15, 1 << 20).div_ceil(dim);
        let mut bytes = self.bytes.as_mut().map(|bytes| bytes.parts(height));
        let planes = self.shorts.parts(height).map(|shorts| (shorts, bytes.as_mut().and_then(Iterator::next)));
        let tasks: Vec<_> = planes.zip(values.chunks(height * dim)).collect();
        drop(bytes);
        runtime.map(tasks.into_iter(), values.len(), |((shorts, mut bytes), values)| {
            let mut rounder = Rounder::new(runtime.isa, &self.transform);
            for (shorts, point) in shorts.zip(values.chunks(dim)) {
                rounder.round(point, shorts, bytes.as_mut().and_then(Iterator::next));
            }
            Ok(())
        })?;
        Ok(self)
    }

    pub fn count(&self) -> usize {
        self.shorts.scales.len()
    }

    pub fn dim(&self) -> usize {
        self.transform.dim()
    }

    /// What a distance is multiplied by to be in screen units.
    pub fn unit(&self) -> f64 {
        self.transform.unit()
    }

    pub fn has(&self, precision: Precision) -> bool {
        precision == Precision::Short || self.bytes.is_some()
    }

    pub(super) fn coarsest(&self) -> Precision {
        self.bytes.as_ref().map_or(Precision::Short, |_| Precision::Byte)
    }

    /// How much memory a point takes, in bytes.
    pub fn size_of_point(&self) -> usize {
        let size = |plane: &Plane| 4 * plane.stride + size_of::<Scale>();
        size(&self.shorts) + self.bytes.as_ref().map_or(0, size)
    }

    /// Puts `values` in the place of a point.
    pub fn set(&mut self, point: usize, values: &[f64], rounder: &mut Rounder) {
        rounder.round(values, self.shorts.slot(point), self.bytes.as_mut().map(|bytes| bytes.slot(point)));
    }

    /// The same for its shorts alone.
    pub(super) fn set_shorts(&mut self, point: usize, values: &[f64], rounder: &mut Rounder) {
        rounder.round(values, self.shorts.slot(point), None);
    }

    /// Whether the screen says anything about a point.
    #[inline(always)]
    pub fn is_trusted(&self, point: usize) -> bool {
        self.shorts.scales[point].error < f32::INFINITY
    }

    #[inline(always)]
    pub(super) fn plane(&self, precision: Precision) -> &Plane {
        match precision {
            Precision::Byte => self.bytes.as_ref().expect("the points were rounded to bytes"),
            Precision::Short => &self.shorts,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, precision: Precision, point: usize) {
        self.plane(precision).point(point).chunks(16).for_each(|line| prefetch(line.as_ptr()));
    }

    /// The distance of a point from one of `others`, by their shorts. `others` must be padded to
    /// whole vectors.
    #[inline]
    pub fn distance(&self, isa: Isa, point: usize, others: &Self, other: usize) -> Interval {
        let (a, b) = (self.shorts.scales[point], others.shorts.scales[other]);
        let product = self.product(isa, point, others.shorts.point(other));
        let norms = a.norm + b.norm;
        Interval::of_score(norms - 2.0 * (product as f32 * a.step * b.step), norms, a.error + b.error)
    }

    /// The product of a point's shorts with `padded`, whose zeros cancel what follows the point.
    #[inline(always)]
    pub(super) fn product(&self, isa: Isa, point: usize, padded: &[u32]) -> i32 {
        let words = &self.shorts.words[point * self.shorts.stride..][..padded.len()];
        isa.run_products(Precision::Short, Product(words, padded))
    }
}

struct Product<'a>(&'a [u32], &'a [u32]);

impl ProductKernel for Product<'_> {
    type Output = i32;

    #[inline(always)]
    fn run<P: Products, const ROWS: usize, const VECTORS: usize>(self, products: P) -> i32 {
        let (simd, lanes) = (products.simd(), MAX_LANES / VECTORS);
        // Several sums, as one would wait on each addition.
        let mut sums = [products.zeros(); 4];
        let (a, b) = (self.0.chunks_exact(4 * lanes), self.1.chunks_exact(4 * lanes));
        for (a, b) in a.remainder().chunks_exact(lanes).zip(b.remainder().chunks_exact(lanes)) {
            sums[0] = products.add(sums[0], load(a), load(b));
        }
        for (a, b) in a.zip(b) {
            let (a, b): ([Words<P>; 4], [Words<P>; 4]) = (load(a), load(b));
            for at in 0..4 {
                sums[at] = products.add(sums[at], a[at], b[at]);
            }
        }
        let front = simd.add_u32s(products.totals(sums[0]), products.totals(sums[1]));
        let back = simd.add_u32s(products.totals(sums[2]), products.totals(sums[3]));
        simd.sum_of_lanes(simd.add_u32s(front, back))
    }
}

/// Working space for rounding points.
pub struct Rounder {
    isa: Isa,
    transform: ScreenTransform,
    /// These two are padded with zeros to whole vectors.
    point: Vec<f32>,
    integers: Vec<i32>,
}

impl Rounder {
    pub fn new(isa: Isa, transform: &ScreenTransform) -> Self {
        let length = transform.dim().next_multiple_of(MAX_LANES);
        Self { isa, transform: transform.clone(), point: vec![0.0; length], integers: vec![0; length] }
    }

    fn round(&mut self, values: &[f64], shorts: Slot, bytes: Option<Slot>) {
        self.isa.run(Round { rounder: self, values, shorts, bytes });
    }

    /// `size` holds the point's length and its greatest magnitude, which becomes at most `greatest`.
    #[inline(always)]
    fn round_to<S: Lanes, T: Pod>(
        &mut self,
        simd: S,
        [length, peak]: [f32; 2],
        greatest: f32,
        narrow: impl Fn(i32) -> T,
        (words, scale): Slot,
    ) {
        let is_trusted = length * length < LARGEST_TRUSTED;
        if !is_trusted {
            *scale = Scale { error: f32::INFINITY, ..Scale::zeroed() };
            return;
        }
        let step = (length / LONGEST).max(peak / greatest).max(SMALLEST_STEP);
        let (inverse, back, shifter) = (simd.splat_f32s(1.0 / step), simd.splat_f32s(-step), simd.splat_f32s(SHIFTER));
        let (mut residuals, mut squares, mut sums) = (simd.splat_f32s(0.0), simd.splat_u32s(0), simd.splat_u32s(0));
        for (y, out) in self.point.chunks_exact(S::F32_LANES).zip(self.integers.chunks_exact_mut(S::F32_LANES)) {
            let shifted = simd.multiply_add(load(y), inverse, shifter);
            let residual = simd.multiply_add(simd.sub_f32s(shifted, shifter), back, load(y));
            let integers = simd.sub_u32s(cast(shifted), cast(shifter));
            residuals = simd.add_f32s(residuals, simd.mul_f32s(residual, residual));
            squares = simd.add_u32s(squares, simd.mul_u32s(integers, integers));
            sums = simd.add_u32s(sums, integers);
            store(out, integers);
        }
        cast_slice_mut(words).iter_mut().zip(&self.integers).for_each(|(out, &integer)| *out = narrow(integer));

        let norm = f64::from(simd.sum_of_lanes(squares)) * f64::from(step) * f64::from(step);
        let error = simd.reduce_sum_f32s(residuals).sqrt() + 16.0 * ROUNDING * length;
        *scale = Scale {
            step,
            norm: (norm * f64::from(1.0 - 16.0 * ROUNDING)) as f32,
            // The two sums of squares behind it met a rounding for each column, at most.
            error: error * (1.0 + self.point.len() as f32 * ROUNDING) + SMALLEST_ERROR,
            sum: simd.sum_of_lanes(sums),
        };
    }
}

struct Round<'a> {
    rounder: &'a mut Rounder,
    values: &'a [f64],
    shorts: Slot<'a>,
    bytes: Option<Slot<'a>>,
}

impl Kernel for Round<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { rounder, values, shorts, bytes } = self;
        rounder.transform.convert_all(values, &mut rounder.point);
        let (mut squares, mut peaks) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
        for y in rounder.point.chunks_exact(S::F32_LANES) {
            let y = load(y);
            (squares, peaks) = (simd.add_f32s(squares, simd.mul_f32s(y, y)), simd.max_f32s(peaks, simd.abs_f32s(y)));
        }
        let size = [simd.reduce_sum_f32s(squares).sqrt(), simd.reduce_max_f32s(peaks)];
        rounder.round_to(simd, size, 32_767.0, |integer| integer as i16, shorts);
        if let Some(bytes) = bytes {
            rounder.round_to(simd, size, 127.0, |integer| integer as i8, bytes);
        }
    }
}
