start <- six_rows[c(1L, 6L), ]
labels <- rep(1:2, each = 3L)

# The fit and the verbs treat `x` as they treat the matrix `plain`.
expect_read_as <- function(x, plain) {
  fit <- withr::with_seed(1L, rkmeans(x, 2L))
  expect_equal(fit, withr::with_seed(1L, rkmeans(plain, 2L)))
  expect_identical(predict(fit, x), fit$cluster)
  expect_identical(augment(fit, x), augment(fit, plain))
  expect_identical(augment(fit, newdata = x), augment(fit, newdata = plain))
  expect_identical(cluster_profile(fit, x), cluster_profile(fit, plain))
  expect_identical(rkcca(x, fit$centers)@cluster, fit$cluster)
  expect_identical(rkmeans_shards(list(x), fit$centers)$cluster, fit$cluster)
}

test_that("matrices of slam and tm stay sparse", {
  for (package in c("slam", "tm", "Matrix")) skip_if_not_installed(package)
  texts <- c("cats chase mice", "cats chase birds", "ships carry coal", "ships carry grain")
  terms <- tm::DocumentTermMatrix(tm::VCorpus(tm::VectorSource(texts)))
  expect_read_as(terms, Matrix::Matrix(as.matrix(terms), sparse = TRUE))
  # Dense, this would take 80 GB.
  huge <- slam::simple_triplet_matrix(1:1e5, rep(c(1L, 1e5L), 5e4), rep(1L, 1e5))
  expect_identical(rkmeans(huge, 2L)$size, c(5e4L, 5e4L))
})

test_that("a raster has a row for each cell", {
  skip_if_not_installed("terra")
  skip_on_cran()
  raster <- terra::rast(nrows = 2L, ncols = 3L, nlyrs = 2L, crs = "", vals = as.matrix(six_rows), names = c("a", "b"))
  expect_read_as(raster, as.matrix(six_rows))
})

test_that("labels go back into a raster, cell for cell, and missing cells stay missing", {
  skip_if_not_installed("terra")
  skip_on_cran()
  cells <- cbind(a = c(1, NA, 3, 11, 12, NA), b = c(1, 2, 3, 11, 12, NA))
  raster <- terra::rast(nrows = 2L, ncols = 3L, nlyrs = 2L, crs = "", vals = cells, names = colnames(cells))
  as_grid <- function(raster) terra::as.matrix(raster, wide = TRUE)
  expect_error(rkmeans(raster, 2L), "na.rm", class = "rkmeans_error")

  fit <- rkmeans(raster, cells[c(1L, 4L), ], na.rm = TRUE)
  clusters <- terra::rast(raster, nlyrs = 1L, names = "cluster", vals = fit$cluster)
  expect_true(terra::compareGeom(clusters, raster))
  expect_equal(as_grid(clusters), rbind(c(1, NA, 1), c(2, 2, NA)))
  expect_equal(as_grid(terra::predict(raster, fit)), as_grid(clusters))
  expect_identical(rkmeans(raster, fit$centers, na.rm = "cells")$cluster, c(1L, 1L, 1L, 2L, 2L, NA))
})

test_that("a categorical layer is a factor, and not its codes", {
  skip_if_not_installed("terra")
  skip_on_cran()
  rows <- data.frame(height = c(1, 2, 3, 11, 12, NA), cover = factor(rep(c("field", "town", "wood"), 2L)))
  grid <- terra::rast(nrows = 2L, ncols = 3L, crs = "")
  raster <- stats::setNames(do.call(c, lapply(unname(rows), terra::setValues, x = grid)), names(rows))
  expect_error(rkmeans(raster, 2L, na.rm = TRUE), "`cover`", class = "rkmeans_error")
  fit_to <- function(x) withr::with_seed(1L, rkmeans(x, 2L, columns = ~., scale = TRUE, na.rm = TRUE))
  fit <- fit_to(raster)
  expect_equal(fit, fit_to(rows))
  expect_identical(predict(fit, raster), fit$cluster)
})

test_that("any class with an as.matrix() method is read by it", {
  plain <- as.matrix(six_rows)
  .S3method("as.matrix", "boxed", function(x, ...) x$values %||% stop("the box is empty"))
  expect_read_as(structure(list(values = plain), class = c("gift", "boxed")), plain)
  expect_error(rkmeans(structure(list(), class = "boxed"), 2L), "the box is empty", class = "rkmeans_error_data")

  # DelayedArray gives its S4 classes an S3 method, on a class that they extend.
  home <- new.env(parent = globalenv())
  methods::setClass("Lazy", methods::representation("VIRTUAL", seed = "matrix"), where = home)
  lazy <- methods::setClass("LazyMatrix", contains = "Lazy", where = home)
  .S3method("as.matrix", "Lazy", function(x, ...) x@seed)
  expect_read_as(lazy(seed = plain), plain)

  mapped <- methods::setClass("Mapped", methods::representation(seed = "matrix"), where = home)
  expect_error(rkmeans(mapped(seed = plain), 2L), "<Mapped>", class = "rkmeans_error_data")
  utils::capture.output(suppressMessages(methods::setGeneric("as.matrix", where = home))) # nolint: object_name_linter.
  methods::setMethod("as.matrix", "Mapped", function(x, ...) x@seed, where = home)
  expect_read_as(mapped(seed = plain), plain)
})

test_that("an sf table loses its geometry in the fit, and keeps it in augment()", {
  skip_if_not_installed("sf")
  skip_on_cran()
  places <- sf::st_as_sf(cbind(six_rows, x = 1:6, y = 0), coords = c("x", "y"))
  expect_message(fit <- rkmeans(places, start), "`geometry`", class = "rkmeans_message_geometry")
  expect_identical(fit, rkmeans(six_rows, start))
  for (rows in expect_silent(list(augment(fit, places), augment(fit, newdata = places)))) {
    expect_s3_class(rows, "sf")
    expect_identical(sf::st_geometry(rows), sf::st_geometry(places))
    expect_identical(as.integer(rows$.cluster), labels)
  }
  expect_error(rkmeans(places["geometry"], 2L), "st_coordinates", class = "rkmeans_error_data")
})
