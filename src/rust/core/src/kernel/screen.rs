//! Scores dense rows against centres as |x|² + |c|² - 2 x·c in `f32`.
//!
//! Rows are centred, rescaled, rounded and transposed on the way in, so the data needs no second
//! copy, and any selection of rows makes a batch.

use bytemuck::Zeroable;

use super::isa::{Isa, Kernel};
use super::lanes::{load, prefetch, store, Lanes, MAX_LANES};
use super::scores::{Line, Scores, BATCH, LARGEST_TRUSTED, UNDERFLOW};
use crate::{buffer, Result};

/// Row-major data must be followed by this many values, as whole vectors are read.
pub const PADDING: usize = MAX_LANES;

/// Columns handled at once. They fit the L1 cache, and short sums keep the error bound small.
const SLAB: usize = 64;

/// The coordinates of the screen: `(x - origin) * unit`.
#[derive(Debug, Clone)]
pub struct Viewpoint {
    /// `-origin * unit`, padded.
    offset: Vec<f64>,
    unit: f64,
}

impl Viewpoint {
    /// `unit` must be a power of two.
    pub fn new(origin: &[f64], unit: f64) -> Self {
        Self { offset: origin.iter().map(|x| -x * unit).chain([0.0; PADDING]).collect(), unit }
    }

    pub fn unit(&self) -> f64 {
        self.unit
    }

    fn dim(&self) -> usize {
        self.offset.len() - PADDING
    }
}

/// Centres as the screen needs them.
pub struct Screen {
    viewpoint: Viewpoint,
    /// Each centre times -2.
    doubled: Vec<f32>,
    norms: Vec<f32>,
    /// Whether a centre was ever too far out for `f32`.
    overflowed: bool,
}

impl Screen {
    pub fn new(viewpoint: &Viewpoint, centres: usize) -> Result<Self> {
        Ok(Self {
            viewpoint: viewpoint.clone(),
            doubled: buffer::zeroed(centres * viewpoint.dim())?,
            norms: vec![0.0; centres],
            overflowed: false,
        })
    }

    pub fn unit(&self) -> f64 {
        self.viewpoint.unit
    }

    pub fn place(&mut self, isa: Isa, index: usize, centre: &[f64]) {
        let doubled = &mut self.doubled[index * centre.len()..][..centre.len()];
        self.norms[index] = isa.run(Place { viewpoint: &self.viewpoint, centre, doubled }) as f32;
        let trusted = self.norms[index] < LARGEST_TRUSTED;
        self.overflowed |= !trusted;
    }

    /// Scores up to [`BATCH`] rows of `data`, which is row-major and padded.
    pub fn score(&self, isa: Isa, data: &[f64], batch: &[u32], scores: &mut Scores) {
        let dim = self.viewpoint.dim();
        // The worst case over all roundings is `rounding * (|x|² + |c|²)`. As |c|² is at most
        // 2 |x|² + 2 |x - c|², a far-away centre does not blur the scores of the others.
        let steps = 2 * dim.min(SLAB) + 4 * dim.div_ceil(SLAB) + 12;
        let rounding = steps as f32 * f32::EPSILON / 2.0;
        let usable = scores.begin(batch.len(), 2.0 * rounding) && !self.overflowed;
        let per_norm = if usable { 3.0 * rounding * (1.0 + scores.relative) } else { f32::INFINITY };
        scores.panel.resize(dim.min(SLAB).next_multiple_of(MAX_LANES), Line::zeroed());
        isa.run(Score { screen: self, data, batch, scores, per_norm });
    }
}

struct Place<'a> {
    viewpoint: &'a Viewpoint,
    centre: &'a [f64],
    doubled: &'a mut [f32],
}

impl Kernel for Place<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> f64 {
        let Viewpoint { offset, unit } = self.viewpoint;
        for ((doubled, x), offset) in self.doubled.iter_mut().zip(self.centre).zip(offset) {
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

struct Score<'a> {
    screen: &'a Screen,
    data: &'a [f64],
    batch: &'a [u32],
    scores: &'a mut Scores,
    per_norm: f32,
}

impl Kernel for Score<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { screen, data, batch, scores, per_norm } = self;
        let dim = screen.viewpoint.dim();
        let mut starts = [0; BATCH];
        let mut last = 0;
        for (start, &row) in starts.iter_mut().zip(batch) {
            *start = row as usize * dim;
            last = last.max(*start);
        }
        assert!(last + dim + PADDING <= data.len(), "rows lie within the padded data");

        let mut norms = Line::zeroed();
        for first in (0..dim).step_by(SLAB) {
            let width = SLAB.min(dim - first);
            let mut slab_norms = Line::zeroed();
            for lane in (0..batch.len()).step_by(S::F32_LANES) {
                let rows = Packer { simd, data, starts: &starts[lane..], viewpoint: &screen.viewpoint };
                let norm = rows.pack(first, width, &mut scores.panel, lane);
                store(&mut slab_norms.0[lane..], norm);
                let so_far = simd.add_f32s(norm, load(&norms.0[lane..]));
                store(&mut norms.0[lane..], so_far);
            }
            let slab = Slab { simd, screen, first, panel: &scores.panel[..width], norms: &slab_norms };
            if S::REGISTER_COUNT >= 32 {
                slab.multiply::<4>(batch.len(), &mut scores.lines);
            } else {
                slab.multiply::<2>(batch.len(), &mut scores.lines);
            }
        }
        for (absolute, norm) in scores.absolute.0.iter_mut().zip(norms.0) {
            let bound = (norm + UNDERFLOW) * per_norm + UNDERFLOW;
            *absolute = if norm < LARGEST_TRUSTED { bound } else { f32::INFINITY };
        }
    }
}

/// Turns one vector's worth of rows into columns of the panel.
struct Packer<'a, S> {
    simd: S,
    data: &'a [f64],
    starts: &'a [usize],
    viewpoint: &'a Viewpoint,
}

impl<S: Lanes> Packer<'_, S> {
    /// Returns the rows' squared norms over these columns.
    #[inline(always)]
    fn pack(&self, first: usize, width: usize, panel: &mut [Line], lane: usize) -> S::f32s {
        let mut norm = self.simd.splat_f32s(0.0);
        for at in (0..width).step_by(S::F32_LANES) {
            let panel = &mut panel[at..];
            match width - at {
                ..=2 => self.transpose::<2>(first + at, panel, lane),
                3..=4 => self.transpose::<4>(first + at, panel, lane),
                5..=8 => self.transpose::<8>(first + at, panel, lane),
                _ => self.transpose::<MAX_LANES>(first + at, panel, lane),
            }
        }
        for line in &panel[..width] {
            let x = load(&line.0[lane..]);
            norm = self.simd.multiply_add(x, x, norm);
        }
        norm
    }

    /// Writes `COLUMNS` columns, or a vector's worth if that is fewer. The compiler drops the
    /// shuffles that only the other columns need.
    #[inline(always)]
    fn transpose<const COLUMNS: usize>(&self, column: usize, panel: &mut [Line], lane: usize) {
        let simd = self.simd;
        let unit = simd.splat_f64s(self.viewpoint.unit);
        let offset: [S::f64s; 2] = load(&self.viewpoint.offset[column..]);
        let starts = &self.starts[..S::F32_LANES];
        let mut tile = [simd.splat_f32s(0.0); MAX_LANES];
        for i in 0..S::F32_LANES {
            // SAFETY: `Score::run` checked that every row is followed by `PADDING` values.
            let source = unsafe { self.data.as_ptr().add(starts[i] + column) };
            // SAFETY: as above, and two `f64` vectors hold at most `PADDING` values.
            let [low, high] = unsafe { source.cast::<[S::f64s; 2]>().read_unaligned() };
            let low = simd.multiply_add_f64(low, unit, offset[0]);
            let wide = COLUMNS > S::F64_LANES;
            let high = if wide { simd.multiply_add_f64(high, unit, offset[1]) } else { low };
            tile[i] = simd.narrow(low, high);
            if COLUMNS == MAX_LANES {
                prefetch(source.wrapping_add(SLAB));
                prefetch(source.wrapping_add(SLAB + 8));
            }
        }
        tile = Self::shuffle(simd, Self::shuffle(simd, tile));
        if S::F32_LANES >= 8 {
            tile = Self::shuffle(simd, tile);
        }
        if S::F32_LANES >= 16 {
            tile = Self::shuffle(simd, tile);
        }
        for (line, column) in panel[..COLUMNS.min(S::F32_LANES)].iter_mut().zip(tile) {
            store(&mut line.0[lane..], column);
        }
    }

    /// A perfect shuffle. Doing it log2(lanes) times transposes the tile.
    #[inline(always)]
    fn shuffle(simd: S, tile: [S::f32s; MAX_LANES]) -> [S::f32s; MAX_LANES] {
        let mut shuffled = tile;
        let half = S::F32_LANES / 2;
        for i in 0..half {
            [shuffled[2 * i], shuffled[2 * i + 1]] = simd.zip(tile[i], tile[i + half]);
        }
        shuffled
    }
}

/// Some columns of a batch, ready to be multiplied with the centres.
struct Slab<'a, S> {
    simd: S,
    screen: &'a Screen,
    first: usize,
    panel: &'a [Line],
    norms: &'a Line,
}

impl<S: Lanes> Slab<'_, S> {
    #[inline(always)]
    fn multiply<const VECTORS: usize>(&self, rows: usize, lines: &mut [Line]) {
        let mut centre = 0;
        while centre < lines.len() {
            centre += match lines.len() - centre {
                1 => self.block::<VECTORS, 1>(rows, centre, lines),
                2 => self.block::<VECTORS, 2>(rows, centre, lines),
                3 | 7 => self.block::<VECTORS, 3>(rows, centre, lines),
                4 | 5 | 8 => self.block::<VECTORS, 4>(rows, centre, lines),
                _ => self.block::<VECTORS, 6>(rows, centre, lines),
            };
        }
    }

    /// Keeps `VECTORS` by `CENTRES` sums in registers. Returns `CENTRES`.
    #[inline(always)]
    fn block<const VECTORS: usize, const CENTRES: usize>(
        &self,
        rows: usize,
        centre: usize,
        lines: &mut [Line],
    ) -> usize {
        let Self { simd, screen, first, panel, norms } = *self;
        let dim = screen.viewpoint.dim();
        let mut centres = [&[][..]; CENTRES];
        for (j, values) in centres.iter_mut().enumerate() {
            *values = &screen.doubled[(centre + j) * dim + first..][..panel.len()];
        }
        let (lines, centre_norms) = (&mut lines[centre..][..CENTRES], &screen.norms[centre..][..CENTRES]);
        let step = VECTORS * S::F32_LANES;
        for lane in (0..BATCH).step_by(step).take(rows.div_ceil(step)) {
            let mut sums = [[simd.splat_f32s(0.0); VECTORS]; CENTRES];
            for (column, line) in panel.iter().enumerate() {
                let x: [S::f32s; VECTORS] = load(&line.0[lane..]);
                for j in 0..CENTRES {
                    let c = simd.splat_f32s(centres[j][column]);
                    for v in 0..VECTORS {
                        sums[j][v] = simd.multiply_add(x[v], c, sums[j][v]);
                    }
                }
            }
            let norms: [S::f32s; VECTORS] = load(&norms.0[lane..]);
            for j in 0..CENTRES {
                let line = &mut lines[j].0[lane..];
                let mut total = if first == 0 { [simd.splat_f32s(centre_norms[j]); VECTORS] } else { load(line) };
                for v in 0..VECTORS {
                    total[v] = simd.add_f32s(total[v], simd.add_f32s(sums[j][v], norms[v]));
                }
                store(line, total);
            }
        }
        CENTRES
    }
}
