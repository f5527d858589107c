//! A whole k-means fit: runs the starts side by side, and keeps the best.

pub mod centroids;
mod history;
mod sweep;
mod warm_up;
mod winner;

use std::sync::Mutex;

use crate::solution::{Convergence, Refined, Solution};
pub use history::Snapshot;
pub use sweep::Sweep;

use self::history::Recorder;
use self::winner::Entrant;
use crate::algorithm::{hartigan_wong, lloyd, macqueen, mini_batch, Observer};
use crate::data::{Order, Rows};
use crate::family::Euclidean;
use crate::init::Start;
use crate::nearest::screening_nanos;
use crate::{buffer, search, Centres, Result, Runtime};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Algorithm {
    /// Hartigan-Wong, and then a search from the best start.
    Auto {
        effort: f64,
    },
    HartiganWong,
    Lloyd,
    MacQueen,
    /// Mini-batches, from a start that a search on a sample has improved.
    MiniBatch {
        effort: f64,
    },
}

/// How to get from a start to a solution.
#[derive(Debug, Clone, Copy)]
pub struct Method {
    pub algorithm: Algorithm,
    /// The most iterations for each start.
    pub limit: u32,
}

/// A fit to be made. The rows must have at least `clusters` distinct values.
#[derive(Debug, Clone)]
pub struct Plan {
    pub method: Method,
    pub clusters: usize,
    pub starts: Vec<Start>,
}

#[derive(Debug, Clone)]
pub struct Fit {
    pub solution: Solution,
    /// Each start's sum of squares.
    pub start_totals: Vec<f64>,
    pub winner: usize,
}

impl Method {
    pub fn refine<R: Rows>(self, rows: &R, start: &Centres, observer: Observer, runtime: &Runtime) -> Result<Refined> {
        if start.count() == 1 {
            let labels = buffer::zeroed(rows.count())?;
            observer(&labels)?;
            return Ok(Refined { labels, centres: None, convergence: Convergence::AT_ONCE });
        }
        match self.algorithm {
            Algorithm::Auto { .. } | Algorithm::HartiganWong => {
                hartigan_wong::run(rows, start, self.limit, observer, runtime)
            }
            Algorithm::Lloyd => lloyd::run::<R, Euclidean>(rows, start, self.limit, observer, runtime),
            Algorithm::MacQueen => macqueen::run(rows, start, self.limit, observer, runtime),
            Algorithm::MiniBatch { .. } => mini_batch::run(rows, start, self.limit, observer, runtime),
        }
    }

    /// How `kmeans()` adds up this algorithm's sums of squares.
    fn order(self) -> Order {
        match self.algorithm {
            Algorithm::Auto { .. } | Algorithm::HartiganWong => Order::ColumnByColumn,
            Algorithm::Lloyd | Algorithm::MacQueen | Algorithm::MiniBatch { .. } => Order::RowByRow,
        }
    }
}

impl Plan {
    /// A rough time for the whole plan.
    pub fn nanos(&self, rows: &impl Rows) -> usize {
        self.starts.len().saturating_mul(10 * rows.count() * screening_nanos(rows, self.clusters))
    }

    /// Advances the progress bar by a step for each start.
    pub fn run<R: Rows>(&self, rows: &R, runtime: &Runtime) -> Result<Fit> {
        let leader = Mutex::new(None);
        let start_totals = runtime.map(self.starts.iter().enumerate(), self.nanos(rows), |(index, start)| {
            let seeds = self.seeds(rows, start, runtime)?;
            let refined = self.method.refine(rows, &seeds, &mut |_| Ok(()), runtime)?;
            let running = refined.centres.is_some();
            let solution = Solution::new(rows, refined, self.clusters, runtime)?;
            let total = solution.total;
            let mut leader = leader.lock().expect("no start panicked");
            Entrant::new(index, solution, running).challenge(&mut leader, rows, self.method.order())?;
            runtime.advance(1);
            Ok(total)
        })?;
        let leader = leader.into_inner().expect("no start panicked");
        let Entrant { start: winner, mut solution, .. } = leader.expect("a plan has a start");
        if let (Algorithm::Auto { effort }, Some(seed)) = (self.method.algorithm, self.starts[0].fingerprint()) {
            if solution.convergence.converged {
                let better = search::improve(rows, &solution, effort, seed, runtime)?;
                solution =
                    better.map(|better| Solution { convergence: solution.convergence, ..better }).unwrap_or(solution);
            }
        }
        Ok(Fit { solution, start_totals, winner })
    }

    /// Runs the winning start again under a recorder, so that the other starts pay nothing for it.
    pub fn replay<R: Rows>(&self, rows: &R, fit: &Fit, keeps_labels: bool, runtime: &Runtime) -> Result<Vec<Snapshot>> {
        let seeds = self.seeds(rows, &self.starts[fit.winner], runtime)?;
        let mut recorder = Recorder::new(rows, &seeds, keeps_labels, runtime)?;
        self.method.refine(rows, &seeds, &mut |labels| recorder.record(labels, runtime), runtime)?;
        recorder.finish(&fit.solution.labels, runtime)
    }

    fn seeds<R: Rows>(&self, rows: &R, start: &Start, runtime: &Runtime) -> Result<Centres> {
        match (self.method.algorithm, start.fingerprint()) {
            (Algorithm::MiniBatch { effort }, Some(seed)) => {
                warm_up::on_sample(rows, start, self.clusters, effort, seed, runtime)
            }
            _ => start.centres::<R, Euclidean>(rows, self.clusters, runtime),
        }
    }
}
