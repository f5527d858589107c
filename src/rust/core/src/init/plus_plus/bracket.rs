//! Bounds on the squared distances of a batch of rows, in screen units.

use crate::kernel::scores::{BATCH, Line, Scores};
use crate::simd::lanes::{Lanes, load, store};
use crate::simd::{Isa, Kernel};

/// No bound is negative or NaN.
#[derive(Clone, Copy)]
pub struct Bracket {
    pub low: Line,
    pub high: Line,
}

/// Bounds on a weighted sum of savings, but for its own rounding.
#[derive(Debug, Clone, Copy, Default)]
pub struct Gain {
    pub least: f64,
    pub most: f64,
}

impl Bracket {
    /// Infinitely far in the first `rows` lanes. The others are at zero, and so have nothing to gain.
    pub fn far(rows: usize) -> Self {
        let mut line = Line([0.0; BATCH]);
        line.0[..rows].fill(f32::INFINITY);
        Self { low: line, high: line }
    }

    /// Becomes that of the distances from one of the centres that were scored.
    #[inline(always)]
    pub fn read(&mut self, isa: Isa, scores: &Scores, centre: usize) {
        isa.run(Read { bracket: self, scores, centre });
    }

    /// Takes the lesser distance in each lane.
    #[inline(always)]
    pub fn lower(&mut self, isa: Isa, offer: &Self) {
        isa.run(Lower(self, offer));
    }

    /// Lists the scored centres that may be nearer to some row.
    #[inline(always)]
    pub fn list_rivals(&self, isa: Isa, scores: &Scores, rivals: &mut Vec<usize>) {
        isa.run(Rivals { bracket: self, scores, rivals });
    }

    /// A bit for each lane in which `offer` may be less.
    #[inline(always)]
    pub fn undercut_by(&self, isa: Isa, offer: &Self) -> u64 {
        isa.run(Undercut(self, offer))
    }

    /// Adds what [`Self::lower`] would save.
    #[inline(always)]
    pub fn add_savings(&self, isa: Isa, offer: &Self, weights: &Line, gain: &mut Gain) {
        let [least, most] = isa.run(Savings { before: self, offer, weights });
        *gain = Gain { least: gain.least + f64::from(least), most: gain.most + f64::from(most) };
    }
}

struct Read<'a> {
    bracket: &'a mut Bracket,
    scores: &'a Scores,
    centre: usize,
}

impl Kernel for Read<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        let Self { bracket, scores, centre } = self;
        let (Line(line), Line(absolute), relative) = (scores.lines[centre], scores.absolute, scores.relative);
        let positive = |x: f32| if x > 0.0 { x } else { 0.0 };
        for lane in 0..BATCH {
            let (score, error) = (line[lane], line[lane].abs() * relative + absolute[lane]);
            // Where the error is not finite, the difference is NaN or negative.
            bracket.low.0[lane] = positive(score - error);
            bracket.high.0[lane] = if error < f32::INFINITY { positive(score + error) } else { f32::INFINITY };
        }
    }
}

struct Rivals<'a> {
    bracket: &'a Bracket,
    scores: &'a Scores,
    rivals: &'a mut Vec<usize>,
}

impl Kernel for Rivals<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        let Self { bracket, scores, rivals } = self;
        let (mut limits, widening) = (bracket.high, 1.0 + 4.0 * scores.relative);
        limits.0.iter_mut().zip(scores.absolute.0).for_each(|(limit, error)| *limit = (*limit + error) * widening);
        rivals.clear();
        for (centre, line) in scores.lines.iter().enumerate() {
            let is_beyond = line.0.iter().zip(&limits.0).fold(true, |all, (score, limit)| all & (score > limit));
            if !is_beyond {
                rivals.push(centre);
            }
        }
    }
}

struct Lower<'a>(&'a mut Bracket, &'a Bracket);

impl Kernel for Lower<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        for (own, offered) in [(&mut self.0.low, &self.1.low), (&mut self.0.high, &self.1.high)] {
            for lane in (0..BATCH).step_by(S::F32_LANES) {
                let least = simd.min_f32s(load(&own.0[lane..]), load(&offered.0[lane..]));
                store(&mut own.0[lane..], least);
            }
        }
    }
}

struct Undercut<'a>(&'a Bracket, &'a Bracket);

impl Kernel for Undercut<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> u64 {
        let mut safe = 0;
        for lane in (0..BATCH).step_by(S::F32_LANES) {
            safe |= u64::from(simd.not_above(load(&self.0.high.0[lane..]), load(&self.1.low.0[lane..]))) << lane;
        }
        !safe
    }
}

struct Savings<'a> {
    before: &'a Bracket,
    offer: &'a Bracket,
    weights: &'a Line,
}

impl Kernel for Savings<'_> {
    type Output = [f32; 2];

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> [f32; 2] {
        let Self { before, offer, weights } = self;
        let zero = simd.splat_f32s(0.0);
        let mut sums = [zero; 2];
        for lane in (0..BATCH).step_by(S::F32_LANES) {
            for (sum, (from, to)) in sums.iter_mut().zip([(&before.low, &offer.high), (&before.high, &offer.low)]) {
                let saving = simd.max_f32s(simd.sub_f32s(load(&from.0[lane..]), load(&to.0[lane..])), zero);
                *sum = simd.multiply_add(load(&weights.0[lane..]), saving, *sum);
            }
        }
        [simd.reduce_sum_f32s(sums[0]), simd.reduce_sum_f32s(sums[1])]
    }
}
