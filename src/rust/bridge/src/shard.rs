//! The routines behind `rkmeans_shards()`. Centres come and go in the frame that all shards share.

use extendr_api::prelude::*;
use rkmeans_core::data::{distinct, Borrowed, Dense, Frame, Rows, Sparse, Weights};
use rkmeans_core::kernel::scan::Extent;
use rkmeans_core::random::generator;
use rkmeans_core::report;
use rkmeans_core::shard::Shard;
use rkmeans_core::sums::ClusterStats;
use rkmeans_core::{with_rows, Centres};

use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::{output, session, values};

/// What an external pointer holds.
enum Held {
    Dense(Shard<Dense>),
    Sparse(Shard<Sparse>),
    Closed,
}

/// Evaluates the body with the shard behind a handle, whichever kind it is.
macro_rules! with_shard {
    ($handle:expr, |$shard:ident| $body:expr) => {
        match ExternalPtr::<Held>::try_from($handle)?.try_addr_mut()? {
            Held::Dense($shard) => $body,
            Held::Sparse($shard) => $body,
            Held::Closed => Err(Failure::internal("the shard is closed")),
        }
    };
}

/// Each column's range and, if the table has fewer than `enough` distinct rows, those rows.
#[extendr]
fn describe_shard(table: List, enough: i32, session: List) -> Robj {
    session::run(&session, |runtime| {
        with_rows!(Input::new(&table)?.prepare(None, runtime)?.rows, |rows| {
            let few = distinct::require(&rows, enough as usize).is_err().then(|| distinct::all(&rows, runtime));
            let few = few.transpose()?.as_deref().map(output::indexes).transpose()?;
            Ok(list!(ranges = output::matrix(&report::ranges(&rows, runtime)?)?, few = few.unwrap_or_default()))
        })
    })
}

/// The frame for columns with these ranges, in the terms of R's `to_engine_units()`.
#[extendr]
fn shared_frame(ranges: Robj, session: List) -> Robj {
    session::run(&session, |_| {
        let frame = read_frame(&ranges)?;
        Ok(list!(center = output::collect(frame.shift().iter().copied())?, scale = 1.0 / frame.factor()))
    })
}

#[extendr]
fn open_shard(table: List, ranges: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (frame, equal) = (read_frame(&ranges)?, Weights::EQUAL);
        Ok(ExternalPtr::new(match Input::new(&table)?.borrow()? {
            Borrowed::Dense(table) => {
                Held::Dense(Shard::new(Dense::load_with(&table, equal, |_, _| Ok(frame), runtime)?))
            }
            Borrowed::Sparse(table) => Held::Sparse(Shard::new(Sparse::load_with(&table, equal, |_| frame, runtime)?)),
        }))
    })
}

/// Frees the rows at once. R's collector does not know their size, and would be slow to.
#[extendr]
fn close_shard(handle: Robj, session: List) -> Robj {
    session::run(&session, |_| {
        *ExternalPtr::<Held>::try_from(handle)?.try_addr_mut()? = Held::Closed;
        Ok(())
    })
}

/// `seed` is three integers: two for the round, and the shard's position.
#[extendr]
fn nominate_rows(handle: Robj, seeds: Robj, count: i32, seed: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (seeds, seed) = (values::optional(&seeds, read_centres)?, values::integers(&seed)?);
        let generator = &mut generator((seed[0] as u64) << 32 | seed[1] as u64, seed[2] as u64);
        with_shard!(handle, |shard| {
            let nominees = shard.nominate(seeds.as_ref(), count as usize, generator, runtime)?;
            let rows: Vec<u32> = nominees.iter().map(|nominee| nominee.row).collect();
            Ok(list!(
                priority = output::collect(nominees.iter().map(|nominee| nominee.priority))?,
                points = output::matrix(&shard.rows.centres_at(&rows)?.view())?
            ))
        })
    })
}

/// `exceptions` holds pairs of a row and its label.
#[extendr]
fn assign_shard(handle: Robj, centres: Robj, exceptions: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let exceptions: Vec<_> = values::indexes(&exceptions)?.chunks(2).map(|pair| [pair[0], pair[1]]).collect();
        with_shard!(handle, |shard| Ok(shard.assign(read_centres(&centres)?, &exceptions, runtime)?))
    })
}

#[extendr]
fn sum_shard(handle: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let sums = with_shard!(handle, |shard| Ok(shard.sums(runtime)?))?;
        let sizes = output::collect(sums.stats.iter().map(|stats| stats.mass))?;
        Ok(list!(totals = output::matrix(&sums.totals.view())?, size = sizes))
    })
}

#[extendr]
fn find_leaver(handle: Robj, means: Robj, sizes: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let stats: Vec<_> = values::doubles(&sizes)?.iter().map(|&size| ClusterStats::new(size as i64, size)).collect();
        with_shard!(handle, |shard| {
            let (gain, row) = shard.best_leaver(&read_centres(&means)?, &stats, runtime)?;
            let point = output::collect(shard.rows.centres_at(&[row as u32])?.values().iter().copied())?;
            Ok(list!(gain = gain, row = row as i32 + 1, from = shard.labels()[row] as i32 + 1, point = point))
        })
    })
}

#[extendr]
fn finish_shard(handle: Robj, means: Robj, with_labels: bool, session: List) -> Robj {
    session::run(&session, |runtime| {
        with_shard!(handle, |shard| {
            let labels = with_labels.then(|| output::indexes(shard.labels())).transpose()?;
            let within = output::collect(shard.scatter(&read_centres(&means)?, runtime)?.into_iter())?;
            Ok(list!(withinss = within, cluster = labels.unwrap_or_default()))
        })
    })
}

/// `ranges` has each column's least value above its greatest.
fn read_frame(ranges: &Robj) -> Outcome<Frame> {
    let extents = values::doubles(ranges)?.chunks(2).map(|ends| Extent { min: ends[0], max: ends[1] });
    Ok(Frame::covering(&extents.collect::<Vec<_>>()))
}

fn read_centres(centres: &Robj) -> Outcome<Centres> {
    Ok(Centres::from_view(values::matrix(centres)?)?)
}

extendr_module! {
    mod shard;
    fn describe_shard;
    fn shared_frame;
    fn open_shard;
    fn close_shard;
    fn nominate_rows;
    fn assign_shard;
    fn sum_shard;
    fn find_leaver;
    fn finish_shard;
}
