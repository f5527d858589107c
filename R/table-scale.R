no_scaling <- list(center = 0, scale = 1)

#' Have the engine standardise a table as `scale()` would, to the last bit
#'
#' Sparse columns are not centred. That would fill in their zeros, and changes no distance.
#' @param table A table whose rows in use its distance can measure.
#' @return A table.
#' @noRd
standardise <- function(table) {
  scaling <-
    as_scaling(if (identical(table$distance, "cells")) finite_moments(table) else table_moments(table), table$sparse)
  table$is_standardised <- TRUE
  with_scaling(table, if (is.null(table$encoding)) scaling else scale_levels(table, scaling))
}

#' @param moments A matrix from `table_moments()`.
#' @param sparse Logical.
#' @return A list of `center` and `scale`, which leaves a constant column's scale alone.
#' @noRd
as_scaling <- function(moments, sparse) {
  scale <- moments[, 2L]
  constant <- which(is_rounding(scale, moments[, 1L]))
  # The rounding of a huge constant is itself large, and has to be shrunk.
  scale[constant] <- pmax(1, 1e8 * scale[constant])
  list(center = moments[, 1L] * !sparse, scale = scale)
}

#' @param deviations,means Double vectors, with a value for each column.
#' @return Logical vector: whether it is constant up to rounding, as a sum of shares is.
#' @noRd
is_rounding <- function(deviations, means) {
  deviations <= 1e-14 * abs(means)
}

#' @param x A numeric vector or matrix.
#' @param width Integer: the number of its columns.
#' @return A list of the `center` and `scale` that `scale()` has noted on it, or `NULL`.
#' @noRd
scale_attributes <- function(x, width) {
  center <- attr(x, "scaled:center", exact = TRUE)
  scale <- attr(x, "scaled:scale", exact = TRUE)
  if (is.null(center) && is.null(scale)) {
    return(NULL)
  }
  center <- if (is.null(center)) numeric(width) else as.double(center)
  scale <- if (is.null(scale)) rep(1, width) else as.double(scale)
  # After `t()` they describe the rows.
  if (length(center) == width && length(scale) == width && all(is.finite(center + scale) & scale > 0)) {
    list(center = center, scale = scale)
  }
}

#' @param blocks A list of numeric vectors and matrices.
#' @param widths Integer vector: the number of columns in each.
#' @return As for `scale_attributes()`, for all of them side by side.
#' @noRd
joint_scale_attributes <- function(blocks, widths) {
  noted <- Map(scale_attributes, blocks, widths)
  if (any(lengths(noted) > 0L)) {
    noted <- Map(function(one, width) one %||% lapply(no_scaling, rep, width), noted, widths)
    lapply(c(center = "center", scale = "scale"), function(part) unlist(lapply(noted, `[[`, part), use.names = FALSE))
  }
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
  # The copies are garbage at once. Left to pile up, they would lie beside the engine's own.
  between_collections <- ceiling(max(2e6 / n, table$width / 12))
  moments <- do.call(rbind, lapply(columns[(columns - 1L) %% each == 0L], function(first) {
    last <- min(first + each - 1L, table$width)
    if (last %/% between_collections > (first - 1L) %/% between_collections) on.exit(gc(full = FALSE))
    plain_moments(table_values(table, first:last), n)
  }))
  is_safe <- moments[, 2L] > 1e-9 * abs(moments[, 1L]) & moments[, 2L] > 1e-100 & moments[, 2L] < 1e100
  unsafe <- columns[is.na(is_safe) | !is_safe]
  if (length(unsafe) > 0L) moments[unsafe, ] <- do.call(rbind, map_columns(table, column_moments, unsafe))
  moments
}

#' @param table A dense table.
#' @return A matrix with a row for each column: the mean and standard deviation of its finite values.
#' @noRd
finite_moments <- function(table) {
  moments <- table_moments(table)
  of_finite <- function(values) if (any(is.finite(values))) column_moments(values[is.finite(values)]) else c(NA, NA)
  holed <- which(lengths(missing_rows(table)) > 0L)
  if (length(holed) > 0L) moments[holed, ] <- do.call(rbind, map_columns(table, of_finite, holed))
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
  units * cbind(means, deviations * !is_rounding(deviations, means), deparse.level = 0L)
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
