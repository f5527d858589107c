//! Arthur and Vassilvitskii (2007), "k-means++: the advantages of careful seeding".
//!
//! Each seed is drawn with a chance in proportion to its weight times its squared distance from
//! the seeds so far. The greedy form draws several candidates and keeps the one that gains most.
//!
//! Both are done exactly, though those distances are only kept within brackets. Draws are by rejection,
//! which needs no sum of them, and lets the candidates of later steps be foreseen.

mod bracket;
pub mod envelope;
mod offers;
mod pool;
mod seed_distances;

use self::offers::Screening;
use self::seed_distances::SeedDistances;
use crate::data::Rows;
use crate::family::Family;
use crate::random::Generator;
use crate::{Result, Runtime};

pub fn greedy_candidates(clusters: usize) -> usize {
    2 + (clusters as f64).ln() as usize
}

/// The seeds' rows, in the order drawn.
pub fn choose<R: Rows, F: Family<R>>(
    rows: &R,
    clusters: usize,
    candidates: usize,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Vec<u32>> {
    let first = envelope::draw_by_weight(rows, generator);
    if clusters == 1 {
        return Ok(vec![first]);
    }
    let mut distances = SeedDistances::<R, F::Index>::new(rows, first, candidates, runtime)?;
    let mut screening = Screening::new(&distances, clusters, candidates)?;
    loop {
        let drawn = (0..candidates).map(|_| distances.draw(generator)).collect::<Result<Vec<u32>>>()?;
        let offers = screening.offers(&distances, &drawn, generator)?;
        let winner = distances.best(&drawn, &offers)?;
        if distances.seeds.len() + 1 == clusters {
            distances.seeds.push(winner);
            return Ok(distances.seeds);
        }
        distances.admit(winner)?;
    }
}
