test_that("the clustered rows, as new ones, give the fit's own sums", {
  set.seed(1)
  data <- as.data.frame(positive_groups(3L, 40L, width = 4L, noise = 0.15))
  settings <- c(lapply(all_distances, \(distance) list(distance = distance)), list(list(trim = 0.1, scale = TRUE)))
  for (arguments in settings) {
    fit <- do.call(rkmeans, c(list(data, 3L), arguments))
    expect_equal(c(glance(fit, newdata = data)), c(glance(fit), nobs = nobs(fit), loss_ratio = 1))
  }
  for (family in c("kmeans", "kmedians")) {
    fit <- rkcca(data, 3L, family = family)
    expect_equal(c(glance(fit, newdata = data)), c(glance(fit), nobs = 120L, loss_ratio = 1))
  }
})

test_that("rows that have drifted lose more", {
  fit <- rkmeans(six, c(2, 12))
  expected <- list(totss = 50, tot.withinss = 8, betweenss = 42, nobs = 2L, loss_ratio = 6)
  expect_equal(c(glance(fit, newdata = c(4, NA, 14)))[-4L], expected)
  expect_equal(glance(rkmeans(six, c(2, 12), weights = rep(5, 6L)), newdata = six)$loss_ratio, 1)
  expect_identical(c(glance(fit, newdata = numeric())[c("nobs", "loss_ratio")]), list(nobs = 0L, loss_ratio = NA_real_))
})

test_that("Mahalanobis distance keeps the covariance of the clustered rows", {
  set.seed(1)
  fit <- rkmeans(iris[1:4], 3L, distance = "mahalanobis")
  new <- iris[seq(1L, 150L, 7L), 1:4]
  expect_equal(glance(fit, newdata = new)$totss, sum(mahalanobis(new, colMeans(new), cov(iris[1:4]))))
})
