#' Fitted values, residuals and the number of rows of a fit
#'
#' @param object A fit from [rkmeans()].
#' @param method String: `"centers"` for each row's centre, or `"classes"` for its label.
#' @param data The data frame or matrix that was clustered, [scaled or not][predict.rkmeans]. Other columns are
#'   ignored. If it holds other values, or its rows are in another order, the residuals are `NA`, with a message.
#'   A weighted fit knows its rows by their labels alone, so values that differ only a little pass.
#' @param ... Must be empty.
#'
#' @return `fitted()` gives a matrix with each row's centre, or an integer vector of labels. `residuals()` gives the
#'   matrix of rows minus their centres. Both are in the units of `centers`, with `NA` for rows that `na.rm` left out.
#'   Where the distance ignores a row's length or sum, the row is first divided by that. `nobs()` counts the rows that
#'   have a label.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3)
#' head(fitted(fit))
#' all.equal(sum(residuals(fit, iris)^2), fit$tot.withinss)
#' nobs(fit)
#' @importFrom stats fitted nobs predict residuals
#' @export
fitted.rkmeans <- function(object, method = c("centers", "classes"), ...) {
  check_dots_empty(...)
  labels <- fit_labels(object)
  if (check_choice(method, c("centers", "classes")) == "classes") labels else object$centers[labels, , drop = FALSE]
}

#' @rdname fitted.rkmeans
#' @export
residuals.rkmeans <- function(object, data, ...) {
  check_dots_empty(...)
  table <- clustered_table(object, data)
  if (table$sparse) {
    abort(
      "sparse", "Residuals are dense, so they would destroy the sparsity of `data`.",
      hint = "Use `predict(type = \"distance\")`, or pass `as.matrix(data)`."
    )
  }
  aligned <- in_units_of(object, table)
  if (is.null(aligned)) {
    inform("other_data", "The residuals are NA, since `data` does not hold the values that were clustered.")
    return(table_matrix(table) * NA)
  }
  conversion <- aligned$details$conversion
  if (!is.null(conversion)) inform_converted(conversion, "data")
  values <- to_engine_units(table_matrix(table), conversion)
  scaling <- object$details$scaling
  if (!has_plain_centers(object)) {
    values <- to_data_units(as_compared(to_engine_units(values, scaling), fit_distance(object)), scaling)
  }
  values - unname(object$centers)[object$cluster, , drop = FALSE]
}

#' @rdname fitted.rkmeans
#' @export
nobs.rkmeans <- function(object, ...) {
  sum(object$size)
}
