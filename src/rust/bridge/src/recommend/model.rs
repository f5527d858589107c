//! Borrows the parts of a model from R, and makes them for R. Their entries count from 0.

use extendr_api::prelude::*;
use rkmeans_core::recommend::centroid::{Blend, Newcomer, Settings, WordIndex};
use rkmeans_core::recommend::{Lists, ReaderIndex};
use rkmeans_core::{Runtime, buffer};

use crate::failure::{Failure, Outcome};
use crate::output::{self, Element};
use crate::values::{doubles, field, integers};

const STRINGS_PER_CHECK: usize = 1 << 12;

/// A named list, whose vectors can be borrowed for as long as it lives.
pub struct Record(pub List);

impl Record {
    pub fn record(&self, name: &str) -> Outcome<Self> {
        Ok(Self(field(&self.0, name).try_into()?))
    }

    pub fn integers(&self, name: &str) -> Outcome<&[i32]> {
        integers(field(&self.0, name))
    }

    pub fn doubles(&self, name: &str) -> Outcome<&[f64]> {
        doubles(field(&self.0, name))
    }

    pub fn number(&self, name: &str) -> Outcome<f64> {
        self.doubles(name)?.first().copied().ok_or_else(|| Failure::internal(format_args!("no value for {name}")))
    }

    /// The lists whose vectors stand in this record.
    pub fn lists(&self) -> Outcome<Lists<'_>> {
        let marks = field(&self.0, "marks");
        let marks = if marks.is_empty() { Some(&[][..]) } else { marks.as_raw_slice() };
        let marks = marks.ok_or_else(|| Failure::internal("expected bytes"))?;
        Ok(Lists::borrowed(self.integers("starts")?, self.integers("entries")?, marks))
    }

    pub fn lists_in(&self, name: &str) -> Outcome<Lists<'_>> {
        let record = self.record(name)?;
        // SAFETY: this list protects the inner one, and so the vectors that are borrowed.
        Ok(unsafe { std::mem::transmute::<Lists<'_>, Lists<'_>>(record.lists()?) })
    }

    pub fn word_index<'a>(&'a self, keywords: Lists<'a>) -> Outcome<WordIndex<'a>> {
        Ok(WordIndex {
            keywords,
            postings: self.lists_in("postings")?,
            weights: self.doubles("weights")?.into(),
            scales: self.doubles("scales")?.into(),
            kin: self.lists_in("kin")?,
        })
    }

    pub fn reader_index<'a>(&'a self, libraries: Lists<'a>) -> Outcome<ReaderIndex<'a>> {
        Ok(ReaderIndex {
            libraries,
            readers: self.lists_in("readers")?,
            sizes: self.doubles("sizes")?.into(),
            acclaim: self.doubles("acclaim")?.into(),
        })
    }

    pub fn blend(&self) -> Outcome<Blend> {
        let terms = |name| self.doubles(name)?.try_into().map_err(Failure::internal);
        Ok(Blend { weights: terms("weights")?, popularity: terms("popularity")? })
    }

    pub fn settings(&self) -> Outcome<Settings> {
        let newcomer = self.record("newcomer")?;
        Ok(Settings {
            contrast: self.number("contrast")?,
            neighbours: self.number("neighbours")? as usize,
            damping: self.number("damping")?,
            selectivity: self.number("selectivity")?,
            ridge: self.number("ridge")?,
            loan: self.number("loan")?,
            debut: self.number("debut")?,
            doubt: self.number("doubt")?,
            steering: self.number("steering")?,
            newcomer: Newcomer {
                matches: newcomer.number("matches")? as usize,
                renown: newcomer.number("renown")?,
                ridge: newcomer.number("ridge")?,
                precision: newcomer.number("precision")?,
                words: newcomer.number("words")?,
                keywords: newcomer.number("keywords")?,
                popularity: newcomer.number("popularity")?,
            },
        })
    }
}

pub fn lists_for_r(lists: &Lists) -> Outcome<List> {
    let signed = |values: &[u32]| output::collect(values.iter().map(|&value| value as i32));
    Ok(list!(starts = signed(&lists.starts)?, entries = signed(&lists.entries)?, marks = copy(&lists.marks)?))
}

pub fn copy<T: Element>(values: &[T]) -> Outcome<Robj> {
    output::collect(values.iter().copied())
}

/// R is slow to make strings, so this heeds Ctrl-C on the way.
pub fn character_vector(values: impl ExactSizeIterator<Item = impl AsRef<str>>, runtime: &Runtime) -> Outcome<Strings> {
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
pub fn strings(vector: &Robj) -> Outcome<Vec<&str>> {
    let strings = vector.as_str_iter().ok_or_else(|| Failure::internal("expected text"))?;
    Ok(buffer::collect(strings)?)
}
