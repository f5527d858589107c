test_that("mini-batch ends within 2% of Lloyd, and every field is true", {
  for (seed in 1:4) {
    set.seed(seed)
    # Batches are drawn only from the longer.
    n <- c(40000L, 140000L)[(seed - 1L) %% 2L + 1L]
    x <- blobs(n, 6L, 20L, spread = seed)
    weights <- if (seed %in% 3:4) stats::rexp(n) else rep(1, n)
    for (centers in list(20L, x[1:20, ])) {
      fits <- lapply(c("mini-batch", "Lloyd"), function(algorithm) {
        set.seed(seed)
        suppressMessages(rkmeans(x, centers, algorithm = algorithm, weights = if (seed %in% 3:4) weights))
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
  for (n in c(20000L, 140000L)) {
    groups <- sample.int(4L, n, replace = TRUE)
    x <- cbind(groups * 50, 0) + stats::rnorm(2L * n)
    centers <- cbind(c(50, 100, 175, 1e4), 0)
    expect_message(fit <- rkmeans(x, centers, algorithm = "mini-batch"), class = "rkmeans_message_empty_cluster")
    expect_identical(split_of(fit$cluster), split_of(groups))
  }
})

test_that("mini-batch gives each of many separate groups a centre, also on short data", {
  set.seed(1)
  groups <- rep(1:60, 50L)
  x <- matrix(stats::rnorm(60L * 40L, sd = 5), 60L)[groups, ] + stats::rnorm(3000L * 40L)
  expect_identical(split_of(suppressMessages(rkmeans(x, 60L, algorithm = "mini-batch"))$cluster), split_of(groups))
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
  x <- blobs(140000L, 4L, 10L, spread = 1)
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
    n <- if (seed %% 2L == 1L) 14e4 else 1e5
    far <- matrix(stats::rnorm(2 * n), ncol = 2L) + c(rep(1e4, 3L), numeric(n - 3))
    expect_identical(min(rkmeans(far, 3, algorithm = "mini-batch")$size), 3L)
    skewed <- matrix(stats::rlnorm(2 * n, sdlog = 2), ncol = 2L)
    best <- rkmeans(skewed, 8)
    expect_lt(rkmeans(skewed, best$centers, algorithm = "mini-batch")$tot.withinss, 1.02 * best$tot.withinss)
    expect_lt(rkmeans(skewed, 8, algorithm = "mini-batch")$tot.withinss, 1.1 * best$tot.withinss)
  }
})
