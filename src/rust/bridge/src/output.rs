//! Makes R vectors. R reports a failed allocation by jumping, so large ones are made under a guard.

use std::ffi::c_void;

use extendr_api::prelude::*;
use ndarray::{ArrayBase, Data, Ix2};
use rkmeans_core::distance::Moments;
use rkmeans_core::{Error, LEFT_OUT};

use crate::failure::Outcome;
use crate::r_api::{R_NilValue, R_tryCatchError, Rf_allocVector, Sexp};

/// The guard takes some microseconds, which a small fit would notice.
const GUARDED_LENGTH: usize = 1 << 16;

/// R's missing integer.
pub const NA_INTEGER: i32 = i32::MIN;

pub trait Element: Copy {
    /// R's code for vectors of this type.
    const KIND: u32;
    fn values(vector: &mut Robj) -> Option<&mut [Self]>;
}

impl Element for i32 {
    const KIND: u32 = 13;
    fn values(vector: &mut Robj) -> Option<&mut [Self]> {
        vector.as_integer_slice_mut()
    }
}

impl Element for f64 {
    const KIND: u32 = 14;
    fn values(vector: &mut Robj) -> Option<&mut [Self]> {
        vector.as_real_slice_mut()
    }
}

/// A vector that `fill` must write in full.
pub fn vector<T: Element>(length: usize, fill: impl FnOnce(&mut [T]) -> rkmeans_core::Result<()>) -> Outcome<Robj> {
    unsafe extern "C" fn allocate(request: *mut c_void) -> Sexp {
        let (kind, length) = *request.cast::<(u32, usize)>();
        Rf_allocVector(kind, length as isize)
    }
    unsafe extern "C" fn refuse(_: Sexp, _: *mut c_void) -> Sexp {
        R_NilValue
    }
    let mut request = (T::KIND, length);
    let request = std::ptr::from_mut(&mut request).cast();
    // SAFETY: this is R's thread, `request` outlives the call, and a jump skips no destructor.
    let mut vector = unsafe {
        let guarded = length >= GUARDED_LENGTH;
        let made = if guarded { R_tryCatchError(allocate, request, refuse, request) } else { allocate(request) };
        Robj::from_sexp(made.cast())
    };
    fill(T::values(&mut vector).ok_or(Error::OutOfMemory { bytes: length * size_of::<T>() })?)?;
    Ok(vector)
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
