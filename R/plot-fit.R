#' Plot a fit with its data
#'
#' `autoplot()` returns a ggplot that you can add to, and `plot()` draws it. Centres are marked with their cluster's
#' number.
#'
#' @param object,x A fit from [rkmeans()].
#' @param data,y The table that was clustered, with any other columns. If you clustered `scale()` of its columns, pass
#'   it scaled or unscaled.
#' @param columns The names or positions of two numeric columns of `data`, clustered on or not. By default, two
#'   clustered columns are drawn as they are, and more by their first two principal components. One column is drawn
#'   against the row number.
#' @param labels Text to put beside the points: the name of a column of `data`, a vector with a value for each row, or
#'   `TRUE` for the row names. Labels that would overlap are left out.
#' @param type String. The last two need a fit made with `history = TRUE`.
#'   * `"clusters"`: the result.
#'   * `"history"`: a panel for the seeds, and then one for each iteration, with the path of each centre.
#'   * `"seeds"`: a panel for each seed in the order drawn. Rows are shaded by their squared distance from the seeds
#'     so far, which under `init = "kmeans++"` is in proportion to their chance of being drawn next.
#' @param steps Integer vector: which iterations (0 for the seeds) or seeds get a panel. By default it is all of them,
#'   or of more than nine, the first five and four spread up to the last.
#' @param ... For `autoplot()`, must be empty, unless [another package's method][rkmeans-clients] knows the arguments.
#'   `plot()` passes them to it.
#'
#' @details The eight colours are safe for colour-blind readers. With more clusters, those that share a colour lie far
#'   apart, and the numbers replace the legend. Of very many rows, those that would be drawn on the same spot are drawn
#'   once, and a caption says so.
#'
#' @return A ggplot, whose data has the columns `row`, `x`, `y` and `cluster`. `plot()` returns it invisibly.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3, algorithm = "Lloyd", init = "kmeans++", history = TRUE)
#' plot(fit, iris)
#' ggplot2::autoplot(fit, iris, columns = c("Petal.Length", "Petal.Width")) + ggplot2::theme_light()
#' plot(fit, iris, type = "history")
#' plot(fit, iris, type = "seeds")
#' @exportS3Method ggplot2::autoplot
autoplot.rkmeans <- function(object, data, columns = NULL, labels = NULL, ...,
                             type = c("clusters", "history", "seeds"), steps = NULL) {
  if (...length() > 0L) {
    is_ours <- !inherits(object, "kmeans") || !is.null(c(columns, steps)) || !missing(type) || is.character(labels)
    method <- (if (!is_ours) kmeans_method("autoplot", "ggplot2", ...names())) %||% check_dots_empty(...)
    check_data_rows(object, data)
    # Only for its warning.
    fit_for_data(object, data)
    # ggfortify's `label` has been taken for the start of `labels`.
    return(if (is.null(labels)) method(object, data = data, ...) else method(object, data = data, label = labels, ...))
  }
  type <- check_choice(type, c("clusters", "history", "seeds"))
  check_data_rows(object, data)
  text <- point_labels(labels, data, length(object$cluster))
  view <- new_view(object, data, columns)
  plot <- switch(type,
    clusters = plot_clusters(view, object$cluster),
    history = plot_history(view, recorded_course(object, view), steps),
    seeds = plot_seeds(view, recorded_course(object, view), object, data, steps)
  )
  if (is.null(text)) {
    return(plot)
  }
  plot$data$label <- text[plot$data$row]
  plot + ggplot2::geom_text(
    ggplot2::aes(label = .data$label),
    colour = "grey20", size = 2.8, hjust = "inward", vjust = -0.8, check_overlap = TRUE, na.rm = TRUE
  )
}

#' @rdname autoplot.rkmeans
#' @export
plot.rkmeans <- function(x, y, ..., data = y) {
  if (missing(y) && missing(data)) abort_missing("data", "the data that was clustered, since a fit does not keep it")
  is_ours <- all(...names() %in% c("", argument_names(autoplot.rkmeans)))
  method <- if (!is_ours) kmeans_method("plot", "base", ...names())
  if (is.null(method)) draw(autoplot.rkmeans(x, data, ...)) else method(x, data, ...)
}

#' @param labels,data As the user gave them.
#' @param height Integer: the number of rows.
#' @return A character vector, or `NULL`.
#' @noRd
point_labels <- function(labels, data, height) {
  if (is.null(labels) || isFALSE(labels)) {
    return(NULL)
  }
  text <- labels
  if (isTRUE(labels)) text <- rownames(as_known_class(data)) %||% seq_len(height)
  if (is.character(labels) && length(labels) == 1L && labels %in% names(data)) text <- data[[labels]]
  if (!is.atomic(text) || length(text) != height) {
    abort_argument("labels", "TRUE, the name of a column of `data`, or a value for each row", labels)
  }
  as.character(text)
}

#' @param view A view.
#' @param labels Integer vector.
#' @return A ggplot.
#' @noRd
plot_clusters <- function(view, labels) {
  k <- nrow(view$centers)
  points <- view_points(view, which(!is.na(labels)), cells = 300L)
  points$cluster <- cluster_factor(unname(labels[points$row]), k)
  plot_points(view, points, ggplot2::aes(colour = .data$cluster)) +
    center_layers(center_points(view$centers, seq_len(k), k), k) +
    colour_by_cluster(view$centers)
}

#' @inheritParams plot_clusters
#' @param rows Integer vector: the rows that have a label.
#' @param cells Integer, as for `visible_points()`.
#' @return A data frame of the `row`, `x` and `y` to draw. Its attribute `"of"` counts the rows that it stands for.
#' @noRd
view_points <- function(view, rows, cells) {
  x <- view$points[rows, 1L]
  y <- view$points[rows, 2L]
  shown <- visible_points(x, y, cells)
  structure(list2DF(list(row = rows[shown], x = x[shown], y = y[shown])), of = sum(is.finite(x) & is.finite(y)))
}

#' @inheritParams plot_clusters
#' @param points A data frame like that of `view_points()`, where rows may recur in several panels.
#' @param colour A ggplot2 mapping.
#' @return A ggplot.
#' @noRd
plot_points <- function(view, points, colour) {
  is_thinned <- length(unique(points$row)) < attr(points, "of")
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(colour, size = point_size(nrow(points)), shape = 16L, alpha = 0.8) +
    ggplot2::labs(
      x = view$titles[[1L]], y = view$titles[[2L]],
      caption = if (is_thinned) paste0(count_of(attr(points, "of"), "row"), "; those that overlap are drawn once")
    )
}

#' @param positions A two-column matrix.
#' @param labels Integer vector: the cluster of each of its rows.
#' @param k Integer.
#' @return A data frame.
#' @noRd
center_points <- function(positions, labels, k) {
  list2DF(list(x = unname(positions[, 1L]), y = unname(positions[, 2L]), cluster = cluster_factor(labels, k)))
}

#' @param centers A data frame from `center_points()`.
#' @param k Integer.
#' @param size Number: that of the text.
#' @param is_ringed Logical: whether each centre has a ring in its cluster's colour.
#' @return A list of layers.
#' @noRd
center_layers <- function(centers, k, size = 3.2, is_ringed = TRUE) {
  disc <- function(..., margin) {
    diameter <- size * (if (k < 100L) 1.6 else 2.1) + margin
    ggplot2::geom_point(..., data = centers, size = diameter, shape = 16L, na.rm = TRUE, show.legend = FALSE)
  }
  list(
    disc(colour = "black", margin = if (is_ringed) 2.4 else 0.7),
    if (is_ringed) disc(ggplot2::aes(colour = .data$cluster), margin = 1.7),
    disc(colour = "white", margin = 0),
    ggplot2::geom_text(ggplot2::aes(label = .data$cluster), centers, size = size, colour = "black", na.rm = TRUE)
  )
}

#' @param positions A matrix with a row for each cluster.
#' @return A list of ggplot2 components.
#' @noRd
colour_by_cluster <- function(positions) {
  legend <- ggplot2::guide_legend(override.aes = list(size = 3, alpha = 1))
  list(
    ggplot2::scale_colour_manual(values = cluster_colours(positions)),
    ggplot2::labs(colour = "Cluster"),
    ggplot2::guides(colour = if (nrow(positions) <= length(cluster_palette)) legend else "none")
  )
}
