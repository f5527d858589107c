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
