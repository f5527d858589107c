//! The cheapest runs when each run also costs a fixed price.

use std::collections::VecDeque;

use super::costs::Costs;
use crate::{Result, Runtime, buffer};

/// A start for the last run, and the first end for which it is the best start.
#[derive(Clone, Copy)]
struct Reign {
    start: usize,
    from: usize,
}

/// For each end, the least cost of the values before it, and where their last run then starts.
pub(super) struct Cheapest {
    pub totals: Vec<f64>,
    starts: Vec<u32>,
}

impl Cheapest {
    pub fn bounds(&self) -> Vec<usize> {
        let before = |&end: &usize| (end > 0).then(|| self.starts[end] as usize);
        let mut bounds: Vec<usize> = std::iter::successors(Some(self.starts.len() - 1), before).collect();
        bounds.reverse();
        bounds
    }
}

/// Once a later start beats an earlier one, it does so for all later ends. Each start therefore
/// reigns over one interval of ends (Hirschberg and Larmore 1987).
pub(super) fn cheapest(costs: &Costs, price: f64, runtime: &Runtime) -> Result<Cheapest> {
    let count = costs.len();
    let mut totals: Vec<f64> = buffer::zeroed(count + 1)?;
    let mut starts: Vec<u32> = buffer::zeroed(count + 1)?;
    let mut reigns = VecDeque::from([Reign { start: 0, from: 1 }]);
    for end in 1..=count {
        if end % (1 << 16) == 0 {
            runtime.check()?;
        }
        while reigns.get(1).is_some_and(|next| next.from <= end) {
            reigns.pop_front();
        }
        let best = reigns[0].start;
        totals[end] = totals[best] + costs.of(best, end, price) + price;
        starts[end] = best as u32;

        // `end` now bids to start the runs that end later.
        let total = |start: usize, until: usize| totals[start] + costs.of(start, until, price);
        let mut from = end + 1;
        while let Some(&Reign { start: rival, from: rival_from }) = reigns.back().filter(|_| end < count) {
            let first = rival_from.max(end + 1);
            from = first_true(first, count, |until| total(end, until) < total(rival, until));
            if from > first {
                break;
            }
            reigns.pop_back();
        }
        if from <= count {
            reigns.push_back(Reign { start: end, from });
        }
    }
    Ok(Cheapest { totals, starts })
}

/// The first of `first..=last` for which `holds`, or `last + 1`. The answer is usually near
/// `first`, or there is none, so this gallops from there and soon tries the far end.
#[inline(always)]
fn first_true(first: usize, last: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut stride) = (first, 1);
    let mut high = loop {
        let probe = (low + stride - 1).min(last);
        if holds(probe) {
            break probe;
        }
        if probe == last || (stride == 4 && !holds(last)) {
            return last + 1;
        }
        (low, stride) = (probe + 1, 2 * stride);
    };
    while low < high {
        let middle = (low + high) / 2;
        if holds(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}
