test_that("the user's other columns serve as facets, whatever they are called", {
  data <- data.frame(iris[1:4], region = iris$Species, label = c("a", "b"), state = "s", x = 150:1)
  set.seed(1)
  plot <- autoplot(rkmeans(data[1:4], 3L, trim = 0.1), data, directions = TRUE)
  expect_identical(plot$data$x_1, 150:1)
  panels <- function(facets) nlevels(ggplot2::layer_data(plot + ggplot2::facet_wrap(facets))$PANEL)
  expect_identical(vapply(c("region", "label", "state"), panels, 0L, USE.NAMES = FALSE), c(3L, 2L, 1L))
})

test_that("thinning leaves a rare group enough for a panel of its own", {
  set.seed(1)
  data <- data.frame(a = runif(4e5), b = runif(4e5), group = rep(c("rare", "common"), c(1000L, 399000L)))
  shown <- autoplot(rkmeans(data[1:2], 2L, effort = 0), data)$data
  expect_lt(nrow(shown), 1e5)
  expect_gt(sum(shown$group == "rare"), 950L)
})

test_that("one column is a histogram, with the breaks between its clusters", {
  breaks_of <- function(plot) unlist(lapply(plot$layers, \(layer) layer$data[["xintercept"]]), use.names = FALSE)
  plot <- autoplot(rkmeans(six, c(12, 2)), six)
  bars <- ggplot2::layer_data(plot)
  expect_identical(sort(bars$x[bars$count == 1]), six)
  expect_identical(breaks_of(plot), 7)
  uneven <- c(1:5, 20)
  expect_identical(breaks_of(autoplot(rkmeans(uneven, c(1, 20), size = "equal"), uneven)), 4)
  expect_null(breaks_of(autoplot(rkmeans(six_rows, 2L), six_rows, "a")))
})

test_that("rows are drawn as their distance compares them", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- positive_groups(3L, 30L, width = 4L, noise = 0.15) * rexp(90L)
  for (distance in c("cosine", "hellinger", "kl")) {
    sizes <- if (distance == "cosine") sqrt(rowSums(x^2)) else rowSums(x)
    fit <- rkmeans(x, 3L, distance = distance, history = TRUE)
    for (data in list(x, Matrix::Matrix(x, sparse = TRUE))) {
      expect_equal(abs(autoplot(fit, data)$data$x), abs(unname(prcomp(x / sizes)$x[, 1L])))
    }
    expect_equal(autoplot(fit, x, 1:2)$data$x, unname(x[, 1L]))
    expect_equal(autoplot(fit, x, 1:2, type = "seeds", steps = 1L)$data$x, unname(x[, 1L] / sizes))
    last <- autoplot(reorder(fit), x, type = "history", steps = max(fit$history$centers$iteration))
    marks <- layer_from_end(last)
    expect_equal(marks$x[order(marks$cluster)], layer_from_end(autoplot(reorder(fit), x))$x)
  }
})

test_that("Mahalanobis clusters are drawn apart, though they differ where rows vary least", {
  set.seed(1)
  common <- rnorm(200L, sd = 50)
  x <- cbind(common + rep(c(0, 3), 100L), common, rnorm(200L)) + rnorm(600L, sd = 0.1)
  points <- autoplot(rkmeans(unname(x), 2L, distance = "mahalanobis", nstart = 20L), unname(x))$data
  expect_gt(abs(cor(points$x, rep(0:1, 100L))), 0.99)
  expect_equal(sd(points$y), 1, tolerance = 0.01)
})

test_that("trimmed and incomplete rows are marked as such", {
  data <- rbind(six_rows, c(500, 500), c(2, NA), c(NA, NA))
  plot <- autoplot(rkmeans(data, six_rows[c(1L, 4L), ], na.rm = "cells", trim = 0.13), data)
  expect_identical(ggplot2::layer_data(plot)$shape, rep(c(16L, 4L, 1L), c(6L, 1L, 1L)))
  expect_identical(plot$data$y[[8L]], 101)
  expect_match(plot$labels$caption, "Not drawn.*1 row\nCrosses: 1 trimmed row\nHollow")
})

test_that("dates, levels and a fit's own terms make axes", {
  data <- data.frame(day = as.Date("2026-01-01") + 30 * six, amount = exp(six), kind = c("p", "q"))
  fit <- rkmeans(data, 2L, columns = ~ day + log(amount))
  expect_match(ggplot2::layer_scales(autoplot(fit, data))$x$get_labels(), "^202[67]-")
  plot <- autoplot(fit, data, c("kind", "log(amount)"))
  expect_equal(c(round(plot$data$x), plot$data$y), c(rep(1:2, 3L), six))
  expect_identical(ggplot2::layer_scales(plot)$x$get_labels(), c("p", "q"))
})

test_that("new rows are drawn among the centres of any fit", {
  starts <- as.matrix(iris[c(1L, 51L, 101L), 1:4])
  x <- iris[1:4]
  fits <- list(rkmeans_shards(list(x), starts, labels = FALSE), kmeans(x, starts), rkcca(x, starts))
  for (fit in fits) {
    plot <- autoplot(name_clusters(fit, c("A", "B", "C")), newdata = iris[c(2L, 110L), ])
    expect_identical(as.character(plot$data$cluster), c("A", "C"))
    expect_setequal(drawn_tags(plot)$label, c("A", "B", "C"))
  }
  withr::local_pdf(NULL)
  expect_identical(nrow(plot(fits[[1L]], newdata = iris[1L, ])$data), 1L)
  expect_error(autoplot(fits[[1L]], newdata = iris, type = "seeds"), class = "rkmeans_error_combination")
})

test_that("arrows point along the loadings", {
  set.seed(1)
  fit <- rkmeans(USArrests, 3L, scale = TRUE)
  tips <- layer_from_end(autoplot(fit, USArrests, directions = TRUE))
  loadings <- prcomp(USArrests, scale. = TRUE)$rotation[tips$.tag, 1:2]
  expect_equal(abs(as.matrix(tips[1:2]) / tips$x[[1L]]), abs(loadings / loadings[[1L]]), ignore_attr = TRUE)
  expect_identical(layer_from_end(autoplot(fit, USArrests, directions = "Rape"))$.tag, "Rape")
  expect_error(autoplot(fit, USArrests, directions = "Theft"), "`Theft`", class = "rkmeans_error_columns")
  expect_error(autoplot(fit, USArrests, 1:2, directions = TRUE), class = "rkmeans_error_combination")
})
