test_that("fits saved in format 1 still work", {
  # Version 0.1.0 made this file from iris[1:4], with the calls that it records. Never remake it.
  saved <- readRDS(test_path("fixtures", "fits-v1.rds"))
  fit <- saved$fit
  expect_identical(fit$details$format_version, 1L)
  expect_identical(predict(fit, iris), fit$cluster)
  expect_equal(sum(augment(fit, iris)$.distance^2), 138.8884, tolerance = 1e-6)
  expect_equal(as.matrix(cluster_profile(fit, iris)[3:6]), fit$centers, ignore_attr = TRUE)
  expect_identical(reorder(fit)$size, c(53L, 50L, 47L))
  expect_output(print(summary(fit)), "Found by Hartigan-Wong from 5 random starts")
  expect_s3_class(ggplot2::autoplot(fit, iris, type = "history"), "ggplot")

  expect_identical(tabulate(predict(saved$sharded, iris)), saved$sharded$size)
  expect_identical(predict(saved$kcca, iris), saved$kcca@cluster)
  expect_output(print(saved$sweep), "2 (silhouette)", fixed = TRUE)
})

test_that("fits saved in format 2 still work", {
  # Version 0.2.0 made this file from iris. Never remake it.
  saved <- readRDS(test_path("fixtures", "fits-v2.rds"))
  for (fit in saved[c("mixed", "cosine", "mahalanobis", "cells", "prescaled")]) {
    expect_identical(fit$details$format_version, 2L)
    expect_identical(suppressMessages(predict(fit, iris)), fit$cluster)
    expect_identical(nrow(suppressMessages(cluster_profile(fit, iris))), 3L)
    expect_output(print(summary(fit)), "150")
  }
  flower <- data.frame(Species = factor("virginica", c("virginica", "setosa")), Petal.Width = 2, Sepal.Width = 3)
  expect_identical(as.character(predict(saved$mixed, flower, type = "name")), "Large")
  expect_identical(which(is.na(augment(saved$trimmed, iris)$.cluster)), saved$trimmed$trimmed)
  expect_length(saved$trimmed$trimmed, 15L)
  expect_identical(tidy(saved$sized)$size, rep(50L, 3L))
})
