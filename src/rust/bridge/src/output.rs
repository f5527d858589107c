//! Makes R vectors. R reports a failed allocation by jumping, so large ones are made under a guard.

use extendr_api::prelude::*;
use ndarray::{ArrayBase, Data, Ix2};
use rkmeans_core::distance::Moments;
use rkmeans_core::{Error, LEFT_OUT};

use crate::failure::Outcome;
use crate::r_api::{INTEGER, RAW, REAL, Rf_allocVector, Sexp, catching};

/// The guard takes some microseconds, which a small fit would notice.
const GUARDED_LENGTH: usize = 1 << 16;

/// R's missing integer.
pub const NA_INTEGER: i32 = i32::MIN;

/// A number whose bits may all be zero.
pub trait Element: Copy {
    /// R's code for vectors of this type, and its function for their values.
    const KIND: u32;
    const VALUES: unsafe extern "C" fn(Sexp) -> *mut Self;
}

impl Element for u8 {
    const KIND: u32 = 24;
    const VALUES: unsafe extern "C" fn(Sexp) -> *mut Self = RAW;
}

impl Element for i32 {
    const KIND: u32 = 13;
    const VALUES: unsafe extern "C" fn(Sexp) -> *mut Self = INTEGER;
}

impl Element for f64 {
    const KIND: u32 = 14;
    const VALUES: unsafe extern "C" fn(Sexp) -> *mut Self = REAL;
}

/// A vector of zeros, which `fill` may then change.
pub fn vector<T: Element>(length: usize, fill: impl FnOnce(&mut [T]) -> rkmeans_core::Result<()>) -> Outcome<Robj> {
    // SAFETY: this is R's thread, and the allocation holds nothing to drop. The values are set before a
    // slice is made of them, and nothing else refers to the new vector.
    unsafe {
        let allocate = || Rf_allocVector(T::KIND, length as isize);
        let made = if length < GUARDED_LENGTH { Ok(Robj::from_sexp(allocate().cast())) } else { catching(&allocate) };
        let vector = made.map_err(|_| Error::OutOfMemory { bytes: length * size_of::<T>() })?;
        if length == 0 {
            fill(&mut [])?;
        } else {
            let values = T::VALUES(vector.get().cast());
            values.write_bytes(0, length);
            fill(std::slice::from_raw_parts_mut(values, length))?;
        }
        Ok(vector)
    }
}

pub fn collect<T: Element>(values: impl ExactSizeIterator<Item = T>) -> Outcome<Robj> {
    vector(values.len(), |out| {
        out.iter_mut().zip(values).for_each(|(out, value)| *out = value);
        Ok(())
    })
}

/// Numbers with `NA` for NaN.
pub fn or_missing(values: impl ExactSizeIterator<Item = f64>) -> Outcome<Robj> {
    collect(values.map(|x| if x.is_nan() { f64::na() } else { x }))
}

/// Indexes as R counts them, from 1, with `NA` for a row that is left out.
pub fn indexes(values: &[u32]) -> Outcome<Robj> {
    collect(values.iter().map(|&index| if index == LEFT_OUT { NA_INTEGER } else { index as i32 + 1 }))
}

pub fn matrix(values: &ArrayBase<impl Data<Elem = f64>, Ix2>) -> Outcome<Robj> {
    shaped(collect(values.t().iter().copied())?, values.nrows(), values.ncols())
}

pub fn shaped(mut vector: Robj, rows: usize, columns: usize) -> Outcome<Robj> {
    vector.set_attrib(dim_symbol(), [rows as i32, columns as i32])?;
    Ok(vector)
}

pub fn moments(moments: &Moments) -> Outcome<List> {
    let Moments { count, means, deviations, correlations } = moments;
    let (means, deviations) = (collect(means.iter().copied())?, collect(deviations.iter().copied())?);
    Ok(list!(n = count, mean = means, sd = deviations, cor = matrix(correlations)?))
}
