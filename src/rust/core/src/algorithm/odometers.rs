//! How far each centre has travelled, which is all that a row's bounds can have lost.
//!
//! A row stores its slack plus the odometers of the centres concerned, and is due for a new look
//! once those odometers reach that sum. Rows that are not due are never written to. Each row also
//! has an alarm on one common clock, which no pair of odometers outruns, so that finding the rows
//! that may be due is a plain scan.

/// Covers the `f32` roundings in sums of slack and readings.
const ROUNDING: f64 = 1.0 / (1 << 20) as f64;

/// A slack or an alarm that is due at once.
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
    pub readings: Vec<Reading>,
    pub fastest: Reading,
}

impl Odometers {
    pub fn new(centres: usize) -> Self {
        let readings = vec![Reading::default(); centres];
        Self { travelled: vec![0.0; centres], fastest_travelled: 0.0, readings, fastest: Reading::default() }
    }

    /// Adds a leg. Every high reading also allows for a centre being `allowance` off its place.
    pub fn advance(&mut self, drifts: impl Iterator<Item = f64>, allowance: f64) {
        let mut longest: f64 = 0.0;
        for ((travelled, reading), drift) in self.travelled.iter_mut().zip(&mut self.readings).zip(drifts) {
            *travelled += drift;
            *reading = Reading::new(*travelled, allowance);
            longest = longest.max(drift);
        }
        self.fastest_travelled += longest;
        self.fastest = Reading::new(self.fastest_travelled, allowance);
    }

    /// The common clock.
    #[inline(always)]
    pub fn clock(&self) -> Reading {
        Reading { low: 2.0 * self.fastest.low, high: 2.0 * self.fastest.high }
    }

    /// Whether the readings have grown so large that their rounding hides a leg of this length.
    pub fn dwarf(&self, drift: f64) -> bool {
        self.fastest_travelled * ROUNDING > drift
    }
}

/// A lower bound on `sqrt(far) - sqrt(near)`, for squared distances in screen units.
#[inline(always)]
pub fn slack(near: f64, far: f64) -> f32 {
    const SHRINK: f32 = 1.0 - 4.0 * ROUNDING as f32;
    // The constants guard against overflow and underflow in `f32`.
    let far = if far > 1e36 { 1e36 } else { far };
    (far as f32).sqrt() * SHRINK - (near as f32 + 1e-36).sqrt()
}

/// False for NaN, so that a broken bound never excuses a row.
#[inline(always)]
pub fn is_safe(slack: f32) -> bool {
    slack > 0.0
}
