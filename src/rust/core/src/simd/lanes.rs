//! The few vector operations that pulp lacks, for each instruction set.

use std::ops::Range;

use bytemuck::{Pod, cast};
use pulp::Simd;

/// The most `f32` lanes in any instruction set.
pub const MAX_LANES: usize = 16;

/// The most table entries that any instruction set looks up within registers.
pub const REGISTER_ENTRIES: usize = 64;

pub const LANE_NUMBERS: [u32; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The positions of the ones in each byte.
static ONES: [[u8; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0_usize);
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
        }
        at += 1;
    }
    table
};

pub trait Lanes: Simd {
    /// Bit i says whether `a[i] > b[i]` is false, which it also is for NaN.
    #[inline(always)]
    fn not_above(self, a: Self::f32s, b: Self::f32s) -> u32 {
        let (a, b): ([f32; 4], [f32; 4]) = (cast(a), cast(b));
        !(0..4).fold(0, |bits, i| bits | u32::from(a[i] > b[i]) << i) & 0xf
    }

    /// Interleaves two vectors: a0 b0 a1 b1 and so on.
    #[inline(always)]
    fn zip(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        let (a, b): ([f32; 4], [f32; 4]) = (cast(a), cast(b));
        [cast([a[0], b[0], a[1], b[1]]), cast([a[2], b[2], a[3], b[3]])]
    }

    /// Rounds two vectors of `f64` into one of `f32`.
    #[inline(always)]
    fn narrow(self, low: Self::f64s, high: Self::f64s) -> Self::f32s {
        let wide: [f64; 4] = cast([low, high]);
        cast([wide[0] as f32, wide[1] as f32, wide[2] as f32, wide[3] as f32])
    }

    /// Rounds signed integers to `f32`.
    #[inline(always)]
    fn to_floats(self, integers: Self::u32s) -> Self::f32s {
        let [a, b, c, d]: [i32; 4] = cast(integers);
        cast([a as f32, b as f32, c as f32, d as f32])
    }

    /// The sum of all lanes, which wraps around.
    #[inline(always)]
    fn sum_of_lanes(self, integers: Self::u32s) -> i32 {
        bytemuck::cast_slice::<_, i32>(&[integers]).iter().fold(0, |sum, &lane| sum.wrapping_add(lane))
    }

    /// Rounds a square tile of rows, each in two vectors, and returns its columns.
    #[inline(always)]
    fn narrow_columns(self, rows: [[Self::f64s; 2]; MAX_LANES]) -> [Self::f32s; MAX_LANES] {
        let mut tile = [self.splat_f32s(0.0); MAX_LANES];
        for i in 0..Self::F32_LANES {
            tile[i] = self.narrow(rows[i][0], rows[i][1]);
        }
        self.transpose(tile)
    }

    /// Turns a square of vectors about its diagonal.
    #[inline(always)]
    fn transpose(self, mut tile: [Self::f32s; MAX_LANES]) -> [Self::f32s; MAX_LANES] {
        // Written out, as a loop would keep the tile in memory.
        tile = self.shuffle(self.shuffle(tile));
        if Self::F32_LANES >= 8 {
            tile = self.shuffle(tile);
        }
        if Self::F32_LANES >= 16 {
            tile = self.shuffle(tile);
        }
        tile
    }

    /// A perfect shuffle. Doing it log2(lanes) times transposes the tile.
    #[inline(always)]
    fn shuffle(self, tile: [Self::f32s; MAX_LANES]) -> [Self::f32s; MAX_LANES] {
        let mut shuffled = tile;
        let half = Self::F32_LANES / 2;
        for i in 0..half {
            [shuffled[2 * i], shuffled[2 * i + 1]] = self.zip(tile[i], tile[i + half]);
        }
        shuffled
    }

    /// Each lane's entry of `table`. Only the first `count` entries are asked for, and the table
    /// has at least [`REGISTER_ENTRIES`].
    #[inline(always)]
    fn look_up(self, table: &[f32], _count: usize, index: Self::u32s) -> Self::f32s {
        let index: [u32; 4] = cast(index);
        cast([table[index[0] as usize], table[index[1] as usize], table[index[2] as usize], table[index[3] as usize]])
    }

    /// The first `count` lanes from `source`, and zeros after them. pulp's own goes through a call.
    ///
    /// # Safety
    /// `source` must hold `count` values, and `count` is from 1 to the number of lanes.
    #[inline(always)]
    unsafe fn load_first(self, source: *const f64, count: usize) -> Self::f64s {
        unsafe { cast([*source, if count > 1 { *source.add(1) } else { 0.0 }]) }
    }

    /// Appends `first` plus the position of each set bit.
    #[inline(always)]
    fn push_positions(self, bits: u64, first: u32, positions: &mut Vec<u32>) {
        if bits == 0 {
            return;
        }
        // A byte at a time, as a loop over the bits would end where no branch predictor expects.
        positions.reserve(64);
        let mut length = positions.len();
        for (byte, first) in bits.to_le_bytes().into_iter().zip((0..8).map(|at| first + 8 * at)) {
            let mut eight = [first; 8];
            eight.iter_mut().zip(ONES[byte as usize]).for_each(|(position, one)| *position += u32::from(one));
            // SAFETY: there is room for 64 values, and at most 56 have been added.
            unsafe { positions.as_mut_ptr().add(length).cast::<[u32; 8]>().write_unaligned(eight) };
            length += byte.count_ones() as usize;
        }
        // SAFETY: all values up to `length` were written.
        unsafe { positions.set_len(length) };
    }

    /// `a * b + c`, fused where the hardware can do that.
    #[inline(always)]
    fn multiply_add(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        self.mul_add_f32s(a, b, c)
    }

    /// `a * b + c`, fused where the hardware can do that.
    #[inline(always)]
    fn multiply_add_f64(self, a: Self::f64s, b: Self::f64s, c: Self::f64s) -> Self::f64s {
        self.mul_add_f64s(a, b, c)
    }
}

/// The vector at the start of `values`.
#[inline(always)]
pub fn load<T: Pod, V: Pod>(values: &[T]) -> V {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..size_of::<V>() / size_of::<T>()]))
}

/// Like [`load`], with zeros for the lanes beyond the end.
#[inline(always)]
pub fn load_or_zeros<S: Simd, T: Pod, V: Pod>(simd: S, values: &[T]) -> V {
    if values.len() >= S::F32_LANES { load(values) } else { cast(simd.partial_load_u32s(bytemuck::cast_slice(values))) }
}

/// Writes `vector` over the start of `values`.
#[inline(always)]
pub fn store<T: Pod, V: Pod>(values: &mut [T], vector: V) {
    bytemuck::cast_slice_mut(&mut values[..size_of::<V>() / size_of::<T>()])
        .copy_from_slice(bytemuck::bytes_of(&vector));
}

/// Writes `new` in some lanes and `old` in the others over the start of `values`, which may be short.
#[inline(always)]
pub fn store_lanes<S: Simd>(simd: S, values: &mut [u32], old: S::u32s, new: S::u32s, lanes: Range<u32>) {
    // Lanes before the start wrap around, and so are not below the length.
    let offsets = simd.sub_u32s(load(&LANE_NUMBERS), simd.splat_u32s(lanes.start));
    let mixed = simd.select_u32s(simd.less_than_u32s(offsets, simd.splat_u32s(lanes.end - lanes.start)), new, old);
    if values.len() >= S::F32_LANES {
        store(values, mixed);
    } else {
        simd.partial_store_u32s(values, mixed);
    }
}

/// Starts to fetch the cache line of `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch is only a hint, and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

impl Lanes for pulp::Scalar128b {
    #[inline(always)]
    fn multiply_add(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        self.add_f32s(self.mul_f32s(a, b), c)
    }

    #[inline(always)]
    fn multiply_add_f64(self, a: Self::f64s, b: Self::f64s, c: Self::f64s) -> Self::f64s {
        self.add_f64s(self.mul_f64s(a, b), c)
    }
}

#[cfg(target_arch = "aarch64")]
impl Lanes for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
impl Lanes for pulp::x86::V3 {
    #[inline(always)]
    fn to_floats(self, integers: Self::u32s) -> Self::f32s {
        cast(self.avx._mm256_cvtepi32_ps(cast(integers)))
    }

    /// Pairs rows four apart as it rounds them, so that no shuffle has to cross the vector's halves.
    #[inline(always)]
    fn narrow_columns(self, rows: [[Self::f64s; 2]; MAX_LANES]) -> [Self::f32s; MAX_LANES] {
        let (avx, mut tile) = (self.avx, [self.splat_f32s(0.0); MAX_LANES]);
        for half in [0, 1] {
            let mut pairs = [avx._mm256_setzero_ps(); 4];
            for (i, pair) in pairs.iter_mut().enumerate() {
                *pair = cast(self.narrow(rows[i][half], rows[i + 4][half]));
            }
            let [a, b, c, d] = pairs;
            let front = [avx._mm256_unpacklo_ps(a, b), avx._mm256_unpacklo_ps(c, d)];
            let back = [avx._mm256_unpackhi_ps(a, b), avx._mm256_unpackhi_ps(c, d)];
            for (at, [upper, lower]) in [(4 * half, front), (4 * half + 2, back)] {
                tile[at] = cast(avx._mm256_shuffle_ps::<0x44>(upper, lower));
                tile[at + 1] = cast(avx._mm256_shuffle_ps::<0xee>(upper, lower));
            }
        }
        tile
    }

    #[inline(always)]
    unsafe fn load_first(self, source: *const f64, count: usize) -> Self::f64s {
        unsafe {
            let mask = self.avx2._mm256_cmpgt_epi64(cast([count as i64; 4]), cast([0_i64, 1, 2, 3]));
            cast(self.avx._mm256_maskload_pd(source, mask))
        }
    }

    #[inline(always)]
    fn look_up(self, table: &[f32], count: usize, index: Self::u32s) -> Self::f32s {
        if count > 16 {
            let index = self.min_u32s(index, self.splat_u32s(table.len() as u32 - 1));
            // SAFETY: the indexes were just clamped to the table.
            return cast(unsafe { self.avx2._mm256_i32gather_ps::<4>(table.as_ptr(), cast(index)) });
        }
        let low = self.avx2._mm256_permutevar8x32_ps(cast::<Self::f32s, _>(load(table)), cast(index));
        if count <= 8 {
            return cast(low);
        }
        let high = self.avx2._mm256_permutevar8x32_ps(cast::<Self::f32s, _>(load(&table[8..])), cast(index));
        cast(self.avx._mm256_blendv_ps(low, high, cast(self.avx2._mm256_slli_epi32::<28>(cast(index)))))
    }

    #[inline(always)]
    fn not_above(self, a: Self::f32s, b: Self::f32s) -> u32 {
        !self.avx._mm256_movemask_ps(pulp::cast(self.greater_than_f32s(a, b))) as u32 & 0xff
    }

    #[inline(always)]
    fn zip(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        let low = self.avx._mm256_unpacklo_ps(cast(a), cast(b));
        let high = self.avx._mm256_unpackhi_ps(cast(a), cast(b));
        [
            cast(self.avx._mm256_permute2f128_ps::<0x20>(low, high)),
            cast(self.avx._mm256_permute2f128_ps::<0x31>(low, high)),
        ]
    }

    #[inline(always)]
    fn narrow(self, low: Self::f64s, high: Self::f64s) -> Self::f32s {
        let (low, high) = (self.avx._mm256_cvtpd_ps(cast(low)), self.avx._mm256_cvtpd_ps(cast(high)));
        cast(self.avx._mm256_set_m128(high, low))
    }
}

#[cfg(target_arch = "x86_64")]
impl Lanes for pulp::x86::V4 {
    #[inline(always)]
    fn to_floats(self, integers: Self::u32s) -> Self::f32s {
        cast(self.avx512f._mm512_cvtepi32_ps(cast(integers)))
    }

    #[inline(always)]
    unsafe fn load_first(self, source: *const f64, count: usize) -> Self::f64s {
        unsafe { cast(self.avx512f._mm512_maskz_loadu_pd(((1_u32 << count) - 1) as u8, source)) }
    }

    #[inline(always)]
    fn look_up(self, table: &[f32], count: usize, index: Self::u32s) -> Self::f32s {
        if count > REGISTER_ENTRIES {
            let index = self.min_u32s(index, self.splat_u32s(table.len() as u32 - 1));
            // SAFETY: the indexes were just clamped to the table.
            return cast(unsafe { self.avx512f._mm512_i32gather_ps::<4>(cast(index), table.as_ptr().cast()) });
        }
        let [a, b, c, d]: [Self::f32s; 4] = load(table);
        let low = cast(self.avx512f._mm512_permutex2var_ps(cast(a), cast(index), cast(b)));
        if count <= 32 {
            return low;
        }
        let high = cast(self.avx512f._mm512_permutex2var_ps(cast(c), cast(index), cast(d)));
        self.select_f32s(self.less_than_u32s(index, self.splat_u32s(32)), low, high)
    }

    #[inline(always)]
    fn push_positions(self, bits: u64, first: u32, positions: &mut Vec<u32>) {
        positions.reserve(64);
        let mut length = positions.len();
        for quarter in 0..4 {
            let mask = (bits >> (16 * quarter)) as u16;
            let all = self.add_u32s(cast(LANE_NUMBERS), self.splat_u32s(first + 16 * quarter));
            let kept: Self::u32s = cast(self.avx512f._mm512_maskz_compress_epi32(mask, cast(all)));
            // SAFETY: there is room for 64 values, and at most 48 have been added.
            unsafe { positions.as_mut_ptr().add(length).cast::<Self::u32s>().write_unaligned(kept) };
            length += mask.count_ones() as usize;
        }
        // SAFETY: all values up to `length` were written.
        unsafe { positions.set_len(length) };
    }

    #[inline(always)]
    fn not_above(self, a: Self::f32s, b: Self::f32s) -> u32 {
        u32::from(!self.greater_than_f32s(a, b).0)
    }

    #[inline(always)]
    fn zip(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        const LOW: [u32; 16] = [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23];
        const HIGH: [u32; 16] = [8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31];
        [
            cast(self.avx512f._mm512_permutex2var_ps(cast(a), cast(LOW), cast(b))),
            cast(self.avx512f._mm512_permutex2var_ps(cast(a), cast(HIGH), cast(b))),
        ]
    }

    #[inline(always)]
    fn narrow(self, low: Self::f64s, high: Self::f64s) -> Self::f32s {
        let low = self.avx512f._mm512_castps256_ps512(self.avx512f._mm512_cvtpd_ps(cast(low)));
        cast(self.avx512dq._mm512_insertf32x8::<1>(low, self.avx512f._mm512_cvtpd_ps(cast(high))))
    }
}
