//! The routine behind `reorder()` by another fit.

use extendr_api::prelude::*;
use rkmeans_core::matching;

use crate::{output, session, values};

/// For each column of a square matrix, its row in the matching with the least sum.
#[extendr]
fn cheapest_matching(costs: Robj, session: List) -> Robj {
    session::run(&session, |runtime| output::indexes(&matching::cheapest(values::matrix(&costs)?, runtime)?))
}

extendr_module! {
    mod matching;
    fn cheapest_matching;
}
