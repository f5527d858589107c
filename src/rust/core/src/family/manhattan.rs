//! k-medians: Manhattan distance, and the median of each column.

use ndarray::ArrayView2;

use super::Family;
use crate::data::{CentreIndex, Dense, Frame, Rows, Table, Weights};
use crate::kernel::column_major::{AbsoluteGap, ColumnMajorCentres};
use crate::kernel::scan::Extent;
use crate::kernel::Scores;
use crate::simd::Isa;
use crate::sums::Sums;
use crate::{buffer, Centres, Partition, Result, Runtime};

/// Columns that one task takes: a cache line of each row.
const GROUP: usize = 8;

pub struct Manhattan;

impl Family<Dense> for Manhattan {
    type CentreIndex = Medians;

    fn drift(_: Isa, from: &[f64], to: &[f64]) -> f64 {
        distance(from, to)
    }

    fn centres(rows: &Dense, labels: &[u32], sums: &Sums, runtime: &Runtime) -> Result<Centres> {
        let clusters = sums.stats.len();
        let (sorted, ends) = Partition { labels, clusters }.sort(0..labels.len() as u32)?;
        let mut centres = Centres::zeros(clusters, rows.dim())?;
        let mut tasks = Vec::new();
        for (cluster, centre) in centres.iter_mut().enumerate() {
            let members = &sorted[cluster.checked_sub(1).map_or(0, |before| ends[before])..ends[cluster]];
            tasks.extend(centre.chunks_mut(GROUP).zip((0..).step_by(GROUP)).map(|task| (members, task)));
        }
        tasks.retain(|(members, _)| !members.is_empty());
        runtime.map(tasks.into_iter(), 4 * rows.count() * rows.dim(), |(members, (medians, first))| {
            for (out, column) in medians.iter_mut().zip(first..) {
                runtime.check()?;
                let keys = members.iter().map(|&row| (ordinal(rows.row(row as usize)[column]), row));
                *out = if rows.weights().are_equal() {
                    median(&mut buffer::collect(keys.map(|(key, _)| key))?)
                } else {
                    weighted_median(&mut buffer::collect(keys.map(|(key, row)| (key, rows.weight(row as usize))))?)
                };
            }
            Ok(())
        })?;
        Ok(centres)
    }
}

impl Manhattan {
    /// Loads rows into a frame that also covers `centres`, which a few new rows alone would not.
    pub fn load(table: &Table, weights: Weights, centres: Option<ArrayView2<f64>>, runtime: &Runtime) -> Result<Dense> {
        let prepare = |_: &mut [f64], extents: &[Extent]| {
            let mut extents = extents.to_vec();
            for ((_, column), &x) in centres.iter().flat_map(|centres| centres.indexed_iter()) {
                extents[column].include(Extent::at(x));
            }
            Ok(Frame::covering(&extents))
        };
        Dense::load_with(table, weights, prepare, runtime)
    }
}

pub struct Medians {
    centres: Centres,
    column_major: ColumnMajorCentres,
    unit: f64,
}

impl CentreIndex<Dense> for Medians {
    fn new(isa: Isa, rows: &Dense, centres: &Centres) -> Result<Self> {
        Ok(Self {
            centres: centres.try_clone()?,
            column_major: ColumnMajorCentres::new(isa, centres)?,
            unit: rows.frame().screen_unit(),
        })
    }

    fn count(&self) -> usize {
        self.centres.count()
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn score(&self, rows: &Dense, batch: &[u32], scores: &mut Scores) {
        scores.fill(batch.len(), self.unit, |lane, distances| {
            self.column_major.sum::<AbsoluteGap>(rows.entries(batch[lane] as usize), distances);
            distances.iter_mut().for_each(|distance| *distance *= *distance);
            0.0
        });
    }

    fn exact(&self, rows: &Dense, row: usize, centre: usize) -> f64 {
        distance(rows.row(row), &self.centres[centre]).powi(2)
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + (a - b).abs())
}

/// An integer that orders as the number does. Integers are quicker to compare.
fn ordinal(x: f64) -> i64 {
    flip_negative(x.to_bits() as i64)
}

fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn midpoint(low: i64, high: i64) -> f64 {
    let [low, high] = [low, high].map(|key| f64::from_bits(flip_negative(key) as u64));
    (low + high) / 2.0
}

fn median(keys: &mut [i64]) -> f64 {
    let count = keys.len();
    let (below, &mut middle, _) = keys.select_nth_unstable(count / 2);
    let lower = if count % 2 == 0 { below.iter().copied().max() } else { None };
    midpoint(lower.unwrap_or(middle), middle)
}

/// The value with at most half of the weight on either side. Where the weight divides evenly between
/// two values it is their midpoint, so whole weights act as repeated rows.
fn weighted_median(entries: &mut [(i64, f64)]) -> f64 {
    let mass = |entries: &[(i64, f64)]| entries.iter().map(|entry| entry.1).sum::<f64>();
    let half = mass(entries) / 2.0;
    // An even split must be seen through the rounding of the sums.
    let slack = half * 1e-12;
    let (mut range, mut before) = (0..entries.len(), 0.0);
    while range.len() > 1 {
        let split = range.start + range.len() / 2;
        entries[range.clone()].select_nth_unstable_by_key(split - range.start, |entry| entry.0);
        let up_to_split = before + mass(&entries[range.start..split]);
        if up_to_split >= half - slack {
            range.end = split;
        } else {
            (range.start, before) = (split, up_to_split);
        }
    }
    let (key, weight) = entries[range.start];
    let above = entries[range.end..].iter().map(|entry| entry.0).min();
    midpoint(key, above.filter(|_| before + weight <= half + slack).unwrap_or(key))
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::random::generator;

    #[test]
    fn weights_act_as_repeated_rows() {
        let mut generator = generator(1, 0);
        for count in (1..=12).cycle().take(600) {
            let mut draw = |_| (f64::from(generator.random_range(-5..6)), generator.random_range(1..4_usize));
            let entries: Vec<_> = (0..count).map(&mut draw).collect();
            let mut repeated: Vec<f64> = entries.iter().flat_map(|&(x, times)| vec![x; times]).collect();
            let mut keys: Vec<i64> = repeated.iter().map(|&x| ordinal(x)).collect();
            repeated.sort_by(f64::total_cmp);
            let expected = (repeated[(repeated.len() - 1) / 2] + repeated[repeated.len() / 2]) / 2.0;
            let mut weighted: Vec<_> = entries.iter().map(|&(x, times)| (ordinal(x), 0.1 * times as f64)).collect();
            assert_eq!((median(&mut keys), weighted_median(&mut weighted)), (expected, expected));
        }
    }
}
