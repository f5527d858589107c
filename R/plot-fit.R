#' Plot a fit with its data
#'
#' `autoplot()` returns a ggplot that you can add to, and `plot()` draws it. A diamond marks each centre, with its
#' cluster's number or [name][name_clusters] beside it.
#'
#' @param object,x A fit from [rkmeans()].
#' @param data,y The table that was clustered, with any other columns. If you clustered `scale()` of its columns, pass
#'   it scaled or unscaled.
#' @param columns The names or positions of one or two columns of `data`, clustered on or not: numbers, dates or
#'   factors, or a term of the fit, such as `"log(income)"`. By default, one or two clustered columns are drawn as they
#'   are, and more by their first two principal components. One column is drawn as a histogram, with the breaks between
#'   clusters if it is the only one that was clustered.
#' @param labels Text to put beside the points: the name of a column of `data`, a vector with a value for each row, or
#'   `TRUE` for the row names. Text that finds no room is left out, so a larger plot shows more.
#' @param newdata Other rows in place of `data`, which get the labels of [predict()][predict.rkmeans]. This also serves
#'   a fit that keeps no labels.
#' @param directions Whether arrows show where a row moves among the components as a column grows: `TRUE` for the eight
#'   longest, a number for so many, or the names of clustered columns.
#' @param type String. The last two need a fit made with `history = TRUE`, and its `data`.
#'   * `"clusters"`: the result.
#'   * `"history"`: a panel for the seeds, one for each iteration with the path of each centre, and one for what the
#'     search gained, if anything.
#'   * `"seeds"`: a panel for each seed in the order drawn. Rows are shaded by their loss at the nearest seed so far,
#'     which under `init = "kmeans++"` is in proportion to their chance of being drawn next.
#' @param steps Integer vector: which iterations (0 for the seeds) or seeds get a panel. By default it is all of them,
#'   or of more than nine, the first five and four spread up to the last.
#' @param ... For `autoplot()`, must be empty, unless [another package's method][rkmeans-clients] knows the arguments.
#'   `plot()` passes them to it.
#'
#' @details Rows are drawn as the fit compares them: scaled as it scales them, at unit length under cosine distance, and
#'   as shares under the distances for distributions. `columns` that you name keep their own values, except in the
#'   history and the seeds. Among components, the mark of a cosine centre stands at the mean of its rows. Under
#'   Mahalanobis distance the axes are discriminants: of the whitened directions, those in which the centres differ
#'   most. Trimmed rows are crosses. After `na.rm = "cells"`, a missing value stands at that of the row's centre, and
#'   the point is hollow.
#'
#'   The eight colours are safe for colour-blind readers. With more clusters, those that share a colour lie far apart,
#'   and there is no legend. Long names give way to numbers, which a legend explains for up to 20 clusters. Beyond 150,
#'   centres have no text. Of very many rows, those that would be drawn on the same spot are drawn once, and a caption
#'   says so.
#'
#' @return A ggplot. Its data has the columns `row`, `x`, `y` and `cluster`, and those of your table, for facets and
#'   further layers. Where names clash, yours gets a suffix, as in `x_1`. `plot()` returns it invisibly.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3, algorithm = "Lloyd", init = "kmeans++", history = TRUE)
#' plot(fit, iris, directions = TRUE)
#' ggplot2::autoplot(fit, iris, columns = c("Petal.Length", "Petal.Width")) +
#'   ggplot2::facet_wrap(~Species)
#' plot(fit, iris, type = "history")
#' plot(rkmeans(precip, centers = 3), precip)
#' @exportS3Method ggplot2::autoplot
autoplot.rkmeans <- function(object, data, columns = NULL, labels = NULL, ..., newdata = NULL, directions = FALSE,
                             type = c("clusters", "history", "seeds"), steps = NULL) {
  if (...length() > 0L) {
    is_ours <- !inherits(object, "kmeans") || length(c(columns, steps, newdata)) > 0L || is.character(labels) ||
      !(missing(type) && missing(directions))
    method <- (if (!is_ours) kmeans_method("autoplot", "ggplot2", ...names())) %||% check_dots_empty(...)
    # Only for its checks.
    labelled_rows(object, data, NULL)
    # ggfortify's `label` has been taken for the start of `labels`.
    return(if (is.null(labels)) method(object, data = data, ...) else method(object, data = data, label = labels, ...))
  }
  type <- check_choice(type, c("clusters", "history", "seeds"))
  if (type != "clusters" && !is.null(newdata)) {
    abort_combination(paste0('`type = "', type, '"`'), "`newdata`", "Pass the rows that were clustered as `data`.")
  }
  if (!isFALSE(directions) && !is.null(columns)) {
    abort_combination("`directions`", "`columns`", "The axes are then the columns themselves.")
  }
  rows <- labelled_rows(object, data, newdata)
  text <- point_labels(labels, rows)
  view <- new_view(rows, columns, needs_centers = type != "clusters")
  taken <- new.env(parent = emptyenv())
  plot <- switch(type,
    clusters = plot_clusters(view, rows, text, taken),
    history = plot_history(view, rows, text, taken, steps),
    seeds = plot_seeds(view, rows, text, taken, steps)
  )
  plot + direction_layers(view, directions, taken) +
    if (!is.null(text)) tag_layer(NULL, taken, colour = "grey20", size = 2.6)
}

#' @rdname autoplot.rkmeans
#' @export
plot.rkmeans <- function(x, y, ..., data = y) {
  if (missing(y) && missing(data)) {
    return(draw(autoplot.rkmeans(x, ...)))
  }
  is_ours <- all(...names() %in% c("", argument_names(autoplot.rkmeans)))
  method <- if (!is_ours) kmeans_method("plot", "base", ...names())
  if (is.null(method)) draw(autoplot.rkmeans(x, data, ...)) else method(x, data, ...)
}

#' @param labels As the user gave them.
#' @param rows A list from `labelled_rows()`.
#' @return A character vector, or `NULL`.
#' @noRd
point_labels <- function(labels, rows) {
  if (is.null(labels) || isFALSE(labels)) {
    return(NULL)
  }
  data <- rows$data
  height <- length(rows$fit$cluster)
  text <- labels
  if (isTRUE(labels)) text <- (if (is.null(dim(data))) names(data) else rownames(data)) %||% seq_len(height)
  if (is.character(labels) && length(labels) == 1L && labels %in% names(data)) text <- data[[labels]]
  if (!is.atomic(text) || length(text) != height) {
    expected <- paste0("TRUE, the name of a column of `", rows$argument, "`, or a value for each row")
    abort_argument("labels", expected, labels)
  }
  as.character(text)
}

#' @inheritParams view_points
#' @inheritParams tag_layer
#' @return A ggplot.
#' @noRd
plot_clusters <- function(view, rows, text, taken) {
  fit <- rows$fit
  k <- nrow(fit$centers)
  points <- view_points(view, rows, text)
  points$cluster <- named_factor(unname(fit$cluster[points$row]), fit)
  centers <- center_points(view$centers, seq_len(k), fit)
  if (k <= 150L) centers$.tag <- if (fit_among_points(cluster_names(fit))) cluster_names(fit) else paste(1:k)
  has_breaks <- length(view$titles) == 1L && ncol(fit$centers) == 1L && !is.null(view$place)
  plot_rows(view, points, fit) +
    (if (has_breaks) break_layers(points, view)) +
    center_layers(centers, taken, size = max(1, min(3.2, 14 / sqrt(k))))
}

#' The breaks between the clusters of one column: midway between centres, unless limits on sizes have moved them
#' @inheritParams plot_rows
#' @return A list of ggplot2 components.
#' @noRd
break_layers <- function(points, view) {
  ascending <- order(view$centers[, 1L])
  centers <- view$centers[ascending, 1L]
  k <- length(centers)
  if (k == 1L) {
    return(NULL)
  }
  extreme <- function(f) as.vector(tapply(points$x, points$cluster, f))[ascending]
  breaks <- pmax(centers[-k] / 2 + centers[-1L] / 2, extreme(max)[-k], na.rm = TRUE)
  breaks <- pmin(breaks, extreme(min)[-1L], na.rm = TRUE)
  lines <- ggplot2::geom_vline(xintercept = breaks, colour = "grey25", linetype = "dashed", linewidth = min(0.4, 6 / k))
  if (k > 20L) {
    return(lines)
  }
  # Enough digits to tell the narrowest cluster's ends apart.
  text <- format(round(breaks, 1 - floor(log10(min(diff(centers)) / 2))), big.mark = ",", digits = 15L, trim = TRUE)
  if (isTRUE(view$codings[[1L]]$kind %in% c("date", "time"))) text <- format(decode_numbers(breaks, view$codings[[1L]]))
  list(
    lines,
    ggplot2::geom_text(
      ggplot2::aes(y = Inf, label = .data$.tag), data.frame(x = breaks, .tag = paste0(text, " ")),
      size = 2.8, angle = 90, hjust = 1, vjust = -0.5, colour = "grey25", check_overlap = TRUE
    ),
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0.04, 0.03 + 0.02 * max(nchar(text)))))
  )
}

#' @param positions A two-column matrix.
#' @param labels Integer vector: the cluster of each of its rows.
#' @param fit A list from `as_fit()`.
#' @return A data frame, whose `.tag` is so far empty.
#' @noRd
center_points <- function(positions, labels, fit) {
  data.frame(x = unname(positions[, 1L]), y = unname(positions[, 2L]), cluster = named_factor(labels, fit), .tag = "")
}

#' @param centers A data frame from `center_points()`.
#' @inheritParams tag_layer
#' @param size Number: that of the marks.
#' @param fill Character vector: their colours.
#' @return A list of layers.
#' @noRd
center_layers <- function(centers, taken, size, fill = "black") {
  list(
    ggplot2::geom_point(
      ggplot2::aes(y = .data$y), centers,
      shape = 23L, size = size, fill = fill, colour = "white", stroke = size / 6, na.rm = TRUE
    ),
    tag_layer(centers, taken, size = max(2.1, size), fontface = "bold", is_boxed = TRUE, marks = 1.1 * size)
  )
}
