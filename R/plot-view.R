# A view puts rows and centres in a plane. It is a list of:
#   points, centers   two-column matrices, where the second is 0 if there is one axis
#   titles, codings   for each axis its title, and the coding of its dates or levels, or NULL
#   project, place    functions that take any centres there, from the data's units and from the fit's; or NULL
#   incomplete        the rows that have a missing cell filled in, or NULL
#   directions        for components, a two-column matrix of where a row moves as each column grows by its spread

#' @param rows A list from `labelled_rows()`.
#' @param columns As the user gave it.
#' @param needs_centers Logical: whether any centres must have a place, even if rows then cannot be drawn as they are.
#' @return A view.
#' @noRd
new_view <- function(rows, columns, needs_centers) {
  fit <- rows$aligned %||% rows$fit
  view <- if (is.null(columns)) default_view(fit, rows) else column_view(fit, rows, columns, needs_centers)
  if (!is.null(rows$aligned) && !is.null(view$project) && fit_distance(fit) != "other") {
    view$place <- function(centers) view$project(to_data_units(centers, fit$details$conversion))
  }
  is_at_means <- is.null(view$place) || view_shrinks(view, fit)
  view$centers <- if (is_at_means) mean_points(view, fit$cluster, nrow(fit$centers)) else view$project(fit$centers)
  view
}

#' In many columns, a centre of unit length lies far outside its rows, whose mean has the same direction
#' @param view A view.
#' @inheritParams default_view
#' @return Logical: whether centres are drawn at those means.
#' @noRd
view_shrinks <- function(view, fit) {
  fit_distance(fit) == "cosine" && !is.null(view$directions)
}

#' @inheritParams view_shrinks
#' @param labels Integer vector.
#' @param k Integer.
#' @return A two-column matrix: the mean of each cluster's points.
#' @noRd
mean_points <- function(view, labels, k) {
  matrix(apply(view$points, 2L, tapply, cluster_factor(labels, k), mean, na.rm = TRUE), ncol = 2L)
}

#' The clustered columns if there are one or two, and else their leading components
#' @param fit A list from `as_fit()`, with the labels of the rows.
#' @inheritParams new_view
#' @return A view, so far without centres.
#' @noRd
default_view <- function(fit, rows) {
  compared <- compared_rows(fit, rows)
  width <- ncol(fit$centers)
  if (width > 2L) component_view(fit, compared, rows$argument == "newdata") else clustered_view(fit, compared, 1:width)
}

#' The rows that have a label or were trimmed, as the fit compares them with its centres
#' @inheritParams default_view
#' @return A list of their `table`; their `values`, a matrix in the data's units which may be sparse; and the numbers of
#'   those that were `incomplete`.
#' @noRd
compared_rows <- function(fit, rows) {
  table <- rows$table %||% table_for(fit, rows$data, rows$argument)
  table[c("rows", "row_names")] <- list(NULL)
  unusable <- if (ignores_size(fit)) unmeasurable_rows(table)
  table <- drop_incomplete(table, also = c(unusable, setdiff(which(is.na(fit$cluster)), fit$trimmed)))
  if (rows_in_use(table) == 0L) {
    check_complete(table, hint = NULL)
    abort("data", "No row of `", rows$argument, "` can be measured, so there is nothing to draw.")
  }
  values <- if (table$sparse) table_sparse_matrix(table) else table_matrix(table)
  used <- table$rows %||% seq_len(table$height)
  holes <- NULL
  if (isTRUE(fit$details$by_cells)) {
    holes <- if (table$sparse) Matrix::which(is.na(values), TRUE) else which(!is.finite(values), arr.ind = TRUE)
    # A cell goes where its row's cluster lies, or to the mean if the row was trimmed.
    places <- rbind(fit$centers, colSums(fit$centers * proportions(fit$size)))
    labels <- fit$cluster[used[holes[, 1L]]]
    values[holes] <- places[cbind(replace(labels, is.na(labels), nrow(places)), holes[, 2L])]
  } else if (ignores_size(fit) && table$sparse) {
    stretched <- values %*% Matrix::Diagonal(table$width, 1 / (table$scale %||% 1))
    sums <- Matrix::rowSums(abs(stretched))
    sizes <- if (fit_distance(fit) == "cosine") sums * sqrt(Matrix::rowSums((stretched / sums)^2)) else sums
    values@x <- values@x / sizes[values@i + 1L]
  } else if (ignores_size(fit)) {
    values <- to_engine_units(values, table)
    # The first division keeps the squares within range.
    values <- to_data_units(as_compared(values / rowSums(abs(values)), fit_distance(fit)), table)
  }
  list(table = table, values = values, incomplete = unique(used[holes[, 1L]]))
}

#' @inheritParams default_view
#' @return Logical: whether its distance is the same for a row and any multiple of it.
#' @noRd
ignores_size <- function(fit) {
  fit_distance(fit) %in% c("cosine", distribution_distances)
}

#' @inherit default_view
#' @param compared A list from `compared_rows()`.
#' @param position Integer vector: one or two of the clustered columns.
#' @noRd
clustered_view <- function(fit, compared, position) {
  names <- feature_names(fit$centers)[position]
  codings <- Filter(function(coding) coding$kind != "levels", fit$details$encoding$codings)
  state <- if (ignores_size(fit)) if (fit_distance(fit) == "cosine") " (rows at unit length)" else " (share of the row)"
  values <- for_all_rows(as.matrix(compared$values[, position, drop = FALSE]), compared$table)
  view <- plane_view(values, paste0(names, state), lapply(names, function(name) codings[[name]]), position)
  if (length(compared$incomplete) > 0L) {
    view$incomplete <- unique(unlist(missing_rows(compared$table)[position]))
    # A histogram would pile them up at the centres.
    if (length(position) == 1L) view$points[view$incomplete, ] <- NA
  }
  view
}

#' @inherit default_view
#' @noRd
column_view <- function(fit, rows, columns, needs_centers) {
  data <- rows$data
  table <- if (is.data.frame(data)) numeric_table(data, rows$argument) else as_table(data, rows$argument)
  names <- table$names %||% if (!is.data.frame(data)) paste0("x", seq_len(table$width))
  by_position <- if (is.data.frame(data)) names(data) else names
  if (is.numeric(columns) && all(columns %in% seq_along(by_position))) columns <- by_position[columns]
  if (!is.character(columns) || !length(columns) %in% 1:2) {
    abort_argument("columns", "the names or positions of one or two columns", columns)
  }
  is_unnamed <- is.null(colnames(fit$centers)) || !is.data.frame(data) && is.null(table$names)
  clustered <- if (is_unnamed) names else colnames(fit$centers)
  position <- if (length(clustered) == ncol(fit$centers)) match(columns, clustered) else NA
  is_as_fitted <- isTRUE(fit$details$by_cells) || needs_centers && ignores_size(fit)
  if (!anyNA(position) && is_as_fitted && !is.null(rows$aligned)) {
    return(clustered_view(fit, compared_rows(fit, rows), position))
  }
  axes <- lapply(columns, function(name) {
    if (name %in% names) list(values = column_of(table, match(name, names))) else other_axis(fit, rows, name)
  })
  values <- do.call(cbind, lapply(axes, function(axis) as.double(axis$values)))
  codings <- lapply(axes, function(axis) if (!is.null(axis$kind)) axis[names(axis) != "values"])
  plane_view(values, columns, codings, if (ignores_size(fit)) NA else position)
}

#' @param data A data frame.
#' @param argument String: its name in messages.
#' @return A table of its numeric and logical columns, or `NULL` if it has none.
#' @noRd
numeric_table <- function(data, argument) {
  columns <- Filter(is_numbers, plain_columns(data))
  if (length(columns) > 0L) as_table(new_tibble(columns, nrow(data)), argument)
}

#' @param table A table.
#' @param j Integer.
#' @return A double vector: that column, for all rows.
#' @noRd
column_of <- function(table, j) {
  table[c("columns", "names", "width", "rows")] <- list((table$columns %||% seq_len(table$width))[[j]], NULL, 1L, NULL)
  as.vector(table_matrix(table))
}

#' @inheritParams default_view
#' @param name String: a column of dates or levels, or one that the fit computes, such as `log(income)`.
#' @return A list with its `values`, and any coding.
#' @noRd
other_axis <- function(fit, rows, name) {
  values <- if (is.data.frame(rows$data)) plain_columns(rows$data)[[name]]
  if (is.null(values) && !is.null(fit$details$encoding) && name %in% colnames(fit$centers)) {
    table <- rows$table %||% table_for(fit, rows$data, rows$argument)
    return(list(values = column_of(table, match(name, colnames(fit$centers)))))
  }
  (if (!is.null(values)) coded_column(values, name, fit)) %||%
    abort("columns", "`", rows$argument, "` has no column `", name, "` of numbers, dates or levels that recur.")
}

#' @param values A matrix with one or two columns.
#' @param titles Character vector: their names.
#' @param codings A list with the coding of each, or `NULL`.
#' @param position Integer vector: where they are among the clustered columns, or `NA`.
#' @return A view, so far without centres.
#' @noRd
plane_view <- function(values, titles, codings, position) {
  if (ncol(values) == 1L) {
    values <- cbind(values, 0)
  } else {
    # Rows of one level would hide each other. Multiples of these two numbers fill a square evenly.
    for (j in which(vapply(codings, function(coding) !is.null(coding$levels), NA))) {
      values[, j] <- values[, j] + 0.6 * ((seq_len(nrow(values)) * c(0.7548777, 0.5698403)[[j]]) %% 1 - 0.5)
    }
  }
  project <- function(centers) cbind(centers[, position, drop = FALSE], if (length(position) == 1L) 0)
  list(points = unname(values), titles = titles, codings = codings, project = if (!anyNA(position)) project)
}
