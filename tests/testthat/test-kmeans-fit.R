every_algorithm <- c("auto", parity_algorithms)

test_that("a huge offset loses no digits", {
  for (algorithm in every_algorithm) {
    fit <- rkmeans(1.7e12 + rep(six, 1e4) + 0.25, 1.7e12 + c(1, 13), algorithm = algorithm)
    expect_identical(c(fit$centers) - 1.7e12, c(2.25, 12.25))
    expect_equal(fit$tot.withinss, 40000)

    x <- c(six, 1e10 + six)
    fit <- rkmeans(x, c(2, 12, 1e10 + 2, 1e10 + 12), algorithm = algorithm)
    expect_equal(fit$tot.withinss, 8)
    expect_identical(predict(fit, x), fit$cluster)
  }
})

test_that("extreme magnitudes are split rightly", {
  for (algorithm in every_algorithm) {
    for (size in c(1e155, 1e307)) {
      expect_warning(fit <- rkmeans(six * size, 2, algorithm = algorithm), class = "rkmeans_warning_overflow")
      expect_identical(split_of(fit$cluster), "111222")
      expect_identical(predict(fit, six * size), fit$cluster)
    }
    for (size in c(1e-170, 1e-320)) {
      fit <- rkmeans(six * size, 2, algorithm = algorithm)
      expect_identical(split_of(fit$cluster), "111222")
      expect_equal(sort(fit$centers) / size, c(2, 12), tolerance = 1e-3)
      expect_identical(predict(fit, six * size), fit$cluster)
    }
  }
  expect_equal(rkmeans(six * 1e200, 2, scale = TRUE)$tot.withinss, rkmeans(scale(six), 2)$tot.withinss)
})

test_that("one cluster explains exactly nothing, and n clusters everything", {
  expect_identical(rkmeans(USArrests / 7, 1)$betweenss, 0)
  for (algorithm in every_algorithm) {
    fit <- rkmeans(six_rows, 6, algorithm = algorithm)
    expect_identical(fit$size, rep(1L, 6L))
    expect_identical(fit$tot.withinss, 0)
  }
  expect_identical(rkmeans(5, 1)$cluster, 1L)
})

test_that("bad arguments are named with their value and range", {
  for (k in list(2.5, NA, -1, 0, "2", TRUE, Inf, NULL)) {
    expect_error(rkmeans(six, k), "`centers` must be a whole number from 1 to", class = "rkmeans_error_argument")
  }
  expect_error(rkmeans(six, 2.5), "not 2.5")
  expect_error(rkmeans(six, factor(3)), "<factor>")
  expect_error(rkmeans(six), "`centers` is missing")
  expect_error(rkmeans(six, 2, nstart = 0), "`nstart` must be a whole number from 1 to 1000000, not 0")
  expect_error(rkmeans(six, 2, nstarts = 5), "Unknown argument: `nstarts`", class = "rkmeans_error_argument")
  expect_error(rkmeans(six, 2, algorithm = "Elkan"), '"Hartigan-Wong".*not "Elkan"')
  expect_error(rkmeans(six_rows, 2:4), "table of centres with 2 columns")
  bad <- list(iter.max = 0, scale = "yes", na.rm = NA, threads = 0, effort = -1, candidates = 0, init = 1, history = 2)
  for (name in names(bad)) {
    expect_error(do.call(rkmeans, c(list(six, 2), bad[name])), paste0("`", name, "` must be"), fixed = TRUE)
  }
})

test_that("the abbreviations of kmeans() work", {
  expect_identical(rkmeans(six, center = c(1, 2), iter = 9, alg = "L", n = 1)$details$algorithm, "Lloyd")
  fit <- rkmeans(six, 2, history = TRUE)
  expect_identical(list(fit$center, fit$clus, fit$within, fit$si, fit$it), unname(fit[c(2L, 1L, 4L, 7L, 8L)]))
})

test_that("too many clusters are refused with both counts", {
  for (init in c("random", "kmeans++", "partition")) {
    expect_error(rkmeans(rep(six, 2L), 7, init = init), "7 clusters.*6 distinct", class = "rkmeans_error_too_few_rows")
  }
  expect_error(rkmeans(six, .Machine$integer.max), "6 distinct rows")
  expect_error(rkmeans(c(1, 1, 2), 1:3), "3 clusters.*2 distinct rows")
})

test_that("starting centres are matched by name, and checked", {
  centers <- data.frame(b = c(1, 101), a = c(12, 2))
  expect_identical(rkmeans(six_rows, centers)$cluster, rep(2:1, each = 3L))
  expect_identical(rkmeans(six_rows, centers, scale = TRUE)$cluster, rep(2:1, each = 3L))
  expect_identical(rkmeans(six, matrix(3))$size, 6L)
  expect_error(rkmeans(six_rows, data.frame(a = 1:2, c = 1:2)), "lacks.*`b`", class = "rkmeans_error_columns")
  expect_error(rkmeans(six_rows, matrix(1:6, 2L)), "3 columns", class = "rkmeans_error_columns")
  expect_error(rkmeans(six, c(2, 12, 2)), "1 and 3 are equal", class = "rkmeans_error_argument")
  expect_error(rkmeans(six, c(2, NA)), "`centers` has missing", class = "rkmeans_error_missing")
})

test_that("an empty cluster's centre goes to the row that gains most", {
  for (algorithm in every_algorithm) {
    for (far in c(500, 1e300)) {
      expect_message(fit <- rkmeans(six, c(2, 12, far), algorithm = algorithm), class = "rkmeans_message_empty_cluster")
      expect_equal(fit$tot.withinss, 2.5)
    }
  }
})

test_that("Hartigan-Wong escapes where Lloyd is stuck", {
  expect_equal(rkmeans(c(0, 4, 7), c(2, 7))$tot.withinss, 4.5)
  expect_equal(rkmeans(c(0, 4, 7), c(2, 7), algorithm = "Lloyd")$tot.withinss, 8)
})

test_that("only the returned fit is warned about, once", {
  set.seed(1)
  warnings <- capture_warnings(fit <- rkmeans(quakes, 20, nstart = 5, iter.max = 1))
  expect_length(warnings, 1L)
  expect_identical(fit[c("iter", "ifault")], list(iter = 2L, ifault = 2L))
  expect_warning(rkmeans(quakes, 20, iter.max = 1, algorithm = "Lloyd"), class = "rkmeans_warning_convergence")
})

test_that("it carries on where kmeans() abandons the quick stage or cycles", {
  set.seed(2)
  cases <- list(
    abandons = \() list(matrix(rnorm(1e5), ncol = 5L), 8L),
    cycles = \() list(expand.grid(1:7, 1:7) / 10, 19L)
  )
  for (case in cases) {
    failures <- 0L
    for (attempt in 1:40) {
      arguments <- case()
      centers <- arguments[[1L]][sample.int(nrow(arguments[[1L]]), arguments[[2L]]), ]
      theirs <- suppressWarnings(kmeans(arguments[[1L]], centers, iter.max = 1000L))
      if (theirs$ifault == 0L) next
      expect_no_warning(ours <- rkmeans(arguments[[1L]], centers))
      expect_lte(ours$tot.withinss, theirs$tot.withinss * (1 + 1e-10))
      failures <- failures + 1L
      if (failures == 2L) break
    }
    expect_gt(failures, 0L)
  }
})

test_that("every seeding combines with every algorithm and with nstart", {
  x <- six_rows[rep(1:6, 20L), ]
  for (algorithm in every_algorithm) {
    for (init in c("kmeans++", "partition")) {
      fits <- lapply(c(1, 1, 2), \(seed) {
        withr::with_seed(seed, rkmeans(quakes, 20, nstart = 4, algorithm = algorithm, init = init))
      })
      expect_identical(fits[[1L]], fits[[2L]])
      expect_false(identical(fits[[1L]]$details$start_totals, fits[[3L]]$details$start_totals))
      expect_lte(fits[[1L]]$tot.withinss, min(fits[[1L]]$details$start_totals))
    }
    # Six seeds among six distinct rows leave no room for one at distance 0.
    expect_no_message(fit <- rkmeans(x, 6, algorithm = algorithm, init = "kmeans++", candidates = 1))
    expect_identical(fit$tot.withinss, 0)
  }
})

test_that("weights are case weights", {
  for (algorithm in every_algorithm) {
    fit <- rkmeans(six, c(2, 12), weights = c(100, 1, 1, 1, 1, 100), algorithm = algorithm)
    expect_equal(c(fit$centers), c(105, 1323) / 102)
    expect_equal(fit$tot.withinss, 9.823529, tolerance = 1e-7)
    expect_identical(fit$size, c(3L, 3L))
  }
  times <- rep(1:3, 50L)
  weighted <- rkmeans(iris[1:4], iris[1:3, 1:4], weights = times, algorithm = "Lloyd")
  repeated <- kmeans(iris[rep(1:150, times), 1:4], iris[1:3, 1:4], algorithm = "Lloyd", iter.max = 100L)
  expect_equal(weighted[2:6], unclass(repeated)[2:6])
})

test_that("a row of weight 0 only gets its nearest label", {
  for (init in c("random", "kmeans++", "partition")) {
    fit <- rkmeans(c(six, 1000), 2, weights = c(rep(1, 6L), 0), init = init, nstart = 5)
    expect_identical(split_of(fit$cluster), "1112222")
    expect_equal(sort(fit$centers), c(2, 12))
    expect_identical(sort(fit$size), 3:4)
  }
  expect_error(rkmeans(six, 3, weights = c(1, 1, 0, 0, 0, 0)), "2 distinct rows of positive weight")
  for (weights in list(1:5, c(-1, 1:5), c(NA, 1:5), c(Inf, 1:5), rep(0, 6L), letters[1:6])) {
    expect_error(rkmeans(six, 2, weights = weights), "`weights` must be", class = "rkmeans_error_argument")
  }
})

test_that("scale = TRUE is scale(x), in the data's own units", {
  for (seed in 1:20) {
    x <- withr::with_seed(seed, matrix(sample.int(5L, 600L, TRUE), ncol = 3L) * rep(c(1, 10, 0.1), each = 200L))
    ours <- withr::with_seed(seed, rkmeans(x, 6, scale = TRUE))
    by_hand <- withr::with_seed(seed, rkmeans(scale(x), 6))
    expect_identical(ours[c(1L, 3:9)], by_hand[c(1L, 3:9)])
    expect_equal(unname(ours$centers), unname(rowsum(x, ours$cluster) / ours$size))
  }
})

test_that("trace and history follow the winning start", {
  set.seed(3)
  expect_message(
    fit <- rkmeans(iris[1:4], 3, nstart = 2, algorithm = "Lloyd", trace = TRUE, history = TRUE, scale = TRUE),
    "Start 2: .*Iteration 2: \\d+ rows? moved"
  )
  centers <- split(fit$history$centers[-(1:2)], fit$history$centers$iteration)
  expect_named(centers, as.character(0:fit$iter))
  expect_equal(unname(as.matrix(centers[[fit$iter + 1L]])), unname(fit$centers))
  expect_lt(max(apply(centers[["0"]], 1L, \(seed) min(colSums(abs(t(iris[1:4]) - seed))))), 1e-12)
  expect_identical(with(fit$history$labels, cluster[iteration == fit$iter]), fit$cluster)
})

test_that("S4 code takes a fit for a kmeans", {
  expect_true(methods::is(rkmeans(six, 2), "kmeans"))
  expect_true(methods::extends("rkmeans", "kmeans"))
})

test_that("rows are drawn as sample.int() draws them, also from over ten million", {
  skip_on_cran()
  withr::defer(RNGkind(sample.kind = "default"))
  for (kind in c("Rejection", "Rounding")) {
    for (n in c(1e7, 1e7 + 1)) {
      suppressWarnings(set.seed(1, sample.kind = kind))
      seed <- .Random.seed
      starts <- sample.int(n, 3L)
      after <- .Random.seed
      list2env(list(.Random.seed = seed), globalenv())
      fit <- suppressWarnings(rkmeans(seq_len(n), 3, iter.max = 1, algorithm = "Lloyd"))
      expect_identical(.Random.seed, after)
      midpoints <- stats::filter(sort(starts), c(0.5, 0.5))[1:2]
      expect_lte(max(abs(fit$size[order(starts)] - diff(c(0, midpoints, n)))), 1)
    }
  }
})
