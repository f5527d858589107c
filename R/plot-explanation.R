#' Plot what sets each cluster apart
#'
#' A panel for each cluster, with a bar for each finding, strongest first. Pale bars are columns that were not clustered
#' on.
#'
#' @param object,x A result of [explain_clusters()], or some of its rows.
#' @param clusters Vector or `NULL`: the names or numbers of the clusters to draw. By default the first 12.
#' @param ... For `autoplot()`, must be empty. `plot()` passes them to it.
#'
#' @return A ggplot, whose data has the result's columns, and each bar's `label` and `place`. `plot()` draws it, and
#'   returns it invisibly.
#'
#' @examples
#' set.seed(1)
#' plot(explain_clusters(rkmeans(iris[, 1:4], centers = 3, scale = TRUE), iris))
#' @exportS3Method ggplot2::autoplot
autoplot.rkmeans_explanation <- function(object, clusters = NULL, ...) {
  check_dots_empty(...)
  if (!all(explanation_columns %in% names(object))) {
    abort("argument", "`object` must be a result of `explain_clusters()`, with all its columns.")
  }
  present <- levels(droplevels(object$cluster))
  drawn <- if (is.null(clusters)) utils::head(present, 12L) else pick_clusters(clusters, levels(object$cluster))
  bars <- tidy.rkmeans_explanation(object)[object$cluster %in% drawn, ]
  if (nrow(bars) == 0L) abort("argument", "Nothing sets the clusters apart, so there is nothing to draw.")
  across <- findInterval(length(drawn), c(1L, 4L, 9L))
  bars$label <- finding_labels(bars$column, bars$level, c(36L, 24L, 17L)[[across]])
  titles <- stats::setNames(short_text(drawn, c(50L, 24L, 14L)[[across]], lines = 2L), drawn)
  fills <- c(`FALSE` = cluster_palette[[1L]], `TRUE` = cluster_palette[[6L]])
  bars$place <- factor(seq_len(nrow(bars)), rev(seq_len(nrow(bars))))
  caption <- c(
    if (!all(bars$clustered)) "Pale: not clustered on",
    if (is.null(clusters) && length(present) > 12L) {
      paste0("The first 12 of ", count_of(length(present), "cluster"), ": `clusters` picks others")
    }
  )
  ggplot2::ggplot(bars, ggplot2::aes(.data$effect, .data$place, fill = .data$effect > 0, alpha = .data$clustered)) +
    ggplot2::geom_col(width = 0.75, orientation = "y") +
    ggplot2::geom_vline(xintercept = 0, colour = "grey40") +
    ggplot2::facet_wrap("cluster", ncol = across, scales = "free_y", labeller = ggplot2::as_labeller(titles)) +
    ggplot2::scale_x_continuous(n.breaks = if (across > 1L) 4L, guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::scale_y_discrete(labels = stats::setNames(bars$label, bars$place)) +
    ggplot2::scale_fill_manual(values = fills, guide = "none") +
    ggplot2::scale_alpha_manual(values = c(`FALSE` = 0.4, `TRUE` = 1), guide = "none") +
    ggplot2::labs(
      x = "Standard deviations from the overall mean", y = NULL,
      caption = if (!is.null(caption)) paste(caption, collapse = "\n")
    ) +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

#' @rdname autoplot.rkmeans_explanation
#' @export
plot.rkmeans_explanation <- function(x, ...) {
  draw(autoplot.rkmeans_explanation(x, ...))
}

#' @param clusters As the user gave them.
#' @param names Character vector: the names of all clusters.
#' @return A character vector: the names of those.
#' @noRd
pick_clusters <- function(clusters, names) {
  at <- if (is.atomic(clusters)) match(clusters, if (is.numeric(clusters)) seq_along(names) else names)
  if (length(at) == 0L || anyNA(at)) {
    hint <- paste0("The clusters are ", enumerate(names, '"'), ".")
    abort_argument("clusters", "names or numbers of clusters", clusters, hint)
  }
  names[unique(at)]
}

#' @param columns,levels Character vectors. A number has the level `NA`.
#' @param width Integer: the most characters.
#' @return A character vector, in which a long column leaves room for its level.
#' @noRd
finding_labels <- function(columns, levels, width) {
  has_level <- !is.na(levels)
  labels <- short_text(columns, width)
  room <- max(width %/% 2L - 1L, width - 2L - max(0L, nchar(levels[has_level])))
  labels[has_level] <- short_text(columns[has_level], room)
  for (own in split(which(has_level), columns[has_level])) {
    labels[own] <- paste0(labels[own], ": ", short_text(levels[own], width - 2L - nchar(labels[[own[[1L]]]])))
  }
  labels
}
