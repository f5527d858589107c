//! Chooses an instruction set at run time, and runs kernels on it.

use pulp::Simd;

use super::lanes::Lanes;

/// An instruction set that this machine is known to have.
#[derive(Debug, Clone, Copy)]
pub enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

/// Code that is compiled once for each instruction set. `run`, and all that it calls, must be
/// `#[inline(always)]`: a call that stays out of line loses the target features.
pub(crate) trait Kernel {
    type Output;
    fn run<S: Lanes>(self, simd: S) -> Self::Output;
}

impl Isa {
    /// The instruction sets of this machine, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
        ]
        .into_iter()
        .flatten()
    }

    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }

    /// How many table entries it looks up without going to memory.
    pub fn register_entries(self) -> usize {
        match self.name() {
            "avx512" => 32,
            "avx2" => 16,
            _ => 0,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }

    #[inline(always)]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Portable => run_portable(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => Simd::vectorize(simd, Bound(simd, kernel)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => Simd::vectorize(simd, Bound(simd, kernel)),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => Simd::vectorize(simd, Bound(simd, kernel)),
        }
    }
}

#[inline(never)]
fn run_portable<K: Kernel>(kernel: K) -> K::Output {
    Simd::vectorize(pulp::Scalar128b, Bound(pulp::Scalar128b, kernel))
}

/// Carries our richer [`Lanes`] token through pulp's dispatch.
struct Bound<S, K>(S, K);

impl<S: Lanes, K: Kernel> pulp::WithSimd for Bound<S, K> {
    type Output = K::Output;

    #[inline(always)]
    fn with_simd<T: Simd>(self, _: T) -> K::Output {
        self.1.run(self.0)
    }
}
