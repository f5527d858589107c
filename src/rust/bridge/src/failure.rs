//! Errors travel to R as values, because raising them here would jump over Rust's frames.

use extendr_api::prelude::*;
use rkmeans_core::Error as EngineError;

pub type Outcome<T> = std::result::Result<T, Failure>;

pub struct Failure {
    /// Ends the class of the R condition.
    kind: &'static str,
    message: String,
    /// Numbers from which R can build a better message.
    facts: Vec<f64>,
}

impl Failure {
    /// A fault of ours: R's checks should have kept the engine from it.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self { kind: "internal", message: format!("Internal error: {cause}"), facts: Vec::new() }
    }

    /// R could not work out the values of a lazy vector, such as `1:n` or a column that is still in a file.
    pub fn unreadable(condition: Robj) -> Self {
        let cause = condition.as_list().and_then(|fields| fields.elt(0).ok()?.as_str().map(String::from));
        Self {
            kind: "data",
            message: format!("R could not read the data: {}", cause.unwrap_or_default()),
            facts: Vec::new(),
        }
    }

    pub fn into_r(self) -> Robj {
        let mut failure: Robj = list!(kind = self.kind, message = self.message, facts = self.facts).into();
        failure.set_class(["rkmeans_failure"]).expect("a list takes a class");
        failure
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        let (kind, facts) = match error {
            EngineError::Interrupted => ("interrupted", vec![]),
            EngineError::OutOfMemory { .. } => ("memory", vec![]),
            EngineError::NotFinite => ("missing", vec![]),
            EngineError::TooFewRows { clusters, distinct } => ("too_few_rows", vec![clusters as f64, distinct as f64]),
            EngineError::UnmeasurableRows { .. } => ("unmeasurable", vec![]),
            EngineError::Invalid(_) => ("argument", vec![]),
        };
        Self { kind, message: error.to_string(), facts }
    }
}

impl From<extendr_api::Error> for Failure {
    fn from(error: extendr_api::Error) -> Self {
        Self::internal(error)
    }
}
