#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

# What table makers pass to the verbs for any model, and broom's methods for `kmeans()` ignore.
broom_arguments <- c(
  "conf.int", "conf.level", "conf.method", "exponentiate", "effects", "quick", "se_fit", "interval", "type.predict",
  "type.residuals"
)

#' Tidy a fit
#'
#' `tidy()` gives a row for each cluster, `glance()` one row for the fit, and `augment()` a row for each row of the
#' data. They have the columns of broom's methods for [stats::kmeans()], and do not need broom.
#'
#' @param x A fit from [rkmeans()].
#' @param col.names Character vector: a name for each clustered column.
#' @param data The table that was clustered, with any other columns. If you clustered `scale()` of its columns, pass it
#'   scaled or unscaled.
#' @param newdata Other rows, as for [predict.rkmeans()], in place of `data`.
#' @param ... Must be empty, but for broom's arguments for other models, such as `conf.int`, which are ignored.
#'
#' @return A tibble.
#' * `tidy()`: the centres, `size`, `withinss` and the factor `cluster`. A clustered column with one of those names
#'   gets a suffix, as in `size_1`. A factor has its commonest level, and that level's share, as in `species_share`.
#' * `glance()`: `totss`, `tot.withinss`, `betweenss` and `iter`. With `newdata` the sums are of its rows, unweighted,
#'   each at its nearest centre, and less the share that the fit trimmed. `nobs` counts them, and `loss_ratio` is their
#'   mean loss over that of the clustered rows. Rows like those give about 1, or a little more where clusters are small.
#'   A ratio that grows from batch to batch says that the data has drifted.
#' * `augment()`: any row names as `.rownames`, the data, the factor `.cluster`, and `.distance`, the
#'   [distance][predict.rkmeans] to that cluster's centre. It is `NA`, with a message, if `data` does not hold the
#'   clustered values. The columns of a sparse matrix are left out, as they would become dense. An sf table stays one.
#'   So does a [lazy table][rkmeans-lazy], whose own engine labels the rows.
#'
#' @seealso [cluster_profile()] for the means of other columns.
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3)
#' tidy(fit)
#' glance(fit)
#' glance(fit, newdata = iris[1:4] + 0.5)
#' head(augment(fit, iris))
#' augment(fit, newdata = iris[c(1, 51, 101), ])
#' @export
tidy.rkmeans <- function(x, col.names = colnames(x$centers), ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  if (is.null(x$details$encoding)) {
    return(tidy_clusters(x, x$centers, col.names, x[c("size", "withinss")]))
  }
  shown <- list2DF(shown_centers(x$centers, x$details$encoding))
  tidy_clusters(x, shown, if (missing(col.names)) names(shown) else col.names, x[c("size", "withinss")])
}

#' @rdname tidy.rkmeans
#' @export
glance.rkmeans <- function(x, ..., newdata = NULL) {
  check_dots_empty(..., .ignored = broom_arguments)
  facts <- x[c("totss", "tot.withinss", "betweenss", "iter")]
  if (!is.null(newdata)) {
    new <- new_losses(x, newdata, x$tot.withinss / sum(x$size) / (x$details$mean_weight %||% 1))
    facts <- utils::modifyList(facts, new[names(new) != "tot.distance"])
  }
  new_tibble(facts)
}

#' @rdname tidy.rkmeans
#' @export
augment.rkmeans <- function(x, data, newdata = NULL, ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  if (is_lazy(newdata %||% if (!missing(data)) data)) {
    return(augment_lazy(x, newdata %||% data, !is.null(newdata)))
  }
  if (!is.null(newdata)) {
    rows <- new_rows(x, newdata)
    labels <- nearest_centers(rows$fit, rows$table)
    return(augment_rows(newdata, labels, center_distances(rows$fit, rows$table, labels), x))
  }
  check_data_rows(x, data)
  aligned <- fit_for_data(x, data)
  if (is.null(aligned)) {
    inform("other_data", "`.distance` is NA, since `data` does not hold the values that were clustered.")
    return(augment_rows(data, x$cluster, rep(NA_real_, length(x$cluster)), x))
  }
  augment_rows(data, x$cluster, center_distances(aligned, clustered_table(aligned, data), x$cluster), x)
}

#' @param fit Any fit.
#' @param centers A matrix or data frame.
#' @param col.names Character vector or `NULL`, as the user gave it.
#' @param facts A named list with a value for each cluster.
#' @return A tibble.
#' @noRd
tidy_clusters <- function(fit, centers, col.names, facts) {
  if (!is.null(col.names) && (!is.character(col.names) || length(col.names) != ncol(centers))) {
    abort_argument("col.names", paste("a name for each of the", count_of(ncol(centers), "column")), col.names)
  }
  colnames(centers) <- col.names
  ours <- c(facts, list(cluster = named_factor(seq_len(nrow(centers)), fit)))
  columns <- as.list(beside_features(ours, centers))
  new_tibble(c(columns[-seq_along(ours)], ours))
}

#' @param data The user's data.
#' @param labels,distances Vectors with a value for each of its rows.
#' @param fit Any fit.
#' @return A tibble.
#' @noRd
augment_rows <- function(data, labels, distances, fit) {
  with_columns(data, list(.cluster = named_factor(labels, fit), .distance = as.vector(distances)))
}

#' @inheritParams augment_rows
#' @param ours A named list of vectors, with a value for each row.
#' @return A tibble of the data and those, or an sf table.
#' @noRd
with_columns <- function(data, ours) {
  height <- length(ours[[1L]])
  if (inherits(data, "sf")) {
    for (name in names(ours)) data[[name]] <- unname(ours[[name]])
    return(data)
  }
  data <- as_known_class(data)
  if (is.null(dim(data)) && height == 1L) data <- t(data)
  if (is.data.frame(data)) {
    row_names <- if (.row_names_info(data) > 0L) row.names(data)
    columns <- .subset(data, seq_along(data))
  } else {
    table <- as_table(data, "data", like = matrix(0, 0L, NCOL(data)))
    row_names <- table$row_names
    names <- table$names %||% paste0("X", seq_len(table$width))
    columns <- if (table$sparse) list() else stats::setNames(map_columns(table, as.vector), names)
  }
  is_named <- !is.null(row_names) && !identical(row_names, as.character(seq_len(height)))
  if (is_named && !".rownames" %in% names(columns)) columns <- c(list(.rownames = row_names), columns)
  columns[names(ours)] <- ours
  new_tibble(columns, height)
}

#' A tibble is only a classed data frame, so making one needs no package
#' @param columns A named list.
#' @param height Integer.
#' @return A tibble.
#' @noRd
new_tibble <- function(columns, height = length(columns[[1L]])) {
  structure(columns, row.names = .set_row_names(height), class = c("tbl_df", "tbl", "data.frame"))
}
