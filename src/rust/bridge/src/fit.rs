//! The routine behind `rkmeans()`.

use extendr_api::prelude::*;
use rkmeans_core::data::Rows;
use rkmeans_core::fit::{Algorithm, Fit, Method, Plan, Snapshot};
use rkmeans_core::Runtime;

use crate::failure::{Failure, Outcome};
use crate::input::{with_rows, Input};
use crate::seeding::Starts;
use crate::values::{self, field};
use crate::{output, session};

/// `record` is "nothing", "course" or "labels".
#[extendr]
fn fit_kmeans(table: List, clusters: i32, starts: List, method: List, record: &str, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (clusters, method) = (clusters as usize, read_method(&method)?);
        with_rows!(Input::new(&table)?.load(runtime)?, |rows| {
            let plan = Plan { method, clusters, starts: Starts::new(&starts)?.make(&rows, clusters, runtime)? };
            runtime.plan(if plan.starts.len() > 1 { plan.starts.len() } else { 0 });
            let fit = plan.run(&rows, runtime)?;
            let replay = (record != "nothing").then(|| plan.replay(&rows, &fit, record == "labels", runtime));
            write_fit(&rows, &fit, &replay.transpose()?.unwrap_or_default(), runtime)
        })
    })
}

/// Reads the list that R's `as_method()` makes.
pub fn read_method(method: &List) -> Outcome<Method> {
    let effort = values::doubles(&field(method, "effort"))?[0];
    let algorithm = match field(method, "algorithm").as_str() {
        Some("auto") => Algorithm::Auto { effort },
        Some("mini-batch") => Algorithm::MiniBatch { effort },
        Some("Hartigan-Wong") => Algorithm::HartiganWong,
        Some("Lloyd" | "Forgy") => Algorithm::Lloyd,
        Some("MacQueen") => Algorithm::MacQueen,
        other => return Err(Failure::internal(format_args!("no algorithm {other:?}"))),
    };
    Ok(Method { algorithm, limit: values::count(&field(method, "iter.max"))? as u32 })
}

/// The list that R's `new_fit()` takes, in the user's coordinates.
pub fn write_fit(rows: &impl Rows, fit: &Fit, snapshots: &[Snapshot], runtime: &Runtime) -> Outcome<List> {
    let solution = &fit.solution;
    let restore = |squares: &f64| rows.restore_squares(*squares);
    let total_scatter = solution.total_scatter(rows, runtime)?;
    let snapshots = snapshots.iter().map(|snapshot| write_snapshot(rows, snapshot));
    Ok(list!(
        cluster = output::indexes(&solution.labels)?,
        centers = output::matrix(&rows.frame().leave(&solution.centres)?)?,
        totss = restore(&total_scatter),
        withinss = output::collect(solution.within.iter().map(restore))?,
        total = restore(&solution.total),
        betweenss = restore(&(total_scatter - solution.total)),
        size = output::collect(solution.stats.iter().map(|stats| stats.size as i32))?,
        iter = solution.convergence.iterations as i32,
        converged = solution.convergence.converged,
        refills = solution.convergence.refills as f64,
        gain = restore(&(fit.start_totals[fit.winner] - solution.total)),
        start_totals = output::collect(fit.start_totals.iter().map(restore))?,
        snapshots = List::from_values(snapshots.collect::<Outcome<Vec<_>>>()?)
    ))
}

fn write_snapshot(rows: &impl Rows, snapshot: &Snapshot) -> Outcome<List> {
    Ok(list!(
        centers = output::matrix(&rows.frame().leave(&snapshot.centres)?)?,
        cluster = snapshot.labels.as_deref().map(output::indexes).transpose()?.unwrap_or_default(),
        moved = snapshot.moved as i32,
        total = rows.restore_squares(snapshot.total)
    ))
}

extendr_module! {
    mod fit;
    fn fit_kmeans;
}
