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

#' @inheritParams in_units_of
#' @return Logical: whether the centres lie among the rows, and shift and stretch with them.
#' @noRd
has_plain_centers <- function(fit) {
  fit_distance(fit) %in% c("euclidean", "manhattan", "mahalanobis")
}

#' @param fit An object of class `"kmeans"`.
#' @param data Any object, with a row for each label.
#' @return Like `in_units_of()`, and also `NULL` if the data lacks the clustered columns, or cannot be measured.
#' @noRd
fit_for_data <- function(fit, data) {
  lacking <- function(error) {
    if (has_moved_names(fit, if (is.data.frame(data) && .row_names_info(data) > 0L) row.names(data))) {
      warn_row_order("data")
    }
    NULL
  }
  tryCatch(
    in_units_of(fit, clustered_table(fit, data)),
    rkmeans_error_columns = lacking, rkmeans_error_data = lacking, rkmeans_error_sparse = lacking,
    rkmeans_error_zero_row = lacking
  )
}

#' The rows that a profile or a plot is of: those that were clustered, or new ones
#' @param fit,data,newdata As the user gave them.
#' @return A list: the `data`; its `argument`; the `fit` as from `as_fit()`, with the labels of those rows; the same
#'   fit `aligned` with their units, as from `fit_for_data()`; and for new rows their `table`.
#' @noRd
labelled_rows <- function(fit, data, newdata) {
  if (is.null(newdata)) {
    if (missing(data) && isS4(fit) && is_fit(fit)) data <- kept_data(fit)
    if (!missing(data) && is_lazy(data)) data <- collect_lazy(data)
    fit <- as_fit(fit)
    check_data_rows(fit, data)
    return(list(data = as_known_class(data), argument = "data", fit = fit, aligned = fit_for_data(fit, data)))
  }
  if (!missing(data)) abort_combination("`data`", "`newdata`", "Pass the rows that were clustered, or other ones.")
  fit <- as_fit(fit)
  newdata <- as_known_class(newdata)
  rows <- new_rows(fit, newdata)
  if (rows$table$height == 0L) abort("data", "`newdata` has no rows.")
  labels <- place_rows_of(rows)$cluster
  relabel <- function(fit) replace(unclass(fit), c("cluster", "trimmed"), list(labels, NULL))
  if (is.null(dim(newdata)) && length(labels) == 1L) newdata <- t(newdata)
  list(data = newdata, argument = "newdata", fit = relabel(fit), aligned = relabel(rows$fit), table = rows$table)
}

#' @param rows A list from `new_rows()`.
#' @return A list of each row's nearest `cluster`, and its `distance`. Both are `NA` where it cannot be measured.
#' @noRd
place_rows_of <- function(rows) {
  fit <- rows$fit
  table <- rows$table
  is_for_r <- !is.null(fit$details$family) && is.null(measurable_table(fit, table))
  if (!is_for_r) {
    labels <- nearest_centers(fit, table)
    return(list(cluster = labels, distance = as.vector(center_distances(fit, table, labels))))
  }
  placed <- measure_rows(fit, drop_incomplete(table))
  names(placed$cluster) <- table$row_names
  placed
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

#' @param values A numeric vector with a value for each row.
#' @param fit A list from `as_fit()`.
#' @return A double vector with their sum in each cluster.
#' @noRd
sum_by_cluster <- function(values, fit) {
  vapply(split(values, cluster_factor(fit$cluster, nrow(fit$centers))), sum, 0, USE.NAMES = FALSE)
}
