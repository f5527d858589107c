//! Reads the settings that R has checked and listed.

use extendr_api::prelude::*;
use rkmeans_core::distance::Moments;
use rkmeans_core::{Algorithm, Arithmetic, Distance, History, KMeans, Params, Rule, Seeding, SizeLimits};

use crate::failure::{Failure, Outcome};
use crate::values::{self, field, optional};

/// `starts` and `method` are the lists that R's `as_starts()` and `as_method()` make.
pub fn read_params(clusters: usize, distance: Distance, starts: &List, method: &List) -> Outcome<Params> {
    let params = KMeans::params(clusters).distance(distance).rule(read_rule(method)?);
    let params = params.max_iterations(values::count(field(method, "iter.max"))? as u32);
    let params = params.effort(values::doubles(field(method, "effort"))?[0]);
    let params = match field(method, "algorithm").as_str() {
        Some("auto") => params,
        Some("mini-batch") => params.algorithm(Algorithm::MiniBatch),
        Some("Hartigan-Wong") => params.algorithm(Algorithm::HartiganWong).effort(0.0),
        Some("Lloyd" | "Forgy") => params.algorithm(Algorithm::Lloyd).effort(0.0),
        Some("MacQueen") => params.algorithm(Algorithm::MacQueen).effort(0.0),
        other => return Err(Failure::internal(format_args!("no algorithm {other:?}"))),
    };
    if let Some(centres) = optional(field(starts, "centers"), values::matrix)? {
        return Ok(params.start_from_centres(centres.to_owned()));
    }
    let params = params.arithmetic(read_arithmetic(starts, method)?);
    let seeding = match field(starts, "init").as_str() {
        Some("kmeans++") => Seeding::PlusPlus { candidates: optional(field(starts, "candidates"), values::count)? },
        Some("partition") => Seeding::Partition,
        _ => Seeding::Random,
    };
    Ok(params.starts(values::count(field(starts, "nstart"))?, seeding))
}

/// Reads the flags of R's `kmeans_arithmetic()`.
fn read_arithmetic(starts: &List, method: &List) -> Outcome<Arithmetic> {
    let Some(&[is_plain, fortran, c]) = optional(field(starts, "arithmetic"), values::integers)? else {
        return Ok(Arithmetic::default());
    };
    let is_fortran = matches!(field(method, "algorithm").as_str(), Some("auto" | "Hartigan-Wong"));
    Ok(Arithmetic { is_plain: is_plain != 0, is_fused: if is_fortran { fortran != 0 } else { c != 0 } })
}

fn read_rule(method: &List) -> Outcome<Rule> {
    if field(method, "size").as_str() == Some("equal") {
        return Ok(Rule::EqualSizes);
    }
    if let Some(&[min, max]) = optional(field(method, "size"), values::integers)? {
        return Ok(Rule::Sized(SizeLimits { min: min as usize, max: max as usize }));
    }
    Ok(optional(field(method, "trim"), values::doubles)?.map_or(Rule::Nearest, |share| Rule::Trimmed(share[0])))
}

pub fn read_history(record: &str) -> History {
    match record {
        "labels" => History::CentresAndLabels,
        "course" => History::Centres,
        _ => History::Nothing,
    }
}

pub fn read_distance(name: &Robj) -> Outcome<Distance> {
    Ok(match name.as_str() {
        None | Some("euclidean") => Distance::Euclidean,
        Some("manhattan") => Distance::Manhattan,
        Some("cosine") => Distance::Cosine,
        Some("mahalanobis") => Distance::Mahalanobis,
        Some("hellinger") => Distance::Hellinger,
        Some("kl") => Distance::KullbackLeibler,
        Some("wasserstein") => Distance::Wasserstein,
        Some("jaccard") => Distance::Jaccard,
        Some("cells") => Distance::PresentCells,
        Some(other) => return Err(Failure::internal(format_args!("no distance {other}"))),
    })
}

/// Reads the list that `output::moments()` writes.
pub fn read_moments(moments: &Robj) -> Outcome<Moments> {
    let moments = List::try_from(moments)?;
    let numbers = |name| Ok::<_, Failure>(values::doubles(field(&moments, name))?.to_vec());
    Ok(Moments {
        count: numbers("n")?[0],
        means: numbers("mean")?,
        deviations: numbers("sd")?,
        correlations: optional(field(&moments, "cor"), values::matrix)?.map(|view| view.to_owned()).unwrap_or_default(),
    })
}
