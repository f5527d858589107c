//! Reads the table that R's `as_table()` describes.

use extendr_api::prelude::*;
use rkmeans_core::data::{Column, Dense, Sparse, SparseTable, Standardise, Table, Weights};
use rkmeans_core::{buffer, Runtime};

use crate::failure::Outcome;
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
}

pub enum Borrowed<'a> {
    Dense(Table<'a>),
    Sparse(SparseTable<'a>),
}

pub enum Loaded {
    Dense(Dense),
    Sparse(Sparse),
}

/// Evaluates the body with the loaded rows, whichever kind they are.
macro_rules! with_rows {
    ($loaded:expr, |$rows:ident| $body:expr) => {
        match $loaded {
            $crate::input::Loaded::Dense($rows) => $body,
            $crate::input::Loaded::Sparse($rows) => $body,
        }
    };
}
pub(crate) use with_rows;

impl Input {
    pub fn new(table: &List) -> Outcome<Self> {
        Ok(Self {
            blocks: List::try_from(field(table, "blocks"))?.values().collect(),
            is_sparse: field(table, "sparse").as_bool() == Some(true),
            height: values::count(&field(table, "height"))?,
            columns: field(table, "columns"),
            rows: field(table, "rows"),
            centre: field(table, "center"),
            scale: field(table, "scale"),
            weights: field(table, "weights"),
        })
    }

    pub fn borrow(&self) -> Outcome<Borrowed<'_>> {
        let (height, kept) = (self.height, optional(&self.rows, values::indexes)?);
        let standardise = optional(&self.scale, |scale| {
            Ok(Standardise { centre: values::doubles(&self.centre)?, scale: values::doubles(scale)? })
        })?;
        Ok(if self.is_sparse {
            Borrowed::Sparse(SparseTable { columns: self.pick(self.sparse_columns()?)?, height, kept, standardise })
        } else {
            Borrowed::Dense(Table { columns: self.pick(self.dense_columns()?)?, height, kept, standardise })
        })
    }

    /// One weight for each row that is used.
    pub fn weights(&self) -> Outcome<Weights> {
        let Some(weights) = optional(&self.weights, values::doubles)? else { return Ok(Weights::EQUAL) };
        Ok(Weights::new(buffer::collect(weights.iter().copied())?))
    }

    pub fn load(&self, runtime: &Runtime) -> Outcome<Loaded> {
        Ok(match self.borrow()? {
            Borrowed::Dense(table) => Loaded::Dense(Dense::load(&table, self.weights()?, runtime)?),
            Borrowed::Sparse(table) => Loaded::Sparse(Sparse::load(&table, self.weights()?, runtime)?),
        })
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
