#' Plot the measures of a sweep over k
#'
#' A panel for each measure, with the k that it suggests marked. Bars show one standard error either way, and a
#' dotted line the prediction strength from which clusters count as stable.
#'
#' @param object,x A result of [choose_k()].
#' @param measures Character vector or `NULL`: the measures to draw, of those that the sweep has.
#' @param ... For `autoplot()`, must be empty. `plot()` passes them to it.
#'
#' @return A ggplot, whose data has the columns `measure`, `k`, `value`, `se` and `suggested`. `plot()` draws it, and
#'   returns it invisibly.
#'
#' @examples
#' set.seed(1)
#' sweep <- choose_k(faithful, k = 1:8, scale = TRUE)
#' plot(sweep)
#' ggplot2::autoplot(sweep, measures = "wss") + ggplot2::labs(title = "The elbow")
#' @exportS3Method ggplot2::autoplot
autoplot.rkmeans_sweep <- function(object, measures = NULL, ...) {
  check_dots_empty(...)
  curves <- Filter(function(curve) length(curve$k) > 0L, sweep_curves(object))
  measures <- if (is.null(measures)) names(curves) else check_measures(measures)
  lacking <- setdiff(measures, names(curves))
  if (length(lacking) > 0L) abort("argument", "The sweep has no values of ", enumerate(lacking, '"'), " to draw.")
  if (length(measures) == 0L) abort("argument", "The sweep has no values to draw.")
  plot_curves(curves[measures])
}

#' @param curves A list like that of `sweep_curves()`.
#' @return A ggplot with a panel for each.
#' @noRd
plot_curves <- function(curves) {
  points <- do.call(rbind, lapply(unname(curves), function(curve) {
    data.frame(
      measure = factor(curve$title), k = curve$k, value = curve$values, se = curve$errors %||% NA_real_,
      suggested = curve$k %in% curve$suggested
    )
  }))
  k <- unique(points$k)
  joined <- points[points$measure %in% points$measure[duplicated(points$measure)], ]
  suggested <- points[points$suggested, ]
  limit <- data.frame(measure = unique(points$measure[points$measure == sweep_measures$stability$title]))
  ggplot2::ggplot(points, ggplot2::aes(.data$k, .data$value)) +
    (if (nrow(limit) > 0L) ggplot2::geom_hline(ggplot2::aes(yintercept = least_strength), limit, linetype = "dotted")) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$k), suggested, colour = "#D55E00", linetype = "dashed") +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$value - .data$se, ymax = .data$value + .data$se), points[!is.na(points$se), ],
      colour = cluster_palette[[1L]]
    ) +
    ggplot2::geom_line(data = joined, colour = cluster_palette[[1L]]) +
    ggplot2::geom_point(colour = cluster_palette[[1L]], size = min(1.8, 10 / sqrt(length(k)))) +
    ggplot2::geom_point(data = suggested, colour = "#D55E00", shape = 1L, size = 4.5, stroke = 1) +
    ggplot2::scale_x_continuous(breaks = if (length(k) <= 20L) k else pretty(k, 10L), minor_breaks = NULL) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(0.1)) +
    ggplot2::facet_wrap("measure", ncol = if (length(curves) > 3L) 2L else 1L, scales = "free_y") +
    ggplot2::labs(x = "Number of clusters, k", y = NULL, caption = sweep_caption(curves))
}

#' @param curves A list from `sweep_curves()`.
#' @return A string that says what the circles mean, or `NULL` if there are none.
#' @noRd
sweep_caption <- function(curves) {
  doubts <- vapply(Filter(function(curve) !is.na(curve$suggested), curves), `[[`, "", "doubt")
  lines <- c(
    if (length(doubts) > 0L) "Circled: the suggested k",
    if ("gentle" %in% doubts) "There is no clear elbow, only a gentle one",
    if ("end" %in% doubts) "A best value lies at the end of the range, so try a wider one"
  )
  if (!is.null(lines)) paste(lines, collapse = "\n")
}

#' @rdname autoplot.rkmeans_sweep
#' @export
plot.rkmeans_sweep <- function(x, ...) {
  draw(autoplot.rkmeans_sweep(x, ...))
}
