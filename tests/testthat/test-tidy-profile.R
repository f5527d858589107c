test_that("the volleyball profile has its known means", {
  set.seed(1)
  fit <- rkmeans(volleyball_x4(), 4L, nstart = 100L, algorithm = "Hartigan-Wong")
  expect_message(profile <- cluster_profile(fit, volleyball()), "`Team`", class = "rkmeans_message_passed_over")
  profile <- profile[match(c(109L, 42L, 105L, 78L), profile$size), ]
  expect_identical(round(profile$aces_per_set, 2L), c(1.49, 1.34, 1.29, 1.73))
  expect_identical(round(profile$blocks_per_set, 2L), c(2.38, 1.64, 2.03, 1.86))
  expect_identical(round(profile$digs_per_set, 2L), c(13.67, 12.85, 15.66, 14.35))
  expect_identical(round(profile$kills_per_set, 2L), c(12.91, 10.21, 12.50, 12.58))
  expect_false(anyNA(profile$win_loss_pctg))
})

test_that("every numeric column is averaged", {
  data <- data.frame(a = c(six, NA), size = c(1:5, NA, 9L), none = NA_real_)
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

test_that("levels give shares, and dates and durations keep their class", {
  data <- data.frame(
    kind = c("p", "p ", "q", "q", NA, "q"), grade = ordered(c(1, 1, 2, 2, 2, 2)), a = six, yes = six > 2,
    day = as.Date("2026-01-01") + six, wait = as.difftime(six, units = "mins")
  )
  fit <- rkmeans(data["a"], c(2, 12))
  expected <- list(
    a = c(2, 12), kind_p = c(2 / 3, 0), kind_q = c(1 / 3, 1), grade_1 = c(2 / 3, 0), grade_2 = c(1 / 3, 1),
    yes = c(1 / 3, 1), day = as.Date(c("2026-01-03", "2026-01-13")), wait = as.difftime(c(2, 12), units = "mins")
  )
  expect_equal(c(expect_silent(cluster_profile(fit, data)))[-(1:2)], expected)
  expect_equal(cluster_profile(fit, data, weights = c(1, 1, 6, 1, 1, 1))$kind_q, c(0.75, 1))
  data$id <- letters[1:6]
  data$items <- as.list(six)
  expect_message(cluster_profile(fit, data), "`id`, `items`", class = "rkmeans_message_passed_over")
  expect_error(cluster_profile(fit, data["id"]), class = "rkmeans_error_data")
})

test_that("the profile of a mixed fit has its centres", {
  set.seed(1)
  fit <- rkmeans(iris, 4L, columns = ~., scale = TRUE, trim = 0.1)
  expect_equal(as.matrix(cluster_profile(fit, iris)[-(1:2)]), fit$centers, ignore_attr = "dimnames")
  expect_named(cluster_profile(fit, newdata = iris[1L, ]), c("cluster", "size", colnames(fit$centers)))
})

test_that("new rows are profiled by their nearest centres, also for a fit without labels", {
  starts <- as.matrix(six_rows[c(1L, 4L), ])
  unlabelled <- rkmeans_shards(list(six_rows), starts, labels = FALSE)
  new <- data.frame(b = c(0, 4, NA), a = 12, other = 1:3)
  for (fit in list(unlabelled, stats::kmeans(six_rows, starts), rkcca(six_rows, starts))) {
    expected <- list(size = c(0L, 2L), b = c(NA, 2), a = c(NA, 12), other = c(NA, 1.5))
    expect_identical(c(cluster_profile(fit, newdata = new))[-1L], expected)
  }
  expect_identical(cluster_profile(unlabelled, newdata = c(a = 1, b = 99))$b, c(99, NA))
  expect_error(cluster_profile(unlabelled, six_rows), "`newdata`", class = "rkmeans_error_no_labels")
  expect_error(cluster_profile(fit, six_rows, newdata = new), class = "rkmeans_error_combination")
})

test_that("a profile of many columns prints and draws a few for each cluster", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- sparse_topics(2000L, 10000L, 5L, entries = 40L)
  # Each cluster has a word of its own, however faint beside the others' words.
  labels <- rep(1:5, 400L)
  x[cbind(1:2000, labels)] <- c(50, 50, 50, 50, 20)[labels]
  profile <- cluster_profile(rkmeans(x, as.matrix(x[1:5, ])), x)
  printed <- utils::capture.output(print(profile))
  expect_lt(length(printed), 25L)
  expect_match(printed, "9,988 more columns", all = FALSE)
  expect_contains(unlist(strsplit(printed, " ")), paste0("x", 1:5))
  expect_contains(levels(ggplot2::autoplot(profile)$data$column), paste0("x", 1:5))
})
