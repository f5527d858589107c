//! Loads a table for the distance family that its field `family` names. Its field `targets` may hold
//! centres that the rows are to be measured against.

/// Evaluates the body with the loaded rows, and with a name for the family's type.
macro_rules! with_family {
    ($table:expr, $runtime:expr, |$rows:ident, $family:ident| $body:expr) => {{
        use rkmeans_core::family::{Angle, Euclidean, Jaccard, Manhattan};
        use $crate::input::{with_rows, Borrowed, Input};
        use $crate::values::{field, matrix, optional};

        macro_rules! run {
            ($type:ty, $loaded:expr) => {{
                type $family = $type;
                let $rows = $loaded;
                $body
            }};
        }
        let input = Input::new($table)?;
        match (field($table, "family").as_str().unwrap_or("kmeans"), input.borrow()?) {
            ("kmeans", _) => with_rows!(input.load($runtime)?, |rows| run!(Euclidean, rows)),
            ("kmedians", Borrowed::Dense(table)) => {
                let centres = field($table, "targets");
                run!(Manhattan, Manhattan::load(&table, input.weights()?, optional(&centres, matrix)?, $runtime)?)
            }
            ("angle", Borrowed::Dense(table)) => run!(Angle, Angle::load_dense(&table, input.weights()?, $runtime)?),
            ("angle", Borrowed::Sparse(table)) => run!(Angle, Angle::load_sparse(&table, input.weights()?, $runtime)?),
            ("ejaccard", Borrowed::Dense(table)) => {
                run!(Jaccard, Jaccard::load_dense(&table, input.weights()?, $runtime)?)
            }
            ("ejaccard", Borrowed::Sparse(table)) => {
                run!(Jaccard, Jaccard::load_sparse(&table, input.weights()?, $runtime)?)
            }
            (other, _) => Err($crate::failure::Failure::internal(format_args!("no family {other} for this table"))),
        }
    }};
}
pub(crate) use with_family;
