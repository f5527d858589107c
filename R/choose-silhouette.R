#' Silhouette widths without a distance matrix
#'
#' Gives what `cluster::silhouette(labels, dist(x))` gives, in memory that grows only with the number of rows. A row's
#' width is `(b - a) / max(a, b)`, where `a` is its mean distance from the rest of its cluster and `b` that from the
#' nearest other cluster.
#'
#' @param clusters A fit from [rkmeans()], [stats::kmeans()] or [rkcca()], or a factor or vector with each row's label.
#'   Rows with the label `NA` are left out. A fit brings its columns, its scaling and its distance.
#' @param x The data frame, matrix or sparse matrix that was clustered.
#' @param ... Must be empty. `summary()` passes them to [cluster::summary.silhouette()].
#' @param distance String or `NULL`: one of [the distances][rkmeans-distances]. By default that of the fit, or
#'   Euclidean for labels.
#' @param sample Integer or `NULL`. Scoring all rows takes time in proportion to the square of their number. With
#'   `sample`, only that many random rows are scored. Each is still measured against all rows, so its width is exact,
#'   and the mean is unbiased.
#' @param weights Numeric vector or `NULL`: case weights, which a weighted [rkmeans()] fit needs again. A row counts
#'   as that many copies, in the mean distances and in the mean width, and a row of weight 0 is left out. Its `a` leaves
#'   out one copy of it, or all of it if its weight is below 1.
#' @inheritParams rkmeans
#'
#' @return A matrix of class `c("rsilhouette", "silhouette")` with the columns `cluster`, `neighbor` and `sil_width`,
#'   for `summary()`, [autoplot()][autoplot.rsilhouette] and `factoextra::fviz_silhouette()`. Whole-number labels are
#'   kept, and others become their factor codes. A row alone in its cluster has width 0, and with one cluster all
#'   widths are `NA`. If not all rows were scored, the attribute `"rows"` says which were. With `sample`, the attribute
#'   `"se"` is the standard error of the mean width, which `print()` shows. With `weights`, the attribute `"weights"`
#'   has those of the scored rows. Other packages' functions ignore it.
#'
#' @references
#' Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis.
#' *Journal of Computational and Applied Mathematics*, 20, 53–65.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3)
#' widths <- rsilhouette(fit, iris)
#' widths
#' head(widths[, "sil_width"])
#'
#' # Any labels will do, and a sample saves time on large data.
#' rsilhouette(iris$Species, iris[, 1:4], sample = 50)
#' @export
rsilhouette <- function(clusters, x, ..., distance = NULL, sample = NULL, weights = NULL, threads = NULL) {
  check_dots_empty(...)
  if (missing(clusters)) abort_missing("clusters", "a fit, or a label for each row")
  if (missing(x)) {
    x <- if (isS4(clusters) && is_fit(clusters)) kept_data(clusters, "x") else abort_missing("x", "the clustered data")
  }
  sample <- check_sample(sample)
  fit <- if (is_fit(clusters)) as_fit(clusters)
  if (!is.null(fit)) {
    labels <- unname(fit_labels(fit))
    table <- data_in_fit_units(fit, x)
  } else {
    labels <- check_labels(clusters, "clusters", "a fit, a factor or a vector of labels")
    table <- as_table(x)
    check_same_rows(table$height, length(labels), "x")
  }
  names <- if (!is.null(fit$details$names)) cluster_names(fit)
  if (!is.null(distance)) {
    distance <- check_choice(distance, distances)
    check_distance_suits(distance, table, !is.null(table$scale), by_cells = FALSE, column_weights = NULL)
    table <- in_distance(table, distance, if (distance == "mahalanobis") table$moments)
    fit <- NULL
  }
  table["rows"] <- list(if (anyNA(labels)) which(!is.na(labels)))
  if (rows_in_use(table) == 0L) abort("argument", "Every label in `clusters` is missing.")
  table <- with_weights(table, weights_of(clusters, weights, table$height))
  scored <- rows_to_score(table, sample)
  widths <- score_rows(table, if (is.null(table$rows)) labels else labels[table$rows], scored, fit, threads)
  # Its methods, such as summary(), are to work at once.
  loadNamespace("cluster")
  structure(
    widths,
    Ordered = FALSE, call = match.call(), class = c("rsilhouette", "silhouette"),
    rows = if (length(scored) < table$height) (table$rows %||% seq_len(table$height))[scored],
    weights = table$weights[scored], cluster_names = names,
    se = if (!is.null(sample)) sampling_error(widths[, "sil_width"], rows_in_use(table), table$weights[scored])
  )
}

#' @param fit An object of class `"kmeans"`.
#' @param x The data that was clustered.
#' @return A table, standardised if the fit was made from `scale()` of it.
#' @noRd
data_in_fit_units <- function(fit, x) {
  table <- clustered_table(fit, x, "x")
  aligned <- in_units_of(fit, table)
  if (is.null(aligned)) {
    inform("other_data", "`x` does not match the centres of the fit. Its values are used as they are.")
  }
  with_scaling(table, aligned$details$scaling)
}

#' @param labels Any object.
#' @param name,expected Strings: the argument, and what it must be.
#' @return An integer vector: whole numbers as they are, and the factor codes of other labels.
#' @noRd
check_labels <- function(labels, name, expected) {
  if (is.null(labels) || !is.atomic(labels) || NCOL(labels) > 1L) abort_argument(name, expected, labels)
  if (!is.numeric(labels)) {
    return(as.integer(as.factor(labels)))
  }
  labels <- plain_numbers(labels)
  bad <- which(labels != round(labels) | abs(labels) > .Machine$integer.max)
  if (length(bad) > 0L) {
    row <- bad[[1L]]
    abort("argument", "The labels in `", name, "` must be whole numbers, but row ", row, " has ", labels[[row]], ".")
  }
  as.integer(labels)
}

#' @param sample As the user gave it.
#' @return An integer or `NULL`.
#' @noRd
check_sample <- function(sample) {
  if (!is.null(sample)) check_count(sample, min = 2L)
}

#' @param table A table.
#' @param sample Integer or `NULL`.
#' @return An ascending integer vector of positions among the rows in use.
#' @noRd
rows_to_score <- function(table, sample) {
  n <- rows_in_use(table)
  if (is.null(sample) && n > 200000L) {
    inform("slow", "The exact silhouette of ", count_of(n, "row"), " takes a while. `sample = 2000` would estimate it.")
  }
  if (is.null(sample) || sample >= n) seq_len(n) else sort(sample.int(n, sample))
}

#' @param table A table.
#' @param labels Integer vector: any label for each row in use.
#' @param scored Integer vector from `rows_to_score()`.
#' @param fit The fit whose distance applies, or `NULL`.
#' @param threads Integer or `NULL`.
#' @return A double matrix with the three columns of a silhouette.
#' @noRd
score_rows <- function(table, labels, scored, fit, threads) {
  codes <- sort(unique(labels))
  if (length(codes) == 1L) {
    return(cbind(cluster = labels[scored], neighbor = NA_real_, sil_width = NA_real_))
  }
  measurable <- if (is.null(fit$details$family)) table else measurable_table(fit, table)
  found <- if (is.null(measurable)) {
    if (!is.null(table$weights)) abort_combination("`weights`", "this family", "Only flexclust can measure it.")
    family_widths(fit$details$family, table, match(labels, codes), scored)
  } else {
    silhouette_widths(measurable, list(match(labels, codes)), scored, threads)
  }
  cbind(cluster = labels[scored], neighbor = codes[found$neighbor], sil_width = drop(found$width))
}

#' @inheritParams score_rows
#' @param labels List of integer vectors, each of which uses every label from 1 to at least 2.
#' @return A list of the matrices `neighbor` and `width`, with a row for each vector and a column for each scored row.
#' @noRd
silhouette_widths <- function(table, labels, scored, threads) {
  explain <- function(failure) {
    hint <- "Give those rows the label NA to leave them out."
    if (failure$kind == "missing" || failure$kind == "unmeasurable" && is.null(table$rows)) check_complete(table, hint)
    if (failure$kind == "unmeasurable") check_measurable(table, hint = hint)
  }
  call_rust("silhouette_widths", table, labels, scored, threads = threads, task = "Silhouette", explain = explain)
}

#' @param widths Double vector: a sample, drawn without replacement.
#' @param population Integer.
#' @param weights Double vector or `NULL`: their weights.
#' @return The standard error of its mean.
#' @noRd
sampling_error <- function(widths, population, weights = NULL) {
  if (!is.null(weights)) widths <- (widths - weighted_mean(widths, weights)) * (weights / mean(weights))
  sqrt(stats::var(widths) / length(widths) * (1 - length(widths) / population))
}

#' @inheritParams sampling_error
#' @return A number.
#' @noRd
weighted_mean <- function(widths, weights) {
  if (is.null(weights)) mean(widths) else stats::weighted.mean(widths, weights / max(weights))
}

#' @param silhouette An object of class `"rsilhouette"`.
#' @param rows Integer vector: some of its rows.
#' @return Their mean width.
#' @noRd
mean_width <- function(silhouette, rows = seq_len(nrow(silhouette))) {
  weighted_mean(silhouette[rows, "sil_width"], attr(silhouette, "weights")[rows])
}

#' @inheritParams mean_width
#' @return A list of the rows of each cluster, named by its label.
#' @noRd
silhouette_members <- function(silhouette) {
  split(seq_len(nrow(silhouette)), as.integer(silhouette[, "cluster"]))
}

#' @rdname rsilhouette
#' @param object A result of `rsilhouette()`.
#' @export
summary.rsilhouette <- function(object, ...) {
  loadNamespace("cluster")
  result <- utils::getS3method("summary", "silhouette")(object, ...)
  if (!is.null(attr(object, "weights"))) {
    result$avg.width <- mean_width(object)
    result$clus.avg.widths[] <- vapply(silhouette_members(object), mean_width, 0, silhouette = object)
  }
  result
}

#' @rdname rsilhouette
#' @param digits Integer: significant digits.
#' @export
print.rsilhouette <- function(x, ..., digits = max(3L, getOption("digits") - 3L)) {
  members <- silhouette_members(x)
  se <- attr(x, "se")
  rows <- count_of(nrow(x), if (is.null(se)) "row" else "sampled row")
  say("Silhouette of ", rows, " in ", count_of(length(members), "cluster"))
  say(
    if (is.null(attr(x, "weights"))) "Mean" else "Weighted mean", " width: ", format(mean_width(x), digits = digits),
    if (!is.null(se)) paste0(" (standard error ", format(se, digits = 2L), ")"), "\n"
  )
  means <- vapply(members, mean_width, 0, silhouette = x)
  names <- attr(x, "cluster_names")[as.integer(names(members))] %||% names(members)
  clusters <- list2DF(list(cluster = names, rows = lengths(members), mean_width = means))
  print_head(clusters, 30L, "cluster", digits = digits, row.names = FALSE)
  invisible(x)
}
