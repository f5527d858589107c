test_that("the volleyball profile has its known means", {
  set.seed(1)
  profile <- cluster_profile(rkmeans(volleyball_x4(), 4L, nstart = 100L, algorithm = "Hartigan-Wong"), volleyball())
  profile <- profile[match(c(109L, 42L, 105L, 78L), profile$size), ]
  expect_identical(round(profile$aces_per_set, 2L), c(1.49, 1.34, 1.29, 1.73))
  expect_identical(round(profile$blocks_per_set, 2L), c(2.38, 1.64, 2.03, 1.86))
  expect_identical(round(profile$digs_per_set, 2L), c(13.67, 12.85, 15.66, 14.35))
  expect_identical(round(profile$kills_per_set, 2L), c(12.91, 10.21, 12.50, 12.58))
  expect_false(anyNA(profile$win_loss_pctg))
})

test_that("every numeric column is averaged, and the rest passed over", {
  data <- data.frame(a = c(six, NA), size = c(1:5, NA, 9L), name = "x", day = Sys.Date(), none = NA_real_)
  profile <- cluster_profile(rkmeans(data["a"], c(2, 12), na.rm = TRUE), data)
  expected <- list(cluster = factor(1:2), size = c(3L, 3L), a = c(2, 12), size_1 = c(2, 4.5), none = c(NA_real_, NA))
  expect_identical(c(profile), expected)
  expect_error(cluster_profile(rkmeans(six, 2L), data), class = "rkmeans_error_rows")
  expect_error(cluster_profile(1:7, data), "`fit`", class = "rkmeans_error_argument")
})

test_that("weights give a weighted fit's centres", {
  weights <- c(100, 1, 1, 1, 1, 100)
  fit <- rkmeans(six, c(2, 12), weights = weights)
  expect_equal(cluster_profile(fit, six, weights = weights)$x1, c(105, 1323) / 102)
  expect_message(cluster_profile(fit, six), class = "rkmeans_message_unweighted")
})

test_that("a sparse matrix has the dense profile", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- Matrix::rsparsematrix(60L, 5L, 0.4)
  fit <- kmeans(as.matrix(x), 3L)
  expect_equal(cluster_profile(fit, x), cluster_profile(fit, as.matrix(x)))
  x[2L, 3L] <- NA
  expect_equal(c(cluster_profile(fit, x, weights = 1:60)), c(cluster_profile(fit, as.matrix(x), weights = 1:60)))
})

test_that("rows in another order are noticed, and transformed columns are not mistaken for that", {
  sorted <- iris[order(iris$Sepal.Width), ]
  set.seed(1)
  for (fit in list(rkmeans(iris[1:4], 3), rkmeans(scale(iris[1:4]), 3), rkcca(iris[1:4], 3))) {
    expect_warning(cluster_profile(fit, sorted), class = "rkmeans_warning_row_order")
    expect_warning(ggplot2::autoplot(fit, sorted), class = "rkmeans_warning_row_order")
    expect_no_condition(cluster_profile(fit, iris))
  }
  expect_no_condition(cluster_profile(rkmeans(log(iris[1:4]), 3), iris))
})
