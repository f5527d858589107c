//! Approximate squared distances from a batch of rows to every centre.

use bytemuck::{Pod, Zeroable};

use crate::{Result, buffer};

/// Rows that are scored together, one a lane.
pub const BATCH: usize = 64;

/// Beyond this, sums of squares may overflow `f32`, and the screen claims nothing.
pub(crate) const LARGEST_TRUSTED: f32 = 1e30;

/// Covers all that can be lost to underflow.
pub(crate) const UNDERFLOW: f32 = 1e-30;

/// The most that one rounding to `f32` changes a number, as a share of it.
pub(crate) const ROUNDOFF: f32 = f32::EPSILON / 2.0;

/// Covers the roundings that follow the screen: square roots, differences and factors.
const HEADROOM: f32 = 1.0 / (1 << 18) as f32;

/// One value for each row of a batch.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(pub [f32; BATCH]);

// SAFETY: a `Line` is 256 bytes of `f32`, with no padding.
unsafe impl Zeroable for Line {}
// SAFETY: as above.
unsafe impl Pod for Line {}

/// With score s, the true squared distance lies within `s * (1 ± relative) ± absolute`.
pub struct Scores {
    /// A line for each centre.
    pub(crate) lines: Vec<Line>,
    pub(crate) absolute: Line,
    pub(crate) relative: f32,
    pub(crate) rows: usize,
    /// Working space of the screen.
    pub(crate) panel: Vec<Line>,
}

impl Scores {
    pub fn new(centres: usize) -> Result<Self> {
        let lines = buffer::zeroed(centres)?;
        Ok(Self { lines, absolute: Line::zeroed(), relative: 0.0, rows: 0, panel: Vec::new() })
    }

    /// The low bits of a score, which ranking overwrites with the centre's index.
    pub(crate) fn index_mask(&self) -> u32 {
        (self.lines.len().next_power_of_two() - 1) as u32
    }

    /// Starts a batch whose scores will have the given relative rounding error. Returns whether
    /// such scores say anything.
    pub(crate) fn begin(&mut self, rows: usize, rounding: f32) -> bool {
        let error = (rounding + self.index_mask() as f32 * f32::EPSILON).min(0.5);
        self.rows = rows;
        self.relative = error / (1.0 - error) + HEADROOM;
        self.relative < 0.5
    }

    /// Takes the scores from `f64` squared distances, which `measure` writes for a given lane. It
    /// returns a bound on their absolute error.
    pub fn fill(&mut self, rows: usize, unit: f64, mut measure: impl FnMut(usize, &mut [f64]) -> f64) {
        let usable = self.begin(rows, ROUNDOFF);
        let mut distances = vec![0.0; self.lines.len()];
        for lane in 0..rows {
            let error = (2.0 * measure(lane, &mut distances) * unit * unit) as f32;
            let mut trusted = usable;
            for (line, distance) in self.lines.iter_mut().zip(&distances) {
                line.0[lane] = (distance * unit * unit) as f32;
                trusted &= line.0[lane] < LARGEST_TRUSTED;
            }
            self.absolute.0[lane] = if trusted { error + UNDERFLOW } else { f32::INFINITY };
        }
    }

    /// A lower bound on the squared distance, in screen units.
    #[inline(always)]
    pub fn at_least(&self, lane: usize, centre: usize) -> f32 {
        (self.lines[centre].0[lane] * (1.0 - self.relative) - self.absolute.0[lane]).max(0.0)
    }

    /// An upper bound, likewise.
    #[inline(always)]
    pub fn at_most(&self, lane: usize, centre: usize) -> f32 {
        self.lines[centre].0[lane].max(0.0) * (1.0 + self.relative) + self.absolute.0[lane]
    }

    /// Whether `factor` times the squared distance is certainly above `limit` squared.
    #[inline]
    pub fn rules_out(&self, lane: usize, centre: usize, factor: f32, limit: f32) -> bool {
        let score = self.lines[centre].0[lane] * factor;
        score * (1.0 - self.relative) - self.absolute.0[lane] > limit * limit
    }

    /// How much of its allowed error a score uses, given the true squared distance.
    #[cfg(test)]
    pub(crate) fn strain(&self, lane: usize, centre: usize, exact: f64) -> f64 {
        let score = f64::from(self.lines[centre].0[lane]);
        (score - exact).abs() / (score.max(0.0) * f64::from(self.relative) + f64::from(self.absolute.0[lane]))
    }

    /// The centres that may be within `limit` of a row, in ascending order.
    pub fn contenders(&self, lane: usize, limit: f32) -> impl Iterator<Item = u32> + Clone {
        (0..self.lines.len() as u32).filter(move |&j| !self.rules_out(lane, j as usize, 1.0, limit))
    }
}
