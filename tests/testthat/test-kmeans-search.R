test_that("the default is kmeans()'s answer or a strictly better one, and leaves the same random stream", {
  sets <- list(iris[1:4], scale(USArrests), quakes, faithful$waiting, expand.grid(1:7, 1:7) / 10)
  better <- same <- 0L
  for (seed in 1:300) {
    arguments <- list(sets[[seed %% 5L + 1L]], seed %% 11L + 1L, nstart = c(1L, 1L, 10L)[[seed %% 3L + 1L]])
    set.seed(seed)
    theirs <- do.call(reference_fit, c(arguments, iter.max = 1000L))
    stream <- .Random.seed
    if (is.null(theirs)) next
    set.seed(seed)
    ours <- do.call(rkmeans, arguments)
    is_better <- ours$tot.withinss < theirs$tot.withinss * (1 - 1e-10)
    faults <- c(if (!is_better) parity_breaks(ours, theirs), if (!identical(.Random.seed, stream)) "stream")
    if (length(faults) > 0L || is_better != (ours$details$gain > 0)) fail(paste("seed", seed, toString(faults)))
    better <- better + is_better
    same <- same + !is_better
  }
  expect_gt(better, 50L)
  expect_gt(same, 50L)
})

test_that("well-separated groups are found under every seed", {
  separates <- function(x, groups) {
    fit <- rkmeans(x, max(groups))
    identical(split_of(fit$cluster), split_of(groups))
  }
  on_a_line <- \(seed) withr::with_seed(seed, separates(rep(1:8 * 100, each = 20) + rnorm(160), rep(1:8, each = 20L)))
  expect_true(all(vapply(1:200, on_a_line, NA)))
  in_space <- function(seed, each) {
    set.seed(seed)
    groups <- rep(1:30, each = each)
    separates(matrix(runif(300L, 0, 100), 30L)[groups, ] + rnorm(10L * length(groups)), groups)
  }
  expect_true(all(vapply(1:200, in_space, NA, each = 20L)))
  expect_true(all(vapply(1:20, in_space, NA, each = 400L)))
})

test_that("effort = 10 comes within 0.2% of the lowest known volleyball totals", {
  x <- volleyball_x2()
  lowest <- c(
    408.453832, 284.132135, 216.262657, 173.544331, 143.187383, 124.423979, 106.474646, 94.011697, 86.056347,
    78.401543, 71.863766, 65.704010, 60.170792, 55.147123
  )
  for (seed in 1:10) {
    set.seed(seed)
    totals <- vapply(2:15, \(k) rkmeans(x, k, effort = 10)$tot.withinss, 0)
    expect_lt(max(totals / lowest), 1.002)
  }
})

test_that("more effort is never worse", {
  for (seed in 1:10) {
    total <- function(effort) withr::with_seed(seed, rkmeans(quakes, 25, effort = effort))$tot.withinss
    totals <- vapply(c(0, 1, 2, 10, 30), total, 0)
    expect_false(is.unsorted(rev(totals)))
  }
})

test_that("one column gets the optimum of an exhaustive search", {
  labelings <- as.matrix(expand.grid(rep(list(1:3), 7L)))
  for (seed in 1:30) {
    set.seed(seed)
    x <- round(rexp(7L), 1L) + c(0, 5, 10, 0, 0, 0, 0)
    weights <- if (seed %% 2L) runif(7L) else rep(1, 7L)
    explained <- function(label) {
      member <- labelings == label
      (member %*% (weights * x))^2 / pmax(member %*% weights, 1e-300)
    }
    lowest <- sum(weights * x^2) - max(explained(1L) + explained(2L) + explained(3L))
    expect_equal(rkmeans(x, 3, weights = weights)$tot.withinss, lowest, tolerance = 1e-9)
  }
})

test_that("given centres and a start that ran out are left alone", {
  x <- cbind(rep(1:3 * 100, each = 4L) + 0:3, 0)
  stuck <- rkmeans(x, cbind(c(100, 103, 250), 0))
  expect_identical(stuck$size, c(2L, 2L, 8L))
  expect_null(stuck$details$gain)
  cut <- function(algorithm) suppressWarnings(withr::with_seed(1, rkmeans(quakes, 20, 1, algorithm = algorithm)))
  expect_identical(cut("auto")[1:9], cut("Hartigan-Wong")[1:9])
})

test_that("the fit records its starts and the search's gain", {
  set.seed(1)
  fit <- rkmeans(quakes, 25, nstart = 3, history = TRUE)
  expect_length(fit$details$start_totals, 3L)
  expect_equal(fit$details$gain, min(fit$details$start_totals) - fit$tot.withinss)
  expect_output(print(summary(fit)), "search for misplaced centres lowered the total by")
  expect_identical(with(fit$history$labels, cluster[iteration == max(iteration)]), fit$cluster)
})

test_that("a long column's optimum is that of the textbook recurrence", {
  set.seed(1)
  for (x in list(stats::rgamma(4000L, 2), c(stats::rnorm(3000L), stats::rnorm(1000L, 9, 0.1)))) {
    sorted <- sort(x)
    sums <- c(0, cumsum(sorted))
    best <- c(0, sums[-1L]^2 / seq_along(x))
    for (k in 2:4) {
      best <- c(0, vapply(seq_along(x), \(end) max(best[1:end] + (sums[[end + 1L]] - sums[1:end])^2 / (end:1)), 0))
      expect_equal(rkmeans(x, k)$tot.withinss, sum(x^2) - best[[length(best)]], tolerance = 1e-10)
    }
  }
})

test_that("a start that gave way to the optimum reports no total of its own", {
  set.seed(2)
  x <- stats::rlnorm(60000L, 0, 3)
  fit <- withr::with_seed(1L, rkmeans(x, 3))
  expect_equal(fit$tot.withinss, rkmeans(x, 3, nstart = 2)$tot.withinss)
  expect_identical(unlist(fit$details[c("start_totals", "gain")], use.names = FALSE), c(NaN, NaN))
  expect_output(print(summary(fit)), "took over")
})
