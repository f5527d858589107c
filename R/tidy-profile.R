#' Each cluster's size, means and shares
#'
#' Describes the clusters in the units of your own table, by every column, whether it was clustered on or not.
#'
#' | Column | Gives |
#' |---|---|
#' | numbers | the mean |
#' | logical | the share of `TRUE` |
#' | date, date-time, duration | the mean, in that class |
#' | factor, text | the share of each level, up to the 10,000 commonest, in columns named as in `species_Adelie` |
#'
#' A message names the columns that are passed over: identifiers, text with more than 1,000 levels that was not
#' clustered on, and other types. Of more than 30 columns, `print()` shows those that set the clusters apart most.
#'
#' @param fit A fit from [rkmeans()], [stats::kmeans()] or [rkcca()].
#' @param data A data frame, matrix or sparse matrix with the rows that were clustered, in the same order.
#' @param ... Must be empty. `print()` passes them on.
#' @param newdata Other rows in place of `data`, which get the labels of [predict()][predict.rkmeans]. This also serves
#'   a fit that keeps no labels.
#' @param weights Numeric vector or `NULL`: case weights for the means. A fit does not keep its weights, so give them
#'   again to get its centres.
#'
#' @return A data frame of class `"rkmeans_profile"` with a row for each cluster: the factor `cluster`, `size`, the
#'   means of numbers, and then the rest. Missing and infinite values, and rows without a label, are left out. A column
#'   called `cluster` or `size` gets a suffix, as in `size_1`. [autoplot()][autoplot.rkmeans_profile] draws a heat map.
#'
#' @seealso [explain_clusters()], which ranks what sets each cluster apart.
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[1:2], centers = 3, scale = TRUE)
#' cluster_profile(fit, iris)
#' cluster_profile(fit, newdata = iris[41:60, ])
#' @export
cluster_profile <- function(fit, data, ..., newdata = NULL, weights = NULL) {
  check_dots_empty(...)
  if (missing(fit)) abort_missing("fit", "a fit from `rkmeans()`")
  rows <- labelled_rows(fit, data, newdata)
  weights <- weights_of(if (is.null(newdata)) fit, weights, length(rows$fit$cluster), required = FALSE)
  fit <- rows$fit
  k <- nrow(fit$centers)
  parts <- if (is.data.frame(rows$data)) {
    profile_data_frame(rows$data, fit, weights, rows$argument)
  } else {
    list(profile_numbers(as_table(rows$data, rows$argument), fit, weights))
  }
  counts <- list(cluster = named_factor(seq_len(k), fit), size = tabulate(fit$cluster, k))
  profile <- beside_features(counts, list2DF(do.call(c, lapply(parts, `[[`, "means"))))
  overall <- do.call(rbind, lapply(parts, `[[`, "overall"))
  dimnames(overall) <- list(names(profile)[-(1:2)], c("mean", "sd"))
  structure(profile, overall = overall, class = c("rkmeans_profile", "data.frame"))
}

#' @param data A data frame.
#' @param fit A list from `as_fit()`, with a label for each row.
#' @param weights Double vector or `NULL`.
#' @param argument String: the data's name in messages.
#' @return A list of parts. A part has `means`, a named list of columns, and `overall`, a matrix with the mean and
#'   standard deviation of each over all rows.
#' @noRd
profile_data_frame <- function(data, fit, weights, argument) {
  columns <- plain_columns(data)
  is_clustered <- names(columns) %in% colnames(fit$centers)
  is_number <- vapply(columns, is.numeric, NA) | is_clustered & vapply(columns, is.logical, NA)
  others <- Map(coded_column, columns[!is_number], names(columns)[!is_number], list(fit))
  passed <- names(others)[lengths(others) == 0L]
  if (length(passed) == length(columns)) abort("data", "`", argument, "` has no numbers, dates or levels to describe.")
  if (length(passed) > 0L) {
    inform("passed_over", "Passed over, for having neither a mean nor levels that recur: ", enumerate(passed), ".")
  }
  profile_column <- function(column) {
    if (column$kind == "levels") {
      return(profile_levels(column, fit, weights))
    }
    table <- new_table(list(column$values), nrow(data), length(column$columns), column$columns, NULL)
    part <- profile_numbers(table, fit, weights)
    replace(part, "means", list(lapply(part$means, decode_numbers, column)))
  }
  numbers <- if (any(is_number)) as_table(new_tibble(columns[is_number], nrow(data)), argument)
  c(
    if (!is.null(numbers)) list(profile_numbers(numbers, fit, weights)),
    lapply(unname(Filter(length, others)), profile_column)
  )
}

#' @param table A table.
#' @inheritParams profile_data_frame
#' @return A part.
#' @noRd
profile_numbers <- function(table, fit, weights) {
  k <- nrow(fit$centers)
  moments <- cluster_moments(table, fit$cluster, k, weights)
  sizes <- tabulate(fit$cluster, k)
  # As `sd()` has it, of the values that are present.
  deviation <- moments$deviation * sqrt(sum(sizes) / pmax(1, colSums(moments$present * sizes, na.rm = TRUE) - 1))
  new_part(moments, table$names, deviation * !is_rounding(deviation, moments$overall))
}

#' @param column A list from `coded_column()`, with levels.
#' @inheritParams profile_data_frame
#' @return A part.
#' @noRd
profile_levels <- function(column, fit, weights) {
  factor <- list(levels = column$columns, codes = column$values)
  shares <- level_contrasts(factor, "", fit$cluster, nrow(fit$centers), weights)
  new_part(shares, shares$level, sqrt(shares$overall * (1 - shares$overall)))
}

#' @param moments A list with the clusters' `means`, a matrix, and the `overall` ones.
#' @param names Character vector or `NULL`: those of its columns.
#' @param deviation Double vector: their standard deviations.
#' @return A part.
#' @noRd
new_part <- function(moments, names, deviation) {
  means <- `colnames<-`(replace(moments$means, is.nan(moments$means), NA), names)
  list(means = as.list(beside_features(list(), means)), overall = cbind(moments$overall, deviation))
}

# Picking columns would drop the attribute that the heat map needs.
#' @export
`[.rkmeans_profile` <- function(x, ...) {
  picked <- NextMethod()
  if (is.data.frame(picked)) attr(picked, "overall") <- attr(x, "overall")
  picked
}

#' @rdname cluster_profile
#' @param x A profile.
#' @param digits Integer: significant digits.
#' @export
print.rkmeans_profile <- function(x, ..., digits = max(3L, getOption("digits") - 3L)) {
  deviations <- utils::head(profile_deviations(x), 30L)
  shown <- as.data.frame(x)
  if (ncol(deviations) > 30L) {
    picked <- telling_columns(deviations, max(12L, nrow(deviations)))
    shown <- shown[c(setdiff(names(x), colnames(deviations)), picked)]
    # Means of words are mostly near 0, and would turn their columns to powers of ten.
    shown <- rapply(shown, zapsmall, "numeric", how = "replace", digits = digits - 1L)
  }
  print_head(shown, 30L, "cluster", digits = digits, ...)
  if (ncol(shown) < ncol(x)) {
    say("... and ", count_of(ncol(x) - ncol(shown), "more column"), ". `as.data.frame()` shows them all.")
  }
  invisible(x)
}

#' @param profile An object of class `"rkmeans_profile"`, however it was since cut or changed.
#' @return A matrix with a column for each mean or share: how many standard deviations it lies from that of all rows.
#' @noRd
profile_deviations <- function(profile) {
  is_mean <- vapply(profile, function(values) is.numeric(unclass(values)) && !is.factor(values), NA)
  columns <- setdiff(names(profile)[is_mean], c("cluster", "size"))
  overall <- attr(profile, "overall")
  overall <- overall[match(columns, rownames(overall)), , drop = FALSE]
  means <- matrix(as.double(unlist(.subset(profile, columns), use.names = FALSE)), length(columns), nrow(profile), TRUE)
  `colnames<-`(t((means - overall[, "mean"]) / ifelse(overall[, "sd"] > 0, overall[, "sd"], Inf)), columns)
}

#' The clusters take turns to pick the column that sets them apart most, so that none goes without
#' @param deviations A matrix from `profile_deviations()`.
#' @param most Integer: how many columns to pick.
#' @return A character vector: their names, cluster by cluster.
#' @noRd
telling_columns <- function(deviations, most) {
  # What a cluster has says more than what it lacks, above all of words and levels.
  strength <- replace(pmax(deviations, -deviations / 2), is.na(deviations), 0)
  takers <- rep_len(seq_len(nrow(strength)), min(most, ncol(strength)))
  picked <- integer()
  for (cluster in takers) picked <- c(picked, which.max(replace(strength[cluster, ], picked, -1)))
  colnames(deviations)[picked[order(max.col(t(strength[, picked, drop = FALSE]), "first"))]]
}
