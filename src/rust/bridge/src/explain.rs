//! The routine behind `explain_clusters()`.

use extendr_api::prelude::*;
use rkmeans_core::Partition;
use rkmeans_core::summary::{self, ColumnSummary};

use crate::input::Input;
use crate::{output, session, values};

/// The matrices `present` and `means` have a row for each cluster. `overall` and `deviation` are vectors.
#[extendr]
fn summarise_columns(table: List, labels: Robj, clusters: i32, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (input, labels, clusters) = (Input::new(&table)?, &values::labels(&labels)?, clusters as usize);
        let data = input.borrow()?;
        let columns = summary::of_columns(&data, Partition { labels, clusters }, &input.weights(&data)?, runtime)?;
        let by_cluster = |part: fn(&ColumnSummary) -> &[f64]| {
            let cells = (0..clusters * columns.len()).map(|at| part(&columns[at / clusters])[at % clusters]);
            output::shaped(output::or_missing(cells)?, clusters, columns.len())
        };
        Ok(list!(
            present = by_cluster(|column| &column.present)?,
            means = by_cluster(|column| &column.means)?,
            overall = output::or_missing(columns.iter().map(|column| column.overall))?,
            deviation = output::or_missing(columns.iter().map(|column| column.deviation))?
        ))
    })
}

extendr_module! {
    mod explain;
    fn summarise_columns;
}
