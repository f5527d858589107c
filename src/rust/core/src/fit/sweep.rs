//! A fit for each of several numbers of clusters.

use super::{Fit, Method, Plan};
use crate::algorithm::assignment::Rule;
use crate::data::Rows;
use crate::family::Family;
use crate::init::{Seeder, Seeding, Start};
use crate::random::Sampler;
use crate::{Result, Runtime, search};

#[derive(Debug, Clone)]
pub struct Sweep {
    /// The numbers of clusters, all different, in the order in which their starts are drawn.
    pub clusters: Vec<usize>,
    pub method: Method,
    pub seeding: Seeding,
    /// The starts for each number of clusters.
    pub starts: usize,
    /// Whether starts are drawn even for one cluster, as `kmeans()` does and `clusGap()` does not.
    pub draws_for_one: bool,
    /// Whether each fit is also tried from the one below it, so that totals never rise with the number
    /// of clusters.
    pub grows: bool,
}

impl Sweep {
    /// How far a run advances the progress bar.
    pub fn steps(&self) -> usize {
        self.clusters.iter().map(|&clusters| if self.draws_for(clusters) { self.starts } else { 1 }).sum()
    }

    /// Draws all starts, as a loop of single fits would.
    pub fn plans(&self, rows: &impl Rows, sampler: &mut dyn Sampler, runtime: &Runtime) -> Result<Vec<Plan>> {
        let mut seeder = Seeder::new(rows, self.seeding);
        let plan = |&clusters: &usize| {
            runtime.check()?;
            let starts = if self.draws_for(clusters) {
                seeder.starts(clusters, self.starts, sampler, runtime)?
            } else {
                vec![Start::Rows(vec![0])]
            };
            Ok(Plan { method: self.method, clusters, starts })
        };
        self.clusters.iter().map(plan).collect()
    }

    /// Runs the plans side by side.
    pub fn run<R: Rows, F: Family<R>>(&self, plans: &[Plan], rows: &R, runtime: &Runtime) -> Result<Vec<Fit>> {
        let nanos = plans.iter().fold(0, |nanos: usize, plan| nanos.saturating_add(plan.nanos(rows)));
        let mut fits = runtime.map(plans.iter(), nanos, |plan| plan.run::<R, F>(rows, runtime))?;
        let mut ascending: Vec<usize> = (0..plans.len()).filter(|_| self.grows).collect();
        ascending.sort_by_key(|&at| plans[at].clusters);
        for pair in ascending.windows(2) {
            let (below, plan, total) = (&fits[pair[0]].solution, &plans[pair[1]], fits[pair[1]].solution.total);
            let is_perfect = below.total == 0.0 && plan.method.rule != Rule::Nearest;
            // Bridging a gap in the sweep takes a fit for each step, so it is only done at need.
            if is_perfect || plan.clusters > below.centres.count() + 1 && total <= below.total {
                continue;
            }
            let mut grown = search::grow::<R, F>(rows, below, plan.method.rule, plan.method.limit, runtime)?;
            while grown.centres.count() < plan.clusters {
                grown = search::grow::<R, F>(rows, &grown, plan.method.rule, plan.method.limit, runtime)?;
            }
            // A fit is kept unless rounding cannot explain the gain.
            if grown.total < total * (1.0 - 1e-10) || total > below.total.max(grown.total) {
                fits[pair[1]].solution = grown;
            }
        }
        Ok(fits)
    }

    fn draws_for(&self, clusters: usize) -> bool {
        clusters > 1 || self.draws_for_one
    }
}
