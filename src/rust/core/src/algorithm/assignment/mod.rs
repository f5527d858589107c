//! The first half of Lloyd's iteration: rules that turn centres into labels.

mod nearest;
mod sized;
mod ties;
mod trimmed;

pub use nearest::NearestCentre;
pub use sized::SizeLimits;
pub use ties::{scattered_label, spread_ties};
pub use trimmed::trimmed_count;

use self::sized::WithinLimits;
use self::trimmed::Trimmed;
use crate::data::Rows;
use crate::family::Family;
use crate::sums::Move;
use crate::{Centres, Result, Runtime, buffer};

/// Which cluster a row goes to.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Rule {
    #[default]
    Nearest,
    /// The nearest, but for this share of the rows, the furthest, which are [left out](crate::LEFT_OUT).
    Trimmed(f64),
    /// The labels with the least total among those whose clusters keep within these sizes.
    Sized(SizeLimits),
    /// Likewise, with sizes that differ by at most one.
    EqualSizes,
}

impl Rule {
    /// The labels of a first step.
    pub fn labels<R: Rows, F: Family<R>>(self, rows: &R, centres: &Centres, runtime: &Runtime) -> Result<Vec<u32>> {
        if centres.count() == 1 && !matches!(self, Self::Trimmed(_)) {
            return buffer::zeroed(rows.count());
        }
        let mut assignment = self.start::<R, F>(rows.count(), centres.count())?;
        assignment.step(rows, Step { centres: centres.try_clone()?, uncertainty: 0.0, is_first: true }, runtime)?;
        Ok(assignment.finish())
    }

    pub fn start<R: Rows, F: Family<R>>(self, rows: usize, clusters: usize) -> Result<Box<dyn Assignment<R, F>>> {
        Ok(match self {
            Self::Nearest => Box::new(NearestCentre::new(rows)?),
            Self::Trimmed(share) => Box::new(Trimmed::new(rows, clusters, share)?),
            Self::Sized(limits) => Box::new(WithinLimits::new(limits)),
            Self::EqualSizes => Box::new(WithinLimits::new(SizeLimits::equal(rows, clusters))),
        })
    }
}

/// A rule at work on one set of rows, with their labels and whatever speeds up its next step.
pub trait Assignment<R: Rows, F: Family<R>> {
    fn step(&mut self, rows: &R, step: Step, runtime: &Runtime) -> Result<Changes>;

    /// Overrules a row's label until the next step.
    fn overrule(&mut self, row: u32, label: u32);

    fn current(&self) -> &[u32];

    fn finish(self: Box<Self>) -> Vec<u32>;
}

pub struct Step {
    pub centres: Centres,
    /// How far each centre may be from the one that `kmeans()` would have.
    pub uncertainty: f64,
    pub is_first: bool,
}

/// What an assignment step did. The first step, which labels every row, lists no moves.
#[derive(Debug, Default)]
pub struct Changes {
    pub moves: Vec<Move>,
    /// Rows that were left as they were, because the centres are too uncertain to decide them.
    pub doubtful: Vec<u32>,
    /// How many rows were due.
    screened: usize,
}

impl Changes {
    /// The moves from some labels to others. There are none from no labels.
    fn between(before: &[u32], after: &[u32]) -> Self {
        let steps = before.iter().zip(after).zip(0..).map(|((&from, &to), row)| Move { row, from, to });
        Self { moves: steps.filter(|step| step.from != step.to).collect(), ..Self::default() }
    }
}

impl<R: Rows, F: Family<R>> Assignment<R, F> for NearestCentre {
    fn step(&mut self, rows: &R, step: Step, runtime: &Runtime) -> Result<Changes> {
        let seeds = (step.is_first && !F::LOSS_IS_SQUARED).then(|| step.centres.try_clone()).transpose()?;
        let changes = self.assign::<R, F>(rows, step.centres, step.uncertainty, runtime)?;
        if let Some(seeds) = seeds {
            spread_ties::<R, F>(rows, &seeds, self.labels(), runtime)?
                .iter()
                .for_each(|tie| self.relabel(tie.row, tie.to));
        }
        Ok(changes)
    }

    fn overrule(&mut self, row: u32, label: u32) {
        self.relabel(row, label);
    }

    fn current(&self) -> &[u32] {
        self.labels()
    }

    fn finish(self: Box<Self>) -> Vec<u32> {
        self.into_labels()
    }
}
