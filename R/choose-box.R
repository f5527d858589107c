# The box that the gap statistic's reference sets fill.

#' @param points A matrix whose rows are not all equal.
#' @param space String: `"scaledPCA"` or `"original"`.
#' @return A list: the data's `center`; a matrix of `axes`, or `NULL` for the columns themselves; and the box's `lower`
#'   and `upper` ends along each, from the centre and in multiples of `unit`.
#' @noRd
bounding_box <- function(points, space) {
  center <- colMeans(points)
  points <- points - rep(center, each = nrow(points))
  # Keeps the cross products within range.
  unit <- max(abs(points))
  points <- points / unit
  axes <- if (space == "scaledPCA") principal_axes(points)
  if (!is.null(axes)) points <- points %*% axes
  ends <- vapply(seq_len(ncol(points)), function(j) range(points[, j]), numeric(2L))
  list(center = center, axes = axes, lower = ends[1L, ], upper = ends[2L, ], unit = unit)
}

#' @param centred A matrix whose columns have mean 0.
#' @return A matrix with an axis in each column, by falling variance.
#' @noRd
principal_axes <- function(centred) {
  if (nrow(centred) < ncol(centred)) svd(centred, nu = 0L)$v else eigen(crossprod(centred), symmetric = TRUE)$vectors
}

#' @param box A list from `bounding_box()`.
#' @param n Integer.
#' @return A matrix of `n` uniform rows, in the data's coordinates.
#' @noRd
draw_from_box <- function(box, n) {
  points <- matrix(stats::runif(n * length(box$lower), rep(box$lower, each = n), rep(box$upper, each = n)), n)
  if (!is.null(box$axes)) points <- tcrossprod(points, box$axes)
  colnames(points) <- names(box$center)
  points * box$unit + rep(box$center, each = n)
}
