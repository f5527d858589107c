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
    /// A row of zeros has no angle. `row` counts from 0.
    ZeroRow {
        row: usize,
    },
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
            Self::ZeroRow { row } => write!(f, "Row {} is all zeros.", row + 1),
        }
    }
}

impl std::error::Error for Error {}
