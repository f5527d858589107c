//! Exact dot products of small integers. A 32-bit lane holds a *word* of two or four of them, and one
//! instruction multiplies two words and adds the products to the lane's sum.

use bytemuck::cast;
use pulp::Simd;

use super::Isa;
use super::lanes::Lanes;

/// The size of the integers in a word.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Precision {
    /// Four `i8`.
    Byte,
    /// Two `i16`.
    Short,
}

/// Running sums of products, one in each lane. They wrap around.
pub(crate) trait Products: Copy {
    type Simd: Lanes;
    type Sums: Copy;

    /// Each of the right-hand integers counts this much more than it is.
    const BIAS: i32 = 0;

    fn simd(self) -> Self::Simd;

    fn zeros(self) -> Self::Sums;

    fn add(self, sums: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums;

    fn totals(self, sums: Self::Sums) -> Words<Self>;
}

pub(crate) type Words<P> = <<P as Products>::Simd as Simd>::u32s;

/// Like [`super::Kernel`]. `VECTORS` vectors make sixteen lanes, and the registers hold `ROWS` times
/// that many sums.
pub(crate) trait ProductKernel {
    type Output;
    fn run<P: Products, const ROWS: usize, const VECTORS: usize>(self, products: P) -> Self::Output;
}

impl Isa {
    /// How many products it takes in the time of one in `f32`, which is 0 if it has no quick way.
    ///
    /// AVX2 has no kernel for bytes. Its `vpmaddubsw` saturates beyond seven bits, and needs a second
    /// multiplication to widen its sums, so it would be no quicker than shorts.
    #[inline(always)]
    pub fn product_rate(self, precision: Precision) -> usize {
        let (has_bytes, short_rate) = match self {
            Self::Portable => (false, 2 * usize::from(cfg!(target_arch = "x86_64"))),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => (false, 2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => (is_x86_feature_detected!("avx512vnni"), 2),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => (std::arch::is_aarch64_feature_detected!("dotprod"), 1),
        };
        match precision {
            Precision::Byte => 4 * usize::from(has_bytes),
            Precision::Short => short_rate,
        }
    }

    /// Bytes need a rate above 0.
    #[inline(always)]
    pub(crate) fn run_products<K: ProductKernel>(self, precision: Precision, kernel: K) -> K::Output {
        let has_bytes = self.product_rate(Precision::Byte) > 0;
        assert!(has_bytes || precision == Precision::Short, "the instruction set has this precision");
        match self {
            Self::Portable => run_portable(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(
                #[inline(always)]
                || kernel.run::<_, 5, 2>(simd),
            ),
            // SAFETY: VNNI was detected, and `simd` vouches for the rest.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) if has_bytes => unsafe {
                match precision {
                    Precision::Byte => avx512::run_vnni::<K, true>(simd, kernel),
                    Precision::Short => avx512::run_vnni::<K, false>(simd, kernel),
                }
            },
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.vectorize(
                #[inline(always)]
                || kernel.run::<_, 12, 1>(simd),
            ),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => match precision {
                // SAFETY: the dot product extension was detected.
                Precision::Byte => unsafe { neon::run_dotprod(simd, kernel) },
                Precision::Short => kernel.run::<_, 3, 4>(simd),
            },
        }
    }
}

#[inline(never)]
fn run_portable<K: ProductKernel>(kernel: K) -> K::Output {
    kernel.run::<_, 2, 4>(pulp::Scalar128b)
}

/// The part of [`Products`] for sums that are a plain vector.
macro_rules! plain_sums {
    ($simd:ty, $token:ident => $get:expr) => {
        type Simd = $simd;
        type Sums = Words<Self>;

        #[inline(always)]
        fn simd(self) -> $simd {
            let $token = self;
            $get
        }

        #[inline(always)]
        fn zeros(self) -> Self::Sums {
            self.simd().splat_u32s(0)
        }

        #[inline(always)]
        fn totals(self, sums: Self::Sums) -> Words<Self> {
            sums
        }
    };
}

impl Products for pulp::Scalar128b {
    plain_sums!(Self, simd => simd);

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn add(self, sums: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums {
        use std::arch::x86_64::{_mm_add_epi32, _mm_madd_epi16};
        // SAFETY: SSE2 is part of x86-64. Compilers do not find this instruction in the loop below.
        cast(unsafe { _mm_add_epi32(cast(sums), _mm_madd_epi16(cast(left), cast(right))) })
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    fn add(self, sums: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums {
        let (a, b): ([i16; 8], [i16; 8]) = (cast(left), cast(right));
        let product = |at: usize| i32::from(a[at]) * i32::from(b[at]);
        self.add_u32s(sums, cast([0, 2, 4, 6].map(|at| product(at).wrapping_add(product(at + 1)))))
    }
}

#[cfg(target_arch = "x86_64")]
impl Products for pulp::x86::V3 {
    plain_sums!(Self, simd => simd);

    #[inline(always)]
    fn add(self, sums: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums {
        self.add_u32s(sums, cast(self.avx2._mm256_madd_epi16(cast(left), cast(right))))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_dpwssd_epi32};

    use pulp::x86::V4;

    use super::{ProductKernel, Products, Simd, Words, cast};

    impl Products for V4 {
        plain_sums!(Self, simd => simd);

        #[inline(always)]
        fn add(self, sums: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums {
            self.add_u32s(sums, cast(self.avx512bw._mm512_madd_epi16(cast(left), cast(right))))
        }
    }

    /// Exists only within [`run_vnni`].
    #[derive(Clone, Copy)]
    struct Vnni<const BYTES: bool>(V4);

    #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vnni,bmi1,bmi2,lzcnt,popcnt")]
    pub unsafe fn run_vnni<K: ProductKernel, const BYTES: bool>(simd: V4, kernel: K) -> K::Output {
        kernel.run::<_, 12, 1>(Vnni::<BYTES>(simd))
    }

    impl<const BYTES: bool> Products for Vnni<BYTES> {
        plain_sums!(V4, vnni => vnni.0);

        /// `vpdpbusd` takes one side as unsigned.
        const BIAS: i32 = if BYTES { 128 } else { 0 };

        #[inline(always)]
        fn add(self, sums: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums {
            // SAFETY: the caller of `run_vnni` detected these instructions.
            cast(unsafe {
                if BYTES {
                    let unsigned = self.0.xor_u32s(right, self.0.splat_u32s(0x8080_8080));
                    _mm512_dpbusd_epi32(cast(sums), cast(unsigned), cast(left))
                } else {
                    _mm512_dpwssd_epi32(cast(sums), cast(right), cast(left))
                }
            })
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::{int32x4_t, vget_low_s16, vmlal_high_s16, vmlal_s16, vpaddq_s32};

    use pulp::aarch64::Neon;

    use super::{ProductKernel, Products, Simd, Words, cast};

    impl Products for Neon {
        type Simd = Self;
        /// A sum for each short. Neighbours are added at the end.
        type Sums = [int32x4_t; 2];

        #[inline(always)]
        fn simd(self) -> Self {
            self
        }

        #[inline(always)]
        fn zeros(self) -> Self::Sums {
            cast([0_i32; 8])
        }

        #[inline(always)]
        fn add(self, [low, high]: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums {
            let (a, b) = (cast(left), cast(right));
            // SAFETY: `self` vouches for NEON.
            unsafe { [vmlal_s16(low, vget_low_s16(a), vget_low_s16(b)), vmlal_high_s16(high, a, b)] }
        }

        #[inline(always)]
        fn totals(self, [low, high]: Self::Sums) -> Words<Self> {
            // SAFETY: as above.
            cast(unsafe { vpaddq_s32(low, high) })
        }
    }

    /// Exists only within [`run_dotprod`].
    #[derive(Clone, Copy)]
    struct Dotprod(Neon);

    #[target_feature(enable = "neon,dotprod")]
    pub unsafe fn run_dotprod<K: ProductKernel>(simd: Neon, kernel: K) -> K::Output {
        kernel.run::<_, 6, 4>(Dotprod(simd))
    }

    /// Stable Rust has no intrinsic for it.
    #[inline]
    #[target_feature(enable = "neon,dotprod")]
    unsafe fn sdot(mut sums: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
        // SAFETY: it touches only its registers.
        unsafe {
            std::arch::asm!(
                "sdot {:v}.4s, {:v}.16b, {:v}.16b",
                inout(vreg) sums, in(vreg) a, in(vreg) b,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums
    }

    impl Products for Dotprod {
        plain_sums!(Neon, dotprod => dotprod.0);

        #[inline(always)]
        fn add(self, sums: Self::Sums, left: Words<Self>, right: Words<Self>) -> Self::Sums {
            // SAFETY: the caller of `run_dotprod` detected the instruction.
            cast(unsafe { sdot(cast(sums), cast(left), cast(right)) })
        }
    }
}
