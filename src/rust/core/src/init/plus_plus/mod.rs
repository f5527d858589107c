//! Arthur and Vassilvitskii (2007), "k-means++: the advantages of careful seeding".
//!
//! Each seed is drawn with a chance in proportion to its weight times its squared distance from
//! the seeds so far. The greedy form draws several candidates and keeps the one that gains most.

mod gains;
mod rounded;
mod seed_distances;

use self::seed_distances::SeedDistances;
use crate::data::{CentreIndex, Rows};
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
    let mut seed_distances = SeedDistances::new(rows, runtime)?;
    let mut seeds = Vec::with_capacity(clusters);
    while seeds.len() < clusters {
        let tries = if seeds.is_empty() { 1 } else { candidates };
        let drawn: Vec<u32> = (0..tries).map(|_| seed_distances.draw(generator, &seeds)).collect();
        let index = F::Index::new(runtime.isa, rows, &rows.centres_at(&drawn)?)?;
        let is_last = seeds.len() + 1 == clusters;
        let mut winner = 0;
        if seeds.is_empty() && !is_last {
            seed_distances.admit(&index, winner, None)?;
            seed_distances.pack(&index, clusters)?;
        } else if tries > 1 || !is_last {
            let offered = seed_distances.candidate_gains(&index)?;
            winner = seed_distances.best(&index, &offered)?;
            if !is_last {
                seed_distances.admit(&index, winner, Some(&offered))?;
            }
        }
        seeds.push(drawn[winner]);
    }
    Ok(seeds)
}
