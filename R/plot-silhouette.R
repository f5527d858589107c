#' The silhouette plot
#'
#' A bar for each row, cluster by cluster and widest first, with a line at the mean width. Rows with a negative width
#' are on average nearer to another cluster. Beyond 2,000 rows, a bar stands for a run of neighbouring ranks.
#'
#' @param object,x A result of [rsilhouette()].
#' @param ... For `autoplot()`, must be empty. Given any, `plot()` hands over to [cluster::plot.silhouette()].
#'
#' @return A ggplot, whose data has a row for each bar: its `cluster`, its `width`, and the places `from` and `to`
#'   that it covers. `plot()` draws it, and returns it invisibly.
#'
#' @examples
#' set.seed(1)
#' plot(rsilhouette(rkmeans(iris[, 1:4], centers = 3), iris))
#' @exportS3Method ggplot2::autoplot
autoplot.rsilhouette <- function(object, ...) {
  check_dots_empty(...)
  if (anyNA(object[, "sil_width"])) abort("argument", "There is only one cluster, so there are no widths to draw.")
  widths <- lapply(split(unname(object[, "sil_width"]), as.integer(object[, "cluster"])), sort, decreasing = TRUE)
  sizes <- lengths(widths, use.names = FALSE)
  starts <- cumsum(c(0, sizes + 0.15 * mean(sizes) / max(1, 6 / length(sizes))))[seq_along(sizes)]
  bars <- do.call(rbind, unname(Map(silhouette_bars, widths, starts, ceiling(sizes * min(1, 2000 / nrow(object))))))
  names <- attr(object, "cluster_names")[as.integer(names(widths))] %||% names(widths)
  bars$cluster <- factor(names[findInterval(bars$from, starts)], names)
  average <- mean_width(object)
  error <- if (isTRUE(attr(object, "se") > 0)) sprintf(" (standard error %.2g, from a sample)", attr(object, "se"))
  ggplot2::ggplot(bars) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = 0, xmax = .data$width, ymin = .data$from, ymax = .data$to, fill = .data$cluster)
    ) +
    ggplot2::geom_vline(xintercept = average, linetype = "dashed") +
    ggplot2::scale_y_reverse(
      breaks = starts + sizes / 2, labels = short_text(names, 28L), minor_breaks = NULL,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_fill_manual(values = rep_len(cluster_palette, length(sizes)), guide = "none") +
    ggplot2::labs(x = "Silhouette width", y = "Cluster", subtitle = paste0(sprintf("Mean width %.2f", average), error))
}

#' @rdname autoplot.rsilhouette
#' @export
plot.rsilhouette <- function(x, ...) {
  if (...length() > 0L) NextMethod() else draw(autoplot.rsilhouette(x))
}

#' @param widths Descending double vector: those of one cluster.
#' @param start Number: where its first bar begins.
#' @param count Integer: how many bars to draw. They include the widest and the narrowest.
#' @return A data frame.
#' @noRd
silhouette_bars <- function(widths, start, count) {
  edges <- start + seq(0, length(widths), length.out = count + 1L)
  ranks <- round(seq(1, length(widths), length.out = count))
  list2DF(list(width = widths[ranks], from = edges[-(count + 1L)], to = edges[-1L]))
}
