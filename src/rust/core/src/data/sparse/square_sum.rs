//! A sum of squares from which any of them can be taken out again without a trace.

/// Squares whose exponents lie in one span of this many share a bin.
const SPAN: u64 = 32;

const FRACTION_BITS: u64 = 52;

/// Each bin adds its squares as integers, which is exact. A square leaves the bin that it entered,
/// so no bin is ever negative, and their total cancels nothing.
#[derive(Clone)]
pub struct SquareSum {
    bins: [u128; 2048 / SPAN as usize],
}

impl SquareSum {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut sum = Self { bins: [0; 2048 / SPAN as usize] };
        values.filter(|&x| x != 0.0).for_each(|x| sum.insert(x));
        sum
    }

    pub fn insert(&mut self, value: f64) {
        let (bin, square) = binned_square(value);
        self.bins[bin] += square;
    }

    /// The value must have been inserted, or be zero.
    pub fn remove(&mut self, value: f64) {
        let (bin, square) = binned_square(value);
        self.bins[bin] -= square;
    }

    pub fn total(&self) -> f64 {
        // A bin's unit is 2^(SPAN * bin - 1075), which may be too small for one double.
        let value = |(sum, bin): (&u128, u64)| {
            *sum as f64 * (f64::EPSILON / 2.0) * f64::from_bits((SPAN * bin + 1) << FRACTION_BITS)
        };
        self.bins.iter().zip(0..).filter(|&(&sum, _)| sum != 0).map(value).fold(0.0, |total, x| total + x)
    }
}

#[inline(always)]
fn binned_square(value: f64) -> (usize, u128) {
    let bits = (value * value).abs().to_bits();
    // Subnormal numbers have no leading one, and the scale of the least exponent.
    let exponent = (bits >> FRACTION_BITS).max(1);
    let significand = bits - ((exponent - 1) << FRACTION_BITS);
    ((exponent / SPAN) as usize, u128::from(significand) << (exponent % SPAN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_keeps_its_digits() {
        let values = [1e200, -3e150, 20_240_101.0, 0.3, 7e-100, 1e-160];
        let mut sum = SquareSum::of(values.into_iter());
        for (gone, next) in values.iter().zip(&values[1..]) {
            sum.remove(*gone);
            assert!((sum.total() / (next * next) - 1.0).abs() < 1e-15, "{next}");
        }
        sum.remove(1e-160);
        assert_eq!(sum.total(), 0.0);
    }
}
