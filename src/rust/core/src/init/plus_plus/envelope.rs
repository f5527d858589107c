//! Draws rows in proportion to their shares, by rejection. That only takes an upper bound on the shares
//! in each batch, which stays valid as they shrink.

use rand::RngExt;

use crate::data::Rows;
use crate::kernel::BATCH;
use crate::random::Generator;
use crate::{Result, buffer};

pub struct Envelope {
    rows: usize,
    /// The bound of each batch.
    heights: Vec<f64>,
    /// The area up to the end of each batch.
    ends: Vec<f64>,
}

impl Envelope {
    pub fn new(rows: usize, heights: Vec<f64>) -> Result<Self> {
        let mut area = 0.0;
        let ends = buffer::collect(heights.iter().enumerate().map(|(batch, height)| {
            area += height * batch_size(rows, batch) as f64;
            area
        }))?;
        Ok(Self { rows, heights, ends })
    }

    pub fn has_area(&self) -> bool {
        self.area() > 0.0 && self.area().is_finite()
    }

    fn area(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }

    /// The first proposed row whose share `is_above` the level that comes with it. Under a tight envelope, at least
    /// one in [`BATCH`] is. `None` once so many have failed that it is time for a new one.
    pub fn draw(
        &self,
        generator: &mut Generator,
        mut is_above: impl FnMut(usize, f64) -> Result<bool>,
    ) -> Result<Option<u32>> {
        for _ in (0..8 * BATCH + self.rows / 256).take_while(|_| self.has_area()) {
            let point = generator.random::<f64>() * self.area();
            let batch = self.ends[..self.ends.len() - 1].partition_point(|&end| end <= point);
            let row = batch * BATCH + generator.random_range(0..batch_size(self.rows, batch) as u32) as usize;
            if is_above(row, generator.random::<f64>() * self.heights[batch])? {
                return Ok(Some(row as u32));
            }
        }
        Ok(None)
    }
}

pub fn batch_size(rows: usize, batch: usize) -> usize {
    BATCH.min(rows - batch * BATCH)
}

pub fn draw_by_weight(rows: &impl Rows, generator: &mut Generator) -> u32 {
    if rows.weights().are_equal() {
        return generator.random_range(0..rows.count() as u32);
    }
    let mut point = generator.random::<f64>() * (0..rows.count()).map(|row| rows.weight(row)).sum::<f64>();
    let passes = |&row: &usize| {
        point -= rows.weight(row);
        point < 0.0
    };
    (0..rows.count()).find(passes).unwrap_or(rows.count() - 1) as u32
}
