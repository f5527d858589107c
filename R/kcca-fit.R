#' K-centroids clustering with flexclust's objects
#'
#' Write `rkcca()` for [flexclust::kcca()]. It runs Lloyd's algorithm in one of four distance families, searches
#' for a better result, and returns a real flexclust object, which the rest of flexclust accepts.
#'
#' @param x The data, as for [rkmeans()]. A sparse matrix stays sparse, in any family below but `"kmedians"`.
#' @param k The number of clusters; or a table of starting centres; or a vector with each row's starting label.
#' @param family The name of a family, or an object from [flexclust::kccaFamily()].
#' @param weights Numeric vector or `NULL`: case weights, which give weighted centres and seeding. The slots `clusinfo`,
#'   `clsim` and `totaldist` still count each row once.
#' @param group A grouping of the rows, as in `kcca()`.
#' @param control A list, whose names may be abbreviated, or a `"flexclustControl"` object. `iter.max` bounds the
#'   iterations (200), and 0 keeps the starting centres. `initcent` is `"randomcent"` for random rows, or `"kmeanspp"`
#'   for k-means++ with one candidate a step. A positive `verbose` reports how the fit ended.
#' @param simple Logical: whether to return the smaller `"kccasimple"` object.
#' @param save.data Logical: whether to keep the data in the object, for plots.
#' @param ... Must be empty.
#' @param nstart Integer: the number of random starts. The one with the least sum of distances wins, or in the kmeans
#'   family, of squared distances.
#' @param effort Number: how long to search for misplaced centres of the best start, as in [rkmeans()], where `k` is a
#'   number. With 0, the result is that of Lloyd's algorithm alone.
#' @param na.rm Logical: whether rows with a missing or infinite value are left out, with the label `NA`.
#' @inheritParams rkmeans
#'
#' @section Families:
#' | Name | Distance | Centre |
#' |---|---|---|
#' | `"kmeans"` | Euclidean | mean |
#' | `"kmedians"` | Manhattan | median of each column |
#' | `"angle"` | 1 - cosine; no row may be all zeros | mean of the unit-length rows, at unit length |
#' | `"ejaccard"` | Jaccard, for values from 0 to 1 | mean |
#'
#' k-means++ draws each seed in proportion to its squared distance from the seeds so far. For `"angle"` that is the
#' straight-line distance between unit-length rows.
#'
#' @section What flexclust runs:
#' These need flexclust's R code, and are handed to [flexclust::kcca()] at its own speed and with its own handling of
#' ties: custom, edited and trimmed families, the `"jaccard"` family, `group`, simulated annealing, a custom `initcent`,
#' and, with a warning, `"ejaccard"` on values outside 0 to 1. They take `nstart`, but not `weights`, `na.rm` or a
#' sparse matrix, and do not search.
#'
#' @section Differences from `kcca()`:
#' From the same starting centres, the slots are the same. Random starts differ, and so does this:
#' * A tie goes to the lowest label, in `predict()` too. `kcca()` breaks near ties at random. Rows that share no column
#'   with any starting centre are spread over the clusters, by a rule that depends on the row alone.
#' * A centre that has no rows is moved, with a message, so there are always `k` clusters. `k = 1` is allowed.
#' * `weights` give weighted means and medians. They are not recycled, and nor are starting labels.
#' * `iter.max = 0` moves no centre, where `kcca()` makes two iterations.
#' * A fit that did not converge gives a warning, and columns that are not numeric give an error.
#'
#' @return An object of flexclust's class `"kcca"` or `"kccasimple"`. The slot `cldist` holds unsquared distances: for
#'   the sum of squares, use [glance()][tidy.kccasimple]. `predict()`, `plot()` and `summary()` work without
#'   `library(flexclust)`, and [cluster_profile()] and [rsilhouette()] accept it. `predict()` is the same with flexclust
#'   attached.
#'
#' @references
#' Leisch, F. (2006). A toolbox for K-centroids cluster analysis. *Computational Statistics & Data Analysis*, 51,
#' 526–544.
#'
#' Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful seeding. *Proceedings of the 18th
#' ACM-SIAM Symposium on Discrete Algorithms*, 1027–1035.
#'
#' @examples
#' set.seed(1)
#' fit <- rkcca(iris[, 1:4], k = 3, control = list(initcent = "kmeanspp"))
#' fit@clusinfo
#' table(fit@cluster, iris$Species)
#'
#' medians <- rkcca(iris[, 1:4], k = 3, family = "kmedians", nstart = 10)
#' predict(medians, iris[c(1, 51, 101), 1:4])
#' @export
rkcca <- function(x, k, family = "kmeans", weights = NULL, group = NULL, control = NULL, simple = FALSE,
                  save.data = FALSE, ..., nstart = 1L, effort = 1, na.rm = FALSE, threads = NULL) {
  check_dots_empty(...)
  if (missing(x)) abort_missing("x", "the data to cluster")
  if (missing(k)) abort_missing("k", "a number of clusters, starting centres or starting labels")
  settings <- list(
    family = as_family(family), control = as_control(control), nstart = check_count(nstart, max = 1000000L),
    effort = check_number(effort, max = 1000000L),
    simple = check_flag(simple), save.data = check_flag(save.data), call = match.call(), threads = threads
  )
  if (!is_cluster_count(k)) inform_one_start(settings$nstart)
  reason <- flexclust_reason(settings, group, weights)
  if (is.null(reason)) {
    table <-
      in_distance(training_table(x, weights, na.rm = check_flag(na.rm)), family_distances[[settings$family@name]])
    settings$start <- as_start(k, table)
    if (!suits_family(table, settings$start$centers)) reason <- warn_jaccard_range()
  }
  if (!is.null(reason)) {
    refused <- c("weights", "na.rm")[c(!is.null(weights), check_flag(na.rm))]
    return(hand_over(x, k, group, settings, reason, refused))
  }
  if (settings$save.data) check_savable(table)
  settings$control@classify <- if (is.null(weights)) "hard" else "weighted"
  found <- fit_centroids(table, settings$start, settings)
  fit <- new_kcca(table, found, settings)
  report_centroids(found, settings$control)
  fit
}

#' @param found A list from `fit_centroids()`.
#' @param control A `"flexclustControl"` object.
#' @noRd
report_centroids <- function(found, control) {
  if (control@verbose > 0) inform("trace", "Stopped after ", count_of(found$iter, "iteration"), ".")
  if (found$refills > 0) inform_refills(found$refills)
  if (found$is_stuck) {
    warn(
      "convergence", "The fit cannot converge: under this distance, some cluster loses every row that it is given.",
      hint = "Its labels are not all those of `predict()`. Ask for fewer clusters, or use another family."
    )
  } else if (!found$converged && found$iter > 0L) {
    warn_not_converged(found$iter, "`iter.max` in `control`")
  }
}

#' @param k As the user gave it.
#' @param table The table that is to be clustered.
#' @return A list of `k`, and of `centers` or `labels` (for the rows in use) if they were given.
#' @noRd
as_start <- function(k, table) {
  if (is_cluster_count(k)) {
    return(list(k = check_count(k)))
  }
  if (!is.null(dim(k))) {
    centers <- check_centers(k, table, "k")
    return(list(k = nrow(centers), centers = centers))
  }
  expected <- paste("one number, a table of centres, or a label for each of the", count_of(table$height, "row"))
  if (length(k) != table$height) abort_argument("k", expected, k, sweep_hint(k))
  labels <- check_labels(k, "k", expected)
  if (!is.null(table$rows)) labels <- labels[table$rows]
  used <- sort(unique(labels), na.last = TRUE)
  if (!identical(used, seq_along(used))) {
    abort("argument", "The labels in `k` must run from 1 with none left out, but they are ", enumerate(used, ""), ".")
  }
  list(k = length(used), labels = labels)
}

#' @inheritParams as_start
#' @param start A list from `as_start()`.
#' @param settings A list of the checked arguments of [rkcca()].
#' @return A list from the engine, whose `cluster` has `NA` for the rows that are not in use.
#' @noRd
fit_centroids <- function(table, start, settings) {
  starts <- as_starts(settings$nstart, settings$control@initcent, candidates = 1L, start$centers)
  method <- list(algorithm = "auto", iter.max = as.integer(settings$control@iter.max), effort = settings$effort)
  found <- call_rust(
    "fit_centroids", table, start$k, starts, start$labels, method,
    threads = settings$threads, task = "Clustering", explain = explain_failure(table, "k")
  )
  found$cluster <- for_all_rows(found$cluster, table)
  found$is_stuck <- !found$converged && found$iter <= method$iter.max
  found$iter <- min(found$iter, method$iter.max)
  found
}
