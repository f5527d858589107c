# One distinct group, and one round cloud that three clusters must cut somewhere.
group_and_cloud <- function(n = 400L) {
  rbind(matrix(rnorm(n, 12, 0.3), ncol = 4L), matrix(rnorm(4L * n), ncol = 4L))
}

test_that("a distinct group holds, and the slices of a cloud do not", {
  set.seed(1)
  x <- group_and_cloud()
  fit <- rkmeans(x, 6L)
  stability <- cluster_stability(fit, x)
  group <- fit$cluster[[1L]]
  expect_identical(stability$size, fit$size)
  expect_identical(as.character(stability$verdict[[group]]), "holds")
  expect_identical(stability$jaccard[[group]], 1)
  expect_true(all(stability$jaccard[-group] < 0.75))
  samples <- attr(stability, "samples")
  expect_equal(stability$jaccard_se, apply(samples, 1L, sd) / 10, ignore_attr = TRUE)
  expect_equal(stability$dissolved, rowMeans(samples <= 0.5), ignore_attr = TRUE)

  rows <- augment(stability, cbind(as.data.frame(x), .distance = 0))
  expect_named(rows, c(paste0("V", 1:4), ".distance", ".cluster", ".stability"))
  expect_identical(unique(rows$.stability[1:100]), 1)
  cloud <- -(1:100)
  expect_gt(cor(rows$.stability[cloud], apply(predict(fit, x[cloud, ], "membership"), 1L, max)), 0.4)
  expect_error(augment(stability, x[-1L, ]), class = "rkmeans_error_rows")
})

test_that("similarities agree with those of clusterboot()", {
  x <- scale(USArrests)
  for (starts in c(1L, 10L)) {
    set.seed(starts)
    theirs <- with_fpc(bquote(
      clusterboot(scale(USArrests), 200L, clustermethod = kmeansCBI, krange = 6L, runs = .(starts), count = FALSE)
    ))
    fit <- rkmeans(x, 6L, nstart = starts, algorithm = "Hartigan-Wong")
    same <- rkmeans(x, theirs$result$result$centers, algorithm = "Hartigan-Wong")
    same$details <- fit$details
    expect_identical(same$cluster, theirs$partition)
    ours <- cluster_stability(same, x, B = 2000L)
    errors <- sqrt(ours$jaccard_se^2 + apply(theirs$bootresult, 1L, var) / 200)
    expect_lt(max(abs(ours$jaccard - theirs$bootmean) / errors), 3.5)
  }
})

test_that("the refits have the fit's own settings", {
  set.seed(2)
  x <- 20 * diag(8L)[rep(1:8, 25L), ] + rnorm(1600L)
  mean_jaccard <- function(fit) mean(cluster_stability(fit, x, B = 30L)$jaccard)
  expect_identical(mean_jaccard(rkmeans(x, 8L)), 1)
  expect_lt(mean_jaccard(rkmeans(x, 8L, algorithm = "Lloyd")), 0.95)
  expect_identical(mean_jaccard(rkmeans(x, 8L, algorithm = "Lloyd", init = "kmeans++", nstart = 5L)), 1)
  expect_lt(mean_jaccard(rkmeans(x, x[1:8, ], algorithm = "Lloyd")), 0.95)
  expect_identical(mean_jaccard(rkcca(x, 8L)), 1)
  expect_lt(mean_jaccard(rkcca(x, 8L, effort = 0)), 0.95)
})

test_that("every distance, rule and kind of column is taken, on any number of threads", {
  set.seed(3)
  data <- as.data.frame(positive_groups(3L, 40L, noise = 0.03))
  holes <- replace(data, "v2", list(replace(data$v2, 1:9, NA)))
  mixed <- cbind(data, kind = rep(letters[1:3], each = 40L))
  cases <- c(
    lapply(all_distances, function(distance) list(data[1:3], distance = distance)),
    list(
      list(data, size = c(20, 60)), list(data, algorithm = "mini-batch"), list(holes, na.rm = "cells"),
      list(holes, na.rm = TRUE), list(mixed, columns = ~., scale = TRUE),
      list(Matrix::Matrix(as.matrix(data), sparse = TRUE), distance = "cosine")
    )
  )
  for (case in cases) {
    fit <- do.call(rkmeans, c(case, centers = 3L, nstart = 5L))
    run <- function(threads) withr::with_seed(1L, cluster_stability(fit, case[[1L]], B = 20L, threads = threads))
    stability <- run(1L)
    expect_identical(run(2L), stability)
    expect_gt(min(stability$jaccard), 0.9)
    expect_identical(is.na(augment(stability)$.stability), is.na(unname(fit$cluster)))
    expect_true(all(explain_clusters(fit, case[[1L]], 2L)$clustered))
  }
})

test_that("outliers stay put by being trimmed again", {
  set.seed(4)
  x <- c(rnorm(100L), rnorm(100L, 20), 1e3, -1e3)
  stability <- cluster_stability(rkmeans(x, 2L, trim = 0.05, nstart = 3L), x, B = 20L)
  expect_gt(min(stability$jaccard), 0.9)
  expect_identical(augment(stability)$.stability[201:202], c(1, 1))
})

test_that("weights are needed again, and count", {
  set.seed(5)
  x <- c(rnorm(50L), rnorm(50L, 10), rnorm(50L, 1000))
  weights <- rep(c(1, 1, 1e-9, 0), c(50L, 50L, 49L, 1L))
  fit <- rkmeans(x, 2L, weights = weights)
  expect_error(cluster_stability(fit, x), class = "rkmeans_error_weights")
  stability <- cluster_stability(fit, x, B = 20L, weights = weights)
  expect_equal(stability$jaccard, c(1, 1))
  expect_identical(which(is.na(augment(stability)$.stability)), 150L)
  expect_equal(cluster_stability(rkcca(x, 2L, weights = weights, nstart = 9L), x, B = 20L)$jaccard, c(1, 1))
})

test_that("fits of other makers and of format 1 are taken", {
  set.seed(6)
  x <- iris[1:4]
  saved <- readRDS(test_path("fixtures", "fits-v1.rds"))
  custom <- flexclust::kccaFamily(dist = flexclust::distMax, cent = colMeans)
  fits <- list(
    kmeans(scale(x), 3L, nstart = 5L), saved$fit, saved$sharded, saved$kcca, rkcca(x, 3L, "angle"),
    rkcca(x, 3L, custom, nstart = 3L), rkmeans_shards(list(x[1:70, ], x[71:150, ]), 3L)
  )
  for (fit in fits) {
    stability <- cluster_stability(fit, iris, B = 10L)
    expect_identical(sum(stability$size), 150L)
    expect_gt(max(stability$jaccard), 0.85)
    expect_true("setosa" %in% explain_clusters(fit, iris, 1L)$level)
  }
  expect_identical(nrow(cluster_stability(rkcca(x, 2L, save.data = TRUE), B = 2L)), 2L)
})

test_that("samples may lack a cluster, or the rows for all of them", {
  set.seed(7)
  expect_identical(cluster_stability(rkmeans(six, 6L), six)$jaccard, rep(1, 6L))
  expect_identical(cluster_stability(rkmeans(six, 6L, size = c(1, 1)), six)$jaccard, rep(1, 6L))
  expect_identical(cluster_stability(rkmeans(5, 1L), 5, B = 1L)$jaccard_se, NA_real_)
  expect_true(anyNA(cluster_stability(rkmeans(1:40, 40L), 1:40, B = 1L)$verdict))
})

test_that("bad input is refused", {
  fit <- rkmeans(six_rows, 2L)
  expect_error(cluster_stability(fit), "`data` is missing", class = "rkmeans_error_argument")
  expect_error(cluster_stability(six, six), "`fit`", class = "rkmeans_error_argument")
  expect_error(cluster_stability(fit, six_rows, 0), "`B`", class = "rkmeans_error_argument")
  expect_error(cluster_stability(fit, six_rows[-1L, ]), class = "rkmeans_error_rows")
  expect_error(cluster_stability(fit, six_rows^2), "does not hold", class = "rkmeans_error_data")
})

test_that("the print and the plot name the clusters and their verdicts", {
  set.seed(8)
  x <- group_and_cloud(100L)
  fit <- rkmeans(x, 9L)
  fit <- name_clusters(fit, stats::setNames("Apart %s {x}", fit$cluster[[1L]]))
  stability <- cluster_stability(fit, x, B = 30L)
  expect_output(print(stability), "above 0.75\\): [0-9, ]*Apart %s \\{x\\}")
  expect_output(print(stability[c("size", "jaccard")]), "size +jaccard")
  plot <- ggplot2::autoplot(stability[2:9, ])
  expect_equal(plot$data$low[[1L]], quantile(attr(stability, "samples")[2L, ], 0.1), ignore_attr = TRUE)
  expect_silent(ggplot2::ggplot_build(plot))
})
