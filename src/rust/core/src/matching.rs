//! The cheapest one-to-one matching, by shortest augmenting paths (Jonker and Volgenant 1987).

use ndarray::ArrayView2;

use crate::{Error, Result, Runtime};

/// For each column of a square matrix of finite costs, the row that it is matched with. Contiguous columns are quickest.
pub fn cheapest(costs: ArrayView2<f64>, runtime: &Runtime) -> Result<Vec<u32>> {
    let count = costs.nrows();
    if costs.ncols() != count || !costs.iter().all(|cost| cost.is_finite()) {
        return Err(Error::Invalid("a matching needs a square matrix of finite costs"));
    }
    // Every matched column has the row that is cheapest for it at these prices.
    let (mut owners, mut prices) = (vec![None; count], vec![0.0; count]);
    for column in 0..count {
        runtime.check()?;
        let mut paths: Vec<Path> = (0..count).map(|row| Path { row, length: f64::INFINITY }).collect();
        let (mut before, mut settled) = (vec![None; count], Vec::<Path>::new());
        let end = loop {
            let via = settled.last();
            let onward = costs.column(via.and_then(|via| owners[via.row]).unwrap_or(column));
            let offset = via.map_or(0.0, |via| via.length - (onward[via.row] - prices[via.row]));
            let mut nearest = (0, f64::INFINITY);
            for (at, path) in paths.iter_mut().enumerate() {
                let length = offset + (onward[path.row] - prices[path.row]);
                if length < path.length {
                    (path.length, before[path.row]) = (length, via.map(|via| via.row));
                }
                // Counts have many ties, and a free row among them ends the search at once.
                if path.length < nearest.1 || (path.length == nearest.1 && owners[path.row].is_none()) {
                    nearest = (at, path.length);
                }
            }
            match paths.swap_remove(nearest.0) {
                path if owners[path.row].is_none() => break path,
                path => settled.push(path),
            }
        };
        settled.iter().for_each(|path| prices[path.row] += path.length - end.length);
        let mut row = end.row;
        while let Some(earlier) = before[row] {
            (owners[row], row) = (owners[earlier], earlier);
        }
        owners[row] = Some(column);
    }
    let mut matches = vec![0; count];
    owners.into_iter().zip(0..).for_each(|(owner, row)| matches[owner.expect("every row is matched")] = row);
    Ok(matches)
}

/// The shortest way so far from the new column to a row.
struct Path {
    row: usize,
    length: f64,
}
