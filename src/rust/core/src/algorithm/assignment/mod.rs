//! The first half of Lloyd's iteration: rules that turn centres into labels.

mod nearest;
mod ties;

pub use nearest::NearestCentre;
pub use ties::{scattered_label, spread_ties};

use crate::sums::Move;

/// What an assignment step did. The first step, which labels every row, lists no moves.
#[derive(Debug, Default)]
pub struct Changes {
    pub moves: Vec<Move>,
    /// Rows that were left as they were, because the centres are too uncertain to decide them.
    pub doubtful: Vec<u32>,
    /// How many rows were due.
    screened: usize,
}
