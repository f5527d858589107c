# An algorithm step by step, from a fit's history.

#' @param fit An object of class `"rkmeans"`.
#' @param view A view.
#' @return A list: `centers`, from `center_points()`, with their `iteration`; `labels`, a matrix with a column for each
#'   iteration; and `seeds`, a matrix in the order drawn.
#' @noRd
recorded_course <- function(fit, view) {
  history <- fit[["history"]] %||% abort("argument", "This fit has no history.", hint = "Fit it with `history = TRUE`.")
  if (is.null(view$place)) {
    abort("columns", "The course of a fit can only be drawn on clustered columns, with the values that were clustered.")
  }
  coordinates <- do.call(cbind, unname(history$centers[-(1:2)]))
  centers <- center_points(view$place(coordinates), history$centers$cluster, nrow(fit$centers))
  centers$iteration <- history$centers$iteration
  list(
    centers = centers, labels = matrix(history$labels$cluster, length(fit$cluster)),
    seeds = coordinates[centers$iteration == 0L, , drop = FALSE]
  )
}

#' @param steps As the user gave it.
#' @param first,last Integers: the steps that there are.
#' @return An ascending integer vector.
#' @noRd
check_steps <- function(steps, first, last) {
  if (is.null(steps)) {
    later <- as.integer(round(seq(first + 5L, last, length.out = 4L)))
    return(if (last - first < 9L) first:last else c(first + 0:4, later))
  }
  if (!is.numeric(steps) || length(steps) == 0L) abort_argument("steps", "whole numbers", steps)
  sort(unique(vapply(steps, check_count, 0L, first, last, "steps")))
}

#' Repeat a data frame's rows in panels
#' @param frame A data frame.
#' @param rows List with an integer vector for each panel.
#' @param titles Character vector.
#' @return A data frame, with the factor `step`.
#' @noRd
in_panels <- function(frame, rows, titles) {
  panels <- list2DF(lapply(frame, `[`, unlist(rows)))
  panels$step <- factor(rep(titles, lengths(rows)), titles)
  structure(panels, of = attr(frame, "of"))
}

#' @param view A view.
#' @param course A list from `recorded_course()`.
#' @param titles Character vector.
#' @return A data frame with the same rows to draw in each panel.
#' @noRd
panel_points <- function(view, course, titles) {
  points <- view_points(view, which(!is.na(course$labels[, 1L])), cells = 100L)
  in_panels(points, rep(list(seq_len(nrow(points))), length(titles)), titles)
}

#' @inheritParams panel_points
#' @inheritParams check_steps
#' @return A ggplot.
#' @noRd
plot_history <- function(view, course, steps) {
  k <- nrow(course$seeds)
  steps <- check_steps(steps, 0L, ncol(course$labels) - 1L)
  moved <- colSums(course$labels[, steps + 1L, drop = FALSE] != course$labels[, pmax(steps, 1L)], na.rm = TRUE)
  # The first iteration may only take the means of the rows that the seeds drew to them.
  changes <- ifelse(steps == 1L & moved == 0L, "first means", paste(vapply(moved, count_of, "", "row"), "moved"))
  titles <- ifelse(steps == 0L, "Seeds", paste0("Iteration ", steps, "\n", changes))
  points <- panel_points(view, course, titles)
  points$cluster <- cluster_factor(course$labels[cbind(points$row, steps[points$step] + 1L)], k)
  centers <- function(relation) {
    in_panels(course$centers, lapply(steps, function(step) which(relation(course$centers$iteration, step))), titles)
  }
  paths <- centers(function(iteration, step) iteration <= step & step > 0L)
  plot_points(view, points, ggplot2::aes(colour = .data$cluster)) +
    ggplot2::geom_path(ggplot2::aes(group = .data$cluster), paths, colour = "black", linewidth = 0.4) +
    center_layers(centers(`==`), k, size = 2.4) +
    colour_by_cluster(view$centers) +
    ggplot2::facet_wrap("step")
}

#' @inheritParams plot_history
#' @param fit An object of class `"rkmeans"`.
#' @param data The user's data.
#' @return A ggplot.
#' @noRd
plot_seeds <- function(view, course, fit, data, steps) {
  steps <- check_steps(steps, 1L, nrow(course$seeds))
  titles <- vapply(steps, count_of, "", "seed")
  points <- panel_points(view, course, titles)
  rows <- sort(unique(points$row))
  remoteness <- seed_remoteness(fit, data, course$seeds, rows)
  points$remoteness <- remoteness[cbind(match(points$row, rows), steps[points$step])]
  drawn <- in_panels(course$centers, lapply(steps, seq_len), titles)
  plot_points(view, points, ggplot2::aes(colour = .data$remoteness)) +
    center_layers(drawn, nrow(course$seeds), size = 2.4, is_ringed = FALSE) +
    ggplot2::scale_colour_viridis_c(direction = -1, end = 0.9, limits = 0:1, breaks = 0:1, labels = c("0", "most")) +
    ggplot2::labs(colour = "Squared distance\nto nearest seed") +
    ggplot2::facet_wrap("step")
}

#' @inheritParams plot_seeds
#' @param seeds A matrix, in the fit's units.
#' @param rows Ascending integer vector.
#' @return A matrix with a column for each seed: the rows' squared distances from the seeds so far, as shares of the
#'   greatest.
#' @noRd
seed_remoteness <- function(fit, data, seeds, rows) {
  aligned <- fit_for_data(fit, data)
  table <- clustered_table(aligned, data)
  table$rows <- rows
  seeds <- to_engine_units(to_data_units(seeds, aligned$details$conversion), table)
  distances <- call_rust("centre_distances", table, seeds, NULL)
  for (seed in seq_len(nrow(seeds))[-1L]) distances[, seed] <- pmin(distances[, seed], distances[, seed - 1L])
  sweep(distances, 2L, pmax(apply(distances, 2L, max), .Machine$double.xmin), "/")^2
}
