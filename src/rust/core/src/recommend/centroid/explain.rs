//! Says why each item was picked: by which words, and for which seen item.

use super::{Scorer, Scratch};
use crate::recommend::{Pick, Reasons, User, Weighted};
use crate::shortlist::Candidate;
use crate::{Result, Runtime, buffer};

/// A centroid's word explains a pick if it gives at least this share of the score.
const LEAST_REASON: f64 = 0.02;

impl Scorer<'_> {
    /// `members` are the items that the user liked, and `scratch` is as their scoring left it.
    pub(super) fn explain(
        &self,
        found: &[Weighted],
        user: User,
        members: &[Weighted],
        scratch: &mut Scratch,
        runtime: &Runtime,
    ) -> Result<Vec<Pick>> {
        let mut keywords = user.keywords.to_vec();
        keywords.sort_unstable();
        let mut picks = buffer::with_capacity(found.len())?;
        for &Weighted { item, weight: score } in found {
            runtime.check()?;
            let at = item as usize;
            let (factors, because) = if !members.is_empty() {
                ([self.factors[at][1], self.factors[at][2]], self.because(at, members, scratch))
            } else if self.has_audience {
                ([self.spaces.settings.newcomer.words * scratch.priors[at]; 2], None)
            } else {
                ([0.0; 2], None)
            };
            let gains = scratch.taste.words.gains(self.spaces.words, at, factors).map(|(word, gain, _)| (word, gain));
            let gains = gains.filter(|&(_, gain)| gain >= LEAST_REASON * score);
            picks.push(Pick { item, score, reasons: self.reasons(at, &keywords, gains), because });
        }
        Ok(picks)
    }

    /// The user's keywords that `item` has and then the centroid's, each with the weightiest first.
    fn reasons(&self, item: usize, keywords: &[u32], gains: impl Iterator<Item = (u32, f64)>) -> Reasons {
        let is_own = |word: &u32| keywords.binary_search(word).is_ok();
        let own = self.spaces.words.keywords.row(item).entries.iter().copied().filter(is_own);
        let mut reasons: Vec<_> = own.map(|word| (true, self.spaces.words.worth(word), word)).collect();
        reasons.extend(gains.filter(|(word, _)| !is_own(word)).map(|(word, gain)| (false, gain, word)));
        reasons.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        reasons.into_iter().map(|(_, _, word)| word).collect()
    }

    /// The member with the greatest share of the score of `item`.
    fn because(&self, item: usize, members: &[Weighted], scratch: &mut Scratch) -> Option<u32> {
        let Scratch { taste, credits, .. } = scratch;
        let [readers, title, tags] = self.factors[item];
        let mut credit = |source: Weighted, factor: f64| credits[source.item as usize] += factor * source.weight;
        taste.readers.sources(&self.spaces.readers, item).for_each(|source| credit(source, readers * taste.scale));
        for (_, gain, sources) in taste.words.gains(self.spaces.words, item, [title, tags]) {
            sources.for_each(|source| credit(source, gain));
        }
        let take = |&Weighted { item, .. }| Weighted { item, weight: std::mem::take(&mut credits[item as usize]) };
        let first = members.iter().map(take).min_by(Weighted::order).filter(|first| first.weight > 0.0);
        first.map(|first| first.item).or_else(|| taste.readers.distant_source(&self.spaces.readers, item))
    }
}
