//! Recommends items to users, from keywords and from what users have seen.
//!
//! Items, words and readers are numbered from 0. Each user is scored in a few vectors that a
//! thread reuses, so nothing ever has a cell for every pair of user and item.

pub mod centroid;
mod histories;
pub mod lexicographic;
mod lists;
mod popularity;
pub mod tokens;

use std::cmp::Ordering;

pub use histories::{Histories, ReaderIndex};
pub use lists::{FULL, Lists, Row};
pub use popularity::Popularity;

use crate::shortlist::{Candidate, Shortlist};
use crate::{Result, Runtime, buffer};

#[derive(Clone, Copy)]
pub struct User<'a> {
    /// Distinct words, in order.
    pub keywords: &'a [u32],
    pub seen: Row<'a>,
    /// The user's number among the readers.
    pub reader: Option<usize>,
    /// Items to leave out, which say nothing of the user's taste.
    pub excluded: &'a [u32],
}

/// What a user's list rests on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Basis {
    History,
    Keywords,
    Popularity,
}

/// One user's recommendations.
pub struct Picks {
    pub basis: Basis,
    /// Best first.
    pub picks: Vec<Pick>,
    /// Items that were picked at first and then dropped. Exclusive lists withhold these too.
    pub dropped: Vec<u32>,
}

#[derive(Default)]
pub struct Pick {
    pub item: u32,
    /// Higher is better.
    pub score: f64,
    pub reasons: Reasons,
    /// The seen item that did most for the pick.
    pub because: Option<u32>,
}

/// The few words that explain a pick.
#[derive(Default)]
pub struct Reasons {
    words: [u32; 5],
    len: u8,
}

impl Reasons {
    pub fn words(&self) -> &[u32] {
        &self.words[..self.len.into()]
    }
}

impl FromIterator<u32> for Reasons {
    /// Keeps the first words, as many as fit.
    fn from_iter<I: IntoIterator<Item = u32>>(words: I) -> Self {
        let mut reasons = Self::default();
        for (slot, word) in reasons.words.iter_mut().zip(words) {
            *slot = word;
            reasons.len += 1;
        }
        reasons
    }
}

/// A way to rank the items for one user.
pub trait Ranker: Sync {
    /// Space that a thread reuses from user to user.
    type Scratch;

    fn scratch(&self) -> Result<Self::Scratch>;

    /// Up to `n` items that are not `barred`, which every seen item is.
    fn rank(
        &self,
        user: User,
        n: usize,
        barred: &[bool],
        scratch: &mut Self::Scratch,
        runtime: &Runtime,
    ) -> Result<Picks>;
}

/// What a call asks for all of its users.
pub struct Request<'a> {
    /// The most items for a user.
    pub n: usize,
    /// For each item, whether it is off offer.
    pub withheld: &'a [bool],
    /// Whether to give an item to one user only, earlier users first.
    pub exclusive: bool,
}

/// Ranks unseen items for each user.
pub fn recommend(ranker: &impl Ranker, users: &[User], request: &Request, runtime: &Runtime) -> Result<Vec<Picks>> {
    const NANOS_PER_PAIR: usize = 5;
    let &Request { n, withheld, exclusive } = request;
    let pairs = users.len().saturating_mul(withheld.len());
    // A loop with no work to share runs in order on one thread, as exclusive lists need.
    let nanos = if exclusive { 0 } else { pairs.saturating_mul(NANOS_PER_PAIR) };
    let scratch = || Ok((ranker.scratch()?, buffer::collect(withheld.iter().copied())?));

    runtime.plan(users.len());
    runtime.map_with(users.iter(), nanos, scratch, |(scratch, barred), &user| {
        let unwanted = user.seen.entries.iter().chain(user.excluded).copied();
        let newly_barred: Vec<u32> = unwanted.filter(|&item| !barred[item as usize]).collect();
        set_all(barred, &newly_barred, true);
        let found = ranker.rank(user, n, barred, scratch, runtime)?;
        set_all(barred, &newly_barred, false);
        if exclusive {
            set_all(barred, &found.dropped, true);
            found.picks.iter().for_each(|pick| barred[pick.item as usize] = true);
        }
        runtime.advance(1);
        Ok(found)
    })
}

fn set_all<T: Copy>(values: &mut [T], positions: &[u32], value: T) {
    for &position in positions {
        values[position as usize] = value;
    }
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
