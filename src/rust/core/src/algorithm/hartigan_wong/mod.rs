//! Hartigan and Wong (1979), "A K-means clustering algorithm", Applied Statistics 28, 100-108.
//!
//! A row moves whenever that lowers the sum of squares, counting the shift of both means. Each
//! iteration is an optimal pass, which weighs every cluster, and then a quick stage, which only
//! weighs each row's runner-up. Both skip work only where it cannot change a move.

mod narrow;
mod optimal;
mod outlook;
mod quick;
mod state;
mod watch;

use self::narrow::Everyone;
use self::optimal::OptimalPass;
use self::quick::Lookout;
use self::state::State;
use self::watch::Watch;
use super::{Course, Observer, Refined};
use crate::data::Rows;
use crate::{Centres, Result, Runtime};

/// Rounding can move tied rows back and forth for ever. It can also break such a cycle, and
/// `kmeans()` then converges, so a run gets this many iterations without a real gain.
const PATIENCE: u32 = 100;

/// A run that the limit cuts short counts as converged after this many such iterations.
const PATIENCE_AT_LIMIT: u32 = 3;

pub fn run<R: Rows>(rows: &R, start: &Centres, limit: u32, observer: Observer, runtime: &Runtime) -> Result<Refined> {
    let (mut state, refills) = State::new(rows, start, runtime)?;
    let finished = match Everyone::new(&state, runtime)? {
        Some(everyone) => iterate(&mut state, everyone, limit, observer, runtime),
        None => iterate(&mut state, Watch::new(rows.count(), start.count())?, limit, observer, runtime),
    }?;
    Ok(Refined { labels: state.partition.labels, centres: None, course: Course::new(finished, limit, refills) })
}

/// Returns the iteration that converged, if any did.
fn iterate<R: Rows>(
    state: &mut State<R>,
    mut lookout: impl Lookout<R>,
    limit: u32,
    observer: Observer,
    runtime: &Runtime,
) -> Result<Option<u32>> {
    let mut optimal = OptimalPass::new(state)?;
    let mut idle = 0;
    for iteration in 1..=limit {
        let gains = state.gains;
        // With two clusters the quick stage weighs everything.
        let converged =
            optimal.run(state, runtime)? || (quick::run(state, &mut lookout, runtime)? && state.activity.len() == 2);
        observer(&state.partition.labels)?;
        if converged {
            return Ok(Some(iteration));
        }
        idle = if state.gains == gains { idle + 1 } else { 0 };
        if idle >= PATIENCE || (iteration == limit && idle >= PATIENCE_AT_LIMIT) {
            return Ok(Some(iteration + 1 - idle));
        }
    }
    Ok(None)
}
