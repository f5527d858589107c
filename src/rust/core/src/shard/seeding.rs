//! Finds a start as good as the default's in memory, from two samples.

use super::{Labelling, Parcel, Pool, Request, Settings, Shard, Space, Task};
use crate::data::{Rows, distinct};
use crate::random::generator;
use crate::sample::Sample;
use crate::{Centres, KMeans, Result, Runtime, Seeding, with_rows};

/// The searched sample is this many times what a search needs, so that its centres are all but final.
const GENEROSITY: usize = 50;

/// A sample costs little to search, and its start is all that the passes will get.
const ZEAL: f64 = 4.0;

/// An even sample, or all rows if they are few.
pub fn pilot(pool: &mut dyn Pool, space: &Space, settings: &Settings) -> Result<Shard> {
    let share = (settings.pilot_rows() as f64 / space.layout.rows as f64).min(1.0);
    space.unpack(collect(pool, &Request::Pick { share, seed: settings.seed })?)
}

/// The starting centres. Given ones too need as many distinct rows as there are clusters.
pub fn start(
    pool: &mut dyn Pool,
    space: &Space,
    pilot: &Shard,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Centres> {
    let choose = |sample: &Shard| {
        with_rows!(&sample.data.rows, |rows| distinct::require(rows, settings.clusters))?;
        if let Some(given) = &settings.start {
            return space.enter(given.view());
        }
        let params = KMeans::params(settings.clusters).distance(space.layout.geometry.distance());
        let seeding = Seeding::PlusPlus { candidates: None };
        let kmeans = params.effort(ZEAL * settings.effort).starts(settings.starts, seeding).check()?;
        space.enter(kmeans.fit_prepared(&sample.data, &mut generator(settings.seed, 0), runtime)?.centres.view())
    };
    let distinct = with_rows!(&pilot.data.rows, |rows| distinct::all(rows, runtime))?;
    let is_enough = distinct.len() >= settings.clusters;
    let needs_no_search = settings.start.is_some() || settings.clusters == 1;
    if pilot.data.count() as u64 == space.layout.rows || is_enough && needs_no_search {
        return choose(pilot);
    }
    let guide =
        if is_enough { choose(pilot)? } else { with_rows!(&pilot.data.rows, |rows| rows.centres_at(&distinct))? };
    let mut sample = collect(pool, &importance_draw(guide, space, pilot, settings, runtime)?)?;
    // A guide of too few rows has no loss, so all other rows were drawn, and now none is missing.
    sample.append(&pilot.pack(&distinct[..distinct.len().min(settings.clusters)])?)?;
    choose(&space.unpack(sample)?)
}

/// Asks for a sample like that of [`Sample`], whose masses and total loss are estimated from the pilot. It
/// takes in the small, far groups that an even sample misses.
fn importance_draw(
    guide: Centres,
    space: &Space,
    pilot: &Shard,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Request> {
    let size = (GENEROSITY * Sample::size_for(settings.clusters))
        .min(settings.capacity(space.layout) / 2)
        .max(settings.pilot_rows());
    let half_of_pilot = size as f64 / 2.0 * pilot.data.count() as f64 / space.layout.rows as f64;
    let (clusters, labelling) = (guide.count(), Labelling { centres: guide, spreads_ties: false });
    let labels = pilot.labels(&labelling, runtime)?;
    let total: f64 = pilot.losses(&labelling.centres, |row| labels[row] as usize, runtime)?.iter().sum();
    let stats = pilot.sums(&labels, clusters, runtime)?.stats;
    let task = Task::Draw {
        by_cluster: stats.iter().map(|stats| half_of_pilot / clusters as f64 / stats.mass.max(1e-100)).collect(),
        sure_loss: (total / half_of_pilot).max(f64::MIN_POSITIVE),
        seed: !settings.seed,
        most: 4 * size.max((space.layout.rows / settings.pilot_rows() as u64) as usize),
    };
    Ok(Request::Label(labelling, task))
}

fn collect(pool: &mut dyn Pool, request: &Request) -> Result<Parcel> {
    let mut rows = Parcel::default();
    pool.ask(request, &mut |reply| rows.append(&reply.rows))?;
    Ok(rows)
}
