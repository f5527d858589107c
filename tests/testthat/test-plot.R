test_that("two columns are drawn as they are, with the centres", {
  set.seed(1)
  fit <- rkmeans(faithful, 3L, scale = TRUE)
  plot <- autoplot(fit, faithful)
  expect_s3_class(plot, "ggplot")
  expect_identical(c(plot$data[c("x", "y")]), list(x = faithful[[1L]], y = faithful[[2L]]))
  expect_identical(plot$data$cluster, factor(unname(fit$cluster)))
  expect_equal(as.matrix(layer_from_end(plot)[1:2]), fit$centers, ignore_attr = TRUE)
})

test_that("any columns can be drawn, in the data's own units, with labels", {
  set.seed(1)
  cars <- data.frame(name = rownames(mtcars), mtcars, `a b` = 1:32, check.names = FALSE)
  fit <- rkmeans(scale(cars[c("hp", "wt", "mpg")]), 3L)
  for (columns in list(c("wt", "hp"), c("wt", "a b"), 2:3)) {
    plot <- autoplot(fit, cars, columns, labels = "name")
    expect_equal(plot$data$y, cars[[columns[[2L]]]])
    expect_identical(plot$data$label, cars$name)
    expect_equal(layer_from_end(plot, 2L)$x, as.vector(tapply(cars[[columns[[1L]]]], fit$cluster, mean)))
  }
  expect_error(autoplot(fit, cars, c("name", "hp")), "`name`", class = "rkmeans_error_columns")
  expect_error(autoplot(fit, cars, labels = "nme"), class = "rkmeans_error_argument")
  expect_error(plot(fit), "`data`", class = "rkmeans_error_argument")
})

test_that("more columns are drawn by principal components", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  wide <- blobs(80L, 120L, 3L)
  for (x in list(mtcars, wide, Matrix::Matrix(wide * (wide > 2), sparse = TRUE))) {
    x <- x[, apply(as.matrix(x), 2L, sd) > 0]
    fit <- rkmeans(x, 3L, scale = TRUE)
    plot <- autoplot(fit, x)
    components <- prcomp(as.matrix(x), scale. = TRUE)
    expect_equal(abs(as.matrix(plot$data[2:3])), abs(components$x[, 1:2]), ignore_attr = TRUE, tolerance = 1e-6)
    expect_equal(layer_from_end(plot)$y, as.vector(tapply(plot$data$y, fit$cluster, mean)))
    expect_match(plot$labels$x, sprintf("(%.0f%%", 100 * summary(components)$importance[2L, 1L]), fixed = TRUE)
  }
})

test_that("many rows are thinned, outliers stay, and the seed is left alone", {
  set.seed(1)
  x <- rbind(blobs(1e5, 2L, 20L), c(60, 60))
  fit <- rkmeans(x, 20L, algorithm = "Lloyd")
  seed <- .Random.seed
  plot <- autoplot(fit, x)
  expect_identical(.Random.seed, seed)
  expect_lt(nrow(plot$data), 3e4)
  expect_true(nrow(x) %in% plot$data$row)
  expect_identical(as.integer(plot$data$cluster), fit$cluster[plot$data$row])
  expect_match(plot$labels$caption, "100,001 rows")
})

test_that("the history is drawn from the seeds on", {
  set.seed(1)
  x <- scale(faithful)
  fit <- rkmeans(x, 4L, algorithm = "Lloyd", init = "kmeans++", history = TRUE)
  plot <- autoplot(fit, x, type = "history", steps = 0:2)
  expect_identical(levels(plot$data$step)[[1L]], "Seeds")
  expect_identical(as.integer(plot$data$cluster), fit$history$labels$cluster[1:(3L * 272L)])
  expect_identical(layer_from_end(plot)$x, fit$history$centers$eruptions[1:12])

  seeds <- autoplot(fit, faithful, type = "seeds")
  expect_identical(as.vector(table(layer_from_end(seeds)$step)), 1:4)
  squares <- unname(colSums((t(x) - unlist(fit$history$centers[1L, 3:4]))^2))
  expect_equal(seeds$data$remoteness[1:272], squares / max(squares))
  expect_error(autoplot(rkmeans(x, 2L), x, type = "history"), "history = TRUE", class = "rkmeans_error_argument")
})

test_that("what the search gained has a panel of its own", {
  x <- scale(faithful)
  set.seed(1)
  fits <- lapply(c(2L, 15L), \(k) rkmeans(x, k, history = TRUE))
  titles <- vapply(fits, \(fit) tail(levels(autoplot(fit, x, type = "history")$data$step), 1L), "")
  has_gained <- vapply(fits, \(fit) fit$details$gain > 0, NA)
  expect_identical(has_gained, c(FALSE, TRUE))
  expect_identical(startsWith(titles, "After the search"), has_gained)
})

test_that("a sweep is drawn with its suggestions", {
  set.seed(1)
  sweep <- choose_k(faithful, 1:5, c("wss", "silhouette", "gap"), scale = TRUE, B = 10)
  points <- autoplot(sweep)$data
  expect_identical(points$value, c(sweep$tot.withinss, sweep$silhouette[-1L], sweep$gap))
  expect_identical(tail(points$se, 5L), sweep$gap_se)
  expect_identical(points$k[points$suggested], rep(2L, 3L))
  expect_error(autoplot(sweep, "davies"), "davies_bouldin", class = "rkmeans_error_argument")
})

test_that("a silhouette has a bar for each row", {
  widths <- rsilhouette(iris$Species, iris[1:4])
  bars <- autoplot(widths)$data
  expect_identical(bars$width, widths[order(widths[, 1L], -widths[, 3L]), 3L])
  expect_identical(as.integer(bars$cluster), as.integer(iris$Species))
  set.seed(1)
  many <- rsilhouette(rep(1:2, 2500L), rnorm(5000L))
  expect_identical(nrow(autoplot(many)$data), 2000L)
  expect_identical(range(autoplot(many)$data$width), range(many[, 3L]))
})

test_that("a profile is coloured in standard deviations", {
  set.seed(1)
  fit <- rkmeans(scale(mtcars), 3L)
  tiles <- autoplot(cluster_profile(fit, mtcars)[c("cluster", "hp", "wt")])$data
  expect_equal(tiles$deviation, as.vector(t(fit$centers[, c("hp", "wt")])))
  expect_equal(tiles$mean[tiles$column == "hp"], as.vector(tapply(mtcars$hp, fit$cluster, mean)))
})

test_that("plot() draws each of them in silence", {
  withr::local_pdf(NULL)
  set.seed(1)
  fit <- rkmeans(c(six, NA), 2L, na.rm = TRUE, history = TRUE)
  for (type in c("clusters", "history", "seeds")) expect_silent(plot(fit, c(six, NA), type = type))
  expect_silent(plot(rkmeans(iris[1:4], 1L), data = iris))
  expect_silent(plot(choose_k(six, 1:2)))
  expect_silent(plot(cluster_profile(fit, c(six, NA))))
  expect_s3_class(plot(rsilhouette(fit, c(six, NA))), "ggplot")
  expect_silent(plot(rsilhouette(fit, c(six, NA)), border = NA))
})
