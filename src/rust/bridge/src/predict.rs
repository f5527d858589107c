//! The routines behind `predict()`.

use extendr_api::prelude::*;
use ndarray::{ArrayViewMut2, ShapeBuilder};
use rkmeans_core::Assigner;

use crate::input::Input;
use crate::output::{self, NA_INTEGER};
use crate::{session, values};

#[extendr]
fn nearest_centres(table: List, centres: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let input = Input::new(&table)?;
        let (data, geometry) = (input.borrow()?, &input.geometry(runtime)?);
        let assigner = Assigner { centres: values::matrix(&centres)?, geometry };
        let encode = |label: Option<u32>| label.map_or(NA_INTEGER, |label| label as i32 + 1);
        output::vector(data.count(), |out| assigner.labels(&data, out, encode, runtime))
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
        let input = Input::new(&table)?;
        let (data, geometry) = (input.borrow()?, &input.geometry(runtime)?);
        let distances = output::vector(data.count() * width, |out| {
            let out = ArrayViewMut2::from_shape((data.count(), width).f(), out).expect("the length fits");
            Assigner { centres, geometry }.distances(&data, out, choose, f64::na(), runtime)
        })?;
        output::shaped(distances, data.count(), width)
    })
}

extendr_module! {
    mod predict;
    fn nearest_centres;
    fn centre_distances;
}
