//! The only code that knows about SIMD.

mod isa;
mod lanes;

pub use isa::Isa;
