//! Readers as sparse vectors of their items, and the centroid of those nearest to a cluster.
//!
//! A plain mean of neighbours repeats whatever they all have. So their weights come from a
//! non-negative ridge regression of the cluster on their libraries, in which neighbours that
//! explain the same items share the credit. It is a local form of EASE (Steck 2019), and needs no
//! table of all pairs of items.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Power, Settings, inverse, powers};
use crate::recommend::{Histories, Row, Weighted};
use crate::shortlist::{Candidate, Shortlist};
use crate::{Result, buffer};

/// Passes of coordinate descent. The ridge is strong, so more change little.
const SWEEPS: usize = 4;

pub struct ReaderSpace<'a> {
    pub histories: &'a Histories<'a>,
    /// The weight of each item in distances, which is lower for popular ones.
    weights: Vec<f64>,
    /// The factor that keeps a large library from being near to everyone.
    scales: Vec<f64>,
}

impl<'a> ReaderSpace<'a> {
    pub fn new(histories: &'a Histories, settings: &Settings) -> Result<Self> {
        let mut power = Power::new(-settings.selectivity);
        let scales = histories.map_sizes(|size| if size > 0.0 { power.of(size) } else { 0.0 })?;
        Ok(Self { histories, weights: powers(&histories.audiences, -settings.damping)?, scales })
    }
}

#[derive(Clone, Copy)]
struct Neighbour<'a> {
    reader: usize,
    library: Row<'a>,
    nearness: f64,
}

impl Candidate for Neighbour<'_> {
    /// Ties go by the libraries, so that the order in which readers came does not matter.
    fn order(&self, other: &Self) -> Ordering {
        other.nearness.total_cmp(&self.nearness).then_with(|| self.library.cmp(&other.library))
    }
}

/// A cluster's centroid among readers. It keeps its buffers from one use to the next.
pub struct ReaderCentroid {
    /// By item: the centroid's value times the item's weight.
    pub values: Vec<f64>,
    /// By item: each member's weight in the cluster times its weight in distances.
    targets: Vec<f64>,
    /// By reader.
    nearness: Vec<f64>,
    /// The neighbours with a weight above 0.
    guides: Vec<Guide>,
    /// By reader: a position in `guides`. Stale for other readers.
    places: Vec<u32>,
    /// Each member's share of each guide's weight.
    sources: Vec<Weighted>,
}

struct Guide {
    reader: usize,
    sources: Range<usize>,
}

impl ReaderCentroid {
    pub fn new(space: &ReaderSpace) -> Result<Self> {
        let (items, readers) = (space.weights.len(), space.scales.len());
        Ok(Self {
            values: buffer::zeroed(items)?,
            targets: buffer::zeroed(items)?,
            nearness: buffer::zeroed(readers)?,
            guides: Vec::new(),
            places: buffer::zeroed(readers)?,
            sources: Vec::new(),
        })
    }

    /// Moves to the weighted mean of the readers nearest to `members`, who are not `own`.
    pub fn place(
        &mut self,
        space: &ReaderSpace,
        members: &[Weighted],
        own: Option<usize>,
        settings: &Settings,
    ) -> Result<()> {
        self.targets.fill(0.0);
        for member in members {
            self.targets[member.item as usize] = member.weight * space.weights[member.item as usize];
        }
        let neighbours = self.nearest(space, members, own, settings.neighbours)?;
        let weights = self.regress(space, &neighbours, settings);

        self.values.fill(0.0);
        self.guides.clear();
        self.sources.clear();
        for (neighbour, weight) in neighbours.iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
            let start = self.sources.len();
            let share = weight * space.scales[neighbour.reader] / neighbour.nearness;
            for (item, liking) in neighbour.library.weighted() {
                self.values[item] += weight * liking * space.weights[item];
                if self.targets[item] > 0.0 {
                    self.sources.push(Weighted { item: item as u32, weight: share * liking * self.targets[item] });
                }
            }
            self.places[neighbour.reader] = self.guides.len() as u32;
            self.guides.push(Guide { reader: neighbour.reader, sources: start..self.sources.len() });
        }
        Ok(())
    }

    /// The `n` nearest readers, nearest first.
    fn nearest<'a>(
        &mut self,
        space: &ReaderSpace<'a>,
        members: &[Weighted],
        own: Option<usize>,
        n: usize,
    ) -> Result<Vec<Neighbour<'a>>> {
        let nearness = self.nearness.as_mut_slice();
        nearness.fill(0.0);
        for member in members {
            let target = self.targets[member.item as usize];
            let readers = space.histories.readers(member.item as usize);
            readers.for_each(|(reader, liking)| nearness[reader] += target * liking);
        }
        if let Some(own) = own {
            nearness[own] = 0.0;
        }
        let mut shortlist = Shortlist::<Neighbour>::new(n)?;
        let mut bar = f64::MIN_POSITIVE;
        for (reader, (nearness, scale)) in nearness.iter_mut().zip(&space.scales).enumerate() {
            *nearness *= scale;
            if *nearness >= bar {
                shortlist.offer(Neighbour { reader, library: space.histories.library(reader), nearness: *nearness });
                bar = shortlist.bar().map_or(bar, |last| last.nearness);
            }
        }
        Ok(shortlist.finish())
    }

    /// The weight of each neighbour, by coordinate descent.
    fn regress(&mut self, space: &ReaderSpace, neighbours: &[Neighbour], settings: &Settings) -> Vec<f64> {
        let square =
            |library: Row| library.weighted().map(|(item, liking)| liking * liking * space.weights[item]).sum();
        let squares: Vec<f64> = neighbours.iter().map(|neighbour| square(neighbour.library)).collect();
        // The penalty grows with a library, and on average is `ridge` times its squared length.
        let growth: Vec<f64> = squares.iter().map(|square| square.powf(settings.selectivity)).collect();
        let typical = squares.iter().zip(&growth).map(|(square, growth)| square / growth).sum::<f64>();
        let ridge = settings.ridge * typical * inverse(neighbours.len() as f64);

        let residuals = self.values.as_mut_slice();
        residuals.copy_from_slice(&self.targets);
        let mut weights = vec![0.0; neighbours.len()];
        for _ in 0..SWEEPS {
            for (at, (Neighbour { library, .. }, weight)) in neighbours.iter().zip(&mut weights).enumerate() {
                let penalty = ridge * growth[at];
                let slope: f64 = library.weighted().map(|(item, liking)| liking * residuals[item]).sum();
                let step = ((slope - penalty * *weight) / (squares[at] + penalty)).max(-*weight);
                if step != 0.0 {
                    *weight += step;
                    library
                        .weighted()
                        .for_each(|(item, liking)| residuals[item] -= step * liking * space.weights[item]);
                }
            }
        }
        weights
    }

    /// The members' shares of the centroid's value at `item`. A member can come several times.
    pub fn sources<'a>(&'a self, space: &'a ReaderSpace, item: usize) -> impl Iterator<Item = Weighted> + 'a {
        space.histories.readers(item).flat_map(move |(reader, liking)| {
            let guide = self.guides.get(self.places[reader] as usize).filter(|guide| guide.reader == reader);
            let sources = guide.map_or(&[][..], |guide| &self.sources[guide.sources.clone()]);
            let factor = liking * space.weights[item];
            sources.iter().map(move |source| Weighted { weight: factor * source.weight, ..*source })
        })
    }

    /// The value at `item` of the plain centroid of all readers, weighted by nearness.
    pub fn distant_value(&self, space: &ReaderSpace, item: usize) -> f64 {
        let total: f64 = space.histories.readers(item).map(|(reader, liking)| liking * self.nearness[reader]).sum();
        total * space.weights[item]
    }

    /// The member that counts most in the library of the nearest reader of `item`.
    pub fn distant_source(&self, space: &ReaderSpace, item: usize) -> Option<u32> {
        let readers = space.histories.readers(item).map(|(reader, liking)| Neighbour {
            reader,
            library: space.histories.library(reader),
            nearness: liking * self.nearness[reader],
        });
        let nearest = readers.min_by(Neighbour::order).filter(|nearest| nearest.nearness > 0.0)?;
        let shared = |(item, liking): (usize, f64)| Weighted { item: item as u32, weight: liking * self.targets[item] };
        nearest.library.weighted().map(shared).min_by(Weighted::order).map(|member| member.item)
    }
}
