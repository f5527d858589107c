# An algorithm step by step, from a fit's history.

#' @param fit A list from `as_fit()`.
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
  labels <- matrix(history$labels$cluster, length(fit$cluster))
  iteration <- history$centers$iteration
  positions <- view$place(coordinates)
  for (step in if (view_shrinks(view, fit)) seq_len(max(iteration))) {
    own <- iteration == step
    positions[own, ] <- mean_points(view, labels[, step + 1L], sum(own))[history$centers$cluster[own], ]
  }
  list(
    centers = cbind(center_points(positions, history$centers$cluster, fit), iteration), labels = labels,
    seeds = coordinates[iteration == 0L, , drop = FALSE]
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
#' @param titles Character vector.
#' @param rows List with an integer vector for each panel.
#' @return A data frame, with the factor `step`.
#' @noRd
in_panels <- function(frame, titles, rows = rep(list(seq_len(nrow(frame))), length(titles))) {
  panels <- list2DF(lapply(frame, `[`, unlist(rows)))
  panels$step <- factor(rep(titles, lengths(rows)), titles)
  structure(panels, notes = attr(frame, "notes"), weight = attr(frame, "weight"), panels = length(titles))
}

#' @param k Integer: the number of clusters.
#' @return A number: the size of a centre's mark in one of several panels, where it must leave the rows in sight.
#' @noRd
panel_mark <- function(k) {
  max(0.5, min(2, 6 / sqrt(k)))
}

#' @inheritParams plot_clusters
#' @inheritParams check_steps
#' @return A ggplot.
#' @noRd
plot_history <- function(view, rows, text, taken, steps) {
  fit <- rows$fit
  course <- recorded_course(fit, view)
  last <- ncol(course$labels) - 1L
  steps <- check_steps(steps, 0L, last)
  labels_at <- function(step) replace(course$labels[, step + 1L], is.na(course$labels[, step + 1L]), 0L)
  moved <- vapply(steps, function(step) sum(labels_at(step) != labels_at(max(0L, step - 1L))), 0L)
  # The first iteration may only take the means of the rows that the seeds drew to them.
  changes <- ifelse(steps == 1L & moved == 0L, "first means", paste(vapply(moved, count_of, "", "row"), "moved"))
  titles <- step_titles(fit, last)[steps + 1L]
  titles[steps > 0L] <- paste0(titles, "\n", changes)[steps > 0L]
  points <- in_panels(view_points(view, rows, text, length(steps)), titles)
  points$cluster <- named_factor(course$labels[cbind(points$row, steps[points$step] + 1L)], fit)
  centers <- function(is_shown) {
    in_panels(course$centers, titles, lapply(steps, function(step) which(is_shown(course$centers$iteration, step))))
  }
  # The search moves whole centres, which then have no path but a leap.
  refined <- last - has_searched(fit)
  size <- panel_mark(nrow(fit$centers))
  path <- function(is_shown, ...) {
    ggplot2::geom_path(ggplot2::aes(y = .data$y, group = .data$cluster), centers(is_shown), linewidth = size / 4, ...)
  }
  plot_rows(view, points, fit) +
    path(function(iteration, step) iteration <= step & step > 0L & step <= refined) +
    path(function(iteration, step) iteration >= refined & step > refined, linetype = "22") +
    center_layers(centers(`==`), taken, size) +
    ggplot2::facet_wrap("step")
}

#' @inheritParams plot_history
#' @return A ggplot.
#' @noRd
plot_seeds <- function(view, rows, text, taken, steps) {
  course <- recorded_course(rows$fit, view)
  steps <- check_steps(steps, 1L, nrow(course$seeds))
  titles <- vapply(steps, count_of, "", "seed")
  points <- view_points(view, rows, text, length(steps))
  remoteness <- seed_remoteness(rows, course$seeds[seq_len(max(steps)), , drop = FALSE], points$row)
  points <- in_panels(points, titles)
  points$remoteness <- as.vector(remoteness[, steps])
  is_squared <- fit_distance(rows$fit) %in% squared_distances
  loss <- paste(if (is_squared) "Squared distance" else "Distance", "to nearest seed")
  # With one column there is an axis to spare.
  if (length(view$titles) == 1L) {
    view$titles[[2L]] <- paste(loss, "(1 is the most)")
    points$y <- points$remoteness
  }
  attr(points, "notes") <- c(attr(points, "notes"), "Red: the newest seed")
  drawn <- in_panels(course$centers, titles, lapply(steps, seq_len))
  fill <- ifelse(sequence(steps) == rep(steps, steps), "#E4002B", "black")
  plot_points(view, points, "remoteness") +
    center_layers(drawn, taken, max(1.2, 1.3 * panel_mark(max(steps))), fill) +
    # Colours change fastest near 0, or one outlier would leave all other rows the same shade.
    ggplot2::scale_colour_viridis_c(
      direction = -1, end = 0.9, values = (0:5 / 5)^2, limits = 0:1, breaks = 0:1, labels = c("0", "most")
    ) +
    ggplot2::labs(colour = sub(" to", "\nto", loss)) +
    ggplot2::facet_wrap("step")
}

#' @param rows A list from `labelled_rows()`.
#' @param seeds A matrix, in the fit's units.
#' @param shown Integer vector: some of the rows.
#' @return A matrix with a column for each seed: those rows' losses at the seeds so far, as shares of the greatest.
#' @noRd
seed_remoteness <- function(rows, seeds, shown) {
  fit <- rows$aligned
  table <- clustered_table(fit, rows$data)
  table$rows <- sort(shown)
  seeds <- to_engine_units(to_data_units(seeds, fit$details$conversion), table)
  distances <- pmax(call_rust("centre_distances", table, seeds, NULL)[rank(shown), , drop = FALSE], 0)
  for (seed in seq_len(nrow(seeds))[-1L]) distances[, seed] <- pmin(distances[, seed], distances[, seed - 1L])
  as_losses(sweep(distances, 2L, pmax(apply(distances, 2L, max), .Machine$double.xmin), "/"), fit)
}
