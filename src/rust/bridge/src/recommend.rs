//! The recommender's routines. R counts items, words and readers from 1, and the engine from 0.

use extendr_api::prelude::*;
use rkmeans_core::recommend::centroid::{self, Blend, Index, Settings};
use rkmeans_core::recommend::tokens::{self, Passage};
use rkmeans_core::recommend::{lexicographic, recommend, Basis, Catalogue, Lists, Ranking, User};
use rkmeans_core::{buffer, Runtime};

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::session::run;
use crate::values::{doubles, field, integers};

const STRINGS_PER_CHECK: usize = 1 << 12;

/// Splits `text` into words. `owner` ascends, and says whose each string is.
#[extendr]
fn tokenise(text: Robj, owner: Robj, is_title: Robj, owners: i32, session: List) -> Robj {
    run(&session, |runtime| {
        let passages = (strings(&text)?.into_iter().zip(from_one(&owner)?))
            .zip(integers(&is_title)?)
            .map(|((text, owner), &is_title)| Passage { owner, text, is_title: is_title != 0 });
        let found = tokens::tokenise(passages, owners as usize, runtime)?;
        let lengths = found.keywords.rows().map(|row| row.len() as i32);
        Ok(list!(
            words = character_vector(found.words.iter(), runtime)?,
            lengths = output::collect(lengths)?,
            entries = output::indexes(found.keywords.entries())?
        ))
    })
}

/// Ranks items for users. The lists are made, and described, by `rank_items()` in R.
#[extendr]
fn rank_items(catalogue: List, users: List, request: List, session: List) -> Robj {
    run(&session, |runtime| {
        let words = field(&catalogue, "words");
        let catalogue = Catalogue {
            words: &strings(&words)?,
            keywords: &keyword_lists(&catalogue)?,
            libraries: &libraries(&catalogue, runtime)?,
        };
        let (keywords, readers) = (keyword_lists(&users)?, field(&users, "reader"));
        let users = keywords.rows().zip(integers(&readers)?).map(|(keywords, &reader)| User {
            keywords,
            seen: if reader > 0 { catalogue.libraries.row(reader as u32 - 1) } else { &[] },
        });
        let rankings = rank(&catalogue, &buffer::collect(users)?, &request, runtime)?;
        columns(&rankings, catalogue.words, runtime)
    })
}

fn rank(catalogue: &Catalogue, users: &[User], request: &List, runtime: &Runtime) -> Outcome<Vec<Ranking>> {
    let n = number(request, "n")? as usize;
    let exclusive = bool::try_from(field(request, "exclusive"))?;
    if field(request, "method").as_str() == Some("lexicographic") {
        let max_distance = number(request, "max_distance")?;
        let scorer = lexicographic::Scorer::new(catalogue, max_distance, runtime)?;
        return Ok(recommend(&scorer, users, n, exclusive, runtime)?);
    }
    let settings = settings(&field(request, "settings").try_into()?)?;
    let index = Index::new(catalogue, runtime)?;
    let scorer = centroid::Scorer::new(catalogue, &index, settings)?;
    Ok(recommend(&scorer, users, n, exclusive, runtime)?)
}

fn settings(list: &List) -> Outcome<Settings> {
    let blend = |name| -> Outcome<Blend> {
        let blend = field(list, name).try_into()?;
        Ok(Blend {
            sharpness: number(&blend, "sharpness")?,
            contrast: number(&blend, "contrast")?,
            words: number(&blend, "words")?,
            keywords: number(&blend, "keywords")?,
            popularity: number(&blend, "popularity")?,
        })
    };
    Ok(Settings {
        rarity: number(list, "rarity")?,
        selectivity: number(list, "selectivity")?,
        matches: number(list, "matches")? as usize,
        with_history: blend("with_history")?,
        without_history: blend("without_history")?,
    })
}

fn keyword_lists(list: &List) -> Outcome<Lists> {
    let (lengths, entries) = (field(list, "lengths"), field(list, "entries"));
    let lengths = integers(&lengths)?.iter().map(|&length| length as usize);
    let entries = buffer::collect(from_one(&entries)?)?;
    Ok(Lists::new(lengths, entries)?)
}

fn libraries(catalogue: &List, runtime: &Runtime) -> Outcome<Lists> {
    let (reader, item) = (field(catalogue, "reader"), field(catalogue, "item"));
    let readers = integers(&reader)?.iter().max().map_or(0, |&last| last as usize);
    let pairs = from_one(&reader)?.zip(from_one(&item)?);
    Ok(Lists::from_pairs(readers, pairs, runtime)?)
}

/// `count` and `basis` have a value for each user, and the rest one for each pick.
fn columns(rankings: &[Ranking], words: &[&str], runtime: &Runtime) -> Outcome<List> {
    let mut picks = buffer::with_capacity(rankings.iter().map(|found| found.picks.len()).sum())?;
    picks.extend(rankings.iter().flat_map(|ranking| &ranking.picks));
    let basis = rankings.iter().map(|ranking| match ranking.basis {
        Basis::History => "history",
        Basis::Keywords => "keywords",
        Basis::Popularity => "popularity",
    });
    let reasons = picks.iter().map(|pick| {
        let reasons = pick.reasons.words().iter().map(|&word| words[word as usize]);
        reasons.collect::<Vec<_>>().join(", ")
    });
    Ok(list!(
        count = output::collect(rankings.iter().map(|ranking| ranking.picks.len() as i32))?,
        basis = character_vector(basis, runtime)?,
        item = output::collect(picks.iter().map(|pick| pick.item as i32 + 1))?,
        score = output::collect(picks.iter().map(|pick| pick.score))?,
        keywords = character_vector(reasons, runtime)?
    ))
}

/// R is slow to make strings, so this heeds Ctrl-C on the way.
fn character_vector(values: impl ExactSizeIterator<Item = impl AsRef<str>>, runtime: &Runtime) -> Outcome<Strings> {
    let mut vector = Strings::new(values.len());
    for (position, value) in values.enumerate() {
        if position % STRINGS_PER_CHECK == 0 {
            runtime.check()?;
        }
        vector.set_elt(position, value.as_ref().into());
    }
    Ok(vector)
}

/// The strings of a character vector, which R has made sure are UTF-8.
fn strings(vector: &Robj) -> Outcome<Vec<&str>> {
    let strings = vector.as_str_iter().ok_or_else(|| Failure::internal("expected text"))?;
    Ok(buffer::collect(strings)?)
}

fn from_one(vector: &Robj) -> Outcome<impl ExactSizeIterator<Item = u32> + Clone + '_> {
    Ok(integers(vector)?.iter().map(|&position| (position as u32).wrapping_sub(1)))
}

fn number(list: &List, name: &str) -> Outcome<f64> {
    let first = doubles(&field(list, name))?.first().copied();
    first.ok_or_else(|| Failure::internal(format_args!("no value for {name}")))
}

extendr_module! {
    mod recommend;
    fn tokenise;
    fn rank_items;
}
