//! Hartigan and Wong (1979), "A K-means clustering algorithm", Applied Statistics 28, 100-108.
//!
//! A row moves whenever that lowers the sum of squares, counting the shift of both means. Each
//! iteration is an optimal pass, which weighs every cluster, and then a quick stage, which only
//! weighs each row's runner-up. Both skip work only where it cannot change a move.

mod optimal;
mod outlook;
mod quick;
mod state;
mod watch;

use self::optimal::OptimalPass;
use self::quick::QuickStage;
use self::state::State;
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
    let mut optimal = OptimalPass::new(&state)?;
    let mut quick = QuickStage::new(&state)?;
    let (mut finished, mut idle) = (None, 0);
    for iteration in 1..=limit {
        let gains = state.gains;
        let mut converged = optimal.run(&mut state, runtime)?;
        if !converged {
            // With two clusters the quick stage has weighed everything.
            converged = quick.run(&mut state, runtime)? && start.count() == 2;
        }
        observer(&state.partition.labels)?;
        idle = if state.gains == gains { idle + 1 } else { 0 };
        if converged {
            finished = Some(iteration);
            break;
        }
        if idle >= PATIENCE || (iteration == limit && idle >= PATIENCE_AT_LIMIT) {
            finished = Some(iteration + 1 - idle);
            break;
        }
    }
    Ok(Refined { labels: state.partition.labels, centres: None, course: Course::new(finished, limit, refills) })
}
