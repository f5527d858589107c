//! Reads the table that R's `as_table()` describes.

use extendr_api::prelude::*;
use ndarray::ArrayView2;
use rkmeans_core::data::{Borrowed, Column, SparseTable, Standardise, Table, Weights};
use rkmeans_core::distance::{Geometry, Prepared};
use rkmeans_core::{buffer, Distance, Runtime};

use crate::failure::Outcome;
use crate::settings::{read_distance, read_moments};
use crate::values::{self, field, optional};

/// Keeps R's vectors alive while the engine borrows them.
pub struct Input {
    /// Vectors and matrices that stand side by side, or the slots p, i and x of a sparse matrix.
    blocks: Vec<Robj>,
    is_sparse: bool,
    height: usize,
    columns: Robj,
    rows: Robj,
    centre: Robj,
    scale: Robj,
    weights: Robj,
    variables: Robj,
    pub distance: Distance,
    /// What Mahalanobis distance has learned, once it has.
    moments: Robj,
}

impl Input {
    pub fn new(table: &List) -> Outcome<Self> {
        let distance = read_distance(&field(table, "distance"))?;
        Ok(Self {
            blocks: List::try_from(field(table, "blocks"))?.values().collect(),
            is_sparse: field(table, "sparse").as_bool() == Some(true),
            height: values::count(&field(table, "height"))?,
            columns: field(table, "columns"),
            rows: field(table, "rows"),
            centre: field(table, "center"),
            scale: field(table, "scale"),
            weights: field(table, "weights"),
            variables: if distance == Distance::PresentCells { field(table, "variables") } else { Robj::default() },
            distance,
            moments: field(table, "moments"),
        })
    }

    pub fn borrow(&self) -> Outcome<Borrowed<'_>> {
        let (height, kept) = (self.height, optional(&self.rows, values::indexes)?);
        let standardise = optional(&self.scale, |scale| {
            Ok(Standardise { centre: values::doubles(&self.centre)?, scale: values::doubles(scale)? })
        })?;
        Ok(if self.is_sparse {
            Borrowed::Sparse(SparseTable {
                columns: self.pick(self.sparse_columns()?)?,
                height,
                kept,
                standardise,
                variables: optional(&self.variables, values::indexes)?,
            })
        } else {
            Borrowed::Dense(Table { columns: self.pick(self.dense_columns()?)?, height, kept, standardise })
        })
    }

    /// One weight for each row that is used.
    pub fn weights(&self, data: &Borrowed) -> Outcome<Weights> {
        Ok(Weights::checked(optional(&self.weights, values::doubles)?, data.count())?)
    }

    /// The rows in the table's geometry, in a frame that also suits `points`.
    pub fn prepare(&self, points: Option<ArrayView2<f64>>, runtime: &Runtime) -> Outcome<Prepared> {
        self.prepare_in(self.geometry(runtime)?, points, runtime)
    }

    pub fn prepare_in(
        &self,
        geometry: Geometry,
        points: Option<ArrayView2<f64>>,
        runtime: &Runtime,
    ) -> Outcome<Prepared> {
        let data = self.borrow()?;
        Ok(Prepared::covering(&data, self.weights(&data)?, geometry, points, runtime)?)
    }

    pub fn geometry(&self, runtime: &Runtime) -> Outcome<Geometry> {
        let Some(moments) = optional(&self.moments, read_moments)? else { return Ok(self.distance.into()) };
        Ok(Geometry::mahalanobis(moments, runtime)?)
    }

    fn dense_columns(&self) -> Outcome<Vec<Column<'_>>> {
        let mut columns = Vec::new();
        for block in &self.blocks {
            if block.is_real() {
                columns.extend(values::doubles(block)?.chunks_exact(self.height).map(Column::Real));
            } else {
                columns.extend(values::integers(block)?.chunks_exact(self.height).map(Column::Integer));
            }
        }
        Ok(columns)
    }

    fn sparse_columns(&self) -> Outcome<Vec<(&[i32], &[f64])>> {
        let (starts, rows) = (values::integers(&self.blocks[0])?, values::integers(&self.blocks[1])?);
        let entries = values::doubles(&self.blocks[2])?;
        let spans = starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        Ok(buffer::collect(spans.map(|span| (&rows[span.clone()], &entries[span])))?)
    }

    fn pick<T: Copy>(&self, all: Vec<T>) -> Outcome<Vec<T>> {
        let Some(picked) = optional(&self.columns, values::indexes)? else { return Ok(all) };
        Ok(picked.into_iter().map(|column| all[column as usize]).collect())
    }
}
