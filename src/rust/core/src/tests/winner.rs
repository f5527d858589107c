use crate::family::Euclidean;
use crate::fit::{Method, Plan};
use crate::init::Start;
use crate::{Algorithm, Arithmetic, Rule};

use super::cases::{Case, Kind, on_every_runtime};
use super::reference::LIMIT;

const CLUSTERS: usize = 6;

/// The total of the six modes as clusters, which are labelled from mode `first` on.
fn plain_total(case: &Case, first: usize, is_fused: bool) -> f64 {
    let within = |label: usize| {
        let members: Vec<_> = case.points.iter().skip((first + label) % CLUSTERS).step_by(CLUSTERS).collect();
        let mean = |column: usize| members.iter().map(|point| point[column]).sum::<f64>() / members.len() as f64;
        let gaps = members.iter().flat_map(|point| point.iter().enumerate().map(|(column, x)| x - mean(column)));
        gaps.fold(0.0, |sum, gap| if is_fused { gap.mul_add(gap, sum) } else { sum + gap * gap })
    };
    (0..CLUSTERS).map(within).sum()
}

#[test]
fn among_relabellings_the_arithmetic_picks_the_winner() {
    let (mut plain_matters, mut fusing_matters) = (0, 0);
    for seed in 0..40 {
        let case = Case::new(seed, Kind::Blobs, 24, 30, false);
        let from = |first| Start::Rows((0..CLUSTERS).map(|label| ((first + label) % CLUSTERS) as u32).collect());
        let lowest = |is_fused| {
            let totals = (0..CLUSTERS).map(|first| (plain_total(&case, first, is_fused), first));
            totals.reduce(|best, next| if next < best { next } else { best }).unwrap().1
        };
        let (unfused, fused) = (lowest(false), lowest(true));
        plain_matters += usize::from(unfused != 0);
        fusing_matters += usize::from(fused != unfused);
        on_every_runtime(|runtime| {
            for (is_plain, is_fused, expected) in [(false, true, 0), (true, false, unfused), (true, true, fused)] {
                let arithmetic = Arithmetic { is_plain, is_fused };
                let method =
                    Method { algorithm: Algorithm::Lloyd, rule: Rule::Nearest, effort: 0.0, limit: LIMIT, arithmetic };
                let plan = Plan { method, clusters: CLUSTERS, starts: (0..CLUSTERS).map(from).collect() };
                let fit = plan.run::<_, Euclidean>(&case.dense(runtime), runtime).unwrap();
                assert_eq!(fit.winner, expected, "seed {seed}, {arithmetic:?}");
            }
        });
    }
    assert!(plain_matters > 5 && fusing_matters > 2, "{plain_matters} and {fusing_matters} cases tell them apart");
}
