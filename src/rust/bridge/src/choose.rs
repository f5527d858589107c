//! The routines behind `choose_k()`, `rsilhouette()` and `rclusGap()`.

use extendr_api::prelude::*;
use rkmeans_core::Sweep;
use rkmeans_core::Swept;
use rkmeans_core::diagnostics::gap::{self, Reference};
use rkmeans_core::diagnostics::silhouette;
use rkmeans_core::{Distance, History, KMeans, Partition, Sampler, with_rows};

use crate::failure::Outcome;
use crate::fit::write_model;
use crate::input::Input;
use crate::sampler::RSampler;
use crate::settings::{read_history, read_params};
use crate::values::{self, field};
use crate::{output, session};

/// A fit for each number of clusters that the distinct rows allow. `record` is as for `fit_kmeans`.
#[extendr]
fn fit_sweep(table: List, sweep: List, record: &str, with_indices: bool, session: List) -> Robj {
    session::run(&session, |runtime| {
        let input = Input::new(&table)?;
        let (kmeans, sweep) = read_sweep(&sweep, input.distance, read_history(record))?;
        let Swept { models, distinct, indices } =
            kmeans.fit_sweep(&input.prepare(None, runtime)?, sweep, with_indices, &mut RSampler::default(), runtime)?;
        let index = |at: usize| output::or_missing(indices.iter().map(|pair| pair[at]));
        Ok(list!(
            results = List::from_values(models.iter().map(write_model).collect::<Outcome<Vec<_>>>()?),
            distinct = distinct as i32,
            calinski_harabasz = index(0)?,
            davies_bouldin = index(1)?
        ))
    })
}

/// Reads the list that R's `as_sweep()` makes.
fn read_sweep(sweep: &List, distance: Distance, history: History) -> Outcome<(KMeans, Sweep)> {
    let (starts, method) = (field(sweep, "starts").try_into()?, field(sweep, "method").try_into()?);
    let kmeans = read_params(1, distance, &starts, &method)?.history(history).check()?;
    let clusters = values::integers(field(sweep, "k"))?.iter().map(|&clusters| clusters as usize).collect();
    let sweep = kmeans.sweep(clusters, field(sweep, "draws_for_one").as_bool() == Some(true))?;
    Ok((kmeans, sweep))
}

/// Matrices of neighbours and widths, with a row for each vector in `labels` and a column for each
/// of the `scored` rows.
#[extendr]
fn silhouette_widths(table: List, labels: List, scored: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (labels, scored) = (read_labels(&labels)?, values::indexes(&scored)?);
        let mut input = Input::new(&table)?;
        let (dissimilarity, distance) = input.distance.between_rows();
        input.distance = distance;
        let widths = with_rows!(&input.prepare(None, runtime)?.rows, |rows| {
            silhouette::widths(rows, &partitions(&labels), dissimilarity, &scored, runtime)?
        });
        let shaped = |vector| output::shaped(vector, labels.len(), scored.len());
        Ok(list!(
            neighbor = shaped(output::collect(widths.iter().map(|width| width.neighbour as i32 + 1))?)?,
            width = shaped(output::collect(widths.iter().map(|width| width.width))?)?
        ))
    })
}

/// The gap statistic's log W for each vector in `labels`.
#[extendr]
fn log_dispersions(table: List, labels: List, power: f64, session: List) -> Robj {
    session::run(&session, |runtime| {
        let labels = read_labels(&labels)?;
        with_rows!(&Input::new(&table)?.prepare(None, runtime)?.rows, |rows| {
            output::collect(gap::log_dispersions(rows, &partitions(&labels), power, runtime)?.into_iter())
        })
    })
}

/// A matrix of log W, with a row for each number of clusters and a column for each reference set.
#[extendr]
fn reference_dispersions(rows: i32, sides: Robj, sets: i32, sweep: List, power: f64, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (_, sweep) = read_sweep(&sweep, Distance::Euclidean, History::Nothing)?;
        let reference =
            Reference { rows: rows as usize, sides: values::doubles(&sides)?, seed: RSampler::default().seed()? };
        let logs = reference.log_dispersions(sets as usize, &sweep, power, runtime)?.concat();
        output::shaped(output::collect(logs.into_iter())?, sweep.clusters.len(), sets as usize)
    })
}

/// A matrix of prediction strengths, with a row for each number of clusters and a column for each split.
#[extendr]
fn prediction_strengths(table: List, sweep: List, splits: i32, session: List) -> Robj {
    session::run(&session, |runtime| {
        let input = Input::new(&table)?;
        let (kmeans, sweep) = read_sweep(&sweep, input.distance, History::Nothing)?;
        let (data, seed) = (input.prepare(None, runtime)?, RSampler::default().seed()?);
        let strengths = kmeans.prediction_strengths(&data, &sweep, splits as usize, seed, runtime)?.concat();
        output::shaped(output::or_missing(strengths.into_iter())?, sweep.clusters.len(), splits as usize)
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
    fn prediction_strengths;
}
