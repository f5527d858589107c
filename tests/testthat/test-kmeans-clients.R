fit <- withr::with_seed(1L, rkmeans(iris[1:4], 3L))
plain <- structure(unclass(fit)[1:9], class = "kmeans")
scaled <- withr::with_seed(1L, rkmeans(USArrests, 3L, scale = TRUE))

test_that("all.equal() compares results, and not how they were found", {
  one <- rkmeans(faithful, 1L)
  expect_true(all.equal(one, rkmeans(faithful, one$centers)))
  expect_true(all.equal(fit, plain))
  expect_type(all.equal(fit, rkmeans(iris[1:4], 2L)), "character")
  expect_type(all.equal(fit, 1), "character")
})

test_that("clue labels rows as predict() does", {
  skip_if_not_installed("clue")
  expect_identical(c(unclass(clue::cl_predict(scaled, USArrests[4:1]))), unname(scaled$cluster))
  expect_identical(clue::cl_predict(scaled), clue::cl_class_ids(scaled))
  for (type in c("class_ids", "memberships")) {
    expect_identical(clue::cl_predict(fit, iris[4:1], type), clue::cl_predict(plain, iris[4:1], type))
  }
})

test_that("a fit is exported as PMML only if its centres say it all", {
  pmml <- function(model, ...) UseMethod("pmml")
  pmml.kmeans <- function(model, name, ...) list(name, model$centers) # nolint: object_name_linter.
  expect_identical(pmml(fit, name = "flowers"), list("flowers", fit$centers))
  expect_error(pmml(scaled), class = "rkmeans_error_client")
})

test_that("ggfortify gets the calls that are meant for it", {
  skip_if_not_installed("ggfortify")
  skip_on_cran()
  loadNamespace("ggfortify")
  layers <- function(fit, ...) suppressWarnings(ggplot2::ggplot_build(ggplot2::autoplot(fit, data = iris, ...))$data)
  expect_equal(layers(fit, frame = TRUE), layers(plain, frame = TRUE))
  expect_equal(layers(fit, label = TRUE, label.size = 3), layers(plain, label = TRUE, label.size = 3))
  expect_error(layers(fit, frme = TRUE), "`frme`", class = "rkmeans_error_argument")
  expect_error(layers(fit, columns = 1:2, frame = TRUE), "`frame`", class = "rkmeans_error_argument")
})

test_that("so does parameters, where it would be right", {
  skip_if_not_installed("parameters")
  loadNamespace("parameters")
  expect_identical(predict(fit, iris[5:1], names = letters[1:3]), predict(plain, iris[1:4], names = letters[1:3]))
  expect_error(predict(scaled, USArrests, names = letters[1:3]), class = "rkmeans_error_client")
  expect_error(predict(fit, new_data = iris), "`new_data`", class = "rkmeans_error_argument")
  expect_identical(predict(fit, newdata = NULL), fit$cluster)
})

test_that("so does any plot() method that names the arguments", {
  assign("plot.kmeans", function(x, data, class, ...) table(x$cluster, data[[class]]), globalenv())
  withr::defer(rm("plot.kmeans", envir = globalenv()))
  expect_identical(plot(fit, data = iris, class = "Species"), table(fit$cluster, iris[["Species"]]))
  expect_error(plot(fit, iris, clas = "Species"), class = "rkmeans_error_argument")
})

test_that("the verbs ignore what broom ignores, and nothing else", {
  expect_identical(tidy(fit, conf.int = FALSE), tidy(fit))
  expect_identical(glance(scaled, conf.level = 0.9), glance(scaled))
  expect_identical(augment(fit, iris, se_fit = FALSE), augment(fit, iris))
  expect_error(tidy(fit, conf.int = FALSE, colnames = "a"), "argument: `colnames`", class = "rkmeans_error_argument")
})

test_that("arguments are taken as kmeans() and its users write them", {
  seeded <- function(...) withr::with_seed(1L, rkmeans(quakes, ...))
  theirs <- eval(formals(kmeans)$algorithm)
  expect_identical(seeded(5L, algorithm = theirs), seeded(5L, algorithm = "Hartigan-Wong"))
  expect_identical(seeded(0.3 / 0.1, nstart = 0.6 / 0.1), seeded(3L, nstart = 6L))
  expect_identical(choose_k(six, c(0.3, 0.4) / 0.1)$k, 3:4)
  expect_identical(seeded(5L, init = "kmeanspp"), seeded(5L, init = "kmeans++"))
  expect_identical(rkcca(six, 2L, control = list(initcent = "kmeans++"))@control@initcent, "kmeanspp")
})

test_that("starting centres under other names go by position, and are the only start", {
  start <- data.frame(u = c(1, 13), v = c(100, 2))
  for (cluster in list(rkmeans, rkcca, function(x, ...) rkmeans_shards(list(x), ...))) {
    expect_message(found <- cluster(six_rows, start), class = "rkmeans_message_by_position")
    expect_identical(predict(found, six_rows), rep(1:2, each = 3L))
    expect_error(cluster(six_rows, setNames(start, c("b", "v"))), class = "rkmeans_error_columns")
    expect_message(cluster(six_rows, six_rows[c(1L, 6L), ], nstart = 2L), class = "rkmeans_message_one_start")
  }
})
