//! The routines behind `rkmeans_shards()`: the coordinator, which calls R to carry its requests, and the shards.

mod message;

use extendr_api::prelude::*;
use ndarray::{Array2, Zip};
use rkmeans_core::distance::{Geometry, Moments};
use rkmeans_core::shard::{self, Layout, Pool, Reply, Request, Settings, Shard, Space, Summary};
use rkmeans_core::{Error, Runtime};

use self::message::{number, read_reply, read_request, read_seed, write_reply, write_request};
use crate::failure::{Failure, Outcome};
use crate::fit::write_model;
use crate::input::Input;
use crate::settings::{read_distance, read_moments};
use crate::values::{field, optional};
use crate::{output, session, values};

/// Carries messages through a function of R. Given a request that gives the first reply, and given `NULL` the next.
/// After the last it gives `NULL`, and `FALSE` if it has caught a condition, which it raises once we have returned.
struct Courier<'a> {
    callback: Function,
    runtime: &'a Runtime<'a>,
}

impl Pool for Courier<'_> {
    fn ask(
        &mut self,
        request: &Request,
        take: &mut dyn FnMut(Reply) -> rkmeans_core::Result<()>,
    ) -> rkmeans_core::Result<()> {
        let unanswered = |_: Failure| Error::Invalid("the shards did not answer");
        let call = |message: Robj| -> Outcome<_> {
            optional(&self.callback.call(pairlist!(message))?, |reply| read_reply(&reply.try_into()?))
        };
        let mut message: Robj = write_request(request).map_err(unanswered)?.into();
        while let Some(reply) = call(std::mem::take(&mut message)).map_err(unanswered)? {
            take(reply)?;
            self.runtime.check()?;
        }
        Ok(())
    }
}

#[extendr]
fn fit_shards(layout: List, job: List, callback: Function, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (layout, settings) = (read_layout(&layout, runtime)?, read_settings(&job)?);
        write_model(&shard::fit(&mut Courier { callback, runtime }, &layout, &settings, runtime)?)
    })
}

/// The bytes in which a pool may keep shards.
#[extendr]
fn spare_memory(layout: List, job: List, session: List) -> Robj {
    session::run(&session, |runtime| Ok(read_settings(&job)?.spare_memory(&read_layout(&layout, runtime)?)))
}

/// What a database needs to put its rows in the shards' space, and where `points` lie in it.
#[extendr]
fn describe_space(layout: List, points: Robj, session: List) -> Robj {
    session::run(&session, |runtime| {
        let layout = read_layout(&layout, runtime)?;
        let space = Space::new(&layout, runtime)?;
        Ok(list!(
            shift = output::collect(space.frame().shift().iter().copied())?,
            factor = space.frame().factor(),
            weight_unit = layout.weight_unit(),
            points = output::matrix(&space.enter(values::matrix(&points)?)?.view())?
        ))
    })
}

/// The `ranges` of the rows in use, and the `moments` that the distance needs.
#[extendr]
fn summarise_shard(table: List, session: List) -> Robj {
    session::run(&session, |runtime| {
        let input = Input::new(&table)?;
        let Summary { ranges, moments } = Summary::of(&input.borrow()?, input.distance, runtime)?;
        Ok(list!(ranges = output::matrix(&ranges)?, moments = write_moments(moments)?))
    })
}

/// Pools the `ranges`, `moments` and `spread` of two summaries, any of which either may lack.
#[extendr]
fn pool_summaries(first: List, second: List, session: List) -> Robj {
    session::run(&session, |_| {
        let both = |name| [field(&first, name), field(&second, name)].into_iter().filter(|part| !part.is_null());
        let pooled = |name| {
            let parts = both(name).map(read_moments).collect::<Outcome<Vec<_>>>()?;
            write_moments((!parts.is_empty()).then(|| Moments::pooled(&parts)).transpose()?)
        };
        let ranges = both("ranges").map(|part| Ok(values::matrix(part)?.to_owned())).collect::<Outcome<Vec<_>>>()?;
        let widen = |all: Array2<f64>, more: Array2<f64>| {
            Zip::indexed(&all).and(&more).map_collect(|(end, _), &a, &b| if end == 0 { a.min(b) } else { a.max(b) })
        };
        let ranges = ranges.into_iter().reduce(widen).as_ref().map(output::matrix).transpose()?;
        Ok(list!(ranges = ranges.unwrap_or_default(), moments = pooled("moments")?, spread = pooled("spread")?))
    })
}

/// A hash of the table's values, as text.
#[extendr]
fn fingerprint_shard(table: List, session: List) -> Robj {
    session::run(&session, |_| Ok(format!("{:x}", Summary::fingerprint(&Input::new(&table)?.borrow()?))))
}

#[extendr]
fn open_shard(table: List, layout: List, session: List) -> Robj {
    session::run(&session, |runtime| {
        let input = Input::new(&table)?;
        let data = input.borrow()?;
        let shard = Shard::open(&data, input.weights(&data)?, &read_layout(&layout, runtime)?, runtime)?;
        Ok(ExternalPtr::new(Some(shard)))
    })
}

/// Frees the rows at once. R's collector does not know their size, and would be slow to.
#[extendr]
fn close_shard(handle: Robj, session: List) -> Robj {
    session::run(&session, |_| {
        *ExternalPtr::<Option<Shard>>::try_from(handle)?.try_addr_mut()? = None;
        Ok(())
    })
}

#[extendr]
fn answer_request(handle: Robj, request: List, index: i32, session: List) -> Robj {
    session::run(&session, |runtime| {
        let handle = ExternalPtr::<Option<Shard>>::try_from(handle)?;
        let shard = handle.try_addr()?.as_ref().ok_or_else(|| Failure::internal("the shard is closed"))?;
        write_reply(&shard.answer(&read_request(&request)?, index as u64, runtime)?)
    })
}

fn write_moments(moments: Option<Moments>) -> Outcome<Robj> {
    Ok(moments.as_ref().map(output::moments).transpose()?.map_or_else(Robj::default, Robj::from))
}

/// Reads the list that R's `shared_layout()` makes.
fn read_layout(layout: &List, runtime: &Runtime) -> Outcome<Layout> {
    let geometry = match optional(field(layout, "moments"), read_moments)? {
        Some(moments) => Geometry::mahalanobis(moments, runtime)?,
        None => read_distance(field(layout, "distance"))?.into(),
    };
    let is_sparse = field(layout, "sparse").as_bool() == Some(true);
    Ok(Layout {
        geometry,
        ranges: values::matrix(field(layout, "ranges"))?.to_owned(),
        rows: number(layout, "count")? as u64,
        sparse_values: is_sparse.then(|| number(layout, "stored")).transpose()?,
        heaviest: number(layout, "heaviest")?,
    })
}

fn read_settings(job: &List) -> Outcome<Settings> {
    Ok(Settings {
        clusters: values::count(field(job, "k"))?,
        start: optional(field(job, "start"), values::matrix)?.map(|start| start.to_owned()),
        starts: values::count(field(job, "nstart"))?,
        effort: number(job, "effort")?,
        max_iterations: values::count(field(job, "iter.max"))? as u32,
        tolerance: number(job, "tol")?,
        memory: number(job, "memory")?,
        with_labels: field(job, "labels").as_bool() == Some(true),
        seed: optional(field(job, "seed"), read_seed)?.unwrap_or(0),
    })
}

extendr_module! {
    mod shard;
    fn fit_shards;
    fn spare_memory;
    fn describe_space;
    fn summarise_shard;
    fn pool_summaries;
    fn fingerprint_shard;
    fn open_shard;
    fn close_shard;
    fn answer_request;
}
