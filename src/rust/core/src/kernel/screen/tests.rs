use rand::RngExt;

use super::*;
use crate::Runtime;
use crate::kernel::BATCH;
use crate::kernel::row::exact_distance;
use crate::random::generator;

/// The greatest share of its allowed error that any score uses, on any instruction set and for any
/// layout of the rows.
fn worst_strain(rows: &[f64], centres: &[f64], origin: &[f64]) -> f64 {
    let (dim, unit) = (origin.len(), 1024.0);
    let (transform, centres) = (ScreenTransform::new(origin, unit), Centres::new(centres.to_vec(), dim));
    let (data, batch) = ([rows, &[0.0; PADDING]].concat(), Vec::from_iter(0..(rows.len() / dim) as u32));
    let panels = Panels::new(&transform, &data, &Runtime::default()).unwrap();
    let column = |column: usize, buffer: &mut [f64; BATCH]| {
        buffer.iter_mut().zip(rows.chunks(dim)).for_each(|(x, row)| *x = row[column]);
        None
    };
    let (mut scores, mut worst) = (Scores::new(centres.count()).unwrap(), 0.0);
    for (isa, layout) in Isa::available().flat_map(|isa| (0..3).map(move |layout| (isa, layout))) {
        let screen = Screen::new(isa, &transform, &centres).unwrap();
        match layout {
            0 => screen.score(isa, ByRow { data: &data, rows: &batch }, &mut scores),
            1 => screen.score(isa, ByColumn::new(batch.len(), column), &mut scores),
            _ => screen.score(isa, panels.batch(0), &mut scores),
        }
        for (lane, row) in rows.chunks(dim).enumerate() {
            for (index, centre) in centres.iter().enumerate() {
                let strain = scores.strain(lane, index, exact_distance(row, centre) * unit * unit);
                assert!(strain <= 1.0, "{dim} columns on {}: {strain}", isa.name());
                worst = strain.max(worst);
            }
        }
    }
    worst
}

#[test]
fn the_bound_is_nearly_reached_when_every_rounding_goes_one_way() {
    // After a leading 1, each term is about half a unit in the last place. Just under that it is
    // lost, and just over it is doubled. The row's squares go one way, and its products the other.
    let half_unit = f64::from(ROUNDOFF).sqrt();
    for (of_row, of_centre) in [(0.999, 1.003), (1.001, 0.997)] {
        for (dim, least) in [(8, 0.4), (SLAB, 0.8), (4 * SLAB, 0.75)] {
            let values =
                |small: f64| Vec::from_iter((0..dim).map(|j| if j % SLAB == 0 { 1.0 } else { small * half_unit }));
            let strain = worst_strain(&values(of_row), &values(of_centre), &vec![0.0; dim]);
            assert!(strain > least, "{dim} columns use only {strain} of the bound");
            // Halving the row keeps the roundings, and brings in the part of the bound that grows with the distance.
            let halved = Vec::from_iter(values(of_row).iter().map(|x| x / 2.0));
            assert!(worst_strain(&halved, &values(of_centre), &vec![0.0; dim]) > least / 4.0);
        }
    }
}

#[test]
fn the_bound_holds_at_every_shape_and_distance_from_the_origin() {
    let mut random = generator(1, 0);
    for dim in (1..=20).chain([63, 64, 65, 130, 1000]) {
        for offset in [0.0, 1.0, 1e3, 1e7] {
            let mut draw = |count: usize| {
                let reaches = Vec::from_iter((0..count).map(|_| random.random_range(-8.0..4.0_f64).exp()));
                Vec::from_iter((0..count * dim).map(|at| offset + reaches[at / dim] * random.random_range(-1.0..1.0)))
            };
            let (rows, centres) = (draw(BATCH - dim % 7), draw(1 + dim % 13));
            assert!(worst_strain(&rows, &centres, &vec![1e-3; dim]) > 0.0);
        }
    }
}
