//! The routine behind `rkmeans()`.

use extendr_api::prelude::*;
use ndarray::Array2;
use rkmeans_core::Model;
use rkmeans_core::Snapshot;

use crate::failure::Outcome;
use crate::input::Input;
use crate::sampler::RSampler;
use crate::settings::{read_history, read_params};
use crate::{output, session};

/// `record` is "nothing", "course" or "labels".
#[extendr]
fn fit_kmeans(table: List, clusters: i32, starts: List, method: List, record: &str, session: List) -> Robj {
    session::run(&session, |runtime| {
        let input = Input::new(&table)?;
        let kmeans =
            read_params(clusters as usize, input.distance, &starts, &method)?.history(read_history(record)).check()?;
        write_model(&kmeans.fit_prepared(&input.prepare(None, runtime)?, &mut RSampler::default(), runtime)?)
    })
}

/// The positions of the rows in use that the table's distance cannot measure.
#[extendr]
fn unmeasurable_rows(table: List, session: List) -> Robj {
    session::run(&session, |_| {
        let input = Input::new(&table)?;
        let rows =
            (0..).zip(input.distance.measurable_rows(&input.borrow()?)?).filter(|(_, is_measurable)| !is_measurable);
        output::indexes(&rows.map(|(row, _)| row).collect::<Vec<_>>())
    })
}

/// The list that R's `new_fit()` takes.
pub fn write_model(model: &Model) -> Outcome<List> {
    let sizes = model.sizes.iter();
    let fits_integer = sizes.clone().sum::<u64>() <= i32::MAX as u64;
    Ok(list!(
        cluster = output::indexes(&model.labels)?,
        centers = output::matrix(&model.centres)?,
        totss = model.undivided_total,
        withinss = output::collect(model.within.iter().copied())?,
        total = model.total,
        betweenss = model.between,
        size = if fits_integer {
            output::collect(sizes.map(|&size| size as i32))?
        } else {
            output::collect(sizes.map(|&size| size as f64))?
        },
        iter = model.convergence.iterations as i32,
        converged = model.convergence.converged,
        refills = model.convergence.refills as f64,
        gain = model.gain,
        start_totals = output::collect(model.start_totals.iter().copied())?,
        snapshots = List::from_values(model.history.iter().map(write_snapshot).collect::<Outcome<Vec<_>>>()?),
        moments = model.geometry.moments().map(output::moments).transpose()?.map_or_else(Robj::default, Robj::from)
    ))
}

fn write_snapshot(snapshot: &Snapshot<Array2<f64>>) -> Outcome<List> {
    Ok(list!(
        centers = output::matrix(&snapshot.centres)?,
        cluster = snapshot.labels.as_deref().map(output::indexes).transpose()?.unwrap_or_default(),
        moved = snapshot.moved as i32,
        total = snapshot.total
    ))
}

extendr_module! {
    mod fit;
    fn fit_kmeans;
    fn unmeasurable_rows;
}
