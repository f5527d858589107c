# The result of `cluster_stability()`.

# Hennig's limits on the Jaccard similarity: a cluster has dissolved up to the first, and is recovered above the second.
jaccard_limits <- c(dissolved = 0.5, recovered = 0.75)

#' @param fit A list from `as_fit()`, with labels.
#' @param samples A matrix of similarities, with a row for each cluster and a column for each sample.
#' @param stays Double vector with a value for each row.
#' @return An object of class `"rkmeans_stability"`.
#' @noRd
new_stability <- function(fit, samples, stays) {
  k <- nrow(samples)
  counts <- rowSums(!is.na(samples))
  average <- function(values) ifelse(counts > 0, rowMeans(values, na.rm = TRUE), NA_real_)
  jaccard <- average(samples)
  clusters <- list(
    cluster = named_factor(seq_len(k), fit),
    size = tabulate(fit$cluster, k),
    jaccard = jaccard,
    jaccard_se = ifelse(counts > 1, sqrt(average((samples - jaccard)^2) / pmax(1, counts - 1)), NA_real_),
    recovered = average(samples > jaccard_limits[["recovered"]]),
    dissolved = average(samples <= jaccard_limits[["dissolved"]]),
    verdict = cut(jaccard, c(-Inf, jaccard_limits, Inf), c("dissolves", "doubtful", "holds"))
  )
  rownames(samples) <- cluster_names(fit)
  rows <- list(.cluster = named_factor(unname(fit$cluster), fit), .stability = stays)
  structure(list2DF(clusters), samples = samples, rows = rows, class = c("rkmeans_stability", "data.frame"))
}

#' @rdname cluster_stability
#' @param x A result of `cluster_stability()`.
#' @param digits Integer: decimal places.
#' @export
print.rkmeans_stability <- function(x, ..., digits = 2L) {
  if (is.null(attr(x, "samples")) || !all(c("cluster", "verdict") %in% names(x))) {
    return(NextMethod())
  }
  say("Stability of ", count_of(nrow(x), "cluster"), " over ", count_of(ncol(attr(x, "samples")), "bootstrap sample"))
  shown <- lapply(unclass(x)[names(x) != "jaccard_se"], function(column) {
    if (is.double(column)) formatC(column, digits, format = "f") else column
  })
  shown$cluster <- short_text(as.character(x$cluster), 28L)
  say()
  print_head(list2DF(shown), 30L, "cluster", row.names = FALSE)
  say()
  writeLines(strwrap(stability_lines(x), exdent = 2L))
  invisible(x)
}

#' @inheritParams print.rkmeans_stability
#' @return A character vector of sentences.
#' @noRd
stability_lines <- function(x) {
  clusters <- split(encodeString(as.character(x$cluster)), x$verdict)
  headings <- c(
    holds = "Hold (mean Jaccard similarity above 0.75)", doubtful = "Doubtful", dissolves = "Dissolve (0.5 or less)"
  )
  headings <- headings[lengths(clusters[names(headings)]) > 0L]
  rows <- attr(x, "rows")
  loose <- sum(rows$.stability[rows$.cluster %in% x$cluster] < 0.5, na.rm = TRUE)
  c(
    paste0(headings, ": ", vapply(clusters[names(headings)], enumerate, "", quote = ""), ".", recycle0 = TRUE),
    if (loose > 0L) paste0(count_of(loose, "row"), " moved more often than not: see `augment()`.")
  )
}

#' @rdname cluster_stability
#' @export
tidy.rkmeans_stability <- function(x, ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  new_tibble(c(unclass(x)), nrow(x))
}

#' @rdname cluster_stability
#' @export
augment.rkmeans_stability <- function(x, data = NULL, ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  rows <- attr(x, "rows") %||% abort("argument", "`x` must be a whole result of `cluster_stability()`.")
  if (is.null(data)) {
    return(new_tibble(rows))
  }
  check_data_rows(list(cluster = rows$.cluster), data)
  with_columns(data, rows)
}
