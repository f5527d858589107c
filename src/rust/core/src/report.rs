//! How rows lie among centres: all that flexclust's objects report, in the user's units.

use ndarray::{Array2, ArrayView2};

use crate::algorithm::assignment::scattered_label;
use crate::data::{CentreIndex, Rows};
use crate::distance::{Prepared, with_family};
use crate::family::Family;
use crate::kernel::column_major::{ColumnMajorCentres, Product};
use crate::kernel::scan::Extent;
use crate::nearest::{self, map_each_row};
use crate::solution::{Solution, accurate_sum};
use crate::{Centres, Partition, Result, Runtime, buffer, with_rows};

/// Rows between looks for an interrupt.
const CHUNK: usize = 1 << 10;

/// Each row's own centre and runner-up, and its distances from them. With one centre, that is both.
pub struct Placement {
    pub own: Vec<u32>,
    pub runner_up: Vec<u32>,
    pub to_own: Vec<f64>,
    pub to_runner_up: Vec<f64>,
    clusters: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct ClusterFacts {
    pub size: usize,
    pub mean_distance: f64,
    pub max_distance: f64,
    /// The least distance of any of its rows from that row's runner-up.
    pub separation: f64,
}

impl Placement {
    /// A row's own centre is the one that `label` gives, and otherwise the nearest.
    pub fn new(
        data: &Prepared,
        centres: ArrayView2<f64>,
        label: &dyn Fn(usize) -> Option<u32>,
        runtime: &Runtime,
    ) -> Result<Self> {
        with_family!(data, |rows, F| Self::in_family::<_, F>(rows, &data.enter(centres)?, label, runtime))
    }

    fn in_family<R: Rows, F: Family<R>>(
        rows: &R,
        centres: &Centres,
        label: &dyn Fn(usize) -> Option<u32>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let index = F::Index::new(runtime.isa, rows, centres)?;
        let clusters = centres.count();
        let pairs = if clusters > 1 { nearest::pairs(rows, &index, runtime)? } else { buffer::zeroed(rows.count())? };
        let own = buffer::collect(pairs.iter().enumerate().map(|(row, pair)| label(row).unwrap_or(pair[0])))?;
        let runner_up = buffer::collect(pairs.iter().zip(&own).map(|(pair, &own)| pair[usize::from(own == pair[0])]))?;
        let to = |centres: &[u32]| {
            map_each_row(rows, runtime, |row| {
                rows.frame().leave_distance(F::distance(index.quick(rows, row, centres[row] as usize)))
            })
        };
        Ok(Self { to_own: to(&own)?, to_runner_up: to(&runner_up)?, own, runner_up, clusters })
    }

    pub fn facts(&self) -> Vec<ClusterFacts> {
        let empty = ClusterFacts { size: 0, mean_distance: 0.0, max_distance: 0.0, separation: f64::INFINITY };
        let mut facts = vec![empty; self.clusters];
        for ((&own, &near), &far) in self.own.iter().zip(&self.to_own).zip(&self.to_runner_up) {
            let facts = &mut facts[own as usize];
            facts.size += 1;
            facts.mean_distance += near;
            facts.max_distance = facts.max_distance.max(near);
            facts.separation = facts.separation.min(far);
        }
        facts.iter_mut().for_each(|facts| facts.mean_distance /= facts.size.max(1) as f64);
        facts
    }

    /// How near the rows of one cluster come to another, from 0 to 1: their shadow values, summed by
    /// runner-up, over the cluster's size.
    pub fn similarities(&self, facts: &[ClusterFacts]) -> Result<Array2<f64>> {
        let shape = (self.clusters, self.clusters);
        let mut shadows = Array2::from_shape_vec(shape, buffer::zeroed(shape.0 * shape.1)?).expect("the length fits");
        for (row, (&near, &far)) in self.to_own.iter().zip(&self.to_runner_up).enumerate() {
            let (own, runner_up) = (self.own[row] as usize, self.runner_up[row] as usize);
            let shadow = if near == far { 1.0 } else { 2.0 * (near / (near + far)) };
            shadows[(own, runner_up)] += shadow / facts[own].size as f64;
        }
        shadows.diag_mut().fill(1.0);
        Ok(shadows)
    }
}

/// The centre of all rows.
pub fn overall_centre(data: &Prepared, runtime: &Runtime) -> Result<Array2<f64>> {
    data.leave(&with_family!(data, |rows, F| Solution::of_all::<_, F>(rows, runtime))?.centres)
}

/// The sum of all rows' distances from one centre.
pub fn total_distance(data: &Prepared, centre: ArrayView2<f64>, runtime: &Runtime) -> Result<f64> {
    fn in_family<R: Rows, F: Family<R>>(rows: &R, centre: &Centres, runtime: &Runtime) -> Result<Vec<f64>> {
        let index = F::Index::new(runtime.isa, rows, centre)?;
        map_each_row(rows, runtime, |row| rows.frame().leave_distance(F::distance(index.quick(rows, row, 0))))
    }
    Ok(accurate_sum(&with_family!(data, |rows, F| in_family::<_, F>(rows, &data.enter(centre)?, runtime))?))
}

/// Labels by the greatest dot product, which is how flexclust takes its first step from centres that
/// are not of unit length. `None` if their lengths are equal anyway, or a cluster would be empty.
pub fn labels_by_product(data: &Prepared, centres: ArrayView2<f64>, runtime: &Runtime) -> Result<Option<Vec<u32>>> {
    let lengths: Vec<f64> = centres.rows().into_iter().map(|centre| centre.iter().map(|x| x * x).sum()).collect();
    if lengths.iter().all(|length| (length - lengths[0]).abs() <= 1e-12 * length) {
        return Ok(None);
    }
    let (clusters, centres) = (lengths.len(), ColumnMajorCentres::new(runtime.isa, &Centres::from_view(centres)?)?);
    let labels = with_rows!(&data.rows, |rows| map_each_row(rows, runtime, |row| {
        let mut products = vec![0.0; clusters];
        centres.sum::<Product>(rows.entries(row), &mut products);
        if products.iter().all(|&product| product == 0.0) {
            return scattered_label(rows, row, clusters);
        }
        (1..clusters).fold(0, |best, next| if products[next] > products[best] { next } else { best }) as u32
    }))?;
    Ok((!Partition { labels: &labels, clusters }.sizes().contains(&0)).then_some(labels))
}

/// Each column's least value, above its greatest.
pub fn ranges(rows: &impl Rows, runtime: &Runtime) -> Result<Array2<f64>> {
    let mut columns = buffer::filled(rows.dim(), (Extent::EMPTY, 0))?;
    for row in 0..rows.count() {
        if row % CHUNK == 0 {
            runtime.check()?;
        }
        for (column, x) in rows.entries(row) {
            columns[column].0.include(Extent::at(x));
            columns[column].1 += 1;
        }
    }
    let mut ends = Centres::zeros(2, rows.dim())?;
    for (column, (mut extent, stored)) in columns.into_iter().enumerate() {
        if stored < rows.count() {
            extent.include(Extent::at(0.0));
        }
        (ends[0][column], ends[1][column]) = (extent.min, extent.max);
    }
    rows.frame().leave(&ends)
}
