#' Compare numbers of clusters
#'
#' Clusters the data for each `k`, scores every fit, and keeps the fits, so that you can take one without fitting it
#' again. No measure needs a distance matrix.
#'
#' @param x The data, as for [rkmeans()]. A sparse matrix stays sparse, and so cannot have the gap statistic. For the
#'   methods, a result of `choose_k()`.
#' @param k Integer vector: the numbers of clusters to try. Those above the number of distinct rows are left out, with
#'   a message.
#' @param measures Character vector: any of the measures below. With `weights`, the default has
#'   `"calinski_harabasz"` for the silhouette.
#' @param ... Passed on to [rkmeans()], such as `nstart`, `scale`, `columns` or `distance`. The measures see the data
#'   as the fits do, and leave out the rows that those trim. The gap's reference sets are uniform numbers, so it refuses
#'   `weights`, factors, `trim`, missing cells and other distances.
#' @param sample Integer or `NULL`: how many rows the silhouette scores, as in [rsilhouette()]. All k share the sample.
#' @param B Integer, at least 2: the gap's number of reference sets, and the number of halves that stability clusters.
#' @param d.power,spaceH0 For the gap statistic, as in [rclusGap()].
#' @param gap_rule String: how the gap suggests a k, as the `method` of [cluster::maxSE()]. `"firstSEmax"` takes the
#'   first k within a standard error of the first peak, and `"firstmax"` that peak. `"globalSEmax"` and `"globalmax"` do
#'   so for the highest peak. `"Tibs2001SEmax"` takes the first k that the next does not beat by a standard error.
#'
#' @section Measures:
#' | Measure | Compares | Suggests the k with |
#' |---|---|---|
#' | `"wss"` | the total within-cluster sum of squares | the elbow |
#' | `"silhouette"` | each row's own cluster with the next nearest | the highest mean width |
#' | `"gap"` | the clusters with those of uniform data | the first peak, by `gap_rule` |
#' | `"stability"` | the clusters of two halves of the rows | the most clusters whose strength is 0.8 or more |
#' | `"calinski_harabasz"` | the variance between clusters with that within | the highest ratio |
#' | `"davies_bouldin"` | clusters' radii with the distances between them | the lowest ratio |
#'
#' The elbow is the k whose drop in the logarithm of the sum is the greatest multiple of the largest later drop, so the
#' range must reach past it. Below a multiple of 2.5, which data without groups seldom reaches, there is no clear
#' elbow. `print()` and the plot then show the gentle one: the point furthest below the line between the curve's ends.
#' They also say where a best value lies at an end of the range, beyond which there may be a better one.
#'
#' Stability is Tibshirani and Walther's *prediction strength*. The rows are split in two at random, and each half is
#' clustered. For each cluster of one half, it takes the share of its pairs of rows that the other half's centres also
#' put together. The lowest share counts, and is averaged over all halves. A half has at most 10,000 rows, or 100 for
#' each of the most clusters. The strength is 1 at k = 1, and `NA` where a half has under two rows for each cluster. A
#' long cloud is cut in the same place every time, so it can be stable without having groups.
#'
#' Only the gap and stability can suggest k = 1, where the silhouette and the last two are `NA`. Those two and the gap
#' are `NA` where every cluster is a single point. The silhouette takes time in proportion to the square of the number
#' of rows. So does the gap, up to 20,000 rows, beyond which it is estimated from that many: see [rclusGap()].
#'
#' @section The fits:
#' With an algorithm named, the fits are those that a loop of [stats::kmeans()] calls over `k` gives under the same
#' seed. Under `"auto"`, each k is also tried from the fit below it, so the sum of squares never rises with k. The
#' gap's reference sets are clustered in the same way.
#'
#' @return A data frame of class `"rkmeans_sweep"` with a row for each k, in ascending order: `k`, `tot.withinss`, a
#'   column for each other measure, the standard errors `gap_se`, `stability_se` and (with `sample`) `silhouette_se`,
#'   and the list column `fit`, whose elements are named by k. `print()` adds the k that each measure suggests, `tidy()`
#'   leaves out the fits, and [autoplot()][autoplot.rkmeans_sweep] draws the curves. `glance()` gives one row with a
#'   column for each measure: the k that it suggests, or `NA` if the elbow is not clear or the best value lies at an end
#'   of the range.
#'
#' @references
#' Caliński, T. and Harabasz, J. (1974). A dendrite method for cluster analysis. *Communications in Statistics*, 3,
#' 1–27.
#'
#' Davies, D. L. and Bouldin, D. W. (1979). A cluster separation measure. *IEEE Transactions on Pattern Analysis and
#' Machine Intelligence*, 1, 224–227.
#'
#' Tibshirani, R. and Walther, G. (2005). Cluster validation by prediction strength. *Journal of Computational and
#' Graphical Statistics*, 14, 511–528.
#'
#' @examples
#' set.seed(1)
#' measures <- c("wss", "silhouette", "gap", "stability")
#' sweep <- choose_k(faithful, k = 1:6, measures = measures, scale = TRUE)
#' sweep
#' glance(sweep)
#' sweep$fit[["2"]]$centers
#' @export
choose_k <- function(x, k = 1:10, measures = c("wss", "silhouette"), ...,
                     sample = NULL, B = 100L, d.power = 1, spaceH0 = c("scaledPCA", "original"),
                     gap_rule = c("firstSEmax", "firstmax", "globalSEmax", "globalmax", "Tibs2001SEmax")) {
  if (missing(x)) abort_missing("x", "the data to cluster")
  arguments <- rkmeans_arguments(...)
  k <- check_cluster_counts(k)
  if (missing(measures) && !is.null(arguments$weights)) measures <- c("wss", "calinski_harabasz")
  measures <- check_measures(measures)
  sample <- check_sample(sample)
  gap <- as_gap(B, d.power, spaceH0)
  gap_rule <- check_choice(gap_rule, eval(formals(choose_k)$gap_rule))
  table <- sweep_table(x, arguments)
  sweep <- as_sweep(table, k, arguments, draws_for_one = TRUE)
  if ("gap" %in% measures) check_gap_table(table, sweep$method)
  if ("davies_bouldin" %in% measures && identical(table$distance, "kl")) {
    abort_combination('The measure "davies_bouldin"', '`distance = "kl"`', "It needs a metric. Use another measure.")
  }

  found <- run_sweep(table, sweep, arguments, "k", any(c("calinski_harabasz", "davies_bouldin") %in% measures))
  columns <- lapply(measures, function(measure) {
    switch(measure,
      wss = NULL,
      silhouette = mean_silhouettes(table, found, sample, arguments$threads),
      gap = gap_columns(table, found, sweep, gap, arguments$threads),
      stability = prediction_strengths(table, found, sweep, gap$sets, arguments$threads),
      found[measure]
    )
  })
  totals <- vapply(found$fits, `[[`, 0, "tot.withinss")
  fits <- stats::setNames(found$fits, found$k)
  columns <- c(list(k = found$k, tot.withinss = totals), unlist(columns, recursive = FALSE), list(fit = fits))
  structure(list2DF(columns), gap_rule = if ("gap" %in% measures) gap_rule, class = c("rkmeans_sweep", "data.frame"))
}

# Picking columns would drop the rule by which the gap suggests.
#' @export
`[.rkmeans_sweep` <- function(x, ...) {
  picked <- NextMethod()
  if (is.data.frame(picked)) attr(picked, "gap_rule") <- attr(x, "gap_rule")
  picked
}

#' @param k As the user gave it to [choose_k()].
#' @return An integer vector without repeats.
#' @noRd
check_cluster_counts <- function(k) {
  if (!is.numeric(k) || length(k) == 0L || length(k) > 10000L) {
    abort_argument("k", "from 1 to 10,000 numbers of clusters", k)
  }
  unique(vapply(k, check_count, 0L, name = "k", USE.NAMES = FALSE))
}

#' @param measures As the user gave it to [choose_k()].
#' @return A character vector of full names, without repeats.
#' @noRd
check_measures <- function(measures) {
  if (!is.character(measures) || length(measures) == 0L) {
    abort_argument("measures", paste("some of", enumerate(names(sweep_measures), '"')), measures)
  }
  unique(vapply(measures, check_choice, "", names(sweep_measures), "measures", USE.NAMES = FALSE))
}

#' @param table The table that was clustered.
#' @param found A list from `run_sweep()`.
#' @param sample,threads Integers or `NULL`.
#' @return A list of columns.
#' @noRd
mean_silhouettes <- function(table, found, sample, threads) {
  scored <- rows_to_score(table, sample)
  means <- errors <- rep(NA_real_, length(found$k))
  several <- found$k > 1L
  if (anyNA(found$labels, recursive = TRUE)) {
    # Each k has trimmed other rows, so they share no distances.
    for (at in which(several)) {
      kept <- !is.na(found$labels[[at]])
      part <- table
      part[c("rows", "weights")] <- list((table$rows %||% seq_len(table$height))[kept], table$weights[kept])
      part["moments"] <- list(found$fits[[at]]$details$moments)
      positions <- cumsum(kept)[scored[kept[scored]]]
      widths <- silhouette_widths(part, list(found$labels[[at]][kept]), positions, threads)$width
      means[[at]] <- weighted_mean(widths, part$weights[positions])
      errors[[at]] <- sampling_error(drop(widths), sum(kept), part$weights[positions])
    }
  } else if (any(several)) {
    widths <- silhouette_widths(table, found$labels[several], scored, threads)$width
    weights <- table$weights[scored]
    means[several] <- apply(widths, 1L, weighted_mean, weights)
    if (!is.null(sample)) errors[several] <- apply(widths, 1L, sampling_error, rows_in_use(table), weights)
  }
  c(list(silhouette = means), if (!is.null(sample)) list(silhouette_se = errors))
}

#' @inheritParams mean_silhouettes
#' @param sweep,gap Lists from `as_sweep()` and `as_gap()`.
#' @return A list of columns.
#' @noRd
gap_columns <- function(table, found, sweep, gap, threads) {
  statistic <- engine_gap(table, found, sweep, gap, threads)
  rows <- seq_along(found$k)
  list(gap = unname(statistic[, "gap"])[rows], gap_se = unname(statistic[, "SE.sim"])[rows])
}

#' @inheritParams gap_columns
#' @param halves Integer: how many halves to cluster, which is rounded up to whole splits.
#' @return A list of columns.
#' @noRd
prediction_strengths <- function(table, found, sweep, halves, threads) {
  sweep[c("k", "draws_for_one")] <- list(found$k, FALSE)
  strengths <-
    call_rust("prediction_strengths", table, sweep, (halves + 1L) %/% 2L, threads = threads, task = "Clustering halves")
  splits <- rowSums(!is.na(strengths))
  list(
    stability = ifelse(splits > 0, rowMeans(strengths, na.rm = TRUE), NA_real_),
    stability_se = apply(strengths, 1L, stats::sd, na.rm = TRUE) / sqrt(splits)
  )
}
