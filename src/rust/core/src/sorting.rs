//! Sorting that threads share, and that can be interrupted.

use std::cmp::Ordering;

use crate::{Result, Runtime};

/// The most values that are sorted between two looks for an interrupt.
const CHUNK: usize = 1 << 18;

/// Halves at the median until the parts are short.
pub fn sort<T: Send>(
    values: &mut [T],
    order: impl Fn(&T, &T) -> Ordering + Copy + Sync,
    runtime: &Runtime,
) -> Result<()> {
    if values.len() <= CHUNK {
        values.sort_unstable_by(order);
        return Ok(());
    }
    let (nanos, middle) = (20 * values.len(), values.len() / 2);
    values.select_nth_unstable_by(middle, order);
    let halves: [&mut [T]; 2] = values.split_at_mut(middle).into();
    runtime.map(halves.into_iter(), nanos, |half| sort(half, order, runtime))?;
    Ok(())
}
