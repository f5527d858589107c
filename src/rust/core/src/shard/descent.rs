//! Lloyd's algorithm over a pool, which reads only when its [`Window`] no longer serves.

use super::layout::ROWS_CHANGED;
use super::momentum::Momentum;
use super::window::Window;
use super::{Labelling, Parcel, Pool, Request, Settings, Shard, Space, Task};
use crate::algorithm::lloyd::{self, Clustering};
use crate::algorithm::refill::fill_empty_clusters;
use crate::data::Rows;
use crate::distance::with_family;
use crate::family::Family;
use crate::solution::{Convergence, accurate_sum, with_scatter_of_means};
use crate::sums::{ClusterStats, Sums};
use crate::{Centres, LEFT_OUT, Model, Result, Runtime, buffer, with_rows};

/// The share of the capacity that a margin aims to fill. The pilot's estimate is some 10% off.
const FILL: f64 = 0.75;

/// A quantile of the pilot is trusted from this many rows on. Below, margins are taken to be evenly spread.
const TRUSTED_RANK: f64 = 100.0;

pub struct Descent<'a> {
    pool: &'a mut dyn Pool,
    space: &'a Space<'a>,
    pilot: &'a Shard,
    settings: &'a Settings,
    runtime: &'a Runtime<'a>,
    /// With the `refilled` rows, this fixes the labels that `sums` add up.
    labelling: Labelling,
    refilled: Vec<Refilled>,
    sums: Sums,
    /// Those of the iteration before.
    former_sums: Option<Sums>,
    /// The mean of all rows in the first pass.
    grand_mean: Option<Centres>,
    window: Option<Window>,
    /// Whether labels may have changed, whatever the sums say.
    has_moved: bool,
    momentum: Momentum,
    fill: f64,
    /// The median distance of the pilot's rows from their centres.
    typical: f64,
}

/// A row that was moved into an empty cluster. It is known by its values, since a table may have no order.
struct Refilled {
    row: Parcel,
    position: Option<usize>,
    from: usize,
    to: usize,
}

impl<'a> Descent<'a> {
    pub fn new(
        pool: &'a mut dyn Pool,
        space: &'a Space,
        pilot: &'a Shard,
        settings: &'a Settings,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let sums = Sums::empty(settings.clusters, space.frame().dim())?;
        Ok(Self {
            pool,
            space,
            pilot,
            settings,
            runtime,
            labelling: Labelling { centres: sums.means()?, spreads_ties: false },
            refilled: Vec::new(),
            sums,
            former_sums: None,
            grand_mean: None,
            window: None,
            has_moved: false,
            momentum: Momentum::default(),
            fill: FILL,
            typical: 0.0,
        })
    }

    pub fn run(mut self, start: Centres) -> Result<Model> {
        fn iterate<R: Rows, F: Family<R>>(_: &R, descent: &mut Descent, start: Centres) -> Result<Convergence> {
            lloyd::iterate::<R, F>(descent, start, descent.settings.max_iterations)
        }
        if start.count() == 1 {
            self.assign(start, true)?;
            return self.finish(Convergence::AT_ONCE);
        }
        let convergence = with_family!(self.space.template, |rows, F| iterate::<_, F>(rows, &mut self, start))?;
        self.finish(convergence)
    }

    /// Makes a pass, and keeps the close rows unless a next `step` would use up their margin.
    fn read(&mut self, step: f64) -> Result<()> {
        (self.window, self.has_moved) = (None, false);
        let most = self.settings.capacity(self.space.layout);
        let affordable = if self.settings.clusters > 1 { self.affordable_margin(most)? } else { 0.0 };
        let mut margin = if step < affordable { affordable } else { 0.0 };
        let window = loop {
            match Window::read(self.pool, self.space, &self.labelling, margin, most, self.runtime)? {
                Some(window) => break window,
                None => (margin, self.fill) = (0.0, self.fill / 2.0),
            }
        };
        self.sums = window.sums();
        // Scattered rows are not at their nearest centres.
        self.window = (!self.labelling.spreads_ties).then_some(window);
        self.check_grand_mean()
    }

    /// Labels the close rows anew.
    fn follow(&mut self) -> Result<()> {
        let window = self.window.as_mut().expect("a pass has left a window");
        self.has_moved = window.follow(&self.labelling.centres, self.runtime)? > 0;
        self.sums = window.sums();
        Ok(())
    }

    /// A start of our own has no course to keep to. The total falls even while the other rows lag, so the next pass
    /// waits until the close rows have come to rest.
    fn run_ahead(&mut self) -> Result<()> {
        for _ in 0..self.settings.max_iterations {
            self.follow()?;
            if !self.has_moved || self.sums.has_empty_cluster() || self.is_within_tolerance()? {
                break;
            }
            self.labelling.centres = self.centres()?;
        }
        // Under other distances, not every point is a centre.
        let is_kmeans = self.space.layout.geometry.distance().is_kmeans();
        let has_leapt = is_kmeans && self.momentum.carry(&mut self.labelling.centres)?;
        self.read(0.0)?;
        self.has_moved = has_leapt;
        Ok(())
    }

    /// The margin within which the pilot expects as many rows as may be kept.
    fn affordable_margin(&mut self, capacity: usize) -> Result<f64> {
        let distances = self.pilot.distances(&self.labelling.centres, self.runtime)?;
        let ranked = |rank: usize, value: fn(&[f64; 2]) -> f64| -> Result<f64> {
            Ok(*buffer::collect(distances.iter().map(value))?.select_nth_unstable_by(rank, f64::total_cmp).1)
        };
        self.typical = ranked(distances.len() / 2, |[near, _]| *near)?;
        let share = capacity as f64 / self.space.layout.rows as f64;
        if share >= 1.0 {
            return Ok(f64::MAX);
        }
        let rank = self.fill * share * distances.len() as f64;
        let trusted = rank.max(TRUSTED_RANK).min(distances.len() as f64 - 1.0);
        let affordable = ranked(trusted as usize, |[near, far]| far - near)? * (rank / trusted).min(1.0);
        // Among groups that lie apart, a searched start hardly moves, and rows would travel for nothing.
        let is_searched = self.settings.start.is_none() && self.grand_mean.is_none() && self.typical > 0.0;
        Ok(if is_searched { affordable.min(self.typical / 2.0) } else { affordable })
    }

    /// Rows that differ from pass to pass would never let the centres rest.
    fn check_grand_mean(&mut self) -> Result<()> {
        let mean = undivided(&self.sums)?.means()?;
        let means = self.sums.means()?;
        let first = self.grand_mean.get_or_insert_with(|| mean.clone());
        let is_same = |column: usize| {
            let size = means.iter().fold(self.typical, |size, mean| size.max(mean[column].abs()));
            (mean[0][column] - first[0][column]).abs() <= 1e-7 * size
        };
        // Where most rows lie on their centres, nothing tells how large the rounding may be.
        (self.typical == 0.0 || (0..mean.dim()).all(is_same)).then_some(()).ok_or(ROWS_CHANGED)
    }

    /// Whether the sums differ from the former by more than adding in another order explains.
    fn sums_have_changed(&self) -> Result<bool> {
        let Some(former) = &self.former_sums else { return Ok(true) };
        let (means, former_means) = (self.sums.means()?, former.means()?);
        Ok((0..means.count()).any(|cluster| {
            let size = self.sums.stats[cluster].size;
            let differs = |(a, b): (&f64, &f64)| (a - b).abs() > size as f64 * f64::EPSILON * (a.abs() + self.typical);
            size != former.stats[cluster].size || means[cluster].iter().zip(&former_means[cluster]).any(differs)
        }))
    }

    fn is_within_tolerance(&self) -> Result<bool> {
        let allowed = self.settings.tolerance * self.typical;
        Ok(allowed > 0.0
            && self.space.longest_drifts(&self.labelling.centres, &self.space.centres(&self.sums)?)[0] <= allowed)
    }

    /// Moves the row that gains most into an empty cluster, and brings `sums` up to date.
    fn give_best_leaver(&mut self, sums: &mut Sums, to: usize) -> Result<()> {
        let means = self.space.centres(sums)?;
        // The shards do not know which rows have left already, and may offer them again.
        let task =
            Task::Leavers { means: means.try_clone()?, stats: sums.stats.clone(), count: self.refilled.len() + 1 };
        let (mut offers, mut positions, mut offset) = (Parcel::default(), Vec::new(), 0);
        self.pool.ask(&Request::Label(self.labelling.clone(), task), &mut |reply| {
            positions.extend(reply.positions.iter().map(|&row| offset + row as usize));
            offset += reply.height;
            offers.append(&reply.rows)
        })?;
        let offers = self.space.unpack(offers)?;
        let mut labels = offers.labels(&self.labelling, self.runtime)?;
        let mut gone: Vec<_> = self.refilled.iter().map(|refilled| &refilled.row).collect();
        for (row, label) in (0..).zip(&mut labels) {
            let offer = offers.pack(&[row])?;
            if let Some(found) = gone.iter().position(|&gone| *gone == offer) {
                gone.swap_remove(found);
                *label = LEFT_OUT;
            }
        }
        let best = offers.leavers(&mut labels.clone(), &means, &sums.stats, 1, self.runtime)?;
        let row = *best.first().ok_or(ROWS_CHANGED)? as usize;
        let (from, weight) = (labels[row] as usize, offers.weight(row));
        let point = with_rows!(&offers.data.rows, |rows| rows.centres_at(&best))?;
        sums.totals[from].iter_mut().zip(&point[0]).for_each(|(total, x)| *total -= weight * x);
        sums.totals[to].iter_mut().zip(&point[0]).for_each(|(total, x)| *total = weight * x);
        let left = sums.stats[from];
        sums.stats[from] = ClusterStats::new(left.size - 1, (left.mass - weight).max(f64::EPSILON * left.mass));
        sums.stats[to] = ClusterStats::new(1, weight);
        self.refilled.push(Refilled { row: offers.pack(&best)?, position: positions.get(row).copied(), from, to });
        Ok(())
    }

    /// The losses that [`Task::Finish`] asks for, where the window can tell them without a pass.
    fn known_losses(&self, means: &Centres, overall: &Centres) -> Result<Option<Vec<f64>>> {
        let is_kmeans = self.space.layout.geometry.distance().is_kmeans();
        let Some(window) = self.window.as_ref().filter(|_| is_kmeans) else { return Ok(None) };
        let Some(within) = window.within(means, self.runtime)? else { return Ok(None) };
        let undivided =
            with_scatter_of_means(self.runtime.isa, accurate_sum(&within), means, &self.sums.stats, &overall[0]);
        Ok(undivided.map(|undivided| [within, vec![undivided]].concat()))
    }

    /// Makes the last pass, for the losses and any labels.
    fn measure(&mut self, means: &Centres, overall: Centres) -> Result<(Vec<f64>, Vec<u32>)> {
        self.window = None;
        let with_labels = self.settings.with_labels;
        let mut labels = buffer::with_capacity(if with_labels { self.space.layout.rows as usize } else { 0 })?;
        let mut losses = vec![0.0; means.count() + 1];
        let task = Task::Finish { means: means.try_clone()?, overall, with_labels };
        self.pool.ask(&Request::Label(self.labelling.clone(), task), &mut |reply| {
            losses.iter_mut().zip(reply.losses).for_each(|(sum, loss)| *sum += loss);
            labels.extend(reply.labels);
            Ok(())
        })?;
        Ok((losses, labels))
    }

    fn finish(mut self, convergence: Convergence) -> Result<Model> {
        let space = self.space;
        let (means, overall) = (space.centres(&self.sums)?, space.centres(&undivided(&self.sums)?)?);
        let (mut within, mut labels) = match self.known_losses(&means, &overall)? {
            // Asking for the labels must not change the last digits of the losses.
            Some(losses) if self.settings.with_labels => (losses, self.measure(&means, overall)?.1),
            Some(losses) => (losses, Vec::new()),
            None => self.measure(&means, overall)?,
        };
        for Refilled { row, position, from, to } in self.refilled {
            within[from] = (within[from] - space.unpack(row)?.losses(&means, |_| from, self.runtime)?[from]).max(0.0);
            position.and_then(|position| labels.get_mut(position)).into_iter().for_each(|label| *label = to as u32);
        }
        let about_overall = within.pop().expect("it follows the clusters' losses");
        let total = accurate_sum(&within);
        let undivided = if within.len() == 1 { total } else { about_overall.max(total) };
        Ok(Model {
            labels,
            centres: space.template.leave(&means)?,
            sizes: self.sums.stats.iter().map(|stats| stats.size as u64).collect(),
            within: within.into_iter().map(|loss| space.leave_loss(loss)).collect(),
            total: space.leave_loss(total),
            undivided_total: space.leave_loss(undivided),
            between: space.leave_loss(undivided - total),
            convergence,
            start_totals: vec![space.leave_loss(total)],
            gain: 0.0,
            history: Vec::new(),
            geometry: space.layout.geometry.clone(),
        })
    }
}

impl Clustering for Descent<'_> {
    fn assign(&mut self, centres: Centres, is_first: bool) -> Result<()> {
        let is_given = self.settings.start.is_some();
        let step: f64 = self.space.longest_drifts(&self.labelling.centres, &centres).iter().sum();
        let spreads_ties = is_first && is_given && !self.space.layout.geometry.distance().is_kmeans();
        self.labelling = Labelling { centres, spreads_ties };
        self.refilled.clear();
        match &self.window {
            Some(window) if window.holds(self.space, &self.labelling.centres) => self.follow(),
            Some(_) if !is_given => self.run_ahead(),
            _ if !is_given => self.read(0.0),
            _ => self.read(if is_first { f64::INFINITY } else { step }),
        }
    }

    fn refill(&mut self) -> Result<usize> {
        if self.sums.has_empty_cluster() {
            let mut sums = self.sums.clone();
            fill_empty_clusters(&mut sums, |sums, to| self.give_best_leaver(sums, to as usize))?;
            // A row that moved may have been put back.
            (self.sums, self.has_moved, self.window) = (sums, false, None);
        }
        Ok(self.refilled.len())
    }

    fn conclude(&mut self) -> Result<bool> {
        let has_changed = self.has_moved || self.sums_have_changed()?;
        self.former_sums = Some(self.sums.clone());
        Ok(has_changed && !self.is_within_tolerance()?)
    }

    fn centres(&mut self) -> Result<Centres> {
        self.runtime.check()?;
        self.space.centres(&self.sums)
    }
}

/// The sums of all clusters as one.
fn undivided(sums: &Sums) -> Result<Sums> {
    let mut all = Sums::empty(1, sums.totals.dim())?;
    for (totals, stats) in sums.totals.iter().zip(&sums.stats) {
        all.totals[0].iter_mut().zip(totals).for_each(|(sum, total)| *sum += total);
        all.stats[0] = ClusterStats::new(all.stats[0].size + stats.size, all.stats[0].mass + stats.mass);
    }
    Ok(all)
}
