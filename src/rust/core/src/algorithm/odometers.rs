//! How far each centre has travelled, which is all that a row's bounds can have lost.
//!
//! A row stores its slack plus the odometers of the centres concerned, and is due for a new look
//! once those odometers reach that sum. Rows that are not due are never written to.

use crate::kernel::Lookup;

/// Covers the `f32` roundings in sums of slack and readings.
const ROUNDING: f64 = 1.0 / (1 << 20) as f64;

/// A slack that is due at once.
pub const DUE: f32 = f32::NEG_INFINITY;

/// One distance, rounded both ways, in screen units.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reading {
    /// Is added to a slack that is stored.
    pub low: f32,
    /// Is taken from a slack that is read.
    pub high: f32,
}

impl Reading {
    fn new(distance: f64, allowance: f64) -> Self {
        let high = (distance + allowance) * (1.0 + ROUNDING);
        Self { low: (distance * (1.0 - ROUNDING)) as f32, high: high as f32 }
    }
}

pub struct Odometers {
    travelled: Vec<f64>,
    /// The sum of every leg's longest drift.
    fastest_travelled: f64,
    /// Each centre's [`Reading::low`].
    pub low: Lookup,
    /// Each centre's [`Reading::high`].
    pub high: Lookup,
    pub fastest: Reading,
}

impl Odometers {
    pub fn new(centres: usize) -> Self {
        let (low, high) = (Lookup::new(centres), Lookup::new(centres));
        Self { travelled: vec![0.0; centres], fastest_travelled: 0.0, low, high, fastest: Reading::default() }
    }

    /// Adds a leg. Every high reading also allows for a centre being `allowance` off its place.
    pub fn advance(&mut self, drifts: impl Iterator<Item = f64>, allowance: f64) {
        let mut longest: f64 = 0.0;
        for (centre, (travelled, drift)) in self.travelled.iter_mut().zip(drifts).enumerate() {
            *travelled += drift;
            Reading { low: self.low[centre], high: self.high[centre] } = Reading::new(*travelled, allowance);
            longest = longest.max(drift);
        }
        self.fastest_travelled += longest;
        self.fastest = Reading::new(self.fastest_travelled, allowance);
    }

    /// Whether the readings have grown so large that their rounding hides a leg of this length.
    pub fn dwarf(&self, drift: f64) -> bool {
        self.fastest_travelled * ROUNDING > drift
    }
}

/// A lower bound on `far - near`, for distances in screen units that are right to a few roundings.
#[inline(always)]
pub fn slack(near: f32, far: f32) -> f32 {
    const SHRINK: f32 = 1.0 - 8.0 * ROUNDING as f32;
    // The constants guard against overflow and underflow of the squares in `f32`.
    (if far > 1e18 { 1e18 } else { far }) * SHRINK - (near + 1e-18)
}
