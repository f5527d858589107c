test_that("the verbs agree with broom", {
  skip_if_not_installed("broom")
  loadNamespace("broom")
  for (x in list(iris[1:4], mtcars, scale(mtcars), unname(as.matrix(faithful)), tibble::as_tibble(faithful))) {
    set.seed(1)
    fit <- rkmeans(x, 3L)
    plain <- structure(unclass(fit), class = "kmeans")
    expect_equal(tidy(fit), tidy(plain))
    expect_equal(glance(fit), glance(plain))
    rows <- augment(fit, x)
    # broom copies the attributes of a scaled matrix on to each column.
    expect_equal(rows[names(rows) != ".distance"], augment(plain, x), ignore_attr = c("scaled:center", "scaled:scale"))
    expect_equal(sum(rows$.distance^2), fit$tot.withinss)
  }
})

test_that("tidy() loses no column", {
  clusters <- tidy(rkmeans(data.frame(size = six, cluster = -six), cbind(size = c(2, 12), cluster = c(-2, -12))))
  expect_named(clusters, c("size_1", "cluster_1", "size", "withinss", "cluster"))
  expect_identical(c(clusters$size_1, clusters$size), c(2, 12, 3, 3))
  expect_error(tidy(rkmeans(six, 2L), col.names = c("a", "b")), class = "rkmeans_error_argument")
})

test_that("augment() takes the whole table, scaled or not", {
  set.seed(1)
  fit <- rkmeans(scale(iris[1:4]), 3L)
  rows <- augment(fit, iris)
  expect_identical(rows$Species, iris$Species)
  expect_equal(rows$.distance, augment(fit, scale(iris[1:4]))$.distance)
  for (other in list(iris["Species"], iris[1:4]^2)) {
    expect_message(rows <- augment(fit, other), class = "rkmeans_message_other_data")
    expect_identical(as.integer(rows$.cluster), fit$cluster)
    expect_true(all(is.na(rows$.distance)))
  }
  expect_error(augment(fit, iris[-1L, ]), class = "rkmeans_error_rows")
  expect_error(augment(fit), "`data`", class = "rkmeans_error_argument")
})

test_that("augment() handles new, incomplete, weighted and sparse rows", {
  fit <- rkmeans(six_rows, six_rows[c(1L, 4L), ])
  rows <- augment(fit, newdata = data.frame(b = c(1, NA), a = c(15, 1), note = "new"))
  expect_identical(rows$.cluster, factor(c(2L, NA), 1:2))
  expect_identical(rows$.distance, c(3, NA))
  expect_identical(nrow(augment(fit, newdata = six_rows[0L, ])), 0L)
  expect_named(augment(fit, newdata = c(a = 1, b = 2)), c("a", "b", ".cluster", ".distance"))
  expect_identical(augment(rkmeans(c(six, NA), 2L, na.rm = TRUE), c(six, NA))$.distance, c(1, 0, 1, 1, 0, 1, NA))
  expect_equal(augment(rkmeans(six, c(2, 12), weights = c(100, 1, 1, 1, 1, 100)), six)$.distance[[1L]], 3 / 102)
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(as.matrix(six_rows), sparse = TRUE)
  expect_equal(augment(fit, sparse), augment(fit, six_rows)[c(".cluster", ".distance")])
})
