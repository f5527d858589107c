#' Assign new rows to the clusters of a fit
#'
#' @param object A fit from [rkmeans()] or [rkmeans_shards()].
#' @param newdata A data frame, matrix or sparse matrix, in the units of the data that was clustered. Columns are
#'   matched by name where both sides have names, and then other columns may be of any type. A vector is one row,
#'   unless the fit has one column. Without `newdata`, the fit's own labels are returned.
#' @param type String: `"cluster"` for labels, or `"distance"` for the distance to every centre.
#' @param ... Must be empty.
#' @inheritParams rkmeans
#'
#' @return An integer vector with each row's nearest centre, where a tie goes to the lowest label. Or a matrix of
#'   unsquared Euclidean distances, with a column for each centre; after `scale = TRUE` they are in standard
#'   deviations. Rows with a missing or infinite value get `NA`.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3)
#' predict(fit, iris[c(1, 51, 101), ])
#' predict(fit, iris[c(1, 51, 101), ], type = "distance")
#' @export
predict.rkmeans <- function(object, newdata, type = c("cluster", "distance"), ..., threads = NULL) {
  check_dots_empty(...)
  type <- check_choice(type, c("cluster", "distance"))
  if (missing(newdata)) {
    if (type == "distance") abort_missing("newdata", "the rows to measure, since a fit does not keep its data")
    return(fit_labels(object))
  }
  # Each `$` would look for a method, which a small call notices.
  object <- unclass(object)
  table <- new_rows_table(object, newdata)
  if (type == "cluster") nearest_centers(object, table, threads) else center_distances(object, table, threads = threads)
}

#' @param fit An object of class `"kmeans"`.
#' @return Its labels, an integer vector.
#' @noRd
fit_labels <- function(fit) {
  fit$cluster %||%
    abort("no_labels", "This fit was made without labels.", hint = "Use `predict()` on the rows you need.")
}

#' A table with a fit's columns, that the engine will read in the fit's coordinates
#' @param fit An object of class `"kmeans"`.
#' @param data Any object.
#' @param argument String: its name in messages.
#' @return A table.
#' @noRd
table_for <- function(fit, data, argument) {
  table <- with_scaling(as_table(data, argument, like = fit$centers), fit$details$scaling)
  # The engine passes over incomplete dense rows by itself.
  if (table$sparse) drop_incomplete(table) else table
}

#' Like `table_for()`, and warns where a fit of `scale(x)` meets rows in the units of `x`
#' @inheritParams table_for
#' @return A table.
#' @noRd
new_rows_table <- function(fit, data) {
  table <- table_for(fit, data, "newdata")
  # Standardised columns each have a variance of 1.
  variance <- fit$totss / (sum(fit$size) - 1) / table$width
  if (is.null(table$scale) && isTRUE(abs(variance - 1) < 1e-9) && !table$sparse && table$height > 0L) {
    first <- table_matrix(replace(table, "rows", list(seq_len(min(table$height, 20L)))))
    if (isTRUE(stats::median(rowMeans(first^2)) > 16)) {
      warn(
        "units", "The fit is of standardised data, but `newdata` does not look standardised.",
        hint = "Scale it with the same means and deviations, or cluster the original data with `scale = TRUE`."
      )
    }
  }
  table
}

#' Like `table_for()`, for the very rows that were clustered
#' @inheritParams table_for
#' @return A table.
#' @noRd
clustered_table <- function(fit, data, argument = "data") {
  if (missing(data)) abort_missing(argument, "the data that was clustered, since a fit does not keep it")
  table <- table_for(fit, data, argument)
  check_same_rows(table$height, length(fit_labels(fit)), argument)
  table
}

#' @param rows,labels Integers: how many rows the data has, and how many the clustering.
#' @inheritParams table_for
#' @noRd
check_same_rows <- function(rows, labels, argument) {
  if (rows != labels) {
    abort(
      "rows", "`", argument, "` has ", count_of(rows, "row"), ", but the clustering has ", count_of(labels, "label"),
      "."
    )
  }
}

#' @param fit An object of class `"kmeans"`.
#' @param table A table from `table_for()`.
#' @param threads Integer or `NULL`.
#' @return An integer vector.
#' @noRd
nearest_centers <- function(fit, table, threads = NULL) {
  labels <- integer()
  if (rows_in_use(table) > 0L) {
    centers <- to_engine_units(fit$centers, table)
    labels <- call_rust("nearest_centres", table, centers, threads = threads, task = "Assigning rows")
  }
  labels <- for_all_rows(labels, table)
  names(labels) <- table$row_names
  labels
}

#' @inheritParams nearest_centers
#' @param labels Integer vector with a label for each row, or `NULL`.
#' @return A matrix of distances: to every centre or, in one column, to the centres in `labels`.
#' @noRd
center_distances <- function(fit, table, labels = NULL, threads = NULL) {
  distances <- matrix(0, 0L, if (is.null(labels)) nrow(fit$centers) else 1L)
  if (rows_in_use(table) > 0L) {
    centers <- to_engine_units(fit$centers, table)
    own <- if (is.null(table$rows)) labels else labels[table$rows]
    distances <- call_rust("centre_distances", table, centers, own, threads = threads, task = "Measuring distances")
  }
  distances <- for_all_rows(distances, table)
  if (is.null(labels)) dimnames(distances) <- list(table$row_names, rownames(fit$centers))
  distances
}
