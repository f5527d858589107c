#' K-means clustering
#'
#' Write `rkmeans()` for [stats::kmeans()], and you get the same answer or a strictly better one, with a lower
#' `tot.withinss`, much sooner. Name an `algorithm`, and you get exactly the answer that `kmeans()` gives under the
#' same seed.
#'
#' @param x A numeric data frame, matrix or vector with a row for each observation, or anything with an `as.matrix()`
#'   method, such as a terra raster. Sparse matrices of Matrix, slam and tm stay sparse, and an sf table loses its
#'   geometry. Logical columns count as 0 and 1, and `columns` takes factors, text and dates.
#'   It may have up to 2^31 - 1 rows. Of a [lazy table][rkmeans-lazy], only the columns that are needed are collected.
#' @param centers Integer: the number of clusters. Or a data frame or matrix of distinct starting centres, in the units
#'   of `x`, whose columns are matched by name where the two share any. For one column, a vector will do. Given
#'   centres are the one start, and are never relocated.
#' @param iter.max Integer: the most iterations for each start.
#' @param nstart Integer: the number of starts, up to a million. The first with the lowest total wins.
#' @param algorithm String: `"auto"`, `"Hartigan-Wong"`, `"Lloyd"` (also called `"Forgy"`), `"MacQueen"` or
#'   `"mini-batch"`. See Algorithms.
#' @param trace Logical: whether to report each start's total and the winner's iterations, as a message at the end.
#' @param ... Must be empty. The arguments after it need their full names.
#' @param init String: how starts are made. `"random"` draws rows just as `kmeans()` does. `"kmeans++"`, or
#'   `"kmeanspp"`, draws each seed in proportion to its squared distance from the seeds before. `"partition"` takes the
#'   means of a random partition.
#' @param candidates Integer, up to 1000: how many rows `"kmeans++"` draws for each seed, to keep the best. The default
#'   is `2 + floor(log(k))`, and 1 is the textbook form.
#' @param effort Number from 0 to a million: how long `"auto"` searches. It counts work and not seconds, so results are
#'   reproducible. More is never worse under the same seed, and takes about proportionally longer.
#' @param weights Numeric vector or `NULL`: a case weight for each row. Means and sums of squares are weighted, sizes
#'   still count rows, and rows move whole. A row of weight 0 only gets its nearest label.
#' @param scale Logical: whether to cluster `scale(x)`. It is off by default, unless `columns` mixes factors and
#'   numbers. Labels and sums of squares are then those of the scaled data, while every centre that goes in or out is in
#'   the data's own units.
#' @param na.rm Logical: whether rows with a missing or infinite value are left out, and get the label `NA`. Otherwise
#'   they are an error. Or `"cells"`, to cluster every row by the values that it has.
#' @param columns Character vector or one-sided formula: the columns to cluster on, as in `~ . - id + log(income)`.
#'   [Mixed and untidy tables][rkmeans-tables] explains it, and `column_weights`, `size` and `trim`.
#' @param column_weights Named numeric vector: how much some columns count. The others count 1.
#' @param distance String: one of [the distances][rkmeans-distances].
#' @param size Two numbers, the least and the most rows that a cluster may have, or `"equal"`.
#' @param trim Number from 0 to below 1: the share of rows, the furthest, to leave out as outliers.
#' @param history Logical: whether to record the winning start, iteration by iteration. That takes 12 bytes for each
#'   row and iteration.
#' @param threads Integer or `NULL`: how many threads to use; see [rkmeans-package] for the default. Results never
#'   depend on it.
#'
#' @section Algorithms:
#' `"auto"` runs Hartigan-Wong from the starts that `kmeans()` would draw. It then looks for centres of the best start
#' that would do more good elsewhere, and moves them. If that finds no total that is lower by more than 1e-10,
#' relative, the result is that of `kmeans()`, labels included. The search draws nothing from R's generator, and is
#' skipped if `iter.max` cut the best start short. With one column it returns the proven optimum, whatever `iter.max`,
#' and on long data may cut a single start short to get there. Where Hartigan-Wong does not apply, as the next section
#' shows, `"auto"` runs Lloyd and the same search.
#'
#' `"Hartigan-Wong"`, `"Lloyd"` and `"MacQueen"` make the very moves that they make in `kmeans()`.
#'
#' `"mini-batch"` suits millions of rows, where a total that is a percent or two higher will do. It first fits a
#' sample as `"auto"` would, unless `effort` is 0 or the centres are given. Centres then follow random batches of 64
#' rows a cluster, at least 2048, and a centre that wins no row is moved. Sample and batches favour far rows and small
#' clusters, with weights that undo the bias. An iteration is ten batches, and the run stops after ten that do not help.
#' A last pass over all rows gives the labels, whose means are the centres, so `predict()` may differ from the labels on
#' a few rows at the borders. `history` and `trace` show only the start and that last pass.
#'
#' @section What works together:
#' A pair of arguments that this table does not allow is refused, with a message that names both.
#'
#' | With | `algorithm` may be `"auto"`, or | Does not take |
#' |---|---|---|
#' | `"euclidean"` | any | |
#' | `"mahalanobis"` | any | sparse `x`, `column_weights` |
#' | `"manhattan"` | `"Lloyd"` | sparse `x`, factors |
#' | `"cosine"` | `"Lloyd"`, `"mini-batch"` | factors, `scale` of a sparse `x` |
#' | `"hellinger"`, `"kl"` | `"Lloyd"`, `"mini-batch"` | factors, `scale`, `column_weights` |
#' | `"wasserstein"` | `"Lloyd"` | sparse `x`, factors, `scale`, `column_weights` |
#' | `na.rm = "cells"` | `"Lloyd"` | sparse `x`, any distance but `"euclidean"` |
#' | `size` | `"Lloyd"` | `trim`, weights of 0 |
#' | `trim` | `"Lloyd"` | `size` |
#'
#' @section Differences from kmeans():
#' `rkmeans()` differs only where `kmeans()` fails its user. It runs to convergence by default, never returns an
#' abandoned run of Hartigan-Wong, moves an empty cluster's centre to the row that gains most, and keeps its digits on
#' data of extreme size or offset. `vignette("coming-from-kmeans")` has the full list.
#'
#' @return An object of class `c("rkmeans", "kmeans")`, with the components of a [stats::kmeans()] result: `cluster`,
#'   `centers`, `totss`, `withinss`, `tot.withinss`, `betweenss`, `size`, `iter` and `ifault`. It is plain data, and can
#'   be saved with [base::saveRDS()]. [What a fit holds][rkmeans-fit] lists the rest.
#'
#' @references
#' Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful seeding. *SODA 2007*, 1027-1035.
#'
#' Hartigan, J. A. and Wong, M. A. (1979). A K-means clustering algorithm. *Applied Statistics* 28, 100-108.
#'
#' Lloyd, S. P. (1982). Least squares quantization in PCM. *IEEE Transactions on Information Theory* 28, 129-137.
#'
#' MacQueen, J. (1967). Some methods for classification and analysis of multivariate observations. *Fifth Berkeley
#' Symposium on Mathematical Statistics and Probability* 1, 281-297.
#'
#' Sculley, D. (2010). Web-scale k-means clustering. *WWW 2010*, 1177-1178.
#'
#' @seealso [predict.rkmeans()], [choose_k()], [cluster_profile()], [rkcca()] and [rkmeans_shards()].
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(USArrests, centers = 4, nstart = 30, scale = TRUE)
#' summary(fit)
#'
#' # With an algorithm named, the answer is that of kmeans().
#' set.seed(1)
#' ours <- rkmeans(iris[, 1:4], 3, algorithm = "Hartigan-Wong")
#' set.seed(1)
#' identical(ours$cluster, kmeans(iris[, 1:4], 3)$cluster)
#'
#' # By default, it finds the groups that kmeans() usually misses.
#' x <- rep(1:8 * 100, each = 20) + rnorm(160)
#' kmeans(x, 8)$size
#' rkmeans(x, 8)$size
#'
#' # A factor beside numbers, in clusters of one size.
#' rkmeans(iris, 3, columns = ~ Species + Sepal.Width + log(Petal.Width), size = "equal")
#' @export
rkmeans <- function(x, centers, iter.max = 1000L, nstart = 1L,
                    algorithm = c("auto", "Hartigan-Wong", "Lloyd", "Forgy", "MacQueen", "mini-batch"),
                    trace = FALSE, ..., init = c("random", "kmeans++", "partition"), candidates = NULL, effort = 1,
                    weights = NULL, scale = NULL, na.rm = FALSE, columns = NULL, column_weights = NULL,
                    distance = c("euclidean", "manhattan", "cosine", "mahalanobis", "hellinger", "kl", "wasserstein"),
                    size = NULL, trim = 0, history = FALSE, threads = NULL) {
  if (...length() > 0L) check_dots_empty(...)
  if (missing(x)) abort_missing("x", "the data to cluster")
  if (missing(centers)) abort_missing("centers", "a number of clusters, or starting centres")
  method <- as_method(algorithm, iter.max, effort)
  # Defaults skip their checks, which a small fit would notice.
  if (!missing(trace)) trace <- if (is_number(trace)) trace > 0 else check_flag(trace)
  record <- if (!missing(history) && check_flag(history)) "labels" else if (trace) "course" else "nothing"
  distance <- if (missing(distance)) "euclidean" else check_choice(distance, distances)
  table <- training_table(x, weights, scale, na.rm, distance, columns, column_weights)
  given <- if (!is_cluster_count(centers)) check_centers(centers, table)
  k <- if (is.null(given)) check_count(centers) else nrow(given)
  method <- with_rule(method, size, trim, table, k)
  is_one_draw <- missing(nstart) && missing(init) && missing(candidates) && is.null(given)
  starts <- if (is_one_draw) one_random_start else as_starts(nstart, init, candidates, given)
  if (!is.null(given)) inform_one_start(starts$nstart)

  result <- fit_stored_columns(table, starts, function(stored, starts) {
    call_rust(
      "fit_kmeans", stored, k, starts, method, record,
      threads = threads, task = "Clustering", explain = explain_failure(table)
    )
  })
  if (!is.null(method$trim)) check_kept_distinct(result$centers)
  fit <- new_fit(result, table, method, starts, threads)
  if (trace) report_trace(result, fit)
  if (history) fit$history <- new_history(result, table)
  report_course(fit, result$refills)
  fit
}
