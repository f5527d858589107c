#' Renumber the clusters of a fit
#'
#' Labels are arbitrary, and change from seed to seed. `reorder()` makes them stable, and renumbers the labels,
#' centres, sizes, sums of squares, [names][name_clusters] and history together.
#'
#' @param x A fit from [rkmeans()] or [rkcca()].
#' @param by What to order by:
#'   * a column of [`tidy(x)`][tidy.rkmeans]: `"size"`, `"withinss"`, or the name of a clustered column;
#'   * a numeric vector with a value for each cluster, such as a column of [cluster_profile()];
#'   * another fit, to give corresponding clusters the same number. Fits of the same rows are matched so that most rows
#'     keep their label, and other fits so that the centres are closest. Rows count as the same if their names are,
#'     or if the two fits' labels are plainly related. Clusters without a match come last, and numbers close up if `by`
#'     has more clusters.
#' @param decreasing Logical: whether the highest value comes first. It does for `"size"` alone, by default.
#' @param ... Must be empty.
#'
#' @return The fit, renumbered. Ties are broken by the centres, so the old labels play no part.
#'
#' @references
#' Kuhn, H. W. (1955). The Hungarian method for the assignment problem. *Naval Research Logistics Quarterly*, 2,
#' 83–97.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3)
#' reorder(fit)$size
#' reorder(fit, by = "Petal.Length")$centers
#'
#' other <- rkmeans(iris[, 3:4], centers = 3)
#' table(fit$cluster, reorder(other, by = fit)$cluster)
#' @importFrom stats reorder
#' @export
reorder.rkmeans <- function(x, by = "size", ..., decreasing = identical(by, "size")) {
  check_dots_empty(...)
  fit <- as_fit(x)
  key <- if (is_fit(by)) matching_labels(fit, as_fit(by)) else ordering_key(x, by)
  if (check_flag(decreasing)) key <- -key
  tie_breakers <- if (anyDuplicated(key)) asplit(unname(fit$centers), 2L)
  old <- do.call(order, c(list(key), tie_breakers))
  x <- if (isS4(x)) renumber_kcca(x, old) else renumber(x, old)
  if (is.null(fit$details$names)) x else with_names(x, fit$details$names[old])
}

#' @rdname reorder.rkmeans
#' @export
reorder.kccasimple <- reorder.rkmeans

#' @param fit An object of class `"rkmeans"` or `"kccasimple"`.
#' @param by As the user gave it.
#' @return A numeric vector with a value for each cluster.
#' @noRd
ordering_key <- function(fit, by) {
  columns <- tidy(fit)
  if (is.numeric(by) && length(by) == nrow(columns) && !anyNA(by)) {
    return(as.double(by))
  }
  names <- setdiff(names(columns), "cluster")
  if (!is.character(by) || length(by) != 1L || !by %in% names) {
    abort_argument("by", paste("another fit, a number for each cluster, or one of", enumerate(names, '"')), by)
  }
  xtfrm(columns[[by]])
}

#' @param fit An object of class `"rkmeans"`.
#' @param old Integer vector: the present label of each cluster, in the new order.
#' @return The fit.
#' @noRd
renumber <- function(fit, old) {
  new <- order(old)
  if (!is.null(fit$cluster)) fit$cluster[] <- new[fit$cluster]
  fit$centers[] <- fit$centers[old, ]
  fit$size <- fit$size[old]
  fit$withinss <- fit$withinss[old]
  for (part in names(fit$history)) fit$history[[part]]$cluster <- new[fit$history[[part]]$cluster]
  fit
}

#' @param fit An object of class `"kccasimple"`.
#' @inheritParams renumber
#' @return The fit.
#' @noRd
renumber_kcca <- function(fit, old) {
  new <- order(old)
  fit@cluster[] <- new[fit@cluster]
  fit@centers[] <- fit@centers[old, ]
  fit@clusinfo[] <- fit@clusinfo[old, ]
  if (methods::.hasSlot(fit, "second")) {
    fit@second[] <- new[fit@second]
    fit@clsim[] <- fit@clsim[old, old]
  }
  fit
}

#' @param fit,other Objects of class `"kmeans"`.
#' @return An integer vector: the label of `other` that each cluster of `fit` corresponds to. Clusters without a match
#'   get higher ones.
#' @noRd
matching_labels <- function(fit, other) {
  shared <- shared_rows(fit, other)
  # The centres are compared as points, which any distance's are.
  fit$details[c("distance", "by_cells")] <- list(if (fit_distance(fit) == "mahalanobis") "mahalanobis", NULL)
  if (are_centers_of(other$centers, colnames(fit$centers))) fit$details$encoding <- NULL
  centers <- tryCatch(table_for(fit, other$centers, "by"), rkmeans_error_columns = function(error) NULL)
  if (is.null(shared) && is.null(centers)) {
    abort("argument", "`by` cannot be matched, as it was fitted to neither the same rows nor the same columns.")
  }
  has_same_names <- !is.null(names(fit$cluster)) && identical(names(fit$cluster), names(other$cluster))
  by_rows <- !is.null(shared) && (is.null(centers) || has_same_names || are_associated(shared))
  if (!by_rows) {
    fit <- in_units_of_new(fit, centers)
    centers <- with_scaling(centers, fit$details$scaling)
  }
  # A column for each cluster of `fit`.
  costs <- if (by_rows) -t(shared) else pmin(center_distances(fit, centers), .Machine$double.xmax)
  costs <- costs / max(abs(costs), .Machine$double.xmin)
  square <- matrix(0, max(dim(costs)), max(dim(costs)))
  square[seq_len(nrow(costs)), seq_len(ncol(costs))] <- if (by_rows) costs else costs^2
  call_rust("cheapest_matching", square, task = "Matching clusters")[seq_len(ncol(costs))]
}

#' @inheritParams matching_labels
#' @return A matrix that counts the rows with each pair of labels, or `NULL` if the fits differ in length.
#' @noRd
shared_rows <- function(fit, other) {
  k <- c(nrow(fit$centers), nrow(other$centers))
  if (!is.null(fit$cluster) && length(fit$cluster) == length(other$cluster)) {
    matrix(as.double(tabulate(fit$cluster + k[[1L]] * (other$cluster - 1L), prod(k))), k[[1L]])
  }
}

#' Fits of equal length may still be of other rows, as after a bootstrap. Their labels are then unrelated.
#' @param counts A matrix from `shared_rows()`.
#' @return Logical: whether a chi-squared test finds the labels related beyond doubt.
#' @noRd
are_associated <- function(counts) {
  expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
  statistic <- sum((counts - expected)^2 / expected, na.rm = TRUE)
  statistic > stats::qchisq(1e-6, prod(dim(counts) - 1L), lower.tail = FALSE)
}
