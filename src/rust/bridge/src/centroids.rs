//! The routines behind `rkcca()` and `as.kcca()`.

use extendr_api::prelude::*;
use rkmeans_core::data::Rows;
use rkmeans_core::fit::centroids::{Centroids, Reported};
use rkmeans_core::report::{self, Placement};
use rkmeans_core::Runtime;

use crate::failure::Outcome;
use crate::family::with_family;
use crate::output::{self, NA_INTEGER};
use crate::seeding::Starts;
use crate::{session, values};

/// Starts from `labels` unless that is `NULL`.
#[extendr]
fn fit_centroids(table: List, clusters: i32, starts: List, labels: Robj, limit: i32, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (clusters, limit) = (clusters as usize, limit as u32);
        with_family!(&table, runtime, |rows, F| {
            let fit = match values::optional(&labels, values::indexes)? {
                Some(labels) => Centroids::from_labels::<_, F>(&rows, labels, clusters, limit, runtime)?,
                None => {
                    let starts = Starts::new(&starts)?.make(&rows, clusters, runtime)?;
                    Centroids::best_of::<_, F>(&rows, &starts, clusters, limit, runtime)?
                }
            };
            Ok(list!(
                cluster = output::indexes(&fit.labels)?,
                centers = output::matrix(&rows.frame().leave(&fit.centres)?)?,
                iter = fit.convergence.iterations.min(limit) as i32,
                converged = fit.convergence.converged,
                refills = fit.convergence.refills as f64
            ))
        })
    })
}

/// How the rows lie among `centres`. A row goes to its entry in `labels`, and if that or `labels` is
/// missing, to the nearest.
#[extendr]
fn place_rows(table: List, centres: Robj, labels: Robj, with_similarities: bool, session: List) -> Robj {
    session::run(&session, |runtime| {
        let labels = values::optional(&labels, values::integers)?;
        let label = |row: usize| labels.map(|labels| labels[row]).filter(|&x| x != NA_INTEGER).map(|x| x as u32 - 1);
        with_family!(&table, runtime, |rows, F| {
            let centres = rows.frame().enter(values::matrix(&centres)?)?;
            write_placement(&Placement::new::<_, F>(&rows, &centres, label, runtime)?, with_similarities)
        })
    })
}

fn write_placement(placement: &Placement, with_similarities: bool) -> Outcome<List> {
    let (facts, count) = (placement.facts(), placement.own.len());
    let distances = output::vector(2 * count, |out| {
        out[..count].copy_from_slice(&placement.to_own);
        out[count..].copy_from_slice(&placement.to_runner_up);
        Ok(())
    })?;
    let similarities = with_similarities.then(|| output::matrix(&placement.similarities(&facts)?));
    Ok(list!(
        cluster = output::indexes(&placement.own)?,
        second = output::indexes(&placement.runner_up)?,
        cldist = output::shaped(distances, count, 2)?,
        clsim = similarities.transpose()?.unwrap_or_default(),
        clusinfo = list!(
            size = output::collect(facts.iter().map(|facts| facts.size as i32))?,
            av_dist = output::collect(facts.iter().map(|facts| facts.mean_distance))?,
            max_dist = output::collect(facts.iter().map(|facts| facts.max_distance))?,
            separation = output::collect(facts.iter().map(|facts| facts.separation))?
        )
    ))
}

/// The rows as a whole: their ranges, their centre unless it is given, and their distance from it.
#[extendr]
fn survey_rows(table: List, centre: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        with_family!(&table, runtime, |rows, F| write_survey::<_, F>(&rows, &centre, runtime))
    })
}

fn write_survey<R: Rows, F: Reported<R>>(rows: &R, given: &Robj, runtime: &Runtime) -> Outcome<List> {
    let given = values::optional(given, values::matrix)?;
    let centre =
        given.map_or_else(|| report::overall_centre::<R, F>(rows, runtime), |given| rows.frame().enter(given))?;
    Ok(list!(
        xrange = output::matrix(&report::ranges(rows, runtime)?)?,
        xcent = output::matrix(&rows.frame().leave(&centre)?)?,
        totaldist = report::total_distance::<R, F>(rows, &centre, runtime)?
    ))
}

extendr_module! {
    mod centroids;
    fn fit_centroids;
    fn place_rows;
    fn survey_rows;
}
