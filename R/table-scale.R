#' Have the engine standardise a table as `scale()` would, to the last bit
#'
#' Sparse columns are not centred. That would fill in their zeros, and changes no distance.
#' @param table A table whose rows in use are complete.
#' @return A table.
#' @noRd
standardise <- function(table) {
  moments <- if (table$sparse) sparse_moments(table) else do.call(rbind, map_columns(table, column_moments))
  with_scaling(table, list(center = moments[, 1L], scale = ifelse(moments[, 2L] > 0, moments[, 2L], 1)))
}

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
  center <- .colMeans(values, length(values), 1L)
  unit * c(center, sqrt(sum((values - center)^2) / (length(values) - 1L)))
}

#' @param table A sparse table.
#' @return A matrix with a row for each column: 0, and the standard deviation.
#' @noRd
sparse_moments <- function(table) {
  values <- table_sparse_matrix(table)
  n <- nrow(values)
  stored <- diff(values@p)
  means <- Matrix::colSums(values) / n
  values@x <- (values@x - rep(means, stored))^2
  deviations <- sqrt((Matrix::colSums(values) + (n - stored) * means^2) / max(1L, n - 1L))
  cbind(0, ifelse(deviations > 1e-14 * abs(means), deviations, 0))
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
