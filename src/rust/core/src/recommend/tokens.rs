//! Turns titles, tags and keywords into lists of numbered words.

use std::collections::HashMap;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::UnicodeNormalization;

use super::Lists;
use crate::{buffer, Error, Result, Runtime};

/// Commas, semicolons and bars, with their Arabic and East Asian forms.
const TAG_SEPARATORS: [char; 9] = [',', ';', '|', '،', '؛', '、', '，', '；', '｜'];

const TOKENS_PER_CHECK: usize = 1 << 12;

/// Some text about an item or a user.
pub struct Passage<'a> {
    pub owner: u32,
    pub text: &'a str,
    /// Titles are split at white space only, so that "20,000" stays one word.
    pub is_title: bool,
}

pub struct Tokens {
    /// The distinct words, as first met.
    pub words: Vec<String>,
    /// Each owner's distinct words, as first met.
    pub keywords: Lists,
}

/// `passages` come in the order of their owners, which count up to `owners`.
pub fn tokenise<'a>(
    passages: impl ExactSizeIterator<Item = Passage<'a>>,
    owners: usize,
    runtime: &Runtime,
) -> Result<Tokens> {
    let mut vocabulary = Vocabulary::default();
    let mut lengths = buffer::zeroed::<usize>(owners)?;
    let mut entries = Vec::new();
    let mut folded = String::new();
    let mut tokens_read = 0;

    runtime.plan(passages.len());
    for Passage { owner, text, is_title } in passages {
        fold(text, &mut folded);
        for token in split(&folded, is_title) {
            if let Some(word) = vocabulary.first_use(token, owner)? {
                entries.try_reserve(1).map_err(|_| out_of_memory::<u32>(entries.len()))?;
                entries.push(word);
                lengths[owner as usize] += 1;
            }
            tokens_read += 1;
            if tokens_read % TOKENS_PER_CHECK == 0 {
                runtime.check()?;
            }
        }
        runtime.advance(1);
    }
    let keywords = Lists::new(lengths.into_iter(), entries)?;
    Ok(Tokens { words: vocabulary.into_words()?, keywords })
}

/// Lower-cases `text`, and gives an accented letter or an apostrophe one spelling however it was typed.
fn fold(text: &str, folded: &mut String) {
    folded.clear();
    if text.is_ascii() {
        folded.push_str(text);
        folded.make_ascii_lowercase();
    } else {
        folded.extend(text.to_lowercase().nfc().map(|c| if c == '’' { '\'' } else { c }));
    }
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

struct Usage {
    word: u32,
    last_owner: u32,
}

impl Vocabulary {
    /// The number of `token`, unless `owner` has used it already.
    fn first_use(&mut self, token: &str, owner: u32) -> Result<Option<u32>> {
        if let Some(usage) = self.0.get_mut(token) {
            let is_first = std::mem::replace(&mut usage.last_owner, owner) != owner;
            return Ok(is_first.then_some(usage.word));
        }
        let word = self.0.len();
        self.0.try_reserve(1).map_err(|_| out_of_memory::<(String, Usage)>(word))?;
        self.0.insert(token.to_owned(), Usage { word: word as u32, last_owner: owner });
        Ok(Some(word as u32))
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
        tokenise([passage].into_iter(), 1, &Runtime::default()).unwrap().words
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
    fn other_scripts_keep_their_letters_and_marks() {
        assert_eq!(words("CAFE\u{301} café ΟΔΟΣ", true), ["café", "οδος"]);
        assert_eq!(words("தமிழ்! love\u{2764}\u{fe0f}", true), ["தமிழ்", "love"]);
    }
}
