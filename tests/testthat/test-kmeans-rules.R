test_that("trimming equals a plain loop, and says which rows it left out", {
  set.seed(1)
  x <- rbind(positive_groups(3L, 60L, noise = 0.9), matrix(stats::rexp(120L), 20L))
  for (distance in c("euclidean", "manhattan")) {
    fit <- rkmeans(x, x[1:3, ], trim = 0.1, distance = distance)
    expect_plain(fit, plain_kmeans(x, x[1:3, ], distance, trim = 0.1))
    expect_identical(fit$trimmed, which(is.na(fit$cluster)))
  }
  expect_identical(rkmeans(c(NA, 1, 2, 3, 90), 1L, trim = 0.25, na.rm = TRUE)$trimmed, 5L)
  expect_false(anyNA(predict(fit, x)))
  expect_output(print(fit), "furthest 20 rows")
  expect_error(rkmeans(1:10, 3L, trim = 0.8), "keeps 2 of 10 rows")
  expect_error(rkmeans(1:10, 3L, trim = 5), class = "rkmeans_error_argument")
})

test_that("no centre is spent on outliers, in a fit or a sweep", {
  for (seed in 1:10) {
    set.seed(seed)
    x <- rbind(positive_groups(8L, 95L, width = 10L, noise = 0.02), matrix(stats::runif(400L, -50, 50), 40L))
    fit <- suppressMessages(rkmeans(x, 8L, trim = 0.05, init = c("random", "kmeans++")[[1L + seed %% 2L]]))
    expect_true(is_same_partition(fit$cluster, c(rep(1:8, 95L), rep(NA, 40L))))
  }
  expect_identical(unlist(glance(choose_k(x, 1:12, trim = 0.05)), use.names = FALSE), c(8L, 8L))
})

test_that("one step within size limits equals exhaustive search", {
  labellings <- as.matrix(expand.grid(rep(list(1:3), 8L)))
  sizes <- vapply(1:3, function(j) rowSums(labellings == j), numeric(nrow(labellings)))
  for (seed in 1:30) {
    set.seed(seed)
    x <- matrix(stats::rexp(16L)^2, 8L)
    centers <- matrix(stats::rexp(6L), 3L)
    weights <- if (seed %% 2L == 0L) stats::runif(8L, 0.2, 3) else rep(1, 8L)
    limits <- list(c(2, 3), c(1, 3), c(2, Inf), c(0, 4))[[1L + seed %% 4L]]
    costs <- weights * plain_losses(x, centers, plain_family("euclidean"))
    totals <- rowSums(matrix(costs[cbind(c(col(labellings)), c(labellings))], ncol = 8L))
    totals[rowSums(sizes < max(1, limits[[1L]]) | sizes > limits[[2L]]) > 0L] <- Inf
    fit <- suppressWarnings(rkmeans(x, centers, iter.max = 1L, size = limits, weights = weights))
    expect_identical(fit$cluster, unname(labellings[which.min(totals), ]))
  }
})

test_that("sizes hold on tied, skewed and swept data", {
  set.seed(2)
  expect_identical(sort(rkmeans(rep(1:3, c(80L, 15L, 8L)), 3L, size = "equal")$size), c(34L, 34L, 35L))
  expect_identical(
    rkmeans(matrix(stats::rlnorm(40000L, sdlog = 3), ncol = 2L), 5L, size = "equal")$size, rep(4000L, 5L)
  )
  sweep <- choose_k(quakes[1:3], c(1, 2, 4, 5), size = "equal")
  expect_identical(
    lapply(sweep$fit, `[[`, "size"), lapply(c(`1` = 1L, `2` = 2L, `4` = 4L, `5` = 5L), \(k) rep(1000L %/% k, k))
  )
})

test_that("impossible sizes give the arithmetic", {
  expect_error(
    rkmeans(iris[1:4], 4L, size = c(40, 60)), "4 clusters of at least 40 rows hold at least 160 rows.*only 150"
  )
  expect_error(rkmeans(iris[1:4], 4L, size = c(0, 30)), "at most 120 rows.*150 rows")
  for (size in list(50, c(60, 40), c(NA, 3), c(1.5, 90), "same")) {
    expect_error(rkmeans(iris[1:4], 4L, size = size), class = "rkmeans_error_argument")
  }
})

test_that("missing cells equal a plain loop, and only an empty row has no label", {
  set.seed(3)
  x <- positive_groups(4L, 70L, noise = 0.7)
  x[, 1L] <- x[, 1L] + 1000
  centers <- x[1:4, ]
  x[sample(length(x), 0.25 * length(x))] <- NA
  x <- x[rowSums(!is.na(x)) > 0L, ]
  fit <- rkmeans(rbind(x, NA), centers, na.rm = "cells")
  expect_identical(which(is.na(fit$cluster)), nrow(x) + 1L)
  expect_identical(predict(fit, rbind(x, NA)), fit$cluster)
  fit$cluster <- utils::head(fit$cluster, -1L)
  expect_plain(fit, plain_kmeans(x, centers))

  scaled <- rkmeans(x, centers, na.rm = "cells", scale = TRUE)
  by_hand <- scale(centers, colMeans(x, na.rm = TRUE), apply(x, 2L, stats::sd, na.rm = TRUE))
  expect_identical(scaled$cluster, plain_kmeans(scale(x), by_hand)$cluster)
  expect_error(rkmeans(cbind(x, empty = NA), 2L, na.rm = "cells"), "`empty` of `x` is empty")
  expect_error(rkmeans(cbind(x, ratio = Inf), 2L, na.rm = "cells", scale = TRUE), "`ratio` of `x` has no finite value")
})

test_that("among missing cells, fill values cost the other rows no digits, be they few or most", {
  set.seed(1)
  x <- positive_groups(3L, 40L, noise = 0.1)
  centers <- x[1:3, ]
  x[sample.int(nrow(x), 20L), 2L] <- NA
  plain <- plain_kmeans(x, centers)
  for (fill in c(1e18, -3.4e38)) {
    for (count in c(1L, 360L)) {
      filled <- rbind(x, matrix(replace(centers[1L, ], 1L, fill), count, ncol(x), byrow = TRUE))
      fit <- rkmeans(filled, centers, na.rm = "cells", trim = count / nrow(filled))
      expect_identical(fit$cluster, c(plain$cluster, rep(NA, count)))
      expect_equal(fit$centers, plain$centers, ignore_attr = TRUE, tolerance = 1e-12)
      expect_identical(predict(fit, filled[seq_len(nrow(x) + 1L), ])[seq_len(nrow(x))], plain$cluster)
    }
  }
})

test_that("a row that lies on two centres gets the first, in a fit that converges and in predict()", {
  for (seed in 1:20) {
    set.seed(seed)
    x <- data.frame(a = replace(rnorm(30L), 1:12, NA), g = sample(c("u", "v"), 30L, TRUE))
    fit <- rkmeans(x, 4, columns = ~., scale = TRUE, na.rm = "cells", trim = seed %% 2L / 5)
    expect_true(fit$details$converged)
    expect_identical(replace(predict(fit, x), fit$trimmed, NA), fit$cluster)
  }
})

test_that("a row on a centre belongs to it alone", {
  fit <- rkmeans(c(1, 2, 3, 11, 12, 13), c(2, 12))
  expect_equal(
    unname(predict(fit, c(2, 7, 4, NA), type = "membership")), cbind(c(1, 0.5, 16 / 17, NA), c(0, 0.5, 1 / 17, NA))
  )
})

test_that("equal sizes find groups of equal size", {
  for (seed in 1:10) {
    set.seed(seed)
    x <- positive_groups(20L, 25L, width = 5L, noise = 0.01)
    expect_true(is_same_partition(rkmeans(x, 20L, size = "equal")$cluster, rep(1:20, 25L)))
  }
})

test_that("trimming that keeps too few distinct rows is an error", {
  expect_error(rkmeans(cbind(c(rep(0, 95L), 1:5), 0), 3, trim = 0.1), class = "rkmeans_error_too_few_rows")
  # The means of tenths are rounded, so the total is not quite zero.
  for (seed in 1:6) {
    set.seed(seed)
    tenths <- c(stats::rpois(1500L, 0.4), 3:5) / 10
    expect_error(suppressMessages(rkmeans(tenths, 5, trim = 0.5)), class = "rkmeans_error_too_few_rows")
  }
})

test_that("a trimmed sweep stops before the k at which centres would coincide", {
  set.seed(1)
  counts <- c(rep(c(0, 1, 2), 60L), 3:8)
  measures <- c("silhouette", "davies_bouldin", "stability")
  expect_message(sweep <- choose_k(counts, 10:1, measures, trim = 0.2, B = 4L), "k stops at 3", fixed = TRUE)
  expect_identical(sweep$k, 1:3)
  expect_identical(sort(c(sweep$fit[["3"]]$centers)), c(0, 1, 2))
  expect_identical(sweep$silhouette[[3L]], 1)
  expect_error(choose_k(counts, 5:6, trim = 0.2), class = "rkmeans_error_too_few_rows")
})

test_that("a trimmed sweep's silhouette keeps the covariance of all rows", {
  set.seed(1)
  sweep <- choose_k(USArrests, 3, distance = "mahalanobis", trim = 0.1)
  expect_equal(sweep$silhouette, mean(rsilhouette(sweep$fit[[1L]], USArrests)[, "sil_width"]))
})
