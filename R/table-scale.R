#' Have the engine standardise a table as `scale()` would, to the last bit
#'
#' Sparse columns are not centred. That would fill in their zeros, and changes no distance.
#' @param table A table whose rows in use are complete.
#' @return A table.
#' @noRd
standardise <- function(table) {
  with_scaling(table, as_scaling(table_moments(table), table$sparse))
}

#' @param moments A matrix from `table_moments()`.
#' @param sparse Logical.
#' @return A list of `center` and `scale`, which leaves a constant column's scale alone.
#' @noRd
as_scaling <- function(moments, sparse) {
  list(center = moments[, 1L] * !sparse, scale = replace(moments[, 2L], which(moments[, 2L] == 0), 1))
}

#' @inheritParams standardise
#' @return A matrix with a row for each column: its mean and standard deviation.
#' @noRd
table_moments <- function(table) {
  if (table$sparse) {
    return(sparse_moments(table))
  }
  # Short columns go in groups, which spares R's overhead and copies little.
  n <- rows_in_use(table)
  columns <- seq_len(table$width)
  each <- max(1L, 50000L %/% n)
  moments <- do.call(rbind, lapply(columns[(columns - 1L) %% each == 0L], function(first) {
    plain_moments(table_values(table, first:min(first + each - 1L, table$width)), n)
  }))
  is_safe <- moments[, 2L] > 1e-9 * abs(moments[, 1L]) & moments[, 2L] > 1e-100 & moments[, 2L] < 1e100
  for (j in columns[is.na(is_safe) | !is_safe]) moments[j, ] <- column_moments(table_values(table, j))
  moments
}

#' @param values A numeric vector of whole columns.
#' @param n Integer: the length of each.
#' @return As for `table_moments()`, with the very arithmetic of `scale()`.
#' @noRd
plain_moments <- function(values, n) {
  width <- length(values) %/% n
  center <- .colMeans(values, n, width)
  squares <- (values - if (width == 1L) center else rep.int(center, rep.int(n, width)))^2
  cbind(center, sqrt(.colSums(squares, n, width) / (n - 1L)), deparse.level = 0L)
}

#' Moments that also hold for constant and extreme columns
#' @param values A numeric vector.
#' @return Its mean and standard deviation. The latter is 0 for a constant column.
#' @noRd
column_moments <- function(values) {
  ends <- as.double(c(min(values), max(values)))
  if (!all(is.finite(ends)) || ends[[1L]] == ends[[2L]]) {
    return(c(ends[[1L]], 0))
  }
  # A power of two changes no digit, and keeps the squares within range.
  unit <- 2^floor(log2(max(abs(ends))))
  if (unit > 1e-100 && unit < 1e100) unit <- 1 else values <- values / unit
  unit * drop(plain_moments(values, length(values)))
}

#' @param table A sparse table.
#' @return As for `table_moments()`.
#' @noRd
sparse_moments <- function(table) {
  values <- table_sparse_matrix(table)
  n <- nrow(values)
  stored <- diff(values@p)
  # As in `column_moments()`, a power of two keeps each column's squares within range.
  units <- 2^floor(log2(Matrix::colSums(abs(values) / n)))
  units[!is.finite(units) | units == 0] <- 1
  values@x <- values@x / rep(units, stored)
  means <- Matrix::colSums(values) / n
  values@x <- (values@x - rep(means, stored))^2
  deviations <- sqrt((Matrix::colSums(values) + (n - stored) * means^2) / max(1L, n - 1L))
  units * cbind(means, deviations * (deviations > 1e-14 * abs(means)), deparse.level = 0L)
}

#' @param table A table.
#' @param scaling A list of `center` and `scale`, or `NULL`.
#' @return A table that the engine will read in those coordinates.
#' @noRd
with_scaling <- function(table, scaling) {
  if (!is.null(scaling)) {
    table$center <- if (table$sparse) 0 * scaling$center else scaling$center
    table$scale <- scaling$scale
  }
  table
}

#' @param centers A matrix in the data's own units.
#' @param table A table.
#' @return The matrix in the coordinates in which the engine reads the table.
#' @noRd
to_engine_units <- function(centers, table) {
  if (is.null(table$scale)) centers else t((t(centers) - table$center) / table$scale)
}

#' The inverse of `to_engine_units()`
#' @inheritParams to_engine_units
#' @noRd
to_data_units <- function(centers, table) {
  if (is.null(table$scale)) centers else t(t(centers) * table$scale + table$center)
}
