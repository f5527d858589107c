#' What sets each cluster apart
#'
#' Ranks, for each cluster, the columns and levels in which it differs most from all rows. Every column of `data`
#' competes, whether it was clustered on or not. For a sparse matrix of words, the result is each cluster's top words.
#'
#' @inheritParams cluster_stability
#' @param data A data frame, matrix or sparse matrix with the rows that were clustered, in the same order, and any
#'   columns. For a fit without labels, any rows: they get those of `predict()`.
#' @param n Integer: the most findings for each cluster. `Inf` gives all.
#' @param weights Numeric vector or `NULL`: case weights for the means and shares.
#'
#' @section The effect:
#' The effect of a number is the cluster's mean of `scale()` of it: how many standard deviations the cluster lies from
#' the overall mean. That of a level is the same for its indicator of 0 and 1. So within a cluster, numbers and levels
#' alike are ranked by their correlation with belonging to it.
#'
#' * Numbers, dates and durations count in either direction. A level counts only where it is over-represented, and so
#'   does a column of a sparse matrix without negative values.
#' * Factors, text and logicals have levels, of which the 10,000 commonest compete. Text that tells rows apart names the
#'   typical rows instead. It is passed over like list columns, and `print()` says so. So is what `augment()` adds.
#' * Terms of `columns` that make levels or combine columns, such as `I(debt / income)`, compete too.
#' * Under a distance that ignores a row's size, such as cosine, the effects of the clustered columns do so too: each
#'   row is first divided by its size. `value` and `overall` stay in the data's units.
#' * A missing value is left out of `value` and `overall`, and counts as average in the effect, so that a few values
#'   cannot speak for a cluster. Rows without a label are left out.
#'
#' Effects describe, and are no test: clusters differ in the clustered columns even where the data is noise.
#'
#' @return A data frame of class `"rkmeans_explanation"`, strongest first within each cluster: the factor `cluster`;
#'   `column`; `level`, which is `NA` for a number; `value`, the cluster's mean or share; `overall`, that of all rows;
#'   `effect`; and `clustered`, whether the column was clustered on.
#'
#'   `print()` puts that in words, with the three rows nearest each centre, whose numbers are in the attribute
#'   `"typical"`. It also says if one column makes 90% or more of the spread between the centres, and so decides the
#'   clusters alone. `tidy()` gives the table, and [autoplot()][autoplot.rkmeans_explanation] draws it.
#'
#' @seealso [cluster_profile()] for all means side by side, and [name_clusters()].
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3, scale = TRUE)
#' explained <- explain_clusters(fit, iris, n = 3)
#' explained
#' tidy(explained)
#'
#' # Without `scale = TRUE`, the column with the largest numbers decides.
#' explain_clusters(rkmeans(USArrests, 2), USArrests, n = 2)
#' @export
explain_clusters <- function(fit, data, n = 5L, ..., weights = NULL, threads = NULL) {
  check_dots_empty(...)
  if (missing(fit)) abort_missing("fit", "a fit from `rkmeans()`")
  if (!identical(n, Inf)) n <- check_count(n)
  original <- fit
  rows <- clustered_rows(fit, data)
  fit <- rows$fit
  labels <- unname(fit$cluster)
  k <- nrow(fit$centers)
  weights <- weights_of(original, weights, length(labels), required = FALSE)

  found <- candidate_features(fit, rows$data)
  relative <- relative_table(rows$aligned, rows$data)
  parts <- c(
    if (!is.null(found$numbers)) list(number_contrasts(found$numbers, relative, labels, k, weights, threads)),
    Map(level_contrasts, found$factors, names(found$factors), MoreArgs = list(labels, k, weights))
  )
  findings <- strongest_findings(parts, n)
  findings$cluster <- named_factor(findings$cluster, fit)
  findings$clustered <- is_clustered(findings$column, fit, found$numbers)
  typical <- if (!is.null(rows$aligned)) typical_rows(rows$aligned, rows$data)
  notes <- list(
    sizes = tabulate(labels, k), effects = findings$effect, units = found$units, passed_over = found$passed_over,
    is_sparse = isTRUE(found$numbers$sparse), is_relative = !is.null(relative), decider = deciding_column(fit),
    typical = lapply(typical, function(rows) if (!is.null(found$row_names)) as.character(found$row_names[rows]))
  )
  structure(list2DF(findings), typical = typical, notes = notes, class = c("rkmeans_explanation", "data.frame"))
}

#' @param parts A list of contrasts, from `number_contrasts()` and `level_contrasts()`.
#' @param n Number: the most findings for each cluster.
#' @return A list of the columns of an explanation, with the clusters' numbers, and without `clustered`.
#' @noRd
strongest_findings <- function(parts, n) {
  join <- function(name, by = c) do.call(by, unname(lapply(parts, `[[`, name)))
  effects <- join("effects", cbind)
  is_one_sided <- join("is_one_sided")
  best <- lapply(seq_len(nrow(effects)), function(cluster) {
    own <- effects[cluster, ]
    at <- which(own > 0 | own < 0 & !is_one_sided)
    utils::head(at[order(-abs(own[at]))], n)
  })
  cluster <- rep(seq_along(best), lengths(best))
  at <- unlist(best)
  list(
    cluster = cluster, column = join("column")[at], level = join("level")[at],
    value = join("means", cbind)[cbind(cluster, at)], overall = join("overall")[at],
    effect = effects[cbind(cluster, at)]
  )
}

#' @param columns Character vector: names of the candidates.
#' @param fit A list from `as_fit()`.
#' @param numbers The table of the numeric candidates, or `NULL`.
#' @return A logical vector.
#' @noRd
is_clustered <- function(columns, fit, numbers) {
  clustered <- colnames(fit$centers)
  if (is.null(clustered) || !is.null(numbers) && is.null(numbers$names)) {
    # Columns are then matched by position, which needs just as many.
    return(columns %in% if (identical(numbers$width, ncol(fit$centers))) feature_names(columns_of(numbers)))
  }
  columns %in% c(clustered, fit$details$encoding$inputs, names(fit$details$encoding$codings))
}

#' @param fit A list from `as_fit()`, in the units of the data.
#' @param data The rows that were clustered.
#' @return A list, named by cluster, with the numbers of the three rows that are nearest each centre.
#' @noRd
typical_rows <- function(fit, data) {
  labels <- unname(fit$cluster)
  distances <- fit$distances %||% center_distances(fit, clustered_table(fit, data), labels)
  ranked <- order(labels, distances, na.last = NA)
  sizes <- tabulate(labels[ranked], nrow(fit$centers))
  nearest <- Map(function(before, size) ranked[before + seq_len(min(3L, size))], cumsum(sizes) - sizes, sizes)
  stats::setNames(nearest, cluster_names(fit))
}

#' A column that makes nearly all of the spread between the centres, as the fit's distance sees them
#' @param fit A list from `as_fit()`, with labels.
#' @return A list of its `name`, its `share`, and whether the fit `is_standardised`; or `NULL`.
#' @noRd
deciding_column <- function(fit) {
  codings <- fit$details$encoding$codings
  variables <- if (is.null(codings)) {
    feature_names(fit$centers)
  } else {
    rep(names(codings), lengths(lapply(codings, `[[`, "columns")))
  }
  if (!has_plain_centers(fit) || length(unique(variables)) < 2L) {
    return(NULL)
  }
  shares <- proportions(tabulate(fit$cluster, nrow(fit$centers)))
  units <- (fit$details$scaling$scale %||% 1) * (fit$details$moments$sd %||% 1)
  offsets <- (t(fit$centers) - fit$centers[1L, ]) / replace(units, units == 0, Inf)
  offsets <- abs(offsets - drop(offsets %*% shares))
  spread <- rowsum(drop(as_losses(offsets / max(offsets), fit) %*% shares), variables)[, 1L]
  if (isTRUE(max(spread) >= 0.9 * sum(spread))) {
    is_standardised <- fit$details$is_standardised %||% !is.null(fit$details$scaling)
    list(
      name = names(which.max(spread)), share = max(spread) / sum(spread),
      is_standardised = is_standardised || !is.null(fit$details$prescaling %||% fit$details$moments)
    )
  }
}
