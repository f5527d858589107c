#' Each cluster's size and column means
#'
#' Describes the clusters in the units of your own table. Every numeric column is averaged, whether it was clustered on
#' or not, and the other columns are passed over.
#'
#' @param fit A fit from [rkmeans()], [stats::kmeans()] or [rkcca()].
#' @param data A data frame, matrix or sparse matrix with the rows that were clustered, in the same order.
#' @param ... Must be empty.
#' @param weights Numeric vector or `NULL`: case weights for the means. A fit does not keep its weights, so give them
#'   again to get its centres.
#'
#' @return A data frame of class `"rkmeans_profile"` with a row for each cluster: the factor `cluster`, `size`, and the
#'   means. Missing values, and rows without a label, are left out. A column called `cluster` or `size` gets a suffix,
#'   as in `size_1`. [autoplot()][autoplot.rkmeans_profile] draws it as a heat map.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(mtcars[c("hp", "wt")], centers = 3, scale = TRUE)
#' cluster_profile(fit, mtcars)
#' @export
cluster_profile <- function(fit, data, ..., weights = NULL) {
  check_dots_empty(...)
  if (missing(fit)) abort_missing("fit", "a fit from `rkmeans()`")
  if (missing(data) && isS4(fit) && is_fit(fit)) data <- kept_data(fit)
  fit <- as_fit(fit)
  check_data_rows(fit, data)
  # Only for its warning: any data with a row for each label has a profile.
  fit_for_data(fit, data)
  k <- nrow(fit$centers)
  members <- split(seq_along(fit$cluster), cluster_factor(fit$cluster, k))
  if (!is.null(weights)) {
    weights <- check_weights(weights, length(fit$cluster), na.rm = TRUE)
    weights[is.na(weights)] <- 0
  } else if (isTRUE(fit$details$weighted)) {
    inform("unweighted", "The fit is weighted, but these means are not. Pass `weights` to weight them.")
  }
  table <- numeric_table(data, colnames(fit$centers))
  moments <- if (table$sparse) sparse_profile(table, members, weights) else dense_profile(table, members, weights)
  moments$overall[which(is_rounding(moments$overall[, 2L], moments$overall[, 1L])), 2L] <- 0
  colnames(moments$means) <- table$names
  counts <- list(cluster = named_factor(seq_len(k), fit), size = lengths(members, use.names = FALSE))
  profile <- beside_features(counts, moments$means)
  overall <- array(moments$overall, c(table$width, 2L), list(names(profile)[-(1:2)], c("mean", "sd")))
  structure(profile, overall = overall, class = c("rkmeans_profile", "data.frame"))
}

#' @param data The user's data.
#' @param clustered Character vector: columns that count even if they are logical.
#' @return A table of its numeric columns.
#' @noRd
numeric_table <- function(data, clustered = NULL) {
  if (!is.data.frame(data)) {
    return(as_table(data, "data"))
  }
  columns <- flatten_columns(.subset(data, seq_along(data)))
  counts <- vapply(columns, is.numeric, NA) | (vapply(columns, is.logical, NA) & names(columns) %in% clustered)
  if (!any(counts)) abort("data", "`data` has no numeric columns.")
  as_table(new_tibble(columns[counts], nrow(data)), "data")
}

#' @param table A table.
#' @param members List with the rows of each cluster.
#' @param weights Double vector or `NULL`.
#' @return A list of two matrices: `means` has a row for each cluster, and `overall` has each column's mean and
#'   standard deviation.
#' @noRd
dense_profile <- function(table, members, weights) {
  table$row_names <- NULL
  values <- table_matrix(table)
  average <- function(rows) {
    own <- values[rows, , drop = FALSE]
    if (is.null(weights)) {
      return(colMeans(own, na.rm = TRUE))
    }
    colSums(weights[rows] * own, na.rm = TRUE) / colSums(weights[rows] * !is.na(own))
  }
  means <- do.call(rbind, lapply(members, average))
  means[is.nan(means)] <- NA
  list(means = means, overall = finite_moments(table))
}

#' @inherit dense_profile
#' @noRd
sparse_profile <- function(table, members, weights) {
  values <- table_sparse_matrix(table)
  rows <- unlist(members, use.names = FALSE)
  membership <- Matrix::sparseMatrix(
    rep(seq_along(members), lengths(members)), rows,
    x = weights[rows] %||% 1, dims = c(length(members), table$height)
  )
  missing <- is.na(values)
  values@x[is.na(values@x)] <- 0
  means <- as.matrix(membership %*% values) / (Matrix::rowSums(membership) - as.matrix(membership %*% missing))
  means[is.nan(means)] <- NA
  table$blocks[[3L]] <- values@x
  list(means = means, overall = sparse_moments(table))
}

# Picking columns would drop the attribute that the heat map needs.
#' @export
`[.rkmeans_profile` <- function(x, ...) {
  picked <- NextMethod()
  if (is.data.frame(picked)) attr(picked, "overall") <- attr(x, "overall")
  picked
}
