flowers <- as.matrix(iris[1:4])

test_that("the rest of flexclust accepts the result", {
  withr::local_pdf(NULL)
  fit <- rkcca(flowers, flowers[c(1L, 60L, 120L), ], save.data = TRUE)
  theirs <- flexclust::kcca(flowers, flowers[c(1L, 60L, 120L), ], save.data = TRUE)
  expect_identical(flexclust::predict(fit, flowers[, 4:1]), theirs@cluster)
  expect_identical(flexclust::clusters(fit), flexclust::clusters(theirs))
  expect_equal(flexclust::parameters(fit), flexclust::parameters(theirs))
  expect_equal(flexclust::info(fit, "distsum"), flexclust::info(theirs, "distsum"))
  expect_equal(flexclust::shadow(fit), flexclust::shadow(theirs))
  expect_equal(flexclust::randIndex(fit, theirs), c(ARI = 1))
  expect_output(flexclust::summary(fit), "convergence after")
  expect_s3_class(print(flexclust::barchart(fit)), "trellis")
  expect_silent(flexclust::plot(fit))
  expect_silent(flexclust::image(rkcca(flowers[, 1:2], 3L)))
})

test_that("stepFlexclust() and bootFlexclust() can call rkcca()", {
  set.seed(1)
  forks <- .Platform$OS.type == "unix"
  rkcca(blobs(2e4, 4L, 3L), 3L, threads = 2L)
  steps <- flexclust::stepFlexclust(flowers, 2:4, FUN = rkcca, verbose = FALSE, multicore = forks, nstart = 5L)
  expect_equal(glance(flexclust::getModel(steps, "3"))$tot.withinss, 78.85144, tolerance = 1e-6)
  boot <- flexclust::bootFlexclust(flowers, 2:3, nboot = 4L, FUN = rkcca, multicore = forks, family = "kmedians")
  expect_identical(dim(boot@rand), c(4L, 2L))
  expect_gt(min(boot@rand[, "2"]), 0.8)
})

test_that("a fresh R with only rkmeans attached can use a new or a saved fit", {
  skip_on_cran()
  saved <- withr::local_tempfile()
  saveRDS(rkcca(flowers, flowers[c(1L, 60L, 120L), ], "kmedians"), saved)
  for (fit in c("rkcca(iris[1:4], 3)", paste0("readRDS(", deparse(saved), ")"))) {
    script <- withr::local_tempfile(lines = c(
      "library(rkmeans)",
      "stopifnot(!any(c('flexclust', 'ggplot2', 'cluster') %in% loadedNamespaces()))",
      paste("fit <-", fit),
      "stopifnot(identical(predict(fit, iris), fit@cluster))",
      "pdf(NULL); plot(fit); plot(fit, iris); summary(fit)"
    ))
    output <- system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = TRUE, stderr = TRUE)
    expect_match(output, "convergence after", all = FALSE)
  }
})

test_that("the verbs give true sums of squares", {
  centers <- flowers[c(1L, 60L, 120L), ]
  reference <- rkmeans(flowers, centers, algorithm = "Lloyd")
  fits <- list(rkcca(flowers, centers), rkcca(flowers, centers, simple = TRUE), flexclust::kcca(flowers, centers))
  for (fit in fits) {
    expect_equal(glance(fit)[1:4], glance(reference))
    expect_equal(tidy(fit)[names(tidy(reference))], tidy(reference))
    expect_equal(augment(fit, iris), augment(reference, iris))
    expect_equal(augment(fit, newdata = iris[5:1, ]), augment(reference, newdata = iris[5:1, ]))
    expect_equal(cluster_profile(fit, iris), cluster_profile(reference, iris))
    expect_equal(ggplot2::autoplot(fit, iris)$data, ggplot2::autoplot(reference, iris)$data)
  }
  expect_identical(glance(rkcca(flowers, centers, "kmedians"))$tot.withinss, NA_real_)
  expect_identical(nrow(augment(rkcca(flowers, centers, save.data = TRUE))), 150L)
  expect_error(augment(rkcca(flowers, centers)), "`data`", class = "rkmeans_error_argument")
})

test_that("silhouettes, new rows and plots use the family's distance", {
  set.seed(1)
  x <- plogis(3 * blobs(90L, 5L, 3L, spread = 1))
  custom <- flexclust::kccaFamily(dist = flexclust::distMax, cent = colMeans)
  for (family in c(lapply(engine_families, flexclust::kccaFamily), custom)) {
    fit <- rkcca(x, 3L, family)
    points <- family@preproc(x)
    theirs <- cluster::silhouette(fit@cluster, as.dist(family@dist(points, points)))
    expect_equal(expect_silent(rsilhouette(fit, x))[, ], theirs[, ], tolerance = 1e-10)
    rows <- augment(fit, newdata = rbind(x, NA))
    expect_identical(as.integer(rows$.cluster), c(fit@cluster, NA))
    expect_equal(rows$.distance, c(fit@cldist[, 1L], NA))
    expect_identical(predict(fit, x[0L, ]), integer())
    expect_identical(ggplot2::autoplot(fit, x, 1:2)$data$cluster, factor(fit@cluster))
  }
})

test_that("as.kcca() gives flexclust's slots", {
  set.seed(1)
  fit <- rkmeans(flowers, 3L)
  ours <- flexclust::as.kcca(fit, iris)
  theirs <- flexclust::as.kcca(structure(unclass(fit), class = "kmeans"), flowers)
  for (name in c("k", "cluster", "centers", "cldist", "clusinfo", "second", "xrange", "xcent", "totaldist", "clsim")) {
    expect_equal(unname(methods::slot(ours, name)), unname(methods::slot(theirs, name)))
  }
  expect_error(flexclust::as.kcca(fit, flowers^2), class = "rkmeans_error_data")
})

test_that("as.kcca() keeps a scaled fit in the data's units", {
  set.seed(1)
  fit <- rkmeans(mtcars, 3L, scale = TRUE)
  converted <- flexclust::as.kcca(fit, mtcars)
  expect_equal(converted@centers, fit$centers, ignore_attr = TRUE)
  expect_equal(glance(converted)[1:4], glance(fit))
  expect_identical(predict(converted, mtcars), fit$cluster)
  expect_identical(flexclust::predict(converted, as.matrix(mtcars)), fit$cluster)
  expect_equal(rsilhouette(converted, mtcars)[, ], rsilhouette(fit, mtcars)[, ])
})

test_that("kept data serves every verb, and fits that flexclust cannot draw are drawn", {
  withr::local_pdf(NULL)
  fit <- rkcca(airquality, 3, na.rm = TRUE, save.data = TRUE)
  expect_identical(cluster_profile(fit), cluster_profile(fit, as.matrix(airquality)))
  expect_identical(rsilhouette(fit)[, "sil_width"], rsilhouette(fit, airquality)[, "sil_width"])
  expect_s3_class(plot(fit), "ggplot")
  expect_s3_class(plot(rkcca(faithful, 1), faithful), "ggplot")
  expect_s3_class(plot(rkcca(iris[1L], 3), iris), "ggplot")
})

test_that("flexclust's predict() gives the answers and errors of ours", {
  skip_if_not_installed("bit64")
  counts <- data.frame(a = six, b = rev(six))
  saved <- readRDS(test_path("fixtures", "fits-v1.rds"))$kcca
  expect_identical(flexclust::predict(saved, iris), saved@cluster)
  custom <- flexclust::kccaFamily(dist = flexclust::distMax, cent = colMeans)
  start <- counts[c(1L, 6L), ]
  for (fit in list(rkcca(counts, start), rkcca(counts, start, simple = TRUE), rkcca(counts, start, custom))) {
    expect_identical(flexclust::predict(fit, list2DF(lapply(counts, bit64::as.integer64))), rep(1:2, each = 3L))
    expect_identical(flexclust::predict(fit, data.frame(a = c(1, Inf), b = 13)), c(1L, NA))
    expect_identical(flexclust::predict(fit), fit@cluster)
    expect_error(flexclust::predict(fit, cbind(u = 1, v = 2)), class = "rkmeans_error_columns")
    expect_error(flexclust::predict(fit, new_data = counts), class = "rkmeans_error_argument")
  }
  theirs <- flexclust::kcca(counts, as.matrix(start))
  expect_identical(flexclust::predict(theirs, cbind(u = 1, v = 12)), 1L)
})

test_that("that holds whichever package is attached first", {
  skip_on_cran()
  for (packages in list(c("rkmeans", "flexclust"), c("flexclust", "rkmeans"))) {
    script <- withr::local_tempfile(lines = c(
      paste0("suppressMessages(library(", packages, "))"),
      "fit <- rkcca(iris[1:4], 3)",
      "cat(identical(predict(fit, iris[5:1]), fit@cluster))"
    ))
    output <- system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = TRUE, stderr = TRUE)
    expect_identical(output, "TRUE")
  }
})
