//! Hartigan and Wong (1979), "A K-means clustering algorithm", Applied Statistics 28, 100-108.
//!
//! A row moves whenever that lowers the sum of squares, counting the shift of both means. Each
//! iteration is an optimal pass, which weighs every cluster, and then a quick stage, which only
//! weighs each row's runner-up. Both skip work only where it cannot change a move.

mod confirm;
mod cost_bounds;
mod full_scan;
mod grouped;
mod margin_list;
mod narrow;
mod optimal;
mod quick;
mod recheck;
mod screened;
mod state;

use self::full_scan::FullScan;
use self::grouped::Grouped;
use self::margin_list::MarginList;
use self::screened::Screened;
use self::state::State;
use super::Observer;
use crate::data::Rows;
use crate::solution::{Convergence, Refined};
use crate::{Centres, Result, Runtime};

/// Rounding can move tied rows back and forth for ever. It can also break such a cycle, and
/// `kmeans()` then converges, so a run gets this many iterations without a real gain.
const PATIENCE: u32 = 100;

/// A run that the limit cuts short counts as converged after this many such iterations.
const PATIENCE_AT_LIMIT: u32 = 3;

pub fn run<R: Rows>(rows: &R, start: &Centres, limit: u32, observer: Observer, runtime: &Runtime) -> Result<Refined> {
    Grouped::prepare(rows, start.count(), runtime)?;
    let (mut state, refills) = State::new(rows, start, runtime)?;
    let mut filters = Filters::new(&mut state, runtime)?;
    let finished = iterate(&mut state, &mut filters, limit, observer, runtime)?;
    Ok(Refined {
        labels: state.partition.labels,
        centres: None,
        convergence: Convergence::new(finished, limit, refills),
    })
}

/// What tells each stage which rows might move. The choice changes no move.
enum Filters<'a> {
    Small(FullScan),
    Medium(Box<Screened>, FullScan),
    Large(Box<Screened>, MarginList),
    ManyCentres(Box<Grouped<'a>>),
}

impl<'a> Filters<'a> {
    fn new<R: Rows>(state: &mut State<'a, R>, runtime: &Runtime) -> Result<Self> {
        if let Some(grouped) = Grouped::new(state, runtime)? {
            return Ok(Self::ManyCentres(grouped.into()));
        }
        let clusters = state.activity.len();
        Ok(match FullScan::new(state, runtime)? {
            Some(full_scan) if full_scan.suits_optimal_pass(clusters) => {
                state.partition.tracks_drift = false;
                Self::Small(full_scan)
            }
            Some(full_scan) => Self::Medium(Screened::new(state)?.into(), full_scan),
            None => Self::Large(Screened::new(state)?.into(), MarginList::new(state.runners_up.len(), clusters)?),
        })
    }

    fn optimal_pass<R: Rows>(&mut self, state: &mut State<R>, runtime: &Runtime) -> Result<bool> {
        match self {
            Self::Small(filter) => optimal::run(state, filter, runtime),
            Self::Medium(filter, _) | Self::Large(filter, _) => optimal::run(state, &mut **filter, runtime),
            Self::ManyCentres(filter) => {
                filter.erode(state, runtime)?;
                let has_converged = optimal::run(state, &mut **filter, runtime)?;
                filter.rest(state).map(|()| has_converged)
            }
        }
    }

    fn quick_stage<R: Rows>(&mut self, state: &mut State<R>, runtime: &Runtime) -> Result<bool> {
        match self {
            Self::Small(filter) | Self::Medium(_, filter) => quick::run(state, filter, runtime),
            Self::Large(_, filter) => quick::run(state, filter, runtime),
            Self::ManyCentres(filter) => quick::run(state, &mut **filter, runtime),
        }
    }
}

/// Returns the iteration that converged, if any did.
fn iterate<R: Rows>(
    state: &mut State<R>,
    filters: &mut Filters,
    limit: u32,
    observer: Observer,
    runtime: &Runtime,
) -> Result<Option<u32>> {
    let mut idle = 0;
    for iteration in 1..=limit {
        runtime.check()?;
        let gains = state.gains;
        // With two clusters the quick stage weighs everything.
        let converged = filters.optimal_pass(state, runtime)?
            || (filters.quick_stage(state, runtime)? && state.activity.len() == 2);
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
