//! The register-blocked product of packed rows and centres.

use super::{SLAB, Screen};
use crate::kernel::scores::{BATCH, Line};
use crate::simd::lanes::{Lanes, load, prefetch, store};

/// In `f32` values.
const CACHE_LINE: usize = 16;

/// Some columns of a batch, ready to be multiplied with the centres.
pub(super) struct Slab<'a, S> {
    pub simd: S,
    pub screen: &'a Screen,
    pub first: usize,
    pub panel: &'a [Line],
    /// The rows' squared norms, up to the end of these columns.
    pub norms: &'a Line,
    /// Narrow vectors cross the panel in strides, which the processor's own prefetching does not follow.
    pub fetches_next: bool,
}

impl<S: Lanes> Slab<'_, S> {
    #[inline(always)]
    pub fn multiply<const VECTORS: usize>(&self, rows: usize, lines: &mut [Line]) {
        let mut centre = 0;
        while centre < lines.len() {
            centre += match lines.len() - centre {
                1 => self.block::<VECTORS, 1>(rows, centre, lines),
                2 => self.block::<VECTORS, 2>(rows, centre, lines),
                3 | 7 => self.block::<VECTORS, 3>(rows, centre, lines),
                4 | 5 | 8 => self.block::<VECTORS, 4>(rows, centre, lines),
                _ => self.block::<VECTORS, 6>(rows, centre, lines),
            };
        }
    }

    /// Keeps `VECTORS` by `CENTRES` sums in registers. Returns `CENTRES`.
    #[inline(always)]
    fn block<const VECTORS: usize, const CENTRES: usize>(
        &self,
        rows: usize,
        centre: usize,
        lines: &mut [Line],
    ) -> usize {
        let Self { simd, screen, first, panel, norms, fetches_next } = *self;
        let dim = screen.transform.dim();
        let mut centres = [&[][..]; CENTRES];
        for (j, values) in centres.iter_mut().enumerate() {
            *values = &screen.doubled[(centre + j) * dim + first..][..panel.len()];
        }
        let (lines, centre_norms) = (&mut lines[centre..][..CENTRES], &screen.norms[centre..][..CENTRES]);
        let is_last = first + panel.len() == dim;
        let step = VECTORS * S::F32_LANES;
        for lane in (0..BATCH).step_by(step).take(rows.div_ceil(step)) {
            let mut sums = [[simd.splat_f32s(0.0); VECTORS]; CENTRES];
            for (column, line) in panel.iter().enumerate() {
                if fetches_next && centre == 0 {
                    let ahead = line.0.as_ptr().wrapping_add(SLAB * BATCH + lane);
                    (0..step).step_by(CACHE_LINE).for_each(|at| prefetch(ahead.wrapping_add(at)));
                }
                let x: [S::f32s; VECTORS] = load(&line.0[lane..]);
                for j in 0..CENTRES {
                    let c = simd.splat_f32s(centres[j][column]);
                    for v in 0..VECTORS {
                        sums[j][v] = simd.multiply_add(x[v], c, sums[j][v]);
                    }
                }
            }
            let norms = if is_last { load(&norms.0[lane..]) } else { [simd.splat_f32s(0.0); VECTORS] };
            for j in 0..CENTRES {
                let line = &mut lines[j].0[lane..];
                let mut total = if first == 0 { [simd.splat_f32s(centre_norms[j]); VECTORS] } else { load(line) };
                for v in 0..VECTORS {
                    total[v] = simd.add_f32s(total[v], simd.add_f32s(sums[j][v], norms[v]));
                }
                store(line, total);
            }
        }
        CENTRES
    }
}
