//! Reads R's description of the starts, and draws them from R's generator.

use extendr_api::prelude::*;
use rkmeans_core::data::{distinct, Rows};
use rkmeans_core::init::{Dice, Seeder, Seeding, Start};
use rkmeans_core::{Error, Runtime};

use crate::failure::Outcome;
use crate::values::{self, field, optional};

/// R's `draw_samples()`.
pub struct RDice(Function);

impl Dice for RDice {
    fn sample(&mut self, population: usize, size: usize, times: usize) -> rkmeans_core::Result<Vec<u32>> {
        let draws = self.0.call(pairlist!(population as i32, size as i32, times as i32));
        // R has already shown why the call failed.
        draws.ok().and_then(|draws| values::indexes(&draws).ok()).ok_or(Error::Interrupted)
    }
}

/// The list that R's `as_starts()` makes.
pub struct Starts {
    pub seeding: Seeding,
    pub count: usize,
    pub dice: RDice,
    given: Robj,
}

impl Starts {
    pub fn new(starts: &List) -> Outcome<Self> {
        let seeding = match field(starts, "init").as_str() {
            Some("kmeans++") => {
                Seeding::PlusPlus { candidates: optional(&field(starts, "candidates"), values::count)? }
            }
            Some("partition") => Seeding::Partition,
            _ => Seeding::Random,
        };
        let (count, dice) = (values::count(&field(starts, "nstart"))?, RDice(field(starts, "draw").try_into()?));
        Ok(Self { seeding, count, dice, given: field(starts, "centers") })
    }

    pub fn make(&mut self, rows: &impl Rows, clusters: usize, runtime: &Runtime) -> Outcome<Vec<Start>> {
        if self.given.is_null() {
            return Ok(Seeder::new(rows, self.seeding).starts(clusters, self.count, &mut self.dice, runtime)?);
        }
        distinct::require(rows, clusters)?;
        Ok(vec![Start::Given(rows.frame().enter(values::matrix(&self.given)?)?)])
    }
}
