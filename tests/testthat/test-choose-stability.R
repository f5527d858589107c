test_that("prediction strength finds planted clusters, and one in noise", {
  set.seed(1)
  for (k in c(1L, 2L, 4L, 7L)) {
    x <- 8 * diag(8L)[rep_len(seq_len(k), 280L), ] + rnorm(2240L)
    sweep <- choose_k(x, 1:9, "stability", B = 20L)
    expect_identical(glance(sweep)$stability, k)
    expect_identical(sweep$stability[[1L]], 1)
  }
})

test_that("prediction strength agrees with that of fpc", {
  set.seed(2)
  x <- scale(iris[1:4])
  theirs <- with_fpc(quote(prediction.strength(scale(iris[1:4]), 2L, 4L, M = 40L)))
  ours <- choose_k(x, 2:4, "stability", algorithm = "Hartigan-Wong", B = 2000L)
  errors <- sqrt(ours$stability_se^2 + vapply(theirs$predcorr[2:4], var, 0) / 40)
  expect_lt(max(abs(ours$stability - theirs$mean.pred[2:4]) / errors), 3.5)
})

test_that("prediction strength takes the settings of the fits, on any number of threads", {
  set.seed(3)
  x <- positive_groups(3L, 60L, noise = 0.03)
  cases <- list(list(distance = "kl"), list(trim = 0.02), list(size = c(20, 100)), list(weights = rexp(180L)))
  for (case in cases) {
    run <- function(threads) {
      withr::with_seed(1L, do.call(choose_k, c(list(x, 2:4, "stability", B = 10L, threads = threads), case)))
    }
    expect_identical(run(1L), run(2L))
    expect_gt(run(2L)$stability[[2L]], 0.9)
  }
})

test_that("a range without a stable k says so, and tiny data gives NA", {
  set.seed(4)
  noise <- matrix(rnorm(1500L), ncol = 5L)
  expect_identical(glance(choose_k(noise, 2:4, "stability", B = 10L))$stability, 1L)
  expect_output(print(choose_k(noise, 4:5, "stability", B = 10L)), "No k in this range is stable")
  expect_identical(choose_k(six, 1:3, "stability")$stability, c(1, NA, NA))
  expect_identical(choose_k(1, 1L, "stability")$stability, 1)
})

test_that("the gap suggests by the rule given, also once the sweep is cut", {
  set.seed(5)
  picks <- vapply(c("firstSEmax", "firstmax", "globalSEmax", "globalmax", "Tibs2001SEmax"), function(rule) {
    sweep <- choose_k(faithful, 1:9, "gap", B = 2L, gap_rule = rule)
    sweep$gap <- c(1, 1.8, 2.6, 3, 3.5, 3.2, 4.5, 5, 0)
    sweep$gap_se <- c(0, 0.9, 0, 0.1, 0.6, 0, 0, 0.6, 0)
    glance(sweep[9:1, c("k", "gap", "gap_se")])$gap
  }, 0L)
  expect_identical(unname(picks), c(4L, 5L, 7L, 8L, 1L))
  expect_error(choose_k(six, 2L, "gap", gap_rule = "best"), "`gap_rule`", class = "rkmeans_error_argument")
})
