//! The routines that serve a call. Their lists are made, and described, by `rank_items()` in R.

use extendr_api::prelude::*;
use rkmeans_core::recommend::{
    Basis, FULL, Histories, Picks, Popularity, Request, Row, User, centroid, lexicographic, recommend,
};
use rkmeans_core::{Runtime, buffer};

use super::model::{Record, character_vector, strings};
use crate::failure::Outcome;
use crate::output::{self, NA_INTEGER};
use crate::session::run;
use crate::values::{addresses, field, indexes};

/// Like `match()`, for a few strings in a long table. All are UTF-8, so their text need never be read.
#[extendr]
fn find_strings(values: Robj, table: Robj, session: List) -> Robj {
    run(&session, |_| {
        let table = addresses(&table)?;
        let find = |value| table.iter().position(|string| string == value).map_or(NA_INTEGER, |at| at as i32 + 1);
        output::collect(addresses(&values)?.iter().map(find))
    })
}

#[extendr]
fn rank_items(parts: List, users: List, request: List, session: List) -> Robj {
    run(&session, |runtime| {
        let (parts, users) = (Record(parts), Record(users));
        let index = parts.record("reader_index")?;
        let kept = index.reader_index(parts.lists_in("libraries")?)?;
        let retired = indexes(field(&users.0, "retired"))?;
        let histories = Histories::new(kept, users.lists_in("brought")?, &retired, runtime)?;

        let (keywords, excluded) = (users.lists_in("keywords")?, users.lists_in("excluded")?);
        let like = indexes(field(&users.0, "like"))?;
        let found = buffer::collect(users.integers("reader")?.iter().enumerate().map(|(user, &reader)| {
            let reader = (reader != NA_INTEGER).then(|| reader as usize - 1);
            let alone = like.get(user..=user).map_or(Row::default(), |entries| Row { entries, marks: &[FULL] });
            User {
                keywords: keywords.row(user).entries,
                seen: reader.map_or(alone, |reader| histories.library(reader)),
                reader,
                excluded: excluded.row(user).entries,
            }
        }))?;
        let picks = rank(&parts, &histories, &found, &Record(request), runtime)?;
        columns(&picks, &field(&parts.0, "words").try_into()?, runtime)
    })
}

fn rank(
    parts: &Record,
    histories: &Histories,
    users: &[User],
    options: &Record,
    runtime: &Runtime,
) -> Outcome<Vec<Picks>> {
    let offered = field(&options.0, "offered");
    let mut withheld = buffer::filled(histories.item_count(), !offered.is_null())?;
    if !offered.is_null() {
        indexes(offered)?.into_iter().for_each(|item| withheld[item as usize] = false);
    }
    let exclusive = bool::try_from(field(&options.0, "exclusive"))?;
    let request = &Request { n: options.number("n")? as usize, withheld: &withheld, exclusive };
    let keywords = parts.lists_in("keywords")?;
    Ok(match field(&options.0, "method").as_str() {
        Some("popularity") => recommend(&Popularity(histories), users, request, runtime)?,
        Some("lexicographic") => {
            let (words, max_distance) = (field(&parts.0, "words"), options.number("max_distance")?);
            let scorer = lexicographic::Scorer::new(&strings(words)?, &keywords, max_distance, runtime)?;
            recommend(&scorer, users, request, runtime)?
        }
        _ => {
            let words = parts.record("word_index")?;
            let words = words.word_index(keywords)?;
            let (blend, settings) = (parts.record("blend")?.blend()?, parts.record("settings")?.settings()?);
            let first_added = parts.number("founding")? as usize;
            recommend(
                &centroid::Scorer::new(&words, histories, first_added, blend, settings)?,
                users,
                request,
                runtime,
            )?
        }
    })
}

/// `count` and `basis` have a value for each user, and the rest one for each pick.
fn columns(lists: &[Picks], words: &Strings, runtime: &Runtime) -> Outcome<List> {
    let mut picks = buffer::with_capacity(lists.iter().map(|list| list.picks.len()).sum())?;
    picks.extend(lists.iter().flat_map(|list| &list.picks));
    let basis = lists.iter().map(|list| match list.basis {
        Basis::History => "history",
        Basis::Keywords => "keywords",
        Basis::Popularity => "popularity",
    });
    let words = words.as_slice();
    let reasons = picks.iter().map(|pick| {
        let reasons = pick.reasons.words().iter().map(|&word| words[word as usize].as_ref());
        reasons.collect::<Vec<&str>>().join(", ")
    });
    Ok(list!(
        count = output::collect(lists.iter().map(|list| list.picks.len() as i32))?,
        basis = character_vector(basis, runtime)?,
        item = output::collect(picks.iter().map(|pick| pick.item as i32 + 1))?,
        score = output::collect(picks.iter().map(|pick| pick.score))?,
        keywords = character_vector(reasons, runtime)?,
        because = output::collect(picks.iter().map(|pick| pick.because.map_or(NA_INTEGER, |item| item as i32 + 1)))?
    ))
}

extendr_module! {
    mod rank;
    fn find_strings;
    fn rank_items;
}
