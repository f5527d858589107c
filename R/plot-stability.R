#' Plot the stability of clusters
#'
#' A point for each cluster's mean Jaccard similarity, on a line that covers the middle 80% of the bootstrap samples.
#' Dashed lines mark where a cluster dissolves and where it holds. Beyond 30 clusters, they are sorted by that mean and
#' run from left to right, and not all are labelled.
#'
#' @param object,x A result of [cluster_stability()].
#' @param ... For `autoplot()`, must be empty. `plot()` passes them to it.
#'
#' @return A ggplot, whose data has the result's columns, and `low` and `high` for the ends of the lines. `plot()` draws
#'   it, and returns it invisibly.
#'
#' @examples
#' set.seed(1)
#' plot(cluster_stability(rkmeans(USArrests, centers = 6, scale = TRUE), USArrests))
#' @exportS3Method ggplot2::autoplot
autoplot.rkmeans_stability <- function(object, ...) {
  check_dots_empty(...)
  samples <- attr(object, "samples")
  if (is.null(samples) || !all(c("cluster", "jaccard", "verdict") %in% names(object)) || all(is.na(object$jaccard))) {
    abort("argument", "`object` must be a result of `cluster_stability()`, with all its columns and some rows.")
  }
  points <- tidy.rkmeans_stability(object)[!is.na(object$jaccard), ]
  ends <- apply(samples[as.character(points$cluster), , drop = FALSE], 1L, stats::quantile, c(0.1, 0.9), na.rm = TRUE)
  points[c("low", "high")] <- list(unname(ends[1L, ]), unname(ends[2L, ]))
  is_many <- nrow(points) > 30L
  clusters <- as.character(points$cluster)
  places <- if (is_many) clusters[order(-points$jaccard)] else rev(clusters)
  shapes <- c(holds = 16L, doubtful = 17L, dissolves = 15L)
  colours <- stats::setNames(cluster_palette[c(1L, 2L, 6L)], names(shapes))
  plot <- ggplot2::ggplot(points, ggplot2::aes(.data$cluster, .data$jaccard, colour = .data$verdict)) +
    ggplot2::geom_hline(yintercept = jaccard_limits, linetype = "dashed", colour = "grey50") +
    ggplot2::geom_linerange(ggplot2::aes(ymin = .data$low, ymax = .data$high), alpha = 0.5, show.legend = FALSE) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$verdict), size = if (is_many) 1.5 else 2.8) +
    ggplot2::scale_x_discrete(
      limits = places, breaks = places[seq(1L, length(places), if (is_many) ceiling(length(places) / 34) else 1L)],
      labels = function(names) short_text(names, if (is_many) 16L else 32L),
      guide = ggplot2::guide_axis(angle = if (is_many) 90 else 0)
    ) +
    ggplot2::scale_y_continuous(limits = c(0, 1)) +
    ggplot2::scale_colour_manual(NULL, values = colours, breaks = names(colours)) +
    ggplot2::scale_shape_manual(NULL, values = shapes, breaks = names(shapes)) +
    ggplot2::labs(
      x = if (is_many) "Cluster, from the most stable" else "Cluster", y = "Jaccard similarity",
      caption = paste("Mean and middle 80% of", count_of(ncol(samples), "bootstrap sample"))
    ) +
    ggplot2::theme(legend.position = "top")
  if (is_many) plot + ggplot2::theme(panel.grid.major.x = ggplot2::element_blank()) else plot + ggplot2::coord_flip()
}

#' @rdname autoplot.rkmeans_stability
#' @export
plot.rkmeans_stability <- function(x, ...) {
  draw(autoplot.rkmeans_stability(x, ...))
}
