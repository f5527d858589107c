# Tables of other packages' classes.

#' @param x Any object.
#' @return A sparse matrix for one of slam or tm, what `as.matrix()` gives where the class has a method, and else `x`.
#' @noRd
as_known_class <- function(x) {
  if (!is.object(x) || inherits(x, c("data.frame", "dist", "POSIXlt", "integer64")) || is_sparse_matrix(x)) {
    return(x)
  }
  if (inherits(x, "simple_triplet_matrix") && is_numbers(x$v)) {
    return(Matrix::sparseMatrix(x$i, x$j, x = as.double(x$v), dims = c(x$nrow, x$ncol), dimnames = unname(x$dimnames)))
  }
  convert <- matrix_method(x)
  if (is.null(convert)) {
    return(x)
  }
  withCallingHandlers(convert(x), error = function(error) {
    if (!is_time_limit(error)) abort("data", "`as.matrix()` failed on ", describe(x), ": ", conditionMessage(error))
  })
}

#' @inheritParams as_known_class
#' @return Logical: whether it is a sparse matrix of the Matrix package.
#' @noRd
is_sparse_matrix <- function(x) {
  isS4(x) && methods::is(x, "sparseMatrix")
}

#' @inheritParams as_known_class
#' @return The S3 or S4 generic `as.matrix()` if it has a method for the class, or else `NULL`.
#' @noRd
matrix_method <- function(x) {
  for (class in .class2(x)) {
    if (!is.null(utils::getS3method("as.matrix", class, optional = TRUE))) {
      return(as.matrix)
    }
  }
  generic <- if (isS4(x)) methods::getGeneric("as.matrix")
  method <- if (!is.null(generic)) methods::selectMethod(generic, class(x), optional = TRUE)
  if (!is.null(method) && method@defined[[1L]] != "ANY") generic
}
