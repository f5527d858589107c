//! Reads the table that R's `as_table()` describes.

use extendr_api::prelude::*;
use ndarray::ArrayView2;
use rkmeans_core::data::{Borrowed, Column, SparseTable, Standardise, Table, Weights};
use rkmeans_core::distance::{Geometry, Prepared};
use rkmeans_core::{Distance, Runtime, buffer};

use crate::failure::Outcome;
use crate::settings::{read_distance, read_moments};
use crate::values::{self, field, optional};

/// A table as R's `new_table()` lists it.
pub struct Input<'a> {
    table: &'a List,
    /// Vectors and matrices that stand side by side, or the slots p, i and x of a sparse matrix.
    blocks: &'a [Robj],
    height: usize,
    pub distance: Distance,
}

impl<'a> Input<'a> {
    pub fn new(table: &'a List) -> Outcome<Self> {
        Ok(Self {
            table,
            blocks: values::elements(field(table, "blocks"))?,
            height: values::count(field(table, "height"))?,
            distance: read_distance(field(table, "distance"))?,
        })
    }

    pub fn borrow(&self) -> Outcome<Borrowed<'_>> {
        let (height, kept) = (self.height, optional(field(self.table, "rows"), values::indexes)?);
        let standardise = optional(field(self.table, "scale"), |scale| {
            Ok(Standardise { centre: values::doubles(field(self.table, "center"))?, scale: values::doubles(scale)? })
        })?;
        Ok(if field(self.table, "sparse").as_bool() == Some(true) {
            Borrowed::Sparse(SparseTable {
                columns: self.pick(self.sparse_columns()?)?,
                height,
                kept,
                standardise,
                variables: optional(field(self.table, "variables"), values::indexes)?
                    .filter(|_| self.distance == Distance::PresentCells),
            })
        } else {
            Borrowed::Dense(Table { columns: self.pick(self.dense_columns()?)?, height, kept, standardise })
        })
    }

    /// One weight for each row that is used.
    pub fn weights(&self, data: &Borrowed) -> Outcome<Weights> {
        Ok(Weights::checked(optional(field(self.table, "weights"), values::doubles)?, data.count())?)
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
        let Some(moments) = optional(field(self.table, "moments"), read_moments)? else {
            return Ok(self.distance.into());
        };
        Ok(Geometry::mahalanobis(moments, runtime)?)
    }

    fn dense_columns(&self) -> Outcome<Vec<Column<'_>>> {
        let mut columns = Vec::new();
        for block in self.blocks {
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
        let spans = starts.array_windows().map(|&[start, end]| start as usize..end as usize);
        Ok(buffer::collect(spans.map(|span| (&rows[span.clone()], &entries[span])))?)
    }

    fn pick<T: Copy>(&self, all: Vec<T>) -> Outcome<Vec<T>> {
        let Some(picked) = optional(field(self.table, "columns"), values::indexes)? else { return Ok(all) };
        Ok(picked.into_iter().map(|column| all[column as usize]).collect())
    }
}
