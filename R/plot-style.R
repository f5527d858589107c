# What all plots share. They set no complete theme, so the user's own applies.

utils::globalVariables(".data")

# Okabe and Ito's colours, which stay apart under the common forms of colour blindness. The weakest come last.
cluster_palette <- c("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555", "#F0E442")

#' A colour for each cluster. Where there are too few, clusters that share one lie far apart.
#' @param positions A matrix with a row for each cluster: where it is drawn.
#' @return A character vector.
#' @noRd
cluster_colours <- function(positions) {
  k <- nrow(positions)
  chosen <- seq_len(k)
  positions <- apply(positions, 2L, unit_interval, simplify = FALSE)
  for (cluster in chosen[-seq_along(cluster_palette)]) {
    earlier <- seq_len(cluster - 1L)
    distances <- Reduce(`+`, lapply(positions, function(along) (along[earlier] - along[[cluster]])^2))
    chosen[[cluster]] <- which.max(tapply(distances, chosen[earlier], min))
  }
  cluster_palette[chosen]
}

#' @param values A numeric vector.
#' @return The values, stretched to run from 0 to 1. Those that are not finite become 0.
#' @noRd
unit_interval <- function(values) {
  finite <- is.finite(values)
  ends <- if (any(finite)) range(values[finite]) else c(0, 0)
  replace((values - ends[[1L]]) / max(diff(ends), .Machine$double.xmin), !finite, 0)
}

#' @param names Character vector: the clusters' names.
#' @return Logical: whether they are short enough to stand among the points. Else numbers do, and a legend explains.
#' @noRd
fit_among_points <- function(names) {
  max(nchar(names)) <= 24L && sum(nchar(names)) <= 200L || identical(names, as.character(seq_along(names)))
}

#' @param positions A matrix with a row for each cluster: where it is drawn.
#' @inheritParams fit_among_points
#' @param aesthetic String: `"colour"` or `"fill"`.
#' @return A scale, with a legend if each cluster has a colour of its own, or if a few numbers need explaining.
#' @noRd
colour_by_cluster <- function(positions, names, aesthetic) {
  k <- length(names)
  is_numbered <- !fit_among_points(names)
  lines <- if (k <= length(cluster_palette) && max(nchar(names)) > 24L) 2L else 1L
  labels <- short_text(if (is_numbered) paste0(seq_len(k), ": ", names) else names, 24L, lines)
  legend <- ggplot2::guide_legend(
    override.aes = if (aesthetic == "colour") list(size = 3, alpha = 1) else list(),
    keyheight = grid::unit(min(3 + 3 * lines, 75 / k), "mm")
  )
  ggplot2::scale_colour_manual(
    values = stats::setNames(cluster_colours(positions), names), aesthetics = aesthetic, breaks = names,
    labels = labels, na.value = if (aesthetic == "colour") "grey35" else "grey75",
    guide = if (k <= length(cluster_palette) || is_numbered && k <= 20L) legend else "none"
  )
}

#' @param plot A ggplot.
#' @return The plot, invisibly, once it is drawn.
#' @noRd
draw <- function(plot) {
  print(plot)
  invisible(plot)
}
