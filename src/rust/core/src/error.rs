//! Everything that can stop a job.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq)]
pub enum Error {
    /// The caller asked to stop.
    Interrupted,
    OutOfMemory {
        bytes: usize,
    },
    /// The data holds a missing or infinite value.
    NotFinite,
    /// More clusters were asked for than there are distinct rows.
    TooFewRows {
        clusters: usize,
        distinct: usize,
    },
    /// Some rows are not [measurable](crate::Distance::measurable_rows) by the distance. `first` counts from 0.
    UnmeasurableRows {
        first: usize,
    },
    /// A parameter is out of range, or does not suit another or the data.
    Invalid(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Interrupted => write!(f, "Interrupted."),
            Self::OutOfMemory { bytes } => {
                write!(f, "Cannot allocate {:.1} GB of memory.", bytes as f64 / 1e9)
            }
            Self::NotFinite => write!(f, "The data has missing or infinite values."),
            Self::TooFewRows { clusters, distinct } => {
                let rows = if distinct == 1 { "row" } else { "rows" };
                write!(f, "Cannot make {clusters} clusters from {distinct} distinct {rows}.")
            }
            Self::UnmeasurableRows { first } => write!(f, "The distance cannot measure row {}.", first + 1),
            Self::Invalid(reason) => write!(f, "Cannot cluster: {reason}."),
        }
    }
}

impl std::error::Error for Error {}
