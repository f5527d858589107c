all_measures <- c("wss", "silhouette", "gap", "calinski_harabasz", "davies_bouldin")

test_that("with an algorithm named, the fits are those of a loop of kmeans()", {
  k <- c(4L, 1L, 2L, 6L)
  for (algorithm in parity_algorithms) {
    for (nstart in c(1L, 5L)) {
      set.seed(1)
      theirs <- lapply(k, function(k) kmeans(faithful, k, 100L, nstart, algorithm))[order(k)]
      after <- runif(1L)
      set.seed(1)
      sweep <- choose_k(faithful, k, nstart = nstart, algorithm = algorithm)
      expect_identical(runif(1L), after)
      expect_identical(unlist(Map(parity_breaks, sweep$fit, theirs)), character())
      expect_identical(sweep$k, sort(k))
    }
  }
})

test_that("by default the elbow never rises, and no fit is worse than a single one", {
  rises <- 0L
  for (seed in 1:8) {
    set.seed(seed)
    x <- blobs(200L, 2L, 12L, spread = 30)
    k <- if (seed %% 2L == 0L) 1:16 else c(20L, 3L, 9L, 11L, 14L)
    effort <- if (seed > 2L) 0 else 1
    single <- withr::with_seed(seed, vapply(k, function(k) rkmeans(x, k, effort = effort)$tot.withinss, 0))[order(k)]
    sweep <- withr::with_seed(seed, choose_k(x, k, "wss", effort = effort))
    expect_false(is.unsorted(-sweep$tot.withinss))
    expect_true(all(sweep$tot.withinss <= single))
    expect_identical(vapply(sweep$fit, function(fit) length(fit$size), 0L, USE.NAMES = FALSE), sweep$k)
    rises <- rises + is.unsorted(-single)
  }
  expect_gt(rises, 0L)
})

test_that("each measure follows its definition, on the scaled data", {
  set.seed(1)
  sweep <- choose_k(mtcars, 1:5, all_measures, scale = TRUE, B = 5)
  expect_named(sweep, c("k", "tot.withinss", "silhouette", "gap", "gap_se", all_measures[4:5], "fit"))
  expect_true(all(is.na(unlist(sweep[1L, all_measures[c(2L, 4L, 5L)]]))))
  x <- scale(mtcars)
  for (k in 2:5) {
    labels <- sweep$fit[[k]]$cluster
    centers <- rowsum(x, labels) / tabulate(labels)
    squares <- rowSums((x - centers[labels, ])^2)
    radii <- tapply(sqrt(squares), labels, mean)
    ratios <- outer(radii, radii, `+`) / (as.matrix(dist(centers)) + diag(Inf, k))
    expect_equal(sweep$tot.withinss[[k]], sum(squares))
    expect_equal(sweep$silhouette[[k]], mean(cluster::silhouette(labels, dist(x))[, 3L]), tolerance = 1e-12)
    expect_equal(sweep$calinski_harabasz[[k]], (sum(x^2) / sum(squares) - 1) * (32 - k) / (k - 1))
    expect_equal(sweep$davies_bouldin[[k]], mean(apply(ratios, 1L, max)))
  }
})

test_that("the gap is that of rclusGap()", {
  ours <- withr::with_seed(1L, choose_k(faithful, 2:4, "gap", B = 10, d.power = 2))
  theirs <- withr::with_seed(1L, rclusGap(faithful, K.max = 4, B = 10, d.power = 2))$Tab[-1L, ]
  expect_equal(ours$gap, theirs[, "gap"])
  expect_equal(ours$gap_se, theirs[, "SE.sim"])
})

test_that("every measure finds clear clusters, and print() says so", {
  set.seed(1)
  x <- 12 * diag(4L)[rep(1:4, 40L), ] + rnorm(640L)
  sweep <- choose_k(x, 1:8, all_measures, nstart = 20L, B = 20)
  suggestion <- "4 (elbow), 4 (silhouette), 4 (gap), 4 (calinski_harabasz), 4 (davies_bouldin)"
  expect_output(print(sweep), suggestion, fixed = TRUE)
  expect_output(print(sweep[8:1, ]), suggestion, fixed = TRUE)
  expect_output(print(sweep), "may disagree")
  expect_output(print(sweep[1L, c("k", "gap")]), "^ k +gap\n 1 +[-.0-9]+$")
})

test_that("the arguments of rkmeans() reach the fits", {
  set.seed(1)
  x <- rbind(six_rows, NA)
  weights <- c(100, 1, 1, 1, 1, 100, 1)
  fit <- choose_k(x, 2L, "wss", weights = weights, na.rm = TRUE, history = TRUE, nstart = 3L)$fit[[1L]]
  expect_identical(split_of(fit$cluster), "111222NA")
  expect_equal(fit$tot.withinss, 2 * 9.823529, tolerance = 1e-6)
  expect_named(fit$history, c("centers", "labels"))
  expect_warning(choose_k(faithful, 5:9, iter.max = 1L, algorithm = "Lloyd"), class = "rkmeans_warning_convergence")
})

test_that("a sampled silhouette comes with its standard error", {
  set.seed(1)
  sweep <- choose_k(faithful, 2:3, sample = 100L)
  exact <- vapply(sweep$fit, function(fit) mean(rsilhouette(fit, faithful)[, 3L]), 0)
  expect_true(all(abs(sweep$silhouette - exact) < 4 * sweep$silhouette_se & sweep$silhouette != exact))
})

test_that("a sweep stops at the distinct rows", {
  set.seed(1)
  expect_message(sweep <- choose_k(rep(six, 2L)), "6 distinct rows", class = "rkmeans_message_few_rows")
  expect_identical(sweep$k, 1:6)
  expect_message(sweep <- choose_k(six, 5:6, all_measures, B = 3), class = "rkmeans_message_no_gap")
  expect_identical(is.na(sweep$gap), c(FALSE, TRUE))
  expect_error(choose_k(six, 7:8), "`k` asks for 7", class = "rkmeans_error_too_few_rows")
})

test_that("a sparse matrix gives the dense sweep, and is never made dense", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- Matrix::rsparsematrix(120L, 15L, 0.5, rand.x = rnorm)
  sweep <- function(x) withr::with_seed(1L, choose_k(x, 1:4, all_measures[-3L], scale = TRUE, algorithm = "Lloyd"))[1:5]
  expect_equal(sweep(x), sweep(as.matrix(x)))
  expect_error(choose_k(x, measures = "gap"), "sparsity", class = "rkmeans_error_sparse")
  # Dense, this would take 80 GB.
  huge <- Matrix::sparseMatrix(rep(1:1e5, 2L), sample.int(1e5, 2e5, replace = TRUE), x = 1, dims = c(1e5, 1e5))
  sweep <- suppressWarnings(choose_k(huge, 2L, all_measures[-3L], sample = 32L, iter.max = 2L, algorithm = "Lloyd"))
  expect_true(is.finite(sweep$silhouette))
})

test_that("threads and instruction sets change nothing", {
  sweep <- function(threads) withr::with_seed(1L, choose_k(quakes, 1:6, all_measures, B = 3, threads = threads))
  expect_identical(withr::with_options(list(rkmeans.simd = "portable"), sweep(1L)), sweep(2L))
})

test_that("bad arguments are refused in the user's name", {
  for (k in list(2.5, c(1, NA), 0:3, factor(3), NULL)) {
    expect_error(choose_k(six, k), "`k`", class = "rkmeans_error_argument")
  }
  expect_error(choose_k(six, 2L, "elbows"), "`measures`", class = "rkmeans_error_argument")
  expect_error(choose_k(six, 2L, "gap", weights = 1:6), class = "rkmeans_error_weights")
  expect_error(choose_k(c(six, NA), 2L), "na.rm", class = "rkmeans_error_missing")
  error <- expect_error(choose_k(six, 2L, nstarts = 5), "nstarts", class = "rkmeans_error_argument")
  expect_identical(conditionCall(error), quote(choose_k(six, 2L, nstarts = 5)))
})

test_that("a long run can be interrupted, and the next call works", {
  set.seed(1)
  x <- blobs(2000L, 2L, 3L)
  expect_error(within_seconds(0.2, choose_k(x, measures = "gap", B = 1e5)), "time limit")
  expect_identical(choose_k(six, 2L)$tot.withinss, 4)
})

test_that("tidy() gives the measures without the fits", {
  sweep <- choose_k(six, 1:3)
  expect_identical(as.list(tidy(sweep)), unclass(sweep)[c("k", "tot.withinss", "silhouette")])
})

test_that("the elbow is that of planted groups", {
  set.seed(1)
  line <- choose_k(cbind(rep(1:8 * 100, each = 20L), 0) + rnorm(320L), 1:12)
  expect_identical(as.list(glance(line)), list(wss = 8L, silhouette = 8L))
  expect_identical(glance(line[c(2L, 4L, 6L, 8L, 10L, 12L), ])$wss, 8L)
  is_right <- replicate(60L, {
    k <- sample(2:10, 1L)
    centers <- matrix(rnorm(k * sample(2:8, 1L)), k)
    x <- (centers * runif(1L, 4, 10) / min(dist(centers)))[rep(seq_len(k), 30L), ]
    identical(glance(choose_k(x + rnorm(length(x)), 1:12, "wss"))$wss, k)
  })
  expect_gte(mean(is_right), 0.95)
})

test_that("a weak bend is not called an elbow, but is shown", {
  set.seed(1)
  sweep <- choose_k(matrix(rnorm(600L), 200L), measures = "wss")
  expect_identical(glance(sweep)$wss, NA_integer_)
  expect_output(print(sweep), "no clear elbow, only a gentle one at k = 4")
  plot <- ggplot2::autoplot(sweep)
  expect_identical(plot$data$k[plot$data$suggested], 4L)
  expect_match(plot$labels$caption, "no clear elbow")
  expect_identical(glance(choose_k(six, 1:6))$wss, 2L)
  expect_output(print(choose_k(volleyball_x2(), nstart = 10L)), "no clear elbow")
})

test_that("a best value at an end of the range is no suggestion", {
  set.seed(1)
  x <- 12 * diag(6L)[rep(1:6, 20L), ] + rnorm(720L)
  for (k in list(1:4, 7:9)) {
    sweep <- choose_k(x, k, all_measures[c(2L, 4L)])
    expect_true(all(is.na(glance(sweep))))
    expect_output(print(sweep), "end of the range, so try a wider one: [47] \\(silhouette\\), [47] \\(calinski")
    expect_match(ggplot2::autoplot(sweep)$labels$caption, "end of the range")
  }
  expect_identical(glance(choose_k(six, 2:4))$silhouette, 2L)
  expect_identical(glance(choose_k(mtcars$cyl, 1:3))$silhouette, 3L)
  expect_identical(is.na(choose_k(six, 5:6, "davies_bouldin")$davies_bouldin), c(FALSE, TRUE))
})

test_that("fits are named by k, and weights need no other argument", {
  sweep <- choose_k(six, c(4L, 2L), weights = 1:6)
  expect_named(sweep, c("k", "tot.withinss", "calinski_harabasz", "fit"))
  expect_length(sweep$fit[["4"]]$size, 4L)
  expect_named(sweep[2:1, ]$fit, c("4", "2"))
})
