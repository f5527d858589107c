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
use self::quick::Ending;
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

/// What to do about a quick stage that does not soon come to rest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stamina {
    CarryOn,
    /// The run then ends unconverged.
    GiveUp,
}

pub fn run<R: Rows>(
    rows: &R,
    start: &Centres,
    (limit, stamina): (u32, Stamina),
    observer: Observer,
    runtime: &Runtime,
) -> Result<Refined> {
    Grouped::prepare(rows, start.count(), runtime)?;
    let (mut state, refills) = State::new(rows, start, runtime)?;
    let mut filters = Filters::new(&mut state, runtime)?;
    let convergence = Convergence { refills, ..iterate(&mut state, &mut filters, limit, stamina, observer, runtime)? };
    Ok(Refined { labels: state.partition.labels, centres: None, convergence })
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

    fn quick_stage<R: Rows>(&mut self, state: &mut State<R>, stamina: Stamina, runtime: &Runtime) -> Result<Ending> {
        match self {
            Self::Small(filter) | Self::Medium(_, filter) => quick::run(state, filter, stamina, runtime),
            Self::Large(_, filter) => quick::run(state, filter, stamina, runtime),
            Self::ManyCentres(filter) => quick::run(state, &mut **filter, stamina, runtime),
        }
    }
}

fn iterate<R: Rows>(
    state: &mut State<R>,
    filters: &mut Filters,
    limit: u32,
    stamina: Stamina,
    observer: Observer,
    runtime: &Runtime,
) -> Result<Convergence> {
    let (mut idle, ended) = (0, |iterations, converged| Ok(Convergence { iterations, converged, refills: 0 }));
    for iteration in 1..=limit {
        runtime.check()?;
        let gains = state.gains;
        let has_converged = filters.optimal_pass(state, runtime)?;
        let ending = (!has_converged).then(|| filters.quick_stage(state, stamina, runtime)).transpose()?;
        observer(&state.partition.labels)?;
        match ending {
            None => return ended(iteration, true),
            // With two clusters the quick stage weighs everything.
            Some(Ending::AtRest) if state.activity.len() == 2 => return ended(iteration, true),
            Some(Ending::GivenUp) => return ended(iteration, false),
            Some(Ending::AtRest | Ending::Cycling) => {}
        }
        idle = if state.gains == gains { idle + 1 } else { 0 };
        if idle >= PATIENCE || (iteration == limit && idle >= PATIENCE_AT_LIMIT) {
            return ended(iteration + 1 - idle, true);
        }
    }
    Ok(Convergence::new(None, limit, 0))
}
