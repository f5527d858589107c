//! The parts of R's C API that extendr does not expose, or not cheaply.

use std::ffi::{c_char, c_void};

use extendr_api::Robj;

pub type Sexp = *mut c_void;

unsafe extern "C" {
    pub static R_NamesSymbol: Sexp;
    pub static R_NilValue: Sexp;

    pub fn REAL_RO(vector: Sexp) -> *const f64;
    pub fn INTEGER_RO(vector: Sexp) -> *const i32;
    pub fn DATAPTR_RO(vector: Sexp) -> *const c_void;
    pub fn STRING_PTR_RO(vector: Sexp) -> *const Sexp;
    pub fn DATAPTR_OR_NULL(vector: Sexp) -> *const c_void;
    pub fn REAL(vector: Sexp) -> *mut f64;
    pub fn INTEGER(vector: Sexp) -> *mut i32;
    pub fn RAW(vector: Sexp) -> *mut u8;
    pub fn STRING_ELT(strings: Sexp, at: isize) -> Sexp;
    pub fn R_CHAR(string: Sexp) -> *const c_char;
    pub fn Rf_getAttrib(object: Sexp, name: Sexp) -> Sexp;
    pub fn Rf_xlength(object: Sexp) -> isize;
    pub fn Rf_allocVector(kind: u32, length: isize) -> Sexp;

    pub fn GetRNGstate();
    pub fn PutRNGstate();
    pub fn R_unif_index(bound: f64) -> f64;

    pub fn R_ToplevelExec(body: unsafe extern "C" fn(*mut c_void), data: *mut c_void) -> u32;
    fn R_tryCatchError(
        body: unsafe extern "C" fn(*mut c_void) -> Sexp,
        body_data: *mut c_void,
        handler: unsafe extern "C" fn(Sexp, *mut c_void) -> Sexp,
        handler_data: *mut c_void,
    ) -> Sexp;
}

/// Returns the value of `body`, or the condition of an R error that would otherwise jump over Rust's frames.
///
/// # Safety
/// This must be R's thread, and `body` must neither panic nor hold anything that needs dropping.
pub unsafe fn catching(mut body: &dyn Fn() -> Sexp) -> Result<Robj, Robj> {
    unsafe extern "C" fn call(body: *mut c_void) -> Sexp {
        unsafe { (*body.cast::<&dyn Fn() -> Sexp>())() }
    }
    unsafe extern "C" fn keep(condition: Sexp, has_failed: *mut c_void) -> Sexp {
        unsafe { *has_failed.cast() = true };
        condition
    }
    let mut has_failed = false;
    let value = unsafe { R_tryCatchError(call, (&raw mut body).cast(), keep, (&raw mut has_failed).cast()) };
    let value = unsafe { Robj::from_sexp(value.cast()) };
    if has_failed { Err(value) } else { Ok(value) }
}
