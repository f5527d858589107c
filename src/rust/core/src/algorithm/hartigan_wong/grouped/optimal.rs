//! The optimal pass, a window of rows at a time.

use std::ops::Range;

use super::Grouped;
use super::outlook::{Outlook, Verdict};
use super::tracked_means::{TrackedMeans, centres};
use crate::algorithm::drift::DUE;
use crate::algorithm::hartigan_wong::optimal::{Contenders, Halt, OptimalFilter, is_eligible};
use crate::algorithm::hartigan_wong::state::State;
use crate::data::{CentreIndex, Rows};
use crate::kernel::quantised::{Erosion, Goal, Interval, Shortlists, Wear, probes};
use crate::simd::Precision;
use crate::{Centres, Result, Runtime};

/// The rows of a block, which is one task.
const HEIGHT: usize = 192;

/// Threads look this much further than the cheapest cluster, whose cost may rise within the window.
const STRETCH: f32 = 1.004;

/// A window is kept so short that about this many clusters move in it, as each may have to be measured.
const MOVERS: usize = 96;

/// The rows that threads have prepared, and what has happened since.
pub struct Window {
    rows: Range<usize>,
    blocks: usize,
    verdicts: Vec<Verdict>,
    /// The clusters that have moved in this window, each with its group and its wear.
    adrift: Vec<(u32, u32, Wear)>,
    /// Each cluster's place in that list.
    places: Vec<Option<u32>>,
    /// Each cluster's wear in this pass before this window, and that from the start of the last pass to
    /// the start of this one.
    current: Vec<Wear>,
    earlier: Vec<Wear>,
    /// The means and the roots of their join factors when the last pass ended.
    resting: Option<(Centres, Vec<f32>)>,
    /// The clusters that the sweep has measured for a row, and then those that contend for it.
    contenders: Vec<(u32, Interval)>,
    scans_per_row: usize,
}

impl Window {
    pub fn new(clusters: usize) -> Self {
        Self {
            rows: 0..0,
            blocks: 1,
            verdicts: Vec::new(),
            adrift: Vec::new(),
            places: vec![None; clusters],
            current: vec![Wear::NONE; clusters],
            earlier: vec![Wear::NONE; clusters],
            resting: None,
            contenders: Vec::new(),
            scans_per_row: clusters,
        }
    }

    fn close(&mut self) {
        for (cluster, _, wear) in self.adrift.drain(..) {
            self.current[cluster as usize] = self.current[cluster as usize].then(wear);
            self.places[cluster as usize] = None;
        }
    }
}

impl Grouped<'_> {
    /// Must come before each pass. The quick stage counts as one leg, however the means wandered in it.
    pub fn erode<R: Rows>(&mut self, state: &State<R>, runtime: &Runtime) -> Result<()> {
        self.means.lay_out(&state.partition, runtime)?;
        let Some((resting, joins)) = self.window.resting.take() else { return Ok(()) };
        let (means, centres) = (&self.means, centres(&state.partition));
        for (cluster, (earlier, current)) in self.window.earlier.iter_mut().zip(&mut self.window.current).enumerate() {
            let drift = Wear::drift_between(runtime.isa, &resting[cluster], &centres[cluster], means.points.unit());
            let leg = Wear::new(means.tracks[cluster].roots.join / joins[cluster], drift);
            *earlier = std::mem::replace(current, Wear::NONE).then(leg);
        }
        let slack_of = |row: usize| {
            let runner_up = state.runners_up[row];
            let reach = means.cost(runner_up, means.distance(row, runner_up)).high;
            self.bounds_of(row).map(move |bound| bound - reach)
        };
        let slack: Vec<f32> = probes(self.outlooks.len()).flat_map(slack_of).collect();
        self.erosion =
            Some(Erosion::new(means.points, &means.grouped, centres, &self.window.earlier, &slack, runtime)?);
        Ok(())
    }

    /// Must come after each pass.
    pub fn rest<R: Rows>(&mut self, state: &State<R>) -> Result<()> {
        self.window.close();
        let joins = self.means.tracks.iter().map(|track| track.roots.join).collect();
        self.window.resting = Some((centres(&state.partition).try_clone()?, joins));
        Ok(())
    }

    /// Where a row's first bound is, and how far apart its bounds are.
    #[inline(always)]
    fn place_of(&self, row: usize) -> (usize, usize) {
        let first = row / HEIGHT * HEIGHT;
        let height = Shortlists::height(HEIGHT.min(self.outlooks.len() - first));
        (first * self.means.grouped.groups().len() + row - first, height)
    }

    fn bounds_of(&self, row: usize) -> impl Iterator<Item = f32> {
        let (start, height) = self.place_of(row);
        self.bounds[start..].iter().step_by(height).take(self.means.grouped.groups().len()).copied()
    }

    fn open_window<R: Rows>(&mut self, state: &State<R>, first: usize, runtime: &Runtime) -> Result<()> {
        let Self { means, outlooks, bounds, erosion, window, margins, .. } = self;
        let (threads, groups) = (runtime.free_threads(), means.grouped.groups().len());
        let wanted = (window.blocks * MOVERS / (window.adrift.len() + 1)).min(2 * window.blocks);
        window.blocks = wanted.clamp(2 * threads - 1, 32 * threads).next_multiple_of(threads);
        window.close();
        window.rows = first..outlooks.len().min(first + window.blocks * HEIGHT);
        window.verdicts.resize(window.rows.len(), Verdict { limit: 0.0, runner_up: None });
        means.lay_out(&state.partition, runtime)?;

        let worst = |members: &[u32]| members.iter().fold(Wear::NONE, |worst, &j| worst.or(window.current[j as usize]));
        let wears: Vec<Wear> = means.grouped.groups().map(worst).collect();
        let has_moved = |cluster: usize| window.earlier[cluster] != Wear::NONE || window.current[cluster] != Wear::NONE;
        let survey = Survey { state, means, erosion: erosion.as_ref(), wears: &wears, has_moved };
        let rows =
            outlooks[window.rows.clone()].chunks_mut(HEIGHT).zip(margins[window.rows.clone()].chunks_mut(HEIGHT));
        let blocks =
            rows.zip(window.verdicts.chunks_mut(HEIGHT)).zip(bounds[first * groups..].chunks_mut(HEIGHT * groups));
        let goal = Goal { stretch: STRETCH, ..Goal::nearest(1) };
        let scans = runtime.map_with(
            blocks.enumerate(),
            window.rows.len() * (250 + (window.scans_per_row + 2) * means.grouped.nanos_per_scan()),
            || Shortlists::new(means.points, &means.grouped, goal, runtime),
            |shortlists, (block, (((outlooks, margins), verdicts), bounds))| {
                survey.run(shortlists, Block { first: first + block * HEIGHT, outlooks, verdicts, margins, bounds })?;
                Ok(std::mem::take(&mut shortlists.scans))
            },
        )?;
        window.scans_per_row = scans.iter().sum::<usize>() / window.rows.len();
        Ok(())
    }

    /// A row's new runner-up, if it certainly stays. Otherwise the window has its contenders.
    #[inline(always)]
    fn step<R: Rows>(&mut self, state: &State<R>, row: usize) -> Option<u32> {
        let ((start, height), own) = (self.place_of(row), state.partition.labels[row]);
        let Self { means, window, bounds, .. } = self;
        let (mut outlook, mut verdict) = (self.outlooks[row], window.verdicts[row - window.rows.start]);
        let is_adrift = |cluster: usize| window.places[cluster].is_some();
        if !window.adrift.is_empty() && outlook.entries().any(|(cluster, _)| is_adrift(cluster as usize)) {
            outlook.refresh(means, row, is_adrift);
            verdict = judge(state, means, row, &outlook, &[]);
        }

        let (limit, measured) = (verdict.limit, &mut window.contenders);
        measured.clear();
        let mut measure = |cluster: u32| {
            if !outlook.has(cluster) && is_eligible(state, row, cluster as usize) {
                let distance = means.distance(row, cluster);
                if means.cost(cluster, distance).low <= limit {
                    measured.push((cluster, distance));
                }
            }
        };
        let bound = |group: usize| bounds[start + group * height];
        if outlook.rest <= limit {
            let within = means.grouped.groups().enumerate().filter(|&(group, _)| bound(group) <= limit);
            within.for_each(|(_, members)| members.iter().copied().for_each(&mut measure));
        }
        for &(cluster, group, wear) in &window.adrift {
            let bound = bound(group as usize);
            if wear.apply(bound) <= limit && bound > limit {
                measure(cluster);
            }
        }
        if !measured.is_empty() {
            verdict = judge(state, means, row, &outlook, measured);
        }

        if verdict.runner_up != window.verdicts[row - window.rows.start].runner_up {
            self.margins[row] = DUE;
        }
        if verdict.runner_up.is_none() {
            measured.extend(outlook.entries().filter(|&(j, _)| j != own && is_eligible(state, row, j as usize)));
            measured.retain(|&(cluster, distance)| means.cost(cluster, distance).low <= verdict.limit);
        }
        verdict.runner_up
    }
}

/// Weighs the clusters of a row's outlook, and `further` ones that are eligible.
#[inline(always)]
fn judge<R: Rows>(
    state: &State<R>,
    means: &TrackedMeans,
    row: usize,
    outlook: &Outlook,
    further: &[(u32, Interval)],
) -> Verdict {
    let own = state.partition.labels[row];
    let others = outlook.entries().filter(|&(cluster, _)| cluster != own && is_eligible(state, row, cluster as usize));
    Verdict::of(means, (own, outlook.distance(own)), others.chain(further.iter().copied()))
}

impl<R: Rows> OptimalFilter<R> for Grouped<'_> {
    fn begin_pass(&mut self, _: &mut State<R>) {
        self.window.rows = 0..0;
    }

    fn advance(&mut self, state: &mut State<R>, from: usize, runtime: &Runtime) -> Result<Halt> {
        if from == self.window.rows.end {
            self.open_window(state, from, runtime)?;
        }
        for row in from..self.window.rows.end {
            if state.partition.is_alone(state.partition.labels[row] as usize, 1.0) {
                self.margins[row] = DUE;
                continue;
            }
            match self.step(state, row) {
                Some(runner_up) => state.runners_up[row] = runner_up,
                None => {
                    let later = self.window.verdicts[row + 1 - self.window.rows.start..].iter().take(32);
                    let next = later.zip(row + 1..).find(|(verdict, _)| verdict.runner_up.is_none());
                    next.inspect(|&(_, next)| state.partition.rows.prefetch(next));
                    return Ok(Halt { row, is_in_doubt: true });
                }
            }
        }
        Ok(Halt { row: self.window.rows.end, is_in_doubt: false })
    }

    fn list_contenders(&self, state: &State<R>, row: usize, contenders: &mut Contenders) {
        let measure = |cluster: usize| (cluster, state.partition.means.quick(state.partition.rows, row, cluster));
        contenders.extend(self.window.contenders.iter().map(|&(cluster, _)| measure(cluster as usize)));
    }

    fn note_transfer(&mut self, state: &State<R>, clusters: [usize; 2]) {
        let Window { adrift, places, .. } = &mut self.window;
        for cluster in clusters {
            let wear = self.means.follow(&state.partition, cluster);
            let place = *places[cluster].get_or_insert_with(|| {
                adrift.push((cluster as u32, self.means.grouped.group_of(cluster as u32) as u32, Wear::NONE));
                adrift.len() as u32 - 1
            });
            adrift[place as usize].2 = adrift[place as usize].2.then(wear);
        }
    }
}

struct Block<'a> {
    first: usize,
    outlooks: &'a mut [Outlook],
    verdicts: &'a mut [Verdict],
    margins: &'a mut [f32],
    bounds: &'a mut [f32],
}

/// What threads do for a window, while the means stand still.
struct Survey<'a, 's, R: Rows, F> {
    state: &'a State<'s, R>,
    means: &'a TrackedMeans<'a>,
    erosion: Option<&'a Erosion>,
    /// Each group's wear in this pass.
    wears: &'a [Wear],
    /// Whether a cluster may have moved since a row's last turn.
    has_moved: F,
}

impl<R: Rows, F: Fn(usize) -> bool> Survey<'_, '_, R, F> {
    fn run(&self, shortlists: &mut Shortlists, block: Block) -> Result<()> {
        let (Self { state, means, .. }, Block { first, outlooks, verdicts, margins, bounds }) = (self, block);
        let height = Shortlists::height(outlooks.len());
        let pair_of = |row: usize| [state.partition.labels[row], state.runners_up[row]];
        let admit = |outlook: &mut Outlook, bounds: &mut [f32], row: usize, cluster: u32, distance: Interval| {
            if let Some((dropped, distance)) = outlook.admit(means, cluster, distance, pair_of(row)) {
                means.grouped.cover(dropped, means.cost(dropped, distance).low, &mut bounds[row - first..], height);
            }
        };
        shortlists.begin(first, outlooks.len());
        self.erosion.inspect(|erosion| shortlists.erode(erosion, bounds));
        shortlists.wear(self.wears, bounds);
        for (outlook, row) in outlooks.iter_mut().zip(first..) {
            means.points.prefetch(Precision::Short, (row + 2).min(means.points.count() - 1));
            outlook.refresh(means, row, &self.has_moved);
            let pair @ [own, _] = pair_of(row);
            for cluster in pair {
                if !outlook.has(cluster) {
                    admit(outlook, bounds, row, cluster, means.distance(row, cluster));
                }
            }
            let verdict @ Verdict { limit, .. } = judge(state, means, row, outlook, &[]);
            verdicts[row - first] = verdict;
            // A cheaper cluster only shortens the reach if it is eligible, as all are when the own is live.
            let tightens = is_eligible(state, row, own as usize);
            shortlists.aim(row - first, limit * STRETCH, own, outlook.clusters, tightens);
        }
        shortlists.scan(bounds)?;
        shortlists.drain(bounds, |at, contenders, bounds| {
            let (outlook, row, mut limit) = (&mut outlooks[at], first + at, verdicts[at].limit);
            let known = outlook.clusters;
            for contender in contenders.iter().filter(|contender| !known.contains(&contender.centre)) {
                let cluster = contender.centre;
                if contender.distance.low > limit * STRETCH {
                    means.grouped.cover(cluster, contender.distance.low, &mut bounds[at..], height);
                    continue;
                }
                let distance = means.distance(row, cluster);
                if is_eligible(state, row, cluster as usize) {
                    limit = limit.min(means.cost(cluster, distance).high);
                }
                admit(outlook, bounds, row, cluster, distance);
            }
            verdicts[at] = judge(state, means, row, outlook, &[]);
        })?;
        let rests = shortlists.least_bounds(bounds);
        for (at, outlook) in outlooks.iter_mut().enumerate() {
            let margin = |clusters: [u32; 2]| means.margin(clusters, clusters.map(|cluster| outlook.distance(cluster)));
            margins[at] =
                verdicts[at].runner_up.map_or(DUE, |other| margin([state.partition.labels[first + at], other]));
            outlook.rest = rests[at];
        }
        Ok(())
    }
}
