//! Finds the clusters that a row could take while the prices stay within their reach.

use super::TIED;
use super::transport::Choice;
use crate::Result;
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::kernel::{BATCH, Scores};
use crate::nearest::consecutive;
use crate::simd::lanes::Lanes;
use crate::simd::{Isa, Kernel};

pub struct Workspace {
    scores: Scores,
    /// For each cluster and lane, 1 unless the screen puts it out of reach.
    open: Vec<[u8; BATCH]>,
}

impl Workspace {
    pub fn new(clusters: usize) -> Result<Self> {
        Ok(Self { scores: Scores::new(clusters)?, open: vec![[0; BATCH]; clusters] })
    }
}

pub struct Pricing<'a, R: Rows, F: Family<R>> {
    pub rows: &'a R,
    pub index: &'a F::Index,
    pub prices: &'a [f64],
    pub reach: &'a [f64],
}

impl<R: Rows, F: Family<R>> Pricing<'_, R, F> {
    /// A cluster is within a row's reach if, at its lowest price, it is no dearer than some other is
    /// at its highest. `labels` are those of a batch that starts at row `first`.
    pub fn choose(&self, isa: Isa, first: usize, labels: &mut [u32], space: &mut Workspace, choices: &mut Vec<Choice>) {
        let (&Self { rows, index, prices, reach }, Workspace { scores, open }) = (self, space);
        let choice = |row: usize, cluster: u32| Choice {
            row: row as u32,
            cluster,
            cost: rows.weight(row) * F::loss(index.quick(rows, row, cluster as usize)),
        };
        let at = |choice: &Choice, side: f64| {
            choice.cost + prices[choice.cluster as usize] + side * reach[choice.cluster as usize]
        };
        index.score(rows, &consecutive(first)[..labels.len()], scores);
        let per_square = index.unit().powi(-2);
        let (mut ceilings, mut weights) = ([f64::NEG_INFINITY; BATCH], [1.0; BATCH]);
        for (lane, label) in labels.iter().map(|&label| label as usize).enumerate() {
            weights[lane] = rows.weight(first + lane);
            let most = weights[lane] * F::loss(f64::from(scores.at_most(lane, label)) * per_square);
            ceilings[lane] = most + prices[label] + reach[label];
        }
        let is_out = |lane: usize, cluster: usize| {
            let cost = weights[lane] * F::loss(f64::from(scores.at_least(lane, cluster)) * per_square);
            cost + (prices[cluster] - reach[cluster]) > ceilings[lane]
        };
        let counts = isa.run(MarkOpen { is_out, open });

        for (lane, label) in labels.iter_mut().enumerate().filter(|&(lane, _)| counts[lane] > 1) {
            let start = choices.len();
            choices.push(choice(first + lane, *label));
            for (cluster, _) in (0..).zip(&*open).filter(|&(cluster, open)| open[lane] == 1 && cluster != *label) {
                choices.push(choice(first + lane, cluster));
            }
            let own = choices[start];
            let cheapest =
                *choices[start..].iter().min_by(|a, b| at(a, 0.0).total_cmp(&at(b, 0.0))).expect("there is one");
            let size = own.cost + prices[own.cluster as usize].abs() + prices[cheapest.cluster as usize].abs();
            let taken = if at(&own, 0.0) - at(&cheapest, 0.0) <= TIED * size { own } else { cheapest };
            *label = taken.cluster;
            let mut end = start;
            for position in start..choices.len() {
                choices[end] = choices[position];
                end += usize::from(at(&choices[end], -1.0) <= at(&taken, 1.0));
            }
            choices.truncate(if end > start + 1 { end } else { start });
        }
    }
}

/// Marks what `is_out` leaves open, and returns how many clusters that is in each lane. As a kernel, it is compiled
/// for the widest vectors.
struct MarkOpen<'a, T> {
    is_out: T,
    open: &'a mut [[u8; BATCH]],
}

impl<T: Fn(usize, usize) -> bool> Kernel for MarkOpen<'_, T> {
    type Output = [u8; BATCH];

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) -> Self::Output {
        let mut counts = [0_u8; BATCH];
        for (cluster, open) in self.open.iter_mut().enumerate() {
            let mut marks = [0; BATCH];
            for (lane, mark) in marks.iter_mut().enumerate() {
                *mark = u8::from(!(self.is_out)(lane, cluster));
            }
            *open = marks;
            counts.iter_mut().zip(*open).for_each(|(count, open)| *count = count.saturating_add(open));
        }
        counts
    }
}
