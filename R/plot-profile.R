#' A heat map of cluster means
#'
#' A tile's colour is how many of the column's standard deviations a cluster's mean lies from the overall one. With up
#' to ten clusters, each tile also shows the mean in the column's own units.
#'
#' @param object,x A result of [cluster_profile()], or some of its rows and columns. Of more than 40 columns, the 40
#'   that differ most between clusters are drawn.
#' @param ... Must be empty.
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
  columns <- setdiff(names(Filter(is.numeric, unclass(object))), c("cluster", "size"))
  if (!"cluster" %in% names(object) || length(columns) == 0L || nrow(object) == 0L) {
    abort("argument", "The profile needs its column `cluster`, and at least one mean to draw.")
  }
  tiles <- profile_tiles(object, columns, most = 40L)
  drawn <- nlevels(tiles$column)
  reach <- min(3, max(1, abs(tiles$deviation), na.rm = TRUE))
  has_room <- nrow(object) <= 10L
  shows_sizes <- has_room && "size" %in% names(object)
  titles <- as.character(object$cluster)
  if (shows_sizes) titles <- paste0(titles, "\n(", prettyNum(object$size, big.mark = ","), ")")
  numbers <- if (has_room) ggplot2::geom_text(ggplot2::aes(label = tile_text(.data$mean)), size = 3)
  ggplot2::ggplot(tiles, ggplot2::aes(.data$cluster, .data$column)) +
    ggplot2::geom_tile(ggplot2::aes(fill = pmax(-reach, pmin(reach, .data$deviation))), colour = "white") +
    numbers +
    ggplot2::scale_x_discrete(labels = titles, expand = c(0, 0)) +
    ggplot2::scale_y_discrete(limits = rev, expand = c(0, 0)) +
    ggplot2::scale_fill_gradient2(low = "#4393C3", high = "#E08214", limits = c(-reach, reach), na.value = "grey85") +
    ggplot2::labs(
      x = if (shows_sizes) "Cluster (size)" else "Cluster", y = NULL,
      fill = "Standard\ndeviations\nfrom the mean",
      caption = if (drawn < length(columns)) paste("The", drawn, "columns that differ most, of", length(columns))
    )
}

#' @rdname autoplot.rkmeans_profile
#' @export
plot.rkmeans_profile <- function(x, ...) {
  draw(autoplot.rkmeans_profile(x, ...))
}

#' @param profile An object of class `"rkmeans_profile"`.
#' @param columns Character vector: its columns of means.
#' @param most Integer: how many of them to keep.
#' @return A data frame with a row for each tile.
#' @noRd
profile_tiles <- function(profile, columns, most) {
  means <- do.call(rbind, unclass(profile)[columns])
  overall <- attr(profile, "overall")
  overall <- overall[match(columns, rownames(overall)), , drop = FALSE]
  deviations <- (means - overall[, "mean"]) / ifelse(overall[, "sd"] > 0, overall[, "sd"], Inf)
  kept <- sort(utils::head(order(-rowSums(deviations^2, na.rm = TRUE)), most))
  clusters <- as.character(profile$cluster)
  list2DF(list(
    cluster = factor(rep(clusters, each = length(kept)), unique(clusters)),
    column = factor(rep(columns[kept], length(clusters)), columns[kept]),
    mean = as.vector(means[kept, ]), deviation = as.vector(deviations[kept, ])
  ))
}

#' @param means Double vector.
#' @return A character vector with three significant digits, or all before the decimal point.
#' @noRd
tile_text <- function(means) {
  vapply(means, format, "", digits = 3L, big.mark = ",", scientific = 3L)
}
