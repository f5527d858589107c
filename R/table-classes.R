# Tables of other packages' classes.

#' Rasters
#'
#' A `SpatRaster` of the terra package goes wherever a table does, with a row for each cell and a column for each layer.
#' The labels come in the order of the cells, so they make a raster as they are.
#'
#' * Under `na.rm = TRUE`, a cell that is missing in any layer gets `NA`. Under `na.rm = "cells"`, only one that is
#'   missing in all of them does.
#' * A categorical layer is a factor, and so needs [`columns`][rkmeans-tables].
#' * The raster is read into memory. For one that is too large, cluster a sample of its cells, and let
#'   `terra::predict()` label it block by block.
#'
#' @examplesIf requireNamespace("terra", quietly = TRUE)
#' \donttest{
#' image <- terra::rast(system.file("ex", "logo.tif", package = "terra"))
#' image[1:10, 1:10] <- NA
#'
#' # There and back.
#' fit <- rkmeans(image, 4, na.rm = TRUE)
#' clusters <- terra::rast(image, nlyrs = 1, names = "cluster", vals = fit$cluster)
#' terra::plot(clusters)
#'
#' # From a sample.
#' fit <- rkmeans(terra::spatSample(image, 1000, na.rm = TRUE), 4)
#' terra::predict(image, fit)
#' }
#' @name rkmeans-rasters
NULL

#' @param x Any object.
#' @return A sparse matrix for one of slam or tm, a data frame for a lazy table or a raster with categories, what
#'   `as.matrix()` gives where the class has a method, and else `x`.
#' @noRd
as_known_class <- function(x) {
  if (!is.object(x) || inherits(x, c("data.frame", "dist", "POSIXlt", "integer64")) || is_sparse_matrix(x)) {
    return(x)
  }
  if (is_lazy(x)) {
    return(collect_lazy(x))
  }
  if (inherits(x, "simple_triplet_matrix") && is_numbers(x$v)) {
    return(Matrix::sparseMatrix(x$i, x$j, x = as.double(x$v), dims = c(x$nrow, x$ncol), dimnames = unname(x$dimnames)))
  }
  # In a matrix, categories would pass for numbers.
  if (inherits(x, "SpatRaster") && any(terra::is.factor(x))) {
    return(terra::values(x, dataframe = TRUE))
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
