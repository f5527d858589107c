//! The rows near a border, copied side by side, like a neighbour list in molecular dynamics.
//!
//! Each centre gets a skin: room to move for some rounds at its present pace. While all keep within
//! theirs, no row outside the band can move, and the quick stage scans the band alone.

use std::ops::Range;

use super::scout::Scout;
use crate::Result;
use crate::algorithm::hartigan_wong::narrow::{Column, Narrow, Pairs, Skins};
use crate::kernel::BATCH;
use crate::kernel::margins::Found;
use crate::kernel::screen::Panels;
use crate::simd::Isa;

/// A band holds while every cluster keeps this share of its mass.
const FLOOR: f32 = 0.75;

/// Making a band takes about as long as this many scans of all rows.
const MAKING: f32 = 2.0;

/// A band that would hold more of the rows than this is not worth making.
const WIDEST: f32 = 0.3;

const MOST_ROUNDS: f32 = 30.0;

pub struct Band {
    pub holds: bool,
    rows: Vec<u32>,
    panels: Panels,
    own: Vec<u32>,
    other: Vec<u32>,
    weights: Option<Vec<f32>>,
    /// The position of the row that was last named.
    cursor: usize,
    /// The centres when the band was made.
    anchors: Vec<Column>,
    skins: Skins,
    /// The centres when this round began, and the moves since.
    round_start: Vec<Column>,
    moves: usize,
    /// How many rows a band takes in for each move that its skins allow for. Each band corrects it.
    rows_per_move: f32,
    /// The rows scanned since the band was made.
    scanned: usize,
}

impl Band {
    pub fn new(dim: usize) -> Self {
        Self {
            holds: false,
            rows: Vec::new(),
            panels: Panels::empty(dim),
            own: Vec::new(),
            other: Vec::new(),
            weights: None,
            cursor: 0,
            anchors: Vec::new(),
            skins: Skins { radii: [0.0; 64], inverse_floors: [0.0; 64] },
            round_start: Vec::new(),
            moves: 0,
            rows_per_move: 4.0 * (dim as f32).sqrt(),
            scanned: 0,
        }
    }

    pub fn begin_stage(&mut self) {
        self.holds = false;
        self.round_start.clear();
    }

    /// Makes a new band where that pays, going by the round that has just ended. No choice here changes a move.
    pub fn begin_round(&mut self, isa: Isa, pairs: Pairs) -> Result<()> {
        let all = &pairs.narrow;
        let moves = std::mem::take(&mut self.moves).max(1) as f32;
        // A band for r rounds costs MAKING / r + r * growth scans a round.
        let growth = self.rows_per_move * moves / all.own.len() as f32;
        let rounds = (MAKING / growth).sqrt().min(MOST_ROUNDS);
        let share = rounds * growth;
        self.scanned += self.rows.len();
        let is_too_wide =
            self.scanned > 2 * all.own.len() && self.rows.len() as f32 > 2.0 * share * all.own.len() as f32;
        if !self.round_start.is_empty() && share < WIDEST && (!self.holds || is_too_wide) {
            self.set_skins(all, rounds);
            self.make(isa, pairs)?;
            let surprise = (self.rows.len() + 1) as f32 / (self.rows_per_move * rounds * moves);
            self.rows_per_move *= surprise.sqrt().min(2.0);
        }
        all.centres.clone_into(&mut self.round_start);
        self.cursor = 0;
        Ok(())
    }

    /// A centre that has stood still may yet be stirred, so each also gets some of the mean pace.
    fn set_skins(&mut self, all: &Narrow, rounds: f32) {
        let paces: Vec<f32> = (0..all.count).map(|j| squared_shift(&self.round_start, all.centres, j).sqrt()).collect();
        let mean = paces.iter().sum::<f32>() / all.count as f32;
        for (cluster, pace) in paces.into_iter().enumerate() {
            self.skins.radii[cluster] = rounds * (pace + mean) / 2.0;
            self.skins.inverse_floors[cluster] = all.inverse_masses[cluster] / FLOOR;
        }
    }

    fn make(&mut self, isa: Isa, pairs: Pairs) -> Result<()> {
        let Pairs { narrow: all, other, weights } = pairs;
        pairs.list_tempted(isa, 0..other.len(), Some(&self.skins), &mut self.rows);
        self.panels.copy_rows(all.panels, &self.rows)?;
        for (copy, values) in [(&mut self.own, all.own), (&mut self.other, other)] {
            copy.clear();
            copy.extend(self.rows.iter().map(|&row| values[row as usize]));
        }
        let padded = self.rows.iter().chain(&[0; BATCH]);
        self.weights = weights.map(|weights| padded.map(|&row| weights[row as usize]).collect());
        all.centres.clone_into(&mut self.anchors);
        (self.holds, self.scanned) = (true, 0);
        Ok(())
    }

    /// The first of `rows` that might move. Within a round, they never go back.
    #[inline(always)]
    pub fn next(
        &mut self,
        isa: Isa,
        all: Narrow,
        rows: Range<usize>,
        scout: &mut Scout,
        fetch: impl Fn(usize),
    ) -> Option<usize> {
        self.cursor += self.rows[self.cursor..].iter().take_while(|&&row| (row as usize) < rows.start).count();
        let narrow = Narrow { panels: &self.panels, own: &self.own, ..all };
        let pairs = Pairs { narrow, other: &self.other, weights: self.weights.as_deref() };
        let fetch = |at: usize| fetch(self.rows[at] as usize);
        let Found { first, lanes, .. } = scout.next_tempted(isa, pairs, self.cursor..self.rows.len(), fetch)?;
        self.cursor = first + lanes.trailing_zeros() as usize;
        Some(self.rows[self.cursor] as usize).filter(|&row| row < rows.end)
    }

    /// Takes in that the row which was last named has moved, and that its centres have followed. Returns
    /// whether that has broken the band.
    #[inline(always)]
    pub fn note_move(&mut self, centres: &[Column], inverse_masses: &Column, [from, to]: [usize; 2]) -> bool {
        self.moves += 1;
        let held = self.holds;
        if held {
            (self.own[self.cursor], self.other[self.cursor]) = (to as u32, from as u32);
            let is_within =
                |j: usize| self.skins.covers(j, squared_shift(&self.anchors, centres, j), inverse_masses[j]);
            self.holds = is_within(from) && is_within(to);
        }
        held && !self.holds
    }
}

#[inline(always)]
fn squared_shift(before: &[Column], after: &[Column], cluster: usize) -> f32 {
    before.iter().zip(after).map(|(before, after)| (after[cluster] - before[cluster]).powi(2)).sum()
}
