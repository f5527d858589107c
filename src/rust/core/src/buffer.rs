//! Input-sized allocations. They fail with an error, where `vec!` would abort the process.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;

use crate::{Error, Result};

/// `len` zeros. Pages are mapped when first written, so threads share that cost.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let buffer = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| too_large::<T>(len))?;
    Ok(on_huge_pages(buffer))
}

/// An empty vector with room for `capacity` values.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(capacity).map_err(|_| too_large::<T>(capacity))?;
    Ok(on_huge_pages(buffer))
}

pub fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut buffer = with_capacity(len)?;
    buffer.resize(len, value);
    Ok(buffer)
}

pub fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut buffer = with_capacity(values.len())?;
    buffer.extend(values);
    Ok(buffer)
}

/// Values that start on a cache line, so that no vector load or short row straddles two.
pub struct Aligned<T> {
    buffer: Vec<T>,
    start: usize,
}

const CACHE_LINE: usize = 64;

impl<T: Zeroable> Aligned<T> {
    const SPARE: usize = CACHE_LINE / size_of::<T>();

    pub fn zeroed(len: usize) -> Result<Self> {
        let mut buffer: Vec<T> = zeroed(len + Self::SPARE)?;
        let start = buffer.as_ptr().align_offset(CACHE_LINE).min(Self::SPARE);
        buffer.truncate(start + len);
        Ok(Self { buffer, start })
    }

    /// `len` values that `write` supplies, and then `padding` zeros. Reused memory would be zeroed
    /// by one thread, which can take as long as all threads take to fill it.
    ///
    /// # Safety
    /// `write` must write every value, or fail.
    pub unsafe fn written(
        len: usize,
        padding: usize,
        write: impl FnOnce(&mut [MaybeUninit<T>]) -> Result<()>,
    ) -> Result<Self> {
        let mut buffer: Vec<T> = with_capacity(Self::SPARE + len + padding)?;
        let start = buffer.as_ptr().align_offset(CACHE_LINE).min(Self::SPARE);
        buffer.resize_with(start, T::zeroed);
        write(&mut buffer.spare_capacity_mut()[..len])?;
        // SAFETY: the caller vouches that `write` has filled them all.
        unsafe { buffer.set_len(start + len) };
        buffer.resize_with(start + len + padding, T::zeroed);
        Ok(Self { buffer, start })
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `start` is set within the buffer, and neither changes.
        unsafe { self.buffer.get_unchecked(self.start..) }
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..]
    }
}

fn too_large<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) }
}

/// Faulting a large buffer in through 4 kB pages takes longer than filling it.
fn on_huge_pages<T>(buffer: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = (buffer.as_ptr() as usize).next_multiple_of(HUGE_PAGE);
        let end = buffer.as_ptr() as usize + buffer.capacity() * size_of::<T>();
        let length = end.saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies inside the allocation, and the advice changes no contents.
            unsafe { libc::madvise(start as *mut libc::c_void, length, libc::MADV_HUGEPAGE) };
        }
    }
    buffer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_allocation_is_an_error() {
        let refusal = Error::OutOfMemory { bytes: 1 << 61 };
        assert_eq!(zeroed::<f64>(1 << 58), Err(refusal.clone()));
        assert_eq!(filled(1 << 58, 1.0), Err(refusal));
    }
}
