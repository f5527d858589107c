#' A heat map of cluster means
#'
#' A tile's colour is how many of the column's standard deviations a cluster's mean, or its share of a level, lies from
#' that of all rows. Where there is room, each tile also shows the mean in the column's own units. Bars along the top
#' show the clusters' sizes.
#'
#' @param object,x A result of [cluster_profile()], or some of its rows and columns. Of many columns, the clusters take
#'   turns to pick the one that sets them apart most, until there are 30, or one for each.
#' @param ... Must be empty.
#'
#' @details Long names lose their middle. Names that would overlap are left out, so give many clusters a large plot.
#'
#' @return A ggplot, whose data has the columns `cluster`, `column`, `mean` and `deviation`. `plot()` draws it, and
#'   returns it invisibly.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(mtcars[c("hp", "wt")], centers = 3, scale = TRUE)
#' plot(cluster_profile(fit, mtcars))
#' @exportS3Method ggplot2::autoplot
autoplot.rkmeans_profile <- function(object, ...) {
  check_dots_empty(...)
  deviations <- profile_deviations(object)
  if (!"cluster" %in% names(object) || length(deviations) == 0L) {
    abort("argument", "The profile needs its column `cluster`, and at least one mean to draw.")
  }
  k <- nrow(object)
  most <- max(30L, k)
  columns <- if (ncol(deviations) > max(40L, most)) telling_columns(deviations, most) else colnames(deviations)
  clusters <- as.character(object$cluster)
  tiles <- list2DF(list(
    cluster = factor(rep(clusters, each = length(columns)), unique(clusters)),
    column = factor(rep(columns, k), columns),
    mean = as.vector(do.call(rbind, lapply(.subset(object, columns), as.double))),
    deviation = as.vector(t(deviations[, columns]))
  ))
  reach <- min(3, max(1, abs(tiles$deviation), na.rm = TRUE))
  ggplot2::ggplot(tiles, ggplot2::aes(.data$cluster, .data$column)) +
    ggplot2::geom_tile(
      ggplot2::aes(fill = pmax(-reach, pmin(reach, .data$deviation))), colour = "white", linewidth = min(0.3, 3 / k)
    ) +
    tile_numbers(tiles, .subset(object, columns)) +
    profile_axes(levels(tiles$cluster), object[["size"]][!duplicated(clusters)], columns) +
    ggplot2::scale_fill_gradient2(low = "#4393C3", high = "#E08214", limits = c(-reach, reach), na.value = "grey85") +
    ggplot2::labs(
      y = NULL, fill = "Standard\ndeviations\nfrom the\nmean",
      caption = if (length(columns) < ncol(deviations)) {
        paste("The", length(columns), "that set the clusters apart most, of", count_of(ncol(deviations), "column"))
      }
    )
}

#' @rdname autoplot.rkmeans_profile
#' @export
plot.rkmeans_profile <- function(x, ...) {
  draw(autoplot.rkmeans_profile(x, ...))
}

#' @param tiles A data frame with a row for each tile.
#' @param means A list with the profile's columns that are drawn.
#' @return A layer of text, or `NULL` if it would be too small to read.
#' @noRd
tile_numbers <- function(tiles, means) {
  k <- length(means[[1L]])
  if (k > 20L || length(means) > 40L) {
    return(NULL)
  }
  show <- function(values) {
    if (inherits(values, c("Date", "POSIXt"))) {
      return(format(values, "%Y-%m-%d"))
    }
    # Digits far below a column's largest mean are noise.
    largest <- max(abs(as.double(values)), 1e-300, na.rm = TRUE)
    places <- max(0, (if (largest > 1) 2 else 1) - floor(log10(0.999 * largest)))
    format(round(as.double(values), places), big.mark = ",", scientific = 3L, digits = 15L, trim = TRUE)
  }
  tiles$label <- as.vector(do.call(rbind, lapply(means, show)))
  tiles$label[is.na(tiles$mean)] <- ""
  # What fits a tile of a panel about 110 by 90 mm.
  tiles$fitting <- pmin(3, 170 / k / (nchar(tiles$label) + 1), 80 / length(means))
  if (stats::median(tiles$fitting) >= 1.9) {
    tiles <- tiles[tiles$fitting >= 1.2, ]
    size <- pmin(tiles$fitting, stats::median(tiles$fitting))
    ggplot2::geom_text(ggplot2::aes(label = .data$label), tiles, size = size)
  }
}

#' @param clusters,columns Character vectors: the names along each axis.
#' @param sizes Numeric vector, or `NULL`.
#' @return A list of ggplot2 components: both axes, and the bars that show the sizes.
#' @noRd
profile_axes <- function(clusters, sizes, columns) {
  k <- length(clusters)
  counts <- if (!is.null(sizes)) paste0("(", prettyNum(sizes, big.mark = ",", scientific = FALSE), ")")
  titles <- short_text(clusters, max(9L, 48L %/% k), lines = 2L)
  is_level <- k <= 5L || k * (max(nchar(c(clusters, counts))) + 1L) <= 66L
  titles <- trimws(if (is_level) paste(titles, counts, sep = "\n") else paste(short_text(clusters, 18L), counts))
  angle <- if (!is_level) if (k <= 15L) 45 else 90
  top <- length(columns) + 0.6
  height <- max(0.8, length(columns) / 12)
  bars <- if (!is.null(sizes)) {
    ggplot2::annotate(
      "rect",
      xmin = seq_len(k) - 0.4, xmax = seq_len(k) + 0.4, ymin = top, ymax = top + height * sizes / max(sizes, 1),
      fill = "grey55"
    )
  }
  small <- function(count, most) ggplot2::element_text(size = ggplot2::rel(max(0.6, min(1, most / count))))
  list(
    bars,
    ggplot2::scale_x_discrete(
      labels = titles, expand = c(0, 0), guide = ggplot2::guide_axis(check.overlap = TRUE, angle = angle)
    ),
    ggplot2::scale_y_discrete(
      limits = rev, labels = function(names) short_text(names, 28L, lines = if (length(columns) <= 8L) 2L else 1L),
      expand = c(0, 0), guide = ggplot2::guide_axis(check.overlap = TRUE)
    ),
    ggplot2::labs(x = if (is.null(sizes)) "Cluster" else "Cluster (size, also shown by the bars)"),
    ggplot2::theme(axis.text.x = small(k, 25), axis.text.y = small(length(columns), 22))
  )
}
