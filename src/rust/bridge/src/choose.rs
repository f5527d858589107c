//! The routines behind `choose_k()`, `rsilhouette()` and `rclusGap()`.

use extendr_api::prelude::*;
use rkmeans_core::data::{distinct, Rows};
use rkmeans_core::diagnostics::gap::{self, Reference};
use rkmeans_core::diagnostics::{indices, silhouette};
use rkmeans_core::family::Dissimilarity;
use rkmeans_core::fit::centroids::Reported;
use rkmeans_core::fit::Plan;
use rkmeans_core::fit::Sweep;
use rkmeans_core::random::Sampler;
use rkmeans_core::{Error, Partition, Runtime};

use crate::failure::Outcome;
use crate::family::with_family;
use crate::fit::{read_method, write_fit};
use crate::input::{with_rows, Input};
use crate::seeding::Starts;
use crate::values::{self, field};
use crate::{output, session};

/// A fit for each number of clusters that the distinct rows allow. `record` is as for `fit_kmeans`.
#[extendr]
fn fit_sweep(table: List, sweep: List, record: &str, with_indices: bool, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (sweep, mut starts) = read_sweep(&sweep)?;
        with_rows!(Input::new(&table)?.load(runtime)?, |rows| {
            write_sweep(&rows, sweep, &mut starts.sampler, record, with_indices, runtime)
        })
    })
}

/// Reads the list that R's `as_sweep()` makes.
fn read_sweep(sweep: &List) -> Outcome<(Sweep, Starts)> {
    let starts = Starts::new(&field(sweep, "starts").try_into()?)?;
    let sweep = Sweep {
        clusters: values::integers(&field(sweep, "k"))?.iter().map(|&clusters| clusters as usize).collect(),
        method: read_method(&field(sweep, "method").try_into()?)?,
        seeding: starts.seeding,
        starts: starts.count,
        draws_for_one: field(sweep, "draws_for_one").as_bool() == Some(true),
    };
    Ok((sweep, starts))
}

fn write_sweep(
    rows: &impl Rows,
    mut sweep: Sweep,
    sampler: &mut dyn Sampler,
    record: &str,
    with_indices: bool,
    runtime: &Runtime,
) -> Outcome<List> {
    let (fewest, most) = sweep.clusters.iter().fold((usize::MAX, 0), |(min, max), &k| (min.min(k), max.max(k)));
    let distinct = distinct::count_up_to(rows, 0..rows.count(), most + 1)?;
    if distinct < fewest {
        return Err(Error::TooFewRows { clusters: fewest, distinct }.into());
    }
    sweep.clusters.retain(|&clusters| clusters <= distinct);
    runtime.plan(sweep.steps());
    let plans = sweep.plans(rows, sampler, runtime)?;
    let fits = Sweep::run(&plans, rows, runtime)?;

    let write = |(plan, fit): (&Plan, _)| {
        let replay = (record != "nothing").then(|| plan.replay(rows, fit, record == "labels", runtime));
        write_fit(rows, fit, &replay.transpose()?.unwrap_or_default(), runtime)
    };
    let scored = if with_indices { &fits[..] } else { &[] };
    let scores = runtime.map(scored.iter(), scored.len() * rows.count() * rows.width(), |fit| {
        let solution = &fit.solution;
        Ok([indices::calinski_harabasz(rows, solution, runtime)?, indices::davies_bouldin(rows, solution, runtime)?])
    })?;
    let index =
        |at: usize| output::collect(scores.iter().map(|pair| if pair[at].is_nan() { f64::na() } else { pair[at] }));
    Ok(list!(
        results = List::from_values(plans.iter().zip(&fits).map(write).collect::<Outcome<Vec<_>>>()?),
        distinct = distinct as i32,
        calinski_harabasz = index(0)?,
        davies_bouldin = index(1)?
    ))
}

/// Matrices of neighbours and widths, with a row for each vector in `labels` and a column for each
/// of the `scored` rows.
#[extendr]
fn silhouette_widths(table: List, labels: List, scored: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (labels, scored) = (read_labels(&labels)?, values::indexes(&scored)?);
        let widths = with_family!(&table, runtime, |rows, F| {
            Ok(silhouette::widths(&rows, &partitions(&labels), between::<_, F>(&rows), &scored, runtime)?)
        })?;
        let shaped = |vector| output::shaped(vector, labels.len(), scored.len());
        Ok(list!(
            neighbor = shaped(output::collect(widths.iter().map(|width| width.neighbour as i32 + 1))?)?,
            width = shaped(output::collect(widths.iter().map(|width| width.width))?)?
        ))
    })
}

fn between<R: Rows, F: Reported<R>>(_: &R) -> Dissimilarity {
    F::BETWEEN_ROWS
}

/// The gap statistic's log W for each vector in `labels`.
#[extendr]
fn log_dispersions(table: List, labels: List, power: f64, session: List) -> Robj {
    session::run(&session, |runtime| {
        let labels = read_labels(&labels)?;
        with_rows!(Input::new(&table)?.load(runtime)?, |rows| {
            output::collect(gap::log_dispersions(&rows, &partitions(&labels), power, runtime)?.into_iter())
        })
    })
}

/// A matrix of log W, with a row for each number of clusters and a column for each reference set.
#[extendr]
fn reference_dispersions(rows: i32, sides: Robj, sets: i32, sweep: List, power: f64, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (sweep, mut starts) = read_sweep(&sweep)?;
        let reference =
            Reference { rows: rows as usize, sides: values::doubles(&sides)?, seed: starts.sampler.seed()? };
        let logs = reference.log_dispersions(sets as usize, &sweep, power, runtime)?.concat();
        output::shaped(output::collect(logs.into_iter())?, sweep.clusters.len(), sets as usize)
    })
}

fn read_labels(labels: &List) -> Outcome<Vec<Vec<u32>>> {
    labels.values().map(|labels| values::indexes(&labels)).collect()
}

fn partitions(labels: &[Vec<u32>]) -> Vec<Partition<'_>> {
    labels.iter().map(|labels| Partition::new(labels)).collect()
}

extendr_module! {
    mod choose;
    fn fit_sweep;
    fn silhouette_widths;
    fn log_dispersions;
    fn reference_dispersions;
}
