//! The parts of R's C API that extendr does not expose, or not cheaply.

use std::ffi::{c_char, c_void};

pub type Sexp = *mut c_void;

extern "C" {
    pub static R_NilValue: Sexp;
    pub static R_NamesSymbol: Sexp;

    pub fn REAL_RO(vector: Sexp) -> *const f64;
    pub fn INTEGER_RO(vector: Sexp) -> *const i32;
    pub fn VECTOR_ELT(list: Sexp, at: isize) -> Sexp;
    pub fn STRING_ELT(strings: Sexp, at: isize) -> Sexp;
    pub fn R_CHAR(string: Sexp) -> *const c_char;
    pub fn Rf_getAttrib(object: Sexp, name: Sexp) -> Sexp;
    pub fn Rf_xlength(object: Sexp) -> isize;
    pub fn Rf_allocVector(kind: u32, length: isize) -> Sexp;

    pub fn GetRNGstate();
    pub fn PutRNGstate();
    pub fn R_unif_index(bound: f64) -> f64;

    pub fn R_ToplevelExec(body: unsafe extern "C" fn(*mut c_void), data: *mut c_void) -> u32;
    pub fn R_tryCatchError(
        body: unsafe extern "C" fn(*mut c_void) -> Sexp,
        body_data: *mut c_void,
        handler: unsafe extern "C" fn(Sexp, *mut c_void) -> Sexp,
        handler_data: *mut c_void,
    ) -> Sexp;
}
