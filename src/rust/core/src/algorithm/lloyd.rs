//! Lloyd's algorithm: label every row, take new centres, and repeat.
//!
//! The loop is [`iterate`], and serves rows in memory and in shards alike.

use super::Observer;
use super::assignment::{Assignment, Changes, Rule, Step};
use super::refill::refill;
use super::visited::Visited;
use crate::data::{CentreIndex, Rows};
use crate::family::{CentreRule, Family};
use crate::kernel::BATCH;
use crate::nearest::Finder;
use crate::solution::{Convergence, Refined};
use crate::sums::{Move, Sums};
use crate::{Centres, Result, Runtime, buffer};

/// Labelled rows, wherever they lie.
pub trait Clustering {
    /// Labels every row anew.
    fn assign(&mut self, centres: Centres, is_first: bool) -> Result<()>;

    /// Fills the empty clusters, and returns how many there were.
    fn refill(&mut self) -> Result<usize>;

    /// Ends an iteration, and returns whether any label differs from that of the one before.
    fn conclude(&mut self) -> Result<bool>;

    fn centres(&mut self) -> Result<Centres>;
}

/// Iterates until no label changes. `limit` is at least 1.
pub fn iterate<R: Rows, F: Family<R>>(
    clustering: &mut impl Clustering,
    start: Centres,
    limit: u32,
) -> Result<Convergence> {
    let (mut centres, mut refills) = (start, 0);
    for iteration in 1..=limit {
        clustering.assign(centres, iteration == 1)?;
        let refilled = clustering.refill()?;
        refills += refilled;
        let has_changed = clustering.conclude()?;
        if iteration > 1 && !has_changed {
            // A row may leave its cluster, only to be put back. It is then too close to another centre
            // to tell apart, or else the family cannot hold that many clusters.
            let converged = refilled == 0 || F::MINIMISES_LOSS;
            return Ok(Convergence { iterations: iteration, converged, refills });
        }
        centres = clustering.centres()?;
    }
    Ok(Convergence::new(None, limit, refills))
}

pub fn run<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Centres,
    rule: Rule,
    limit: u32,
    observer: Observer,
    runtime: &Runtime,
) -> Result<Refined> {
    let mut clustering = InMemory::<R, F> {
        rows,
        assignment: rule.start(rows.count(), start.count())?,
        sums: Sums::empty(start.count(), rows.dim())?,
        centre_rule: Default::default(),
        moves: Vec::new(),
        refilled: 0,
        // Plain k-means goes round and round wherever `kmeans()` does.
        visited: (F::MINIMISES_LOSS && !(F::IS_KMEANS && rule == Rule::Nearest)).then(Visited::default),
        observer,
        runtime,
    };
    let convergence = iterate::<R, F>(&mut clustering, start.try_clone()?, limit)?;
    Ok(Refined { labels: clustering.assignment.finish(), centres: None, convergence })
}

/// Rows in memory, whose sums follow the rows that move.
struct InMemory<'a, 'o, R: Rows, F: Family<R>> {
    rows: &'a R,
    assignment: Box<dyn Assignment<R, F>>,
    sums: Sums,
    centre_rule: F::CentreRule,
    /// What this iteration's assignment moved, and how many clusters that left empty.
    moves: Vec<Move>,
    refilled: usize,
    visited: Option<Visited>,
    observer: Observer<'o>,
    runtime: &'a Runtime<'a>,
}

impl<R: Rows, F: Family<R>> Clustering for InMemory<'_, '_, R, F> {
    fn assign(&mut self, centres: Centres, is_first: bool) -> Result<()> {
        let Self { rows, assignment, sums, runtime, .. } = self;
        let (rows, clusters) = (*rows, centres.count());
        let uncertainty = if F::IS_KMEANS { sums.uncertainty() } else { 0.0 };
        let mut changes = assignment.step(rows, Step { centres, uncertainty, is_first }, runtime)?;
        if !changes.doubtful.is_empty() {
            *sums = settle_doubts::<R, F>(rows, &mut **assignment, &mut changes, clusters, runtime)?;
        }
        sums.apply(rows, &changes.moves, runtime)?;
        if is_first || sums.is_worn() {
            *sums = Sums::of(rows, assignment.current(), clusters, runtime)?;
        }
        self.visited.iter_mut().for_each(|visited| visited.follow(&changes.moves));
        self.moves = changes.moves;
        Ok(())
    }

    fn refill(&mut self) -> Result<usize> {
        self.refilled = 0;
        if self.sums.has_empty_cluster() {
            let mut labels = buffer::collect(self.assignment.current().iter().copied())?;
            let refilled = refill::<R, F>(self.rows, &mut labels, &mut self.sums, self.runtime)?;
            refilled.iter().for_each(|step| self.assignment.overrule(step.row, step.to));
            self.visited.iter_mut().for_each(|visited| visited.follow(&refilled));
            self.refilled = refilled.len();
        }
        Ok(self.refilled)
    }

    fn conclude(&mut self) -> Result<bool> {
        let labels = self.assignment.current();
        (self.observer)(labels)?;
        if let Some(visited) = &mut self.visited {
            return Ok(visited.are_labels_new());
        }
        Ok(self.moves.len() != self.refilled || self.moves.iter().any(|step| labels[step.row as usize] != step.from))
    }

    fn centres(&mut self) -> Result<Centres> {
        self.centre_rule.centres(self.rows, self.assignment.current(), &self.sums, self.runtime)
    }
}

/// Decides the calls that the rounding of running sums leaves open, with the very means that
/// `kmeans()` would have had. Returns the sums behind those means.
fn settle_doubts<R: Rows, F: Family<R>>(
    rows: &R,
    assignment: &mut dyn Assignment<R, F>,
    changes: &mut Changes,
    clusters: usize,
    runtime: &Runtime,
) -> Result<Sums> {
    let mut before = buffer::collect(assignment.current().iter().copied())?;
    changes.moves.iter().for_each(|step| before[step.row as usize] = step.from);
    let sums = Sums::in_row_order(rows, &before, clusters, runtime)?;
    let index = F::Index::new(runtime.isa, rows, &sums.means()?)?;
    let mut finder = Finder::new(runtime.isa, clusters)?;
    for batch in changes.doubtful.chunks(BATCH) {
        runtime.check()?;
        finder.screen(rows, &index, batch);
        for (lane, &row) in batch.iter().enumerate() {
            let (from, to) = (before[row as usize], finder.nearest(rows, &index, row as usize, lane));
            assignment.overrule(row, to);
            changes.moves.extend((from != to).then_some(Move { row, from, to }));
        }
    }
    Ok(sums)
}
