skip_if_not_installed("recipes")

cars <- mtcars[c("mpg", "disp", "hp", "wt")]
with_step <- function(data = cars, ...) step_rkmeans(recipes::recipe(mpg ~ ., data), recipes::all_predictors(), ...)
prepare <- function(recipe) {
  force(recipe) # A step draws its id.
  withr::with_seed(1L, recipes::prep(recipe))
}
clusters <- function(prepared, rows = NULL) recipes::bake(prepared, rows)$.cluster

test_that("the step adds the clusters of rkmeans(), with every level, to any rows", {
  prepared <- prepare(with_step(num_clusters = 3L, options = list(scale = TRUE, nstart = 5L)))
  fit <- withr::with_seed(1L, rkmeans(cars[-1L], 3L, scale = TRUE, nstart = 5L))
  expected <- factor(unname(fit$cluster))
  expect_named(recipes::bake(prepared, NULL), c("disp", "hp", "wt", "mpg", ".cluster"))
  expect_identical(clusters(prepared), expected)
  expect_identical(clusters(prepared, cars[5L, 4:2]), expected[5L])
  expect_identical(clusters(prepared, cars[0L, ]), expected[0L])
  expect_identical(clusters(prepared, transform(cars[1:2, ], hp = c(NA, 110))), expected[c(NA, 2L)])
  expect_identical(summary(prepared)$role[[5L]], "predictor")
  expect_null(prepared$steps[[1L]]$res$cluster)

  centres <- tidy(prepared, number = 1L)
  expect_equal(centres$value, fit$centers[cbind(as.character(centres$cluster), centres$terms)])
  expect_identical(nrow(centres), 9L)
})

test_that("far rows are labelled as they are", {
  prepared <- prepare(with_step(num_clusters = 3L, options = list(scale = TRUE)))
  expect_identical(nlevels(droplevels(expect_silent(clusters(prepared, as.data.frame(scale(cars)))))), 1L)
})

test_that("factors, awkward names and missing cells are taken", {
  rows <- data.frame(mpg = 1, `a + b` = c(1, 2, NA, 11, 12, 13), f = rep(c("x", "y"), each = 3L), check.names = FALSE)
  expect_error(prepare(with_step(rows, num_clusters = 2L, options = list(scale = TRUE))), "na.rm")
  prepared <- prepare(with_step(rows, num_clusters = 2L, options = list(scale = TRUE, na.rm = "cells")))
  expect_identical(match(clusters(prepared, rows), unique(clusters(prepared))), rep(1:2, each = 3L))
})

test_that("frequency weights count, and importance weights do not", {
  centre <- function(weigh) {
    rows <- data.frame(mpg = 1, a = c(0, 10))
    rows$count <- weigh(c(9L, 1L))
    tidy(prepare(with_step(rows, num_clusters = 1L)), number = 1L)$value
  }
  expect_equal(centre(recipes::frequency_weights), 1)
  expect_equal(centre(recipes::importance_weights), 5)
})

test_that("the new column can be named and stand alone, and never overwrites another", {
  expect_named(recipes::bake(prepare(with_step(name = "kind", keep_original_cols = FALSE)), cars), c("mpg", "kind"))
  expect_error(prepare(with_step(name = "hp")), "`hp` already")
})

test_that("the step prints and tidies before and after prep(), also with no column chosen", {
  recipe <- with_step(id = "ours")
  expect_identical(as.list(tidy(recipe, number = 1L))[-1L], list(value = NA_real_, cluster = factor(NA), id = "ours"))
  expect_match(capture_messages(print(prepare(recipe))), "K-means clusters from: disp, hp, wt", all = FALSE)
  empty <- prepare(step_rkmeans(recipes::recipe(mpg ~ ., cars)))
  expect_named(recipes::bake(empty, cars), names(cars), ignore.order = TRUE)
  expect_identical(dim(tidy(empty, number = 1L)), c(0L, 4L))
})

test_that("bad settings are named", {
  expect_error(step_rkmeans(cars), "`recipe`", class = "rkmeans_error_argument")
  expect_error(with_step(name = NA), "`name`", class = "rkmeans_error_argument")
  expect_error(with_step(options = list(5L)), "named list", class = "rkmeans_error_argument")
  expect_error(with_step(options = list(nstarts = 5L)), "`nstarts`", class = "rkmeans_error_argument")
  expect_error(prepare(with_step(num_clusters = 2.5)), "`num_clusters`")
})

test_that("tuning finds the number of groups that the outcome follows", {
  for (package in c("dials", "parsnip", "rsample", "tune", "workflows")) skip_if_not_installed(package)
  skip_on_cran()
  withr::local_seed(1L)
  rows <- data.frame(a = rep(1:4 * 10, 15L) + rnorm(60L), mpg = rep(c(0, 9, 0, 9), 15L) + rnorm(60L))
  recipe <- with_step(rows, num_clusters = tune::tune(), keep_original_cols = FALSE)
  expect_contains(generics::required_pkgs(recipe), "rkmeans")
  range <- dials::range_get(recipes::extract_parameter_dials(recipe, "num_clusters"))
  expect_equal(range, list(lower = 2L, upper = 10L))
  workflow <- workflows::workflow(recipe, parsnip::linear_reg())
  tuned <- tune::tune_grid(workflow, rsample::vfold_cv(rows, v = 2L), grid = data.frame(num_clusters = c(2L, 4L)))
  expect_identical(tune::select_best(tuned, metric = "rmse")$num_clusters, 4L)
})
