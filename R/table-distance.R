# The distance in which the engine measures a table. A table names it in `distance`, which is `NULL` for Euclidean.

distances <- c("euclidean", "manhattan", "cosine", "mahalanobis", "hellinger", "kl", "wasserstein")
distribution_distances <- c("hellinger", "kl", "wasserstein")
# Their centres do not follow from sums, as shards and mini-batches need.
median_distances <- c("manhattan", "wasserstein")
dense_distances <- c(median_distances, "mahalanobis")
# The distances whose loss is the square of what `predict()` reports.
squared_distances <- c("euclidean", "mahalanobis")

#' @param fit A list from `as_fit()`.
#' @return A string: the name of its distance, which is `"other"` where only flexclust can measure it.
#' @noRd
fit_distance <- function(fit) {
  fit$details$distance %||% "euclidean"
}

#' @param table A table.
#' @param distance String: one of `distances`, `"jaccard"`, or `"cells"` for Euclidean over the cells that are present.
#' @param moments List or `NULL`: what Mahalanobis distance has learned.
#' @return A table that the engine will measure in that distance.
#' @noRd
in_distance <- function(table, distance, moments = NULL) {
  if (table$sparse && distance %in% dense_distances) {
    abort(
      "sparse", "The ", distance, " distance reads every zero, which would destroy the sparsity of `", table$argument,
      "`.",
      hint = "Use another distance, or `as.matrix()`."
    )
  }
  table[c("distance", "moments")] <- list(if (distance != "euclidean") distance, moments)
  table
}

#' @param table A table from `in_distance()`.
#' @return An integer vector: the rows in use that its distance cannot measure.
#' @noRd
unmeasurable_rows <- function(table) {
  rows <- if (rows_in_use(table) > 0L) call_rust("unmeasurable_rows", table)
  if (is.null(table$rows)) rows else table$rows[rows]
}

#' Raise the one error that counts the rows that a distance cannot measure, if there are any
#' @inheritParams unmeasurable_rows
#' @param noun String: what a row is.
#' @param hint String or `NULL`: what to do about it.
#' @noRd
check_measurable <- function(table, noun = "Row", hint = "Leave such rows out, or use another distance.") {
  rows <- unmeasurable_rows(table)
  if (length(rows) == 0L) {
    return(invisible())
  }
  table$rows <- rows
  negative <- if (table$sparse) {
    Matrix::rowSums(table_sparse_matrix(table) < 0) > 0
  } else {
    Reduce(`|`, map_columns(table, function(values) values < 0))
  }
  negative <- negative & table$distance %in% distribution_distances
  locate <- function(rows, state) {
    name <- if (!is.null(table$row_names)) paste0(" (", table$row_names[rows[1L]], ")")
    if (length(rows) > 0L) paste0("* ", state, ": ", length(rows), ". The first is ", noun, " ", rows[[1L]], name, ".")
  }
  abort(
    if (any(negative)) "negative" else "zero_row",
    "The ", table$distance, " distance cannot measure ", count_of(length(rows), tolower(noun)), " of `", table$argument,
    "`.",
    hint = c(locate(rows[negative], "With negative values"), locate(rows[!negative], "All zeros"), hint)
  )
}

#' Rows as a distance compares them with its centres
#' @param values A double matrix.
#' @inheritParams in_distance
#' @return The matrix, with rows of unit length or unit sum where the distance ignores their size.
#' @noRd
as_compared <- function(values, distance) {
  if (distance == "cosine") {
    values / sqrt(rowSums(values^2))
  } else if (distance %in% distribution_distances) {
    values / rowSums(values)
  } else {
    values
  }
}

#' @param distances Numbers from `center_distances()`.
#' @inheritParams fit_distance
#' @return The losses that `withinss` adds up.
#' @noRd
as_losses <- function(distances, fit) {
  if (fit_distance(fit) %in% squared_distances) distances^2 else distances
}
