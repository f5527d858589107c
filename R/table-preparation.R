# The preparation: what is done to a user's table before the engine reads it. `training_table()` fits it, a fit keeps it
# in `details`, and `table_for()` replays it on other rows. Fits of an earlier format lack the later fields.

#' @param table The table that was clustered.
#' @param moments List or `NULL`: what Mahalanobis distance learned from it.
#' @return A list of fields for a fit's `details`, as [rkmeans-fit] describes them.
#' @noRd
kept_preparation <- function(table, moments = NULL) {
  by_cells <- identical(table$distance, "cells")
  list(
    distance = if (is.null(table$distance) || by_cells) "euclidean" else table$distance, by_cells = by_cells,
    moments = moments, encoding = table$encoding, column_weights = table$column_weights,
    is_standardised = !is.null(table$scale) && (is.null(table$column_weights) || isTRUE(table$is_standardised)),
    scaling = if (!is.null(table$scale)) table[c("center", "scale")], prescaling = table$prescaling
  )
}

#' A table with a fit's columns, that the engine will read in the fit's coordinates
#' @param fit A list from `as_fit()`.
#' @param data Any object.
#' @param argument String: its name in messages.
#' @return A table.
#' @noRd
table_for <- function(fit, data, argument) {
  details <- fit$details
  # The centres are encoded already.
  table <- if (is.null(details$encoding) || identical(data, fit$centers)) {
    as_table(data, argument, like = fit$centers)
  } else {
    encoded_table(data, details$encoding, argument)
  }
  distance <- if (isTRUE(details$by_cells)) "cells" else fit_distance(fit)
  if (distance != "euclidean" && distance != "other") {
    needs_zeros <- distance == "cells" && is.null(table$variables) ||
      distance == "cosine" && any(details$scaling$center != 0)
    if (table$sparse && needs_zeros) abort("sparse", "This fit needs `", argument, "` as a dense table.")
    table <- in_distance(table, distance, details$moments)
  }
  table <- with_scaling(table, details$scaling)
  # The engine passes over incomplete dense rows by itself.
  if (table$sparse) drop_incomplete(table) else table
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

#' Other packages take a row's cluster to be that of the nearest of `centers`, by Euclidean distance
#' @param fit An object of class `"rkmeans"`.
#' @return Logical: whether they are right about this fit.
#' @noRd
is_plain_euclidean <- function(fit) {
  is.null(fit$details$scaling %||% fit$details$encoding) && fit_distance(fit) == "euclidean" &&
    !isTRUE(fit$details$by_cells)
}
