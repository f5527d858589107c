//! The search proper: all relocations that are sure to gain, then rounds of doubtful trials.

use rand::Rng;

use super::move_costs::MoveCosts;
use super::trial::{Trial, Trials};
use super::{converge, is_better, relocate, TO_CONVERGENCE};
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

/// A step that gains this share is free, so that gross faults are mended at any effort.
const FREE_GAIN: f64 = 0.01;

/// With many columns, bounds on groups of centres spare a run most of those beyond this number.
const CENTRES_IN_REACH: usize = 128;
const MANY_COLUMNS: usize = 96;

/// What a run on `count` of the rows costs, for each column. Sparse rows count as dense, so that both take one path.
fn work(rows: &impl Rows, count: usize, clusters: usize) -> f64 {
    let in_reach = if rows.dim() >= MANY_COLUMNS { clusters.min(CENTRES_IN_REACH) } else { clusters };
    count as f64 * (in_reach + 30) as f64
}

/// How many runs an effort buys. Small data has many optima that lie close together, and its runs
/// are cheap, so there every unit buys more. The first does so only with many clusters.
fn budget(effort: f64, full_run: f64, clusters: usize) -> f64 {
    let first = (2.0 * LEAST_WORK_PER_EFFORT / full_run).min(clusters as f64 / 4.0);
    let first = first.clamp(RUNS_PER_EFFORT, 2.0 * RUNS_PER_EFFORT);
    let later = (LEAST_WORK_PER_EFFORT / full_run).clamp(RUNS_PER_EFFORT, MOST_RUNS_PER_EFFORT);
    effort.min(1.0) * first + (effort - 1.0).max(0.0) * later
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
    let full_run = work(rows, rows.count(), start.centres.count());
    let mut runs_left = budget(effort, full_run, start.centres.count());
    let (mut best, mut costs, mut was_hopeless) = (None, None, false);
    while runs_left > 0.0 {
        let current = best.as_ref().unwrap_or(start);
        let fresh = MoveCosts::new::<R, F>(rows, current, costs.as_ref(), generator.random(), runtime)?;
        let costs = &*costs.insert(fresh);
        let Some(trials) = Trials::new(costs) else { break };
        let mut first = Some(trials.likeliest());
        let mut proposal = relocate::all_sure::<R, F>(current, costs)?;
        // That forfeits one unit of effort, which is all of the default.
        if costs.is_hopeless() && !std::mem::replace(&mut was_hopeless, true) {
            runs_left -= budget(1.0, full_run, start.centres.count());
        }
        let found = loop {
            if let Some(centres) = proposal.take() {
                let found = converge::<R, F>(rows, &centres, rule, TO_CONVERGENCE, runtime)?;
                if found.total > current.total * (1.0 - FREE_GAIN) {
                    runs_left -= RUNS_PER_POLISH;
                }
                if is_better(&found, current) {
                    break found;
                }
            }
            if runs_left <= 0.0 {
                return Ok(best);
            }
            let (round, runs) = draw_round(rows, &trials, first.take(), full_run, generator);
            runs_left -= runs;
            proposal = combine_wins::<R, F>(rows, current, rule, costs, &round, runtime)?;
        };
        best = Some(found);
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
    wins.sort_by(|a, b| b.1.gain.total_cmp(&a.1.gain));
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
