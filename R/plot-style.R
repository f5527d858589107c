# What all plots share. They set no complete theme, so the user's own applies.

utils::globalVariables(".data")

# Okabe and Ito's colours, which stay apart under the common forms of colour blindness. The weakest come last.
cluster_palette <- c("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555", "#F0E442")

#' A colour for each cluster. Where there are too few, clusters that share one lie far apart.
#' @param positions A matrix with a row for each cluster: where it is drawn.
#' @return A character vector, named by cluster.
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
  stats::setNames(cluster_palette[chosen], seq_len(k))
}

#' @param values A numeric vector.
#' @return The values, stretched to run from 0 to 1. Those that are not finite become 0.
#' @noRd
unit_interval <- function(values) {
  finite <- is.finite(values)
  ends <- if (any(finite)) range(values[finite]) else c(0, 0)
  replace((values - ends[[1L]]) / max(diff(ends), .Machine$double.xmin), !finite, 0)
}

#' Pick the points to draw. Of very many, one is kept in each cell of a fine grid, so outliers always show.
#' @param x,y Double vectors.
#' @param cells Integer: the grid's cells along each axis.
#' @return An integer vector, in an order that puts no cluster on top of the others.
#' @noRd
visible_points <- function(x, y, cells) {
  rows <- which(is.finite(x) & is.finite(y))
  if (length(rows) <= cells^2 / 4) {
    return(rows)
  }
  # Multiples of the golden ratio shuffle the rows without touching the random seed.
  rows <- rows[order((rows * 0.6180339887498949) %% 1)]
  rows[!duplicated(round(cells * unit_interval(x[rows])) * (cells + 1) + round(cells * unit_interval(y[rows])))]
}

#' @param n Integer: how many points a panel has.
#' @return A number: their size.
#' @noRd
point_size <- function(n) {
  max(0.3, min(2, 35 / sqrt(n)))
}

#' @param plot A ggplot.
#' @return The plot, invisibly, once it is drawn.
#' @noRd
draw <- function(plot) {
  print(plot)
  invisible(plot)
}
