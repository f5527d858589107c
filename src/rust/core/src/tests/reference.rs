//! The algorithms as plain loops, with nothing skipped. Each gives up, with `None`, on an empty
//! cluster or when it does not converge.

use super::cases::{Case, Points};

pub type Outcome = Option<(Vec<u32>, u32)>;

pub const LIMIT: u32 = 300;

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The nearest of the centres other than `except`. A tie goes to the lowest index.
pub fn nearest(point: &[f64], centres: &Points, except: Option<usize>) -> usize {
    let others = (0..centres.len()).filter(|&j| Some(j) != except).map(|j| (distance(point, &centres[j]), j));
    others.reduce(|best, next| if next.0 < best.0 { next } else { best }).unwrap().1
}

pub struct Partition<'a> {
    case: &'a Case,
    labels: Vec<usize>,
    centres: Points,
    masses: Vec<f64>,
    sizes: Vec<usize>,
}

impl<'a> Partition<'a> {
    pub fn of_labels(case: &'a Case, labels: Vec<usize>, clusters: usize) -> Option<Self> {
        let mut centres = vec![vec![0.0; case.points[0].len()]; clusters];
        let (mut masses, mut sizes) = (vec![0.0; clusters], vec![0; clusters]);
        for (row, (point, &label)) in case.points.iter().zip(&labels).enumerate() {
            centres[label].iter_mut().zip(point).for_each(|(sum, x)| *sum += case.weight(row) * x);
            masses[label] += case.weight(row);
            sizes[label] += 1;
        }
        centres.iter_mut().zip(&masses).for_each(|(centre, mass)| centre.iter_mut().for_each(|x| *x /= mass));
        (!sizes.contains(&0)).then_some(Self { case, labels, centres, masses, sizes })
    }

    fn nearest_to(case: &'a Case, centres: &Points) -> Option<Self> {
        Self::of_labels(case, case.points.iter().map(|point| nearest(point, centres, None)).collect(), centres.len())
    }

    pub fn total(&self) -> f64 {
        (0..self.labels.len()).map(|row| self.case.weight(row) * self.distance(row, self.labels[row])).sum()
    }

    /// The most that moving one row would gain.
    pub fn best_single_gain(&self) -> f64 {
        let movable = (0..self.labels.len()).filter(|&row| self.sizes[self.labels[row]] > 1);
        let moves = movable.flat_map(|row| (0..self.sizes.len()).map(move |to| (row, to)));
        let gain = |(row, to)| self.case.weight(row) * (self.saving(row) - self.distance(row, to) * self.join(row, to));
        moves.filter(|&(row, to)| to != self.labels[row]).map(gain).fold(0.0, f64::max)
    }

    fn distance(&self, row: usize, cluster: usize) -> f64 {
        distance(&self.case.points[row], &self.centres[cluster])
    }

    fn join(&self, row: usize, cluster: usize) -> f64 {
        self.masses[cluster] / (self.masses[cluster] + self.case.weight(row))
    }

    fn saving(&self, row: usize) -> f64 {
        let mass = self.masses[self.labels[row]];
        self.distance(row, self.labels[row]) * (mass / (mass - self.case.weight(row)))
    }

    /// `follow` gives a centre's new value from its old one, the row's, the mass and the signed weight.
    fn transfer(&mut self, row: usize, to: usize, follow: impl Fn(f64, f64, f64, f64) -> f64) {
        let from = std::mem::replace(&mut self.labels[row], to);
        for (cluster, weight) in [(from, -self.case.weight(row)), (to, self.case.weight(row))] {
            let mass = self.masses[cluster];
            self.centres[cluster]
                .iter_mut()
                .zip(&self.case.points[row])
                .for_each(|(c, &x)| *c = follow(*c, x, mass, weight));
            self.masses[cluster] += weight;
        }
        self.sizes[from] -= 1;
        self.sizes[to] += 1;
    }

    fn finish(&self, iterations: u32) -> Outcome {
        Some((self.labels.iter().map(|&label| label as u32).collect(), iterations))
    }
}

pub fn lloyd(case: &Case, start: &Points) -> Outcome {
    let mut partition = Partition::nearest_to(case, start)?;
    for iteration in 2..=LIMIT {
        let next = Partition::nearest_to(case, &partition.centres)?;
        if next.labels == partition.labels {
            return partition.finish(iteration);
        }
        partition = next;
    }
    None
}

pub fn macqueen(case: &Case, start: &Points) -> Outcome {
    let mut partition = Partition::nearest_to(case, start)?;
    for iteration in 1..=LIMIT {
        let before = partition.labels.clone();
        for (row, point) in case.points.iter().enumerate() {
            let to = nearest(point, &partition.centres, None);
            if to != before[row] && partition.sizes[before[row]] > 1 {
                partition.transfer(row, to, |c, x, mass, weight| c + (x - c) * weight / (mass + weight));
            }
        }
        if partition.labels == before {
            return partition.finish(iteration);
        }
    }
    None
}

pub fn hartigan_wong(case: &Case, start: &Points) -> Outcome {
    let follow = |c: f64, x: f64, mass: f64, weight: f64| (c * mass + weight * x) / (mass + weight);
    let (n, k) = (case.points.len(), start.len());
    let mut partition = Partition::nearest_to(case, start)?;
    let second = |(point, &own): (&Vec<f64>, &usize)| nearest(point, start, Some(own));
    let mut runners_up: Vec<usize> = case.points.iter().zip(&partition.labels).map(second).collect();
    let (mut live_throughout, mut last_optimal_change) = (vec![true; k], vec![None::<usize>; k]);
    let (mut optimal_step, mut calm) = (0_usize, 0);

    for iteration in 1..=30 {
        let mut last_change = vec![None; k];
        for (row, runner_up) in runners_up.iter_mut().enumerate() {
            (optimal_step, calm) = (optimal_step + 1, calm + 1);
            let own = partition.labels[row];
            let is_live =
                |j: usize| live_throughout[j] || last_optimal_change[j].is_some_and(|at| optimal_step - at < n);
            if partition.sizes[own] > 1 {
                let (mut winner, mut best) =
                    (*runner_up, partition.distance(row, *runner_up) * partition.join(row, *runner_up));
                for j in (0..k).filter(|&j| j != own && j != *runner_up && (is_live(j) || is_live(own))) {
                    if partition.distance(row, j) < best / partition.join(row, j) {
                        (winner, best) = (j, partition.distance(row, j) * partition.join(row, j));
                    }
                }
                *runner_up = winner;
                if best < partition.saving(row) {
                    partition.transfer(row, winner, follow);
                    (*runner_up, calm) = (own, 0);
                    for j in [own, winner] {
                        (last_optimal_change[j], last_change[j]) = (Some(optimal_step), Some(row));
                    }
                }
            }
            if calm == n {
                return partition.finish(iteration);
            }
        }

        live_throughout.fill(false);
        let (mut step, mut still) = (n, 0);
        while still < n {
            let row = step % n;
            let (own, other) = (partition.labels[row], runners_up[row]);
            let is_recent = |j: usize| last_change[j].is_some_and(|at| step - at < n);
            still += 1;
            if partition.sizes[own] > 1
                && (is_recent(own) || is_recent(other))
                && partition.distance(row, other) < partition.saving(row) / partition.join(row, other)
            {
                partition.transfer(row, other, follow);
                (runners_up[row], still, calm) = (own, 0, 0);
                for j in [own, other] {
                    (live_throughout[j], last_change[j]) = (true, Some(step));
                }
            }
            step += 1;
            if step > 400 * n {
                return None;
            }
        }
        if k == 2 {
            return partition.finish(iteration);
        }
    }
    None
}
