#' Assign new rows to the clusters of a fit
#'
#' @param object A fit from [rkmeans()] or [rkmeans_shards()].
#' @param newdata A table as for [rkmeans()], in the units of the data that was clustered; see Units. Columns are
#'   matched by name where both sides have names, and then other columns may be of any type. A vector is one row,
#'   unless the fit has one column. Without `newdata`, the fit's own labels are returned.
#' @param type String: `"cluster"` for labels, `"distance"` for the distance to every centre, `"name"` for a factor
#'   of the clusters' [names][name_clusters], or `"membership"` for soft labels.
#' @param ... Must be empty, unless [another package's method][rkmeans-clients] knows the arguments.
#' @inheritParams rkmeans
#'
#' @section Units:
#' It is easy to cluster `scale(x)` and then bring `x`, or the reverse. Every function that takes a fit and rows follows
#' one rule: rows are used as they are, unless they plainly are in other units.
#'
#' * The conversion is known from `scale = TRUE` on plain numbers of equal weight, and from the attributes that
#'   `scale()` left on the clustered data or on the rows. Rows that lie apart from the clusters as they are, and among
#'   them once converted, are converted, with a message. So are rows that carry the attributes of their own `scale()`.
#' * Where it is not known, as after `as.data.frame(scale(x))` or `log(x)`, several rows that all lie apart get a
#'   warning. A lone far row is just far.
#' * The very table that was clustered is recognised, scaled or not, by its distances from the centres. Functions that
#'   take it as `data` warn if its rows are in another order, and only `residuals()` mentions a conversion.
#'
#' New rows are judged from up to 32 of them, so units that differ only a little can pass unseen. With `scale = TRUE`,
#' and the data's own units throughout, there is nothing to judge.
#'
#' @return An integer vector with each row's nearest centre, where a tie goes to the lowest label. `size` and `trim` do
#'   not bind new rows. Or a matrix with a column for each centre:
#'   * of distances. Euclidean and Mahalanobis ones are unsquared, and the others are [the loss][rkmeans-distances].
#'     After `scale = TRUE` they are in standard deviations.
#'   * of memberships, which add up to 1 in each row. They are those of fuzzy c-means with exponent 2, at the fit's
#'     centres: in proportion to one over the loss.
#'
#'   A row gets `NA` if the distance cannot take it, or if it has a missing or infinite value or a level that the fit
#'   never saw. After `na.rm = "cells"`, it is measured by the cells that it has.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3)
#' predict(fit, iris[c(1, 51, 101), ])
#' predict(fit, iris[c(1, 51, 101), ], type = "distance")
#' @export
predict.rkmeans <- function(object, newdata = NULL, type = c("cluster", "distance", "name", "membership"), ...,
                            threads = NULL) {
  if (...length() > 0L) {
    return(if (missing(type)) predict_elsewhere(object, newdata, ...) else check_dots_empty(...))
  }
  type <- check_choice(type, c("cluster", "distance", "name", "membership"))
  if (type == "name") {
    return(named_factor(predict.rkmeans(object, newdata, threads = threads), object))
  }
  if (is.null(newdata)) {
    if (type != "cluster") abort_missing("newdata", "the rows to measure, since a fit does not keep its data")
    return(fit_labels(object))
  }
  # Each `$` would look for a method, which a small call notices.
  rows <- new_rows(unclass(object), newdata)
  measure <- switch(type, cluster = nearest_centers, distance = center_distances, membership = memberships)
  measure(rows$fit, rows$table, threads = threads)
}

#' @param fit An object of class `"kmeans"`.
#' @return Its labels, an integer vector.
#' @noRd
fit_labels <- function(fit) {
  fit$cluster %||% abort(
    "no_labels", "This fit was made without labels.",
    hint = "Pass the rows that you need as `newdata`, as `predict()`, `cluster_profile()` and the plots take it."
  )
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

#' @inheritParams nearest_centers
#' @return A matrix with a column for each centre.
#' @noRd
memberships <- function(fit, table, threads = NULL) {
  distances <- center_distances(fit, table, threads = threads)
  nearest <- distances[cbind(seq_len(nrow(distances)), max.col(-distances, "first"))]
  # Ratios cannot overflow, and a row on a centre belongs to it alone.
  closeness <- as_losses(replace(nearest / distances, which(distances == nearest), 1), fit)
  closeness / rowSums(closeness)
}
