//! Reads R's description of the starts, and draws them from R's generator.

use extendr_api::prelude::*;
use rkmeans_core::data::{distinct, Rows};
use rkmeans_core::init::{Seeder, Seeding, Start};
use rkmeans_core::Runtime;

use crate::failure::Outcome;
pub use crate::sampler::RSampler;
use crate::values::{self, field, optional};

/// The list that R's `as_starts()` makes.
pub struct Starts {
    pub seeding: Seeding,
    pub count: usize,
    pub sampler: RSampler,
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
        let (count, sampler) = (values::count(&field(starts, "nstart"))?, RSampler::default());
        Ok(Self { seeding, count, sampler, given: field(starts, "centers") })
    }

    pub fn make(&mut self, rows: &impl Rows, clusters: usize, runtime: &Runtime) -> Outcome<Vec<Start>> {
        if self.given.is_null() {
            return Ok(Seeder::new(rows, self.seeding).starts(clusters, self.count, &mut self.sampler, runtime)?);
        }
        distinct::require(rows, clusters)?;
        Ok(vec![Start::Given(rows.frame().enter(values::matrix(&self.given)?)?)])
    }
}
