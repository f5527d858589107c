//! The default method: a user is the centroid of a cluster of items, and is offered the items
//! nearest to it.
//!
//! The cluster is the user's history, or else the items that best match the user's keywords.
//! Items lie in two spaces, of words and of readers, and the user has a centroid in each.

mod space;

use std::cmp::Ordering;

use self::space::{add_to_each, Centroid, Space};
use super::{set_all, Basis, Catalogue, Claim, Lists, Method, Pick, Ranking, Reasons, User};
use crate::shortlist::{Candidate, Shortlist};
use crate::{buffer, Result, Runtime};

/// A centroid's word explains a pick if it gives at least this share of the score.
const LEAST_REASON: f64 = 0.02;

/// Words that count towards a score like any other, but tell a person nothing about a pick. They
/// cannot be told by frequency, as a genre can be commoner than "the".
const FILLERS: [&str; 18] = [
    "a", "an", "and", "are", "as", "at", "by", "for", "from", "in", "into", "is", "of", "on", "or", "the", "to", "with",
];

#[derive(Clone, Copy)]
pub struct Settings {
    /// A word weighs its inverse document frequency to this power.
    pub rarity: f64,
    /// A reader weighs the size of their library to minus this power.
    pub selectivity: f64,
    /// How many matches of their keywords stand in for a user's history.
    pub matches: usize,
    pub with_history: Blend,
    pub without_history: Blend,
}

/// How a score is made up. The cosine among readers has weight 1.
#[derive(Clone, Copy)]
pub struct Blend {
    /// Above 1, a centroid favours what its members have in common more than their mean does.
    pub sharpness: f64,
    /// Above 1, a centroid favours rare words and selective readers more than the mean does.
    pub contrast: f64,
    /// The weight of the cosine among words.
    pub words: f64,
    /// The weight of the user's own keywords, to be divided by the root of the history's length.
    pub keywords: f64,
    /// The score is multiplied by 1 + the item's readers to this power.
    pub popularity: f64,
}

/// The catalogue's lists, turned about.
pub struct Index {
    items_with_word: Lists,
    readers_of: Lists,
}

impl Index {
    pub fn new(catalogue: &Catalogue, runtime: &Runtime) -> Result<Self> {
        Ok(Self {
            items_with_word: catalogue.keywords.transposed(catalogue.words.len(), runtime)?,
            readers_of: catalogue.libraries.transposed(catalogue.keywords.len(), runtime)?,
        })
    }
}

pub struct Scorer<'a> {
    catalogue: &'a Catalogue<'a>,
    index: &'a Index,
    settings: Settings,
    words: Space<'a>,
    readers: Space<'a>,
    /// Each item's factor for popularity, under either blend.
    prior_with_history: Vec<f64>,
    prior_without_history: Vec<f64>,
}

pub struct Scratch {
    words: Centroid,
    readers: Centroid,
    scores: Vec<f64>,
    sums: Vec<f64>,
    /// Whether each word is one of the user's keywords.
    is_own: Vec<bool>,
}

/// An item with its score, or with its weight in a cluster.
#[derive(Clone, Copy)]
struct Weighted {
    item: u32,
    weight: f64,
}

impl Candidate for Weighted {
    fn order(&self, other: &Self) -> Ordering {
        other.weight.total_cmp(&self.weight).then(self.item.cmp(&other.item))
    }
}

impl<'a> Scorer<'a> {
    pub fn new(catalogue: &'a Catalogue, index: &'a Index, settings: Settings) -> Result<Self> {
        let items = catalogue.keywords.len() as f64;
        let rarity = |uses: f64| (((1.0 + items) / (1.0 + uses)).ln() + 1.0).powf(settings.rarity);
        let selectivity = |library: f64| library.powf(-settings.selectivity);
        let prior = |blend: Blend| {
            let audiences = index.readers_of.rows().map(|readers| 1.0 + readers.len() as f64);
            buffer::collect(audiences.map(|audience| audience.powf(blend.popularity)))
        };
        Ok(Self {
            catalogue,
            index,
            settings,
            words: Space::new(catalogue.keywords, &index.items_with_word, rarity)?,
            readers: Space::new(&index.readers_of, catalogue.libraries, selectivity)?,
            prior_with_history: prior(settings.with_history)?,
            prior_without_history: prior(settings.without_history)?,
        })
    }

    /// What sharing `word` is worth: its inverse document frequency as in BM25, or 0 if no item
    /// has it.
    fn worth(&self, word: u32) -> f64 {
        let uses = self.index.items_with_word.row(word).len() as f64;
        if uses == 0.0 {
            return 0.0;
        }
        ((self.item_count() as f64 - uses + 0.5) / (uses + 0.5)).ln_1p()
    }

    /// Sets each score to `factor` times the worth of the `keywords` that the item has.
    fn match_keywords(&self, keywords: &[u32], factor: f64, scores: &mut [f64]) {
        scores.fill(0.0);
        for &word in keywords {
            add_to_each(scores, self.index.items_with_word.row(word), factor * self.worth(word));
        }
    }

    /// The items whose centroid the user is.
    fn cluster(&self, user: User, scores: &mut [f64]) -> Result<Vec<Weighted>> {
        if user.seen.is_empty() {
            self.match_keywords(user.keywords, 1.0, scores);
            let matches = products(scores, &self.prior_without_history);
            return best(matches, self.settings.matches, |_| true);
        }
        buffer::collect(user.seen.iter().map(|&item| Weighted { item, weight: 1.0 }))
    }

    /// The share of a cluster's weight that has readers. They speak for that share only.
    fn share_seen(&self, members: &[Weighted]) -> f64 {
        let has_readers = |member: &&Weighted| !self.index.readers_of.row(member.item).is_empty();
        let seen: f64 = members.iter().filter(has_readers).map(|member| member.weight).sum();
        let total: f64 = members.iter().map(|member| member.weight).sum();
        seen / total.max(f64::MIN_POSITIVE)
    }

    /// Fills `scratch` with the user's centroids, and with scores that lack only the prior.
    fn score(&self, user: User, blend: Blend, scratch: &mut Scratch) -> Result<()> {
        let Scratch { words, readers, scores, sums, .. } = scratch;
        if self.catalogue.libraries.is_empty() {
            // With no readers to follow, moving the centroid only blurs the keywords.
            self.match_keywords(user.keywords, 1.0, scores);
            return Ok(());
        }
        let members = self.cluster(user, scores)?;
        let full_match: f64 = user.keywords.iter().map(|&word| self.worth(word)).sum();
        let trust = blend.keywords / (user.seen.len().max(1) as f64).sqrt();
        let factor = if full_match > 0.0 { trust / full_match } else { 0.0 };
        self.match_keywords(user.keywords, factor, scores);
        if user.seen.is_empty() {
            // An item that nobody has seen has no cosine among readers. Its match of the keywords
            // stands in for that, or a new item would lose to worse matches.
            let boost = (trust + 1.0) / trust;
            for (score, readers) in scores.iter_mut().zip(self.index.readers_of.rows()) {
                *score *= if readers.is_empty() { boost } else { 1.0 };
            }
        }
        for (space, centroid, factor) in
            [(&self.words, words, blend.words), (&self.readers, readers, self.share_seen(&members))]
        {
            space.centre(centroid, &members, blend, !user.seen.is_empty());
            space.add_cosines(centroid, factor, sums, scores);
        }
        Ok(())
    }

    /// The user's keywords that `item` has and then the centroid's, each with the weightiest first.
    fn reasons(&self, item: u32, blend: Blend, scratch: &Scratch) -> Reasons {
        let least = LEAST_REASON * scratch.scores[item as usize];
        let reason = |&word: &u32| {
            if scratch.is_own[word as usize] {
                return Some((true, self.worth(word), word));
            }
            let gain = blend.words * self.words.contribution(&scratch.words, item, word);
            let explains = gain >= least && !FILLERS.contains(&self.catalogue.words[word as usize]);
            explains.then_some((false, gain, word))
        };
        let mut reasons: Vec<_> = self.catalogue.keywords.row(item).iter().filter_map(reason).collect();
        reasons.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        reasons.into_iter().map(|(_, _, word)| word).collect()
    }

    fn personal(&self, user: User, n: usize, barred: &[bool], scratch: &mut Scratch) -> Result<Ranking> {
        let (basis, blend, prior) = if user.seen.is_empty() {
            (Basis::Keywords, self.settings.without_history, &self.prior_without_history)
        } else {
            (Basis::History, self.settings.with_history, &self.prior_with_history)
        };
        self.score(user, blend, scratch)?;
        let found = best(products(&scratch.scores, prior), n, |item| !barred[item])?;

        set_all(&mut scratch.is_own, user.keywords, true);
        let picks = buffer::collect(found.into_iter().map(|Weighted { item, weight }| Pick {
            item,
            score: weight,
            reasons: self.reasons(item, blend, scratch),
        }))?;
        set_all(&mut scratch.is_own, user.keywords, false);
        Ok(Ranking { basis, picks })
    }

    fn popular(&self, n: usize, barred: &[bool]) -> Result<Ranking> {
        let audiences = self.index.readers_of.rows().map(|readers| readers.len() as f64);
        let found = best(audiences, n, |item| !barred[item])?;
        let pick = |Weighted { item, weight }| Pick { item, score: weight, reasons: Reasons::default() };
        let picks = buffer::collect(found.into_iter().map(pick))?;
        Ok(Ranking { basis: Basis::Popularity, picks })
    }
}

impl Method for Scorer<'_> {
    type Scratch = Scratch;

    fn item_count(&self) -> usize {
        self.catalogue.keywords.len()
    }

    fn scratch(&self) -> Result<Scratch> {
        Ok(Scratch {
            words: self.words.centroid()?,
            readers: self.readers.centroid()?,
            scores: buffer::zeroed(self.item_count())?,
            sums: buffer::zeroed(self.item_count())?,
            is_own: buffer::zeroed(self.catalogue.words.len())?,
        })
    }

    fn rank(
        &self,
        user: User,
        n: usize,
        barred: &[bool],
        scratch: &mut Scratch,
        _: &Runtime,
    ) -> Result<(Ranking, Claim)> {
        let mut ranking = self.personal(user, n, barred, scratch)?;
        if ranking.picks.is_empty() {
            ranking = self.popular(n, barred)?;
        }
        let claim = buffer::collect(ranking.picks.iter().map(|pick| pick.item))?;
        Ok((ranking, claim))
    }
}

fn products<'a>(left: &'a [f64], right: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    left.iter().zip(right).map(|(left, right)| left * right)
}

/// The `n` open items with the greatest scores above 0. Ties go to the earlier item.
fn best(scores: impl Iterator<Item = f64>, n: usize, is_open: impl Fn(usize) -> bool) -> Result<Vec<Weighted>> {
    let mut shortlist = Shortlist::<Weighted>::new(n)?;
    let mut bar = 0.0;
    for (item, score) in scores.enumerate() {
        if score > bar && is_open(item) {
            shortlist.offer(Weighted { item: item as u32, weight: score });
            bar = shortlist.bar().map_or(0.0, |last| last.weight);
        }
    }
    Ok(shortlist.finish())
}
