skip_if_not_installed("Matrix")

seeded <- function(code) withr::with_seed(1L, suppressMessages(code))

test_that("sparse and dense input give the same fit", {
  set.seed(1)
  x <- sparse_topics(500L, 60L, 5L)
  weights <- stats::rexp(500L)
  options <- list(list(), list(init = "kmeans++", nstart = 3L), list(scale = TRUE), list(weights = weights))
  for (algorithm in setdiff(algorithms, "Forgy")) {
    for (more in options) {
      fits <- lapply(list(x, as.matrix(x)), \(x) seeded(do.call(rkmeans, c(list(x, 5L, algorithm = algorithm), more))))
      expect_identical(parity_breaks(fits[[1L]], fits[[2L]]), character())
      expect_identical(predict(fits[[1L]], x), predict(fits[[2L]], as.matrix(x)))
      expect_equal(predict(fits[[2L]], x, "distance"), predict(fits[[1L]], as.matrix(x), "distance"))
    }
  }
})

test_that("scaled sparse columns give the same clusters in any unit", {
  set.seed(1)
  x <- sparse_topics(60L, 60L, 3L)
  plain <- seeded(rkmeans(x, 3L, scale = TRUE))
  for (unit in 2^c(-600, 600)) {
    fit <- seeded(rkmeans(x * unit, 3L, scale = TRUE))
    expect_identical(fit$cluster, plain$cluster)
    expect_equal(fit$centers / unit, plain$centers)
    expect_equal(fit$withinss, plain$withinss)
  }
})

test_that("Matrix's other sparse classes are taken by value", {
  set.seed(1)
  x <- sparse_topics(60L, 60L, 3L)
  others <- list(
    methods::as(x, "TsparseMatrix"), methods::as(x, "RsparseMatrix"), Matrix::forceSymmetric(x), Matrix::triu(x),
    x > 0.5, methods::as(x, "nMatrix"), Matrix::Diagonal(x = 1:20)
  )
  for (x in others) {
    expect_equal(seeded(rkmeans(x, 1L))$totss, sum(scale(as.matrix(x), scale = FALSE)^2))
  }
})

test_that("a matrix that would take 320 GB when dense goes through every function", {
  set.seed(1)
  x <- sparse_topics(200000L, 200000L, 2L, entries = 2L)
  fit <- suppressWarnings(rkmeans(x, 2L, iter.max = 2L, algorithm = "Lloyd"))
  expect_length(predict(fit, x), 200000L)
  sweep <- suppressWarnings(choose_k(x, 1:2, sample = 5L, iter.max = 2L, algorithm = "Lloyd"))
  expect_true(is.finite(sweep$silhouette[[2L]]))
  expect_length(suppressWarnings(rkcca(x, 2L, "angle", control = list(iter.max = 2L)))@cluster, 200000L)
})

test_that("what would destroy sparsity says so, and missing values are found", {
  x <- Matrix::Matrix(as.matrix(six_rows), sparse = TRUE)
  expect_error(residuals(rkmeans(x, 2L), x), class = "rkmeans_error_sparse")
  expect_error(choose_k(x, 1:2, "gap"), class = "rkmeans_error_sparse")
  expect_error(rkcca(x, 2L, "kmedians"), class = "rkmeans_error_sparse")
  x[5L, 2L] <- NA
  expect_error(rkmeans(x, 2L), "`b`: 1 value, the first in row 5", class = "rkmeans_error_missing")
  expect_error(rkmeans(x[, 2L, drop = FALSE], 2L, scale = TRUE), class = "rkmeans_error_missing")
  expect_identical(split_of(rkmeans(x, 2L, na.rm = TRUE)$cluster), "1112NA2")
})

test_that("empty sparse columns change nothing, and keep their place in the centres", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  stored <- sparse_topics(200L, 30L, 3L)
  x <- Matrix::sparseMatrix(integer(), integer(), x = numeric(), dims = c(200L, 90L))
  x[, 3L * (1:30)] <- stored
  starts <- as.matrix(x[1:3, ])
  # A starting centre may lie outside the stored columns.
  starts[1L, 1L] <- 0.5
  options <- list(list(3L), list(3L, scale = TRUE), list(3L, distance = "cosine"), list(starts, history = TRUE))
  for (more in options) {
    fit <- \(x) withr::with_seed(1L, suppressMessages(do.call(rkmeans, c(list(x), more))))
    fits <- list(fit(x), fit(as.matrix(x)))
    expect_identical(parity_breaks(fits[[1L]], fits[[2L]]), character())
    expect_equal(fits[[1L]]$history, fits[[2L]]$history)
    expect_identical(predict(fits[[1L]], x), predict(fits[[2L]], as.matrix(x)))
  }
})
