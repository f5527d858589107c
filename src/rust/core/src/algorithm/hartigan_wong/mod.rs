//! Hartigan and Wong (1979), "A K-means clustering algorithm", Applied Statistics 28, 100-108.
//!
//! A row moves whenever that lowers the sum of squares, counting the shift of both means. Each
//! iteration is an optimal pass, which weighs every cluster, and then a quick stage, which only
//! weighs each row's runner-up. Both skip work only where it cannot change a move.

mod confirm;
mod everyone;
mod narrow;
mod optimal;
mod outlook;
mod quick;
mod screened;
mod state;
mod watch;

use self::everyone::Everyone;
use self::screened::Screened;
use self::state::State;
use self::watch::Watch;
use super::Observer;
use crate::data::Rows;
use crate::solution::{Course, Refined};
use crate::{Centres, Result, Runtime};

/// Rounding can move tied rows back and forth for ever. It can also break such a cycle, and
/// `kmeans()` then converges, so a run gets this many iterations without a real gain.
const PATIENCE: u32 = 100;

/// A run that the limit cuts short counts as converged after this many such iterations.
const PATIENCE_AT_LIMIT: u32 = 3;

pub fn run<R: Rows>(rows: &R, start: &Centres, limit: u32, observer: Observer, runtime: &Runtime) -> Result<Refined> {
    let (mut state, refills) = State::new(rows, start, runtime)?;
    let mut guides = Guides::new(&mut state, runtime)?;
    let finished = iterate(&mut state, &mut guides, limit, observer, runtime)?;
    Ok(Refined { labels: state.partition.labels, centres: None, course: Course::new(finished, limit, refills) })
}

/// What tells each stage which rows might move. The choice changes no move.
enum Guides {
    Small(Everyone),
    Medium(Box<Screened>, Everyone),
    Large(Box<Screened>, Watch),
}

impl Guides {
    fn new<R: Rows>(state: &mut State<R>, runtime: &Runtime) -> Result<Self> {
        let clusters = state.activity.len();
        Ok(match Everyone::new(state, runtime)? {
            Some(everyone) if everyone.can_sieve(clusters) => {
                state.partition.tracks_drift = false;
                Self::Small(everyone)
            }
            Some(everyone) => Self::Medium(Screened::new(state)?.into(), everyone),
            None => Self::Large(Screened::new(state)?.into(), Watch::new(state.runners_up.len(), clusters)?),
        })
    }

    fn optimal_pass<R: Rows>(&mut self, state: &mut State<R>, runtime: &Runtime) -> Result<bool> {
        match self {
            Self::Small(sieve) => optimal::run(state, sieve, runtime),
            Self::Medium(sieve, _) | Self::Large(sieve, _) => optimal::run(state, &mut **sieve, runtime),
        }
    }

    fn quick_stage<R: Rows>(&mut self, state: &mut State<R>, runtime: &Runtime) -> Result<bool> {
        match self {
            Self::Small(lookout) | Self::Medium(_, lookout) => quick::run(state, lookout, runtime),
            Self::Large(_, lookout) => quick::run(state, lookout, runtime),
        }
    }
}

/// Returns the iteration that converged, if any did.
fn iterate<R: Rows>(
    state: &mut State<R>,
    guides: &mut Guides,
    limit: u32,
    observer: Observer,
    runtime: &Runtime,
) -> Result<Option<u32>> {
    let mut idle = 0;
    for iteration in 1..=limit {
        runtime.check()?;
        let gains = state.gains;
        // With two clusters the quick stage weighs everything.
        let converged =
            guides.optimal_pass(state, runtime)? || (guides.quick_stage(state, runtime)? && state.activity.len() == 2);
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
