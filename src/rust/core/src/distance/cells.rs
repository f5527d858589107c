//! Loads the cells that are present, as the [family](crate::family::PresentCells) wants them.

use crate::data::{Borrowed, Frame, Sparse, SparseTable, Table, Weights};
use crate::kernel::scan::Extent;
use crate::{Error, Result, Runtime, buffer};

/// How many times larger than a column's small values its origin may be. They then keep half of their digits.
const WILD: f64 = 1e8;

/// A seed has zeros where its row has holes, so numbers are counted from their means.
pub fn load(
    data: &Borrowed,
    weights: Weights,
    frame_for: impl FnOnce(&[Extent]) -> Frame,
    runtime: &Runtime,
) -> Result<Sparse> {
    let (stored, table);
    let table = match data {
        Borrowed::Sparse(table) => table,
        Borrowed::Dense(dense) => {
            stored =
                runtime.map(0..data.dim(), 4 * data.count() * data.dim(), |column| present_cells(dense, column))?;
            let columns = stored.iter().map(|(rows, values)| (&rows[..], &values[..])).collect();
            let variables = Some((0..data.dim() as u32).collect());
            table = SparseTable { columns, height: data.count(), kept: None, standardise: None, variables };
            &table
        }
    };
    let variables =
        table.variables.as_ref().ok_or(Error::Invalid("a sparse table cannot tell missing cells from zeros"))?;
    let positions = table.positions()?;
    let origin = |column: usize| {
        let is_level = variables[column] as usize != column || variables.get(column + 1) == Some(&variables[column]);
        if is_level { Ok(0.0) } else { tame_mean(|| table.entries(column, &positions).map(|(_, x)| x), data.count()) }
    };
    let origin = runtime.map(0..data.dim(), 4 * data.count() * data.dim(), origin)?;
    Sparse::load_with(table, weights, |extents| frame_for(extents).shifted_to(origin), runtime)
}

/// The mean of up to `most` values, but for any so wild, like a raster's fill value, that it would swamp the others.
fn tame_mean<I: Iterator<Item = f64>>(values: impl Fn() -> I, most: usize) -> Result<f64> {
    let mut sizes = buffer::with_capacity(most)?;
    sizes.extend(values().map(f64::abs).filter(|&size| size > 0.0));
    let percentile = sizes.len() / 100;
    let small = if sizes.is_empty() { 0.0 } else { *sizes.select_nth_unstable_by(percentile, f64::total_cmp).1 };
    let tame = values().filter(|x| x.abs() <= WILD * small).zip(1_u32..);
    Ok(tame.fold(0.0, |mean, (x, count)| mean + (x / f64::from(count) - mean / f64::from(count))))
}

fn present_cells(table: &Table, column: usize) -> Result<(Vec<i32>, Vec<f64>)> {
    let (mut rows, mut values) = (buffer::with_capacity(table.count())?, buffer::with_capacity(table.count())?);
    for (row, x) in (0..table.count()).map(|row| (row, table.value(row, column))).filter(|(_, x)| x.is_finite()) {
        rows.push(row as i32);
        values.push(x);
    }
    Ok((rows, values))
}
