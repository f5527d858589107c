//! Lloyd's algorithm: assign every row to its nearest centre, take new centres, and repeat.
//!
//! The two steps can be driven from outside. A [`NearestCentre`] turns centres into moves, and
//! [`Sums`] turn moves into centres.

use super::assignment::{Changes, NearestCentre};
use super::refill::refill;
use super::Observer;
use crate::data::{CentreIndex, Rows};
use crate::family::Family;
use crate::kernel::BATCH;
use crate::nearest::Finder;
use crate::solution::{Convergence, Refined};
use crate::sums::{Move, Sums};
use crate::{buffer, Centres, Result, Runtime};

pub fn run<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Centres,
    limit: u32,
    observer: Observer,
    runtime: &Runtime,
) -> Result<Refined> {
    let clusters = start.count();
    let mut assignment = NearestCentre::new(rows.count(), clusters)?;
    let mut centres = start.try_clone()?;
    let mut sums = Sums::empty(clusters, rows.dim())?;
    let (mut finished, mut refills) = (None, 0);
    for iteration in 1..=limit {
        let uncertainty = if F::FOLLOWS_KMEANS { sums.uncertainty() } else { 0.0 };
        let mut changes = assignment.assign::<R, F>(rows, centres, uncertainty, runtime)?;
        if !changes.doubtful.is_empty() {
            sums = settle_doubts::<R, F>(rows, &mut assignment, &mut changes, clusters, runtime)?;
        }
        sums.apply(rows, &changes.moves, runtime)?;
        if iteration == 1 || sums.is_worn() {
            sums = Sums::of(rows, assignment.labels(), clusters, runtime)?;
        }
        let refilled = refill::<R, F>(rows, assignment.labels_mut(), &mut sums, runtime)?;
        refilled.iter().for_each(|step| assignment.relabel(step.row, step.to));
        refills += refilled.len();
        observer(assignment.labels())?;

        // Rows too close to tell apart can leave a cluster, only to be put back.
        let undone = |step: &Move| assignment.labels()[step.row as usize] == step.from;
        if iteration > 1 && changes.moves.len() == refilled.len() && changes.moves.iter().all(undone) {
            finished = Some(iteration);
            break;
        }
        centres = F::centres(rows, assignment.labels(), &sums, runtime)?;
    }
    Ok(Refined {
        labels: assignment.into_labels(),
        centres: None,
        convergence: Convergence::new(finished, limit, refills),
    })
}

/// Decides the calls that the rounding of running sums leaves open, with the very means that
/// `kmeans()` would have had. Returns the sums behind those means.
fn settle_doubts<R: Rows, F: Family<R>>(
    rows: &R,
    assignment: &mut NearestCentre,
    changes: &mut Changes,
    clusters: usize,
    runtime: &Runtime,
) -> Result<Sums> {
    let mut before = buffer::collect(assignment.labels().iter().copied())?;
    changes.moves.iter().for_each(|step| before[step.row as usize] = step.from);
    let sums = Sums::in_row_order(rows, &before, clusters, runtime)?;
    let index = F::CentreIndex::new(runtime.isa, rows, &sums.means()?)?;
    let mut finder = Finder::new(runtime.isa, clusters)?;
    for batch in changes.doubtful.chunks(BATCH) {
        runtime.check()?;
        finder.screen(rows, &index, batch);
        for (lane, &row) in batch.iter().enumerate() {
            let (from, to) = (before[row as usize], finder.nearest(rows, &index, row as usize, lane));
            assignment.relabel(row, to);
            changes.moves.extend((from != to).then_some(Move { row, from, to }));
        }
    }
    Ok(sums)
}
