//! An item that few have seen borrows the score of its kin: the items that share most of its words.
//! This is how a new item reaches the readers of those like it.

use super::{Settings, WordIndex};
use crate::recommend::{FULL, Histories, Lists, Weighted};
use crate::shortlist::Candidate;
use crate::{Result, Runtime, buffer};

const MOST_KIN: usize = 10;

/// Kin with a smaller cosine would lend next to nothing.
const LEAST_COSINE: f64 = 0.2;

/// The search for an item's kin reads this many postings, from its rarest words, and measures the
/// most promising items exactly. So its time is linear in the number of items.
const POSTINGS_READ: usize = 500;
const MEASURED: usize = 2 * MOST_KIN;

/// More new items than this share the same attention.
const MOST_DEBUTS: f64 = 100.0;

struct Search {
    /// By item, and zero between searches.
    products: Vec<f64>,
    /// By word: the squared weights of the item in hand, and zero between searches.
    own: Vec<f64>,
}

/// Each item's kin, nearest first, marked with the cosine.
pub fn find(index: &WordIndex, runtime: &Runtime) -> Result<Lists<'static>> {
    const NANOS_PER_ITEM: usize = 5_000;
    let items = index.keywords.len();
    let search = || Ok(Search { products: buffer::zeroed(items)?, own: buffer::zeroed(index.weights.len())? });
    let found =
        runtime.map_with(0..items, items * NANOS_PER_ITEM, search, |search, item| Ok(search.run(index, item)))?;
    let cells = (0..).zip(&found).flat_map(|(item, kin)| kin.iter().map(move |&(other, mark)| (item, other, mark)));
    Lists::from_cells(items, cells, runtime)
}

impl Search {
    fn run(&mut self, index: &WordIndex, item: usize) -> Vec<(u32, u8)> {
        let mut words: Vec<usize> = index.keywords.row(item).entries.iter().map(|&word| word as usize).collect();
        words.retain(|&word| index.weights[word] > 0.0);
        words.sort_unstable_by_key(|&word| (index.postings.row(word).len(), word));
        words.iter().for_each(|&word| self.own[word] = index.weights[word].powi(2));

        let mut kin = self.candidates(index, item, &words);
        keep_best(&mut kin, MEASURED);
        for other in &mut kin {
            let theirs = index.keywords.row(other.item as usize).entries;
            let product: f64 = theirs.iter().map(|&word| self.own[word as usize]).sum();
            other.weight = product * index.scale(item) * index.scale(other.item as usize);
        }
        words.iter().for_each(|&word| self.own[word] = 0.0);
        kin.retain(|other| other.weight >= LEAST_COSINE);
        kin.sort_unstable_by(Weighted::order);
        kin.iter().take(MOST_KIN).map(|other| (other.item, (other.weight * f64::from(FULL)).round() as u8)).collect()
    }

    /// The items that share the first of `words`, weighted by that part of their cosine.
    fn candidates(&mut self, index: &WordIndex, item: usize, words: &[usize]) -> Vec<Weighted> {
        let mut touched = Vec::with_capacity(POSTINGS_READ);
        let mut left = POSTINGS_READ;
        for &word in words {
            let others = index.postings.row(word).entries;
            let count = others.len().min(left);
            // Of a list that is too long, read around the item: tables tend to keep a period together.
            let middle = others.partition_point(|&other| (other as usize) < item);
            for &other in &others[middle.saturating_sub(count / 2).min(others.len() - count)..][..count] {
                let product = &mut self.products[other as usize];
                if *product == 0.0 {
                    touched.push(other);
                }
                *product += self.own[word];
            }
            left -= count;
            if left == 0 {
                break;
            }
        }
        let weigh = |other: u32| Weighted {
            item: other,
            weight: std::mem::take(&mut self.products[other as usize]) * index.scale(other as usize),
        };
        touched.into_iter().map(weigh).filter(|other| other.item as usize != item).collect()
    }
}

fn keep_best(items: &mut Vec<Weighted>, n: usize) {
    if items.len() > n {
        items.select_nth_unstable_by(n, Weighted::order);
        items.truncate(n);
    }
}

/// Which items borrow, from whom, and how much.
pub struct Loans {
    /// Each borrower, with the end of its lenders.
    borrowers: Vec<(u32, u32)>,
    /// Each lender, with the share of its score that it lends.
    lenders: Vec<(u32, f32)>,
}

impl Loans {
    pub fn new(index: &WordIndex, histories: &Histories, first_added: usize, settings: &Settings) -> Result<Self> {
        let exposures = &histories.exposures;
        // With this many readers, an item stands on its own.
        let established =
            3.0 + 0.1 * exposures.iter().map(|&count| f64::from(count)).sum::<f64>() / exposures.len() as f64;
        let novelty = |item: usize| (1.0 - f64::from(exposures[item]) / established).max(0.0);
        // An unseen item is new if few others are unseen, and else just obscure. An added one is known to be new.
        let unseen = exposures.iter().filter(|&&count| count == 0).count();
        let added = (first_added..exposures.len()).filter(|&item| novelty(item) > 0.0).count();
        let limit = |item: usize| {
            let rivals = if item >= first_added { added } else { unseen };
            let is_debut = item >= first_added || exposures[item] == 0;
            let spotlight = if is_debut { (MOST_DEBUTS / rivals as f64).min(1.0) } else { 0.0 };
            settings.loan + spotlight * (settings.debut - settings.loan)
        };

        let mut borrowers = buffer::with_capacity(exposures.len())?;
        let mut lenders = buffer::with_capacity(index.kin.entries.len())?;
        let mut votes = Vec::with_capacity(MOST_KIN);
        for item in (0..exposures.len()).filter(|&item| f64::from(exposures[item]) < established) {
            let kin = index.kin.row(item).weighted().filter(|&(other, _)| exposures[other] > exposures[item]);
            votes.clear();
            kin.for_each(|(other, cosine)| votes.push((other as u32, cosine.powi(4) * (1.0 - novelty(other)))));
            let total: f64 = votes.iter().map(|(_, vote)| vote).sum();
            if total > 0.0 {
                let factor = limit(item) * novelty(item).powi(2) / (total + settings.doubt);
                lenders.extend(votes.iter().map(|&(other, vote)| (other, (factor * vote) as f32)));
                borrowers.push((item as u32, lenders.len() as u32));
            }
        }
        Ok(Self { borrowers, lenders })
    }

    /// Raises each borrower's score to its loan. No lender counts for more than `ceiling`.
    pub fn grant(&self, scores: &mut [f64], ceiling: f64) {
        let mut start = 0;
        for &(item, end) in &self.borrowers {
            let lent = |&(other, share): &(u32, f32)| scores[other as usize].min(ceiling) * f64::from(share);
            let loan: f64 = self.lenders[start..end as usize].iter().map(lent).sum();
            scores[item as usize] = scores[item as usize].max(loan);
            start = end as usize;
        }
    }
}
