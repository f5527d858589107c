//! The routines behind `predict()`.

use extendr_api::prelude::*;
use ndarray::{ArrayViewMut2, ShapeBuilder};
use rkmeans_core::predict::Predictor;

use crate::input::{Borrowed, Input};
use crate::output::{self, NA_INTEGER};
use crate::{session, values};

/// Evaluates the body with a predictor for the table, and the number of rows that it covers.
macro_rules! with_predictor {
    ($table:expr, $centres:expr, $runtime:expr, |$predictor:ident, $count:ident| $body:expr) => {
        match Input::new($table)?.borrow()? {
            Borrowed::Dense(table) => {
                let ($predictor, $count) = (Predictor::dense(&table, $centres, $runtime)?, table.count());
                $body
            }
            Borrowed::Sparse(table) => {
                let ($predictor, $count) = (Predictor::sparse(&table, $centres, $runtime)?, table.count());
                $body
            }
        }
    };
}

#[extendr]
fn nearest_centres(table: List, centres: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let encode = |label: Option<u32>| label.map_or(NA_INTEGER, |label| label as i32 + 1);
        with_predictor!(&table, values::matrix(&centres)?, runtime, |predictor, count| {
            output::vector(count, |out| predictor.labels(out, encode, runtime))
        })
    })
}

/// A matrix of distances to all centres or, given `labels`, to each row's own.
#[extendr]
fn centre_distances(table: List, centres: Robj, labels: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (centres, labels) = (values::matrix(&centres)?, values::optional(&labels, values::integers)?);
        let width = if labels.is_some() { 1 } else { centres.nrows() };
        let choose = |row: usize, column| match labels {
            Some(labels) => (labels[row] != NA_INTEGER).then(|| labels[row] as usize - 1),
            None => Some(column),
        };
        with_predictor!(&table, centres, runtime, |predictor, count| {
            let distances = output::vector(count * width, |out| {
                let out = ArrayViewMut2::from_shape((count, width).f(), out).expect("the length fits");
                predictor.distances(out, choose, f64::na(), runtime)
            })?;
            output::shaped(distances, count, width)
        })
    })
}

extendr_module! {
    mod predict;
    fn nearest_centres;
    fn centre_distances;
}
