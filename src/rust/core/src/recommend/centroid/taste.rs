//! A user's two centroids, and how near each item is to them.

use super::readers::{ReaderCentroid, ReaderSpace};
use super::words::WordCentroid;
use super::{Settings, WordIndex, greatest, inverse};
use crate::Result;
use crate::recommend::{Histories, Row, User, Weighted, set_all};

/// More readers than this make an item no better known.
const AMPLE_AUDIENCE: f64 = 50.0;

/// An item's nearness among readers, and the cosines of its title and of its tags.
pub type Terms = [f64; 3];

pub struct Spaces<'a> {
    pub words: &'a WordIndex<'a>,
    pub readers: ReaderSpace<'a>,
    pub settings: Settings,
}

impl<'a> Spaces<'a> {
    pub fn new(words: &'a WordIndex, histories: &'a Histories, settings: Settings) -> Result<Self> {
        Ok(Self { words, readers: ReaderSpace::new(histories, &settings)?, settings })
    }
}

pub struct Taste {
    pub words: WordCentroid,
    pub readers: ReaderCentroid,
    /// Brings the greatest value among readers, of the unseen items, to 1.
    pub scale: f64,
}

impl Taste {
    pub fn new(spaces: &Spaces) -> Result<Self> {
        Ok(Self { words: WordCentroid::new(spaces.words)?, readers: ReaderCentroid::new(&spaces.readers)?, scale: 0.0 })
    }

    /// Places both centroids for the cluster `members`. Seen items are left with no value among readers.
    pub fn place(&mut self, spaces: &Spaces, members: &[Weighted], user: User) -> Result<()> {
        let is_history = liked(user.seen).next().is_some();
        // One word can make most of a short history's centroid. Where its items have readers, trust those instead.
        let audiences = &spaces.readers.histories.audiences;
        let evidence: f64 = members.iter().map(|member| audiences[member.item as usize].min(AMPLE_AUDIENCE)).sum();
        let length = (1.0 + 0.2 * evidence * inverse(members.len() as f64).powi(2)).sqrt().recip();
        self.words.place(spaces.words, members, is_history, spaces.settings.contrast, length);
        let ridge = if is_history { spaces.settings.ridge } else { spaces.settings.newcomer.ridge };
        self.readers.place(&spaces.readers, members, user.reader, &Settings { ridge, ..spaces.settings })?;
        set_all(&mut self.readers.values, user.seen.entries, 0.0);
        self.scale = inverse(greatest(&self.readers.values));
        Ok(())
    }

    pub fn terms<'a>(&'a self, spaces: &'a Spaces) -> impl Iterator<Item = Terms> + 'a {
        let cosines = self.words.cosines(spaces.words);
        self.readers.values.iter().zip(cosines).map(|(value, [title, tags])| [value * self.scale, title, tags])
    }
}

/// The items of a history that pull its centroids.
pub fn liked(seen: Row<'_>) -> impl Iterator<Item = Weighted> {
    seen.weighted().filter(|&(_, weight)| weight > 0.0).map(|(item, weight)| Weighted { item: item as u32, weight })
}

pub fn dot(left: Terms, right: Terms) -> f64 {
    left[0] * right[0] + left[1] * right[1] + left[2] * right[2]
}
