expect_like_cluster <- function(ours, labels, distances) {
  theirs <- cluster::silhouette(labels, distances)
  testthat::expect_identical(ours[, 1:2], theirs[, 1:2] + 0)
  testthat::expect_lt(max(abs(ours[, 3L] - theirs[, 3L])), 1e-10)
}

test_that("widths and neighbours are cluster's", {
  for (seed in 1:12) {
    set.seed(seed)
    k <- sample(2:20, 1L)
    x <- blobs(sample(40:400, 1L), sample(c(1L, 2L, 7L, 40L), 1L), k, spread = 2)
    labels <- if (seed %% 2L == 0L) rkmeans(x, k)$cluster else sample(c(0L, 3L, 7L, 8L), nrow(x), replace = TRUE)
    expect_like_cluster(rsilhouette(labels, x), labels, dist(x))
  }
})

test_that("known and degenerate cases are right", {
  expect_equal(mean(rsilhouette(rep(1:2, each = 3L), six)[, "sil_width"]), 0.8656565656565657, tolerance = 1e-14)
  expect_identical(rsilhouette(c(1, 1, 1, 2, 2, 3), six)[[6L, "sil_width"]], 0)
  expect_identical(rsilhouette(1:6, six)[, "sil_width"], rep(0, 6L))
  expect_identical(rsilhouette(rkmeans(six, 1L), six)[, "sil_width"], rep(NA_real_, 6L))
  expect_identical(rsilhouette(c(1, 1, 2, 2), rep(5, 4L))[, "sil_width"], rep(0, 4L))
})

test_that("offsets and magnitudes change nothing", {
  labels <- rep(1:2, each = 3L)
  for (x in list(six + 1.7e12, six * 1e155, six * 1e-170)) {
    expect_equal(rsilhouette(labels, x)[, 3L], rsilhouette(labels, six)[, 3L], tolerance = 1e-12)
  }
})

test_that("a fit brings its columns, scaling and missing rows", {
  set.seed(1)
  cars <- mtcars
  cars$hp[[3L]] <- NA
  fit <- rkmeans(cars[c("hp", "wt")], 3L, scale = TRUE, na.rm = TRUE)
  widths <- rsilhouette(fit, cars)
  expect_identical(attr(widths, "rows"), (1:32)[-3L])
  expect_like_cluster(widths, unname(fit$cluster[-3L]), dist(scale(cars[-3L, c("hp", "wt")])))

  by_hand <- kmeans(scale(iris[1:4]), 3L)
  expect_like_cluster(rsilhouette(by_hand, iris), by_hand$cluster, dist(scale(iris[1:4])))
  expect_message(rsilhouette(by_hand, iris[1:4]^2), class = "rkmeans_message_other_data")
})

test_that("factors and text are labels", {
  expect_like_cluster(rsilhouette(iris$Species, iris[1:4]), as.integer(iris$Species), dist(iris[1:4]))
  expect_identical(rsilhouette(as.character(iris$Species), iris[1:4])[, ], rsilhouette(iris$Species, iris[1:4])[, ])
})

test_that("a sample has exact widths and a standard error", {
  set.seed(1)
  x <- blobs(500L, 3L, 4L)
  fit <- rkmeans(x, 4L)
  sampled <- rsilhouette(fit, x, sample = 100L)
  # All rows together share their distances, and so add them in another order.
  expect_equal(sampled[, ], rsilhouette(fit, x)[attr(sampled, "rows"), ], tolerance = 1e-12)
  expect_equal(attr(sampled, "se"), sd(sampled[, 3L]) / 10 * sqrt(0.8))
  expect_output(print(sampled), "100 sampled rows.*standard error")
  expect_identical(attr(rsilhouette(fit, x, sample = 1e6), "se"), 0)
})

test_that("sparse rows give the dense widths", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- cbind(Matrix::rsparsematrix(150L, 40L, 0.2), 2020 + runif(150L))[c(1:150, 1:5), ]
  labels <- sample(4L, 155L, replace = TRUE)
  expect_like_cluster(rsilhouette(labels, x), labels, dist(as.matrix(x)))
})

test_that("threads and instruction sets change nothing", {
  set.seed(1)
  x <- blobs(1500L, 9L, 5L)
  labels <- sample(5L, 1500L, replace = TRUE)
  expected <- rsilhouette(labels, x, threads = 1L)[, ]
  for (simd in c("portable", "avx2")) {
    expect_identical(withr::with_options(list(rkmeans.simd = simd), rsilhouette(labels, x, threads = 2L))[, ], expected)
  }
})

test_that("cluster and factoextra accept the result", {
  widths <- rsilhouette(iris$Species, iris[1:4])
  expect_equal(summary(widths)$avg.width, mean(widths[, 3L]))
  expect_true(attr(cluster::sortSilhouette(widths), "Ordered"))
  skip_if_not_installed("factoextra")
  expect_setequal(factoextra::fviz_silhouette(widths, print.summary = FALSE)$data$sil_width, widths[, 3L])
})

test_that("bad input is refused", {
  expect_error(rsilhouette(1:5, six), class = "rkmeans_error_rows")
  expect_error(rsilhouette(six / 2, six), "row 1 has 0.5", class = "rkmeans_error_argument")
  expect_error(rsilhouette(rep(NA, 6L), six), class = "rkmeans_error_argument")
  expect_error(rsilhouette(1:6, dist(six)), class = "rkmeans_error_data")
  expect_error(rsilhouette(1:6, c(six[-1L], NA)), "row 6", class = "rkmeans_error_missing")
  expect_error(rsilhouette(rkmeans(six, 2L, weights = 1:6), six), class = "rkmeans_error_weights")
  expect_error(rsilhouette(1:6, six, sample = 0.1), class = "rkmeans_error_argument")
})

test_that("whole weights act as repeated rows", {
  set.seed(9)
  x <- matrix(rexp(600L) * rbinom(600L, 1L, 0.8), 200L) + c(1, 0)
  x[, 1L] <- x[, 1L] + 0.1
  labels <- c(4L, sample.int(3L, 199L, replace = TRUE))
  times <- c(3L, sample(0:4, 199L, replace = TRUE))
  copies <- rep(1:200, times)
  for (case in list(list(x), list(x, distance = "manhattan"), list(Matrix::Matrix(x, sparse = TRUE)))) {
    weighted <- do.call(rsilhouette, c(list(labels), case, list(weights = times)))
    repeated <- do.call(rsilhouette, c(list(labels[copies], x[copies, ]), case[-1L]))
    expect_identical(attr(weighted, "rows"), which(times > 0L))
    expect_equal(weighted[, 1:3], repeated[!duplicated(copies), 1:3])
    means <- c("avg.width", "clus.avg.widths")
    expect_equal(summary(weighted)[means], summary(repeated)[means])
  }
  expect_equal(rsilhouette(labels, x, weights = rep(0.005, 200L))[, 1:3], rsilhouette(labels, x)[, 1:3])
})

test_that("a sweep's silhouette is that of its weighted fits", {
  set.seed(10)
  weights <- c(0, rexp(149L))
  for (trim in c(0, 0.1)) {
    sweep <- choose_k(iris[1:4], 2:3, "silhouette", weights = weights, trim = trim)
    widths <- lapply(sweep$fit, rsilhouette, iris, weights = weights)
    expect_equal(sweep$silhouette, vapply(widths, function(one) summary(one)$avg.width, 0), ignore_attr = TRUE)
  }
  expect_output(print(widths[[1L]]), "Weighted mean width")
})

test_that("the silhouette of wide rows keeps its digits, far out and among near copies", {
  skip_if_not_installed("cluster")
  set.seed(1)
  x <- blobs(150L, 70L, 3L) + 1e5
  x <- rbind(x, x + stats::rnorm(length(x), sd = 1e-7), x[1:20, ])
  for (labels in list(rep(1:3, length.out = 320L), c(1:150, 1:150, 1:20))) {
    widths <- rsilhouette(labels, x)[, "sil_width"]
    expect_equal(unname(widths), cluster::silhouette(labels, dist(x))[, "sil_width"], tolerance = 1e-12)
    for (simd in c("avx2", "portable")) {
      expect_identical(withr::with_options(list(rkmeans.simd = simd), rsilhouette(labels, x)[, "sil_width"]), widths)
    }
  }
})
