use crate::data::Table;
use crate::predict::Predictor;
use ndarray::{Array2, ShapeBuilder};

use super::cases::{self, array, on_every_runtime};
use super::reference::{distance, nearest};

#[test]
fn labels_and_distances_equal_a_plain_loop() {
    for (mut case, clusters, name) in cases::all().filter(|(case, ..)| case.points.len() <= 5000) {
        let chosen = case.distinct_rows(clusters);
        let centres = case.at(&chosen);
        case.points[3][0] = f64::NAN;
        case.points[4][0] = 1e100;
        case.points[5][0] = f64::NEG_INFINITY;
        let is_finite = |point: &[f64]| point.iter().all(|x| x.is_finite());
        let expected: Vec<_> =
            case.points.iter().map(|x| is_finite(x).then(|| nearest(x, &centres, None) as u32)).collect();
        let shape = (case.points.len(), centres.len());
        let measure =
            |(row, j): (usize, usize)| expected[row].map_or(-1.0, |_| distance(&case.points[row], &centres[j]).sqrt());
        let expected_distances = Array2::from_shape_fn(shape, measure);

        let values = case.column_major();
        let table = Table::of_matrix(&values, case.points.len());
        on_every_runtime(|runtime| {
            let predictor = Predictor::dense(&table, array(&centres).view(), runtime).unwrap();
            let (mut labels, mut distances) = (vec![None; shape.0], Array2::zeros(shape.f()));
            predictor.labels(&mut labels, |label| label, runtime).unwrap();
            predictor.distances(distances.view_mut(), |_, column| Some(column), -1.0, runtime).unwrap();
            assert!(labels == expected && distances == expected_distances, "{name} on {}", runtime.isa.name());
        });
    }
}
