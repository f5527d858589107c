//! Each cluster's weighted column medians, kept up as rows change clusters.
//!
//! A median only depends on the values near it and on the mass below those. So each column keeps a
//! sorted window around its median, and is read again only once the median has left the window.

use super::Manhattan;
use crate::data::{Dense, Rows};
use crate::family::CentreRule;
use crate::sums::Sums;
use crate::{Centres, Partition, Result, Runtime, buffer};

/// A smaller cluster is simply sorted whenever it changes.
const WORTH_KEEPING: usize = 128;

/// The columns that one task takes.
const GROUP: usize = 32;

/// Once this many times its mass has come and gone, a cluster's sums of weights are too rough.
const MOST_TURNOVER: f64 = 100.0;

#[derive(Default)]
pub struct Medians {
    /// The labels of the last call, and what it found.
    labels: Vec<u32>,
    centres: Option<Centres>,
    /// A window for each cluster and column.
    windows: Vec<Window>,
    turnover: Vec<f64>,
}

/// The rows that joined a cluster, with their weights, and those that left, with minus theirs.
type Changes = Vec<(u32, f64)>;

impl CentreRule<Dense, Manhattan> for Medians {
    fn centres(&mut self, rows: &Dense, labels: &[u32], sums: &Sums, runtime: &Runtime) -> Result<Centres> {
        let (clusters, dim) = (sums.stats.len(), rows.dim());
        let is_first = self.centres.is_none();
        let mut centres = self.centres.take().map_or_else(|| Centres::zeros(clusters, dim), Ok)?;
        if is_first {
            (self.windows, self.turnover) = (buffer::filled(clusters * dim, Window::default())?, vec![0.0; clusters]);
        }
        let changes = self.note_changes(rows, labels, clusters)?;
        let members = Partition { labels, clusters }.members()?;
        let mut tasks = Vec::new();
        for (cluster, (centre, windows)) in centres.iter_mut().zip(self.windows.chunks_mut(dim)).enumerate() {
            let (members, changes, mass) = (&members[cluster][..], &changes[cluster], sums.stats[cluster].mass);
            if self.turnover[cluster] > MOST_TURNOVER * mass || 4 * changes.len() > members.len() {
                windows.fill(Window::default());
                self.turnover[cluster] = 0.0;
            }
            let groups = centre.chunks_mut(GROUP).zip(windows.chunks_mut(GROUP)).zip((0..).step_by(GROUP));
            if !members.is_empty() && (is_first || !changes.is_empty()) {
                tasks.extend(groups.map(|(out, first)| (Columns { rows, members, first, mass }, changes, out)));
            }
        }
        let touched = if is_first { labels.len() } else { 8 * changes.iter().map(Vec::len).sum::<usize>() };
        runtime.map(tasks.into_iter(), 4 * touched * dim, |(columns, changes, (medians, windows))| {
            columns.update(changes, windows, medians, runtime)
        })?;
        self.centres.insert(centres).try_clone()
    }
}

impl Medians {
    fn note_changes(&mut self, rows: &Dense, labels: &[u32], clusters: usize) -> Result<Vec<Changes>> {
        let mut changes = vec![Changes::new(); clusters];
        for (row, (&from, &to)) in self.labels.iter().zip(labels).enumerate().filter(|(_, (from, to))| from != to) {
            for (cluster, sign) in [(from as usize, -1.0), (to as usize, 1.0)] {
                if let Some(changes) = changes.get_mut(cluster) {
                    changes.push((row as u32, sign * rows.weight(row)));
                    self.turnover[cluster] += rows.weight(row);
                }
            }
        }
        self.labels = buffer::collect(labels.iter().copied())?;
        Ok(changes)
    }
}

/// The columns from `first` on, of one cluster.
struct Columns<'a> {
    rows: &'a Dense,
    members: &'a [u32],
    first: usize,
    mass: f64,
}

impl Columns<'_> {
    fn update(&self, changes: &Changes, windows: &mut [Window], medians: &mut [f64], runtime: &Runtime) -> Result<()> {
        for &(row, weight) in changes {
            windows.iter_mut().zip(self.values(row)).for_each(|(window, &x)| window.add(x, weight));
        }
        let mut open: Vec<usize> = (0..windows.len()).collect();
        // A window that a sample suggests rarely misses, and one of all values cannot.
        for is_sampled in [Some(self.members.len() >= WORTH_KEEPING), Some(false), None] {
            open.retain(|&at| windows[at].median(self.mass).inspect(|&median| medians[at] = median).is_none());
            if let Some(is_sampled) = is_sampled.filter(|_| !open.is_empty()) {
                self.read(&open, is_sampled, windows, runtime)?;
            }
        }
        let reach =
            if self.members.len() < WORTH_KEEPING { 0 } else { 2 * (self.members.len() as f64).sqrt() as usize };
        windows.iter_mut().zip(medians).for_each(|(window, median)| window.narrow(*median, reach));
        Ok(())
    }

    /// Makes the `open` windows afresh, in one pass over the rows.
    fn read(&self, open: &[usize], is_sampled: bool, windows: &mut [Window], runtime: &Runtime) -> Result<()> {
        let bounds_of = |&at: &usize| if is_sampled { self.likely_bounds(at) } else { Window::EVERYTHING };
        let bounds: Vec<[f64; 2]> = open.iter().map(bounds_of).collect();
        let (mut below, mut inside) = (vec![0.0; open.len()], vec![Vec::new(); open.len()]);
        for members in self.members.chunks(1 << 14) {
            runtime.check()?;
            for (position, &row) in members.iter().enumerate() {
                members.get(position + 8).inspect(|&&later| self.rows.prefetch(later as usize));
                let (values, weight) = (self.values(row), self.rows.weight(row as usize));
                for (slot, (&at, &[low, high])) in open.iter().zip(&bounds).enumerate() {
                    let x = values[at];
                    below[slot] += weight * f64::from(x < low);
                    if (low <= x) & (x <= high) {
                        inside[slot].push(Tally { value: x, mass: weight, rows: 1 });
                    }
                }
            }
        }
        for (((&at, bounds), below), inside) in open.iter().zip(bounds).zip(below).zip(inside) {
            windows[at] = Window::new(bounds, below, inside);
        }
        Ok(())
    }

    /// Values three standard errors to either side of the weighted median of evenly spaced rows.
    fn likely_bounds(&self, at: usize) -> [f64; 2] {
        let spaced = self.members.iter().step_by((self.members.len() as f64).cbrt() as usize);
        let mut sample: Vec<_> = spaced.map(|&row| (self.values(row)[at], self.rows.weight(row as usize))).collect();
        sample.sort_unstable_by_key(|&(x, _)| ordinal(x));
        let mut left = sample.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
        let middle = sample.iter().take_while(|(_, weight)| (left -= weight, left > 0.0).1).count();
        let reach = (1.5 * (sample.len() as f64).sqrt()) as usize;
        let low = middle.checked_sub(reach).map_or(f64::NEG_INFINITY, |position| sample[position].0);
        [low, sample.get(middle + reach).map_or(f64::INFINITY, |&(x, _)| x)]
    }

    #[inline(always)]
    fn values(&self, row: u32) -> &[f64] {
        &self.rows.row(row as usize)[self.first..]
    }
}

/// The rows of a cluster that have one value.
#[derive(Clone, Copy)]
struct Tally {
    value: f64,
    mass: f64,
    rows: i32,
}

#[derive(Clone)]
struct Window {
    bounds: [f64; 2],
    /// The mass of the values under the lower bound.
    below: f64,
    /// The distinct values within the bounds, in ascending order.
    inside: Vec<Tally>,
}

impl Default for Window {
    /// A window that nothing can enter.
    fn default() -> Self {
        Self { bounds: [f64::NEG_INFINITY; 2], below: 0.0, inside: Vec::new() }
    }
}

impl Window {
    const EVERYTHING: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    fn new(bounds: [f64; 2], below: f64, mut inside: Vec<Tally>) -> Self {
        inside.sort_unstable_by_key(|tally| ordinal(tally.value));
        inside.dedup_by(|next, kept| {
            let is_equal = next.value == kept.value;
            if is_equal {
                (kept.mass, kept.rows) = (kept.mass + next.mass, kept.rows + 1);
            }
            is_equal
        });
        Self { bounds, below, inside }
    }

    /// Keeps about `reach` values to either side of the median, as every change has to shift them.
    fn narrow(&mut self, median: f64, reach: usize) {
        if reach == 0 {
            *self = Self::default();
        } else if self.inside.capacity() > 4 * reach {
            let middle = self.inside.partition_point(|tally| tally.value < median);
            let kept = middle.saturating_sub(reach)..self.inside.len().min(middle + reach);
            self.below += self.inside[..kept.start].iter().map(|tally| tally.mass).sum::<f64>();
            self.bounds = [self.inside[kept.start].value, self.inside[kept.end - 1].value];
            self.inside = self.inside[kept].to_vec();
        }
    }

    /// A negative weight takes a row out.
    #[inline(always)]
    fn add(&mut self, value: f64, weight: f64) {
        self.below += weight * f64::from(value < self.bounds[0]);
        if (self.bounds[0] <= value) & (value <= self.bounds[1]) {
            let at = self.inside.partition_point(|tally| tally.value < value);
            if self.inside.get(at).is_none_or(|tally| tally.value != value) {
                self.inside.insert(at, Tally { value, mass: 0.0, rows: 0 });
            }
            self.inside[at].mass += weight;
            self.inside[at].rows += weight.signum() as i32;
            if self.inside[at].rows == 0 {
                self.inside.remove(at);
            }
        }
    }

    /// The value with at most half of the mass on either side, if the window holds it. Where the mass
    /// divides evenly between two values it is their midpoint, so whole weights act as repeated rows.
    fn median(&self, mass: f64) -> Option<f64> {
        // An even split must be seen through the rounding of the sums.
        let (least, most) = (mass * (0.5 - 1e-12), mass * (0.5 + 1e-12));
        let mut up_to = Some(self.below).filter(|&below| below < least)?;
        let at = self.inside.iter().position(|tally| (up_to += tally.mass, up_to >= least).1)?;
        let upper = if up_to <= most { self.inside.get(at + 1)? } else { &self.inside[at] };
        Some((self.inside[at].value + upper.value) / 2.0)
    }
}

/// An integer that orders as the number does. Integers are quicker to compare.
fn ordinal(x: f64) -> i64 {
    let bits = x.to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::data::{Table, Weights};
    use crate::random::generator;

    #[test]
    fn medians_are_those_of_repeated_rows_however_labels_change() {
        let (runtime, mut generator) = (Runtime::default(), generator(1, 0));
        for (count, levels) in [(5, 3), (12, 11), (300, 2), (900, 40), (4000, 1_000_000)] {
            let values: Vec<f64> = (0..2 * count).map(|_| f64::from(generator.random_range(-levels..levels))).collect();
            let times: Vec<usize> = (0..count).map(|_| generator.random_range(1..4)).collect();
            let weights = Weights::new(times.iter().map(|&times| 0.1 * times as f64).collect());
            let rows = Dense::load(&Table::of_matrix(&values, count), weights, &runtime).unwrap();
            let (mut medians, mut labels) =
                (Medians::default(), (0..count as u32).map(|row| row % 2).collect::<Vec<_>>());
            for _ in 0..60 {
                // Rows sort themselves by their first value, which drives its medians out of their windows.
                for row in (0..1 + count / 40).map(|_| generator.random_range(2..count)) {
                    labels[row] = u32::from(values[row] > 0.0);
                }
                let sums = Sums::of(&rows, &labels, 2, &runtime).unwrap();
                let found = rows.frame().leave(&medians.centres(&rows, &labels, &sums, &runtime).unwrap()).unwrap();
                for ((cluster, column), &median) in found.indexed_iter() {
                    let members = (0..count).filter(|&row| labels[row] as usize == cluster);
                    let mut repeated: Vec<f64> =
                        members.flat_map(|row| vec![values[column * count + row]; times[row]]).collect();
                    repeated.sort_by(f64::total_cmp);
                    assert_eq!(median, (repeated[(repeated.len() - 1) / 2] + repeated[repeated.len() / 2]) / 2.0);
                }
            }
        }
    }
}
