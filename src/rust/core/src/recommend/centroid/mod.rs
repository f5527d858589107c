//! The default method: a user is the centroid of a cluster of items, and is offered the items
//! nearest to it.
//!
//! The cluster is the user's history, or else the items that best match the user's keywords. It has
//! a centroid among `words` and one among `readers`, which together are the user's `taste`. A
//! `blend` makes a score of them, and items that few have seen borrow one from their `kin`.

mod blend;
mod explain;
mod kin;
mod readers;
mod settings;
mod taste;
mod words;

pub use blend::Blend;
pub use settings::{Newcomer, Settings};
pub use words::WordIndex;

use self::kin::Loans;
use self::taste::{Spaces, Taste, Terms, dot, liked};
use super::{Basis, Histories, Picks, Popularity, Ranker, User, Weighted, best, set_all};
use crate::{Result, Runtime, buffer};

/// The worth of a keyword that about one item in 400 has. A rarer one says no more of a newcomer.
const RARE: f64 = 6.0;

pub struct Scorer<'a> {
    spaces: Spaces<'a>,
    has_audience: bool,
    /// By item: the blend's factors for a user with a history, and the factor of a newcomer's matches.
    factors: Vec<Terms>,
    renown: Vec<f64>,
    loans: Loans,
}

/// The vectors are by item.
pub struct Scratch {
    taste: Taste,
    scores: Vec<f64>,
    /// The share of the worth of the user's keywords that the item has.
    matches: Vec<f64>,
    /// A newcomer's factor for popularity.
    priors: Vec<f64>,
    /// What a member did for the pick in hand, and zero between picks.
    credits: Vec<f64>,
}

impl<'a> Scorer<'a> {
    /// The items from `first_added` on were added after the model was built.
    pub fn new(
        words: &'a WordIndex,
        histories: &'a Histories,
        first_added: usize,
        blend: Blend,
        settings: Settings,
    ) -> Result<Self> {
        Ok(Self {
            spaces: Spaces::new(words, histories, settings)?,
            has_audience: histories.audiences.iter().any(|&audience| audience > 0.0),
            factors: blend.factors(&histories.audiences)?,
            renown: powers(&histories.audiences, settings.newcomer.renown)?,
            loans: Loans::new(words, histories, first_added, &settings)?,
        })
    }

    fn histories(&self) -> &Histories<'a> {
        self.spaces.readers.histories
    }

    /// Fills `matches`, and says whether any item has one of `keywords`.
    fn match_keywords(&self, keywords: &[u32], matches: &mut [f64]) -> bool {
        let full_match: f64 = keywords.iter().map(|&word| self.spaces.words.worth(word)).sum();
        if full_match > 0.0 {
            self.spaces.words.match_keywords(keywords, full_match.recip(), matches);
        }
        full_match > 0.0
    }

    fn score_history(&self, user: User, members: &[Weighted], scratch: &mut Scratch) -> Result<()> {
        let Scratch { taste, scores, matches, .. } = scratch;
        taste.place(&self.spaces, members, user)?;
        for ((score, terms), &factors) in scores.iter_mut().zip(taste.terms(&self.spaces)).zip(&self.factors) {
            *score = dot(terms, factors);
        }
        set_all(scores, user.seen.entries, 0.0);
        let top = greatest(scores);

        // As a lender, a seen item is worth the best score as far as it was liked.
        let fondest = members.iter().fold(0.0, |fondest, member| member.weight.max(fondest));
        members.iter().for_each(|member| scores[member.item as usize] = top * (member.weight / fondest).sqrt());
        self.loans.grant(scores, top);

        if self.match_keywords(user.keywords, matches) {
            self.steer(user.keywords, matches, top, scores);
        }
        Ok(())
    }

    /// Raises the items that match. A word or two ask for something, where a long list only describes the user.
    fn steer(&self, keywords: &[u32], matches: &[f64], top: f64, scores: &mut [f64]) {
        let asked = keywords.iter().filter(|&&word| self.spaces.words.worth(word) > 0.0).count();
        let steering = self.spaces.settings.steering / (asked as f64).powf(1.5);
        // A full match of one word earns half the `top` score, even if nothing else speaks for the item.
        let least = if top > 0.0 { 0.5 * top / self.spaces.settings.steering } else { 0.5 };
        for (score, share) in scores.iter_mut().zip(matches) {
            *score += steering * share.powi(2) * (*score + least);
        }
    }

    /// One step of k-means: assigns to the user the best matches of the keywords, and moves to their centroid.
    fn score_keywords(&self, user: User, scratch: &mut Scratch) -> Result<()> {
        let Scratch { taste, scores, matches, priors, .. } = scratch;
        let Newcomer { words, keywords, popularity, precision, .. } = self.spaces.settings.newcomer;
        let audiences = &self.histories().audiences;
        let promise = matches.iter().zip(&self.renown).map(|(share, renown)| share * renown);
        let is_unseen = |item: usize| user.seen.entries.binary_search(&(item as u32)).is_err();
        let mut members = best(promise, self.spaces.settings.newcomer.matches, is_unseen)?;
        // A popular match would otherwise speak with the voices of all its readers.
        members.iter_mut().for_each(|member| member.weight /= (1.0 + audiences[member.item as usize]).sqrt());
        taste.place(&self.spaces, &members, user)?;

        // The rarer the keywords, the more they say, and the less there is to learn from popularity.
        let worths = user.keywords.iter().map(|&word| self.spaces.words.worth(word)).filter(|&worth| worth > 0.0);
        let rarity = worths.clone().sum::<f64>() / worths.count() as f64;
        *priors = powers(audiences, popularity - precision * rarity.min(RARE))?;

        // The readers speak only for the share of the cluster that has any.
        let read = members.iter().filter(|member| audiences[member.item as usize] > 0.0);
        let total: f64 = members.iter().map(|member| member.weight).sum();
        let trust = read.map(|member| member.weight).sum::<f64>() * inverse(total);
        for (item, [readers, title, tags]) in taste.terms(&self.spaces).enumerate() {
            // For an item that nobody has seen the match stands in, or it would lose to worse matches.
            let readers = if self.histories().exposures[item] == 0 { matches[item] } else { trust * readers };
            scores[item] = (readers + words * (title + tags) + keywords * matches[item]) * priors[item];
        }
        self.steer(user.keywords, matches, greatest(scores), scores);
        Ok(())
    }

    /// Items that only distant readers link to the user, to fill a list. They score below `last`.
    fn distant(&self, n: usize, last: f64, barred: &[bool], scratch: &Scratch) -> Result<Vec<Weighted>> {
        let value = |(item, &score): (usize, &f64)| match barred[item] || score > 0.0 {
            true => 0.0,
            false => scratch.taste.readers.distant_value(&self.spaces.readers, item),
        };
        let mut found = best(scratch.scores.iter().enumerate().map(value), n, |_| true)?;
        found.iter_mut().for_each(|found| found.weight *= last / (1.0 + found.weight));
        Ok(found)
    }
}

impl Ranker for Scorer<'_> {
    type Scratch = Scratch;

    fn scratch(&self) -> Result<Scratch> {
        let by_item = || buffer::zeroed(self.factors.len());
        Ok(Scratch {
            taste: Taste::new(&self.spaces)?,
            scores: by_item()?,
            matches: by_item()?,
            priors: Vec::new(),
            credits: by_item()?,
        })
    }

    fn rank(&self, user: User, n: usize, barred: &[bool], scratch: &mut Scratch, runtime: &Runtime) -> Result<Picks> {
        let popular = || Popularity(self.histories()).rank(user, n, barred, &mut (), runtime);
        let members: Vec<_> = liked(user.seen).collect();
        let basis = if members.is_empty() { Basis::Keywords } else { Basis::History };
        let has_centroid = basis == Basis::History || self.has_audience;
        if basis == Basis::History {
            self.score_history(user, &members, scratch)?;
        } else if !self.has_audience {
            // With no readers to follow, moving the centroid only blurs the keywords.
            self.spaces.words.match_keywords(user.keywords, 1.0, &mut scratch.scores);
        } else if self.match_keywords(user.keywords, &mut scratch.matches) {
            self.score_keywords(user, scratch)?;
        } else {
            return popular();
        }

        let mut found = best(scratch.scores.iter().copied(), n, |item| !barred[item])?;
        if found.len() < n && has_centroid {
            let last = found.last().map_or(1.0, |last| last.weight);
            found.extend(self.distant(n - found.len(), last, barred, scratch)?);
        }
        if found.is_empty() {
            return popular();
        }

        Ok(Picks { basis, picks: self.explain(&found, user, &members, scratch, runtime)?, dropped: Vec::new() })
    }
}

/// Raises 1 + a value, rounded up, to a power. Rounding lets most values share one call of `powf`.
struct Power {
    exponent: f64,
    /// By rounded value, and 0 until it is met.
    known: [f64; 1024],
}

impl Power {
    fn new(exponent: f64) -> Self {
        Self { exponent, known: [0.0; 1024] }
    }

    #[inline(always)]
    fn of(&mut self, value: f64) -> f64 {
        let whole = (value + 0.999) as u32;
        match self.known.get(whole as usize) {
            Some(&known) if known > 0.0 => known,
            _ => self.work_out(whole),
        }
    }

    #[cold]
    fn work_out(&mut self, whole: u32) -> f64 {
        let power = (1.0 + f64::from(whole)).powf(self.exponent);
        if let Some(known) = self.known.get_mut(whole as usize) {
            *known = power;
        }
        power
    }
}

fn powers(values: &[f64], exponent: f64) -> Result<Vec<f64>> {
    let mut power = Power::new(exponent);
    buffer::collect(values.iter().map(|&value| power.of(value)))
}

/// The greatest value, or 0. Lanes keep the comparisons from waiting on each other.
fn greatest(values: &[f64]) -> f64 {
    let larger = |top: f64, &value: &f64| if value > top { value } else { top };
    let (chunks, rest) = values.as_chunks::<8>();
    let tops = chunks.iter().fold([0.0; 8], |tops, chunk| std::array::from_fn(|lane| larger(tops[lane], &chunk[lane])));
    tops.iter().chain(rest).fold(0.0, larger)
}

/// The reciprocal, but 0 for 0.
fn inverse(value: f64) -> f64 {
    if value > 0.0 { value.recip() } else { 0.0 }
}
