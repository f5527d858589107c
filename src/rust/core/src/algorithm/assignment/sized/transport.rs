//! Brings clusters within their limits at the least cost, by successive shortest paths.
//!
//! The nodes are the clusters, and one more for the free room between their limits. Going from one
//! cluster to another moves the row that loses least by it. The prices keep every such step's cost
//! from being negative, so Dijkstra's algorithm finds the paths.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::{SizeLimits, TIED};
use crate::{Partition, Result, Runtime, buffer};

/// A cluster that a row may take, and its weighted loss there.
#[derive(Debug, Clone, Copy)]
pub struct Choice {
    pub row: u32,
    pub cluster: u32,
    pub cost: f64,
}

/// What a row loses by leaving its cluster for the choice at some position.
#[derive(PartialEq)]
struct Offer {
    loss: f64,
    row: u32,
    position: usize,
}

impl Eq for Offer {}

impl Ord for Offer {
    /// The least loss comes first.
    fn cmp(&self, other: &Self) -> Ordering {
        other.loss.total_cmp(&self.loss).then(other.position.cmp(&self.position))
    }
}

impl PartialOrd for Offer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The offers from one cluster to another. Those of rows that have since left are dropped when met.
struct Route {
    to: usize,
    offers: BinaryHeap<Offer>,
}

/// How a shortest path arrives at a node.
#[derive(Clone, Copy)]
struct Arrival {
    distance: f64,
    from: usize,
    /// The choice that is taken, unless the step uses free room.
    position: Option<usize>,
}

pub struct Transport<'a> {
    choices: &'a [Choice],
    labels: &'a mut [u32],
    limits: SizeLimits,
    routes: Vec<Vec<Route>>,
    /// For each pair of clusters, its place among the routes of the first, from 1.
    route_numbers: Vec<u32>,
    /// The size that each cluster is meant to have.
    quotas: Vec<usize>,
    /// For each node: the rows above its quota, its first price, and how much that has risen.
    excess: Vec<i64>,
    prices: Vec<f64>,
    rises: Vec<f64>,
}

impl<'a> Transport<'a> {
    /// Every row must have the cluster that is cheapest at these prices.
    pub fn new(choices: &'a [Choice], labels: &'a mut [u32], prices: &[f64], limits: SizeLimits) -> Result<Self> {
        let (clusters, limits) = (prices.len(), SizeLimits { max: limits.max.min(labels.len()), ..limits });
        let sizes = Partition { labels, clusters }.sizes();
        let nothing = TIED * prices.iter().fold(0.0, |most, price| price.abs().max(most));
        let quota = |(&price, &size): (&f64, &usize)| match price {
            _ if price > nothing => limits.max,
            _ if price < -nothing => limits.min,
            _ => size.clamp(limits.min, limits.max),
        };
        let quotas: Vec<usize> = prices.iter().zip(&sizes).map(quota).collect();
        let mut excess: Vec<i64> =
            sizes.iter().zip(&quotas).map(|(&size, &quota)| size as i64 - quota as i64).collect();
        excess.push(-excess.iter().sum::<i64>());
        let (routes, prices) = ((0..clusters).map(|_| Vec::new()).collect(), [prices, &[0.0]].concat());
        let (route_numbers, rises) = (buffer::zeroed(clusters * clusters)?, vec![0.0; clusters + 1]);
        Ok(Self { choices, labels, limits, routes, route_numbers, quotas, excess, prices, rises })
    }

    /// Returns whether the choices sufficed, and how much each node's price rose. Where they did not,
    /// the nodes that are cut off rise by `beyond_reach`.
    pub fn solve(mut self, beyond_reach: f64, runtime: &Runtime) -> Result<(bool, Vec<f64>)> {
        if self.excess.iter().any(|&excess| excess != 0) {
            self.choices.chunk_by(|a, b| a.row == b.row).fold(0, |start, row| self.offer(start) + row.len());
        }
        let (mut arrivals, mut is_solved) = (Vec::new(), true);
        for source in 0..self.excess.len() {
            while self.excess[source] > 0 {
                runtime.check()?;
                let (end, settled) = self.find_path(source, &mut arrivals);
                let length = end.map_or(beyond_reach, |end| arrivals[end].distance);
                settled.iter().for_each(|&node| self.rises[node] += (length - arrivals[node].distance).max(0.0));
                let Some(end) = end else {
                    is_solved = false;
                    break;
                };
                self.follow_path(source, end, &arrivals);
            }
        }
        Ok((is_solved, self.rises))
    }

    /// Lists the offers of the row that has the choice at `position`, and returns where its choices start.
    fn offer(&mut self, position: usize) -> usize {
        let (choices, row) = (self.choices, self.choices[position].row);
        let start = position - choices[..position].iter().rev().take_while(|choice| choice.row == row).count();
        let of_row = || choices[start..].iter().take_while(|choice| choice.row == row).zip(start..);
        let label = self.labels[row as usize];
        let (own, _) = of_row().find(|(choice, _)| choice.cluster == label).expect("a row has one of its choices");
        for (choice, position) in of_row().filter(|(choice, _)| choice.cluster != label) {
            let (routes, to) = (&mut self.routes[label as usize], choice.cluster as usize);
            let number = &mut self.route_numbers[label as usize * self.quotas.len() + to];
            if *number == 0 {
                routes.push(Route { to, offers: BinaryHeap::with_capacity(16) });
                *number = routes.len() as u32;
            }
            routes[*number as usize - 1].offers.push(Offer { loss: choice.cost - own.cost, row, position });
        }
        start
    }

    /// The nearest node that lacks rows, if one can be reached, and all nodes that are nearer.
    fn find_path(&mut self, source: usize, arrivals: &mut Vec<Arrival>) -> (Option<usize>, Vec<usize>) {
        let free_room = self.routes.len();
        arrivals.clear();
        arrivals.resize(free_room + 1, Arrival { distance: f64::INFINITY, from: source, position: None });
        arrivals[source].distance = 0.0;
        let (mut frontier, mut settled) = (vec![source], Vec::new());
        while let Some(at) = (0..frontier.len())
            .min_by(|&a, &b| arrivals[frontier[a]].distance.total_cmp(&arrivals[frontier[b]].distance))
        {
            let from = frontier.swap_remove(at);
            if self.excess[from] < 0 {
                return (Some(from), settled);
            }
            settled.push(from);
            let (so_far, price) = (arrivals[from].distance, |node: usize| self.prices[node] + self.rises[node]);
            let mut relax = |to: usize, loss: f64, position: Option<usize>| {
                let distance = so_far + (loss + price(to) - price(from)).max(0.0);
                if distance < arrivals[to].distance {
                    frontier.extend(arrivals[to].distance.is_infinite().then_some(to));
                    arrivals[to] = Arrival { distance, from, position };
                }
            };
            if from == free_room {
                (0..free_room).filter(|&to| self.quotas[to] > self.limits.min).for_each(|to| relax(to, 0.0, None));
                continue;
            }
            if self.quotas[from] < self.limits.max {
                relax(free_room, 0.0, None);
            }
            for Route { to, offers } in &mut self.routes[from] {
                while offers.peek().is_some_and(|offer| self.labels[offer.row as usize] as usize != from) {
                    offers.pop();
                }
                offers.peek().inspect(|offer| relax(*to, offer.loss, Some(offer.position)));
            }
        }
        (None, settled)
    }

    /// Sends one row along a path, or as many as fit if it only uses free room.
    fn follow_path(&mut self, source: usize, end: usize, arrivals: &[Arrival]) {
        let free_room = self.routes.len();
        let steps = std::iter::successors(Some(end), |&to| Some(arrivals[to].from)).take_while(|&to| to != source);
        let capacity = |to: usize| match arrivals[to] {
            Arrival { position: Some(_), .. } => 1,
            Arrival { from, .. } if to == free_room => self.limits.max - self.quotas[from],
            _ => self.quotas[to] - self.limits.min,
        };
        let amount = steps.clone().map(capacity).fold(self.excess[source].min(-self.excess[end]) as usize, usize::min);
        for to in steps {
            match arrivals[to] {
                Arrival { position: Some(position), .. } => {
                    self.labels[self.choices[position].row as usize] = to as u32;
                    self.offer(position);
                }
                Arrival { from, .. } if to == free_room => self.quotas[from] += amount,
                _ => self.quotas[to] -= amount,
            }
        }
        self.excess[source] -= amount as i64;
        self.excess[end] += amount as i64;
    }
}
