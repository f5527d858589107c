#' Give the clusters names
#'
#' The names then show in `print()`, `summary()`, `tidy()`, `augment()`, profiles and plots, and in
#' `predict(type = "name")`. They stay with their clusters through [reorder()][reorder.rkmeans] and `saveRDS()`. The
#' `print()` and `plot()` of a result of [rkcca()] are flexclust's, which keep to numbers.
#'
#' @param fit A fit from [rkmeans()], [stats::kmeans()] or [rkcca()].
#' @param names Character vector or factor: a name for each cluster, in order. Or only some, each under its cluster's
#'   number or present name, as in `c("2" = "Rookies")`. A cluster with `NA` goes by its number, as all do after `NULL`.
#'
#' @return The fit, with the names as the row names of its centres. Its labels stay integers. A result of `kmeans()`
#'   also gets the class `"rkmeans"`, whose methods show the names.
#'
#' @examples
#' set.seed(1)
#' fit <- reorder(rkmeans(faithful, centers = 2, scale = TRUE), by = "eruptions")
#' fit <- name_clusters(fit, c("Short", "Long"))
#' tidy(fit)
#' predict(fit, data.frame(eruptions = 4, waiting = 80), type = "name")
#' name_clusters(fit, c(Short = "Brief"))$centers
#' @export
name_clusters <- function(fit, names) {
  if (missing(fit)) abort_missing("fit", "a fit from `rkmeans()`")
  if (missing(names)) abort_missing("names", "a name for each cluster")
  plain <- as_fit(fit)
  names <- if (!is.null(names)) check_cluster_names(names, plain)
  with_names(if (isS4(fit) || inherits(fit, "rkmeans")) fit else adopt_kmeans(fit), names)
}

#' @param names As the user gave them.
#' @param fit A list from `as_fit()`.
#' @return A character vector with a name, or `NA`, for each cluster.
#' @noRd
check_cluster_names <- function(names, fit) {
  k <- nrow(fit$centers)
  keys <- base::names(names)
  at <- match(keys, cluster_names(fit))
  at[is.na(at)] <- match(keys[is.na(at)], seq_len(k))
  if (all(is.na(at)) && length(names) == k) at <- seq_len(k)
  if (!(is.character(names) || is.factor(names)) || length(at) == 0L) {
    abort_argument("names", paste("text, with a name for each of the", count_of(k, "cluster")), names)
  }
  if (anyNA(at) || anyDuplicated(at)) {
    abort(
      "argument", "`names` must refer to each cluster once at most, by its number or its present name, but has ",
      enumerate(keys[is.na(at) | duplicated(at)], '"'), ".",
      hint = paste0("The clusters are ", enumerate(cluster_names(fit), '"'), ".")
    )
  }
  given <- replace(fit$details$names %||% rep(NA_character_, k), at, as.character(names))
  given[!nzchar(trimws(given))] <- NA
  shown <- ifelse(is.na(given), seq_len(k), given)
  if (anyDuplicated(shown)) {
    abort("argument", "`names` must differ, but ", enumerate(unique(shown[duplicated(shown)]), '"'), " would recur.")
  }
  given
}

#' @param fit A result of [stats::kmeans()].
#' @return An object of class `"rkmeans"`, which does not know how it was found.
#' @noRd
adopt_kmeans <- function(fit) {
  fit$details <- list(format_version = 2L, converged = !isTRUE(fit$ifault %in% c(2L, 4L)), weighted = FALSE)
  structure(fit, class = c("rkmeans", class(fit)))
}

#' @param fit An object of class `"rkmeans"` or `"kccasimple"`.
#' @param names A character vector from `check_cluster_names()`, or `NULL`.
#' @return The fit.
#' @noRd
with_names <- function(fit, names) {
  if (isS4(fit)) {
    attr(fit, "details") <- utils::modifyList(as.list(attr(fit, "details")), list(names = names))
    rownames(fit@centers) <- row.names(fit@clusinfo) <- if (!is.null(names)) cluster_names(fit)
  } else {
    fit$details$names <- names
    rownames(fit$centers) <- cluster_names(fit)
  }
  fit
}

#' @param fit Any fit, or a list from `as_fit()`.
#' @return A character vector: each cluster's name, or else its number.
#' @noRd
cluster_names <- function(fit) {
  fit <- if (isS4(fit)) kcca_as_fit(fit) else fit
  numbers <- as.character(seq_len(nrow(fit$centers)))
  names <- fit$details$names
  # After `reorder()`, a cluster without a name may come to the number that another is called by.
  if (is.null(names)) numbers else make.unique(ifelse(is.na(names), numbers, names))
}

#' @param labels Integer vector.
#' @inheritParams cluster_names
#' @return A factor whose levels are the clusters' names.
#' @noRd
named_factor <- function(labels, fit) {
  structure(labels, levels = cluster_names(fit), class = "factor")
}
