# Case weights that come with a fit's data, since a fit does not keep them.

#' @param fit Any fit, or labels.
#' @param weights As the user gave them.
#' @param height Integer: the number of rows.
#' @param required Logical: whether a weighted fit is refused without them.
#' @return A double vector with 0 for a missing weight, or `NULL`.
#' @noRd
weights_of <- function(fit, weights, height, required = TRUE) {
  if (is.null(weights) && isS4(fit) && !anyNA(attr(fit, "weights"))) weights <- attr(fit, "weights")
  if (!is.null(weights)) {
    weights <- check_weights(weights, height, na.rm = TRUE)
    if (!any(weights > 0, na.rm = TRUE)) abort("argument", "`weights` must be positive for at least one row.")
    return(replace(weights, is.na(weights), 0))
  }
  if (is_fit(fit) && isTRUE(as_fit(fit)$details$weighted)) {
    if (required) abort("weights", "The fit is weighted, and does not keep its weights.", hint = "Pass `weights`.")
    inform("unweighted", "The fit is weighted, but these means are not. Pass `weights` to weight them.")
  }
  NULL
}

#' @param table A table.
#' @param weights A value from `weights_of()`.
#' @return The table, without the rows of weight 0 among those in use.
#' @noRd
with_weights <- function(table, weights) {
  if (is.null(weights)) table else weigh_rows(table, weights, na.rm = TRUE)
}
