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

/// What is left of a stored margin after this much travel, to be stored again. It is rounded down
/// each time, or the roundings of many iterations would add up.
#[inline(always)]
pub fn margin_left(stored: f32, travel: f32) -> f32 {
    (stored - travel) * (1.0 - ROUNDING as f32)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::kernel::margins::Margins;
    use crate::random::generator;
    use crate::simd::Isa;

    #[test]
    fn a_margin_is_due_once_it_is_used_up_however_far_the_centres_have_come() {
        let mut random = generator(1, 0);
        for isa in Isa::available().flat_map(|isa| [isa; 2000]) {
            let mut cumulative = CumulativeDrift::new(2);
            cumulative.advance([(); 2].map(|()| random.random_range(-9.0..16.0_f64).exp()).into_iter(), 0.0);
            let near = random.random_range(0.5..2.0_f32);
            let far = near + random.random_range(-12.0..0.0_f32).exp();
            let stored = [margin_between(near, far) + cumulative.low[0] + cumulative.low[1]];
            // The distances may be three roundings off, each in the worse direction.
            let margin = f64::from(far - near) - 1.5 * f64::from(f32::EPSILON * (near + far));
            let share = random.random::<f64>();
            cumulative.advance([share, 1.0 - share].map(|share| share * margin).into_iter(), 0.0);
            let margins = Margins { own: &[0], other: &[1], stored: &stored, cumulative: &cumulative.high };
            assert!(margins.next_due(isa, 0).is_some(), "{near} and {far}");
        }
    }
}
