//! Arthur and Vassilvitskii (2007), "k-means++: the advantages of careful seeding".
//!
//! Each seed is drawn with a chance in proportion to its weight times its squared distance from
//! the seeds so far. The greedy form draws several candidates and keeps the one that gains most.

mod field;
mod gains;

use self::field::Field;
use crate::data::{Rows, Targets};
use crate::family::Family;
use crate::kernel::screen::Panels;
use crate::random::Generator;
use crate::{Result, Runtime};

/// From this many seeds on, it pays to pack the rows for the screen once.
const WORTH_PACKING: usize = 5;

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
    let mut field = Field::new(rows, runtime)?;
    let mut seeds = Vec::with_capacity(clusters);
    while seeds.len() < clusters {
        let tries = if seeds.is_empty() { 1 } else { candidates };
        let drawn: Vec<u32> = (0..tries).map(|_| field.draw(generator, &seeds)).collect();
        let targets = F::Targets::new(runtime.isa, rows, &rows.centres_at(&drawn)?)?;
        let is_last = seeds.len() + 1 == clusters;
        let mut winner = 0;
        if seeds.is_empty() && !is_last {
            field.admit(&targets, winner, None)?;
            let screen = targets.dense_screen(rows).filter(|_| clusters >= WORTH_PACKING);
            field.panels = screen.map(|(screen, data)| Panels::new(screen.viewpoint(), data, runtime)).transpose()?;
        } else if tries > 1 || !is_last {
            let offers = field.offers(&targets)?;
            winner = field.best(&targets, &offers)?;
            if !is_last {
                field.admit(&targets, winner, Some(&offers))?;
            }
        }
        seeds.push(drawn[winner]);
    }
    Ok(seeds)
}
