//! Brings a batch of rows into the screen's form: `f32`, with a row in each lane.

use bytemuck::Zeroable;

use super::{PADDING, SLAB, ScreenTransform};
use crate::kernel::scores::{BATCH, Line};
use crate::simd::Kernel;
use crate::simd::lanes::{Lanes, MAX_LANES, load, prefetch, store};
use crate::{Result, Runtime, buffer};

/// Up to [`BATCH`] rows.
pub trait RowSource {
    /// Whether it was packed beforehand, so that the next columns, or the next batch, follow in memory.
    const IS_PACKED: bool = false;

    fn rows(&self) -> usize;

    /// The columns from `first` on, as many as `scratch` has lines. Once all columns have been
    /// packed, `norms` has gone from zero to the rows' squared norms.
    fn pack<'a, S: Lanes>(
        &'a self,
        simd: S,
        transform: &ScreenTransform,
        first: usize,
        scratch: &'a mut [Line],
        norms: &mut Line,
    ) -> &'a [Line];
}

/// Any selection of rows from row-major data that is followed by [`PADDING`] values.
pub struct ByRow<'a> {
    pub data: &'a [f64],
    pub rows: &'a [u32],
}

impl RowSource for ByRow<'_> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    fn pack<'a, S: Lanes>(
        &'a self,
        simd: S,
        transform: &ScreenTransform,
        first: usize,
        scratch: &'a mut [Line],
        norms: &mut Line,
    ) -> &'a [Line] {
        let dim = transform.dim();
        let last = self.rows.iter().fold(0, |last, &row| row.max(last)) as usize;
        assert!((last + 1) * dim + PADDING <= self.data.len(), "rows lie within the padded data");
        let mut starts = [0; BATCH];
        starts.iter_mut().zip(self.rows).for_each(|(start, &row)| *start = row as usize * dim);
        for lane in (0..self.rows.len()).step_by(S::F32_LANES) {
            let tiles = Tiles { simd, data: self.data, starts: &starts[lane..], transform };
            for (at, panel) in scratch.chunks_mut(S::F32_LANES).enumerate() {
                let column = first + at * S::F32_LANES;
                match panel.len() {
                    ..=2 => tiles.transpose::<2>(column, panel, lane),
                    3..=4 => tiles.transpose::<4>(column, panel, lane),
                    5..=8 => tiles.transpose::<8>(column, panel, lane),
                    _ => tiles.transpose::<MAX_LANES>(column, panel, lane),
                }
            }
        }
        add_norms(simd, scratch, norms);
        scratch
    }
}

/// One vector's worth of rows.
struct Tiles<'a, S> {
    simd: S,
    data: &'a [f64],
    starts: &'a [usize],
    transform: &'a ScreenTransform,
}

impl<S: Lanes> Tiles<'_, S> {
    /// Fills `panel`, which has at most `COLUMNS` lines. The compiler drops the shuffles that only
    /// further columns would need.
    #[inline(always)]
    fn transpose<const COLUMNS: usize>(&self, column: usize, panel: &mut [Line], lane: usize) {
        let simd = self.simd;
        let unit = simd.splat_f64s(self.transform.unit);
        let offset: [S::f64s; 2] = load(&self.transform.offset[column..]);
        let starts = &self.starts[..S::F32_LANES];
        let mut rows = [[simd.splat_f64s(0.0); 2]; MAX_LANES];
        for i in 0..S::F32_LANES {
            // SAFETY: `ByRow::pack` checked that every row is followed by `PADDING` values, and two
            // `f64` vectors hold no more than that.
            let (source, [low, high]) = unsafe {
                let source = self.data.as_ptr().add(starts[i] + column);
                (source, source.cast::<[S::f64s; 2]>().read_unaligned())
            };
            let low = simd.multiply_add_f64(low, unit, offset[0]);
            let high = if COLUMNS > S::F64_LANES { simd.multiply_add_f64(high, unit, offset[1]) } else { low };
            rows[i] = [low, high];
            if COLUMNS >= S::F32_LANES && self.transform.dim() > column + SLAB {
                (0..S::F32_LANES).step_by(8).for_each(|at| prefetch(source.wrapping_add(SLAB + at)));
            }
        }
        let tile = simd.narrow_columns(rows);
        for (at, column) in tile.into_iter().enumerate().take(COLUMNS.min(S::F32_LANES)) {
            if let Some(line) = panel.get_mut(at) {
                store(&mut line.0[lane..], column);
            }
        }
    }
}

/// Consecutive rows of column-major data, which need no transposing.
pub struct ByColumn<F> {
    rows: usize,
    read: F,
}

impl<'d, F: Fn(usize, &mut [f64; BATCH]) -> Option<&'d [f64; BATCH]>> ByColumn<F> {
    /// `read` returns the batch's values in a column, or else writes them into the buffer.
    pub fn new(rows: usize, read: F) -> Self {
        Self { rows, read }
    }
}

impl<'d, F: Fn(usize, &mut [f64; BATCH]) -> Option<&'d [f64; BATCH]>> RowSource for ByColumn<F> {
    fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    fn pack<'a, S: Lanes>(
        &'a self,
        simd: S,
        transform: &ScreenTransform,
        first: usize,
        scratch: &'a mut [Line],
        norms: &mut Line,
    ) -> &'a [Line] {
        let (unit, mut buffer) = (simd.splat_f64s(transform.unit), [0.0; BATCH]);
        for (line, column) in scratch.iter_mut().zip(first..) {
            let offset = simd.splat_f64s(transform.offset[column]);
            let values = match (self.read)(column, &mut buffer) {
                Some(values) => values,
                None => &buffer,
            };
            for lane in (0..BATCH).step_by(S::F32_LANES) {
                let [low, high]: [S::f64s; 2] = load(&values[lane..]);
                let (low, high) = (simd.multiply_add_f64(low, unit, offset), simd.multiply_add_f64(high, unit, offset));
                store(&mut line.0[lane..], simd.narrow(low, high));
            }
        }
        add_norms(simd, scratch, norms);
        scratch
    }
}

/// All rows, packed once. It takes half the memory of the data, and repays that when every row
/// is screened many times.
pub struct Panels {
    /// For each batch, its columns and then its norms.
    lines: Vec<Line>,
    dim: usize,
    count: usize,
}

impl Panels {
    /// `data` is as for [`ByRow`].
    pub fn new(transform: &ScreenTransform, data: &[f64], runtime: &Runtime) -> Result<Self> {
        let dim = transform.dim();
        let count = (data.len() - PADDING) / dim;
        let mut lines: Vec<Line> = buffer::zeroed(count.div_ceil(BATCH) * (dim + 1))?;
        let batches_per_task = (512 / dim).max(1);
        let tasks = lines.chunks_mut(batches_per_task * (dim + 1)).enumerate();
        runtime.map(tasks, count * dim / 2, |(task, lines)| {
            for (lines, batch) in lines.chunks_mut(dim + 1).zip(task * batches_per_task..) {
                let rows: [u32; BATCH] = std::array::from_fn(|lane| (batch * BATCH + lane) as u32);
                let batch = ByRow { data, rows: &rows[..BATCH.min(count - batch * BATCH)] };
                runtime.isa.run(Fill { batch, transform, lines });
            }
            Ok(())
        })?;
        Ok(Self { lines, dim, count })
    }

    pub fn empty(dim: usize) -> Self {
        Self { lines: Vec::new(), dim, count: 0 }
    }

    /// Becomes a copy of some rows of `source`, which has as many columns.
    pub fn copy_rows(&mut self, source: &Self, rows: &[u32]) -> Result<()> {
        let length = rows.len().div_ceil(BATCH) * (self.dim + 1);
        if self.lines.len() < length {
            self.lines = buffer::zeroed(length)?;
        }
        self.count = rows.len();
        for (rows, lines) in rows.chunks(BATCH).zip(self.lines.chunks_mut(self.dim + 1)) {
            for (&row, lane) in rows.iter().zip(0..BATCH) {
                let pairs = lines.iter_mut().zip(source.lines(row as usize));
                pairs.for_each(|(copy, line)| copy.0[lane] = line.0[row as usize % BATCH]);
            }
        }
        Ok(())
    }

    /// The batch that starts at row `first`, which is a multiple of [`BATCH`].
    pub fn batch(&self, first: usize) -> impl RowSource {
        Packed { lines: self.lines(first), rows: BATCH.min(self.count - first) }
    }

    /// The columns and the norms of the batch that starts at row `first`.
    #[inline(always)]
    pub(crate) fn lines(&self, first: usize) -> &[Line] {
        &self.lines[first / BATCH * (self.dim + 1)..][..self.dim + 1]
    }
}

struct Fill<'a> {
    batch: ByRow<'a>,
    transform: &'a ScreenTransform,
    lines: &'a mut [Line],
}

impl Kernel for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let (norms, columns) = self.lines.split_last_mut().expect("a batch has norms");
        for (slab, columns) in columns.chunks_mut(SLAB).enumerate() {
            self.batch.pack(simd, self.transform, slab * SLAB, columns, norms);
        }
    }
}

struct Packed<'a> {
    lines: &'a [Line],
    rows: usize,
}

impl RowSource for Packed<'_> {
    const IS_PACKED: bool = true;

    fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    fn pack<'a, S: Lanes>(
        &'a self,
        _: S,
        _: &ScreenTransform,
        first: usize,
        scratch: &'a mut [Line],
        norms: &mut Line,
    ) -> &'a [Line] {
        if first + scratch.len() + 1 == self.lines.len() {
            *norms = self.lines[self.lines.len() - 1];
        }
        &self.lines[first..][..scratch.len()]
    }
}

#[inline(always)]
fn add_norms<S: Lanes>(simd: S, panel: &[Line], norms: &mut Line) {
    // Summing each slab by itself keeps the rounding small.
    let mut sums = Line::zeroed();
    for line in panel {
        for lane in (0..BATCH).step_by(S::F32_LANES) {
            let x = load(&line.0[lane..]);
            let sum = simd.multiply_add(x, x, load(&sums.0[lane..]));
            store(&mut sums.0[lane..], sum);
        }
    }
    norms.0.iter_mut().zip(sums.0).for_each(|(norm, sum)| *norm += sum);
}
