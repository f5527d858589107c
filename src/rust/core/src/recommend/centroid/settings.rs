//! The constants of the method. R supplies their values.

#[derive(Clone, Copy)]
pub struct Settings {
    /// Above 1, a centroid favours rare words more than the mean does.
    pub contrast: f64,
    /// How many readers a centroid is made of.
    pub neighbours: usize,
    /// An item weighs 1 + its audience to minus this power.
    pub damping: f64,
    /// A reader's nearness is divided by 1 + the size of their library to this power.
    pub selectivity: f64,
    /// The penalty on neighbours' weights, in squared lengths of a library.
    pub ridge: f64,
    /// The most that an item can borrow, as a share of the user's best score.
    pub loan: f64,
    /// The same for an item that is likely to be new.
    pub debut: f64,
    /// Kin lend half of that if the fourth powers of their cosines add up to this.
    pub doubt: f64,
    /// How much keywords can multiply a score.
    pub steering: f64,
    pub newcomer: Newcomer,
}

/// How a user with keywords and no history is scored. The term of the readers has weight 1.
#[derive(Clone, Copy)]
pub struct Newcomer {
    /// How many matches of the keywords stand in for a history.
    pub matches: usize,
    /// Matches are chosen by their share of the keywords, times 1 + their audience to this power.
    pub renown: f64,
    /// As for a history, but what the matches lack says less of the user.
    pub ridge: f64,
    /// The weight of either cosine among words.
    pub words: f64,
    /// The weight of the share of the keywords that an item has.
    pub keywords: f64,
    /// The score is multiplied by 1 + the item's audience to this power.
    pub popularity: f64,
    /// That power falls by this times the mean worth of the keywords.
    pub precision: f64,
}
