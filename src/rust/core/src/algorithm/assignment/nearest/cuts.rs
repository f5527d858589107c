//! With one column, clusters are runs of the sorted rows, and only those that a cut passes over can move.

use std::ops::RangeInclusive;

use super::Step;
use crate::algorithm::assignment::Changes;
use crate::data::{Dense, Rows};
use crate::simd::prefetch;
use crate::sums::Move;
use crate::{Result, Runtime, buffer, sorting};

/// How many rows are decided between two looks for an interrupt, and how many are fetched ahead.
const STRETCH: usize = 1 << 16;
const AHEAD: usize = 16;

pub struct Cuts {
    /// The rows by their values, each with its [`key`] in the high half.
    sorted: Vec<u64>,
    /// The last step's centres from left to right, and the keys of the rows too close to each cut to place by it.
    order: Vec<u32>,
    zones: Vec<RangeInclusive<u32>>,
    overruled: Vec<u32>,
}

impl Cuts {
    pub fn new(rows: &Dense, runtime: &Runtime) -> Result<Self> {
        let entry = |(row, &x): (usize, &f64)| u64::from(key(rows, x)) << 32 | row as u64;
        let mut sorted = buffer::collect(rows.values().iter().enumerate().map(entry))?;
        sorting::sort(&mut sorted, u64::cmp, runtime)?;
        Ok(Self { sorted, order: Vec::new(), zones: Vec::new(), overruled: Vec::new() })
    }

    /// Returns `None`, and changes no label, if two centres are so close that rounding could decide between them.
    pub fn assign(
        &mut self,
        rows: &Dense,
        step: Step,
        labels: &mut [u32],
        runtime: &Runtime,
    ) -> Result<Option<Changes>> {
        let (centres, order) = (step.centres.values(), step.centres.left_to_right());
        let places: Vec<f64> = order.iter().map(|&centre| centres[centre as usize]).collect();
        let reach = places.iter().fold(rows.frame().radius(), |reach, place| place.abs().max(reach));
        let slack = 2.01 * step.uncertainty + 1e-12 * reach;
        if places.array_windows().any(|[left, right]| right - left <= 4.0 * slack) {
            return Ok(None);
        }
        let cuts: Vec<f64> = places.array_windows().map(|[left, right]| (left + right) / 2.0).collect();
        let zones: Vec<_> = cuts.iter().map(|cut| key(rows, cut - slack)..=key(rows, cut + slack)).collect();

        let mut changes = Changes::default();
        let mut decide = |row: u32, ahead: Option<u32>| {
            if let Some(ahead) = ahead {
                rows.prefetch(ahead as usize);
                prefetch(&labels[ahead as usize]);
            }
            let x = rows.values()[row as usize];
            let left = cuts.partition_point(|cut| cut + slack < x);
            let is_close = cuts.get(left).is_some_and(|cut| cut - slack <= x);
            if is_close && step.uncertainty > 0.0 {
                return changes.doubtful.push(row);
            }
            let rank = |at: usize| ((x - places[at]).powi(2), order[at]);
            let to = order[left + usize::from(is_close && rank(left + 1) < rank(left))];
            let from = std::mem::replace(&mut labels[row as usize], to);
            changes.moves.extend((from != to).then_some(Move { row, from, to }));
        };
        let mut done = 0;
        for swept in self.swept(&order, &zones) {
            let end = self.sorted.partition_point(|&entry| entry >> 32 <= u64::from(*swept.end()));
            let start = self.sorted.partition_point(|&entry| entry >> 32 < u64::from(*swept.start()));
            for entries in self.sorted[start.max(done)..end.max(done)].chunks(STRETCH) {
                runtime.check()?;
                for (at, &entry) in entries.iter().enumerate() {
                    decide(entry as u32, entries.get(at + AHEAD).map(|&later| later as u32));
                }
            }
            done = done.max(end);
        }
        self.overruled.drain(..).for_each(|row| decide(row, None));
        changes.doubtful.sort_unstable();
        changes.doubtful.dedup();
        (self.order, self.zones) = (order, zones);
        Ok(Some(changes))
    }

    /// The keys between each cut's last zone and its new one, from left to right.
    fn swept(&self, order: &[u32], zones: &[RangeInclusive<u32>]) -> Vec<RangeInclusive<u32>> {
        if order != self.order {
            let every_key = 0..=u32::MAX;
            return vec![every_key];
        }
        let pairs = zones.iter().zip(&self.zones);
        pairs.map(|(new, old)| *new.start().min(old.start())..=*new.end().max(old.end())).collect()
    }

    pub fn forget(&mut self, row: u32) {
        self.overruled.push(row);
    }
}

/// A number that never falls as `x` rises.
fn key(rows: &Dense, x: f64) -> u32 {
    let bits = (rows.transform().convert(0, x) + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}
