test_that("mini-batch ends within 2% of Lloyd, and every field is true", {
  for (seed in 1:4) {
    set.seed(seed)
    x <- blobs(40000L, 6L, 20L, spread = seed)
    weights <- if (seed == 3L) stats::rexp(40000L) else rep(1, 40000L)
    for (centers in list(20L, x[1:20, ])) {
      fits <- lapply(c("mini-batch", "Lloyd"), function(algorithm) {
        set.seed(seed)
        suppressMessages(rkmeans(x, centers, algorithm = algorithm, weights = if (seed == 3L) weights))
      })
      fit <- fits[[1L]]
      expect_lt(fit$tot.withinss, 1.02 * fits[[2L]]$tot.withinss)
      expect_true(fit$details$converged)
      expect_identical(fit$size, tabulate(fit$cluster))
      expect_equal(fit$centers, rowsum(x * weights, fit$cluster) / c(rowsum(weights, fit$cluster)))
      expect_equal(fit$withinss, c(rowsum(weights * rowSums(residuals(fit, x)^2), fit$cluster)))
      expect_equal(fit$totss, fit$tot.withinss + fit$betweenss)
    }
  }
})

test_that("dead centres are revived", {
  set.seed(1)
  groups <- sample.int(4L, 20000L, replace = TRUE)
  x <- cbind(groups * 50, 0) + stats::rnorm(40000L)
  centers <- cbind(c(50, 100, 175, 1e4), 0)
  expect_message(fit <- rkmeans(x, centers, algorithm = "mini-batch"), class = "rkmeans_message_empty_cluster")
  expect_identical(split_of(fit$cluster), split_of(groups))
})

test_that("mini-batch copes with small, repeated and one-cluster data", {
  expect_identical(rkmeans(six, 2, algorithm = "mini-batch")$tot.withinss, 4)
  expect_identical(rkmeans(six, 6, algorithm = "mini-batch")$tot.withinss, 0)
  expect_identical(rkmeans(six, 1, algorithm = "mini-batch")$betweenss, 0)
  for (init in seedings) {
    fit <- suppressMessages(rkmeans(c(numeric(1e5), 1:3), 4, algorithm = "mini-batch", init = init))
    expect_identical(fit$tot.withinss, 0)
  }
})

test_that("mini-batch is reproducible on any number of threads, and heeds iter.max", {
  set.seed(1)
  x <- blobs(50000L, 4L, 10L, spread = 1)
  fits <- lapply(1:2, function(threads) {
    set.seed(1)
    rkmeans(x, 10, nstart = 2, algorithm = "mini-batch", threads = threads)
  })
  expect_identical(fits[[1L]], fits[[2L]])
  expect_warning(rkmeans(x, 10, iter.max = 1, algorithm = "mini-batch"), class = "rkmeans_warning_convergence")
})

test_that("a few far rows are not lost, and good centres stay good", {
  for (seed in 1:5) {
    set.seed(seed)
    far <- matrix(stats::rnorm(2e5), ncol = 2L) + c(rep(1e4, 3L), numeric(99997L))
    expect_identical(min(rkmeans(far, 3, algorithm = "mini-batch")$size), 3L)
    skewed <- matrix(stats::rlnorm(2e5, sdlog = 2), ncol = 2L)
    best <- rkmeans(skewed, 8)
    expect_lt(rkmeans(skewed, best$centers, algorithm = "mini-batch")$tot.withinss, 1.02 * best$tot.withinss)
    expect_lt(rkmeans(skewed, 8, algorithm = "mini-batch")$tot.withinss, 1.1 * best$tot.withinss)
  }
})
