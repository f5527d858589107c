//! Requests and replies as lists, which R can send to a worker, or answer with a query.

use extendr_api::prelude::*;
use rkmeans_core::shard::{Labelling, Parcel, Reply, Request, Task};
use rkmeans_core::sums::{ClusterStats, Sums};
use rkmeans_core::{Centres, buffer};

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::values::{self, field, optional};

pub fn write_request(request: &Request) -> Outcome<List> {
    let (Labelling { centres, spreads_ties }, task) = match request {
        Request::Pick { share, seed } => return Ok(list!(task = "pick", share = share, seed = write_seed(*seed)?)),
        Request::Label(labelling, task) => (labelling, task),
    };
    let labelling = list!(centers = write_centres(centres)?, spreads_ties = *spreads_ties);
    Ok(match task {
        Task::Draw { by_cluster, sure_loss, seed, most } => list!(
            task = "draw",
            labelling = labelling,
            by_cluster = write_doubles(by_cluster)?,
            sure_loss = sure_loss,
            seed = write_seed(*seed)?,
            most = *most as f64
        ),
        Task::Sift { margin, most } => {
            list!(task = "sift", labelling = labelling, margin = margin, most = *most as f64)
        }
        Task::Leavers { means, stats, count } => list!(
            task = "leavers",
            labelling = labelling,
            means = write_centres(means)?,
            stats = write_stats(stats)?,
            most = *count as f64
        ),
        Task::Finish { means, overall, with_labels } => list!(
            task = "finish",
            labelling = labelling,
            means = write_centres(means)?,
            overall = write_centres(overall)?,
            with_labels = *with_labels
        ),
    })
}

pub fn read_request(request: &List) -> Outcome<Request> {
    let (seed, most) = (|| read_seed(field(request, "seed")), || number(request, "most").map(|most| most as usize));
    let task = match field(request, "task").as_str() {
        Some("pick") => return Ok(Request::Pick { share: number(request, "share")?, seed: seed()? }),
        Some("draw") => Task::Draw {
            by_cluster: read_doubles(request, "by_cluster")?,
            sure_loss: number(request, "sure_loss")?,
            seed: seed()?,
            most: most()?,
        },
        Some("sift") => Task::Sift { margin: number(request, "margin")?, most: most()? },
        Some("leavers") => Task::Leavers {
            means: read_centres(request, "means")?,
            stats: read_stats(field(request, "stats"))?,
            count: most()?,
        },
        Some("finish") => Task::Finish {
            means: read_centres(request, "means")?,
            overall: read_centres(request, "overall")?,
            with_labels: field(request, "with_labels").as_bool() == Some(true),
        },
        other => return Err(Failure::internal(format_args!("no task {other:?}"))),
    };
    let labelling = List::try_from(field(request, "labelling"))?;
    let spreads_ties = field(&labelling, "spreads_ties").as_bool() == Some(true);
    Ok(Request::Label(Labelling { centres: read_centres(&labelling, "centers")?, spreads_ties }, task))
}

pub fn write_reply(reply: &Reply) -> Outcome<List> {
    let Reply { rows, sums, losses, labels, positions, height } = reply;
    let sums = sums.as_ref();
    Ok(list!(
        values = write_doubles(&rows.values)?,
        weights = write_doubles(&rows.weights)?,
        columns = output::indexes(&rows.columns)?,
        lengths = output::indexes(&rows.lengths)?,
        totals = sums.map(|sums| write_centres(&sums.totals)).transpose()?.unwrap_or_default(),
        stats = sums.map(|sums| write_stats(&sums.stats)).transpose()?.map_or_else(Robj::default, Robj::from),
        losses = write_doubles(losses)?,
        labels = output::indexes(labels)?,
        positions = output::indexes(positions)?,
        height = *height as i32
    ))
}

/// Any field may be left out.
pub fn read_reply(reply: &List) -> Outcome<Reply> {
    let indexes = |name| Ok::<_, Failure>(optional(field(reply, name), values::indexes)?.unwrap_or_default());
    let sums = optional(field(reply, "stats"), |stats| {
        let totals = read_centres(reply, "totals")?;
        let mut sums = Sums::empty(0, totals.dim())?;
        (sums.totals, sums.stats) = (totals, read_stats(stats)?);
        Ok(sums)
    })?;
    Ok(Reply {
        rows: Parcel {
            values: read_doubles(reply, "values")?,
            weights: read_doubles(reply, "weights")?,
            columns: indexes("columns")?,
            lengths: indexes("lengths")?,
        },
        sums,
        losses: read_doubles(reply, "losses")?,
        labels: indexes("labels")?,
        positions: indexes("positions")?,
        height: optional(field(reply, "height"), values::count)?.unwrap_or(0),
    })
}

pub fn number(list: &List, name: &str) -> Outcome<f64> {
    Ok(values::doubles(field(list, name))?[0])
}

/// Two doubles, each of which holds 32 bits.
pub fn read_seed(seed: &Robj) -> Outcome<u64> {
    Ok(values::doubles(seed)?.iter().fold(0, |seed, &half| seed << 32 | half as u64))
}

fn write_seed(seed: u64) -> Outcome<Robj> {
    write_doubles(&[seed >> 32, seed].map(|half| f64::from(half as u32)))
}

fn write_doubles(numbers: &[f64]) -> Outcome<Robj> {
    output::collect(numbers.iter().copied())
}

fn read_doubles(list: &List, name: &str) -> Outcome<Vec<f64>> {
    Ok(buffer::collect(optional(field(list, name), values::doubles)?.unwrap_or_default().iter().copied())?)
}

fn write_centres(centres: &Centres) -> Outcome<Robj> {
    output::matrix(&centres.view())
}

fn read_centres(list: &List, name: &str) -> Outcome<Centres> {
    Ok(Centres::from_view(values::matrix(field(list, name))?)?)
}

fn write_stats(stats: &[ClusterStats]) -> Outcome<List> {
    let sizes = output::collect(stats.iter().map(|stats| stats.size as f64))?;
    Ok(list!(size = sizes, mass = output::collect(stats.iter().map(|stats| stats.mass))?))
}

fn read_stats(stats: &Robj) -> Outcome<Vec<ClusterStats>> {
    let stats = List::try_from(stats)?;
    let (sizes, masses) = (read_doubles(&stats, "size")?, read_doubles(&stats, "mass")?);
    Ok(sizes.into_iter().zip(masses).map(|(size, mass)| ClusterStats::new(size as i64, mass)).collect())
}
