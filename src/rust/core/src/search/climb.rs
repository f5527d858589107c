//! The search proper: relocations all over the solution, then rounds of doubtful trials.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rand::RngExt;

use super::move_costs::MoveCosts;
use super::relocate::{self, Daring};
use super::trial::{Trial, Trials};
use super::{BETTER, MANY_CENTRES, MANY_COLUMNS, TO_CONVERGENCE, converge, is_better, is_codebook};
use crate::algorithm::assignment::Rule;
use crate::data::Rows;
use crate::family::Family;
use crate::random::Generator;
use crate::solution::Solution;
use crate::{Centres, Result, Runtime};

/// Work is counted in runs over all rows. One unit of effort buys this many.
const RUNS_PER_EFFORT: f64 = 3.0;
const MOST_RUNS_PER_EFFORT: f64 = 80.0;
const LEAST_WORK_PER_EFFORT: f64 = 1e6;

/// A round's trials start from the same solution, and so can run side by side.
const RUNS_PER_ROUND: f64 = 1.5;

/// Converging again from nearly the same centres takes about half a run.
const RUNS_PER_POLISH: f64 = 0.5;

/// Clusters that lose less than this share by being split spread in many directions. Trials then gain under a
/// thousandth, so the first unit of effort only buys relocations.
const SPLIT_GAIN_IN_MANY_DIRECTIONS: f64 = 0.2;

/// What a run on `count` of the rows costs, for each column. With many columns, bounds on groups of centres spare
/// it all but so many.
fn work(rows: &impl Rows, count: usize, clusters: usize) -> f64 {
    let in_reach = if rows.dim() >= MANY_COLUMNS { clusters.min(MANY_CENTRES) } else { clusters };
    count as f64 * (in_reach + 30) as f64
}

/// How effort is spent.
struct Pace {
    /// How many runs its first unit buys, and each later one.
    first_unit: f64,
    later_unit: f64,
    /// No trials begin with so few runs left.
    kept_from_trials: f64,
    /// A step that gains this share is free, so that gross faults are mended at any effort.
    free_gain: f64,
    /// The relocations to try, in this order.
    darings: &'static [Daring],
}

impl Pace {
    /// Small data has many optima that lie close together, and its runs are cheap, so there every unit buys
    /// more. The first does so only with many clusters.
    fn new<R: Rows, F: Family<R>>(rows: &R, start: &Solution, costs: &MoveCosts) -> Self {
        let (clusters, is_codebook) = (start.centres.count(), is_codebook::<R, F>(rows, start.centres.count()));
        let least_runs = LEAST_WORK_PER_EFFORT / work(rows, rows.count(), clusters);
        let later_unit = least_runs.clamp(RUNS_PER_EFFORT, MOST_RUNS_PER_EFFORT);
        let darings: &[Daring] = if is_codebook { &[Daring::BOLD, Daring::SURE] } else { &[Daring::SURE] };
        let split_gains: f64 = costs.clusters.iter().map(|cluster| cluster.split.gain).sum();
        if is_codebook && split_gains < SPLIT_GAIN_IN_MANY_DIRECTIONS * start.total {
            let first_unit = RUNS_PER_POLISH;
            return Self { first_unit, later_unit, kept_from_trials: first_unit, free_gain: 0.003, darings };
        }
        let first_unit = (2.0 * least_runs).min(clusters as f64 / 4.0).clamp(RUNS_PER_EFFORT, 2.0 * RUNS_PER_EFFORT);
        Self { first_unit, later_unit, kept_from_trials: 0.0, free_gain: 0.01, darings }
    }
}

/// A solution that is better than `start`, if one turns up. The rule must leave no row out.
pub fn climb<R: Rows, F: Family<R>>(
    rows: &R,
    start: &Solution,
    rule: Rule,
    effort: f64,
    generator: &mut Generator,
    runtime: &Runtime,
) -> Result<Option<Solution>> {
    if effort <= 0.0 {
        return Ok(None);
    }
    let full_run = work(rows, rows.count(), start.centres.count());
    let mut costs = MoveCosts::new::<R, F>(rows, start, None, generator.random(), runtime)?;
    let Pace { first_unit, later_unit, kept_from_trials, free_gain, darings } = Pace::new::<R, F>(rows, start, &costs);
    let mut runs_left = effort.min(1.0) * first_unit + (effort - 1.0).max(0.0) * later_unit;
    let (mut best, mut was_hopeless) = (None, false);
    while let Some(trials) = Trials::new(&costs) {
        let current = best.as_ref().unwrap_or(start);
        let mut first = Some(trials.likeliest());
        let relocations = darings.iter().map(|&daring| relocate::all::<R, F>(current, &costs, daring));
        let mut proposals: VecDeque<Centres> = relocations.filter_map(Result::transpose).collect::<Result<_>>()?;
        // That forfeits one unit of effort, which is all of the default.
        if costs.is_hopeless() && !std::mem::replace(&mut was_hopeless, true) {
            runs_left -= first_unit;
        }
        let found = loop {
            if let Some(centres) = proposals.pop_front() {
                let found = converge::<R, F>(rows, &centres, rule, TO_CONVERGENCE, runtime)?;
                if found.total > current.total * (1.0 - free_gain) {
                    runs_left -= RUNS_PER_POLISH;
                }
                if is_better(&found, current) {
                    break found;
                }
                continue;
            }
            if runs_left <= kept_from_trials {
                return Ok(best);
            }
            let (round, runs) = draw_round(rows, &trials, first.take(), full_run, generator);
            runs_left -= runs;
            proposals.extend(combine_wins::<R, F>(rows, current, rule, &costs, &round, runtime)?);
        };
        let found = best.insert(found);
        if runs_left <= 0.0 {
            break;
        }
        costs = MoveCosts::new::<R, F>(rows, found, Some(&costs), generator.random(), runtime)?;
    }
    Ok(best)
}

/// Some trials, and how many runs they amount to.
fn draw_round(
    rows: &impl Rows,
    trials: &Trials,
    mut first: Option<Trial>,
    full_run: f64,
    generator: &mut Generator,
) -> (Vec<Trial>, f64) {
    let (mut round, mut runs) = (Vec::new(), 0.0);
    while runs < RUNS_PER_ROUND {
        let trial = first.take().unwrap_or_else(|| trials.draw(generator));
        runs += work(rows, trial.rows, trial.region.len()) / full_run;
        round.push(trial);
    }
    (round, runs)
}

/// The centres after the best trials that share no cluster, if any trial gained.
fn combine_wins<R: Rows, F: Family<R>>(
    rows: &R,
    current: &Solution,
    rule: Rule,
    costs: &MoveCosts,
    round: &[Trial],
    runtime: &Runtime,
) -> Result<Option<Centres>> {
    let nanos = round.iter().map(|trial| trial.rows * (60 + 4 * rows.width())).sum();
    let outcomes = runtime.map(round.iter(), nanos, |trial| trial.run::<R, F>(rows, current, rule, costs, runtime))?;
    let mut wins: Vec<_> = round.iter().zip(outcomes).filter_map(|(trial, win)| Some((&trial.region, win?))).collect();
    if wins.is_empty() {
        return Ok(None);
    }
    // Trials often reach the same clusters under other labels. The first then wins, whatever the rounding.
    wins.sort_by_key(|(_, win)| Reverse((win.gain / (BETTER * current.total)) as u64));
    let mut centres = current.centres.try_clone()?;
    let mut touched = vec![false; centres.count()];
    for (region, win) in wins {
        if region.iter().all(|&cluster| !touched[cluster]) {
            for (&cluster, centre) in region.iter().zip(win.centres.iter()) {
                touched[cluster] = true;
                centres[cluster].copy_from_slice(centre);
            }
        }
    }
    Ok(Some(centres))
}
