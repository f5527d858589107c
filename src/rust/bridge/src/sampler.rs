//! Draws from R's generator just what `sample.int()` would. Calling that for each start would take
//! a fifth of a small fit's time.

use std::collections::HashSet;
use std::ffi::c_void;

use rkmeans_core::Sampler;
use rkmeans_core::random;
use rkmeans_core::{Error, Result};

use crate::r_api::{GetRNGstate, PutRNGstate, R_ToplevelExec, R_unif_index};

/// Above this population `sample.int()` draws from all of it, and draws again after a repeat.
const REDRAWS_ABOVE: usize = 10_000_000;

/// Reads `.Random.seed` at the first draw, and writes it back when dropped. The raw pointer keeps it
/// on R's thread.
#[derive(Default)]
pub struct RSampler {
    is_open: bool,
    on_r_thread: std::marker::PhantomData<*const ()>,
}

impl Sampler for RSampler {
    fn sample(&mut self, population: usize, size: usize) -> Result<Vec<u32>> {
        unsafe extern "C" fn open(_: *mut c_void) {
            unsafe { GetRNGstate() }
        }
        // SAFETY: this is R's thread. R shows the error if `.Random.seed` is corrupt, and returns.
        self.is_open = self.is_open || unsafe { R_ToplevelExec(open, std::ptr::null_mut()) } != 0;
        if !self.is_open {
            return Err(Error::Interrupted);
        }
        // SAFETY: this is R's thread, and the generator's state has been read.
        let below = |bound: u32| unsafe { R_unif_index(bound.into()) } as u32;
        if population <= REDRAWS_ABOVE || size > population / 2 {
            return Ok(random::sample(population, size, below));
        }
        let mut drawn = HashSet::new();
        Ok(std::iter::repeat_with(|| below(population as u32))
            .filter(|&number| drawn.insert(number))
            .take(size)
            .collect())
    }
}

impl Drop for RSampler {
    fn drop(&mut self) {
        if self.is_open {
            // SAFETY: this is R's thread.
            unsafe { PutRNGstate() };
        }
    }
}
