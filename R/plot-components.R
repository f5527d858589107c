# The plane in which more than two columns are drawn.

#' The first two principal components of the rows as the fit sees them. Trimmed rows have no say in those.
#' @inheritParams clustered_view
#' @param is_new Logical: whether the rows are new ones, which may be too few to span the clusters.
#' @return A view, so far without centres.
#' @noRd
component_view <- function(fit, compared, is_new) {
  table <- compared$table
  values <- compared$values
  spanning <- which(!is.na(fit$cluster[table$rows %||% TRUE]))
  if (is_new && nrow(values) < 10L * nrow(fit$centers)) {
    spanning <- c(spanning, nrow(values) + seq_len(nrow(fit$centers)))
    values <- rbind(values, unname(fit$centers))
  }
  among <- function(values) if (length(spanning) < nrow(values)) values[spanning, , drop = FALSE] else values
  center <- if (table$sparse) Matrix::colMeans(among(values)) else colMeans(among(values))
  is_whitened <- fit_distance(fit) == "mahalanobis"
  scale <- if (is_whitened) as_scaling(table_moments(table), FALSE)$scale else table$scale %||% rep(1, table$width)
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
  offset <- offset / unit
  standardise_centers <- function(centers) (t(centers) - center) / scale
  axes <- if (is_whitened) discriminant_axes(among(values), standardise_centers(fit$centers) / unit, fit$size, unit)
  titles <- if (!is.null(axes)) paste("Discriminant", 1:2)
  axes <- axes %||% leading_axes(among(values), offset)
  axes <- apply(axes[, 1:2], 2L, function(axis) axis * sign(axis[[which.max(abs(axis))]]))
  scores <- as.matrix(values %*% axes) - rep(offset %*% axes, each = nrow(values))
  squares <- (if (table$sparse) Matrix::colSums else colSums)(among(values)^2) - length(spanning) * offset^2
  shares <- 100 * colSums(among(scores)^2) / max(sum(squares), .Machine$double.xmin)
  list(
    points = for_all_rows(unname(unit * scores[seq_len(rows_in_use(table)), , drop = FALSE]), table),
    titles = titles %||% sprintf("Principal component %d (%.*f%% of variance)", 1:2, 0L + (shares < 1), shares),
    codings = list(NULL, NULL), project = function(centers) crossprod(standardise_centers(centers), axes),
    incomplete = compared$incomplete,
    directions = `rownames<-`(axes * sqrt(pmax(squares, 0)), feature_names(fit$centers))
  )
}

#' Mahalanobis distance gives every direction one variance, so take those along which the centres differ most
#' @param values A centred matrix.
#' @param centers A matrix with a column for each centre, in the same units.
#' @param sizes Numeric vector: those of the clusters.
#' @param unit Number: what both have been divided by.
#' @return A matrix with axes in its columns, along which the undivided rows have a variance of 1. It is `NULL` if the
#'   rows span no plane, or have too many columns for that to be quick.
#' @noRd
discriminant_axes <- function(values, centers, sizes, unit) {
  spread <- if (ncol(values) <= 500L) eigen(crossprod(values) / nrow(values), symmetric = TRUE)
  kept <- which(spread$values > 1e-10 * spread$values[1L])
  if (length(kept) < 2L) {
    return(NULL)
  }
  whiten <- t(t(spread$vectors[, kept]) / sqrt(spread$values[kept]))
  between <- crossprod(crossprod(centers, whiten) * sqrt(proportions(sizes)))
  # Two centres give one direction. The rows' own variance then picks the other.
  whiten %*% eigen(between + diag(1e-6 * proportions(spread$values[kept])), symmetric = TRUE)$vectors / unit
}

#' @param values A matrix, which may be sparse.
#' @param means Double vector: its column means, which cannot be taken from a sparse matrix.
#' @return A matrix with the leading principal axes in its columns.
#' @noRd
leading_axes <- function(values, means) {
  if (is.matrix(values) && ncol(values) <= 100L && nrow(values) > 1L) {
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
}

#' Arrows that show which way a row moves as a column grows
#' @param view A view.
#' @param directions As the user gave it.
#' @param taken An environment, as for `tag_layer()`.
#' @return A list of layers, or `NULL` where the axes are the columns themselves.
#' @noRd
direction_layers <- function(view, directions, taken) {
  all <- view$directions
  if (isFALSE(directions) || is.null(all)) {
    return(NULL)
  }
  if (is.character(directions) && length(directions) > 0L) {
    unknown <- setdiff(directions, rownames(all))
    if (length(unknown) > 0L) abort("columns", "`directions` names ", enumerate(unknown), ", not clustered on.")
  } else {
    count <- if (isTRUE(directions)) 8L else check_count(directions)
    directions <- utils::head(order(-rowSums(all^2)), count)
  }
  tips <- all[directions, , drop = FALSE]
  room <- apply(abs(view$points), 2L, stats::quantile, 0.95, na.rm = TRUE)
  stretch <- room / apply(abs(tips), 2L, max)
  tips <- tips * min(stretch[is.finite(stretch)], .Machine$double.xmax)
  tips <- data.frame(x = tips[, 1L], y = tips[, 2L], .tag = short_text(rownames(tips), 28L), row.names = NULL)
  list(
    ggplot2::geom_segment(
      ggplot2::aes(x = 0, y = 0, xend = .data$x, yend = .data$y), tips,
      colour = "grey15", linewidth = 0.4, arrow = grid::arrow(length = grid::unit(1.8, "mm"))
    ),
    tag_layer(tips, taken, size = 3, fontface = "italic", is_boxed = TRUE, outward = TRUE)
  )
}
