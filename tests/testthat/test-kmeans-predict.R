fit <- rkmeans(six_rows, six_rows[c(1L, 6L), ])
labels <- rep(1:2, each = 3L)

test_that("columns are matched by name, and others are ignored", {
  expect_identical(predict(fit, cbind(note = "x", six_rows[2:1])), labels)
  expect_identical(predict(fit, cbind(extra = 1e6, as.matrix(six_rows[2:1]))), labels)
  expect_identical(predict(fit, unname(as.matrix(six_rows))), labels)
  expect_identical(predict(fit, c(b = 1, a = 12)), 2L)
  expect_identical(predict(fit), labels)
  expect_error(predict(fit, six_rows["a"]), "lacks 1 column.*`b`", class = "rkmeans_error_columns")
  expect_error(predict(fit, data.frame(z = "a")), "`a`, `b`", class = "rkmeans_error_columns")
  expect_error(predict(fit, matrix(1, 2L, 3L)), "3 columns", class = "rkmeans_error_columns")
  expect_error(predict(fit, cbind(six_rows, a = 1)), "more than one column called `a`")
  expect_error(predict(fit, transform(six_rows, b = "1")), "`b` <character>", class = "rkmeans_error_data")
  expect_error(predict(fit, new_data = six_rows), "`new_data`", class = "rkmeans_error_argument")
})

test_that("incomplete rows get NA, and no rows no labels", {
  data <- data.frame(a = c(1, NA, 12, Inf), b = c(100L, 1L, 1L, 1L), row.names = letters[1:4])
  expect_identical(predict(fit, data), c(a = 1L, b = NA, c = 2L, d = NA))
  expect_identical(unname(is.na(predict(fit, data, type = "distance")[, 1L])), c(FALSE, TRUE, FALSE, TRUE))
  expect_identical(predict(fit, six_rows[0L, ]), integer())
  expect_identical(dim(predict(fit, six_rows[0L, ], type = "distance")), c(0L, 2L))
})

test_that("distances are unsquared, and scaled as the fit was", {
  scaled <- rkmeans(USArrests, 4, scale = TRUE)
  x <- scale(USArrests)
  centers <- scale(scaled$centers, attr(x, "scaled:center"), attr(x, "scaled:scale"))
  expect_equal(predict(scaled, USArrests, type = "distance"), as.matrix(dist(rbind(x, centers)))[1:50, 51:54])
  expect_identical(predict(scaled, USArrests), scaled$cluster)
})

test_that("fitted values and residuals add up to the data", {
  data <- rbind(iris, NA)
  fit <- rkmeans(data[1:4], 3, na.rm = TRUE, scale = TRUE)
  expect_equal(unname(fitted(fit) + residuals(fit, data)), unname(as.matrix(data[1:4])))
  expect_identical(fitted(fit, "classes"), fit$cluster)
  expect_error(residuals(fit), "`data` is missing")
  expect_error(residuals(fit, iris), "150 rows.*151 labels", class = "rkmeans_error_rows")
})
