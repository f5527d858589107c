//! The recommender's routines.

use extendr_api::prelude::*;

mod build;
mod model;
mod rank;

extendr_module! {
    mod recommend;
    use build;
    use rank;
}
