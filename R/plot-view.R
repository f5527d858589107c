# A view puts rows and centres in a plane: `points` and `centers` are two-column matrices, `titles` name the axes, and
# `project` takes any centres there from the data's units, as `place` does from the fit's, where that is possible.

#' @param fit An object of class `"kmeans"`.
#' @param data The user's data, with a row for each label.
#' @param columns As the user gave it.
#' @return A view.
#' @noRd
new_view <- function(fit, data, columns) {
  aligned <- fit_for_data(fit, data)
  if (!has_plain_centers(fit) && fit_distance(fit) != "jaccard") aligned <- NULL
  view <- if (is.null(columns)) default_view(aligned %||% fit, data) else column_view(fit, data, columns)
  if (!is.null(aligned) && !is.null(view$project)) {
    view$centers <- view$project(aligned$centers)
    view$place <- function(centers) view$project(to_data_units(centers, aligned$details$conversion))
  } else {
    clusters <- cluster_factor(fit$cluster, nrow(fit$centers))
    view$centers <- matrix(apply(view$points, 2L, tapply, clusters, mean, na.rm = TRUE), ncol = 2L)
  }
  view
}

#' The clustered columns if there are one or two, and else their first principal components
#' @inheritParams new_view
#' @return A view, so far without centres.
#' @noRd
default_view <- function(fit, data) {
  table <- clustered_table(fit, data)
  if (table$width > 2L) {
    return(component_view(fit, table))
  }
  table["rows"] <- list(NULL)
  plane_view(table_matrix(table), feature_names(fit$centers), seq_len(table$width))
}

#' @inherit default_view
#' @noRd
column_view <- function(fit, data, columns) {
  table <- numeric_table(data, colnames(fit$centers))
  names <- table$names %||% paste0("x", seq_len(table$width))
  by_position <- if (is.data.frame(data)) names(data) else names
  if (is.numeric(columns) && all(columns %in% seq_along(by_position))) columns <- by_position[columns]
  if (!is.character(columns) || !length(columns) %in% 1:2) {
    abort_argument("columns", "the names or positions of one or two columns", columns)
  }
  if (!all(columns %in% names)) {
    abort("columns", "`data` has no numeric column ", enumerate(setdiff(columns, names)), ".")
  }
  clustered <- if (is.null(colnames(fit$centers)) || is.null(table$names)) names else colnames(fit$centers)
  table[c("columns", "names", "width")] <- list(match(columns, names), columns, length(columns))
  position <- if (length(clustered) == ncol(fit$centers)) match(columns, clustered) else NA
  plane_view(table_matrix(table), columns, position)
}

#' @param values A matrix with one or two columns. One column is drawn against the row number.
#' @param titles Character vector: their names.
#' @param position Integer vector: where they are among the clustered columns, or `NA`.
#' @return A view, so far without centres.
#' @noRd
plane_view <- function(values, titles, position) {
  height <- nrow(values)
  project <- function(centers) cbind(centers[, position, drop = FALSE], if (length(position) == 1L) (height + 1) / 2)
  if (ncol(values) == 1L) values <- cbind(values, seq_len(height))
  list(points = unname(values), titles = c(titles, "Row")[1:2], project = if (!anyNA(position)) project)
}

#' The first two principal components of the data as the fit sees it
#' @inheritParams new_view
#' @param table A table from `clustered_table()`.
#' @return A view, so far without centres.
#' @noRd
component_view <- function(fit, table) {
  table <- drop_incomplete(table)
  if (rows_in_use(table) == 0L) check_complete(table, hint = NULL)
  table$row_names <- NULL
  values <- if (table$sparse) table_sparse_matrix(table) else table_matrix(table)
  if (isTRUE(fit$details$by_cells)) values <- fill_holes(values, fit)
  center <- if (table$sparse) Matrix::colMeans(values) else colMeans(values)
  scale <- table$scale %||% rep(1, table$width)
  if (table$sparse) {
    values <- values %*% Matrix::Diagonal(x = 1 / scale)
    offset <- center / scale
  } else {
    for (j in seq_len(ncol(values))) values[, j] <- (values[, j] - center[[j]]) / scale[[j]]
    offset <- 0 * center
  }
  # Keeps the cross products within range.
  unit <- max(-min(values), max(values), .Machine$double.xmin)
  values <- values / unit
  axes <- leading_axes(values, offset / unit)
  project <- function(centers) crossprod((t(centers) - center) / scale, axes)
  scores <- as.matrix(values %*% axes) - rep(offset %*% axes / unit, each = nrow(values))
  shares <- colSums(scores^2) / max(sum(values^2) - nrow(values) * sum((offset / unit)^2), .Machine$double.xmin)
  titles <- sprintf("Principal component %d (%.0f%% of variance)", 1:2, 100 * shares)
  list(points = for_all_rows(unit * scores, table), titles = titles, project = project)
}

#' Put each missing cell where its row's cluster lies, or at the mean if the row has none
#' @param values A matrix with all rows, which may be sparse.
#' @inheritParams new_view
#' @return The matrix.
#' @noRd
fill_holes <- function(values, fit) {
  holes <- if (is.matrix(values)) which(!is.finite(values), arr.ind = TRUE) else Matrix::which(is.na(values), TRUE)
  places <- rbind(fit$centers, colSums(fit$centers * proportions(fit$size)))
  labels <- replace(fit$cluster, is.na(fit$cluster), nrow(places))
  replace(values, holes, places[cbind(labels[holes[, 1L]], holes[, 2L])])
}

#' @param values A matrix, which may be sparse.
#' @param means Double vector: its column means, which cannot be taken from a sparse matrix.
#' @return A matrix with the first two principal axes in its columns, each with its largest loading positive.
#' @noRd
leading_axes <- function(values, means) {
  axes <- if (is.matrix(values) && ncol(values) <= 100L && nrow(values) > 1L) {
    principal_axes(values)
  } else {
    # Subspace iteration, on enough rows for a picture.
    rows <- values[unique(round(seq(1, nrow(values), length.out = 5000L))), , drop = FALSE]
    apply_centred <- function(basis) as.matrix(rows %*% basis) - rep(means %*% basis, each = nrow(rows))
    basis <- outer(seq_along(means), seq_len(min(6L, length(means))), function(i, j) sin(i * (i + j)))
    for (step in seq_len(20L)) {
      scores <- apply_centred(basis)
      # LINPACK's QR overflows on a direction with next to no variance.
      basis <- qr.Q(qr(t(as.matrix(t(scores) %*% rows)) - outer(means, colSums(scores)), LAPACK = TRUE))
    }
    basis %*% eigen(crossprod(apply_centred(basis)), symmetric = TRUE)$vectors
  }
  apply(axes[, 1:2], 2L, function(axis) axis * sign(axis[[which.max(abs(axis))]]))
}
