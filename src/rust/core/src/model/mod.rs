//! The front door: checked settings go in, and models in the user's units come out.

mod assigner;
mod fitted;
mod params;
mod resampled;

pub use assigner::Assigner;
pub use fitted::Model;
use ndarray::ArrayView2;
pub use params::{History, Params};

use self::params::{Origin, require};
use crate::algorithm::assignment::{Rule, trimmed_count};
use crate::data::{Borrowed, Rows, Table, Weights, distinct};
use crate::diagnostics::indices;
use crate::distance::{Distance, Prepared, with_family};
use crate::family::Family;
use crate::fit::{Fit, Method, Plan, Sweep};
use crate::init::{Seeder, Start};
use crate::random::{Sampler, generator};
use crate::{Error, Result, Runtime};

/// Settings that have been checked, and that the algorithms trust.
#[derive(Debug, Clone)]
pub struct KMeans {
    params: Params,
    method: Method,
}

/// A model for each number of clusters that the rows allow.
pub struct Swept {
    pub models: Vec<Model>,
    /// The distinct rows, counted up to one more than the most clusters.
    pub distinct: usize,
    /// If they were asked for, each model's Calinski-Harabasz and Davies-Bouldin index.
    pub indices: Vec<[f64; 2]>,
}

impl KMeans {
    /// The default settings for that many clusters.
    pub fn params(clusters: usize) -> Params {
        Params::new(clusters)
    }

    pub fn distance(&self) -> Distance {
        self.params.distance
    }

    /// Clusters the rows of a matrix on one thread. Weights must be positive.
    pub fn fit(&self, rows: ArrayView2<f64>, weights: Option<&[f64]>) -> Result<Model> {
        let (runtime, weights) = (Runtime::default(), Weights::checked(weights, rows.nrows())?);
        let prepared = with_table(rows, |data| Prepared::new(data, weights, self.distance().into(), &runtime))?;
        self.fit_prepared(&prepared, &mut generator(self.params.seed, 0), &runtime)
    }

    /// Like [`Self::fit`], with the caller's own table, random draws and threads.
    pub fn fit_prepared(&self, data: &Prepared, sampler: &mut dyn Sampler, runtime: &Runtime) -> Result<Model> {
        self.check_prepared(data, &[self.params.clusters])?;
        with_family!(data, |rows, F| {
            let starts = self.starts(data, rows, sampler, runtime)?;
            runtime.plan(if starts.len() > 1 { starts.len() } else { 0 });
            let plan = Plan { method: self.method, clusters: self.params.clusters, starts };
            let fit = plan.run::<_, F>(rows, runtime)?;
            self.model::<_, F>(data, rows, &plan, fit, runtime)
        })
    }

    /// These settings for several numbers of clusters, all different. Unless an algorithm was named,
    /// totals never rise with the number.
    pub fn sweep(&self, clusters: Vec<usize>, draws_for_one: bool) -> Result<Sweep> {
        let Origin::Drawn(seeding) = self.params.origin else { return Err(Error::Invalid("a sweep draws its starts")) };
        require(!clusters.is_empty() && !clusters.contains(&0), "a sweep needs numbers of clusters, from 1")?;
        Ok(Sweep {
            clusters,
            method: self.method,
            seeding,
            starts: self.params.starts,
            draws_for_one,
            grows: self.params.algorithm.is_none(),
        })
    }

    /// Runs a [sweep](Self::sweep), as far as the distinct rows allow.
    pub fn fit_sweep(
        &self,
        data: &Prepared,
        mut sweep: Sweep,
        with_indices: bool,
        sampler: &mut dyn Sampler,
        runtime: &Runtime,
    ) -> Result<Swept> {
        self.check_prepared(data, &sweep.clusters)?;
        let (fewest, most) = sweep.clusters.iter().fold((usize::MAX, 0), |(min, max), &k| (min.min(k), max.max(k)));
        with_family!(data, |rows, F| {
            let distinct = distinct::count_up_to(rows, 0..rows.count(), most + 1)?;
            if distinct < fewest {
                return Err(Error::TooFewRows { clusters: fewest, distinct });
            }
            sweep.clusters.retain(|&clusters| clusters <= distinct);
            runtime.plan(sweep.steps());
            let plans = sweep.plans(rows, sampler, runtime)?;
            let fits = sweep.run::<_, F>(&plans, rows, runtime)?;
            let scored = if with_indices { &fits[..] } else { &[] };
            let indices = runtime.map(
                scored.iter(),
                scored.len() * rows.count() * rows.width(),
                |Fit { solution, .. }| {
                    let variance_ratio = indices::calinski_harabasz::<_, F>(rows, solution, runtime)?;
                    Ok([variance_ratio, indices::davies_bouldin::<_, F>(rows, solution, runtime)?])
                },
            )?;
            let models = plans.iter().zip(fits).map(|(plan, fit)| self.model::<_, F>(data, rows, plan, fit, runtime));
            Ok(Swept { models: models.collect::<Result<_>>()?, distinct, indices })
        })
    }

    fn check_prepared(&self, data: &Prepared, clusters: &[usize]) -> Result<()> {
        let has_room = |&clusters: &usize| match self.method.rule {
            Rule::Nearest | Rule::EqualSizes => true,
            Rule::Trimmed(share) => clusters + trimmed_count(data.count(), share) <= data.count(),
            Rule::Sized(limits) => limits.allow(data.count(), clusters),
        };
        require(clusters.iter().all(has_room), "the rule cannot make that many clusters of these rows")?;
        require(data.geometry.distance() == self.distance(), "the rows were prepared for another distance")
    }

    fn starts(
        &self,
        data: &Prepared,
        rows: &impl Rows,
        sampler: &mut dyn Sampler,
        runtime: &Runtime,
    ) -> Result<Vec<Start>> {
        let Params { clusters, starts, .. } = self.params;
        let start = match &self.params.origin {
            Origin::Drawn(seeding) => return Seeder::new(rows, *seeding).starts(clusters, starts, sampler, runtime),
            Origin::Centres(centres) => {
                check_centres(centres.view(), self.distance(), rows.dim())?;
                distinct::require(rows, clusters)?;
                Start::Given(data.enter(centres.view())?)
            }
            Origin::Labels(labels) => {
                require(labels.len() == rows.count(), "each row needs one starting label")?;
                Start::Labels(labels.clone())
            }
        };
        Ok(vec![start])
    }

    fn model<R: Rows, F: Family<R>>(
        &self,
        data: &Prepared,
        rows: &R,
        plan: &Plan,
        fit: Fit,
        runtime: &Runtime,
    ) -> Result<Model> {
        let snapshots = match self.params.history {
            History::Nothing => Vec::new(),
            history => plan.replay::<R, F>(rows, &fit, history == History::CentresAndLabels, runtime)?,
        };
        let undivided = fit.solution.undivided_total::<R, F>(rows, runtime)?;
        Model::new(data, fit, undivided, snapshots)
    }
}

fn check_centres(centres: ArrayView2<f64>, distance: Distance, dim: usize) -> Result<()> {
    require(centres.ncols() == dim, "centres and rows must have the same columns")?;
    // The centres of all other distances are any finite points.
    let are_measurable = if distance.is_kmeans() {
        centres.iter().all(|x| x.is_finite())
    } else {
        with_table(centres, |data| Ok(distance.measurable_rows(data)?.all(|is_measurable| is_measurable)))?
    };
    require(are_measurable, "the distance cannot measure some of the centres")
}

/// Lends a matrix to `work` as a table. It is copied unless its columns are contiguous.
pub(crate) fn with_table<T>(rows: ArrayView2<f64>, work: impl FnOnce(&Borrowed) -> Result<T>) -> Result<T> {
    require(
        !rows.is_empty() && rows.nrows() <= i32::MAX as usize,
        "there must be a column, and from 1 to 2^31 - 1 rows",
    )?;
    let by_column = rows.t();
    let by_column = by_column.as_standard_layout();
    work(&Borrowed::Dense(Table::of_matrix(by_column.as_slice().expect("the layout is standard"), rows.nrows())))
}
