//! The routines behind `cluster_stability()`.

use extendr_api::prelude::*;
use rkmeans_core::data::Weights;
use rkmeans_core::resample::{Recovery, Stability};
use rkmeans_core::{Algorithm, Partition, Sampler};

use crate::input::Input;
use crate::sampler::RSampler;
use crate::settings::read_params;
use crate::values::{self, field};
use crate::{output, session};

/// A matrix of Jaccard similarities, with a row for each cluster and a column for each sample; and each row's share
/// of the samples with it in which it stayed. `sweep` has one number of clusters, and says if the fit `is_kcca`.
#[extendr]
fn bootstrap_clusters(table: List, labels: Robj, sweep: List, samples: i32, session: List) -> Robj {
    session::run(&session, |runtime| {
        let (input, clusters) = (Input::new(&table)?, values::count(field(&sweep, "k"))?);
        let (starts, method) = (field(&sweep, "starts").try_into()?, field(&sweep, "method").try_into()?);
        let params = read_params(clusters, input.distance, &starts, &method)?;
        let is_kcca = field(&sweep, "is_kcca").as_bool() == Some(true);
        let kmeans = if is_kcca { params.algorithm(Algorithm::Lloyd) } else { params }.check()?;
        let (data, seed) = (input.prepare(None, runtime)?, RSampler::default().seed()?);
        let Stability { jaccard, drawn, stayed } =
            kmeans.stability(&data, &values::labels(&labels)?, samples as usize, seed, runtime)?;
        let shares = stayed.iter().zip(drawn).map(|(&stayed, drawn)| f64::from(stayed) / f64::from(drawn));
        Ok(list!(
            jaccard = output::shaped(output::or_missing(jaccard.concat().into_iter())?, clusters, samples as usize)?,
            stays = output::or_missing(shares)?
        ))
    })
}

/// The same for one refit that R has made, with 1 for a row that stayed and 0 for the others.
#[extendr]
fn recover_clusters(original: Robj, refitted: Robj, clusters: i32, session: List) -> Robj {
    session::run(&session, |_| {
        let (original, refitted) = (values::labels(&original)?, values::labels(&refitted)?);
        let partition = |labels| Partition { labels, clusters: clusters as usize };
        let recovery = Recovery::new(partition(&original), partition(&refitted), &Weights::EQUAL)?;
        let stays = original.iter().zip(&refitted).map(|(&before, &after)| i32::from(recovery.stays(before, after)));
        Ok(list!(jaccard = output::or_missing(recovery.jaccard.iter().copied())?, stays = output::collect(stays)?))
    })
}

extendr_module! {
    mod stability;
    fn bootstrap_clusters;
    fn recover_clusters;
}
