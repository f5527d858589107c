#' Which clusters come back when the rows are drawn again
#'
#' Clusters `B` bootstrap samples of the data with the fit's own settings, side by side. In each, a cluster scores its
#' Jaccard similarity to the refitted cluster that is most like it: the rows in both, over the rows in either. As in
#' `fpc::clusterboot()`, a row that is drawn twice counts once, and only the rows that were drawn are compared.
#'
#' @param fit A fit from [rkmeans()], [rkmeans_shards()], [stats::kmeans()] or [rkcca()].
#' @param data The data frame, matrix or sparse matrix that was clustered. For a fit without labels, any rows: they get
#'   those of `predict()`. For `augment()`, `NULL` gives the new columns alone.
#' @param B Integer: the number of samples, up to 100,000. Each takes about as long as a fit of 63% of the rows.
#' @param ... Must be empty.
#' @param weights Numeric vector or `NULL`: the case weights, which a fit does not keep. Rows are drawn with equal
#'   chances, and count by their weights in the refits and the similarities.
#' @inheritParams rkmeans
#'
#' @section The refits:
#' They have the fit's distance, algorithm, seeding, number of starts, effort and `trim`, and its limits on `size` in
#' proportion. They keep its scaling and encoding, and the covariance behind Mahalanobis distance. Starts are always
#' drawn afresh, since the fit's own centres would flatter it. What a fit does not record, as one from `kmeans()` does
#' not, is as in `rkmeans()` by default. A family that only flexclust can run is refitted by it, one sample at a time,
#' and `group` is not applied.
#'
#' A cluster can dissolve because the data does not support it, or because the fit's settings often miss the best
#' solution: if you named an algorithm, try more starts. And a cluster can hold without standing apart, as the two ends
#' of one long cloud do. [rsilhouette()] tells those cases.
#'
#' @return A data frame of class `"rkmeans_stability"`, with a row for each cluster:
#' * the factor `cluster`, and its `size`;
#' * `jaccard`, the mean similarity over the samples that have any of its rows, and its standard error `jaccard_se`;
#' * `recovered` and `dissolved`: the shares of those samples with a similarity above 0.75, and of 0.5 or less;
#' * `verdict`: a factor that says, by the same limits on the mean, whether it `"holds"`, is `"doubtful"` or
#'   `"dissolves"`.
#'
#' The attribute `"samples"` has every similarity, with a column for each sample.
#' [autoplot()][autoplot.rkmeans_stability] draws them.
#'
#' `augment()` gives a row for each row of the data, with `.cluster` and `.stability`: of the samples that drew the row,
#' the share in which it stayed put. It stays put if its new cluster and its old one are each other's best match, or if
#' it is trimmed again. The share is `NA` for a row that was not clustered, or never drawn.
#'
#' @references
#' Hennig, C. (2007). Cluster-wise assessment of cluster stability. *Computational Statistics & Data Analysis*, 52,
#' 258–271.
#'
#' @seealso [choose_k()], whose measure `"stability"` compares numbers of clusters.
#' @examples
#' set.seed(1)
#' fit <- rkmeans(USArrests, centers = 6, scale = TRUE)
#' stability <- cluster_stability(fit, USArrests)
#' stability
#' subset(augment(stability, USArrests), .stability < 0.5)
#' @export
cluster_stability <- function(fit, data, B = 100L, ..., weights = NULL, threads = NULL) {
  check_dots_empty(...)
  if (missing(fit)) abort_missing("fit", "a fit from `rkmeans()`")
  B <- check_count(B, max = 100000L)
  original <- fit
  rows <- clustered_rows(fit, data)
  # This comes first, for its error that says which columns are amiss.
  table <- table_for(rows$aligned %||% rows$fit, rows$data, "data")
  fit <- rows$aligned %||% abort("data", "`data` does not hold the values that were clustered.")
  table["rows"] <- list(if (anyNA(fit$cluster)) sort(c(which(!is.na(fit$cluster), useNames = FALSE), fit$trimmed)))
  table <- with_weights(table, weights_of(original, weights, table$height))
  labels <- unname(if (is.null(table$rows)) fit$cluster else fit$cluster[table$rows])
  found <- if (isS4(original) && is.null(measurable_table(fit, table))) {
    bootstrap_in_flexclust(original, table, labels, B)
  } else {
    call_rust(
      "bootstrap_clusters", table, labels, refit_settings(original), B,
      threads = threads, task = "Clustering bootstrap samples", explain = explain_failure(table)
    )
  }
  new_stability(fit, found$jaccard, for_all_rows(found$stays, table))
}

#' Like `labelled_rows()`, where a fit without labels gives any rows those of `predict()`
#' @param fit,data As the user gave them.
#' @return As for `labelled_rows()`.
#' @noRd
clustered_rows <- function(fit, data) {
  if (missing(data) || !is.null(as_fit(fit)$cluster)) {
    return(labelled_rows(fit, data, NULL))
  }
  data <- as_known_class(data)
  rows <- new_rows(fit, data, "data")
  fit$cluster <- rows$fit$cluster <- nearest_centers(rows$fit, check_not_empty(rows$table))
  list(data = data, fit = fit, aligned = rows$fit)
}

#' How a fit was made, as far as it tells
#' @param fit Any fit.
#' @return A list like that of `as_sweep()`, with `is_kcca`.
#' @noRd
refit_settings <- function(fit) {
  details <- if (isS4(fit)) kcca_settings(fit) else fit$details
  method <- details$method %||% as_method(details$algorithm %||% "auto", 1000L)
  init <- details$init %||% "random"
  if (init == "given") {
    # Few iterations may do from good centres, but not from random ones.
    method$iter.max <- max(method$iter.max, 1000L)
  } else if (!init %in% seedings) {
    # Shards start from a search on a sample, which the default is nearest to.
    method$algorithm <- "auto"
  }
  nstart <- details$nstart %||% max(1L, length(details$start_totals))
  starts <- as_starts(nstart, if (init %in% seedings) init else "random", details$candidates)
  list(k = nrow(as_fit(fit)$centers), method = method, starts = starts, is_kcca = isS4(fit))
}

#' @param object An object of class `"kccasimple"`.
#' @return A list like the `details` of a fit from [rkmeans()].
#' @noRd
kcca_settings <- function(object) {
  details <- attr(object, "details")
  iterations <- if (object@control@iter.max > 0) object@control@iter.max else 1000L
  list(
    method = as_method("auto", iterations, details$effort %||% 1), nstart = details$nstart, candidates = 1L,
    init = if (object@control@initcent == "kmeanspp") "kmeans++" else "random"
  )
}

#' @param object An object of class `"kccasimple"`, whose family only flexclust can run.
#' @param table The table to draw from.
#' @param labels Integer vector for the rows in use.
#' @param B Integer.
#' @return A list of `jaccard` and `stays`, like the engine's.
#' @noRd
bootstrap_in_flexclust <- function(object, table, labels, B) {
  if (!is.null(table$weights)) abort_combination("`weights`", "this family", "Only flexclust can run it.")
  points <- table_matrix(table)
  settings <- list(
    family = object@family, control = object@control, nstart = attr(object, "details")$nstart %||% 1L, simple = TRUE,
    save.data = FALSE, call = object@call, start = list(k = object@k)
  )
  jaccard <- matrix(NA_real_, object@k, B)
  drawn <- stayed <- integer(length(labels))
  frame <- environment()
  frame$task <- "Clustering bootstrap samples"
  for (sample in seq_len(B)) {
    if (shows_progress()) draw_progress(frame, sample, B)
    rows <- unique(sample.int(length(labels), replace = TRUE))
    part <- points[rows, , drop = FALSE]
    k <- max(2L, min(object@k, nrow(unique(part))))
    refit <- suppressWarnings(hand_over(part, k, NULL, settings, "This family", NULL), "rkmeans_warning")
    found <- call_rust("recover_clusters", labels[rows], as.integer(refit@cluster), max(k, object@k))
    jaccard[, sample] <- found$jaccard[seq_len(object@k)]
    drawn[rows] <- drawn[rows] + 1L
    stayed[rows] <- stayed[rows] + found$stays
  }
  list(jaccard = jaccard, stays = ifelse(drawn > 0L, stayed / drawn, NA_real_))
}
