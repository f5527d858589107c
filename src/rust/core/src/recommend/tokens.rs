//! Turns titles, tags and keywords into lists of numbered words.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::Lists;
use crate::{Error, Result, Runtime, buffer};

/// Commas, semicolons and bars, with the Arabic and East Asian forms that folding leaves.
const TAG_SEPARATORS: [char; 6] = [',', ';', '|', '،', '؛', '、'];

/// The full-width and half-width forms of East Asian text.
const WIDTH_FORMS: RangeInclusive<char> = '\u{ff00}'..='\u{ffef}';

/// The bits of a keyword's mark, which say where its owner has it.
pub const IN_TITLE: u8 = 1;
pub const IN_TAGS: u8 = 2;

const TOKENS_PER_CHECK: usize = 1 << 12;

/// Some text about an item or a user.
pub struct Passage<'a> {
    pub owner: u32,
    pub text: &'a str,
    /// Titles are split at white space only, so that "20,000" stays one word.
    pub is_title: bool,
}

/// Which of Unicode's compatibility characters become their plain forms.
#[derive(Clone, Copy)]
pub enum Folding {
    All,
    /// For the lexicographic method, where merging two words changes the number of every later one.
    Width,
}

pub struct Tokens {
    /// The distinct words, as first met.
    pub words: Vec<String>,
    /// Each owner's distinct words, as first met.
    pub keywords: Lists<'static>,
}

/// `passages` come in the order of their owners, which count up to `owners`.
pub fn tokenise<'a>(
    passages: impl ExactSizeIterator<Item = Passage<'a>>,
    owners: usize,
    folding: Folding,
    runtime: &Runtime,
) -> Result<Tokens> {
    let mut vocabulary = Vocabulary::default();
    let mut cells: Vec<(u32, u32, u8)> = Vec::new();
    let mut folded = String::new();
    let mut tokens_read = 0;

    runtime.plan(passages.len());
    for Passage { owner, text, is_title } in passages {
        fold(text, folding, &mut folded);
        let mark = if is_title { IN_TITLE } else { IN_TAGS };
        for token in split(&folded, is_title) {
            let Usage { word, cell, .. } = vocabulary.enter(token, owner, cells.len())?;
            if cell == cells.len() {
                cells.try_reserve(1).map_err(|_| out_of_memory::<(u32, u32, u8)>(cell))?;
                cells.push((owner, word, 0));
            }
            cells[cell].2 |= mark;
            tokens_read += 1;
            if tokens_read % TOKENS_PER_CHECK == 0 {
                runtime.check()?;
            }
        }
        runtime.advance(1);
    }
    let keywords = Lists::from_cells(owners, cells.iter().copied(), runtime)?;
    Ok(Tokens { words: vocabulary.into_words()?, keywords })
}

/// Lower-cases `text`, and gives a letter or an apostrophe one spelling however it was typed.
fn fold(text: &str, folding: Folding, folded: &mut String) {
    folded.clear();
    if text.is_ascii() {
        folded.push_str(text);
        folded.make_ascii_lowercase();
        return;
    }
    for c in text.chars() {
        match (c, folding) {
            ('’', _) | ('´', Folding::All) => folded.push('\''),
            // Their plain forms are letters, which would join the word before.
            ('™' | '℠', Folding::All) => {}
            (_, Folding::Width) if !WIDTH_FORMS.contains(&c) => folded.push(c),
            _ => decompose_compatible(c, |plain| folded.push(plain)),
        }
    }
    *folded = folded.to_lowercase().nfc().collect();
}

fn split(text: &str, is_title: bool) -> impl Iterator<Item = &str> {
    text.split(move |c: char| c.is_whitespace() || (!is_title && TAG_SEPARATORS.contains(&c)))
        .map(strip)
        .filter(|token| !token.is_empty())
}

/// Drops the punctuation around a word, but not the end of "c++" or "c#".
fn strip(piece: &str) -> &str {
    let piece = piece.trim_start_matches(|c: char| !c.is_alphanumeric());
    let stem = piece.trim_end_matches(|c: char| !(c.is_alphanumeric() || c == '+' || c == '#'));
    // A mark on the last letter belongs to the word, as in Thai and Tamil.
    let punctuation = piece[stem.len()..].trim_start_matches(is_combining_mark);
    &piece[..piece.len() - punctuation.len()]
}

#[derive(Default)]
struct Vocabulary(HashMap<String, Usage>);

/// A word's number, its last owner, and the cell that lists it for that owner.
#[derive(Clone, Copy)]
struct Usage {
    word: u32,
    owner: u32,
    cell: usize,
}

impl Vocabulary {
    /// Notes that `owner` has `token`. It goes in `next_cell` unless the owner has it already.
    fn enter(&mut self, token: &str, owner: u32, next_cell: usize) -> Result<Usage> {
        if let Some(usage) = self.0.get_mut(token) {
            if usage.owner != owner {
                (usage.owner, usage.cell) = (owner, next_cell);
            }
            return Ok(*usage);
        }
        let usage = Usage { word: self.0.len() as u32, owner, cell: next_cell };
        self.0.try_reserve(1).map_err(|_| out_of_memory::<(String, Usage)>(self.0.len()))?;
        self.0.insert(token.to_owned(), usage);
        Ok(usage)
    }

    fn into_words(self) -> Result<Vec<String>> {
        let mut words = buffer::filled(self.0.len(), String::new())?;
        for (token, usage) in self.0 {
            words[usage.word as usize] = token;
        }
        Ok(words)
    }
}

/// The failure of a collection of `len` values to double.
fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: 2 * len * size_of::<T>() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str, is_title: bool) -> Vec<String> {
        let passage = Passage { owner: 0, text, is_title };
        tokenise([passage].into_iter(), 1, Folding::All, &Runtime::default()).unwrap().words
    }

    #[test]
    fn punctuation_is_stripped_from_the_ends_only() {
        let found = words("  C++ and (C#): POSIX-threads, .NET! ++ And", true);
        assert_eq!(found, ["c++", "and", "c#", "posix-threads", "net"]);
    }

    #[test]
    fn only_tags_are_split_at_separators() {
        assert_eq!(words("20,000 a|b", true), ["20,000", "a|b"]);
        assert_eq!(words("a,b;c|d e、f", false), ["a", "b", "c", "d", "e", "f"]);
    }

    #[test]
    fn compatibility_characters_become_plain() {
        assert_eq!(
            words("ＲＵＳＴ，Ｃ＋＋ ﬁlm 𝐀 ｶﾞｽ Java™ it´s", false),
            ["rust", "c++", "film", "a", "ガス", "java", "it's"]
        );
    }

    #[test]
    fn other_scripts_keep_their_letters_and_marks() {
        assert_eq!(words("CAFE\u{301} café ΟΔΟΣ", true), ["café", "οδος"]);
        assert_eq!(words("தமிழ்! love\u{2764}\u{fe0f}", true), ["தமிழ்", "love"]);
    }
}
