//! Distance kernels that several algorithms share.
//!
//! The engine screens cheaply and decides exactly. [`screen`] fills [`Scores`] with `f32` squared
//! distances and a worst-case bound on their error, [`Ranking`] picks each row's nearest centres
//! from them, and whatever the bound leaves open goes to the `f64` distances in [`row`].
//! With many centres, the [`quantised`] screen takes the place of the first two.

pub mod column_major;
mod lookup;
pub mod margins;
pub mod pair_distances;
pub mod quantised;
pub mod rank;
pub mod row;
pub mod scan;
pub mod scores;
pub mod screen;

pub use lookup::Lookup;
pub use rank::Ranking;
pub use scores::{BATCH, Scores};
