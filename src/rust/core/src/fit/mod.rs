//! The one driver of every fit in memory: runs the starts side by side, and searches from the best.

mod history;
mod robust_seeds;
mod sweep;
mod warm_up;
mod winner;

use std::sync::Mutex;

use crate::solution::{Convergence, Refined, Solution};
pub use history::Snapshot;
pub use sweep::Sweep;
pub use winner::Arithmetic;

use self::history::Recorder;
use self::winner::Entrant;
use crate::algorithm::assignment::Rule;
use crate::algorithm::hartigan_wong::{self, Stamina};
use crate::algorithm::{Observer, lloyd, macqueen, mini_batch};
use crate::data::{Order, Rows};
use crate::family::Family;
use crate::init::Start;
use crate::nearest::screening_nanos;
use crate::{Centres, Result, Runtime, buffer, search};

/// The fewest rows of one column on which a start may be given up.
const LONG_COLUMN: usize = 50_000;

/// A way to refine a start.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Algorithm {
    /// For squared Euclidean distances alone.
    HartiganWong,
    Lloyd,
    /// For squared Euclidean distances alone.
    MacQueen,
    /// For centres that follow from means.
    MiniBatch,
}

/// How to get from the starts to a solution.
#[derive(Debug, Clone, Copy)]
pub struct Method {
    pub algorithm: Algorithm,
    /// Any but the nearest centre needs Lloyd's algorithm.
    pub rule: Rule,
    /// How long to search from the best start or, before mini-batches, on a sample. 0 for not at all.
    pub effort: f64,
    /// The most iterations for each start.
    pub limit: u32,
    pub arithmetic: Arithmetic,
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
    /// Each start's total, or NaN for one that was given up for the optimum.
    pub start_totals: Vec<f64>,
    pub winner: usize,
}

impl Method {
    fn refine<R: Rows, F: Family<R>>(
        self,
        rows: &R,
        start: &Centres,
        stamina: Stamina,
        observer: Observer,
        runtime: &Runtime,
    ) -> Result<Refined> {
        if start.count() == 1 && !matches!(self.rule, Rule::Trimmed(_)) {
            let labels = buffer::zeroed(rows.count())?;
            observer(&labels)?;
            return Ok(Refined { labels, centres: None, convergence: Convergence::AT_ONCE });
        }
        match self.algorithm {
            Algorithm::HartiganWong => hartigan_wong::run(rows, start, (self.limit, stamina), observer, runtime),
            Algorithm::Lloyd => lloyd::run::<R, F>(rows, start, self.rule, self.limit, observer, runtime),
            Algorithm::MacQueen => macqueen::run(rows, start, self.limit, observer, runtime),
            Algorithm::MiniBatch => mini_batch::run::<R, F>(rows, start, self.limit, observer, runtime),
        }
    }

    /// Whether a search over all rows follows the starts.
    pub fn searches(self) -> bool {
        self.effort > 0.0 && self.algorithm != Algorithm::MiniBatch
    }

    /// How `kmeans()` adds up this algorithm's sums of squares.
    fn order(self) -> Order {
        match self.algorithm {
            Algorithm::HartiganWong => Order::ColumnByColumn,
            Algorithm::Lloyd | Algorithm::MacQueen | Algorithm::MiniBatch => Order::RowByRow,
        }
    }
}

impl Plan {
    /// A rough time for the whole plan.
    pub fn nanos(&self, rows: &impl Rows) -> usize {
        self.starts.len().saturating_mul(10 * rows.count() * screening_nanos(rows, self.clusters))
    }

    /// Advances the progress bar by a step for each start.
    pub fn run<R: Rows, F: Family<R>>(&self, rows: &R, runtime: &Runtime) -> Result<Fit> {
        let leader = Mutex::new(None);
        let rounding =
            search::is_kmeans::<R, F>(self.method.rule).then(|| (self.method.order(), self.method.arithmetic));
        let start_totals = runtime.map(self.starts.iter().enumerate(), self.nanos(rows), |(index, start)| {
            let refined = self.refine::<R, F>(rows, start, runtime)?;
            let running = refined.centres.is_some();
            let solution = Solution::new::<R, F>(rows, refined, self.clusters, runtime)?;
            let Convergence { converged, iterations, .. } = solution.convergence;
            let was_given_up =
                self.stamina::<R, F>(rows) == Stamina::GiveUp && !converged && iterations <= self.method.limit;
            let total = if was_given_up { f64::NAN } else { solution.total };
            let mut leader = leader.lock().expect("no start panicked");
            Entrant::new(index, solution, running, self.method.limit).challenge(&mut leader, rows, rounding)?;
            runtime.advance(1);
            Ok(total)
        })?;
        let leader = leader.into_inner().expect("no start panicked");
        let Entrant { start: winner, solution, .. } = leader.expect("a plan has a start");
        Ok(Fit { solution: self.search::<R, F>(rows, solution, runtime)?, start_totals, winner })
    }

    /// Runs the winning start again under a recorder, so that the other starts pay nothing for it.
    pub fn replay<R: Rows, F: Family<R>>(
        &self,
        rows: &R,
        fit: &Fit,
        keeps_labels: bool,
        runtime: &Runtime,
    ) -> Result<Vec<Snapshot>> {
        let seeds = self.seeds::<R, F>(rows, &self.starts[fit.winner], runtime)?;
        let mut recorder = Recorder::<R, F>::new(rows, &seeds, self.method.rule, keeps_labels, runtime)?;
        self.method.refine::<R, F>(
            rows,
            &seeds,
            self.stamina::<R, F>(rows),
            &mut |labels| recorder.record(labels, runtime),
            runtime,
        )?;
        recorder.finish(&fit.solution.labels, runtime)
    }

    /// Where the search ends at the optimum, a single start only settles how the clusters are numbered. Centres
    /// that have to creep over long data keep their order, so there is no need to follow them.
    fn stamina<R: Rows, F: Family<R>>(&self, rows: &R) -> Stamina {
        let is_one_draw = matches!(&self.starts[..], [start] if !matches!(start, Start::Given(_) | Start::Labels(_)));
        let is_exact = self.method.searches() && search::is_exact::<R, F>(rows, self.method.rule);
        if is_one_draw && is_exact && rows.count() >= LONG_COLUMN { Stamina::GiveUp } else { Stamina::CarryOn }
    }

    fn seeds<R: Rows, F: Family<R>>(&self, rows: &R, start: &Start, runtime: &Runtime) -> Result<Centres> {
        let Method { algorithm, rule, effort, .. } = self.method;
        match (start.fingerprint(), algorithm, rule) {
            (Some(seed), Algorithm::MiniBatch, _) => {
                warm_up::on_sample::<R, F>(rows, start, self.clusters, effort, seed, runtime)
            }
            (Some(seed), _, Rule::Trimmed(share)) => {
                robust_seeds::among_inliers::<R, F>(rows, start, self.clusters, share, seed, runtime)
            }
            _ => start.centres::<R, F>(rows, self.clusters, runtime),
        }
    }

    fn refine<R: Rows, F: Family<R>>(&self, rows: &R, start: &Start, runtime: &Runtime) -> Result<Refined> {
        let seeds = self.seeds::<R, F>(rows, start, runtime)?;
        if self.method.limit == 0 {
            let labels = match start {
                Start::Labels(labels) => buffer::collect(labels.iter().copied())?,
                _ => self.method.rule.labels::<R, F>(rows, &seeds, runtime)?,
            };
            return Ok(Refined { labels, centres: Some(seeds), convergence: Convergence::new(None, 0, 0) });
        }
        let mut refined =
            self.method.refine::<R, F>(rows, &seeds, self.stamina::<R, F>(rows), &mut |_| Ok(()), runtime)?;
        // The first pass has then confirmed the labels.
        if matches!(start, Start::Labels(labels) if *labels == refined.labels) && refined.convergence.iterations <= 2 {
            refined.convergence = Convergence { refills: refined.convergence.refills, ..Convergence::AT_ONCE };
        }
        Ok(refined)
    }

    /// A start that the limit cut short is left as it is, unless the optimum takes no iterating.
    fn search<R: Rows, F: Family<R>>(&self, rows: &R, start: Solution, runtime: &Runtime) -> Result<Solution> {
        let is_due =
            self.method.searches() && (start.convergence.converged || search::is_exact::<R, F>(rows, self.method.rule));
        let Some(seed) = self.starts[0].fingerprint().filter(|_| is_due && self.method.limit > 0) else {
            return Ok(start);
        };
        let iterations = start.convergence.iterations.min(self.method.limit);
        let convergence = Convergence { iterations, converged: true, ..start.convergence };
        let Method { rule, effort, .. } = self.method;
        let best = match search::improve::<R, F>(rows, &start, rule, effort, seed, runtime)? {
            Some(better) => better,
            None if start.convergence.converged => start,
            // It is as good as the optimum, but a last row may still have to move.
            None => search::converge::<R, F>(rows, &start.centres, rule, search::TO_CONVERGENCE, runtime)?,
        };
        Ok(Solution { convergence, ..best })
    }
}
