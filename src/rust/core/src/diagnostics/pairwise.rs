//! Sums of distances between rows, with one row of a panel in each lane. Every lane adds in the
//! same order, without fusing, so the results are those of a plain loop on every machine.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::products::{Centred, FEWEST_COLUMNS, TILE, Tile, mend_below};
use crate::data::Rows;
use crate::family::{Dissimilarity, jaccard};
use crate::kernel::column_major::{AbsoluteGap, Product, SquaredGap, Term};
use crate::simd::lanes::{Lanes, load, store};
use crate::simd::{Isa, Kernel};
use crate::{Result, buffer};

/// Rows that are measured together.
pub const PANEL: usize = 32;

/// Vectors that are in flight at once.
pub const VECTORS: usize = 4;

/// A distance below this share of a row's size would show the rounding of that size.
const LEAST_SHARE: f64 = 1.0 / (1 << 12) as f64;

/// One value for each row of a panel.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Strip(pub [f64; PANEL]);

// SAFETY: a `Strip` is 256 bytes of `f64`, with no padding.
unsafe impl Zeroable for Strip {}
// SAFETY: as above.
unsafe impl Pod for Strip {}

/// A row's sum of distances from panels, in eight parts whatever the vector width.
pub type Echo = [f64; 8];

impl Dissimilarity {
    /// A row's distance from itself. Jaccard's is only zero for rows of zeros and ones.
    pub fn reflexive(self, entries: impl Iterator<Item = (usize, f64)> + Clone) -> f64 {
        if self != Self::Jaccard {
            return 0.0;
        }
        jaccard(entries.clone().map(|(_, x)| x * x).sum(), 2.0 * entries.map(|(_, x)| x).sum::<f64>())
    }

    /// What a value adds to its row's size, which is all that matters of the columns that another
    /// row leaves out.
    fn size_of(self, x: f64) -> f64 {
        match self {
            Self::Euclidean | Self::Squared | Self::Power { .. } => x * x,
            Self::Manhattan | Self::Jaccard => x.abs(),
        }
    }
}

/// Up to [`PANEL`] rows, stored column by column.
pub struct Panel {
    isa: Isa,
    distance: Dissimilarity,
    columns: Vec<Strip>,
    sizes: Strip,
    held: Vec<usize>,
    /// The columns that any held row stores, ascending.
    stored: Vec<usize>,
    /// 1 in the lanes that hold a row, and 0 in the others.
    in_use: Strip,
    /// For squared distances between wide, dense rows.
    centred: Option<Centred>,
}

impl Panel {
    pub fn new(isa: Isa, rows: &impl Rows, distance: Dissimilarity) -> Result<Self> {
        let (dim, is_squared) = (rows.dim(), !matches!(distance, Dissimilarity::Manhattan | Dissimilarity::Jaccard));
        let is_wide = dim >= FEWEST_COLUMNS && (0..rows.count()).all(|row| rows.entries(row).size_hint().0 == dim);
        let centred = (is_squared && is_wide).then(|| Centred::new(dim)).transpose()?;
        let (columns, zeros) = (buffer::zeroed(dim)?, Strip::zeroed());
        Ok(Self { isa, distance, columns, sizes: zeros, held: Vec::new(), stored: Vec::new(), in_use: zeros, centred })
    }

    /// The working space of [`Self::add_distances`], which only wide rows need.
    pub fn tile(&self) -> Result<Tile> {
        Tile::new(if self.centred.is_some() { self.columns.len() } else { 0 })
    }

    /// Replaces the rows held, in time that grows with their entries alone. `rows` must be the same
    /// at every call.
    pub fn hold(&mut self, rows: &impl Rows, chosen: impl Iterator<Item = usize>) {
        for (lane, row) in self.held.drain(..).enumerate() {
            rows.entries(row).for_each(|(column, _)| self.columns[column].0[lane] = 0.0);
        }
        self.held.extend(chosen);
        self.in_use = Strip(std::array::from_fn(|lane| f64::from(lane < self.held.len())));
        for (lane, &row) in self.held.iter().enumerate() {
            rows.entries(row).for_each(|(column, x)| self.columns[column].0[lane] = x);
            self.sizes.0[lane] = rows.entries(row).map(|(_, x)| self.distance.size_of(x)).sum();
        }
        self.stored.clear();
        match self.held.iter().find(|&&row| self.is_spanned_by(&rows.entries(row))) {
            Some(_) => self.stored.extend(0..self.columns.len()),
            None => self.stored.extend(self.held.iter().flat_map(|&row| rows.entries(row)).map(|(column, _)| column)),
        }
        self.stored.sort_unstable();
        self.stored.dedup();
        self.centred.iter_mut().for_each(|centred| centred.hold(&self.columns, self.held.len()));
    }

    /// Adds each held row's distances from a run of `rows` to every strip that `slots` lists, and to
    /// the `echoes` of the run's rows, unless there are none.
    pub fn add_distances(
        &self,
        rows: &impl Rows,
        run: Range<usize>,
        slots: &[u32],
        sums: &mut [Strip],
        echoes: &mut [Echo],
        tile: &mut Tile,
    ) {
        self.isa.run(AddDistances { panel: self, rows, run, slots, sums, echoes, tile });
    }

    /// Each held row's total distance from a run of `rows`, by differences.
    #[inline(always)]
    fn measure_run<S: Lanes>(&self, simd: S, rows: &impl Rows, run: Range<usize>, echoes: &mut [Echo]) -> Strip {
        let (is_weighted, mut strip) = (!rows.weights().are_equal(), Strip::zeroed());
        for first in (0..PANEL).step_by(VECTORS * S::F64_LANES) {
            let mut totals = [simd.splat_f64s(0.0); VECTORS];
            let mut row = run.start;
            while row < run.end {
                let (this, next) = (rows.entries(row), rows.entries((row + 1).min(run.end - 1)));
                let echoes = echoes.get_mut(row - run.start..).unwrap_or_default();
                // Two rows share each load, since a wide panel does not fit the nearest cache.
                if row + 1 < run.end && self.is_spanned_by(&this) && self.is_spanned_by(&next) {
                    let entries = this.zip(next).map(|((column, a), (_, b))| (column, [a, b]));
                    let weights = is_weighted.then(|| [rows.weight(row), rows.weight(row + 1)]);
                    self.measure(simd, first, entries, weights, &mut totals, echoes);
                    row += 2;
                } else {
                    let weights = is_weighted.then(|| [rows.weight(row)]);
                    self.measure(simd, first, this.map(|(column, x)| (column, [x])), weights, &mut totals, echoes);
                    row += 1;
                }
            }
            store(&mut strip.0[first..], totals);
        }
        strip
    }

    /// Like [`Self::measure_run`], by products.
    #[inline(always)]
    fn measure_wide_run<S: Lanes>(
        &self,
        simd: S,
        centred: &Centred,
        rows: &impl Rows,
        run: Range<usize>,
        echoes: &mut [Echo],
        tile: &mut Tile,
    ) -> Strip {
        let mut strip = Strip::zeroed();
        for start in run.clone().step_by(TILE) {
            let end = run.end.min(start + TILE);
            centred.multiply(simd, rows, start..end, tile);
            for first in (0..PANEL).step_by(VECTORS * S::F64_LANES) {
                let mut totals = load(&strip.0[first..]);
                for row in start..end {
                    let entries = rows.entries(row).map(|(column, x)| (column, [x]));
                    let squared = centred.squared_distances(
                        simd,
                        first,
                        tile,
                        row - start,
                        #[inline(always)]
                        || self.terms::<S, SquaredGap, 1>(simd, first, entries)[0],
                    );
                    let weights = (!rows.weights().are_equal()).then(|| [rows.weight(row)]);
                    let echoes = echoes.get_mut(row - run.start..).unwrap_or_default();
                    self.add_up(simd, first, [squared], weights, &mut totals, echoes);
                }
                store(&mut strip.0[first..], totals);
            }
        }
        strip
    }

    /// Adds the distances of `N` rows from the lanes that start at `first`.
    #[inline(always)]
    fn measure<S: Lanes, const N: usize>(
        &self,
        simd: S,
        first: usize,
        entries: impl Entries<N>,
        weights: Option<[f64; N]>,
        totals: &mut [S::f64s; VECTORS],
        echoes: &mut [Echo],
    ) {
        let distances = match self.distance {
            Dissimilarity::Manhattan => self.gaps::<S, AbsoluteGap, N>(simd, first, entries),
            Dissimilarity::Jaccard => {
                let mut distances = self.terms::<S, Product, N>(simd, first, entries.clone());
                for (row, shared) in distances.iter_mut().enumerate() {
                    let size: f64 = entries.clone().map(|(_, values)| values[row]).sum();
                    for (x, held) in bytemuck::cast_slice_mut::<_, f64>(shared).iter_mut().zip(&self.sizes.0[first..]) {
                        *x = jaccard(*x, size + held);
                    }
                }
                distances
            }
            _ => self.gaps::<S, SquaredGap, N>(simd, first, entries),
        };
        self.add_up(simd, first, distances, weights, totals, echoes);
    }

    /// Adds the distances of `N` rows, of which Euclidean ones are still squared.
    #[inline(always)]
    fn add_up<S: Lanes, const N: usize>(
        &self,
        simd: S,
        first: usize,
        mut distances: [[S::f64s; VECTORS]; N],
        weights: Option<[f64; N]>,
        totals: &mut [S::f64s; VECTORS],
        echoes: &mut [Echo],
    ) {
        for (row, distances) in distances.iter_mut().enumerate() {
            match self.distance {
                Dissimilarity::Squared | Dissimilarity::Manhattan | Dissimilarity::Jaccard => {}
                Dissimilarity::Euclidean => {
                    for x in distances.iter_mut() {
                        *x = simd.sqrt_f64s(*x);
                    }
                }
                Dissimilarity::Power { power, unit } => {
                    for x in bytemuck::cast_slice_mut::<_, f64>(distances) {
                        *x = (*x * unit * unit).powf(power / 2.0);
                    }
                }
            }
            if let Some(weights) = weights {
                for x in distances.iter_mut() {
                    *x = simd.mul_f64s(*x, simd.splat_f64s(weights[row]));
                }
            }
            for v in 0..VECTORS {
                totals[v] = simd.add_f64s(totals[v], distances[v]);
            }
            if let Some(echo) = echoes.get_mut(row) {
                let in_use: [S::f64s; VECTORS] = load(&self.in_use.0[first..]);
                for v in 0..VECTORS {
                    let part = &mut echo[v * S::F64_LANES % 8..];
                    // The product is exact, so fusing it changes nothing.
                    store(part, simd.multiply_add_f64(distances[v], in_use[v], load(part)));
                }
            }
        }
    }

    /// Sums over all columns. A row's own are differenced, and what is left of each held row's size
    /// covers the rest.
    #[inline(always)]
    fn gaps<S: Lanes, T: Term, const N: usize>(
        &self,
        simd: S,
        first: usize,
        entries: impl Entries<N>,
    ) -> [[S::f64s; VECTORS]; N] {
        let mut sums = self.terms::<S, T, N>(simd, first, entries.clone());
        if self.is_spanned_by(&entries) {
            return sums;
        }
        let columns = entries.map(|(column, _)| column);
        let [covered] = self.terms::<S, T, 1>(simd, first, columns.clone().map(|column| (column, [0.0])));
        let sizes: [S::f64s; VECTORS] = load(&self.sizes.0[first..]);
        for sums in &mut sums {
            let (mut within, mut floors) = (*sums, sizes);
            for v in 0..VECTORS {
                sums[v] = simd.add_f64s(within[v], simd.sub_f64s(sizes[v], covered[v]));
                floors[v] = simd.mul_f64s(sizes[v], simd.splat_f64s(LEAST_SHARE));
            }
            // Where that difference has cancelled, the other columns are added one by one.
            mend_below(
                simd,
                sums,
                floors,
                #[inline(always)]
                || {
                    let mut own = columns.clone().peekable();
                    let others = self.stored.iter().filter(move |&&column| {
                        while own.next_if(|&earlier| earlier < column).is_some() {}
                        own.peek() != Some(&column)
                    });
                    let [rest] = self.terms::<S, T, 1>(simd, first, others.map(|&column| (column, [0.0])));
                    for v in 0..VECTORS {
                        within[v] = simd.add_f64s(within[v], rest[v]);
                    }
                    within
                },
            );
        }
        sums
    }

    #[inline(always)]
    fn terms<S: Lanes, T: Term, const N: usize>(
        &self,
        simd: S,
        first: usize,
        entries: impl Entries<N>,
    ) -> [[S::f64s; VECTORS]; N] {
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; N];
        for (column, values) in entries {
            let held: [S::f64s; VECTORS] = load(&self.columns[column].0[first..]);
            for row in 0..N {
                for v in 0..VECTORS {
                    sums[row][v] = simd.add_f64s(sums[row][v], T::of(simd, simd.splat_f64s(values[row]), held[v]));
                }
            }
        }
        sums
    }

    #[inline(always)]
    fn is_spanned_by(&self, entries: &impl Iterator) -> bool {
        entries.size_hint().0 == self.columns.len()
    }
}

/// The columns that `N` rows store, each with their values.
trait Entries<const N: usize>: Iterator<Item = (usize, [f64; N])> + Clone {}

impl<const N: usize, I: Iterator<Item = (usize, [f64; N])> + Clone> Entries<N> for I {}

struct AddDistances<'a, R> {
    panel: &'a Panel,
    rows: &'a R,
    run: Range<usize>,
    slots: &'a [u32],
    sums: &'a mut [Strip],
    echoes: &'a mut [Echo],
    tile: &'a mut Tile,
}

impl<R: Rows> Kernel for AddDistances<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { panel, rows, run, slots, sums, echoes, tile } = self;
        let Strip(totals) = match &panel.centred {
            Some(centred) => panel.measure_wide_run(simd, centred, rows, run, echoes, tile),
            None => panel.measure_run(simd, rows, run, echoes),
        };
        for &slot in slots {
            sums[slot as usize].0.iter_mut().zip(totals).for_each(|(sum, total)| *sum += total);
        }
    }
}
