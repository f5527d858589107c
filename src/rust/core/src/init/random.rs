//! Random rows, asked of the sampler just as `kmeans()` asks them of R's generator.

use super::Start;
use crate::data::{Rows, distinct};
use crate::random::Sampler;
use crate::{Result, Runtime, buffer};

/// A single start is drawn from all rows, and again from the distinct ones if it holds duplicates.
/// Several starts are all drawn from the distinct rows, which `known` keeps for later calls.
pub(super) fn starts(
    rows: &impl Rows,
    known: &mut Option<Vec<u32>>,
    clusters: usize,
    count: usize,
    sampler: &mut dyn Sampler,
    runtime: &Runtime,
) -> Result<Vec<Start>> {
    if count == 1 {
        let chosen = sampler.sample(rows.count(), clusters)?;
        if distinct::count_up_to(rows, chosen.iter().map(|&row| row as usize), clusters)? == clusters {
            return Ok(vec![Start::Rows(chosen)]);
        }
    }
    let distinct = match known {
        Some(distinct) => distinct,
        None => known.insert(distinct::all(rows, runtime)?),
    };
    let mut starts = buffer::with_capacity(count)?;
    for _ in 0..count {
        runtime.check()?;
        let mut chosen = sampler.sample(distinct.len(), clusters)?;
        chosen.iter_mut().for_each(|at| *at = distinct[*at as usize]);
        starts.push(Start::Rows(chosen));
    }
    Ok(starts)
}
