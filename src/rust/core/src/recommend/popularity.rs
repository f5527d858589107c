//! The same items for everyone: the last resort, and the baseline to beat.

use super::{Basis, Histories, Pick, Picks, Ranker, User, best};
use crate::{Result, Runtime, buffer};

pub struct Popularity<'a>(pub &'a Histories<'a>);

impl Ranker for Popularity<'_> {
    type Scratch = ();

    fn scratch(&self) -> Result<()> {
        Ok(())
    }

    fn rank(&self, _: User, n: usize, barred: &[bool], (): &mut (), _: &Runtime) -> Result<Picks> {
        let found = best(self.0.audiences.iter().copied(), n, |item| !barred[item])?;
        let picks = found.iter().map(|found| Pick { item: found.item, score: found.weight, ..Pick::default() });
        Ok(Picks { basis: Basis::Popularity, picks: buffer::collect(picks)?, dropped: Vec::new() })
    }
}
