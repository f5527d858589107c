//! A screen in 8- and 16-bit integers, for many centres.
//!
//! Rows and centres are rounded to [`Points`]. [`GroupedCentres`] holds the centres in groups of
//! neighbours, a centre to a lane, so that no row is ever transposed. [`Shortlists`] scans the groups
//! that a row's bounds cannot rule out, and narrows its contenders down with bytes and then shorts.
//!
//! # The bound
//!
//! A point y is kept as ŷ = s q, with a step s and integers q, together with a bound e on |y - ŷ|. By
//! the triangle inequality the distance of a row x from a centre c is within e(x) + e(c) of |x̂ - ĉ|, and
//!
//! > |x̂ - ĉ|² = |x̂|² + |ĉ|² - 2 s(x) s(c) q(x)·q(c).
//!
//! The integer product is exact, as no q is longer than the root of 2³¹. The rest is done in `f32`, where
//! a rounding errs by at most u = 2⁻²⁴ of its result. With N = |x̂|² + |ĉ|², the last term is at most N and
//! meets four roundings, the norms meet three, and the sum is at most 2N and meets one: under 10 u N in
//! all. Norms are stored 16 u short, so a *score* is never above the squared distance, and at most
//! 32 u N below it. A factor of at most 1 on a centre's squared distances scales the score, and can only
//! shrink the errors.
//!
//! Each e also holds 16 u |y|. Half of that covers the rounding of y to `f32`, of the residuals, and of
//! the root and the sums that turn a score into an [`Interval`]. The other half leaves every interval
//! wider than the rounding of any `f64` distance. Steps have a floor, so that no score underflows, and
//! a point that is too far out for `f32`, or not finite, has an infinite e.

mod centres;
mod erosion;
mod neighbours;
mod points;
mod shortlists;
#[cfg(test)]
mod tests;
mod tile;
mod usage;
mod within;

pub use centres::GroupedCentres;
pub use erosion::{Erosion, Wear};
pub use points::{Interval, Points, Rounder};
pub use shortlists::{BLOCK, Contender, Goal, KNOWN, NOBODY, Shortlists};
pub use usage::{Usage, probes};
pub use within::FewCentres;
