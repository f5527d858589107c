skip_if_not_installed("Matrix")

# Small entries beside columns whose values are zero or huge, as a date or a time stamp with zeros for "never".
beside_huge <- function(huge) {
  small <- Matrix::rsparsematrix(300L, 20L, 0.2, rand.x = stats::runif)
  cbind(small, outer(rep(0:1, 150L), huge))
}

huge_values <- list(3000, 20240101, -1.7e12, c(20240101, 1.7e12, 3e9))

test_that("a huge column costs a sparse fit no digits", {
  for (seed in 6:9) {
    set.seed(seed)
    x <- beside_huge(huge_values[[seed - 5L]])
    options <- list(list(), list(init = "kmeans++"), list(weights = sample(4L, 300L, replace = TRUE)))
    for (algorithm in c("auto", parity_algorithms)) {
      for (more in options) {
        settings <- c(list(centers = 5L, iter.max = 100L, algorithm = algorithm), more)
        fit <- \(x) withr::with_seed(seed, suppressMessages(do.call(rkmeans, c(list(x), settings))))
        sparse <- fit(x)
        dense <- fit(as.matrix(x))
        expect_identical(sparse[c("cluster", "iter")], dense[c("cluster", "iter")])
        expect_equal(sparse$withinss, dense$withinss, tolerance = 1e-10)
      }
    }
  }
})

test_that("sparse rows are predicted as dense ones, at any magnitude", {
  set.seed(1)
  for (huge in c(huge_values, list(c(1e18, 3e17), c(1e100, 1e50)))) {
    x <- beside_huge(huge)
    fit <- rkmeans(as.matrix(x[1:6, ]), 6L, algorithm = "Lloyd")
    expect_identical(predict(fit, x), predict(fit, as.matrix(x)))
    sparse <- predict(fit, x, "distance")
    dense <- predict(fit, as.matrix(x), "distance")
    expect_true(all(abs(sparse - dense) <= 1e-11 * dense))
  }
})

test_that("a huge column costs the sparse silhouette no digits", {
  set.seed(1)
  labels <- rep(1:4, 75L)
  for (huge in huge_values) {
    x <- beside_huge(huge)
    expect_equal(rsilhouette(labels, x)[, 2:3], rsilhouette(labels, as.matrix(x))[, 2:3], tolerance = 1e-10)
  }
})

test_that("sparse rows that point almost the same way keep their angles", {
  set.seed(1)
  x <- cbind(Matrix::rsparsematrix(300L, 20L, 0.2, rand.x = stats::runif), 1e8)
  fits <- lapply(list(x, as.matrix(x)), \(rows) rkcca(rows, as.matrix(x[1:4, ]), "angle"))
  expect_identical(fits[[1L]]@cluster, fits[[2L]]@cluster)
})
