expect_converted <- function(code) {
  expect_message(value <- code, class = "rkmeans_message_units")
  value
}

tables <- withr::with_seed(1L, list(
  iris = iris[1:4], arrests = USArrests, shares = faithful / rep(c(10, 200), each = 272L),
  skewed = data.frame(a = rexp(300L, 1e-3), b = rexp(300L, 1e-2)), centred = as.data.frame(blobs(300L, 3L, 4L, 6))
))

test_that("a fit of scale(x) takes x, whole or in part", {
  set.seed(1)
  for (x in tables) {
    fit <- rkmeans(scale(x), 3L)
    some <- sample.int(nrow(x), 25L)
    expect_equal(expect_converted(predict(fit, x)), fit$cluster, ignore_attr = "names")
    expect_equal(expect_converted(predict(fit, x[some, rev(names(x))])), fit$cluster[some], ignore_attr = "names")
    expect_equal(expect_converted(predict(fit, x, "distance")), predict(fit, scale(x), "distance"), ignore_attr = TRUE)
    expect_equal(expect_converted(residuals(fit, x)), residuals(fit, scale(x)), ignore_attr = TRUE)
    expect_equal(expect_converted(augment(fit, newdata = x)), augment(fit, x))
    expect_silent(predict(fit, scale(x)[some, ]))
  }
  fit <- rkmeans(scale(iris[1:4]), 3L)
  expect_identical(expect_converted(predict(fit, unlist(iris[60L, 1:4]))), fit$cluster[[60L]])
  skip_if_not_installed("Matrix")
  expect_identical(expect_converted(predict(fit, Matrix::Matrix(as.matrix(iris[1:4]), sparse = TRUE))), fit$cluster)
})

test_that("a fit of x takes scale(x)", {
  set.seed(1)
  for (x in tables) {
    some <- sample.int(nrow(x), 25L)
    for (fit in list(rkmeans(x, 3L), rkmeans(x, 3L, scale = TRUE))) {
      expect_equal(expect_converted(predict(fit, scale(x))), fit$cluster, ignore_attr = "names")
      expect_equal(expect_converted(predict(fit, scale(x[some, ]))), fit$cluster[some], ignore_attr = "names")
      expect_equal(expect_converted(residuals(fit, scale(x))), residuals(fit, x), ignore_attr = TRUE)
      expect_equal(augment(fit, scale(x))$.distance, augment(fit, x)$.distance)
      expect_silent(predict(fit, x[some, ]))
    }
    expect_equal(expect_converted(predict(fit, as.data.frame(scale(x)))), fit$cluster, ignore_attr = "names")
  }
})

test_that("every way to call scale() is known, to every kind of fit", {
  set.seed(1)
  x <- USArrests
  by_column <- x
  by_column[2:3] <- lapply(x[2:3], scale)
  for (scaled in list(by_column, scale(x, scale = FALSE), scale(x, FALSE), scale(x, sapply(x, min), sapply(x, max)))) {
    fit <- rkmeans(scaled, 3L)
    expect_identical(expect_converted(predict(fit, x[1:20, ])), fit$cluster[1:20])
  }
  fits <- list(
    rkmeans(scale(x), 3L, weights = rep(1:2, 25L) * 1e3), choose_k(scale(x), 3L)$fit[[1L]], rkcca(scale(x), 3L),
    rkcca(scale(x), 3L, "kmedians"), rkcca(scale(x), 3L, "angle"),
    rkcca(scale(x), 3L, flexclust::kccaFamily(dist = flexclust::distMax, cent = colMeans)),
    flexclust::as.kcca(rkmeans(scale(x), 3L), scale(x))
  )
  for (fit in fits) {
    labels <- predict(fit, scale(x))
    expect_identical(expect_converted(predict(fit, x[20:1, ])), labels[20:1])
    expect_identical(expect_converted(predict(fit, scale(x[1:10, ]))), labels[1:10])
  }
})

test_that("an unknown conversion gets a warning, unless the rows tell it", {
  set.seed(1)
  for (x in tables[1:4]) {
    fit <- rkmeans(as.data.frame(scale(x)), 3L)
    expect_warning(predict(fit, x[-1L, ]), class = "rkmeans_warning_units")
    expect_equal(expect_converted(predict(fit, x)), fit$cluster, ignore_attr = "names")
    expect_silent(predict(fit, scale(x)))
    expect_warning(predict(rkmeans(x, 3L), as.data.frame(scale(x))), class = "rkmeans_warning_units")
  }
  expect_warning(augment(rkmeans(log(USArrests), 3L), newdata = USArrests), class = "rkmeans_warning_units")
  stressed <- scale(USArrests)
  stressed[, "Murder"] <- 3 * stressed[, "Murder"]
  expect_warning(predict(rkmeans(stressed, 3L), USArrests), class = "rkmeans_warning_units")
})

test_that("rows in the right units are left alone, however odd", {
  set.seed(1)
  x <- scale(USArrests)
  fit <- rkmeans(x, 4L)
  for (far in c(-50, 5, 10, 20, 1e6)) {
    expect_silent(predict(fit, rep(far, 4L)))
    expect_silent(predict(fit, rbind(x[1:3, ], far)))
  }
  for (cluster in 1:4) expect_silent(predict(fit, x[fit$cluster == cluster, ]))
  expect_silent(predict(fit, fit$centers))
  expect_silent(predict(rkmeans(USArrests, 3L, scale = TRUE), c(1, 0, 1, 0)))
  expect_silent(predict(rkmeans(tables$skewed, 3L, scale = TRUE), matrix(rpois(60L, 1), 30L)))
  grid <- unname(as.matrix(expand.grid(-30:30 / 10, -30:30 / 10)))
  expect_silent(predict(rkmeans(scale(tables$centred[1:2]), 4L), grid))
  wild <- matrix(c(rnorm(400L), 1e4, -1e4), ncol = 2L, byrow = TRUE)
  expect_silent(predict(rkmeans(wild, 2L, scale = TRUE), wild[1:100, ]))
  expect_silent(predict(rkmeans(scale(tables$centred), 4L), c(6, -6, 6)))
  heavy <- scale(matrix(rt(900L, 1.5), 300L))
  fit <- rkmeans(heavy, 6L)
  for (cluster in 1:6) expect_silent(predict(fit, heavy[fit$cluster == cluster, , drop = FALSE]))
})

test_that("every verb notices rows in another order", {
  set.seed(1)
  fit <- rkmeans(USArrests, 3L)
  expect_warning(
    expect_message(found <- residuals(fit, USArrests[50:1, ]), class = "rkmeans_message_other_data"),
    class = "rkmeans_warning_row_order"
  )
  expect_true(all(is.na(found)))
  expect_warning(cluster_profile(fit, data.frame(USArrests, n = 50:1)[50:1, "n", drop = FALSE]), "another order")
  reversed <- unname(as.matrix(USArrests))[50:1, ]
  for (family in c("kmeans", "angle")) {
    fit <- rkcca(USArrests, 3L, family)
    for (verb in list(augment, cluster_profile, ggplot2::autoplot)) {
      expect_warning(verb(fit, reversed), class = "rkmeans_warning_row_order")
    }
  }
})

test_that("a column that is constant up to rounding is constant on every path", {
  set.seed(1)
  x <- blobs(200L, 2L, 3L)
  shares <- proportions(matrix(runif(1400L), 200L), 1L)
  total <- Reduce(`+`, asplit(shares, 2L))
  expect_gt(sd(total), 0)
  reference <- rkmeans(x, x[1:3, ], algorithm = "Lloyd", scale = TRUE)
  for (noisy in list(cbind(x, total), cbind(x, 1e20 * total))) {
    fits <- list(
      rkmeans(noisy, noisy[1:3, ], algorithm = "Lloyd", scale = TRUE),
      rkmeans_shards(cut_into(noisy, c(80L, 120L)), noisy[1:3, ], scale = TRUE)
    )
    for (fit in fits) expect_equal(fit[c("cluster", "totss")], reference[c("cluster", "totss")])
  }
  expect_warning(rkmeans(scale(cbind(x, total)), 3L), "`total`", class = "rkmeans_warning_noise")
  profile <- cluster_profile(reference, data.frame(total))
  expect_identical(ggplot2::autoplot(profile)$data$deviation, c(0, 0, 0))
})

test_that("a cosine fit converts its own rows from other units", {
  set.seed(1)
  standard <- as.data.frame(scale(USArrests))
  cases <- list(
    list(rkmeans(USArrests, 3, distance = "cosine", scale = TRUE), scale(USArrests)),
    list(rkmeans(standard, 3, distance = "cosine"), USArrests),
    list(rkmeans(USArrests, 3, distance = "cosine"), scale(USArrests))
  )
  for (case in cases) {
    expect_message(labels <- predict(case[[1L]], case[[2L]]), class = "rkmeans_message_units")
    expect_identical(labels, case[[1L]]$cluster)
  }
})

test_that("rows in another order are noticed after trimming and under size limits", {
  set.seed(1)
  turned <- `rownames<-`(iris[150:1, 1:4], NULL)
  for (fit in list(rkmeans(iris[1:4], 4, trim = 0.1), rkmeans(iris[1:4], 4, size = "equal"))) {
    expect_warning(cluster_profile(fit, turned), class = "rkmeans_warning_row_order")
    expect_no_warning(cluster_profile(fit, iris[1:4] * 1.02))
  }
})

test_that("wide rows in other units are noticed too", {
  set.seed(1)
  x <- 50 + 10 * blobs(80L, 400L, 3L)
  fit <- rkmeans(x[1:60, ], 3)
  standard <- array(scale(x), dim(x))
  expect_silent(predict(fit, x[61:80, ]))
  expect_warning(predict(fit, standard[61:80, ]), class = "rkmeans_warning_units")
  expect_message(predict(rkmeans(scale(x[1:60, ]), 3), x[61:80, ]), class = "rkmeans_message_units")
})
