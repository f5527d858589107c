for (algorithm in parity_algorithms) {
  arguments <- function(x, centers, ..., iter.max = 500L) {
    list(x = x, centers = centers, ..., iter.max = iter.max, algorithm = algorithm)
  }
  grid <- function(step) step * matrix(sample.int(7L, 200L, replace = TRUE), 100L)

  test_that(paste(algorithm, "matches kmeans() on real data"), {
    sets <- list(iris[1:4], USArrests, scale(mtcars), faithful, quakes, as.matrix(swiss), precip, trees)
    expect_parity(1:240, function(seed) arguments(sets[[seed %% 8L + 1L]], sample(2:9, 1L)))
    expect_parity(1:48, function(seed) arguments(sets[[seed %% 8L + 1L]], sample(2:6, 1L), nstart = 30L))
  })

  test_that(paste(algorithm, "picks the start that kmeans() picks without extended precision"), {
    plain <- local_plain_sums()
    sets <- list(iris[1:4], USArrests, scale(mtcars), faithful, as.matrix(swiss))
    case <- function(seed) arguments(sets[[seed %% 5L + 1L]], sample(3:6, 1L), nstart = 25L)
    expect_parity(1:70, case, kmeans = plain)
  })

  test_that(paste(algorithm, "matches kmeans() on tied grids"), {
    for (step in c(1, 0.1)) {
      expect_parity(1:300, function(seed) arguments(grid(step), sample(2:25, 1L)))
      expect_parity(1:100, function(seed) arguments(grid(step), sample(2:12, 1L), nstart = 30L), at_least = 30L)
    }
    full_grid <- as.matrix(expand.grid(1:6, 1:6)) / 10
    expect_parity(1:100, function(seed) arguments(full_grid, sample(2:8, 1L), nstart = 30L), at_least = 20L)
    binary <- function() matrix(sample(c(0, 0.3), 200L * 20L, replace = TRUE), 200L)
    expect_parity(1:100, function(seed) arguments(binary(), sample(2:20, 1L), nstart = sample(c(1L, 3L), 1L)))
  })

  test_that(paste(algorithm, "matches kmeans() on duplicated rows"), {
    repeated <- function() matrix(round(rnorm(45L), 1L), 15L)[sample.int(15L, 120L, replace = TRUE), ]
    expect_parity(1:200, function(seed) arguments(repeated(), sample(2:8, 1L), nstart = if (seed %% 4L) 1L else 30L))
    zeros <- cbind(c(0, -0, 0, 1, 2, 3, 5, 8), c(-0, 0, 0, 1, 1, 2, 3, 5))
    expect_parity(1:30, function(seed) arguments(zeros, 3L, nstart = seed %% 3L + 1L))
  })

  test_that(paste(algorithm, "matches kmeans() with one or two clusters"), {
    expect_parity(1:100, function(seed) arguments(USArrests, seed %% 2L + 1L, nstart = if (seed %% 3L) 1L else 30L))
  })

  test_that(paste(algorithm, "matches kmeans() from given centres"), {
    expect_parity(1:100, function(seed) arguments(quakes, quakes[sample.int(1000L, 6L), ] + 0.01, nstart = 5L))
  })

  test_that(paste(algorithm, "is cut short where kmeans() is"), {
    case <- function(seed) arguments(quakes, 12L, nstart = seed %% 2L + 1L, iter.max = seed %% 3L + 1L)
    expect_parity(1:90, case, cut_short = TRUE)
  })

  test_that(paste(algorithm, "matches kmeans() on data large enough for every fast path"), {
    skip_on_cran()
    shapes <- list(c(40000, 2, 12), c(6000, 7, 8), c(4000, 16, 70), c(1500, 150, 30), c(3000, 3, 300), c(100, 3000, 5))
    expect_parity(1:12, function(seed) {
      shape <- shapes[[seed %% 6L + 1L]]
      arguments(blobs(shape[[1L]], shape[[2L]], shape[[3L]], spread = if (seed > 6L) 3 else 1), shape[[3L]])
    })
    expect_parity(1:4, function(seed) arguments(matrix(sample.int(40L, 8e4, replace = TRUE) / 10, ncol = 2L), 9L))
    expect_parity(1:4, function(seed) arguments(rbind(blobs(5000L, 4L, 9L) + 1e5, 1e9), 10L))
  })
}

test_that("the trial of R's arithmetic agrees with other evidence", {
  expect_identical(kmeans_arithmetic()[["plain"]], !isTRUE(.Machine$longdouble.digits > 53L))
  withr::local_seed(1L)
  rounds_each_square <- function(algorithm) {
    x <- c(runif(5L), 100)
    fit <- kmeans(x, c(0, 100), algorithm = algorithm)
    fit$withinss[[1L]] == Reduce(`+`, (x[1:5] - fit$centers[[1L]])^2)
  }
  is_fused <- vapply(parity_algorithms, \(algorithm) !all(replicate(100L, rounds_each_square(algorithm))), NA)
  expect_identical(unname(kmeans_arithmetic()[c("fortran", "c", "c")]), unname(is_fused))
})

test_that("where R fuses multiply-adds, only data with ties is excused", {
  is_excused <- function(seed, values) {
    x <- withr::with_seed(seed, matrix(values(200L), 100L))
    rests_on_a_tie(seed, list(x = x, centers = 8L, iter.max = 100L, algorithm = "Lloyd"))
  }
  expect_false(any(vapply(1:10, is_excused, NA, stats::rnorm)))
  expect_true(any(vapply(1:10, is_excused, NA, \(n) sample.int(7L, n, replace = TRUE) / 10)))
})

test_that("without extended precision, rounding numbers the clusters, also by default and in a sweep", {
  skip_if_not(breaks_ties_alike(), "R fuses multiply-adds")
  plain <- local_plain_sums()
  seeded <- function(fit) withr::with_seed(6L, fit(iris[1:4], 4L, iter.max = 50L, nstart = 25L))
  expect_identical(seeded(plain)$size, c(40L, 32L, 28L, 50L))
  expect_identical(seeded(rkmeans)$size, seeded(plain)$size)
  expect_identical(seeded(choose_k)$fit[[1L]]$size, seeded(plain)$size)
})
