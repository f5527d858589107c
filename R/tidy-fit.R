# What the verbs and plots need to know of a fit and of the data that comes with it.

#' @param x Any object.
#' @return Logical: whether `as_fit()` takes it.
#' @noRd
is_fit <- function(x) {
  inherits(x, c("kmeans", "kccasimple"))
}

#' @param fit Any object.
#' @param argument String: its name in messages.
#' @return An object of class `"kmeans"`, or a list like one.
#' @noRd
as_fit <- function(fit, argument = "fit") {
  if (!is_fit(fit)) abort_argument(argument, "a fit from `rkmeans()`, `kmeans()` or `rkcca()`", fit)
  if (isS4(fit)) kcca_as_fit(fit) else fit
}

#' Express a fit in the units of the data that the user brings
#'
#' People cluster `scale(x)` and then bring `x`, whose columns have the same names but other units.
#' @param fit An object of class `"kmeans"`.
#' @param table A table from `clustered_table()`.
#' @return The fit; or the fit as if it had been made with `scale = TRUE`; or `NULL` if neither suits the table.
#' @noRd
in_units_of <- function(fit, table) {
  if (suits(fit, table)) {
    return(fit)
  }
  if (warn_if_shuffled(fit, table) || !is.null(table$scale) || table$sparse || !has_plain_centers(fit)) {
    return(NULL)
  }
  # Incomplete rows may have been left out before `scale()`, or after it.
  for (rows in c(list(NULL), if (anyNA(fit$cluster)) list(which(!is.na(fit$cluster))))) {
    moments <- finite_moments(replace(table, "rows", list(rows)))
    scaling <- list(center = moments[, 1L], scale = moments[, 2L])
    rescaled <- fit
    rescaled$details$scaling <- scaling
    rescaled$centers <- to_data_units(fit$centers, scaling)
    if (!isTRUE(all(scaling$scale > 0))) next
    if (suits(rescaled, with_scaling(table, scaling))) {
      return(rescaled)
    }
    if (warn_if_shuffled(rescaled, with_scaling(table, scaling))) break
  }
  NULL
}

#' Rows that fill the clusters as the labels do, but are not the same rows, have been put in another order
#' @inheritParams in_units_of
#' @return Logical: whether it warned.
#' @noRd
warn_if_shuffled <- function(fit, table) {
  is_kcca <- !is.null(fit$distances)
  nearest <- if (is_kcca) measure_rows(fit, drop_incomplete(table))$cluster else nearest_centers(fit, table)
  k <- nrow(fit$centers)
  misfits <- sum(abs(tabulate(nearest, k) - tabulate(fit$cluster, k)))
  is_shuffled <- sum(nearest != fit$cluster, na.rm = TRUE) > 30 * misfits + 0.1 * length(nearest)
  if (is_shuffled) {
    warn(
      "row_order", "The rows of `", table$argument, "` seem to be in another order than when they were clustered.",
      hint = "The labels then belong to other rows. Pass the rows as they were, or label them with `predict()`."
    )
  }
  is_shuffled
}

#' @inheritParams in_units_of
#' @return Logical: whether the centres lie among the rows, and shift and stretch with them.
#' @noRd
has_plain_centers <- function(fit) {
  is.null(fit$details$family) || isTRUE(fit$details$measure %in% c("kmeans", "kmedians"))
}

#' @inheritParams in_units_of
#' @return Logical: whether the table's rows lie where the fit says that they do.
#' @noRd
suits <- function(fit, table) {
  labels <- fit_labels(fit)
  if (!is.null(fit$distances)) {
    distances <- measure_rows(fit, drop_incomplete(table, also = which(is.na(labels))), labels)$distance
    return(isTRUE(all.equal(distances, fit$distances, tolerance = 1e-3)))
  }
  if (isTRUE(fit$details$weighted) || !is.finite(fit$totss) || fit$totss == 0) {
    # The sums of squares cannot be had again.
    return(isTRUE(mean((nearest_centers(fit, table) == labels)[!is.na(labels)]) > 0.9))
  }
  total <- sum(center_distances(fit, table, labels)[!is.na(labels)]^2)
  isTRUE(abs(total - fit$tot.withinss) <= 1e-3 * fit$tot.withinss + 1e-9 * fit$totss)
}

#' @param fit An object of class `"kmeans"`.
#' @param data Any object, with a row for each label.
#' @return Like `in_units_of()`, and also `NULL` if the data lacks the clustered columns.
#' @noRd
fit_for_data <- function(fit, data) {
  lacking <- function(error) NULL
  table <- tryCatch(clustered_table(fit, data), rkmeans_error_columns = lacking, rkmeans_error_data = lacking)
  if (!is.null(table)) in_units_of(fit, table)
}

#' Check that the data has a row for each label, whatever its columns
#' @inheritParams fit_for_data
#' @noRd
check_data_rows <- function(fit, data) {
  if (missing(data)) abort_missing("data", "the data that was clustered, since a fit does not keep it")
  height <- if (is.data.frame(data)) nrow(data) else as_table(data, "data")$height
  check_same_rows(height, length(fit_labels(fit)), "data")
}

#' @param labels Integer vector.
#' @param k Integer.
#' @return A factor with a level for each cluster.
#' @noRd
cluster_factor <- function(labels, k) {
  structure(labels, levels = as.character(seq_len(k)), class = "factor")
}
