# The rows of a view as points, or as a histogram if it has one axis.

#' @param view A view.
#' @param rows A list from `labelled_rows()`.
#' @param text Character vector or `NULL`: each row's label.
#' @param panels Integer: how many steps will each show the rows, or 0 if the plot has no steps.
#' @return A data frame of the rows to draw: `row`, `x`, `y`, any `label`, and the user's columns. Its attribute
#'   `"notes"` has the lines of a caption, and `"weight"` says how many rows each counts for in a histogram.
#' @noRd
view_points <- function(view, rows, text, panels = 0L) {
  due <- sort(c(which(!is.na(rows$fit$cluster), useNames = FALSE), rows$fit$trimmed))
  placed <- due[is.finite(view$points[due, 1L]) & is.finite(view$points[due, 2L])]
  if (length(placed) == 0L) abort("data", "No row has both a cluster and values in the columns to draw.")
  theirs <- carried_columns(rows$data)
  is_histogram <- length(view$titles) == 1L
  shown <- if (!is_histogram) {
    groups <- c(if (!is.null(text)) list(is.na(text) | !nzchar(text)), Filter(is_grouping, theirs))
    visible_points(view$points, placed, if (panels <= 1L) 300L else 100L, utils::head(groups, 20L))
  } else if (panels > 1L && length(placed) > 10000L) {
    # Evenly spaced ranks keep the shape of the histogram.
    placed[order(view$points[placed, 1L])[round(seq(1, length(placed), length.out = 10000L))]]
  } else {
    placed
  }
  ours <- list(row = shown, x = view$points[shown, 1L], y = view$points[shown, 2L])
  ours$label <- text[shown]
  later <- c("cluster", if (panels > 0L) c("step", "remoteness"))
  names(theirs) <- utils::tail(make.unique(c(names(ours), later, names(theirs)), sep = "_"), length(theirs))
  absent <- length(rows$fit$cluster) - length(placed)
  notes <- c(
    if (!is_histogram && length(shown) < length(placed)) {
      paste0(count_of(length(placed), "row"), "; those that overlap are drawn once")
    },
    if (absent > 0L) paste("Not drawn, for lack of a value or a cluster:", count_of(absent, "row"))
  )
  structure(list2DF(c(ours, lapply(theirs, `[`, shown))), notes = notes, weight = length(placed) / length(shown))
}

#' @param data The user's data.
#' @return A named list of its plain columns, for the user's own facets and layers. A wide matrix gives none.
#' @noRd
carried_columns <- function(data) {
  if (is.matrix(data) && !is.object(data) && ncol(data) <= 50L && !is.null(colnames(data))) data <- as.data.frame(data)
  columns <- if (is.data.frame(data)) plain_columns(data) else list()
  columns[vapply(columns, function(values) is.atomic(values) && is.null(dim(values)), NA) & nzchar(names(columns))]
}

#' @param values An atomic vector.
#' @return Logical: whether it seems to have few enough values for a panel each.
#' @noRd
is_grouping <- function(values) {
  length(unique(values[seq(1, length(values), length.out = min(length(values), 1000L))])) <= 50L
}

#' Pick the points to draw. Of very many, one is kept in each cell of a fine grid, so outliers always show.
#' @param points A two-column matrix.
#' @param rows Integer vector: those of its rows to pick from.
#' @param cells Integer: the grid's cells along each axis.
#' @param groups A list of vectors with a value for each row. Each value gets a grid of its own, as coarse as suits a
#'   panel of its own, so that facets by it lose nothing.
#' @return An integer vector, in an order that puts no cluster on top of the others.
#' @noRd
visible_points <- function(points, rows, cells, groups) {
  if (length(rows) <= cells^2 / 4) {
    return(rows)
  }
  # Multiples of the golden ratio shuffle the rows without touching the random seed.
  rows <- rows[order((rows * 0.6180339887498949) %% 1)]
  x <- unit_interval(points[rows, 1L])
  y <- unit_interval(points[rows, 2L])
  is_first <- function(group) {
    cells <- ceiling(cells / sqrt(max(group)))
    !duplicated((group * (cells + 1) + floor(cells * x)) * (cells + 1) + floor(cells * y))
  }
  kept <- is_first(1L)
  for (values in groups) kept <- kept | is_first(match(unclass(values)[rows], unique(unclass(values))))
  rows[kept]
}

#' @param view A view.
#' @param points A data frame like that of `view_points()`, with `cluster`, which is `NA` for a trimmed row. Rows may
#'   recur in several panels.
#' @param fit A list from `as_fit()`.
#' @return A ggplot.
#' @noRd
plot_rows <- function(view, points, fit) {
  is_histogram <- length(view$titles) == 1L
  trimmed <- if (anyNA(points$cluster)) {
    paste0(if (is_histogram) "Pale grey: " else "Crosses: ", count_of(length(fit$trimmed), "trimmed row"))
  }
  attr(points, "notes") <- c(attr(points, "notes"), trimmed)
  plot <- if (is_histogram) plot_histogram(view, points) else plot_points(view, points, "cluster")
  plot + colour_by_cluster(view$centers, cluster_names(fit), if (is_histogram) "fill" else "colour") +
    if (is_histogram) ggplot2::labs(fill = "Cluster") else ggplot2::labs(colour = "Cluster")
}

#' @inheritParams plot_rows
#' @param colour String: the column that colours the points.
#' @return A ggplot.
#' @noRd
plot_points <- function(view, points, colour) {
  shapes <- c(whole = 16L, incomplete = 1L, trimmed = 4L)
  state <- ifelse(is.na(points[[colour]]), 3L, 1L + points$row %in% view$incomplete)
  if (2L %in% state) {
    attr(points, "notes") <- c(attr(points, "notes"), "Hollow: a missing value stands at that of the row's centre")
  }
  size <- max(0.3, min(2, 35 / sqrt(nrow(points))))
  layer <- if (all(state == 1L)) {
    ggplot2::geom_point(ggplot2::aes(colour = .data[[colour]]), size = size, shape = 16L, alpha = 0.8)
  } else {
    points$.state <- factor(names(shapes)[state], names(shapes))
    list(
      ggplot2::geom_point(
        ggplot2::aes(colour = .data[[colour]], shape = .data$.state),
        size = size, stroke = min(0.5, size / 2), alpha = 0.8
      ),
      ggplot2::scale_shape_manual(values = shapes, guide = "none")
    )
  }
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) + layer + view_axes(view, points)
}

#' @inheritParams plot_rows
#' @return A ggplot.
#' @noRd
plot_histogram <- function(view, points) {
  weight <- attr(points, "weight")
  bins <- min(200L, max(10L, 2L * nrow(view$centers), min(60L, round(4 * length(unique(points$row))^(1 / 3)))))
  ends <- range(points$x)
  # Bins that held unequal counts of whole numbers would look like a comb.
  step <- if (all(points$x == round(points$x)) && max(abs(ends)) < 1e15) max(1, round(diff(ends) / bins))
  ggplot2::ggplot(points, ggplot2::aes(.data$x)) +
    ggplot2::geom_histogram(
      ggplot2::aes(fill = .data$cluster, weight = !!weight),
      bins = bins, breaks = if (!is.null(step)) seq(ends[[1L]] - 0.5, ends[[2L]] + step, step)
    ) +
    view_axes(view, points)
}

#' @inheritParams plot_rows
#' @return A list of ggplot2 components: the titles, the caption, and scales where the usual ones will not do.
#' @noRd
view_axes <- function(view, points) {
  titles <- short_text(c(view$titles, "Rows")[1:2], 45L, lines = 2L)
  has_panels <- isTRUE(attr(points, "panels") > 1L)
  notes <- attr(points, "notes")
  list(
    ggplot2::labs(x = titles[[1L]], y = titles[[2L]], caption = if (!is.null(notes)) paste(notes, collapse = "\n")),
    axis_scale(ggplot2::scale_x_continuous, view$codings[[1L]], has_panels),
    axis_scale(ggplot2::scale_y_continuous, view$codings[2L][[1L]], has_panels)
  )
}

#' @param scale A function that makes a continuous position scale.
#' @param coding A coding, or `NULL`.
#' @param has_panels Logical: whether the axis stands beside others.
#' @return A scale, or `NULL` for the default one.
#' @noRd
axis_scale <- function(scale, coding, has_panels) {
  guide <- ggplot2::guide_axis(check.overlap = TRUE)
  if (!is.null(coding$levels)) {
    return(scale(breaks = seq_along(coding$levels), labels = short_text(coding$levels, 15L, 2L), guide = guide))
  }
  if (!isTRUE(coding$kind %in% c("date", "time"))) coding <- NULL
  breaks <- function(limits) {
    ticks <- as.double(pretty(decode_numbers(limits, coding), if (is.null(coding)) 4L else 6L))
    # The label of a tick at the edge would run into that of the next panel.
    if (has_panels) ticks[abs(ticks - mean(limits)) < 0.42 * diff(limits)] else ticks
  }
  labels <- if (is.null(coding)) ggplot2::waiver() else function(ticks) format(decode_numbers(ticks, coding))
  if (has_panels || !is.null(coding)) scale(breaks = breaks, labels = labels, guide = guide)
}
