for (distance in all_distances) {
  test_that(paste(distance, "equals a plain loop, and so do its distances and silhouette"), {
    set.seed(1)
    x <- positive_groups(5L, 80L, noise = 0.8)
    fit <- rkmeans(x, x[1:4, ], algorithm = "Lloyd", distance = distance)
    expect_plain(fit, plain_kmeans(x, x[1:4, ], distance))

    root <- if (distance %in% c("euclidean", "mahalanobis")) sqrt else identity
    losses <- plain_losses(x[1:9, ] + 0.1, fit$centers, plain_family(distance, x))
    expect_equal(unname(predict(fit, x[1:9, ] + 0.1, type = "distance")), root(losses), tolerance = 1e-9)
    expect_equal(unname(predict(fit, x[1:9, ] + 0.1, type = "membership")), 1 / losses / rowSums(1 / losses))

    between <- root(abs(plain_losses(x, x, plain_family(sub("kl", "hellinger", distance), x))))
    expected <- cluster::silhouette(fit$cluster, dmatrix = between)[, "sil_width"]
    expect_equal(rsilhouette(fit, x)[, "sil_width"], expected, tolerance = 1e-8)
    expect_equal(rsilhouette(fit$cluster, x, distance = distance)[, "sil_width"], expected, tolerance = 1e-8)
  })

  test_that(paste(distance, "finds twenty separate groups by default, and a sweep agrees"), {
    found <- vapply(1:10, function(seed) {
      set.seed(seed)
      x <- positive_groups(20L, 30L, width = 30L, noise = 0.01)
      is_same_partition(suppressMessages(rkmeans(x, 20L, distance = distance))$cluster, rep(1:20, 30L))
    }, NA)
    # Whitening blows the noise up where there are more columns than groups.
    if (distance != "mahalanobis") expect_true(all(found))
    set.seed(1)
    sweep <- choose_k(positive_groups(5L, 40L, width = 4L, noise = 0.01), 1:8, distance = distance)
    expect_identical(glance(sweep)$silhouette, 5L)
    expect_false(is.unsorted(-sweep$tot.withinss))
  })
}

test_that("Mahalanobis distance takes the pseudo-inverse of a singular covariance", {
  set.seed(2)
  x <- positive_groups(3L, 50L, width = 3L)
  x <- cbind(x, sum = 100 * x[, 1L] + x[, 2L], constant = 4)
  fit <- rkmeans(x, 3L, distance = "mahalanobis")
  parts <- eigen(stats::cov(x), symmetric = TRUE)
  inverse <- parts$vectors[, 1:3] %*% (t(parts$vectors[, 1:3]) / parts$values[1:3])
  off_plane <- x[1:5, ] + stats::rnorm(25L)
  expected <- apply(fit$centers, 1L, function(center) stats::mahalanobis(off_plane, center, inverse, inverted = TRUE))
  expect_equal(predict(fit, off_plane, type = "distance")^2, expected, tolerance = 1e-7, ignore_attr = TRUE)
  expect_identical(rkmeans(x * 1e150, fit$centers * 1e150, distance = "mahalanobis")$cluster, fit$cluster)
})

test_that("sparse rows give the fit of dense ones, and zeros give no NaN", {
  skip_if_not_installed("Matrix")
  set.seed(3)
  x <- matrix(stats::rexp(6000L) * (stats::runif(6000L) < 0.15), 200L)
  x[cbind(1:200, sample(30L, 200L, TRUE))] <- stats::rexp(200L)
  for (distance in c("cosine", "hellinger", "kl")) {
    dense <- rkmeans(x, x[1:5, ], distance = distance)
    sparse <- rkmeans(Matrix::Matrix(x, sparse = TRUE), x[1:5, ], distance = distance)
    expect_equal(sparse, dense, tolerance = 1e-10)
    expect_true(all(is.finite(predict(sparse, Matrix::Diagonal(30L), type = "distance"))))
    expect_identical(predict(dense, Matrix::Matrix(x, sparse = TRUE)), dense$cluster)
  }
  expect_error(rkmeans(Matrix::Matrix(x, sparse = TRUE), 2L, distance = "manhattan"), class = "rkmeans_error_sparse")
})

test_that("rows that a distance cannot take are counted, left out, or not labelled", {
  x <- rbind(c(1, 2), c(0, 0), c(2, 1), c(-1, 3), c(0, 0), c(5, 1), c(1, 4))
  expect_error(rkmeans(x, 2L, distance = "kl"), "3 rows.*negative values: 1.*Row 4.*zeros: 2.*Row 2.*na.rm")
  expect_error(rkmeans(x, 2L, distance = "cosine"), "2 rows", class = "rkmeans_error_zero_row")
  expect_error(rkmeans(cbind(1:4, 1:4) / 2, 2L, distance = "cosine"), "only 1 distinct direction")
  expect_error(rkmeans(x[-c(2L, 4L, 5L), ], x[3:4, ], distance = "hellinger"), "Centre 2")
  expect_error(rkmeans(rbind(x, NA), 2L, distance = "wasserstein"), class = "rkmeans_error_missing")
  for (distance in c("cosine", "hellinger", "kl", "wasserstein")) {
    fit <- rkmeans(rbind(x, NA), 2L, distance = distance, na.rm = TRUE)
    expect_identical(which(is.na(fit$cluster)), c(2L, if (distance != "cosine") 4L, 5L, 8L))
    expect_identical(predict(fit, rbind(x, NA)), fit$cluster)
    expect_identical(predict(fit, x[2L, ]), NA_integer_)
  }
})

test_that("arguments that do not work together are both named", {
  refuses <- function(pattern, ...) {
    expect_error(rkmeans(iris[1:4], 3L, ...), pattern, class = "rkmeans_error_combination")
  }
  refuses("Hartigan-Wong.*cosine", algorithm = "Hartigan-Wong", distance = "cosine")
  refuses("mini-batch.*manhattan", algorithm = "mini-batch", distance = "manhattan")
  refuses("scale.*kl", scale = TRUE, distance = "kl")
  refuses("column_weights.*mahalanobis", column_weights = c(Sepal.Width = 2), distance = "mahalanobis")
  refuses("cells.*manhattan", na.rm = "cells", distance = "manhattan")
  refuses("MacQueen.*cells", na.rm = "cells", algorithm = "MacQueen")
  refuses("size.*trim", size = "equal", trim = 0.1)
  refuses("size.*weights", size = "equal", weights = 0:149)
  refuses("Hartigan-Wong.*trim", trim = 0.1, algorithm = "Hartigan-Wong")
  expect_error(rkmeans(iris, 3L, columns = ~., distance = "cosine", scale = FALSE), "Factors.*cosine")
  expect_error(choose_k(iris[1:4], 1:3, "gap", distance = "cosine"), "gap.*distance")
})

test_that("clients that only know centres are refused, or get the labels of predict()", {
  skip_if_not_installed("clue")
  set.seed(1)
  fit <- rkmeans(USArrests, 3L, distance = "cosine")
  expect_identical(as.integer(clue::cl_predict(fit, USArrests)), unname(fit$cluster))
  expect_error(rkmeans:::pmml.rkmeans(fit), class = "rkmeans_error_client")
  expect_identical(unname(predict(flexclust::as.kcca(fit, USArrests), USArrests)), unname(fit$cluster))
  expect_error(flexclust::as.kcca(rkmeans(USArrests, 3L, distance = "kl"), USArrests), class = "rkmeans_error_client")
})

test_that("one column gets its optimum even where iter.max cuts the start short", {
  set.seed(1)
  x <- stats::rlnorm(3000L)
  expect_no_warning(fit <- rkmeans(x, 30L, iter.max = 10L))
  expect_equal(fit$tot.withinss, rkmeans(x, 30L)$tot.withinss)
  expect_lt(fit$tot.withinss, 28.2)
})
