test_that("a fit and its summary print what matters", {
  fit <- rkmeans(rbind(six_rows, NA), six_rows[c(1L, 6L), ], na.rm = TRUE, scale = TRUE)
  expect_snapshot(fit)
  expect_snapshot(summary(fit))
})

test_that("printing stays short for a large fit", {
  set.seed(1)
  fit <- suppressWarnings(rkmeans(matrix(runif(2e6), ncol = 20L), 50, iter.max = 1, algorithm = "Lloyd"))
  expect_lt(length(capture.output(print(fit))), 80L)
  expect_lt(length(capture.output(print(summary(fit)))), 100L)
  expect_output(print(fit), "99,800 more labels")
})
