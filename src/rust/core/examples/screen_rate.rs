//! Prints the screen's share of one core's peak rate of fused multiply-adds, packing included.

use std::hint::black_box;
use std::time::Instant;

use pulp::{Arch, Simd, WithSimd};
use rkmeans_core::data::{CentreIndex, Dense, Rows, Table, Weights};
use rkmeans_core::kernel::{Scores, BATCH};
use rkmeans_core::nearest::consecutive;
use rkmeans_core::{Result, Runtime};

/// Enough independent sums to keep every unit busy. Returns how many `f32` products it took.
struct Peak;

impl WithSimd for Peak {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        const ROUNDS: usize = 1 << 20;
        let (factor, mut sums) = (simd.splat_f32s(black_box(1e-3)), black_box([simd.splat_f32s(1.0); 12]));
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = simd.mul_add_f32s(factor, factor, *sum);
            }
        }
        ROUNDS * black_box(sums).len() * S::F32_LANES
    }
}

/// The most products in a nanosecond, over several runs.
fn rate(mut run: impl FnMut() -> usize) -> f64 {
    let once = |_| {
        let start = Instant::now();
        run() as f64 / start.elapsed().as_nanos() as f64
    };
    (0..50).map(once).fold(0.0, f64::max)
}

fn main() -> Result<()> {
    const COUNT: usize = 4096;
    let (runtime, peak) = (Runtime::default(), rate(|| Arch::new().dispatch(Peak)));
    println!("{}: {peak:.1} products a nanosecond at the peak", runtime.isa.name());
    for (dim, clusters) in [(8, 12), (16, 1000), (32, 64), (256, 100), (784, 10)] {
        let values: Vec<f64> = (0..COUNT * dim).map(|at| (at % 1009) as f64).collect();
        let rows = Dense::load(&Table::of_matrix(&values, COUNT), Weights::EQUAL, &runtime)?;
        let centres = rows.centres_at(&(0..clusters as u32).collect::<Vec<_>>())?;
        let (means, mut scores) = (<Dense as Rows>::Means::new(runtime.isa, &rows, &centres)?, Scores::new(clusters)?);
        let screen = rate(|| {
            (0..COUNT).step_by(BATCH).for_each(|first| means.score(&rows, &consecutive(first), &mut scores));
            COUNT * dim * clusters
        });
        println!("{dim} columns, {clusters} centres: {:.0} %", 100.0 * screen / peak);
    }
    Ok(())
}
