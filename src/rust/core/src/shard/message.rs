//! What travels between the coordinator and the shards. All of it is in the units of the
//! [`Space`](super::Space).

use crate::sums::{ClusterStats, Sums};
use crate::{Centres, Error, Result};

/// Wherever the shards are.
pub trait Pool {
    /// Hands `take` the reply of every shard. Labels come out in the order of the replies.
    fn ask(&mut self, request: &Request, take: &mut dyn FnMut(Reply) -> Result<()>) -> Result<()>;
}

/// Fixes every row's label, so that no shard need remember any.
#[derive(Debug, Clone)]
pub struct Labelling {
    /// A row's label is the nearest of these.
    pub centres: Centres,
    /// Whether rows that share nothing with any of them are scattered, as in a first iteration.
    pub spreads_ties: bool,
}

#[derive(Debug, Clone)]
pub enum Request {
    /// For rows, each with the same chance and its own weight.
    Pick {
        share: f64,
        seed: u64,
    },
    Label(Labelling, Task),
}

/// What to do with the labelled rows.
#[derive(Debug, Clone)]
pub enum Task {
    /// Send rows, each with the chance `weight * (by_cluster[label] + loss / sure_loss)`, up to 1, and with its
    /// weight divided by that. More than `most` need not be sent.
    Draw { by_cluster: Vec<f64>, sure_loss: f64, seed: u64, most: usize },
    /// Send the rows whose runner-up is less than `margin` further than their own centre, and the sums and
    /// losses of the others. Above `most` such rows the reply is of no use, and one more than that will do.
    Sift { margin: f64, most: usize },
    /// Send the `count` rows that gain most by leaving their clusters, with their positions.
    Leavers { means: Centres, stats: Vec<ClusterStats>, count: usize },
    /// Send each cluster's loss about its mean, then the loss of all rows about `overall`, and perhaps the labels.
    Finish { means: Centres, overall: Centres, with_labels: bool },
}

/// It holds what was asked for, and is otherwise empty.
#[derive(Debug, Default)]
pub struct Reply {
    pub rows: Parcel,
    pub sums: Option<Sums>,
    pub losses: Vec<f64>,
    pub labels: Vec<u32>,
    /// Where `rows` stand among the shard's rows, and how many of those there are. A pool that gives no
    /// labels need not say.
    pub positions: Vec<u32>,
    pub height: usize,
}

/// Rows on their way, one after another.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parcel {
    pub values: Vec<f64>,
    /// One for each row.
    pub weights: Vec<f64>,
    /// For sparse rows: each value's column, and how many values each row has.
    pub columns: Vec<u32>,
    pub lengths: Vec<u32>,
}

impl Parcel {
    pub fn count(&self) -> usize {
        self.weights.len()
    }

    pub(super) fn append(&mut self, other: &Self) -> Result<()> {
        fn extend<T: Copy>(all: &mut Vec<T>, more: &[T]) -> Result<()> {
            let bytes = size_of::<T>() * (all.len() + more.len());
            all.try_reserve(more.len()).map_err(|_| Error::OutOfMemory { bytes })?;
            all.extend_from_slice(more);
            Ok(())
        }
        extend(&mut self.values, &other.values)?;
        extend(&mut self.weights, &other.weights)?;
        extend(&mut self.columns, &other.columns)?;
        extend(&mut self.lengths, &other.lengths)
    }
}
