//! The only code that knows about instruction sets. A kernel is written once against `Lanes`, and
//! [`Isa`] runs it on the widest vectors that the machine has.

mod isa;
pub(crate) mod lanes;
pub(crate) mod products;

pub use isa::Isa;
pub(crate) use isa::Kernel;
pub(crate) use lanes::prefetch;
pub use products::Precision;
