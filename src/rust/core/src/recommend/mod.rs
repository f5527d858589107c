//! Recommends items to users, from keywords and from what users have seen.
//!
//! Items, words and readers are numbered from 0. Each user is scored in a few vectors that a
//! thread reuses, so nothing ever has a cell for every pair of user and item.

pub mod centroid;
pub mod lexicographic;
mod lists;
pub mod tokens;

pub use lists::Lists;

use crate::{buffer, Result, Runtime};

/// Everything that is known of the items.
pub struct Catalogue<'a> {
    /// The items' words, and after them those that only users have.
    pub words: &'a [&'a str],
    /// Each item's distinct words, in order.
    pub keywords: &'a Lists,
    /// The distinct items that each reader has seen.
    pub libraries: &'a Lists,
}

#[derive(Clone, Copy)]
pub struct User<'a> {
    /// Distinct words, in order.
    pub keywords: &'a [u32],
    pub seen: &'a [u32],
}

/// What a user's list rests on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Basis {
    History,
    Keywords,
    Popularity,
}

/// One user's recommendations, best first.
pub struct Ranking {
    pub basis: Basis,
    pub picks: Vec<Pick>,
}

pub struct Pick {
    pub item: u32,
    /// Higher is better.
    pub score: f64,
    pub reasons: Reasons,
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
pub trait Method: Sync {
    /// Space that a thread reuses from user to user.
    type Scratch;

    fn item_count(&self) -> usize;

    fn scratch(&self) -> Result<Self::Scratch>;

    /// Up to `n` items that are not `barred`, which every seen item is.
    fn rank(
        &self,
        user: User,
        n: usize,
        barred: &[bool],
        scratch: &mut Self::Scratch,
        runtime: &Runtime,
    ) -> Result<(Ranking, Claim)>;
}

/// The items that a user keeps from later users when lists are exclusive. It can hold more than
/// the user's final list.
pub type Claim = Vec<u32>;

/// Ranks up to `n` unseen items for each user. `exclusive` gives an item to one user only,
/// earlier users first.
pub fn recommend<M: Method>(
    method: &M,
    users: &[User],
    n: usize,
    exclusive: bool,
    runtime: &Runtime,
) -> Result<Vec<Ranking>> {
    const NANOS_PER_PAIR: usize = 5;
    let pairs = users.len().saturating_mul(method.item_count());
    // A loop with no work to share runs in order on one thread, as exclusive lists need.
    let nanos = if exclusive { 0 } else { pairs.saturating_mul(NANOS_PER_PAIR) };
    let scratch = || Ok((method.scratch()?, buffer::filled(method.item_count(), false)?));

    runtime.plan(users.len());
    runtime.map_with(users.iter(), nanos, scratch, |(scratch, barred), &user| {
        let newly_barred: Vec<u32> = user.seen.iter().copied().filter(|&item| !barred[item as usize]).collect();
        set_all(barred, &newly_barred, true);
        let (ranking, claim) = method.rank(user, n, barred, scratch, runtime)?;
        set_all(barred, &newly_barred, false);
        if exclusive {
            set_all(barred, &claim, true);
        }
        runtime.advance(1);
        Ok(ranking)
    })
}

fn set_all<T: Copy>(values: &mut [T], positions: &[u32], value: T) {
    for &position in positions {
        values[position as usize] = value;
    }
}
