//! The routines that build a model. Their results are described in `R/recommend-format.R`.

use extendr_api::prelude::*;
use rkmeans_core::recommend::ReaderIndex;
use rkmeans_core::recommend::centroid::WordIndex;
use rkmeans_core::recommend::tokens::{self, Folding, Passage};

use super::model::{Record, character_vector, copy, lists_for_r, strings};
use crate::session::run;
use crate::values::{field, indexes, integers};

/// Splits `text` into words. `owner` ascends from 1, and says whose each string is.
#[extendr]
fn tokenise(text: Robj, owner: Robj, is_title: Robj, owners: i32, is_literal: bool, session: List) -> Robj {
    run(&session, |runtime| {
        let passages = (strings(&text)?.into_iter().zip(indexes(&owner)?))
            .zip(integers(&is_title)?)
            .map(|((text, owner), &is_title)| Passage { owner, text, is_title: is_title != 0 });
        let folding = if is_literal { Folding::Width } else { Folding::All };
        let found = tokens::tokenise(passages, owners as usize, folding, runtime)?;
        Ok(list!(words = character_vector(found.words.iter(), runtime)?, lists = lists_for_r(&found.keywords)?))
    })
}

#[extendr]
fn index_words(keywords: List, session: List) -> Robj {
    run(&session, |runtime| {
        let keywords = Record(keywords);
        let index = WordIndex::new(&strings(field(&keywords.0, "words"))?, keywords.lists_in("lists")?, runtime)?;
        Ok(list!(
            postings = lists_for_r(&index.postings)?,
            weights = copy(&index.weights)?,
            scales = copy(&index.scales)?,
            kin = lists_for_r(&index.kin)?
        ))
    })
}

#[extendr]
fn index_readers(libraries: List, items: i32, session: List) -> Robj {
    run(&session, |runtime| {
        let libraries = Record(libraries);
        let index = ReaderIndex::new(libraries.lists()?, items as usize, runtime)?;
        Ok(list!(readers = lists_for_r(&index.readers)?, sizes = copy(&index.sizes)?, acclaim = copy(&index.acclaim)?))
    })
}

/// Improves on the blend that `parts` has.
#[extendr]
fn learn_blend(parts: List, session: List) -> Robj {
    run(&session, |runtime| {
        let parts = Record(parts);
        let words = parts.record("word_index")?;
        let words = words.word_index(parts.lists_in("keywords")?)?;
        let (start, settings) = (parts.record("blend")?.blend()?, parts.record("settings")?.settings()?);
        let blend = start.learn(&words, &parts.lists_in("libraries")?, settings, runtime)?;
        Ok(list!(weights = copy(&blend.weights)?, popularity = copy(&blend.popularity)?))
    })
}

extendr_module! {
    mod build;
    fn tokenise;
    fn index_words;
    fn index_readers;
    fn learn_blend;
}
