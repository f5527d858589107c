//! The routines behind `rkcca()` and `as.kcca()`.

use extendr_api::prelude::*;
use rkmeans_core::report::{self, Placement};
use rkmeans_core::{Algorithm, Distance, with_rows};

use crate::failure::Outcome;
use crate::fit::write_model;
use crate::input::Input;
use crate::output::{self, NA_INTEGER};
use crate::sampler::RSampler;
use crate::session;
use crate::settings::read_params;
use crate::values::{self, field};

/// Lloyd's algorithm and the search, from `labels` unless that is `NULL`.
#[extendr]
fn fit_centroids(table: List, clusters: i32, starts: List, labels: Robj, method: List, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (input, limit) = (Input::new(&table)?, values::count(field(&method, "iter.max"))? as u32);
        let data = input.prepare(None, runtime)?;
        let given = field(&starts, "centers");
        let stepped = match values::optional(given, values::matrix)? {
            Some(centres) if input.distance == Distance::Cosine && limit > 0 => {
                report::labels_by_product(&data, centres, runtime)?
            }
            _ => None,
        };
        let steps = u32::from(stepped.is_some());
        let mut params = read_params(clusters as usize, input.distance, &starts, &method)?;
        if let Some(labels) = stepped.or(values::optional(&labels, values::indexes)?) {
            params = params.start_from_labels(labels);
        }
        let kmeans = params.algorithm(Algorithm::Lloyd).max_iterations(limit - steps).check()?;
        let mut model = kmeans.fit_prepared(&data, &mut RSampler::default(), runtime)?;
        model.convergence.iterations += steps;
        write_model(&model)
    })
}

/// How the rows lie among `centres`. A row goes to its entry in `labels`, and if that or `labels` is
/// missing, to the nearest.
#[extendr]
fn place_rows(table: List, centres: Robj, labels: Robj, with_similarities: bool, session: List) -> Robj {
    session::run(&session, |runtime| {
        let labels = values::optional(&labels, values::integers)?;
        let label = |row: usize| labels.map(|labels| labels[row]).filter(|&x| x != NA_INTEGER).map(|x| x as u32 - 1);
        let centres = values::matrix(&centres)?;
        let data = Input::new(&table)?.prepare(Some(centres), runtime)?;
        write_placement(&Placement::new(&data, centres, &label, runtime)?, with_similarities)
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
        let data = Input::new(&table)?.prepare(None, runtime)?;
        let given = values::optional(&centre, values::matrix)?;
        let centre = given.map_or_else(|| report::overall_centre(&data, runtime), |given| Ok(given.to_owned()))?;
        Ok(list!(
            xrange = output::matrix(&with_rows!(&data.rows, |rows| report::ranges(rows, runtime))?)?,
            xcent = output::matrix(&centre)?,
            totaldist = report::total_distance(&data, centre.view(), runtime)?
        ))
    })
}

extendr_module! {
    mod centroids;
    fn fit_centroids;
    fn place_rows;
    fn survey_rows;
}
