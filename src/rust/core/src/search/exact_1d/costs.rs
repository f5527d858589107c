//! The sum of squares of any run of sorted values, in constant time.

use std::ops::{Add, Neg, Sub};

use crate::{Result, Runtime, buffer};

/// A value and its weight.
pub(super) type Point = (f64, f64);

/// A number as the sum of two doubles. A run's cost is a small difference of large sums, which
/// plain doubles would lose.
#[derive(Debug, Clone, Copy, Default)]
struct Wide(f64, f64);

impl Wide {
    fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let part = sum - a;
        Self(sum, (a - (sum - part)) + (b - part))
    }

    fn times(self, factor: f64) -> Self {
        let product = self.0 * factor;
        Self(product, self.0.mul_add(factor, -product) + self.1 * factor)
    }

    fn rounded(self) -> f64 {
        self.0 + self.1
    }

    /// The difference, to the precision of one double.
    fn above(self, other: Self) -> f64 {
        (self.0 - other.0) + (self.1 - other.1)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self(sum, error) = Self::sum(self.0, other.0);
        Self::sum(sum, error + self.1 + other.1)
    }
}

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Sub for Wide {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

/// Running sums of w, w x and w x².
type Moments = [Wide; 3];

pub(super) struct Costs {
    /// They start at zero and run outwards, so that a far outlier blurs no nearer value.
    moments: Vec<Moments>,
}

impl Costs {
    /// The values must be distinct, and ascend.
    pub fn new(points: &[Point], runtime: &Runtime) -> Result<Self> {
        let of_point = |(x, weight): Point| {
            let weight = Wide(weight, 0.0);
            [weight, weight.times(x), weight.times(x).times(x)]
        };
        let mut moments = buffer::filled(points.len() + 1, Moments::default())?;
        let zero = points.partition_point(|&(x, _)| x < 0.0);
        for at in zero..points.len() {
            let terms = of_point(points[at]);
            moments[at + 1] = [0, 1, 2].map(|power| moments[at][power] + terms[power]);
        }
        runtime.check()?;
        for at in (0..zero).rev() {
            let terms = of_point(points[at]);
            moments[at] = [0, 1, 2].map(|power| moments[at + 1][power] - terms[power]);
        }
        Ok(Self { moments })
    }

    pub fn len(&self) -> usize {
        self.moments.len() - 1
    }

    /// The cost of the values in `start..end`, with an error far below 1e-12 of `scale`.
    #[inline(always)]
    pub fn of(&self, start: usize, end: usize, scale: f64) -> f64 {
        let (from, to) = (&self.moments[start], &self.moments[end]);
        let (mass, sum, squares) = (to[0].above(from[0]), to[1].above(from[1]), to[2].above(from[2]));
        if squares < 1e3 * scale && mass > 0.0 { squares - sum * (sum / mass) } else { self.precise(start, end) }
    }

    pub fn precise(&self, start: usize, end: usize) -> f64 {
        let [mass, sum, squares] = [0, 1, 2].map(|power| self.moments[end][power] - self.moments[start][power]);
        if end - start == 1 || mass.rounded() <= 0.0 {
            return 0.0;
        }
        // The sum of squares about a rounded mean is off only by the square of that rounding.
        let mean = sum.rounded() / mass.rounded();
        ((squares - sum.times(mean)).rounded() - mean * (sum - mass.times(mean)).rounded()).max(0.0)
    }
}
