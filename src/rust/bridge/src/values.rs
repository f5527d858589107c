//! Borrows R's vectors without copying them. extendr's own slices ask for writable pointers, which
//! makes R copy a matrix whose attributes were changed.

use std::ffi::CStr;

use extendr_api::prelude::*;
use ndarray::{ArrayView2, ShapeBuilder};
use rkmeans_core::{LEFT_OUT, buffer};

use crate::failure::{Failure, Outcome};
use crate::r_api::{
    DATAPTR_OR_NULL, DATAPTR_RO, INTEGER_RO, R_CHAR, R_NamesSymbol, R_NilValue, REAL_RO, Rf_getAttrib, Rf_xlength,
    STRING_ELT, STRING_PTR_RO, Sexp, catching,
};

pub fn doubles(vector: &Robj) -> Outcome<&[f64]> {
    borrow(vector, vector.is_real(), REAL_RO)
}

/// The values of an integer or logical vector.
pub fn integers(vector: &Robj) -> Outcome<&[i32]> {
    borrow(vector, matches!(vector.rtype(), Rtype::Integers | Rtype::Logicals), INTEGER_RO)
}

/// Where the strings of a character vector lie. R keeps one copy of each string in an encoding.
pub fn addresses(vector: &Robj) -> Outcome<&[Sexp]> {
    borrow(vector, vector.is_string(), STRING_PTR_RO)
}

fn borrow<T>(vector: &Robj, has_type: bool, pointer: unsafe extern "C" fn(Sexp) -> *const T) -> Outcome<&[T]> {
    if !has_type {
        return Err(Failure::internal(format_args!("unexpected {:?}", vector.rtype())));
    }
    if vector.is_empty() {
        return Ok(&[]);
    }
    // SAFETY: this is R's thread, the type was checked, and R neither moves nor frees a vector that
    // `vector` protects. Once a lazy vector has been worked out, asking for its values cannot fail.
    unsafe {
        let sexp = vector.get().cast();
        if DATAPTR_OR_NULL(sexp).is_null() {
            let work_out = || {
                pointer(sexp);
                sexp
            };
            catching(&work_out).map_err(Failure::unreadable)?;
        }
        Ok(std::slice::from_raw_parts(pointer(sexp), vector.len()))
    }
}

/// The element of a named list, which is `NULL` if it has none of that name. It is borrowed, as protecting it
/// anew would cost a small fit a tenth of its time.
pub fn field<'a>(list: &'a List, name: &str) -> &'a Robj {
    // SAFETY: this is R's thread, and the list protects its names and elements. An `Robj` is a transparent
    // pointer, and R's own `NULL` lives for ever.
    unsafe {
        let names = Rf_getAttrib(list.get().cast(), R_NamesSymbol);
        let is_named = |&at: &isize| CStr::from_ptr(R_CHAR(STRING_ELT(names, at))).to_bytes() == name.as_bytes();
        let position = (0..Rf_xlength(names)).find(is_named);
        position.map_or(&*(&raw const R_NilValue).cast(), |at| &list.as_slice()[at as usize])
    }
}

/// The elements of a list, borrowed likewise.
pub fn elements(list: &Robj) -> Outcome<&[Robj]> {
    if !list.is_list() {
        return Err(Failure::internal(format_args!("unexpected {:?}", list.rtype())));
    }
    // SAFETY: as for `field`.
    Ok(if list.is_empty() {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(DATAPTR_RO(list.get().cast()).cast(), list.len()) }
    })
}

/// Applies `read` to a value unless that is `NULL`.
pub fn optional<'a, T>(value: &'a Robj, read: impl FnOnce(&'a Robj) -> Outcome<T>) -> Outcome<Option<T>> {
    (!value.is_null()).then(|| read(value)).transpose()
}

/// A single integer that R has checked not to be negative.
pub fn count(value: &Robj) -> Outcome<usize> {
    Ok(integers(value)?[0] as usize)
}

/// R's indexes, counted from 0.
pub fn indexes(vector: &Robj) -> Outcome<Vec<u32>> {
    Ok(buffer::collect(integers(vector)?.iter().map(|&index| index as u32 - 1))?)
}

/// Like [`indexes`], where a row with `NA` is left out.
pub fn labels(vector: &Robj) -> Outcome<Vec<u32>> {
    Ok(buffer::collect(integers(vector)?.iter().map(|&label| if label > 0 { label as u32 - 1 } else { LEFT_OUT }))?)
}

pub fn matrix(matrix: &Robj) -> Outcome<ArrayView2<'_, f64>> {
    ArrayView2::from_shape((matrix.nrows(), matrix.ncols()).f(), doubles(matrix)?).map_err(Failure::internal)
}
