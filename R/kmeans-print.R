#' Print and summarise a fit
#'
#' `print()` shows what [stats::kmeans()] shows, but stays short however large the fit is. `summary()` adds each
#' cluster's spread, and says how the fit was found.
#'
#' @param x,object A fit from [rkmeans()], or its summary.
#' @param digits Integer: significant digits.
#' @param ... Passed on to `print()`.
#'
#' @return `summary()` returns a list of class `"summary.rkmeans"`. Its `clusters` is a data frame of `cluster`, any
#'   `name`, `size`, `share` (of the rows) and `withinss`, and the rest is copied from the fit. `print()` returns `x`.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3, nstart = 10)
#' fit
#' summary(fit)
#' @export
print.rkmeans <- function(x, digits = getOption("digits"), ...) {
  sizes <- format(x$size, scientific = FALSE, trim = TRUE)
  if (!is.null(x$details$names)) sizes <- paste0(sizes, " (", cluster_names(x), ")")
  say("K-means clustering with ", count_of(length(sizes), "cluster"), " of sizes ", enumerate(sizes, "", 20L))
  print_centers(x, digits, ...)
  if (!is.null(x$cluster)) {
    say("\nClustering vector:")
    print_head(x$cluster, if (is.null(names(x$cluster))) 200L else 20L, "label", ...)
  }
  say("\nWithin cluster ", loss_name(x), " by cluster:")
  withinss <- if (is.null(x$details$names)) x$withinss else stats::setNames(x$withinss, cluster_names(x))
  print_head(withinss, 20L, "cluster", digits = digits, ...)
  say(" (between_SS / total_SS = ", explained_share(x), ")")
  writeLines(fit_notes(x))
  say("\nAvailable components:")
  print(names(x))
  invisible(x)
}

#' @rdname print.rkmeans
#' @export
summary.rkmeans <- function(object, ...) {
  size <- object$size
  clusters <- data.frame(cluster = seq_along(size), size, share = size / sum(size), withinss = object$withinss)
  if (!is.null(object$details$names)) clusters <- cbind(clusters[1L], name = cluster_names(object), clusters[-1L])
  copied <- object[c("centers", "totss", "tot.withinss", "betweenss", "iter", "details")]
  structure(c(list(clusters = clusters, notes = fit_notes(object)), copied), class = "summary.rkmeans")
}

#' @rdname print.rkmeans
#' @export
print.summary.rkmeans <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  say(
    "K-means clustering of ", count_of(sum(x$clusters$size), "row"), " and ",
    count_of(length(x$details$encoding$codings %||% x$centers[1L, ]), "column"),
    " into ", count_of(nrow(x$centers), "cluster"), "\n"
  )
  print_head(x$clusters, 30L, "cluster", digits = digits, row.names = FALSE, ...)
  print_centers(x, digits, ...)
  say(
    "\n", sub("^s", "S", loss_name(x)), ": ", format(x$tot.withinss, digits = digits), " within clusters, of ",
    format(x$totss, digits = digits), " in all (", explained_share(x), " explained)."
  )
  writeLines(c(if (!is.null(x$details$init)) how_found(x), x$notes))
  invisible(x)
}

#' @param ... Strings, pasted into one line of output.
#' @noRd
say <- function(...) {
  cat(..., "\n", sep = "")
}

#' @param values A vector or data frame.
#' @param most Integer: how many to show.
#' @param noun String: what one of them is.
#' @param ... Passed on to `print()`.
#' @noRd
print_head <- function(values, most, noun, ...) {
  print(utils::head(values, most), ...)
  if (NROW(values) > most) say("... and ", count_of(NROW(values) - most, paste("more", noun)))
}

#' @param fit A fit or its summary.
#' @inheritParams print.rkmeans
#' @noRd
print_centers <- function(fit, digits, ...) {
  centers <- fit$centers
  if (!is.null(fit$details$encoding)) centers <- printed_centers(centers, fit$details$encoding)
  shown <- pmin(dim(centers), c(20L, 12L))
  say(
    "\nCluster ", switch(fit_distance(fit), euclidean = , mahalanobis = "means", manhattan = "medians", "centres"), ":"
  )
  print(centers[seq_len(shown[[1L]]), seq_len(shown[[2L]]), drop = FALSE], digits = digits, ...)
  hidden <- dim(centers) - shown
  more <- c(count_of(hidden[[1L]], "more cluster"), count_of(hidden[[2L]], "more column"))[hidden > 0L]
  if (length(more) > 0L) say("... and ", paste(more, collapse = " and "))
}

#' @inheritParams shown_centers
#' @return A data frame in which each factor is one column of text, such as "Adelie (97%)".
#' @noRd
printed_centers <- function(centers, encoding) {
  columns <- shown_centers(centers, encoding)
  factors <- which(vapply(columns, is.factor, NA))
  for (j in factors) columns[[j]] <- sprintf("%s (%.0f%%)", columns[[j]], 100 * columns[[j + 1L]])
  `row.names<-`(list2DF(columns[setdiff(seq_along(columns), factors + 1L)]), rownames(centers))
}

#' @param fit A fit or its summary.
#' @return A string: what `withinss` is.
#' @noRd
loss_name <- function(fit) {
  if (fit_distance(fit) %in% squared_distances) "sum of squares" else "sum of distances"
}

#' @param fit A fit or its summary.
#' @return A string such as "88.4 %".
#' @noRd
explained_share <- function(fit) {
  sprintf("%.1f %%", if (fit$totss > 0) 100 * fit$betweenss / fit$totss else 0)
}

#' @param fit An object of class `"rkmeans"`.
#' @return A character vector: what a reader needs to know to interpret the fit.
#' @noRd
fit_notes <- function(fit) {
  details <- fit$details
  size <- details$method$size
  left_out <- (if (anyNA(fit$cluster)) sum(is.na(fit$cluster)) else 0L) - length(fit$trimmed)
  is_choosy <- fit_distance(fit) %in% c("cosine", distribution_distances)
  as.character(c(
    if (fit_distance(fit) != "euclidean") paste0("The distance is ", fit_distance(fit), "."),
    if (details$is_standardised %||% !is.null(details$scaling)) {
      "Columns were standardised: means are in the data's units, sums of squares are not."
    },
    if (!is.null(details$column_weights)) {
      paste0("Columns with weights: ", enumerate(names(details$column_weights)), ".")
    },
    if (details$weighted) "Means and sums of squares are weighted.",
    if (isTRUE(details$by_cells)) "Means and sums of squares are over the cells that are present.",
    if (!is.null(size)) {
      paste0("Sizes were kept ", if (is.character(size)) size else paste(size, collapse = " to "), ".")
    },
    if (!is.null(fit$trimmed)) {
      paste0("Trimmed, with the label NA: the furthest ", count_of(length(fit$trimmed), "row"), ".")
    },
    if (left_out > 0L) {
      paste0(
        "Left out, with the label NA: ", count_of(left_out, if (is_choosy) "unusable row" else "incomplete row"), "."
      )
    },
    if (!fit$details$converged) paste0("The fit did not converge in ", count_of(fit$iter - 1L, "iteration"), ".")
  ))
}

#' @param summary An object of class `"summary.rkmeans"`.
#' @return A character vector that says how the fit was found.
#' @noRd
how_found <- function(summary) {
  details <- summary$details
  totals <- details$start_totals
  starts <- if (details$init == "given") "the given centres" else count_of(length(totals), paste(details$init, "start"))
  reached <- if (length(totals) > 1L) {
    paste0(" The lowest total was reached by ", sum(totals <= min(totals) * (1 + 1e-10)), " of them.")
  }
  algorithm <-
    refiner_of(details$method %||% details["algorithm"], if (isTRUE(details$by_cells)) "cells" else details$distance)
  c(
    paste0("Found by ", algorithm, " from ", starts, ".", reached),
    if (!is.null(details$gain)) search_outcome(details, ncol(summary$centers) == 1L && algorithm != "Lloyd")
  )
}

#' @param details The `details` of a fit made with `algorithm = "auto"`.
#' @param is_exact Logical: whether the search proves the optimum.
#' @return A string.
#' @noRd
search_outcome <- function(details, is_exact) {
  search <- if (is_exact) "The exact search, which proves the optimum," else "The search for misplaced centres"
  if (is.na(details$gain)) {
    return(paste(search, "took over before that had ended."))
  }
  if (details$gain == 0) {
    return(paste(search, "found nothing lower."))
  }
  share <- 100 * details$gain / min(details$start_totals)
  paste0(search, " lowered the total by ", format(details$gain, digits = 4L), " (", format(share, digits = 3L), " %).")
}
