//! MacQueen's algorithm: each row in turn goes to its nearest centre, and both means follow at once.

use super::Observer;
use super::running_means::RunningMeans;
use crate::data::{CentreIndex, MovingIndex, Rows};
use crate::kernel::BATCH;
use crate::kernel::row::Form;
use crate::nearest::{self, Finder, TwoNearest, consecutive, screening_nanos, task_rows};
use crate::solution::{Convergence, Refined};
use crate::{Centres, Result, Runtime};

pub fn run<R: Rows>(rows: &R, start: &Centres, limit: u32, observer: Observer, runtime: &Runtime) -> Result<Refined> {
    let labels = nearest::labels(rows, &R::Means::new(runtime.isa, rows, start)?, runtime)?;
    let (mut partition, refilled) = RunningMeans::new(rows, labels, start.count(), Form::Increment, runtime)?;
    let mut finder = Finder::new(runtime.isa, start.count())?;
    let between_checks = task_rows(rows.count(), screening_nanos(rows, start.count()));
    let mut finished = None;
    for iteration in 1..=limit {
        let mut moved = false;
        for first in (0..rows.count()).step_by(BATCH) {
            if first % between_checks == 0 {
                runtime.check()?;
            }
            moved |= visit(&mut partition, &mut finder, &consecutive(first)[..BATCH.min(rows.count() - first)]);
        }
        observer(&partition.labels)?;
        if !moved {
            finished = Some(iteration);
            break;
        }
    }
    // `kmeans()` reports the running means, and their rounding can decide between starts. Unequal
    // weights can wear their digits away, so they are then taken afresh.
    let centres = rows.weights().are_equal().then(|| partition.means.into_centres()).transpose()?;
    Ok(Refined { labels: partition.labels, centres, convergence: Convergence::new(finished, limit, refilled.len()) })
}

/// Screens a batch, and widens its bounds by the moves made since. Returns whether a row moved.
fn visit<R: Rows>(partition: &mut RunningMeans<R>, finder: &mut Finder, batch: &[u32]) -> bool {
    let rows = partition.rows;
    partition.anchor();
    finder.screen(rows, &partition.means, batch);
    let ranking = &finder.ranking;
    for (lane, &row) in batch.iter().enumerate() {
        let (row, mut nearest) = (row as usize, ranking.nearest[lane]);
        let at_most = ranking.nearest_at_most[lane] + partition.strayed[nearest as usize];
        let is_certain = at_most + partition.furthest < ranking.runner_up_at_least[lane];
        if !is_certain {
            let may_win = |&centre: &u32| {
                let limit = at_most + partition.strayed[centre as usize];
                !finder.scores.rules_out(lane, centre as usize, 1.0, limit)
            };
            let contenders = (0..partition.masses.len() as u32).filter(may_win);
            nearest = TwoNearest::among(rows, &partition.means, row, contenders).nearest;
        }
        if cfg!(feature = "recheck") {
            let all = 0..partition.masses.len() as u32;
            assert_eq!(nearest, TwoNearest::among(rows, &partition.means, row, all).nearest, "row {row}");
        }
        let own = partition.labels[row];
        if nearest != own && !partition.is_alone(own as usize, rows.weight(row)) {
            partition.transfer(row, nearest as usize);
        }
    }
    !partition.adrift.is_empty()
}
