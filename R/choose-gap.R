#' The gap statistic without a distance matrix
#'
#' Takes the calls of [cluster::clusGap()] and returns its object. For each k, the gap is how far the data's log
#' dispersion lies below the mean of those of `B` reference sets, which are uniform and so have no clusters.
#'
#' @param x A numeric data frame or matrix. Reference sets are dense, so a sparse matrix is refused.
#' @param FUNcluster A function of the data and k that returns a list with `cluster`. [rkmeans()] runs inside the
#'   engine, with the reference sets side by side. So does [stats::kmeans()], which means the Hartigan-Wong algorithm
#'   unless another is named. Any other function is called from R.
#' @param K.max Integer: the most clusters to try. The dispersion is 0, and the gap undefined, once every cluster is a
#'   single point, so k stops before that, with a message.
#' @param B Integer: the number of reference sets, at least 2.
#' @param d.power Number: the power of the distances in the dispersion. With 2, as in the paper, the dispersion is half
#'   the within-cluster sum of squares, which needs no pairs of rows.
#' @param spaceH0 String: reference sets fill the data's bounding box along its principal axes (`"scaledPCA"`) or
#'   along its columns (`"original"`).
#' @param verbose Logical: whether a long run shows a progress bar.
#' @param ... Passed on to `FUNcluster`. With `scale = TRUE`, the statistic is that of the scaled data. `weights` are
#'   refused.
#'
#' @section Long data:
#' The dispersion compares all pairs of rows. Beyond 20,000 rows, all are still clustered, but the dispersion is
#' estimated from a random 20,000, and the reference sets have that many. A message says so. `SE.sim` is then that of
#' 20,000 rows, and so is about as large as the error of that estimate.
#'
#' @return A list of class `"clusGap"`, for `print()`, `plot()`, [cluster::maxSE()] and
#'   `factoextra::fviz_gap_stat()`. Its `Tab` is a matrix with a row for each k and the columns `logW`, `E.logW`, `gap`
#'   and `SE.sim`. With `kmeans` and the same seed, `logW` is that of `clusGap()`, and `E.logW` agrees within
#'   simulation error.
#'
#' @references
#' Tibshirani, R., Walther, G. and Hastie, T. (2001). Estimating the number of clusters in a data set via the gap
#' statistic. *Journal of the Royal Statistical Society B*, 63, 411–423.
#'
#' @seealso [choose_k()], which sets the gap beside other measures and keeps the fits.
#' @examples
#' set.seed(1)
#' gap <- rclusGap(scale(faithful), K.max = 6)
#' gap
#' plot(gap)
#' @export
rclusGap <- function(x, FUNcluster = rkmeans, K.max, B = 100, d.power = 1, spaceH0 = c("scaledPCA", "original"),
                     verbose = getOption("rkmeans.progress", interactive()), ...) {
  if (missing(x)) abort_missing("x", "the data to cluster")
  if (missing(K.max)) abort_missing("K.max", "the most clusters to try")
  if (!is.function(FUNcluster)) abort_argument("FUNcluster", "a function", FUNcluster)
  k <- seq_len(check_count(K.max, min = 2L, max = 10000L))
  gap <- as_gap(B, d.power, spaceH0)
  previous <- options(rkmeans.progress = if (is_number(verbose)) verbose > 0 else check_flag(verbose))
  on.exit(options(previous))

  if (identical(FUNcluster, rkmeans) || identical(FUNcluster, stats::kmeans)) {
    arguments <- rkmeans_arguments(...)
    if (!identical(FUNcluster, rkmeans) && length(arguments$algorithm) != 1L) arguments$algorithm <- "Hartigan-Wong"
    table <- sweep_table(x, arguments)
    sweep <- as_sweep(table, k, arguments, draws_for_one = FALSE)
    check_gap_table(table, sweep$method)
    statistic <- engine_gap(table, run_sweep(table, sweep, arguments, "K.max"), sweep, gap, arguments$threads)
  } else {
    table <- check_gap_table(as_table(x))
    remark_on_columns(table)
    statistic <- callback_gap(table, k, function(points, k) FUNcluster(points, k, ...), gap)
  }
  if (nrow(statistic) == 0L) abort("too_few_rows", "All rows of `x` are equal, so there is no gap statistic.")
  # Its methods, such as print(), are to work at once.
  loadNamespace("cluster")
  structure(
    list(
      Tab = statistic, call = short_gap_call(match.call()), spaceH0 = gap$space, n = rows_in_use(table), B = gap$sets,
      FUNcluster = FUNcluster
    ),
    class = "clusGap"
  )
}

#' @param B,d.power,spaceH0 As the user gave them to [rclusGap()].
#' @return A list of `sets`, `power` and `space`.
#' @noRd
as_gap <- function(B, d.power, spaceH0) {
  list(
    sets = check_count(B, min = 2L, max = 1000000L),
    power = check_number(d.power, min = 0.01, max = 20),
    space = check_choice(spaceH0, c("scaledPCA", "original"))
  )
}

#' @param table A table.
#' @param method A list from `with_rule()`, or `NULL`.
#' @return `table`.
#' @noRd
check_gap_table <- function(table, method = NULL) {
  against <- c(
    if (!is.null(table$distance)) if (table$distance == "cells") '`na.rm = "cells"`' else "another `distance`",
    if (!is.null(method$trim)) "`trim`", if (any(has_levels(table$encoding))) "factors in `columns`"
  )
  if (length(against) > 0L) {
    abort_combination(
      "The gap statistic", against[[1L]], "Its reference is Euclidean, on uniform numbers. Use another measure."
    )
  }
  if (!is.null(table$weights)) abort_weighted("gap statistic")
  if (table$sparse) {
    abort(
      "sparse", "The gap statistic needs dense reference sets, which would destroy the sparsity of `x`.",
      hint = "Use another measure in `choose_k()`, or pass `as.matrix(x)`."
    )
  }
  table
}

#' The gap statistic of a sweep, with the reference sets clustered by the engine
#' @param table The table that was clustered.
#' @param found A list from `run_sweep()`.
#' @param sweep,gap Lists from `as_sweep()` and `as_gap()`.
#' @param threads Integer or `NULL`.
#' @return A matrix from `gap_table()`, with a row for each k at which the gap is defined.
#' @noRd
engine_gap <- function(table, found, sweep, gap, threads) {
  if (any(found$is_exact)) inform_no_gap(found$k[found$is_exact])
  sweep$k <- found$k[!found$is_exact]
  sweep$draws_for_one <- FALSE
  if (length(sweep$k) == 0L) {
    return(gap_table(numeric(), matrix(0, 0L, gap$sets)))
  }
  n <- gap_height(rows_in_use(table))
  observed <- estimate_dispersions(table, found$labels[!found$is_exact], n, gap$power, threads)
  box <- bounding_box(to_engine_units(table_matrix(table), table), gap$space)
  reference <- call_rust(
    "reference_dispersions", n, box$upper - box$lower, gap$sets, sweep, gap$power,
    threads = threads, task = "Clustering reference sets"
  )
  growth <- (rows_in_use(table) - sweep$k) / (n - sweep$k)
  gap_table(observed, reference + gap$power * log(box$unit) + log(growth))
}

#' The gap statistic under a clustering function of the user's
#' @inheritParams engine_gap
#' @param k Integer vector from 1 on.
#' @param cluster Function of a matrix and k.
#' @return As for `engine_gap()`.
#' @noRd
callback_gap <- function(table, k, cluster, gap) {
  check_complete(table, hint = "Leave those rows out.")
  points <- table_matrix(table)
  distinct <- nrow(unique(points))
  if (max(k) >= distinct) inform_no_gap(distinct)
  k <- k[k < distinct]
  if (length(k) == 0L) {
    return(gap_table(numeric(), matrix(0, 0L, gap$sets)))
  }
  n <- gap_height(nrow(points))
  measure <- function(points) {
    estimate_dispersions(as_table(points), lapply(k, callback_labels, points, cluster), n, gap$power)
  }
  observed <- measure(points)
  box <- bounding_box(points, gap$space)
  frame <- environment()
  frame$task <- "Clustering reference sets"
  reference <- vapply(seq_len(gap$sets), function(set) {
    if (shows_progress()) draw_progress(frame, set, gap$sets)
    measure(draw_from_box(box, n))
  }, observed)
  gap_table(observed, matrix(reference, length(k)) + log((nrow(points) - k) / (n - k)))
}

#' @param k Integer.
#' @param points A matrix.
#' @inheritParams callback_gap
#' @return An integer vector that uses every label from 1 on.
#' @noRd
callback_labels <- function(k, points, cluster) {
  if (k == 1L) {
    return(rep(1L, nrow(points)))
  }
  result <- cluster(points, k)
  labels <- if (is_fit(result)) as_fit(result)$cluster else if (is.list(result)) result$cluster
  if (length(labels) != nrow(points) || anyNA(labels)) {
    abort("argument", "`FUNcluster` must return a list whose `cluster` has a label for each row.")
  }
  match(labels, unique(labels))
}

#' @param k Integer.
#' @noRd
inform_no_gap <- function(k) {
  inform("no_gap", "At k = ", k, " every cluster is a single point, so the gap is not defined from there on.")
}

#' @inheritParams engine_gap
#' @param labels List of integer vectors, each of which uses every label from 1 on.
#' @param power Number.
#' @return A double vector: the log dispersion under each.
#' @noRd
log_dispersions <- function(table, labels, power, threads = NULL) {
  call_rust("log_dispersions", table, labels, power, threads = threads, task = "Measuring dispersion")
}

#' @param observed Double vector: the data's log dispersion at each k.
#' @param reference A matrix of log dispersions, with a row for each k and a column for each reference set.
#' @return A matrix like the `Tab` of a `"clusGap"` object.
#' @noRd
gap_table <- function(observed, reference) {
  sets <- ncol(reference)
  expected <- rowMeans(reference)
  variance <- rowSums((reference - expected)^2) / (sets - 1L)
  cbind(logW = observed, E.logW = expected, gap = expected - observed, SE.sim = sqrt(variance * (1 + 1 / sets)))
}

#' @param n Integer: the rows of the data.
#' @return Integer: how many rows the dispersions are taken from.
#' @noRd
gap_height <- function(n) {
  if (n > 20000L) {
    inform("gap_sample", "The gap statistic is estimated from 20,000 of the ", count_of(n, "row"), ".")
  }
  min(n, 20000L)
}

#' @inheritParams log_dispersions
#' @param n Integer: how many of the rows in use to measure.
#' @return The log dispersion of all rows in use, for each vector of labels.
#' @noRd
estimate_dispersions <- function(table, labels, n, power, threads = NULL) {
  all <- rows_in_use(table)
  if (n == all || power == 2) {
    return(log_dispersions(table, labels, power, threads))
  }
  drawn <- sort(sample.int(all, n))
  table$rows <- (table$rows %||% seq_len(all))[drawn]
  sampled <- lapply(labels, \(labels) match(labels[drawn], unique(labels[drawn])))
  # A cluster of m rows adds m - 1 times a quarter of its mean distance.
  growth <- (all - vapply(labels, max, 0)) / (n - vapply(sampled, max, 0))
  log_dispersions(table, sampled, power, threads) + log(growth)
}

#' cluster's `plot()` takes the call as its title, which data passed by value would make endless
#' @param call A call.
#' @return It, with each long argument replaced by dots.
#' @noRd
short_gap_call <- function(call) {
  is_long <- vapply(call, \(part) sum(nchar(deparse(part, nlines = 2L))) > 30L, NA)
  if (is_long[[1L]]) call[[1L]] <- quote(rclusGap)
  call[setdiff(which(is_long), 1L)] <- list(quote(...))
  call
}
