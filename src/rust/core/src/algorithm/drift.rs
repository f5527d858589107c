//! How far each centre has travelled, which is all that a row's bounds can have lost.
//!
//! These are the bounds of Hamerly (2010), "Making k-means even faster", kept so that a row which is
//! skipped is never written to. A row stores its margin plus the cumulative drifts of the centres
//! concerned, and is due for a new look once those drifts reach that sum.

use crate::kernel::Lookup;

/// Covers the `f32` roundings in sums of margins and drifts.
const ROUNDING: f64 = 1.0 / (1 << 20) as f64;

/// A margin that is due at once.
pub const DUE: f32 = f32::NEG_INFINITY;

/// One distance, rounded both ways, in screen units.
#[derive(Debug, Clone, Copy, Default)]
pub struct DriftBounds {
    /// Is added to a margin that is stored.
    pub low: f32,
    /// Is taken from a margin that is read.
    pub high: f32,
}

impl DriftBounds {
    fn new(distance: f64, allowance: f64) -> Self {
        let high = (distance + allowance) * (1.0 + ROUNDING);
        Self { low: (distance * (1.0 - ROUNDING)) as f32, high: high as f32 }
    }
}

pub struct CumulativeDrift {
    travelled: Vec<f64>,
    /// The sum of every leg's longest drift.
    fastest_travelled: f64,
    /// Each centre's [`DriftBounds::low`].
    pub low: Lookup,
    /// Each centre's [`DriftBounds::high`].
    pub high: Lookup,
    pub fastest: DriftBounds,
}

impl CumulativeDrift {
    pub fn new(centres: usize) -> Self {
        let (low, high) = (Lookup::new(centres), Lookup::new(centres));
        Self { travelled: vec![0.0; centres], fastest_travelled: 0.0, low, high, fastest: DriftBounds::default() }
    }

    /// Adds a leg. Every high bound also allows for a centre being `allowance` off its place.
    pub fn advance(&mut self, drifts: impl Iterator<Item = f64>, allowance: f64) {
        let mut longest: f64 = 0.0;
        for (centre, (travelled, drift)) in self.travelled.iter_mut().zip(drifts).enumerate() {
            *travelled += drift;
            DriftBounds { low: self.low[centre], high: self.high[centre] } = DriftBounds::new(*travelled, allowance);
            longest = longest.max(drift);
        }
        self.fastest_travelled += longest;
        self.fastest = DriftBounds::new(self.fastest_travelled, allowance);
    }

    /// Whether the drifts have grown so large that their rounding hides a leg of this length.
    pub fn dwarf(&self, drift: f64) -> bool {
        self.fastest_travelled * ROUNDING > drift
    }
}

/// A lower bound on `far - near`, for distances in screen units that are right to a few roundings.
#[inline(always)]
pub fn margin_between(near: f32, far: f32) -> f32 {
    const SHRINK: f32 = 1.0 - 8.0 * ROUNDING as f32;
    // The constants guard against overflow and underflow of the squares in `f32`.
    (if far > 1e18 { 1e18 } else { far }) * SHRINK - (near + 1e-18)
}
